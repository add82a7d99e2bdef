//! The top level of the JSON: version, extensions, and the arrays that hold everything else.
//!
//! An array's elements stay text until a stage asks for them, and are then parsed one at a time
//! and in parallel. So a million nodes never exist as one tree of JSON values.

use super::container::foreign;
use super::context::Context;
use super::error::fault;
use super::json::Json;
use super::memory::{Scratch, cost};
use super::{ForeignFormat, LoadError, LoadErrorKind, Result};
use crate::content::ModelData;
use crate::{ItemKind, Label};
use serde::Deserializer as _;
use serde::de::{IgnoredAny, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;
use std::collections::BTreeMap;

/// Up to this many bytes of JSON make a tree that is too small to matter.
const LARGE_ELEMENT: usize = 16 << 10;

/// One of the arrays that indices point into.
pub(super) struct Section<'a> {
    path: &'static str,
    elements: Vec<&'a RawValue>,
}

impl Section<'_> {
    pub(super) fn len(&self) -> usize {
        self.elements.len()
    }

    pub(super) fn check_index(&self, index: usize) -> Result<u32> {
        if index < self.len() {
            return Ok(index as u32);
        }
        let (path, count) = (self.path, self.len());
        let message = format_args!("/{path}/{index} does not exist: the file has {count}");
        Err(fault(LoadErrorKind::Reference, message))
    }

    /// Reads every element with its index. An error without a place gets the element's.
    pub(super) fn read<T: Send + Sync>(
        &self,
        context: &Context<'_>,
        read: impl Fn(usize, &Json<'_>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        Ok(self.read_labeled(context, read)?.0)
    }

    pub(super) fn read_labeled<T: Send + Sync>(
        &self,
        context: &Context<'_>,
        read: impl Fn(usize, &Json<'_>) -> Result<T> + Sync,
    ) -> Result<(Vec<T>, Vec<Label>)> {
        const JOB: usize = 256;
        /// Results are gathered after this many, so that a long array is never held twice.
        const ROUND: usize = 256 * JOB;
        let read_one = |index: usize| {
            let (value, _scratch) = parse(self.elements[index], context)?;
            let json = Json::element(&value, self.path, index)?;
            json.object("extensions")?;
            Ok((read(index, &json)?, json.label()?))
        };
        // What is read from an element holds names and lists, in proportion to its text, and later
        // stages have an entry for it.
        let text = self.elements.iter().map(|raw| 64 + raw.get().len().min(LARGE_ELEMENT) as u64);
        let reserved = (context.memory.keep(2 * text.sum::<u64>()))
            .and_then(|()| Ok((context.reserve(self.len())?, context.reserve(self.len())?)));
        let mut all = reserved.map_err(|error| error.at(format_args!("/{}", self.path)))?;
        for start in (0..self.len()).step_by(ROUND) {
            let end = self.len().min(start + ROUND);
            let jobs = context.map((end - start).div_ceil(JOB), |job| {
                let results = (start + job * JOB..end).take(JOB).map(|index| {
                    read_one(index)
                        .map_err(|e: LoadError| e.at(format_args!("/{}/{index}", self.path)))
                });
                results.collect::<Result<Vec<_>>>()
            })?;
            all.extend(jobs.into_iter().flatten());
        }
        Ok(all)
    }
}

pub(super) struct Document<'a> {
    pub(super) accessors: Section<'a>,
    pub(super) animations: Section<'a>,
    pub(super) buffers: Section<'a>,
    pub(super) views: Section<'a>,
    pub(super) cameras: Section<'a>,
    pub(super) images: Section<'a>,
    pub(super) lights: Section<'a>,
    pub(super) materials: Section<'a>,
    pub(super) meshes: Section<'a>,
    pub(super) nodes: Section<'a>,
    pub(super) samplers: Section<'a>,
    pub(super) scenes: Section<'a>,
    pub(super) skins: Section<'a>,
    pub(super) textures: Section<'a>,
    pub(super) variants: Section<'a>,
}

type Members<'a> = BTreeMap<String, &'a RawValue>;

