//! A floor that shows only the scene's shadow. It is drawn over the background, before the scene.
//!
//! It has small maps of its own, since its shadow is soft, falls outside the scene's bounds, and is
//! wanted even where no light casts one.

use super::DEPTH;
use super::blur::four_taps;
use super::compute::ComputePath;
use super::depth::{Casters, depth_map};
use super::lens::Lens;
use super::objects::Objects;
use crate::backend::{Blend, Extent, Format, ImageDesc};
use crate::id::Tag;
use crate::render::graph::{Graph, Image};
use crate::render::programs::{Blur, GroundAlpha, GroundShadow};
use crate::render::visibility::{CAMERA, Viewpoint};
use crate::render::{Background, Sun, ToneMapping, View};
use crate::{Bounds, DrawList, Environment, LightKind};
use fire_shaders::constants::ground_alpha::{CURVE_ACES, CURVE_AGX, CURVE_NEUTRAL};
use glam::{DVec3, Mat3, Mat4, Quat, Vec2, Vec3, Vec3Swizzles, Vec4};
use std::f32::consts::{PI, TAU};
use std::ops::Range;

const NAME: &str = "ground";

/// The side of a map, and the texels at its border that stay empty.
const SIDE: u32 = 512;
const BORDER: f32 = 2.0;

/// The shadow is estimated in at most this many rows, and in as many columns as any device allows.
const MAX_ROWS: u32 = 600;
const MAX_COLUMNS: u32 = 4096;

/// The radius of the sun as the ground sees it, in radians.
const SUN_RADIUS: f32 = 0.16;

/// The sine of the lowest elevation that the shadow is cast from, which bounds its length.
const LOWEST_SUN: f32 = 0.25;
/// The same for an environment, whose brightest part is often at the horizon.
const LOWEST_ENVIRONMENT: f32 = 0.65;

/// Lengths are in radii of the scene, from the point on the ground under its middle.
struct Fit {
    /// In the table of views.
    rows: Range<usize>,
    /// Of the estimate.
    extent: Extent,
    /// The size and corner of this view in the estimate, which covers the whole picture.
    window: (Vec2, Vec2),
    to_ground: [Vec4; 3],
    sun_map: Map,
    sky_map: Map,
    /// The heights at which the maps end.
    top: f32,
    bottom: f32,
    /// The sine of the sun's elevation.
    sun_height: f32,
    opacity: f32,
    is_transparent: bool,
    is_over_color: bool,
    /// A calibrated camera's picture is a crop or lies over a photograph, so its shadow runs on.
    fades: bool,
    tone_mapping: ToneMapping,
}

/// Where the ground's maps are drawn from.
#[derive(Default)]
pub(super) struct GroundViews {
    fit: Option<Fit>,
    /// Where most of the light of an environment comes from.
    brightest: Option<(Tag, Vec3)>,
}

pub(super) fn ground<'g>(
    graph: &mut Graph<'g>,
    objects: &Objects<'_, 'g>,
    mut compute: Option<&mut ComputePath<'_, 'g>>,
    views: &GroundViews,
    color: &mut Image<'g>,
) {
    let Some(fit) = &views.fit else { return };
    let desc = ImageDesc {
        layers: fit.rows.len() as u32,
        ..ImageDesc::new(Extent::new(SIDE, SIDE), DEPTH)
    };
    let mut heights = graph.image("ground maps", desc);
    for (layer, row) in (0..).zip(fit.rows.clone()) {
        let (drawn, whole) =
            ((objects, compute.as_deref_mut()), std::iter::once((row, desc.extent.into())));
        depth_map(graph, NAME, drawn, whole, Casters::All, (&mut heights, layer));
    }

    let program = GroundShadow {
        heights: &heights,
        to_ground: fit.to_ground,
        to_sun_map: fit.sun_map.to_texels(),
        to_sky_map: fit.sky_map.to_texels(),
        top: fit.top,
        bottom: fit.bottom,
        spread: SUN_RADIUS / fit.sun_height,
        reach: (1.5 * fit.top).min(1.0),
        size: if fit.fades { fit.extent.as_vec2() } else { Vec2::ZERO },
    };
    let mut estimate =
        graph.image("noisy ground shadow", ImageDesc::new(fit.extent, Format::Rgba8Unorm));
    graph.fullscreen(NAME, program, &mut estimate);

    // Taps between texels weigh four by four of them alike. The next pass undoes the shift.
    let mut average = graph.image("ground shadow", estimate.desc());
    graph.fullscreen(NAME, four_taps(&estimate, fit.extent, 1.0, 0.5), &mut average);
    let mut blur =
        Blur { gain: Vec4::W * fit.opacity, ..four_taps(&average, color.extent(), 1.0, -0.5) };
    let (size, corner) = fit.window;
    blur.to_uv = blur.to_uv * Vec4::from((size, Vec2::ONE)) + Vec4::from((Vec2::ZERO, corner));
    if !fit.is_transparent {
        // To the automatic curve a shaded colour is still background, which it leaves alone.
        let is_exact = fit.is_over_color && fit.tone_mapping == ToneMapping::Auto;
        let blend = if is_exact { Blend::PremultipliedErasing } else { Blend::Premultiplied };
        graph.blend_fullscreen(NAME, blur, color, blend);
        return;
    }
    // Only the finished shadow is converted, since the blur must average light.
    let mut shadows =
        graph.image("smooth ground shadow", ImageDesc::new(color.extent(), Format::Rgba8Unorm));
    graph.fullscreen(NAME, blur, &mut shadows);
    let (curve, white) = match fit.tone_mapping {
        // A white background's light is raised by what this curve's toe takes.
        ToneMapping::Neutral => (CURVE_NEUTRAL, 1.04),
        ToneMapping::Agx => (CURVE_AGX, 1.0),
        ToneMapping::Aces => (CURVE_ACES, 1.0),
        _ => (0, 1.0),
    };
    graph.blend_fullscreen(
        NAME,
        GroundAlpha { shadows: &shadows, curve, white },
        color,
        Blend::Premultiplied,
    );
}

