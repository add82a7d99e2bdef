//! Depth, normals, ids and linear colour, against scenes whose every pixel can be worked out.

use fire_core::glam::{Affine3A, Quat, Vec2, Vec3, Vec4};
use fire_core::*;
use fire_tests::device::*;
use std::ops::Range;

/// The depth, normal and id in one pixel.
type Surface = (f32, Vec3, u32);

fn ask_for_all(view: &mut View) {
    (view.outputs.depth, view.outputs.normals, view.outputs.ids) = (true, true, true);
}

/// The first frame with all outputs, and with MSAA, which must not reach them.
fn render_all(content: &mut SceneContent) -> Picture {
    on_device(|rig| {
        ask_for_all(&mut rig.view);
        rig.view.samples = 4;
        rig.picture(content)
    })
}

/// Checks every pixel against `expected` at its centre, measured from the bottom left.
#[track_caller]
fn assert_surfaces(picture: &Picture, expected: impl Fn(Vec2) -> Option<Surface>) {
    let Extent { width, height } = picture.extent();
    let (depth, normals) = (picture.depth().unwrap(), picture.normals().unwrap());
    assert_eq!(depth.len(), (width * height) as usize);
    for (index, &id) in picture.ids().unwrap().iter().enumerate() {
        let (x, row) = (index as u32 % width, index as u32 / width);
        let at = Vec2::new(x as f32, (height - 1 - row) as f32) + 0.5;
        let (found, wanted) =
            ((depth[index], normals[index], id), expected(at).unwrap_or_default());
        let is_close =
            (found.0 - wanted.0).abs() <= 2e-4 * wanted.0 && found.1.abs_diff_eq(wanted.1, 2e-3);
        assert!(is_close && found.2 == wanted.2, "at {at}: found {found:?}, expected {wanted:?}");
    }
}

fn within(at: Vec2, x: Range<f32>, y: Range<f32>) -> bool {
    x.contains(&at.x) && y.contains(&at.y)
}

fn place_as(
    content: &mut SceneContent,
    id: u32,
    mesh: MeshData,
    material: Material,
    z: f32,
) -> NodeId {
    let node = place(content, mesh, material, z);
    content.scene.set_output_id(node, Some(id)).unwrap();
    node
}

