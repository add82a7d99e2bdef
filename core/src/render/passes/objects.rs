//! Drawing the scene's objects, for every pass that does.

use super::FrameInputs;
use crate::backend::{Blend, DepthMode, Rect};
use crate::render::device::Geometry;
use crate::render::extend::{MaterialBindings, UserPasses};
use crate::render::gpu_scene::{Batches, Heap, ShaderKey};
use crate::render::graph::{Buffer, Draw, Graph, MeshState, Raster, RenderPass};
use crate::render::programs::{CameraSettings, DEFORM_LAYOUT, ObjectsBindings, ViewRow};
use crate::render::visibility::{CAMERA, List};
use crate::{AlphaMode, Topology};
use bytemuck::Zeroable;
use fire_shaders::constants::features::{APPEARANCES, FADED, POSED, SECTIONS, STROKED};
use fire_shaders::constants::peel::{LABEL_LAYER, LAYER_STEPS};
use glam::Vec4;
use std::borrow::Borrow;

/// All that the camera sees.
pub(super) const SEEN: [List; 2] = [List::View(CAMERA), List::Transparent];

/// How many pixels' widths points and lines are moved towards the camera. That clears a face which
/// they lie in up to 80 degrees from head-on.
const LIFT: f32 = 3.0;

/// The share of the range of depth that nodes on top have, in a perspective view and in a parallel
/// one. Other surfaces reach it only within 7% of the near plane's distance, or 0.4% of the range.
const TOP_SHARES: (f32, f32) = (1.0 / 16.0, 1.0 / 256.0);

impl FrameInputs<'_> {
    /// It is 1 if no node is on top, so that those who read depths take each as it is.
    pub(super) fn top_share(&self) -> f32 {
        match self.draws.scene().appearances.on_top_count {
            0 => 1.0,
            _ if self.lens().perspective => TOP_SHARES.0,
            _ => TOP_SHARES.1,
        }
    }
}

/// The scene as one graph knows it.
pub(super) struct Objects<'a, 'g> {
    pub(super) tables: ObjectsBindings<'g>,
    draws: Buffer<'g>,
    view_index: usize,
    batches: &'a Batches,
    heap: &'a Heap,
    /// Those of `features.wesl` that all of this frame's pipelines have.
    features: u32,
    /// Whether the compute path draws what it can, for every pass but the outlines'.
    is_computed: bool,
    /// Present if any material has a user's shader.
    pub(super) for_shaders: Option<MaterialBindings<'g>>,
}

/// What a pass draws.
#[derive(Clone, Copy)]
pub(super) struct Packets<'a, 'g> {
    pub(super) lists: &'a [List],
    /// Where their indirect draws are, if not in the lists' own table: a buffer and a first record.
    pub(super) indirect: Option<(&'a Buffer<'g>, u32)>,
}

impl<'a> Packets<'a, '_> {
    pub(super) fn of(lists: &'a [List]) -> Self {
        Self { lists, indirect: None }
    }
}

/// How a pass draws the groups of one class.
pub(super) struct Technique<Key> {
    variant: Key,
    /// The topology is the class's, whatever this says.
    pub(super) raster: Raster,
    /// Whether back faces are dropped where the material is not double-sided.
    pub(super) culls: bool,
    /// The label layer by which depths are biased.
    label_layer: u8,
    /// A UV set of the mesh that the shader gets as its second, whatever the material reads.
    pub(super) second_uv_set: Option<u32>,
}

impl<Key> Technique<Key> {
    pub(super) fn new(variant: Key, blend: Blend, depth: DepthMode) -> Self {
        let raster = Raster { blend, depth, ..Raster::default() };
        Self { variant, raster, culls: true, label_layer: 0, second_uv_set: None }
    }

    /// Moves labels in front of the faces that they lie in. Passes that share depths must agree on it.
    pub(super) fn with_labels(self, class: ShaderKey) -> Self {
        Self { label_layer: class.label_layer, ..self }
    }

    /// The nearest surface wins. One with holes is taken for a label on any face of its layer.
    pub(super) fn solid(variant: Key, class: ShaderKey) -> Self {
        let mut technique = Self::new(variant, Blend::Replace, DepthMode::TestAndWrite);
        technique.raster.depth_bias = class.material.alpha_mode != AlphaMode::Opaque;
        technique.with_labels(class)
    }
}

