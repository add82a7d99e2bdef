//! The passes of a batch of views. Every camera and every shadow map is a row of one table of views, which
//! the compute path culls, rasterises and shades many rows at a time.

mod bodies;
mod lamps;
mod parts;
mod tables;

use super::compute::{History, Rasterizer, Round, SceneViews};
use super::environment::panorama_sampler;
use super::{Contents, Environments, HDR, resolve, tone_map};
use crate::DrawList;
use crate::backend::{DeviceInfo, Extent};
use crate::render::device::Mirror;
use crate::render::gpu_scene::{GpuScene, RenderQueue, ShaderKey};
use crate::render::graph::{Buffer, Graph, Launch};
use crate::render::programs::*;
use crate::render::surfaces::{FRAME_SLOTS, SizedBuffer};
use crate::render::{Background, BatchLayout, Error, InputError, ViewBatch};
use crate::scene::{Role, Selection};
use bodies::Bodies;
use bytemuck::Zeroable;
use fire_shaders::constants::cull::{TALLY_CAMERA, TALLY_NOTHING};
use fire_shaders::constants::shade::MAX_SAMPLES;
use fire_shaders::constants::shade_batch::{BEHIND_COLOR, BEHIND_CUBE, BEHIND_PANORAMA};
use lamps::Lamps;
use parts::Parts;
use std::ops::Range;

/// Each invocation that clears a map takes this many texels.
const CLEARED_AT_ONCE: u32 = 16;

/// What one batch's passes are declared from.
pub(in crate::render) struct BatchInputs<'a> {
    pub(in crate::render) batch: &'a ViewBatch,
    pub(in crate::render) layout: &'a BatchLayout,
    /// The index of the frame slot.
    pub(in crate::render) slot: usize,
    pub(in crate::render) draws: &'a DrawList<'a>,
    pub(in crate::render) scene: &'a GpuScene,
    pub(in crate::render) environments: &'a Environments,
    /// Present if the poses are on the device.
    pub(in crate::render) poses: Option<SizedBuffer>,
    pub(in crate::render) pictures: SizedBuffer,
}

/// What the batches of one target work out on the host, kept so that a frame allocates nothing.
#[derive(Default)]
pub(in crate::render) struct BatchPasses {
    bodies: Bodies,
    lamps: Lamps,
    parts: Parts,
    samples: u32,
    /// By frame slot.
    followed: [Mirror; FRAME_SLOTS],
    pub(in crate::render) history: History,
}

