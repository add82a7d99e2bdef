//! How far what a scene draws reaches.

use super::{DrawItem, DrawList, NodeId, Role, SceneError, Selection};
use crate::{AlphaMode, Bounds, Hull, Mesh, MeshData, Topology};
use glam::{Affine3A, Mat3A, Vec3};
use rustc_hash::FxHashMap;

/// Which vertices count.
#[derive(Clone, Copy, PartialEq)]
enum Vertices {
    Drawn,
    All,
}

impl DrawList<'_> {
    /// The smallest world-space box around what is drawn, with morphs and skins applied. That
    /// leaves out hidden nodes, vertices that no index names, whatever is scaled or collapsed to
    /// nothing, materials whose alpha factor hides them, and nodes whose
    /// [`Appearance`](super::Appearance) does not count in bounds, such as debug lines.
    ///
    /// It reads vertices on the CPU, so it is for framing, not for every frame. A released mesh
    /// counts as its box.
    pub fn exact_bounds(&self) -> Bounds {
        self.bounds_where(Vertices::Drawn, |_| true)
    }

    /// [`Self::exact_bounds`] of one node with its descendants.
    pub fn branch_bounds(&self, node: NodeId) -> Result<Bounds, SceneError> {
        let (scene, top) = (self.scene(), self.scene().node_index(node)?);
        let is_below =
            |item: &DrawItem| scene.self_and_ancestors(item.node.0.index).any(|it| it == top);
        Ok(self.bounds_where(Vertices::Drawn, is_below))
    }

    /// The box around every posed vertex of the nodes that are not hidden, drawn or not, as other
    /// tools report a model's size.
    pub fn vertex_bounds(&self) -> Bounds {
        self.bounds_where(Vertices::All, |_| true)
    }

    /// The outermost points of what [`Self::exact_bounds`] counts, which frame it more tightly.
    pub fn hull(&self) -> Hull {
        /// A copy of a mesh counts as its box if the scene is this many times as large.
        const SMALL: f32 = 16.0;
        let (mut hull, mut of_meshes, mut whole) = (Hull::default(), FxHashMap::default(), None);
        for (item, mesh) in self.meshes(Vertices::Drawn) {
            let place = |point: Vec3| item.world_transform.transform_point3(point);
            if mesh.is_released() {
                hull.extend(mesh.bounds().corners().map(place));
                continue;
            }
            if self.is_deformed(&item, mesh) {
                hull.extend(drawn(mesh.data(), &self.posed_positions(&item, mesh, Vec3::ZERO)));
                continue;
            }
            let is_copy = of_meshes.contains_key(&item.drawable.mesh);
            let own: &Hull = of_meshes
                .entry(item.drawable.mesh)
                .or_insert_with(|| drawn(mesh.data(), &mesh.data().positions).collect());
            let bounds = own.bounds().transformed(&item.world_transform);
            let size = |bounds: Bounds| bounds.half_extents().length();
            if is_copy
                && let whole = *whole.get_or_insert_with(|| self.exact_bounds())
                && SMALL * size(bounds) < size(whole)
            {
                let inside = |corner| place(corner).max(whole.min).min(whole.max);
                hull.extend(own.bounds().corners().map(inside));
            } else {
                hull.extend(own.points().iter().copied().map(place));
            }
        }
        hull.thin();
        hull
    }

    fn meshes(&self, counted: Vertices) -> impl Iterator<Item = (DrawItem, &Mesh)> {
        let appearances = &self.scene().appearances;
        let counts = Selection { layers: u32::MAX, role: Role::Bounding };
        self.items()
            .filter(move |item| counts.holds(appearances.of(item.node.0.index)))
            .filter_map(|item| Some((item, self.assets().mesh(item.drawable.mesh).ok()?)))
            .filter(move |(item, mesh)| counted == Vertices::All || self.can_show(item, mesh))
    }

    fn can_show(&self, item: &DrawItem, mesh: &Mesh) -> bool {
        let is_clear =
            self.assets().material(item.drawable.material).is_ok_and(|it| match it.alpha_mode {
                AlphaMode::Opaque => false,
                AlphaMode::Mask => it.base_color.w < it.alpha_cutoff,
                AlphaMode::Blend | AlphaMode::Add => it.base_color.w <= 0.0,
            });
        let is_skinned =
            mesh.joint_count() > 0 && self.scene().skin_at(item.node.0.index).is_some();
        !is_clear && (is_skinned || !collapses(item.world_transform.matrix3, mesh.shape().topology))
    }

    fn bounds_where(&self, counted: Vertices, counts: impl Fn(&DrawItem) -> bool) -> Bounds {
        let items = || self.meshes(counted).filter(|(item, _)| counts(item));
        let released = items().filter(|(_, mesh)| mesh.is_released());
        let boxes = released.map(|(item, mesh)| mesh.bounds().transformed(&item.world_transform));
        let mut bounds = boxes.fold(Bounds::EMPTY, Bounds::union);
        let items = || items().filter(|(_, mesh)| !mesh.is_released());
        let chosen = |mesh: &Mesh, positions: &[Vec3]| match counted {
            Vertices::Drawn => drawn(mesh.data(), positions).collect(),
            Vertices::All => positions.to_vec(),
        };
        // One vertex of each rigid mesh gives a box that most others then fit inside unread.
        let mut rigid = FxHashMap::default();
        for (item, mesh) in items() {
            bounds = bounds.union(if self.is_deformed(&item, mesh) {
                Bounds::of_points(chosen(mesh, &self.posed_positions(&item, mesh, Vec3::ZERO)))
            } else {
                let (_, first) = rigid.entry(item.drawable.mesh).or_insert_with(|| {
                    let points = chosen(mesh, &mesh.data().positions);
                    (Bounds::of_points(points.iter().copied()), points.first().copied())
                });
                Bounds::of_points(first.map(|point| item.world_transform.transform_point3(point)))
            });
        }
        let mut turned_boxes = FxHashMap::default();
        for (item, mesh) in items().filter(|(item, mesh)| !self.is_deformed(item, mesh)) {
            let (own, _) = rigid[&item.drawable.mesh];
            if bounds.union(own.transformed(&item.world_transform)) == bounds {
                continue;
            }
            let Affine3A { matrix3, translation } = item.world_transform;
            let key = (item.drawable.mesh, matrix3.to_cols_array().map(f32::to_bits));
            let Bounds { min, max } = *turned_boxes.entry(key).or_insert_with(|| {
                let points = chosen(mesh, &mesh.data().positions);
                Bounds::of_points(points.into_iter().map(|point| matrix3 * point))
            });
            let offset = Vec3::from(translation);
            bounds = bounds.union(Bounds { min: min + offset, max: max + offset });
        }
        bounds
    }
}

