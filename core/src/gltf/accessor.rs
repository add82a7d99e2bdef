//! The one decoder of typed arrays: any component type, stride, sparse or without a view.

use super::buffer::{View, range};
use super::codes::{ComponentType, Dimensions};
use super::context::{Context, allocate, within};
use super::document::Document;
use super::error::fault;
use super::json::Json;
use super::{LoadErrorKind, Result};
use std::borrow::Cow;

/// The largest element, for an accessor without a view.
static ZEROS: [u8; 64] = [0; 64];

/// How one element is stored.
#[derive(Clone, Copy)]
pub(super) struct Format {
    pub(super) component: ComponentType,
    /// The components in an element.
    pub(super) width: usize,
    pub(super) normalized: bool,
}

impl Format {
    pub(super) fn is_unsigned(self) -> bool {
        matches!(self.component, ComponentType::U8 | ComponentType::U16 | ComponentType::U32)
    }
}

/// An accessor whose every byte is known to be in range.
pub(super) struct Accessor<'a> {
    dense: Elements<'a>,
    /// The bytes of one element, with the padding of a matrix's columns.
    size: usize,
    sparse: Option<(Elements<'a>, &'a [u8])>,
}

/// `count` elements, `stride` bytes apart.
#[derive(Clone)]
pub(super) struct Elements<'a> {
    pub(super) bytes: Cow<'a, [u8]>,
    pub(super) stride: usize,
    pub(super) count: usize,
    pub(super) format: Format,
}

/// Which elements to read. All must exist.
#[derive(Clone, Copy)]
pub(super) enum Rows<'a> {
    First(usize),
    Picked(&'a [u32]),
}

impl Rows<'_> {
    pub(super) fn len(self) -> usize {
        match self {
            Self::First(count) => count,
            Self::Picked(rows) => rows.len(),
        }
    }
}

pub(super) fn read_all<'a>(
    document: &Document<'_>,
    views: &'a [View<'_>],
    context: &Context<'_>,
) -> Result<Vec<Accessor<'a>>> {
    document.accessors.read(context, |_, json| read(json, document, views, context))
}

fn read<'a>(
    json: &Json<'_>,
    document: &Document<'_>,
    views: &'a [View<'_>],
    context: &Context<'_>,
) -> Result<Accessor<'a>> {
    let component: ComponentType = json.needed("componentType")?.choice()?;
    let dimensions: Dimensions = json.needed("type")?.choice()?;
    let width = dimensions.multiplicity();
    let size = match dimensions {
        Dimensions::Mat2 | Dimensions::Mat3 | Dimensions::Mat4 => {
            width.isqrt() * (width.isqrt() * component.size()).next_multiple_of(4)
        }
        _ => width * component.size(),
    };
    let format = Format { component, width, normalized: json.or("normalized", false)? };
    let count: usize = json.required("count")?;
    within(count as u64, context.limits.elements.into(), "elements")?;

    let locate = |json: &Json<'_>, count: usize, size: usize, strided: bool| {
        let index = json.needed("bufferView")?.index_into(&document.views)?;
        let view = &views[index as usize];
        let stride = view.stride.filter(|_| strided).unwrap_or(size);
        if stride < size {
            let message =
                format_args!("elements of {size} bytes overlap at a byteStride of {stride}");
            return Err(json.error(LoadErrorKind::OutOfRange, message));
        }
        let span = |last: usize| last.saturating_mul(stride).saturating_add(size);
        let (offset, length) = (json.or("byteOffset", 0)?, count.checked_sub(1).map_or(0, span));
        let bytes = range(&view.bytes, offset, length, format_args!("/bufferViews/{index}"));
        Ok((bytes.map_err(|error| error.at(json))?, stride))
    };
    let (bytes, stride) = match json.member("bufferView") {
        Some(_) => locate(json, count, size, true)?,
        None => (&ZEROS[..], 0),
    };
    let sparse = json.object("sparse")?.map(|sparse| {
        let changed: usize = sparse.required("count")?;
        let indices = sparse.needed("indices")?.into_object()?;
        let index_type = indices.needed("componentType")?;
        let component: ComponentType = index_type.choice()?;
        let format = Format { component, width: 1, normalized: false };
        if !format.is_unsigned() {
            return Err(index_type.expected("an unsigned integer type"));
        }
        if changed > count {
            let message = format_args!("{changed} values replace only {count} elements");
            return Err(sparse.error(LoadErrorKind::OutOfRange, message));
        }
        let (bytes, stride) = locate(&indices, changed, component.size(), false)?;
        let rows = Elements { bytes: bytes.into(), stride, count: changed, format };
        if let Some(row) = rows.unsigned().find(|&row| row as usize >= count) {
            let message = format_args!("index {row} is out of range for {count} elements");
            return Err(indices.error(LoadErrorKind::OutOfRange, message));
        }
        Ok((rows, locate(&sparse.needed("values")?.into_object()?, changed, size, false)?.0))
    });
    let dense = Elements { bytes: bytes.into(), stride, count, format };
    Ok(Accessor { dense, size, sparse: sparse.transpose()? })
}

