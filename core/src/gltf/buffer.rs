//! Buffers, and the checked views into them.

use super::context::Context;
use super::document::Document;
use super::error::fault;
use super::json::Json;
use super::uri::{Resolver, fetch};
use super::{LoadErrorKind, Result};
use std::borrow::Cow;

pub(super) struct Buffers<'a>(
    /// `None` for a buffer that only stands in for what meshopt views decode to.
    Vec<Option<Cow<'a, [u8]>>>,
);

pub(super) struct View<'a> {
    pub(super) bytes: Cow<'a, [u8]>,
    pub(super) stride: Option<usize>,
}

/// The meshopt extension of a buffer or view, if it has one that can be decoded.
fn meshopt<'a>(json: &Json<'a>) -> Result<Option<Json<'a>>> {
    let extension = json.extension("KHR_meshopt_compression")?;
    Ok(extension
        .or(json.extension("EXT_meshopt_compression")?)
        .filter(|_| cfg!(feature = "meshopt")))
}

impl<'a> Buffers<'a> {
    pub(super) fn read(
        document: &Document<'_>,
        chunk: Option<&'a [u8]>,
        resolver: &Resolver<'_>,
        context: &Context<'_>,
    ) -> Result<Self> {
        // The `fallback` flag is optional, so the views must say which buffers need no data.
        let decoded_into = std::sync::LazyLock::new(|| {
            let buffers = document.views.read(context, |_, view| {
                meshopt(view)?.map(|_| view.required::<usize>("buffer")).transpose()
            });
            buffers.into_iter().flatten().flatten().collect::<rustc_hash::FxHashSet<usize>>()
        });
        let buffers = document.buffers.read(context, |index, json| {
            let length: usize = json.required("byteLength")?;
            if meshopt(json)?.map_or(Ok(false), |extension| extension.or("fallback", false))? {
                return Ok(None);
            }
            let bytes = match (json.optional("uri")?.filter(|uri: &&str| !uri.is_empty()), chunk) {
                (Some(uri), _) => Cow::Owned(fetch(uri, resolver, context)?),
                (None, Some(chunk)) if index == 0 => Cow::Borrowed(chunk),
                _ if length == 0 => Cow::Borrowed(&[][..]),
                _ if decoded_into.contains(&index) => return Ok(None),
                _ => {
                    let message =
                        "the buffer has no \"uri\", and no GLB binary chunk is left for it";
                    return Err(fault(LoadErrorKind::Schema, message));
                }
            };
            match bytes {
                _ if bytes.len() < length => {
                    let found = bytes.len();
                    let message = format_args!("byteLength is {length}, but the data has {found}");
                    Err(fault(LoadErrorKind::OutOfRange, message))
                }
                Cow::Borrowed(bytes) => Ok(Some(Cow::Borrowed(&bytes[..length]))),
                Cow::Owned(mut bytes) => {
                    bytes.truncate(length);
                    Ok(Some(Cow::Owned(bytes)))
                }
            }
        });
        Ok(Self(buffers?))
    }

    pub(super) fn views(
        &self,
        document: &Document<'_>,
        context: &Context<'_>,
    ) -> Result<Vec<View<'_>>> {
        let plans = document.views.read(context, |_, json| {
            json.needed("buffer")?.index_into(&document.buffers)?;
            // Converters from glTF 1.0 write a stride of 0 for "tightly packed".
            let stride = json.optional("byteStride")?.filter(|&stride: &usize| stride != 0);
            let extension = meshopt(json)?;
            let bytes = self.slice(extension.as_ref().unwrap_or(json), document)?;
            Ok(ViewPlan {
                bytes,
                stride,
                #[cfg(feature = "meshopt")]
                codec: extension
                    .map(|codec| super::meshopt::Codec::read(&codec, json))
                    .transpose()?,
            })
        })?;
        let mut views: Vec<_> = plans
            .iter()
            .map(|plan| View { bytes: plan.bytes.into(), stride: plan.stride })
            .collect();
        decompress(&plans, &mut views, context)?;
        Ok(views)
    }

    /// The bytes that `json` names by buffer, offset and length.
    fn slice(&self, json: &Json<'_>, document: &Document<'_>) -> Result<&[u8]> {
        let index = json.needed("buffer")?.index_into(&document.buffers)?;
        let Some(buffer) = &self.0[index as usize] else {
            let message = format_args!("/buffers/{index} is a meshopt fallback, which has no data");
            return Err(json.error(LoadErrorKind::Reference, message));
        };
        let (offset, length) = (json.or("byteOffset", 0)?, json.required("byteLength")?);
        range(buffer, offset, length, format_args!("/buffers/{index}"))
            .map_err(|error| error.at(json))
    }
}

struct ViewPlan<'a> {
    bytes: &'a [u8],
    stride: Option<usize>,
    #[cfg(feature = "meshopt")]
    codec: Option<super::meshopt::Codec>,
}

#[cfg(feature = "meshopt")]
fn decompress(plans: &[ViewPlan<'_>], views: &mut [View<'_>], context: &Context<'_>) -> Result<()> {
    let compressed =
        plans.iter().enumerate().filter_map(|(i, plan)| Some((i, plan.codec.as_ref()?)));
    let compressed: Vec<_> = compressed.collect();
    let decoded = context.map(compressed.len(), |job| {
        let (index, codec) = compressed[job];
        let bytes = codec.decode(plans[index].bytes, context);
        bytes.map_err(|error| error.at(format_args!("/bufferViews/{index}")))
    })?;
    for ((index, _), bytes) in compressed.into_iter().zip(decoded) {
        views[index].bytes = bytes.into();
    }
    Ok(())
}

#[cfg(not(feature = "meshopt"))]
fn decompress(_: &[ViewPlan<'_>], _: &mut [View<'_>], _: &Context<'_>) -> Result<()> {
    Ok(())
}

/// `length` bytes from `offset`, if `bytes`, which belong to `owner`, have them.
pub(super) fn range(
    bytes: &[u8],
    offset: usize,
    length: usize,
    owner: impl std::fmt::Display,
) -> Result<&[u8]> {
    bytes.get(offset..).and_then(|rest| rest.get(..length)).ok_or_else(|| {
        let size = bytes.len();
        let message =
            format_args!("{length} bytes from offset {offset} run past the {size} of {owner}");
        fault(LoadErrorKind::OutOfRange, message)
    })
}
