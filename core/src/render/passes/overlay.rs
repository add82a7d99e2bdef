//! The 2D overlay, over the finished picture.
//!
//! User interfaces are designed for blending sRGB values, which an sRGB target cannot do. So the
//! triangles go into a layer of plain bytes, and that is laid over the picture in one step.

use super::PassContext;
use super::attachment::{SlotGroups, SlotImages};
use super::fullscreen::{Fullscreen, Surface};
use crate::Topology;
use crate::backend::*;
use crate::render::device::{Gpu, HostBuffer, Image};
use crate::render::input::{AttachmentPlan, Canvas, OverlayDraw, OverlayPass, PassPlan, Step};
use crate::render::resources::OVERLAY_LAYOUT;
use crate::render::target::SLOTS;
use crate::render::{Error, InputError};
use glam::Vec2;

const LAYER: Format = Format::Rgba8Unorm;

/// `Vertex` in `overlay.wesl`: a position in clip space, a UV and a colour.
type Vertex = [f32; 8];
const ATTRIBUTES: &[VertexFormat] =
    &[VertexFormat::Float2, VertexFormat::Float2, VertexFormat::Float4];

#[derive(Default)]
pub(super) struct OverlayLayer {
    /// The vertices, then the indices.
    geometry: [HostBuffer; SLOTS],
    layers: SlotImages,
    pictures: SlotImages,
    groups: SlotGroups,
}

impl OverlayLayer {
    /// Returns where the picture must go instead of the output, if it has straight alpha: no device
    /// can blend onto that.
    pub(super) fn plan(&mut self, context: &mut PassContext<'_>) -> DeviceResult<Option<Image>> {
        list_draws(context);
        if context.script.overlay_draws.is_empty() || !context.is_transparent() {
            return Ok(None);
        }
        let desc =
            ImageDesc::flat("picture", context.output.extent, LAYER, ImageUsage::DRAWN_AND_SAMPLED);
        let picture = self.pictures.get(context.gpu, context.slot, desc)?;
        let start = picture.whole().transition(ImageState::Unused, ImageState::Attachment);
        context.script.steps.push(Step::Transition(start));
        Ok(Some(picture))
    }

    /// Comes after the last pass that draws into the output, or into the planned `picture`.
    pub(super) fn compile(
        &mut self,
        context: &mut PassContext<'_>,
        picture: Option<Image>,
    ) -> Result<(), Error> {
        let output = context.output;
        if context.script.overlay_draws.is_empty() {
            return Ok(());
        }
        let buffer = self.write_geometry(context)?;
        let PassContext { gpu, script, slot, .. } = context;
        let desc = ImageDesc::flat("overlay", output.extent, LAYER, ImageUsage::DRAWN_AND_SAMPLED);
        let layer = self.layers.get(gpu, *slot, desc)?;
        let formats =
            AttachmentFormats { colors: [LAYER].into_iter().collect(), depth: None, samples: 1 };
        let pipeline = gpu.pipeline(&PipelineDesc {
            vertex: "overlay.vertex",
            fragment: Some("overlay.fragment"),
            groups: [OVERLAY_LAYOUT, &[], &[], &[]],
            attributes: ATTRIBUTES,
            topology: Topology::Triangles,
            formats: formats.clone(),
            blend: Blend::Premultiplied,
            depth: DepthMode::Ignore,
            depth_clamp: false,
        })?;
        let (canvas, load) = (Canvas::View(layer.view), Load::Clear([0.0; 4]));
        let colors = [AttachmentPlan { canvas, load, store: true, resolve: None }];
        let colors = colors.into_iter().collect();
        let plan =
            PassPlan { name: "overlay", extent: output.extent, formats, colors, depth: None };
        let stride = size_of::<Vertex>() as u32;
        let streams = [0, 8, 16].map(|offset| VertexStream { offset, stride });

        let read = [layer, picture.unwrap_or(layer)].map(|image| Binding::Texture(image.view));
        let (fragment, blend) = match picture {
            Some(_) => ("overlay.straight", Blend::Replace),
            None if output.format.is_srgb() => ("overlay.onto_srgb", Blend::Premultiplied),
            None => ("overlay.onto", Blend::Premultiplied),
        };
        let group = self.groups.get(gpu, *slot, &[BindingKind::Texture; 2], &read)?;
        let composite =
            Fullscreen { name: "overlay_blend", fragment, group, constants: &[], blend };
        let drawn = |image: Image| {
            Step::Transition(image.whole().transition(ImageState::Attachment, ImageState::Sampled))
        };
        script.steps.extend(picture.map(drawn));
        let composite = composite.onto(gpu, Surface { canvas: Canvas::Output, desc: output })?;
        script.steps.extend([
            Step::Transition(layer.whole().transition(ImageState::Unused, ImageState::Attachment)),
            Step::Overlay(OverlayPass { plan, pipeline, buffer, streams }),
            drawn(layer),
            Step::FollowOutput,
            Step::Fullscreen(composite),
        ]);
        Ok(())
    }

