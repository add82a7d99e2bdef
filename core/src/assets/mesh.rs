use super::AssetError;
use crate::Bounds;
use crate::bvh::Bvh;
use glam::{Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;
use std::sync::{Arc, OnceLock};

/// What a mesh's corners make.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Topology {
    /// Every three are a triangle, counter-clockwise seen from the front.
    #[default]
    Triangles,
    /// Every two are a line.
    Lines,
    /// Each is a point.
    Points,
}

impl Topology {
    /// The corners of one primitive.
    pub fn corners(self) -> usize {
        match self {
            Self::Triangles => 3,
            Self::Lines => 2,
            Self::Points => 1,
        }
    }
}

/// Four joint influences for each vertex. A mesh may have any number of sets.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct JointSet {
    /// Indices into the skin's joints. One whose weight is zero is never read.
    pub joints: Vec<[u16; 4]>,
    /// A vertex's weights count in proportion to their sum over all sets. With none, it follows
    /// the node.
    pub weights: Vec<Vec4>,
}

/// What one morph target adds to each vertex at weight 1. An empty field adds nothing.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MorphTarget {
    /// For a sparse target, the vertices that it moves, rising. The other fields then have one
    /// value for each of these. When empty, they have one for each vertex of the mesh.
    pub vertices: Vec<u32>,
    /// Added to the positions.
    pub positions: Vec<Vec3>,
    /// Added to the normals.
    pub normals: Vec<Vec3>,
    /// Added to the tangents' directions.
    pub tangents: Vec<Vec3>,
    /// Added to the colours.
    pub colors: Vec<Vec4>,
    /// Added to the UV set with the same index.
    pub uv_sets: Vec<Vec<Vec2>>,
}

impl MorphTarget {
    /// Where the fields hold the values of `vertex`, or `None` if a sparse target leaves it alone.
    pub fn index_of(&self, vertex: usize) -> Option<usize> {
        if self.vertices.is_empty() {
            return Some(vertex);
        }
        self.vertices.binary_search(&vertex.try_into().ok()?).ok()
    }

    /// The bytes in its fields.
    pub(crate) fn byte_length(&self) -> usize {
        let uvs: usize = self.uv_sets.iter().map(Vec::len).sum();
        let vectors = self.positions.len() + self.normals.len() + self.tangents.len();
        4 * self.vertices.len() + 12 * vectors + 16 * self.colors.len() + 8 * uvs
    }

    fn validate(&self, vertices: usize) -> Result<(), AssetError> {
        if !self.vertices.is_sorted_by(|a, b| a < b) {
            return Err(AssetError::UnorderedMorphVertices);
        }
        let length = match self.vertices.last() {
            None => vertices,
            Some(&index) if (index as usize) < vertices => self.vertices.len(),
            Some(&index) => return Err(AssetError::IndexOutOfRange { index, vertices }),
        };
        check_optional("morph positions", &self.positions, length)?;
        check_optional("morph normals", &self.normals, length)?;
        check_optional("morph tangents", &self.tangents, length)?;
        check_optional("morph colors", &self.colors, length)?;
        self.uv_sets.iter().try_for_each(|uvs| check_optional("morph uv_sets", uvs, length))
    }
}

/// The makings of a [`Mesh`]. Each attribute has one value per position, or is empty.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MeshData {
    /// What the corners make.
    pub topology: Topology,
    /// How wide lines and points are drawn, in pixels, with round ends. `None` is one pixel, and takes
    /// several times less memory on the device. Triangles have none.
    pub width: Option<f32>,
    /// Where triangles share a plane, those of the higher layer are drawn over the others: give a label
    /// 1, and a label on that 2. Each layer moves depths by about a fifth of a pixel, like a polygon
    /// offset. Layers above [`Mesh::MAX_LABEL_LAYER`] count as that one. Lines and points need none.
    pub label_layer: u8,
    /// The vertices.
    pub positions: Vec<Vec3>,
    /// Without normals, triangles are shaded flat, and points and lines are unlit.
    pub normals: Vec<Vec3>,
    /// A direction, and in `w` the sign of the bitangent `cross(normal, tangent)`.
    pub tangents: Vec<Vec4>,
    /// Linear RGBA, multiplied into the base colour.
    pub colors: Vec<Vec4>,
    /// Texture coordinates, with (0, 0) at the top left. An empty set counts as absent.
    pub uv_sets: Vec<Vec<Vec2>>,
    /// The corners. When empty, each vertex is one corner.
    pub indices: Vec<u32>,
    /// Joint influences, used when the node has a skin.
    pub joint_sets: Vec<JointSet>,
    /// Morph targets, weighted by the node's morph weights.
    pub morph_targets: Vec<MorphTarget>,
}

