//! A mesh on the device: deformation data, then vertices, then indices, in one block.

use super::heap::Block;
use super::{Compiler, VertexLayout};
use crate::backend::DrawIndexed;
use crate::render::{Error, InputError};
use crate::revision::Revision;
use crate::{MeshData, MeshId, RenderAssets};
use bytemuck::cast_slice;

/// Keeps offsets in bytes within what a vertex offset can hold.
const MAX_MESH_BYTES: u64 = i32::MAX as u64;

#[derive(Debug)]
pub(crate) struct GpuMesh {
    revision: Revision,
    pub(crate) block: Block,
    pub(crate) layout: VertexLayout,
    /// Draws instance 0 of the mesh from its page.
    pub(crate) draw: DrawIndexed,
    pub(crate) deformation: Deformation,
}

/// Where a mesh's morph targets and joint influences lie, in words. `deform.wesl` reads them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Deformation {
    /// In the page, the start of the table: for each target, the offsets from here of its
    /// position, normal, tangent, colour and UV deltas, with 0 for none.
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

impl Compiler<'_, '_> {
    pub(super) fn mesh(&mut self, id: MeshId) -> Result<(), Error> {
        if self.resident.meshes.get(&id).is_some_and(|copy| copy.is_current(id, self.assets)) {
            return Ok(());
        }
        let entry = self.assets.meshes.get(id.0).expect("the plan has checked the id");
        let data = entry.value.data();
        let layout = VertexLayout::of(data);
        let stride = u64::from(layout.stride());
        let (words, mut deformation) = deformation_words(data);
        let word_bytes = size_of_val(&words[..]) as u64;
        let vertex_bytes = data.positions.len() as u64 * stride;
        let index_bytes = data.corner_count() as u64 * 4;
        // Vertices are numbered from the start of the page, so they start at a whole stride.
        let size = word_bytes + stride + vertex_bytes + index_bytes;
        InputError::check_limit("a mesh's size in bytes", size, MAX_MESH_BYTES)?;
        let reach = self.gpu.info().max_storage_range - crate::backend::BINDING_ALIGNMENT;
        InputError::check_limit("a mesh's skin and morph data in bytes", word_bytes, reach)?;

        let block = self.heap.allocate(self.gpu, self.upload, size)?;
        let (buffer, start) = (self.heap.page(block.page).buffer, block.range.start);
        let vertices_at = (start + word_bytes).next_multiple_of(stride);
        let indices_at = vertices_at + vertex_bytes;
        deformation.table = (start / 4) as u32;
        let draw = DrawIndexed {
            index_count: data.corner_count() as u32,
            instance_count: 1,
            first_index: (indices_at / 4) as u32,
            vertex_offset: (vertices_at / stride) as i32,
            first_instance: 0,
        };
        let copy = GpuMesh { revision: entry.revision, block, layout, draw, deformation };
        self.candidate.meshes.insert(id, copy);
        let fill = |bytes: &mut [u8]| {
            let (head, rest) = bytes.split_at_mut((vertices_at - start) as usize);
            let (vertices, indices) = rest.split_at_mut(vertex_bytes as usize);
            head[..word_bytes as usize].copy_from_slice(cast_slice(&words));
            layout.interleave(data, vertices);
            if data.indices.is_empty() {
                let numbered = (0u32..).zip(indices.as_chunks_mut().0);
                numbered.for_each(|(index, bytes)| *bytes = index.to_ne_bytes());
            } else {
                indices.copy_from_slice(cast_slice(&data.indices));
            }
        };
        let used = indices_at + index_bytes - start;
        Ok(self.upload.write_buffer(self.gpu, (buffer, start), used, fill)?)
    }
}

fn deformation_words(data: &MeshData) -> (Vec<u32>, Deformation) {
    let row_length = 4 + data.uv_sets.len();
    let mut words = vec![0; data.morph_targets.len() * row_length];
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
        let fixed: [&[u32]; 4] = [
            cast_slice(&target.positions),
            cast_slice(&target.normals),
            cast_slice(&target.tangents),
            cast_slice(&target.colors),
        ];
        let all = fixed.into_iter().chain(target.uv_sets.iter().map(|uvs| cast_slice(uvs)));
        for (column, deltas) in all.take(row_length).enumerate().filter(|(_, d)| !d.is_empty()) {
            words[row * row_length + column] = words.len() as u32;
            words.extend(deltas);
        }
    }
    (words, Deformation { table: 0, row_length: row_length as u32, influences })
}
