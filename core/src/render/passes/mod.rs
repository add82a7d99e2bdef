//! The passes of a frame, and their order. Each is one file that knows nothing of the others: it
//! takes its inputs as arguments, appends its steps to the script, and returns what it made.

mod attachment;
mod backdrop;
mod bloom;
mod blur;
mod debug;
mod depth;
mod environment;
mod forward;
mod fullscreen;
mod ground;
mod lens;
mod lights;
mod occlusion;
mod outputs;
mod overlay;
mod scene_target;
mod shadow;
mod sky;
mod sources;
mod tone_map;

pub(super) use environment::Environments;

use super::device::{Gpu, Image, Uploader};
use super::input::{DrawState, Geometry, Script, SharedState, Step};
use super::picture::KeptImages;
use super::prepared::{GroupClass, PreparedScene};
use super::resources::{Heap, OverlayTextures, PAGE_LAYOUT};
use super::target::{Lists, OBJECTS_LAYOUT, SlotData, Viewpoint};
use super::{Background, Error, InputError, View};
use crate::DrawList;
use crate::backend::*;
use forward::{Contents, ForwardInput};
use lens::Lens;
use std::ops::Range;

/// What the passes of one target keep between frames.
#[derive(Default)]
pub(super) struct Passes {
    contents: Contents,
    debug: debug::Debug,
    overlay: overlay::OverlayLayer,
    sources: Vec<sources::Source>,
    shadow: shadow::Shadow,
    occlusion: occlusion::Occlusion,
    lights: lights::Lights,
    targets: scene_target::SceneTargets,
    sky: sky::Sky,
    ground: ground::Ground,
    forward: forward::Forward,
    bloom: bloom::Bloom,
    tone_map: tone_map::ToneMap,
    outputs: outputs::OutputPass,
}

/// What a pass is compiled from and into.
pub(super) struct PassContext<'a> {
    pub(super) gpu: &'a mut Gpu,
    pub(super) script: &'a mut Script,
    pub(super) view: &'a View,
    pub(super) draws: &'a DrawList<'a>,
    /// The image that the frame ends in.
    pub(super) output: ImageDesc,
    /// The index of the frame's slot. Whatever a pass keeps by slot is free to be written.
    pub(super) slot: usize,
    pub(super) data: &'a SlotData,
    pub(super) scene: &'a PreparedScene,
    pub(super) heap: &'a Heap,
    pub(super) overlay_textures: &'a OverlayTextures,
    pub(super) lists: &'a Lists,
    pub(super) environments: &'a mut Environments,
    pub(super) uploader: &'a mut Uploader,
}

impl Passes {
    /// Lists where the frame draws objects from, the camera first.
    pub(super) fn viewpoints(
        &mut self,
        view: &View,
        (draws, scene): (&DrawList<'_>, &PreparedScene),
        extent: Extent,
        list: &mut Vec<Viewpoint>,
    ) {
        list.clear();
        let projection = view.camera.eye_relative_view_projection(extent.aspect_ratio());
        list.push(Viewpoint::new(view.camera.position(), projection));
        self.contents = Contents::of(scene);
        if view.debug_view.is_some() {
            return;
        }
        let lens = Lens::of(&view.camera, extent);
        self.sources.clear();
        if self.contents.lit {
            sources::gather(view, draws, &lens, &mut self.sources);
        }
        let seen = (&lens, scene.extents.bounds);
        self.shadow.plan(view.shadows, &self.sources, seen, list);
        self.ground.plan((view, draws), seen, extent, list);
    }

    pub(super) fn compile(&mut self, context: &mut PassContext<'_>) -> Result<(), Error> {
        context.check_textures(self.contents.maps)?;
        let under_overlay = self.overlay.plan(context)?;
        let light = match context.view.debug_view {
            Some(shown) => self.debug.compile(context, shown).map(|()| None)?,
            None => self.shade(context, under_overlay)?,
        };
        self.outputs.compile(context, light)?;
        self.overlay.compile(context, under_overlay)
    }

    /// Draws into `picture`, or else the output. Returns the scene's light, unless that was drawn
    /// straight into the output.
    fn shade(
        &mut self,
        context: &mut PassContext<'_>,
        picture: Option<Image>,
    ) -> Result<Option<Image>, Error> {
        self.debug.release(context.gpu);
        let (view, contents) = (context.view, self.contents);
        let lights = contents.lit.then(|| {
            let shadows = self.shadow.compile(context)?;
            let occlusion = self.occlusion.compile(context)?;
            self.lights.compile(
                context,
                (&self.sources, context.scene.extents.bounds),
                shadows,
                occlusion,
            )
        });
        let lights = lights.transpose()?;
        let lights = lights.as_ref().map(|bindings| &bindings[..]);
        let target = self.targets.compile(context, view.is_direct() && !contents.glass)?;
        let mut background = if view.background == Background::Environment {
            self.sky.compile(context, target.color)?;
            context.script.steps.extend(target.drawn().map(scene_target::SceneTarget::follow));
            Load::Keep
        } else if target.light.is_some() {
            Load::Clear(tone_map::background_light(view).extend(0.0).to_array())
        } else {
            Load::Clear(view.background.stored_as(context.output.format).extend(1.0).to_array())
        };
        if self.ground.compile(context, target.color, background)? {
            context.script.steps.extend(target.drawn().map(scene_target::SceneTarget::follow));
            background = Load::Keep;
        }
        self.forward.compile(context, ForwardInput { contents, target, background, lights })?;
        self.targets.resolve(context, target)?;
        if let Some(light) = target.light {
            let finished = light.whole().transition(ImageState::Attachment, ImageState::Sampled);
            context.script.steps.push(Step::Transition(finished));
            self.bloom.compile(context, light)?;
            self.tone_map.compile(context, light, picture)?;
        }
        Ok(target.light)
    }

    /// What the slot's last frame kept for reading back.
    pub(super) fn kept(&self, slot: usize) -> &KeptImages {
        self.outputs.kept(slot)
    }

    pub(super) fn release(&mut self, gpu: &mut Gpu) {
        self.outputs.release(gpu);
        self.overlay.release(gpu);
        self.debug.release(gpu);
        self.tone_map.release(gpu);
        self.bloom.release(gpu);
        self.forward.release(gpu);
        self.ground.release(gpu);
        self.sky.release(gpu);
        self.targets.release(gpu);
        self.lights.release(gpu);
        self.occlusion.release(gpu);
        self.shadow.release(gpu);
    }
}

/// How a pass draws the groups of one class.
///
/// Every pass numbers its bind groups alike: 0 for the objects, 1 for the pass's own, 2 for the
/// page that holds skins and morph targets, and 3 for the material.
struct Technique {
    vertex: ShaderName,
    fragment: Option<ShaderName>,
    attributes: &'static [VertexFormat],
    pass_group: Option<(BindLayout, BindGroupHandle)>,
    /// Empty if the material is not read.
    material_layout: BindLayout,
    blend: Blend,
    depth: DepthMode,
    depth_clamp: bool,
}

impl PassContext<'_> {
    /// The view's samples per pixel, or the most below that which the device has.
    fn samples(&self) -> u32 {
        let allowed = self.gpu.info().sample_counts & (2 * self.view.samples - 1);
        1 << allowed.max(1).ilog2()
    }