impl MeshData {
    /// Triangles with only positions.
    pub fn new(positions: Vec<Vec3>, indices: Vec<u32>) -> Self {
        Self { positions, indices, ..Self::default() }
    }

    /// The number of indices, or of vertices when there are no indices.
    pub fn corner_count(&self) -> usize {
        if self.indices.is_empty() { self.positions.len() } else { self.indices.len() }
    }

    /// The vertex of the corner with this number.
    #[inline]
    pub(crate) fn vertex_at(&self, corner: usize) -> usize {
        self.indices.get(corner).map_or(corner, |&index| index as usize)
    }

    /// The vertices of a triangle.
    #[inline]
    pub(crate) fn triangle(&self, triangle: u32) -> [usize; 3] {
        let first = 3 * triangle as usize;
        [first, first + 1, first + 2].map(|corner| self.vertex_at(corner))
    }

    /// 0 for lines and points.
    pub(crate) fn triangle_count(&self) -> u32 {
        let count = if self.topology == Topology::Triangles { self.corner_count() / 3 } else { 0 };
        count.try_into().unwrap_or(u32::MAX)
    }

    fn drawn_label_layer(&self) -> u8 {
        let is_thin = self.topology != Topology::Triangles;
        if is_thin { 0 } else { self.label_layer.min(Mesh::MAX_LABEL_LAYER) }
    }

    pub(crate) fn has_uv_set(&self, set: u32) -> bool {
        self.uv_sets.get(set as usize).is_some_and(|uvs| !uvs.is_empty())
    }

    pub(crate) fn uv_set_mask(&self) -> u64 {
        let present = self.uv_sets.iter().enumerate().filter(|(_, uvs)| !uvs.is_empty());
        present.fold(0, |sets, (set, _)| sets | 1 << set)
    }

    fn validate(&self) -> Result<(), AssetError> {
        let vertices = self.positions.len();
        if vertices == 0 {
            return Err(AssetError::EmptyMesh);
        }
        if self.uv_sets.len() > Mesh::MAX_UV_SETS {
            return Err(AssetError::TooManyUvSets);
        }
        let is_thin = self.topology != Topology::Triangles;
        if !self.width.is_none_or(|width| is_thin && width > 0.0 && width <= 16384.0) {
            return Err(AssetError::InvalidWidth);
        }
        let (corners, per_primitive) = (self.corner_count(), self.topology.corners());
        if corners % per_primitive != 0 {
            return Err(AssetError::IncompletePrimitive { corners, per_primitive });
        }
        if let Some(index) = self.indices.iter().copied().max().filter(|&i| i as usize >= vertices)
        {
            return Err(AssetError::IndexOutOfRange { index, vertices });
        }
        check_optional("positions", &self.positions, vertices)?;
        check_optional("normals", &self.normals, vertices)?;
        check_optional("tangents", &self.tangents, vertices)?;
        check_optional("colors", &self.colors, vertices)?;
        self.uv_sets.iter().try_for_each(|uvs| check_optional("uv_sets", uvs, vertices))?;
        for set in &self.joint_sets {
            check_length("joints", set.joints.len(), vertices)?;
            check_length("weights", set.weights.len(), vertices)?;
            check_optional("weights", &set.weights, vertices)?;
            if set.weights.iter().any(|weights| weights.min_element() < 0.0) {
                return Err(AssetError::NegativeWeight);
            }
        }
        self.morph_targets.iter().try_for_each(|target| target.validate(vertices))
    }

    fn indexed_bounds(&self) -> Bounds {
        let mut is_named = vec![self.indices.is_empty(); self.positions.len()];
        self.indices.iter().for_each(|&index| is_named[index as usize] = true);
        let named = self.positions.iter().zip(is_named).filter(|(_, is_named)| *is_named);
        Bounds::of_points(named.map(|(position, _)| *position))
    }

