//! Keeps the hierarchy over a scene's drawables up with what changed since the last pick.

use crate::assets::Placements;
use crate::revision::Revision;
use crate::scene::{CHUNK, set_bits};
use crate::{Bounds, DrawList};
use std::sync::{Arc, PoisonError};

impl DrawList<'_> {
    /// The world box of each drawable with triangles, hidden or not.
    pub(super) fn placements(&self) -> Arc<Placements> {
        let (scene, assets) = (self.scene(), self.assets());
        let (tag, revisions) = (Some(scene.identity.tag), (scene.moved_at, assets.revision));
        // It is taken out while it changes, so a panic leaves nothing half done behind the lock.
        let mut kept = assets.placements.lock().unwrap_or_else(PoisonError::into_inner);
        let mut placements = kept.take().filter(|it| it.scene == tag).unwrap_or_default();
        if placements.revisions != revisions {
            let placements = Arc::make_mut(&mut placements);
            self.catch_up(placements);
            (placements.scene, placements.revisions) = (tag, revisions);
        }
        kept.insert(placements).clone()
    }

    fn catch_up(&self, placements: &mut Placements) {
        let (scene, (moves_seen, assets_seen)) = (self.scene(), placements.revisions);
        placements.skinned.resize(scene.moves.len(), 0);
        for (chunk, (moves, skinned)) in scene.moves.iter().zip(&mut placements.skinned).enumerate()
        {
            let mut changed = moves.since(moves_seen);
            if scene.moved_at != moves_seen {
                // A joint moves a mesh without moving the mesh's node.
                changed |= *skinned;
            }
            if self.assets().revision != assets_seen {
                changed |= self.meshes_changed(chunk, assets_seen);
            }
            for bit in set_bits(changed) {
                let node_index = (chunk * CHUNK + bit) as u32;
                let mesh = scene.drawables[node_index as usize]
                    .and_then(|drawable| self.assets().mesh(drawable.mesh).ok())
                    .filter(|mesh| mesh.data().triangle_count() > 0);
                let has_skin = mesh.is_some_and(|it| self.posing_skin(node_index, it).is_some());
                *skinned = *skinned & !(1 << bit) | u64::from(has_skin) << bit;
                let bounds = mesh.map_or(Bounds::EMPTY, |it| self.posed_bounds(node_index, it));
                placements.boxes.set(node_index, bounds);
            }
        }
        placements.boxes.commit();
    }

    /// A bit for each drawable of the chunk whose mesh is gone, or was replaced after `seen`.
    fn meshes_changed(&self, chunk: usize, seen: Revision) -> u64 {
        let drawables = self.scene().drawables[chunk * CHUNK..][..CHUNK].iter();
        drawables.enumerate().fold(0, |mask, (bit, drawable)| {
            let changed = drawable.is_some_and(|drawable| {
                self.assets().meshes.get(drawable.mesh.0).is_none_or(|mesh| mesh.revision > seen)
            });
            mask | u64::from(changed) << bit
        })
    }
}
