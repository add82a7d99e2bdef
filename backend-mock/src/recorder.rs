//! The recorder: each call becomes a [`Command`] in its command buffer.

use crate::command::Spares;
use crate::device::{Shared, unwind};
use crate::{Call, Command, Fault, Outcome, Pass};
use fire_core::Rect;
use fire_core::backend::*;
use std::ops::Range;

/// Records into one of the mock's command buffers.
#[derive(Debug)]
pub struct MockRecorder {
    pub(crate) device: Shared,
    pub(crate) handle: CommandsHandle,
}

impl MockRecorder {
    fn record(&self, build: impl FnOnce(&mut Spares) -> Command) {
        let mut device = self.device.lock();
        let command = match device.command_buffers.get_mut(&self.handle) {
            Some(buffer) => build(&mut buffer.spares),
            None => build(&mut Spares::default()),
        };
        let call = Call::Record(self.handle, command);
        device.check_queue(&call);
        let panics = device.faults.next(call.kind()) == Some(Fault::Panic);
        let outcome = if panics { Outcome::Panicked } else { Outcome::Done };
        device.journal.note(call.kind(), || (call.clone(), outcome));
        if panics {
            unwind(device);
        }
        if let Call::Record(handle, command) = call {
            device.record(handle, command);
        }
    }
}

impl Recorder for MockRecorder {
    fn reset(&mut self, _: Token<'_>) -> DeviceResult<()> {
        let handle = self.handle;
        self.device.perform(Call::ResetCommands(handle), |device| device.reset_commands(handle))
    }

    fn begin(&mut self, _: Token<'_>, pass: Option<&AttachmentFormats>) -> DeviceResult<()> {
        let call = Call::BeginCommands(self.handle, pass.cloned());
        self.device.perform(call, |device| device.begin_commands(self.handle, pass))
    }

    fn end(&mut self, _: Token<'_>) -> DeviceResult<()> {
        let handle = self.handle;
        self.device.perform(Call::EndCommands(handle), |device| device.end_commands(handle))
    }

    fn transition(&mut self, _: Token<'_>, transitions: &[Transition]) {
        self.record(|spares| Command::Transition(spares.transitions.copy_of(transitions)));
    }

    fn buffer_barrier(&mut self, _: Token<'_>, barrier: BufferBarrier) {
        self.record(|_| Command::BufferBarrier(barrier));
    }

    fn copy_buffer(&mut self, _: Token<'_>, copy: &BufferCopy) {
        self.record(|_| Command::CopyBuffer(*copy));
    }

    fn fill_buffer(&mut self, _: Token<'_>, buffer: BufferHandle, range: Range<u64>, value: u32) {
        self.record(|_| Command::FillBuffer(buffer, range, value));
    }

    fn copy_to_image(&mut self, _: Token<'_>, from: BufferHandle, offset: u64, to: &ImageLevel) {
        self.record(|_| Command::CopyToImage(from, offset, to.clone()));
    }

    fn copy_from_image(
        &mut self,
        _: Token<'_>,
        image: &ImageLevel,
        area: Rect,
        to: BufferHandle,
        offset: u64,
    ) {
        self.record(|_| Command::CopyFromImage(image.clone(), area, to, offset));
    }

    fn blit(&mut self, _: Token<'_>, source: &ImageLevel, destination: &ImageLevel) {
        self.record(|_| Command::Blit(source.clone(), destination.clone()));
    }

    fn reset_timestamps(&mut self, _: Token<'_>, timestamps: TimestampsHandle, count: u32) {
        self.record(|_| Command::ResetTimestamps(timestamps, count));
    }

    fn write_timestamp(&mut self, _: Token<'_>, timestamps: TimestampsHandle, index: u32) {
        self.record(|_| Command::WriteTimestamp(timestamps, index));
    }

    fn begin_pass(&mut self, _: Token<'_>, pass: &PassDesc<'_>) {
        self.record(|spares| {
            Command::BeginPass(Pass {
                label: pass.label,
                extent: pass.extent,
                formats: pass.formats.clone(),
                colors: spares.attachments.copy_of(pass.colors),
                depth: pass.depth,
                secondaries: pass.secondaries,
            })
        });
    }

    fn execute(&mut self, _: Token<'_>, secondaries: &[CommandsHandle]) {
        self.record(|spares| Command::Execute(spares.secondaries.copy_of(secondaries)));
    }

    fn end_pass(&mut self, _: Token<'_>) {
        self.record(|_| Command::EndPass);
    }

    fn set_viewport(&mut self, _: Token<'_>, area: Rect, scissor: Rect) {
        self.record(|_| Command::SetViewport(area, scissor));
    }

    fn set_faces(&mut self, _: Token<'_>, faces: Faces) {
        self.record(|_| Command::SetFaces(faces));
    }

    fn bind_pipeline(&mut self, _: Token<'_>, pipeline: PipelineHandle) {
        self.record(|_| Command::BindPipeline(pipeline));
    }

    fn bind_group(&mut self, _: Token<'_>, index: u32, group: BindGroupHandle) {
        self.record(|_| Command::BindGroup(index, group));
    }

    fn push_constants(&mut self, _: Token<'_>, bytes: &[u8]) {
        self.record(|spares| Command::PushConstants(spares.bytes.copy_of(bytes)));
    }

    fn bind_geometry(&mut self, _: Token<'_>, buffer: BufferHandle, streams: &[VertexStream]) {
        self.record(|spares| Command::BindGeometry(buffer, spares.streams.copy_of(streams)));
    }

    fn draw(&mut self, _: Token<'_>, vertices: Range<u32>) {
        self.record(|_| Command::Draw(vertices));
    }

    fn draw_instances(&mut self, _: Token<'_>, vertices: u32, instances: u32) {
        self.record(|_| Command::DrawInstances(vertices, instances));
    }

    fn draw_instances_indirect(&mut self, _: Token<'_>, buffer: BufferHandle) {
        self.record(|_| Command::DrawInstancesIndirect(buffer));
    }

    fn draw_indexed(&mut self, _: Token<'_>, draw: &DrawIndexed) {
        self.record(|_| Command::DrawIndexed(*draw));
    }

    fn draw_indirect(&mut self, _: Token<'_>, buffer: BufferHandle, offset: u64, count: u32) {
        self.record(|_| Command::DrawIndirect(buffer, offset, count));
    }

    fn dispatch(&mut self, _: Token<'_>, workgroups: [u32; 3]) {
        self.record(|_| Command::Dispatch(workgroups));
    }

    fn dispatch_indirect(&mut self, _: Token<'_>, buffer: BufferHandle, offset: u64) {
        self.record(|_| Command::DispatchIndirect(buffer, offset));
    }
}
