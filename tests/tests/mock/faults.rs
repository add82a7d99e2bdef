//! Every call fails once, in every way that it can.

use fire_backend_mock::*;
use fire_core::*;
use fire_tests::decode::assert_draws;
use fire_tests::model::ModelledScene;
use fire_tests::rig::{Rig, SIZE, StrictProbe, both_devices, serial_config, view_from};
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// A session in which one call is due to fail.
struct Script {
    probe: Probe,
    fault: Option<Fault>,
    failures: usize,
}

impl Script {
    /// Runs `step`, and again if the fault made it fail. `None` once the device is lost.
    fn attempt<T>(&mut self, mut step: impl FnMut() -> Result<T, Error>) -> Option<T> {
        let found = match catch_unwind(AssertUnwindSafe(&mut step)) {
            Ok(Ok(value)) => return Some(value),
            Ok(Err(Error::Device(DeviceError::OutOfMemory))) => Fault::OutOfMemory,
            Ok(Err(Error::Device(DeviceError::SurfaceLost))) => Fault::SurfaceLost,
            Ok(Err(Error::Device(DeviceError::DeviceLost))) => Fault::DeviceLost,
            Ok(Err(error)) => panic!("no fault explains: {error}"),
            Err(payload) if payload.is::<InjectedPanic>() => Fault::Panic,
            Err(payload) => std::panic::resume_unwind(payload),
        };
        self.failures += 1;
        assert_eq!((Some(found), self.failures), (self.fault, 1));
        (found != Fault::DeviceLost).then(|| self.attempt(step))?
    }

    fn create_renderer(
        &mut self,
        device: &MockConfig,
        plan: impl Fn(&Probe),
    ) -> Option<Renderer<Mock>> {
        let mut config = serial_config();
        (config.recording, config.gpu_timings) = (Recording::Participants(2), true);
        let mut mock = Some(Mock::with_config(device.clone()));
        self.probe = mock.as_ref().unwrap().probe();
        plan(&self.probe);
        // A renderer that cannot be made takes its device with it.
        let spare = || Mock::with_config(device.clone());
        self.attempt(|| Renderer::with_config(mock.take().unwrap_or_else(spare), config.clone()))
            .filter(|_| self.failures == 0)
    }

    /// Loads, draws, edits, resizes, loses the surface, reads back and shuts down.
    fn run(&mut self, mut renderer: Renderer<Mock>, scene: &mut ModelledScene) -> Option<()> {
        let window = MockWindow::new(SIZE.width, SIZE.height);
        let screen = self
            .attempt(|| renderer.create_window_target(window.clone(), SIZE, PresentMode::Fifo))?;
        let image = self.attempt(|| renderer.create_offscreen_target(SIZE))?;
        let (mut arena, mut view) =
            (DrawListArena::with_workers(Workers::new(1)), view_from(100.0));
        view.background = Background::srgb8([1, 2, 3]);
        let mut mode = DrawMode::Batched;
        for frame in 0..9 {
            match frame {
                2 => scene.edit_assets(),
                3 => scene.grow(70),
                4 => {
                    window.resize(20, 30);
                    self.attempt(|| renderer.resize(screen, window.size()))?;
                    self.attempt(|| renderer.resize(image, window.size()))?;
                }
                5 => window.lose_surface(),
                6 => mode = DrawMode::PerDraw,
                _ => {}
            }
            renderer.set_draw_mode(mode);
            let target = if frame < 7 { screen } else { image };
            let expected = scene.expected();
            let draws = arena.freeze(&mut scene.content);
            let mut skipped = 0;
            while !self.attempt(|| renderer.draw_frame(target, &draws, &view))?.is_shown() {
                skipped += 1;
                assert!(skipped <= 1 + usize::from(frame == 5), "frame {frame} is never shown");
            }
            assert_draws(&self.probe.last_frame().unwrap(), &expected, draws.assets(), mode);
        }
        let picture = self.attempt(|| renderer.read_pixels(image))?;
        assert_eq!(picture.pixel(19, 29), Some([1, 2, 3, 255]));
        self.attempt(|| renderer.destroy_target(image))
    }
}

