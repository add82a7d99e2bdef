//! The forward pass: what the camera sees. Solid surfaces come first, then the transparent layers.

use super::objects::{Objects, Packets, SEEN};
use super::transparency::{Phase, Shading, transparent_layers};
use super::{Contents, FrameInputs, HDR, backdrop, caps, tone_map};
use crate::backend::{Blend, DepthMode, ImageDesc};
use crate::render::Background;
use crate::render::extend::{Point, UserPasses};
use crate::render::gpu_scene::{Maps, RenderQueue, ShaderKey, Tier};
use crate::render::graph::{Condition, Graph, Image, RenderPass};
use crate::render::programs::{EnvironmentBindings, GlassBindings, LightsBindings};
use crate::render::programs::{Forward, ForwardShading, ForwardVariant};
use crate::render::visibility::{CAMERA, List};
use crate::{AlphaMode, Topology};
use fire_shaders::constants::forward::UNLIT_OVER_BACKGROUND;
use glam::Vec2;

/// The light that lit surfaces get.
pub(super) struct Lighting<'g> {
    pub(super) lights: LightsBindings<'g>,
    pub(super) environment: EnvironmentBindings<'g>,
    /// Turns a texel of the environment into exposed light.
    pub(super) environment_gain: f32,
}

/// All that the forward shaders read.
struct Surfaces<'a, 'g> {
    frame: &'a FrameInputs<'a>,
    objects: &'a Objects<'a, 'g>,
    lighting: Option<&'a Lighting<'g>>,
    backdrop: Option<GlassBindings<'g>>,
    /// Of the colour attachment.
    target: ImageDesc,
    /// Without other layers, additive surfaces need no order.
    has_layers: bool,
}

/// `lighting` is present if anything is lit. The last pass that this declares draws into `color`.
/// It adds the depths of the solid surfaces to `depth`, and returns that.
pub(super) fn forward<'g>(
    graph: &mut Graph<'g>,
    frame: &FrameInputs<'_>,
    objects: &Objects<'_, 'g>,
    contents: Contents,
    lighting: Option<&Lighting<'g>>,
    user: &mut UserPasses<'_>,
    (color, mut depth): (&mut Image<'g>, Image<'g>),
) -> Image<'g> {
    let backdrop = contents.glass.then(|| backdrop::declare(graph, color.extent()));
    let (target, has_layers) = (color.desc(), contents.glass || contents.blended);
    let mut surfaces = Surfaces { frame, objects, lighting, backdrop, target, has_layers };
    let sees_layers = !frame.lists.packets(List::Transparent).is_empty();
    if has_layers && !sees_layers {
        graph.stand_by(|graph| {
            let (mut color, mut depth) =
                (graph.image("color", color.desc()), graph.image("depth", depth.desc()));
            graph.render("forward", [(&mut color).into(), (&mut depth).into()]);
            transparent_layers(graph, frame, objects, &mut surfaces, &mut depth, &mut color);
            color
        });
    }
    surfaces.draw(
        graph.render("forward", [color.into(), (&mut depth).into()]),
        Phase::Solid,
        Packets::of(&SEEN),
    );
    caps::caps(graph, frame, objects, surfaces.unlit_alpha(), (color, &mut depth));
    user.run(graph, Point::AfterOpaque, (color, surfaces.unlit_alpha()), &mut depth);
    if has_layers && sees_layers {
        transparent_layers(graph, frame, objects, &mut surfaces, &mut depth, color);
    } else if contents.additive && !has_layers {
        let pass = graph.render("transparent", [color.into(), (&mut depth).into()]);
        surfaces.draw(pass, Phase::Layer, Packets::of(&[List::Transparent]));
    }
    depth
}

impl Surfaces<'_, '_> {
    fn unlit_alpha(&self) -> f32 {
        if self.target.format == HDR { tone_map::unlit_alpha(self.frame.view) } else { 1.0 }
    }
}

