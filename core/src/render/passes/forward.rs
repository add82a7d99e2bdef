//! The forward pass: what the camera sees. Opaque surfaces come first, then glass, then blended ones.

use super::attachment::{SlotGroups, SlotImages};
use super::backdrop::{Backdrop, BackdropImages};
use super::fullscreen::smooth_sampler;
use super::lights::LIGHT_BINDINGS;
use super::scene_target::{DEPTH, HDR, SceneTarget};
use super::{PassContext, Technique};
use crate::backend::*;
use crate::render::device::{Gpu, Image};
use crate::render::input::{Canvas, ObjectPass, PassPlan, Step};
use crate::render::prepared::{GroupClass, PreparedScene};
use crate::render::resources::{LIT_ATTRIBUTES, UNLIT_ATTRIBUTES, WIDE_ATTRIBUTES};
use crate::render::resources::{Maps, Stage, Tier};
use crate::render::target::List;
use crate::render::{Background, Error};
use crate::{AlphaMode, Projection};
use arrayvec::ArrayVec;
use glam::{Vec2, Vec3, Vec4};
use std::ops::Range;

/// After the lights' bindings: the environment, the reflectance table, their sampler, and for glass
/// the two backdrops. `environment.wesl` and `glass.wesl` declare them.
const GLASS_BINDINGS: [BindingKind; LIGHT_BINDINGS.len() + 5] = {
    let mut all = [BindingKind::Texture; _];
    all.split_at_mut(LIGHT_BINDINGS.len()).0.copy_from_slice(&LIGHT_BINDINGS);
    all[LIGHT_BINDINGS.len() + 2] = BindingKind::Sampler;
    all
};
const GLASS_LAYOUT: BindLayout = &GLASS_BINDINGS;
const LIT_LAYOUT: BindLayout = GLASS_LAYOUT.split_at(GLASS_LAYOUT.len() - 2).0;

type PassGroup = Option<(BindLayout, BindGroupHandle)>;

/// `Frame` in `frame.wesl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Constants {
    encode_srgb: u32,
    exposure: f32,
    environment_gain: f32,
    unseen_light: f32,
    environment_turn: Vec2,
    backdrop_level: Vec2,
    parallel_view: Vec4,
}

/// What kinds of material a scene has, seen or not.
#[derive(Clone, Copy, Default)]
pub(super) struct Contents {
    pub(super) lit: bool,
    pub(super) glass: bool,
    blended: bool,
    /// The most textures that one material binds.
    pub(super) maps: usize,
}

impl Contents {
    pub(super) fn of(scene: &PreparedScene) -> Self {
        scene.batches.groups().fold(Self::default(), |found, (_, group)| {
            let material = group.key.class.material;
            Self {
                lit: found.lit || material.tier != Tier::Unlit,
                glass: found.glass || material.stage == Stage::Transmissive,
                blended: found.blended || material.stage == Stage::Blended,
                maps: found.maps.max(material.maps.count()),
            }
        })
    }
}

/// What the forward pass takes from the passes before it.
pub(super) struct ForwardInput<'a> {
    pub(super) contents: Contents,
    pub(super) target: SceneTarget,
    /// What the colour attachment starts with.
    pub(super) background: Load,
    /// Present if anything is lit.
    pub(super) lights: Option<&'a [Binding]>,
}

#[derive(Default)]
pub(super) struct Forward {
    lit_groups: SlotGroups,
    glass_groups: SlotGroups,
    backdrop: Backdrop,
    backdrop_depth: SlotImages,
}

/// What all of one frame's passes over the objects have in common.
struct Shared {
    lit: PassGroup,
    glass: PassGroup,
    constants: Constants,
}

