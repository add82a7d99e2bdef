//! The flags that choose, load and pose a model.

use crate::{terminal, values};
use anyhow::{Result, bail};
use clap::Args;
use fire_core::gltf::{Limits, Loader};
use fire_core::{Bounds, DrawListArena, ItemKind, Model, ModelInstance, Player, SceneContent};
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::Duration;

/// Which file to load, and how warily.
#[derive(Debug, Args)]
pub struct ModelArgs {
    /// A .gltf or .glb file [default: the built-in cube]
    pub file: Option<PathBuf>,
    /// Treat warnings about the file as errors
    #[arg(long)]
    pub strict: bool,
    /// Refuse any file that lies outside DIR, symbolic links included
    #[arg(long, value_name = "DIR")]
    pub confine: Option<PathBuf>,
    #[command(flatten)]
    limits: LimitArgs,
}

/// How much a file may ask for.
#[derive(Debug, Args)]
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

impl ModelArgs {
    /// What messages call the model.
    pub fn name(&self) -> String {
        self.file.as_ref().map_or("the built-in cube".into(), |file| file.display().to_string())
    }

    /// Loads the model, and prints its warnings.
    pub fn load(&self) -> Result<Model> {
        const MOST_PRINTED: usize = 20;
        let mut loader = Loader::new().strict(self.strict).limits(self.limits.limits());
        if let Some(folder) = &self.confine {
            loader = loader.confine(folder);
        }
        let Some(file) = &self.file else {
            let no_files = |_: &str| Err(ErrorKind::NotFound.into());
            return Ok(loader.load_bytes(self.name(), fire_assets::CUBE_GLB, no_files)?);
        };
        let model = loader.load(file)?;
        for warning in model.warnings().iter().take(MOST_PRINTED) {
            terminal::warn(format_args!("{}: {warning}", file.display()));
        }
        if let rest @ 1.. = model.warnings().len().saturating_sub(MOST_PRINTED) {
            terminal::warn(format_args!("and {rest} more, which `fire inspect --json` lists"));
        }
        Ok(model)
    }
}

/// Which clip poses the model, and when.
#[derive(Debug, Default, Args)]
pub struct PoseArgs {
    /// The clip to play; a window plays the first by default, anything else none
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
    /// The index of the chosen clip. A number is an index if there is such a clip, else a name.
    fn clip(&self, model: &Model, default: DefaultClip) -> Result<Option<usize>> {
        const MOST_LISTED: usize = 20;
        let clips = model.labels(ItemKind::Clip);
        let wanted = match self.animation.as_deref() {
            Some("none") => return Ok(None),
            Some(wanted) => wanted,
            None if default == DefaultClip::First && !clips.is_empty() => return Ok(Some(0)),
            None => {
                if self.time.is_some() {
                    terminal::warn(
                        "--time does nothing without a clip; choose one with --animation",
                    );
                }
                return Ok(None);
            }
        };
        let by_index = wanted.parse().ok().filter(|&index| index < clips.len());
        if let Some(index) = by_index.or_else(|| model.find(ItemKind::Clip, wanted)) {
            return Ok(Some(index));
        }
        let listed = clips.iter().take(MOST_LISTED).enumerate().map(|(index, clip)| {
            clip.name().map_or_else(|| index.to_string(), |name| format!("{index} '{name}'"))
        });
        match listed.collect::<Vec<_>>().join(", ") {
            _ if clips.is_empty() => bail!("the model has no animations; leave out --animation"),
            list if clips.len() > MOST_LISTED => {
                bail!(
                    "the model has no animation '{wanted}'; `fire inspect` lists all: {list}, ..."
                )
            }
            list => bail!("the model has no animation '{wanted}'; choose from {list}"),
        }
    }
}

/// A model placed in content of its own, with the player that poses it.
pub struct Posed {
    pub content: SceneContent,
    pub instance: ModelInstance,
    player: Option<Player>,
}

impl Posed {
    pub fn new(model: &Model, pose: &PoseArgs, default: DefaultClip) -> Result<Self> {
        let mut content = SceneContent::new();
        let instance = content.add_model(model)?;
        let clip = pose.clip(model, default)?.and_then(|index| instance.clip(index));
        let mut posed = Self { content, instance, player: clip.map(Player::new) };
        posed.seek(pose.time.unwrap_or(0.0));
        Ok(posed)
    }

    pub fn is_moving(&self) -> bool {
        self.player.as_ref().is_some_and(|player| player.clip().duration() > 0.0)
    }

    pub fn advance(&mut self, elapsed: Duration) {
        if let Some(player) = &mut self.player {
            self.content.animate(player, elapsed);
        }
    }

    fn seek(&mut self, seconds: f32) {
        if let Some(player) = &mut self.player {
            player.seek(seconds);
        }
        self.advance(Duration::ZERO);
    }

    /// The box around the present pose and others along the clip, for a camera that stays still.
    pub fn bounds_over_clip(&mut self, arena: &mut DrawListArena) -> Bounds {
        // A prime, so that the poses of a symmetric turn do not repeat.
        const POSES: u8 = 11;
        let mut bounds = arena.freeze(&mut self.content).exact_bounds();
        if let Some(player) = &self.player {
            let (now, duration) = (player.time(), player.clip().duration());
            for pose in 0..=POSES {
                self.seek(duration * (f32::from(pose) / f32::from(POSES)));
                bounds = bounds.union(arena.freeze(&mut self.content).exact_bounds());
            }
            self.seek(now);
        }
        bounds
    }
}
