//! `fire [FILE]`: a model in a window.

use crate::gpu::Gpu;
use crate::look::{Look, LookArgs};
use crate::model::{DefaultClip, ModelArgs, PoseArgs, Posed};
use crate::stage::{self, Next, Show, Stage, Venue};
use crate::window::{PresentModeFlag, WindowOptions};
use crate::{framing, terminal};
use anyhow::Result;
use clap::{Args, value_parser};
use fire_core::{Bounds, DrawListArena, RendererConfig};
use std::time::Instant;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::keyboard::NamedKey;

#[derive(Debug, Args)]
pub struct ViewerArgs {
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    pose: PoseArgs,
    /// Leave after showing N frames
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    frames: Option<u64>,
    /// When a frame reaches the screen; fifo is used where the window lacks the mode
    #[arg(long, value_name = "MODE", default_value = "fifo")]
    present_mode: PresentModeFlag,
    #[command(flatten)]
    look: LookArgs,
}

pub fn run(args: &ViewerArgs, gpu: &Gpu) -> Result<()> {
    let look = args.look.load()?;
    let mut posed = Posed::new(&args.model.load()?, &args.pose, DefaultClip::First)?;
    let mut arena = DrawListArena::new();
    let bounds = posed.bounds_over_clip(&mut arena);
    let mut viewer =
        Viewer { look, posed, arena, bounds, last_frame: None, frames_left: args.frames };
    let title = match args.model.file.as_ref().and_then(|file| file.file_name()) {
        Some(name) => format!("{} - fire", terminal::escape(name.display())),
        None => "fire".to_owned(),
    };
    let size = LogicalSize::new(framing::SIZE.width, framing::SIZE.height).into();
    let window = WindowOptions { title, size, present_mode: args.present_mode };
    stage::run(gpu, Venue::Window(window), RendererConfig::default(), &mut viewer)
}

struct Viewer {
    look: Look,
    posed: Posed,
    arena: DrawListArena,
    bounds: Bounds,
    last_frame: Option<Instant>,
    frames_left: Option<u64>,
}

impl Show for Viewer {
    fn frame(&mut self, stage: &mut Stage) -> Result<Next> {
        let now = Instant::now();
        if let Some(last) = self.last_frame.replace(now) {
            self.posed.advance(now - last);
        }
        let draws = self.arena.freeze(&mut self.posed.content);
        stage.renderer.prepare(&draws)?;
        let view = self.look.view(framing::camera(self.bounds, stage.extent())?, self.bounds);
        let drawn = stage.draw(&draws, &view)?;
        Ok(match &mut self.frames_left {
            Some(left) => {
                *left -= u64::from(drawn.outcome.is_shown());
                if *left == 0 { Next::Exit } else { Next::Now }
            }
            None if self.posed.is_moving() => Next::Now,
            None => Next::Idle,
        })
    }

    fn event(&mut self, event: &WindowEvent) -> Option<Next> {
        // A synthetic press is a key that was already down when the window got the focus.
        let WindowEvent::KeyboardInput { event, is_synthetic: false, .. } = event else {
            return None;
        };
        (event.state.is_pressed() && event.logical_key == NamedKey::Escape).then_some(Next::Exit)
    }
}
