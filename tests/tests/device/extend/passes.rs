//! What a pass can do.

use fire_core::extend::*;
use fire_core::glam::{Mat3, Vec3, Vec4, vec3, vec4};
use fire_core::*;
use fire_tests::device::*;
use fire_tests::passes::{clock, every_call, programs::*};

const POINTS: [Point; 3] = [Point::AfterOpaque, Point::AfterScene, Point::AfterToneMapping];

#[test]
#[ignore = "needs a Vulkan device"]
fn each_call_sees_what_the_earlier_ones_wrote() {
    on_device(|rig| {
        let result = LastingBuffer::new(12);
        rig.view.passes.push(every_call(&result));
        for samples in [1, 4] {
            rig.view.samples = samples;
            let (picture, red) = (rig.picture(&mut SceneContent::new()), encode(Vec3::X / 2.0));
            assert_picture(&picture, 1, |x, y| if x < 8 && y < 4 { GREEN } else { red });
            assert_eq!(
                rig.renderer.read_buffer(&result).unwrap(),
                [[111; 4], [11; 4], [1; 4]].concat()
            );
            assert_eq!(rig.renderer.report(rig.target).unwrap().shader_faults(), []);
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn an_effect_that_returns_what_it_reads_changes_nothing() {
    let mut content = SceneContent::new();
    place(&mut content, rectangle(2..12, 2..30), flat([250, 240, 30, 255]), 0.0);
    place(&mut content, rectangle(8..30, 8..16), flat([0, 0, 255, 128]), 5.0);
    let ball =
        place(&mut content, MeshData::sphere(7.0, 12), Material::new(Vec4::ONE, 0.0, 0.9), 0.0);
    content.scene.set_translation(ball, vec3(22.0, 22.0, 0.0)).unwrap();
    let mut bright = Material::new(Vec4::ONE, 0.0, 0.9);
    bright.emissive = Vec3::splat(20.0);
    for (material, x) in [(bright, 17.3), (flat(WHITE), 26.3)] {
        let dot = place(&mut content, MeshData::sphere(3.0, 8), material, 0.0);
        content.scene.set_translation(dot, vec3(x, 4.0, 0.0)).unwrap();
    }
    on_device(|rig| {
        rig.view = View::new(rig.view.camera);
        (rig.view.shadows, rig.view.bloom) = (None, Some(Bloom::default()));
        for background in [rig.view.background.clone(), Background::Transparent] {
            (rig.view.background, rig.view.passes) = (background, Vec::new());
            let plain = rig.picture(&mut content);
            let passes = POINTS.map(|it| [Pass::effect(it, Keep), Pass::effect(it, KeepBySample)]);
            for pass in passes.into_iter().flatten() {
                rig.view.passes = vec![pass];
                assert_picture(&rig.picture(&mut content), 1, |x, y| {
                    plain.pixel(x, SIDE - 1 - y).unwrap()
                });
            }
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn each_point_comes_where_its_name_says() {
    let mut content = SceneContent::new();
    place(&mut content, backdrop(), flat(WHITE), 0.0);
    let mut veil = Material::unlit(vec4(1.0, 1.0, 1.0, 0.5));
    veil.alpha_mode = AlphaMode::Blend;
    place(&mut content, backdrop(), veil, 1.0);
    on_device(|rig| {
        rig.view.exposure = 2.0;
        // The light is 2 in both layers, and tone mapping cuts it off at 1.
        for (point, expected) in POINTS.into_iter().zip([1.0, 0.5, 0.25]) {
            rig.view.passes =
                vec![Pass::effect(point, Tint { color: Vec3::splat(0.25).extend(1.0) })];
            assert_picture(&rig.picture(&mut content), 1, |_, _| encode(Vec3::splat(expected)));
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn depth_is_linear_through_any_lens_and_gives_the_worlds_position() {
    let mut content = SceneContent::new();
    place(&mut content, rectangle(0..16, 0..SIDE), flat(WHITE), 36.0);
    on_device(|rig| {
        let fov_y = 2.0 * (16.0_f32 / 64.0).atan();
        let lenses = [
            Projection::perspective(fov_y, 0.1),
            Projection::Perspective { fov_y, near: 1.0, far: Some(90.0) },
        ];
        let others = lenses
            .map(|it| Camera::new(rig.view.camera.position(), glam::Quat::IDENTITY, it).unwrap());
        for (camera, point) in [rig.view.camera, others[0], others[1]].into_iter().zip(POINTS) {
            (rig.view.camera, rig.view.passes) = (camera, vec![Pass::effect(point, Measure)]);
            assert_picture(&rig.picture(&mut content), 1, |x, y| match x {
                ..16 => encode(vec3(64.0, y as f32 + 0.5, 0.0) / 128.0),
                _ => BLUE,
            });
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn draws_blend_and_are_hidden_by_the_scene_and_by_each_other() {
    let mut content = SceneContent::new();
    place(&mut content, rectangle(0..SIDE, 0..4), flat(RED), 10.0);
    let square = |x, z, color| Square { center: vec3(x, 4.0, z), radius: 4.0, color };
    let (green, half_blue) = (vec4(0.0, 1.0, 0.0, 1.0), vec4(0.0, 0.0, 1.0, 0.5));
    on_device(|rig| {
        rig.view.passes.push(Pass::new(Point::AfterScene, move |graph| {
            graph.draw(square(4.0, 5.0, green), Draw::quads(4));
            graph.draw(square(4.0, 0.0, Vec4::ONE), Draw::quads(1));
            graph.draw(square(12.0, 20.0, half_blue), Draw::quads(1).blending(Blending::Alpha));
            graph.draw(square(20.0, 20.0, half_blue), Draw::quads(1).blending(Blending::Additive));
            graph.draw(square(28.0, 0.0, Vec4::ONE), Draw::quads(1).on_top());
        }));
        for samples in [1, 4] {
            rig.view.samples = samples;
            assert_picture(&rig.picture(&mut content), 1, |x, y| {
                let under = if y < 4 { Vec3::X } else { Vec3::Y };
                let columns = [under, (under + Vec3::Z) / 2.0, under + Vec3::Z / 2.0, Vec3::ONE];
                if y < 8 { encode(columns[x as usize / 8]) } else { BLACK }
            });
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_lasting_image_starts_zeroed_and_keeps_what_is_drawn_and_a_texture_is_decoded() {
    let trail = LastingImage::new(Extent::new(SIDE, SIDE));
    let texture = PassTexture::color(texture(1, &[[200, 100, 50, 255]]));
    on_device(|rig| {
        rig.view.passes.push(Pass::new(Point::AfterScene, move |graph| {
            let square = Square {
                center: vec3(4.0, 4.0, 0.0),
                radius: 4.0,
                color: vec4(0.25, 0.0, 0.0, 1.0),
            };
            let add = Draw::quads(1).blending(Blending::Additive);
            let source =
                &graph.simulate(&trail, |graph, trail| graph.draw_into(square, add, trail));
            graph.effect(Show { source });
        }));
        for frames in [1.0, 2.0] {
            let red = encode(Vec3::X * frames / 4.0);
            assert_picture(&rig.picture(&mut SceneContent::new()), 1, |x, y| {
                if x.max(y) < 8 { red } else { BLACK }
            });
        }
        rig.view.passes = vec![Pass::new(Point::AfterScene, move |graph| {
            let source = &graph.texture(&texture);
            graph.effect(Show { source });
        })];
        assert_picture(&rig.picture(&mut SceneContent::new()), 1, |_, _| [200, 100, 50, 255]);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_simulation_steps_once_for_two_views_and_not_for_a_dropped_frame() {
    let (state, mut content) = (LastingBuffer::new(1), SceneContent::new());
    on_device(|rig| {
        rig.view.passes.push(clock(&state));
        let targets =
            [rig.target, rig.renderer.create_offscreen_target(Extent::new(8, 8)).unwrap()];
        for time in [10.0, 10.5, 12.0] {
            rig.view.time = time - 0.25;
            (0..STEPS_BEFORE_PRESENTING).for_each(|steps| rig.abandon_frame(&mut content, steps));
            rig.view.time = time;
            for target in targets {
                rig.target = target;
                rig.draw(&mut content);
            }
        }
        let turn = Mat3::from_cols(Vec3::ZERO, vec3(1.0, 2.0, 3.0), Vec3::ZERO);
        let expected =
            Clock { steps: 3, seconds: 2.0, last: vec3(12.0, 1.5, 2.0), turn, flags: [0, -1] };
        assert_eq!(rig.renderer.read_buffer(&state).unwrap(), [expected]);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn effects_and_ambient_occlusion_see_the_true_depth_of_a_node_on_top() {
    let (mut content, matte) = (SceneContent::new(), Material::new(Vec4::ONE, 0.0, 1.0));
    place(&mut content, backdrop(), matte.clone(), 33.0);
    let node = place(&mut content, rectangle(8..24, 8..24), matte, 36.0);
    on_device(|rig| {
        let (parallel, lens) = (rig.view.camera, Projection::perspective(0.49, 1.0));
        let perspective = Camera::new(parallel.position(), glam::Quat::IDENTITY, lens).unwrap();
        for (camera, samples) in [(parallel, 1), (perspective, 4)] {
            for measures in [true, false] {
                rig.view = View::new(camera);
                (rig.view.samples, rig.view.shadows, rig.view.sun) = (samples, None, None);
                rig.view.ambient_occlusion = Some(AmbientOcclusion::default());
                rig.view.passes.extend(measures.then(|| Pass::effect(Point::AfterScene, Measure)));
                let [plain, on_top] = [false, true].map(|on_top| {
                    content.scene.edit_appearance(node, |it| it.on_top = on_top).unwrap();
                    rig.picture(&mut content)
                });
                assert_ne!(plain.pixel(7, 16), plain.pixel(16, 16), "the node stands out");
                assert_picture(&on_top, 2, |x, y| plain.pixel(x, SIDE - 1 - y).unwrap());
            }
        }
    });
}
