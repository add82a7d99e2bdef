//! The visible members of each batch as instanced draws, gathered in parallel.
//!
//! Each job takes a range of all members in the order of drawing, and fills lanes of its own: one
//! for each viewpoint and winding. Drawn lane by lane, they give the camera the same order of
//! drawing whatever the number of jobs.

use super::casters::Casters;
use super::{Draw, RawPacket, Transparent, instance};
use crate::Workers;
use crate::backend::DrawIndexed;
use crate::render::gpu_scene::{Batch, GpuScene, Member};
use crate::render::visibility::Visibility;
use crate::scene::set_bits;
use std::ops::Range;

/// The fewest members that are worth waking a thread for.
const GRAIN: usize = 4096;

/// Fewer draws than this are cheaper to record one by one than to fetch from a buffer.
const MIN_INDIRECT_DRAWS: usize = 3;

#[derive(Debug, Default)]
pub(super) struct Lane {
    pub(super) instances: Vec<u32>,
    /// Their instances count from the start of the lane.
    pub(super) draws: Vec<DrawIndexed>,
    /// Each batch that has draws, and where they end.
    pub(super) runs: Vec<(u32, usize)>,
    /// The batch and mesh of the last draw.
    last: Option<(u32, u32)>,
    /// Where the lane starts in the frame slot's tables.
    first_instance: usize,
    first_draw: usize,
}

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
    pub(crate) instance_count: usize,
    pub(crate) draw_count: usize,
}

impl Batched {
    pub(super) fn clear(&mut self) {
        (self.active, self.instance_count, self.draw_count) = (0, 0, 0);
    }

    pub(super) fn rebuild(&mut self, scene: &GpuScene, visibility: &Visibility, workers: &Workers) {
        let members: usize = scene.batches.groups().map(|(_, group)| group.members.len()).sum();
        self.clear();
        self.active = workers.jobs_for(members, GRAIN);
        self.lanes = 2 * visibility.viewpoints().len();
        self.jobs.resize_with(self.jobs.len().max(self.active), Job::default);
        let (size, lanes, jobs) = (members.div_ceil(self.active), self.lanes, self.active);
        workers.for_each(self.jobs[..self.active].iter_mut().enumerate(), |(index, job)| {
            job.gather(scene, visibility, lanes, index * size..(index + 1) * size);
            for viewpoint in 1..lanes / 2 {
                let (lane, seen) = (2 * viewpoint, |chunk| visibility.seen_by(viewpoint, chunk));
                job.casters.gather(&scene.batches, seen, (index, jobs), &mut job.lanes[lane]);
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
        self.in_order(0..2).map(|lane| lane.instances.len()).sum()
    }

    fn in_order(&self, lanes: Range<usize>) -> impl Iterator<Item = &Lane> {
        lanes.flat_map(|lane| self.jobs[..self.active].iter().map(move |job| &job.lanes[lane]))
    }

    pub(super) fn packets(&self, max_indirect_draws: u32, by_viewpoint: &mut [Vec<RawPacket>]) {
        for index in 0..self.lanes {
            let (packets, mirrored) = (&mut by_viewpoint[index / 2], index % 2 == 1);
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
        scene: &GpuScene,
        visibility: &Visibility,
        lanes: usize,
        range: Range<usize>,
    ) {
        self.transparents.clear();
        self.lanes.resize_with(self.lanes.len().max(lanes), Lane::default);
        self.lanes.iter_mut().for_each(Lane::clear);
        let mut passed = 0;
        for (index, group) in scene.batches.groups() {
            let clip = |at: usize| at.saturating_sub(passed).min(group.members.len());
            let members = &group.members[clip(range.start)..clip(range.end)];
            passed += group.members.len();
            if members.is_empty() {
                continue;
            }
            match group.key.class.is_solid() {
                true => self.gather_solids(scene, visibility, index, members),
                false => self.gather_others(scene, visibility, (index, group), members),
            }
            for lane in &mut self.lanes {
                if lane.last.is_some_and(|(last, _)| last == index) {
                    lane.runs.push((index, lane.draws.len()));
                }
            }
        }
    }

    /// For the camera alone. Other viewpoints get them from [`Casters`].
    fn gather_solids(
        &mut self,
        scene: &GpuScene,
        visibility: &Visibility,
        group: u32,
        members: &[Member],
    ) {
        for members in members.chunks(u64::BITS as usize) {
            // A branch on each member would often be mispredicted.
            let sees = members.iter().rev().map(|member| visibility.camera_sees(member.node_index));
            let seen = sees.fold(0, |seen, sees| seen << 1 | u64::from(sees));
            for Member { mesh, node_index } in set_bits(seen).map(|bit| members[bit]) {
                let mirrored =
                    visibility.views_of(node_index).is_some_and(|seen_by| seen_by.is_mirrored());
                self.lanes[usize::from(mirrored)].add(scene, (group, mesh), node_index);
            }
        }
    }

    fn gather_others(
        &mut self,
        scene: &GpuScene,
        visibility: &Visibility,
        (index, group): (u32, &Batch),
        members: &[Member],
    ) {
        let (queue, deformed) = (group.key.class.queue(), group.key.class.deformed);
        for &Member { mesh, node_index } in members {
            let Some(seen_by) = visibility.views_of(node_index) else { continue };
            let (mirrored, instance) =
                (seen_by.is_mirrored(), instance(scene, deformed, node_index));
            for viewpoint in seen_by.viewpoints() {
                if Transparent::is_one(viewpoint, queue) {
                    self.transparents.push(Transparent { node_index, mirrored });
                } else {
                    let lane = &mut self.lanes[2 * viewpoint + usize::from(mirrored)];
                    lane.add(scene, (index, mesh), instance);
                }
            }
        }
    }
}

impl Lane {
    #[inline(always)]
    fn add(&mut self, scene: &GpuScene, (group, mesh): (u32, u32), instance: u32) {
        match self.draws.last_mut() {
            Some(draw) if self.last == Some((group, mesh)) => draw.instance_count += 1,
            _ => {
                let first_instance = self.instances.len() as u32;
                let draw = scene.batches.meshes[mesh as usize].draw;
                self.draws.push(DrawIndexed { first_instance, ..draw });
                self.last = Some((group, mesh));
            }
        }
        self.instances.push(instance);
    }

    fn clear(&mut self) {
        self.instances.clear();
        self.draws.clear();
        self.runs.clear();
        self.last = None;
    }

    #[inline]
    fn placed(&self, draw: &DrawIndexed) -> DrawIndexed {
        DrawIndexed { first_instance: draw.first_instance + self.first_instance as u32, ..*draw }
    }
}
