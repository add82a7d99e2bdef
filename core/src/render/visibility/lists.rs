//! Packets for what is visible, kept until the batches or the visibility change.
//!
//! A draw's instances are numbers in the frame slot's table of instances: a node index, or for a deformed
//! drawable the start of its pose. The table holds the batched instances, then the single ones.

mod batched;
mod casters;
mod lane;

use super::detail::LevelChooser;
use super::{CAMERA, Visibility};
use crate::backend::DrawIndexed;
use crate::render::device::{Draw, Gpu, Mirror, RawPacket};
use crate::render::gpu_scene::{GpuScene, Placement, RenderQueue};
use crate::render::graph::{ListIndex, PacketLists};
use crate::render::{DrawMode, Error, TriangleCounts};
use crate::revision::Revision;
use crate::scene::Role;
use crate::{DrawList, Workers};
use batched::{Batched, push_joined};
use lane::Triangles;

/// Names one list of packets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum List {
    /// What the view in this row sees, in no order of depth. For the camera, that
    /// is only [`RenderQueue::Opaque`]. Any other draws only depth, and both
    /// sides, so its packets need not name a solid object's own material or winding.
    View(usize),
    /// What the camera sees of the other queues, in no order of depth either.
    Transparent,
    /// The same as indirect draws, which count from the first of [`Lists::transparent_draws`].
    TransparentIndirect,
}

/// The lists that come before those of the views.
const TRANSPARENT_LISTS: usize = 2;

impl List {
    /// Its place among those of its view.
    pub(crate) fn index(self) -> usize {
        match self {
            Self::Transparent => 0,
            Self::TransparentIndirect => 1,
            Self::View(row) => TRANSPARENT_LISTS + row,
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
        if self.draws.advance(gpu, "the draw table", size, lists.changed_at)?.is_some() {
            batched.write_draws(self.draws.buffer.map(gpu, batched.draw_count), workers);
        }
        let count = batched.instance_count + lists.singles.len();
        if self.instances.advance(gpu, "the instance table", 4 * count, lists.changed_at)?.is_some()
        {
            let (together, singles) =
                self.instances.buffer.map(gpu, count).split_at_mut(batched.instance_count);
            batched.write_instances(together, workers);
            singles.copy_from_slice(&lists.singles);
        }
        Ok(())
    }
}

/// A blended or transmissive drawable that the camera sees.
#[derive(Clone, Copy, Debug)]
struct Transparent {
    node_index: u32,
    mirrored: bool,
    level: u8,
}

impl Transparent {
    /// Whether the drawable goes to [`List::Transparent`] instead of the view's own list.
    #[inline]
    fn is_one(viewpoint: usize, queue: RenderQueue) -> bool {
        viewpoint == CAMERA && queue != RenderQueue::Opaque
    }
}

/// What the lists were made from.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Revisions {
    mode: DrawMode,
    batches: Revision,
    visibility: Revision,
    order: Revision,
    /// Of the viewpoints and the drawables' boxes, where there are levels of detail to choose.
    distances: Option<[Revision; 2]>,
}

#[derive(Debug, Default)]
pub(crate) struct Lists {
    made_from: Option<Revisions>,
    /// By [`List::index`].
    packets: Vec<Vec<RawPacket>>,
    batched: Batched,
    /// The instances of the per-draw mode, or else the transparent ones.
    singles: Vec<u32>,
    transparent_draws: Vec<DrawIndexed>,
    /// The most that there have been, or `None` while they cannot be drawn indirectly.
    most_transparent_draws: Option<usize>,
    changed_at: Revision,
    pub(crate) visible_objects: usize,
    /// By viewpoint.
    listed: Vec<Triangles>,
    pub(crate) triangles: TriangleCounts,
}

/// Those of a target's view, and then of each of its viewports.
impl PacketLists for Vec<Lists> {
    fn get(&self, (view, list): ListIndex) -> &[RawPacket] {
        &self[view].packets[list]
    }
}

impl Lists {
    pub(crate) fn packets(&self, list: List) -> &[RawPacket] {
        &self.packets[list.index()]
    }

