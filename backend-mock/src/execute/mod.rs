//! Runs a submission's commands in order, checking each against the state of the device.

mod bindings;
mod dispatches;
mod draws;
mod passes;
mod texels;
mod transfers;

use crate::device::{Device, Stage, Use};
use crate::{CallKind, Command, DrawState, SubmissionRecord, Violation};
use fire_core::backend::*;
use std::sync::Arc;
use std::thread::ThreadId;

struct Run<'a> {
    device: &'a mut Device,
    pass: Option<passes::OpenPass>,
    bindings: bindings::Bindings,
    bound: draws::Bound,
    /// Only while the journal is recording.
    record: Option<SubmissionRecord>,
}

/// Where a command was recorded.
#[derive(Clone, Copy)]
struct Origin {
    buffer: CommandsHandle,
    thread: ThreadId,
}

pub(crate) fn run(device: &mut Device, submission: &Submission) {
    let record = device.journal.recording.then(|| SubmissionRecord::new(*submission));
    let (bindings, bound) = Default::default();
    let mut run = Run { device, pass: None, bindings, bound, record };
    if let Some(primary) = submission.commands {
        run.command_buffer(primary, Stage::Executable);
    }
    if let Some(mut record) = run.record {
        for (buffer, snapshot) in &mut record.buffers {
            *snapshot = device.heap.buffers.get(buffer).cloned().unwrap_or_default();
        }
        device.journal.submissions.push(Arc::new(record));
    }
}

impl Run<'_> {
    fn command_buffer(&mut self, handle: CommandsHandle, stage: Stage) {
        let call = CallKind::Submit;
        let Some(buffer) = self.device.commands_at(handle, stage, call) else { return };
        buffer.stage = Stage::Spent;
        if buffer.level == CommandLevel::Secondary && stage == Stage::Executable {
            return self.device.violations.report(Violation::CommandBufferState(handle, call));
        }
        let inherits = buffer.inherited.as_ref() == self.pass.as_ref().map(|pass| &pass.formats);
        let origin = Origin { buffer: handle, thread: buffer.thread };
        let commands = std::mem::take(&mut buffer.commands);
        self.device.violations.check(inherits, Violation::InheritanceMismatch(handle));
        self.device.touch(handle);
        self.forget_state();
        commands.iter().for_each(|command| self.command(command, origin));
        if let Some(buffer) = self.device.command_buffers.get_mut(&handle) {
            buffer.commands = commands;
        }
    }

    fn command(&mut self, command: &Command, origin: Origin) {
        self.device.queue.commands_run += 1;
        self.device.queue.steps_run += u64::from(self.pass.is_none());
        command.for_each_resource(|resource| self.device.touch(resource));
        if let Some(record) = &mut self.record {
            record.commands.push((origin.buffer, command.clone()));
        }
        match command {
            Command::Transition(all) => all.iter().for_each(|one| self.device.transition(one)),
            Command::BufferBarrier(barrier) => self.device.buffer_barrier(*barrier),
            Command::CopyBuffer(copy) => self.copy_buffer(copy),
            Command::FillBuffer(buffer, range, value) => self.fill_buffer(*buffer, range, *value),
            Command::CopyToImage(from, offset, to) => self.copy_to_image(*from, *offset, to),
            Command::CopyFromImage(from, area, to, offset) => {
                self.copy_from_image(from, *area, *to, *offset);
            }
            Command::Blit(source, destination) => self.blit(source, destination),
            Command::ResetTimestamps(set, count) => self.device.reset_timestamps(*set, *count),
            Command::WriteTimestamp(set, index) => self.device.write_timestamp(*set, *index),
            Command::BeginPass(pass) => self.begin_pass(pass),
            Command::Execute(secondaries) => {
                for &secondary in secondaries {
                    self.command_buffer(secondary, Stage::Claimed(origin.buffer));
                }
            }
            Command::EndPass => {
                self.pass = None;
                self.forget_state();
            }
            Command::SetViewport(area, scissor) => self.set_viewport(*area, *scissor),
            Command::SetFaces(faces) => self.bound.faces = Some(*faces),
            Command::BindPipeline(pipeline) => self.bind_pipeline(*pipeline),
            Command::BindGroup(index, group) => self.bind_group(*index, *group),
            Command::PushConstants(bytes) => self.push_constants(bytes),
            Command::BindGeometry(buffer, streams) => self.bind_geometry(*buffer, streams),
            Command::Draw(vertices) => self.draw(vertices.clone(), origin),
            Command::DrawInstances(vertices, instances) => {
                self.draw_instances([*vertices, *instances], false, origin);
            }
            Command::DrawInstancesIndirect(buffer) => self.draw_instances_indirect(*buffer, origin),
            Command::DrawIndexed(draw) => self.draw_indexed(draw, origin),
            Command::DrawIndirect(buffer, offset, count) => {
                self.draw_indirect(*buffer, *offset, *count, origin);
            }
            Command::Dispatch(workgroups) => self.dispatch(*workgroups, origin),
            Command::DispatchIndirect(buffer, at) => self.dispatch_indirect(*buffer, *at, origin),
        }
    }

    fn forget_state(&mut self) {
        (self.bindings, self.bound) = Default::default();
    }

    fn needed<T>(&mut self, value: Option<T>, state: DrawState) -> Option<T> {
        self.device.violations.check(value.is_some(), Violation::MissingState(state));
        value
    }

    /// Has the submission's record keep the buffer's bytes.
    fn record_buffer(&mut self, buffer: BufferHandle) {
        if let Some(record) = &mut self.record {
            record.buffers.entry(buffer).or_default();
        }
    }

    /// Checks a use of `size` bytes from `offset`, and says whether they exist.
    fn access(
        &mut self,
        buffer: BufferHandle,
        (offset, size): (u64, u64),
        kind: Use,
        by: CallKind,
    ) -> bool {
        self.record_buffer(buffer);
        self.device.access(buffer, offset..offset.saturating_add(size), kind, by)
    }
}
