//! A drawable that takes part in a pick, with its triangles where they are drawn.

use super::point::Point;
use super::{Hit, PickOptions};
use crate::scene::{Role, Selection};
use crate::{Appearance, DrawItem, DrawList, Material, Mesh, NodeId};
use glam::{DAffine3, DVec3, Quat, Vec3};
use std::borrow::Cow;
use std::cell::OnceCell;

pub(super) struct Candidate<'a> {
    draws: &'a DrawList<'a>,
    node_index: u32,
    drawable_index: OnceCell<usize>,
    pub(super) node: NodeId,
    pub(super) appearance: &'a Appearance,
    pub(super) mesh: &'a Mesh,
    pub(super) material: &'a Material,
    /// The mesh's own, unless it is deformed.
    positions: Cow<'a, [Vec3]>,
    /// From `positions` to world space.
    pub(super) to_world: DAffine3,
    mirrored: bool,
}

impl DrawList<'_> {
    /// Whether the drawable in `node_index` counts, for rays and rectangles alike.
    fn takes_part(&self, node_index: u32, options: &PickOptions<'_>) -> bool {
        let scene = self.scene();
        let seen = Selection { layers: options.layers, role: Role::Seen };
        !scene.is_hidden(node_index)
            && seen.holds(scene.appearances.of(node_index))
            && options.accepts_node(scene.id(scene.owner(node_index)))
    }

    /// The drawable in `node_index`, if it takes part and has triangles. Billboards turn to a camera with
    /// the rotation `facing`.
    pub(super) fn candidate(
        &self,
        node_index: u32,
        facing: Quat,
        options: &PickOptions<'_>,
    ) -> Option<Candidate<'_>> {
        let scene = self.scene();
        let drawable = scene.drawables[node_index as usize]?;
        let mesh = self.assets().mesh(drawable.mesh).ok()?;
        let material = self.assets().material(drawable.material).ok()?;
        if mesh.data().triangle_count() == 0 || !self.takes_part(node_index, options) {
            return None;
        }
        let (node, world) = (scene.id(scene.owner(node_index)), self.world_at(node_index));
        let world_transform =
            self.billboard_at(node_index, mesh).map_or(world, |it| it.turned(world, facing));
        let item = DrawItem { node, drawable, world_transform };
        let (positions, to_world) = if self.is_deformed(&item, mesh) {
            // Positions from nearby keep their precision far from the world's origin.
            let middle = self.posed_bounds(node_index, mesh).center();
            let positions = self.posed_positions(&item, mesh, middle);
            (Cow::Owned(positions), DAffine3::from_translation(middle.as_dvec3()))
        } else {
            (Cow::Borrowed(&mesh.data().positions[..]), world_transform.as_daffine3())
        };
        Some(Candidate {
            draws: self,
            node_index,
            drawable_index: OnceCell::new(),
            node,
            appearance: scene.appearances.of(node_index),
            mesh,
            material,
            positions,
            to_world,
            mirrored: world_transform.matrix3.determinant() < 0.0,
        })
    }
}

impl Candidate<'_> {
    /// Whether the mesh's own boxes hold its triangles.
    pub(super) fn is_rigid(&self) -> bool {
        matches!(self.positions, Cow::Borrowed(_))
    }

    pub(super) fn triangles(&self) -> std::ops::Range<u32> {
        0..self.mesh.data().triangle_count()
    }

    /// Before `to_world`.
    #[inline]
    pub(super) fn corners(&self, triangle: u32) -> [DVec3; 3] {
        self.mesh.data().triangle(triangle).map(|vertex| self.positions[vertex].as_dvec3())
    }

    pub(super) fn point(&self, triangle: u32, barycentrics: DVec3) -> Point<'_> {
        let data = self.mesh.data();
        let morph_weights = self.draws.scene().morph_weights_at(self.node_index);
        let (vertices, barycentrics) = (data.triangle(triangle), barycentrics.as_vec3());
        Point { data, morph_weights, vertices, barycentrics }
    }

    /// In world space, as long as twice the area, on the side where the corners run anticlockwise.
    pub(super) fn area_normal(&self, triangle: u32) -> DVec3 {
        let [a, b, c] = self.corners(triangle);
        self.to_world.transform_vector3(b - a).cross(self.to_world.transform_vector3(c - a))
    }

    /// A point of a triangle, unless that has no area or is not finite. From its position, `sight`
    /// gives the direction in which it is looked at, and its distance.
    pub(super) fn hit(
        &self,
        triangle: u32,
        barycentrics: DVec3,
        sight: impl FnOnce(DVec3) -> (DVec3, f64),
    ) -> Option<Hit> {
        let normal = self.area_normal(triangle).try_normalize()?;
        let [a, b, c] = self.corners(triangle).map(|it| self.to_world.transform_point3(it));
        let position = a + (b - a) * barycentrics.y + (c - a) * barycentrics.z;
        let (direction, distance) = sight(position);
        let is_clockwise = normal.dot(direction) > 0.0;
        let point = self.point(triangle, barycentrics);
        let hit = Hit {
            node: self.node,
            drawable_index: *self.drawable_index.get_or_init(|| self.find_drawable_index()),
            position: position.as_vec3(),
            normal: if is_clockwise { -normal } else { normal }.as_vec3(),
            distance: distance as f32,
            triangle: triangle as usize,
            vertices: point.vertices,
            corners: [a, b, c].map(|corner| corner.as_vec3()),
            barycentrics: point.barycentrics,
            uv: point.uv(0),
            back_face: is_clockwise != self.mirrored,
            on_cap: false,
        };
        hit.position.is_finite().then_some(hit)
    }

    fn find_drawable_index(&self) -> usize {
        let (scene, owner) = (self.draws.scene(), self.node.0.index);
        // Parts lead their owner's children.
        let drawables = std::iter::once(owner).chain(scene.child_indices(owner));
        drawables.take_while(|&node_index| node_index != self.node_index).count()
    }
}
