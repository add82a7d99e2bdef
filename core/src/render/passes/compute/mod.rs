//! The compute path: culling, rasterising and shading without the rasteriser. It draws the opaque and
//! masked triangles of every view that has a [`Canvas`], and the usual passes add the rest.

mod camera;
mod history;
mod raster;
mod scene;
mod shade;

pub(in crate::render) use history::History;
pub(super) use raster::Round;
pub(super) use scene::{Rasterizer, SceneViews};
pub(super) use shade::Samples;

use super::objects::Objects;
use super::{FrameInputs, resolve};
use crate::Rect;
use crate::backend::{DeviceInfo, Extent};
use crate::render::gpu_scene::GpuScene;
use crate::render::graph::{Buffer, Graph, UserMaterial};
use crate::render::programs::RasterView;
use crate::render::visibility::Canvas;
use crate::render::{DrawMode, RendererConfig, View};
use fire_shaders::constants::shade::MAX_SAMPLES;
use fire_shaders::constants::triangle::GUARD_BAND;
use glam::UVec4;

/// One view on the compute path.
pub(super) struct ComputePath<'a, 'g> {
    frame: &'a FrameInputs<'a>,
    raster: Rasterizer<'a, 'g>,
    /// The camera's keys at one sample a pixel, once a pass has needed them.
    single_keys: Option<Buffer<'g>>,
}

/// Whether this view of the scene takes the compute path.
pub(in crate::render) fn suits(
    view: &View,
    extent: Extent,
    scene: &GpuScene,
    (config, device): (&RendererConfig, &DeviceInfo),
) -> bool {
    let Some(tables) = scene.drawables() else { return false };
    let samples = resolve::sample_count(device, view);
    let fits = |extent: Extent, bytes: u64| {
        extent.width.max(extent.height) as f32 <= GUARD_BAND / 2.0
            && u64::from(extent.width) * u64::from(extent.height) * bytes
                <= device.max_storage_range
    };
    let map_side = view.shadows.map_or(1, |shadows| shadows.resolution);
    let mut shaders = tables
        .with_shaders
        .iter()
        .filter_map(|&it| scene.batches.group(it).key.class.material.shader);
    tables.count > 0
        && config.computes(device, scene.batches.placed_triangles)
        && shaders.all(|shader| shader.compute_program(device).is_some())
        && config.draw_mode == DrawMode::Batched
        && view.debug_view.is_none()
        && view.wireframe.is_none()
        && view.sections.is_empty()
        && samples <= MAX_SAMPLES
        && fits(extent, 8 * u64::from(samples))
        && fits(Extent::new(map_side, map_side), 4)
        && raster::list_bytes(tables.count) <= device.max_storage_range
}

impl<'a, 'g> ComputePath<'a, 'g> {
    /// `None` if the frame does not take this path, or the graph has failed.
    pub(super) fn import(
        graph: &mut Graph<'g>,
        frame: &'a FrameInputs<'a>,
        objects: &'a Objects<'_, 'g>,
        history: &mut History,
    ) -> Option<Self> {
        let Some(tables) = frame.computed() else {
            *history = History::default();
            return None;
        };
        let raster_views = graph.upload("the views' canvases", frame.views.len(), |rows| {
            for (row, view) in rows.iter_mut().zip(frame.views) {
                let Some(Canvas { area: Rect { x, y, extent }, pitch }) = view.canvas else {
                    continue;
                };
                let ignored = |at: usize| view.ignored.get(at).copied().unwrap_or(u32::MAX);
                *row = RasterView {
                    size: [extent.width, extent.height].into(),
                    origin: y * pitch + x,
                    pitch,
                    ignored: bytemuck::cast::<[u32; 8], [UVec4; 2]>(std::array::from_fn(ignored)),
                    detail: view.detail,
                    triangle_bits: tables.triangle_bits,
                    id_bits: tables.id_bits,
                    first_motion: 0,
                };
            }
        });
        let (views, camera) = (objects.tables.views.alias(), objects.tables.camera.alias());
        let views = SceneViews { views, raster_views, camera, bodies: None };
        let (scene, kept) = ((frame.draws, frame.scene), (&mut *history, frame.slot));
        let mut raster = Rasterizer::import(graph, scene, frame.view.layers, views, kept)?;
        let batches = &frame.scene.batches;
        let user = |&index: &u32| {
            let (class, more) =
                (batches.group(index).key.class.material, objects.for_shaders.as_ref()?);
            let group = (class.layout(), batches.states[index as usize].material);
            // Another thread may have reloaded it since the path was chosen.
            let program = class.shader?.compute_program(graph.device())?;
            Some((index, UserMaterial { program, group, more }))
        };
        raster.users = tables.with_shaders.iter().filter_map(user).collect();
        let occludes = frame.config.culls_occluded(batches.placed_triangles, tables.count);
        raster.history = history.seen(graph, occludes.then_some(tables.computed.len()));
        Some(Self { frame, raster, single_keys: None })
    }

    /// Whether the scene has nothing for the rasteriser.
    pub(super) fn draws_everything(&self) -> bool {
        self.frame.scene.batches.are_all_computed()
    }

    /// Ends the frame, and sends its counts to the host.
    pub(super) fn finish(self, graph: &mut Graph<'g>, history: &mut History) {
        history.keep_tally(graph, &self.raster.tally, self.frame.slot);
    }
}
