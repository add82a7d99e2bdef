//! `fire [FILE]...`: models in a window.
//!
//! The model is drawn into an offscreen target, which the interface shows as a texture. So the
//! panel hides none of it, and a frame in which only the interface changes draws no scene.

mod axis;
mod browser;
mod camera;
mod canvas;
mod controls;
mod document;
mod files;
mod gizmo;
mod grid;
mod info;
mod inspector;
mod interface;
mod keys;
mod material;
mod notices;
mod panel;
mod picker;
mod picture;
mod playlist;
mod screenshot;
mod settings;
mod source;
#[cfg(test)]
mod tests;
mod theme;
mod thumbnails;
mod timeline;
mod times;
mod tree;
mod viewport;
mod watch;
mod widgets;

use crate::cli::Ineffective;
use crate::gpu::Gpu;
use crate::look::LookArgs;
use crate::model::{LoadArgs, PoseArgs};
use crate::render::CameraArgs;
use crate::stage::{self, Next, Show, Stage, Venue};
use crate::triangles::TriangleLimit;
use crate::window::{PresentModeFlag, WindowOptions};
use crate::{cli, framing, terminal};
use anyhow::{Context, Result};
use browser::{Browser, Outcome};
use camera::Lens;
use canvas::Canvas;
use clap::{Args, value_parser};
use document::Document;
use files::Files;
use fire_core::{DeviceError, Error, RendererConfig};
use interface::Interface;
use keys::Action;
use notices::Notices;
use picture::Picture;
use settings::{BACKDROPS, Settings, VIEWS, cycled};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::window::{Fullscreen, Window};

#[derive(Debug, Args)]
#[command(mut_arg("elevation", |flag| {
    flag.value_name("DEGREES").help("How far it is above the horizon [default: 19.3]")
}))]
pub struct ViewerArgs {
    /// .gltf or .glb files, or folders of them; N shows the next [default: the built-in cube]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    loading: LoadArgs,
    #[command(flatten)]
    pose: PoseArgs,
    /// Start with only the picture; P brings the panel back
    #[arg(long)]
    no_panel: bool,
    /// Start with a grid under the model; G takes it away
    #[arg(long)]
    grid: bool,
    /// Leave after showing N frames of the model
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    frames: Option<u64>,
    /// When a frame reaches the screen; fifo is used where the window lacks the mode
    #[arg(long, value_name = "MODE", default_value = "fifo")]
    present_mode: PresentModeFlag,
    #[command(flatten)]
    triangles: TriangleLimit,
    #[command(flatten)]
    camera: CameraArgs,
    #[command(flatten)]
    look: LookArgs,
}

impl ViewerArgs {
    pub fn ineffective(&self) -> Vec<Ineffective> {
        let more = [self.pose.ineffective(), self.camera.ineffective()];
        self.look.ineffective().into_iter().chain(more.into_iter().flatten()).collect()
    }
}

pub fn run(args: &ViewerArgs, gpu: &Gpu) -> Result<()> {
    if args.camera.has_elevation_range() {
        cli::wrong_usage("a range for '--elevation' needs 'fire render --views'");
    }
    let context = egui::Context::default();
    theme::apply(&context);
    let camera = framing::camera(Default::default(), framing::SIZE)?;
    let mut viewer = Viewer {
        settings: Settings::new(&args.look, camera)?,
        look: args.look.clone(),
        files: Files::open(args, &context)?,
        document: None,
        interface: Interface::new(!args.no_panel, Lens::of(&args.camera)),
        notices: Notices::default(),
        canvas: Canvas::new(context, camera),
        picture: None,
        browser: None,
        frames_left: args.frames,
    };
    viewer.settings.choices.grid = args.grid;
    viewer.settings.effect.iter().for_each(|effect| viewer.files.watch_effect(*effect));
    let panel = if args.no_panel { 0 } else { panel::WIDTH as u32 };
    let window = WindowOptions {
        title: title(viewer.files.playlist.current().map(PathBuf::as_path)),
        size: LogicalSize::new(framing::SIZE.width + panel, framing::SIZE.height).into(),
        present_mode: args.present_mode,
    };
    let mut config = RendererConfig::default();
    config.gpu_timings = true;
    stage::run(gpu, Venue::Window(window), config, &mut viewer)
}

fn title(file: Option<&Path>) -> String {
    file.map_or("fire".into(), |file| format!("{} - fire", short_name(file)))
}

fn short_name(file: &Path) -> String {
    terminal::escape(file.file_name().unwrap_or(file.as_os_str()).display())
}

