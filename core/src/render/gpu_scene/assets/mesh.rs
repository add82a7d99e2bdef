//! A mesh on the device: deformation data, then vertices, then indices, in one block. Its levels of
//! detail are more vertices and more indices, after its own.

use super::heap::{Block, FIRST_BYTE};
use super::levels::Chain;
use super::streaming::{Arrival, Request, Route};
use super::strokes::{Strokes, widen, widened_counts};
use super::{Compiler, VertexLayout};
use crate::backend::{BufferHandle, DeviceInfo, DeviceResult, DrawIndexed};
use crate::render::device::{Gpu, Upload};
use crate::render::{Error, InputError};
use crate::revision::Revision;
use crate::{Mesh, MeshData, MeshId, MorphTarget, RenderAssets, Workers};
use bytemuck::cast_slice;
use fire_shaders::constants::deform::{COLORS, FIRST_UV_SET, NORMALS, POSITIONS, TANGENTS};
use std::borrow::Cow;
use std::sync::Arc;

/// Keeps offsets in bytes within what a vertex offset can hold.
const MAX_MESH_BYTES: u64 = i32::MAX as u64;

/// A mesh may be resident both ways, so that a scene that comes to want levels leaves the others
/// what they draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct MeshKey {
    pub(super) id: MeshId,
    pub(super) has_levels: bool,
}

/// One level of detail of a mesh.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Level {
    /// In the page.
    pub(crate) first_index: u32,
    pub(crate) index_count: u32,
    /// How far it strays from the mesh, in model units: 0 for level 0, and then rising.
    pub(crate) error: f32,
    /// The same for a view that shades it, where the size of its triangles shows too. It never falls.
    pub(crate) shaded_error: f32,
}

impl Level {
    pub(crate) fn whole(draw: DrawIndexed) -> Self {
        Self { first_index: draw.first_index, ..Self::exact(draw.index_count) }
    }

    pub(super) fn exact(index_count: u32) -> Self {
        Self { first_index: 0, index_count, error: 0.0, shaded_error: 0.0 }
    }
}

#[derive(Debug)]
pub(crate) struct GpuMesh {
    pub(super) revision: Revision,
    pub(crate) block: Block,
    pub(crate) placed: Placed,
}

/// Where a mesh's morph targets and joint influences lie, in words. `deform.wesl` reads them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Deformation {
    /// In the page, the start of the table. It holds offsets from here, with 0 for none: that of
    /// the index of sparse targets, then a row for each target with those of its position, normal,
    /// tangent, colour and UV deltas.
    pub(crate) table: u32,
    /// The words in one target's row of the table.
    pub(crate) row_length: u32,
    /// From the table, the influences: for each vertex and set, four 16-bit joints, four weights.
    pub(crate) influences: u32,
}

impl GpuMesh {
    pub(super) fn is_current(&self, id: MeshId, assets: &RenderAssets) -> bool {
        assets.meshes.get(id.0).is_some_and(|entry| entry.revision == self.revision)
    }
}

/// A mesh that is measured and ready to be written.
pub(super) struct Packed<'a> {
    data: Cow<'a, MeshData>,
    /// Their indices count from the mesh's first. Empty if it has only level 0.
    levels: Vec<Level>,
    strokes: Strokes,
    layout: VertexLayout,
    words: Vec<u32>,
    deformation: Deformation,
    /// The bytes of a block that holds it, wherever that starts.
    pub(super) size: u64,
}

/// How a mesh that has been written is drawn.
#[derive(Clone, Debug)]
pub(crate) struct Placed {
    pub(crate) layout: VertexLayout,
    /// Draws instance 0 of the mesh from its page.
    pub(crate) draw: DrawIndexed,
    pub(crate) deformation: Deformation,
    /// `None` if it has only level 0.
    pub(crate) levels: Option<Arc<[Level]>>,
}

impl Compiler<'_, '_> {
    pub(super) fn mesh(&mut self, id: MeshId) -> Result<(), Error> {
        let key = MeshKey { id, has_levels: false };
        if self.must_upload_now(key)? { self.upload_mesh(key, None) } else { Ok(()) }
    }

    /// Simplifies a few at a time, in parallel.
    pub(super) fn leveled_meshes(&mut self, ids: &[MeshId]) -> Result<(), Error> {
        let assets = self.assets;
        for ids in ids.chunks(Workers::MAX_THREADS) {
            let mut due = Vec::new();
            for &id in ids {
                let mesh = assets.mesh(id).expect("the plan has checked the id");
                let key = MeshKey { id, has_levels: !mesh.is_released() };
                if self.must_upload_now(key)? {
                    due.push((key, mesh, None));
                }
            }
            self.workers.for_each(&mut due, |(_, mesh, chain)| *chain = Chain::of(mesh));
            due.into_iter().try_for_each(|(key, _, chain)| self.upload_mesh(key, chain))?;
        }
        Ok(())
    }

