//! Seeded random calls of the whole public API, on any backend, with whatever a careless caller
//! might pass: stale and foreign ids, NaNs, infinities, and sizes from zero to the largest.
//!
//! Each call must succeed or be refused, as the ids and numbers that it was given decide.

mod batch;
mod content;
mod values;

use crate::tour::Look;
use content::Contents;
use fire_core::backend::Backend;
use fire_core::*;
use values::Dice;

/// A renderer, and all that has been made for it.
pub struct Wanderer<B: Backend> {
    /// The renderer.
    pub renderer: Renderer<B>,
    /// Freezes the content.
    pub arena: DrawListArena,
    /// What the next frame looks through.
    pub view: View,
    /// What the renderer was last told.
    pub mode: DrawMode,
    /// How many batches have been drawn.
    pub batches: usize,
    contents: Contents,
    /// With the size of each that is this renderer's and offscreen. The first is never destroyed.
    targets: Vec<(TargetId<B>, Standing)>,
    /// Those whose last size was past the limit both ways.
    huge_windows: Vec<TargetId<B>>,
    /// Each with the size that it asked for. They outlive their targets.
    tickets: Vec<(Readback, Extent)>,
    dice: Dice,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Standing {
    Offscreen(Extent),
    Window,
    Unknown,
}

/// A complete offscreen frame, which any other renderer should draw alike.
#[derive(Clone, Copy, Debug)]
pub struct Drawn {
    /// Its size.
    pub extent: Extent,
    /// For [`Wanderer::content`].
    pub content: usize,
}

impl<B: Backend> Wanderer<B> {
    /// `windows` are targets of `renderer`, and `foreign` is another renderer's.
    pub fn new(
        seed: u64,
        mut renderer: Renderer<B>,
        windows: &[TargetId<B>],
        foreign: TargetId<B>,
    ) -> Self {
        let size = Extent::new(24, 16);
        let first = renderer.create_offscreen_target(size).unwrap();
        let mut targets = vec![(first, Standing::Offscreen(size)), (foreign, Standing::Unknown)];
        targets.extend(windows.iter().map(|&window| (window, Standing::Window)));
        let (arena, view) = (DrawListArena::new(), Look::Full.view());
        let (contents, dice) = (Contents::new(), Dice::new(seed));
        Self {
            renderer,
            arena,
            view,
            mode: DrawMode::Batched,
            batches: 0,
            contents,
            targets,
            huge_windows: Vec::new(),
            tickets: Vec::new(),
            dice,
        }
    }

    /// One of the two contents.
    pub fn content(&mut self, index: usize) -> &mut SceneContent {
        &mut self.contents.both[index]
    }

    /// Makes one random call, or a few that belong together.
    pub fn step(&mut self) -> Option<Drawn> {
        let content = usize::from(self.dice.one_in(5));
        let target = if self.dice.one_in(2) { 0 } else { self.dice.usize(..self.targets.len()) };
        match self.dice.u8(..24) {
            0..=8 => self.contents.edit(content, &mut self.dice),
            9..=11 => self.dice.disturb(&mut self.view),
            12 => self.configure(content),
            13 | 14 => self.use_target(target),
            20 => self.pick(content),
            21 if self.dice.bool() => self.show_target(content, target),
            22 => self.draw_batch(content),
            23 => self.use_ticket(target),
            _ => return self.draw(content, target),
        }
        None
    }

    /// Draws content that has nothing to do with the calls so far, and reads it back.
    pub fn finish(mut self) -> Picture {
        self.renderer.set_uploads(Uploads::Wait).unwrap();
        self.renderer.set_draw_mode(DrawMode::Batched);
        draw_afresh(&mut self.renderer, self.targets[0].0)
    }

    fn pick(&mut self, content: usize) {
        let draws = self.arena.freeze(&mut self.contents.both[content]);
        let (extent, pixel) = (self.dice.extent(4096), self.dice.pixel());
        if let Some(hit) = draws.pick(&self.view.camera, extent, pixel) {
            assert!(hit.drawable_index < draws.scene().drawables(hit.node).unwrap().count());
            assert!(hit.position.is_finite() && hit.normal.is_finite(), "{hit:?}");
        }
    }