struct Viewer {
    look: LookArgs,
    files: Files,
    /// Absent until the first model has arrived.
    document: Option<Document>,
    settings: Settings,
    interface: Interface,
    notices: Notices,
    canvas: Canvas,
    picture: Option<Picture>,
    browser: Option<Browser>,
    frames_left: Option<u64>,
}

impl Show for Viewer {
    fn frame(&mut self, stage: &mut Stage) -> Result<Next> {
        let window = stage.window().context("the viewer needs a window")?.clone();
        let mut input = self.canvas.input(&window).take_egui_input(&window);
        let picture = match &mut self.picture {
            Some(picture) => picture,
            none => {
                self.look.check_samples(&stage.renderer.info().device);
                none.insert(Picture::new(&mut stage.renderer, &mut self.canvas.painter)?)
            }
        };

        if !input.dropped_files.is_empty() {
            self.files.drop_in(input.dropped_files.drain(..).map(|file| file.path().into()));
        }
        self.files.follow_environment(&mut self.settings);
        self.files.follow_effect(&mut self.settings);
        if let Some(mut new) = self.files.next_document(&mut stage.renderer)? {
            let old = self.document.take().filter(|old| old.file == new.file);
            old.iter().try_for_each(|old| new.carry_over(old))?;
            let old = old.filter(|old| old.scene_index == new.scene_index);
            old.iter().for_each(|_| self.notices.say("Reloaded".into()));
            self.interface.take_in(&new, old.as_ref());
            window.set_title(&title(new.file.as_deref()));
            self.document = Some(new);
            picture.outdate();
        }
        self.document.iter_mut().for_each(Document::advance);

        let mut actions = keys::pressed(&self.canvas.context, &input);
        actions.retain(|_| self.browser.is_none());
        let delay = self.canvas.run(&window, input, |ui| {
            let shown = (self.document.as_mut(), &mut self.settings);
            self.interface.show(ui, shown, (&self.files.playlist, picture.texture), &mut actions);
            self.notices.show(ui, self.interface.viewport.rect, &mut self.files);
            if let Some(outcome) = self.browser.as_mut().and_then(|it| it.show(ui.ctx())) {
                self.browser = None;
                if let Outcome::Open(path) = outcome {
                    self.files.drop_in([path]);
                }
                ui.request_repaint();
            }
        });

        let delay = delay.min(self.files.due_in());

        let mut busy = self.draw_picture(stage)?;
        if let Some(document) = &self.document {
            let thumbnails = &mut self.interface.panel.inspector.thumbnails;
            busy |= thumbnails.update(&mut self.canvas.painter, document.assets());
        }
        let shown = self.canvas.draw(stage)? && self.document.is_some();

        let mut next = match delay {
            _ if busy || !actions.is_empty() || delay.is_zero() => Next::Now,
            Duration::MAX => Next::Idle,
            delay => Next::After(delay),
        };
        if let (Some(left), true) = (&mut self.frames_left, shown) {
            *left -= 1;
            next = if *left == 0 { Next::Exit } else { Next::Now };
        }
        for action in actions {
            next = self.perform(action, stage)?.unwrap_or(next);
        }
        Ok(next)
    }

    fn event(&mut self, window: &Arc<Window>, event: &WindowEvent) -> Option<Next> {
        self.canvas.input(window).on_window_event(window, event).repaint.then_some(Next::Now)
    }

    fn disconnect(&mut self) {
        self.canvas.disconnect();
    }
}

impl Viewer {
    /// Returns whether the next frame will draw it too.
    fn draw_picture(&mut self, stage: &mut Stage) -> Result<bool> {
        let (Some(picture), Some(document)) = (&mut self.picture, &mut self.document) else {
            return Ok(false);
        };
        let (renderer, times) = (&mut stage.renderer, &mut self.interface.panel.times);
        if self.frames_left.is_some() {
            picture.outdate();
        }
        // The device's times of a frame are collected when its slot is next used.
        let repeats = if times.open { renderer.info().frame_slots } else { 0 };
        let sight = self.interface.viewport.sight(document);
        document.outline_selection();
        let grid = document.grid();
        document.set_grid(self.settings.choices.grid.then_some(sight.up))?;
        document.dim_grid(self.settings.grid_brightness());
        // The caption has been laid out already.
        let has_new_grid = grid != document.grid();
        match picture.draw(renderer, (document, &self.settings), sight, repeats) {
            Ok(None) => Ok(document.is_moving()),
            Ok(Some(left)) => {
                // An effect's faults are known once its frame has finished, and the next may never come.
                if self.settings.effect.is_some() && !document.is_moving() {
                    renderer.wait_idle()?;
                }
                let faults = renderer.report(picture.target)?.shader_faults();
                self.notices.drawing_error = faults.first().map(terminal::escape);
                times.note(renderer.report(picture.target)?, left == 0);
                Ok(times.open || has_new_grid || document.is_moving())
            }
            // Another size, setting or file may well work.
            Err(
                error @ (Error::InvalidInput(_)
                | Error::Device(
                    DeviceError::OutOfMemory | DeviceError::AllocationTooLarge { .. },
                )),
            ) if self.frames_left.is_none() => {
                let message = Some(format!("cannot draw the model: {error}"));
                Ok(std::mem::replace(&mut self.notices.drawing_error, message).is_none())
            }
            Err(error) => Err(error.into()),
        }
    }

