//! From the scene's linear light to the target's colours.

use super::PassContext;
use super::attachment::SlotGroups;
use super::fullscreen::{Fullscreen, Surface};
use crate::backend::*;
use crate::render::device::{Gpu, Image};
use crate::render::input::{Canvas, Step};
use crate::render::{ToneMapping, View};
use glam::Vec3;
use half::f16;

/// `Constants` in `tone_map.wesl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Constants {
    background: Vec3,
    encode_srgb: u32,
    background_light: Vec3,
    transparency: u32,
}

#[derive(Default)]
pub(super) struct ToneMap {
    groups: SlotGroups,
}

impl ToneMap {
    /// `scene` is in the state `Sampled`, and its alpha is how much of the background is covered.
    /// The colours go to `picture`, which is in the state `Attachment`, or else to the output.
    pub(super) fn compile(
        &mut self,
        context: &mut PassContext<'_>,
        scene: Image,
        picture: Option<Image>,
    ) -> DeviceResult<()> {
        let (view, output) =
            (context.view, Surface { canvas: Canvas::Output, desc: context.output });
        let surface = picture.map_or(output, Surface::from);
        let bindings = [Binding::Texture(scene.view)];
        let group =
            self.groups.get(context.gpu, context.slot, &[BindingKind::Texture], &bindings)?;
        let constants = Constants {
            background: view.background.color(),
            encode_srgb: u32::from(!surface.desc.format.is_srgb()),
            background_light: background_light(view),
            transparency: context.is_transparent().into(),
        };
        let draw = Fullscreen {
            name: "tone_map",
            fragment: match view.tone_mapping {
                ToneMapping::Neutral => "tone_map.neutral",
                ToneMapping::Agx => "tone_map.agx",
                ToneMapping::Aces => "tone_map.aces",
                ToneMapping::None => "tone_map.none",
            },
            group,
            constants: bytemuck::bytes_of(&constants),
            blend: Blend::Replace,
        };
        let pass = draw.onto(context.gpu, surface)?;
        context.script.steps.push(Step::Fullscreen(pass));
        Ok(())
    }

    pub(super) fn release(&mut self, gpu: &mut Gpu) {
        self.groups.release(gpu);
    }
}

/// The light that edges, blended surfaces and glass see where the background is a colour.
///
/// It undoes the toe of PBR Neutral, but no shoulder: white would need endless light, which would
/// swallow every edge. The shader adds what is then missing, in proportion to what is uncovered.
pub(super) fn background_light(view: &View) -> Vec3 {
    let color = view.background.color();
    let offset = match (view.tone_mapping, color.min_element()) {
        (ToneMapping::Neutral, least) if least < 0.04 => (least / 6.25).sqrt() - least,
        (ToneMapping::Neutral, _) => 0.04,
        _ => 0.0,
    };
    // Exactly as the image will store it.
    (color + offset).map(|value| f16::from_f32(value).to_f32())
}