/// Whether the matrix leaves triangles no area, or other primitives no extent.
fn collapses(matrix: Mat3A, topology: Topology) -> bool {
    let [x, y, z] = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(|axis| axis.as_dvec3());
    let spans = match topology {
        Topology::Triangles => [x.cross(y), y.cross(z), z.cross(x)],
        Topology::Lines | Topology::Points => [x, y, z],
    };
    spans.iter().all(|span| span.length_squared() == 0.0)
}

/// Those of `positions` that are a corner of a primitive whose corners all differ.
fn drawn(data: &MeshData, positions: &[Vec3]) -> impl Iterator<Item = Vec3> {
    let mut is_drawn = vec![false; positions.len()];
    let corners = data.topology.corners();
    for first in (0..data.corner_count()).step_by(corners) {
        let vertices = [0, 1, 2].map(|corner| data.vertex_at(first + corner.min(corners - 1)));
        let [a, b, c] = vertices.map(|vertex| positions[vertex]);
        let has_extent = match data.topology {
            Topology::Triangles => a != b && b != c && c != a,
            Topology::Lines => a != b,
            Topology::Points => true,
        };
        vertices.into_iter().for_each(|vertex| is_drawn[vertex] |= has_extent);
    }
    positions.iter().zip(is_drawn).filter_map(|(position, is_drawn)| is_drawn.then_some(*position))
}
