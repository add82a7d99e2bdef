//! Batches of views, against each view drawn alone by the rasteriser.

use fire_backend_vulkan::{Vulkan, VulkanConfig};
use fire_core::glam::{Quat, Vec2, Vec3, Vec4, vec3, vec4};
use fire_core::*;
use fire_tests::content::checker;
use fire_tests::device::*;

const EXTENT: Extent = Extent::new(61, 47);
const PIXELS: usize = (EXTENT.width * EXTENT.height) as usize;

struct Bench {
    rig: Rig,
    target: TargetId<Vulkan>,
    content: SceneContent,
}

/// One picture's colours, depths, normals and ids.
type Shot = (Vec<u8>, Vec<f32>, Vec<Vec3>, Vec<u32>);

/// Runs `test` on a floor, if the device can draw batches. One that cannot must say so.
fn on_bench(test: impl FnOnce(&mut Bench)) {
    validated(|device: &VulkanConfig| {
        let mut config = RendererConfig::default();
        config.compute_path = When::Never;
        let mut rig = Rig::new(device, config);
        rig.renderer.resize(rig.target, EXTENT).unwrap();
        let info = rig.renderer.info().device.clone();
        match rig.renderer.create_batch_target(EXTENT) {
            Err(Error::Device(DeviceError::Unsupported(_))) => {
                assert!(!(info.bindless && info.wide_atomics))
            }
            target => {
                let mut bench =
                    Bench { rig, target: target.unwrap(), content: SceneContent::new() };
                let grey = Material::new(vec4(0.6, 0.6, 0.6, 1.0), 0.0, 0.8);
                bench.add(None, MeshData::plane(Vec2::splat(6.0)), grey, Vec3::NEG_Y);
                test(&mut bench);
            }
        }
    });
}

impl Bench {
    fn add(
        &mut self,
        parent: Option<NodeId>,
        shape: MeshData,
        material: Material,
        at: Vec3,
    ) -> NodeId {
        let SceneContent { assets, scene, .. } = &mut self.content;
        let mesh = assets.add_mesh(Mesh::new(shape).unwrap());
        let drawable = Drawable::new(mesh, assets.add_material(material).unwrap());
        let node = scene.add_node(parent, Transform::from_translation(at)).unwrap();
        scene.set_drawables(node, &[drawable]).unwrap();
        scene.set_output_id(node, Some(scene.node_count() as u32)).unwrap();
        node
    }

    /// A stretched, textured box that carries a ball, which carries a rod that is no body.
    fn add_bodies(&mut self) -> Vec<NodeId> {
        let mut painted = Material::new(Vec4::ONE, 0.0, 0.5);
        let binding = TextureBinding::new(self.content.assets.add_texture(checker(4)));
        painted.set_texture(TextureSlot::BaseColor, Some(binding));
        let block = self.add(None, MeshData::cuboid(Vec3::splat(0.4)), painted, Vec3::X);
        self.content.scene.set_scale(block, Vec3::splat(2.0)).unwrap();
        let gold = Material::new(vec4(1.0, 0.7, 0.3, 1.0), 1.0, 0.4);
        let ball = self.add(Some(block), MeshData::sphere(0.2, 16), gold, Vec3::Y * 0.5);
        let rod = Material::unlit(vec4(0.1, 0.8, 0.2, 1.0));
        self.add(Some(ball), MeshData::cylinder(0.05, 0.6, 8), rod, Vec3::Z * 0.3);
        vec![ball, block]
    }

    fn draw(&mut self, batch: &ViewBatch) -> Vec<Shot> {
        let Rig { renderer, arena, .. } = &mut self.rig;
        renderer.draw_batch(self.target, &arena.freeze(&mut self.content), batch).unwrap();
        let ticket = renderer.request_pictures(self.target).unwrap();
        let all = renderer.wait_pictures(&ticket).unwrap();
        let shot = |index: usize| {
            let pixels = index * PIXELS..(index + 1) * PIXELS;
            (
                all.rgba8()[4 * pixels.start..4 * pixels.end].to_vec(),
                all.depth().unwrap()[pixels.clone()].to_vec(),
                all.normals().unwrap()[pixels.clone()].to_vec(),
                all.ids().unwrap()[pixels].to_vec(),
            )
        };
        (0..all.layout().count).map(shot).collect()
    }

    fn alone(&mut self, batch: &ViewBatch, index: usize) -> Picture {
        self.rig.view = batch.view(index).unwrap();
        let world = batch.cameras[index].world;
        batch.worlds.with_world(world, &mut self.content, |it| self.rig.picture(it)).unwrap()
    }

