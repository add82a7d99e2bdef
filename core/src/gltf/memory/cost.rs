//! What a model will take, worked out from its counts. The sizes of a scene's and a renderer's
//! tables are measured ones, with room for tables that have just doubled.

use crate::backend::DeviceKind;
use crate::content::ModelSkin;
use crate::gltf::Result;
use crate::gltf::accessor::Accessor;
use crate::gltf::codes::Mode;
use crate::gltf::context::{Context, within};
use crate::gltf::material::MaterialPlan;
use crate::gltf::mesh::{Geometry, MeshPlan, PrimitivePlan, Semantic};
use crate::{AlphaMode, MeshData, MorphTarget};

/// A node or further primitive in a scene, with its transform and instance in each frame slot.
const SLOT: u64 = 480;
/// More for one that is blended or glass, which is sorted and drawn on its own.
const SORTED: u64 = 480;
/// More for one that is skinned or morphed.
const POSE: u64 = 512;
/// More for each of its morph targets.
const WEIGHT: u64 = 80;
/// A joint in a skin and its palette.
const JOINT: u64 = 256;
/// What the model, a scene and a renderer keep about a mesh or texture besides its data.
const ASSET: u64 = 2048;
/// A material with its bindings.
const MATERIAL: u64 = 8192;

/// lavapipe holds each point, line and triangle, and the state of each material, until it has
/// rasterised them, and crashes if it cannot. It holds at most 64 batches of 36 MiB.
const BINNED_PRIMITIVE: u64 = 512;
const BINNED_MATERIAL: u64 = 64 << 10;
const MOST_BINNED: u64 = 64 * (36 << 20);

/// The bytes that parsing JSON into a tree takes, most of them for its maps and arrays.
pub fn of_json_tree(text: &str) -> u64 {
    let weight = |byte: &u8| match byte {
        b'{' => 704,
        b'[' | b':' => 128,
        b',' => 64,
        _ => 2,
    };
    text.as_bytes().iter().map(weight).sum()
}

