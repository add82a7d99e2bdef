//! The forward pass: what the camera sees. Opaque surfaces come first, then glass, then blended ones.

use super::objects::{Objects, Technique};
use super::{Contents, DEPTH, FrameInputs, HDR, backdrop};
use crate::AlphaMode;
use crate::backend::ImageDesc;
use crate::render::Background;
use crate::render::gpu_scene::{GroupClass, Maps, Stage};
use crate::render::graph::{Graph, Image, RenderPass};
use crate::render::programs::{
    Forward, ForwardShading, ForwardVariant, GlassBindings, LightsBindings,
};
use crate::render::visibility::{CAMERA, List};
use glam::Vec2;

const OPAQUE: List = List::Unsorted(CAMERA);
const GLASS: List = List::Sorted(Stage::Transmissive);
const BLENDED: List = List::Sorted(Stage::Blended);

/// `lights` is present if anything is lit. The last pass that this declares draws into `color`.
pub(super) fn forward<'g>(
    graph: &mut Graph<'g>,
    frame: &FrameInputs<'_>,
    objects: &Objects<'_, 'g>,
    contents: Contents,
    lights: Option<&LightsBindings<'g>>,
    color: &mut Image<'g>,
) {
    let (view, desc) = (frame.view, color.desc());
    let environment = lights.map(|_| frame.environments.import(graph, &view.environment));
    let draw = |pass: RenderPass<'_, 'g>,
                lists: &[List],
                glass: Option<&GlassBindings<'g>>,
                only: Option<Stage>| {
        let program = Forward {
            environment: environment.as_ref().map(|(bindings, _)| bindings),
            glass,
            lights,
            objects: &objects.tables,
            view: CAMERA as u32,
            encode_srgb: (desc.format != HDR && !desc.format.is_srgb()).into(),
            exposure: view.exposure,
            environment_gain: view.environment_gain()
                * environment.as_ref().map_or(1.0, |(_, scale)| *scale),
            unseen_light: (view.background == Background::Transparent).into(),
            environment_turn: Vec2::from_angle(view.environment_rotation),
            backdrop_level: glass.map_or(Vec2::ZERO, backdrop::level_by_roughness),
            parallel_view: view.parallel_view(),
        };
        objects.draw(pass, program, lists, |class| {
            only.is_none_or(|it| it == class.material.stage).then(|| technique(class))
        });
    };
    let is_seen = |list| !frame.lists.packets(list).is_empty();
    let mut depth = graph.image("depth", ImageDesc { format: DEPTH, ..desc });
    let Some(mut backdrop) = contents.glass.then(|| backdrop::declare(graph, desc.extent)) else {
        return draw(
            graph.render("forward", [color.into(), (&mut depth).into()]),
            &[OPAQUE, BLENDED],
            None,
            None,
        );
    };
    let mut resolved_depth = graph.image("backdrop depth", ImageDesc::new(desc.extent, DEPTH));
    graph.reserve(&backdrop.sharp_backdrop);
    graph.reserve(&backdrop.blurred_backdrop);
    if contents.blended && desc.samples > 1 {
        graph.reserve(&resolved_depth);
    }
    let blended_behind_glass = |graph: &mut Graph<'g>,
                                backdrop: &mut GlassBindings<'g>,
                                depth: &mut Image<'g>| {
        let pass = graph.render("backdrop", [(&mut backdrop.sharp_backdrop).into(), depth.into()]);
        draw(pass, &[BLENDED], None, Some(Stage::Blended));
    };
    if contents.blended && !(is_seen(GLASS) && is_seen(BLENDED)) {
        // Nothing reads this, so it does not run. But its pipelines are ready for when it must.
        let mut unread = backdrop::declare(graph, desc.extent);
        blended_behind_glass(graph, &mut unread, &mut resolved_depth);
    }
    if !is_seen(GLASS) {
        return draw(
            graph.render("forward", [color.into(), (&mut depth).into()]),
            &[OPAQUE, BLENDED],
            None,
            None,
        );
    }
    draw(graph.render("forward", [color.into(), (&mut depth).into()]), &[OPAQUE], None, None);
    graph.resolve(color, &mut backdrop.sharp_backdrop);
    if is_seen(BLENDED) && desc.samples > 1 {
        graph.resolve(&depth, &mut resolved_depth);
        blended_behind_glass(graph, &mut backdrop, &mut resolved_depth);
    } else if is_seen(BLENDED) {
        blended_behind_glass(graph, &mut backdrop, &mut depth);
    }
    backdrop::blur(graph, &mut backdrop);
    draw(
        graph.render("transmission", [color.into(), (&mut depth).into()]),
        &[GLASS, BLENDED],
        Some(&backdrop),
        None,
    );
}

fn technique(class: GroupClass) -> Technique<ForwardVariant> {
    let material = class.material;
    let shading = match material.shading() {
        _ if class.uncolored => ForwardShading::Uncolored,
        unlit
        @ (ForwardShading::Unlit | ForwardShading::UnlitMask | ForwardShading::UnlitBlend) => unlit,
        _ if class.bare && material.maps == Maps::BaseColor => ForwardShading::Bare,
        _ if class.bare => ForwardShading::BareCore,
        lit => lit,
    };
    let technique = Technique::opaque(ForwardVariant { deformed: class.deformed, shading });
    Technique { blended: material.alpha_mode == AlphaMode::Blend, ..technique }
}
