//! From a panorama to a cube that is blurred by GGX for each step of roughness.
//!
//! Few samples are enough, as each reads the mip level that covers its share of the lobe: Colbert
//! and Křivánek, "GPU-Based Importance Sampling" (GPU Gems 3).

use super::irradiance::irradiance;
use super::{ROUGHNESS_LEVELS, cube_desc};
use crate::assets::Panorama;
use crate::backend::SamplerDesc;
use crate::render::graph::{Graph, Image};
use crate::render::passes::smooth_sampler;
use crate::render::programs::{BlurCube, ProjectPanorama};
use crate::{Texture, Wrap};

const NAME: &str = "prefilter";

const SIDE: u32 = 256;
/// The least that has all the levels, for a panorama of one colour.
const UNIFORM_SIDE: u32 = 1 << (ROUGHNESS_LEVELS - 1);

/// For each level between the first and the last. Wider lobes need more, and have fewer texels to
/// pay for them.
const SAMPLES: [u32; ROUGHNESS_LEVELS as usize - 2] = [32, 64, 128];

/// Wraps around the horizon, and stops at the poles.
pub(in crate::render::passes) fn panorama_sampler() -> SamplerDesc {
    let mut desc = smooth_sampler();
    desc.sampler.wrap_u = Wrap::Repeat;
    desc
}

/// The side of the panorama's cube, and the panorama's level whose texels are the size of that's.
pub(super) fn side_and_level(source: &Panorama) -> (u32, f32) {
    let side = if source.texels.len() == 1 { UNIFORM_SIDE } else { SIDE };
    (side, (source.extent.width as f32 / (4 * side) as f32).log2().max(0.0))
}

/// `panorama` is the device's copy of `source`.
pub(super) fn prefilter<'g>(
    graph: &mut Graph<'g>,
    source: &Panorama,
    panorama: &Image<'g>,
    filtered: &mut Image<'g>,
) {
    let (side, level) = side_and_level(source);
    let mut sharp =
        graph.image("sharp cube", cube_desc(side, Texture::full_level_count(side, side)));
    for face in 0..6 {
        let program = ProjectPanorama {
            panorama,
            source_sampler: panorama_sampler(),
            face,
            samples: 0,
            alpha: 0.0,
            level,
        };
        graph.fullscreen(NAME, program, sharp.part(0, face));
    }
    graph.copy(&sharp, filtered);
    graph.generate_mipmaps(&mut sharp);
    for (level, samples) in (1..).zip(SAMPLES) {
        let alpha = (level as f32 / (ROUGHNESS_LEVELS - 1) as f32).powi(2);
        for face in 0..6 {
            let program = BlurCube {
                sharp: &sharp,
                source_sampler: smooth_sampler(),
                face,
                samples,
                alpha,
                level: 0.0,
            };
            graph.fullscreen(NAME, program, filtered.part(level, face));
        }
    }
    let last = ROUGHNESS_LEVELS - 1;
    let diffuse = irradiance(source, side >> last);
    let diffuse =
        graph.upload("irradiance", diffuse.len(), |texels| texels.copy_from_slice(&diffuse));
    graph.copy_to_image(&diffuse, filtered, last);
}