impl Forward {
    /// Leaves the target's images in the state `Attachment`.
    pub(super) fn compile(
        &mut self,
        context: &mut PassContext<'_>,
        input: ForwardInput<'_>,
    ) -> Result<(), Error> {
        let ForwardInput { contents, target, background, .. } = input;
        let backdrop = contents.glass.then(|| self.backdrop.images(context, HDR)).transpose()?;
        let shared = self.share(context, &input, backdrop)?;
        let states =
            context.draw_states(0, &target.formats(), |class| Some(shared.technique(class)))?;
        let (opaque, blended) = (List::Unsorted(0), List::Sorted(Stage::Blended));
        let (glass, far) = (List::Sorted(Stage::Transmissive), Load::Clear([0.0; 4]));

        if let Some(backdrop) = backdrop {
            // What the veil needs is made even while no glass is in sight, so that it is never late.
            let veil = contents.blended.then(|| self.veil(context, &shared, target, backdrop));
            let veil = veil.transpose()?;
            if !context.lists.packets(glass).is_empty() {
                let veil = veil.filter(|_| !context.lists.packets(blended).is_empty());
                let first = target.pass("forward", background, far);
                let first = shared.pass(first, &[opaque], states.clone());
                let steps = &mut context.script.steps;
                capture(steps, first, target, backdrop.sharp, veil.as_ref().map(|veil| veil.0));
                steps.extend(veil.map(|(_, pass)| Step::Objects(pass)));
                backdrop.blur(ImageState::Attachment, steps);
                steps.push(SceneTarget::follow(target.depth));
                let last = target.last_pass("transmission", Load::Keep, Load::Keep);
                steps.push(Step::Objects(shared.pass(last, &[glass, blended], states)));
                return Ok(());
            }
        }
        let plan = target.last_pass("forward", background, far);
        context.script.steps.push(Step::Objects(shared.pass(plan, &[opaque, blended], states)));
        Ok(())
    }

    fn share(
        &mut self,
        context: &mut PassContext<'_>,
        input: &ForwardInput<'_>,
        backdrop: Option<BackdropImages>,
    ) -> Result<Shared, Error> {
        let view = context.view;
        let constants = Constants {
            encode_srgb: u32::from(
                input.target.light.is_none() && !context.output.format.is_srgb(),
            ),
            exposure: view.exposure,
            environment_gain: view.environment_gain(),
            unseen_light: f32::from(view.background == Background::Transparent),
            environment_turn: Vec2::from_angle(view.environment_rotation),
            backdrop_level: backdrop.map_or(Vec2::ZERO, |images| images.level_by_roughness()),
            parallel_view: match view.camera.projection() {
                Projection::Perspective { .. } | Projection::Pinhole { .. } => Vec4::ZERO,
                Projection::Orthographic { .. } => (view.camera.rotation() * Vec3::Z).extend(1.0),
            },
        };
        let mut shared = Shared { lit: None, glass: None, constants };
        let Some(lights) = input.lights else { return Ok(shared) };
        let layout = if backdrop.is_some() { GLASS_LAYOUT } else { LIT_LAYOUT };
        let textures = layout.iter().filter(|&&kind| kind == BindingKind::Texture).count();
        context.check_textures(textures + input.contents.maps)?;

        let environment = context.environment()?;
        shared.constants.environment_gain *= environment.scale;
        let reflectance = context.environments.reflectance(context.gpu, context.uploader)?;
        let (gpu, slot) = (&mut *context.gpu, context.slot);
        let mut bindings: ArrayVec<_, { GLASS_BINDINGS.len() }> = lights.iter().cloned().collect();
        bindings.extend([environment.filtered.view, reflectance.view].map(Binding::Texture));
        bindings.push(smooth_sampler(gpu)?);
        shared.lit = Some(self.lit_groups.get(gpu, slot, LIT_LAYOUT, &bindings)?);
        if let Some(BackdropImages { sharp, blurred }) = backdrop {
            bindings.extend([sharp.view, blurred.view].map(Binding::Texture));
            shared.glass = Some(self.glass_groups.get(gpu, slot, GLASS_LAYOUT, &bindings)?);
        }
        Ok(shared)
    }

    /// The pass that draws blended surfaces over the backdrop, so that they show through glass, and
    /// the depth that it tests against.
    fn veil(
        &mut self,
        context: &mut PassContext<'_>,
        shared: &Shared,
        scene: SceneTarget,
        backdrop: BackdropImages,
    ) -> DeviceResult<(Image, ObjectPass)> {
        let mut depth = scene.depth;
        if scene.samples.is_some() {
            let desc =
                ImageDesc::flat("backdrop depth", depth.desc.extent, DEPTH, depth.desc.usage);
            depth = self.backdrop_depth.get(context.gpu, context.slot, desc)?;
        }
        let target =
            SceneTarget { color: backdrop.sharp.into(), samples: None, depth, light: None };
        let states = context.draw_states(0, &target.formats(), |class| {
            (class.material.stage == Stage::Blended).then(|| shared.technique(class))
        })?;
        let plan = target.pass("backdrop", Load::Keep, Load::Keep);
        Ok((depth, shared.pass(plan, &[List::Sorted(Stage::Blended)], states)))
    }

