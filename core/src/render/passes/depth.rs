//! Depth-only drawing into the layers of an array image, for the passes that need such maps.

use super::compute::ComputePath;
use super::objects::{Objects, Technique};
use crate::backend::{Blend, DepthMode};
use crate::render::gpu_scene::{RenderQueue, ShaderKey};
use crate::render::graph::{Graph, Image, RenderPass};
use crate::render::programs::{DepthOnly, DepthOnlyVariant};
use crate::render::visibility::List;
use crate::{AlphaMode, Rect, Topology};

/// Which surfaces a map holds. Points and lines have no area, and are in none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Casters {
    /// Both sides of everything but glass, through which lights must reach what is behind it.
    BlockingLight,
    /// Both sides of everything.
    All,
    /// What the camera's own depth holds.
    Visible,
}

impl Casters {
    fn technique(
        self,
        class: ShaderKey,
        is_sectioned: bool,
    ) -> Option<Technique<DepthOnlyVariant>> {
        let holds_stage = match self {
            Self::BlockingLight => class.queue() != RenderQueue::Transmissive,
            Self::All => true,
            Self::Visible => class.queue() == RenderQueue::Opaque,
        };
        let cut = class.material.alpha_mode != AlphaMode::Opaque || is_sectioned;
        let mut technique = Technique::new(
            DepthOnlyVariant { deformed: class.deformed, cut },
            Blend::Replace,
            DepthMode::TestAndWrite,
        );
        technique.culls = self == Self::Visible;
        let has_body =
            class.topology == Topology::Triangles && class.material.alpha_mode != AlphaMode::Add;
        (holds_stage && has_body).then_some(technique)
    }
}

/// Fills one layer of `maps` with what some rows of the table of views see, each in its own area.
/// Their rows follow one another.
pub(super) fn depth_map<'g>(
    graph: &mut Graph<'g>,
    name: &'static str,
    (objects, compute): (&Objects<'_, 'g>, Option<&mut ComputePath<'_, 'g>>),
    tiles: impl ExactSizeIterator<Item = (usize, Rect)> + Clone,
    casters: Casters,
    (maps, layer): (&mut Image<'g>, u32),
) {
    if let (Some(compute), Some((first, _))) = (compute, tiles.clone().next()) {
        let (rows, map) = (first..first + tiles.len(), (maps.extent(), maps.part(0, layer)));
        match casters {
            Casters::Visible => compute.depths(graph, name, map.1),
            _ => compute.depth_map(graph, name, rows, map),
        }
        if compute.draws_everything() {
            return;
        }
    }
    rasterize(graph.render(name, [maps.part(0, layer)]), objects, tiles, casters);
}

fn rasterize<'g>(
    pass: RenderPass<'_, 'g>,
    objects: &Objects<'_, 'g>,
    tiles: impl Iterator<Item = (usize, Rect)> + Clone,
    casters: Casters,
) {
    let lists = tiles.map(|(row, area)| {
        (List::View(row), area, DepthOnly { objects: &objects.tables, view: row as u32 })
    });
    objects.draw_in_viewports::<DepthOnly<'_, 'g>>(pass, lists, None, |class| {
        casters.technique(class, objects.are_sectioned()).filter(|_| objects.is_rasterized(class))
    });
}
