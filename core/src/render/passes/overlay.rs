//! The 2D overlay, over the finished picture.
//!
//! User interfaces are designed for blending sRGB values, which an sRGB target cannot do. So the
//! triangles go into a layer of plain bytes, and that is laid over the picture in one step.

use super::FrameInputs;
use crate::backend::{Attribute, Blend, DrawIndexed, Format, ImageDesc, SamplerDesc, VertexStream};
use crate::render::Overlay;
use crate::render::graph::{Buffer, Draw, Graph, Image, Raster};
use crate::render::overlay::Batch;
use crate::render::programs::{
    OverlayBlend, OverlayStraight, OverlayTriangles, OverlayTrianglesVariant,
};
use crate::{Extent, Rect};
use arrayvec::ArrayVec;
use glam::Vec2;
use std::mem::offset_of;

const LAYER: Format = Format::Rgba8Unorm;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Vertex {
    /// In clip space.
    position: Vec2,
    uv: Vec2,
    color: [f32; 4],
}

pub(super) fn is_shown(frame: &FrameInputs<'_>) -> bool {
    shown_batches(frame).next().is_some()
}

/// For what is laid over the picture: sRGB values, multiplied by their alpha. A picture with straight
/// alpha must go into such an image too, since no device can blend onto that.
pub(super) fn empty_layer<'g>(graph: &mut Graph<'g>, frame: &FrameInputs<'_>) -> Image<'g> {
    graph.image("overlay", ImageDesc::new(frame.extent, LAYER))
}

/// Lays `layer` over `output`, or else fills that with `layer` over `picture`.
pub(super) fn lay_over<'g>(
    graph: &mut Graph<'g>,
    layer: &Image<'g>,
    picture: Option<&Image<'g>>,
    output: &mut Image<'g>,
) {
    match picture {
        Some(picture) => {
            graph.fullscreen("overlay_blend", OverlayStraight { layer, picture }, output)
        }
        None => {
            let program = OverlayBlend { layer, srgb: output.desc().format.is_srgb() };
            graph.blend_fullscreen("overlay_blend", program, output, Blend::Premultiplied);
        }
    }
}

/// Draws the view's triangles onto `layer`.
pub(super) fn overlay<'g>(graph: &mut Graph<'g>, frame: &FrameInputs<'_>, layer: &mut Image<'g>) {
    let (overlay, key) = (&frame.view.overlay, OverlayTrianglesVariant {});
    let geometry = upload_geometry(graph, overlay, frame.extent);
    let offsets =
        OverlayTriangles::variant(key).attributes().iter().map(|attribute| match attribute.name {
            Attribute::Position => offset_of!(Vertex, position),
            Attribute::Color => offset_of!(Vertex, color),
            _ => offset_of!(Vertex, uv),
        });
    let stride = size_of::<Vertex>() as u32;
    let streams: ArrayVec<_, 3> =
        offsets.map(|offset| VertexStream { offset: offset as u32, stride }).collect();
    let first_index = size_of::<Vertex>() / size_of::<u32>() * overlay.vertices.len();

    let mut pass = graph.render("overlay", [layer.into()]);
    for (batch, scissor) in shown_batches(frame) {
        let image = pass.import(frame.overlay_textures.get(&batch.texture));
        let program = OverlayTriangles {
            image: &image,
            image_sampler: SamplerDesc {
                sampler: batch.texture.0.sampler,
                anisotropy: 1,
                compare: false,
            },
            decoded: image.desc().format.is_srgb().into(),
            premultiplied: batch.texture.0.premultiplied.into(),
        };
        let draw = DrawIndexed {
            index_count: batch.indices.len() as u32,
            instance_count: 1,
            first_index: (first_index + batch.indices.start) as u32,
            vertex_offset: batch.vertices.start as i32,
            first_instance: 0,
        };
        let raster = Raster { blend: Blend::Premultiplied, ..Raster::default() };
        pass.draw_indexed(program, key, raster, (&geometry, &streams), scissor, draw);
    }
}

/// The vertices, then the indices.
fn upload_geometry<'g>(graph: &mut Graph<'g>, overlay: &Overlay, extent: Extent) -> Buffer<'g> {
    let vertex_bytes = size_of::<Vertex>() * overlay.vertices.len();
    let size = vertex_bytes + size_of_val(&overlay.indices[..]);
    graph.check_limit("the overlay's size in bytes", size as u64, i32::MAX as u64);
    graph.upload("the overlay's geometry", size, |bytes: &mut [u8]| {
        let (vertices, indices) = bytes.split_at_mut(vertex_bytes);
        indices.copy_from_slice(bytemuck::cast_slice(&overlay.indices));
        let half = extent.as_vec2() / 2.0;
        for (to, from) in bytemuck::cast_slice_mut(vertices).iter_mut().zip(&overlay.vertices) {
            let at = from.position * overlay.pixels_per_point / half - 1.0;
            let color = from.color.map(|byte| f32::from(byte) / 255.0);
            *to = Vertex { position: Vec2::new(at.x, -at.y), uv: from.uv, color };
        }
    })
}

/// Each batch that can show, with the pixels that it may touch.
fn shown_batches<'a>(frame: &FrameInputs<'a>) -> impl Iterator<Item = (&'a Batch, Rect)> + use<'a> {
    let (overlay, limit) = (&frame.view.overlay, frame.extent.as_vec2());
    overlay.batches.iter().filter_map(move |batch| {
        let pixel = |at: Vec2| (at * overlay.pixels_per_point).round().clamp(Vec2::ZERO, limit);
        let [min, max] = batch.clip.map(|at| pixel(at).as_uvec2());
        let size = max.saturating_sub(min);
        let scissor = Rect { x: min.x, y: min.y, extent: Extent::new(size.x, size.y) };
        (!scissor.extent.is_empty() && !batch.indices.is_empty()).then_some((batch, scissor))
    })
}
