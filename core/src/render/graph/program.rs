//! Programs as a pass sees them, and the passes that run a single one.
//!
//! The shader compiler implements these traits, for a struct of each program's inputs.

use super::script::{Constants, GroupRequest, Resource, Script};
use super::shape::ImageUse;
use super::{Attachment, Buffer, Graph, Image, Raster};
use crate::backend::{BindingKind, Blend, SamplerDesc, Stages};
use crate::render::shader::Variant;
use std::marker::PhantomData;

/// The resources and constants of one program.
pub trait Program<'g> {
    /// Lists the resources in the order that its variants number them, and writes the constants.
    fn bind(&self, to: &mut Binder<'_, 'g>);
}

/// A fragment shader that runs over every pixel.
pub trait Fullscreen<'g>: Program<'g> {
    /// The variant that its fields choose.
    fn variant(&self) -> &'static Variant;
}

/// A compute shader.
pub trait Compute<'g>: Program<'g> {
    /// Its name as its `@program` line has it, and the place of that variant among all of its own.
    fn key(&self) -> (&'static str, usize);

    /// The variant that its fields choose.
    fn variant(&self) -> &'static Variant;
}

/// A vertex shader and perhaps a fragment shader. Each draw of a pass may choose another variant.
pub trait Draw<'g>: Program<'g> {
    /// Names one variant.
    type Key: Copy;

    /// As its `@program` line has it.
    const NAME: &'static str;

    /// The place of the variant with this key among all of its own.
    fn index(key: Self::Key) -> usize;

    /// The variant with this key.
    fn variant(key: Self::Key) -> &'static Variant;
}

/// Lets the device decide whether a full-screen pass draws.
#[derive(Clone, Copy, Debug)]
pub struct Condition<'a, 'g> {
    /// It starts with the indices 0, 1 and 2.
    pub buffer: &'a Buffer<'g>,
    /// The index of an indirect draw of those in it, with one instance or none.
    pub record: u32,
}

/// An image, a buffer or a sampler, for a program whose inputs are known only at run time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bindable<'g>(Resource, super::handles::Brand<'g>);

impl Bindable<'_> {
    pub(crate) const ABSENT: Self = Self(Resource::Absent, PhantomData);
}

impl<'g> From<&Image<'g>> for Bindable<'g> {
    fn from(image: &Image<'g>) -> Self {
        Self(Resource::Image(image.index, image.level), PhantomData)
    }
}

impl<'g> From<&Buffer<'g>> for Bindable<'g> {
    fn from(buffer: &Buffer<'g>) -> Self {
        Self(Resource::Buffer(buffer.index), PhantomData)
    }
}

impl From<SamplerDesc> for Bindable<'_> {
    fn from(sampler: SamplerDesc) -> Self {
        Self(Resource::Sampler(sampler), PhantomData)
    }
}

/// Records a program's inputs.
pub struct Binder<'a, 'g> {
    resources: &'a mut Vec<Resource>,
    constants: Constants,
    graph: super::handles::Brand<'g>,
}

impl<'g> Binder<'_, 'g> {
    pub(crate) fn image(&mut self, image: &Image<'g>) {
        self.resources.push(Resource::Image(image.index, image.level));
    }

    pub(crate) fn buffer(&mut self, buffer: &Buffer<'g>) {
        self.resources.push(Resource::Buffer(buffer.index));
    }

    pub(crate) fn sampler(&mut self, sampler: &SamplerDesc) {
        self.resources.push(Resource::Sampler(*sampler));
    }

    pub(crate) fn any(&mut self, resource: Bindable<'g>) {
        self.resources.push(resource.0);
    }

    /// Skips resources that only other variants use.
    pub(crate) fn absent(&mut self, count: usize) {
        self.resources.extend(std::iter::repeat_n(Resource::Absent, count));
    }

    /// Offsets rise from call to call.
    pub(crate) fn constant(&mut self, offset: usize, value: &impl bytemuck::Pod) {
        self.constants.extend(std::iter::repeat_n(0, offset - self.constants.len()));
        let fits = self.constants.try_extend_from_slice(bytemuck::bytes_of(value));
        fits.expect("a program's push constants fit every device");
    }
}

