//! Which of a scene's meshes are drawn with levels of detail, as a function of what it now places.

use super::assets::{ResidentAssets, can_have_levels};
use super::plan::Changes;
use crate::render::When;
use crate::{DrawList, MeshId};

/// A scene with fewer triangles that could be simplified is drawn sooner than they are.
const MIN_PLACED_TRIANGLES: u64 = 500_000;

/// A mesh with fewer drawables may be part of a model for one picture.
const MIN_USERS: u32 = 16;

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, Default)]
struct Usage {
    id: Option<MeshId>,
    triangles: u32,
    users: u32,
    /// Then it may be again in every frame.
    was_replaced: bool,
    is_wanted: bool,
    /// Whether its drawables are batched with levels.
    is_leveled: bool,
    /// Whether that changed in the latest preparation.
    has_switched: bool,
}

/// Counts only the meshes that can have levels. Counting a node again changes nothing, so a
/// preparation that fails needs no undoing.
#[derive(Debug, Default)]
pub(super) struct LevelDemand {
    /// The index of each node's mesh, or [`NONE`].
    by_node: Vec<u32>,
    by_mesh: Vec<Usage>,
    placed_triangles: u64,
    /// Whether any mesh is or was just wanted with levels.
    is_active: bool,
    /// Whether levels are being made in the background.
    pub(super) is_waiting: bool,
}

impl LevelDemand {
    pub(super) fn is_leveled(&self, mesh: MeshId) -> bool {
        self.by_mesh.get(mesh.0.index as usize).is_some_and(|usage| usage.is_leveled)
    }

    /// Counts the changed nodes, and asks for the meshes that should have levels in that form.
    pub(super) fn plan(&mut self, draws: &DrawList<'_>, rule: When, changes: &mut Changes) {
        let (min_triangles, min_users) = match rule {
            When::Automatic => (MIN_PLACED_TRIANGLES, MIN_USERS),
            When::Always => (0, 1),
            When::Never => return,
        };
        changes.node_indices.iter().for_each(|&node_index| self.count(draws, node_index));
        let (needs, is_large) = (&mut changes.needs, self.placed_triangles >= min_triangles);
        needs.leveled_meshes.clear();
        self.is_active |= is_large;
        if !self.is_active {
            return;
        }
        for usage in &mut self.by_mesh {
            usage.is_wanted =
                is_large && usage.users >= min_users && rule.holds(!usage.was_replaced);
            needs.leveled_meshes.extend(usage.id.filter(|_| usage.is_wanted && !usage.is_leveled));
        }
        needs.meshes.retain(|&id| {
            let usage = self.by_mesh.get(id.0.index as usize).filter(|usage| usage.is_wanted);
            // It may have been replaced.
            needs.leveled_meshes.extend(usage.filter(|usage| usage.is_leveled).map(|_| id));
            usage.is_none()
        });
    }

    fn count(&mut self, draws: &DrawList<'_>, node_index: u32) {
        let node = node_index as usize;
        if let Some(old) = self.by_node.get_mut(node).filter(|old| **old != NONE) {
            let usage = &mut self.by_mesh[std::mem::replace(old, NONE) as usize];
            usage.users -= 1;
            self.placed_triangles -= u64::from(usage.triangles);
        }
        let Some(id) = draws.scene().drawables[node].map(|drawable| drawable.mesh) else { return };
        let entry = draws.assets().meshes.get(id.0).expect("the plan has checked the id");
        let shape = entry.value.shape();
        if !can_have_levels(shape) {
            return;
        }
        self.by_node.resize(self.by_node.len().max(node + 1), NONE);
        self.by_node[node] = id.0.index;
        self.by_mesh.resize(self.by_mesh.len().max(id.0.index as usize + 1), Usage::default());
        let usage = &mut self.by_mesh[id.0.index as usize];
        self.placed_triangles -= u64::from(usage.users) * u64::from(usage.triangles);
        (usage.id, usage.triangles, usage.users) = (Some(id), shape.triangles, usage.users + 1);
        usage.was_replaced = entry.was_replaced;
        self.placed_triangles += u64::from(usage.users) * u64::from(usage.triangles);
    }

    /// Takes up the levels that are resident, and adds to `node_indices` all the drawables of each
    /// mesh that gains or loses them.
    pub(super) fn settle(
        &mut self,
        draws: &DrawList<'_>,
        copies: &ResidentAssets,
        node_indices: &mut Vec<u32>,
    ) {
        if !self.is_active {
            return;
        }
        let mut any_switched = false;
        (self.is_active, self.is_waiting) = (false, false);
        for usage in &mut self.by_mesh {
            let wanted = usage.id.filter(|_| usage.is_wanted);
            let is_leveled = wanted.is_some_and(|id| copies.has_levels(id));
            let can_come = |id| draws.assets().mesh(id).is_ok_and(|mesh| !mesh.is_released());
            usage.has_switched = std::mem::replace(&mut usage.is_leveled, is_leveled) != is_leveled;
            any_switched |= usage.has_switched;
            self.is_active |= usage.is_wanted;
            self.is_waiting |= !is_leveled && wanted.is_some_and(can_come);
        }
        if any_switched {
            let has_switched = |mesh: u32| mesh != NONE && self.by_mesh[mesh as usize].has_switched;
            let nodes = (0..).zip(&self.by_node).filter(|(_, mesh)| has_switched(**mesh));
            node_indices.extend(nodes.map(|(node_index, _)| node_index));
            // Two rising runs, which this sort merges.
            node_indices.sort();
            node_indices.dedup();
        }
    }
}