fn with_normals(mut mesh: MeshData, normal: Vec3) -> MeshData {
    mesh.normals = vec![normal.normalize(); mesh.positions.len()];
    mesh
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_nearest_surface_at_each_centre_wins_and_edges_never_mix() {
    let mut content = SceneContent::new();
    let near = place_as(&mut content, u32::MAX, rectangle(8..20, 8..12), flat(RED), 0.0);
    content.scene.set_translation(near, Vec3::new(0.3, 0.7, 40.0)).unwrap();
    place_as(&mut content, 7, rectangle(4..16, 2..30), Material::default(), -20.0);
    let picture = render_all(&mut content);
    assert_surfaces(&picture, |at| match at {
        _ if within(at, 8.3..20.3, 8.7..12.7) => Some((60.0, Vec3::Z, u32::MAX)),
        _ => within(at, 4.0..16.0, 2.0..30.0).then_some((120.0, Vec3::Z, 7)),
    });
    let edge = picture.pixel(20, SIDE - 11).unwrap();
    assert!((1..255).contains(&edge[0]), "the colours do mix there: {edge:?}");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn perspective_depth_is_along_the_axis_at_any_scale_and_normals_are_in_world_space() {
    on_device(|rig| {
        for scale in [0.001, 1.0, 1000.0] {
            let mut content = SceneContent::new();
            let floor = place_as(&mut content, 1, backdrop(), flat(WHITE), 0.0);
            let lying = Transform {
                translation: Vec3::new(-16.0, 0.0, 16.0) * scale,
                rotation: Quat::from_rotation_arc(Vec3::Z, Vec3::Y),
                scale: Vec3::splat(scale),
            };
            content.scene.set_transform(floor, lying).unwrap();
            let eye = Vec3::new(1.0, 3.0, 1.0) * scale;
            let lens = Projection::perspective(2.0 * 0.5_f32.atan(), 0.01 * scale);
            rig.view.camera = Camera::look_at(eye, Vec3::ZERO, Vec3::Y, lens).unwrap();
            ask_for_all(&mut rig.view);
            let forward = -eye.normalize();
            let right = forward.cross(Vec3::Y).normalize();
            assert_surfaces(&rig.picture(&mut content), |at| {
                let slope = at / SIDE as f32 - 0.5;
                let ray = forward + slope.x * right + slope.y * right.cross(forward);
                Some((eye.y / -ray.y, Vec3::Y, 1))
            });
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn normals_survive_stretching_and_mirroring_and_face_the_side_that_is_seen() {
    let mut content = SceneContent::new();
    let mut two_sided = flat(WHITE);
    two_sided.double_sided = true;
    let placings = [
        (Vec3::ZERO, Vec3::new(2.0, 1.0, 1.0)),
        (Vec3::new(8.0, 10.0, 0.0), Vec3::new(-1.0, 1.0, 1.0)),
        (Vec3::new(0.0, 20.0, 0.0), Vec3::new(1.0, 1.0, -1.0)),
    ];
    for (translation, scale) in placings {
        let mesh = with_normals(rectangle(0..8, 0..8), Vec3::new(1.0, 0.0, 1.0));
        let node = place_as(&mut content, 1, mesh, two_sided.clone(), 0.0);
        content.scene.set_translation(node, translation).unwrap();
        content.scene.set_scale(node, scale).unwrap();
    }
    assert_surfaces(&render_all(&mut content), |at| {
        let x = match at {
            _ if within(at, 0.0..16.0, 0.0..8.0) => 0.5,
            _ if within(at, 0.0..8.0, 10.0..18.0) || within(at, 0.0..8.0, 20.0..28.0) => -1.0,
            _ => return None,
        };
        Some((100.0, Vec3::new(x, 0.0, 1.0).normalize(), 1))
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_skin_moves_depth_normals_and_ids() {
    let mut content = SceneContent::new();
    let mut mesh = with_normals(rectangle(0..20, 4..12), Vec3::Z);
    mesh.joint_sets = vec![JointSet::default()];
    (mesh.joint_sets[0].joints, mesh.joint_sets[0].weights) = (vec![[0; 4]; 4], vec![Vec4::X; 4]);
    let node = place_as(&mut content, 5, mesh, flat(WHITE), 0.0);
    let joint = content
        .scene
        .add_node(None, Transform::from_translation(Vec3::new(6.0, 10.0, 30.0)))
        .unwrap();
    // Its cosine is 0.8 and its sine 0.6.
    content.scene.set_rotation(joint, Quat::from_rotation_y(0.75_f32.atan())).unwrap();
    content.scene.set_output_id(joint, Some(9)).unwrap();
    let skin = Skin::new(vec![joint], [Affine3A::IDENTITY]).unwrap();
    content.scene.set_skin(node, Some(skin)).unwrap();
    assert_surfaces(&render_all(&mut content), |at| {
        let surface = (70.0 + 0.75 * (at.x - 6.0), Vec3::new(0.6, 0.0, 0.8), 5);
        within(at, 6.0..22.0, 14.0..22.0).then_some(surface)
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_morph_target_moves_depth_normals_and_ids() {
    let mut content = SceneContent::new();
    let mut mesh = with_normals(rectangle(0..8, 0..8), Vec3::Z);
    let mut target = MorphTarget::default();
    (target.positions, target.normals) = (vec![Vec3::new(20.0, 8.0, 40.0); 4], vec![Vec3::Y; 4]);
    mesh.morph_targets.push(target);
    let node = place_as(&mut content, 3, mesh, flat(WHITE), 0.0);
    content.scene.set_morph_weights(node, &[0.75]).unwrap();
    assert_surfaces(&render_all(&mut content), |at| {
        within(at, 15.0..23.0, 6.0..14.0).then_some((70.0, Vec3::new(0.0, 0.6, 0.8), 3))
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn masks_have_holes_and_blended_surfaces_count_from_half_alpha() {
    // The four stripes have an alpha of 0.1, 0.4, 0.6 and 1.
    let cases = [(AlphaMode::Opaque, 0.0), (AlphaMode::Mask, 8.0), (AlphaMode::Blend, 16.0)];
    on_device(|rig| {
        for ((alpha_mode, solid_from), is_lit) in
            cases.into_iter().flat_map(|it| [(it, false), (it, true)])
        {
            let mut content = SceneContent::new();
            let stripes = texture(4, &[26, 102, 153, 255].map(|alpha| [255, 255, 255, alpha]));
            let mut material = if is_lit { Material::default() } else { flat(WHITE) };
            material.set_texture(TextureSlot::BaseColor, Some(unfiltered(&mut content, stripes)));
            (material.alpha_mode, material.alpha_cutoff) = (alpha_mode, 0.3);
            place_as(&mut content, 2, backdrop(), material, 10.0);
            place_as(&mut content, 1, backdrop(), flat(BLUE), 0.0);
            ask_for_all(&mut rig.view);
            assert_surfaces(&rig.picture(&mut content), |at| {
                Some(if at.x > solid_from { (90.0, Vec3::Z, 2) } else { (100.0, Vec3::Z, 1) })
            });
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn glass_is_a_surface() {
    let mut content = SceneContent::new();
    let mut glass = Material::new(Vec4::ONE, 0.0, 0.0);
    glass.transmission = 1.0;
    place_as(&mut content, 2, rectangle(0..16, 0..SIDE), glass, 10.0);
    place_as(&mut content, 1, backdrop(), flat(BLUE), 0.0);
    assert_surfaces(&render_all(&mut content), |at| {
        Some(if at.x < 16.0 { (90.0, Vec3::Z, 2) } else { (100.0, Vec3::Z, 1) })
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn ids_pass_to_descendants_and_follow_each_change_in_both_draw_modes() {
    for mode in [DrawMode::Batched, DrawMode::PerDraw] {
        let mut content = SceneContent::new();
        let parent = place_as(&mut content, 4, rectangle(0..8, 0..SIDE), flat(WHITE), 0.0);
        let mut drawables: Vec<_> = content.scene.drawables(parent).unwrap().collect();
        let child =
            content.scene.add_node(parent, Transform::from_translation(Vec3::X * 16.0)).unwrap();
        content.scene.set_drawables(child, &drawables).unwrap();
        let second = content.assets.add_mesh(Mesh::new(rectangle(8..16, 0..SIDE)).unwrap());
        drawables.push(Drawable::new(second, drawables[0].material));
        content.scene.set_drawables(parent, &drawables).unwrap();
        on_device(|rig| {
            rig.renderer.set_draw_mode(mode);
            ask_for_all(&mut rig.view);
            let mut check = |content: &mut SceneContent, ids: [u32; 3]| {
                let id = |at: Vec2| ids.get(at.x as usize / 8).copied();
                assert_surfaces(&rig.picture(content), |at| Some((100.0, Vec3::Z, id(at)?)));
            };
            check(&mut content, [4, 4, 4]);
            content.scene.set_output_id(child, Some(70_000)).unwrap();
            check(&mut content, [4, 4, 70_000]);
            content.scene.set_output_id(parent, None).unwrap();
            check(&mut content, [0, 0, 70_000]);
            content.scene.remove_node(child).unwrap();
            let heir =
                content.scene.add_node(None, Transform::from_translation(Vec3::X * 16.0)).unwrap();
            content.scene.set_drawables(heir, &drawables[..1]).unwrap();
            check(&mut content, [0, 0, 0]);
        });
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_transparent_edge_keeps_its_colour_and_linear_colour_is_premultiplied_light() {
    let mut content = SceneContent::new();
    let node = place(&mut content, rectangle(8..16, 0..SIDE), flat([200, 100, 50, 255]), 0.0);
    content.scene.set_translation(node, Vec3::X * 0.5).unwrap();
    let light = Vec3::from([200, 100, 50].map(decode)).extend(1.0);
    on_device(|rig| {
        (rig.view.background, rig.view.samples) = (Background::Transparent, 4);
        (rig.view.tone_mapping, rig.view.outputs.linear_color) = (ToneMapping::Agx, true);
        let picture = rig.picture(&mut content);
        let [red, green, blue, _] = picture.pixel(12, 0).unwrap();
        assert_picture(&picture, 1, |x, _| match x {
            8 | 16 => [red, green, blue, 128],
            9..16 => [red, green, blue, 255],
            _ => [0; 4],
        });
        let linear = picture.linear_color().unwrap();
        for (x, share) in [(7, 0.0), (8, 0.5), (12, 1.0)] {
            assert!(linear[x].abs_diff_eq(light * share, 1e-3), "{} at {x}", linear[x]);
        }

        let (background, exposure) = (Vec3::new(0.1, 0.2, 0.3), 8.0);
        (rig.view.background, rig.view.exposure) = (Background::Color(background), exposure);
        rig.view.tone_mapping = ToneMapping::Neutral;
        let picture = rig.picture(&mut content);
        let linear = picture.linear_color().unwrap();
        for (x, share) in [(7, 0.0), (8, 0.5), (12, 1.0)] {
            let expected = background.lerp(light.truncate() * exposure, share).extend(1.0);
            assert!(linear[x].abs_diff_eq(expected, 1e-2), "{} at {x}", linear[x]);
        }
    });
}
