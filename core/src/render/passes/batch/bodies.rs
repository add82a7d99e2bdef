//! What follows each body of a batch. It is the same for all worlds, and kept while the scene stands still.

use crate::render::batch::unknown_body;
use crate::render::gpu_scene::{Box3, GpuScene, SceneBounds};
use crate::render::programs::{BodyRecord, WorldBounds, WorldBox};
use crate::render::{InputError, Pose, Worlds};
use crate::revision::Revision;
use crate::scene::{Role, Selection, WorldRows};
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
        let empty = WorldBox { half: Vec3::NEG_ONE, ..Zeroable::zeroed() };
        self.records.clear();
        self.records.extend(rests.chain([Affine3A::IDENTITY]).map(|rest| BodyRecord {
            unposed: WorldRows::new(&rest.inverse()).0,
            bounds: WorldBounds { all: empty, objects: empty },
            ..Zeroable::zeroed()
        }));
        let bounding = Selection { layers, role: Role::Bounding };
        let drawn = || gpu_scene.extents.playing(scene, bounding);
        let mut floor = (0.0, None);
        for node_index in drawn() {
            let area = flat_area(node_index, draws, gpu_scene);
            floor = if area > floor.0 { (area, Some(node_index)) } else { floor };
        }
        drawn().for_each(|it| self.bound(it, floor.1 == Some(it), draws, gpu_scene));
        Ok(())
    }

    pub(super) fn of_node(&self, node_index: u32) -> u32 {
        self.followed[2 * node_index as usize]
    }

    /// Adds a drawable to the boxes of the bodies that move it.
    fn bound(
        &mut self,
        node_index: u32,
        is_floor: bool,
        draws: &DrawList<'_>,
        gpu_scene: &GpuScene,
    ) {
        let (scene, GpuScene { batches, poses, .. }) = (draws.scene(), gpu_scene);
        let (own, world) = (self.of_node(node_index), draws.world_at(node_index));
        let drawable = scene.drawables[node_index as usize];
        let Some(mesh) = drawable.and_then(|it| draws.assets().mesh(it.mesh).ok()) else { return };
        let margin = mesh.morph_margin(scene.morph_weights_at(node_index));
        let Some(skin) = scene.skin_at(node_index).filter(|_| mesh.joint_count() > 0) else {
            if mesh.shape().morph_targets > 0 {
                return self.grow(own, mesh.bounds().grown(margin), world, false);
            }
            let Box3 { center, half } =
                SceneBounds::of_node(node_index, &Affine3A::IDENTITY, batches, poses);
            let bounds = Bounds { min: (center - half).into(), max: (center + half).into() };
            return self.grow(own, bounds, world, is_floor);
        };
        self.grow(own, mesh.unweighted_bounds().grown(margin), world, false);
        for &(joint, reach) in mesh.joint_bounds() {
            let (body, matrix) = match draws.joint_matrix(skin, joint.into()) {
                Some(matrix) => (self.of_node(skin.joints()[usize::from(joint)].0.index), matrix),
                None => (own, world),
            };
            self.grow(body, reach.grown(margin), matrix, false);
            self.records[body as usize].is_joint = 1;
        }
    }

    fn grow(&mut self, body: u32, bounds: Bounds, to_scene: Affine3A, is_floor: bool) {
        let record = &mut self.records[body as usize];
        let added = bounds.transformed(&(WorldRows(record.unposed).to_affine() * to_scene));
        if added.is_empty() {
            return;
        }
        let WorldBounds { all, objects, .. } = &mut record.bounds;
        for WorldBox { center, half, .. } in [all].into_iter().chain((!is_floor).then_some(objects))
        {
            let before = Bounds { min: *center - *half, max: *center + *half };
            let both = if half.x >= 0.0 { added.union(before) } else { added };
            (*center, *half) = (both.center(), both.half_extents());
        }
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

/// A quarter of the area of a drawable's box if that is flat, and otherwise 0.
fn flat_area(node_index: u32, draws: &DrawList<'_>, gpu_scene: &GpuScene) -> f32 {
    let GpuScene { batches, poses, .. } = gpu_scene;
    let half = SceneBounds::of_node(node_index, &Affine3A::IDENTITY, batches, poses).half;
    if half.min_element() > 1e-6 * half.max_element() {
        return 0.0;
    }
    let axes = draws.world_at(node_index).matrix3;
    let [x, y, z] = [axes.x_axis * half.x, axes.y_axis * half.y, axes.z_axis * half.z];
    (x.cross(y) + y.cross(z) + z.cross(x)).length()
}
