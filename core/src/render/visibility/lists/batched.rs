//! The visible members of each batch as instanced draws, gathered in parallel.
//!
//! Each job takes a range of all members in the order of drawing, and fills lanes of its own: one
//! for each viewpoint, winding and level of detail. Drawn lane by lane, they give the camera the
//! same order of drawing whatever the number of jobs.

use super::casters::Casters;
use super::lane::{Lane, Triangles};
use super::{Draw, RawPacket, Transparent, instance};
use crate::Workers;
use crate::backend::DrawIndexed;
use crate::render::gpu_scene::{Batch, Batches, Member};
use crate::render::visibility::detail::LevelChooser;
use crate::render::visibility::{CAMERA, Visibility};
use crate::scene::set_bits;
use std::ops::Range;

/// The fewest members that are worth waking a thread for.
const GRAIN: usize = 4096;

/// Fewer draws than this are cheaper to record one by one than to fetch from a buffer.
const MIN_INDIRECT_DRAWS: usize = 3;

#[derive(Debug, Default)]
#[repr(align(128))]
struct Job {
    lanes: Vec<Lane>,
    transparents: Vec<Transparent>,
    casters: Casters,
}

#[derive(Debug, Default)]
pub(crate) struct Batched {
    /// Only the first `active` are in use; the rest keep their memory.
    jobs: Vec<Job>,
    active: usize,
    lanes: usize,
    /// The lanes of one viewpoint and winding.
    levels: usize,
    pub(crate) instance_count: usize,
    pub(crate) draw_count: usize,
}

