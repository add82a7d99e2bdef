//! The built-in environments: soft boxes in a grey room, already filtered for each roughness.
//!
//! They have no colour, so that a model's own come out true, and one number a texel is enough.

use crate::{centered, cube_directions};
use std::f64::consts::TAU;

type Direction = [f64; 3];

/// A rectangular lamp that faces the middle of the room. Angles are in degrees.
struct SoftBox {
    /// From +z towards +x.
    azimuth: f64,
    elevation: f64,
    width: f64,
    height: f64,
}

/// Five lamps in a room: the key, the fill, two rims and the ceiling. The view's sun is the rest of
/// the key.
pub struct Studio {
    /// The radiance of each of [`LAMPS`].
    lamps: [f64; 5],
    /// The radiance of the floor straight down, and of the walls at the horizon and straight up.
    floor: f64,
    walls: [f64; 2],
}

/// With its sun, it gives a matt surface that faces the default camera 0.9 to 1.2 times its base
/// colour. That is why the fill is strong: the sun does not reach the side that it lights.
pub const EVEN: Studio =
    Studio { lamps: [1.8, 3.3, 2.6, 3.2, 1.5], floor: 0.52, walls: [0.6, 0.34] };

pub const DRAMATIC: Studio =
    Studio { lamps: [3.6, 2.6, 3.6, 4.0, 1.3], floor: 0.25, walls: [0.58, 0.36] };

const LAMPS: [SoftBox; 5] = [
    SoftBox { azimuth: -32.0, elevation: 42.0, width: 38.0, height: 30.0 },
    SoftBox { azimuth: 72.0, elevation: 14.0, width: 26.0, height: 44.0 },
    SoftBox { azimuth: 158.0, elevation: 30.0, width: 36.0, height: 26.0 },
    SoftBox { azimuth: -112.0, elevation: 12.0, width: 14.0, height: 50.0 },
    SoftBox { azimuth: 20.0, elevation: 84.0, width: 34.0, height: 34.0 },
];

impl Studio {
    /// The room's own radiance at the height `y` of a direction: a floor, and walls that fade up.
    fn room(&self, y: f64) -> f64 {
        let floor = self.floor + 0.08 * smooth_step(-0.7, 0.0, y);
        let walls = self.walls[0] + (self.walls[1] - self.walls[0]) * smooth_step(0.0, 0.9, y);
        floor + (walls - floor) * smooth_step(-0.12, 0.06, y)
    }
}

/// Each level in turn, each with its six faces.
pub fn filtered(studio: &Studio, side: u32, levels: u32) -> Vec<f32> {
    let lamps: Vec<_> =
        LAMPS.iter().zip(studio.lamps).map(|(lamp, it)| Panel::of(lamp, it)).collect();
    let sharp =
        |at: Direction| studio.room(at[1]) + lamps.iter().map(|lamp| lamp.seen(at)).sum::<f64>();
    let mut texels: Vec<f32> = directions(side).map(|at| sharp(at) as f32).collect();
    let patches: Vec<_> = lamps.iter().flat_map(Panel::patches).collect();
    for level in 1..levels {
        let lobe = Lobe::new((f64::from(level) / f64::from(levels - 1)).powi(2));
        let room = lobe.filtered_room(studio);
        texels.extend(directions(side >> level).map(|at| {
            let lit = patches.iter().map(|&(from, power)| power * lobe.weight(dot(at, from)));
            (room(at[1]) + lit.sum::<f64>()) as f32
        }));
    }
    texels
}

/// A lamp in the plane one unit away.
struct Panel {
    center: Direction,
    /// Each axis, with half the lamp's size along it.
    axes: [(Direction, f64); 2],
    radiance: f64,
}