    fn perform(&mut self, action: Action, stage: &mut Stage) -> Result<Option<Next>> {
        let (interface, choices) = (&mut self.interface, &mut self.settings.choices);
        match (action, &mut self.document) {
            (Action::Leave, _) if interface.help => interface.help = false,
            (Action::Leave, Some(document)) if interface.panel.tree.is_searching() => {
                interface.panel.tree.search("", document);
            }
            (Action::Leave, _) => return Ok(Some(Next::Exit)),
            (Action::Help, _) => interface.help ^= true,
            (Action::Panel, _) => interface.is_shown ^= true,
            (Action::Fullscreen, _) => {
                if let Some(window) = stage.window() {
                    let whole = window.fullscreen().is_none();
                    window.set_fullscreen(whole.then_some(Fullscreen::Borderless(None)));
                }
            }
            (Action::Open, document) => {
                self.browser =
                    Some(Browser::new(document.as_ref().and_then(|it| it.file.as_deref())));
            }
            (Action::Reload, _) => self.files.reload(),
            (Action::File(index), _) => self.files.go_to(index),
            (Action::NextFile(steps), _) => {
                self.files.playlist.after(steps).into_iter().for_each(|it| self.files.go_to(it));
            }
            (Action::Show(view), _) => choices.debug_view = view,
            (Action::NextView(steps), _) => {
                choices.debug_view = cycled(&VIEWS, choices.debug_view, steps)
            }
            (Action::NextBackdrop(steps), _) => {
                choices.backdrop = cycled(&BACKDROPS, choices.backdrop, steps)
            }
            (Action::Wireframe, _) => choices.wireframe ^= true,
            (Action::Grid, _) => choices.grid ^= true,
            (Action::Lights, _) => choices.lights ^= true,
            (Action::Section, _) => choices.is_cut ^= true,
            (Action::Gizmo, _) => self.settings.gizmo ^= true,
            (Action::Search, _) => {
                (interface.is_shown, interface.panel.tab) = (true, panel::Tab::Nodes);
                interface.panel.tree.wants_focus = true;
            }
            (_, None) => {}
            (Action::Frame, Some(document)) => interface.viewport.frame(document),
            (Action::Home, Some(document)) => interface.viewport.go_home(document),
            (Action::NextCamera, Some(document)) => document.next_camera(),
            (Action::ViewFrom(axis, behind), Some(document)) => {
                interface.viewport.view_from(document, axis, behind)
            }
            (Action::Orthographic, Some(document)) => {
                interface.viewport.toggle_orthographic(document)
            }
            (Action::PrintView, Some(document)) => {
                let flags = interface.viewport.flags(document);
                terminal::print(&flags)?;
                self.canvas.copy(flags);
                self.notices.say("Printed and copied the view's flags".into());
            }
            (Action::Hide, Some(document)) => {
                if let Some(node) = document.selected {
                    document.set_visible([(node, document.scene().is_visible(node) != Ok(true))]);
                }
            }
            (Action::Isolate(node), Some(document)) => document.isolate(node),
            (Action::ToggleIsolation, Some(document)) => {
                document.isolate(document.selected.filter(|_| document.isolated().is_none()));
            }
            (Action::Play, Some(document)) => document.playing ^= true,
            (Action::Step(frames), Some(document)) => document.step(frames),
            (Action::Clip(clip), Some(document)) => document.set_clip(clip),
            (Action::Variant(variant), Some(document)) => document.set_variant(variant)?,
            (Action::Scene(scene), Some(document)) => self.files.place_scene(document, scene),
            (Action::Screenshot, Some(document)) => {
                if let Some(picture) = &mut self.picture {
                    let sight = interface.viewport.sight(document);
                    let read = picture.read(&mut stage.renderer, (document, &self.settings), sight);
                    let save = |it| screenshot::save(&it, document.file.as_deref());
                    match read.map_err(Into::into).and_then(save) {
                        Ok(file) => self.notices.say(format!("Saved {}", short_name(&file))),
                        Err(error) => {
                            self.notices.error =
                                Some(terminal::escape(terminal::with_causes(&error)))
                        }
                    }
                }
            }
        }
        Ok(None)
    }
}
