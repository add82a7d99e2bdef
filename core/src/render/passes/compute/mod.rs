//! The compute path: culling, rasterising and shading without the rasteriser. It draws the opaque and
//! masked triangles of every view that has a [`Canvas`], and the usual passes add the rest.

mod history;
mod raster;
mod shade;

pub(in crate::render) use history::History;
pub(super) use shade::Samples;

use super::objects::Objects;
use super::{FrameInputs, resolve};
use crate::backend::{DeviceInfo, Extent};
use crate::render::gpu_scene::{Drawables, GpuScene, MAX_WITH_SHADERS, ShaderKey};
use crate::render::graph::{Buffer, Graph, SceneState, UserMaterial};
use crate::render::programs::{BINDLESS_LAYOUT, RasterView, TriangleTally};
use crate::render::programs::{DrawablesBindings, ObjectsBindings, VisibilityBindings};
use crate::render::visibility::Canvas;
use crate::render::{DrawMode, RendererConfig, View};
use crate::{AlphaMode, Rect};
use arrayvec::ArrayVec;
use bytemuck::Zeroable;
use fire_shaders::constants::drawables::BUILT_IN;
use fire_shaders::constants::features::{FILTERS_BY_HAND, POSED, TWO_SAMPLES, USER_BATCHES};
use fire_shaders::constants::shade::MAX_SAMPLES;
use fire_shaders::constants::triangle::GUARD_BAND;
use glam::UVec4;

/// The scene as one graph's compute passes know it.
pub(super) struct ComputePath<'a, 'g> {
    frame: &'a FrameInputs<'a>,
    tables: &'a Drawables,
    objects: ObjectsBindings<'g>,
    drawables: DrawablesBindings<'g>,
    views: VisibilityBindings<'g>,
    /// By chunk, what the camera may show, and then what casts shadows.
    masks: Buffer<'g>,
    /// By chunk, what the camera saw last. Present if it culls by occlusion.
    history: Option<Buffer<'g>>,
    tally: Buffer<'g>,
    state: SceneState<'a, 'g>,
    /// The batches that have a user's shader, by index.
    users: ArrayVec<(u32, UserMaterial<'a, 'g>), MAX_WITH_SHADERS>,
    has_masks: bool,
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
        && shaders.all(|shader| shader.compute_program(device).is_some())
        && config.draw_mode == DrawMode::Batched
        && view.debug_view.is_none()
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
        let batches = &frame.scene.batches;
        let classes = || batches.kinds.iter().map(|it| it.class).filter(|it| batches.computes(*it));
        let bindless = graph.create(|gpu, _| tables.bindless_group(gpu))?;
        let features = objects.features()
            | (POSED * u32::from(classes().any(|it| it.deformed)))
            | (USER_BATCHES * u32::from(!tables.with_shaders.is_empty()))
            | (FILTERS_BY_HAND * u32::from(!graph.device().anisotropic_gradients));
        let user = |&index: &u32| {
            let (class, more) =
                (batches.group(index).key.class.material, objects.for_shaders.as_ref()?);
            let group = (class.layout(), batches.states[index as usize].material);
            // Another thread may have reloaded it since the path was chosen.
            let program = class.shader?.compute_program(graph.device())?;
            Some((index, UserMaterial { program, group, more }))
        };
        let users = tables.with_shaders.iter().filter_map(user).collect();
        let occludes = frame.config.culls_occluded(batches.placed_triangles, tables.count);
        let masks = history.masks(graph, frame, tables)?;
        let history = history.seen(graph, occludes.then_some(tables.computed.len()));
        let mut tally = graph.buffer("tally", size_of::<TriangleTally>() as u64);
        graph.fill(&mut tally, 0);
        let [placements, instances, batches, meshes, materials] =
            frame.scene.tables.current().drawables.each_ref();
        let [placements, instances, batches, meshes, materials] = [
            ("placements", placements),
            ("poses' starts", instances),
            ("batches", batches),
            ("meshes", meshes),
            ("materials", materials),
        ]
        .map(|(label, table)| graph.import_buffer(label, &table.buffer));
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
                    ..Zeroable::zeroed()
                };
            }
        });
        let shared = &objects.tables;
        Some(Self {
            frame,
            tables,
            objects: ObjectsBindings {
                views: shared.views.alias(),
                camera: shared.camera.alias(),
                appearances: shared.appearances.alias(),
                worlds: shared.worlds.alias(),
                instances,
                poses: shared.poses.alias(),
            },
            drawables: DrawablesBindings { placements, batches, meshes, materials },
            views: VisibilityBindings { raster_views },
            masks,
            history,
            tally,
            state: SceneState { features, bindless: Some((BINDLESS_LAYOUT, bindless)), user: None },
            users,
            has_masks: classes().any(|it| it.material.alpha_mode == AlphaMode::Mask),
            single_keys: None,
        })
    }

    /// Whether the scene has nothing for the rasteriser.
    pub(super) fn draws_everything(&self) -> bool {
        self.frame.scene.batches.are_all_computed()
    }

    /// Ends the frame, and sends its counts to the host.
    pub(super) fn finish(self, graph: &mut Graph<'g>, history: &mut History) {
        history.keep_tally(graph, &self.tally, self.frame.slot);
    }

    fn state_for(&self, samples: u32) -> SceneState<'a, 'g> {
        SceneState { features: self.state.features | (TWO_SAMPLES * samples.ilog2()), ..self.state }
    }

    /// Who takes which batches: fire's own code first, and then each user's.
    fn takers(
        &self,
        samples: u32,
    ) -> ArrayVec<(u32, SceneState<'a, 'g>), { MAX_WITH_SHADERS + 1 }> {
        let state = self.state_for(samples);
        let users = self
            .users
            .iter()
            .map(|&(batch, user)| (batch, SceneState { user: Some(user), ..state }));
        std::iter::once((BUILT_IN, state)).chain(users).collect()
    }

    fn class_of(&self, batch: u32) -> Option<ShaderKey> {
        (batch != BUILT_IN).then(|| self.frame.scene.batches.group(batch).key.class)
    }
}
