//! The environment, drawn as the background.

use super::FrameInputs;
use super::environment::panorama_sampler;
use crate::camera::ViewVolume;
use crate::render::Background;
use crate::render::graph::{Graph, Image};
use crate::render::programs::{Sky, SkySource};
use crate::{Camera, Extent};
use fire_shaders::constants::environment::ROUGHNESS_LEVELS;
use glam::Vec3;

/// Parallel rays would all show one texel, so an orthographic camera sees the sky with this angle.
const ORTHOGRAPHIC_FOV: f32 = std::f32::consts::FRAC_PI_4;

/// The directions in which a camera sees the sky.
pub(super) fn sky_volume(camera: &Camera, extent: Extent) -> ViewVolume {
    let volume = |camera: &Camera, extent: Extent| {
        camera.fitted(extent.aspect_ratio()).projection().volume(extent.aspect_ratio())
    };
    let (own, (whole, whole_extent)) = (volume(camera, extent), camera.whole_picture(extent));
    if own.perspective {
        return own;
    }
    let slope = (ORTHOGRAPHIC_FOV / 2.0).tan() / volume(&whole, whole_extent).half_size.y;
    let aside = camera.rotation().inverse() * (camera.position() - whole.position());
    ViewVolume {
        middle: aside.truncate() * slope,
        half_size: own.half_size * slope,
        perspective: true,
        ..own
    }
}

pub(super) fn sky<'g>(graph: &mut Graph<'g>, frame: &FrameInputs<'_>, color: &mut Image<'g>) {
    let view = frame.view;
    if view.background != Background::Environment {
        return;
    }
    let environment = frame.environments.get(&view.environment);
    let panorama = environment.panorama.as_ref().filter(|_| view.background_blur == 0.0);
    let image = graph.import(panorama.unwrap_or(&environment.filtered));

    let ViewVolume { middle, half_size, .. } = sky_volume(&view.camera, frame.extent);
    let turn = view.environment_turn(0.0) * view.camera.rotation();
    let pixel_angle = 2.0 * half_size.y / frame.extent.height as f32;
    let texels_in_pixel = pixel_angle * image.extent().height as f32 / std::f32::consts::PI;
    let (source, level) = match panorama {
        Some(_) => (SkySource::Panorama, texels_in_pixel.log2().max(0.0)),
        None => (SkySource::Cube, view.background_blur * (ROUGHNESS_LEVELS - 1) as f32),
    };
    let program = Sky {
        panorama: Some(&image),
        cube: Some(&image),
        source_sampler: panorama_sampler(),
        forward: turn * middle.extend(-1.0),
        gain: environment.scale * view.environment_gain(),
        right: turn * Vec3::X * half_size.x,
        level,
        down: turn * Vec3::NEG_Y * half_size.y,
        source,
    };
    graph.fullscreen("sky", program, color);
}
