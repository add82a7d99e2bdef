//! Interleaved vertices, and how a shader's attributes find their place in them.
//!
//! Offsets and strides are set when geometry is bound, and an attribute that the mesh lacks reads
//! a constant with stride 0. So one pipeline serves every layout, on a device whose strides are dynamic.

use super::heap::{ONES_OFFSET, ZEROS_OFFSET};
use super::strokes::Strokes;
use crate::MeshData;
use crate::backend::{Attribute, MAX_STREAMS, VertexAttribute, VertexStream};
use crate::render::programs::BatchRecord;
use arrayvec::ArrayVec;

/// Which attributes follow the position in each vertex, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct VertexLayout {
    pub(crate) normals: bool,
    pub(crate) tangents: bool,
    pub(crate) colors: bool,
    /// A bit for each UV set that is present.
    uv_sets: u64,
    /// Whether lines or points were made into triangles, with [`Strokes`] after all else.
    pub(crate) widened: bool,
}

impl VertexLayout {
    pub(crate) fn of(data: &MeshData) -> Self {
        Self {
            normals: !data.normals.is_empty(),
            tangents: !data.tangents.is_empty(),
            colors: !data.colors.is_empty(),
            uv_sets: data.uv_set_mask(),
            widened: data.width.is_some(),
        }
    }

    pub(crate) fn has_uv_set(&self, set: u32) -> bool {
        self.uv_sets.unbounded_shr(set) & 1 != 0
    }

    pub(super) fn stride(&self) -> u32 {
        self.strokes_offset() + 20 * u32::from(self.widened)
    }

    fn strokes_offset(&self) -> u32 {
        self.offsets()[3] + 8 * self.uv_sets.count_ones()
    }

    /// Where the normal, tangent, colour and first UV set are, or would be.
    fn offsets(&self) -> [u32; 4] {
        let tangent = 12 + 12 * u32::from(self.normals);
        let color = tangent + 16 * u32::from(self.tangents);
        [12, tangent, color, color + 16 * u32::from(self.colors)]
    }

    /// The streams for a shader's `attributes`, with the mesh's `uv_sets` as its UV sets in turn.
    pub(crate) fn streams(
        &self,
        attributes: &[VertexAttribute],
        uv_sets: &[u32],
    ) -> ArrayVec<VertexStream, MAX_STREAMS> {
        let (stride, [normal, tangent, color, first_uv]) = (self.stride(), self.offsets());
        let stream = |present, offset, absent| match present {
            true => VertexStream { offset, stride },
            false => VertexStream { offset: absent, stride: 0 },
        };
        let uv = |index: usize| {
            let set = uv_sets.get(index);
            let earlier = set.map_or(0, |set| (self.uv_sets & ((1 << set) - 1)).count_ones());
            // Only a user's shader reads a set that the mesh may lack.
            stream(
                set.is_some_and(|&set| self.has_uv_set(set)),
                first_uv + 8 * earlier,
                ZEROS_OFFSET,
            )
        };
        let at = |attribute: &VertexAttribute| match attribute.name {
            Attribute::Position => stream(true, 0, ZEROS_OFFSET),
            Attribute::Color => stream(self.colors, color, ONES_OFFSET),
            Attribute::Normal => stream(self.normals, normal, ZEROS_OFFSET),
            Attribute::Tangent => stream(self.tangents, tangent, ZEROS_OFFSET),
            Attribute::OtherEnd => stream(self.widened, self.strokes_offset(), ZEROS_OFFSET),
            Attribute::Corner => stream(self.widened, self.strokes_offset() + 12, ZEROS_OFFSET),
            Attribute::Uv0 => uv(0),
            Attribute::Uv1 => uv(1),
            Attribute::Uv2 => uv(2),
            Attribute::Uv3 => uv(3),
            Attribute::Uv4 => uv(4),
            Attribute::Uv5 => uv(5),
            Attribute::Uv6 => uv(6),
            Attribute::Uv7 => uv(7),
        };
        attributes.iter().map(at).collect()
    }

    /// The same as compute shaders take it, with the rest of the record left at zero.
    pub(crate) fn record(&self, uv_sets: &[u32]) -> BatchRecord {
        use Attribute::*;
        let attributes = [Normal, Tangent, Color, Uv0, Uv1].map(|name| VertexAttribute {
            name,
            location: 0,
            components: 0,
        });
        let streams = self.streams(&attributes, uv_sets);
        let word = |at: usize| if streams[at].stride == 0 { 0 } else { streams[at].offset / 4 };
        BatchRecord {
            stride: self.stride() / 4,
            normal: word(0),
            tangent: word(1),
            color: word(2),
            uv: [word(3), word(4)].into(),
            ..bytemuck::Zeroable::zeroed()
        }
    }

    pub(super) fn interleave(&self, data: &MeshData, strokes: &Strokes, vertices: &mut [u8]) {
        let mut offset = 0;
        let stride = self.stride() as usize;
        scatter(&data.positions, vertices, stride, &mut offset);
        scatter(&data.normals, vertices, stride, &mut offset);
        scatter(&data.tangents, vertices, stride, &mut offset);
        scatter(&data.colors, vertices, stride, &mut offset);
        data.uv_sets.iter().for_each(|uvs| scatter(uvs, vertices, stride, &mut offset));
        scatter(&strokes.other_ends, vertices, stride, &mut offset);
        scatter(&strokes.corners, vertices, stride, &mut offset);
    }
}

fn scatter<T: bytemuck::Pod>(values: &[T], vertices: &mut [u8], stride: usize, offset: &mut usize) {
    for (vertex, value) in vertices.chunks_exact_mut(stride).zip(values) {
        vertex[*offset..][..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(value));
    }
    *offset += if values.is_empty() { 0 } else { size_of::<T>() };
}
