//! The device-free half of preparation: what changed, and proof that it can be drawn.

use super::Batches;
use super::assets::{MaterialClass, Needs};
use crate::backend::DeviceInfo;
use crate::render::InputError;
use crate::revision::Revision;
use crate::scene::{CHUNK, set_bits};
use crate::{DependencyKey, DrawList, Drawable};

/// What must be done to get from the last committed plan to a draw list.
#[derive(Debug, Default)]
pub(super) struct Changes {
    /// The nodes to batch again, in rising order.
    pub(super) node_indices: Vec<u32>,
    pub(super) needs: Needs,
}

#[derive(Debug, Default)]
pub(super) struct SceneDiff {
    /// Of the draw list that was last prepared in full.
    pub(super) key: Option<DependencyKey>,
    changes: Changes,
    meshes: Marks,
    materials: Marks,
    /// By index, for the materials of changed nodes: a bit for each UV set that it reads.
    uv_sets: Vec<u128>,
    has_uv_sets: Marks,
}

/// A set of asset indices that empties in constant time.
#[derive(Debug, Default)]
struct Marks {
    rounds: Vec<u64>,
    round: u64,
}

impl Marks {
    fn clear(&mut self) {
        self.round += 1;
    }

    fn contains(&self, index: u32) -> bool {
        self.rounds.get(index as usize) == Some(&self.round)
    }

    /// Returns whether the index is new.
    fn insert(&mut self, index: u32) -> bool {
        self.rounds.resize(self.rounds.len().max(index as usize + 1), 0);
        std::mem::replace(&mut self.rounds[index as usize], self.round) != self.round
    }
}

impl SceneDiff {
    pub(super) fn update(
        &mut self,
        draws: &DrawList<'_>,
        batches: &Batches,
        device: &DeviceInfo,
    ) -> Result<&mut Changes, InputError> {
        let (scene, assets) = (draws.scene(), draws.assets());
        let edits_seen = self.key.map_or(Revision::NEVER, |key| key.edited_at);
        let assets_changed = self.key.is_some_and(|key| key.assets_changed_at != assets.revision);
        let reshaped = assets_changed && self.mark_reshaped_assets(draws, batches, device);

        self.changes.node_indices.clear();
        for (chunk, log) in scene.edits.iter().enumerate() {
            let mut mask = log.since(edits_seen) | batches.waiting.get(chunk).unwrap_or(&0);
            if reshaped {
                for (bit, (mesh, material)) in batches.assets_in_chunk(chunk) {
                    let affected = self.meshes.contains(mesh) || self.materials.contains(material);
                    mask |= u64::from(affected) << bit;
                }
            }
            self.changes
                .node_indices
                .extend(set_bits(mask).map(|bit| (chunk * CHUNK + bit) as u32));
        }

        self.meshes.clear();
        self.materials.clear();
        self.has_uv_sets.clear();
        let Needs { meshes, drawn_materials, new_materials, .. } = &mut self.changes.needs;
        meshes.clear();
        drawn_materials.clear();
        new_materials.clear();
        if assets_changed {
            // New factors or textures need an upload, though no batch changes.
            let used = batches.groups().map(|(_, group)| group.key.material);
            let living = used.filter(|&material| assets.material(material).is_ok());
            drawn_materials.extend(living.filter(|id| self.materials.insert(id.0.index)));
        }
        for &node_index in &self.changes.node_indices {
            let Some(drawable) = scene.drawables[node_index as usize] else { continue };
            let Drawable { mesh, material } = drawable;
            let index = material.0.index as usize;
            if let Ok(value) = assets.material(material)
                && self.has_uv_sets.insert(material.0.index)
            {
                self.uv_sets.resize(self.uv_sets.len().max(index + 1), 0);
                let sets = value.uv_textures().map(|(_, read)| 1 << read.uv_set.min(u64::BITS));
                self.uv_sets[index] = sets.fold(0, |all, set| all | set);
            }
            prove(draws, node_index, drawable, self.uv_sets.get(index).copied().unwrap_or(0))?;
            meshes.extend(self.meshes.insert(mesh.0.index).then_some(mesh));
            new_materials.extend(self.materials.insert(material.0.index).then_some(material));
        }
        Ok(&mut self.changes)
    }

    /// Marks the used assets whose users must be proved and batched again. Returns whether any are.
    fn mark_reshaped_assets(
        &mut self,
        draws: &DrawList<'_>,
        batches: &Batches,
        device: &DeviceInfo,
    ) -> bool {
        let assets = draws.assets();
        let seen = self.key.map_or(Revision::NEVER, |key| key.assets_changed_at);
        self.meshes.clear();
        self.materials.clear();
        let mut any = false;
        for id in batches.used_meshes() {
            if assets.meshes.get(id.0).is_none_or(|entry| entry.revision > seen) {
                any |= self.meshes.insert(id.0.index);
            }
        }
        for (_, group) in batches.groups() {
            let id = group.key.material;
            let same_shape = assets.materials.get(id.0).is_some_and(|entry| {
                let mut bindings = entry.value.uv_textures();
                entry.revision <= seen
                    || MaterialClass::of(&entry.value, device).0 == group.key.class.material
                        && bindings.all(|(_, read)| group.key.layout.has_uv_set(read.uv_set))
            });
            if !same_shape {
                any |= self.materials.insert(id.0.index);
            }
        }
        any
    }
}

/// Checks that no shader will read anything that the mesh or skin lacks.
fn prove(
    draws: &DrawList<'_>,
    node_index: u32,
    drawable: Drawable,
    uv_sets: u128,
) -> Result<(), InputError> {
    let (scene, assets) = (draws.scene(), draws.assets());
    let node = || scene.id(scene.owner(node_index));
    let missing = |cause| InputError::MissingAsset { node: node(), cause };
    let mesh = assets.mesh(drawable.mesh).map_err(missing)?;
    let material = assets.material(drawable.material).map_err(missing)?;
    let present = mesh.shape().uv_sets;
    if uv_sets & !u128::from(present) != 0
        && let Some(uv_set) = (material.uv_textures().map(|(_, binding)| binding.uv_set))
            .find(|&set| present.unbounded_shr(set) & 1 == 0)
    {
        let Drawable { mesh, material } = drawable;
        return Err(InputError::MissingUvSet { node: node(), mesh, material, uv_set });
    }
    let needed = mesh.joint_count();
    let joints =
        (needed > 0).then(|| scene.skin_at(node_index)).flatten().map(|s| s.joints().len());
    match joints {
        Some(found) if found < needed => {
            Err(InputError::MissingJoints { node: node(), mesh: drawable.mesh, needed, found })
        }
        _ => Ok(()),
    }
}
