//! Seeded random use of the whole renderer, checked against a naive model of the scene.

use crate::frame::{ENDINGS, abandon};
use fire_backend_mock::{Fault, ImageOrder, Latency, MockConfig};
use fire_core::*;
use fire_tests::decode::assert_draws;
use fire_tests::model::ModelledScene;
use fire_tests::rig::{Rig, SIZE, both_devices, view_from};

struct Session {
    rig: Rig,
    scenes: [ModelledScene; 2],
    targets: [TargetId<fire_backend_mock::Mock>; 2],
    mode: DrawMode,
    rng: fastrand::Rng,
}

impl Session {
    fn new(seed: u64, mut device: MockConfig, threads: usize) -> Self {
        (device.latency, device.image_order) = (Latency::Random(seed), ImageOrder::Random(seed));
        let mut config = RendererConfig::default();
        (config.workers, config.gpu_timings) = (Workers::new(threads), true);
        let mut rig = Rig::with(device, config);
        rig.view = view_from(1000.0);
        let targets = [rig.target, rig.renderer.create_offscreen_target(SIZE).unwrap()];
        let scenes = [seed, !seed].map(ModelledScene::new);
        Self { rig, scenes, targets, mode: DrawMode::Batched, rng: fastrand::Rng::with_seed(seed) }
    }

    fn set_mode(&mut self, mode: DrawMode) {
        self.mode = mode;
        self.rig.renderer.set_draw_mode(mode);
    }

    /// Returns whether the frame was shown.
    fn draw(&mut self, scene: usize, target: usize) -> Result<bool, Error> {
        let (Rig { renderer, arena, view, probe, .. }, scene) =
            (&mut self.rig, &mut self.scenes[scene]);
        probe.clear();
        let prepare = |_| renderer.prepare(&arena.freeze(&mut scene.content));
        let complete = (0..100).map(prepare).find(|done| !matches!(done, Ok(it) if it.waiting > 0));
        complete.expect("streamed assets arrive")?;
        let outcome =
            renderer.draw_frame(self.targets[target], &arena.freeze(&mut scene.content), view)?;
        if outcome.is_shown() {
            assert_draws(
                &probe.last_frame().unwrap(),
                &scene.expected(),
                &scene.content.assets,
                self.mode,
            );
        }
        Ok(outcome.is_shown())
    }

    fn step(&mut self) -> Result<(), Error> {
        let (rig, rng) = (&mut self.rig, &mut self.rng);
        // Mostly the first of each, so that runs of like frames occur.
        let [scene, target] = [(); 2].map(|()| usize::from(rng.u8(..5) == 0));
        let (id, size) = (self.targets[target], Extent::new(rng.u32(..9) * 8, rng.u32(8..40)));
        match rng.u8(..30) {
            0..=7 => self.scenes[scene].edit(rng.usize(..30)),
            8 => self.scenes[scene].edit_assets(),
            9 => _ = rig.arena.freeze(&mut self.scenes[scene].content),
            10 => {
                let mode = if rng.bool() { DrawMode::Batched } else { DrawMode::PerDraw };
                self.set_mode(mode);
            }
            11 => rig.renderer.set_recording(match rng.usize(..6) {
                0 => Recording::Automatic,
                1 => Recording::DirectPrimary,
                count => Recording::Participants(count),
            })?,
            12 => {
                rig.window.resize(size.width, size.height);
                rig.renderer.resize(id, size)?;
            }
            13 => match rng.u8(..4) {
                0 => rig.window.lose_surface(),
                1 => rig.window.set_extra_images(rng.u32(..3)),
                2 => rig.window.set_swapchain_sets_size(rng.bool()),
                _ => rig.renderer.wait_idle()?,
            },
            14 | 15 => {
                use Fault::*;
                let fault = rng.choice([OutOfDate, Suboptimal, Timeout, SurfaceLost, OutOfMemory]);
                rig.probe.fail_any(rng.usize(..4), fault.unwrap());
                rig.probe.fail_any(rng.usize(..40), OutOfMemory);
            }
            16..=18 => {
                let draws = rig.arena.freeze(&mut self.scenes[scene].content);
                rig.renderer.prepare(&draws)?;
                let frame = rig.renderer.begin_frame(id, &draws, &rig.view)?;
                abandon(frame, rng.usize(..4), rng.choice(ENDINGS).unwrap())?;
            }
            19 => _ = rig.renderer.read_pixels(self.targets[1])?,
            _ => _ = self.draw(scene, target)?,
        }
        Ok(())
    }
}

#[test]
fn random_sessions_with_faults_draw_what_the_model_says() {
    for seed in 0..fire_tests::effort(120, 2000) {
        let device = both_devices()[seed as usize % 2].clone();
        let mut session = Session::new(seed, device, 1 + seed as usize % 3);
        if seed % 5 < 2 {
            session.rig.renderer.set_uploads(Uploads::stream(1)).unwrap();
        }
        for step in 0..200 {
            match session.step() {
                Ok(()) | Err(Error::InvalidState(StateError::NothingDrawn)) => {}
                Err(Error::Device(DeviceError::OutOfMemory | DeviceError::SurfaceLost)) => {}
                Err(error) => panic!("seed {seed}, step {step}: {error}"),
            }
            assert_eq!(session.rig.probe.violations(), [], "seed {seed}, step {step}");
        }
        session.rig.probe.cancel_faults();
        session.rig.resize(9, 9);
        assert!((0..3).any(|_| session.draw(0, 0).unwrap()), "seed {seed} never draws again");
    }
}

#[test]
fn large_scenes_on_four_threads_draw_what_the_model_says() {
    for (seed, device) in (0..).zip(both_devices()) {
        let mut session = Session::new(seed, device, 4);
        session.scenes[0].grow(30_000);
        for mode in [DrawMode::Batched, DrawMode::PerDraw, DrawMode::Batched] {
            session.set_mode(mode);
            assert!(session.draw(0, 0).unwrap());
            session.scenes[0].edit(200);
            session.scenes[0].edit_assets();
            assert!(session.draw(0, 0).unwrap());
            session.scenes[0].move_roots();
        }
    }
}
