//! The window and its event loop, which decide when a show draws and never what.

use crate::gpu::Gpu;
use crate::stage::{Next, Show, Stage};
use anyhow::{Context, Result, anyhow, bail};
use clap::ValueEnum;
use fire_core::backend::PresentMode;
use fire_core::{Extent, FrameOutcome, RendererConfig};
use std::ops::Range;
use std::panic;
use std::sync::Arc;
use std::time::{Duration, Instant};
use winit::application::ApplicationHandler;
use winit::dpi::{PhysicalSize, Size};
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

/// No event says for sure that a window is no longer minimised, so a hidden one is looked at again.
const HIDDEN_RECHECK: Duration = Duration::from_millis(250);

/// A driver that presents on a thread of its own, as Mesa does, shares the connection to the X
/// server. It can take an event off the socket just as the loop goes to sleep, and nothing wakes the
/// loop for that one. So after a frame the queue is looked at again, at pauses that double.
const PAUSES_AFTER_A_FRAME: Range<Duration> = Duration::from_millis(8)..Duration::from_secs(4);

pub struct WindowOptions {
    pub title: String,
    pub size: Size,
    pub present_mode: PresentModeFlag,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum PresentModeFlag {
    Fifo,
    Mailbox,
    Immediate,
}

impl From<PresentModeFlag> for PresentMode {
    fn from(flag: PresentModeFlag) -> Self {
        match flag {
            PresentModeFlag::Fifo => Self::Fifo,
            PresentModeFlag::Mailbox => Self::Mailbox,
            PresentModeFlag::Immediate => Self::Immediate,
        }
    }
}

pub fn extent(size: PhysicalSize<u32>) -> Extent {
    Extent::new(size.width, size.height)
}

pub fn size(extent: Extent) -> Size {
    PhysicalSize::new(extent.width, extent.height).into()
}

/// Opens a window, and runs `show` in it until either ends. The renderer is gone on return.
pub fn run(
    gpu: &Gpu,
    options: WindowOptions,
    config: RendererConfig,
    show: &mut dyn Show,
) -> Result<()> {
    let event_loop = connect()?;
    let mut host = Host {
        gpu,
        options,
        config,
        show,
        stage: None,
        occluded: false,
        drawn_at: None,
        redraw_at: None,
        ended: None,
    };
    let looped = event_loop.run_app(&mut host);
    host.ended.unwrap_or(Ok(()))?;
    looped.context("the connection to the display was lost")
}

fn connect() -> Result<EventLoop<()>> {
    // winit panics where libxkbcommon is missing, as it is on a minimal system.
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(|cause| log::debug!("{cause}")));
    let attempt = panic::catch_unwind(EventLoop::new);
    panic::set_hook(usual_hook);
    let Ok(connected) = attempt else {
        bail!(
            "the window libraries could not be started; install them (on Debian and Ubuntu, the \
             package libxkbcommon-x11-0), or draw to a file with `fire render -o OUT.png`"
        )
    };
    connected.map_err(|cause| {
        log::debug!("{cause}");
        anyhow!(
            "no display could be opened; set DISPLAY or WAYLAND_DISPLAY to a running one and \
             install the window libraries (scripts/demo does), or draw to a file with \
             `fire render -o OUT.png`"
        )
    })
}

struct Host<'a> {
    gpu: &'a Gpu,
    options: WindowOptions,
    config: RendererConfig,
    show: &'a mut dyn Show,
    stage: Option<Stage>,
    occluded: bool,
    drawn_at: Option<Instant>,
    redraw_at: Option<Instant>,
    /// Events still arrive after the loop is told to exit.
    ended: Option<Result<()>>,
}

impl Host<'_> {
    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<Next> {
        let WindowOptions { title, size, present_mode } = &self.options;
        let attributes = Window::default_attributes().with_title(title).with_inner_size(*size);
        let window = event_loop.create_window(attributes).context("cannot open a window")?;
        let (mode, config) = ((*present_mode).into(), self.config.clone());
        self.stage = Some(Stage::in_window(self.gpu, Arc::new(window), mode, config)?);
        Ok(Next::Now)
    }

    fn redraw(&mut self) -> Result<Next> {
        let Some(stage) = &mut self.stage else { return Ok(Next::Idle) };
        let Some(window) = stage.window() else { return Ok(Next::Idle) };
        if self.occluded {
            return Ok(Next::Idle);
        }
        if window.is_minimized() == Some(true) {
            return Ok(Next::After(HIDDEN_RECHECK));
        }
        // Asked now, since a resize event may already be stale.
        stage.resize(extent(window.inner_size()))?;
        if stage.extent().is_empty() {
            return Ok(Next::Idle);
        }
        let next = self.show.frame(stage)?;
        self.drawn_at = Some(Instant::now());
        Ok(match (next, stage.take_outcome()) {
            (Next::Exit, _) | (_, None | Some(FrameOutcome::Presented)) => next,
            (_, Some(FrameOutcome::ZeroSize)) => Next::After(HIDDEN_RECHECK),
            // Even a show at rest must be drawn again when its frame was lost.
            (_, Some(_)) => Next::Now,
        })
    }

    fn schedule(&mut self, event_loop: &ActiveEventLoop, next: Result<Next>) {
        self.redraw_at = None;
        match next {
            Ok(Next::Idle) => {}
            Ok(Next::Now) => {
                if let Some(window) = self.stage.as_ref().and_then(Stage::window) {
                    window.request_redraw();
                }
            }
            Ok(Next::After(delay)) => self.redraw_at = Some(Instant::now() + delay),
            Ok(Next::Exit) | Err(_) => {
                self.ended = Some(next.map(drop));
                event_loop.exit();
            }
        }
    }
}

impl ApplicationHandler for Host<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.stage.is_none() && self.ended.is_none() {
            let next = self.open(event_loop);
            self.schedule(event_loop, next);
        }
    }

    fn new_events(&mut self, event_loop: &ActiveEventLoop, _: StartCause) {
        if self.redraw_at.is_some_and(|at| at <= Instant::now()) {
            self.schedule(event_loop, Ok(Next::Now));
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if self.ended.is_some() {
            return;
        }
        let window = self.stage.as_ref().and_then(Stage::window);
        let wanted = window.and_then(|window| self.show.event(window, &event));
        let next = match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => Ok(Next::Exit),
            WindowEvent::RedrawRequested => self.redraw(),
            WindowEvent::Resized(_) => Ok(Next::Now),
            WindowEvent::Occluded(occluded) => {
                self.occluded = occluded;
                Ok(Next::Now)
            }
            _ => match wanted {
                Some(next) => Ok(next),
                None => return,
            },
        };
        self.schedule(event_loop, next);
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let pause = self.drawn_at.map(|at| at.elapsed().max(PAUSES_AFTER_A_FRAME.start));
        let pause = pause.filter(|pause| PAUSES_AFTER_A_FRAME.contains(pause));
        let wake_at = pause.map(|pause| Instant::now() + pause).into_iter().chain(self.redraw_at);
        event_loop
            .set_control_flow(wake_at.min().map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go before the connection to the display does.
        self.show.disconnect();
        self.stage = None;
    }
}
