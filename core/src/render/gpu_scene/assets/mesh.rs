//! A mesh on the device: deformation data, then vertices, then indices, in one block.

use super::heap::{Block, FIRST_BYTE};
use super::streaming::{Arrival, Request, Route};
use super::strokes::{Strokes, widen, widened_counts};
use super::{Compiler, VertexLayout};
use crate::backend::{BufferHandle, DeviceInfo, DeviceResult, DrawIndexed};
use crate::render::device::{Gpu, Upload};
use crate::render::{Error, InputError};
use crate::revision::Revision;
use crate::{Mesh, MeshData, MeshId, MorphTarget, RenderAssets};
use bytemuck::cast_slice;
use fire_shaders::constants::deform::{COLORS, FIRST_UV_SET, NORMALS, POSITIONS, TANGENTS};
use std::borrow::Cow;

/// Keeps offsets in bytes within what a vertex offset can hold.
const MAX_MESH_BYTES: u64 = i32::MAX as u64;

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
    strokes: Strokes,
    layout: VertexLayout,
    words: Vec<u32>,
    deformation: Deformation,
    /// The bytes of a block that holds it, wherever that starts.
    pub(super) size: u64,
}

/// How a mesh that has been written is drawn.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placed {
    pub(crate) layout: VertexLayout,
    /// Draws instance 0 of the mesh from its page.
    pub(crate) draw: DrawIndexed,
    pub(crate) deformation: Deformation,
}

impl Compiler<'_, '_> {
    pub(super) fn mesh(&mut self, id: MeshId) -> Result<(), Error> {
        let resident = self.resident.meshes.get(&id);
        if resident.is_some_and(|copy| copy.is_current(id, self.assets)) {
            return Ok(());
        }
        let entry = self.assets.meshes.get(id.0).expect("the plan has checked the id");
        let (mesh, revision) = (&entry.value, entry.revision);
        let (block, placed) =
            match self.route(Request::Mesh(id, mesh.clone()), revision, resident.is_some())? {
                Route::Later => return Ok(()),
                Route::Arrived(Arrival::Mesh { page, size, placed }) => {
                    (self.heap.adopt(self.gpu, page, size)?, placed)
                }
                Route::Arrived(Arrival::Texture(_)) => unreachable!("a mesh was asked for"),
                Route::Now => {
                    let packed = Packed::new(id, mesh, self.gpu.info())?;
                    let block = self.heap.allocate(self.gpu, self.upload, packed.size)?;
                    let place = (self.heap.page(block.page).buffer, block.range.start);
                    let block = scopeguard::guard(block, |block| self.heap.free(block));
                    let placed = packed.write(self.gpu, self.upload, place)?;
                    (scopeguard::ScopeGuard::into_inner(block), placed)
                }
            };
        self.candidate.meshes.insert(id, GpuMesh { revision, block, placed });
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
        let (layout, (words, deformation)) = (VertexLayout::of(&data), deformation_words(&data));
        let word_bytes = size_of_val(&words[..]) as u64;
        // Vertices are numbered from the start of the page, so they start at a whole stride.
        let vertex_bytes = (data.positions.len() as u64 + 1) * u64::from(layout.stride());
        let size = word_bytes + vertex_bytes + 4 * data.corner_count() as u64;
        InputError::check_limit("a mesh's size in bytes", size, MAX_MESH_BYTES)?;
        let reach = device.max_storage_range.saturating_sub(FIRST_BYTE);
        InputError::check_limit("a mesh's skin and morph data in bytes", word_bytes, reach)?;
        Ok(Self { data, strokes, layout, words, deformation, size })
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
            index_count: data.corner_count() as u32,
            instance_count: 1,
            first_index: (indices_at / 4) as u32,
            vertex_offset: (vertices_at / stride) as i32,
            first_instance: 0,
        };
        let deformation = Deformation { table: (start / 4) as u32, ..self.deformation };
        Ok(Placed { layout, draw, deformation })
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
