//! `fire render`: one picture, with no display.

use crate::gpu::Gpu;
use crate::model::{DefaultClip, ModelArgs, PoseArgs, Posed};
use crate::stage::Stage;
use crate::{framing, output, values};
use anyhow::Result;
use clap::Args;
use clap::builder::{PathBufValueParser, TypedValueParser};
use fire_core::backend::Extent;
use fire_core::glam::Vec3;
use fire_core::{Background, Bounds, Camera, DrawListArena, Projection, RendererConfig, View};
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
    /// The colour behind the model [default: 20242c]
    #[arg(long, value_name = "RRGGBB", value_parser = values::color)]
    background: Option<[u8; 3]>,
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

pub fn run(args: &RenderArgs, gpu: &Gpu) -> Result<()> {
    output::check_folder(&args.output)?;
    let mut posed = Posed::new(&args.model.load()?, &args.pose, DefaultClip::None)?;
    let mut arena = DrawListArena::new();
    let draws = arena.freeze(&mut posed.content);
    let extent = args.size.unwrap_or(framing::SIZE);
    let mut view = View::new(args.camera.camera(draws.exact_bounds(), extent)?);
    view.background = Background::srgb8(args.background.unwrap_or(framing::BACKGROUND));

    let mut stage = Stage::offscreen(gpu, extent, RendererConfig::default())?;
    stage.renderer.draw_frame(stage.target, &draws, &view)?;
    let picture = stage.renderer.read_pixels(stage.target)?;
    drop(stage);
    gpu.check_validation()?;
    output::write_png(&args.output, &picture)
}
