//! An animated model in your own winit window: `cargo run --example window [FILE]`.

use fire_backend_vulkan::{Renderer, TargetId, Vulkan};
use fire_core::{Bounds, DrawListArena, Extent, Orbit, Player, PresentMode, SceneContent, View};
use fire_examples::Result;
use std::{sync::Arc, time::Instant};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};
use winit::{application::ApplicationHandler, event::WindowEvent};

struct App {
    content: SceneContent,
    arena: DrawListArena,
    player: Option<Player>,
    bounds: Bounds,
    clock: Instant,
    screen: Option<(Arc<Window>, Renderer, TargetId)>,
}

impl App {
    fn draw(&mut self) -> Result {
        let Some((window, renderer, target)) = &mut self.screen else { return Ok(()) };
        let elapsed = std::mem::replace(&mut self.clock, Instant::now()).elapsed();
        self.player.iter_mut().for_each(|player| self.content.animate(player, elapsed));
        // This is all that resizing, minimising and a lost surface need.
        let size = Extent::new(window.inner_size().width, window.inner_size().height);
        renderer.resize(*target, size)?;
        let view = View::new(Orbit::framing(self.bounds, size).camera());
        window.pre_present_notify();
        renderer.draw_frame(*target, &self.arena.freeze(&mut self.content), &view)?;
        window.request_redraw();
        Ok(())
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let window = Arc::new(events.create_window(Window::default_attributes()).unwrap());
        let mut renderer = Renderer::new(Vulkan::new().unwrap()).unwrap();
        let (size, mode) = (Extent::default(), PresentMode::Fifo);
        let target = renderer.create_window_target(window.clone(), size, mode).unwrap();
        self.screen = Some((window, renderer, target));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::RedrawRequested => self.draw().unwrap(),
            WindowEvent::CloseRequested => events.exit(),
            _ => {}
        }
    }
}

fn main() -> Result {
    let (mut content, mut arena) = (SceneContent::new(), DrawListArena::new());
    let player = content.add_model(&fire_examples::model()?)?.clip(0).map(Player::new);
    let (bounds, clock) = (arena.freeze(&mut content).exact_bounds(), Instant::now());
    let mut app = App { content, arena, player, bounds, clock, screen: None };
    Ok(EventLoop::new()?.run_app(&mut app)?)
}
