//! `fire render`: one picture, with no display.

use crate::gpu::Gpu;
use crate::look::LookArgs;
use crate::model::{DefaultClip, ModelArgs, PoseArgs, Posed};
use crate::stage::Stage;
use crate::stopwatch::Stopwatch;
use crate::{framing, output, values};
use anyhow::Result;
use clap::Args;
use clap::builder::{PathBufValueParser, TypedValueParser};
use fire_core::backend::Extent;
use fire_core::glam::Vec3;
use fire_core::{Bounds, Camera, DrawListArena, Projection, RendererConfig};
use std::path::PathBuf;

#[derive(Debug, Args)]
pub struct RenderArgs {
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    pose: PoseArgs,
    /// The picture to write
    #[arg(short, long, value_name = "OUT.png")]
    #[arg(value_parser = PathBufValueParser::new().try_map(output::png_path))]
    output: PathBuf,
    /// The picture's size in pixels [default: 800x600]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    size: Option<Extent>,
    /// Print how long each stage took, from the start of the program
    #[arg(long)]
    timings: bool,
    #[command(flatten)]
    look: LookArgs,
    #[command(flatten)]
    camera: CameraArgs,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Camera")]
struct CameraArgs {
    /// Where the camera is [default: as close as shows the whole model]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    eye: Option<Vec3>,
    /// What it looks at [default: the middle of the model]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    target: Option<Vec3>,
    /// The vertical field of view
    #[arg(long, value_name = "DEGREES", value_parser = values::field_of_view)]
    #[arg(default_value_t = framing::FOV_DEGREES, allow_negative_numbers = true)]
    fov: f32,
}

impl CameraArgs {
    fn camera(&self, bounds: Bounds, extent: Extent) -> Result<Camera> {
        let fov = self.fov.to_radians();
        let middle = if bounds.is_empty() { Vec3::ZERO } else { bounds.center() };
        let target = self.target.unwrap_or(middle);
        let Some(eye) = self.eye else {
            let mirrored =
                Bounds { min: 2.0 * target - bounds.max, max: 2.0 * target - bounds.min };
            let around_target = if self.target.is_some() { bounds.union(mirrored) } else { bounds };
            let aspect_ratio = extent.aspect_ratio();
            return Ok(Camera::framing(around_target, framing::DIRECTION, fov, aspect_ratio)?);
        };
        // Reversed depth loses nothing to a close near plane. The target may be far past the model.
        let reach = if bounds.is_empty() { 0.0 } else { bounds.half_extents().length() };
        let scale = [eye.distance(target), reach].into_iter().filter(|&length| length > 0.0);
        let near = scale.reduce(f32::min).unwrap_or(1.0) / 1000.0;
        Ok(Camera::look_at(eye, target, Vec3::Y, Projection::perspective(fov, near))?)
    }
}

pub fn run(args: &RenderArgs, gpu: &Gpu, mut clock: Stopwatch) -> Result<()> {
    output::check_folder(&args.output)?;
    let look = args.look.load()?;
    clock.lap("read environment");
    let mut posed = Posed::new(&args.model.load()?, &args.pose, DefaultClip::None)?;
    let mut arena = DrawListArena::new();
    let draws = arena.freeze(&mut posed.content);
    let extent = args.size.unwrap_or(framing::SIZE);
    let bounds = draws.exact_bounds();
    let view = look.view(args.camera.camera(bounds, extent)?, bounds);
    clock.lap("read model");

    let mut stage = Stage::offscreen(gpu, extent, RendererConfig::default())?;
    clock.lap("start device");
    let (renderer, target) = (&mut stage.renderer, stage.target);
    if args.timings {
        // These stages overlap unless each is waited for.
        renderer.prepare(&draws)?;
        renderer.wait_idle()?;
        clock.lap("upload");
        let _abandoned = renderer.begin_frame(target, &draws, &view)?;
        clock.lap("create pipelines");
        renderer.wait_idle()?;
        clock.lap("filter environment");
    }
    renderer.draw_frame(target, &draws, &view)?;
    let picture = renderer.read_pixels(target)?;
    clock.lap("draw and read back");
    drop(stage);
    gpu.check_validation()?;
    clock.lap("stop device");
    output::write_png(&args.output, &picture)?;
    clock.lap("write picture");
    if args.timings {
        eprint!("{clock}");
    }
    Ok(())
}