    fn write_geometry(&mut self, context: &mut PassContext<'_>) -> Result<BufferHandle, Error> {
        let (overlay, geometry) = (&context.view.overlay, &mut self.geometry[context.slot]);
        let vertex_bytes = size_of::<Vertex>() * overlay.vertices.len();
        let size = vertex_bytes + size_of_val(&overlay.indices[..]);
        InputError::check_limit("the overlay's size in bytes", size as u64, i32::MAX as u64)?;
        geometry.reserve(context.gpu, "overlay", size as u64)?;
        let (vertices, indices) = geometry.map::<u8>(context.gpu, size).split_at_mut(vertex_bytes);
        indices.copy_from_slice(bytemuck::cast_slice(&overlay.indices));
        let half = corner(context.output.extent) / 2.0;
        let vertices: &mut [Vertex] = bytemuck::cast_slice_mut(vertices);
        for (to, from) in vertices.iter_mut().zip(&overlay.vertices) {
            let at = from.position * overlay.pixels_per_point / half - 1.0;
            let [red, green, blue, alpha] = from.color.map(|byte| f32::from(byte) / 255.0);
            *to = [at.x, -at.y, from.uv.x, from.uv.y, red, green, blue, alpha];
        }
        Ok(geometry.handle())
    }

    pub(super) fn release(&mut self, gpu: &mut Gpu) {
        self.groups.release(gpu);
        self.layers.release(gpu);
        self.pictures.release(gpu);
        self.geometry.iter_mut().for_each(|buffer| buffer.release(gpu));
    }
}

/// One draw for each batch that can show.
fn list_draws(context: &mut PassContext<'_>) {
    let (overlay, limit) = (&context.view.overlay, corner(context.output.extent));
    let first_index = size_of::<Vertex>() / 4 * overlay.vertices.len();
    context.script.overlay_draws.clear();
    context.script.overlay_draws.extend(overlay.batches.iter().filter_map(|batch| {
        let pixel = |at: Vec2| (at * overlay.pixels_per_point).round().clamp(Vec2::ZERO, limit);
        let [min, max] = batch.clip.map(|at| pixel(at).as_uvec2());
        let size = max.saturating_sub(min);
        let scissor = Rect { x: min.x, y: min.y, extent: Extent::new(size.x, size.y) };
        let (image, group) = context.overlay_textures.get(&batch.texture);
        (!scissor.extent.is_empty() && !batch.indices.is_empty()).then(|| OverlayDraw {
            scissor,
            group,
            constants: [image.desc.format.is_srgb(), batch.texture.0.premultiplied].map(u32::from),
            draw: DrawIndexed {
                index_count: batch.indices.len() as u32,
                instance_count: 1,
                first_index: (first_index + batch.indices.start) as u32,
                vertex_offset: batch.vertices.start as i32,
                first_instance: 0,
            },
        })
    }));
}

fn corner(extent: Extent) -> Vec2 {
    Vec2::new(extent.width as f32, extent.height as f32)
}
