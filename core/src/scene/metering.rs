//! A light meter: how brightly a scene's own lights shine on it.
//!
//! It measures at points on the drawables' boxes, not on their triangles, which may have been
//! released. It knows no camera and no shadows.

use super::bulb::{LAMP_SIZE, is_bulb};
use super::{Appearance, Role, Selection};
use super::{DrawList, Light, LightKind};
use crate::{Bounds, Material, Shading, TextureSlot};
use arrayvec::ArrayVec;
use glam::{Affine3A, Vec2, Vec3};

/// In lux. Lights that give no more than this were set by eye for an exposure of 1.
const LEFT_ALONE: f32 = 8.0;

/// In lux, what stronger lights are brought to: as much as the studio's light on top of it allows
/// without burning out a light grey surface, and a white one.
const TARGET: f32 = 2.5;
const TARGET_FOR_WHITE: f32 = 1.4;

/// The share of the lit surface that may be brighter than the reading, such as right beside a lamp.
const HIGHLIGHTS: f32 = 0.06;

/// A larger scene is measured on this many of its drawables.
const MAX_BOXES: usize = 128;
const MAX_PAIRS: usize = 256;
const READINGS_A_BOX: usize = 12;
const MAX_READINGS: usize = READINGS_A_BOX * MAX_BOXES;
/// A frame may meter, so many lights are read at fewer points: about this many lights times points.
const MAX_WORK: usize = 1 << 15;
const MIN_BOXES: usize = 8;
/// Of a scene's spot lights, this many are also measured along their axes.
const MAX_BEAMS: usize = 64;

impl DrawList<'_> {
    /// The factor, at most 1, that brings the scene's own lights to a level that a picture can show.
    /// It is exactly 1 for lights that give up to 8 lux where they are bright.
    ///
    /// It follows from the lights and the drawables' boxes as they are now. The default view takes it
    /// in each frame, unless [`View::light_exposure`](crate::View::light_exposure) says otherwise.
    pub fn light_exposure(&self) -> f32 {
        self.light_exposure_on(Appearance::DEFAULT_LAYERS)
    }

    /// [`Self::light_exposure`] for a view of other layers than the default.
    pub fn light_exposure_on(&self, layers: u32) -> f32 {
        Meter { draws: self, layers }.exposure()
    }
}

/// Measures the lights and drawables on some layers.
struct Meter<'a> {
    draws: &'a DrawList<'a>,
    layers: u32,
}