impl<'a, 'g> Objects<'a, 'g> {
    pub(super) fn import(
        graph: &mut Graph<'g>,
        frame: &FrameInputs<'a>,
        user: &mut UserPasses<'_>,
    ) -> Self {
        let (scene, lists) = (frame.scene.tables.current(), frame.list_tables);
        let lens = frame.lens();
        let lift = LIFT * 2.0 * lens.half_size.y / frame.extent.height as f32;
        let lift = if lens.perspective {
            Vec4::W * lift.min(0.5)
        } else {
            (-lens.axes.z_axis * lift).extend(0.0)
        };
        let top_share = frame.top_share();
        let pixel = 2.0 / frame.extent.as_vec2();
        let (right, up) = (lens.axes.x_axis.extend(pixel.x), lens.axes.y_axis.extend(pixel.y));
        let noise_origin = frame.view.camera.noise_origin();
        let mut camera =
            CameraSettings { lift, right, up, eye: lens.eye, noise_origin, ..Zeroable::zeroed() };
        for (plane, section) in camera.sections.iter_mut().zip(&frame.view.sections) {
            *plane = section.plane_from(lens.eye);
        }
        let tables = ObjectsBindings {
            views: graph.upload("the table of views", frame.views.len(), |rows| {
                for (index, (row, view)) in rows.iter_mut().zip(frame.views).enumerate() {
                    let top_share = if index == CAMERA { top_share } else { 1.0 };
                    *row = ViewRow { projection: view.projection, eye: view.eye, top_share };
                }
            }),
            camera: graph.upload("the camera's settings", 1, |uniform| uniform[0] = camera),
            appearances: graph.import_buffer("appearances", &scene.appearances.buffer),
            worlds: graph.import_buffer("transforms", &scene.worlds.buffer),
            instances: graph.import_buffer("instances", &lists.instances.buffer),
            poses: graph.import_buffer("poses", &scene.poses.buffer),
        };
        let draws = graph.import_buffer("draws", &lists.draws.buffer);
        let features = (APPEARANCES * u32::from(frame.draws.scene().appearances.need_shaders))
            | (SECTIONS * u32::from(!frame.view.sections.is_empty()));
        let batches = &frame.scene.batches;
        let programs =
            batches.kinds.iter().filter_map(|it| Some(it.class.material.shader?.program()));
        let for_shaders = user.bind_materials(graph, frame.extent, programs);
        Self {
            tables,
            draws,
            view_index: frame.view_index,
            batches,
            heap: frame.heap,
            features,
            is_computed: frame.computed().is_some(),
            for_shaders,
        }
    }

    /// Whether the class needs a pipeline, or is left to the compute path.
    pub(super) fn is_rasterized(&self, class: ShaderKey) -> bool {
        !(self.is_computed && self.batches.computes(class))
    }

    /// Whether every surface needs a shader that can leave parts of it out.
    pub(super) fn are_sectioned(&self) -> bool {
        self.features & SECTIONS != 0
    }

    pub(super) fn have_appearances(&self) -> bool {
        self.features & APPEARANCES != 0
    }

    /// Fills the pass with the packets, less the classes that have no technique. Every pipeline is made
    /// now, whether or not its objects are in view, so that none is ever made late.
    pub(super) fn draw<P: Draw<'g>>(
        &self,
        mut pass: RenderPass<'_, 'g>,
        program: P,
        Packets { lists, indirect }: Packets<'_, 'g>,
        technique: impl Fn(ShaderKey) -> Option<Technique<P::Key>>,
    ) {
        let area = pass.area();
        self.draw_in_viewports::<P>(
            pass,
            lists.iter().map(|&list| (list, area, &program)),
            indirect,
            technique,
        );
    }

    /// As [`Self::draw`], where each list has a viewport, and a program with constants of its own.
    pub(super) fn draw_in_viewports<P: Draw<'g>>(
        &self,
        pass: RenderPass<'_, 'g>,
        lists: impl Iterator<Item = (List, Rect, impl Borrow<P>)>,
        indirect: Option<(&Buffer<'g>, u32)>,
        technique: impl Fn(ShaderKey) -> Option<Technique<P::Key>>,
    ) {
        let states = self.batches.kinds.iter().map(|kind| {
            let Technique { variant, raster, culls, label_layer, second_uv_set } =
                technique(kind.class)?;
            let pair = second_uv_set.map(|set| [kind.uv_sets.first().copied().unwrap_or(0), set]);
            let uv_sets = pair.as_ref().map_or(&kind.uv_sets[..], |pair| pair);
            let (variant, own_features) = match kind.class.material.shader {
                None => (P::variant(variant), 0),
                Some(shader) => {
                    self.for_shaders.as_ref()?;
                    let variant = shader.program().variant_for(P::NAME, P::index(variant));
                    let is_thin = kind.class.topology != Topology::Triangles;
                    let features =
                        (POSED * u32::from(kind.class.deformed)) | (STROKED * u32::from(is_thin));
                    (
                        variant.expect("a material is compiled for each variant of its class"),
                        features,
                    )
                }
            };
            let (page, attributes) = (self.heap.page(kind.page), variant.attributes());
            Some(MeshState {
                variant,
                raster: Raster {
                    topology: if kind.layout.widened {
                        Topology::Triangles
                    } else {
                        kind.class.topology
                    },
                    centroid: kind.class.material.sharp_texels,
                    ..raster
                },
                label_bias: label_layer * LAYER_STEPS as u8,
                features: self.features
                    | own_features
                    | (FADED * u32::from(kind.class.faded))
                    | (LABEL_LAYER * u32::from(label_layer)),
                culls: culls && !kind.layout.widened,
                geometry: Geometry {
                    buffer: page.buffer,
                    streams: kind.layout.streams(attributes, uv_sets),
                },
                mesh_group: (DEFORM_LAYOUT, page.storage),
                material_layout: kind.class.material.layout(),
            })
        });
        let indexed =
            lists.map(|(list, area, program)| ((self.view_index, list.index()), area, program));
        let more = self.for_shaders.as_ref().map_or(&[][..], |it| it);
        pass.draw_packets::<P>(indexed, indirect.unwrap_or((&self.draws, 0)), more, states);
    }
}
