//! An egui interface drawn through the overlay, with the scene in a viewport that never leaves the
//! GPU: `cargo run --example editor [FILE]`.

use fire_backend_vulkan::{Renderer, TargetId, Vulkan};
use fire_core::glam::vec2;
use fire_core::{DrawListArena, Extent, Orbit, OverlayTexture, PresentMode, Sampler};
use fire_core::{SceneContent, View};
use fire_examples::Result;
use std::sync::Arc;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};
use winit::{application::ApplicationHandler, event::WindowEvent};

struct Editor {
    content: SceneContent,
    arena: DrawListArena,
    orbit: Orbit,
    exposure: f32,
    input: egui_winit::State,
    painter: fire_egui::Painter,
    window: Arc<Window>,
    renderer: Renderer,
    screen: TargetId,
    viewport: TargetId,
    viewport_texture: egui::TextureId,
    /// The window's own frame has an overlay and no scene.
    nothing: SceneContent,
}

impl Editor {
    fn open(events: &ActiveEventLoop) -> Result<Self> {
        let (mut content, mut arena, mut painter): (
            SceneContent,
            DrawListArena,
            fire_egui::Painter,
        ) = Default::default();
        content.add_model(&fire_examples::model()?)?;
        let size = Extent::new(600, 600);
        let orbit = Orbit::framing(&arena.freeze(&mut content).hull(), size);

        let window = Arc::new(events.create_window(Window::default_attributes())?);
        let mut renderer = Renderer::new(Vulkan::new()?)?;
        let screen = renderer.create_window_target(window.clone(), size, PresentMode::Fifo)?;
        let viewport = renderer.create_offscreen_target(size)?;
        let texture = OverlayTexture::new(renderer.target_texture(viewport)?, Sampler::default());
        let (root, scale) = (egui::ViewportId::ROOT, Some(window.scale_factor() as f32));
        Ok(Self {
            content,
            arena,
            orbit,
            exposure: 1.0,
            input: egui_winit::State::new(Default::default(), root, &window, scale, None, None),
            viewport_texture: painter.add_texture(texture),
            painter,
            window,
            renderer,
            screen,
            viewport,
            nothing: SceneContent::new(),
        })
    }

    /// Lays the interface out, and returns the viewport's size in pixels.
    fn interface(&mut self, ui: &mut egui::Ui) -> Extent {
        egui::Panel::left("settings").show(ui, |ui| {
            ui.heading("Exposure");
            ui.add(egui::Slider::new(&mut self.exposure, 0.1..=4.0));
        });
        let (size, scale) = (ui.available_size(), ui.pixels_per_point());
        let image = egui::Image::new((self.viewport_texture, size)).sense(egui::Sense::drag());
        let drag = ui.add(image).drag_delta() * scale;
        let pixels = Extent::new((size.x * scale) as u32, (size.y * scale) as u32);
        self.orbit.turn(vec2(drag.x, drag.y), pixels);
        pixels
    }

    fn draw(&mut self) -> Result {
        let (context, mut pixels) = (self.input.egui_ctx().clone(), Extent::default());
        let input = self.input.take_egui_input(&self.window);
        let mut output = context.run_ui(input, |ui| pixels = self.interface(ui));

        let mut view = View::new(self.orbit.camera());
        view.exposure = self.exposure;
        self.renderer.resize(self.viewport, pixels)?;
        self.renderer.draw_frame(self.viewport, &self.arena.freeze(&mut self.content), &view)?;

        let mut view = View::direct(self.orbit.camera());
        self.painter.paint(&context, &mut output, &mut view.overlay);
        self.input.handle_platform_output(&self.window, output.platform_output);
        let size = self.window.inner_size();
        self.renderer.resize(self.screen, Extent::new(size.width, size.height))?;
        self.renderer.draw_frame(self.screen, &self.arena.freeze(&mut self.nothing), &view)?;
        self.window.request_redraw();
        Ok(())
    }
}

struct App(Option<Editor>);

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.0 = Some(Editor::open(events).unwrap());
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(editor) = &mut self.0 else { return };
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::RedrawRequested => editor.draw().unwrap(),
            event => _ = editor.input.on_window_event(&editor.window, &event),
        }
    }
}

fn main() -> Result {
    Ok(EventLoop::new()?.run_app(&mut App(None))?)
}
