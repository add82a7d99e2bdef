//! Debug views, which take the place of all shading and draw straight into the output.

use super::objects::{Objects, Packets, SEEN, Technique};
use super::resolve::{multisampled, resolve};
use super::transparency::{Phase, Shading, transparent_layers};
use super::{DEPTH, FrameInputs, HDR};
use crate::backend::{Blend, Extent, ImageDesc};
use crate::render::gpu_scene::{Maps, ShaderKey};
use crate::render::graph::{Graph, Image, RenderPass};
use crate::render::programs::{Debug, DebugMaps, DebugVariant, Edges, Slopes, SlopesVariant};
use crate::render::visibility::{CAMERA, List};
use crate::render::{DebugView, View};
use crate::{AlphaMode, Topology};
use fire_shaders::constants::debug as shown;
use glam::Vec4;

/// Above this, a wireframe's pixels are small enough to need no smoothing.
const MOST_SMOOTHED_PIXELS: u64 = 4 << 20;
/// The lines of [`DebugView::Wireframe`]: 0.86, 0.89 and 0.93 in sRGB.
const LINE: Vec4 = Vec4::new(0.710_566_5, 0.767_768_8, 0.848_088_2, 1.0);

struct Property<'a, 'g> {
    view: &'a View,
    objects: &'a Objects<'a, 'g>,
    shown: DebugView,
    /// Of the colour attachment.
    target: ImageDesc,
}

pub(super) fn debug_view<'g>(
    graph: &mut Graph<'g>,
    frame: &FrameInputs<'_>,
    objects: &Objects<'_, 'g>,
    shown: DebugView,
    output: &mut Image<'g>,
) {
    let mut samples = multisampled(graph, frame, output.desc());
    let color = samples.as_mut().unwrap_or(output);
    let mut property = Property { view: frame.view, objects, shown, target: color.desc() };
    graph.set_clear_value(
        color,
        frame.view.background.stored_as(property.target.format).extend(1.0).into(),
    );
    let mut depth = graph.image("depth", ImageDesc { format: DEPTH, ..color.desc() });
    property.draw(
        graph.render("debug", [color.into(), (&mut depth).into()]),
        Phase::Solid,
        Packets::of(&SEEN),
    );
    let has_layers = frame.scene.batches.kinds.iter().any(|kind| property.is_layer(kind.class));
    if has_layers && !frame.lists.packets(List::Transparent).is_empty() {
        transparent_layers(graph, frame, objects, &mut property, &mut depth, color);
    }
    if let Some(samples) = &samples {
        resolve(graph, samples, output);
    }
    if shown == DebugView::Wireframe {
        edges(graph, objects, LINE, output);
    }
}

impl<'g> Shading<'g> for Property<'_, 'g> {
    fn is_layer(&self, class: ShaderKey) -> bool {
        class.is_blended() && !matches!(self.shown, DebugView::Wireframe | DebugView::Alpha)
    }

    fn draw(&self, pass: RenderPass<'_, 'g>, phase: Phase, packets: Packets<'_, 'g>) {
        let program = Debug {
            objects: &self.objects.tables,
            parallel_view: self.view.parallel_view(),
            view: CAMERA as u32,
            phase: phase as u32,
            samples: self.target.samples.min(u32::BITS),
            shown: number_of(self.shown),
            encode_srgb: (!self.target.format.is_srgb()).into(),
        };
        self.objects.draw(pass, program, packets, |class| {
            let maps = match class.material.maps {
                Maps::BaseColor => DebugMaps::BaseColor,
                Maps::Core => DebugMaps::Core,
                Maps::Few => DebugMaps::Few,
                Maps::FewWide => DebugMaps::Wide,
                Maps::Shared => DebugMaps::Shared,
                Maps::All => DebugMaps::All,
            };
            let variant = DebugVariant {
                deformed: class.deformed,
                thin: class.topology != Topology::Triangles,
                maps,
            };
            let is_never_solid = class.faded || class.material.alpha_mode == AlphaMode::Add;
            let is_drawn = match phase {
                Phase::Solid => !(self.is_layer(class) && is_never_solid),
                _ => self.is_layer(class),
            };
            let mut technique = is_drawn.then(|| phase.technique(variant, class))?;
            technique.second_uv_set = match self.shown {
                DebugView::Uv0 => Some(0),
                DebugView::Uv1 => Some(1),
                _ => None,
            };
            Some(technique)
        });
    }
}

