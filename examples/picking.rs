//! Orbiting and picking: `cargo run --example picking [FILE]`.
//!
//! Drag to turn, drag with the right button to pan, and scroll to zoom. A click prints the node
//! under the pointer, and marks the point with debug lines. It draws only when something changed.

use fire_backend_vulkan::{Renderer, TargetId, Vulkan};
use fire_core::glam::{Vec2, vec2, vec3};
use fire_core::{DebugLines, DrawListArena, Extent, FrameOutcome, Orbit, PresentMode};
use fire_core::{SceneContent, View};
use fire_examples::Result;
use std::sync::Arc;
use winit::application::ApplicationHandler;
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

struct Editor {
    content: SceneContent,
    arena: DrawListArena,
    orbit: Orbit,
    marker: DebugLines,
    pointer: Vec2,
    /// The button that is down, and where it went down.
    held: Option<(MouseButton, Vec2)>,
    window: Arc<Window>,
    renderer: Renderer,
    target: TargetId,
}

fn size_of(window: &Window) -> Extent {
    Extent::new(window.inner_size().width, window.inner_size().height)
}

impl Editor {
    fn open(events: &ActiveEventLoop) -> Result<Self> {
        let (mut content, mut arena) = (SceneContent::new(), DrawListArena::new());
        content.add_model(&fire_examples::model()?)?;
        let window = Arc::new(events.create_window(Window::default_attributes())?);
        let size = size_of(&window);
        let orbit = Orbit::framing(arena.freeze(&mut content).exact_bounds(), size);
        let mut renderer = Renderer::new(Vulkan::new()?)?;
        let target = renderer.create_window_target(window.clone(), size, PresentMode::Fifo)?;
        let (marker, pointer, held) = (DebugLines::new(), Vec2::ZERO, None);
        Ok(Self { content, arena, orbit, marker, pointer, held, window, renderer, target })
    }

    fn handle(&mut self, event: WindowEvent) -> Result {
        let size = size_of(&self.window);
        match event {
            WindowEvent::CursorMoved { position, .. } => {
                let now = vec2(position.x as f32, position.y as f32);
                let moved = now - std::mem::replace(&mut self.pointer, now);
                match self.held {
                    Some((MouseButton::Left, _)) => self.orbit.turn(moved, size),
                    Some(_) => self.orbit.pan(moved, size),
                    None => return Ok(()),
                }
            }
            WindowEvent::MouseWheel { delta, .. } => self.orbit.zoom(match delta {
                MouseScrollDelta::LineDelta(_, lines) => 1.1_f32.powf(lines),
                MouseScrollDelta::PixelDelta(pixels) => 1.005_f32.powf(pixels.y as f32),
            }),
            WindowEvent::MouseInput { state, button, .. } if state.is_pressed() => {
                self.held = Some((button, self.pointer));
            }
            WindowEvent::MouseInput { .. } => {
                if self.held.take().is_some_and(|(_, start)| start.distance(self.pointer) < 3.0) {
                    self.select(size)?;
                }
            }
            WindowEvent::RedrawRequested => {
                self.renderer.resize(self.target, size)?;
                let draws = self.arena.freeze(&mut self.content);
                let view = View::new(self.orbit.camera());
                let outcome = self.renderer.draw_frame(self.target, &draws, &view)?;
                // Any other frame did not reach the window as it should, so ask for another.
                if matches!(outcome, FrameOutcome::Presented | FrameOutcome::ZeroSize) {
                    return Ok(());
                }
            }
            WindowEvent::Resized(_) => {}
            _ => return Ok(()),
        }
        self.window.request_redraw();
        Ok(())
    }

    fn select(&mut self, size: Extent) -> Result {
        let draws = self.arena.freeze(&mut self.content);
        if let Some(hit) = draws.pick(&self.orbit.camera(), size, self.pointer) {
            let name = draws.scene().name(hit.node)?.unwrap_or_default();
            println!("picked {name:?} at {:.2}", hit.position);
            let (radius, cyan) = (hit.distance / 30.0, vec3(0.0, 1.0, 1.0));
            let lifted = hit.position + hit.normal * radius / 20.0;
            self.marker.circle(lifted, hit.normal, radius, cyan);
            self.marker.line(lifted, lifted + hit.normal * 3.0 * radius, cyan);
        }
        Ok(self.marker.show(&mut self.content)?)
    }
}

struct App(Option<Editor>);

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.0 = Some(Editor::open(events).unwrap());
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.0) {
            (WindowEvent::CloseRequested, _) => events.exit(),
            (event, Some(editor)) => editor.handle(event).unwrap(),
            (_, None) => {}
        }
    }
}

fn main() -> Result {
    Ok(EventLoop::new()?.run_app(&mut App(None))?)
}
