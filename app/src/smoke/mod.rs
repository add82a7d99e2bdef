//! `fire smoke`: short scenarios in which correct parts could still fail to work together.
//!
//! Each goes through the same loader, window loop and frame steps as the viewer.

mod content;

use crate::cli::{self, Ineffective};
use crate::gpu::{Gpu, RecordingArgs, flag_value};
use crate::model::{DefaultClip, ModelArgs, PoseArgs, Posed};
use crate::sources::Sources;
use crate::stage::{self, Next, Show, Stage, Venue};
use crate::triangles::TriangleLimit;
use crate::window::{self, PresentModeFlag, WindowOptions};
use crate::{framing, output, terminal};
use anyhow::{Context, Result, ensure};
use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, ValueEnum};
use fire_core::{Bounds, DrawListArena, Extent, Picture, Preparation};
use std::path::PathBuf;
use std::time::Duration;

const EXTENT: Extent = Extent::new(400, 300);
/// What `resize` asks for after each frame but the last: the same size, smaller, then larger.
const RESIZES: [Extent; 3] = [EXTENT, Extent::new(257, 331), Extent::new(512, 384)];
/// On a two-second clip, three steps cross both keyframe intervals and the loop's end.
const STEP: Duration = Duration::from_millis(800);
/// A window manager is free to ignore a request for another size.
const RESIZE_PATIENCE: Duration = Duration::from_millis(500);

#[derive(Debug, Args)]
pub struct SmokeArgs {
    /// What to try
    scenario: Scenario,
    #[command(flatten)]
    model: ModelArgs,
    /// Draw to an image instead of a window
    #[arg(long)]
    offscreen: bool,
    /// Save the last frame
    #[arg(long, value_name = "FILE")]
    #[arg(value_parser = PathBufValueParser::new().try_map(output::png_path))]
    png: Option<PathBuf>,
    #[command(flatten)]
    triangles: TriangleLimit,
    #[command(flatten)]
    recording: RecordingArgs,
}

