//! The memory of transients: one pool for all graphs of a renderer.
//!
//! Graphs run one after the other on one queue, and each begins by discarding what it takes, so they
//! all share the same objects. Plans own them, and the pool only finds them: an object goes with the
//! last plan that uses it.

use super::plan::Schedule;
use super::shape::Shape;
use crate::backend::*;
use crate::render::device::{Gpu, Image, Owned, WeakImage};
use std::sync::{Arc, Weak};

#[derive(Default)]
pub(super) struct Pool {
    images: Vec<WeakImage>,
    buffers: Vec<(u64, Weak<Owned<BufferHandle>>)>,
}

/// What stands behind each image and buffer of a shape. `None` for an imported or unused one.
#[derive(Debug)]
pub(super) struct Transients {
    pub(super) images: Vec<Option<Image>>,
    pub(super) buffers: Vec<Option<Arc<Owned<BufferHandle>>>>,
}

/// The first and last pass of the schedule that use a resource.
type Lifetime = Option<(usize, usize)>;

fn extend(lifetime: &mut Lifetime, pass: usize) {
    *lifetime = Some((lifetime.map_or(pass, |(first, _)| first), pass));
}

fn overlap(a: Lifetime, b: Lifetime) -> bool {
    a.zip(b).is_some_and(|(a, b)| a.0 <= b.1 && b.0 <= a.1)
}

/// With the usage that costs nothing, so that more passes can share the image.
fn with_default_usage(desc: ImageDesc) -> ImageDesc {
    let is_plain = desc.samples == 1 && !desc.format.is_depth();
    desc.used_as(
        desc.label,
        if is_plain { ImageUsage::DRAWN_TEXTURE } else { ImageUsage::ATTACHMENT },
    )
}

/// Whether they differ at most in their label and usage.
fn alike(a: &ImageDesc, b: &ImageDesc) -> bool {
    a.used_as(b.label, b.usage) == *b
}

impl Pool {
    pub(super) fn assign(
        &mut self,
        gpu: &mut Gpu,
        shape: &Shape,
        schedule: &Schedule,
    ) -> DeviceResult<Transients> {
        self.images.retain(|image| image.upgrade().is_some());
        self.buffers.retain(|(_, buffer)| buffer.strong_count() > 0);
        let (mut image_lives, mut buffer_lives) =
            (vec![None; shape.images.len()], vec![None; shape.buffers.len()]);
        let mut descs: Vec<_> =
            shape.images.iter().map(|image| with_default_usage(image.desc)).collect();
        for (order, pass) in schedule.passes.iter().map(|&index| &shape.passes[index]).enumerate() {
            let accesses =
                pass.image_accesses.clone().filter(|&index| schedule.effects[index].is_some());
            for access in accesses.map(|index| &shape.image_accesses[index]) {
                extend(&mut image_lives[access.image], order);
                descs[access.image].usage = descs[access.image].usage.with(access.kind.usage());
            }
            for access in &shape.buffer_accesses[pass.buffer_accesses.clone()] {
                extend(&mut buffer_lives[access.buffer], order);
            }
        }

        let mut images: Vec<Option<Image>> = Vec::new();
        for ((image, desc), &life) in shape.images.iter().zip(descs).zip(&image_lives) {
            let is_free = |candidate: &Image| {
                let mut taken =
                    images.iter().zip(&image_lives).filter(|(_, other)| overlap(life, **other));
                taken.all(|(other, _)| {
                    other.as_ref().is_none_or(|it| it.handle() != candidate.handle())
                })
            };
            let needed = life.is_some() && !image.is_imported();
            images.push(needed.then(|| self.image(gpu, desc, is_free)).transpose()?);
        }
        let mut buffers: Vec<Option<Arc<Owned<BufferHandle>>>> = Vec::new();
        for (buffer, &life) in shape.buffers.iter().zip(&buffer_lives) {
            let is_free = |candidate: BufferHandle| {
                let mut taken =
                    buffers.iter().zip(&buffer_lives).filter(|(_, other)| overlap(life, **other));
                taken.all(|(other, _)| other.as_ref().is_none_or(|it| ***it != candidate))
            };
            let size = buffer.transient_size.filter(|_| life.is_some());
            buffers
                .push(size.map(|size| self.buffer(gpu, buffer.label, size, is_free)).transpose()?);
        }
        Ok(Transients { images, buffers })
    }

    fn image(
        &mut self,
        gpu: &mut Gpu,
        desc: ImageDesc,
        is_free: impl Fn(&Image) -> bool,
    ) -> DeviceResult<Image> {
        let suits = |it: &ImageDesc| alike(it, &desc) && it.usage.with(desc.usage) == it.usage;
        let mut living = self.images.iter().filter_map(WeakImage::upgrade);
        if let Some(image) = living.find(|image| suits(image.desc()) && is_free(image)) {
            return Ok(image);
        }
        Image::new(gpu, desc).inspect(|image| self.images.push(image.downgrade()))
    }

    fn buffer(
        &mut self,
        gpu: &mut Gpu,
        label: &'static str,
        size: u64,
        is_free: impl Fn(BufferHandle) -> bool,
    ) -> DeviceResult<Arc<Owned<BufferHandle>>> {
        let mut living =
            self.buffers.iter().filter(|it| it.0 == size).filter_map(|it| it.1.upgrade());
        if let Some(buffer) = living.find(|buffer| is_free(***buffer)) {
            return Ok(buffer);
        }
        let buffer = Arc::new(gpu.buffer(label, size, Memory::Device)?);
        self.buffers.push((size, Arc::downgrade(&buffer)));
        Ok(buffer)
    }
}

impl Shape {
    fn has_transient_like(&self, desc: &ImageDesc) -> bool {
        self.images.iter().any(|it| !it.is_imported() && alike(&it.desc, desc))
    }
}

impl Transients {
    /// Its images that `shape` could use too.
    pub(super) fn declared_images(&self, shape: &Shape) -> impl Iterator<Item = Image> {
        self.images.iter().flatten().filter(|image| shape.has_transient_like(image.desc())).cloned()
    }

    /// Whether `now` still declares each transient that this holds for `then`, used or not.
    pub(super) fn are_declared(&self, then: &Shape, now: &Shape) -> bool {
        let mut images = self.images.iter().zip(&then.images).filter(|(held, _)| held.is_some());
        let mut buffers = self.buffers.iter().zip(&then.buffers).filter(|(held, _)| held.is_some());
        images.all(|(_, image)| now.has_transient_like(&image.desc))
            && buffers.all(|(_, it)| now.buffers.contains(it))
    }
}
