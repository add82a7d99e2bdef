//! Packets for what is visible, kept until the batches or the visibility change.
//!
//! A draw's instances are numbers in the frame slot's table of instances: a node index, or for a deformed
//! drawable the start of its pose. The table holds the batched instances, then the single ones.

mod batched;
mod casters;

use super::{CAMERA, Visibility};
use crate::backend::DrawIndexed;
use crate::render::device::{Draw, Gpu, Mirror, RawPacket};
use crate::render::gpu_scene::{Extents, GpuScene, Stage};
use crate::render::{DrawMode, Error};
use crate::revision::Revision;
use crate::{DrawList, Workers};
use batched::Batched;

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

/// The lists that come before those of the views.
const SORTED_LISTS: usize = 2;

impl List {
    /// Its place in [`Lists::all`].
    pub(crate) fn index(self) -> usize {
        match self {
            Self::Sorted(stage) => usize::from(stage == Stage::Blended),
            Self::Unsorted(row) => SORTED_LISTS + row,
        }
    }

    pub(crate) fn may_hold(self, stage: Stage) -> bool {
        match self {
            Self::Sorted(own) => own == stage,
            Self::Unsorted(row) => !Sortable::is_needed(row, stage),
        }
    }
}

/// One frame slot's copy of what the packets refer to.
#[derive(Default)]
pub(crate) struct ListTables {
    pub(crate) instances: Mirror,
    pub(crate) draws: Mirror,
}

impl ListTables {
    /// Copies in whatever changed since this frame slot's last frame, which has finished.
    pub(crate) fn write(
        &mut self,
        gpu: &mut Gpu,
        lists: &Lists,
        workers: &Workers,
    ) -> Result<(), Error> {
        let batched = &lists.batched;
        let size = size_of::<DrawIndexed>() * batched.draw_count;
        if self.draws.advance(gpu, "the draw table", size, lists.unsorted_changed_at)?.is_some() {
            batched.write_draws(self.draws.buffer.map(gpu, batched.draw_count), workers);
        }
        let count = batched.instance_count + lists.singles.len();
        if let Some(held) = self.instances.advance(
            gpu,
            "the instance table",
            4 * count,
            lists.singles_changed_at,
        )? {
            let (together, singles) =
                self.instances.buffer.map(gpu, count).split_at_mut(batched.instance_count);
            if held < lists.unsorted_changed_at {
                batched.write_instances(together, workers);
            }
            singles.copy_from_slice(&lists.singles);
        }
        Ok(())
    }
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
        viewpoint == CAMERA && stage != Stage::Opaque
    }
}

/// What the unsorted lists were made from.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Revisions {
    mode: DrawMode,
    batches: Revision,
    visibility: Revision,
    order: Revision,
}

#[derive(Debug, Default)]
pub(crate) struct Lists {
    made_from: Option<Revisions>,
    /// By [`List::index`].
    packets: Vec<Vec<RawPacket>>,
    batched: Batched,
    /// Instances that each have a packet: those of the per-draw mode, then the sorted ones.
    singles: Vec<u32>,
    unsorted_singles: usize,
    sortables: Vec<Sortable>,
    sorted_for: Revision,
    unsorted_changed_at: Revision,
    singles_changed_at: Revision,
    pub(crate) visible_objects: usize,
}

impl Lists {
    pub(crate) fn packets(&self, list: List) -> &[RawPacket] {
        &self.packets[list.index()]
    }

    pub(crate) fn all(&self) -> &[Vec<RawPacket>] {
        &self.packets
    }

    pub(crate) fn update(
        &mut self,
        mode: DrawMode,
        max_indirect_draws: u32,
        draws: &DrawList<'_>,
        scene: &GpuScene,
        visibility: &Visibility,
        workers: &Workers,
    ) {
        let per_draw = mode == DrawMode::PerDraw;
        let made_from = Some(Revisions {
            mode,
            batches: scene.batches.changed_at,
            visibility: visibility.changed_at,
            order: if per_draw { draws.scene().reordered_at() } else { Revision::NEVER },
        });
        let rebuild = std::mem::replace(&mut self.made_from, made_from) != made_from;
        if rebuild {
            // Lights go in and out of view, so the lists of those that left keep their memory.
            let lists = self.packets.len().max(SORTED_LISTS + visibility.viewpoints().len());
            self.packets.resize_with(lists, Vec::new);
            self.packets.iter_mut().for_each(Vec::clear);
            self.singles.clear();
            self.sortables.clear();
            if per_draw {
                self.batched.clear();
                self.list_in_scene_order(draws, scene, visibility);
                self.visible_objects = self.packets(List::Unsorted(CAMERA)).len();
            } else {
                self.batched.rebuild(scene, visibility, workers);
                self.batched.packets(max_indirect_draws, &mut self.packets[SORTED_LISTS..]);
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
        scene: &GpuScene,
        visibility: &Visibility,
    ) {
        for slot in draws.scene().slots_in_order() {
            let Some(seen_by) = visibility.views_of(slot) else { continue };
            let mirrored = seen_by.is_mirrored();
            let packet = self.single(scene, slot, mirrored);
            let stage = scene.batches.group(packet.group).key.class.material.stage;
            for viewpoint in seen_by.viewpoints() {
                if Sortable::is_needed(viewpoint, stage) {
                    self.sortables.push(Sortable { slot, mirrored, stage, distance: 0.0 });
                } else {
                    self.packets[SORTED_LISTS + viewpoint].push(packet);
                }
            }
        }
    }

    fn sort(&mut self, draws: &DrawList<'_>, scene: &GpuScene, visibility: &Visibility) {
        let camera = &visibility.viewpoints()[CAMERA];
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
        self.packets[..SORTED_LISTS].iter_mut().for_each(Vec::clear);
        for index in 0..self.sortables.len() {
            let Sortable { slot, mirrored, stage, .. } = self.sortables[index];
            let packet = self.single(scene, slot, mirrored);
            self.packets[List::Sorted(stage).index()].push(packet);
        }
    }

    /// Gives a slot an instance of its own, and returns the packet that draws it.
    fn single(&mut self, scene: &GpuScene, slot: u32, mirrored: bool) -> RawPacket {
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
fn instance(scene: &GpuScene, deformed: bool, slot: u32) -> u32 {
    if deformed { scene.poses.of(slot).start } else { slot }
}