fn scene() -> ModelledScene {
    let mut scene = ModelledScene::new(5);
    scene.grow(40);
    scene
}

/// Runs the script with one fault, or none, and returns the probe of its dropped device.
fn run_script(device: &MockConfig, planned: Option<(CallKind, usize, Fault)>) -> StrictProbe {
    let fault = planned.map(|(.., fault)| fault);
    let mut script = Script { probe: Mock::new().probe(), fault, failures: 0 };
    let plan =
        |probe: &Probe| planned.into_iter().for_each(|(kind, n, fault)| probe.fail(kind, n, fault));
    let mut scene = scene();
    let finished = script.create_renderer(device, plan).and_then(|it| script.run(it, &mut scene));
    if finished.is_none() {
        let mut rig = Rig::empty();
        let expected = scene.expected();
        (rig.content, rig.view) = (scene.content, view_from(100.0));
        assert_draws(&rig.show(), &expected, &rig.content.assets, DrawMode::Batched);
    }
    assert_eq!(script.probe.pending_faults(), 0);
    StrictProbe(script.probe)
}

/// Fails each call that can fail in this way, and checks that those include `kinds`.
fn sweep(fault: Fault, kinds: &[CallKind]) {
    let (mut reached, mut broken) = (BTreeSet::new(), Vec::new());
    for device in both_devices() {
        let clean = run_script(&device, None);
        for &kind in CallKind::ALL.iter().filter(|kind| kind.faults().contains(&fault)) {
            // The calls of a long run of draws and bindings are alike.
            let most = if fault == Fault::Panic { 12 } else { usize::MAX };
            for nth in 0..clean.count(kind).min(most) {
                reached.insert(kind);
                let run = || drop(run_script(&device, Some((kind, nth, fault))));
                broken.extend(catch_unwind(AssertUnwindSafe(run)).is_err().then_some((kind, nth)));
            }
        }
    }
    assert_eq!(broken, []);
    assert!(kinds.iter().all(|kind| reached.contains(kind)), "only {reached:?}");
}

fn kinds_with(fault: Fault) -> Vec<CallKind> {
    CallKind::ALL.iter().copied().filter(|kind| kind.faults().contains(&fault)).collect()
}

#[test]
fn every_call_runs_out_of_memory_once() {
    sweep(Fault::OutOfMemory, &kinds_with(Fault::OutOfMemory));
}

#[test]
fn every_call_loses_the_device_once() {
    sweep(Fault::DeviceLost, &kinds_with(Fault::DeviceLost));
}

#[test]
fn every_presentation_call_meets_each_of_its_faults_once() {
    for fault in [Fault::SurfaceLost, Fault::OutOfDate, Fault::Suboptimal, Fault::Timeout] {
        sweep(fault, &kinds_with(fault));
    }
}

#[test]
fn every_kind_of_recorder_call_panics() {
    use CallKind::*;
    sweep(Fault::Panic, &[BeginCommands, CopyBuffer, CopyFromImage, Blit, Execute, DrawIndirect]);
}

#[test]
fn a_lost_device_stays_lost_and_is_not_called_again() {
    let mut rig = Rig::triangle();
    rig.show();
    rig.probe.fail(CallKind::Submit, 0, Fault::DeviceLost);
    assert_fails!(rig.draw(), Error::Device(DeviceError::DeviceLost));
    rig.probe.clear();
    assert_fails!(rig.draw(), Error::Device(DeviceError::DeviceLost));
    assert_fails!(rig.renderer.wait_idle(), Error::Device(DeviceError::DeviceLost));
    assert_fails!(
        rig.renderer.create_offscreen_target(SIZE),
        Error::Device(DeviceError::DeviceLost)
    );
    assert_eq!(rig.probe.events(), []);
}
