//! A coloured cloud of points on the surfaces that the cameras see.
//!
//! It comes from small views of its own, so it is the same whichever frames were left to draw.

use crate::render::frame::Frame;
use crate::render::lens::Lens;
use crate::render::shots::{Shot, Split};
use crate::render::world::World;
use fire_core::Extent;
use fire_core::glam::{Vec2, Vec3};
use xxhash_rust::xxh3::xxh3_64;

const MOST_PROBES: usize = 24;
const LONGEST_TRACK: usize = 3;

/// In the scene's coordinates.
pub struct Point {
    pub position: Vec3,
    normal: Vec3,
    pub color: [u8; 3],
    /// Frames that see it, and where.
    pub track: Vec<(usize, Vec2)>,
}

pub fn probes(shots: &[Shot], points: usize) -> Vec<(usize, Shot)> {
    let train = shots.iter().take_while(|shot| shot.split == Split::Train).count();
    let count = train.min(MOST_PROBES);
    // A model fills about a sixth of a square.
    let side = ((6 * points / count).isqrt() as u32).clamp(128, 512);
    let probe = |index: usize| {
        let frame = index * train / count;
        let Extent { width, height } = shots[frame].extent;
        let shrunk = |it: u32| (it * side / width.max(height)).clamp(1, it);
        (frame, Shot { extent: Extent::new(shrunk(width), shrunk(height)), ..shots[frame] })
    };
    (0..count).map(probe).collect()
}

/// At most `most` of the probes' pixels, taken evenly.
pub fn cloud(shots: &[Shot], probes: &[(usize, Frame)], most: usize) -> Vec<Point> {
    let view = |(number, frame): &'_ (usize, Frame)| {
        let shot = &shots[*number];
        (*number, shot, shot.lens(), Lens::of(shot.camera.projection(), frame.extent))
    };
    let views: Vec<_> = probes.iter().map(view).collect();
    let covered = probes.iter().enumerate().flat_map(|(probe, (_, frame))| {
        let pixels = (0_u32..).zip(&frame.depth).filter(|(_, depth)| **depth > 0.0);
        pixels.map(move |(at, _)| (probe as u32, at))
    });
    let covered: Vec<_> = covered.collect();
    let count = most.min(covered.len()) as u64;
    let point = |index: u64| {
        // One from each stretch of pixels. Always the first would make stripes.
        let [start, end] = [index, index + 1].map(|it| it * covered.len() as u64 / count);
        let (probe, at) = covered[(start + xxh3_64(&index.to_le_bytes()) % (end - start)) as usize];
        let ((_, shot, _, lens), frame) = (views[probe as usize], &probes[probe as usize].1);
        let pixel = Vec2::new((at % frame.extent.width) as f32, (at / frame.extent.width) as f32);
        let local = lens.unproject(pixel + 0.5, frame.depth[at as usize]);
        let position = shot.camera.position() + shot.camera.rotation() * local;
        let sighting = |other: usize| {
            let ((number, then, full, small), frame) = (views[other], &probes[other].1);
            let local = then.camera.rotation().inverse() * (position - then.camera.position());
            let at = small.project(local).filter(|_| then.seconds == shot.seconds)?.as_uvec2();
            let depth = frame.depth[(at.y * frame.extent.width + at.x) as usize];
            // A surface that slopes changes by some pixels' widths within one.
            let is_seen = (depth + local.z).abs() < 2.0 * depth / small.focal.y;
            Some((number, full.project(local).filter(|_| is_seen)?))
        };
        let others = (0..views.len()).map(|step| (probe as usize + step) % views.len());
        let [color @ .., _] = frame.rgba8[at as usize];
        let track = others.filter_map(sighting).take(LONGEST_TRACK).collect();
        Point { position, normal: frame.normals[at as usize], color, track }
    };
    (0..count).map(point).filter(|point| !point.track.is_empty()).collect()
}

/// With the properties that Gaussian splatting reads.
pub fn ply(cloud: &[Point], world: &World) -> Vec<u8> {
    let floats = ["x", "y", "z", "nx", "ny", "nz"].map(|it| format!("property float {it}\n"));
    let bytes = ["red", "green", "blue"].map(|it| format!("property uchar {it}\n"));
    let (count, properties) = (cloud.len(), floats.concat() + &bytes.concat());
    let head = format!("ply\nformat binary_little_endian 1.0\nelement vertex {count}\n");
    let (mut file, turn) = ((head + &properties + "end_header\n").into_bytes(), world.turn());
    for point in cloud {
        for vector in [world.point(point.position.as_dvec3()), turn * point.normal.as_dvec3()] {
            file.extend(vector.as_vec3().to_array().map(f32::to_le_bytes).as_flattened());
        }
        file.extend(point.color);
    }
    file
}
