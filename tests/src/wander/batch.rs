//! A batch of views, with careless worlds and cameras.

use super::Wanderer;
use fire_core::backend::Backend;
use fire_core::*;

impl<B: Backend> Wanderer<B> {
    /// Draws one on a target of its own, and removes whatever in the scene it refuses.
    pub(super) fn draw_batch(&mut self, content: usize) {
        let extent = self.dice.extent(4096);
        let target = match self.renderer.create_batch_target(extent) {
            Ok(target) => target,
            Err(Error::Device(DeviceError::Unsupported(_)) | Error::InvalidInput(_)) => return,
            Err(error) => panic!("a target for batches of {extent:?}: {error}"),
        };
        if let Some(batch) = self.random_batch(content) {
            self.draw_or_refuse((target, extent), content, &batch);
        }
        self.renderer.destroy_target(target).unwrap();
    }

    fn random_batch(&mut self, content: usize) -> Option<ViewBatch> {
        let Self { dice, contents, view, .. } = self;
        let (scene, count) = (&contents.both[content].scene, dice.pick(&[1, 2, 2, 3, 0]));
        let mut bodies: Vec<_> = scene.nodes().filter(|_| dice.one_in(4)).collect();
        bodies.extend(dice.one_in(8).then(|| contents.any_node(dice)));
        let mut worlds = Worlds::new(scene, bodies, count).ok()?;
        if let (true, Some(pose)) = (dice.bool(), worlds.poses_mut().last_mut()) {
            *pose = Pose::new(dice.vector(), dice.rotation());
        }
        if let (true, Some(tint)) = (dice.one_in(4), worlds.tints_mut().first_mut()) {
            *tint = dice.vector();
        }
        worlds.visible_mut().fill_with(|| !dice.one_in(4));
        let cameras = (0..dice.pick(&[1, 2, 3, 5, 0])).map(|_| {
            let mut camera = BatchCamera::new(dice.usize(..count.max(1)), view.camera);
            camera.body = dice.one_in(4).then(|| dice.pick(&[0, 1, usize::MAX]));
            camera
        });
        let mut batch = ViewBatch::of_worlds(worlds, cameras);
        (0..dice.u8(..3)).for_each(|_| dice.disturb(&mut batch.look));
        Some(batch)
    }

    fn draw_or_refuse(
        &mut self,
        (target, extent): (TargetId<B>, Extent),
        content: usize,
        batch: &ViewBatch,
    ) {
        use InputError::*;
        for _ in 0..1000 {
            let draws = self.arena.freeze(&mut self.contents.both[content]);
            match self.renderer.draw_batch(target, &draws, batch) {
                Ok(FrameOutcome::Presented) => {
                    let ticket = self.renderer.request_pictures(target).unwrap();
                    let pictures = self.renderer.wait_pictures(&ticket).unwrap();
                    assert_eq!(pictures.depth().is_some(), batch.look.outputs.depth);
                    self.batches += 1;
                    return;
                }
                Ok(outcome) => return assert_eq!(outcome, FrameOutcome::ZeroSize),
                Err(Error::InvalidInput(NotInBatches(_))) => {
                    if !self.contents.keep_what_batches_draw(content) {
                        return;
                    }
                }
                Err(Error::InvalidInput(
                    InvalidBatch(_) | InvalidView(_) | UnknownWorld(_) | InvalidBody { .. },
                )) => return,
                // A pixel takes at most 64 bytes of a buffer, whose range is at least 128 MiB.
                Err(Error::InvalidInput(TooLarge { .. }))
                    if extent.width as usize * extent.height as usize * batch.cameras.len()
                        > 1 << 21 =>
                {
                    return;
                }
                Err(Error::InvalidInput(error)) => self.contents.correct(content, &error),
                Err(error) => panic!("drawing a batch: {error}"),
            }
        }
        panic!("no correction makes the content drawable");
    }
}
