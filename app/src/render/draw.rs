//! From shots to frames, on the device.

use super::RenderArgs;
use super::budget::Budget;
use super::frame::{Frame, pixels};
use super::shots::Shot;
use super::tiles::{self, Part};
use crate::model::Posed;
use crate::stage::Stage;
use crate::terminal;
use crate::timings::Timings;
use anyhow::Result;
use fire_backend_vulkan::{Renderer, Vulkan};
use fire_core::{BatchReadback, DrawList, DrawListArena, Error, Extent, InputError};
use fire_core::{Outputs, Picture, Readback, TargetId, View, ViewBatch};
use std::sync::{Arc, Once};

/// A larger part is waited for at once, since a second one in flight would cost much memory.
const MOST_PIXELS_IN_FLIGHT: u64 = 1 << 21;
/// What one batch of views may read back.
const BATCH_BYTES: u64 = 64 << 20;
const BATCH_VIEWS: u64 = 256;

/// Draws one model.
pub struct Painter<'a> {
    pub args: &'a RenderArgs,
    pub timings: &'a Timings,
    pub stage: &'a mut Stage,
    pub posed: &'a mut Posed,
    pub arena: &'a mut DrawListArena,
}

/// How some shots are drawn, and where they go.
pub struct Order<'a> {
    pub view: &'a dyn Fn(&Shot) -> View,
    pub supersample: u32,
    /// For frames that wait for a writer.
    pub budget: Option<&'a Arc<Budget>>,
    /// Gets each frame with its number, in any order. An error stops the drawing.
    pub deliver: &'a mut dyn FnMut(usize, Frame) -> Result<()>,
}

/// Where a part belongs.
struct Slot {
    number: usize,
    extent: Extent,
    outputs: Outputs,
    part: Part,
    is_last: bool,
}

impl Painter<'_> {
    /// One view at a time. The next is submitted before the last is read, so the device stays busy.
    pub fn singly(&mut self, shots: &[(usize, Shot)], order: &mut Order<'_>) -> Result<()> {
        let (mut in_flight, mut frame) = (None::<(Slot, Readback)>, None);
        let Self { args, timings, stage, posed, arena } = self;
        let max_side = stage.renderer.info().device.max_image_side;
        for &(number, ref shot) in shots {
            posed.seek(shot.seconds);
            let (draws, whole) = (arena.freeze(&mut posed.content), (order.view)(shot));
            let (extent, outputs) = (shot.extent, whole.outputs);
            let obstacle = || tiles::obstacle(&whole, &draws);
            let parts = tiles::parts(extent, order.supersample, &whole, max_side, obstacle)?;
            if parts[0].is_huge() {
                // The frames that wait for a writer leave first, so that the two do not add up.
                order.land(in_flight.take(), &mut stage.renderer, &mut frame)?;
                frame = Some(order.empty_frame(extent, outputs)?);
            }
            for (index, &part) in parts.iter().enumerate() {
                let slot =
                    Slot { number, extent, outputs, part, is_last: index + 1 == parts.len() };
                let view = part.view(&whole, extent)?;
                submit(stage, &draws, &view, part.drawn(), timings, args.timings)?;
                // An effect's faults are known only of the latest frame.
                let waits = args.timings
                    || !view.passes.is_empty()
                    || pixels(part.drawn()) > MOST_PIXELS_IN_FLIGHT;
                let (renderer, target) = (&mut stage.renderer, stage.target);
                let ticket = (!waits).then(|| renderer.request_pixels(target)).transpose()?;
                order.land(in_flight.take(), renderer, &mut frame)?;
                if let Some(ticket) = ticket {
                    in_flight = Some((slot, ticket));
                    continue;
                }
                let picture =
                    timings.time("draw and read back", || renderer.read_pixels(target))?;
                if let [fault, ..] = renderer.report(target)?.shader_faults() {
                    return Err((*fault).into());
                }
                order.receive(&slot, &picture, &mut frame)?;
            }
        }
        order.land(in_flight, &mut stage.renderer, &mut frame)
    }

    /// Many views in each frame of the device. Which shots go singly instead follows from each
    /// shot alone, so that its bytes do not depend on which others are left to draw.
    pub fn batched(&mut self, shots: &[(usize, Shot)], order: &mut Order<'_>) -> Result<()> {
        let device = &self.stage.renderer.info().device;
        let is_able = device.wide_atomics && device.bindless && device.sample_shading;
        for shots in shots.chunk_by(|a, b| a.1.extent == b.1.extent) {
            let extent = shots[0].1.extent;
            if !is_able || extent.width.max(extent.height) > 1024 {
                warn_unbatched(match is_able {
                    true => "batches are for pictures of up to 1024 pixels a side",
                    false => "this device lacks the compute path",
                });
                self.singly(shots, order)?;
                continue;
            }
            let target = self.stage.renderer.create_batch_target(extent)?;
            let refused = self.batches(target, shots, order);
            self.stage.renderer.destroy_target(target)?;
            self.singly(&refused?, order)?;
        }
        Ok(())
    }

    /// Returns the shots that a batch cannot draw.
    fn batches(
        &mut self,
        target: TargetId<Vulkan>,
        shots: &[(usize, Shot)],
        order: &mut Order<'_>,
    ) -> Result<Vec<(usize, Shot)>> {
        let (renderer, mut refused) = (&mut self.stage.renderer, Vec::new());
        let (extent, outputs) = (shots[0].1.extent, (order.view)(&shots[0].1).outputs);
        let count = (BATCH_BYTES / Frame::bytes(extent, outputs)).clamp(1, BATCH_VIEWS) as usize;
        let poses = shots.chunk_by(|a, b| a.1.seconds == b.1.seconds);
        let mut in_flight = None::<(&[(usize, Shot)], BatchReadback)>;
        for shots in poses.flat_map(|shots| shots.chunks(count)).map(Some).chain([None]) {
            let mut submitted = None;
            if let Some(shots) = shots {
                self.posed.seek(shots[0].1.seconds);
                let mut batch = ViewBatch::new(shots.iter().map(|(_, shot)| shot.camera));
                batch.look = (order.view)(&shots[0].1);
                let draws = self.arena.freeze(&mut self.posed.content);
                let draw = || renderer.draw_batch(target, &draws, &batch);
                match self.timings.time("draw and read back", draw) {
                    Err(Error::InvalidInput(InputError::NotInBatches(part))) => {
                        warn_unbatched(&format!("a batch cannot draw {part}"));
                        refused.extend_from_slice(shots);
                    }
                    drawn => {
                        drawn?;
                        submitted = Some((shots, renderer.request_pictures(target)?));
                    }
                }
            }
            if let Some((shots, ticket)) = std::mem::replace(&mut in_flight, submitted) {
                let wait = || renderer.wait_pictures(&ticket).map(drop);
                self.timings.time("draw and read back", wait)?;
                let pictures = renderer.wait_pictures(&ticket)?;
                for (index, (number, _)) in shots.iter().enumerate() {
                    let mut frame = order.empty_frame(extent, outputs)?;
                    frame.take(&pictures, index);
                    (order.deliver)(*number, frame)?;
                }
            }
        }
        Ok(refused)
    }
}

