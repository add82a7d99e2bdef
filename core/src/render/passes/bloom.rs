//! Bloom: the light above a threshold, blurred at every scale and added back.
//!
//! It is halved down a chain of images and blended up again, after Jimenez, "Next Generation Post
//! Processing in Call of Duty: Advanced Warfare" (2014).

use super::PassContext;
use super::attachment::{SlotGroups, SlotImages};
use super::blur::Blur;
use crate::backend::ImageState::{Sampled, Unused};
use crate::backend::*;
use crate::render::device::{Gpu, Image};
use arrayvec::ArrayVec;
use glam::Vec3;

const NAME: &str = "bloom";
const MAX_LEVELS: usize = 10;

/// The chain ends at about this many rows, so the glow has the same shape at any resolution.
const LAST_HEIGHT: u32 = 8;

/// The share of each level that comes from the blurrier ones.
const SCATTER: f32 = 0.7;

#[derive(Default)]
struct Level {
    images: SlotImages,
    /// What it is drawn from on the way down, and what reads it on the way up.
    down: SlotGroups,
    up: SlotGroups,
}

#[derive(Default)]
pub(super) struct Bloom {
    levels: [Level; MAX_LEVELS],
}

impl Bloom {
    /// Adds the glow to `light`, which is in the state `Sampled` before and after.
    pub(super) fn compile(
        &mut self,
        context: &mut PassContext<'_>,
        light: Image,
    ) -> DeviceResult<()> {
        let Some(settings) = &context.view.bloom else {
            self.release(context.gpu);
            return Ok(());
        };
        let count = (light.desc.extent.height / LAST_HEIGHT).max(2).ilog2() as usize;
        let mut chain = ArrayVec::<_, { MAX_LEVELS + 1 }>::new();
        chain.push(light);
        for (level, index) in self.levels.iter_mut().zip(1..=count) {
            let extent = light.desc.extent.mip(index as u32);
            let desc = ImageDesc { label: NAME, extent, ..light.desc };
            let image = level.images.get(context.gpu, context.slot, desc)?;
            let mut blur = Blur::new(NAME, 0.75);
            if index == 1 {
                // Each tap is one pixel, which is what the threshold applies to.
                (blur.spacing, blur.threshold) = (0.5, Some(settings.threshold));
            }
            let pass = blur.pass(context, &mut level.down, chain[index - 1], image.into())?;
            context.script.draw_to_sample(pass, image, Unused);
            chain.push(image);
        }
        for (index, level) in self.levels[..chain.len() - 1].iter_mut().enumerate().rev() {
            let (share, alpha, blend) = match index {
                0 => (settings.strength, 0.0, Blend::Add),
                _ => (SCATTER, SCATTER, Blend::Premultiplied),
            };
            let gain = Vec3::splat(share).extend(0.0);
            let blur = Blur { gain, alpha, blend, ..Blur::new(NAME, 0.75) };
            let pass = blur.pass(context, &mut level.up, chain[index + 1], chain[index].into())?;
            context.script.draw_to_sample(pass, chain[index], Sampled);
        }
        Ok(())
    }

    pub(super) fn release(&mut self, gpu: &mut Gpu) {
        for level in &mut self.levels {
            level.down.release(gpu);
            level.up.release(gpu);
            level.images.release(gpu);
        }
    }
}