    /// Asks for a rectangle, or reads or drops an earlier ticket.
    fn use_ticket(&mut self, target: usize) {
        let Self { renderer, dice, tickets, .. } = self;
        let (id, standing) = self.targets[target];
        let rect = Rect { x: dice.pick(&[0, 3, u32::MAX]), y: 0, extent: dice.extent(4096) };
        match (renderer.request_rect(id, rect), standing) {
            (Ok(ticket), Standing::Offscreen(size)) => {
                assert!(rect.x + rect.extent.width <= size.width);
                assert!(rect.extent.height <= size.height);
                tickets.push((ticket, rect.extent));
            }
            (Err(Error::InvalidInput(_) | Error::InvalidState(StateError::NothingDrawn)), _) => {}
            (other, _) => panic!("asking {standing:?} for {rect:?}: {other:?}"),
        }
        if !tickets.is_empty() && dice.bool() {
            let (ticket, extent) = tickets.swap_remove(dice.usize(..tickets.len()));
            renderer.poll_pixels(&ticket).unwrap();
            if dice.bool() {
                assert_eq!(renderer.wait_pixels(&ticket).unwrap().extent(), extent);
            }
        }
    }

    /// Uses a target as a texture, in the overlay or in a material.
    fn show_target(&mut self, content: usize, target: usize) {
        let (id, standing) = self.targets[target];
        let texture = self.renderer.target_texture(id);
        assert_eq!(texture.is_ok(), matches!(standing, Standing::Offscreen(_)));
        match texture {
            Ok(texture) if self.dice.bool() => {
                self.contents.paint(content, texture, &mut self.dice)
            }
            texture => self.dice.add_triangle(&mut self.view.overlay, texture.ok()),
        }
    }

    fn configure(&mut self, content: usize) {
        let Self { renderer, dice, .. } = self;
        match dice.u8(..9) {
            0 | 1 => {
                self.mode = dice.pick(&[DrawMode::Batched, DrawMode::PerDraw]);
                renderer.set_draw_mode(self.mode);
            }
            2 | 3 => {
                let count = dice.pick(&[0, 1, 3, Workers::MAX_THREADS, 65, usize::MAX]);
                let result = renderer.set_recording(Recording::Participants(count));
                assert_eq!(result.is_ok(), (1..=Workers::MAX_THREADS).contains(&count));
            }
            4 => {
                let recording = dice.pick(&[Recording::Automatic, Recording::DirectPrimary]);
                renderer.set_recording(recording).unwrap();
            }
            5 => renderer.set_uploads(Uploads::Wait).unwrap(),
            6 => {
                let bytes_per_frame = dice.pick(&[0, 1, u64::MAX]);
                renderer.set_uploads(Uploads::stream(bytes_per_frame)).unwrap();
            }
            7 => _ = renderer.release_cpu_copies(&mut self.contents.both[content].assets),
            _ => renderer.wait_idle().unwrap(),
        }
    }

    fn use_target(&mut self, index: usize) {
        let Self { renderer, dice, targets, huge_windows, .. } = self;
        let (id, standing) = targets[index];
        let limit = renderer.info().device.max_image_side;
        let extent = dice.extent(limit);
        let (fits, is_known) =
            (extent.width.max(extent.height) <= limit, standing != Standing::Unknown);
        match dice.u8(..8) {
            0 => {
                let created = renderer.create_offscreen_target(extent);
                assert_eq!(created.is_ok(), fits);
                targets.extend(created.map(|id| (id, Standing::Offscreen(extent))));
            }
            1 if index > 0 => {
                assert_eq!(renderer.destroy_target(id).is_ok(), is_known);
                targets[index].1 = Standing::Unknown;
            }
            1..=3 => {
                let allowed = is_known && (fits || standing == Standing::Window);
                assert_eq!(renderer.resize(id, extent).is_ok(), allowed);
                if allowed && standing != Standing::Window {
                    targets[index].1 = Standing::Offscreen(extent);
                }
                huge_windows.retain(|window| *window != id);
                if standing == Standing::Window && extent.width.min(extent.height) > limit {
                    huge_windows.push(id);
                }
            }
            4 => {
                let mode = dice.pick(&[PresentMode::Fifo, PresentMode::Immediate]);
                let results =
                    [renderer.set_present_mode(id, mode), renderer.recreate_presentation(id)];
                assert_eq!(results.map(|it| it.is_ok()), [standing == Standing::Window; 2]);
            }
            5 => {
                assert_eq!(renderer.wait_for_slot(id).is_ok(), is_known);
                assert_eq!(renderer.presentation(id).is_ok(), is_known);
                assert_eq!(renderer.report(id).map(FrameReport::active).is_ok(), is_known);
            }
            _ => match (renderer.read_pixels(id), standing) {
                (Ok(picture), _) => assert_eq!(Standing::Offscreen(picture.extent()), standing),
                (Err(Error::InvalidState(StateError::NothingDrawn)), Standing::Offscreen(_))
                | (Err(Error::InvalidInput(InputError::NotOffscreen)), Standing::Window)
                | (Err(Error::InvalidInput(InputError::UnknownTarget)), Standing::Unknown) => {}
                (Err(error), _) => panic!("reading {standing:?}: {error}"),
            },
        }
    }