impl Panel {
    fn of(lamp: &SoftBox, radiance: f64) -> Self {
        let (sin, cos) = lamp.azimuth.to_radians().sin_cos();
        let (rise, run) = lamp.elevation.to_radians().sin_cos();
        let half = |degrees: f64| (degrees / 2.0).to_radians().tan();
        Self {
            center: [sin * run, rise, cos * run],
            axes: [
                ([cos, 0.0, -sin], half(lamp.width)),
                ([-sin * rise, run, -cos * rise], half(lamp.height)),
            ],
            radiance,
        }
    }

    fn seen(&self, at: Direction) -> f64 {
        const EDGE: f64 = 0.025;
        let depth = dot(at, self.center).max(1e-6);
        let inside = |(axis, half)| smooth_step(-EDGE, EDGE, half - dot(at, axis).abs() / depth);
        self.radiance * inside(self.axes[0]) * inside(self.axes[1])
    }

    /// Small parts of the lamp: the direction of each, and its radiance times its solid angle.
    fn patches(&self) -> impl Iterator<Item = (Direction, f64)> {
        const ACROSS: u32 = 11;
        let [(right, width), (up, height)] = self.axes;
        let area = 4.0 * width * height / f64::from(ACROSS * ACROSS);
        (0..ACROSS * ACROSS).map(move |index| {
            let (x, y) = (
                width * centered(index % ACROSS, ACROSS),
                height * centered(index / ACROSS, ACROSS),
            );
            let point = [0, 1, 2].map(|i| self.center[i] + x * right[i] + y * up[i]);
            (normalized(point), self.radiance * area / dot(point, point).powf(1.5))
        })
    }
}

/// The GGX lobe seen head-on, weighted by the cosine, as `prefilter.wesl` samples it.
struct Lobe {
    alpha_squared: f64,
    scale: f64,
}

impl Lobe {
    fn new(alpha: f64) -> Self {
        const STEPS: u32 = 20_000;
        let raw = Self { alpha_squared: alpha * alpha, scale: 1.0 };
        let sum: f64 = (0..STEPS).map(|step| raw.weight(centered(step, STEPS))).sum();
        Self { scale: f64::from(STEPS) / (2.0 * TAU * sum), ..raw }
    }

    fn weight(&self, cosine: f64) -> f64 {
        let spread = 0.5 * (1.0 + cosine) * (self.alpha_squared - 1.0) + 1.0;
        if cosine > 0.0 { self.scale * cosine / (spread * spread) } else { 0.0 }
    }

    /// The room looks the same from every azimuth, so a table by height holds all of it.
    fn filtered_room(&self, studio: &Studio) -> impl Fn(f64) -> f64 {
        const HEIGHTS: u32 = 64;
        const GRID: u32 = 128;
        let at_height = |step: u32| {
            let y = 2.0 * f64::from(step) / f64::from(HEIGHTS) - 1.0;
            let (mut sum, mut weights) = (0.0, 0.0);
            for index in 0..GRID * GRID {
                let (height, turn) = (centered(index / GRID, GRID), centered(index % GRID, GRID));
                let level = ((1.0 - y * y) * (1.0 - height * height)).sqrt();
                let weight = self.weight(y * height + level * (turn * TAU / 2.0).cos());
                sum += weight * studio.room(height);
                weights += weight;
            }
            sum / weights
        };
        let table: Vec<f64> = (0..=HEIGHTS).map(at_height).collect();
        move |y| {
            let place = (y + 1.0) / 2.0 * f64::from(HEIGHTS);
            let below = (place as usize).min(table.len() - 2);
            table[below] + (table[below + 1] - table[below]) * (place - below as f64)
        }
    }
}

fn directions(side: u32) -> impl Iterator<Item = Direction> {
    cube_directions(side).map(normalized)
}

fn smooth_step(low: f64, high: f64, value: f64) -> f64 {
    let share = ((value - low) / (high - low)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

fn dot(a: Direction, b: Direction) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn normalized(vector: Direction) -> Direction {
    let length = dot(vector, vector).sqrt();
    vector.map(|part| part / length)
}
