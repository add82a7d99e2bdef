//! The flags that choose, load and pose a model.

use crate::{terminal, values, warning};
use anyhow::{Result, anyhow};
use clap::Args;
use fire_core::backend::DeviceKind;
use fire_core::gltf::{Limits, LoadError, Loader};
use fire_core::{DrawListArena, Hull, ItemKind, Label, Model, ModelInstance, Player, SceneContent};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::time::Duration;

/// Which file to load, and how warily.
#[derive(Debug, Args)]
pub struct ModelArgs {
    /// A .gltf or .glb file [default: the built-in cube]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub loading: LoadArgs,
}

/// How warily files are loaded.
#[derive(Clone, Debug, Args)]
pub struct LoadArgs {
    /// Treat warnings about the file as errors
    #[arg(long)]
    pub strict: bool,
    /// Read models and their files only inside DIR [default: each model's own folder]
    #[arg(long, value_name = "DIR")]
    pub confine: Option<PathBuf>,
    #[command(flatten)]
    limits: LimitArgs,
}

/// How much a file may ask for.
#[derive(Clone, Debug, Args)]
struct LimitArgs {
    /// The largest model, buffer or image file
    #[arg(long, value_name = "BYTES", help_heading = "Limits", default_value_t = Limits::default().file_bytes)]
    max_file_bytes: u64,
    /// The most JSON, data URIs included
    #[arg(long, value_name = "BYTES", help_heading = "Limits", default_value_t = Limits::default().json_bytes)]
    max_json_bytes: u64,
    /// The most memory for buffers, vertices, texels and keyframes
    #[arg(long, value_name = "BYTES", help_heading = "Limits", default_value_t = Limits::default().decoded_bytes)]
    max_decoded_bytes: u64,
    /// The largest width or height of an image
    #[arg(long, value_name = "TEXELS", help_heading = "Limits", default_value_t = Limits::default().image_size)]
    max_image_size: u32,
    /// The most vertices, indices or keys in one accessor
    #[arg(long, value_name = "N", help_heading = "Limits", default_value_t = Limits::default().elements)]
    max_elements: u32,
    /// The most nodes, drawn primitives, or entries of any other top-level array
    #[arg(long, value_name = "N", help_heading = "Limits", default_value_t = Limits::default().items)]
    max_items: u32,
}

impl LimitArgs {
    fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        limits.file_bytes = self.max_file_bytes;
        limits.json_bytes = self.max_json_bytes;
        limits.decoded_bytes = self.max_decoded_bytes;
        limits.image_size = self.max_image_size;
        limits.elements = self.max_elements;
        limits.items = self.max_items;
        limits
    }
}

impl LoadArgs {
    pub fn loader(&self) -> Loader {
        let loader = Loader::new().strict(self.strict).limits(self.limits.limits());
        self.confine.iter().fold(loader, Loader::confine)
    }

    /// For one model at a time, before any device is known. One that has no room for it says so.
    pub fn load(&self, file: Option<&Path>) -> Result<Model> {
        Ok(load_with(&self.loader().drawn_on(DeviceKind::Discrete), file)?)
    }
}

/// Loads a file, or else the built-in cube.
pub fn load_with(loader: &Loader, file: Option<&Path>) -> Result<Model, LoadError> {
    let no_files = |_: &str| Err(ErrorKind::NotFound.into());
    match file {
        Some(file) => loader.load(file),
        None => loader.load_bytes(name(None), fire_assets::CUBE_GLB, no_files),
    }
}

/// What messages call a model.
pub fn name(file: Option<&Path>) -> String {
    file.map_or("the built-in cube".into(), terminal::path)
}

impl ModelArgs {
    /// What messages call the model.
    pub fn name(&self) -> String {
        name(self.file.as_deref())
    }

    /// Loads the model, and prints its warnings.
    pub fn load(&self) -> Result<Model> {
        let model = self.loading.load(self.file.as_deref())?;
        for warning in warning::summary(model.warnings()) {
            terminal::warn(format_args!("{}: {warning}", self.name()));
        }
        Ok(model)
    }
}

/// The item that the flag `--{flag}` names. A number is an index if there is such an item, else a
/// name.
pub fn choose(model: &Model, kind: ItemKind, flag: &str, wanted: &str) -> Result<usize> {
    const MOST_LISTED: usize = 20;
    let items = model.labels(kind);
    let by_index = wanted.parse().ok().filter(|&index| index < items.len());
    by_index.or_else(|| model.find(kind, wanted)).ok_or_else(|| {
        let entry = |(index, item): (usize, &Label)| {
            item.name().map_or_else(|| index.to_string(), |name| format!("{index} '{name}'"))
        };
        let list: Vec<_> = items.iter().take(MOST_LISTED).enumerate().map(entry).collect();
        let (missing, list) = (format!("the model has no {flag}"), list.join(", "));
        match items.len() {
            0 => anyhow!("{missing}s; leave out --{flag}"),
            1..=MOST_LISTED => anyhow!("{missing} '{wanted}'; choose from {list}"),
            _ => anyhow!("{missing} '{wanted}'; `fire inspect` lists all: {list}, ..."),
        }
    })
}