    fn unweighted_bounds(&self) -> Bounds {
        let vertices = if self.joint_sets.is_empty() { 0 } else { self.positions.len() };
        let unweighted =
            |&vertex: &usize| self.joint_sets.iter().all(|set| set.weights[vertex] == Vec4::ZERO);
        Bounds::of_points((0..vertices).filter(unweighted).map(|vertex| self.positions[vertex]))
    }

    fn joint_bounds(&self) -> Vec<(u16, Bounds)> {
        let mut bounds = FxHashMap::default();
        for set in &self.joint_sets {
            for ((joints, weights), &min) in
                set.joints.iter().zip(&set.weights).zip(&self.positions)
            {
                for (&joint, _) in joints.iter().zip(weights.to_array()).filter(|(_, w)| *w > 0.0) {
                    let reach = bounds.entry(joint).or_insert(Bounds::EMPTY);
                    *reach = reach.union(Bounds { min, max: min });
                }
            }
        }
        let mut bounds = Vec::from_iter(bounds);
        bounds.sort_unstable_by_key(|(joint, _)| *joint);
        bounds
    }
}

fn check_length(attribute: &'static str, found: usize, expected: usize) -> Result<(), AssetError> {
    if found == expected {
        Ok(())
    } else {
        Err(AssetError::AttributeLength { attribute, expected, found })
    }
}

fn check_optional<T: bytemuck::Pod>(
    attribute: &'static str,
    values: &[T],
    vertices: usize,
) -> Result<(), AssetError> {
    if !values.is_empty() {
        check_length(attribute, values.len(), vertices)?;
    }
    // Without an early exit the loop vectorises.
    let floats: &[f32] = bytemuck::cast_slice(values);
    if floats.iter().fold(true, |all, value| all & value.is_finite()) {
        Ok(())
    } else {
        Err(AssetError::NotFinite(attribute))
    }
}

/// Validated, immutable geometry for one material. Cloning shares it.
#[derive(Clone, Debug)]
pub struct Mesh(Arc<Validated>);

/// What drawing needs to know of a mesh's data, and so outlasts it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MeshShape {
    pub(crate) topology: Topology,
    pub(crate) label_layer: u8,
    /// 0 for lines and points.
    pub(crate) triangles: u32,
    /// Of lines and points, in pixels, rounded up.
    pub(crate) width: u16,
    /// A bit for each UV set that is present.
    pub(crate) uv_sets: u64,
    pub(crate) joint_sets: usize,
    pub(crate) morph_targets: usize,
}

#[derive(Debug)]
struct Validated {
    data: MeshData,
    shape: MeshShape,
    bounds: Bounds,
    joint_bounds: Vec<(u16, Bounds)>,
    /// For each morph target, whether it is sparse.
    sparse_targets: Vec<bool>,
    unweighted_bounds: Bounds,
    morph_reach: Vec<Vec3>,
    /// Over the triangles, once the mesh has been picked.
    bvh: OnceLock<Bvh>,
    /// Once a section has cut it.
    boundary: OnceLock<u64>,
}

impl Mesh {
    /// The most UV sets that a mesh can hold.
    pub const MAX_UV_SETS: usize = 64;

    /// The highest [`MeshData::label_layer`] that differs from the one below.
    pub const MAX_LABEL_LAYER: u8 = 4;

    /// Checks that lengths agree, that indices are in range and that every number is finite.
    pub fn new(data: MeshData) -> Result<Self, AssetError> {
        data.validate()?;
        let reach = |target: &MorphTarget| {
            target.positions.iter().fold(Vec3::ZERO, |reach, offset| reach.max(offset.abs()))
        };
        Ok(Self(Arc::new(Validated {
            bounds: data.indexed_bounds(),
            joint_bounds: data.joint_bounds(),
            unweighted_bounds: data.unweighted_bounds(),
            sparse_targets: data.morph_targets.iter().map(|it| !it.vertices.is_empty()).collect(),
            morph_reach: data.morph_targets.iter().map(reach).collect(),
            shape: MeshShape {
                topology: data.topology,
                label_layer: data.drawn_label_layer(),
                triangles: data.triangle_count(),
                width: data
                    .width
                    .map_or(u16::from(data.topology != Topology::Triangles), |it| it.ceil() as u16),
                uv_sets: data.uv_set_mask(),
                joint_sets: data.joint_sets.len(),
                morph_targets: data.morph_targets.len(),
            },
            bvh: OnceLock::new(),
            boundary: OnceLock::new(),
            data,
        })))
    }