    /// Not if it is resident, is streamed, or has just arrived.
    fn must_upload_now(&mut self, key: MeshKey) -> Result<bool, Error> {
        let is_current = |copy: &GpuMesh| copy.is_current(key.id, self.assets);
        if self.resident.mesh(key.id, key.has_levels).is_some_and(is_current) {
            return Ok(false);
        }
        let is_replaced = self.resident.mesh(key.id, false).is_some_and(|copy| !is_current(copy));
        let entry = self.assets.meshes.get(key.id.0).expect("the plan has checked the id");
        let revision = entry.revision;
        match self.route(Request::Mesh(key, entry.value.clone()), revision, is_replaced)? {
            Route::Now => return Ok(true),
            Route::Later => {}
            Route::Arrived(Arrival::Mesh { page, size, placed }) => {
                let block = self.heap.adopt(self.gpu, page, size)?;
                self.candidate.meshes.insert(key, GpuMesh { revision, block, placed });
            }
            Route::Arrived(Arrival::Texture(_)) => unreachable!("a mesh was asked for"),
        }
        Ok(false)
    }

    fn upload_mesh(&mut self, key: MeshKey, chain: Option<Chain>) -> Result<(), Error> {
        let entry = self.assets.meshes.get(key.id.0).expect("the plan has checked the id");
        let packed = Packed::with_levels(key.id, &entry.value, chain, self.gpu.info())?;
        let block = self.heap.allocate(self.gpu, self.upload, packed.size)?;
        let place = (self.heap.page(block.page).buffer, block.range.start);
        let block = scopeguard::guard(block, |block| self.heap.free(block));
        let placed = packed.write(self.gpu, self.upload, place)?;
        let block = scopeguard::ScopeGuard::into_inner(block);
        self.candidate.meshes.insert(key, GpuMesh { revision: entry.revision, block, placed });
        Ok(())
    }
}

/// About how many bytes uploading the mesh takes.
pub(super) fn estimated_size(data: &MeshData) -> u64 {
    let vertex = VertexLayout::of(data).stride() as usize + 24 * data.joint_sets.len();
    let targets: usize = data.morph_targets.iter().map(MorphTarget::byte_length).sum();
    let (vertices, corners) =
        widened_counts(data).unwrap_or((data.positions.len(), data.corner_count()));
    (vertices * vertex + targets + 4 * corners) as u64
}

impl<'a> Packed<'a> {
    pub(super) fn new(id: MeshId, mesh: &'a Mesh, device: &DeviceInfo) -> Result<Self, InputError> {
        if mesh.is_released() {
            return Err(InputError::ReleasedMesh(id));
        }
        if mesh.data().width.is_some() {
            InputError::check_limit(
                "a mesh's size in bytes",
                estimated_size(mesh.data()),
                MAX_MESH_BYTES,
            )?;
        }
        let (data, strokes) = match widen(mesh.data()) {
            Some((data, strokes)) => (Cow::Owned(data), strokes),
            None => (Cow::Borrowed(mesh.data()), Strokes::default()),
        };
        Self::measured(data, strokes, device)
    }

    /// Without the levels if they do not fit.
    pub(super) fn with_levels(
        id: MeshId,
        mesh: &'a Mesh,
        chain: Option<Chain>,
        device: &DeviceInfo,
    ) -> Result<Self, InputError> {
        let leveled = chain.and_then(|Chain { data, levels }| {
            Some(Self {
                levels,
                ..Self::measured(Cow::Owned(data), Strokes::default(), device).ok()?
            })
        });
        leveled.map_or_else(|| Self::new(id, mesh, device), Ok)
    }

    fn measured(
        data: Cow<'a, MeshData>,
        strokes: Strokes,
        device: &DeviceInfo,
    ) -> Result<Self, InputError> {
        let (layout, (words, deformation)) = (VertexLayout::of(&data), deformation_words(&data));
        let word_bytes = size_of_val(&words[..]) as u64;
        // Vertices are numbered from the start of the page, so they start at a whole stride.
        let vertex_bytes = (data.positions.len() as u64 + 1) * u64::from(layout.stride());
        let size = word_bytes + vertex_bytes + 4 * data.corner_count() as u64;
        InputError::check_limit("a mesh's size in bytes", size, MAX_MESH_BYTES)?;
        let reach = device.max_storage_range.saturating_sub(FIRST_BYTE);
        InputError::check_limit("a mesh's skin and morph data in bytes", word_bytes, reach)?;
        Ok(Self { data, levels: Vec::new(), strokes, layout, words, deformation, size })
    }

