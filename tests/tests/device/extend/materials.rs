//! A user's material, against the same picture made without one.

use fire_core::extend::{ShaderFault, ShaderFile, ShaderTexture};
use fire_core::glam::{Affine3A, Quat, Vec3, Vec4, vec3, vec4};
use fire_core::*;
use fire_tests::device::*;
use fire_tests::materials::{Paint, idle};

type Edit = fn(&mut View);

fn matte() -> Material {
    Material::new(vec4(0.8, 0.5, 0.2, 1.0), 0.0, 0.6)
}

fn with_alpha(mode: AlphaMode, alpha: f32) -> Material {
    let mut material = matte();
    (material.alpha_mode, material.base_color.w) = (mode, alpha);
    material
}

/// A wall that takes the shadow, and in front of it a node with this mesh and material.
fn before_wall(mesh: MeshData, material: impl FnOnce(Paint) -> Material) -> (SceneContent, NodeId) {
    let mut content = SceneContent::new();
    place(&mut content, backdrop(), Material::new(Vec4::ONE, 0.0, 1.0), -20.0);
    let material = material(idle(&mut content));
    let node = place(&mut content, mesh, material, 0.0);
    (content, node)
}

fn sunlit(rig: &mut Rig) {
    rig.view = View::new(rig.view.camera);
    rig.view.samples = 1;
    rig.view.transparent_layers = 2;
    rig.view.sun.iter_mut().for_each(|sun| sun.direction = vec3(0.3, 0.2, 1.0));
    rig.view.shadows.iter_mut().for_each(|shadows| shadows.resolution = 512);
    (rig.view.outputs.depth, rig.view.outputs.normals, rig.view.outputs.ids) = (true, true, true);
}

