//! Recording a frame: the participants' secondaries side by side, then the primary around them.

use super::{Encoder, PassInput, RecordingInput, Span};
use crate::Workers;
use crate::backend::*;
use crate::render::device::{Commands, Image};
use crate::render::report::Phase;
use crate::render::surfaces::FrameSlot;
use crate::render::{Error, FrameReport, ParticipantReport, PassReport, RendererConfig};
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
        slot: &mut FrameSlot,
        acquired: Option<&Image>,
        report: &mut FrameReport,
    ) -> Result<(), Error> {
        let mut clock = Instant::now();
        report.passes.extend(self.input.passes().map(|pass| PassReport {
            name: pass.name(),
            draws: pass.draws(),
            record: Default::default(),
        }));
        self.record_secondaries(&mut slot.secondaries, report)?;
        report.lap(Phase::Secondaries, &mut clock);
        self.record_primary(slot, acquired, report)?;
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
        secondaries: &mut [Vec<Commands>],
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
        buffers: &mut [Commands],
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
            recorder.begin(TOKEN, Some(pass.0.formats))?;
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
        slot: &mut FrameSlot,
        acquired: Option<&Image>,
        report: &mut FrameReport,
    ) -> Result<(), Error> {
        let primary = slot.primary.as_mut().expect("it was made when the frame began");
        let recorder = &mut *primary.recorder;
        recorder.reset(TOKEN)?;
        recorder.begin(TOKEN, None)?;
        let timestamps = slot.timer.start(recorder);

        // How many of each participant's buffers earlier passes have taken.
        let mut taken = [0; Workers::MAX_THREADS];
        let mut passes = self.input.passes().zip(&mut report.passes);
        self.input.script.record_frame(recorder, acquired, timestamps, |recorder, mut desc| {
            let (pass, report) = passes.next().expect("each pass of packets has a report");
            let shares = slot.secondaries.iter().zip(&mut taken).take(self.shares(&pass));
            let secondaries: ArrayVec<_, { Workers::MAX_THREADS }> = shares
                .map(|(buffers, taken)| *buffers[std::mem::replace(taken, *taken + 1)].handle)
                .collect();
            desc.secondaries = !secondaries.is_empty();
            recorder.begin_pass(TOKEN, &desc);
            if desc.secondaries {
                recorder.execute(TOKEN, &secondaries);
            } else if pass.draws() > 0 {
                let start = Instant::now();
                let (span, mut encoder) = Encoder::open(recorder, &pass, 0, 0..pass.draws());
                (self.participant)(span, &mut encoder)?;
                report.record = start.elapsed();
            }
            recorder.end_pass(TOKEN);
            Ok(())
        })?;
        Ok(recorder.end(TOKEN)?)
    }
}
