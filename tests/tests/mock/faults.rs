//! Every call fails once, in every way that it can.

use fire_backend_mock::*;
use fire_core::*;
use fire_tests::decode::{forward_summary, summary};
use fire_tests::effort;
use fire_tests::rig::{Rig, SIZE, StrictProbe, both_devices};
use fire_tests::tour::{self, Host, Look};
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// A tour in which one call is due to fail.
struct Run {
    probe: StrictProbe,
    window: MockWindow,
    fault: Option<Fault>,
    keeps_shadows: bool,
    failures: usize,
    /// Whether the fault came before the renderer's drop, which has nobody to tell.
    could_be_told: bool,
    /// The summary of each complete frame.
    frames: Vec<Vec<String>>,
}

impl Host for Run {
    type Backend = Mock;

    fn window(&self) -> (MockWindow, Extent) {
        (self.window.clone(), self.window.size())
    }

    fn disturb_window(&mut self) -> Extent {
        self.window.lose_surface();
        self.window.resize(20, 30);
        self.window.size()
    }

    fn attempt<T>(&mut self, mut step: impl FnMut() -> Result<Option<T>, Error>) -> Option<T> {
        // The surface that the tour loses costs one try, and the fault another.
        for _ in 0..3 {
            let result = catch_unwind(AssertUnwindSafe(&mut step));
            self.could_be_told = self.probe.pending_faults() == 0;
            let found = match result {
                Ok(Ok(Some(value))) => return Some(value),
                Ok(Ok(None)) => continue,
                Ok(Err(Error::Device(DeviceError::OutOfMemory))) => Fault::OutOfMemory,
                Ok(Err(Error::Device(DeviceError::SurfaceLost))) => Fault::SurfaceLost,
                Ok(Err(Error::Device(DeviceError::DeviceLost))) => Fault::DeviceLost,
                Ok(Err(error)) => panic!("no fault explains: {error}"),
                Err(payload) if payload.is::<InjectedPanic>() => Fault::Panic,
                Err(payload) => std::panic::resume_unwind(payload),
            };
            self.failures += 1;
            assert_eq!((Some(found), self.failures), (self.fault, 1));
            if found == Fault::DeviceLost {
                return None;
            }
        }
        panic!("a step never succeeds");
    }

    fn takes_turns(&self) -> bool {
        true
    }

    fn shown(&mut self) {
        let summary = if self.keeps_shadows { forward_summary } else { summary };
        self.frames.push(summary(&self.probe.last_frame().unwrap()));
    }
}

impl Run {
    /// Returns once the device has been dropped.
    fn new(device: &MockConfig, look: Look, planned: Option<(CallKind, usize, Fault)>) -> Self {
        Self::keeping_shadows(false, device, look, planned)
    }

    /// Which maps are kept depends on the frames that failed, so only without can all draws be compared.
    fn keeping_shadows(
        keeps_shadows: bool,
        device: &MockConfig,
        look: Look,
        planned: Option<(CallKind, usize, Fault)>,
    ) -> Self {
        let mut config = tour::config();
        config.kept_shadow_bytes *= u64::from(keeps_shadows);
        let mock = Mock::with_config(device.clone());
        let (probe, window) = (StrictProbe(mock.probe()), MockWindow::new(SIZE.width, SIZE.height));
        planned.into_iter().for_each(|(kind, nth, fault)| probe.fail(kind, nth, fault));
        let fault = planned.map(|(.., fault)| fault);
        let mut run = Self {
            probe,
            window,
            fault,
            keeps_shadows,
            failures: 0,
            could_be_told: false,
            frames: Vec::new(),
        };

        // A renderer that cannot be made takes its device with it.
        let (mut mock, mut content) = (Some(mock), look.content());
        let mut create =
            || mock.take().map(|it| Renderer::with_config(it, config.clone())).transpose();
        let renderer = run.attempt(|| create().map(Some)).flatten();
        if renderer.and_then(|it| tour::run(&mut run, it, look, &mut content)).is_none() {
            assert_eq!(run.failures, 1);
            let mut rig = Rig::empty();
            (rig.content, rig.view) = (content, look.view());
            assert!(rig.show().draws().len() >= 4, "a new renderer draws the same assets");
        }
        // The other faults are the window's, which a frame reports as its outcome.
        let is_error = matches!(fault, Some(Fault::OutOfMemory | Fault::DeviceLost | Fault::Panic));
        let is_untold = run.failures == 0 && is_error && run.could_be_told;
        assert!(!is_untold || run.lacked_an_atlas_to_keep(), "the fault went untold");
        assert!(!run.window.has_surface());
        run
    }

    /// A frame does without one, and draws its maps again.
    fn lacked_an_atlas_to_keep(&self) -> bool {
        let events = self.probe.events();
        let since = events
            .iter()
            .rev()
            .skip_while(|it| it.outcome != Outcome::Failed(DeviceError::OutOfMemory));
        let mut made = since.skip_while(|it| matches!(it.call, Call::CreateView(_)));
        self.keeps_shadows
            && made.next().is_some_and(
                |it| matches!(&it.call, Call::CreateImage(desc) if desc.label == "shadow maps"),
            )
    }
}