/// The batches that any viewpoint leaves to the host.
fn listed<'a>(
    batches: &'a Batches,
    visibility: &Visibility,
) -> impl Iterator<Item = (u32, &'a Batch)> + use<'a> {
    let is_computed = visibility.is_all_computed();
    batches.groups().filter(move |(_, batch)| !(is_computed && batches.computes(batch.key.class)))
}

impl Batched {
    pub(super) fn clear(&mut self) {
        (self.active, self.lanes, self.instance_count, self.draw_count) = (0, 0, 0, 0);
        self.levels = 1;
    }

    pub(super) fn rebuild(
        &mut self,
        chooser: LevelChooser<'_>,
        visibility: &Visibility,
        workers: &Workers,
    ) {
        let batches = &chooser.scene.batches;
        self.clear();
        if visibility.is_all_computed() && batches.are_all_computed() {
            return;
        }
        let members: usize = listed(batches, visibility).map(|(_, it)| it.members.len()).sum();
        self.active = workers.jobs_for(members, GRAIN);
        let levels = batches.level_count();
        (self.levels, self.lanes) = (levels, 2 * levels * visibility.viewpoints().len());
        self.jobs.resize_with(self.jobs.len().max(self.active), Job::default);
        let (size, lanes, jobs) = (members.div_ceil(self.active), self.lanes, self.active);
        workers.for_each(self.jobs[..self.active].iter_mut().enumerate(), |(index, job)| {
            job.gather(chooser, visibility, lanes, index * size..(index + 1) * size);
            for (viewpoint, lanes) in job.lanes[..lanes].chunks_mut(2 * levels).enumerate().skip(1)
            {
                job.casters.gather(
                    chooser,
                    visibility,
                    viewpoint,
                    (index, jobs),
                    &mut lanes[..levels],
                );
            }
        });
        for job in &mut self.jobs[..self.active] {
            for lane in &mut job.lanes[..lanes] {
                (lane.first_instance, lane.first_draw) = (self.instance_count, self.draw_count);
                self.instance_count += lane.instances.len();
                self.draw_count += lane.draws.len();
            }
        }
    }

    pub(super) fn transparents(&self) -> impl Iterator<Item = Transparent> {
        self.jobs[..self.active].iter().flat_map(|job| job.transparents.iter().copied())
    }

    pub(super) fn camera_instances(&self) -> usize {
        self.in_order(0..2 * self.levels).map(|lane| lane.instances.len()).sum()
    }

    pub(super) fn count_triangles(&self, by_viewpoint: &mut [Triangles]) {
        for (first, all) in (0..).step_by(2 * self.levels).zip(by_viewpoint) {
            self.in_order(first..first + 2 * self.levels)
                .for_each(|lane| all.add(lane.triangles(), 1));
        }
    }

    fn in_order(&self, lanes: Range<usize>) -> impl Iterator<Item = &Lane> {
        lanes.flat_map(|lane| self.jobs[..self.active].iter().map(move |job| &job.lanes[lane]))
    }

    pub(super) fn packets(&self, max_indirect_draws: u32, by_viewpoint: &mut [Vec<RawPacket>]) {
        for index in 0..self.lanes {
            let side = index / self.levels;
            let (packets, mirrored) = (&mut by_viewpoint[side / 2], side % 2 == 1);
            for lane in self.in_order(index..index + 1) {
                let mut start = 0;
                for &(group, end) in &lane.runs {
                    let packet = |draw| RawPacket { group, mirrored, draw };
                    if end - start < MIN_INDIRECT_DRAWS || max_indirect_draws < 2 {
                        for draw in &lane.draws[start..end] {
                            push_joined(packets, packet(Draw::Indexed(lane.placed(draw))), 0);
                        }
                    } else {
                        for first in (start..end).step_by(max_indirect_draws as usize) {
                            let count = max_indirect_draws.min((end - first) as u32);
                            let draw =
                                Draw::Indirect { first: (lane.first_draw + first) as u32, count };
                            push_joined(packets, packet(draw), max_indirect_draws);
                        }
                    }
                    start = end;
                }
            }
        }
    }

    pub(crate) fn write_instances(&self, buffer: &mut [u32], workers: &Workers) {
        self.write(
            buffer,
            workers,
            |lane| lane.instances.len(),
            |lane, out| {
                out.copy_from_slice(&lane.instances);
            },
        );
    }

    pub(crate) fn write_draws(&self, buffer: &mut [DrawIndexed], workers: &Workers) {
        self.write(
            buffer,
            workers,
            |lane| lane.draws.len(),
            |lane, out| {
                for (out, draw) in out.iter_mut().zip(&lane.draws) {
                    *out = lane.placed(draw);
                }
            },
        );
    }

    /// Cuts `buffer` at the jobs, and has each copied by the thread whose cache holds it.
    fn write<T: Send>(
        &self,
        mut buffer: &mut [T],
        workers: &Workers,
        length: impl Fn(&Lane) -> usize + Sync,
        copy: impl Fn(&Lane, &mut [T]) + Sync,
    ) {
        const SIZED: &str = "the buffer was sized for the lanes";
        let jobs = self.jobs[..self.active].iter().map(|job| {
            let lanes = &job.lanes[..self.lanes];
            (lanes, buffer.split_off_mut(..lanes.iter().map(&length).sum::<usize>()).expect(SIZED))
        });
        workers.for_each(jobs, |(lanes, mut out)| {
            for lane in lanes {
                copy(lane, out.split_off_mut(..length(lane)).expect(SIZED));
            }
        });
    }
}

/// Adds a packet, or lengthens the last one where a job's boundary cut a draw in two.
pub(super) fn push_joined(
    packets: &mut Vec<RawPacket>,
    packet: RawPacket,
    max_indirect_draws: u32,
) {
    let same_state =
        |last: &&mut RawPacket| (last.group, last.mirrored) == (packet.group, packet.mirrored);
    match (packets.last_mut().filter(same_state).map(|last| &mut last.draw), packet.draw) {
        (Some(Draw::Indexed(last)), Draw::Indexed(next))
            if last.first_index == next.first_index
                && last.first_instance + last.instance_count == next.first_instance =>
        {
            last.instance_count += next.instance_count;
        }
        (Some(Draw::Indirect { first, count }), Draw::Indirect { first: next, count: more })
            if *first + *count == next && *count + more <= max_indirect_draws =>
        {
            *count += more;
        }
        _ => packets.push(packet),
    }
}

impl Job {
    fn gather(
        &mut self,
        chooser: LevelChooser<'_>,
        visibility: &Visibility,
        lanes: usize,
        range: Range<usize>,
    ) {
        self.transparents.clear();
        self.lanes.resize_with(self.lanes.len().max(lanes), Lane::default);
        self.lanes.iter_mut().for_each(Lane::clear);
        let mut passed = 0;
        for (index, group) in listed(&chooser.scene.batches, visibility) {
            let clip = |at: usize| at.saturating_sub(passed).min(group.members.len());
            let members = &group.members[clip(range.start)..clip(range.end)];
            passed += group.members.len();
            if members.is_empty() {
                continue;
            }
            match group.key.class.is_solid() {
                true => self.gather_solids(chooser, visibility, index, members),
                false => self.gather_others(chooser, visibility, (index, group), members),
            }
        }
    }

    /// For the camera alone. Other viewpoints get them from [`Casters`].
    fn gather_solids(
        &mut self,
        chooser: LevelChooser<'_>,
        visibility: &Visibility,
        group: u32,
        members: &[Member],
    ) {
        let (batches, levels) = (&chooser.scene.batches, chooser.scene.batches.level_count());
        for members in members.chunks(u64::BITS as usize) {
            // A branch on each member would often be mispredicted.
            let sees = members.iter().rev().map(|member| visibility.camera_sees(member.node_index));
            let seen = sees.fold(0, |seen, sees| seen << 1 | u64::from(sees));
            for Member { mesh, node_index } in set_bits(seen).map(|bit| members[bit]) {
                let mirrored =
                    visibility.views_of(node_index).is_some_and(|seen_by| seen_by.is_mirrored());
                let level = chooser.level(CAMERA, mesh, node_index);
                let lane = &mut self.lanes[usize::from(mirrored) * levels + level];
                lane.add(batches, (group, mesh), level, node_index);
            }
        }
    }

    fn gather_others(
        &mut self,
        chooser: LevelChooser<'_>,
        visibility: &Visibility,
        (index, group): (u32, &Batch),
        members: &[Member],
    ) {
        let (scene, levels) = (chooser.scene, chooser.scene.batches.level_count());
        let (queue, deformed) = (group.key.class.queue(), group.key.class.deformed);
        for &Member { mesh, node_index } in members {
            let Some(seen_by) = visibility.views_of(node_index) else { continue };
            let (mirrored, instance) =
                (seen_by.is_mirrored(), instance(scene, deformed, node_index));
            for viewpoint in seen_by.viewpoints() {
                let level = chooser.level(viewpoint, mesh, node_index);
                if Transparent::is_one(viewpoint, queue) {
                    self.transparents.push(Transparent {
                        node_index,
                        mirrored,
                        level: level as u8,
                    });
                } else {
                    let lane =
                        &mut self.lanes[(2 * viewpoint + usize::from(mirrored)) * levels + level];
                    lane.add(&scene.batches, (index, mesh), level, instance);
                }
            }
        }
    }
}