impl GroundViews {
    pub(super) fn is_shown(&self) -> bool {
        self.fit.is_some()
    }

    /// Appends the views of the maps, if the ground can be seen and has something above it.
    pub(super) fn list(
        &mut self,
        view: &View,
        draws: &DrawList<'_>,
        lens: &Lens,
        bounds: Bounds,
        output: Extent,
        views: &mut Vec<Viewpoint>,
    ) {
        self.fit = None;
        let Some(ground) = view.ground.filter(|_| view.shadows.is_some() && !bounds.is_empty())
        else {
            return;
        };
        let (camera, output) = view.camera.whole_picture(output);
        let (tile, lens) = (lens, &Lens::of(&camera, output));
        let aside = tile.middle - lens.middle + lens.locate(tile.eye - lens.eye).truncate();
        let size = tile.half_size / lens.half_size;
        let corner = (aside / lens.half_size * Vec2::new(1.0, -1.0) + 1.0 - size) / 2.0;
        // From here on, y is the ground's up.
        let level = Mat3::from_quat(Quat::from_rotation_arc(ground.up.normalize(), Vec3::Y));
        let lens = &Lens { eye: level * lens.eye, axes: level * lens.axes, ..*lens };
        let bounds = Bounds::of_points(bounds.corners().map(|corner| level * corner));
        let radius = bounds.half_extents().as_dvec3().length() as f32;
        let above =
            if lens.perspective { lens.eye.y > ground.height } else { lens.axes.z_axis.y < 0.0 };
        let height = (bounds.max.y - ground.height) / radius;
        if !(above && height > 0.0 && height.is_finite()) {
            return;
        }
        let origin = bounds.center().with_y(ground.height);
        let half = bounds.half_extents().xz() / radius + 1e-3;
        let (top, bottom) = (height + 1e-3, ((bounds.min.y - origin.y) / radius).min(0.0) - 1e-3);

        let sun = self.sun(view, draws, level);
        let lean = sun.xz() / sun.y;
        let (sun_map, sky_map) = (Map::new(half, lean, top), Map::new(half, Vec2::ZERO, top));
        let first = views.len();
        for (map, nearest, furthest) in
            [(&sun_map, -1e-3, top), (&sky_map, bottom, top), (&sky_map, top, bottom)]
        {
            let projection =
                map.projection(nearest, furthest) * Mat4::from_mat3(level * radius.recip());
            let canvas = views[CAMERA].canvas.map(|_| Extent::new(SIDE, SIDE).into());
            let viewpoint =
                Viewpoint { canvas, ..Viewpoint::new(level.transpose() * origin, projection) };
            views.push(viewpoint.with_detail(Extent::new(SIDE, SIDE), view.detail_error));
        }

        let divisor = output.height.div_ceil(MAX_ROWS).max(output.width.div_ceil(MAX_COLUMNS));
        let extent = Extent::new(output.width.div_ceil(divisor), output.height.div_ceil(divisor));
        let (rows, to_ground) =
            (first..views.len(), pixels_to_ground(lens, extent, origin, radius));
        let (sun_height, opacity) = (sun.y, ground.opacity);
        self.fit = Some(Fit {
            rows,
            extent,
            window: (size, corner),
            to_ground,
            sun_map,
            sky_map,
            top,
            bottom,
            sun_height,
            opacity,
            is_transparent: view.background == Background::Transparent,
            fades: !matches!(camera.projection(), crate::Projection::Pinhole { .. }),
            is_over_color: matches!(view.background, Background::Color(_)),
            tone_mapping: view.tone_mapping,
        });
    }