    pub(super) fn release(&mut self, gpu: &mut Gpu) {
        self.lit_groups.release(gpu);
        self.glass_groups.release(gpu);
        self.backdrop.release(gpu);
        self.backdrop_depth.release(gpu);
    }
}

/// Runs `pass`, and copies its colour to `copy` and its depth to `depth`, one sample a pixel. All
/// are then ready to be drawn into.
fn capture(
    steps: &mut Vec<Step>,
    mut pass: ObjectPass,
    target: SceneTarget,
    copy: Image,
    depth: Option<Image>,
) {
    use ImageState::{Attachment, CopyDestination, CopySource, Unused};
    let transition = |image: Image, from, to| Step::Transition(image.whole().transition(from, to));
    if let Some(samples) = target.samples {
        pass.plan.colors[0].resolve = Some(Canvas::View(copy.view));
        if let (Some(plan), Some(depth)) = (&mut pass.plan.depth, depth) {
            plan.resolve = Some(Canvas::View(depth.view));
            steps.push(transition(depth, Unused, Attachment));
        }
        steps.extend([transition(copy, Unused, Attachment), Step::Objects(pass)]);
        steps.extend([samples, copy].map(SceneTarget::follow));
    } else {
        let light = target.light.expect("glass is never drawn straight into the output");
        steps.extend([
            Step::Objects(pass),
            transition(light, Attachment, CopySource),
            transition(copy, Unused, CopyDestination),
            Step::Blit(light.level(0), copy.level(0)),
            transition(light, CopySource, Attachment),
            transition(copy, CopyDestination, Attachment),
        ]);
    }
    steps.extend(depth.map(SceneTarget::follow));
}

impl Shared {
    fn pass(&self, plan: PassPlan, lists: &[List], states: Range<usize>) -> ObjectPass {
        let constants = bytemuck::bytes_of(&self.constants).iter().copied().collect();
        ObjectPass { plan, lists: lists.iter().copied().collect(), states, constants }
    }

    fn technique(&self, class: GroupClass) -> Technique {
        let material = class.material;
        let (vertex, attributes) = match (material.tier, material.maps, class.bare) {
            _ if class.uncolored => (["uncolored.rigid"; 2], UNLIT_ATTRIBUTES),
            (Tier::Unlit, ..) => (["unlit.rigid", "unlit.deformed"], UNLIT_ATTRIBUTES),
            (_, Maps::All, false) => (["lit.wide.rigid", "lit.wide.deformed"], WIDE_ATTRIBUTES),
            _ => (["lit.rigid", "lit.deformed"], LIT_ATTRIBUTES),
        };
        let masked = material.alpha_mode == AlphaMode::Mask;
        let blended = material.alpha_mode == AlphaMode::Blend;
        let fragment = match (material.tier, material.maps) {
            _ if class.uncolored => "uncolored.opaque",
            (Tier::Unlit, _) if masked => "unlit.mask",
            (Tier::Unlit, _) if blended => "unlit.blend",
            (Tier::Unlit, _) => "unlit.opaque",
            (_, Maps::BaseColor) if class.bare => "bare.plain",
            _ if class.bare => "bare.core",
            (Tier::Core, Maps::BaseColor) if masked => "plain.mask",
            (Tier::Core, Maps::BaseColor) => "plain",
            (Tier::Core, _) if masked => "core.mask",
            (Tier::Core, _) => "core",
            (Tier::Layered, Maps::All) => "layered.all",
            (Tier::Layered, _) => "layered",
            (Tier::Transmissive, Maps::All) => "transmissive.all",
            (Tier::Transmissive, _) => "transmissive",
        };
        Technique {
            vertex: vertex[usize::from(class.deformed)],
            fragment: Some(fragment),
            attributes,
            pass_group: match material.tier {
                Tier::Unlit => None,
                Tier::Core | Tier::Layered => self.lit,
                Tier::Transmissive => self.glass,
            },
            material_layout: material.layout(),
            blend: if blended { Blend::Premultiplied } else { Blend::Replace },
            depth: if blended { DepthMode::Test } else { DepthMode::TestAndWrite },
            depth_clamp: false,
        }
    }
}
