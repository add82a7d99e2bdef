//! Picking on the CPU against the ids and depths that the device draws.

use fastrand::Rng;
use fire_core::glam::{Affine3A, Quat, Vec2, Vec3, Vec4};
use fire_core::*;
use fire_tests::content::random_vector;
use fire_tests::device::*;

const SIZE: Extent = Extent::new(96, 64);

/// A capsule that a joint bends and a morph target widens.
fn limb() -> MeshData {
    let (mut mesh, mut target) = (MeshData::capsule(0.3, 1.0, 12), MorphTarget::default());
    target.positions = mesh.positions.iter().map(|at| Vec3::X * at.x).collect();
    let weight = |at: &Vec3| if at.y > 0.0 { Vec4::X } else { Vec4::Y };
    let weights: Vec<_> = mesh.positions.iter().map(weight).collect();
    mesh.joint_sets = vec![JointSet { joints: vec![[0, 1, 0, 0]; weights.len()], weights }];
    mesh.morph_targets.push(target);
    mesh
}

/// Four BC7 blocks of mode 6, in which each texel but the first is clear or opaque by a bit of its pattern.
fn compressed_holes() -> Texture {
    let block = |pattern: u16| {
        let opaque = (1..16).filter(|texel| pattern >> texel & 1 == 1);
        let ends = 1 << 6 | 0x7f << 56 | 1 << 64;
        opaque.fold(ends, |bits: u128, texel| bits | 0xf << (64 + 4 * texel)).to_le_bytes()
    };
    let blocks = [0xff00, 0xcccc, 0x00fe, 0xfe32].map(block).concat();
    Texture::from_levels(8, 8, TextureFormat::Bc7, vec![blocks]).unwrap()
}

/// Shapes that cross each other: mirrored, one- and two-sided, masked, blended and deformed.
fn jumble() -> SceneContent {
    let (mut content, rng) = (SceneContent::new(), &mut Rng::with_seed(5));
    let holes = [texture(2, &[WHITE, [0; 4], [0; 4], WHITE]), compressed_holes()];
    let holes = holes.map(|it| unfiltered(&mut content, it));
    for index in 0..30 {
        let mesh = match index % 5 {
            0 => MeshData::cuboid(Vec3::ONE),
            1 => MeshData::sphere(0.6, 12),
            2 => MeshData::plane(Vec2::splat(2.0)),
            3 => MeshData::cylinder(0.5, 1.0, 7),
            _ => limb(),
        };
        let mut material = textured(holes[index / 15]);
        material.alpha_mode = [AlphaMode::Opaque, AlphaMode::Mask, AlphaMode::Blend][index % 3];
        material.double_sided = index % 4 == 0;
        let node = place(&mut content, mesh, material, 0.0);
        let transform = Transform {
            translation: random_vector(rng) * Vec3::new(4.0, 2.5, 2.0),
            rotation: Quat::from_scaled_axis(random_vector(rng) * 2.0),
            scale: Vec3::new(if index % 2 == 0 { 1.0 } else { -1.0 }, 1.3, 1.0),
        };
        content.scene.set_transform(node, transform).unwrap();
        content.scene.set_output_id(node, Some(index as u32 + 1)).unwrap();
        if index % 5 == 4 {
            let bend = Transform::from_rotation(Quat::from_rotation_z(0.6));
            let joints = vec![content.scene.add_node(node, bend).unwrap(), node];
            let skin = Skin::new(joints, [Affine3A::IDENTITY; 2]).unwrap();
            content.scene.set_skin(node, Some(skin)).unwrap();
            content.scene.set_morph_weights(node, &[0.8]).unwrap();
        }
    }
    content
}

