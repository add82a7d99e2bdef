//! The tables of a batch: what the host knows goes up, and two passes work out the rest from the poses.

use super::{BatchInputs, BatchPasses};
use crate::Extent;
use crate::camera::ViewVolume;
use crate::render::BatchCamera;
use crate::render::graph::{Buffer, Graph};
use crate::render::passes::sky::sky_volume;
use crate::render::programs::*;
use crate::scene::WorldRows;
use bytemuck::Zeroable;
use fire_shaders::constants::batch_views::{WORLD_LANES, WORLDS_ACROSS};
use glam::{Affine3A, Vec3};

/// All are by camera or by row of the table of views, but the motions, which are by world.
pub(super) struct Tables<'g> {
    pub(super) motions: Buffer<'g>,
    pub(super) views: Buffer<'g>,
    pub(super) raster_views: Buffer<'g>,
    pub(super) shading_views: Buffer<'g>,
    pub(super) lights: Buffer<'g>,
    pub(super) lookups: Buffer<'g>,
}

fn table<'g, T>(graph: &mut Graph<'g>, label: &'static str, count: usize) -> Buffer<'g> {
    graph.buffer(label, (count * size_of::<T>()) as u64)
}

/// A table that can be bound even if it has no rows.
fn upload<'g, T: bytemuck::Pod>(
    graph: &mut Graph<'g>,
    label: &'static str,
    count: usize,
    rows: impl Iterator<Item = T>,
) -> Buffer<'g> {
    graph.upload(label, count.max(1), |to| to.iter_mut().zip(rows).for_each(|(to, row)| *to = row))
}

