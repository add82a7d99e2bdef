//! The faces that close solids where a section cuts them. `cap.wesl` says how they are found.

use super::objects::{Objects, Packets, SEEN, Technique};
use super::triangle::draw_triangle;
use super::{FrameInputs, HDR};
use crate::backend::{Blend, DepthMode, Format, ImageDesc};
use crate::render::Background;
use crate::render::graph::{Buffer, Graph, Image, Raster};
use crate::render::programs::{self, CapCrossings, CapCrossingsVariant, CapOutputs};
use crate::render::programs::{CapOutputsVariant, CapVariant};
use crate::render::visibility::CAMERA;
use crate::{Cap, Section, Topology};
use fire_shaders::constants::cap::SOLID;
use glam::{DVec4, Vec3, Vec4};

/// One section's plane, as the camera sees it.
struct Plane {
    index: u32,
    section: Section,
    /// As `cap.wesl` has them.
    to_plane: [Vec4; 3],
    depth: Vec3,
}

/// Fills in the constants that all programs of `cap.wesl` share.
macro_rules! program {
    ($($name:ident)::+ { $($field:ident: $value:expr),* }, $frame:expr, $plane:expr, $target:expr, $alpha:expr) => {{
        let (normal, forward) = ($plane.section.normal.normalize(), $frame.lens().axes.z_axis);
        $($name)::+ {
            $($field: $value,)*
            to_plane: $plane.to_plane,
            depth: $plane.depth,
            view: CAMERA as u32,
            normal,
            plane: $plane.index,
            forward,
            samples: $target.samples.min(u32::BITS),
            shade: $frame.view.exposure * (0.6 + 0.4 * normal.dot(forward).abs()),
            alpha: $alpha,
            hatching: $plane.section.hatching.unwrap_or(0.0),
            encode_srgb: ($target.format != HDR && !$target.format.is_srgb()).into(),
        }
    }};
}

/// Draws the caps into the picture, as unlit surfaces that store `alpha`.
pub(super) fn caps<'g>(
    graph: &mut Graph<'g>,
    frame: &FrameInputs<'_>,
    objects: &Objects<'_, 'g>,
    alpha: f32,
    (color, depth): (&mut Image<'g>, &mut Image<'g>),
) {
    let (scene, assets, target) = (frame.draws.scene(), frame.draws.assets(), color.desc());
    for plane in planes(frame) {
        let sums = crossings(graph, frame, objects, &plane, target, |owner| {
            let material =
                scene.drawables[owner as usize].and_then(|it| assets.material(it.material).ok());
            let own = material.map_or(Vec3::ONE, |it| it.base_color.truncate());
            let color = match plane.section.cap {
                Cap::Color(color) => color,
                _ => own * scene.appearances.of(owner).tint,
            };
            let bytes =
                (255.0 * Background::Color(color).stored_as(Format::Rgba8Unorm)).round().as_uvec3();
            bytes.x | bytes.y << 8 | bytes.z << 16
        });
        let program = program!(
            programs::Cap { objects: &objects.tables, sums: Some(&sums), sum_samples: Some(&sums) },
            frame,
            plane,
            target,
            alpha
        );
        let key = CapVariant { multisampled: target.samples > 1 };
        draw_triangle(graph, "caps", [color, depth], (program, key), solid(), target.extent.into());
    }
}

/// Draws them into the depth, normals and ids, and the last attachment, which tests depth.
pub(super) fn cap_outputs<'g>(
    graph: &mut Graph<'g>,
    frame: &FrameInputs<'_>,
    objects: &Objects<'_, 'g>,
    ids: &Buffer<'g>,
    mut outputs: [&mut Image<'g>; 4],
) {
    let target = outputs[0].desc();
    for plane in planes(frame) {
        let sums = crossings(graph, frame, objects, &plane, target, |owner| owner % SOLID);
        let program = program!(
            CapOutputs { objects: &objects.tables, sums: &sums, ids: ids },
            frame,
            plane,
            target,
            1.0
        );
        let (images, program) =
            (outputs.each_mut().map(|it| &mut **it), (program, CapOutputsVariant {}));
        draw_triangle(graph, "outputs", images, program, solid(), target.extent.into());
    }
}

fn solid() -> Raster {
    Raster { depth: DepthMode::TestAndWrite, ..Raster::default() }
}

/// The planes with caps whose cut side the camera looks at.
fn planes<'a>(frame: &FrameInputs<'a>) -> impl Iterator<Item = Plane> + use<'a> {
    let (camera, lens) = (&frame.views[CAMERA], frame.lens());
    (0..).zip(&frame.view.sections).filter_map(move |(index, &section)| {
        let is_seen = match lens.perspective {
            true => section.removes(lens.eye),
            false => section.normal.dot(lens.axes.z_axis) < 0.0,
        };
        let from_clip = camera.projection.as_dmat4().inverse();
        let in_clip = from_clip.transpose() * section.plane_from(camera.eye).as_dvec4();
        let depth = -in_clip.truncate().with_z(in_clip.w) / in_clip.z;
        let columns = [(DVec4::X, depth.x), (DVec4::Y, depth.y), (DVec4::W, depth.z)];
        let to_plane = columns.map(|(axis, depth)| (from_clip * axis.with_z(depth)).as_vec4());
        let (depth, is_capped) = (depth.as_vec3(), section.cap != Cap::None);
        (is_capped && is_seen && depth.is_finite()).then_some(Plane {
            index,
            section,
            to_plane,
            depth,
        })
    })
}

/// At each sample, the sum of three bytes from `value` over the solids that hold the plane there,
/// and their number. `value` gets the index of a solid's node.
fn crossings<'g>(
    graph: &mut Graph<'g>,
    frame: &FrameInputs<'_>,
    objects: &Objects<'_, 'g>,
    plane: &Plane,
    target: ImageDesc,
    value: impl Fn(u32) -> u32,
) -> Image<'g> {
    let (scene, solids) = (frame.draws.scene(), &frame.scene.solids.by_node);
    let values = graph.upload("the values of solids", solids.len(), |values: &mut [u32]| {
        for ((node_index, stored), &is_solid) in (0..).zip(values).zip(solids) {
            let is_cut = scene.appearances.of(node_index).is_capped();
            *stored = if is_solid && is_cut { SOLID | value(scene.owner(node_index)) } else { 0 };
        }
    });
    let mut sums = graph.image(
        "solids at a section",
        ImageDesc { samples: target.samples, ..ImageDesc::new(target.extent, HDR) },
    );
    let program = program!(
        CapCrossings { objects: &objects.tables, values: &values },
        frame,
        plane,
        target,
        1.0
    );
    objects.draw(
        graph.render("caps", [(&mut sums).into()]),
        program,
        Packets::of(&SEEN),
        |class| {
            let variant = CapCrossingsVariant { deformed: class.deformed };
            let mut technique = Technique::new(variant, Blend::Add, DepthMode::Ignore);
            technique.culls = false;
            (class.topology == Topology::Triangles).then_some(technique)
        },
    );
    sums
}
