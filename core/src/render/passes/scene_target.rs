//! The attachments that the camera's passes draw into.

use super::PassContext;
use super::attachment::{SlotGroups, SlotImages};
use super::fullscreen::{Fullscreen, Surface};
use crate::backend::*;
use crate::render::device::{Gpu, Image};
use crate::render::input::{AttachmentPlan, Canvas, PassPlan, Step};

pub(super) const HDR: Format = Format::Rgba16Float;
pub(super) const DEPTH: Format = Format::Depth32Float;

#[derive(Default)]
pub(super) struct SceneTargets {
    light: SlotImages,
    multisampled: SlotImages,
    depth: SlotImages,
    resolve_groups: SlotGroups,
}

/// One frame's attachments, all in the state `Attachment`.
#[derive(Clone, Copy)]
pub(super) struct SceneTarget {
    pub(super) color: Surface,
    /// The image behind `color`, if that has several samples a pixel.
    pub(super) samples: Option<Image>,
    pub(super) depth: Image,
    /// Where the linear light ends up, one sample a pixel. `None` if `color` is the output itself.
    pub(super) light: Option<Image>,
}

impl SceneTargets {
    pub(super) fn compile(
        &mut self,
        context: &mut PassContext<'_>,
        direct: bool,
    ) -> DeviceResult<SceneTarget> {
        let samples = context.samples();
        let PassContext { gpu, script, slot, output, .. } = context;
        // Lavapipe compiles its own resolve anew in every process, but caches a shader of ours.
        let resolves_by_shader = gpu.info().kind == DeviceKind::Software;
        let mut attachment = |images: &mut SlotImages, label, format, samples, usage| {
            let desc =
                ImageDesc { samples, ..ImageDesc::flat(label, output.extent, format, usage) };
            let image = images.get(gpu, *slot, desc)?;
            let transition = image.whole().transition(ImageState::Unused, ImageState::Attachment);
            script.steps.push(Step::Transition(transition));
            DeviceResult::Ok(image)
        };
        let drawn = ImageUsage::ATTACHMENT;
        let depth = attachment(&mut self.depth, "depth", DEPTH, samples, drawn)?;
        if direct {
            let color = Surface { canvas: Canvas::Output, desc: *output };
            return Ok(SceneTarget { color, samples: None, depth, light: None });
        }
        let light = attachment(&mut self.light, "light", HDR, 1, ImageUsage::ALL)?;
        let usage = ImageUsage { sampled: resolves_by_shader, ..drawn };
        let several = || attachment(&mut self.multisampled, "light samples", HDR, samples, usage);
        let samples = (samples > 1).then(several).transpose()?;
        Ok(SceneTarget {
            color: samples.unwrap_or(light).into(),
            samples,
            depth,
            light: Some(light),
        })
    }

    /// Averages the samples into the light, unless the last pass has done that.
    pub(super) fn resolve(
        &mut self,
        context: &mut PassContext<'_>,
        target: SceneTarget,
    ) -> DeviceResult<()> {
        let Some((samples, light)) = target.samples_for_shader().zip(target.light) else {
            return Ok(());
        };
        let (layout, bindings) = (&[BindingKind::Texture], [Binding::Texture(samples.view)]);
        let draw = Fullscreen {
            name: "resolve",
            fragment: "resolve",
            group: self.resolve_groups.get(context.gpu, context.slot, layout, &bindings)?,
            constants: bytemuck::bytes_of(&samples.desc.samples),
            blend: Blend::Replace,
        };
        let drawn = samples.whole().transition(ImageState::Attachment, ImageState::Sampled);
        let pass = draw.onto(context.gpu, light.into())?;
        context.script.steps.extend([Step::Transition(drawn), Step::Fullscreen(pass)]);
        Ok(())
    }

    pub(super) fn release(&mut self, gpu: &mut Gpu) {
        self.resolve_groups.release(gpu);
        for images in [&mut self.light, &mut self.multisampled, &mut self.depth] {
            images.release(gpu);
        }
    }
}

impl SceneTarget {
    /// The image behind `color`, unless that is the output.
    pub(super) fn drawn(&self) -> Option<Image> {
        self.samples.or(self.light)
    }

    fn samples_for_shader(&self) -> Option<Image> {
        self.samples.filter(|samples| samples.desc.usage.sampled)
    }

    pub(super) fn formats(&self) -> AttachmentFormats {
        let ImageDesc { format, samples, .. } = self.color.desc;
        AttachmentFormats { colors: [format].into_iter().collect(), depth: Some(DEPTH), samples }
    }

    /// A pass that keeps both attachments for the next.
    pub(super) fn pass(&self, name: &'static str, color: Load, depth: Load) -> PassPlan {
        let kept = |canvas, load| AttachmentPlan { canvas, load, store: true, resolve: None };
        PassPlan {
            name,
            extent: self.color.desc.extent,
            formats: self.formats(),
            colors: [kept(self.color.canvas, color)].into_iter().collect(),
            depth: Some(kept(Canvas::View(self.depth.view), depth)),
        }
    }

    /// The pass that ends the scene: it keeps only the colours, and resolves them unless a shader will.
    pub(super) fn last_pass(&self, name: &'static str, color: Load, depth: Load) -> PassPlan {
        let mut plan = self.pass(name, color, depth);
        let resolve = self.samples.and(self.light).filter(|_| self.samples_for_shader().is_none());
        plan.colors[0].resolve = resolve.map(|light| Canvas::View(light.view));
        plan.colors[0].store = resolve.is_none();
        plan.depth = plan.depth.map(|depth| AttachmentPlan { store: false, ..depth });
        plan
    }

    /// Orders a pass after an earlier one that drew into the same image.
    pub(super) fn follow(image: Image) -> Step {
        Step::Transition(image.whole().transition(ImageState::Attachment, ImageState::Attachment))
    }
}