    /// Each picture must be that of its view, and unlike that of the view before it.
    fn compare(&mut self, batch: &ViewBatch) {
        let mut before: Option<Picture> = None;
        for (index, (colors, depths, normals, ids)) in self.draw(batch).iter().enumerate() {
            let alone = self.alone(batch, index);
            let error = mean_error(colors, alone.rgba8());
            assert!(error < 0.6, "picture {index} is out by {error} steps");
            assert!(before.is_none_or(|it| mean_error(colors, it.rgba8()) > 1.2), "{index}");
            let agrees = |&at: &usize| {
                let (depth, normal) = (alone.depth().unwrap()[at], alone.normals().unwrap()[at]);
                ids[at] == alone.ids().unwrap()[at]
                    && (depths[at] - depth).abs() <= 1e-3 * depth
                    && normals[at].distance(normal) < 0.01
            };
            let both = |at: usize| (at, ids[at], depths[at], alone.depth().unwrap()[at]);
            let wrong: Vec<_> = (0..PIXELS).filter(|at| !agrees(at)).map(both).collect();
            assert!(wrong.len() <= 4, "picture {index} has wrong outputs: {wrong:?}");
            before = Some(alone);
        }
    }
}

fn mean_error(a: &[u8], b: &[u8]) -> f32 {
    a.iter().zip(b).map(|(a, b)| f32::from(a.abs_diff(*b))).sum::<f32>() / a.len() as f32
}

fn circling(index: usize) -> Camera {
    let (sin, cos) = (2.4 * index as f32).sin_cos();
    let (eye, lens) = (vec3(3.0 * cos, 1.0, 3.0 * sin), Projection::perspective(1.0, 0.1));
    Camera::look_at(eye, Vec3::ZERO, Vec3::Y, lens).unwrap()
}

fn with_outputs(mut batch: ViewBatch) -> ViewBatch {
    let outputs = &mut batch.look.outputs;
    (outputs.depth, outputs.normals, outputs.ids) = (true, true, true);
    batch.look.shadows.iter_mut().for_each(|it| (it.resolution, it.filter_radius) = (256, 2));
    batch
}

/// Worlds that differ in all that they can, with a camera each.
fn varied(scene: &Scene, bodies: Vec<NodeId>, count: usize) -> ViewBatch {
    let mut worlds = Worlds::new(scene, bodies, count).unwrap();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut random = || fire_tests::content::random_vector(&mut rng);
    for pose in worlds.poses_mut() {
        *pose = Pose::new(0.7 * random(), Quat::from_scaled_axis(2.0 * random()) * 3.0);
    }
    worlds.tints_mut().iter_mut().for_each(|tint| *tint = 0.7 + 0.3 * random());
    worlds.visible_mut().iter_mut().skip(4).step_by(3).for_each(|shown| *shown = false);
    for light in worlds.lights_mut().iter_mut().skip(1).step_by(2) {
        light.sun = Some(Sun::new(Vec3::Y * 1.5 + random(), 3.0));
        (light.environment_intensity, light.environment_rotation) = (0.5, 3.0 * random().x);
    }
    let cameras = (0..count).map(|world| BatchCamera::new(world, circling(world)));
    with_outputs(ViewBatch::of_worlds(worlds, cameras))
}

