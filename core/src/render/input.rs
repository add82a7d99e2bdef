//! The frozen input of one frame: plain handles and values, and no authority over any of them.

use super::device::Image;
use super::resources::MAX_STREAMS;
use super::target::{List, Lists, RawPacket};
use crate::backend::*;
use arrayvec::ArrayVec;
use std::ops::Range;

/// The vertex and index buffers of a draw.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Geometry {
    pub(super) buffer: BufferHandle,
    pub(super) streams: ArrayVec<VertexStream, MAX_STREAMS>,
}

/// What groups that differ only in their material have in common, in one pass.
#[derive(Clone, Debug)]
pub(super) struct SharedState {
    pub(super) pipeline: PipelineHandle,
    /// The bind groups before the material's, which is the last.
    pub(super) groups: [Option<BindGroupHandle>; MAX_BIND_GROUPS - 1],
    pub(super) geometry: Geometry,
}

/// All that must be bound to draw one group in one pass.
#[derive(Clone, Copy, Debug)]
pub(super) struct DrawState {
    /// In [`Script::shared`].
    pub(super) shared: u32,
    pub(super) material: Option<BindGroupHandle>,
    pub(super) cull_back: bool,
}

/// Where a pass draws. The frame's own image is not known until it is acquired.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Canvas {
    Output,
    View(ViewHandle),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct AttachmentPlan {
    pub(super) canvas: Canvas,
    pub(super) load: Load,
    pub(super) store: bool,
    pub(super) resolve: Option<Canvas>,
}

/// What a pass draws into.
#[derive(Clone, Debug)]
pub(super) struct PassPlan {
    pub(super) name: &'static str,
    pub(super) extent: Extent,
    pub(super) formats: AttachmentFormats,
    pub(super) colors: ArrayVec<AttachmentPlan, 4>,
    pub(super) depth: Option<AttachmentPlan>,
}

/// A pass that draws objects.
#[derive(Debug)]
pub(super) struct ObjectPass {
    pub(super) plan: PassPlan,
    /// Drawn one after the other.
    pub(super) lists: ArrayVec<List, 3>,
    /// In [`Script::states`], one for each group index.
    pub(super) states: Range<usize>,
    pub(super) constants: ArrayVec<u8, PUSH_CONSTANT_BYTES>,
}

/// A pass that runs one fragment shader over every pixel of one colour attachment.
#[derive(Debug)]
pub(super) struct FullscreenPass {
    pub(super) plan: PassPlan,
    pub(super) pipeline: PipelineHandle,
    pub(super) group: BindGroupHandle,
    pub(super) constants: ArrayVec<u8, PUSH_CONSTANT_BYTES>,
}

/// The pass that draws [`Script::overlay_draws`].
#[derive(Debug)]
pub(super) struct OverlayPass {
    pub(super) plan: PassPlan,
    pub(super) pipeline: PipelineHandle,
    pub(super) buffer: BufferHandle,
    pub(super) streams: [VertexStream; 3],
}

#[derive(Debug)]
pub(super) struct OverlayDraw {
    pub(super) scissor: Rect,
    pub(super) group: BindGroupHandle,
    pub(super) constants: [u32; 2],
    pub(super) draw: DrawIndexed,
}

/// One thing that the primary command buffer does.
#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "a box would allocate in every frame")]
pub(super) enum Step {
    Transition(Transition),
    Objects(ObjectPass),
    Fullscreen(FullscreenPass),
    Overlay(OverlayPass),
    /// Orders a pass after an earlier one that drew into the output.
    FollowOutput,
    /// Scales the first level into the second.
    Blit(ImageLevel, ImageLevel),
    /// Does [`Image::fill_levels`].
    FillLevels(Image),
}

impl Step {
    /// The name of the pass, if the step is one.
    pub(super) fn pass_name(&self) -> Option<&'static str> {
        match self {
            Self::Transition(_) | Self::Blit(..) | Self::FillLevels(_) | Self::FollowOutput => None,
            Self::Overlay(pass) => Some(pass.plan.name),
            Self::Fullscreen(pass) => Some(pass.plan.name),
            Self::Objects(pass) => Some(pass.plan.name),
        }
    }
}

/// The memory behind a [`RecordingInput`], which each frame fills again.
#[derive(Debug, Default)]
pub(super) struct Script {
    pub(super) steps: Vec<Step>,
    /// `None` for a group that the pass leaves out.
    pub(super) states: Vec<Option<DrawState>>,
    pub(super) shared: Vec<SharedState>,
    pub(super) overlay_draws: Vec<OverlayDraw>,
}

impl Script {
    /// Appends a pass that draws into `image`, which goes from the state `from` to `Sampled`.
    pub(super) fn draw_to_sample(&mut self, pass: FullscreenPass, image: Image, from: ImageState) {
        self.steps.extend([
            Step::Transition(image.whole().transition(from, ImageState::Attachment)),
            Step::Fullscreen(pass),
            Step::Transition(image.whole().transition(ImageState::Attachment, ImageState::Sampled)),
        ]);
    }
}

/// Everything that recording a frame reads, compiled and checked before an image is acquired.
///
/// Only the renderer can build one. It is never cloned or handed over, only lent by
/// [`Frame::input`](super::Frame::input), and it cannot outlive its frame.
#[derive(Debug)]
pub struct RecordingInput<'frame> {
    script: &'frame Script,
    lists: &'frame Lists,
    /// Absent from a frame that will be skipped, which has no steps.
    indirect: Option<BufferHandle>,
}

impl<'frame> RecordingInput<'frame> {
    pub(super) fn new(
        script: &'frame Script,
        lists: &'frame Lists,
        indirect: Option<BufferHandle>,
    ) -> Self {
        Self { script, lists, indirect }
    }

    /// The passes that draw objects, in order. A frame that will be skipped has none.
    pub fn passes(&self) -> impl Iterator<Item = PassInput<'_>> + Clone {
        self.script.steps.iter().filter_map(|step| match step {
            Step::Objects(pass) => Some(PassInput {
                pass,
                lists: pass.lists.iter().map(|&list| self.lists.packets(list)).collect(),
                states: &self.script.states[pass.states.clone()],
                shared: &self.script.shared,
                indirect: self.indirect?,
            }),
            _ => None,
        })
    }

    pub(super) fn steps(&self) -> &[Step] {
        &self.script.steps
    }

    pub(super) fn overlay_draws(&self) -> &[OverlayDraw] {
        &self.script.overlay_draws
    }
}

/// One pass's view of a [`RecordingInput`], with no way to another's.
#[derive(Debug)]
pub struct PassInput<'a> {
    pub(super) pass: &'a ObjectPass,
    pub(super) lists: ArrayVec<&'a [RawPacket], 3>,
    pub(super) states: &'a [Option<DrawState>],
    pub(super) shared: &'a [SharedState],
    pub(super) indirect: BufferHandle,
}

impl PassInput<'_> {
    /// The pass's name: `"shadow"`, `"forward"`, or another, which may change between releases.
    pub fn name(&self) -> &'static str {
        self.pass.plan.name
    }

    /// The size of what it draws into.
    pub fn extent(&self) -> Extent {
        self.pass.plan.extent
    }

    /// Its draw calls. A multi-draw is one.
    pub fn draws(&self) -> usize {
        self.lists.iter().map(|packets| packets.len()).sum()
    }
}
