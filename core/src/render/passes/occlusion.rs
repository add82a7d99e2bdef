//! Ambient occlusion: how much of the sky each opaque surface sees, judged from the camera's depth.
//!
//! It runs before the forward pass, so that it dims the environment's light and nothing else.

use super::compute::ComputePath;
use super::depth::{Casters, depth_map};
use super::objects::Objects;
use super::{DEPTH, FrameInputs};
use crate::backend::{Format, ImageDesc};
use crate::render::graph::{Graph, Image};
use crate::render::programs::{OcclusionAverage, OcclusionEstimate};
use crate::render::visibility::CAMERA;
use glam::{Mat4, Vec2, Vec3};

const NAME: &str = "occlusion";

/// The default radius, as a share of the picture's height.
const RADIUS: f32 = 1.0 / 8.0;

/// Returns an image of the output's size.
pub(super) fn ambient_occlusion<'g>(
    graph: &mut Graph<'g>,
    frame: &FrameInputs<'_>,
    objects: &Objects<'_, 'g>,
    compute: Option<&mut ComputePath<'_, 'g>>,
) -> Option<Image<'g>> {
    let (settings, extent, lens) = (frame.view.ambient_occlusion?, frame.extent, frame.lens());
    let mut depths = graph.image("occlusion depth", ImageDesc::new(extent, DEPTH));
    let whole = std::iter::once((CAMERA, extent.into()));
    depth_map(graph, NAME, (objects, compute), whole, Casters::Visible, (&mut depths, 0));

    let size = extent.as_vec2();
    let to_clip = Mat4::from_translation(Vec3::new(-1.0, 1.0, 0.0))
        * Mat4::from_scale((Vec2::new(2.0, -2.0) / size).extend(1.0));
    let projection =
        frame.view.camera.fitted(extent.aspect_ratio()).projection().matrix(extent.aspect_ratio());
    let to_view = projection.as_dmat4().inverse().as_mat4() * to_clip;
    let pixel_size =
        2.0 * lens.half_size.y / size.y * if lens.perspective { Vec2::Y } else { Vec2::X };
    let (depths, radius, strength) =
        (&depths, settings.radius.unwrap_or(-RADIUS * size.y), settings.strength);
    let top_share = frame.top_share();

    let mut estimates = graph.image("noisy occlusion", ImageDesc::new(extent, Format::R8Unorm));
    graph.fullscreen(
        NAME,
        OcclusionEstimate { depths, to_view, pixel_size, radius, strength, top_share },
        &mut estimates,
    );
    let mut average = graph.image(NAME, estimates.desc());
    let program = OcclusionAverage {
        depths,
        estimates: &estimates,
        to_view,
        pixel_size,
        radius,
        strength,
        top_share,
    };
    graph.fullscreen(NAME, program, &mut average);
    Some(average)
}