impl<'a> Accessor<'a> {
    pub(super) fn count(&self) -> usize {
        self.dense.count
    }

    pub(super) fn format(&self) -> Format {
        self.dense.format
    }

    /// How many of its elements a morph target has to store, at least.
    pub(super) fn stored_count(&self) -> usize {
        let dense = if self.is_all_zero() { 0 } else { self.count() };
        self.sparse.as_ref().map_or(dense, |(rows, _)| rows.count)
    }

    /// Whether the file gives no data for it.
    pub(super) fn is_all_zero(&self) -> bool {
        self.dense.stride == 0 && self.sparse.is_none()
    }

    /// The elements before their sparse changes, which costs nothing.
    pub(super) fn base(&self) -> Elements<'a> {
        self.dense.clone()
    }

    /// For a sparse accessor, every row that may not be zero, in no order and perhaps twice.
    pub(super) fn sparse_rows(&self) -> Option<impl Iterator<Item = u32>> {
        let (Self { dense, size, .. }, (rows, _)) = (self, self.sparse.as_ref()?);
        let stored = 0..if dense.stride == 0 { 0 } else { dense.count };
        let is_set = |&row: &usize| dense.bytes[row * dense.stride..][..*size] != ZEROS[..*size];
        Some(rows.unsigned().chain(stored.filter(is_set).map(|row| row as u32)))
    }

    /// Only the elements in `picked`, which must rise, with their sparse changes applied.
    pub(super) fn pick(&self, picked: &[u32]) -> Result<Elements<'a>> {
        let Self { dense, size, .. } = self;
        let mut bytes = allocate(picked.len() * size)?;
        for &row in picked {
            bytes.extend_from_slice(&dense.bytes[row as usize * dense.stride..][..*size]);
        }
        if let Some((rows, values)) = &self.sparse {
            for (row, value) in rows.unsigned().zip(values.chunks_exact(*size)) {
                if let Ok(index) = picked.binary_search(&row) {
                    bytes[index * size..][..*size].copy_from_slice(value);
                }
            }
        }
        let (stride, count) = (*size, picked.len());
        Ok(Elements { bytes: bytes.into(), stride, count, format: dense.format })
    }

    /// The elements with their sparse changes applied.
    pub(super) fn elements(&self, context: &Context<'_>) -> Result<Elements<'a>> {
        let (Self { dense, size, .. }, Some((rows, values))) = (self, &self.sparse) else {
            return Ok(self.dense.clone());
        };
        let mut bytes = context.reserve(dense.count.saturating_mul(*size))?;
        for row in 0..dense.count {
            bytes.extend_from_slice(&dense.bytes[row * dense.stride..][..*size]);
        }
        for (row, value) in rows.unsigned().zip(values.chunks_exact(*size)) {
            bytes[row as usize * size..][..*size].copy_from_slice(value);
        }
        Ok(Elements {
            bytes: bytes.into(),
            stride: *size,
            count: dense.count,
            format: dense.format,
        })
    }
}

