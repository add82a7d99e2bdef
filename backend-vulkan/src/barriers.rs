//! The layouts, stages and accesses that the core's states stand for.

use crate::convert::{Native, subresources};
use crate::error::unsupported;
use ash::vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stage};
use fire_core::backend::{BufferBarrier, DeviceResult, ImageState, Transition};

/// Where a submission waits for its swapchain image. The image's first barrier starts from the same
/// stage, which chains the layout change to the wait.
pub(crate) const ACQUIRE_STAGE: Stage = Stage::COLOR_ATTACHMENT_OUTPUT;

pub(crate) const COLOR_LAYOUT: Layout = Layout::COLOR_ATTACHMENT_OPTIMAL;
pub(crate) const DEPTH_LAYOUT: Layout = Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL;
pub(crate) const SAMPLED_LAYOUT: Layout = Layout::SHADER_READ_ONLY_OPTIMAL;
pub(crate) const SOURCE_LAYOUT: Layout = Layout::TRANSFER_SRC_OPTIMAL;
pub(crate) const DESTINATION_LAYOUT: Layout = Layout::TRANSFER_DST_OPTIMAL;

/// One side of an image barrier.
struct Usage {
    layout: Layout,
    stages: Stage,
    reads: Access,
    writes: Access,
}

fn usage(state: ImageState, depth: bool) -> DeviceResult<Usage> {
    const NONE: Access = Access::NONE;
    let (layout, stages, reads, writes) = match state {
        ImageState::Unused => (Layout::UNDEFINED, Stage::NONE, NONE, NONE),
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
        ImageState::Sampled => (SAMPLED_LAYOUT, Stage::FRAGMENT_SHADER, Access::SHADER_READ, NONE),
        ImageState::CopySource => (SOURCE_LAYOUT, Stage::TRANSFER, Access::TRANSFER_READ, NONE),
        ImageState::CopyDestination => {
            (DESTINATION_LAYOUT, Stage::TRANSFER, NONE, Access::TRANSFER_WRITE)
        }
        // The stage chains the layout change to the submission's semaphore.
        ImageState::Present => (Layout::PRESENT_SRC_KHR, ACQUIRE_STAGE, NONE, NONE),
        other => return Err(unsupported(other)),
    };
    Ok(Usage { layout, stages, reads, writes })
}

pub(crate) fn image(transition: &Transition) -> DeviceResult<vk::ImageMemoryBarrier2<'static>> {
    let depth = transition.range.format.is_depth();
    let (from, to) = (usage(transition.from, depth)?, usage(transition.to, depth)?);
    Ok(vk::ImageMemoryBarrier2::default()
        .src_stage_mask(from.stages)
        .src_access_mask(from.writes)
        .dst_stage_mask(to.stages)
        .dst_access_mask(to.reads | to.writes)
        .old_layout(from.layout)
        .new_layout(to.layout)
        .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .image(transition.range.image.vk())
        .subresource_range(subresources(&transition.range)))
}

/// The same change of layout, ordered against nothing.
pub(crate) fn unordered(barrier: vk::ImageMemoryBarrier2<'_>) -> vk::ImageMemoryBarrier2<'_> {
    barrier
        .src_stage_mask(Stage::NONE)
        .src_access_mask(Access::NONE)
        .dst_stage_mask(Stage::NONE)
        .dst_access_mask(Access::NONE)
}

pub(crate) fn buffers(barrier: BufferBarrier) -> DeviceResult<vk::MemoryBarrier2<'static>> {
    let draws =
        Stage::DRAW_INDIRECT | Stage::VERTEX_INPUT | Stage::VERTEX_SHADER | Stage::FRAGMENT_SHADER;
    let draw_reads = Access::INDIRECT_COMMAND_READ
        | Access::INDEX_READ
        | Access::VERTEX_ATTRIBUTE_READ
        | Access::UNIFORM_READ
        | Access::SHADER_READ;
    let copy_accesses = Access::TRANSFER_READ | Access::TRANSFER_WRITE;
    let (earlier, later, accesses) = match barrier {
        BufferBarrier::BeforeCopies => (draws | Stage::TRANSFER, Stage::TRANSFER, copy_accesses),
        BufferBarrier::BetweenCopies => (Stage::TRANSFER, Stage::TRANSFER, copy_accesses),
        BufferBarrier::AfterCopies => (
            Stage::TRANSFER,
            draws | Stage::TRANSFER | Stage::HOST,
            draw_reads | copy_accesses | Access::HOST_READ,
        ),
        other => return Err(unsupported(other)),
    };
    Ok(vk::MemoryBarrier2::default()
        .src_stage_mask(earlier)
        .src_access_mask(Access::TRANSFER_WRITE)
        .dst_stage_mask(later)
        .dst_access_mask(accesses))
}
