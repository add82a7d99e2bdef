//! Finding the drawables that a light shines through, because they are its own bulb.

use crate::render::gpu_scene::{Box3, Extents, GpuScene};
use crate::render::visibility::IgnoredSlots;
use crate::scene::{CHUNK, is_bulb, set_bits};
use crate::{Bounds, DrawList};
use glam::Vec3;

pub(super) fn bulbs_around(light: Vec3, draws: &DrawList<'_>, scene: &GpuScene) -> IgnoredSlots {
    let GpuScene { extents, batches, poses, .. } = scene;
    let holds_light = |it: Bounds| (it.min.cmple(light) & it.max.cmpge(light)).all();
    let chunks =
        (0..).step_by(CHUNK).zip(&extents.chunks).filter(|(_, it)| holds_light(it.bounds()));
    let slots =
        chunks.flat_map(|(first, it)| set_bits(it.drawn).map(move |bit| first + bit as u32));
    let bulbs = slots.filter(|&slot| {
        let Box3 { center, half } = Extents::of_slot(slot, &draws.world_at(slot), batches, poses);
        let bounds = Bounds { min: (center - half).into(), max: (center + half).into() };
        let material =
            || draws.assets().material(draws.scene().drawables[slot as usize]?.material).ok();
        holds_light(bounds)
            && material().is_some_and(|it| is_bulb(it, bounds, light, extents.bounds))
    });
    bulbs.take(IgnoredSlots::new().capacity()).collect()
}
