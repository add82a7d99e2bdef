//! The forward pass: what the camera sees, opaque first and then blended.

use super::attachment::SlotImages;
use super::{PassContext, Technique};
use crate::AlphaMode;
use crate::backend::*;
use crate::render::device::Gpu;
use crate::render::input::{AttachmentPlan, Canvas, ObjectPass, PassPlan, Step};
use crate::render::prepared::GroupClass;
use crate::render::resources::{MATERIAL_LAYOUT, Stage, UNLIT_ATTRIBUTES};
use crate::render::target::List;
use crate::render::{Background, Error};

const DEPTH: Format = Format::Depth32Float;

#[derive(Default)]
pub(super) struct Forward {
    depth: SlotImages,
}

impl Forward {
    pub(super) fn compile(&mut self, context: &mut PassContext<'_>) -> Result<(), Error> {
        let ImageDesc { extent, format, .. } = context.output;
        let desc = ImageDesc::flat("depth", extent, DEPTH, ImageUsage::ATTACHMENT);
        let depth = self.depth.get(context.gpu, context.slot, desc)?;
        let formats = AttachmentFormats {
            colors: [format].into_iter().collect(),
            depth: Some(DEPTH),
            samples: 1,
        };
        let states = context.draw_states(0, &formats, |class| Some(technique(class)))?;

        let Background::Color(mut background) = context.view.background;
        if !format.is_srgb() {
            background = background.map(encode_srgb);
        }
        let cleared = |canvas, value, store| AttachmentPlan {
            canvas,
            load: Load::Clear(value),
            store,
            resolve: None,
        };
        let color = cleared(Canvas::Output, background.extend(1.0).to_array(), true);
        let plan = PassPlan {
            name: "forward",
            extent,
            formats,
            colors: [color].into_iter().collect(),
            depth: Some(cleared(Canvas::View(depth.view), [0.0; 4], false)),
        };
        let shader_encodes = u32::from(!format.is_srgb());
        context.script.steps.extend([
            Step::Transition(depth.whole().transition(ImageState::Unused, ImageState::Attachment)),
            Step::Objects(ObjectPass {
                plan,
                lists: [List::Unsorted(0), List::Sorted(Stage::Blended)].into_iter().collect(),
                states,
                constants: shader_encodes.to_ne_bytes().into_iter().collect(),
            }),
        ]);
        Ok(())
    }

    pub(super) fn release(&mut self, gpu: &mut Gpu) {
        self.depth.release(gpu);
    }
}

fn technique(class: GroupClass) -> Technique {
    let (fragment, blend, depth) = match class.material.alpha_mode {
        AlphaMode::Opaque => ("unlit.opaque", Blend::Replace, DepthMode::TestAndWrite),
        AlphaMode::Mask => ("unlit.mask", Blend::Replace, DepthMode::TestAndWrite),
        AlphaMode::Blend => ("unlit.blend", Blend::Premultiplied, DepthMode::Test),
    };
    Technique {
        vertex: if class.deformed { "unlit.deformed" } else { "unlit.rigid" },
        fragment: Some(fragment),
        attributes: UNLIT_ATTRIBUTES,
        pass_group: None,
        material_layout: MATERIAL_LAYOUT,
        blend,
        depth,
        depth_clamp: false,
    }
}

fn encode_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}
