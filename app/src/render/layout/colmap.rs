//! Writes a binary COLMAP model.

use super::points::Point;
use crate::render::lens::Lens;
use crate::render::shots::Shot;
use crate::render::world::World;
use fire_core::glam::{DMat3, DQuat, DVec3};

const PINHOLE: usize = 1;

/// A file of little-endian numbers.
struct Table(Vec<u8>);

impl Table {
    fn of(entries: usize) -> Self {
        Self((entries as u64).to_le_bytes().into())
    }

    fn u32(&mut self, number: usize) -> &mut Self {
        self.bytes(&(number as u32).to_le_bytes())
    }

    fn u64(&mut self, number: usize) -> &mut Self {
        self.bytes(&(number as u64).to_le_bytes())
    }

    fn f64s(&mut self, numbers: &[f64]) -> &mut Self {
        self.0.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
        self
    }

    fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }
}

/// The name and bytes of each file. Ids count from 1.
pub fn model(
    shots: &[Shot],
    names: &[String],
    cloud: &[Point],
    world: &World,
) -> [(String, Vec<u8>); 3] {
    let (mut points, mut sightings) = (Table::of(cloud.len()), vec![Vec::new(); shots.len()]);
    for (id, point) in (1..).zip(cloud) {
        let (position, error) = (world.point(point.position.as_dvec3()).to_array(), 0.0);
        points.u64(id).f64s(&position).bytes(&point.color).f64s(&[error]).u64(point.track.len());
        for &(frame, pixel) in &point.track {
            points.u32(frame + 1).u32(sightings[frame].len());
            sightings[frame].push((pixel, id));
        }
    }

    let (mut images, mut lenses) = (Table::of(shots.len()), Vec::<Lens>::new());
    for (frame, shot) in shots.iter().enumerate() {
        // A clip that zooms may have a lens for each frame, so only the latest are searched.
        let lens = shot.lens();
        let known = (0..lenses.len()).rev().take(64).find(|&it| lenses[it] == lens);
        let camera = known.unwrap_or(lenses.len());
        lenses.extend(known.is_none().then_some(lens));
        // COLMAP's cameras look along +z, with +y down.
        let pose = world.pose(&shot.camera);
        let axes = DMat3::from_mat4(pose) * DMat3::from_diagonal(DVec3::new(1.0, -1.0, -1.0));
        let turn = DQuat::from_mat3(&axes).normalize().inverse();
        let shift = -(turn * pose.w_axis.truncate());
        images.u32(frame + 1).f64s(&[turn.w, turn.x, turn.y, turn.z]).f64s(&shift.to_array());
        images.u32(camera + 1).bytes(names[frame].as_bytes()).bytes(&[0]);
        images.u64(sightings[frame].len());
        for (pixel, id) in &sightings[frame] {
            images.f64s(&pixel.as_dvec2().to_array()).u64(*id);
        }
    }

    let mut cameras = Table::of(lenses.len());
    for (id, Lens { focal, center, extent, .. }) in (1..).zip(lenses) {
        cameras.u32(id).u32(PINHOLE).u64(extent.width as usize).u64(extent.height as usize);
        cameras.f64s(&[focal.x, focal.y, center.x, center.y].map(f64::from));
    }
    [("cameras", cameras), ("images", images), ("points3D", points)]
        .map(|(name, table)| (format!("sparse/0/{name}.bin"), table.0))
}
