//! Closed shapes that are stretched over a row of rings.

use crate::skeleton::Joint;
use glam::{DAffine3, DVec3, dvec3};
use std::f64::consts::{PI, TAU};

#[derive(Clone, Copy, PartialEq)]
pub enum Material {
    Steel,
    Mail,
    Cloth,
    Brass,
}

/// The triangles of one material. Each vertex follows two joints equally, which may be the same.
#[derive(Default)]
pub struct Primitive {
    pub positions: Vec<DVec3>,
    pub joints: Vec<[Joint; 2]>,
    pub indices: Vec<u16>,
}

/// A primitive for each [`Material`].
#[derive(Default)]
pub struct Mesh(pub [Primitive; 4]);

/// A ring's height, half its width, half its depth, and its centre's z.
pub type Ring = [f64; 4];

impl Mesh {
    /// A shape along y, moved by `place`, that follows one joint. Its rings go upwards.
    pub fn rigid(
        &mut self,
        material: Material,
        joint: Joint,
        place: DAffine3,
        sides: u16,
        rings: &[Ring],
    ) {
        let rings = Vec::from_iter(rings.iter().map(|&ring| (ring, [joint; 2])));
        self.bending(material, place, sides, &rings);
    }

    /// The same, with joints for each ring.
    pub fn bending(
        &mut self,
        material: Material,
        place: DAffine3,
        sides: u16,
        rings: &[(Ring, [Joint; 2])],
    ) {
        let primitive = &mut self.0[material as usize];
        let first = primitive.positions.len() as u16;
        // A flat side faces forwards, and it is the sides that are at the ring's width and depth.
        let corner = 1.0 / (PI / f64::from(sides)).cos();
        for &([y, width, depth, z], joints) in rings {
            for side in 0..sides {
                let (sin, cos) = (TAU * (f64::from(side) + 0.5) / f64::from(sides)).sin_cos();
                let point = dvec3(corner * width * sin, y, z + corner * depth * cos);
                primitive.positions.push(place.transform_point3(point));
                primitive.joints.push(joints);
            }
        }
        let at = |ring: u16, side: u16| first + ring * sides + side % sides;
        let last = rings.len() as u16 - 1;
        for (ring, side) in (0..last).flat_map(|ring| (0..sides).map(move |side| (ring, side))) {
            let (a, b) = (at(ring, side), at(ring, side + 1));
            let (c, d) = (at(ring + 1, side + 1), at(ring + 1, side));
            primitive.indices.extend([a, b, c, a, c, d]);
        }
        for side in 1..sides - 1 {
            primitive.indices.extend([at(0, 0), at(0, side + 1), at(0, side)]);
            primitive.indices.extend([at(last, 0), at(last, side), at(last, side + 1)]);
        }
    }
}
