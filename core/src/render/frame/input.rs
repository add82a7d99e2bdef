//! The frozen input of one frame: plain handles and values, and no authority over any of them.

use crate::Extent;
use crate::render::graph::{PacketPass, PacketSource, Script};

/// Everything that recording a frame reads, compiled and checked before an image is acquired.
///
/// Only the renderer can build one. It is never cloned or handed over, only lent by
/// [`Frame::input`](super::Frame::input), and it cannot outlive its frame.
#[derive(Debug)]
pub struct RecordingInput<'frame> {
    pub(super) script: &'frame Script,
    packets: PacketSource<'frame>,
}

impl<'frame> RecordingInput<'frame> {
    pub(in crate::render) fn new(script: &'frame Script, packets: PacketSource<'frame>) -> Self {
        Self { script, packets }
    }

    /// The passes that draw objects, in order. A frame that will be skipped has none.
    pub fn passes(&self) -> impl Iterator<Item = PassInput<'_>> + Clone {
        self.script.packet_passes(self.packets).map(PassInput)
    }

    /// The frame's graph in Graphviz's DOT language: every pass, with what it reads and writes.
    pub fn graphviz(&self) -> String {
        self.script.graphviz()
    }
}

/// One pass's view of a [`RecordingInput`], with no way to another's.
#[derive(Debug)]
pub struct PassInput<'a>(pub(super) PacketPass<'a>);

impl PassInput<'_> {
    /// The pass's name: `"shadow"`, `"forward"`, or another, which may change between releases.
    pub fn name(&self) -> &'static str {
        self.0.name
    }

    /// The size of what it draws into.
    pub fn extent(&self) -> Extent {
        self.0.extent
    }

    /// Its draw calls. A multi-draw is one.
    pub fn draws(&self) -> usize {
        self.0.lists().map(|(_, packets)| packets.len()).sum()
    }
}
