//! The flags that decide how a model looks, for the viewer and for `render`.

use crate::cli::Ineffective;
use crate::effect::Effect;
use crate::gpu::flag_value;
use crate::{terminal, values};
use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use fire_core::backend::DeviceInfo;
use fire_core::{Background, Bounds, Camera, Environment, Ground, ToneMapping, View};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Look")]
pub struct LookArgs {
    /// What lights the model besides its own lights: an equirectangular .hdr or .exr, a studio with
    /// more contrast, or nothing [default: the built-in studio]
    #[arg(long, value_name = "FILE|dramatic|none")]
    environment: Option<PathBuf>,
    /// What is behind the model; a colour comes out exactly as given [default: 20242c]
    #[arg(long, value_name = "RRGGBB|white|environment|transparent", value_parser = background)]
    background: Option<Background>,
    /// How light becomes colours
    #[arg(long, value_name = "CURVE", default_value = "auto")]
    tonemap: ToneMappingFlag,
    /// A number multiplies all light: 2 is one stop brighter; auto dims only the model's own lights,
    /// if they would burn it out
    #[arg(long, value_name = "FACTOR|auto", value_parser = exposure)]
    #[arg(default_value = "auto", allow_negative_numbers = true)]
    exposure: Exposure,
    /// Samples per pixel, or the most below that which the device has
    #[arg(long, value_name = "SAMPLES", default_value = "4")]
    #[arg(value_parser = PossibleValuesParser::new(["1", "2", "4", "8", "16"]).try_map(|text| text.parse::<u32>()))]
    msaa: u32,
    /// Whether the studio's sun and the model's lights cast shadows
    #[arg(long, default_value = "on")]
    shadows: Switch,
    /// Stand the model on a floor that shows only its shadow
    #[arg(long)]
    ground: bool,
    /// Add a glow around what is brighter than white
    #[arg(long)]
    bloom: bool,
    /// Shade creases and corners
    #[arg(long)]
    ambient_occlusion: bool,
    /// Run the full-screen programs of a .wesl or .wgsl file on the scene's light
    #[arg(long, value_name = "FILE")]
    effect: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Exposure {
    Auto,
    Factor(f32),
}

/// What lights a model from all around when no file does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BuiltIn {
    Studio,
    Dramatic,
    None,
}

