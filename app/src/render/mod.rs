//! `fire render`: pictures and datasets of any number of models, with no display.

mod destination;
mod encode;
mod existing;
mod files;
mod ids;
mod inputs;
mod job;
mod list;
mod pipeline;
mod plan;
mod protection;
mod record;
mod report;
mod shard;
mod shots;
mod side_file;
mod transforms;
mod turns;

use crate::cli::Ineffective;
use crate::gpu::Gpu;
use crate::look::LookArgs;
use crate::model::{LoadArgs, PoseArgs};
use crate::timings::Timings;
use crate::triangles::TriangleLimit;
use crate::{cli, framing, values};
use anyhow::Result;
use clap::Args;
use destination::{Destination, OutputArgs};
use encode::PictureFormat;
use fire_core::Extent;
use plan::Planner;
use protection::Protection;
use report::Reporter;
use shard::Shard;
use shots::{CameraArgs, SequenceArgs};
use std::io::IsTerminal;
use std::path::PathBuf;

#[derive(Debug, Args)]
pub struct RenderArgs {
    /// .gltf or .glb files, folders of them, or - for a list on standard input [default: the
    /// built-in cube, or with -o DIR that list]
    #[arg(value_name = "FILE")]
    inputs: Vec<PathBuf>,
    /// The picture's size in pixels [default: 800x600]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    size: Option<Extent>,
    /// The file's scene to draw [default: the one that it names]
    #[arg(long, value_name = "INDEX|NAME")]
    scene: Option<String>,
    /// The file's material variant to draw
    #[arg(long, value_name = "INDEX|NAME")]
    variant: Option<String>,
    #[command(flatten)]
    pose: PoseArgs,
    /// Print a line of JSON for each model, as -o DIR does unless it prints to a terminal
    #[arg(long)]
    json: bool,
    /// Draw only share I of N of a batch, counting from 0
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Print how long each stage took
    #[arg(long)]
    timings: bool,
    #[command(flatten)]
    loading: LoadArgs,
    #[command(flatten)]
    triangles: TriangleLimit,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    sequence: SequenceArgs,
    #[command(flatten)]
    camera: CameraArgs,
    #[command(flatten)]
    look: LookArgs,
}

impl RenderArgs {
    fn extent(&self) -> Extent {
        self.size.unwrap_or(framing::SIZE)
    }

    pub fn ineffective(&self) -> Vec<Ineffective> {
        // Wrong usage is reported by `run`.
        let Ok(destination) = Destination::new(self) else { return Vec::new() };
        let (mut flags, format) = (self.look.ineffective(), destination.format());
        if format != PictureFormat::Jpg {
            flags.push(("quality", "it is for JPEG, and these pictures are lossless"));
        }
        if format == PictureFormat::Exr {
            flags.push(("tonemap", "EXR holds the light before tone mapping"));
        }
        flags.extend(self.pose.ineffective());
        if self.inputs.is_empty() && !destination.is_folder() {
            flags.push(cli::CONFINE_WITHOUT_FILE);
        }
        flags
    }
}

pub fn run(args: &RenderArgs, gpu: &Gpu, timings: &Timings) -> Result<()> {
    let destination = Destination::new(args).unwrap_or_else(|fault| cli::wrong_usage(fault));
    let is_batch = destination.is_folder();
    if is_batch && args.inputs.is_empty() && std::io::stdin().is_terminal() {
        cli::wrong_usage("'--output' names a folder, so name the models too, or pipe in a list");
    }
    destination.prepare()?;
    let look = timings.time("read environment", || args.look.load())?;
    let mut inputs = match is_batch {
        true => inputs::gather(&args.inputs)?,
        false => vec![inputs::Input::Model(args.inputs.first().cloned())],
    };
    let models = inputs.iter().filter_map(|input| input.path().map(Into::into)).collect();
    let has_list = is_batch && inputs::has_list(&args.inputs);
    let effect = look.effect.map_or(Vec::new(), |effect| effect.files());
    let environment = args.look.environment_file().map(|file| (file.into(), "the environment"));
    let of_look =
        effect.iter().map(|file| (file.clone(), "the effect")).chain(environment).collect();
    let protection = Protection::new(models, has_list, of_look, args.loading.confine.clone());
    let planner = Planner::new(args, protection, &effect)?;
    if let Some(shard) = args.shard {
        // By the outputs' names, which are the same wherever a machine mounts the models. One that
        // has none fails, in one shard.
        inputs = shard.select(inputs, |input| destination.name(input.path()).ok());
    }
    let reporter = Reporter::new(args, is_batch, inputs.len());
    let run = pipeline::Run { args, destination, planner, look, gpu, timings, reporter };
    let drawn = run.all(inputs);
    let reported = run.reporter.finish();
    if args.timings {
        eprint!("{timings}");
    }
    drawn.and(reported)
}