    /// Towards the brightest directional light that casts a shadow on it, or failing that, the
    /// brightest part of the environment. `level` takes the world's directions to the ground's.
    fn sun(&mut self, view: &View, draws: &DrawList<'_>, level: Mat3) -> Vec3 {
        let lights = draws.scene().shining_lights(view.layers);
        let lights =
            lights.filter(|(_, light)| light.casts_shadow && light.kind == LightKind::Directional);
        let lights = lights.map(|(node_index, light)| {
            (Vec3::from(draws.world_at(node_index).z_axis), light.color * light.intensity)
        });
        let suns = lights.chain(view.sun.map(|sun| (sun.direction, sun.color * sun.intensity)));
        let suns =
            suns.map(|(back, strength)| (level * back.normalize_or_zero(), strength.element_sum()));
        let brightest = suns.filter(|(back, strength)| back.y * strength > 0.0);
        if let Some((back, _)) = brightest.max_by(|a, b| (a.0.y * a.1).total_cmp(&(b.0.y * b.1))) {
            return raised(back, LOWEST_SUN);
        }
        let tag = view.environment.0.identity.tag;
        self.brightest.take_if(|(known, _)| *known != tag);
        let found = self.brightest.get_or_insert_with(|| (tag, key_direction(&view.environment)));
        raised(level * (view.environment_turn(0.0).inverse() * found.1), LOWEST_ENVIRONMENT)
    }
}

/// The mean direction of the light from above the horizon, with the brightest counting most.
fn key_direction(environment: &Environment) -> Vec3 {
    let Some(panorama) = &environment.0.panorama else { return Sun::STUDIO.direction };
    let Extent { width, height } = panorama.extent;
    let bearing = |x| Vec2::from_angle(TAU * ((x as f32 + 0.5) / width as f32 - 0.5)).as_dvec2();
    let bearings: Vec<_> = (0..width).map(bearing).collect();
    let mut sum = DVec3::ZERO;
    for (y, row) in (0..height / 2).zip(panorama.texels.chunks(width as usize)) {
        let (run, rise) = f64::from(PI * (y as f32 + 0.5) / height as f32).sin_cos();
        for ([red, green, blue, _], bearing) in row.iter().zip(&bearings) {
            let brightness = red.to_f64() + green.to_f64() + blue.to_f64();
            let direction = DVec3::new(bearing.x * run, rise, bearing.y * run);
            sum += direction * (brightness * brightness * run * rise);
        }
    }
    sum.normalize_or(DVec3::Y).as_vec3()
}

/// The unit vector with the bearing of `direction`, whose y is at least `lowest`.
fn raised(direction: Vec3, lowest: f32) -> Vec3 {
    let y = direction.y.clamp(lowest, 1.0);
    let level = direction.xz().normalize_or_zero() * (1.0 - y * y).sqrt();
    Vec3::new(level.x, y, level.y).normalize()
}

/// The scene, flattened onto the ground along a direction.
struct Map {
    /// That direction's run for each unit of rise.
    lean: Vec2,
    center: Vec2,
    half: Vec2,
}

impl Map {
    /// For a scene that reaches `half` each way, and up to `top`.
    fn new(half: Vec2, lean: Vec2, top: f32) -> Self {
        let shift = -lean * top / 2.0;
        let room = SIDE as f32 / (SIDE as f32 - 2.0 * BORDER);
        Self { lean, center: shift, half: (half + shift.abs()) * room }
    }

    /// To clip space, with depth 1 at the height `nearest` and 0 at `furthest`.
    fn projection(&self, nearest: f32, furthest: f32) -> Mat4 {
        let x = Vec4::new(1.0, -self.lean.x, 0.0, -self.center.x) / self.half.x;
        let y = Vec4::new(0.0, -self.lean.y, 1.0, -self.center.y) / -self.half.y;
        let depth = Vec4::new(0.0, 1.0, 0.0, -furthest) / (nearest - furthest);
        Mat4::from_cols(x, y, depth, Vec4::W).transpose()
    }

    fn to_texels(&self) -> Vec4 {
        let scale = SIDE as f32 / 2.0 / self.half;
        Vec4::from((scale, (self.half - self.center) * scale))
    }
}

/// The columns of the matrix that takes a pixel to where its ray meets the ground.
fn pixels_to_ground(lens: &Lens, extent: Extent, origin: Vec3, radius: f32) -> [Vec4; 3] {
    let (eye, forward) = ((lens.eye - origin) / radius, lens.middle_ray());
    let (right, up) = (lens.axes.x_axis * lens.half_size.x, lens.axes.y_axis * lens.half_size.y);
    let across = [2.0 * right / extent.width as f32, -2.0 * up / extent.height as f32, up - right];
    [0, 1, 2].map(|column| {
        let constant = f32::from(column == 2);
        // A ray's start or its direction is linear in the pixel, and the other is fixed.
        let (start, way, weight) = match lens.perspective {
            true => (eye, across[column] + forward * constant, 1.0),
            false => (across[column] / radius + eye * constant, forward, constant),
        };
        (start.y * way.xz() - start.xz() * way.y).extend(-way.y * weight).extend(0.0)
    })
}
