//! Recording a frame: the participants' secondaries side by side, then the primary around them.

use super::device::{Commands, Owned};
use super::input::{AttachmentPlan, Canvas, FullscreenPass, PassInput, PassPlan, Step};
use super::input::{OverlayDraw, OverlayPass};
use super::report::Phase;
use super::target::{OutputImage, Slot};
use super::{Encoder, Error, FrameReport, ParticipantReport, PassReport};
use super::{RecordingInput, RendererConfig, Span};
use crate::Workers;
use crate::backend::*;
use arrayvec::ArrayVec;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

/// What each participant does with each of its spans.
pub(super) type Participant<'a> =
    &'a (dyn for<'span> Fn(Span<'span>, &mut Encoder<'span>) -> Result<(), Error> + Sync);

pub(super) struct Recorders<'a> {
    pub(super) input: &'a RecordingInput<'a>,
    pub(super) config: &'a RendererConfig,
    pub(super) participant: Participant<'a>,
}

impl Recorders<'_> {
    pub(super) fn record(
        &self,
        slot: &mut Slot,
        output: &OutputImage,
        report: &mut FrameReport,
    ) -> Result<(), Error> {
        let mut clock = Instant::now();
        report.passes.extend(self.input.passes().map(|pass| PassReport {
            name: pass.name(),
            draws: pass.draws(),
            record: Default::default(),
        }));
        self.record_secondaries(&mut slot.commands.secondaries, report)?;
        report.lap(Phase::Secondaries, &mut clock);
        self.record_primary(slot, output, report)?;
        report.lap(Phase::Primary, &mut clock);
        Ok(())
    }

    fn shares(&self, pass: &PassInput<'_>) -> usize {
        self.config.secondaries(pass.draws())
    }

    /// Every participant has ended when this returns or unwinds. Of several errors, the one from
    /// the lowest participant is given.
    fn record_secondaries(
        &self,
        secondaries: &mut [Vec<Owned<Commands>>],
        report: &mut FrameReport,
    ) -> Result<(), Error> {
        let count = self.input.passes().map(|pass| self.shares(&pass)).max().unwrap_or(0);
        report.participants.resize(count, ParticipantReport::default());
        let mut results: ArrayVec<_, { Workers::MAX_THREADS }> =
            (0..count).map(|_| Ok(())).collect();
        let passes = Mutex::new(&mut report.passes[..]);
        let jobs = secondaries.iter_mut().zip(&mut report.participants).zip(&mut results);
        self.config.workers.for_each_pinned(
            jobs.enumerate(),
            |(index, ((buffers, report), result))| {
                *result = self.take_part(index, buffers, report, &passes);
            },
        );
        results.into_iter().collect()
    }

    fn take_part(
        &self,
        index: usize,
        buffers: &mut [Owned<Commands>],
        report: &mut ParticipantReport,
        pass_reports: &Mutex<&mut [PassReport]>,
    ) -> Result<(), Error> {
        let passes = self.input.passes().enumerate().filter(|(_, pass)| index < self.shares(pass));
        for ((number, pass), commands) in passes.zip(buffers) {
            let recorder = &mut *commands.recorder;
            // Earlier participants get the odd draws.
            let boundary = |index: usize| (index * pass.draws()).div_ceil(self.shares(&pass));
            let range = boundary(index)..boundary(index + 1);
            report.draws += range.len();

            let start = Instant::now();
            recorder.reset(TOKEN)?;
            let reset = Instant::now();
            recorder.begin(TOKEN, Some(&pass.pass.plan.formats))?;
            let (span, mut encoder) = Encoder::open(recorder, &pass, index, range);
            (self.participant)(span, &mut encoder)?;
            recorder.end(TOKEN)?;
            let recorded = reset.elapsed();

            report.reset += reset - start;
            report.record += recorded;
            let mut reports = pass_reports.lock().unwrap_or_else(PoisonError::into_inner);
            reports[number].record = reports[number].record.max(recorded);
        }
        Ok(())
    }

    fn record_primary(
        &self,
        slot: &mut Slot,
        output: &OutputImage,
        report: &mut FrameReport,
    ) -> Result<(), Error> {
        let primary = slot.commands.primary.as_mut().expect("it was made when the frame began");
        let recorder = &mut *primary.recorder;
        recorder.reset(TOKEN)?;
        recorder.begin(TOKEN, None)?;
        let timestamps = slot.timer.start(recorder);
        let whole = output.image.whole();
        recorder.transition(TOKEN, &[whole.transition(output.before, ImageState::Attachment)]);

        // How many of each participant's buffers earlier passes have taken.
        let mut taken = [0; Workers::MAX_THREADS];
        let (mut passes, mut timed) = (self.input.passes().zip(&mut report.passes), 0);
        for step in self.input.steps() {
            match step {
                Step::Transition(transition) => {
                    recorder.transition(TOKEN, std::slice::from_ref(transition));
                }
                Step::Fullscreen(pass) => record_fullscreen(recorder, pass, output.image.view),
                Step::Overlay(pass) => {
                    record_overlay(recorder, pass, self.input.overlay_draws(), output.image.view);
                }
                Step::FollowOutput => {
                    let drawn = ImageState::Attachment;
                    recorder.transition(TOKEN, &[whole.transition(drawn, drawn)]);
                }
                Step::Blit(source, destination) => recorder.blit(TOKEN, source, destination),
                Step::FillLevels(image) => image.fill_levels(recorder),
                Step::Objects(_) => {
                    let (pass, report) = passes.next().expect("each such step is a pass");
                    let shares = slot.commands.secondaries.iter().zip(&mut taken);
                    let secondaries: ArrayVec<_, { Workers::MAX_THREADS }> = shares
                        .take(self.shares(&pass))
                        .map(|(buffers, taken)| {
                            buffers[std::mem::replace(taken, *taken + 1)].handle
                        })
                        .collect();
                    begin_pass(
                        recorder,
                        &pass.pass.plan,
                        output.image.view,
                        !secondaries.is_empty(),
                    );
                    if !secondaries.is_empty() {
                        recorder.execute(TOKEN, &secondaries);
                    } else if pass.draws() > 0 {
                        let start = Instant::now();
                        let (span, mut encoder) =
                            Encoder::open(recorder, &pass, 0, 0..pass.draws());
                        (self.participant)(span, &mut encoder)?;
                        report.record = start.elapsed();
                    }
                    recorder.end_pass(TOKEN);
                }
            }
            if let Some(timestamps) = timestamps.filter(|_| step.pass_name().is_some()) {
                timed += 1;
                recorder.write_timestamp(TOKEN, timestamps, timed);
            }
        }
        recorder.transition(TOKEN, &[whole.transition(ImageState::Attachment, output.after)]);
        Ok(recorder.end(TOKEN)?)
    }
}