impl Meter<'_> {
    fn exposure(&self) -> f32 {
        let most = self.lamps().map(|Lamp { light, .. }| match light.kind {
            LightKind::Directional => strength(light),
            _ => f32::INFINITY,
        });
        if most.sum::<f32>() <= LEFT_ALONE {
            return 1.0;
        }
        let most_boxes =
            (MAX_WORK / READINGS_A_BOX / self.lamps().count()).clamp(MIN_BOXES, MAX_BOXES);
        let boxes = self.metered_boxes(most_boxes);
        let lux = self
            .surface_reading(&boxes, most_boxes * READINGS_A_BOX)
            .max(self.beam_reading(&boxes))
            .min(f32::MAX);
        let has_white = boxes.iter().any(|it| is_white(it.material));
        let target = if has_white { TARGET_FOR_WHITE } else { TARGET };
        // Down to the target without a step, so that a small change of light is never a jump.
        if lux <= LEFT_ALONE { 1.0 } else { (LEFT_ALONE * (LEFT_ALONE / lux)).max(target) / lux }
    }

    fn lamps(&self) -> impl Iterator<Item = Lamp<'_>> {
        self.draws.scene().shining_lights(self.layers).map(|(node_index, light)| {
            let world = self.draws.world_at(node_index);
            let back = Vec3::from(world.z_axis).normalize_or(Vec3::Z);
            Lamp { light, position: world.translation.into(), back }
        })
    }

    /// The lit drawables, less the lamps themselves.
    fn metered_boxes(&self, most: usize) -> ArrayVec<PlacedBox<'_>, MAX_BOXES> {
        let count = self.draws.scene().drawables.len();
        let stride = count.div_ceil(most).max(1);
        let first_lit = |start: usize| {
            (start..count.min(start + stride))
                .find_map(|node_index| self.lit_box(node_index as u32))
        };
        let mut boxes: ArrayVec<_, MAX_BOXES> =
            (0..count).step_by(stride).filter_map(first_lit).collect();
        let scene = boxes.iter().fold(Bounds::EMPTY, |all, it| all.union(it.bounds));
        let is_fixture = |it: &PlacedBox<'_>| {
            let size = 2.0 * it.bounds.half_extents().max_element();
            let is_small = size <= LAMP_SIZE.min(scene.half_extents().max_element() / 4.0);
            self.lamps().filter(|lamp| lamp.light.kind != LightKind::Directional).any(|lamp| {
                let nearest = lamp.position.max(it.bounds.min).min(it.bounds.max);
                is_small && nearest.distance(lamp.position) <= size / 2.0
                    || is_bulb(it.material, it.bounds, lamp.position, scene)
            })
        };
        if !boxes.iter().all(is_fixture) {
            boxes.retain(|it| !is_fixture(it));
        }
        boxes
    }

    fn lit_box(&self, node_index: u32) -> Option<PlacedBox<'_>> {
        let scene = self.draws.scene();
        let counts = !scene.is_hidden(node_index)
            && Selection { layers: self.layers, role: Role::Bounding }
                .holds(scene.appearances.of(node_index));
        let drawable = scene.drawables[node_index as usize].filter(|_| counts)?;
        let (mesh, material) = (
            self.draws.assets().mesh(drawable.mesh).ok()?,
            self.draws.assets().material(drawable.material).ok()?,
        );
        // A skinned mesh goes where its joints are, wherever its node is.
        let skin = scene.skin_at(scene.owner(node_index));
        let skin = skin.filter(|skin| mesh.joint_count() > 0 && !skin.joints().is_empty());
        let world = skin.and_then(|skin| self.draws.joint_matrix(skin, 0));
        PlacedBox::new(
            mesh.bounds(),
            world.unwrap_or_else(|| self.draws.world_at(node_index)),
            material,
        )
        .filter(|_| material.shading != Shading::Unlit)
    }

    /// The illuminance that all but the highlights of the lit surface stay below.
    fn surface_reading(&self, boxes: &[PlacedBox<'_>], most: usize) -> f32 {
        // Illuminance and weight.
        let mut readings = ArrayVec::<(f32, f32), MAX_READINGS>::new();
        for it in boxes {
            let pairs = (most / 2 / boxes.len()).min(MAX_PAIRS);
            // Size counts only a little. By area, a wide floor would outvote all that stands on it.
            let weight = it.areas.element_sum().sqrt().sqrt().sqrt();
            let mut points: ArrayVec<_, { 2 * MAX_PAIRS }> =
                it.points(pairs).map(|at| (at, 0.0)).collect();
            for lamp in self.lamps() {
                points.iter_mut().for_each(|((point, normal), lux)| {
                    *lux += it.illuminance(&lamp, *point, *normal)
                });
            }
            readings
                .extend(points.iter().filter(|(_, lux)| *lux > 0.0).map(|&(_, lux)| (lux, weight)));
        }
        readings.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.total_cmp(&b.1)));
        let mut left = HIGHLIGHTS * readings.iter().map(|(_, weight)| weight).sum::<f32>();
        let found = readings.iter().find(|(_, weight)| {
            left -= weight;
            left < 0.0
        });
        found.map_or(0.0, |&(lux, _)| lux)
    }

    /// The median of what spot lights give where they are aimed. A narrow one can miss every point.
    fn beam_reading(&self, boxes: &[PlacedBox<'_>]) -> f32 {
        let spots = self.lamps().filter(|it| matches!(it.light.kind, LightKind::Spot { .. }));
        let aimed = spots.take(MAX_BEAMS).filter_map(|lamp| {
            let hits =
                boxes.iter().filter_map(|it| distance_to(it.bounds, lamp.position, -lamp.back));
            Some(lamp.arriving_at(lamp.position - lamp.back * hits.reduce(f32::min)?).1)
        });
        let mut readings: ArrayVec<f32, MAX_BEAMS> = aimed.filter(|lux| *lux > 0.0).collect();
        readings.sort_unstable_by(f32::total_cmp);
        // The middle of a beam is its brightest part, and may be a highlight.
        readings.get(readings.len().saturating_sub(1) / 2).map_or(0.0, |lux| lux / 2.0)
    }
}