/// Evaluates `$body` with `$float` as the function from a component's bytes to its value, so that
/// the choice is made outside the loop.
macro_rules! with_float {
    ($format:expr, $float:ident => $body:expr) => {
        match $format.component {
            ComponentType::F32 => {
                let $float = f32::from_le_bytes;
                $body
            }
            ComponentType::I8 => with_float!(@integer i8, $format, $float => $body),
            ComponentType::U8 => with_float!(@integer u8, $format, $float => $body),
            ComponentType::I16 => with_float!(@integer i16, $format, $float => $body),
            ComponentType::U16 => with_float!(@integer u16, $format, $float => $body),
            ComponentType::U32 => with_float!(@integer u32, $format, $float => $body),
        }
    };
    (@integer $int:ty, $format:expr, $float:ident => $body:expr) => {{
        let (one, lowest) = if $format.normalized { (<$int>::MAX as f32, -1.0) } else { (1.0, f32::MIN) };
        let $float = |bytes| (<$int>::from_le_bytes(bytes) as f32 / one).max(lowest);
        $body
    }};
}

impl Elements<'_> {
    /// For data that only makes sense as a fraction, whatever the file says.
    pub(super) fn normalized(mut self) -> Self {
        self.format.normalized = true;
        self
    }

    /// The first `N` components of each row. Those that the format lacks come from `fill`.
    pub(super) fn vectors<const N: usize, T>(
        &self,
        rows: Rows<'_>,
        fill: [f32; N],
        make: impl Fn([f32; N]) -> T,
        context: &Context<'_>,
    ) -> Result<Vec<T>> {
        let mut out = context.reserve(rows.len())?;
        with_float!(self.format, float => {
            let read = |row: usize| {
                let mut vector = fill;
                let stored = self.components(row);
                match stored.first_chunk::<N>() {
                    Some(stored) => vector = stored.map(float),
                    None => vector.iter_mut().zip(stored).for_each(|(to, from)| *to = float(*from)),
                }
                make(vector)
            };
            match rows {
                Rows::First(count) => out.extend((0..count).map(read)),
                Rows::Picked(rows) => out.extend(rows.iter().map(|&row| read(row as usize))),
            }
        });
        Ok(out)
    }

    /// Every component of every element.
    pub(super) fn floats(&self, context: &Context<'_>) -> Result<Vec<f32>> {
        let mut out = context.reserve(self.count.saturating_mul(self.format.width))?;
        with_float!(self.format, float => {
            (0..self.count).for_each(|row| out.extend(self.components(row).iter().copied().map(float)));
        });
        Ok(out)
    }

    pub(super) fn integers(&self, context: &Context<'_>) -> Result<Vec<u32>> {
        let rows = 0..self.count;
        match (self.format.component, self.format.width) {
            (ComponentType::U8, 1) => {
                context.collect(rows.map(|row| self.bytes[row * self.stride].into()))
            }
            (ComponentType::U16, 1) => {
                context.collect(rows.map(|row| u16::from_le_bytes(self.components(row)[0]).into()))
            }
            (ComponentType::U32, 1) => {
                context.collect(rows.map(|row| u32::from_le_bytes(self.components(row)[0])))
            }
            _ => Err(fault(LoadErrorKind::Schema, "indices must be unsigned integer scalars")),
        }
    }

    /// The values of unsigned scalars, one at a time.
    fn unsigned(&self) -> impl Iterator<Item = u32> {
        (0..self.count).map(|row| match self.format.component {
            ComponentType::U8 => self.bytes[row * self.stride].into(),
            ComponentType::U16 => u16::from_le_bytes(self.components(row)[0]).into(),
            _ => u32::from_le_bytes(self.components(row)[0]),
        })
    }

    #[inline]
    fn components<const SIZE: usize>(&self, row: usize) -> &[[u8; SIZE]] {
        self.bytes[row * self.stride..][..self.format.width * SIZE].as_chunks().0
    }
}
