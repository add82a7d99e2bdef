//! The scene as one graph's compute passes know it, whatever views look at it.

use super::History;
use crate::render::gpu_scene::{
    Batches, Drawables, GpuScene, MAX_WITH_SHADERS, Maps, ShaderKey, Tier,
};
use crate::render::graph::{Buffer, Graph, SceneState, UserMaterial};
use crate::render::programs::{BINDLESS_LAYOUT, ShadeShading, TriangleTally};
use crate::render::programs::{DrawablesBindings, ObjectsBindings, VisibilityBindings};
use crate::{AlphaMode, DrawList};
use arrayvec::ArrayVec;
use fire_shaders::constants::drawables::BUILT_IN;
use fire_shaders::constants::features::{APPEARANCES, BODIES, FILTERS_BY_HAND, POSED};
use fire_shaders::constants::features::{TWO_SAMPLES, USER_BATCHES};

/// Draws rows of a table of views.
pub(in crate::render::passes) struct Rasterizer<'a, 'g> {
    pub(super) tables: &'a Drawables,
    pub(super) batches: &'a Batches,
    pub(in crate::render::passes) objects: ObjectsBindings<'g>,
    pub(in crate::render::passes) drawables: DrawablesBindings<'g>,
    pub(in crate::render::passes) views: VisibilityBindings<'g>,
    /// By chunk, what cameras may show, and then what casts shadows.
    pub(super) masks: Buffer<'g>,
    /// By chunk, what the camera saw last. Present if it culls by occlusion.
    pub(super) history: Option<Buffer<'g>>,
    pub(in crate::render::passes) tally: Buffer<'g>,
    state: SceneState<'a, 'g>,
    /// The batches that have a user's shader, by index.
    pub(super) users: ArrayVec<(u32, UserMaterial<'a, 'g>), MAX_WITH_SHADERS>,
    pub(super) has_masks: bool,
}

/// What looks at the scene, by the names that shaders have for it.
pub(in crate::render::passes) struct SceneViews<'g> {
    pub(in crate::render::passes) views: Buffer<'g>,
    pub(in crate::render::passes) raster_views: Buffer<'g>,
    pub(in crate::render::passes) camera: Buffer<'g>,
    /// Of a batch, `motions` and `followed`.
    pub(in crate::render::passes) bodies: Option<(Buffer<'g>, Buffer<'g>)>,
}

impl<'a, 'g> Rasterizer<'a, 'g> {
    /// `None` if the graph has failed.
    pub(in crate::render::passes) fn import(
        graph: &mut Graph<'g>,
        (draws, scene): (&DrawList<'_>, &'a GpuScene),
        layers: u32,
        SceneViews { views, raster_views, camera, bodies }: SceneViews<'g>,
        (history, slot): (&mut History, usize),
    ) -> Option<Self> {
        let (tables, batches, copy) = (scene.drawables()?, &scene.batches, scene.tables.current());
        let classes = || batches.kinds.iter().map(|it| it.class).filter(|it| batches.computes(*it));
        let bindless = graph.create(|gpu, _| tables.bindless_group(gpu))?;
        let features = [
            (APPEARANCES, draws.scene().appearances.need_shaders),
            (POSED, classes().any(|it| it.deformed)),
            (USER_BATCHES, !tables.with_shaders.is_empty()),
            (FILTERS_BY_HAND, !graph.device().anisotropic_gradients),
            (BODIES, bodies.is_some()),
        ];
        let features = features.into_iter().map(|(bit, is_on)| bit * u32::from(is_on)).sum();
        let masks = history.masks(graph, (draws, scene), (layers, slot), tables)?;
        let mut tally = graph.buffer("tally", size_of::<TriangleTally>() as u64);
        graph.fill(&mut tally, 0);
        let [placements, instances, records, meshes, materials] = copy.drawables.each_ref();
        let [placements, instances, records, meshes, materials, appearances, worlds, poses] = [
            ("placements", placements),
            ("poses' starts", instances),
            ("batches", records),
            ("meshes", meshes),
            ("materials", materials),
            ("appearances", &copy.appearances),
            ("transforms", &copy.worlds),
            ("poses", &copy.poses),
        ]
        .map(|(label, table)| graph.import_buffer(label, &table.buffer));
        let (motions, followed) = bodies.unwrap_or_else(|| (meshes.alias(), meshes.alias()));
        Some(Self {
            tables,
            batches,
            objects: ObjectsBindings { views, camera, appearances, worlds, instances, poses },
            drawables: DrawablesBindings {
                placements,
                batches: records,
                meshes,
                materials,
                motions,
                followed,
            },
            views: VisibilityBindings { raster_views },
            masks,
            history: None,
            tally,
            state: SceneState { features, bindless: Some((BINDLESS_LAYOUT, bindless)), user: None },
            users: ArrayVec::new(),
            has_masks: classes().any(|it| it.material.alpha_mode == AlphaMode::Mask),
        })
    }

    pub(in crate::render::passes) fn state_for(&self, samples: u32) -> SceneState<'a, 'g> {
        SceneState { features: self.state.features | (TWO_SAMPLES * samples.ilog2()), ..self.state }
    }

    /// Who takes which batches: fire's own code first, and then each user's.
    pub(super) fn takers(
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

    pub(super) fn class_of(&self, batch: u32) -> Option<ShaderKey> {
        (batch != BUILT_IN).then(|| self.batches.group(batch).key.class)
    }

    pub(in crate::render::passes) fn built_in_shading(&self) -> ShadeShading {
        self.shading(BUILT_IN)
    }

    /// The least that serves every material that is shaded with `batch`.
    pub(super) fn shading(&self, batch: u32) -> ShadeShading {
        let batches = self.batches;
        let all = batches.kinds.iter().map(|it| it.class).filter(|it| batches.computes(*it));
        let own = self.class_of(batch);
        let classes = all.filter(|it| own.map_or(it.material.shader.is_none(), |own| own == *it));
        match classes.map(|it| (it.material.tier, it.material.maps)).max() {
            Some((Tier::Unlit, Maps::Core)) => ShadeShading::UnlitCore,
            None | Some((Tier::Unlit, _)) => ShadeShading::Unlit,
            Some((Tier::Core, Maps::BaseColor)) => ShadeShading::Plain,
            Some((Tier::Core, _)) => ShadeShading::Core,
            Some(_) => ShadeShading::Layered,
        }
    }
}
