//! Where each shadow map looks.
//!
//! A cascade holds a sphere, so its size does not change as the camera turns; that size comes from
//! a fixed ladder, and the map lies on a grid of its own texels that is fixed in the world. So
//! edges stay still while the camera and the scene's bounds move.
//!
//! A map's place and depths move in coarse steps, and it is drawn from a point of its own. So its
//! viewpoint is the same to the bit from frame to frame, and it can be kept.

use super::receivers::Receivers;
use crate::render::Shadows;
use crate::render::passes::lens::Lens;
use crate::render::passes::light_sources::LightSource;
use crate::render::programs::Cascade;
use crate::render::visibility::Viewpoint;
use crate::{Bounds, LightKind};
use arrayvec::ArrayVec;
use bytemuck::Zeroable;
use fire_shaders::constants::lights::{LAMP_NEAR, SHADOW_FADE as FADE, UPRIGHT};
use glam::{DMat3, DVec2, DVec3, Mat4, Vec3, Vec4};

/// The most that one cascade reaches further than the one before, as a ratio.
const MAX_SPLIT_RATIO: f32 = 4.0;
/// The same where the first would otherwise be too coarse for the floor before the camera.
const MAX_SPLIT_RATIO_ON_A_FLOOR: f32 = 16.0;

/// The share of its sphere that a cascade may leave out where the view does not reach into it. So it
/// has room to move in steps even if the ladder leaves none.
const SLACK: f64 = 0.03;

/// The directions of a cube's faces from its light, in the order that `lights.wesl` expects.
pub(super) const FACES: [Vec3; 6] =
    [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];

/// The angle from the middle of a cube's face to its corner, rounded up.
const FACE_ANGLE: f32 = 0.96;

/// The size of one light's maps, and of the filter that reads them.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::render::passes) struct Layout {
    pub(in crate::render::passes) side: u32,
    pub(in crate::render::passes) filter_radius: u32,
}

impl Layout {
    /// How many texels from the middle of a map the filter still lies inside it.
    fn edge(&self) -> f32 {
        self.side as f32 / 2.0 - self.filter_radius as f32 - 1.0
    }

    /// How many texels from the middle a point is in full shadow, wherever snapping and the
    /// shader's offset along the normal put it.
    fn inner(&self) -> f32 {
        self.edge() - FADE * self.side as f32 - 5.0
    }

    /// The same for a map that holds all that its light reaches, and so does not fade.
    fn inner_without_fade(&self) -> f32 {
        self.edge() - 1.5 * (1.5 + 0.25 * self.filter_radius as f32) - 0.5
    }
}

/// How a map is read, as `ShadowLookup` in `lights.wesl` says.
#[derive(Clone, Copy, Debug)]
pub(super) struct ShadowLookup {
    rows: [Vec4; 3],
    /// The point that the map is drawn from, and the rows from there instead of the camera's eye.
    anchor: (Vec3, [Vec4; 3]),
    spread: f32,
    depth_offset: f32,
    depth_scale: f32,
    end: f32,
}

impl ShadowLookup {
    pub(super) fn as_cascade(&self, tile: u32) -> Cascade {
        Cascade { rows: self.rows, end: self.end, tile, ..Zeroable::zeroed() }
    }

    /// One of `lamp_maps` in `lights.wesl`.
    pub(super) fn as_lamp_map(&self, tile: u32) -> [u32; 3] {
        let scale = self.rows[2].truncate().as_dvec3().length() as f32;
        [self.spread.to_bits(), scale.to_bits(), tile]
    }

    /// What draws the map that this reads.
    pub(super) fn viewpoint(&self, layout: Layout) -> Viewpoint {
        let (eye, [x, y, z]) = self.anchor;
        let half = layout.side as f32 / 2.0;
        let w = if self.spread == 0.0 { Vec4::W } else { z * self.spread };
        let depth = Vec4::W * self.depth_offset + z * self.depth_scale;
        let projection = Mat4::from_cols(x / half, -y / half, depth, w).transpose();
        Viewpoint { sees_before_near: self.spread == 0.0, ..Viewpoint::new(eye, projection) }
    }