    /// What [`List::TransparentIndirect`] draws, and the most that there have been.
    pub(crate) fn transparent_draws(&self) -> Option<(&[DrawIndexed], usize)> {
        Some((&self.transparent_draws, self.most_transparent_draws?))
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
            distances: (scene.batches.level_count() > 1)
                .then_some([visibility.turned_at, scene.extents.changed_at]),
        });
        if std::mem::replace(&mut self.made_from, made_from) == made_from {
            return;
        }
        // Lights go in and out of view, so the lists of those that left keep their memory.
        let lists = self.packets.len().max(TRANSPARENT_LISTS + visibility.viewpoints().len());
        self.packets.resize_with(lists, Vec::new);
        self.packets.iter_mut().for_each(Vec::clear);
        self.singles.clear();
        self.transparent_draws.clear();
        let viewpoints = visibility.viewpoints();
        let chooser = LevelChooser { nodes: draws.scene(), scene, viewpoints };
        self.listed.clear();
        self.listed.resize(viewpoints.len(), Triangles::default());
        if per_draw {
            self.batched.clear();
            self.list_in_scene_order(chooser, visibility);
            self.visible_objects =
                self.packets(List::View(CAMERA)).len() + self.packets(List::Transparent).len();
        } else {
            self.batched.rebuild(chooser, visibility, workers);
            self.batched.count_triangles(&mut self.listed);
            self.batched.packets(max_indirect_draws, &mut self.packets[TRANSPARENT_LISTS..]);
            self.list_transparents(scene, max_indirect_draws);
            self.visible_objects = self.batched.camera_instances() + self.singles.len();
        }
        let most = self.most_transparent_draws.unwrap_or(0).max(self.transparent_draws.len());
        self.most_transparent_draws = (!per_draw && max_indirect_draws > 0).then_some(most);
        let (placed, seen) = (scene.batches.placed_triangles, self.listed[CAMERA]);
        let maps = viewpoints.iter().zip(&self.listed);
        let maps = maps.filter(|(viewpoint, _)| viewpoint.selection.role == Role::Casting);
        self.triangles = TriangleCounts {
            placed,
            outside_view: placed - seen.in_full,
            occluded: 0,
            simplified: seen.in_full - seen.drawn,
            drawn: seen.drawn,
            in_shadow_maps: maps.map(|(_, listed)| listed.drawn).sum(),
        };
        self.changed_at = Revision::next();
    }

    fn list_in_scene_order(&mut self, chooser: LevelChooser<'_>, visibility: &Visibility) {
        let (scene, batches) = (chooser.scene, &chooser.scene.batches);
        for node_index in chooser.nodes.indices_in_order() {
            let Some(seen_by) = visibility.views_of(node_index) else { continue };
            let Placement { group, mesh } = batches.placement(node_index);
            let (mirrored, queue) = (seen_by.is_mirrored(), batches.group(group).key.class.queue());
            let first_instance = single(&mut self.singles, 0, scene, node_index);
            for viewpoint in seen_by.viewpoints() {
                let level = chooser.level(viewpoint, mesh, node_index);
                let draw = DrawIndexed { first_instance, ..batches.draw(mesh, level) };
                let packet = RawPacket { group, mirrored, draw: Draw::Indexed(draw) };
                self.listed[viewpoint].add(Triangles::of(batches, mesh, level), 1);
                let list = if Transparent::is_one(viewpoint, queue) {
                    List::Transparent
                } else {
                    List::View(viewpoint)
                };
                self.packets[list.index()].push(packet);
            }
        }
    }

    /// Joins them into instanced draws, and those into indirect ones.
    fn list_transparents(&mut self, scene: &GpuScene, max_indirect_draws: u32) {
        let [direct, indirect, ..] = &mut self.packets[..] else {
            unreachable!("there is a list for the camera")
        };
        for Transparent { node_index, mirrored, level } in self.batched.transparents() {
            let Placement { group, mesh } = scene.batches.placement(node_index);
            let first_instance =
                single(&mut self.singles, self.batched.instance_count, scene, node_index);
            let draw = DrawIndexed { first_instance, ..scene.batches.draw(mesh, level.into()) };
            push_joined(direct, RawPacket { group, mirrored, draw: Draw::Indexed(draw) }, 0);
            self.listed[CAMERA].add(Triangles::of(&scene.batches, mesh, level.into()), 1);
        }
        for (first, packet) in (0..).zip(&*direct) {
            let Draw::Indexed(draw) = packet.draw else {
                unreachable!("a single is drawn directly")
            };
            self.transparent_draws.push(draw);
            push_joined(
                indirect,
                RawPacket { draw: Draw::Indirect { first, count: 1 }, ..*packet },
                max_indirect_draws,
            );
        }
    }
}

/// Gives a drawable an instance of its own, after the `batched` ones, and returns its number.
#[inline]
fn single(singles: &mut Vec<u32>, batched: usize, scene: &GpuScene, node_index: u32) -> u32 {
    let group = scene.batches.group(scene.batches.placement(node_index).group);
    singles.push(instance(scene, group.key.class.deformed, node_index));
    (batched + singles.len() - 1) as u32
}

#[inline]
fn instance(scene: &GpuScene, deformed: bool, node_index: u32) -> u32 {
    if deformed { scene.poses.of(node_index).start } else { node_index }
}