/// Fails each call that can fail in this way, and checks that those include `kinds`. Of the many
/// calls of one kind, an ordinary run takes some that are evenly spread.
fn sweep(fault: Fault, kinds: &[CallKind]) {
    let (mut reached, mut broken, mut runs) = (BTreeSet::new(), Vec::new(), 0);
    let [desktop, minimal] = both_devices();
    let most = |quick| effort(if fault == Fault::Panic { 3 } else { quick }, usize::MAX);
    for (device, look, keeps_shadows, most) in [
        (&desktop, Look::Full, false, most(12)),
        (&minimal, Look::Full, false, most(3)),
        (&minimal, Look::Full, true, most(3)),
        (&desktop, Look::Plain, false, most(usize::MAX)),
        (&minimal, Look::Plain, false, most(usize::MAX)),
        (&MockConfig::server(), Look::Full, false, most(2)),
        (&MockConfig::server(), Look::Plain, false, most(6)),
    ] {
        let tour = |planned| Run::keeping_shadows(keeps_shadows, device, look, planned);
        let clean = tour(None);
        for &kind in CallKind::ALL.iter().filter(|kind| kind.faults().contains(&fault)) {
            let count = clean.probe.count(kind);
            // Among thousands of draws and bindings, neighbours unwind through the same code.
            let most = if fault == Fault::Panic { most.min(40) } else { most };
            for nth in (0..count).rev().step_by(count.div_ceil(most).max(1)) {
                let check = || {
                    let run = tour(Some((kind, nth, fault)));
                    let is_cut_short = fault == Fault::DeviceLost || run.frames.is_empty();
                    assert!(is_cut_short || run.frames.len() == clean.frames.len());
                    assert!(clean.frames.starts_with(&run.frames), "a frame differs");
                    // How many calls streaming takes depends on when its assets arrive.
                    let has_failed = run.probe.pending_faults() == 0;
                    assert!(has_failed || device.background_queue);
                    has_failed
                };
                runs += 1;
                match catch_unwind(AssertUnwindSafe(check)) {
                    Ok(has_failed) => reached.extend(has_failed.then_some(kind)),
                    Err(_) => broken.push((look, device.background_queue, kind, nth)),
                }
                assert!(broken.len() < 10, "{broken:?}");
            }
        }
    }
    println!("{runs} tours with {fault:?}");
    assert_eq!(broken, []);
    assert!(kinds.iter().all(|kind| reached.contains(kind)), "only {reached:?}");
}

fn kinds_with(fault: Fault) -> Vec<CallKind> {
    CallKind::ALL.iter().copied().filter(|kind| kind.faults().contains(&fault)).collect()
}

#[test]
fn the_full_tour_takes_in_every_pass_and_the_upload_thread() {
    let run = Run::new(&MockConfig::default(), Look::Full, None);
    let submissions = run.probe.submissions();
    let passes = submissions.iter().flat_map(|it| it.passes().map(|pass| pass.label));
    let expected = "backdrop bloom caps clear count_layers forward ground merge occlusion outline outputs \
        overlay overlay_blend peel prefilter scene_color shadow show sky square store_effect tone_map \
        transparent viewport";
    assert_eq!(BTreeSet::from_iter(passes), expected.split(' ').collect());
    let copies = run.probe.events_of(CallKind::CopyToImage);
    assert!(copies.iter().any(|event| event.thread != std::thread::current().id()));
}

#[test]
fn on_a_server_it_takes_in_compute_batches_and_exchanges() {
    let run = Run::new(&MockConfig::server(), Look::Full, None);
    let submits = run.probe.events_of(CallKind::Submit).into_iter().map(|event| event.call);
    let turns = submits.filter(|call| matches!(call, Call::Submit(it) if it.handshake.is_some()));
    assert_eq!(turns.count(), 3);
    let pipelines = format!("{:?}", run.probe.events_of(CallKind::CreateComputePipeline));
    assert!(["shade_batch", "place_worlds"].iter().all(|name| pipelines.contains(name)));
}

#[test]
fn every_call_runs_out_of_memory_once() {
    sweep(Fault::OutOfMemory, &kinds_with(Fault::OutOfMemory));
}

#[test]
fn a_frame_does_without_a_second_atlas_that_does_not_fit() {
    let [_, device] = both_devices();
    let tour = |planned| Run::keeping_shadows(true, &device, Look::Full, planned);
    let clean = tour(None);
    let images = clean.probe.events_of(CallKind::CreateImage).into_iter().enumerate();
    let atlases = images.filter(
        |(_, it)| matches!(&it.call, Call::CreateImage(desc) if desc.label == "shadow maps"),
    );
    let runs = atlases.map(|(nth, _)| tour(Some((CallKind::CreateImage, nth, Fault::OutOfMemory))));
    let undisturbed: Vec<_> = runs.filter(|run| run.failures == 0).collect();
    assert!(!undisturbed.is_empty() && undisturbed.iter().all(|run| run.frames == clean.frames));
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
    sweep(Fault::Panic, &kinds_with(Fault::Panic));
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