    /// Planes along a parallel light, outside which nothing casts a shadow that is in view.
    pub(super) fn limits(&self, lens: &Lens, receivers: &Receivers, layout: Layout) -> [Vec4; 8] {
        let [x, y, _] = self.rows.map(|row| row.truncate().as_dvec3());
        // What a level camera sees of a floor has two edges that run from its left to its right.
        let right = lens.axes.x_axis.as_dvec3();
        let start = DVec2::new(x.dot(right), y.dot(right)).to_angle();
        // In texels, for the filter and the shader's offset along the normal.
        let margin = f64::from(2 * layout.filter_radius + 4);
        let eye = lens.eye.as_dvec3() - self.anchor.0.as_dvec3();
        std::array::from_fn(|side| {
            let way = DVec2::from_angle(start + side as f64 * std::f64::consts::FRAC_PI_4);
            let outwards = x * way.x + y * way.y;
            (-outwards).extend(outwards.dot(eye) + receivers.reach(outwards) + margin).as_vec4()
        })
    }

    fn if_finite(self) -> Option<Self> {
        let numbers = Vec4::new(self.spread, self.depth_offset, self.depth_scale, self.end);
        let mut rows = self.rows.iter().chain(&self.anchor.1);
        (numbers.is_finite() && rows.all(|row| row.is_finite())).then_some(self)
    }
}

/// From world space to right, down and away, as a light that shines against `back` sees them.
fn light_space(back: Vec3) -> DMat3 {
    let away = -back.as_dvec3().normalize();
    // Upright edges, of which scenes have many, then run along the texels.
    let right = away.cross(DVec3::Y);
    let right = if right.length_squared() > UPRIGHT.into() { right.normalize() } else { DVec3::X };
    DMat3::from_cols(right, away.cross(right), away).transpose()
}

/// The lowest and highest corner of a box around `bounds` in the light's space.
fn box_in(space: &DMat3, bounds: Bounds) -> (DVec3, DVec3) {
    let center = *space * bounds.center().as_dvec3();
    let half = space.abs() * bounds.half_extents().as_dvec3();
    let margin = 1e-3 * half.max_element();
    (center - half - margin, center + half + margin)
}

/// The rows that take a point, given from `eye`, to its place from `origin` in units of `unit`.
fn rows(space: &DMat3, eye: Vec3, origin: DVec3, unit: f64) -> [Vec4; 3] {
    let offset = *space * eye.as_dvec3() - origin;
    [0, 1, 2].map(|axis| (space.row(axis).extend(offset[axis]) / unit).as_vec4())
}

