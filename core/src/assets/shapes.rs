//! The usual shapes.

use super::MeshData;
use glam::{Vec2, Vec3};
use std::f32::consts::{FRAC_PI_2, PI, TAU};

/// Shapes centred on the origin, with normals, tangents and one UV set that shows a texture upright
/// and unmirrored from outside. The sign of a size is ignored.
///
/// The round ones stand along y, with `segments` sides around it, kept between 3 and 1,024; 32 looks
/// smooth. A texture goes round them once, with its middle towards +z.
impl MeshData {
    /// A box of this width, height and depth, with the whole texture on each face.
    pub fn cuboid(size: Vec3) -> Self {
        let (mut data, half) = (Self::blank(), size.abs() / 2.0);
        let sides = [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].map(|normal| (normal, Vec3::Y));
        for (normal, up) in sides.into_iter().chain([TOP, BOTTOM]) {
            data.add_face(normal, up, half);
        }
        data
    }

    /// A level rectangle of this width (x) and depth (z) that faces +y. The texture's top is at -z.
    pub fn plane(size: Vec2) -> Self {
        let mut data = Self::blank();
        data.add_face(TOP.0, TOP.1, Vec3::new(size.x, 0.0, size.y).abs() / 2.0);
        data
    }

    /// A sphere, textured by longitude and latitude.
    pub fn sphere(radius: f32, segments: u32) -> Self {
        Self::capsule(radius, 0.0, segments)
    }

    /// A cylinder with closed ends, each of which shows the circle inscribed in the texture.
    pub fn cylinder(radius: f32, height: f32, segments: u32) -> Self {
        let (radius, half, segments) = (radius.abs(), height.abs() / 2.0, sides(segments));
        let mut data = Self::blank();
        let ring = |y, v| Ring { at: Vec2::new(radius, y), normal: Vec2::X, v };
        data.add_revolved(&[ring(half, 0.0), ring(-half, 1.0)], segments);
        for (normal, up) in [TOP, BOTTOM] {
            let (center, right) = (data.positions.len() as u32, up.cross(normal));
            for offset in
                [Vec3::ZERO].into_iter().chain((0..segments).map(|i| outward(i, segments)))
            {
                let uv = 0.5 + 0.5 * Vec2::new(offset.dot(right), -offset.dot(up));
                data.add_vertex(normal * half + offset * radius, normal, right, uv);
            }
            for side in 0..segments {
                let [a, b] = [side, (side + 1) % segments].map(|rim| center + 1 + rim);
                data.indices.extend(if normal.y > 0.0 { [center, a, b] } else { [center, b, a] });
            }
        }
        data
    }

    /// A cylinder of `length` with half a sphere on each end, so `length + 2 * radius` tall.
    pub fn capsule(radius: f32, length: f32, segments: u32) -> Self {
        let (radius, length, segments) = (radius.abs(), length.abs(), sides(segments));
        let steps = segments.div_ceil(4);
        let pole_to_pole = (PI * radius + length).max(f32::MIN_POSITIVE);
        let upper = (0..=steps).map(|step| {
            let angle = FRAC_PI_2 * step as f32 / steps as f32;
            let normal = Vec2::new(angle.sin(), if step == steps { 0.0 } else { angle.cos() });
            let at = normal * radius + Vec2::Y * length / 2.0;
            Ring { at, normal, v: angle * radius / pole_to_pole }
        });
        let flip = Vec2::new(1.0, -1.0);
        let lower = upper.clone().rev().skip(usize::from(length == 0.0));
        let lower =
            lower.map(|it| Ring { at: it.at * flip, normal: it.normal * flip, v: 1.0 - it.v });
        let mut data = Self::blank();
        data.add_revolved(&Vec::from_iter(upper.chain(lower)), segments);
        data
    }

    fn blank() -> Self {
        Self { uv_sets: vec![Vec::new()], ..Self::default() }
    }

    fn add_vertex(&mut self, position: Vec3, normal: Vec3, right: Vec3, uv: Vec2) {
        self.positions.push(position);
        self.normals.push(normal);
        self.tangents.push(right.extend(1.0));
        self.uv_sets[0].push(uv);
    }

    /// One face of the box that reaches to `half`.
    fn add_face(&mut self, normal: Vec3, up: Vec3, half: Vec3) {
        let (first, right) = (self.positions.len() as u32, up.cross(normal));
        for uv in [Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X] {
            let corner = normal + right * (2.0 * uv.x - 1.0) + up * (1.0 - 2.0 * uv.y);
            self.add_vertex(corner * half, normal, right, uv);
        }
        self.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
    }

    /// The surface through `rings`, which run from the top down.
    fn add_revolved(&mut self, rings: &[Ring], segments: u32) {
        let first = self.positions.len() as u32;
        for ring in rings {
            for side in 0..=segments {
                let out = outward(side, segments);
                let turned = |flat: Vec2| out * flat.x + Vec3::Y * flat.y;
                let uv = Vec2::new(side as f32 / segments as f32, ring.v);
                self.add_vertex(turned(ring.at), turned(ring.normal), Vec3::Y.cross(out), uv);
            }
        }
        for (row, pair) in (0..).zip(rings.windows(2)) {
            for side in 0..segments {
                let above = first + row * (segments + 1) + side;
                let below = above + segments + 1;
                if !pair[0].is_pole() {
                    self.indices.extend([above, below + 1, above + 1]);
                }
                if !pair[1].is_pole() {
                    self.indices.extend([above, below, below + 1]);
                }
            }
        }
    }
}

/// A level face's normal, and where the top of its texture is.
const TOP: (Vec3, Vec3) = (Vec3::Y, Vec3::NEG_Z);
const BOTTOM: (Vec3, Vec3) = (Vec3::NEG_Y, Vec3::Z);

/// A circle about the y axis. In its vectors, x points away from the axis.
#[derive(Clone, Copy)]
struct Ring {
    at: Vec2,
    normal: Vec2,
    v: f32,
}

impl Ring {
    fn is_pole(&self) -> bool {
        self.normal.x == 0.0
    }
}

fn sides(segments: u32) -> u32 {
    segments.clamp(3, 1024)
}

/// Starts at -z. The last side gives exactly the first, so that the seam has no gap.
fn outward(side: u32, segments: u32) -> Vec3 {
    let (sin, cos) = (TAU * (side % segments) as f32 / segments as f32).sin_cos();
    Vec3::new(-sin, 0.0, -cos)
}
