//! Buffers, images and textures that outlast a frame. These are only names: each renderer makes its
//! own memory for one when a pass first uses it, and frees that once every clone is gone.

use super::{Buffer, Graph, Image, ShaderData};
use crate::id::{Identity, Tag};
use crate::user_shader::element_size;
use crate::{Extent, Texture};
use std::marker::PhantomData;
use std::sync::Arc;

/// A buffer that starts zeroed, and keeps what submitted frames write. Clones are the same buffer.
#[derive(Clone, Debug)]
pub struct LastingBuffer<T> {
    pub(super) identity: Arc<Identity>,
    pub(super) len: u32,
    element: PhantomData<fn() -> T>,
}

/// An RGBA16F image that starts zeroed, and keeps what submitted frames write. Clones are the same
/// image.
#[derive(Clone, Debug)]
pub struct LastingImage {
    pub(super) identity: Arc<Identity>,
    pub(super) extent: Extent,
}

/// A texture for passes to read, with mipmaps. Clones are the same texture.
#[derive(Clone, Debug)]
pub struct PassTexture {
    pub(super) identity: Arc<Identity>,
    pub(super) texture: Texture,
    pub(super) srgb: bool,
}

impl<T: ShaderData> LastingBuffer<T> {
    /// A buffer of `len` elements.
    pub fn new(len: u32) -> Self {
        Self { identity: Arc::default(), len, element: PhantomData }
    }
}

impl LastingImage {
    /// An image of this size.
    pub fn new(extent: Extent) -> Self {
        Self { identity: Arc::default(), extent }
    }
}

impl PassTexture {
    /// A texture of sRGB colours, which shaders see as linear.
    pub fn color(texture: Texture) -> Self {
        Self { identity: Arc::default(), texture, srgb: true }
    }

    /// A texture whose values shaders see as they are.
    pub fn data(texture: Texture) -> Self {
        Self { srgb: false, ..Self::color(texture) }
    }
}

/// A [`LastingBuffer`] or a [`LastingImage`].
pub trait Lasting<'g>: sealed::Named {
    /// What stands for it in one frame.
    type Handle;

    #[doc(hidden)]
    fn import(&self, graph: &mut Graph<'_, 'g>) -> Self::Handle;
}

pub(super) mod sealed {
    pub struct Name(pub(in crate::render) super::Tag);

    pub trait Named {
        fn name(&self) -> Name;
    }
}

impl<T> sealed::Named for LastingBuffer<T> {
    fn name(&self) -> sealed::Name {
        sealed::Name(self.identity.tag)
    }
}

impl sealed::Named for LastingImage {
    fn name(&self) -> sealed::Name {
        sealed::Name(self.identity.tag)
    }
}

impl<'g, T: ShaderData> Lasting<'g> for LastingBuffer<T> {
    type Handle = Buffer<'g, T>;

    fn import(&self, graph: &mut Graph<'_, 'g>) -> Buffer<'g, T> {
        Buffer::new(
            graph.lasting_buffer(&self.identity, self.len as usize, element_size::<T>()),
            self.len as usize,
        )
    }
}

impl<'g> Lasting<'g> for LastingImage {
    type Handle = Image<'g>;

    fn import(&self, graph: &mut Graph<'_, 'g>) -> Image<'g> {
        Image { inner: graph.lasting_image(self), is_texture: false }
    }
}