    /// Whether [`Renderer::release_cpu_copies`](crate::Renderer::release_cpu_copies) has let go of
    /// the data.
    pub fn is_released(&self) -> bool {
        self.0.data.positions.is_empty()
    }

    /// The same mesh without its data.
    pub(crate) fn released(&self) -> Self {
        Self(Arc::new(Validated {
            data: MeshData { topology: self.0.data.topology, ..MeshData::default() },
            joint_bounds: self.0.joint_bounds.clone(),
            morph_reach: self.0.morph_reach.clone(),
            sparse_targets: self.0.sparse_targets.clone(),
            bvh: OnceLock::new(),
            boundary: self.boundary().into(),
            ..*self.0
        }))
    }

    /// Moves every vertex of a mesh that nothing shares yet.
    pub(crate) fn translate(&mut self, offset: Vec3) {
        let mesh = Arc::get_mut(&mut self.0).expect("nothing shares a new mesh");
        let moved = |position: Vec3| (position + offset).clamp(Vec3::MIN, Vec3::MAX);
        mesh.data.positions.iter_mut().for_each(|position| *position = moved(*position));
        mesh.bounds = mesh.data.indexed_bounds();
        mesh.joint_bounds = mesh.data.joint_bounds();
        mesh.unweighted_bounds = mesh.data.unweighted_bounds();
        mesh.bvh.take();
        mesh.boundary.take();
    }

    /// The same mesh in another label layer. The data is copied only if something shares it.
    pub(crate) fn in_label_layer(self, label_layer: u8) -> Self {
        let data = Arc::try_unwrap(self.0).map_or_else(|mesh| mesh.data.clone(), |mesh| mesh.data);
        Self::new(MeshData { label_layer, ..data }).expect("the data was valid")
    }

    /// Builds now the hierarchy of boxes that the first pick of this mesh would wait for. Clones
    /// share it, so call this on a clone on another thread to spare a large mesh that pause.
    pub fn prepare_picking(&self) {
        self.bvh();
    }

    /// Over the triangles before morphing and skinning.
    pub(crate) fn bvh(&self) -> &Bvh {
        let data = self.data();
        let corners = |triangle| data.triangle(triangle).map(|vertex| data.positions[vertex]);
        let boxes = (0..data.triangle_count()).map(|triangle| Bounds::of_points(corners(triangle)));
        self.0.bvh.get_or_init(|| Bvh::new(boxes))
    }

    /// Zero if its triangles close a volume. Those of meshes that do so together add up to zero.
    pub(crate) fn boundary(&self) -> u64 {
        *self.0.boundary.get_or_init(|| super::boundary::boundary(self.data()))
    }

    pub(crate) fn shape(&self) -> MeshShape {
        self.0.shape
    }

    /// The vertices and indices. There are none once the mesh is released.
    pub fn data(&self) -> &MeshData {
        &self.0.data
    }

    /// The box around the corners, before morphing and skinning.
    pub fn bounds(&self) -> Bounds {
        self.0.bounds
    }

    /// How many joints a skin needs to pose this mesh: 0 if it has no influences.
    pub fn joint_count(&self) -> usize {
        self.0.joint_bounds.last().map_or(0, |(joint, _)| usize::from(*joint) + 1)
    }

    pub(crate) fn is_sparse_target(&self, target: usize) -> bool {
        self.0.sparse_targets[target]
    }

    /// Each joint that moves vertices, rising, with the box around those. A part of a large
    /// skeleton has few.
    pub(crate) fn joint_bounds(&self) -> &[(u16, Bounds)] {
        &self.0.joint_bounds
    }

    /// In a mesh with influences, the box around the vertices that no joint moves.
    pub(crate) fn unweighted_bounds(&self) -> Bounds {
        self.0.unweighted_bounds
    }

    /// How far along each axis `weights` can move a vertex.
    pub(crate) fn morph_margin(&self, weights: &[f32]) -> Vec3 {
        self.0.morph_reach.iter().zip(weights).map(|(reach, weight)| *reach * weight.abs()).sum()
    }
}
