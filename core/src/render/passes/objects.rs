//! Drawing the scene's objects, for every pass that does.

use super::FrameInputs;
use crate::backend::{Blend, DepthMode, Rect};
use crate::render::device::Geometry;
use crate::render::gpu_scene::{Batches, GroupClass, Heap, Stage};
use crate::render::graph::{Buffer, Draw, Graph, MeshState, Raster, RenderPass};
use crate::render::programs::{DEFORM_LAYOUT, ObjectsBindings};
use crate::render::visibility::{CAMERA, List};
use std::borrow::Borrow;

/// All that the camera sees, in the order of drawing.
pub(super) const ALL_SEEN: [List; 3] =
    [List::Unsorted(CAMERA), List::Sorted(Stage::Transmissive), List::Sorted(Stage::Blended)];

/// The scene as one graph knows it.
pub(super) struct Objects<'a, 'g> {
    pub(super) tables: ObjectsBindings<'g>,
    draws: Buffer<'g>,
    batches: &'a Batches,
    heap: &'a Heap,
}

/// How a pass draws the groups of one class.
pub(super) struct Technique<Key> {
    pub(super) variant: Key,
    /// Laid over what is behind it, and leaves depth alone.
    pub(super) blended: bool,
    /// Whether back faces are dropped where the material is not double-sided.
    pub(super) culls: bool,
}

impl<Key> Technique<Key> {
    pub(super) fn opaque(variant: Key) -> Self {
        Self { variant, blended: false, culls: true }
    }
}

impl<'a, 'g> Objects<'a, 'g> {
    pub(super) fn import(graph: &mut Graph<'g>, frame: &FrameInputs<'a>) -> Self {
        let (scene, lists) = (frame.scene.tables.current(), frame.list_tables);
        let tables = ObjectsBindings {
            views: graph.upload("the table of views", frame.views.len(), |rows| {
                rows.iter_mut().zip(frame.views).for_each(|(row, view)| *row = view.row());
            }),
            worlds: graph.import_buffer("transforms", &scene.worlds.buffer),
            instances: graph.import_buffer("instances", &lists.instances.buffer),
            poses: graph.import_buffer("poses", &scene.poses.buffer),
        };
        let draws = graph.import_buffer("draws", &lists.draws.buffer);
        Self { tables, draws, batches: &frame.scene.batches, heap: frame.heap }
    }

    /// Fills the pass with `lists`, less the classes that have no technique. Every pipeline is made
    /// now, whether or not its objects are in view, so that none is ever made late.
    pub(super) fn draw<P: Draw<'g>>(
        &self,
        mut pass: RenderPass<'_, 'g>,
        program: P,
        lists: &[List],
        technique: impl Fn(GroupClass) -> Option<Technique<P::Key>>,
    ) {
        let area = pass.area();
        self.draw_in_viewports::<P>(
            pass,
            lists.iter().map(|&list| (list, area, &program)),
            technique,
        );
    }

    /// As [`Self::draw`], where each list has a viewport, and a program with constants of its own.
    pub(super) fn draw_in_viewports<P: Draw<'g>>(
        &self,
        pass: RenderPass<'_, 'g>,
        lists: impl Iterator<Item = (List, Rect, impl Borrow<P>)> + Clone,
        technique: impl Fn(GroupClass) -> Option<Technique<P::Key>>,
    ) {
        let states = self.batches.kinds.iter().map(|kind| {
            let Technique { variant, blended, culls } = technique(kind.class)?;
            let (page, attributes) = (self.heap.page(kind.page), P::variant(variant).attributes());
            let (blend, depth) = match blended {
                true => (Blend::Premultiplied, DepthMode::Test),
                false => (Blend::Replace, DepthMode::TestAndWrite),
            };
            Some(MeshState {
                variant,
                raster: Raster { topology: kind.class.topology, blend, depth },
                culls,
                geometry: Geometry {
                    buffer: page.buffer,
                    streams: kind.layout.streams(attributes, &kind.uv_sets),
                },
                mesh_group: (DEFORM_LAYOUT, page.storage),
                material_layout: kind.class.material.layout(),
                has_packets: lists
                    .clone()
                    .any(|(list, ..)| list.may_hold(kind.class.material.stage)),
            })
        });
        let indexed = lists.clone().map(|(list, area, program)| (list.index(), area, program));
        pass.draw_packets::<P>(indexed, &self.draws, states);
    }
}
