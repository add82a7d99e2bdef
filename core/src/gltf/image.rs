//! Samplers, textures, and the decoding of their images.

use super::buffer::View;
use super::codes::Coded;
use super::context::Context;
use super::document::Document;
use super::error::fault;
use super::json::Json;
use super::uri::{Resolver, fetch};
use super::{LoadError, LoadErrorKind, Result, raster};
use crate::{Filter, Label, Sampler, Texture, WarningKind, Wrap};
use arrayvec::ArrayVec;
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;
use std::sync::{Mutex, OnceLock, PoisonError};

/// A texture's images, best first. The first that decodes is used.
pub(super) type Candidates = ArrayVec<u32, 3>;

pub(super) struct TexturePlan {
    pub(super) images: Candidates,
    pub(super) sampler: Sampler,
}

#[derive(PartialEq, Eq, Hash)]
enum Source {
    Uri(String),
    View(u32),
    Missing,
}

/// The file's images, each decoded when first asked for.
pub(super) struct Images {
    sources: Vec<Source>,
    /// Those that keep 16 bits, if they have them.
    precise: FxHashSet<u32>,
    /// The files that were read for their headers, until they are decoded.
    fetched: Mutex<FxHashMap<u32, Result<Vec<u8>>>>,
    decoded: Vec<OnceLock<Result<Option<Texture>>>>,
}

impl Images {
    pub(super) fn read(
        document: &Document<'_>,
        context: &Context<'_>,
    ) -> Result<(Self, Vec<Label>)> {
        let (sources, labels) = document.images.read_labeled(context, |_, json| {
            Ok(match (json.index("bufferView", &document.views)?, json.optional::<&str>("uri")?) {
                (Some(view), _) => Source::View(view),
                (None, Some(uri)) if !uri.is_empty() => Source::Uri(uri.to_owned()),
                _ => Source::Missing,
            })
        })?;
        let decoded = sources.iter().map(|_| OnceLock::new()).collect();
        Ok((
            Self { sources, precise: FxHashSet::default(), fetched: Mutex::default(), decoded },
            labels,
        ))
    }

    pub(super) fn read_textures(
        &self,
        document: &Document<'_>,
        context: &Context<'_>,
    ) -> Result<(Vec<TexturePlan>, Vec<Label>)> {
        let samplers = document.samplers.read(context, |_, json| read_sampler(json, context))?;
        // Exporters list one file once for each material that uses it.
        let mut seen = FxHashMap::default();
        let first_copies: Vec<u32> = (0..)
            .zip(&self.sources)
            .map(|(index, source)| *seen.entry(source).or_insert(index))
            .collect();
        document.textures.read_labeled(context, |_, json| {
            let holders = [
                json.extension("KHR_texture_basisu")?.filter(|_| cfg!(feature = "basisu")),
                json.extension("EXT_texture_webp")?.filter(|_| cfg!(feature = "webp")),
                Some(json.clone()),
            ];
            let mut images = Candidates::new();
            for holder in holders.into_iter().flatten() {
                images.extend(
                    holder.index("source", &document.images)?.map(|i| first_copies[i as usize]),
                );
            }
            if images.is_empty() {
                context.warn(WarningKind::MissingImage, json, "the texture has no usable image");
            }
            let sampler = json.lax_index("sampler", &document.samplers)?;
            Ok(TexturePlan {
                images,
                sampler: sampler.map_or_else(Sampler::default, |i| samplers[i as usize]),
            })
        })
    }

    /// Eight bits would show as bands in the highlights of a smooth normal map.
    pub(super) fn keep_precision(&mut self, candidates: &Candidates) {
        self.precise.extend(candidates);
    }

