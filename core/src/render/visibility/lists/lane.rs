//! One job's draws for one viewpoint, winding and level of detail.

use crate::backend::DrawIndexed;
use crate::render::gpu_scene::Batches;

/// The triangles of some drawables.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Triangles {
    pub(super) in_full: u64,
    /// At their levels of detail.
    pub(super) drawn: u64,
}

impl Triangles {
    #[inline]
    pub(super) fn of(batches: &Batches, mesh: u32, level: usize) -> Self {
        let in_full = batches.meshes[mesh as usize].triangles;
        let drawn = if level == 0 { in_full } else { batches.levels(mesh)[level].index_count / 3 };
        Self { in_full: in_full.into(), drawn: drawn.into() }
    }

    #[inline]
    pub(super) fn add(&mut self, other: Self, times: u32) {
        self.in_full += other.in_full * u64::from(times);
        self.drawn += other.drawn * u64::from(times);
    }
}

#[derive(Debug, Default)]
pub(super) struct Lane {
    pub(super) instances: Vec<u32>,
    /// Their instances count from the start of the lane.
    pub(super) draws: Vec<DrawIndexed>,
    /// Each batch that has draws, and where they end.
    pub(super) runs: Vec<(u32, usize)>,
    /// The batch and mesh of the last draw.
    last: Option<(u32, u32)>,
    /// Of one instance of the last draw, and of all draws before that.
    last_triangles: Triangles,
    earlier_triangles: Triangles,
    /// Where the lane starts in the frame slot's tables.
    pub(super) first_instance: usize,
    pub(super) first_draw: usize,
}

impl Lane {
    #[inline(always)]
    pub(super) fn add(
        &mut self,
        batches: &Batches,
        (group, mesh): (u32, u32),
        level: usize,
        instance: u32,
    ) {
        match self.draws.last_mut() {
            Some(draw) if self.last == Some((group, mesh)) => draw.instance_count += 1,
            _ => {
                let first = self.instances.len() as u32;
                self.add_draw(batches, (group, mesh), level, first..first + 1);
            }
        }
        self.instances.push(instance);
    }

    /// The caller adds the instances.
    #[inline]
    pub(super) fn add_draw(
        &mut self,
        batches: &Batches,
        (group, mesh): (u32, u32),
        level: usize,
        instances: std::ops::Range<u32>,
    ) {
        self.earlier_triangles = self.triangles();
        self.last_triangles = Triangles::of(batches, mesh, level);
        self.last = Some((group, mesh));
        let (first_instance, instance_count) = (instances.start, instances.end - instances.start);
        self.draws.push(DrawIndexed {
            first_instance,
            instance_count,
            ..batches.draw(mesh, level)
        });
        match self.runs.last_mut() {
            Some((last, end)) if *last == group => *end = self.draws.len(),
            _ => self.runs.push((group, self.draws.len())),
        }
    }

    #[inline]
    pub(super) fn triangles(&self) -> Triangles {
        let mut all = self.earlier_triangles;
        all.add(self.last_triangles, self.draws.last().map_or(0, |draw| draw.instance_count));
        all
    }

    pub(super) fn clear(&mut self) {
        self.instances.clear();
        self.draws.clear();
        self.runs.clear();
        (self.last, self.earlier_triangles) = Default::default();
    }

    #[inline]
    pub(super) fn placed(&self, draw: &DrawIndexed) -> DrawIndexed {
        DrawIndexed { first_instance: draw.first_instance + self.first_instance as u32, ..*draw }
    }
}
