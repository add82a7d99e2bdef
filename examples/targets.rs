//! One renderer for two windows and `thumbnail.png`: `cargo run --example targets [FILE]`.
//!
//! The model is uploaded once. Each target has its own size and camera, and either window can be
//! closed without the other.

use fire_backend_vulkan::{Renderer, TargetId, Vulkan};
use fire_core::glam::{Vec3, vec3};
use fire_core::{Bounds, Camera, DrawListArena, Extent, PresentMode, SceneContent, View};
use fire_examples::Result;
use std::collections::HashMap;
use std::sync::Arc;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

const FRONT: Vec3 = vec3(-0.4, -0.3, -1.0);
const BACK: Vec3 = vec3(0.6, -0.8, 1.0);

struct App {
    content: SceneContent,
    arena: DrawListArena,
    bounds: Bounds,
    renderer: Renderer,
    /// Each with the direction that it looks in.
    windows: HashMap<WindowId, (Arc<Window>, TargetId, Vec3)>,
}

impl App {
    fn draw(&mut self, target: TargetId, size: Extent, direction: Vec3) -> Result {
        let draws = self.arena.freeze(&mut self.content);
        let uploads = self.renderer.prepare(&draws)?;
        if uploads.changed {
            println!("uploaded {} bytes", uploads.bytes);
        }
        self.renderer.resize(target, size)?;
        let aspect_ratio = size.width.max(1) as f32 / size.height.max(1) as f32;
        let view = View::new(Camera::framing(self.bounds, direction, 0.7, aspect_ratio)?);
        self.renderer.draw_frame(target, &draws, &view)?;
        Ok(())
    }

    fn open(&mut self, events: &ActiveEventLoop, title: &str, direction: Vec3) -> Result {
        let attributes = Window::default_attributes().with_inner_size(LogicalSize::new(480, 360));
        let window = Arc::new(events.create_window(attributes.with_title(title))?);
        let (size, mode) = (Extent::default(), PresentMode::Fifo);
        let target = self.renderer.create_window_target(window.clone(), size, mode)?;
        self.windows.insert(window.id(), (window, target, direction));
        Ok(())
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.open(events, "Front", FRONT).unwrap();
        self.open(events, "Back", BACK).unwrap();
    }

    fn window_event(&mut self, events: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        let Some((window, target, direction)) = self.windows.get(&id).cloned() else { return };
        match event {
            WindowEvent::RedrawRequested => {
                let size = Extent::new(window.inner_size().width, window.inner_size().height);
                self.draw(target, size, direction).unwrap();
                window.request_redraw();
            }
            WindowEvent::CloseRequested => {
                // The target keeps its window open.
                self.renderer.destroy_target(target).unwrap();
                self.windows.remove(&id);
                if self.windows.is_empty() {
                    events.exit();
                }
            }
            _ => {}
        }
    }
}

fn main() -> Result {
    let (mut content, mut arena) = (SceneContent::new(), DrawListArena::new());
    content.add_model(&fire_examples::model()?)?;
    let bounds = arena.freeze(&mut content).exact_bounds();
    let renderer = Renderer::new(Vulkan::new()?)?;
    let mut app = App { content, arena, bounds, renderer, windows: HashMap::new() };

    let size = Extent::new(128, 128);
    let thumbnail = app.renderer.create_offscreen_target(size)?;
    app.draw(thumbnail, size, FRONT)?;
    app.renderer.read_pixels(thumbnail)?.save_png("thumbnail.png")?;

    Ok(EventLoop::new()?.run_app(&mut app)?)
}
