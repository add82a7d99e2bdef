//! From a panorama to a cube that is blurred by GGX for each step of roughness.
//!
//! Few samples are enough, as each reads the mip level that covers its share of the lobe: Colbert
//! and Křivánek, "GPU-Based Importance Sampling" (GPU Gems 3).

use super::irradiance::irradiance;
use super::{FORMAT, GpuEnvironment, ROUGHNESS_LEVELS, cube_desc};
use crate::assets::Panorama;
use crate::backend::ImageState::{Attachment, CopyDestination, CopySource, Sampled, Unused};
use crate::backend::*;
use crate::render::device::{Builder, Image, Upload};
use crate::render::passes::fullscreen::{Fullscreen, smooth_sampler};
use crate::render::recording::record_fullscreen;
use crate::{Filter, Sampler, Texture, Wrap};

/// A texture and its sampler.
pub(in crate::render::passes) const SOURCE_LAYOUT: BindLayout =
    &[BindingKind::Texture, BindingKind::Sampler];

const SIDE: u32 = 256;
/// The least that has all the levels, for a panorama of one colour.
const UNIFORM_SIDE: u32 = 1 << (ROUGHNESS_LEVELS - 1);

/// For each level between the first and the last. Wider lobes need more, and have fewer texels to
/// pay for them.
const SAMPLES: [u32; ROUGHNESS_LEVELS as usize - 2] = [32, 64, 128];

/// `Constants` in `prefilter.wesl`.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Constants {
    face: u32,
    samples: u32,
    alpha: f32,
    level: f32,
}

/// Wraps around the horizon, and stops at the poles.
pub(in crate::render::passes) fn panorama_sampler() -> SamplerDesc {
    let mut sampler = Sampler::new(Filter::Linear, Some(Filter::Linear), Wrap::ClampToEdge);
    sampler.wrap_u = Wrap::Repeat;
    SamplerDesc { sampler, anisotropy: 1, compare: false }
}

pub(super) fn prefilter(
    new: &mut Builder<'_>,
    mut upload: Upload<'_>,
    source: &Panorama,
) -> DeviceResult<GpuEnvironment> {
    let side = if source.texels.len() == 1 { UNIFORM_SIDE } else { SIDE };
    // The panorama's level whose texels are the size of the cube's.
    let level = (source.extent.width as f32 / (4 * side) as f32).log2().max(0.0);
    let desc = ImageDesc::flat("panorama", source.extent, FORMAT, ImageUsage::TEXTURE);
    let panorama = new.image(ImageDesc { levels: level.ceil() as u32 + 1, ..desc })?;
    let filtered = new.image(cube_desc(side, ROUGHNESS_LEVELS, ImageUsage::ALL))?;
    let texels = bytemuck::cast_slice(&source.texels);
    upload.write_image(new.gpu, &panorama.level(0), texels, CopySource)?;
    shrink(upload.recorder(new.gpu)?, panorama);
    let last = filtered.level(ROUGHNESS_LEVELS - 1);
    let diffuse = irradiance(source, last.extent.width);
    upload.write_image(new.gpu, &last, bytemuck::cast_slice(&diffuse), Sampled)?;

    let scratch = new.gpu.build(|new| {
        let levels = Texture::full_level_count(side, side);
        let sharp = new.image(cube_desc(side, levels, ImageUsage::ALL))?;
        let sampler = Binding::Sampler(new.gpu.sampler(panorama_sampler())?);
        let bindings = [Binding::Texture(panorama.view), sampler];
        let shader = ("prefilter.project", new.bind_group("panorama", SOURCE_LAYOUT, &bindings)?);
        let constants = Constants { level, ..Constants::default() };
        draw_faces(new, &mut upload, shader, constants, (sharp, 0), CopySource)?;

        let (recorder, first) = (upload.recorder(new.gpu)?, filtered.level(0));
        recorder.transition(TOKEN, &[first.range.transition(Unused, CopyDestination)]);
        recorder.blit(TOKEN, &sharp.level(0), &first);
        recorder.transition(TOKEN, &[first.range.transition(CopyDestination, Sampled)]);
        shrink(recorder, sharp);

        let bindings = [Binding::Texture(sharp.view), smooth_sampler(new.gpu)?];
        let shader = ("prefilter.blur", new.bind_group("sharp cube", SOURCE_LAYOUT, &bindings)?);
        for (level, samples) in (1..).zip(SAMPLES) {
            let alpha = (level as f32 / (ROUGHNESS_LEVELS - 1) as f32).powi(2);
            let constants = Constants { samples, alpha, ..Constants::default() };
            draw_faces(new, &mut upload, shader, constants, (filtered, level), Sampled)?;
        }
        upload.finish(new.gpu)
    })?;
    new.gpu.retire([scratch]);
    Ok(GpuEnvironment { filtered, panorama: Some(panorama), scale: source.scale })
}

/// Fills the other levels from a first one in the state `CopySource`, and leaves all `Sampled`.
fn shrink(recorder: &mut dyn Recorder, image: Image) {
    image.fill_levels(recorder);
    recorder.transition(TOKEN, &[image.whole().transition(CopySource, Sampled)]);
}

/// Draws the six faces of an unused level, and leaves it in the state `after`.
fn draw_faces(
    new: &mut Builder<'_>,
    upload: &mut Upload<'_>,
    (fragment, group): (ShaderName, BindGroupHandle),
    constants: Constants,
    (cube, level): (Image, u32),
    after: ImageState,
) -> DeviceResult<()> {
    let ImageLevel { range, extent } = cube.level(level);
    upload.recorder(new.gpu)?.transition(TOKEN, &[range.transition(Unused, Attachment)]);
    for face in 0..6 {
        let view =
            new.view(ImageRange { layers: face..face + 1, ..range.clone() }, ViewKind::Flat)?;
        let constants = Constants { face, ..constants };
        let draw = Fullscreen {
            name: "prefilter",
            fragment,
            group: (SOURCE_LAYOUT, group),
            constants: bytemuck::bytes_of(&constants),
            blend: Blend::Replace,
        };
        let surface = Image { view, desc: ImageDesc { extent, ..cube.desc }, ..cube };
        let pass = draw.onto(new.gpu, surface.into())?;
        record_fullscreen(upload.recorder(new.gpu)?, &pass, view);
    }
    upload.recorder(new.gpu)?.transition(TOKEN, &[range.transition(Attachment, after)]);
    Ok(())
}
