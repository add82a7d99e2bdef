//! `fire render`: pictures and datasets of any number of models, with no display.

mod destination;
mod encode;
mod ids;
mod inputs;
mod job;
mod pipeline;
mod report;
mod shots;
mod transforms;

use crate::gpu::Gpu;
use crate::look::LookArgs;
use crate::model::{LoadArgs, PoseArgs};
use crate::timings::Timings;
use crate::{cli, framing, values};
use anyhow::Result;
use clap::Args;
use destination::{Destination, OutputArgs};
use fire_core::Extent;
use report::Reporter;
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
    /// Print how long each stage took
    #[arg(long)]
    timings: bool,
    #[command(flatten)]
    loading: LoadArgs,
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
}

pub fn run(args: &RenderArgs, gpu: &Gpu, timings: &Timings) -> Result<()> {
    let destination = Destination::new(args).unwrap_or_else(|fault| cli::wrong_usage(fault));
    let is_batch = destination.is_folder();
    if is_batch && args.inputs.is_empty() && std::io::stdin().is_terminal() {
        cli::wrong_usage("'--output' names a folder, so name the models too, or pipe in a list");
    }
    destination.prepare()?;
    let look = timings.time("read environment", || args.look.load())?;
    let inputs = match is_batch {
        true => inputs::gather(&args.inputs)?,
        false => vec![inputs::Input::Model(args.inputs.first().cloned())],
    };
    let reporter = Reporter::new(args, is_batch, inputs.len());
    let run = pipeline::Run { args, destination, look, gpu, timings, reporter };
    let drawn = run.all(inputs);
    let reported = run.reporter.finish();
    if args.timings {
        eprint!("{timings}");
    }
    drawn.and(reported)
}
