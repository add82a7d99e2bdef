//! Debug views, which take the place of all shading and draw straight into the output.

use super::objects::{ALL_SEEN, Objects, Technique};
use super::resolve::multisampled;
use super::{DEPTH, HDR};
use crate::backend::{Blend, Extent, ImageDesc};
use crate::render::gpu_scene::Maps;
use crate::render::graph::{Graph, Image};
use crate::render::programs::{Debug, DebugMaps, DebugVariant, Edges, Slopes, SlopesVariant};
use crate::render::visibility::CAMERA;
use crate::render::{DebugView, View};
use crate::{AlphaMode, Topology};
use fire_shaders::constants::debug::{BASE_COLOR, NORMALS, ROUGHNESS, WIREFRAME};

/// Above this, a wireframe's pixels are small enough to need no smoothing.
const MOST_SMOOTHED_PIXELS: u64 = 4 << 20;

pub(super) fn debug_view<'g>(
    graph: &mut Graph<'g>,
    view: &View,
    objects: &Objects<'_, 'g>,
    shown: DebugView,
    output: &mut Image<'g>,
) {
    let format = output.desc().format;
    let program = Debug {
        objects: &objects.tables,
        parallel_view: view.parallel_view(),
        view: CAMERA as u32,
        shown: match shown {
            DebugView::Normals => NORMALS,
            DebugView::BaseColor => BASE_COLOR,
            DebugView::Roughness => ROUGHNESS,
            DebugView::Wireframe => WIREFRAME,
        },
        encode_srgb: (!format.is_srgb()).into(),
    };
    multisampled(graph, view.samples, output, |graph, color| {
        graph.set_clear_value(color, view.background.stored_as(format).extend(1.0).into());
        let mut depth = graph.image("depth", ImageDesc { format: DEPTH, ..color.desc() });
        let pass = graph.render("debug", [color.into(), (&mut depth).into()]);
        objects.draw(pass, program, &ALL_SEEN, |class| {
            let maps = match class.material.maps {
                Maps::BaseColor => DebugMaps::BaseColor,
                wide if wide.is_wide() => DebugMaps::Wide,
                _ => DebugMaps::Core,
            };
            let blended =
                class.material.alpha_mode == AlphaMode::Blend && shown != DebugView::Wireframe;
            Some(Technique {
                blended,
                ..Technique::opaque(DebugVariant { deformed: class.deformed, maps })
            })
        });
    });
    if shown == DebugView::Wireframe {
        edges(graph, objects, output);
    }
}

/// Drawing triangles as lines is an optional feature. Instead each is filled with values that no
/// neighbour shares, and a line is drawn wherever those change.
fn edges<'g>(graph: &mut Graph<'g>, objects: &Objects<'_, 'g>, output: &mut Image<'g>) {
    let Extent { width, height } = output.extent();
    let smoothed = u64::from(width) * u64::from(height) <= MOST_SMOOTHED_PIXELS
        && 2 * width.max(height) <= graph.device().max_image_side;
    let scale = 1 + u32::from(smoothed);
    let extent = Extent::new(scale * width, scale * height);
    let mut slopes = graph.image("slopes", ImageDesc::new(extent, HDR));
    let mut depth = graph.image("slope depth", ImageDesc::new(extent, DEPTH));
    let pass = graph.render("slopes", [(&mut slopes).into(), (&mut depth).into()]);
    objects.draw(
        pass,
        Slopes { objects: &objects.tables, view: CAMERA as u32 },
        &ALL_SEEN,
        |class| {
            (class.topology == Topology::Triangles)
                .then_some(Technique::opaque(SlopesVariant { deformed: class.deformed }))
        },
    );
    let edges = Edges {
        slopes: &slopes,
        scale: scale as i32,
        encode_srgb: (!output.desc().format.is_srgb()).into(),
    };
    graph.blend_fullscreen("edges", edges, output, Blend::Premultiplied);
}
