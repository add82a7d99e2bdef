//! `KHR_draco_mesh_compression`.

use super::accessor::{Elements, Format};
use super::codes::ComponentType;
use super::context::{Context, guarded};
use super::error::fault;
use super::{LoadErrorKind, Result};
use draco_core::{DataType, DecodeLimits, DecoderBuffer, ErrorKind, Mesh, MeshDecoder, PointIndex};

/// One primitive's decoded attributes, and its triangles if it has any.
pub(super) struct Decoded(Mesh);

/// The decoder's own tables take about this many bytes for each byte, point and face that it gives.
const PER_BYTE: u64 = 4;
const PER_POINT: u64 = 64;
const PER_FACE: u64 = 160;

impl Decoded {
    /// `declared` is the size that the accessors give, which the stream need not keep to.
    pub(super) fn new(bytes: &[u8], declared: u64, context: &Context<'_>) -> Result<Self> {
        let (elements, room) = (u64::from(context.limits.elements), context.memory.room());
        let _scratch = context.memory.scratch(declared.saturating_mul(PER_BYTE))?;
        let chosen = [elements, elements / 3, context.limits.decoded_bytes];
        let possible = [PER_POINT, PER_FACE, PER_BYTE].map(|size| room / size);
        let [points, faces, size] = [0, 1, 2].map(|index| chosen[index].min(possible[index]));
        let limits = DecodeLimits::default()
            .with_max_points(points)
            .with_max_faces(faces)
            .with_max_decoded_bytes(size);
        // The decoder's message ends with the ceiling that was passed.
        let is_memory = |why: &str| {
            let mut tighter =
                possible.iter().zip(chosen).filter(|(possible, chosen)| *possible < chosen);
            tighter.any(|(ceiling, _)| why.ends_with(&format!(" {ceiling}")))
        };
        guarded("Draco", || {
            let (mut source, mut mesh) =
                (DecoderBuffer::new(bytes).with_limits(limits), Mesh::new());
            MeshDecoder::new().decode(&mut source, &mut mesh).map_err(|error| {
                let kind = match error.kind() {
                    ErrorKind::LimitExceeded if is_memory(&error.to_string()) => {
                        let message = "not enough memory: the Draco data decodes to more than fits";
                        return fault(LoadErrorKind::OutOfMemory, message);
                    }
                    ErrorKind::LimitExceeded => LoadErrorKind::Limit,
                    _ => LoadErrorKind::InvalidData,
                };
                fault(kind, format_args!("the Draco data cannot be decoded: {error}"))
            })?;
            Ok(Self(mesh))
        })
    }

    pub(super) fn is_point_cloud(&self) -> bool {
        self.0.faces().is_empty()
    }

    pub(super) fn indices(&self, context: &Context<'_>) -> Result<Vec<u32>> {
        context.collect(self.0.faces().as_flattened().iter().map(|point| point.0))
    }

    /// The stream knows the count and type better than the accessor, which exporters leave stale.
    pub(super) fn attribute(
        &self,
        id: usize,
        normalized: bool,
        context: &Context<'_>,
    ) -> Result<Elements<'static>> {
        let invalid = |why: &str| {
            fault(LoadErrorKind::InvalidData, format_args!("Draco attribute {id} {why}"))
        };
        let attribute = u32::try_from(id).ok().and_then(|id| self.0.attribute_by_unique_id(id));
        let attribute = attribute.ok_or_else(|| invalid("is not in the compressed data"))?;
        let component = match attribute.data_type() {
            DataType::Int8 => ComponentType::I8,
            DataType::Uint8 => ComponentType::U8,
            DataType::Int16 => ComponentType::I16,
            DataType::Uint16 => ComponentType::U16,
            DataType::Int32 | DataType::Uint32 => ComponentType::U32,
            DataType::Float32 => ComponentType::F32,
            _ => return Err(invalid("has a type that glTF does not allow")),
        };
        let format = Format { component, width: attribute.num_components().into(), normalized };
        let (count, size) = (self.0.num_points(), format.width * component.size());
        let (values, stride) = (attribute.buffer().data(), attribute.byte_stride() as usize);
        let mut bytes = context.reserve(count.saturating_mul(size))?;
        for point in 0..count as u32 {
            let start = stride.saturating_mul(attribute.mapped_index(PointIndex(point)).0 as usize);
            let value = values.get(start..).and_then(|rest| rest.get(..size));
            bytes.extend_from_slice(value.ok_or_else(|| invalid("lacks a value for a vertex"))?);
        }
        Ok(Elements { bytes: bytes.into(), stride: size, count, format })
    }
}
