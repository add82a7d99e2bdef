//! Section planes and their caps.

use fire_core::glam::{Quat, Vec3, Vec4};
use fire_core::*;
use fire_tests::device::*;

fn solid(content: &mut SceneContent, mesh: MeshData, color: Pixel, at: Vec3, id: u32) -> NodeId {
    let node = place(content, mesh, flat(color), 0.0);
    content.scene.set_translation(node, at).unwrap();
    content.scene.set_output_id(node, Some(id)).unwrap();
    node
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_section_cuts_every_kind_of_surface_smoothly_and_spares_those_that_ask() {
    let mut lit = Material::new(Vec4::W, 0.0, 1.0);
    lit.emissive = Vec3::ONE;
    on_device(|rig| {
        (rig.view.samples, rig.view.environment_intensity, rig.view.outputs.ids) = (4, 0.0, true);
        rig.view.sections =
            vec![Section::new(Vec3::X * 20.5, Vec3::X), Section::new(Vec3::Y * 8.0, -Vec3::Y)];
        let modes = [(AlphaMode::Opaque, 1.0), (AlphaMode::Blend, 0.6), (AlphaMode::Add, 0.6)];
        for (mut material, (mode, share)) in
            [flat(WHITE), lit].iter().flat_map(|it| modes.map(|mode| (it.clone(), mode)))
        {
            (material.alpha_mode, material.base_color.w) = (mode, 0.6);
            let mut content = SceneContent::new();
            let node = place(&mut content, backdrop(), material, 0.0);
            content.scene.set_output_id(node, Some(7)).unwrap();
            let picture = rig.picture(&mut content);
            let covered = |x: u32, y| (20.5 - x as f32).clamp(0.0, 1.0) * f32::from(y >= 8);
            assert_picture(&picture, 2, |x, y| encode(Vec3::splat(share * covered(x, y))));
            let ids = [19, 21].map(|x| picture.ids().unwrap()[x] == 7);
            assert_eq!(ids, [mode != AlphaMode::Add, false]);

            content.scene.edit_appearance(node, |it| it.sectioned = false).unwrap();
            assert_picture(&rig.picture(&mut content), 2, |_, _| encode(Vec3::splat(share)));
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn solids_get_caps_with_their_own_colour_depth_and_id_and_open_surfaces_none() {
    let mut content = SceneContent::new();
    let cube = || MeshData::cuboid(Vec3::splat(8.0));
    solid(&mut content, cube(), RED, Vec3::new(4.0, 4.0, 0.0), 1);
    // It touches the first, and its two halves are drawables of their own.
    let halved = solid(&mut content, cube(), GREEN, Vec3::new(12.0, 4.0, 1.0), 2);
    let material = content.assets.add_material(flat(GREEN)).unwrap();
    let halves = [0..18, 18..36].map(|range| {
        let mut half = cube();
        half.indices = half.indices[range].to_vec();
        Drawable::new(content.assets.add_mesh(Mesh::new(half).unwrap()), material)
    });
    content.scene.set_drawables(halved, &halves).unwrap();
    let mirrored = solid(&mut content, cube(), BLUE, Vec3::new(24.0, 4.0, 0.0), 3);
    content.scene.set_scale(mirrored, Vec3::new(-1.0, 1.0, 1.0)).unwrap();
    solid(&mut content, MeshData::sphere(5.0, 12), RED, Vec3::new(8.0, 24.0, 0.0), 4);
    solid(&mut content, MeshData::cylinder(5.0, 8.0, 13), RED, Vec3::new(24.0, 24.0, 0.0), 5);
    solid(&mut content, backdrop(), WHITE, Vec3::Z * -20.0, 6);
    on_device(|rig| {
        rig.view.sections = vec![Section::new(Vec3::Z * 0.5, Vec3::Z)];
        (rig.view.outputs.ids, rig.view.outputs.depth, rig.view.outputs.normals) =
            (true, true, true);
        let places = [(7, 28), (8, 28), (24, 28), (8, 8), (24, 8), (18, 28)];
        let lens = Projection::perspective(2.0 * (16.0_f32 / 99.5).atan(), 1.0);
        let perspective = Camera::new(rig.view.camera.position(), Quat::IDENTITY, lens).unwrap();
        for (camera, samples) in [(rig.view.camera, 1), (perspective, 4)] {
            (rig.view.camera, rig.view.samples) = (camera, samples);
            let picture = rig.picture(&mut content);
            assert_eq!(
                places.map(|(x, y)| picture.pixel(x, y).unwrap()),
                [RED, GREEN, BLUE, RED, RED, WHITE]
            );
            let at = places.map(|(x, y)| (y * SIDE + x) as usize);
            assert_eq!(at.map(|at| picture.ids().unwrap()[at]), [1, 2, 3, 4, 5, 6]);
            for at in &at[..5] {
                assert!((picture.depth().unwrap()[*at] - 99.5).abs() < 0.01);
                assert!(picture.normals().unwrap()[*at].abs_diff_eq(Vec3::Z, 1e-3));
            }
        }
        rig.view.sections[0].cap = Cap::Color(Vec3::Y);
        rig.view.sections.push(Section::new(Vec3::X * 24.0, Vec3::X));
        let picture = rig.picture(&mut content);
        assert_eq!([22, 26].map(|x| picture.pixel(x, 28).unwrap()), [GREEN, BLACK]);
        content.scene.edit_appearance(halved, |it| it.opacity = 0.2).unwrap();
        assert_eq!(rig.picture(&mut content).pixel(12, 28), Some(WHITE));
        rig.view.sections[0].cap = Cap::None;
        assert_eq!(rig.picture(&mut content).pixel(4, 28), Some(WHITE));
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn what_is_cut_away_casts_no_shadow() {
    let mut content = SceneContent::new();
    place(&mut content, backdrop(), Material::new(Vec4::ONE, 0.0, 1.0), 0.0);
    place(&mut content, rectangle(20..32, 0..32), flat(RED), 12.0);
    on_device(|rig| {
        (rig.view.environment_intensity, rig.view.shadows) = (0.0, Some(Shadows::default()));
        rig.view.sun = Some(Sun::new(Vec3::new(1.0, 0.0, 1.0), 2.0));
        rig.view.sections = vec![Section::new(Vec3::X * 26.0, Vec3::X)];
        let picture = rig.picture(&mut content);
        assert_eq!([11, 17].map(|x| picture.pixel(x, 16).unwrap()[0] > 50), [false, true]);
    });
}
