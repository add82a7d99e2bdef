//! Passes that run one fragment shader over every pixel. `fullscreen.wesl` is their vertex shader.

use crate::backend::*;
use crate::render::device::{Gpu, Image};
use crate::render::input::{AttachmentPlan, Canvas, FullscreenPass, PassPlan};
use crate::{Filter, Sampler, Topology, Wrap};

/// One colour attachment, with what a pipeline must know of it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Surface {
    pub(super) canvas: Canvas,
    pub(super) desc: ImageDesc,
}

impl From<Image> for Surface {
    fn from(image: Image) -> Self {
        Self { canvas: Canvas::View(image.view), desc: image.desc }
    }
}

/// A fragment shader with its inputs, which are all in group 0.
pub(super) struct Fullscreen<'a> {
    pub(super) name: &'static str,
    pub(super) fragment: ShaderName,
    pub(super) group: (BindLayout, BindGroupHandle),
    pub(super) constants: &'a [u8],
    pub(super) blend: Blend,
}

impl Fullscreen<'_> {
    /// The pass that draws over `surface`, which must be in the state `Attachment` by then.
    pub(super) fn onto(self, gpu: &mut Gpu, surface: Surface) -> DeviceResult<FullscreenPass> {
        let ImageDesc { extent, format, samples, .. } = surface.desc;
        let formats =
            AttachmentFormats { colors: [format].into_iter().collect(), depth: None, samples };
        let pipeline = gpu.pipeline(&PipelineDesc {
            vertex: "fullscreen",
            fragment: Some(self.fragment),
            groups: [self.group.0, &[], &[], &[]],
            attributes: &[],
            topology: Topology::Triangles,
            formats: formats.clone(),
            blend: self.blend,
            depth: DepthMode::Ignore,
            depth_clamp: false,
        })?;
        let load = if self.blend == Blend::Replace { Load::Discard } else { Load::Keep };
        let color = AttachmentPlan { canvas: surface.canvas, load, store: true, resolve: None };
        let colors = [color].into_iter().collect();
        Ok(FullscreenPass {
            plan: PassPlan { name: self.name, extent, formats, colors, depth: None },
            pipeline,
            group: self.group.1,
            constants: self.constants.iter().copied().collect(),
        })
    }
}

/// The sampler that blends texels and mip levels, and stops at the edges.
pub(super) fn smooth_sampler(gpu: &mut Gpu) -> DeviceResult<Binding> {
    let sampler = Sampler::new(Filter::Linear, Some(Filter::Linear), Wrap::ClampToEdge);
    gpu.sampler(SamplerDesc { sampler, anisotropy: 1, compare: false }).map(Binding::Sampler)
}
