//! `fire benchmark`: the host's time per frame, phase by phase.

mod measure;
mod report;
mod statistics;
mod workload;

use crate::cli::Ineffective;
use crate::gpu::{Gpu, RecordingArgs};
use crate::stage::{self, Venue};
use crate::window::{self, PresentModeFlag, WindowOptions};
use crate::{output, terminal, values};
use anyhow::Result;
use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, value_parser};
use fire_core::{DrawMode, Extent, Recording, When};
use measure::{Path, Session};
use report::Report;
use std::path::PathBuf;
use workload::{Scale, WorkloadKind};

#[derive(Debug, Args)]
pub struct BenchmarkArgs {
    /// The number of objects
    #[arg(value_name = "N", value_parser = value_parser!(u32).range(1..=10_000_000))]
    count: u32,
    /// The scene
    #[arg(long, default_value = "cubes")]
    workload: WorkloadKind,
    /// The share of objects that turn in each frame, where the workload lets you choose
    /// [default: 100, and 0 for `field` and its kind]
    #[arg(long, value_name = "PERCENT")]
    #[arg(value_parser = value_parser!(u32).range(0..=100))]
    moving: Option<u32>,
    /// What `field` and `city` show [default: the built-in cube]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// The picture's size [default: 800x600, and 1920x1080 for `field` and its kind]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    size: Option<Extent>,
    /// How far a level of detail may stray from its mesh; 0 draws every mesh in full [default: 0.5]
    #[arg(long, value_name = "PIXELS", value_parser = pixels)]
    detail_error: Option<f32>,
    /// Draw every triangle on the rasteriser, and every shadow in every frame
    #[arg(long, conflicts_with = "detail_error")]
    reference: bool,
    /// How much arrives in the `stream` workload
    #[arg(long, value_name = "MIB", default_value_t = 1024)]
    #[arg(value_parser = value_parser!(u32).range(1..=16_384))]
    stream_mib: u32,
    /// Also time each pass on the device, which costs the host a little
    #[arg(long)]
    gpu_timings: bool,
    /// The frames that are measured
    #[arg(long, value_name = "F", default_value_t = 64)]
    #[arg(value_parser = value_parser!(u32).range(1..=1_000_000))]
    frames: u32,
    /// The frames that are discarded before them
    #[arg(long, value_name = "W", default_value_t = 16)]
    #[arg(value_parser = value_parser!(u32).range(0..=1_000_000))]
    warmup: u32,
    /// Draw to a window instead of an image
    #[arg(long)]
    window: bool,
    /// When a frame reaches the window
    #[arg(long, value_name = "MODE", default_value = "fifo", requires = "window")]
    present_mode: PresentModeFlag,
    /// Run `--recording-threads 1` before and after as a control, and compare
    #[arg(long)]
    bracket: bool,
    /// Print one line of JSON instead of a table
    #[arg(long)]
    json: bool,
    /// Save the last frame
    #[arg(long, value_name = "FILE")]
    #[arg(value_parser = PathBufValueParser::new().try_map(output::png_path))]
    png: Option<PathBuf>,
    #[command(flatten)]
    recording: RecordingArgs,
}

impl BenchmarkArgs {
    pub fn ineffective(&self) -> Vec<Ineffective> {
        let moving =
            self.workload.fixed_moving().map(|_| ("moving", "this workload sets its own motion"));
        let streams = matches!(self.workload, WorkloadKind::Stream);
        let streamed = (!streams).then_some(("stream-mib", "only the workload `stream` streams"));
        let model =
            (!self.workload.shows_model()).then_some(("model", "only `field` and `city` show one"));
        moving.into_iter().chain(streamed).chain(model).collect()
    }

    fn extent(&self) -> Extent {
        self.size.unwrap_or(self.workload.extent())
    }

    fn scale(&self) -> Scale {
        let moving = self.workload.fixed_moving().or(self.moving);
        let moving = moving.unwrap_or(if self.workload.is_whole_frame() { 0 } else { 100 });
        Scale { count: self.count, moving, streamed_mib: self.stream_mib }
    }
}

fn pixels(text: &str) -> Result<f32, &'static str> {
    let pixels = text.parse().ok().filter(|pixels: &f32| pixels.is_finite() && *pixels >= 0.0);
    pixels.ok_or("give a number of pixels, 0 or more")
}

pub fn run(args: &BenchmarkArgs, gpu: &Gpu) -> Result<()> {
    args.png.as_deref().map(output::check_folder).transpose()?;
    let mut config = args.recording.renderer_config();
    config.gpu_timings = args.gpu_timings;
    if args.reference {
        (config.levels_of_detail, config.compute_path) = (When::Never, When::Never);
        config.kept_shadow_bytes = 0;
    }
    let candidate = Path { draw_mode: config.draw_mode, recording: config.recording };
    let control = Path { draw_mode: DrawMode::PerDraw, recording: Recording::Participants(1) };
    let paths = if args.bracket { vec![control, candidate, control] } else { vec![candidate] };
    let venue = if args.window {
        let (title, size) = ("fire benchmark".to_owned(), window::size(args.extent()));
        Venue::Window(WindowOptions { title, size, present_mode: args.present_mode })
    } else {
        Venue::Offscreen(args.extent())
    };

    let mut session = Session::new(args, config.workers.clone(), paths)?;
    stage::run(gpu, venue, config, &mut session)?;
    let runs = session.finish()?;
    let report = Report::new(args, &runs, gpu.validation());
    if let Some(path) = &args.png {
        output::write_png(path, &report.candidate().picture)?;
    }
    terminal::print(if args.json { report.json().to_string() } else { report.table() })
}