impl Order<'_> {
    fn empty_frame(&self, extent: Extent, outputs: Outputs) -> Result<Frame> {
        Frame::new(extent, outputs, self.budget.map(|it| it.take(Frame::bytes(extent, outputs))))
    }

    /// Waits for the part that is in flight, if there is one, and receives it.
    fn land(
        &mut self,
        in_flight: Option<(Slot, Readback)>,
        renderer: &mut Renderer,
        begun: &mut Option<Frame>,
    ) -> Result<()> {
        let Some((slot, ticket)) = in_flight else { return Ok(()) };
        self.receive(&slot, &renderer.wait_pixels(&ticket)?, begun)
    }

    /// `begun` holds the frame between its parts.
    fn receive(&mut self, slot: &Slot, picture: &Picture, begun: &mut Option<Frame>) -> Result<()> {
        let mut frame =
            begun.take().map_or_else(|| self.empty_frame(slot.extent, slot.outputs), Ok)?;
        frame.put(&slot.part, picture)?;
        if slot.is_last {
            return (self.deliver)(slot.number, frame);
        }
        *begun = Some(frame);
        Ok(())
    }
}

fn submit(
    stage: &mut Stage,
    draws: &DrawList<'_>,
    view: &View,
    extent: Extent,
    timings: &Timings,
    is_timed: bool,
) -> Result<(), Error> {
    let (renderer, target) = (&mut stage.renderer, stage.target);
    renderer.resize(target, extent)?;
    if is_timed {
        // The device's part of these would count as drawing, unless each is waited for.
        timings.time("upload", || renderer.prepare(draws).and_then(|_| renderer.wait_idle()))?;
        timings.time("create pipelines", || renderer.begin_frame(target, draws, view).map(drop))?;
        timings.time("filter environment", || renderer.wait_idle())?;
    }
    timings.time("draw and read back", || renderer.draw_frame(target, draws, view).map(drop))
}

fn warn_unbatched(reason: &str) {
    // Once, however many models a run has.
    static WARNING: Once = Once::new();
    WARNING.call_once(|| terminal::warn(format_args!("views are drawn singly, since {reason}")));
}
