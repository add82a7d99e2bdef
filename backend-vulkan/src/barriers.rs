//! The layouts, stages and accesses that the core's states stand for.

use crate::convert::{Native, subresources};
use ash::vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stage};
use fire_core::backend::{BufferBarrier, ImageState, Stages, Transition};

/// Where a submission waits for its swapchain image. The image's first barrier starts from the same
/// stage, which chains the layout change to the wait.
pub(crate) const ACQUIRE_STAGE: Stage = Stage::COLOR_ATTACHMENT_OUTPUT;

pub(crate) const COLOR_LAYOUT: Layout = Layout::COLOR_ATTACHMENT_OPTIMAL;
pub(crate) const DEPTH_LAYOUT: Layout = Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL;
pub(crate) const SAMPLED_LAYOUT: Layout = Layout::SHADER_READ_ONLY_OPTIMAL;
pub(crate) const STORAGE_LAYOUT: Layout = Layout::GENERAL;
pub(crate) const SOURCE_LAYOUT: Layout = Layout::TRANSFER_SRC_OPTIMAL;
pub(crate) const DESTINATION_LAYOUT: Layout = Layout::TRANSFER_DST_OPTIMAL;

/// One side of an image barrier.
struct Usage {
    layout: Layout,
    stages: Stage,
    reads: Access,
    writes: Access,
}

fn usage(state: ImageState, depth: bool) -> Usage {
    const NONE: Access = Access::NONE;
    let shaders = Stage::FRAGMENT_SHADER | Stage::COMPUTE_SHADER;
    let (layout, stages, reads, writes) = match state {
        ImageState::Unused => (Layout::UNDEFINED, Stage::NONE, NONE, NONE),
        // Every stage and every write, named in the one way that a transfer queue accepts too.
        ImageState::Discarded => {
            (Layout::UNDEFINED, Stage::ALL_COMMANDS, NONE, Access::MEMORY_WRITE)
        }
        ImageState::Acquired => (Layout::UNDEFINED, ACQUIRE_STAGE, NONE, NONE),
        // Vulkan counts a resolve as colour output, even one of depth.
        ImageState::Attachment if depth => (
            DEPTH_LAYOUT,
            Stage::EARLY_FRAGMENT_TESTS
                | Stage::LATE_FRAGMENT_TESTS
                | Stage::COLOR_ATTACHMENT_OUTPUT,
            Access::DEPTH_STENCIL_ATTACHMENT_READ | Access::COLOR_ATTACHMENT_READ,
            Access::DEPTH_STENCIL_ATTACHMENT_WRITE | Access::COLOR_ATTACHMENT_WRITE,
        ),
        ImageState::Attachment => (
            COLOR_LAYOUT,
            Stage::COLOR_ATTACHMENT_OUTPUT,
            Access::COLOR_ATTACHMENT_READ,
            Access::COLOR_ATTACHMENT_WRITE,
        ),
        ImageState::Sampled => {
            (SAMPLED_LAYOUT, shaders | Stage::VERTEX_SHADER, Access::SHADER_READ, NONE)
        }
        ImageState::Storage => (STORAGE_LAYOUT, shaders, Access::SHADER_READ, Access::SHADER_WRITE),
        ImageState::CopySource => (SOURCE_LAYOUT, Stage::TRANSFER, Access::TRANSFER_READ, NONE),
        ImageState::CopyDestination => {
            (DESTINATION_LAYOUT, Stage::TRANSFER, NONE, Access::TRANSFER_WRITE)
        }
        // The stage chains the layout change to the submission's semaphore.
        ImageState::Present => (Layout::PRESENT_SRC_KHR, ACQUIRE_STAGE, NONE, NONE),
    };
    Usage { layout, stages, reads, writes }
}

pub(crate) fn image(transition: &Transition) -> vk::ImageMemoryBarrier2<'static> {
    let depth = transition.range.format.is_depth();
    let (from, to) = (usage(transition.from, depth), usage(transition.to, depth));
    vk::ImageMemoryBarrier2::default()
        .src_stage_mask(from.stages)
        .src_access_mask(from.writes)
        .dst_stage_mask(to.stages)
        .dst_access_mask(to.reads | to.writes)
        .old_layout(from.layout)
        .new_layout(to.layout)
        .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .image(transition.range.image.vk())
        .subresource_range(subresources(&transition.range))
}

/// The same change of layout, ordered against nothing.
pub(crate) fn unordered(barrier: vk::ImageMemoryBarrier2<'_>) -> vk::ImageMemoryBarrier2<'_> {
    barrier
        .src_stage_mask(Stage::NONE)
        .src_access_mask(Access::NONE)
        .dst_stage_mask(Stage::NONE)
        .dst_access_mask(Access::NONE)
}

/// The stages in which these kinds of work use buffers, with what they read and what they write.
fn buffer_usage(kinds: Stages) -> (Stage, Access, Access) {
    let shader_reads = Access::INDIRECT_COMMAND_READ | Access::UNIFORM_READ | Access::SHADER_READ;
    let (mut stages, mut reads, mut writes) = (Stage::NONE, Access::NONE, Access::NONE);
    if kinds.contains(Stages::DRAW) {
        stages |= Stage::DRAW_INDIRECT | Stage::VERTEX_INPUT;
        stages |= Stage::VERTEX_SHADER | Stage::FRAGMENT_SHADER;
        reads |= shader_reads | Access::INDEX_READ | Access::VERTEX_ATTRIBUTE_READ;
        writes |= Access::SHADER_WRITE;
    }
    if kinds.contains(Stages::COMPUTE) {
        // A dispatch's arguments are read in the same stage as a draw's.
        stages |= Stage::DRAW_INDIRECT | Stage::COMPUTE_SHADER;
        reads |= shader_reads;
        writes |= Access::SHADER_WRITE;
    }
    if kinds.contains(Stages::COPY) {
        stages |= Stage::TRANSFER;
        reads |= Access::TRANSFER_READ;
        writes |= Access::TRANSFER_WRITE;
    }
    if kinds.contains(Stages::HOST) {
        stages |= Stage::HOST;
        reads |= Access::HOST_READ;
    }
    (stages, reads, writes)
}

pub(crate) fn buffers(barrier: BufferBarrier) -> vk::MemoryBarrier2<'static> {
    let (earlier, _, written) = buffer_usage(barrier.from);
    let (later, reads, writes) = buffer_usage(barrier.to);
    vk::MemoryBarrier2::default()
        .src_stage_mask(earlier)
        .src_access_mask(written)
        .dst_stage_mask(later)
        .dst_access_mask(reads | writes)
}
