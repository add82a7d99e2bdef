//! The compute path, against the rasteriser. A device that lacks it must draw the same without.

use fastrand::Rng;
use fire_backend_vulkan::VulkanConfig;
use fire_core::extend::{ShaderFile, ShaderTexture};
use fire_core::glam::{Quat, Vec2, Vec3, Vec4, vec3};
use fire_core::*;
use fire_tests::content::checker;
use fire_tests::device::*;

fn rig(device: &VulkanConfig, path: When, occlusion: When, extent: Extent) -> Rig {
    let mut config = RendererConfig::default();
    (config.compute_path, config.occlusion_culling) = (path, occlusion);
    let mut rig = Rig::new(device, config);
    rig.renderer.resize(rig.target, extent).unwrap();
    look(&mut rig, Vec3::ZERO, Vec3::NEG_Z);
    rig
}

fn look(rig: &mut Rig, eye: Vec3, ahead: Vec3) {
    let lens = Projection::perspective(1.0, 0.1);
    rig.view.camera = Camera::look_at(eye, eye + ahead, Vec3::Y, lens).unwrap();
}

fn is_able(rig: &Rig) -> bool {
    let device = &rig.renderer.info().device;
    device.wide_atomics && device.bindless
}

/// The pictures of the compute path, which must have made no draw call, and of the rasteriser.
fn both(extent: Extent, content: &mut SceneContent, edit: impl Fn(&mut View)) -> [Picture; 2] {
    validated(|device| {
        [When::Always, When::Never].map(|path| {
            let mut rig = rig(device, path, When::Never, extent);
            edit(&mut rig.view);
            let picture = rig.picture(content);
            let draws = rig.renderer.report(rig.target).unwrap().draws();
            assert_eq!(draws == 0, path == When::Always && is_able(&rig));
            picture
        })
    })
}

/// The share of pixels with a channel that is out by more than `tolerance`.
fn differing([a, b]: &[Picture; 2], tolerance: u8) -> f32 {
    let pixels = a.rgba8().chunks(4).zip(b.rgba8().chunks(4));
    let off = pixels.filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > tolerance));
    4.0 * off.count() as f32 / a.rgba8().len() as f32
}