impl BatchPasses {
    /// Checks that a batch can draw the scene, and lays its tables out.
    pub(in crate::render) fn plan(
        &mut self,
        batch: &ViewBatch,
        extent: Extent,
        (draws, scene): (&DrawList<'_>, &GpuScene),
        device: &DeviceInfo,
    ) -> Result<(), InputError> {
        let (batches, appearances) = (&scene.batches, &draws.scene().appearances);
        let playing = |role| {
            scene.extents.playing(draws.scene(), Selection { layers: batch.look.layers, role })
        };
        let visible = || playing(Role::Seen).chain(playing(Role::Casting));
        // Each first asks of the whole scene, which is quick and mostly settles it.
        let shows = |is: &dyn Fn(ShaderKey) -> bool| {
            batches.kinds.iter().any(|it| is(it.class))
                && visible().any(|node| is(batches.group(batches.placement(node).group).key.class))
        };
        let has_billboards = batches.billboards.iter().any(|&mask| mask != 0)
            && visible().any(|node| appearances.of(node).billboard.is_some());
        let has_on_top = appearances.on_top_count > 0
            && playing(Role::Seen).any(|node| appearances.of(node).on_top);
        let has_outlines =
            appearances.outlined_count > 0 && playing(Role::Outlined).next().is_some();
        self.samples = resolve::sample_count(device, &batch.look);
        InputError::check_batch([
            ("glass", shows(&|it| it.queue() == RenderQueue::Transmissive)),
            ("blended or faded surfaces", shows(&|it| it.queue() != RenderQueue::Opaque)),
            ("users' materials", shows(&|it| it.material.shader.is_some())),
            ("lines, points, or materials with so many maps", shows(&|it| !batches.computes(it))),
            ("billboards", has_billboards),
            ("nodes on top", has_on_top),
            ("outlines", has_outlines && batch.look.outline_width > 0.0),
            ("more than 8 samples", self.samples > MAX_SAMPLES),
            ("a scene beyond the compute path's limits", scene.drawables().is_none()),
        ])?;
        self.bodies.update(batch.worlds.bodies(), batch.look.layers, draws, scene)?;
        self.lamps.update(batch, extent, (draws, scene), &self.bodies);
        self.parts.cut(&batch.cameras, extent, self.samples, &self.lamps);
        let most = 1 << fire_shaders::constants::draw_list::DRAW_BITS;
        InputError::check_limit(
            "the number of cameras and shadow maps",
            self.parts.rows as u64,
            most,
        )
    }

    /// Declares the whole frame. `None` means that the graph has failed.
    pub(in crate::render) fn declare(
        &mut self,
        graph: &mut Graph<'_>,
        inputs: &BatchInputs<'_>,
    ) -> Option<()> {
        let BatchInputs { batch: ViewBatch { look, .. }, layout, draws, scene, .. } = *inputs;
        let (environment, scale) = inputs.environments.import(graph, &look.environment);
        let tables = self.tables(graph, inputs, scale)?;
        let views = SceneViews {
            views: tables.views,
            raster_views: tables.raster_views,
            camera: graph.upload("the camera's settings", 1, |it| it[0] = CameraSettings::zeroed()),
            bodies: Some((tables.motions, self.followed(graph, inputs.slot)?)),
        };
        let history = (&mut self.history, inputs.slot);
        let mut raster = Rasterizer::import(graph, (draws, scene), look.layers, views, history)?;

        let (Self { lamps, parts, samples, .. }, extent) = (&*self, layout.extent);
        let sample_bytes = parts::sample_bytes(extent, *samples) * parts.most_cameras as u64;
        let mut keys = graph.buffer("the batch's samples", sample_bytes);
        let mut maps = graph.buffer("the batch's shadow maps", lamps.bytes_of(parts.most_maps));
        if parts.most_maps == 0 {
            graph.fill(&mut maps, 0);
        }
        let mut pictures =
            graph.import_shared_buffer("pictures", inputs.pictures.0, inputs.pictures.1);
        let ids = graph.import_buffer("ids", &scene.tables.current().ids.buffer);
        let sky = inputs.environments.get(&look.environment).panorama.as_ref();
        let behind = match (&look.background, sky) {
            (Background::Environment, Some(_)) => BEHIND_PANORAMA,
            (Background::Environment, None) => BEHIND_CUBE,
            _ => BEHIND_COLOR,
        };
        let panorama = match sky {
            Some(image) => graph.import(image),
            None => graph.placeholder(HDR),
        };
        let is_lit = Contents::of(scene).lit || behind != BEHIND_COLOR;
        let shading = match raster.built_in_shading() {
            ShadeShading::Layered => ShadeBatchShading::Layered,
            ShadeShading::Core => ShadeBatchShading::Core,
            _ if is_lit => ShadeBatchShading::Plain,
            _ => ShadeBatchShading::Unlit,
        };
        let (view_lights, lookups) = (tables.lights, tables.lookups);
        let lights = BatchLightsBindings { view_lights, lookups, map_depths: maps.alias() };
        let word =
            |range: &Option<Range<u64>>| range.as_ref().map_or(0, |it| (it.start / 4) as u32);

        // Outputs are of the pixels' middles, so with MSAA they take a round of their own.
        let for_outputs = (*samples > 1 && look.outputs.needs_surfaces()).then_some((
            1,
            ShadeBatchShading::Nothing,
            TALLY_NOTHING,
        ));
        for part in &parts.parts {
            if !part.map_rows.is_empty() {
                shadow_maps(graph, &mut raster, part.map_rows.clone(), lamps.side, &mut maps);
            }
            let count = part.cameras.len() as u32;
            for (samples, shading, tallies) in
                for_outputs.into_iter().chain([(*samples, shading, TALLY_CAMERA)])
            {
                graph.fill(&mut keys, 0);
                raster.draw(
                    graph,
                    &Round::of_cameras(part.cameras.clone(), extent, samples, tallies),
                    &mut keys,
                );
                let program = ShadeBatch {
                    shading_views: &tables.shading_views,
                    keys: &mut keys,
                    ids: &ids,
                    panorama: Some(&panorama),
                    panorama_sampler: Some(panorama_sampler()),
                    pictures: &mut pictures,
                    batch_lights: Some(&lights),
                    drawables: &raster.drawables,
                    environment: Some(&environment),
                    objects: &raster.objects,
                    visibility: &raster.views,
                    background: tone_map::background_light(look).extend(0.0),
                    behind,
                    first_view: part.cameras.start as u32,
                    light_count: lamps.records.len() as u32,
                    exposure: look.exposure,
                    unlit_alpha: tone_map::unlit_alpha(look),
                    depths_at: word(&layout.depth),
                    normals_at: word(&layout.normals),
                    ids_at: word(&layout.ids),
                    shading,
                };
                let launch = Launch::Invocations([extent.width, extent.height, count]);
                graph.compute("shade", &program, raster.state_for(samples), launch);
            }
            let first_pixel = part.cameras.start as u32 * extent.width * extent.height;
            let stacked = Extent::new(extent.width, extent.height * count);
            let transparent = look.background == Background::Transparent;
            let target = (&mut pictures, first_pixel, stacked);
            tone_map::to_bytes(graph, look, (&keys, *samples), (is_lit, transparent), target);
        }
        self.history.keep_tally(graph, &raster.tally, inputs.slot);
        Some(())
    }

    fn followed<'g>(&mut self, graph: &mut Graph<'g>, slot: usize) -> Option<Buffer<'g>> {
        const LABEL: &str = "the table of what follows each body";
        let (copy, Bodies { followed, made_at, .. }) = (&mut self.followed[slot], &self.bodies);
        graph.create(|gpu, _| {
            if copy.advance(gpu, LABEL, size_of_val(&followed[..]), *made_at)?.is_some() {
                copy.buffer.map(gpu, followed.len()).copy_from_slice(followed);
            }
            Ok::<_, Error>(())
        })?;
        Some(graph.import_buffer(LABEL, &copy.buffer))
    }
}

fn shadow_maps<'g>(
    graph: &mut Graph<'g>,
    raster: &mut Rasterizer<'_, 'g>,
    rows: Range<usize>,
    side: u32,
    texels: &mut Buffer<'g>,
) {
    let clear = ClearMaps { texels, visibility: &raster.views, first_view: rows.start as u32 };
    graph.dispatch(
        "shadow",
        clear,
        [(side * side).div_ceil(CLEARED_AT_ONCE), rows.len() as u32, 1],
    );
    raster.draw(graph, &Round::of_maps("shadow", rows, Extent::new(side, side)), texels);
}
