//! Where the casters of shadows changed since a view last asked.
//!
//! The answer is in boxes of whole chunks, so a still scene costs a few comparisons, and one that
//! moves throughout costs a copy of each chunk's box.

use super::{GpuScene, ShaderKey};
use crate::revision::Revision;
use crate::scene::{CHUNK, Selection};
use crate::{AlphaMode, Bounds, DrawList, TextureSlot};
use std::ops::ControlFlow;

/// The casters of one chunk, as they were when the view last asked.
#[derive(Clone, Copy, Debug)]
struct Chunk {
    casters: u64,
    bounds: Bounds,
}

/// What casters can depend on, besides the scene and its assets.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CasterView {
    /// If it or `is_sectioned` differs from the last time, [`CasterChanges::forget`] comes first.
    pub(crate) selection: Selection,
    pub(crate) is_sectioned: bool,
    /// Whether the camera turned, and billboards with it.
    pub(crate) has_turned: bool,
}

#[derive(Debug, Default)]
pub(crate) struct CasterChanges {
    seen: Revision,
    chunks: Vec<Chunk>,
    /// The batches whose depths can change with no edit, and so count as changed in every frame.
    animated: Vec<u32>,
    /// The batches whose alpha was edited since the last time.
    edited: Vec<u32>,
}

impl CasterChanges {
    /// Starts again, as for another scene.
    pub(crate) fn forget(&mut self) {
        self.seen = Revision::NEVER;
        self.chunks.clear();
    }

    /// Gives `changed` boxes around each caster that differs from the last call, both as it was and
    /// as it is, until that breaks.
    pub(crate) fn update(
        &mut self,
        draws: &DrawList<'_>,
        scene: &GpuScene,
        view: CasterView,
        mut changed: impl FnMut(Bounds) -> ControlFlow<()>,
    ) {
        let seen = std::mem::replace(&mut self.seen, Revision::next());
        let mut is_wanted = true;
        let mut report = |bounds| {
            is_wanted = is_wanted && changed(bounds).is_continue();
            is_wanted
        };
        self.follow_nodes(draws, scene, view, seen, &mut report);
        self.follow_materials(draws, scene, view, seen);
        let batches = self.animated.iter().chain(&self.edited);
        let mut last = usize::MAX;
        for member in batches.flat_map(|&index| &scene.batches.group(index).members) {
            let (index, bit) =
                (member.node_index as usize / CHUNK, member.node_index as usize % CHUNK);
            let Chunk { casters, bounds } = self.chunks[index];
            if casters >> bit & 1 != 0
                && std::mem::replace(&mut last, index) != index
                && !report(bounds)
            {
                break;
            }
        }
    }

    fn follow_nodes(
        &mut self,
        draws: &DrawList<'_>,
        GpuScene { extents, batches, .. }: &GpuScene,
        view: CasterView,
        seen: Revision,
        report: &mut impl FnMut(Bounds) -> bool,
    ) {
        let (moves, appearances) = (&draws.scene().moves, &draws.scene().appearances);
        let (turns, reselected) =
            (view.has_turned && !appearances.are_unused(), appearances.reselected_at > seen);
        self.chunks.resize(extents.chunks.len(), Chunk { casters: 0, bounds: Bounds::EMPTY });
        if extents.changed_at <= seen && !turns && !reselected {
            return;
        }
        for (index, (chunk, extent)) in self.chunks.iter_mut().zip(&extents.chunks).enumerate() {
            let turned = if turns { batches.billboards[index] } else { 0 };
            let is_restyled = reselected && appearances.chunk_changed_at(index) > seen;
            if extent.changed_at <= seen && turned == 0 && !is_restyled {
                continue;
            }
            let casters = extent.drawn & appearances.selected(index, view.selection);
            let old = std::mem::replace(chunk, Chunk { casters, bounds: extent.bounds() });
            let touched =
                turned | moves[index].since(seen) | extents.invalidated_since(index, seen);
            if old.casters & (touched | !casters) != 0 {
                report(old.bounds);
            }
            if casters & (touched | !old.casters) != 0 {
                report(chunk.bounds);
            }
        }
    }

    /// A material whose class changes is batched again, which counts as a change of its nodes.
    fn follow_materials(
        &mut self,
        draws: &DrawList<'_>,
        GpuScene { batches, .. }: &GpuScene,
        view: CasterView,
        seen: Revision,
    ) {
        let assets = draws.assets();
        self.edited.clear();
        if assets.revision.max(batches.changed_at) <= seen {
            return;
        }
        self.animated.clear();
        let has_holes = |class: ShaderKey| class.material.alpha_mode != AlphaMode::Opaque;
        // A user's shader can read the time and the camera.
        let runs_shader = |class: ShaderKey| {
            class.material.shader.is_some()
                && (class.max_displacement() > 0.0 || has_holes(class) || view.is_sectioned)
        };
        if !batches.kinds.iter().any(|it| has_holes(it.class) || runs_shader(it.class)) {
            return;
        }
        for (index, batch) in batches.groups().filter(|(_, it)| it.key.class.blocks_light()) {
            if runs_shader(batch.key.class) {
                self.animated.push(index);
            } else if has_holes(batch.key.class) {
                let material = assets.materials.get(batch.key.material.0).expect("it is batched");
                let texture = (material.value.texture(TextureSlot::BaseColor))
                    .and_then(|binding| assets.textures.get(binding.texture.0));
                if texture.is_some_and(|it| it.value.target.is_some()) {
                    self.animated.push(index);
                } else if material.revision > seen || texture.is_some_and(|it| it.revision > seen) {
                    self.edited.push(index);
                }
            }
        }
    }
}

impl ShaderKey {
    /// Whether it is drawn into the maps of lights.
    fn blocks_light(&self) -> bool {
        self.topology == crate::Topology::Triangles
            && !matches!(
                self.queue(),
                super::RenderQueue::Transmissive | super::RenderQueue::Additive
            )
    }
}
