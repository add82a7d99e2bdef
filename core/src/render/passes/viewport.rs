//! A viewport's picture, placed in the layer that is laid over the frame.

use super::triangle::draw_triangle;
use crate::backend::Blend;
use crate::render::graph::{Graph, Image, Raster};
use crate::render::programs::{PlaceViewport, PlaceViewportVariant};
use crate::render::{View, Viewport};
use crate::{Extent, Rect};
use glam::Vec2;

/// The viewports that lie in a frame of this extent, each with the part of it that does.
pub(in crate::render) fn shown(
    view: &View,
    extent: Extent,
) -> impl Iterator<Item = (&Viewport, Rect)> + Clone {
    view.viewports.iter().filter_map(move |it| Some((it, cropped(it.area, extent)?)))
}

fn cropped(area: Rect, Extent { width, height }: Extent) -> Option<Rect> {
    let extent = Extent::new(
        area.extent.width.min(width.saturating_sub(area.x)),
        area.extent.height.min(height.saturating_sub(area.y)),
    );
    (!extent.is_empty()).then_some(Rect { extent, ..area })
}

/// `area` is as [`shown`] gives it.
pub(in crate::render) fn place<'g>(
    graph: &mut Graph<'g>,
    picture: &Image<'g>,
    area: Rect,
    layer: &mut Image<'g>,
) {
    let program = PlaceViewport { picture, corner: Vec2::new(area.x as f32, area.y as f32) };
    let raster = Raster { blend: Blend::Premultiplied, ..Raster::default() };
    draw_triangle(graph, "viewport", [layer], (program, PlaceViewportVariant {}), raster, area);
}
