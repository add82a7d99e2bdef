//! The lights of a batch, and the size and number of their shadow maps.

use super::bodies::Bodies;
use crate::render::gpu_scene::GpuScene;
use crate::render::passes::light_sources::LightSource;
use crate::render::passes::lights::record;
use crate::render::passes::shadow::{LightMaps, MAX_SPOT_ANGLE, bulbs_around};
use crate::render::programs::LampRecord;
use crate::render::{Shadows, ViewBatch};
use crate::{DrawList, Extent, Light, LightKind};
use bytemuck::Zeroable;
use fire_shaders::constants::lights::CUBE_FACES;
use glam::{UVec2, Vec3, Vec4};

/// A map has no more texels along its side than this many for each of the picture's pixels.
const TEXELS_A_PIXEL: u32 = 4;

/// Maps are halved, down to the least side, until those of one camera and its world fit in these bytes.
const MAX_BYTES: u64 = 64 << 20;
const MIN_SIDE: u32 = 32;

#[derive(Default)]
pub(super) struct Lamps {
    pub(super) records: Vec<LampRecord>,
    /// The maps of all lights, for each world and for each camera.
    pub(super) world_maps: u32,
    pub(super) camera_maps: u32,
    pub(super) side: u32,
    pub(super) filter_radius: u32,
}

impl Lamps {
    pub(super) fn update(
        &mut self,
        batch: &ViewBatch,
        extent: Extent,
        (draws, scene): (&DrawList<'_>, &GpuScene),
        bodies: &Bodies,
    ) {
        let look = &batch.look;
        let cascades = look.shadows.map_or(0, |it| it.cascades);
        let has_sun = look.sun.is_some()
            || batch.cameras.iter().any(|it| batch.worlds.light(it.world).sun.is_some());
        (self.world_maps, self.camera_maps) = (0, 0);
        self.records.clear();
        let mut sun =
            LampRecord { ignored: [u32::MAX; 2].map(glam::UVec4::splat), ..Zeroable::zeroed() };
        sun.light.cone = Vec4::W;
        self.add(sun, LightKind::Directional, if has_sun { cascades } else { 0 });

        let gain = look.light_gain(draws);
        for (node_index, light) in draws.scene().shining_lights(look.layers) {
            let (world, light) =
                (draws.world_at(node_index), Light { intensity: light.intensity * gain, ..*light });
            let (position, back) = (world.translation.into(), world.z_axis.into());
            let source = LightSource::new(&light, position, Vec3::ZERO, back, look.exposure);
            if !(source.strength.is_finite() && position.is_finite() && source.range > 0.0) {
                continue;
            }
            let (light, body) = (record(&source, LightMaps::default()), bodies.of_node(node_index));
            let mut lamp = LampRecord { light, body, ..sun };
            if !source.is_directional() {
                let ignored: &mut [u32] = bytemuck::cast_slice_mut(&mut lamp.ignored);
                let bulbs = bulbs_around(position, draws, scene);
                ignored[..bulbs.len()].copy_from_slice(&bulbs);
            }
            self.add(lamp, source.kind, if source.casts_shadow { cascades } else { 0 });
        }
        // The sun counts either way, so that no world's maps depend on another's light.
        let maps = self.world_maps + self.camera_maps + if has_sun { 0 } else { cascades };
        self.choose_side(look.shadows.unwrap_or_default(), extent, maps);
    }

    /// It has no maps if `cascades` is 0.
    fn add(&mut self, mut lamp: LampRecord, kind: LightKind, cascades: u32) {
        let (of_world, of_camera) = match kind {
            _ if cascades == 0 => (0, 0),
            LightKind::Directional => (1, cascades - 1),
            LightKind::Spot { outer_angle, .. } if outer_angle <= MAX_SPOT_ANGLE => {
                lamp.tangent = outer_angle.max(1e-3).tan();
                (1, 0)
            }
            _ => (CUBE_FACES, 0),
        };
        lamp.world_maps = UVec2::new(self.world_maps, of_world);
        lamp.camera_maps = UVec2::new(self.camera_maps, of_camera);
        self.world_maps += of_world;
        self.camera_maps += of_camera;
        self.records.push(lamp);
    }

    fn choose_side(
        &mut self,
        Shadows { resolution, filter_radius, .. }: Shadows,
        extent: Extent,
        maps: u32,
    ) {
        let useful = (TEXELS_A_PIXEL * extent.width.max(extent.height)).max(256);
        let (mut side, mut radius) = (resolution, filter_radius);
        while side / 2 >= MIN_SIDE
            && (side / 2 >= useful || 4 * u64::from(maps) * u64::from(side).pow(2) > MAX_BYTES)
        {
            // A narrower filter keeps edges about as soft.
            (side, radius) = (side / 2, radius.div_ceil(2));
        }
        let least = if side >= 256 { filter_radius.min(2) } else { 1 };
        (self.side, self.filter_radius) = (side & !1, radius.max(least));
    }

    pub(super) fn bytes_of(&self, maps: u32) -> u64 {
        4 * u64::from(maps) * u64::from(self.side).pow(2)
    }
}
