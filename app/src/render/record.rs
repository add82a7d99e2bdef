//! The hidden record of what a series of frames was made from.
//!
//! Each series (the pictures, the depths, and so on) has its own, beside its frames, since the series
//! of one sequence may lie in different folders and be written by different runs. A record names no
//! model and no absolute path, so models and datasets can be moved.

use super::encode::{Content, Encoder, NormalSpace, PictureFormat};
use super::shots::{Shot, Split};
use super::side_file;
use crate::{output, references, terminal};
use anyhow::{Context, Result, bail};
use fire_core::Model;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

/// Raise it when the same record would stand for other frames.
const VERSION: u64 = 1;

/// Each thing that the frames depend on, under the name that messages give it.
pub type Origin = BTreeMap<String, Value>;

#[derive(Serialize, Deserialize)]
pub struct Record {
    version: u64,
    pub frames: usize,
    /// How many of them are for validation and for testing, in NeRF's layout.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held_out: Option<[usize; 2]>,
    made_from: Origin,
    /// The folders of the sequences that use the frames, from the record's own, unless that is the only one.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub used_by: BTreeSet<String>,
}

/// What lies where a record belongs.
pub enum Found {
    Nothing,
    Damaged,
    OtherVersion(u64),
    Record(Record),
}

impl Found {
    pub fn at(path: &Path) -> Self {
        if !path.exists() {
            return Self::Nothing;
        }
        let json = side_file::parse(path).unwrap_or_default();
        match json["version"].as_u64() {
            Some(VERSION) => serde_json::from_value(json).map_or(Self::Damaged, Self::Record),
            Some(version) => Self::OtherVersion(version),
            None => Self::Damaged,
        }
    }
}

impl Record {
    pub fn write(&self, path: &Path) -> Result<()> {
        output::write(path, || Ok(format!("{:#}\n", json!(self)).into_bytes()))
    }

    pub fn has_same_frames(&self, other: &Self) -> bool {
        (self.frames, self.held_out, &self.made_from)
            == (other.frames, other.held_out, &other.made_from)
    }

    /// The names of what `self` and `other` disagree on.
    pub fn differences(&self, other: &Self) -> String {
        let (ours, theirs) = (&self.made_from, &other.made_from);
        let all = ours.keys().chain(theirs.keys().filter(|name| !ours.contains_key(*name)));
        let names = all.filter(|name| ours.get(*name) != theirs.get(*name));
        let names: Vec<_> = names.map(String::as_str).collect();
        if names.is_empty() { "the record".into() } else { names.join(", ") }
    }
}

/// What one model's sequence is made from.
pub struct Recipe<'a> {
    /// The model, and the choices among what it holds.
    pub model: Origin,
    pub shots: &'a [Shot],
    pub look: &'a Origin,
    pub encoder: &'a Encoder,
    /// Whether the views are drawn in batches.
    pub is_batched: bool,
}

impl Recipe<'_> {
    /// The record of the series that shows `content`, and starts with the file `first`. A flag that
    /// is at its default is left out, so that a new flag outdates no record.
    pub fn record(&self, content: Content, first: &Path) -> Record {
        let (mut made_from, encoder) = (self.model.clone(), self.encoder);
        let mut add = |name: &str, value| _ = made_from.insert(name.into(), value);
        let extent = self.shots[0].extent;
        add("cameras", json!(self.cameras()));
        add("--size", json!([extent.width, extent.height]));
        let name = first.file_name().unwrap_or_default().to_string_lossy();
        add("output", json!({"first": name, "key": super::transforms::path_key(content)}));
        let is_lossy = content == Content::Picture(PictureFormat::Webp) && encoder.is_lossy;
        if is_lossy || content == Content::Picture(PictureFormat::Jpg) {
            add("--quality", json!(encoder.quality));
        }
        let unit = encoder.depth_unit / encoder.world.scale();
        if content.is_depth() && unit != 1.0 {
            add("--depth-unit", json!(unit.to_string()));
        }
        if content.is_normals() && encoder.normal_space == NormalSpace::Camera {
            add("--normal-space", json!("camera"));
        }
        if self.is_batched {
            add("--batched", json!(true));
        }
        // Depth, normals and ids are the same in any light.
        if matches!(content, Content::Picture(_)) {
            made_from.extend(self.look.clone());
        }
        let count = |split| self.shots.iter().filter(|shot| shot.split == split).count();
        let held_out = Some([Split::Val, Split::Test].map(count)).filter(|it| *it != [0; 2]);
        let (frames, used_by) = (self.shots.len(), BTreeSet::new());
        Record { version: VERSION, frames, held_out, made_from, used_by }
    }

    /// Of the cameras and times themselves and not of the flags, so that a change in how fire
    /// frames a model counts too.
    fn cameras(&self) -> String {
        let (mut digest, first) = (Xxh3::new(), self.shots[0]);
        for Shot { camera, extent, seconds, split } in self.shots {
            let lens = camera.projection().matrix(extent.aspect_ratio()).to_cols_array();
            let (position, rotation) = (camera.position().to_array(), camera.rotation().to_array());
            for number in lens.iter().chain(&position).chain(&rotation).chain([seconds]) {
                digest.update(&number.to_le_bytes());
            }
            if (*extent, *split) != (first.extent, first.split) {
                let numbers = [extent.width, extent.height, *split as u32];
                digest.update(numbers.map(u32::to_le_bytes).as_flattened());
            }
        }
        hex(digest.digest128())
    }
}

/// A digest of the model's file and of those that it read. One that is missing counts as that.
pub fn model_digest(file: Option<&Path>, model: &Model) -> Result<String> {
    let Some(file) = file else { return Ok(digest(fire_assets::CUBE_GLB)) };
    let mut digests = file_digest(file)?;
    for part in model.files() {
        let found = references::in_any_case(part).and_then(|part| file_digest(&part).ok());
        digests += found.as_deref().unwrap_or("missing");
    }
    Ok(digest(digests.as_bytes()))
}

pub fn file_digest(path: &Path) -> Result<String> {
    let read = || {
        if !path.is_file() {
            bail!("it is not a regular file");
        }
        let (mut file, mut digest) =
            (BufReader::with_capacity(1 << 20, File::open(path)?), Xxh3::new());
        while let bytes @ [_, ..] = file.fill_buf()? {
            digest.update(bytes);
            let length = bytes.len();
            file.consume(length);
        }
        Ok(hex(digest.digest128()))
    };
    read()
        .with_context(|| format!("cannot read {} for the sequence's record", terminal::path(path)))
}

pub fn digest(bytes: &[u8]) -> String {
    hex(xxh3_128(bytes))
}

fn hex(digest: u128) -> String {
    format!("{digest:032x}")
}
