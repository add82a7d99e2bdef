//! What follows each body of a batch. It is the same for all worlds, and kept while the scene stands still.

use crate::render::batch::unknown_body;
use crate::render::gpu_scene::{Box3, GpuScene, SceneBounds};
use crate::render::programs::{BodyRecord, WorldBox};
use crate::render::{InputError, Pose, Worlds};
use crate::revision::Revision;
use crate::scene::{CHUNK, Role, Selection, WorldRows, set_bits};
use crate::{Bounds, DependencyKey, DrawList, NodeId};
use bytemuck::Zeroable;
use glam::{Affine3A, Vec3, Vec4};

#[derive(Default)]
pub(super) struct Bodies {
    nodes: Vec<NodeId>,
    made_from: Option<(DependencyKey, u32, [Revision; 4])>,
    pub(super) made_at: Revision,
    /// As in `drawables.wesl`.
    pub(super) followed: Vec<u32>,
    /// With one more for all that stays still.
    pub(super) records: Vec<BodyRecord>,
    /// Each body that lies below another, with that one, from the top down.
    nested: Vec<(usize, usize)>,
    styles: Vec<Vec4>,
}

impl Bodies {
    pub(super) fn update(
        &mut self,
        nodes: &[NodeId],
        layers: u32,
        draws: &DrawList<'_>,
        gpu_scene: &GpuScene,
    ) -> Result<(), InputError> {
        let scene = draws.scene();
        let indices = nodes.iter().map(|&node| scene.node_index(node).map_err(unknown_body));
        indices.clone().try_for_each(|index| index.map(drop))?;
        let revisions = [
            scene.moved_at,
            scene.reordered_at(),
            scene.appearances.reselected_at,
            gpu_scene.extents.changed_at,
        ];
        let made_from = Some((draws.dependency_key(), layers, revisions));
        if made_from == self.made_from && nodes == self.nodes {
            return Ok(());
        }
        (self.made_from, self.made_at) = (made_from, Revision::next());
        nodes.clone_into(&mut self.nodes);

        let still = nodes.len() as u32;
        self.followed.clear();
        self.followed.resize(2 * scene.drawables.len().max(gpu_scene.poses.records.len()), still);
        for (body, index) in (0..).zip(indices) {
            self.followed[2 * index? as usize] = body;
        }
        self.nested.clear();
        for node_index in scene.indices_in_order() {
            let parent = scene.self_and_ancestors(node_index).nth(1);
            let above = parent.map_or(still, |parent| self.of_node(parent));
            match self.of_node(node_index) {
                own if own == still => self.followed[2 * node_index as usize] = above,
                own => {
                    self.nested.extend((above != still).then_some((own as usize, above as usize)))
                }
            }
        }
        for (record, joint) in gpu_scene.poses.joints() {
            let body = scene.node_index(joint).map_or(still, |joint| self.of_node(joint));
            self.followed[2 * record + 1] = body;
        }

        let rests = nodes.iter().map(|node| Pose::of(&draws.world_at(node.0.index)).to_affine());
        self.records.clear();
        self.records.extend(rests.chain([Affine3A::IDENTITY]).map(|rest| BodyRecord {
            unposed: WorldRows::new(&rest.inverse()).0,
            bounds: WorldBox { half: Vec3::NEG_ONE, ..Zeroable::zeroed() },
            ..Zeroable::zeroed()
        }));
        let bounding = Selection { layers, role: Role::Bounding };
        for (index, chunk) in gpu_scene.extents.chunks.iter().enumerate() {
            for bit in set_bits(chunk.drawn & scene.appearances.selected(index, bounding)) {
                self.bound((index * CHUNK + bit) as u32, draws, gpu_scene);
            }
        }
        Ok(())
    }

    pub(super) fn of_node(&self, node_index: u32) -> u32 {
        self.followed[2 * node_index as usize]
    }

    /// Adds a drawable to the boxes of the bodies that move it.
    fn bound(&mut self, node_index: u32, draws: &DrawList<'_>, gpu_scene: &GpuScene) {
        let (scene, GpuScene { batches, poses, .. }) = (draws.scene(), gpu_scene);
        let (own, world) = (self.of_node(node_index), draws.world_at(node_index));
        let drawable = scene.drawables[node_index as usize];
        let Some(mesh) = drawable.and_then(|it| draws.assets().mesh(it.mesh).ok()) else { return };
        let margin = mesh.morph_margin(scene.morph_weights_at(node_index));
        let Some(skin) = scene.skin_at(node_index).filter(|_| mesh.joint_count() > 0) else {
            if mesh.shape().morph_targets > 0 {
                return self.grow(own, mesh.bounds().grown(margin), world);
            }
            let Box3 { center, half } =
                SceneBounds::of_node(node_index, &Affine3A::IDENTITY, batches, poses);
            let bounds = Bounds { min: (center - half).into(), max: (center + half).into() };
            return self.grow(own, bounds, world);
        };
        self.grow(own, mesh.unweighted_bounds().grown(margin), world);
        for &(joint, reach) in mesh.joint_bounds() {
            let (body, matrix) = match draws.joint_matrix(skin, joint.into()) {
                Some(matrix) => (self.of_node(skin.joints()[usize::from(joint)].0.index), matrix),
                None => (own, world),
            };
            self.grow(body, reach.grown(margin), matrix);
            self.records[body as usize].is_joint = 1;
        }
    }

    fn grow(&mut self, body: u32, bounds: Bounds, to_scene: Affine3A) {
        let record = &mut self.records[body as usize];
        let mut all = bounds.transformed(&(WorldRows(record.unposed).to_affine() * to_scene));
        if all.is_empty() {
            return;
        }
        let WorldBox { center, half, .. } = record.bounds;
        if half.x >= 0.0 {
            all = all.union(Bounds { min: center - half, max: center + half });
        }
        (record.bounds.center, record.bounds.half) = (all.center(), all.half_extents());
    }

    /// One world's part of `styles` in `batch_views.wesl`, with all that each body inherits.
    pub(super) fn styles(&mut self, worlds: &Worlds, world: usize) -> &[Vec4] {
        let (tints, visible) = worlds.styles(world);
        self.styles.clear();
        self.styles.extend(tints.iter().zip(visible).map(|(tint, &it)| tint.extend(it.into())));
        for &(body, above) in &self.nested {
            self.styles[body] = (self.styles[body] * self.styles[above]).min(Vec4::MAX);
        }
        &self.styles
    }
}
