//! Orbiting and picking: `cargo run --example picking [FILE]`.
//!
//! Drag to turn, drag with the right button to pan, and scroll to zoom to the pointer. The triangle
//! under the pointer is outlined, and a click prints it and orbits about that point. A drag with
//! Shift prints the nodes in its rectangle. O switches the projection, and X, Y and Z look from
//! those axes. It draws only when something changed.

use fire_backend_vulkan::{Renderer, TargetId, Vulkan};
use fire_core::glam::{Vec2, Vec3, vec2, vec3};
use fire_core::{Containment, Hit, PickOptions, SceneContent, View};
use fire_core::{DebugLines, DrawListArena, Extent, FrameOutcome, Orbit, PresentMode};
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
    shift: bool,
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
        let (marker, pointer, held, shift) = (DebugLines::new(), Vec2::ZERO, None, false);
        Ok(Self { content, arena, orbit, marker, pointer, held, shift, window, renderer, target })
    }

    fn handle(&mut self, event: WindowEvent) -> Result {
        let size = size_of(&self.window);
        match event {
            WindowEvent::CursorMoved { position, .. } => {
                let now = vec2(position.x as f32, position.y as f32);
                let moved = now - std::mem::replace(&mut self.pointer, now);
                match self.held {
                    Some(_) if self.shift => return Ok(()),
                    Some((MouseButton::Left, _)) => self.orbit.turn(moved, size),
                    Some(_) => self.orbit.pan(moved, size),
                    None => self.hover(size)?,
                }
            }
            WindowEvent::MouseWheel { delta, .. } => {
                let factor = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => 1.1_f32.powf(lines),
                    MouseScrollDelta::PixelDelta(pixels) => 1.005_f32.powf(pixels.y as f32),
                };
                self.orbit.zoom_at(factor, self.pointer, size);
            }
            WindowEvent::ModifiersChanged(keys) => self.shift = keys.state().shift_key(),
            WindowEvent::KeyboardInput { event, .. } if event.state.is_pressed() => {
                match event.logical_key.to_text() {
                    Some("o") => self.orbit.set_orthographic(!self.orbit.is_orthographic()),
                    Some("x") => self.orbit.view_from(Vec3::X),
                    Some("y") => self.orbit.view_from(Vec3::Y),
                    Some("z") => self.orbit.view_from(Vec3::Z),
                    _ => return Ok(()),
                }
            }
            WindowEvent::MouseInput { state, button, .. } if state.is_pressed() => {
                self.held = Some((button, self.pointer));
            }
            WindowEvent::MouseInput { .. } => match self.held.take() {
                Some((_, start)) if start.distance(self.pointer) < 3.0 => self.click(size)?,
                Some((_, start)) if self.shift => self.select(start, size)?,
                _ => {}
            },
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

    fn pick(&mut self, size: Extent) -> Option<Hit> {
        self.arena.freeze(&mut self.content).pick(&self.orbit.camera(), size, self.pointer)
    }

    fn hover(&mut self, size: Extent) -> Result {
        if let Some(hit) = self.pick(size)
            && let Some(pixel) = self.orbit.camera().pixel_size(size, hit.position)
        {
            let cyan = vec3(0.0, 1.0, 1.0);
            let [a, b, c] = hit.corners.map(|corner| corner + hit.normal * pixel);
            self.marker.line(a, b, cyan).line(b, c, cyan).line(c, a, cyan);
            self.marker.line(hit.position, hit.position + hit.normal * 40.0 * pixel, cyan);
        }
        Ok(self.marker.show(&mut self.content)?)
    }

    fn click(&mut self, size: Extent) -> Result {
        if let Some(Hit { node, triangle, position, uv, .. }) = self.pick(size) {
            let name = self.content.scene.name(node)?.unwrap_or_default();
            println!("picked {name:?} at {position:.2}: triangle {triangle}, UV {uv:.2?}");
            self.orbit.pivot_on(position);
        }
        Ok(())
    }

    /// As in CAD programs, a drag to the right takes only what it encloses.
    fn select(&mut self, start: Vec2, size: Extent) -> Result {
        let rule =
            if start.x < self.pointer.x { Containment::Inside } else { Containment::Touching };
        let (draws, camera) = (self.arena.freeze(&mut self.content), self.orbit.camera());
        for node in
            draws.pick_rectangle(&camera, size, [start, self.pointer], rule, &PickOptions::new())
        {
            println!("selected {:?}", draws.scene().name(node)?.unwrap_or_default());
        }
        Ok(())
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