    pub(super) fn write(
        &self,
        gpu: &mut Gpu,
        upload: &mut Upload<'_>,
        (buffer, start): (BufferHandle, u64),
    ) -> DeviceResult<Placed> {
        let (data, layout) = (&*self.data, self.layout);
        let (words, stride): (&[u8], _) = (cast_slice(&self.words), u64::from(layout.stride()));
        let vertices_at = (start + words.len() as u64).next_multiple_of(stride);
        let indices_at = vertices_at + data.positions.len() as u64 * stride;
        let end = indices_at + 4 * data.corner_count() as u64;
        upload.write_buffer(gpu, (buffer, start), end - start, |bytes| {
            let (bytes, indices) = bytes.split_at_mut((indices_at - start) as usize);
            bytes[..words.len()].copy_from_slice(words);
            layout.interleave(data, &self.strokes, &mut bytes[(vertices_at - start) as usize..]);
            if data.indices.is_empty() {
                let numbered = (0u32..).zip(indices.as_chunks_mut().0);
                numbered.for_each(|(index, bytes)| *bytes = index.to_ne_bytes());
            } else {
                indices.copy_from_slice(cast_slice(&data.indices));
            }
        })?;
        let draw = DrawIndexed {
            index_count: self
                .levels
                .first()
                .map_or(data.corner_count() as u32, |level| level.index_count),
            instance_count: 1,
            first_index: (indices_at / 4) as u32,
            vertex_offset: (vertices_at / stride) as i32,
            first_instance: 0,
        };
        let deformation = Deformation { table: (start / 4) as u32, ..self.deformation };
        let placed = |it: &Level| Level { first_index: draw.first_index + it.first_index, ..*it };
        let levels = self.levels.iter().map(placed);
        let levels = (!self.levels.is_empty()).then(|| levels.collect());
        Ok(Placed { layout, draw, deformation, levels })
    }
}

fn deformation_words(data: &MeshData) -> (Vec<u32>, Deformation) {
    if data.morph_targets.is_empty() && data.joint_sets.is_empty() {
        return Default::default();
    }
    let row_length = FIRST_UV_SET as usize + data.uv_sets.len();
    let mut words = vec![0; 1 + data.morph_targets.len() * row_length];
    let influences = words.len() as u32;
    if !data.joint_sets.is_empty() {
        for vertex in 0..data.positions.len() {
            for set in &data.joint_sets {
                let [a, b, c, d] = set.joints[vertex].map(u32::from);
                words.extend([a | b << 16, c | d << 16]);
                words.extend(set.weights[vertex].to_array().map(f32::to_bits));
            }
        }
    }
    for (row, target) in data.morph_targets.iter().enumerate() {
        let mut fixed: [&[u32]; FIRST_UV_SET as usize] = Default::default();
        fixed[POSITIONS as usize] = cast_slice(&target.positions);
        fixed[NORMALS as usize] = cast_slice(&target.normals);
        fixed[TANGENTS as usize] = cast_slice(&target.tangents);
        fixed[COLORS as usize] = cast_slice(&target.colors);
        let all = fixed.into_iter().chain(target.uv_sets.iter().map(|uvs| cast_slice(uvs)));
        for (column, deltas) in all.take(row_length).enumerate().filter(|(_, d)| !d.is_empty()) {
            words[1 + row * row_length + column] = words.len() as u32;
            words.extend(deltas);
        }
    }
    if data.morph_targets.iter().any(|target| !target.vertices.is_empty()) {
        words[0] = words.len() as u32;
        append_sparse_index(data, &mut words);
    }
    (words, Deformation { table: 0, row_length: row_length as u32, influences })
}

/// Compressed sparse rows, so that a vertex visits only the targets that move it: for each vertex
/// and one more, the offset of its entries; then the entries, each a target and an index into that
/// target's deltas.
fn append_sparse_index(data: &MeshData, words: &mut Vec<u32>) {
    let mut counts = vec![0; data.positions.len() + 1];
    for &vertex in data.morph_targets.iter().flat_map(|target| &target.vertices) {
        counts[vertex as usize] += 1;
    }
    let mut end = words.len() + counts.len();
    let mut next = counts;
    for count in &mut next {
        (*count, end) = (end, end + 2 * *count);
    }
    words.extend(next.iter().map(|&offset| offset as u32));
    words.resize(end, 0);
    for (row, target) in (0..).zip(&data.morph_targets) {
        for (index, &vertex) in (0..).zip(&target.vertices) {
            let at = &mut next[vertex as usize];
            words[*at..][..2].copy_from_slice(&[row, index]);
            *at += 2;
        }
    }
}
