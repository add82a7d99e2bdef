//! The start of a pass: its attachments, clears and resolves.

use super::Run;
use crate::device::Texels;
use crate::{CallKind, Pass, Violation};
use fire_core::Extent;
use fire_core::backend::*;

pub(super) struct OpenPass {
    pub(super) label: &'static str,
    pub(super) extent: Extent,
    pub(super) formats: AttachmentFormats,
}

impl Run<'_> {
    pub(super) fn begin_pass(&mut self, pass: &Pass) {
        let Pass { label, extent, formats, colors, depth, .. } = pass;
        let complete =
            colors.len() == formats.colors().len() && depth.is_some() == formats.depth().is_some();
        let (rules, call) = (&mut self.device.violations, CallKind::BeginPass);
        rules.require(complete, call, "a pass has an attachment for each format");
        rules.require(!extent.is_empty(), call, "a pass has pixels");
        let colors = colors.iter().zip(formats.colors().iter().copied());
        for (attachment, format) in colors.chain(depth.iter().zip(formats.depth())) {
            self.attach(attachment, format, pass);
        }
        self.forget_state();
        self.pass = Some(OpenPass { label, extent: *extent, formats: formats.clone() });
    }

    /// Draws change no pixel, so what the pass leaves behind is known at its start.
    fn attach(&mut self, attachment: &Attachment, format: Format, pass: &Pass) {
        let samples = pass.formats.samples();
        let Some(texels) = self.target(attachment.view, format, samples, pass) else { return };
        let result = match attachment.load {
            Load::Keep => texels.clone(),
            Load::Clear(value) => Texels::Solid(value),
            Load::Discard => Texels::Undefined,
        };
        *texels = if attachment.store { result.clone() } else { Texels::Undefined };
        if let Some(view) = attachment.resolve {
            let rule = "only a multisampled attachment is resolved";
            self.device.violations.require(samples > 1, CallKind::BeginPass, rule);
            if let Some(texels) = self.target(view, format, 1, pass) {
                *texels = result;
            }
        }
    }

    fn target(
        &mut self,
        view: ViewHandle,
        format: Format,
        samples: u32,
        pass: &Pass,
    ) -> Option<&mut Texels> {
        let (range, call) = (self.device.views.get(&view)?.range.clone(), CallKind::BeginPass);
        let image = self.device.use_image(&range, ImageState::Attachment, call)?;
        let size = image.extent.mip(range.levels.start);
        let suits = (image.format, image.samples) == (format, samples)
            && (range.levels.len(), range.layers.len()) == (1, 1);
        let rule = "an attachment is one level and layer, in the pass's format and sample count";
        self.device.violations.require(suits, call, rule);
        let covers = size.width >= pass.extent.width && size.height >= pass.extent.height;
        self.device.violations.check(covers, Violation::OutOfRange(view.into(), call));
        Some(&mut self.device.images.get_mut(&range.image)?.planes(&range).next()?.texels)
    }
}
