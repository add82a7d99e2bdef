//! Recorded commands as owned data.

use crate::CallKind;
use fire_core::backend::*;
use fire_core::{Extent, Rect};
use std::ops::Range;

/// An owned [`PassDesc`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pass {
    /// Its name.
    pub label: &'static str,
    /// The area drawn.
    pub extent: Extent,
    /// The attachments' formats.
    pub formats: AttachmentFormats,
    /// The colour attachments, by location.
    pub colors: Vec<Attachment>,
    /// The depth attachment.
    pub depth: Option<Attachment>,
    /// Whether it executes secondary command buffers instead of drawing by itself.
    pub secondaries: bool,
}

/// A command, with the arguments of the [`Recorder`] method of the same name, in their order.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is documented on `Recorder`")]
pub enum Command {
    Transition(Vec<Transition>),
    BufferBarrier(BufferBarrier),
    CopyBuffer(BufferCopy),
    FillBuffer(BufferHandle, Range<u64>, u32),
    CopyToImage(BufferHandle, u64, ImageLevel),
    CopyFromImage(ImageLevel, Rect, BufferHandle, u64),
    Blit(ImageLevel, ImageLevel),
    ResetTimestamps(TimestampsHandle, u32),
    WriteTimestamp(TimestampsHandle, u32),
    BeginPass(Pass),
    Execute(Vec<CommandsHandle>),
    EndPass,
    SetViewport(Rect, Rect),
    SetFaces(Faces),
    BindPipeline(PipelineHandle),
    BindGroup(u32, BindGroupHandle),
    PushConstants(Vec<u8>),
    BindGeometry(BufferHandle, Vec<VertexStream>),
    Draw(Range<u32>),
    DrawIndexed(DrawIndexed),
    DrawIndirect(BufferHandle, u64, u32),
    Dispatch([u32; 3]),
    DispatchIndirect(BufferHandle, u64),
    DrawInstances(u32, u32),
    DrawInstancesIndirect(BufferHandle),
}

impl Command {
    /// The method that recorded it.
    pub fn kind(&self) -> CallKind {
        match self {
            Self::Transition(..) => CallKind::Transition,
            Self::BufferBarrier(..) => CallKind::BufferBarrier,
            Self::CopyBuffer(..) => CallKind::CopyBuffer,
            Self::FillBuffer(..) => CallKind::FillBuffer,
            Self::CopyToImage(..) => CallKind::CopyToImage,
            Self::CopyFromImage(..) => CallKind::CopyFromImage,
            Self::Blit(..) => CallKind::Blit,
            Self::ResetTimestamps(..) => CallKind::ResetTimestamps,
            Self::WriteTimestamp(..) => CallKind::WriteTimestamp,
            Self::BeginPass(..) => CallKind::BeginPass,
            Self::Execute(..) => CallKind::Execute,
            Self::EndPass => CallKind::EndPass,
            Self::SetViewport(..) => CallKind::SetViewport,
            Self::SetFaces(..) => CallKind::SetFaces,
            Self::BindPipeline(..) => CallKind::BindPipeline,
            Self::BindGroup(..) => CallKind::BindGroup,
            Self::PushConstants(..) => CallKind::PushConstants,
            Self::BindGeometry(..) => CallKind::BindGeometry,
            Self::Draw(..) | Self::DrawInstances(..) => CallKind::Draw,
            Self::DrawIndexed(..) => CallKind::DrawIndexed,
            Self::DrawIndirect(..) | Self::DrawInstancesIndirect(..) => CallKind::DrawIndirect,
            Self::Dispatch(..) => CallKind::Dispatch,
            Self::DispatchIndirect(..) => CallKind::DispatchIndirect,
        }
    }

    /// Calls `visit` with each object that the command names itself.
    pub(crate) fn for_each_resource(&self, mut visit: impl FnMut(Resource)) {
        match self {
            Self::Transition(all) => all.iter().for_each(|one| visit(one.range.image.into())),
            Self::CopyBuffer(copy) => {
                visit(copy.source.into());
                visit(copy.destination.into());
            }
            Self::CopyToImage(buffer, _, level) | Self::CopyFromImage(level, _, buffer, _) => {
                visit((*buffer).into());
                visit(level.range.image.into());
            }
            Self::Blit(source, destination) => {
                visit(source.range.image.into());
                visit(destination.range.image.into());
            }
            Self::ResetTimestamps(set, _) | Self::WriteTimestamp(set, _) => visit((*set).into()),
            Self::BeginPass(pass) => {
                for attachment in pass.colors.iter().chain(&pass.depth) {
                    visit(attachment.view.into());
                    attachment.resolve.into_iter().for_each(|view| visit(view.into()));
                }
            }
            Self::Execute(all) => all.iter().for_each(|&secondary| visit(secondary.into())),
            Self::BindPipeline(pipeline) => visit((*pipeline).into()),
            Self::BindGroup(_, group) => visit((*group).into()),
            Self::BindGeometry(buffer, _)
            | Self::FillBuffer(buffer, ..)
            | Self::DrawIndirect(buffer, ..)
            | Self::DrawInstancesIndirect(buffer)
            | Self::DispatchIndirect(buffer, _) => {
                visit((*buffer).into());
            }
            Self::BufferBarrier(_)
            | Self::EndPass
            | Self::SetViewport(..)
            | Self::SetFaces(_)
            | Self::PushConstants(_)
            | Self::Draw(_)
            | Self::DrawInstances(..)
            | Self::DrawIndexed(_)
            | Self::Dispatch(_) => {}
        }
    }
}

/// Emptied vectors that wait to be filled again.
#[derive(Debug)]
pub(crate) struct Spare<T>(Vec<Vec<T>>);

impl<T> Default for Spare<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Clone> Spare<T> {
    pub(crate) fn copy_of(&mut self, items: &[T]) -> Vec<T> {
        let mut copy = self.0.pop().unwrap_or_default();
        items.clone_into(&mut copy);
        copy
    }
}

/// The vectors of a command buffer's last recording, so that a like one allocates nothing.
#[derive(Debug, Default)]
pub(crate) struct Spares {
    pub(crate) transitions: Spare<Transition>,
    pub(crate) attachments: Spare<Attachment>,
    pub(crate) secondaries: Spare<CommandsHandle>,
    pub(crate) bytes: Spare<u8>,
    pub(crate) streams: Spare<VertexStream>,
}

impl Spares {
    /// Empties `commands`, last first, so that each vector comes back to the same place.
    pub(crate) fn reclaim(&mut self, commands: &mut Vec<Command>) {
        for command in commands.drain(..).rev() {
            match command {
                Command::Transition(items) => self.transitions.0.push(items),
                Command::BeginPass(pass) => self.attachments.0.push(pass.colors),
                Command::Execute(items) => self.secondaries.0.push(items),
                Command::PushConstants(items) => self.bytes.0.push(items),
                Command::BindGeometry(_, items) => self.streams.0.push(items),
                _ => {}
            }
        }
    }
}