    /// Draws, and corrects whatever each refusal names until there is none.
    fn draw(&mut self, content: usize, target: usize) -> Option<Drawn> {
        let (id, standing) = self.targets[target];
        let steps = self.dice.usize(..12);
        for _ in 0..1000 {
            let draws = self.arena.freeze(&mut self.contents.both[content]);
            match frame(&mut self.renderer, id, (&draws, &self.view), steps) {
                Ok(is_complete) => {
                    assert_ne!(standing, Standing::Unknown);
                    let Standing::Offscreen(extent) = standing else { return None };
                    assert!(!(is_complete && extent.is_empty()));
                    return is_complete.then_some(Drawn { extent, content });
                }
                Err(Error::InvalidInput(InputError::UnknownTarget)) => {
                    assert_eq!(standing, Standing::Unknown);
                    return None;
                }
                Err(Error::InvalidInput(InputError::InvalidView(_))) => {
                    self.view = Look::Full.view();
                }
                Err(Error::InvalidInput(error)) => self.contents.correct(content, &error),
                // A surface that takes its size from the caller was given the largest square.
                Err(Error::Device(
                    DeviceError::OutOfMemory | DeviceError::AllocationTooLarge { .. },
                )) if self.huge_windows.contains(&id) => {
                    self.huge_windows.retain(|window| *window != id);
                    self.renderer.resize(id, Extent::new(19, 19)).unwrap();
                }
                // A user's shader can be beyond the least of devices.
                Err(Error::Device(DeviceError::Unsupported(what)))
                    if what.contains("9 storage") || what.contains("`paint`") =>
                {
                    self.contents.keep_what_batches_draw(content);
                }
                Err(error) => panic!("drawing to {standing:?}: {error}"),
            }
        }
        panic!("no correction makes the content drawable");
    }
}

/// Takes so many steps of a frame, or all of them. Returns whether it was shown with all its assets.
fn frame<B: Backend>(
    renderer: &mut Renderer<B>,
    target: TargetId<B>,
    (draws, view): (&DrawList<'_>, &View),
    steps: usize,
) -> Result<bool, Error> {
    renderer.prepare(draws)?;
    let is_complete = renderer.waiting_nodes(draws)?.is_empty();
    let frame = renderer.begin_frame(target, draws, view)?;
    if steps == 0 {
        return Ok(false);
    }
    let Acquisition::Ready(frame) = frame.acquire()? else { return Ok(false) };
    match steps {
        1 => Ok(false),
        2 => frame.record().map(|_| false),
        3 => frame.record()?.submit().map(|_| false),
        4 => {
            let recorded = frame.record_with(|span, encoder| {
                let some_twice = span.packets().step_by(2).chain(span.packets().step_by(3));
                some_twice.for_each(|packet| encoder.draw(packet));
                Ok(())
            });
            recorded?.submit()?.present().map(|_| false)
        }
        _ => Ok(frame.record()?.submit()?.present()?.is_shown() && is_complete),
    }
}

/// The picture that [`Wanderer::finish`] gives, from any renderer and offscreen target.
pub fn draw_afresh<B: Backend>(renderer: &mut Renderer<B>, target: TargetId<B>) -> Picture {
    renderer.resize(target, Extent::new(40, 30)).unwrap();
    let (mut arena, mut content) = (DrawListArena::new(), Look::Full.content());
    renderer.draw_frame(target, &arena.freeze(&mut content), &Look::Full.view()).unwrap();
    renderer.read_pixels(target).unwrap()
}