    /// About how many bytes decoding the image will give, or 0 if it will fail.
    pub(super) fn decoded_size(
        &self,
        index: u32,
        views: &[View<'_>],
        resolver: &Resolver<'_>,
        context: &Context<'_>,
    ) -> Result<u64> {
        let bytes = self.bytes(index, views, resolver, context);
        if let Err(error) = &bytes
            && breaks_a_rule(error)
        {
            return Err(error.clone().at(format_args!("/images/{index}")));
        }
        let size = bytes.as_ref().ok().and_then(|bytes| decoded_size(bytes, context));
        if let Source::Uri(_) = self.sources[index as usize] {
            let mut fetched = self.fetched.lock().unwrap_or_else(PoisonError::into_inner);
            fetched.insert(index, bytes.map(Cow::into_owned));
        }
        Ok(size.unwrap_or(0))
    }

    fn bytes<'a>(
        &self,
        index: u32,
        views: &'a [View<'_>],
        resolver: &Resolver<'_>,
        context: &Context<'_>,
    ) -> Result<Cow<'a, [u8]>> {
        let fetched = self.fetched.lock().unwrap_or_else(PoisonError::into_inner).remove(&index);
        match &self.sources[index as usize] {
            Source::View(view) => Ok(Cow::Borrowed(&*views[*view as usize].bytes)),
            Source::Uri(uri) => {
                fetched.unwrap_or_else(|| fetch(uri, resolver, context)).map(Cow::Owned)
            }
            Source::Missing => Err(fault(LoadErrorKind::Schema, "the image has no data")),
        }
    }

    /// Decodes candidates until one works.
    pub(super) fn decode_first(
        &self,
        candidates: &Candidates,
        views: &[View<'_>],
        resolver: &Resolver<'_>,
        context: &Context<'_>,
    ) -> Result<()> {
        for &index in candidates {
            let decoded = self.decoded[index as usize].get_or_init(|| {
                let place = format!("/images/{index}");
                let bytes = self.bytes(index, views, resolver, context);
                match bytes.and_then(|bytes| decode(bytes, self.precise.contains(&index), context))
                {
                    Ok(texture) => Ok(Some(texture)),
                    Err(error) => excuse(error.at(place), context).map(|()| None),
                }
            });
            if decoded.clone()?.is_some() {
                break;
            }
        }
        Ok(())
    }

    /// The first candidate that was decoded, with its index.
    pub(super) fn first_decoded(&self, candidates: &Candidates) -> Option<(u32, &Texture)> {
        let texture = |index: u32| self.decoded[index as usize].get()?.as_ref().ok()?.as_ref();
        candidates.iter().find_map(|&index| Some((index, texture(index)?)))
    }
}

/// A model can do without an image, but may not get past a rule by it.
fn breaks_a_rule(error: &LoadError) -> bool {
    use LoadErrorKind::{ForbiddenUri, Limit, OutOfMemory};
    matches!(error.kind(), Limit | OutOfMemory | ForbiddenUri)
}

fn excuse(error: LoadError, context: &Context<'_>) -> Result<()> {
    let kind = match error.kind() {
        _ if breaks_a_rule(&error) => return Err(error),
        LoadErrorKind::InvalidData => WarningKind::UndecodableImage,
        _ => WarningKind::MissingImage,
    };
    context.warn(kind, error.place(), format_args!("{}; the image is left out", error.message()));
    Ok(())
}

pub(super) fn undecodable(why: impl std::fmt::Display) -> LoadError {
    fault(LoadErrorKind::InvalidData, format_args!("cannot decode: {why}"))
}

const KTX2_MAGIC: &[u8] = b"\xabKTX 20";

fn decoded_size(bytes: &[u8], context: &Context<'_>) -> Option<u64> {
    #[cfg(feature = "ktx2")]
    if bytes.starts_with(KTX2_MAGIC) {
        return super::ktx::decoded_size(bytes, context);
    }
    raster::decoded_size(bytes, context)
}

fn decode(bytes: Cow<'_, [u8]>, precise: bool, context: &Context<'_>) -> Result<Texture> {
    if bytes.starts_with(KTX2_MAGIC) {
        #[cfg(feature = "ktx2")]
        return super::ktx::decode(bytes, precise, context);
        #[cfg(not(feature = "ktx2"))]
        return Err(undecodable("KTX2 needs the cargo feature `ktx2`, or `basisu` for Basis"));
    }
    raster::decode(&bytes, precise, context)
}

/// An enumeration under `key`. An unknown value counts as absent.
pub(super) fn known<T: Coded>(
    json: &Json<'_>,
    key: &str,
    context: &Context<'_>,
) -> Result<Option<T>> {
    let Some(member) = json.member(key) else { return Ok(None) };
    let value: Option<T> = member.parse()?;
    if value.is_none() {
        context.warn(WarningKind::Repaired, member, "an unknown value was replaced by the default");
    }
    Ok(value)
}

fn read_sampler(json: &Json<'_>, context: &Context<'_>) -> Result<Sampler> {
    use Filter::Linear;
    let magnify = known(json, "magFilter", context)?.unwrap_or(Linear);
    let (minify, mipmaps) = known(json, "minFilter", context)?.unwrap_or((Linear, Some(Linear)));
    let wrap = |key| known(json, key, context).map(|mode| mode.unwrap_or(Wrap::Repeat));
    Ok(Sampler { magnify, minify, mipmaps, wrap_u: wrap("wrapS")?, wrap_v: wrap("wrapT")? })
}
