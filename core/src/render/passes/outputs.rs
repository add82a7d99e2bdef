//! What a frame keeps besides its picture: depth, normals and ids, from a pass of their own with
//! one sample a pixel, and the scene's linear light.

use super::caps::cap_outputs;
use super::compute::ComputePath;
use super::objects::{Objects, Packets, SEEN, Technique};
use super::tone_map::background_light;
use super::{DEPTH, FrameInputs, HDR};
use crate::backend::{Format, ImageDesc};
use crate::render::device;
use crate::render::graph::Graph;
use crate::render::programs::{SurfaceOutputs, SurfaceOutputsVariant};
use crate::render::surfaces::{KeptImages, LightEncoding};
use crate::render::visibility::CAMERA;
use crate::render::{Background, ToneMapping, View};
use crate::{AlphaMode, Topology};
use glam::Vec3;

/// Where the scene's light must be kept, if the view asks for it.
pub(super) fn kept_light<'a>(
    view: &View,
    kept: &'a mut KeptImages,
) -> Option<&'a mut Option<device::Image>> {
    // The automatic curve takes unlit surfaces for background, and leaves nothing missing from that.
    let is_auto = view.tone_mapping == ToneMapping::Auto;
    let missing =
        if is_auto { Vec3::ZERO } else { view.background.color() - background_light(view) };
    kept.light_encoding =
        LightEncoding { missing, transparent: view.background == Background::Transparent };
    let is_wanted = view.outputs.linear_color && view.debug_view.is_none();
    kept.light.take_if(|_| !is_wanted);
    is_wanted.then_some(&mut kept.light)
}

/// All three are drawn if any is wanted, so that one set of pipelines serves every choice.
pub(super) fn surface_outputs<'g>(
    graph: &mut Graph<'g>,
    frame: &FrameInputs<'_>,
    objects: &Objects<'_, 'g>,
    compute: Option<&mut ComputePath<'_, 'g>>,
    kept: &mut KeptImages,
) {
    let wanted = frame.view.outputs;
    let outputs = [
        (wanted.depth, &mut kept.depth, "depth output", Format::R32Float),
        (wanted.normals, &mut kept.normals, "normal output", HDR),
        (wanted.ids, &mut kept.ids, "id output", Format::R32Uint),
    ];
    if !wanted.needs_surfaces() {
        return outputs.into_iter().for_each(|(_, kept, ..)| *kept = None);
    }
    let [mut depth, mut normals, mut ids] = outputs.map(|(is_wanted, kept, label, format)| {
        let desc = ImageDesc::new(frame.extent, format);
        kept.take_if(|_| !is_wanted);
        if is_wanted { graph.export(kept, label, desc) } else { graph.image(label, desc) }
    });
    let mut depth_test = graph.image("depth of outputs", ImageDesc::new(frame.extent, DEPTH));
    let (lens, table) =
        (frame.lens(), graph.import_buffer("ids", &frame.scene.tables.current().ids.buffer));
    if let Some(compute) = compute {
        compute.outputs(graph, &table, [&mut depth, &mut normals, &mut ids]);
        if compute.draws_everything() {
            return;
        }
        compute.depths(graph, "outputs", (&mut depth_test).into());
    }
    let program = SurfaceOutputs {
        ids: &table,
        objects: &objects.tables,
        forward: lens.axes.z_axis,
        parallel: (!lens.perspective).into(),
        view: CAMERA as u32,
    };
    let pass = graph
        .render("outputs", [&mut depth, &mut normals, &mut ids, &mut depth_test].map(Into::into));
    objects.draw(pass, program, Packets::of(&SEEN), |class| {
        let (thin, alpha_mode) = (class.topology != Topology::Triangles, class.material.alpha_mode);
        let cut = alpha_mode != AlphaMode::Opaque || class.faded || objects.are_sectioned();
        let variant = SurfaceOutputsVariant { deformed: class.deformed, thin, cut };
        (alpha_mode != AlphaMode::Add && objects.is_rasterized(class))
            .then(|| Technique::solid(variant, class))
    });
    cap_outputs(
        graph,
        frame,
        objects,
        &table,
        [&mut depth, &mut normals, &mut ids, &mut depth_test],
    );
}