/// Refuses a file whose accessors pass the limit on decoded bytes, before any is decoded.
pub fn check_accessors(
    accessors: &[Accessor<'_>],
    geometries: &[Geometry],
    context: &Context<'_>,
) -> Result<()> {
    let mut counts = Vec::from_iter(accessors.iter().map(Accessor::count));
    for target in geometries.iter().flat_map(|geometry| &geometry.plan.targets) {
        target.0.iter().for_each(|&(_, index)| counts[index] = accessors[index].stored_count());
    }
    let floats = accessors.iter().zip(counts).map(|(it, count)| (count * it.format().width) as u64);
    let bytes = floats.fold(0, u64::saturating_add).saturating_mul(4);
    within(bytes, context.limits.decoded_bytes, "decoded bytes").map_err(|e| e.at("/accessors"))
}

/// What a scene and a renderer will take for one copy of a model.
#[derive(Clone)]
pub struct Cost {
    kind: DeviceKind,
    /// By material.
    is_sorted: Vec<bool>,
    /// By geometry, how many times it is drawn.
    draws: Vec<u64>,
    /// The points, lines and triangles of all those draws.
    primitives: u64,
    tables: u64,
    /// All the copies on the device.
    device: u64,
    largest_upload: u64,
    /// The renderer gathers a mesh's deformation in an array of its own before it uploads.
    largest_gathered: u64,
}

impl Cost {
    pub fn new(
        kind: DeviceKind,
        materials: &[MaterialPlan],
        geometries: &[Geometry],
        skins: &[ModelSkin],
    ) -> Self {
        let joints: usize = skins.iter().map(|skin| skin.joints.len()).sum();
        let is_sorted = materials.iter().map(|MaterialPlan { material, .. }| {
            material.alpha_mode == AlphaMode::Blend || material.transmission > 0.0
        });
        Self {
            kind,
            is_sorted: is_sorted.collect(),
            draws: vec![0; geometries.len()],
            primitives: 0,
            tables: MATERIAL * materials.len() as u64 + JOINT * joints as u64,
            device: 0,
            largest_upload: 0,
            largest_gathered: 0,
        }
    }

    /// Nodes that draw nothing.
    pub fn add_bare_nodes(&mut self, count: u64) {
        self.tables = self.tables.saturating_add(SLOT * count);
    }

    /// `count` nodes or instances that draw `mesh`, of which `skinned` have a skin.
    pub fn add_nodes(&mut self, mesh: &MeshPlan, count: u64, skinned: u64) {
        let posed = if mesh.target_count > 0 { count } else { skinned };
        let poses = posed.saturating_mul(POSE + WEIGHT * mesh.target_count as u64);
        self.add_bare_nodes(if mesh.primitives.is_empty() { count } else { 0 });
        for PrimitivePlan { geometry, material, variants } in &mesh.primitives {
            let mut materials = material.iter().chain(variants.iter().map(|it| &it.material));
            let is_sorted = materials.any(|&index| self.is_sorted[index as usize]);
            let slots = count * (SLOT + if is_sorted { SORTED } else { 0 });
            self.tables = self.tables.saturating_add(slots).saturating_add(poses);
            self.draws[*geometry] += count;
        }
    }

    /// There is a mesh for each geometry. A texture is the bytes of its largest level, and how many
    /// copies the device holds.
    pub fn with_assets(
        mut self,
        meshes: impl Iterator<Item = MeshSize>,
        textures: impl Iterator<Item = (u64, u64)>,
    ) -> Self {
        for (geometry, size) in meshes.enumerate() {
            let drawn = size.primitives.saturating_mul(self.draws[geometry]);
            self.primitives = self.primitives.saturating_add(drawn);
            self.largest_gathered = self.largest_gathered.max(size.deformation.saturating_mul(2));
            self.add_upload(size.total(), size.total());
        }
        for (bytes, copies) in textures {
            // Mipmaps add a third.
            self.add_upload(bytes, bytes.saturating_add(bytes / 3).saturating_mul(copies));
        }
        self
    }

    fn add_upload(&mut self, staged: u64, resident: u64) {
        self.tables = self.tables.saturating_add(ASSET);
        self.device = self.device.saturating_add(resident);
        self.largest_upload = self.largest_upload.max(staged);
    }

    pub fn bytes(&self) -> u64 {
        // Three uploads are under way at once, each in a buffer with a quarter to spare.
        let staging = self.device.min(self.largest_upload.saturating_mul(3));
        let device = if self.kind == DeviceKind::Discrete { 0 } else { self.device };
        let binned = (self.primitives.saturating_mul(BINNED_PRIMITIVE))
            .saturating_add(BINNED_MATERIAL * self.is_sorted.len() as u64);
        let binned = if self.kind == DeviceKind::Software { binned.min(MOST_BINNED) } else { 0 };
        // Pages and the allocator's blocks are seldom full.
        let parts =
            [self.tables, self.largest_gathered, staging, staging / 4, device, device / 4, binned];
        parts.into_iter().fold(0, u64::saturating_add)
    }
}

#[derive(Clone, Copy, Default)]
pub struct MeshSize {
    /// Points, lines or triangles.
    primitives: u64,
    /// The bytes of vertices and indices.
    rigid: u64,
    /// The bytes of joint influences and morph targets.
    deformation: u64,
}

impl MeshSize {
    pub fn of(data: &MeshData) -> Self {
        let vectors = data.positions.len() + data.normals.len();
        let uvs: usize = data.uv_sets.iter().map(Vec::len).sum();
        let rigid = 12 * vectors + 16 * (data.tangents.len() + data.colors.len()) + 8 * uvs;
        // A sparse target's vertices take twice the room on the device.
        let target = |it: &MorphTarget| it.byte_length() + 4 * it.vertices.len();
        let targets: usize = data.morph_targets.iter().map(target).sum();
        let influences = 24 * data.joint_sets.len() * data.positions.len();
        Self {
            primitives: (data.corner_count() / data.topology.corners()) as u64,
            rigid: (rigid + 4 * data.corner_count()) as u64,
            deformation: (influences + targets) as u64,
        }
    }

    /// What the accessors declare, without what decoding may add.
    pub fn declared(geometry: &Geometry, accessors: &[Accessor<'_>]) -> Self {
        let (plan, count) = (&geometry.plan, |index: usize| accessors[index].count() as u64);
        let vertices = plan.attributes.get(Semantic::Position).map_or(0, count);
        let corners = plan.indices.map_or(vertices, |index| count(index as usize));
        let vertices = match plan.indices {
            // How many it keeps is not known until its indices are read.
            Some(_) if geometry.is_compacted(vertices as usize) => 0,
            _ => vertices,
        };
        let (primitives, corners) = match plan.mode {
            Mode::Points => (corners, corners),
            Mode::Lines => (corners / 2, corners),
            Mode::LineStrip | Mode::LineLoop => (corners, 2 * corners),
            Mode::Triangles => (corners / 3, corners),
            Mode::TriangleStrip | Mode::TriangleFan => (corners, 3 * corners),
        };
        let mut size = Self { primitives, rigid: 4 * corners, deformation: 0 };
        for (semantic, _) in &plan.attributes.0 {
            let is_influence = matches!(semantic, Semantic::Joints(_) | Semantic::Weights(_));
            let sum = if is_influence { &mut size.deformation } else { &mut size.rigid };
            *sum += vertices * decoded_size(*semantic);
        }
        for &(semantic, index) in plan.targets.iter().flat_map(|target| &target.0) {
            let values = vertices.min(accessors[index].stored_count() as u64);
            size.deformation = size.deformation.saturating_add(values * decoded_size(semantic));
        }
        size
    }

    pub fn total(self) -> u64 {
        self.rigid.saturating_add(self.deformation)
    }
}

fn decoded_size(semantic: Semantic) -> u64 {
    match semantic {
        Semantic::Uv(_) | Semantic::Joints(_) => 8,
        Semantic::Position | Semantic::Normal => 12,
        Semantic::Tangent | Semantic::Color | Semantic::Weights(_) => 16,
    }
}