fn random_point(rng: &mut Rng) -> Vec3 {
    vec3(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}

/// Triangles of one colour each.
fn colored(rng: &mut Rng, positions: Vec<Vec3>) -> MeshData {
    let mut mesh = MeshData::new(positions, Vec::new());
    let colors = std::iter::repeat_with(|| [(random_point(rng) * 0.4 + 0.6).extend(1.0); 3]);
    mesh.colors = colors.flatten().take(mesh.positions.len()).collect();
    mesh
}

#[test]
#[ignore = "needs a Vulkan device"]
fn triangles_of_every_size_cover_the_rasterizers_samples() {
    let (mut content, rng) = (SceneContent::new(), &mut Rng::with_seed(1));
    // The largest pass through the near plane, and behind the eye.
    for (count, size) in [(3000, 0.03), (300, 0.3), (30, 2.0), (3, 40.0)] {
        for mirror in [1.0, -1.0] {
            let mut positions = Vec::new();
            for _ in 0..count {
                let middle = random_point(rng) * 3.0 - Vec3::Z * (5.0 + size / 4.0);
                positions.extend([(); 3].map(|()| middle + random_point(rng) * size));
            }
            let node = place(&mut content, colored(rng, positions), flat(WHITE), 0.0);
            content.scene.set_scale(node, vec3(mirror, 1.0, 1.0)).unwrap();
            content.scene.set_output_id(node, Some(rng.u32(1..))).unwrap();
        }
    }
    for samples in [1, 4] {
        let pictures = both(Extent::new(211, 157), &mut content, |view| {
            (view.samples, view.outputs.ids) = (samples, true);
        });
        assert!(differing(&pictures, 1) < 0.004, "{samples}: {}", differing(&pictures, 1));
        let mut ids = pictures[0].ids().unwrap().to_vec();
        let other = ids.iter().zip(pictures[1].ids().unwrap()).filter(|(a, b)| a != b).count();
        assert!(250 * other < ids.len(), "{other} ids differ");
        ids.sort_unstable();
        ids.dedup();
        assert!(ids.len() >= 7, "only {ids:?} show");
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn small_large_and_clipped_triangles_leave_no_crack_between_them() {
    // Rings around the eye, whose cells grow from far less than a pixel to far beyond the picture.
    const SPOKES: u32 = 61;
    let (mut content, rng) = (SceneContent::new(), &mut Rng::with_seed(2));
    let (mut positions, mut indices) = (vec![Vec3::ZERO], Vec::new());
    for ring in 0..40 {
        for spoke in 0..SPOKES {
            let turn = (spoke as f32 + 0.5 * rng.f32()) / SPOKES as f32 * std::f32::consts::TAU;
            let radius = 0.01 * 1.5_f32.powf(ring as f32 + 0.5 * rng.f32());
            positions.push((Vec2::from_angle(turn) * radius).extend(0.0));
            let at = |ring: u32, spoke| {
                ring.checked_sub(1).map_or(0, |it| 1 + it * SPOKES + spoke % SPOKES)
            };
            let [a, b] = [ring, ring + 1].map(|ring| [at(ring, spoke), at(ring, spoke + 1)]);
            indices.extend([a[0], b[0], b[1], a[0], b[1], a[1]]);
        }
    }
    let floor = place(&mut content, MeshData::new(positions, indices), flat(WHITE), -3.0);
    validated(|device| {
        let mut rig = rig(device, When::Always, When::Never, Extent::new(333, 250));
        rig.view.samples = 4;
        for step in 0..6 {
            let tilt =
                Quat::from_rotation_x(-0.17 * step as f32) * Quat::from_rotation_z(step as f32);
            content.scene.set_rotation(floor, tilt).unwrap();
            assert_picture(&rig.picture(&mut content), 0, |_, _| WHITE);
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn more_large_triangles_than_the_queue_holds_are_all_drawn() {
    // Each crosses the picture, and is thin enough to leave the others in sight.
    let (mut content, rng) = (SceneContent::new(), &mut Rng::with_seed(3));
    // These are as black as the background, and only fill the queue.
    let filler = [vec3(-200.0, -30.0, 0.0), vec3(200.0, 30.0, 0.0), vec3(200.0, 30.01, 0.0)];
    place(
        &mut content,
        MeshData::new(filler.into(), [0, 1, 2].repeat(70_000)),
        flat(BLACK),
        -100.0,
    );
    let mut positions = Vec::new();
    for _ in 0..9000 {
        let (start, end) =
            (random_point(rng) - vec3(3.0, 0.0, 3.0), random_point(rng) + vec3(3.0, 0.0, -3.0));
        positions.extend([start, end, end + Vec3::Y * 0.001]);
    }
    // And the last, behind them, fills a quarter of the picture and is clipped.
    positions.extend([vec3(0.0, 0.0, -9.0), vec3(1e6, 0.0, -9.0), vec3(0.0, 1e6, -9.0)]);
    place(&mut content, colored(rng, positions), flat(WHITE), 0.0);
    let pictures = both(Extent::new(80, 24), &mut content, |_| {});
    let covered = pictures[1].rgba8().chunks(4).filter(|it| *it != BLACK).count();
    assert!(covered > 600, "{covered}");
    assert!(differing(&pictures, 1) < 0.02, "{}", differing(&pictures, 1));
}

#[test]
#[ignore = "needs a Vulkan device"]
fn occlusion_culling_changes_no_byte_at_odd_sizes_after_cuts_or_when_walls_go() {
    let (mut content, rng) = (SceneContent::new(), &mut Rng::with_seed(4));
    let ball = content.assets.add_mesh(Mesh::new(MeshData::sphere(0.5, 6)).unwrap());
    let colors = [RED, GREEN, BLUE].map(|it| content.assets.add_material(flat(it)).unwrap());
    for index in 0..900 {
        let mut transform = Transform::from_translation(random_point(rng) * vec3(20.0, 3.0, 20.0));
        transform.scale = Vec3::splat(0.1 + rng.f32());
        // Pairs that coincide, so that ties are decided too.
        for material in &colors[index % 2..][..2] {
            let node = content.scene.add_node(None, transform).unwrap();
            content.scene.set_drawables(node, &[Drawable::new(ball, *material)]).unwrap();
        }
    }
    let walls = [-4.0, 4.0, -9.0].map(|z| {
        place(&mut content, MeshData::cuboid(vec3(7.0 - z / 2.0, 5.0, 0.2)), flat(WHITE), z)
    });
    validated(|device| {
        let extents = [(127, 61), (33, 97), (257, 3), (1, 1)].map(|(x, y)| Extent::new(x, y));
        let mut rigs =
            [When::Always, When::Never].map(|it| rig(device, When::Always, it, extents[0]));
        let mut occluded = 0;
        for frame in 0..24 {
            let ahead =
                Quat::from_rotation_y(2.9 * (frame / 3) as f32 + 0.02 * frame as f32) * Vec3::NEG_Z;
            if frame % 8 == 7 {
                content.scene.remove_node(walls[frame / 8]).unwrap();
            }
            let [culled, plain] = rigs.each_mut().map(|rig| {
                rig.renderer.resize(rig.target, extents[frame / 5 % 4]).unwrap();
                rig.view.samples = if frame < 12 { 4 } else { 1 };
                look(rig, Vec3::X * 0.05 * frame as f32, ahead);
                rig.picture(&mut content)
            });
            assert!(culled == plain, "frame {frame}");
            let [culled, plain] =
                rigs.each_ref().map(|it| it.renderer.report(it.target).unwrap().triangles());
            assert_eq!((culled.drawn + culled.occluded, plain.occluded), (plain.drawn, 0));
            assert_eq!(plain.placed, plain.outside_view + plain.drawn);
            occluded += culled.occluded;
        }
        assert_eq!(occluded > 100_000, is_able(&rigs[0]), "{occluded}");
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_users_material_moves_cuts_and_filters_as_on_the_rasterizer() {
    let folder = tempfile::TempDir::new().unwrap();
    let text = "import fire::v1::{Surface, Vertex, repeat_sampler}; var pattern: texture_2d<f32>;
        fn vertex(v: Vertex) -> Vertex { var o = v; o.position.y += 0.3 * v.position.x; return o; }
        fn surface(s: Surface) -> Surface {
            var o = s;
            o.base_color = textureSample(pattern, repeat_sampler, 0.4 * s.model_position.xz * s.uv);
            o.base_color.a = f32(length(s.uv - 0.5) > 0.2);
            return o;
        }";
    std::fs::write(folder.path().join("a.wesl"), text).unwrap();
    let (file, mut content) =
        (ShaderFile::load(folder.path().join("a.wesl")).unwrap(), SceneContent::new());
    let pattern = ShaderTexture::color(content.assets.add_texture(checker(64)));
    let mut material = Material::new(Vec4::ONE, 0.0, 1.0);
    material.alpha_mode = AlphaMode::Mask;
    let material =
        material.with_shader(file.material().texture("pattern", pattern).max_displacement(1.0));
    place(
        &mut content,
        MeshData::cuboid(vec3(9.0, 9.0, 0.1)),
        Material::new(Vec4::ONE, 0.0, 1.0),
        -8.0,
    );
    let floor = place(&mut content, MeshData::plane(Vec2::splat(3.0)), material, -6.0);
    content.scene.set_rotation(floor, Quat::from_rotation_x(1.2)).unwrap();
    let pictures = both(Extent::new(64, 48), &mut content, |view| {
        *view = View::new(view.camera);
        (view.shadows.as_mut().unwrap().resolution, view.outputs.depth) = (512, true);
    });
    let [ours, theirs] = pictures.each_ref().map(|it| it.depth().unwrap());
    assert!(ours.iter().zip(theirs).filter(|(a, b)| (*a - *b).abs() > 0.01).count() < 10);
    assert!(ours.iter().filter(|&&depth| (1.0..7.5).contains(&depth)).count() > 200);
    assert!(differing(&pictures, 24) < 0.01, "{}", differing(&pictures, 24));
}

#[test]
#[ignore = "needs a Vulkan device"]
fn neighbouring_triangles_may_lie_in_pages_of_different_sizes() {
    let mut content = SceneContent::new();
    for (index, vertices) in [(0, 4), (1, 400_000), (2, 4), (3, 2_000_000)] {
        let mut mesh = MeshData::new(vec![Vec3::ZERO; vertices - 4], Vec::new());
        let own = rectangle(index..index + 1, 0..2);
        mesh.indices.extend(own.indices.iter().map(|it| it + mesh.positions.len() as u32));
        mesh.positions.extend(own.positions);
        place(&mut content, mesh, flat([RED, GREEN][index as usize % 2]), -5.0);
    }
    let pictures = both(Extent::new(64, 32), &mut content, |_| {});
    assert!(pictures[1].rgba8().chunks(4).filter(|it| *it == GREEN).count() > 100);
    assert_eq!(differing(&pictures, 0), 0.0);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn nodes_that_draw_nothing_leave_the_picture_alone() {
    let mut content = SceneContent::new();
    place(&mut content, MeshData::cuboid(vec3(9.0, 9.0, 0.1)), Material::default(), -6.0);
    let caster = place(&mut content, MeshData::cuboid(Vec3::ONE), Material::default(), -4.0);
    let material = content.scene.drawables(caster).unwrap().next().unwrap().material;
    validated(|device| {
        let mut config = RendererConfig::default();
        (config.compute_path, config.kept_shadow_bytes) = (When::Always, 0);
        let mut rig = Rig::new(device, config);
        look(&mut rig, Vec3::ZERO, Vec3::NEG_Z);
        rig.view = View::new(rig.view.camera);
        rig.view.shadows.as_mut().unwrap().resolution = 256;
        let before = [(); 2].map(|()| rig.picture(&mut content));
        (0..200).for_each(|_| _ = content.scene.add_node(None, Transform::IDENTITY).unwrap());
        content.assets.replace_material(material, Material::default()).unwrap();
        assert!([(); 2].map(|()| rig.picture(&mut content)) == before);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_scene_that_crosses_the_rule_and_back_leaves_no_trace() {
    let mut content = SceneContent::new();
    place(&mut content, MeshData::cuboid(Vec3::ONE), Material::default(), -3.0);
    let dense = content.assets.add_mesh(Mesh::new(MeshData::sphere(0.5, 64)).unwrap());
    let dense = Drawable::new(dense, content.assets.add_material(Material::default()).unwrap());
    validated(|device| {
        let mut rig = rig(device, When::Automatic, When::Automatic, Extent::new(48, 32));
        let before = rig.picture(&mut content);
        // Behind the camera, so that only their number matters.
        let crowd =
            content.scene.add_node(None, Transform::from_translation(Vec3::Z * 9.0)).unwrap();
        content.scene.set_drawables(crowd, &[dense; 2000]).unwrap();
        let during = rig.picture(&mut content);
        let report = rig.renderer.report(rig.target).unwrap();
        assert!(report.triangles().placed > 5_000_000);
        assert_eq!((report.draws() == 0, report.visible_objects()), (is_able(&rig), 1));
        content.scene.remove_node(crowd).unwrap();
        assert!(rig.picture(&mut content) == before);
        assert!(differing(&[before, during], 2) < 0.01);
    });
}