/// The maps of a directional light, the sharpest first.
pub(super) fn cascades(
    source: &LightSource,
    lens: &Lens,
    bounds: Bounds,
    receivers: &Receivers,
    settings: &Shadows,
    layout: Layout,
) -> ArrayVec<ShadowLookup, { Shadows::MAX_CASCADES }> {
    let mut maps = ArrayVec::new();
    let ahead = lens.axes.z_axis.as_dvec3();
    let near = lens.near.max(-receivers.reach(-ahead) as f32);
    let far = (receivers.reach(ahead) as f32).min(settings.distance.unwrap_or(f32::INFINITY));
    if far < near {
        return maps;
    }
    let space = light_space(source.back);
    let (low, high) = box_in(&space, bounds);
    let (inner, fade) = (f64::from(layout.inner()), f64::from(FADE) * f64::from(layout.side));

    // The width of a texel, and the map, for the view between two depths.
    let fit = |from: f32, to: f32| {
        let (depth, radius) = sphere_around_slice(lens, from, to);
        let center = space * (lens.eye.as_dvec3() + lens.axes.z_axis.as_dvec3() * depth);
        let half = (high - low).truncate() / 2.0;
        let needed = radius.min(half.max_element()) / inner;
        let texel = ((2.0 * needed.log2()).ceil() / 2.0).exp2();
        // The coarsest grid on which the map still holds all that it must.
        let reach = reach_of_slice(lens, &space, [from, to], depth);
        let held = reach.map(|reach| reach.max((1.0 - SLACK) * radius).min(half.max_element()));
        let step =
            (inner - held / texel).map(|spare| power_of_two_below((2.0 * spare).max(1.0)) * texel);
        // No texel is spent beyond the scene while some of the scene is left out.
        let slack = (half - inner * texel + step / 2.0).max(DVec2::ZERO);
        let middle = (low + high).truncate() / 2.0;
        let middle = center.truncate().max(middle - slack).min(middle + slack);
        let middle = (middle / step).round() * step;
        let depth_step = f64::from(layout.side) * texel / 4.0;
        let scene_step = depth_step.max(power_of_two_below(high.z - low.z) / 8.0);
        let first = (low.z / scene_step).floor() * scene_step;
        let last = (((center.z + radius).min(high.z) / depth_step).ceil() * depth_step).max(first);
        let (origin, end) = (middle.extend(first), (last - first) / texel + 2.0 * fade);
        // Beside what receives its shadows, where positions must be the most precise.
        let anchor = (space.transpose() * middle.extend(last)).as_vec3();
        let anchor = (anchor, rows(&space, anchor, origin, texel));
        let rows = rows(&space, lens.eye, origin, texel);
        (
            texel,
            ShadowLookup {
                rows,
                anchor,
                spread: 0.0,
                depth_offset: 1.0,
                depth_scale: -1.0 / end as f32,
                end: end as f32,
            },
        )
    };

    let count = settings.cascades as i32;
    let ratio = (far / near).powf(1.0 / count as f32).min(MAX_SPLIT_RATIO);
    // On a floor that runs to the horizon, most of the picture is still close by.
    let first_end = MAX_SPLIT_RATIO * depth_of_floor(lens, bounds, source.back);
    let on_floor = (far / first_end).powf(1.0 / (count - 1).max(1) as f32);
    let ratio = ratio.max(on_floor.min(MAX_SPLIT_RATIO_ON_A_FLOOR));
    let mut from = near;
    for later in (0..count).rev() {
        let to = match lens.perspective {
            true => far / ratio.powi(later),
            false => far - (far - near) * later as f32 / count as f32,
        };
        let ((texel, this), (texel_for_rest, rest)) = (fit(from, to), fit(from, far));
        if texel_for_rest <= texel {
            maps.extend(rest.if_finite());
            break;
        }
        maps.extend(this.if_finite());
        from = to;
    }
    maps
}

/// The least depth at which the camera sees the wide side of `bounds` that a light from `back`
/// falls on. It is infinite if the camera looks away from that, or is beneath it.
fn depth_of_floor(lens: &Lens, bounds: Bounds, back: Vec3) -> f32 {
    let thinnest = Vec3::AXES[bounds.half_extents().min_position()];
    let up = thinnest * thinnest.dot(back).signum();
    let height = up.dot(lens.eye - bounds.center()) + thinnest.dot(bounds.half_extents());
    let steepest = lens.locate(up).truncate().abs().dot(lens.half_size) - up.dot(lens.middle_ray());
    if height > 0.0 && steepest > 0.0 { height / steepest } else { f32::INFINITY }
}

/// How far a slice of the view reaches along a map's axes, from the point at `depth` ahead of the eye.
fn reach_of_slice(lens: &Lens, space: &DMat3, ends: [f32; 2], depth: f64) -> DVec2 {
    let axes = *space * lens.axes.as_dmat3();
    let reach = |end: f32| {
        let middle = axes * (lens.middle * end).as_dvec2().extend(f64::from(end) - depth);
        (middle.abs() + axes.abs() * lens.half_size_at(end).as_dvec2().extend(0.0)).truncate()
    };
    reach(ends[0]).max(reach(ends[1]))
}

