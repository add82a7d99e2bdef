//! Packets for what is visible, kept until the batches or the visibility change.
//!
//! A draw's instances are numbers in the slot's instance buffer: a scene slot, or for a deformed
//! drawable the start of its pose. The buffer holds the batched instances, then the single ones.

mod batched;
mod casters;

use super::Visibility;
use crate::backend::DrawIndexed;
use crate::render::DrawMode;
use crate::render::prepared::{Extents, PreparedScene};
use crate::render::resources::Stage;
use crate::revision::Revision;
use crate::{DrawList, Workers};
use batched::Batched;

/// One draw call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RawPacket {
    /// The index of the group whose state it needs.
    pub(crate) group: u32,
    pub(crate) mirrored: bool,
    pub(crate) draw: Draw,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Draw {
    Indexed(DrawIndexed),
    /// Records of the slot's indirect buffer.
    Indirect {
        first: u32,
        count: u32,
    },
}

/// Names one list of packets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum List {
    /// What the viewpoint with this index sees, in no order of depth. For the camera, which is
    /// viewpoint 0, that is only the stage [`Stage::Opaque`]. Any other draws only depth, and both
    /// sides, so its packets need not name a solid object's own material or winding.
    Unsorted(usize),
    /// What the camera sees of a later stage, furthest first.
    Sorted(Stage),
}

/// A drawable that the camera sees and that is drawn in order of depth.
#[derive(Clone, Copy, Debug)]
struct Sortable {
    slot: u32,
    mirrored: bool,
    stage: Stage,
    distance: f32,
}

impl Sortable {
    /// Whether the drawable goes to a sorted list instead of the viewpoint's unsorted one.
    #[inline]
    fn is_needed(viewpoint: usize, stage: Stage) -> bool {
        viewpoint == 0 && stage != Stage::Opaque
    }
}

/// What the unsorted lists were made from.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Sources {
    mode: DrawMode,
    batches: Revision,
    visibility: Revision,
    order: Revision,
}

#[derive(Debug, Default)]
pub(crate) struct Lists {
    sources: Option<Sources>,
    /// By viewpoint.
    unsorted: Vec<Vec<RawPacket>>,
    pub(super) batched: Batched,
    /// Instances that each have a packet: those of the per-draw mode, then the sorted ones.
    pub(super) singles: Vec<u32>,
    unsorted_singles: usize,
    sortables: Vec<Sortable>,
    sorted: Vec<RawPacket>,
    sorted_for: Revision,
    pub(super) unsorted_changed_at: Revision,
    pub(super) singles_changed_at: Revision,
    pub(crate) visible_objects: usize,
}

impl Lists {
    pub(crate) fn packets(&self, list: List) -> &[RawPacket] {
        match list {
            List::Unsorted(viewpoint) => &self.unsorted[viewpoint],
            List::Sorted(stage) => {
                let start = self.sortables.partition_point(|item| item.stage < stage);
                let end = self.sortables.partition_point(|item| item.stage <= stage);
                &self.sorted[start..end]
            }
        }
    }

    pub(crate) fn update(
        &mut self,
        (mode, max_indirect_draws): (DrawMode, u32),
        draws: &DrawList<'_>,
        scene: &PreparedScene,
        visibility: &Visibility,
        workers: &Workers,
    ) {
        let per_draw = mode == DrawMode::PerDraw;
        let sources = Some(Sources {
            mode,
            batches: scene.batches.changed_at,
            visibility: visibility.changed_at,
            order: if per_draw { draws.scene().reordered_at() } else { Revision::NEVER },
        });
        let rebuild = std::mem::replace(&mut self.sources, sources) != sources;
        if rebuild {
            // Lights go in and out of view, so the lists of those that left keep their memory.
            let lists = self.unsorted.len().max(visibility.viewpoints().len());
            self.unsorted.resize_with(lists, Vec::new);
            self.unsorted.iter_mut().for_each(Vec::clear);
            self.singles.clear();
            self.sortables.clear();
            if per_draw {
                self.batched.clear();
                self.list_in_scene_order(draws, scene, visibility);
                self.visible_objects = self.unsorted[0].len();
            } else {
                self.batched.rebuild(scene, visibility, workers);
                self.batched.packets(max_indirect_draws, &mut self.unsorted);
                self.sortables.extend(self.batched.sortables());
                self.visible_objects = self.batched.camera_instances();
            }
            self.visible_objects += self.sortables.len();
            self.unsorted_singles = self.singles.len();
            self.unsorted_changed_at = Revision::next();
        }
        let disturbed = self.sorted_for != visibility.disturbed_at && !self.sortables.is_empty();
        if rebuild || disturbed {
            self.sort(draws, scene, visibility);
            self.sorted_for = visibility.disturbed_at;
            self.singles_changed_at = Revision::next();
        }
    }

    fn list_in_scene_order(
        &mut self,
        draws: &DrawList<'_>,
        scene: &PreparedScene,
        visibility: &Visibility,
    ) {
        for slot in draws.scene().slots_in_order() {
            let Some(sight) = visibility.sight(slot) else { continue };
            let mirrored = sight.is_mirrored();
            let packet = self.single(scene, slot, mirrored);
            let stage = scene.batches.group(packet.group).key.class.material.stage;
            for viewpoint in sight.viewpoints() {
                if Sortable::is_needed(viewpoint, stage) {
                    self.sortables.push(Sortable { slot, mirrored, stage, distance: 0.0 });
                } else {
                    self.unsorted[viewpoint].push(packet);
                }
            }
        }
    }

    fn sort(&mut self, draws: &DrawList<'_>, scene: &PreparedScene, visibility: &Visibility) {
        let camera = &visibility.viewpoints()[0];
        // Clip space's w grows with distance in a perspective view, and its z falls in any other.
        let (z, w) = (camera.projection.row(2).truncate(), camera.projection.row(3).truncate());
        let forward = if w == glam::Vec3::ZERO { -z } else { w };
        for item in &mut self.sortables {
            let world = draws.world_at(item.slot);
            let bounds = Extents::of_slot(item.slot, &world, &scene.batches, &scene.poses);
            item.distance = forward.dot(glam::Vec3::from(bounds.center) - camera.eye);
        }
        self.sortables.sort_unstable_by(|a, b| {
            (a.stage.cmp(&b.stage))
                .then(b.distance.total_cmp(&a.distance))
                .then(a.slot.cmp(&b.slot))
        });
        self.singles.truncate(self.unsorted_singles);
        self.sorted.clear();
        for index in 0..self.sortables.len() {
            let Sortable { slot, mirrored, .. } = self.sortables[index];
            let packet = self.single(scene, slot, mirrored);
            self.sorted.push(packet);
        }
    }

    /// Gives a slot an instance of its own, and returns the packet that draws it.
    fn single(&mut self, scene: &PreparedScene, slot: u32, mirrored: bool) -> RawPacket {
        let placement = scene.batches.placement(slot);
        let first_instance = (self.batched.instance_count + self.singles.len()) as u32;
        self.singles.push(instance(
            scene,
            scene.batches.group(placement.group).key.class.deformed,
            slot,
        ));
        let draw =
            DrawIndexed { first_instance, ..scene.batches.meshes[placement.mesh as usize].draw };
        RawPacket { group: placement.group, mirrored, draw: Draw::Indexed(draw) }
    }
}

#[inline]
fn instance(scene: &PreparedScene, deformed: bool, slot: u32) -> u32 {
    if deformed { scene.poses.of(slot).start } else { slot }
}