impl BatchPasses {
    /// `environment_scale` turns the environment's texels into radiance.
    pub(super) fn tables<'g>(
        &mut self,
        graph: &mut Graph<'g>,
        inputs: &BatchInputs<'_>,
        environment_scale: f32,
    ) -> Option<Tables<'g>> {
        let (Self { bodies, lamps, parts, .. }, batch) = (self, inputs.batch);
        let (look, drawables) = (&batch.look, inputs.scene.drawables()?);
        let (worlds, cameras) = (parts.worlds.len(), batch.cameras.len());
        let (body_count, extent) = (batch.worlds.bodies().len(), inputs.layout.extent);

        let by_body = (worlds * body_count).max(1);
        let pose_words = &match inputs.poses {
            Some((buffer, size)) => graph.import_shared_buffer("shared poses", buffer, size),
            None => graph.upload("the table of poses", by_body, |all| {
                for (to, (world, _)) in all.chunks_mut(body_count.max(1)).zip(&parts.worlds) {
                    let poses = &batch.worlds.poses()[batch.worlds.entries(*world)];
                    to.iter_mut().zip(poses).for_each(|(to, pose)| *to = pose.to_array());
                }
            }),
        };
        let styles = &graph.upload("the table of tints", by_body, |all| {
            for (to, (world, _)) in all.chunks_mut(body_count.max(1)).zip(&parts.worlds) {
                to[..body_count].copy_from_slice(bodies.styles(&batch.worlds, *world));
            }
        });
        let records = parts.worlds.iter().enumerate().map(|(index, &(world, place))| {
            let light = batch.worlds.light(world);
            let sun = light.sun.or(look.sun).map(|it| (it.direction, it.color * it.intensity));
            let (sun, sunlight) =
                sun.filter(|it| it.1.is_finite()).unwrap_or((Vec3::Y, Vec3::ZERO));
            WorldRecord {
                sun: sun.normalize(),
                first_pose: (if inputs.poses.is_some() { world } else { index } * body_count)
                    as u32,
                sunlight,
                environment_gain: environment_scale
                    * (look.environment_gain() * light.environment_intensity),
                environment_turn: look.environment_turn(light.environment_rotation).into(),
                first_row: place.first_row,
                first_map: place.first_map,
                ..Zeroable::zeroed()
            }
        });
        let world_records = &upload(graph, "the table of worlds", worlds, records);
        let records = batch.cameras.iter().zip(&parts.cameras).map(|(camera, place)| {
            let (world, picture, place) = *place;
            let (first_row, first_map) = (place.first_row, place.first_map);
            let body = camera.body.unwrap_or(body_count) as u32;
            CameraRecord { body, world, picture, first_row, first_map, ..lens(camera, extent) }
        });
        let camera_records = &upload(graph, "the table of cameras", cameras, records);
        let (body_records, lamp_records) = (bodies.records.iter(), lamps.records.iter());
        let body_records =
            &upload(graph, "the table of bodies", body_count + 1, body_records.copied());
        let light_count = lamps.records.len();
        let lamp_records = &upload(graph, "the table of lamps", light_count, lamp_records.copied());

        let lookups = cameras * (lamps.world_maps + lamps.camera_maps) as usize;
        let mut tables = Tables {
            motions: table::<Motion>(graph, "the bodies of all worlds", worlds * (body_count + 1)),
            views: table::<ViewRow>(graph, "the table of views", parts.rows),
            raster_views: table::<RasterView>(graph, "the views' canvases", parts.rows),
            shading_views: table::<ShadingView>(graph, "the cameras' shading", cameras),
            lights: table::<Light>(graph, "the lights of all cameras", cameras * light_count),
            lookups: table::<ShadowLookup>(graph, "the shadow maps of all cameras", lookups),
        };
        let mut boxes = table::<WorldBounds>(graph, "the worlds' bounds", worlds);
        let fits = worlds * lamps.world_maps as usize;
        let mut fits = table::<MapFit>(graph, "the shadow maps of all worlds", fits);
        let settings = &graph.upload("the batch's settings", 1, |uniform| {
            uniform[0] = BatchSettings {
                picture: [extent.width, extent.height].into(),
                world_count: worlds as u32,
                camera_count: cameras as u32,
                body_count: body_count as u32,
                light_count: light_count as u32,
                world_maps: lamps.world_maps,
                camera_maps: lamps.camera_maps,
                map_side: lamps.side,
                filter_radius: lamps.filter_radius,
                shadow_distance: look.shadows.and_then(|it| it.distance).unwrap_or(f32::MAX),
                detail: look.detail_error.recip(),
                triangle_bits: drawables.triangle_bits,
                id_bits: drawables.id_bits,
            };
        });
        let place_worlds = PlaceWorlds {
            settings,
            bodies: body_records,
            lamps: lamp_records,
            world_records,
            pose_words,
            styles,
            all_motions: &mut tables.motions,
            boxes: &mut boxes,
            fits: &mut fits,
            view_rows: &mut tables.views,
            raster_rows: &mut tables.raster_views,
        };
        let worlds = worlds as u32;
        let invocations =
            [worlds.min(WORLDS_ACROSS) * WORLD_LANES, worlds.div_ceil(WORLDS_ACROSS), 1];
        graph.dispatch("place", place_worlds, invocations);
        let place_cameras = PlaceCameras {
            settings,
            bodies: body_records,
            lamps: lamp_records,
            world_records,
            pose_words,
            styles,
            cameras: camera_records,
            boxes: &mut boxes,
            fits: &mut fits,
            view_rows: &mut tables.views,
            raster_rows: &mut tables.raster_views,
            shading_views: &mut tables.shading_views,
            all_lights: &mut tables.lights,
            all_lookups: &mut tables.lookups,
        };
        graph.dispatch("place", place_cameras, [cameras as u32, 1, 1]);
        Some(tables)
    }
}

/// The part of its record that follows from the camera alone.
fn lens(BatchCamera { camera, .. }: &BatchCamera, extent: Extent) -> CameraRecord {
    let aspect_ratio = extent.aspect_ratio();
    let projection = camera.fitted(aspect_ratio).projection();
    let ViewVolume { half_size, perspective, near, far, .. } = projection.volume(aspect_ratio);
    let sky = sky_volume(camera, extent);
    let pose = Affine3A::from_rotation_translation(camera.rotation(), camera.position());
    CameraRecord {
        projection: projection.matrix(aspect_ratio),
        pose: WorldRows::new(&pose).0,
        sky_middle: sky.middle,
        sky_half_size: sky.half_size,
        half_size,
        near,
        far: far.min(f32::MAX),
        is_perspective: perspective.into(),
        ..Zeroable::zeroed()
    }
}