impl<'g> Shading<'g> for Surfaces<'_, 'g> {
    fn is_layer(&self, class: ShaderKey) -> bool {
        class.queue() != RenderQueue::Opaque
    }

    fn draw(&self, pass: RenderPass<'_, 'g>, phase: Phase, packets: Packets<'_, 'g>) {
        let (view, format) = (self.frame.view, self.target.format);
        let unlit_alpha = self.unlit_alpha();
        let program = Forward {
            environment: self.lighting.map(|it| &it.environment),
            glass: self.backdrop.as_ref(),
            lights: self.lighting.map(|it| &it.lights),
            objects: &self.objects.tables,
            view: CAMERA as u32,
            phase: phase as u32,
            samples: self.target.samples.min(u32::BITS),
            encode_srgb: (format != HDR && !format.is_srgb()).into(),
            exposure: view.exposure,
            environment_gain: self.lighting.map_or(1.0, |it| it.environment_gain),
            unseen_light: (view.background == Background::Transparent).into(),
            unlit_alpha,
            environment_turn: view.environment_turn(0.0).into(),
            backdrop_level: self.backdrop.as_ref().map_or(Vec2::ZERO, backdrop::level_by_roughness),
            parallel_view: view.parallel_view(),
        };
        self.objects.draw(pass, program, packets, |class| {
            let is_drawn = match phase {
                Phase::Solid => {
                    !class.faded
                        && matches!(class.queue(), RenderQueue::Opaque | RenderQueue::Blended)
                }
                _ => self.is_layer(class),
            };
            let mut technique = phase.technique(variant(class, phase, self.objects), class);
            if phase == Phase::Layer && !self.has_layers {
                technique.raster.depth = DepthMode::Test;
            }
            if phase == Phase::Layer && class.material.alpha_mode == AlphaMode::Add {
                technique.raster.blend = Blend::Add;
            }
            let is_unlit_layer = class.material.tier == Tier::Unlit
                && technique.raster.blend == Blend::Premultiplied;
            if is_unlit_layer && unlit_alpha == UNLIT_OVER_BACKGROUND {
                technique.raster.blend = Blend::PremultipliedErasing;
            }
            (is_drawn && self.objects.is_rasterized(class)).then_some(technique)
        });
    }

    fn before_layer(
        &mut self,
        graph: &mut Graph<'g>,
        behind: &Image<'g>,
        condition: Option<Condition<'_, 'g>>,
    ) {
        if let Some(backdrop) = &mut self.backdrop {
            backdrop::capture(graph, behind, backdrop, condition);
        }
    }
}

fn variant(class: ShaderKey, phase: Phase, objects: &Objects<'_, '_>) -> ForwardVariant {
    let (mut material, blends) = (class.material, phase != Phase::Solid && class.is_blended());
    let has_holes = objects.are_sectioned()
        || material.alpha_mode == AlphaMode::Mask
        || material.alpha_mode == AlphaMode::Blend && phase == Phase::Solid;
    material.alpha_mode = match (has_holes, blends) {
        (true, _) => AlphaMode::Mask,
        (false, true) => AlphaMode::Blend,
        (false, false) => AlphaMode::Opaque,
    };
    let shading = match material.tier {
        _ if class.uncolored && !has_holes && !objects.have_appearances() => {
            ForwardShading::Uncolored
        }
        Tier::Unlit if material.shader.is_some() => ForwardShading::BareCore,
        Tier::Unlit if has_holes && blends => ForwardShading::UnlitBlendMask,
        Tier::Unlit => material.shading(),
        _ if class.without_normals && material.maps == Maps::BaseColor => ForwardShading::Bare,
        _ if class.without_normals => ForwardShading::BareCore,
        _ => material.shading(),
    };
    ForwardVariant {
        deformed: class.deformed,
        thin: class.topology != Topology::Triangles,
        shading,
    }
}
