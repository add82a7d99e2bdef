//! Windows for any test. A process can have only one event loop, so it runs on a thread of its own.

use fire_core::Extent;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, LazyLock};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop, EventLoopProxy};
use winit::platform::x11::EventLoopBuilderExtX11;
use winit::window::{Window, WindowId};

struct Opener;

impl ApplicationHandler<Sender<Window>> for Opener {
    fn user_event(&mut self, events: &ActiveEventLoop, reply: Sender<Window>) {
        let attributes = Window::default_attributes().with_inner_size(PhysicalSize::new(96, 64));
        reply.send(events.create_window(attributes.with_resizable(false)).unwrap()).unwrap();
    }

    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}
}

/// A new window of a fixed size. Panics if there is no display.
pub fn open_window() -> Arc<Window> {
    static EVENTS: LazyLock<EventLoopProxy<Sender<Window>>> = LazyLock::new(|| {
        let (reply, proxy) = channel();
        std::thread::spawn(move || {
            let events = EventLoop::with_user_event().with_x11().with_any_thread(true).build();
            let events = events.unwrap();
            reply.send(events.create_proxy()).unwrap();
            events.run_app(&mut Opener).unwrap();
        });
        proxy.recv().expect("there is an X display")
    });
    let (reply, window) = channel();
    EVENTS.send_event(reply).unwrap();
    Arc::new(window.recv().unwrap())
}

pub fn extent_of(window: &Window) -> Extent {
    let PhysicalSize { width, height } = window.inner_size();
    Extent::new(width, height)
}
