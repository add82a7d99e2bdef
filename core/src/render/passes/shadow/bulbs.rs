//! Finding the drawables that a light shines through, because they are its own bulb.

use crate::render::gpu_scene::{Box3, GpuScene, SceneBounds};
use crate::render::visibility::IgnoredNodes;
use crate::scene::{CHUNK, is_bulb, set_bits};
use crate::{Bounds, DrawList};
use glam::Vec3;

pub(in crate::render::passes) fn bulbs_around(
    light: Vec3,
    draws: &DrawList<'_>,
    scene: &GpuScene,
) -> IgnoredNodes {
    let GpuScene { extents, batches, poses, .. } = scene;
    let holds_light = |it: Bounds| (it.min.cmple(light) & it.max.cmpge(light)).all();
    let chunks =
        (0..).step_by(CHUNK).zip(&extents.chunks).filter(|(_, it)| holds_light(it.bounds()));
    let node_indices =
        chunks.flat_map(|(first, it)| set_bits(it.drawn).map(move |bit| first + bit as u32));
    let bulbs = node_indices.filter(|&node_index| {
        let Box3 { center, half } =
            SceneBounds::of_node(node_index, &draws.world_at(node_index), batches, poses);
        let bounds = Bounds { min: (center - half).into(), max: (center + half).into() };
        let material =
            || draws.assets().material(draws.scene().drawables[node_index as usize]?.material).ok();
        holds_light(bounds)
            && material().is_some_and(|it| is_bulb(it, bounds, light, extents.bounds))
    });
    bulbs.take(IgnoredNodes::new().capacity()).collect()
}