/// A program's inputs, taken down.
pub(super) struct Inputs {
    first_resource: usize,
    pub(super) constants: Constants,
}

impl Script {
    pub(super) fn take_inputs<'g>(&mut self, program: &(impl Program<'g> + ?Sized)) -> Inputs {
        let first_resource = self.resources.len();
        let mut binder = Binder {
            resources: &mut self.resources,
            constants: Constants::new(),
            graph: PhantomData,
        };
        program.bind(&mut binder);
        Inputs { first_resource, constants: binder.constants }
    }

    /// Appends to the inputs that were taken last.
    pub(super) fn add_inputs(&mut self, more: &[Bindable<'_>]) {
        self.resources.extend(more.iter().map(|it| it.0));
    }

    /// Declares that the last pass accesses what the variant binds, and returns its group's index.
    pub(super) fn request_group(
        &mut self,
        inputs: &Inputs,
        variant: &'static Variant,
        stages: Stages,
    ) -> u32 {
        let first_resource = inputs.first_resource;
        let mut siblings = self
            .group_requests
            .iter()
            .enumerate()
            .rev()
            .take_while(|(_, it)| it.first_resource == first_resource);
        if let Some((index, _)) = siblings.find(|(_, it)| it.variant.fields == variant.fields) {
            return index as u32;
        }
        for (&field, kind) in variant.fields.iter().zip(variant.layout) {
            match self.resources[first_resource + usize::from(field)] {
                Resource::Image(image, level) => {
                    let is_storage = *kind == BindingKind::StorageTexture;
                    let kind = if is_storage { ImageUse::Storage } else { ImageUse::Sampled };
                    let mut access = self.shape.whole(image, kind);
                    access.levels = level.map_or(access.levels, |level| level..level + 1);
                    self.shape.access_image(access);
                }
                Resource::Buffer(buffer) => {
                    self.shape.access_buffer(buffer, stages, *kind == BindingKind::WritableStorage);
                }
                Resource::Sampler(_) => {}
                Resource::Absent => {
                    panic!("{:?} needs a resource that was left out", variant.stages)
                }
            }
        }
        self.group_requests.push(GroupRequest {
            pass: self.steps.len() - 1,
            first_resource,
            variant,
        });
        self.group_requests.len() as u32 - 1
    }
}

impl<'g> Graph<'g> {
    /// Replaces every pixel of `target` by what the program gives.
    pub fn fullscreen<'a>(
        &mut self,
        name: &'static str,
        program: impl Fullscreen<'g>,
        target: impl Into<Attachment<'a, 'g>>,
    ) where
        'g: 'a,
    {
        self.fullscreen_if(name, program, target.into(), Blend::Replace, None);
    }

    /// Blends what the program gives onto every pixel of `target`.
    pub fn blend_fullscreen<'a>(
        &mut self,
        name: &'static str,
        program: impl Fullscreen<'g>,
        target: impl Into<Attachment<'a, 'g>>,
        blend: Blend,
    ) where
        'g: 'a,
    {
        self.fullscreen_if(name, program, target.into(), blend, None);
    }

    /// The same, but `target` stays as it is if the device finds that `condition` fails.
    pub fn fullscreen_if(
        &mut self,
        name: &'static str,
        program: impl Fullscreen<'g>,
        target: Attachment<'_, 'g>,
        blend: Blend,
        condition: Option<Condition<'_, 'g>>,
    ) {
        let inputs = self.script.take_inputs(&program);
        let covers = blend == Blend::Replace && condition.is_none();
        let kind = if covers { ImageUse::CoveredAttachment } else { ImageUse::Attachment };
        let mut pass = self.begin_render(name, &[target], kind);
        pass.draw_triangle(
            inputs,
            program.variant(),
            Raster { blend, ..Raster::default() },
            condition,
        );
    }

    /// Replaces only the samples of `target` that the program's mask names.
    pub(crate) fn fullscreen_in_part(
        &mut self,
        name: &'static str,
        program: impl Fullscreen<'g>,
        target: Attachment<'_, 'g>,
    ) {
        let inputs = self.script.take_inputs(&program);
        let mut pass = self.begin_render(name, &[target], ImageUse::Attachment);
        pass.draw_triangle(inputs, program.variant(), Raster::default(), None);
    }
}