/// `output` stands for [`Canvas::Output`].
pub(super) fn record_fullscreen(
    recorder: &mut dyn Recorder,
    pass: &FullscreenPass,
    output: ViewHandle,
) {
    let area = Rect { x: 0, y: 0, extent: pass.plan.extent };
    begin_pass(recorder, &pass.plan, output, false);
    recorder.set_viewport(TOKEN, area, area);
    recorder.set_faces(TOKEN, Faces::default());
    recorder.bind_pipeline(TOKEN, pass.pipeline);
    recorder.bind_group(TOKEN, 0, pass.group);
    if !pass.constants.is_empty() {
        recorder.push_constants(TOKEN, &pass.constants);
    }
    recorder.draw(TOKEN, 0..3);
    recorder.end_pass(TOKEN);
}

fn record_overlay(
    recorder: &mut dyn Recorder,
    pass: &OverlayPass,
    draws: &[OverlayDraw],
    output: ViewHandle,
) {
    let area = Rect { x: 0, y: 0, extent: pass.plan.extent };
    begin_pass(recorder, &pass.plan, output, false);
    recorder.set_faces(TOKEN, Faces::default());
    recorder.bind_pipeline(TOKEN, pass.pipeline);
    recorder.bind_geometry(TOKEN, pass.buffer, &pass.streams);
    for OverlayDraw { scissor, group, constants, draw } in draws {
        recorder.set_viewport(TOKEN, area, *scissor);
        recorder.bind_group(TOKEN, 0, *group);
        recorder.push_constants(TOKEN, bytemuck::bytes_of(constants));
        recorder.draw_indexed(TOKEN, draw);
    }
    recorder.end_pass(TOKEN);
}

fn begin_pass(recorder: &mut dyn Recorder, plan: &PassPlan, output: ViewHandle, secondaries: bool) {
    let view = |canvas| match canvas {
        Canvas::Output => output,
        Canvas::View(view) => view,
    };
    let attachment = |plan: &AttachmentPlan| Attachment {
        view: view(plan.canvas),
        load: plan.load,
        store: plan.store,
        resolve: plan.resolve.map(view),
    };
    let colors: ArrayVec<_, 4> = plan.colors.iter().map(attachment).collect();
    let pass = PassDesc {
        label: plan.name,
        extent: plan.extent,
        formats: &plan.formats,
        colors: &colors,
        depth: plan.depth.as_ref().map(attachment),
        secondaries,
    };
    recorder.begin_pass(TOKEN, &pass);
}