impl SmokeArgs {
    pub fn ineffective(&self) -> Vec<Ineffective> {
        self.model.file.is_none().then_some(cli::CONFINE_WITHOUT_FILE).into_iter().collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Scenario {
    /// Load, animate, upload, draw and present
    Basic,
    /// Replace and add assets while the first frame is in flight
    PrepareTwice,
    /// Draw with materials that have no textures
    Untextured,
    /// Replace the presentation after every frame, keeping the assets
    Resize,
    /// Change the mesh, vertex layout, material and pipeline between draws
    MixedResources,
}

impl Scenario {
    fn frames(self) -> usize {
        match self {
            Self::Basic | Self::Untextured | Self::MixedResources => 3,
            // Enough to come back to the slot of a frame that used the old assets, and reuse it.
            Self::PrepareTwice => 4,
            Self::Resize => RESIZES.len() + 1,
        }
    }
}

pub fn run(args: &SmokeArgs, gpu: &Gpu) -> Result<()> {
    args.png.as_deref().map(output::check_folder).transpose()?;
    let name = flag_value(&args.scenario);
    let config = args.recording.renderer_config();
    let model = args.model.load()?;
    if let Some(path) = &args.png {
        Sources::of_model(args.model.file.as_deref(), &model).check_spared(path)?;
    }
    let mut posed = Posed::new(&model, &PoseArgs::default(), DefaultClip::First)?;
    let mut arena = DrawListArena::with_workers(config.workers.clone());
    args.triangles.check(&arena.freeze(&mut posed.content))?;
    let bounds = posed.hull_over_clip(&mut arena).bounds();
    ensure!(!bounds.is_empty(), "the model has nothing to draw; choose another");
    match args.scenario {
        Scenario::Untextured => content::remove_textures(&mut posed.content)?,
        Scenario::MixedResources => content::add_boxes(&mut posed.content, bounds, 24)?,
        _ => {}
    }
    let venue = if args.offscreen {
        Venue::Offscreen(EXTENT)
    } else {
        let (title, size) = (format!("fire smoke {name}"), window::size(EXTENT));
        Venue::Window(WindowOptions { title, size, present_mode: PresentModeFlag::Fifo })
    };

    let scenario = args.scenario;
    let mut smoke = Smoke { scenario, posed, arena, bounds, progress: Progress::default() };
    stage::run(gpu, venue, config, &mut smoke)?;
    let (summary, picture) = smoke
        .progress
        .result
        .context("the window was closed before the scenario ended; leave it open")?;
    if let Some(path) = &args.png {
        output::write_png(path, &picture)?;
    }
    terminal::print(format_args!("{name} passed: {}", terminal::escape(summary)))
}

struct Smoke {
    scenario: Scenario,
    posed: Posed,
    arena: DrawListArena,
    /// Around the model alone.
    bounds: Bounds,
    progress: Progress,
}

#[derive(Default)]
struct Progress {
    presented: usize,
    /// Whether the coming frame has been tried before, and so is already prepared.
    retrying: bool,
    /// The swapchain of the last presented frame.
    generation: u64,
    result: Option<(String, Picture)>,
}

impl Smoke {
    fn check_preparation(&self, done: Preparation) -> Result<()> {
        match (self.scenario, self.progress.presented) {
            (Scenario::Untextured, 0) => ensure!(
                done.meshes > 0 && done.textures == 0,
                "meshes and no textures should have been uploaded, not {done:?}"
            ),
            (Scenario::MixedResources, 0) => ensure!(
                done.meshes > 2 && done.textures > 1 && done.materials > 2,
                "several assets of each kind should have been uploaded, not {done:?}"
            ),
            (_, 0) => ensure!(done.meshes > 0, "the model should have been uploaded, not {done:?}"),
            (Scenario::PrepareTwice, 1) => ensure!(
                done.meshes > content::BOX_MESHES && done.textures > 0 && done.materials > 0,
                "the new and the replaced assets should have been uploaded, not {done:?}"
            ),
            // A clip may animate materials, but never meshes or textures.
            _ => ensure!(
                done.meshes == 0 && done.textures == 0,
                "unchanged assets were uploaded again: {done:?}"
            ),
        }
        Ok(())
    }

    /// Does what the scenario does between two frames.
    fn disturb(&mut self, stage: &mut Stage) -> Result<Next> {
        match (self.scenario, self.progress.presented) {
            (Scenario::PrepareTwice, 1) => {
                content::replace_assets(&mut self.posed.content)?;
                content::add_boxes(&mut self.posed.content, self.bounds, 6)?;
            }
            (Scenario::Resize, presented) => {
                let extent = RESIZES[presented - 1];
                let Some(window) = stage.window() else {
                    stage.resize(extent)?;
                    return Ok(Next::Now);
                };
                let pending = extent != stage.extent()
                    && window.request_inner_size(window::size(extent)).is_none();
                stage.renderer.recreate_presentation(stage.target)?;
                return Ok(if pending { Next::After(RESIZE_PATIENCE) } else { Next::Now });
            }
            _ => {}
        }
        Ok(Next::Now)
    }
}

impl Show for Smoke {
    fn frame(&mut self, stage: &mut Stage) -> Result<Next> {
        if !std::mem::replace(&mut self.progress.retrying, true) {
            self.posed.advance(STEP);
            let done = stage.renderer.prepare(&self.arena.freeze(&mut self.posed.content))?;
            self.check_preparation(done)?;
        }
        let Self { scenario, progress, .. } = self;
        let draws = self.arena.freeze(&mut self.posed.content);
        let seen = content::with_room_for_boxes(self.bounds);
        let view = fire_core::View::new(framing::camera(seen, stage.extent())?);
        let drawn = stage.draw(&draws, &view)?;
        if !stage.counts(&drawn)? {
            return Ok(Next::Now);
        }
        if let (Scenario::Resize, Some(now)) =
            (*scenario, stage.renderer.presentation(stage.target)?)
        {
            ensure!(now.generation > progress.generation, "the presentation was not replaced");
            progress.generation = now.generation;
        }
        progress.retrying = false;
        progress.presented += 1;
        if progress.presented < scenario.frames() {
            return self.disturb(stage);
        }

        let report = stage.renderer.report(stage.target)?;
        let presentation = stage.renderer.presentation(stage.target)?;
        let Extent { width, height } = presentation.map_or(stage.extent(), |now| now.extent);
        let summary = format!(
            "frames {}, size {width}x{height}, objects {}, draw calls {}, participants {}, on {}",
            progress.presented,
            report.visible_objects(),
            report.draws(),
            report.participants().len(),
            stage.renderer.info().device.name,
        );
        let picture = stage.picture(&draws, &view, stage.extent())?;
        ensure!(picture.extent() == stage.extent(), "the picture is not of the target's size");
        let (pixels, _) = picture.rgba8().as_chunks::<4>();
        ensure!(pixels.iter().any(|pixel| *pixel != pixels[0]), "the last frame is blank");
        progress.result = Some((summary, picture));
        Ok(Next::Exit)
    }
}
