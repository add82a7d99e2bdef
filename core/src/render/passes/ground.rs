//! A floor that shows only the scene's shadow. It is drawn over the background, before the scene.
//!
//! It has small maps of its own, since its shadow is soft, falls outside the scene's bounds, and is
//! wanted even where no light casts one.

use super::PassContext;
use super::attachment::{SlotGroups, SlotImages};
use super::blur::Blur;
use super::depth::{Casters, DepthMaps};
use super::fullscreen::{Fullscreen, Surface};
use super::lens::Lens;
use crate::backend::*;
use crate::id::Tag;
use crate::render::device::Gpu;
use crate::render::input::Step;
use crate::render::target::Viewpoint;
use crate::render::{Sun, View};
use crate::{Bounds, DrawList, Environment, LightKind};
use glam::{DVec3, Mat4, Quat, Vec2, Vec3, Vec3Swizzles, Vec4};
use std::f32::consts::{PI, TAU};
use std::ops::Range;

const NAME: &str = "ground";

/// The side of a map, and the texels at its border that stay empty.
const SIDE: u32 = 512;
const BORDER: f32 = 2.0;

/// The shadow is estimated in at most this many rows.
const MAX_ROWS: u32 = 600;

/// The radius of the sun as the ground sees it, in radians.
const SUN_RADIUS: f32 = 0.16;

/// The sine of the lowest elevation that the shadow is cast from, which bounds its length.
const LOWEST_SUN: f32 = 0.25;
/// The same for an environment, whose brightest part is often at the horizon.
const LOWEST_ENVIRONMENT: f32 = 0.65;

/// `Constants` in `ground.wesl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Constants {
    to_ground: [Vec4; 3],
    to_sun_map: Vec4,
    to_sky_map: Vec4,
    top: f32,
    bottom: f32,
    spread: f32,
    reach: f32,
}

struct Plan {
    viewpoints: Range<usize>,
    extent: Extent,
    constants: Constants,
    opacity: f32,
}

#[derive(Default)]
pub(super) struct Ground {
    plan: Option<Plan>,
    /// Where most of the light of an environment comes from.
    brightest: Option<(Tag, Vec3)>,
    maps: DepthMaps,
    /// The noisy estimate, and its average.
    images: [SlotImages; 2],
    groups: [SlotGroups; 3],
}