impl BuiltIn {
    pub fn name(self) -> &'static str {
        match self {
            Self::Studio => "Studio",
            Self::Dramatic => "Dramatic",
            Self::None => "None",
        }
    }

    /// Sets the environment and the sun of a view that still has the default ones.
    pub fn light(self, view: &mut View) {
        match self {
            Self::Studio => {}
            Self::Dramatic => {
                view.environment = Environment::dramatic_studio();
                view.sun.iter_mut().for_each(|sun| sun.intensity = 2.0);
            }
            Self::None => (view.environment_intensity, view.sun) = (0.0, None),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Switch {
    On,
    Off,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum ToneMappingFlag {
    /// Neutral for what is lit, and none for unlit materials
    Auto,
    /// Khronos PBR Neutral, which keeps base colours true
    Neutral,
    /// Soft, with bright colours that fade to white
    Agx,
    /// Film-like, with strong contrast
    Aces,
    /// Light above 1 is cut off
    None,
}

/// The flags, with the files that they name loaded.
pub struct Look {
    args: LookArgs,
    environment: Environment,
    pub effect: Option<Effect>,
}

impl LookArgs {
    pub fn built_in(&self) -> BuiltIn {
        match self.environment.as_deref().and_then(Path::to_str) {
            Some("dramatic") => BuiltIn::Dramatic,
            Some("none") => BuiltIn::None,
            _ => BuiltIn::Studio,
        }
    }

    pub fn environment_file(&self) -> Option<&Path> {
        self.environment.as_deref().filter(|_| self.built_in() == BuiltIn::Studio)
    }

    pub fn effect_file(&self) -> Option<&Path> {
        self.effect.as_deref()
    }

    pub fn is_transparent(&self) -> bool {
        self.background == Some(Background::Transparent)
    }

    /// With another default for `--background`.
    pub fn or_background(&self, default: Option<Background>) -> Self {
        Self { background: self.background.clone().or(default), ..self.clone() }
    }

    pub fn ineffective(&self) -> Vec<Ineffective> {
        let ground = ("ground", "the floor shows only a shadow, and --shadows is off");
        (self.shadows == Switch::Off).then_some(ground).into_iter().collect()
    }

    /// Warns if the device has fewer samples than were asked for. Every device has the default.
    pub fn check_samples(&self, device: &DeviceInfo) {
        let fewer = device.sample_counts & (2 * self.msaa - 1);
        if let Some(used) =
            fewer.checked_ilog2().map(|power| 1 << power).filter(|&it| it != self.msaa)
        {
            terminal::warn(format_args!("this device lacks --msaa {}, so it is {used}", self.msaa));
        }
    }

    /// The value of each flag that names no file, as text that reads back exactly.
    pub fn by_flag(&self) -> BTreeMap<String, serde_json::Value> {
        // Every field is named, so that a new one cannot be left out of a sequence's record.
        let Self {
            environment: _,
            background,
            tonemap,
            exposure,
            msaa,
            shadows,
            ground,
            bloom,
            ambient_occlusion,
            effect: _,
        } = self;
        let background = match background {
            None => "default".into(),
            Some(Background::Color(light)) => format!("{light:.5}"),
            Some(other) => format!("{other:?}").to_lowercase(),
        };
        let exposure = match exposure {
            Exposure::Auto => "auto".into(),
            Exposure::Factor(factor) => factor.to_string(),
        };
        let values = [
            ("--background", background),
            ("--tonemap", flag_value(tonemap)),
            ("--exposure", exposure),
            ("--msaa", msaa.to_string()),
            ("--shadows", flag_value(shadows)),
            ("--ground", ground.to_string()),
            ("--bloom", bloom.to_string()),
            ("--ambient-occlusion", ambient_occlusion.to_string()),
        ];
        values.into_iter().map(|(flag, value)| (flag.into(), value.into())).collect()
    }

    pub fn load(&self) -> Result<Look> {
        let effect = self.effect_file().map(Effect::load).transpose()?;
        Ok(Look { args: self.clone(), environment: environment(self.environment_file())?, effect })
    }
}

/// Reads an environment, or else gives the studio.
pub fn environment(file: Option<&Path>) -> Result<Environment> {
    let Some(file) = file else { return Ok(Environment::studio()) };
    Environment::load(file)
        .with_context(|| format!("cannot use {} as the environment", file.display()))
}

impl Look {
    /// How `camera` sees a model that stays within `bounds`.
    pub fn view(&self, camera: Camera, bounds: Bounds) -> View {
        let mut view = View::new(camera);
        match self.args.environment_file() {
            Some(_) => (view.environment, view.sun) = (self.environment.clone(), None),
            None => self.args.built_in().light(&mut view),
        }
        view.background = self.args.background.clone().unwrap_or(view.background);
        view.tone_mapping = match self.args.tonemap {
            ToneMappingFlag::Auto => ToneMapping::Auto,
            ToneMappingFlag::Neutral => ToneMapping::Neutral,
            ToneMappingFlag::Agx => ToneMapping::Agx,
            ToneMappingFlag::Aces => ToneMapping::Aces,
            ToneMappingFlag::None => ToneMapping::None,
        };
        if let Exposure::Factor(factor) = self.args.exposure {
            (view.exposure, view.light_exposure) = (factor, Some(1.0));
        }
        view.samples = self.args.msaa;
        view.shadows = view.shadows.filter(|_| self.args.shadows == Switch::On);
        let has_floor = self.args.ground && bounds.min.y.is_finite();
        view.ground = has_floor.then(|| Ground::at(bounds.min.y));
        view.bloom = self.args.bloom.then(Default::default);
        view.ambient_occlusion = self.args.ambient_occlusion.then(Default::default);
        view.passes.extend(self.effect.as_ref().map(Effect::pass));
        view
    }
}

fn exposure(text: &str) -> Result<Exposure, String> {
    match text {
        "auto" => Ok(Exposure::Auto),
        _ => values::factor(text)
            .map(Exposure::Factor)
            .map_err(|expected| format!("{expected}, or `auto`")),
    }
}

fn background(text: &str) -> Result<Background, String> {
    match text {
        "environment" => Ok(Background::Environment),
        "transparent" => Ok(Background::Transparent),
        _ => values::color(text)
            .map(Background::srgb8)
            .map_err(|expected| format!("{expected}, or `environment` or `transparent`")),
    }
}
