//! The attachments of a pass, as dynamic rendering describes them.

use crate::barriers::{COLOR_LAYOUT, DEPTH_LAYOUT};
use crate::convert::Native;
use ash::vk::{self, AttachmentLoadOp as LoadOp, AttachmentStoreOp as StoreOp};
use fire_core::backend::{Attachment, Format, Load};

pub(crate) fn describe(
    attachment: &Attachment,
    format: Format,
) -> vk::RenderingAttachmentInfo<'static> {
    let layout = if format.is_depth() { DEPTH_LAYOUT } else { COLOR_LAYOUT };
    let info = vk::RenderingAttachmentInfo::default()
        .image_view(attachment.view.vk())
        .image_layout(layout)
        .store_op(if attachment.store { StoreOp::STORE } else { StoreOp::DONT_CARE });
    let info = match attachment.load {
        Load::Keep => info.load_op(LoadOp::LOAD),
        Load::Clear(value) => info.load_op(LoadOp::CLEAR).clear_value(clear_value(value, format)),
        Load::Discard => info.load_op(LoadOp::DONT_CARE),
    };
    let Some(target) = attachment.resolve else { return info };
    let averaged = !format.is_depth() && format != Format::R32Uint;
    let mode =
        if averaged { vk::ResolveModeFlags::AVERAGE } else { vk::ResolveModeFlags::SAMPLE_ZERO };
    info.resolve_mode(mode).resolve_image_view(target.vk()).resolve_image_layout(layout)
}

fn clear_value(value: [f32; 4], format: Format) -> vk::ClearValue {
    if format.is_depth() {
        vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth: value[0], stencil: 0 } }
    } else if format == Format::R32Uint {
        vk::ClearValue { color: vk::ClearColorValue { uint32: value.map(|number| number as u32) } }
    } else {
        vk::ClearValue { color: vk::ClearColorValue { float32: value } }
    }
}