    /// Whether the output gets straight alpha. A window shows none, so there the scene lies on black.
    fn is_transparent(&self) -> bool {
        self.view.background == Background::Transparent
            && self.view.debug_view.is_none()
            && self.output.usage.copied
    }

    fn check_textures(&self, count: usize) -> Result<(), InputError> {
        let (what, most) = (
            "the number of textures that a material's shader reads",
            self.gpu.info().max_shader_textures,
        );
        InputError::check_limit(what, count as u64, most.into())
    }

    fn lens(&self) -> Lens {
        Lens::of(&self.view.camera, self.output.extent)
    }

    /// The view's environment, filtered now if this is its first use.
    fn environment(&mut self) -> DeviceResult<environment::GpuEnvironment> {
        self.environments.get(self.gpu, self.uploader, &self.view.environment)
    }

    /// Appends the state of each group as `viewpoint` draws it, and returns where they are. Every
    /// pipeline is made here, seen or not, so none is ever missing and none is made late.
    fn draw_states(
        &mut self,
        viewpoint: usize,
        formats: &AttachmentFormats,
        technique_for: impl Fn(GroupClass) -> Option<Technique>,
    ) -> DeviceResult<Range<usize>> {
        let (batches, start) = (&self.scene.batches, self.script.states.len());
        self.script.states.resize(start + batches.group_limit(), None);
        // Groups come sorted by class, so each class is looked up once.
        for class_groups in batches.bindings.chunk_by(|a, b| a.class == b.class) {
            let class = class_groups[0].class;
            let Some(technique) = technique_for(class) else { continue };
            let pipeline = self.gpu.pipeline(&technique.pipeline(class, formats))?;
            for groups in class_groups.chunk_by(|a, b| a.vertices == b.vertices) {
                let (vertices, shared) = (&groups[0].vertices, self.script.shared.len() as u32);
                let page = self.heap.page(vertices.page);
                let streams = vertices.layout.streams(technique.attributes, &vertices.uv_sets);
                self.script.shared.push(SharedState {
                    pipeline,
                    groups: [
                        Some(self.data.objects_group(viewpoint)),
                        technique.pass_group.map(|(_, group)| group),
                        class.deformed.then_some(page.storage),
                    ],
                    geometry: Geometry { buffer: page.buffer, streams },
                });
                for group in groups {
                    self.script.states[start + group.index as usize] = Some(DrawState {
                        shared,
                        material: (!technique.material_layout.is_empty()).then_some(group.material),
                        cull_back: !group.double_sided,
                    });
                }
            }
        }
        Ok(start..self.script.states.len())
    }
}

impl Technique {
    fn pipeline(&self, class: GroupClass, formats: &AttachmentFormats) -> PipelineDesc {
        PipelineDesc {
            vertex: self.vertex,
            fragment: self.fragment,
            groups: [
                OBJECTS_LAYOUT,
                self.pass_group.map_or(&[], |(layout, _)| layout),
                if class.deformed { PAGE_LAYOUT } else { &[] },
                self.material_layout,
            ],
            attributes: self.attributes,
            topology: class.topology,
            formats: formats.clone(),
            blend: self.blend,
            depth: self.depth,
            depth_clamp: self.depth_clamp,
        }
    }
}