/// Bounds differ, and with them the shadow maps' texels, so a shadow's edge may.
#[track_caller]
fn assert_alike(found: &Picture, expected: &Picture, what: &str) {
    let channels = found.rgba8().iter().zip(expected.rgba8());
    let off = channels.filter(|(a, b)| a.abs_diff(**b) > 12).count();
    assert!(off <= 12, "{what}: {off} channels differ");
    assert_eq!(found.ids(), expected.ids(), "{what}");
    let depths = found.depth().into_iter().flatten().zip(expected.depth().into_iter().flatten());
    assert!(depths.into_iter().all(|(a, b)| a == b || (a - b).abs() < 0.01), "{what}: depths");
    let normals =
        found.normals().into_iter().flatten().zip(expected.normals().into_iter().flatten());
    assert!(normals.into_iter().all(|(a, b)| a.abs_diff_eq(*b, 0.01)), "{what}: normals");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn every_pass_sees_a_displacement_from_outside_the_view() {
    let (mut glass, mut coated) = (matte(), matte());
    (glass.transmission, coated.clearcoat) = (1.0, 1.0);
    let cases: [(&str, Material, Edit); 9] = [
        ("opaque", matte(), |view| view.ambient_occlusion = Some(AmbientOcclusion::default())),
        ("unlit", flat(RED), |_| {}),
        ("masked", with_alpha(AlphaMode::Mask, 1.0), |_| {}),
        ("blended", with_alpha(AlphaMode::Blend, 0.7), |view| view.samples = 4),
        ("glass", glass, |_| {}),
        ("coated", coated, |_| {}),
        ("cut", matte(), |view| view.sections.push(Section::new(Vec3::Z * 2.0, Vec3::Z))),
        ("normals", matte(), |view| view.debug_view = Some(DebugView::Normals)),
        ("wireframe", matte(), |view| view.debug_view = Some(DebugView::Wireframe)),
    ];
    let (start, end) = (vec3(-30.0, 18.0, 0.0), vec3(18.0, 18.0, 0.0));
    on_device(|rig| {
        for (name, material, edit) in cases {
            sunlit(rig);
            edit(&mut rig.view);
            rig.view.time = 2.0;
            let mut picture = |at, material: &dyn Fn(Paint) -> Material| {
                let (mut content, node) =
                    before_wall(MeshData::cuboid(Vec3::splat(10.0)), material);
                content.scene.set_translation(node, at).unwrap();
                let data = Some(vec4(10.0, 0.0, 0.0, 0.0));
                content
                    .scene
                    .edit_appearance(node, |it| (it.data, it.outline) = (data, Some(Vec3::Y)))
                    .unwrap();
                rig.picture(&mut content)
            };
            let (shift, velocity) = (Vec3::X * 30.0, Vec3::X * 4.0);
            let displaced = picture(start, &|idle| {
                material.clone().with_shader(Paint {
                    shift,
                    velocity,
                    max_displacement: 48.0,
                    ..idle
                })
            });
            assert_alike(&displaced, &picture(end, &|_| material.clone()), name);
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn normals_turn_with_the_surface() {
    let mut sheet = rectangle(4..20, 4..20);
    sheet.normals = vec![Vec3::Z; 4];
    let mut sloped = sheet.clone();
    sloped.positions.iter_mut().for_each(|it| it.z = 0.5 * it.x);
    sloped.normals = vec![vec3(-0.5, 0.0, 1.0).normalize(); 4];
    on_device(|rig| {
        sunlit(rig);
        let shaded =
            |idle| matte().with_shader(Paint { slope: 0.5, max_displacement: 11.0, ..idle });
        let found = rig.picture(&mut before_wall(sheet, shaded).0);
        assert_alike(&found, &rig.picture(&mut before_wall(sloped, |_| matte()).0), "sloped");
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_surface_sets_the_shading_and_its_alpha_cuts_shadows_and_outputs_too() {
    let mut expected = Material::new(vec4(0.4, 0.5, 0.1, 1.0), 0.0, 0.3);
    expected.emissive = vec3(0.1, 0.0, 0.25);
    on_device(|rig| {
        sunlit(rig);
        for (mode, alpha) in [(AlphaMode::Mask, 1.0), (AlphaMode::Blend, 0.75)] {
            let (mut content, node) = before_wall(rectangle(4..28, 8..24), |idle| {
                let (color, glow) = (vec4(0.5, 1.0, 0.5, alpha), vec3(0.1, 0.0, 0.0));
                with_alpha(mode, 1.0).with_shader(Paint {
                    color,
                    glow,
                    roughness: -0.3,
                    edge: 16.0,
                    max_displacement: 0.0,
                    ..idle
                })
            });
            content.scene.edit_appearance(node, |it| it.data = Some(Vec4::W * 0.25)).unwrap();
            (expected.alpha_mode, expected.base_color.w) = (mode, alpha);
            let plain =
                rig.picture(&mut before_wall(rectangle(16..28, 8..24), |_| expected.clone()).0);
            assert_alike(&rig.picture(&mut content), &plain, &format!("{mode:?}"));
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn both_functions_read_textures_and_new_parameters_show() {
    let mut content = SceneContent::new();
    let mut paint = idle(&mut content);
    let [heights, pattern] = [&[WHITE][..], &[[200, 0, 0, 255], BLUE]]
        .map(|it| content.assets.add_texture(texture(it.len() as u32, it)));
    (paint.heights, paint.pattern) = (ShaderTexture::data(heights), ShaderTexture::color(pattern));
    let node = place(&mut content, rectangle(0..16, 0..8), flat(WHITE).with_shader(paint), 0.0);
    place(&mut content, rectangle(0..SIDE, 0..4), flat(GREEN), 7.0);
    place(&mut content, rectangle(0..SIDE, 0..2), flat(WHITE), 9.0);
    let material = content.scene.drawables(node).unwrap().next().unwrap().material;
    on_device(|rig| {
        for x in [0, 8] {
            paint.shift.x = x as f32;
            content.assets.replace_material(material, flat(WHITE).with_shader(paint)).unwrap();
            let shown = [
                (0..SIDE, 0..4, GREEN),
                (x..x + 8, 0..8, [200, 0, 0, 255]),
                (x + 8..x + 16, 0..8, BLUE),
                (0..SIDE, 0..2, WHITE),
            ];
            assert_rectangles(&rig.picture(&mut content), &shown);
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn skinned_meshes_and_wide_lines_are_displaced_in_their_nodes_space() {
    let mut skinned = rectangle(0..4, 0..8);
    skinned.joint_sets = vec![JointSet::default()];
    (skinned.joint_sets[0].joints, skinned.joint_sets[0].weights) =
        (vec![[0; 4]; 4], vec![Vec4::X; 4]);
    let mut line = MeshData::new(vec![vec3(2.0, 26.0, 0.0), vec3(20.0, 26.0, 0.0)], Vec::new());
    (line.topology, line.width) = (Topology::Lines, Some(4.0));
    on_device(|rig| {
        let mut picture = |shift: Vec3, by_shader: bool| {
            let mut content = SceneContent::new();
            let paint = Paint { shift, ..idle(&mut content) };
            let material = if by_shader { flat(RED).with_shader(paint) } else { flat(RED) };
            let moved = if by_shader { Vec3::ZERO } else { shift };
            let [node, stroke] =
                [&skinned, &line].map(|it| place(&mut content, it.clone(), material.clone(), 0.0));
            content.scene.set_translation(stroke, moved).unwrap();
            // The joint is turned and out of view, and the node doubles the displacement.
            content.scene.set_scale(node, Vec3::splat(2.0)).unwrap();
            let joint = content
                .scene
                .add_node(None, Transform::from_translation(vec3(-2.0, 4.0, 0.0) + 2.0 * moved))
                .unwrap();
            content
                .scene
                .set_rotation(joint, Quat::from_rotation_z(std::f32::consts::FRAC_PI_2))
                .unwrap();
            let skin = Skin::new(vec![joint], vec![Affine3A::IDENTITY]).unwrap();
            content.scene.set_skin(node, Some(skin)).unwrap();
            rig.picture(&mut content)
        };
        let (found, expected) =
            (picture(vec3(8.0, 1.0, 0.0), true), picture(vec3(8.0, 1.0, 0.0), false));
        assert_eq!([expected.pixel(8, 24), expected.pixel(20, 4)], [Some(RED); 2]);
        assert_picture(&found, 0, |x, y| expected.pixel(x, SIDE - 1 - y).unwrap());
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn wild_displacements_colors_and_loops_do_no_harm() {
    on_device(|rig| {
        let mut picture = |edit: &dyn Fn(&mut Paint)| {
            let mut content = SceneContent::new();
            let mut paint = Paint { max_displacement: 8.0, ..idle(&mut content) };
            edit(&mut paint);
            place(&mut content, rectangle(0..8, 0..8), flat(WHITE).with_shader(paint), 0.0);
            let picture = rig.picture(&mut content);
            (picture, rig.renderer.report(rig.target).unwrap().shader_faults().to_vec())
        };
        for (x, end) in [(9.0, 8), (1e38, 8), (f32::INFINITY, 0), (f32::NAN, 0)] {
            assert_rectangles(&picture(&|it| it.shift.x = x).0, &[(end..end + 8, 0..8, WHITE)]);
        }
        let (found, faults) =
            picture(&|it| it.color = vec4(f32::NAN, f32::INFINITY, -1.0, f32::NAN));
        assert_rectangles(&found, &[(0..8, 0..8, GREEN)]);
        assert_eq!(faults, []);
        let (found, faults) = picture(&|it| it.turns = 1);
        assert_rectangles(&found, &[(0..8, 0..8, WHITE)]);
        let is_named =
            matches!(faults[..], [ShaderFault::LoopBudget { file: "paint.wesl", line: 31, .. }]);
        assert!(is_named, "{faults:?}");
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn either_function_works_alone_and_a_reload_shows_in_the_next_frame() {
    let folder = tempfile::TempDir::new().unwrap();
    let write = |function: &str| {
        let text =
            format!("import fire::v1::{{Surface, Vertex}}; var<uniform> amount: f32; {function}");
        std::fs::write(folder.path().join("a.wesl"), text).unwrap();
    };
    write("fn vertex(v: Vertex) -> Vertex { var o = v; o.position.y += amount; return o; }");
    let (file, mut content) =
        (ShaderFile::load(folder.path().join("a.wesl")).unwrap(), SceneContent::new());
    let mut material = textured(unfiltered(&mut content, texture(2, &[WHITE, [0; 4]])));
    material.alpha_mode = AlphaMode::Mask;
    let shader = file.material().parameter("amount", 8.0_f32).max_displacement(8.0);
    place(&mut content, rectangle(0..16, 0..8), material.with_shader(shader), 0.0);
    on_device(|rig| {
        assert_rectangles(&rig.picture(&mut content), &[(0..8, 8..16, WHITE)]);
        let surface =
            "fn surface(s: Surface) -> Surface { var o = s; o.base_color.b = 0.0; return o; }";
        write(surface);
        assert_eq!(file.reload(), Ok(true));
        assert_rectangles(&rig.picture(&mut content), &[(0..8, 0..8, [255, 255, 0, 255])]);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn each_call_of_vertex_has_the_whole_loop_budget() {
    let folder = tempfile::TempDir::new().unwrap();
    let text = "import fire::v1::Vertex; var<uniform> turns: u32;
        fn vertex(v: Vertex) -> Vertex {
            var o = v;
            for (var i = 0u; i < turns; i++) { o.position.y += 1.0 / 512.0; }
            return o;
        }";
    std::fs::write(folder.path().join("a.wesl"), text).unwrap();
    let file = ShaderFile::load(folder.path().join("a.wesl")).unwrap();
    // With normals, `vertex` is called three times.
    let mut sheet = rectangle(0..8, 0..8);
    sheet.normals = vec![Vec3::Z; 4];
    on_device(|rig| {
        for (turns, y, fault_count) in [(3072_u32, 6, 0), (5120, 8, 1)] {
            let mut content = SceneContent::new();
            let shader = file.material().parameter("turns", turns).max_displacement(16.0);
            let node = place(&mut content, sheet.clone(), matte().with_shader(shader), 0.0);
            content.scene.set_output_id(node, Some(1)).unwrap();
            rig.view.outputs.ids = true;
            let picture = rig.picture(&mut content);
            let ids = picture.ids().unwrap();
            let is_drawn = |y: u32| ids[((SIDE - 1 - y) * SIDE) as usize] == 1;
            assert_eq!([y - 1, y, y + 7, y + 8].map(is_drawn), [false, true, true, false]);
            assert_eq!(rig.renderer.report(rig.target).unwrap().shader_faults().len(), fault_count);
        }
    });
}