impl Ground {
    /// Appends the viewpoints of the maps, if the ground can be seen and has something above it.
    pub(super) fn plan(
        &mut self,
        (view, draws): (&View, &DrawList<'_>),
        (lens, bounds): (&Lens, Bounds),
        output: Extent,
        viewpoints: &mut Vec<Viewpoint>,
    ) {
        self.plan = None;
        let Some(ground) = view.ground.filter(|_| view.shadows.is_some()) else { return };
        let radius = bounds.half_extents().as_dvec3().length() as f32;
        let above =
            if lens.perspective { lens.eye.y > ground.height } else { lens.axes.z_axis.y < 0.0 };
        let height = (bounds.max.y - ground.height) / radius;
        if !(above && height > 0.0 && height.is_finite()) {
            return;
        }
        // From here on, lengths are in radii of the scene, from the point under its middle.
        let origin = bounds.center().with_y(ground.height);
        let half = bounds.half_extents().xz() / radius + 1e-3;
        let (top, bottom) = (height + 1e-3, ((bounds.min.y - origin.y) / radius).min(0.0) - 1e-3);

        let sun = self.sun(view, draws);
        let lean = sun.xz() / sun.y;
        let (sun_map, sky_map) = (Map::new(half, lean, top), Map::new(half, Vec2::ZERO, top));
        let first = viewpoints.len();
        for (map, nearest, furthest) in
            [(&sun_map, -1e-3, top), (&sky_map, bottom, top), (&sky_map, top, bottom)]
        {
            let projection =
                map.projection(nearest, furthest) * Mat4::from_scale(Vec3::ONE / radius);
            viewpoints.push(Viewpoint::new(origin, projection));
        }

        let divisor = output.height.div_ceil(MAX_ROWS);
        let extent = Extent::new(output.width.div_ceil(divisor), output.height.div_ceil(divisor));
        let constants = Constants {
            to_ground: pixels_to_ground(lens, extent, origin, radius),
            to_sun_map: sun_map.to_texels(),
            to_sky_map: sky_map.to_texels(),
            top,
            bottom,
            spread: SUN_RADIUS / sun.y,
            reach: (1.5 * top).min(1.0),
        };
        let viewpoints = first..viewpoints.len();
        self.plan = Some(Plan { viewpoints, extent, constants, opacity: ground.opacity });
    }

    /// Towards the brightest directional light that casts a shadow on it, or failing that, the
    /// brightest part of the environment.
    fn sun(&mut self, view: &View, draws: &DrawList<'_>) -> Vec3 {
        let lights = draws.scene().shining_lights();
        let lights =
            lights.filter(|(_, light)| light.casts_shadow && light.kind == LightKind::Directional);
        let lights = lights.map(|(slot, light)| {
            (Vec3::from(draws.world_at(slot).z_axis), light.color * light.intensity)
        });
        let suns = lights.chain(view.sun.map(|sun| (sun.direction, sun.color * sun.intensity)));
        let suns = suns.map(|(back, strength)| (back.normalize_or_zero(), strength.element_sum()));
        let brightest = suns.filter(|(back, strength)| back.y * strength > 0.0);
        if let Some((back, _)) = brightest.max_by(|a, b| (a.0.y * a.1).total_cmp(&(b.0.y * b.1))) {
            return raised(back, LOWEST_SUN);
        }
        let tag = view.environment.0.identity.tag;
        self.brightest.take_if(|(known, _)| *known != tag);
        let found = self.brightest.get_or_insert_with(|| (tag, key_direction(&view.environment)));
        raised(Quat::from_rotation_y(view.environment_rotation) * found.1, LOWEST_ENVIRONMENT)
    }

    /// Draws over `surface`, which is in the state `Attachment` and stays so, and which starts with
    /// `background`. Returns whether it drew.
    pub(super) fn compile(
        &mut self,
        context: &mut PassContext<'_>,
        surface: Surface,
        background: Load,
    ) -> DeviceResult<bool> {
        let Some(plan) = &self.plan else {
            if context.view.ground.is_none() {
                self.release(context.gpu);
            }
            return Ok(false);
        };
        let (viewpoints, side) = (plan.viewpoints.clone(), Extent::new(SIDE, SIDE));
        let maps = self.maps.draw(context, NAME, viewpoints, side, Casters::All)?;
        let desc =
            ImageDesc::flat(NAME, plan.extent, Format::Rgba8Unorm, ImageUsage::DRAWN_AND_SAMPLED);
        let estimate = self.images[0].get(context.gpu, context.slot, desc)?;
        let average = self.images[1].get(context.gpu, context.slot, desc)?;
        let [reads_maps, reads_estimate, reads_average] = &mut self.groups;

        let maps = [Binding::Texture(maps)];
        let draw = Fullscreen {
            name: NAME,
            fragment: "ground",
            group: reads_maps.get(context.gpu, context.slot, &[BindingKind::Texture], &maps)?,
            constants: bytemuck::bytes_of(&plan.constants),
            blend: Blend::Replace,
        };
        let pass = draw.onto(context.gpu, estimate.into())?;
        context.script.draw_to_sample(pass, estimate, ImageState::Unused);

        // Taps between texels weigh four by four of them alike. The next pass undoes the shift.
        let blur = Blur { shift: 0.5, ..Blur::new(NAME, 1.0) };
        let pass = blur.pass(context, reads_estimate, estimate, average.into())?;
        context.script.draw_to_sample(pass, average, ImageState::Unused);

        let (gain, blend) = (Vec4::W * plan.opacity, Blend::Premultiplied);
        let blur = Blur { shift: -0.5, gain, blend, ..Blur::new(NAME, 1.0) };
        let mut pass = blur.pass(context, reads_average, average, surface)?;
        pass.plan.colors[0].load = background;
        context.script.steps.push(Step::Fullscreen(pass));
        Ok(true)
    }

    pub(super) fn release(&mut self, gpu: &mut Gpu) {
        self.groups.iter_mut().for_each(|groups| groups.release(gpu));
        self.images.iter_mut().for_each(|images| images.release(gpu));
        self.maps.release(gpu);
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
