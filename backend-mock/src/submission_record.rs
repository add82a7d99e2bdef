//! What a submission did, in the order that a GPU would do it.

use crate::memory::Contents;
use crate::{BindGroup, CallKind, Command, Pass};
use fire_core::Rect;
use fire_core::backend::*;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;
use std::thread::ThreadId;

/// What a [`Draw`] covers.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DrawRange {
    /// Vertices that the shader makes up.
    Vertices(Range<u32>),
    /// Indices and instances, from a command or from one record of an indirect buffer.
    Indexed(DrawIndexed),
    /// Instances of vertices that the shader makes up, as a user's pass draws them.
    Instances {
        /// In each instance.
        vertices: u32,
        /// How many. The mock runs no shader, so it does not know a count that one wrote.
        instances: u32,
    },
}

/// One draw, with all the state that was bound for it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Draw {
    /// What it covers.
    pub range: DrawRange,
    /// Whether it was read from an indirect buffer.
    pub indirect: bool,
    /// The label of its pass.
    pub pass: &'static str,
    /// The command buffer that holds it.
    pub command_buffer: CommandsHandle,
    /// The thread that recorded it.
    pub thread: ThreadId,
    /// The pipeline.
    pub pipeline: Arc<PipelineDesc>,
    /// The groups, by index.
    pub groups: [Option<Arc<BindGroup>>; MAX_BIND_GROUPS],
    /// The push constants.
    pub push_constants: Vec<u8>,
    /// The buffer of indices and vertices.
    pub geometry: Option<BufferHandle>,
    /// The vertex streams, in the order of the vertex shader's attributes.
    pub streams: Vec<VertexStream>,
    /// Which triangles are drawn.
    pub faces: Faces,
    /// The area that clip space maps onto.
    pub viewport: Rect,
    /// The area that may be drawn.
    pub scissor: Rect,
}

/// One dispatch, with all the state that was bound for it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Dispatch {
    /// How many workgroups it runs along each axis.
    pub workgroups: [u32; 3],
    /// Whether those numbers were read from a buffer.
    pub indirect: bool,
    /// The command buffer that holds it.
    pub command_buffer: CommandsHandle,
    /// The thread that recorded it.
    pub thread: ThreadId,
    /// The pipeline.
    pub pipeline: Arc<ComputePipelineDesc>,
    /// Its one group.
    pub group: Option<Arc<BindGroup>>,
    /// The push constants.
    pub push_constants: Vec<u8>,
}

/// One submission that the queue accepted.
#[derive(Clone, Debug)]
pub struct SubmissionRecord {
    pub(crate) submission: Submission,
    pub(crate) commands: Vec<(CommandsHandle, Command)>,
    pub(crate) draws: Vec<Draw>,
    pub(crate) dispatches: Vec<Dispatch>,
    pub(crate) buffers: FxHashMap<BufferHandle, Contents>,
    pub(crate) uploaded_bytes: u64,
}

impl SubmissionRecord {
    pub(crate) fn new(submission: Submission) -> Self {
        let (commands, draws, dispatches, buffers) = Default::default();
        Self { submission, commands, draws, dispatches, buffers, uploaded_bytes: 0 }
    }

    /// Its command buffer, semaphores and timeline value.
    pub fn submission(&self) -> Submission {
        self.submission
    }

    /// Each command with the buffer that holds it. A secondary's follow the `Execute` that runs it.
    pub fn commands(&self) -> impl Iterator<Item = (CommandsHandle, &Command)> {
        self.commands.iter().map(|(buffer, command)| (*buffer, command))
    }

    /// How many of its commands are of this kind.
    pub fn count(&self, kind: CallKind) -> usize {
        self.commands().filter(|(_, command)| command.kind() == kind).count()
    }

    /// Its passes.
    pub fn passes(&self) -> impl Iterator<Item = &Pass> {
        self.commands().filter_map(|(_, command)| match command {
            Command::BeginPass(pass) => Some(pass),
            _ => None,
        })
    }

    /// Its draws, with one for each record of an indirect command.
    pub fn draws(&self) -> &[Draw] {
        &self.draws
    }

    /// Its dispatches.
    pub fn dispatches(&self) -> &[Dispatch] {
        &self.dispatches
    }

    /// The bytes that it copied from host buffers to buffers and images.
    pub fn uploaded_bytes(&self) -> u64 {
        self.uploaded_bytes
    }

    /// The value at byte `offset` of a buffer that it used, as it left it, or `None` for any other
    /// buffer. Bytes that nothing has written are `0xCD`.
    pub fn read<const N: usize>(&self, buffer: BufferHandle, offset: u64) -> Option<[u8; N]> {
        let mut bytes = [0; N];
        self.buffers.get(&buffer)?.read_into(offset, &mut bytes);
        Some(bytes)
    }
}
