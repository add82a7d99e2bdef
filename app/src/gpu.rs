//! The flags that choose a device and a way of recording, and the validation gate.

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use fire_backend_vulkan::{DeviceChoice, Validation, ValidationLog, Vulkan, VulkanConfig};
use fire_core::{DrawMode, Recording, Renderer, RendererConfig, When, Workers};
use std::sync::Arc;
use winit::window::Window;

/// Which device draws, and how closely it is watched.
#[derive(Debug, Args)]
#[command(next_help_heading = "Device")]
pub struct DeviceArgs {
    /// An index from `fire devices`, or part of a name [default: the best usable device]
    #[arg(long, global = true, value_name = "NAME|INDEX")]
    device: Option<DeviceChoice>,
    /// Check every Vulkan call with the Khronos layer, and fail on any error
    #[arg(long, global = true, value_name = "LEVEL", default_value = "off")]
    validation: ValidationLevel,
    /// Whether to cull, rasterise and shade in compute shaders, where the device can
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    compute: WhenFlag,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum WhenFlag {
    Auto,
    Always,
    Never,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum ValidationLevel {
    Off,
    Standard,
    Sync,
}

/// Makes renderers, and judges what validation saw of them.
pub struct Gpu {
    args: DeviceArgs,
    log: ValidationLog,
}

impl Gpu {
    pub fn new(args: DeviceArgs) -> Self {
        Self { args, log: ValidationLog::default() }
    }

    pub fn config(&self) -> VulkanConfig {
        let mut config = VulkanConfig::default();
        config.device = self.args.device.clone();
        config.validation = match self.args.validation {
            ValidationLevel::Off => Validation::Off,
            ValidationLevel::Standard => Validation::Standard,
            ValidationLevel::Sync => Validation::Sync,
        };
        config.validation_log = self.log.clone();
        config
    }

    /// A renderer on the chosen device, which must be able to present to `window`.
    pub fn renderer(
        &self,
        window: Option<&Arc<Window>>,
        mut renderer_config: RendererConfig,
    ) -> Result<Renderer<Vulkan>> {
        match self.args.compute {
            WhenFlag::Auto => {}
            WhenFlag::Always => renderer_config.compute_path = When::Always,
            WhenFlag::Never => renderer_config.compute_path = When::Never,
        }
        let mut config = self.config();
        config.window = window.cloned().map(Into::into);
        Ok(Renderer::with_config(Vulkan::with_config(&config)?, renderer_config)?)
    }

    /// The level of validation, as its flag spells it.
    pub fn validation(&self) -> String {
        flag_value(&self.args.validation)
    }

    /// Fails if validation has reported an error. Leaks are reported as a renderer is dropped.
    pub fn check_validation(&self) -> Result<()> {
        match self.log.error_count() {
            0 => Ok(()),
            count => bail!(
                "Vulkan validation failed with {count} error(s), shown above; this is a fault in \
                 fire or in the driver, so please report it with the output of `fire devices`"
            ),
        }
    }
}

/// How the command line spells `value`.
pub fn flag_value(value: &impl ValueEnum) -> String {
    value.to_possible_value().map_or_else(String::new, |value| value.get_name().to_owned())
}

/// How draws become commands.
#[derive(Debug, Args)]
#[command(next_help_heading = "Recording")]
pub struct RecordingArgs {
    /// Make one draw call per object, instead of batching
    #[arg(long)]
    per_draw: bool,
    /// Record on exactly T threads; implies --per-draw [default: chosen by the number of draws]
    #[arg(long, value_name = "T", value_parser = thread_count())]
    recording_threads: Option<usize>,
    /// Record straight into the primary command buffer; implies --per-draw
    #[arg(long, conflicts_with = "recording_threads")]
    direct_primary: bool,
    /// Share a frame's work among T threads in all [default: --recording-threads, or one a core]
    #[arg(long, value_name = "T", value_parser = thread_count())]
    threads: Option<usize>,
}

fn thread_count() -> clap::builder::RangedU64ValueParser<usize> {
    (1..=Workers::MAX_THREADS as u64).into()
}

impl RecordingArgs {
    /// Starts the workers.
    pub fn renderer_config(&self) -> RendererConfig {
        let mut config = RendererConfig::default();
        if let Some(threads) = self.threads.or(self.recording_threads) {
            config.workers = Workers::new(threads);
        }
        config.recording = match self.recording_threads {
            Some(threads) => Recording::Participants(threads),
            None if self.direct_primary => Recording::DirectPrimary,
            None => Recording::Automatic,
        };
        if self.per_draw || config.recording != Recording::Automatic {
            config.draw_mode = DrawMode::PerDraw;
        }
        config
    }
}