#[test]
#[ignore = "needs a Vulkan device"]
fn picking_finds_what_each_pixel_shows_through_every_projection() {
    let (near, far) = (6.0, 9.0);
    let (focal_length, principal_point) = (Vec2::new(70.0, 85.0), Vec2::new(40.0, 37.0));
    let projections = [
        Projection::perspective(0.8, 0.1),
        Projection::Orthographic { half_height: 3.0, near, far },
        Projection::Pinhole { focal_length, principal_point, image: SIZE, near, far: Some(far) },
    ];
    let mut content = jumble();
    on_device(|rig| {
        rig.renderer.resize(rig.target, SIZE).unwrap();
        (rig.view.outputs.ids, rig.view.outputs.depth) = (true, true);
        let eye = Vec3::new(2.0, 3.0, 7.0);
        let cameras = projections.map(|it| Camera::look_at(eye, Vec3::ZERO, Vec3::Y, it).unwrap());
        // Zoomed in so far that some of what it sees is behind its position.
        let mut orbit = Orbit::default();
        orbit.set_up(Vec3::Z);
        orbit.set_orthographic(true);
        orbit.look_at(Vec3::new(4.0, -0.5, 0.5), Vec3::ZERO);
        orbit.zoom(1.5);
        for camera in cameras.into_iter().chain([orbit.camera()]) {
            rig.view.camera = camera;
            let picture = rig.picture(&mut content);
            let draws = rig.arena.freeze(&mut content);
            let drawn = picture.ids().unwrap().iter().zip(picture.depth().unwrap());
            let (mut hits, mut differences) = (0, 0);
            for (index, (&id, &depth)) in (0..).zip(drawn) {
                let pixel = Vec2::new((index % SIZE.width) as f32, (index / SIZE.width) as f32);
                let (found_id, found_depth) =
                    draws.pick(&camera, SIZE, pixel + 0.5).map_or((0, 0.0), |hit| {
                        let ahead = camera.depth_of(hit.position);
                        (draws.scene().output_id(hit.node).unwrap().unwrap(), ahead)
                    });
                hits += usize::from(found_id != 0);
                differences += usize::from(found_id != id || (found_depth - depth).abs() > 0.02);
            }
            // The device snaps corners to a grid, which can move an edge across a pixel's centre.
            assert!(hits > 1000 && differences <= 12, "{camera:?}: {differences} of {hits}");
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn an_orthographic_orbit_inside_the_scene_draws_what_a_camera_outside_does() {
    let mut content = SceneContent::new();
    for x in [-6.0, 0.0, 6.0] {
        let node =
            place(&mut content, MeshData::sphere(0.5, 24), Material::new(Vec4::ONE, 0.0, 0.4), 0.0);
        content.scene.set_translation(node, Vec3::new(x, 0.0, 0.0)).unwrap();
    }
    let mut orbit = Orbit::default();
    orbit.set_orthographic(true);
    orbit.look_at(Vec3::new(10.0, 1.0, 1.0), Vec3::ZERO);
    orbit.zoom(2.5);
    let inside = orbit.camera();
    assert!(inside.depth_of(Vec3::X * 6.0) < -1.0);
    let Projection::Orthographic { half_height, .. } = inside.projection() else { unreachable!() };
    let projection = Projection::Orthographic { half_height, near: 0.1, far: 40.0 };
    let outside = Camera::new(inside.position() * 5.0, inside.rotation(), projection).unwrap();
    on_device(|rig| {
        rig.renderer.resize(rig.target, SIZE).unwrap();
        let [inside, outside] = [inside, outside].map(|camera| {
            rig.view = View::new(camera);
            rig.view.ground = Some(Ground::at(-0.5));
            rig.view.ambient_occlusion = Some(AmbientOcclusion::default());
            rig.picture(&mut content)
        });
        let bytes = || inside.rgba8().iter().zip(outside.rgba8());
        let differences = bytes().filter(|(a, b)| a.abs_diff(**b) > 8).count();
        let lit = inside.rgba8().as_chunks::<4>().0.iter().filter(|pixel| pixel[0] > 100).count();
        assert!(lit > 500 && differences <= 30, "{differences} bytes differ, {lit} pixels are lit");
    });
}
