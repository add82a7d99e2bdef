//! `EXT_meshopt_compression` and `KHR_meshopt_compression`.

use super::context::{Context, guarded, within};
use super::error::fault;
use super::json::Json;
use super::{LoadErrorKind, Result};
use meshoptimizer_rs::{Error, Workspace, codec};

type Decode = fn(&mut [u8], usize, usize, &[u8], &mut Workspace) -> Result<(), Error>;
type Filter = fn(&mut [u8], usize, usize, &mut Workspace) -> Result<(), Error>;

/// How one view was compressed.
pub(super) struct Codec {
    count: usize,
    stride: usize,
    decode: Decode,
    filter: Option<Filter>,
}

impl Codec {
    pub(super) fn read(json: &Json<'_>, view: &Json<'_>) -> Result<Self> {
        let decode: Decode = match json.required("mode")? {
            "ATTRIBUTES" => codec::decode_vertex_buffer_into,
            "TRIANGLES" => codec::decode_index_buffer_into,
            "INDICES" => codec::decode_index_sequence_into,
            _ => return Err(json.needed("mode")?.expected("a meshopt mode")),
        };
        let filter: Option<Filter> = match json.or("filter", "NONE")? {
            "NONE" => None,
            "OCTAHEDRAL" => Some(codec::decode_filter_oct),
            "QUATERNION" => Some(codec::decode_filter_quat),
            "EXPONENTIAL" => Some(codec::decode_filter_exp),
            "COLOR" => Some(codec::decode_filter_color),
            _ => return Err(json.needed("filter")?.expected("a meshopt filter")),
        };
        let (count, stride): (usize, usize) =
            (json.required("count")?, json.required("byteStride")?);
        if count.saturating_mul(stride) < view.required("byteLength")? {
            let message = "count times byteStride is less than the view's byteLength";
            return Err(json.error(LoadErrorKind::OutOfRange, message));
        }
        Ok(Self { count, stride, decode, filter })
    }

    pub(super) fn decode(&self, source: &[u8], context: &Context<'_>) -> Result<Vec<u8>> {
        let Self { count, stride, decode, filter } = *self;
        within(count as u64, context.limits.elements.into(), "elements")?;
        let mut bytes = context.filled(0, count.saturating_mul(stride))?;
        guarded("meshopt", || {
            let workspace = &mut Workspace::default();
            let decoded = decode(&mut bytes, count, stride, source, workspace).and_then(|()| {
                filter.map_or(Ok(()), |filter| filter(&mut bytes, count, stride, workspace))
            });
            decoded.map_err(|error| {
                let message = format_args!("the meshopt data cannot be decoded: {error}");
                fault(LoadErrorKind::InvalidData, message)
            })
        })?;
        Ok(bytes)
    }
}
