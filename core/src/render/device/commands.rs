//! Command buffers, and the loop over packets, which is compiled for each backend's recorder.

use super::Owned;
use crate::backend::*;
use arrayvec::ArrayVec;
use fire_shaders::constants::{DEFORM_GROUP, MATERIAL_GROUP};

/// A command buffer and the means to record it.
pub(crate) struct Commands {
    pub(crate) recorder: Box<dyn DynRecorder>,
    pub(crate) handle: Owned<CommandsHandle>,
}

/// One draw call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RawPacket {
    /// The index of its [`BatchState`].
    pub(crate) group: u32,
    pub(crate) mirrored: bool,
    pub(crate) draw: Draw,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Draw {
    Indexed(DrawIndexed),
    /// Records of the pass's indirect buffer.
    Indirect {
        first: u32,
        count: u32,
    },
}

/// What a group of packets needs bound in any pass.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BatchState {
    /// The index of its [`PipelineState`] in each pass.
    pub(crate) pipeline_state: u32,
    pub(crate) material: BindGroupHandle,
    pub(crate) double_sided: bool,
}

/// What groups that differ only in their material have in common, in one pass.
#[derive(Clone, Debug)]
pub(crate) struct PipelineState {
    pub(crate) pipeline: PipelineHandle,
    /// An index into [`PacketStates::pass_groups`].
    pub(crate) pass_group: u32,
    pub(crate) mesh_group: Option<BindGroupHandle>,
    pub(crate) binds_material: bool,
    /// Whether back faces are dropped where the material is not double-sided.
    pub(crate) culls: bool,
    pub(crate) geometry: Geometry,
}

/// The vertex and index buffers of a draw.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Geometry {
    pub(crate) buffer: BufferHandle,
    pub(crate) streams: ArrayVec<VertexStream, MAX_STREAMS>,
}

/// All that the packets of one pass refer to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PacketStates<'a> {
    pub(crate) groups: &'a [BatchState],
    /// `None` for what the pass leaves out.
    pub(crate) pipelines: &'a [Option<PipelineState>],
    pub(crate) pass_groups: &'a [BindGroupHandle],
    pub(crate) constants: &'a [u8],
    pub(crate) indirect: BufferHandle,
    /// The record from which indirect packets count.
    pub(crate) first_record: u32,
}

/// What a command buffer has bound. Each starts knowing nothing.
#[derive(Default)]
pub(crate) struct Bound<'a> {
    /// The group and winding of the last draw, which settle everything below.
    last: Option<(u32, bool)>,
    state: Option<u32>,
    pipeline: Option<PipelineHandle>,
    groups: [Option<BindGroupHandle>; MAX_BIND_GROUPS],
    geometry: Option<&'a Geometry>,
    faces: Option<Faces>,
}

/// A backend's recorder without its type. One indirect call records any number of packets.
pub(crate) trait DynRecorder: Recorder {
    /// Draws the packets, binding only what changes between them.
    fn draw_packets<'a>(
        &mut self,
        states: &PacketStates<'a>,
        bound: &mut Bound<'a>,
        packets: &[RawPacket],
    );
}

impl<R: Recorder> DynRecorder for R {
    fn draw_packets<'a>(
        &mut self,
        states: &PacketStates<'a>,
        bound: &mut Bound<'a>,
        packets: &[RawPacket],
    ) {
        for &RawPacket { group: index, mirrored, ref draw } in packets {
            if bound.last != Some((index, mirrored)) {
                let group = &states.groups[index as usize];
                let Some(state) = &states.pipelines[group.pipeline_state as usize] else {
                    continue;
                };
                if bound.state.replace(group.pipeline_state) != Some(group.pipeline_state) {
                    bound.bind_pipeline(self, state, states);
                }
                if state.binds_material {
                    bound.bind_group(self, MATERIAL_GROUP, group.material);
                }
                let faces = Faces { cull_back: state.culls && !group.double_sided, mirrored };
                if bound.faces.replace(faces) != Some(faces) {
                    self.set_faces(TOKEN, faces);
                }
                bound.last = Some((index, mirrored));
            }
            match *draw {
                Draw::Indexed(ref draw) => self.draw_indexed(TOKEN, draw),
                Draw::Indirect { first, count } => {
                    let offset =
                        u64::from(states.first_record + first) * size_of::<DrawIndexed>() as u64;
                    self.draw_indirect(TOKEN, states.indirect, offset, count);
                }
            }
        }
    }
}

impl<'a> Bound<'a> {
    /// Gives the bound pipeline other constants. Later pipelines get theirs as they are bound.
    pub(crate) fn push_constants(&self, recorder: &mut dyn DynRecorder, constants: &[u8]) {
        if self.pipeline.is_some() {
            recorder.push_constants(TOKEN, constants);
        }
    }

    fn bind_pipeline(
        &mut self,
        recorder: &mut impl Recorder,
        state: &'a PipelineState,
        all: &PacketStates<'_>,
    ) {
        if self.pipeline.replace(state.pipeline) != Some(state.pipeline) {
            recorder.bind_pipeline(TOKEN, state.pipeline);
            self.groups = Default::default();
            if !all.constants.is_empty() {
                recorder.push_constants(TOKEN, all.constants);
            }
        }
        self.bind_group(recorder, 0, all.pass_groups[state.pass_group as usize]);
        if let Some(group) = state.mesh_group {
            self.bind_group(recorder, DEFORM_GROUP, group);
        }
        if self.geometry.replace(&state.geometry) != Some(&state.geometry) {
            recorder.bind_geometry(TOKEN, state.geometry.buffer, &state.geometry.streams);
        }
    }

    #[inline(always)]
    fn bind_group(&mut self, recorder: &mut impl Recorder, index: usize, group: BindGroupHandle) {
        if self.groups[index].replace(group) != Some(group) {
            recorder.bind_group(TOKEN, index as u32, group);
        }
    }
}
