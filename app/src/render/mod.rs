//! `fire render`: pictures and datasets of any number of models, with no display.

mod budget;
mod cameras;
mod destination;
mod draw;
mod encode;
mod existing;
mod files;
mod frame;
mod hide;
mod ids;
mod inputs;
mod job;
mod layout;
mod lens;
mod list;
mod names;
mod pipeline;
mod plan;
mod protection;
mod record;
mod report;
mod shard;
mod sharing;
mod shots;
mod side_file;
mod tiles;
mod transforms;
mod turns;
mod world;

pub use cameras::{CameraArgs, Rig};
pub use world::{Up, World};

use crate::cli::Ineffective;
use crate::gpu::Gpu;
use crate::look::LookArgs;
use crate::model::{LoadArgs, PoseArgs};
use crate::timings::Timings;
use crate::triangles::TriangleLimit;
use crate::{cli, framing, values};
use anyhow::Result;
use cameras::CameraFile;
use clap::{Args, value_parser};
use destination::{Destination, OutputArgs};
use encode::PictureFormat;
use fire_core::Extent;
use fire_core::glam::Vec2;
use layout::{Layout, LayoutArgs};
use lens::Lens;
use plan::Planner;
use protection::Protection;
use report::Reporter;
use shard::Shard;
use shots::SequenceArgs;
use std::io::IsTerminal;
use std::path::PathBuf;

#[derive(Debug, Args)]
pub struct RenderArgs {
    /// .gltf or .glb files, folders of them, or - for a list on standard input [default: the
    /// built-in cube, or with -o DIR that list]
    #[arg(value_name = "FILE")]
    inputs: Vec<PathBuf>,
    /// The picture's size in pixels, or several with commas between [default: 800x600, or 800 for --layout nerf]
    #[arg(long, value_name = "WxH|SIDE", value_parser = values::size, value_delimiter = ',')]
    size: Vec<Extent>,
    /// Draw N times as many pixels along each side, and average them
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=8))]
    supersample: u32,
    /// Draw many views in each frame of the device: faster on a GPU, with slightly other pixels
    #[arg(long, conflicts_with = "supersample")]
    batched: bool,
    /// The file's scene to draw [default: the one that it names]
    #[arg(long, value_name = "INDEX|NAME")]
    scene: Option<String>,
    /// The file's material variant to draw
    #[arg(long, value_name = "INDEX|NAME")]
    variant: Option<String>,
    /// Draw the model's own materials and each of its variants
    #[arg(long, conflicts_with = "variant")]
    all_variants: bool,
    /// Leave out the nodes of this name or index and all below them; * is any text, and it may be repeated
    #[arg(long, value_name = "NAME|INDEX")]
    hide: Vec<String>,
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
    layout: LayoutArgs,
    #[command(flatten)]
    camera: CameraArgs,
    /// A pinhole camera's focal lengths and principal point, in pixels of the first --size
    #[arg(long, value_name = "FX,FY,CX,CY", value_parser = values::intrinsics)]
    #[arg(conflicts_with_all = ["camera", "fov", "orthographic"], allow_hyphen_values = true)]
    #[arg(help_heading = "Camera")]
    intrinsics: Option<[f32; 4]>,
    #[command(flatten)]
    look: LookArgs,
}

impl RenderArgs {
    /// The first size.
    fn extent(&self) -> Extent {
        self.size.first().copied().or(self.layout.layout.size()).unwrap_or(framing::SIZE)
    }

    fn pinhole(&self) -> Option<Lens> {
        let [fx, fy, cx, cy] = self.intrinsics?;
        let (focal, center) = (Vec2::new(fx, fy), Vec2::new(cx, cy));
        Some(Lens { focal, center, is_perspective: true, extent: self.extent() })
    }

    /// Each size once, or `None` for the default.
    fn sizes(&self) -> Vec<Option<Extent>> {
        let firsts = self.size.iter().enumerate().filter(|(at, it)| !self.size[..*at].contains(it));
        firsts.map(|(_, size)| Some(*size)).chain(self.size.is_empty().then_some(None)).collect()
    }