impl<'a> Document<'a> {
    /// Also fills in what `model` says about the file as a whole.
    pub(super) fn parse(
        text: &'a str,
        model: &mut ModelData,
        context: &Context<'_>,
    ) -> Result<Self> {
        // Some exporters pad the JSON chunk with zeros instead of spaces.
        let text = text.trim_end_matches(|end: char| end == '\0' || end.is_whitespace());
        let members: Members<'_> = serde_json::from_str(text).map_err(syntax_error)?;
        let mut head = serde_json::Map::new();
        for key in ["asset", "scene", "extensionsUsed", "extensionsRequired", "extras"] {
            if let Some(raw) = members.get(key) {
                let (value, _) = parse(raw, context).map_err(|e| e.at(format_args!("/{key}")))?;
                head.insert(key.into(), value);
            }
        }
        let extensions =
            members.get("extensions").map(|raw| serde_json::from_str::<Members<'_>>(raw.get()));
        if let Some(raw) = extensions.and_then(|all| all.ok()?.remove("CESIUM_RTC")) {
            let (value, _) = parse(raw, context).map_err(|e| e.at("/extensions/CESIUM_RTC"))?;
            head.insert("extensions".into(), serde_json::json!({"CESIUM_RTC": value}));
        }
        let head = Value::Object(head);
        let head = Json::root(&head)?;
        check_version(&head)?;
        model.extensions = super::extensions::check(&head, context)?;
        if let Some(center) = head.find("extensions/CESIUM_RTC/center")? {
            // Cesium adds it after turning the model from y up to the Earth's z up.
            let [x, y, z] = center.parse::<[f64; 3]>()?;
            model.origin = [x, z, -y].into();
        }
        let asset = head.needed("asset")?;
        model.generator = asset.optional::<&str>("generator")?.map(String::from);
        model.copyright = asset.optional::<&str>("copyright")?.map(String::from);
        model.labels.insert(ItemKind::Document, vec![head.label()?]);
        model.labels.insert(ItemKind::Asset, vec![asset.label()?]);

        let section = |path| {
            let elements = elements_at(&members, path, context);
            Ok(Section { path, elements: elements.map_err(|e| e.at(format_args!("/{path}")))? })
        };
        let document = Self {
            accessors: section("accessors")?,
            animations: section("animations")?,
            buffers: section("buffers")?,
            views: section("bufferViews")?,
            cameras: section("cameras")?,
            images: section("images")?,
            lights: section("extensions/KHR_lights_punctual/lights")?,
            materials: section("materials")?,
            meshes: section("meshes")?,
            nodes: section("nodes")?,
            samplers: section("samplers")?,
            scenes: section("scenes")?,
            skins: section("skins")?,
            textures: section("textures")?,
            variants: section("extensions/KHR_materials_variants/variants")?,
        };
        model.default_scene = head.index("scene", &document.scenes)?.unwrap_or(0) as usize;
        Ok(document)
    }
}

fn syntax_error(error: serde_json::Error) -> LoadError {
    let hint = if error.is_eof() { "; the file may be cut short" } else { "" };
    fault(LoadErrorKind::Syntax, format_args!("the JSON is not valid: {error}{hint}"))
}

/// The tree, and for a large one its claim on memory.
fn parse<'a>(raw: &RawValue, context: &'a Context<'_>) -> Result<(Value, Option<Scratch<'a>>)> {
    let claim = || {
        let tree = cost::of_json_tree(raw.get());
        // What is read from it is smaller, since it has no maps.
        context.memory.keep(tree / 4)?;
        context.memory.scratch(tree)
    };
    let scratch = (raw.get().len() > LARGE_ELEMENT).then(claim).transpose()?;
    Ok((serde_json::from_str(raw.get()).map_err(syntax_error)?, scratch))
}

fn elements_at<'a>(
    members: &Members<'a>,
    path: &str,
    context: &Context<'_>,
) -> Result<Vec<&'a RawValue>> {
    let (key, rest) = path.split_once('/').unwrap_or((path, ""));
    let Some(text) = members.get(key).map(|raw| raw.get()).filter(|text| *text != "null") else {
        return Ok(Vec::new());
    };
    let wrong = |what| fault(LoadErrorKind::Schema, format_args!("\"{key}\" must be {what}"));
    if !rest.is_empty() {
        let members = serde_json::from_str(text).map_err(|_| wrong("an object"))?;
        return elements_at(&members, rest, context);
    }
    let most = context.limits.items as usize;
    // Each element but the first follows a comma, and the list of them doubles as it grows.
    let commas = text.bytes().filter(|&byte| byte == b',').count();
    let _scratch =
        context.memory.scratch((2 * size_of::<&RawValue>() * commas.min(most)) as u64)?;
    let visitor = FirstElements(most);
    let parsed = serde_json::Deserializer::from_str(text).deserialize_seq(visitor);
    let (elements, count) = parsed.map_err(|_| wrong("an array"))?;
    context.admit_items(count)?;
    context.memory.hold((elements.capacity() * size_of::<&RawValue>()) as u64)?;
    Ok(elements)
}

/// Keeps at most this many elements of an array, and counts them all.
struct FirstElements(usize);

impl<'de> Visitor<'de> for FirstElements {
    type Value = (Vec<&'de RawValue>, usize);

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<Self::Value, A::Error> {
        let mut elements = Vec::new();
        while elements.len() < self.0 {
            let Some(element) = array.next_element()? else { break };
            elements.push(element);
        }
        let mut count = elements.len();
        while array.next_element::<IgnoredAny>()?.is_some() {
            count += 1;
        }
        Ok((elements, count))
    }
}

fn check_version(head: &Json<'_>) -> Result<()> {
    let asset = head.member("asset");
    // glTF 1.0 named its scene, and did not always give its version, or give it as a string.
    let version = asset.as_ref().and_then(|asset| asset.member("version"));
    let is_old = match &version {
        Some(version) => {
            let number = version.parse::<f32>().ok();
            let text = || version.parse::<&str>().ok()?.split('.').next()?.parse().ok();
            number.or_else(text).is_some_and(|major| major < 2.0)
        }
        None => head.required::<&str>("scene").is_ok(),
    };
    if is_old {
        return Err(foreign(ForeignFormat::Gltf1));
    }
    let asset = head.needed("asset")?.into_object()?;
    let unsupported = |json: Json<'_>, version: &str| {
        let message = format_args!("the file needs glTF {version:?}; only 2.0 can be read");
        Err(json.error(LoadErrorKind::UnsupportedVersion, message))
    };
    let version: &str = asset.required("version")?;
    if version.split('.').next() != Some("2") {
        return unsupported(asset.needed("version")?, version);
    }
    match asset.optional("minVersion")? {
        None | Some("2" | "2.0" | "1.0") => Ok(()),
        Some(version) => unsupported(asset.needed("minVersion")?, version),
    }
}