fn power_of_two_below(value: f64) -> f64 {
    value.log2().floor().exp2()
}

/// The depth of the centre, and the radius, of the smallest sphere around a slice of the view.
fn sphere_around_slice(lens: &Lens, from: f32, to: f32) -> (f64, f64) {
    let furthest_corner = |depth: f32| lens.half_size_at(depth) + lens.middle.abs() * depth;
    let [inner, outer] = [from, to].map(|depth| furthest_corner(depth).as_dvec2().length_squared());
    let (from, to) = (f64::from(from), f64::from(to));
    let depth = ((from + to) / 2.0 + (outer - inner) / (2.0 * (to - from))).min(to);
    (depth, (outer + (to - depth).powi(2)).sqrt())
}

/// The map of a spot light, unless all of the scene is behind it.
pub(super) fn spot(
    source: &LightSource,
    outer_angle: f32,
    lens: &Lens,
    bounds: Bounds,
    layout: Layout,
) -> Option<ShadowLookup> {
    let space = light_space(source.back);
    let origin = space * source.position.as_dvec3();
    let (low, high) = box_in(&space, bounds);
    // A scene that fills little of the cone gets all of the texels.
    let aside = (high - origin).truncate().max((origin - low).truncate()).max_element();
    let of_scene = if low.z > origin.z { (aside / (low.z - origin.z)) as f32 } else { f32::MAX };
    let of_cone = outer_angle.max(1e-3).tan();
    let tangent = of_cone.min(of_scene.log2().ceil().exp2());
    perspective(&space, lens, source, high.z, tangent, layout)
}

/// Whether the light may reach something in view through this one of [`FACES`].
pub(super) fn is_face_in_view(source: &LightSource, face: Vec3, receivers: &Receivers) -> bool {
    let in_cone = match source.kind {
        LightKind::Spot { outer_angle, .. } => {
            face.angle_between(-source.back) < outer_angle + FACE_ANGLE
        }
        _ => true,
    };
    let sides = FACES.iter().filter(|side| side.dot(face) == 0.0);
    let mut inwards = sides.map(|&side| (face + side).as_dvec3());
    in_cone && inwards.all(|way| receivers.reach(way) >= way.dot(source.from_eye.as_dvec3()))
}

/// The map of one of [`FACES`]. It reaches past the face, so that the filter finds no seam.
pub(super) fn cube_face(
    source: &LightSource,
    face: Vec3,
    lens: &Lens,
    bounds: Bounds,
    layout: Layout,
) -> Option<ShadowLookup> {
    let space = light_space(-face);
    perspective(&space, lens, source, box_in(&space, bounds).1.z, 1.0, layout)
}

/// A map that looks from the light to its range or past the depth `last` in `space`, whichever is
/// nearer, and `tangent` times as far to each side.
fn perspective(
    space: &DMat3,
    lens: &Lens,
    source: &LightSource,
    last: f64,
    tangent: f32,
    layout: Layout,
) -> Option<ShadowLookup> {
    let origin = *space * source.position.as_dvec3();
    let depth = (last - origin.z).max(0.0);
    let far = ((4.0 * depth.log2()).ceil() / 4.0).exp2().min(source.range.into());
    let spread = tangent / layout.inner_without_fade();
    // With `far` as the unit. Reversed floating-point depth lets the near plane be this close.
    let depth = spread * (LAMP_NEAR / (1.0 - LAMP_NEAR));
    let anchor = (source.position, rows(space, source.position, origin, far));
    let rows = rows(space, lens.eye, origin, far);
    ShadowLookup { rows, anchor, spread, depth_offset: depth, depth_scale: -depth, end: f32::MAX }
        .if_finite()
        .filter(|_| far > 0.0)
}
