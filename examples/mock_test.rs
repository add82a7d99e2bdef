//! Testing your own render code with no GPU and no display. In your crate, each function that
//! `main` calls would be a `#[test]`.

use fire_backend_mock::{CallKind, Fault, Mock, MockWindow, Probe};
use fire_core::backend::Backend;
use fire_core::*;
use fire_examples::Result;

/// The code under test, generic over the backend. It gives up shadows when memory runs out.
struct Preview<B: Backend> {
    renderer: Renderer<B>,
    target: TargetId<B>,
    content: SceneContent,
    arena: DrawListArena,
    view: View,
}

impl<B: Backend> Preview<B> {
    fn new(device: B, window: impl Into<B::Window>, size: Extent) -> Result<Self> {
        let (mut content, mut arena) = (SceneContent::new(), DrawListArena::new());
        content.add_model(&fire_examples::cube()?)?;
        let orbit = Orbit::framing(arena.freeze(&mut content).exact_bounds(), size);
        let mut renderer = Renderer::new(device)?;
        let target = renderer.create_window_target(window, size, PresentMode::Fifo)?;
        Ok(Self { renderer, target, content, arena, view: View::new(orbit.camera()) })
    }

    fn draw(&mut self) -> Result<FrameOutcome> {
        let draws = self.arena.freeze(&mut self.content);
        match self.renderer.draw_frame(self.target, &draws, &self.view) {
            Err(Error::Device(DeviceError::OutOfMemory)) if self.view.shadows.is_some() => {
                self.view.shadows = None;
                self.draw()
            }
            outcome => Ok(outcome?),
        }
    }
}

fn preview_on_mock() -> Result<(Preview<Mock>, Probe, MockWindow)> {
    let (mock, window) = (Mock::new(), MockWindow::new(640, 480));
    let probe = mock.probe();
    Ok((Preview::new(mock, window.clone(), window.size())?, probe, window))
}

fn draws_in(pass: &str, probe: &Probe) -> usize {
    probe.last_frame().unwrap().draws().iter().filter(|draw| draw.pass == pass).count()
}

fn shadows_are_given_up_when_memory_runs_out() -> Result {
    let (mut preview, probe, _) = preview_on_mock()?;
    preview.draw()?;
    assert_eq!((draws_in("shadow", &probe), draws_in("forward", &probe)), (1, 1));

    probe.fail(CallKind::Submit, 0, Fault::OutOfMemory);
    assert_eq!(preview.draw()?, FrameOutcome::Presented);
    assert_eq!((draws_in("shadow", &probe), draws_in("forward", &probe)), (0, 1));

    // No rule of a driver was broken, and nothing leaked.
    drop(preview);
    probe.assert_clean();
    Ok(())
}

fn a_lost_surface_costs_one_frame() -> Result {
    let (mut preview, _, window) = preview_on_mock()?;
    preview.draw()?;
    window.lose_surface();
    assert_eq!(preview.draw()?, FrameOutcome::SurfaceLost);
    assert_eq!(preview.draw()?, FrameOutcome::Presented);
    Ok(())
}

fn main() -> Result {
    shadows_are_given_up_when_memory_runs_out()?;
    a_lost_surface_costs_one_frame()?;
    println!("both tests passed");
    Ok(())
}