/// What `debug.wesl` knows the view by.
fn number_of(view: DebugView) -> u32 {
    match view {
        DebugView::Normals => shown::NORMALS,
        DebugView::BaseColor => shown::BASE_COLOR,
        DebugView::Roughness => shown::ROUGHNESS,
        DebugView::Wireframe => shown::WIREFRAME,
        DebugView::GeometryNormals => shown::GEOMETRY_NORMALS,
        DebugView::NormalMap => shown::NORMAL_MAP,
        DebugView::Tangents => shown::TANGENTS,
        DebugView::Bitangents => shown::BITANGENTS,
        DebugView::Alpha => shown::ALPHA,
        DebugView::Metallic => shown::METALLIC,
        DebugView::Occlusion => shown::OCCLUSION,
        DebugView::Emission => shown::EMISSION,
        DebugView::Specular => shown::SPECULAR,
        DebugView::SpecularColor => shown::SPECULAR_COLOR,
        DebugView::Clearcoat => shown::CLEARCOAT,
        DebugView::ClearcoatRoughness => shown::CLEARCOAT_ROUGHNESS,
        DebugView::ClearcoatNormals => shown::CLEARCOAT_NORMALS,
        DebugView::SheenColor => shown::SHEEN_COLOR,
        DebugView::SheenRoughness => shown::SHEEN_ROUGHNESS,
        DebugView::Transmission => shown::TRANSMISSION,
        DebugView::Thickness => shown::THICKNESS,
        DebugView::DiffuseTransmission => shown::DIFFUSE_TRANSMISSION,
        DebugView::DiffuseTransmissionColor => shown::DIFFUSE_TRANSMISSION_COLOR,
        DebugView::Iridescence => shown::IRIDESCENCE,
        DebugView::IridescenceThickness => shown::IRIDESCENCE_THICKNESS,
        DebugView::Anisotropy => shown::ANISOTROPY,
        DebugView::AnisotropyDirection => shown::ANISOTROPY_DIRECTION,
        DebugView::VertexColors => shown::VERTEX_COLORS,
        DebugView::Uv0 | DebugView::Uv1 => shown::COORDINATES,
    }
}

/// Drawing triangles as lines is an optional feature. Instead each is filled with values that no
/// neighbour shares, and a line is drawn wherever those change.
pub(super) fn edges<'g>(
    graph: &mut Graph<'g>,
    objects: &Objects<'_, 'g>,
    color: Vec4,
    output: &mut Image<'g>,
) {
    let Extent { width, height } = output.extent();
    let smoothed = u64::from(width) * u64::from(height) <= MOST_SMOOTHED_PIXELS
        && 2 * width.max(height) <= graph.device().max_image_side;
    let scale = 1 + u32::from(smoothed);
    let extent = Extent::new(scale * width, scale * height);
    let mut slopes = graph.image("slopes", ImageDesc::new(extent, HDR));
    let mut depth = graph.image("slope depth", ImageDesc::new(extent, DEPTH));
    let pass = graph.render("slopes", [(&mut slopes).into(), (&mut depth).into()]);
    objects.draw(
        pass,
        Slopes { objects: &objects.tables, view: CAMERA as u32 },
        Packets::of(&SEEN),
        |class| {
            (class.topology == Topology::Triangles)
                .then_some(Technique::solid(SlopesVariant { deformed: class.deformed }, class))
        },
    );
    let edges = Edges {
        slopes: &slopes,
        color: color.clamp(Vec4::ZERO, Vec4::ONE),
        scale: scale as i32,
        encode_srgb: (!output.desc().format.is_srgb()).into(),
    };
    graph.blend_fullscreen("edges", edges, output, Blend::Premultiplied);
}
