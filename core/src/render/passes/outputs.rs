//! What a frame keeps besides its picture: depth, normals and ids, from a pass of their own with
//! one sample a pixel, and the scene's linear light.

use super::attachment::{SlotGroups, SlotImages};
use super::scene_target::{DEPTH, HDR};
use super::tone_map::background_light;
use super::{PassContext, Technique};
use crate::backend::*;
use crate::render::device::{Gpu, HostBuffer, Image};
use crate::render::input::{AttachmentPlan, Canvas, ObjectPass, PassPlan, Step};
use crate::render::picture::{KeptImages, Light};
use crate::render::resources::{LIT_ATTRIBUTES, Stage};
use crate::render::target::{List, SLOTS};
use crate::render::{Background, Error, Outputs};
use crate::{AlphaMode, Scene};

/// The colour attachments, as `Outputs` in `outputs.wesl` orders them.
const IMAGES: [(&str, Format); 3] =
    [("depth output", Format::R32Float), ("normal output", HDR), ("id output", Format::R32Uint)];

#[derive(Default)]
pub(super) struct OutputPass {
    images: [SlotImages; IMAGES.len()],
    depth_test: SlotImages,
    ids: [HostBuffer; SLOTS],
    /// Where the ids are worked out, since that reads those of parents.
    inherited_ids: Vec<u32>,
    groups: SlotGroups,
    kept: [KeptImages; SLOTS],
}

impl OutputPass {
    /// `light` is in the state `Sampled`, as the other kept images will be.
    pub(super) fn compile(
        &mut self,
        context: &mut PassContext<'_>,
        light: Option<Image>,
    ) -> Result<(), Error> {
        let view = context.view;
        // Nothing can be read from a window.
        let wanted = if context.output.usage.copied { view.outputs } else { Outputs::default() };
        let drawn = [wanted.depth, wanted.normals, wanted.ids];
        let [depth, normals, ids] =
            if drawn.contains(&true) { self.draw(context, drawn)? } else { [None; _] };
        let light = light.filter(|_| wanted.linear_color).map(|image| Light {
            image,
            missing: view.background.color() - background_light(view),
            transparent: view.background == Background::Transparent,
        });
        self.kept[context.slot] = KeptImages { depth, normals, ids, light };
        Ok(())
    }

    pub(super) fn kept(&self, slot: usize) -> &KeptImages {
        &self.kept[slot]
    }

    /// All three are drawn, so that one set of pipelines serves every choice.
    fn draw(
        &mut self,
        context: &mut PassContext<'_>,
        wanted: [bool; IMAGES.len()],
    ) -> Result<[Option<Image>; IMAGES.len()], Error> {
        use ImageState::{Attachment, Sampled, Unused};
        let (slot, extent) = (context.slot, context.output.extent);
        let mut cleared = |images: &mut SlotImages, (label, format), usage, store| {
            let image =
                images.get(context.gpu, slot, ImageDesc::flat(label, extent, format, usage))?;
            let transition = image.whole().transition(Unused, Attachment);
            context.script.steps.push(Step::Transition(transition));
            let (canvas, load) = (Canvas::View(image.view), Load::Clear([0.0; 4]));
            DeviceResult::Ok((image, AttachmentPlan { canvas, load, store, resolve: None }))
        };
        let test = ("depth of outputs", DEPTH);
        let (_, depth) = cleared(&mut self.depth_test, test, ImageUsage::ATTACHMENT, false)?;
        let formats = AttachmentFormats {
            colors: IMAGES.iter().map(|(_, format)| *format).collect(),
            depth: Some(DEPTH),
            samples: 1,
        };
        let colors = Default::default();
        let mut plan = PassPlan { name: "outputs", extent, formats, colors, depth: Some(depth) };
        let mut kept = [None; _];
        for (index, images) in self.images.iter_mut().enumerate() {
            let (image, color) = cleared(images, IMAGES[index], ImageUsage::ALL, wanted[index])?;
            plan.colors.push(color);
            kept[index] = wanted[index].then_some(image);
        }

        let ids = self.id_table(context.gpu, slot, context.draws.scene())?;
        let states = context.draw_states(0, &plan.formats, |class| {
            Some(Technique {
                vertex: if class.deformed { "outputs.deformed" } else { "outputs.rigid" },
                fragment: Some(match class.material.alpha_mode {
                    AlphaMode::Opaque => "outputs.opaque",
                    AlphaMode::Mask => "outputs.mask",
                    AlphaMode::Blend => "outputs.blend",
                }),
                attributes: &LIT_ATTRIBUTES[..5],
                pass_group: Some(ids),
                material_layout: class.material.layout(),
                blend: Blend::Replace,
                depth: DepthMode::TestAndWrite,
                depth_clamp: false,
            })
        })?;
        let lens = context.lens();
        let constants = lens.axes.z_axis.extend(f32::from(!lens.perspective));
        let constants = bytemuck::bytes_of(&constants).iter().copied().collect();
        let sorted = [Stage::Transmissive, Stage::Blended].map(List::Sorted);
        let lists = [List::Unsorted(0)].into_iter().chain(sorted).collect();
        let steps = &mut context.script.steps;
        steps.push(Step::Objects(ObjectPass { plan, lists, states, constants }));
        let finished = kept.iter().flatten().map(|it| it.whole().transition(Attachment, Sampled));
        steps.extend(finished.map(Step::Transition));
        Ok(kept)
    }

    /// The group that gives each of the scene's slots its id.
    fn id_table(
        &mut self,
        gpu: &mut Gpu,
        slot: usize,
        scene: &Scene,
    ) -> DeviceResult<(BindLayout, BindGroupHandle)> {
        // It is smaller than the transform table, which was checked against the device's limit.
        let (table, length) = (&mut self.ids[slot], scene.drawables.len());
        table.reserve(gpu, "the id table", (length * size_of::<u32>()) as u64)?;
        self.inherited_ids.resize(length, 0);
        scene.write_output_ids(&mut self.inherited_ids);
        table.map(gpu, length).copy_from_slice(&self.inherited_ids);
        let bindings = [table.storage_binding(gpu)];
        self.groups.get(gpu, slot, &[BindingKind::Storage], &bindings)
    }

    pub(super) fn release(&mut self, gpu: &mut Gpu) {
        self.groups.release(gpu);
        self.ids.iter_mut().for_each(|table| table.release(gpu));
        self.images.iter_mut().for_each(|images| images.release(gpu));
        self.depth_test.release(gpu);
    }
}