#[test]
#[ignore = "needs a Vulkan device"]
fn each_world_has_its_own_poses_tints_visibility_and_light() {
    on_bench(|bench| {
        let bodies = bench.add_bodies();
        let mut batch = varied(&bench.content.scene, bodies, 5);
        bench.compare(&batch);
        (batch.look.samples, batch.look.background) = (1, Background::Environment);
        batch.look.environment_up = Vec3::Z;
        bench.compare(&batch);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn cameras_of_any_kind_share_one_scene_or_ride_on_a_body() {
    on_bench(|bench| {
        let bodies = bench.add_bodies();
        let (focal_length, principal_point) = (Vec2::new(50.0, 60.0), Vec2::new(20.0, 30.0));
        let lenses = [
            Projection::Orthographic { half_height: 2.0, near: 0.0, far: 9.0 },
            Projection::Pinhole {
                focal_length,
                principal_point,
                image: EXTENT,
                near: 0.1,
                far: Some(5.0),
            },
        ];
        let cameras = lenses.into_iter().enumerate().map(|(index, lens)| {
            Camera::new(circling(index).position(), circling(index).rotation(), lens).unwrap()
        });
        let mut rig = with_outputs(ViewBatch::new(cameras));
        rig.look.background = Background::Transparent;
        bench.compare(&rig);

        let mut batch = varied(&bench.content.scene, bodies, 3);
        batch.cameras.iter_mut().for_each(|camera| camera.body = Some(1));
        bench.compare(&batch);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn joints_and_lamps_follow_their_bodies() {
    on_bench(|bench| {
        let model =
            gltf::Loader::new().load_bytes("knight", fire_assets::KNIGHT_GLB, |_| unreachable!());
        let knight = bench.content.add_model(&model.unwrap()).unwrap();
        let scene = &mut bench.content.scene;
        scene.set_translation(knight.root(), Vec3::NEG_Y).unwrap();
        let cone = LightKind::Spot { inner_angle: 0.4, outer_angle: 0.8 };
        for (joint, kind, at) in
            [("hand.R", LightKind::Point, Vec3::Z), ("head", cone, vec3(0.0, 0.3, 1.5))]
        {
            let lamp = scene.add_node(knight.find_node(joint), Transform::from_translation(at));
            scene.set_light(lamp.unwrap(), Some(Light::new(kind, 4.0))).unwrap();
        }
        let joints = knight.nodes().map(|(_, node)| node).collect();
        let mut worlds = Worlds::new(scene, joints, 3).unwrap();
        let mut player = Player::new(knight.find_clip("strike").unwrap());
        for world in [1, 2, 0] {
            player.seek(0.25 * world as f32);
            bench.content.animate(&mut player, Default::default());
            worlds.copy_poses(world, &bench.content.scene).unwrap();
        }
        let cameras = (0..3).map(|world| BatchCamera::new(world, circling(3)));
        let mut batch = with_outputs(ViewBatch::of_worlds(worlds, cameras));
        (batch.look.sun, batch.look.environment_intensity) = (None, 0.2);
        batch.look.light_exposure = Some(1.0);
        bench.compare(&batch);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn shadows_stay_sharp_on_a_wide_floor_and_with_an_object_far_away() {
    on_bench(|bench| {
        let bodies = bench.add_bodies();
        let floor = bench.content.scene.roots().next().unwrap();
        bench.content.scene.set_scale(floor, Vec3::splat(100.0)).unwrap();
        let mut batch = varied(&bench.content.scene, bodies, 2);
        batch.cameras.remove(0);
        let compare = |bench: &mut Bench, batch: &mut ViewBatch, cascades| {
            let mut shadows = batch.look.shadows.take().unwrap();
            let unshadowed = bench.alone(batch, 0);
            shadows.cascades = 4;
            batch.look.shadows = Some(shadows);
            let alone = bench.alone(batch, 0);
            batch.look.shadows.iter_mut().for_each(|it| it.cascades = cascades);
            let error = mean_error(&bench.draw(batch)[0].0, alone.rgba8());
            let all = mean_error(unshadowed.rgba8(), alone.rgba8());
            assert!(error < 0.15 * all, "{error} of {all} with {cascades} cascades");
        };
        let lens = Projection::perspective(0.7, 0.1);
        for eye in [vec3(1.0, 0.5, 4.0), vec3(1.0, 4.0, 2.0)] {
            batch.cameras[0].camera = Camera::look_at(eye, Vec3::NEG_Y, Vec3::Y, lens).unwrap();
            [1, 4].into_iter().for_each(|cascades| compare(bench, &mut batch, cascades));
        }
        bench.add(None, MeshData::cuboid(Vec3::ONE), Material::default(), Vec3::X * 250.0);
        compare(bench, &mut batch, 4);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_pictures_bytes_depend_on_neither_the_batchs_size_nor_its_place_in_it() {
    on_bench(|bench| {
        let bodies = bench.add_bodies();
        let mut batch = varied(&bench.content.scene, bodies, 6);
        let (cameras, whole) = (batch.cameras.clone(), bench.draw(&batch));
        // The last is long enough for several parts, with one world across the cuts.
        let long = [[2; 300].as_slice(), &[0, 5, 2, 1]].concat();
        for chosen in [&[3][..], &[5, 4, 4, 0, 5], &long] {
            batch.cameras = chosen.iter().map(|&index| cameras[index]).collect();
            for (shot, &index) in bench.draw(&batch).iter().zip(chosen) {
                assert!(*shot == whole[index], "camera {index} among {}", chosen.len());
            }
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn an_empty_scene_and_a_world_that_hides_all_show_the_background() {
    on_bench(|bench| {
        let floor = bench.content.scene.roots().next().unwrap();
        let mut batch = varied(&bench.content.scene, vec![floor], 1);
        batch.worlds.visible_mut()[0] = false;
        let hidden = bench.draw(&batch).remove(0);
        assert_eq!(hidden.0, [0x20, 0x24, 0x2c, 255].repeat(PIXELS));
        assert_eq!((&hidden.1, &hidden.3), (&vec![0.0; PIXELS], &vec![0; PIXELS]));
        (bench.content, batch.worlds) = (SceneContent::new(), Worlds::default());
        assert!(bench.draw(&batch)[0] == hidden);
    });
}
