//! The window's own frame, which is nothing but egui's overlay.

use crate::stage::Stage;
use anyhow::Result;
use fire_core::{Camera, DrawListArena, SceneContent, View};
use std::sync::Arc;
use std::time::Duration;
use winit::window::Window;

pub struct Canvas {
    pub context: egui::Context,
    input: Option<egui_winit::State>,
    pub painter: fire_egui::Painter,
    view: View,
    nothing: SceneContent,
    arena: DrawListArena,
}

impl Canvas {
    pub fn new(context: egui::Context, camera: Camera) -> Self {
        let (painter, nothing, arena) = Default::default();
        Self { context, input: None, painter, view: View::direct(camera), nothing, arena }
    }

    pub fn input(&mut self, window: &Arc<Window>) -> &mut egui_winit::State {
        self.input.get_or_insert_with(|| {
            // Other threads wake the loop through egui, and must not keep the window open.
            let (weak, own_thread) = (Arc::downgrade(window), std::thread::current().id());
            self.context.set_request_repaint_callback(move |_| {
                if std::thread::current().id() != own_thread {
                    weak.upgrade().inspect(|window| window.request_redraw());
                }
            });
            let (context, scale) = (self.context.clone(), Some(window.scale_factor() as f32));
            egui_winit::State::new(context, egui::ViewportId::ROOT, window, scale, None, None)
        })
    }

    /// On Wayland the clipboard has a thread that uses the window's connection.
    pub fn disconnect(&mut self) {
        self.input = None;
    }

    pub fn copy(&mut self, text: String) {
        if let Some(input) = &mut self.input {
            input.set_clipboard_text(text);
        }
    }

    /// Lays the interface out, and returns how long egui can wait for its next frame.
    pub fn run(
        &mut self,
        window: &Arc<Window>,
        input: egui::RawInput,
        interface: impl FnMut(&mut egui::Ui),
    ) -> Duration {
        let mut output = self.context.run_ui(input, interface);
        self.painter.paint(&self.context, &mut output, &mut self.view.overlay);
        self.input(window).handle_platform_output(window, output.platform_output);
        output.viewport_output.values().map(|it| it.repaint_delay).min().unwrap_or(Duration::MAX)
    }

    /// Returns whether the frame reached the screen.
    pub fn draw(&mut self, stage: &mut Stage) -> Result<bool> {
        let draws = self.arena.freeze(&mut self.nothing);
        stage.renderer.prepare(&draws)?;
        Ok(stage.draw(&draws, &self.view)?.outcome.is_shown())
    }
}