    pub fn ineffective(&self) -> Vec<Ineffective> {
        // Wrong usage is reported by `run`.
        let Ok(destination) = Destination::new(self) else { return Vec::new() };
        let (mut flags, format) = (self.look.ineffective(), destination.format());
        let (output, layout) = (&self.output, self.layout.layout);
        let is_webp = format == PictureFormat::Webp;
        let is_lossy = format == PictureFormat::Jpg || is_webp && output.lossy;
        let rules = [
            (
                !is_lossy,
                ("quality", "it is for JPEG and --lossy WebP, and these pictures are lossless"),
            ),
            (!is_webp, ("lossy", "it is for WebP")),
            (format == PictureFormat::Exr, ("tonemap", "EXR holds the light before tone mapping")),
            (output.normals.is_none(), ("normal-space", "there is no --normals")),
            (self.sequence.is_wanted(), ("save-camera", "a sequence always records its cameras")),
            (self.sequence.views.is_none(), ("seed", "there is no --views")),
            (layout != Layout::Nerf, ("held-out", "only --layout nerf has splits")),
            (layout == Layout::Fire, ("points", "this --layout has no point cloud")),
            (self.inputs.is_empty() && !destination.is_batch(), cli::CONFINE_WITHOUT_FILE),
        ];
        flags.extend(rules.into_iter().filter_map(|(holds, flag)| holds.then_some(flag)));
        flags.extend(self.pose.ineffective().into_iter().chain(self.camera.ineffective()));
        flags
    }
}

pub fn run(args: &RenderArgs, gpu: &Gpu, timings: &Timings) -> Result<()> {
    let destination = Destination::new(args).unwrap_or_else(|fault| cli::wrong_usage(fault));
    let (is_batch, format, sequence) =
        (destination.is_batch(), destination.format(), &args.sequence);
    if is_batch && args.inputs.is_empty() && std::io::stdin().is_terminal() {
        cli::wrong_usage("'--output' names a folder, so name the models too, or pipe in a list");
    }
    if args.camera.has_elevation_range() && sequence.views.is_none() {
        cli::wrong_usage("a range for '--elevation' needs '--views'");
    }
    let read = |path| CameraFile::read(path, args.sizes()[0], sequence.ignore_distortion);
    let cameras = sequence.cameras.as_deref().map(read).transpose()?;
    let listed = cameras.iter().flat_map(|file| &file.cameras).filter(|_| args.size.is_empty());
    for extent in args.size.iter().copied().chain(listed.map(|camera| camera.lens.extent)) {
        tiles::check_size(extent).and(format.check_size(extent))?;
    }
    destination.check()?;
    let look_args =
        args.look.or_background(args.layout.layout.background(format != PictureFormat::Jpg));
    let look = timings.time("read environment", || look_args.load())?;
    let mut inputs = match is_batch {
        true => inputs::gather(&args.inputs)?,
        false => vec![inputs::Input::Model(args.inputs.first().cloned())],
    };
    let models = inputs.iter().filter_map(|input| input.path().map(Into::into)).collect();
    let has_list = is_batch && inputs::has_list(&args.inputs);
    let effect = look.effect.map_or(Vec::new(), |effect| effect.files());
    let environment = args.look.environment_file().map(|file| (file.into(), "the environment"));
    let of_cameras = cameras.iter().flat_map(|file| &file.sources);
    let shared = (effect.iter().map(|file| (file.clone(), "the effect")))
        .chain(environment)
        .chain(of_cameras.map(|file| (file.clone(), "the file of --cameras")));
    let protection =
        Protection::new(models, has_list, shared.collect(), args.loading.confine.clone());
    let planner = Planner::new(args, &destination, protection, cameras, (&look_args, &effect))?;
    // Before sharding, since other machines write to the same folder.
    planner.check_names(&inputs)?;
    if let Some(shard) = args.shard {
        // By the outputs' names, which are the same wherever a machine mounts the models. One that
        // has none fails, in one shard.
        inputs = shard.select(inputs, |input| destination.name(input.path()).ok());
    }
    let reporter = Reporter::new(args, is_batch, inputs.len());
    let run = pipeline::Run { args, planner, look, gpu, timings, reporter };
    let drawn = run.all(inputs);
    let reported = run.reporter.finish();
    if args.timings {
        eprint!("{timings}");
    }
    drawn.and(reported).and_then(|()| destination.finish())
}
