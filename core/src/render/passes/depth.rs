//! Depth-only drawing into the layers of an array image, for the passes that need such maps.

use super::objects::{Objects, Technique};
use crate::backend::{Blend, DepthMode};
use crate::render::gpu_scene::{RenderQueue, ShaderKey};
use crate::render::graph::{Graph, Image, RenderPass};
use crate::render::programs::{DepthOnly, DepthOnlyVariant};
use crate::render::visibility::List;
use crate::{AlphaMode, Rect, Topology};
use std::ops::Range;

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

/// Draws what each of these rows of the table of views sees into a layer of `maps`, from the first.
pub(super) fn depth_maps<'g>(
    graph: &mut Graph<'g>,
    name: &'static str,
    objects: &Objects<'_, 'g>,
    rows: Range<usize>,
    casters: Casters,
    maps: &mut Image<'g>,
) {
    let area = maps.extent().into();
    for (layer, row) in (0..).zip(rows) {
        let pass = graph.render(name, [maps.part(0, layer)]);
        depth_tiles(pass, objects, std::iter::once((row, area)), casters);
    }
}

/// Draws what each of these rows of the table of views sees into its own part of the attachment.
pub(super) fn depth_tiles<'g>(
    pass: RenderPass<'_, 'g>,
    objects: &Objects<'_, 'g>,
    tiles: impl Iterator<Item = (usize, Rect)> + Clone,
    casters: Casters,
) {
    let lists = tiles.map(|(row, area)| {
        (List::View(row), area, DepthOnly { objects: &objects.tables, view: row as u32 })
    });
    objects.draw_in_viewports::<DepthOnly<'_, 'g>>(pass, lists, None, |class| {
        casters.technique(class, objects.are_sectioned())
    });
}