fn is_white(material: &Material) -> bool {
    material.base_color.truncate().min_element() > 0.85
        && material.texture(TextureSlot::BaseColor).is_none()
}

fn strength(light: &Light) -> f32 {
    light.intensity * light.color.max_element()
}

/// How far a ray goes until it enters a box, or leaves the box that it starts in.
fn distance_to(bounds: Bounds, origin: Vec3, direction: Vec3) -> Option<f32> {
    let (a, b) = ((bounds.min - origin) / direction, (bounds.max - origin) / direction);
    let (enters, leaves) = (a.min(b).max_element(), a.max(b).min_element());
    (enters <= leaves && leaves > 0.0).then_some(if enters > 0.0 { enters } else { leaves })
}

struct Lamp<'a> {
    light: &'a Light,
    position: Vec3,
    /// The unit vector against which it shines.
    back: Vec3,
}

impl Lamp<'_> {
    /// The direction towards it from a point, and the lux on a surface that faces it there.
    fn arriving_at(&self, point: Vec3) -> (Vec3, f32) {
        if self.light.kind == LightKind::Directional {
            return (self.back, strength(self.light));
        }
        let (direction, distance) = (self.position - point).normalize_and_length();
        let reach = self.light.range.map_or(0.0, |range| (distance / range).powi(4));
        let share = (1.0 - reach).max(0.0) * self.light.cone_share(direction.dot(self.back));
        (direction, strength(self.light) * share / (distance * distance).max(1e-20))
    }
}

/// A mesh's box, turned as the mesh is.
struct PlacedBox<'a> {
    center: Vec3,
    /// From the centre to the middle of three faces.
    axes: [Vec3; 3],
    /// In proportion to the areas of those faces.
    areas: Vec3,
    /// Around it, along the world's axes.
    bounds: Bounds,
    material: &'a Material,
}

impl<'a> PlacedBox<'a> {
    /// `None` if it has no surface.
    fn new(local: Bounds, world: Affine3A, material: &'a Material) -> Option<Self> {
        let axes = [0, 1, 2].map(|i| Vec3::from(world.matrix3.col(i)) * local.half_extents()[i]);
        let areas =
            Vec3::from([0, 1, 2].map(|i| axes[(i + 1) % 3].length() * axes[(i + 2) % 3].length()));
        let (center, bounds) = (world.transform_point3(local.center()), local.transformed(&world));
        (areas.element_sum().is_normal() && center.is_finite()).then_some(Self {
            center,
            axes,
            areas,
            bounds,
            material,
        })
    }

    /// Pairs of points on opposite faces, spread evenly, with their outward normals.
    fn points(&self, pairs: usize) -> impl Iterator<Item = (Vec3, Vec3)> {
        // Roberts's R2 sequence.
        const STEP: Vec2 = Vec2::new(0.754_877_7, 0.569_840_3);
        (0..pairs).flat_map(move |index| {
            let at = (index as f32 + 0.5) / pairs as f32 * self.areas.element_sum();
            let face =
                usize::from(at >= self.areas.x) + usize::from(at >= self.areas.x + self.areas.y);
            let [out, u, v] = [0, 1, 2].map(|next| self.axes[(face + next) % 3]);
            let place = (STEP * index as f32 + 0.5).fract() * 2.0 - 1.0;
            let (middle, normal) =
                (self.center + u * place.x + v * place.y, u.cross(v).normalize_or_zero());
            let normal = if normal.dot(out) < 0.0 { -normal } else { normal };
            [(middle + out, normal), (middle - out, -normal)]
        })
    }

    fn illuminance(&self, lamp: &Lamp<'_>, point: Vec3, normal: Vec3) -> f32 {
        let (direction, lux) = lamp.arriving_at(point);
        let Bounds { min, max } = self.bounds;
        let is_inside = lamp.light.kind != LightKind::Directional
            && (lamp.position.cmpgt(min) & lamp.position.cmplt(max)).all();
        let cosine = normal.dot(direction);
        let cosine = if is_inside { cosine.abs() } else { cosine.max(0.0) };
        // Unless the box is flat, some of what it holds faces the light more than it does.
        let is_flat = self.areas.min_element() < 0.01 * self.areas.max_element();
        lux * if is_flat { cosine } else { cosine.sqrt() }
    }
}
