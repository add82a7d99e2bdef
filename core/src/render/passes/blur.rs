//! A small blur from one image to another of any size, for the passes that need one.

use super::PassContext;
use super::attachment::SlotGroups;
use super::fullscreen::{Fullscreen, Surface, smooth_sampler};
use crate::backend::*;
use crate::render::device::Image;
use crate::render::input::FullscreenPass;
use glam::{Vec2, Vec4};

/// `Constants` in `blur.wesl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Constants {
    to_uv: [Vec2; 2],
    gain: Vec4,
    spacing: Vec2,
    alpha: f32,
    threshold: f32,
}

/// The mean of four bilinear taps.
#[derive(Clone, Copy)]
pub(super) struct Blur {
    pub(super) name: &'static str,
    /// How far each way the taps lie from their middle, in the source's texels.
    pub(super) spacing: f32,
    /// How far right and down their middle lies from the pixel's, in the same.
    pub(super) shift: f32,
    /// The result is the mean times `gain`, plus `alpha` in its alpha.
    pub(super) gain: Vec4,
    pub(super) alpha: f32,
    /// If given, only the light above it counts.
    pub(super) threshold: Option<f32>,
    pub(super) blend: Blend,
}

impl Blur {
    pub(super) fn new(name: &'static str, spacing: f32) -> Self {
        let (gain, blend) = (Vec4::ONE, Blend::Replace);
        Self { name, spacing, shift: 0.0, gain, alpha: 0.0, threshold: None, blend }
    }

    pub(super) fn pass(
        self,
        context: &mut PassContext<'_>,
        groups: &mut SlotGroups,
        source: Image,
        surface: Surface,
    ) -> DeviceResult<FullscreenPass> {
        const LAYOUT: BindLayout = &[BindingKind::Texture, BindingKind::Sampler];
        let bindings = [Binding::Texture(source.view), smooth_sampler(context.gpu)?];
        let group = groups.get(context.gpu, context.slot, LAYOUT, &bindings)?;
        let [texel, pixel] = [source.desc.extent, surface.desc.extent]
            .map(|extent| Vec2::new(extent.width as f32, extent.height as f32).recip());
        let constants = Constants {
            to_uv: [pixel, self.shift * texel],
            gain: self.gain,
            spacing: self.spacing * texel,
            alpha: self.alpha,
            threshold: self.threshold.unwrap_or(0.0),
        };
        let draw = Fullscreen {
            name: self.name,
            fragment: if self.threshold.is_some() { "blur.excess" } else { "blur" },
            group,
            constants: bytemuck::bytes_of(&constants),
            blend: self.blend,
        };
        draw.onto(context.gpu, surface)
    }
}