/// Which clip poses the model, and when.
#[derive(Clone, Debug, Default, Args)]
pub struct PoseArgs {
    /// The clip to play; a window and --fps play the first by default, anything else none
    #[arg(long, value_name = "INDEX|NAME|none")]
    pub animation: Option<String>,
    /// The time in the clip
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds, allow_negative_numbers = true)]
    pub time: Option<f32>,
}

/// What plays when `--animation` is not given.
#[derive(Clone, Copy, PartialEq)]
pub enum DefaultClip {
    None,
    First,
}

impl PoseArgs {
    pub fn ineffective(&self) -> Option<crate::cli::Ineffective> {
        (self.animation.as_deref() == Some("none")).then_some(("time", "--animation is none"))
    }

    /// The index of the chosen clip.
    pub fn clip(&self, model: &Model, default: DefaultClip) -> Result<Option<usize>> {
        match self.animation.as_deref() {
            Some("none") => Ok(None),
            Some(wanted) => choose(model, ItemKind::Clip, "animation", wanted).map(Some),
            None if default == DefaultClip::First => {
                let clip = (!model.labels(ItemKind::Clip).is_empty()).then_some(0);
                static WARNING: Once = Once::new();
                if clip.is_none() && self.time.is_some() {
                    WARNING.call_once(|| {
                        terminal::warn("--time does nothing to a model with no clip")
                    });
                }
                Ok(clip)
            }
            None => {
                // Once, however many models a batch has.
                static WARNING: Once = Once::new();
                if self.time.is_some() {
                    let advice = "--time does nothing without a clip; choose one with --animation";
                    WARNING.call_once(|| terminal::warn(advice));
                }
                Ok(None)
            }
        }
    }
}

/// A model placed in content of its own, with the player that poses it.
pub struct Posed {
    pub content: SceneContent,
    pub instance: ModelInstance,
    pub player: Option<Player>,
}

impl Posed {
    pub fn new(model: &Model, pose: &PoseArgs, default: DefaultClip) -> Result<Self> {
        Self::of_scene(model, model.default_scene(), pose, default)
    }

    pub fn of_scene(
        model: &Model,
        scene: usize,
        pose: &PoseArgs,
        default: DefaultClip,
    ) -> Result<Self> {
        let mut content = SceneContent::new();
        let instance = content.add_model_scene(model, scene, None)?;
        let clip = pose.clip(model, default)?.and_then(|index| instance.clip(index));
        let mut posed = Self { content, instance, player: clip.map(Player::new) };
        posed.seek(pose.time.unwrap_or(0.0));
        Ok(posed)
    }

    pub fn is_moving(&self) -> bool {
        self.duration() > 0.0
    }

    /// The clip's length in seconds, or 0 without one.
    pub fn duration(&self) -> f32 {
        self.player.as_ref().map_or(0.0, |player| player.clip().duration())
    }

    /// The time in the clip, or 0 without one.
    pub fn time(&self) -> f32 {
        self.player.as_ref().map_or(0.0, Player::time)
    }

    pub fn advance(&mut self, elapsed: Duration) {
        if let Some(player) = &mut self.player {
            self.content.animate(player, elapsed);
        }
    }

    pub fn seek(&mut self, seconds: f32) {
        if let Some(player) = &mut self.player {
            player.seek(seconds);
        }
        self.advance(Duration::ZERO);
    }

    /// The exposure that suits the model's lights where they are brightest along the clip. It is the
    /// same at any time, so that a still matches the frame of a sequence.
    pub fn light_exposure(&mut self, arena: &mut DrawListArena) -> f32 {
        const POSES: u8 = 31;
        if self.instance.model().labels(ItemKind::Light).is_empty() {
            return 1.0;
        }
        let (now, duration) = (self.time(), self.duration());
        let poses = 0..=if self.is_moving() { POSES } else { 0 };
        let exposures = poses.map(|pose| {
            self.seek(duration * (f32::from(pose) / f32::from(POSES)));
            arena.freeze(&mut self.content).light_exposure()
        });
        let least = exposures.fold(1.0, f32::min);
        self.seek(now);
        least
    }

    /// The hull of the present pose and others along the clip, for a camera that stays still.
    pub fn hull_over_clip(&mut self, arena: &mut DrawListArena) -> Hull {
        // A prime, so that the poses of a symmetric turn do not repeat.
        const POSES: u8 = 23;
        let mut hull = arena.freeze(&mut self.content).hull();
        if let Some(player) = &self.player {
            let (now, duration) = (player.time(), player.clip().duration());
            for pose in 0..=POSES {
                self.seek(duration * (f32::from(pose) / f32::from(POSES)));
                hull.extend(arena.freeze(&mut self.content).hull().points().iter().copied());
            }
            self.seek(now);
        }
        hull
    }
}
