//! Preparation: what is proved, uploaded, kept and freed.

use fire_backend_mock::{Call, CallKind as Kind, Fault, MockConfig, Probe};
use fire_core::backend::{Binding, Format, ImageDesc};
use fire_core::glam::{Affine3A, Vec2, Vec3, Vec4};
use fire_core::*;
use fire_tests::content::*;
use fire_tests::decode::instances;
use fire_tests::rig::Rig;

/// Meshes, textures and materials uploaded.
#[track_caller]
fn uploads(rig: &mut Rig) -> [usize; 3] {
    let Preparation { meshes, textures, materials, .. } = rig.prepare().unwrap();
    [meshes, textures, materials]
}

fn textures_made(probe: &Probe) -> Vec<ImageDesc> {
    let images = probe.events().into_iter().filter_map(|event| match event.call {
        Call::CreateImage(desc) => Some(desc),
        _ => None,
    });
    images.filter(|desc| desc.label == "texture").collect()
}

fn live(rig: &Rig, label: &str) -> usize {
    rig.probe.live_objects().iter().filter(|object| object.label == label).count()
}

/// A drawn scene of two textured triangles that share nothing, with the first one's assets.
fn two_triangles(device: MockConfig) -> (Rig, NodeId, Drawable, TextureId) {
    let mut rig = Rig::with(device, fire_tests::rig::serial_config());
    let (drawable, texture) = add_textured_drawable(&mut rig.content);
    let node = place(&mut rig.content, drawable, Vec3::Y);
    rig.add_triangles(1);
    rig.show_frames(2);
    rig.probe.clear();
    (rig, node, drawable, texture)
}

fn usual() -> (Rig, NodeId, Drawable, TextureId) {
    two_triangles(MockConfig::default())
}

#[test]
fn each_used_asset_is_uploaded_once_and_unused_ones_never() {
    let mut rig = Rig::empty();
    add_textured_drawable(&mut rig.content);
    rig.add_triangles(100);
    rig.probe.clear();
    let done = rig.prepare().unwrap();
    assert_eq!((done.changed, done.meshes, done.textures, done.materials), (true, 1, 1, 1));
    let uploaded: u64 = rig.probe.submissions().iter().map(|it| it.uploaded_bytes()).sum();
    assert_eq!(done.bytes, uploaded);
}

#[test]
fn preparing_again_or_after_a_move_makes_no_call() {
    let (mut rig, node, ..) = usual();
    assert_eq!(rig.prepare().unwrap(), Preparation::default());
    rig.content.scene.set_translation(node, Vec3::X).unwrap();
    rig.content.scene.set_visible(node, false).unwrap();
    assert_eq!(rig.prepare().unwrap(), Preparation::default());
    assert_eq!(rig.probe.events(), []);
}

#[test]
fn only_what_changed_is_uploaded() {
    let (mut rig, _, drawable, texture) = usual();
    place(&mut rig.content, drawable, Vec3::X);
    assert_eq!(uploads(&mut rig), [0, 0, 0]);
    assert_eq!(rig.probe.count(Kind::Submit), 0);
    rig.content.assets.replace_mesh(drawable.mesh, triangles(2)).unwrap();
    assert_eq!(uploads(&mut rig), [1, 0, 0]);
    rig.content.assets.replace_texture(texture, checker(4)).unwrap();
    assert_eq!(uploads(&mut rig), [0, 1, 1]);
    rig.add_triangles(3);
    assert_eq!(uploads(&mut rig), [1, 1, 1]);
    assert_eq!(instances(&rig.show()).iter().filter(|it| it.corners.len() == 6).count(), 2);
}

#[test]
fn new_factors_are_written_where_the_old_ones_lie() {
    let (mut rig, _, drawable, texture) = usual();
    for red in [0.1, 0.2, 0.3, 0.4] {
        let mut material = textured(texture);
        material.base_color.x = red;
        rig.content.assets.replace_material(drawable.material, material).unwrap();
        assert_eq!(instances(&rig.show())[0].color.x, red);
    }
    assert_eq!(rig.probe.count(Kind::CreateBindGroup) + rig.probe.count(Kind::CreateImage), 0);
}

#[test]
fn an_upload_has_its_own_command_buffer_and_waits_for_no_frame() {
    let (mut rig, ..) = usual();
    let slots = [(); 2].map(|()| rig.show().submission().commands);
    let in_flight = rig.probe.submissions_in_flight();
    rig.add_triangles(1);
    rig.prepare().unwrap();
    assert!(!slots.contains(&rig.probe.submissions().last().unwrap().submission().commands));
    assert_eq!(rig.probe.submissions_in_flight(), in_flight + 1);
}

#[test]
fn a_missing_uv_set_is_refused_before_any_allocation() {
    let (mut rig, node, drawable, _) = usual();
    rig.add_triangles(1);
    let bare = Mesh::new(MeshData::new(triangle_data().positions, Vec::new())).unwrap();
    let old = rig.content.assets.replace_mesh(drawable.mesh, bare).unwrap();
    assert_fails!(
        rig.prepare(),
        Error::InvalidInput(InputError::MissingUvSet { node: named, mesh, material, uv_set: 0, .. })
            if (named, Drawable::new(mesh, material)) == (node, drawable)
    );
    assert_eq!(rig.probe.events(), []);
    rig.content.assets.replace_mesh(drawable.mesh, old).unwrap();
    assert_eq!(rig.show().draws().len(), 3);
}

#[test]
fn a_material_that_comes_to_read_a_missing_uv_set_is_refused() {
    let (mut rig, _, drawable, texture) = usual();
    let (mut material, mut binding) = (textured(texture), TextureBinding::new(texture));
    binding.uv_set = 70;
    material.set_texture(TextureSlot::BaseColor, Some(binding));
    rig.content.assets.replace_material(drawable.material, material).unwrap();
    assert_fails!(rig.draw(), Error::InvalidInput(InputError::MissingUvSet { uv_set: 70, .. }));
}

#[test]
fn a_material_reads_the_uv_set_that_it_names() {
    let (mut rig, _, drawable, texture) = usual();
    let mut data = triangle_data();
    data.uv_sets.extend([Vec::new(), vec![Vec2::splat(0.25); 3]]);
    let (mut material, mut binding) = (textured(texture), TextureBinding::new(texture));
    binding.uv_set = 2;
    material.set_texture(TextureSlot::BaseColor, Some(binding));
    rig.content.assets.replace_mesh(drawable.mesh, Mesh::new(data).unwrap()).unwrap();
    rig.content.assets.replace_material(drawable.material, material).unwrap();
    assert_eq!(instances(&rig.show())[0].first_uv, Vec2::splat(0.25));
}

#[test]
fn a_removed_or_foreign_asset_is_refused_with_its_node() {
    let (mut rig, node, drawable, _) = usual();
    rig.content.assets.remove_mesh(drawable.mesh).unwrap();
    rig.content.assets.add_mesh(triangle());
    assert_fails!(
        rig.draw(),
        Error::InvalidInput(InputError::MissingAsset { node: named, cause, .. })
            if named == node && cause == AssetError::UnknownMesh(drawable.mesh)
    );
    rig.content.scene.set_drawables(node, &[add_drawable(&mut SceneContent::new())]).unwrap();
    assert_fails!(rig.draw(), Error::InvalidInput(InputError::MissingAsset { .. }));
    rig.content.scene.remove_node(node).unwrap();
    assert_eq!(rig.show().draws().len(), 1);
}

#[test]
fn a_skin_with_too_few_joints_is_refused() {
    let (mut rig, node, drawable, _) = usual();
    let mut data = triangle_data();
    data.joint_sets.push(JointSet { joints: vec![[1, 0, 0, 0]; 3], weights: vec![Vec4::X; 3] });
    rig.content.assets.replace_mesh(drawable.mesh, Mesh::new(data).unwrap()).unwrap();
    rig.show();
    rig.content.scene.set_skin(node, Skin::new(vec![node], [Affine3A::IDENTITY]).ok()).unwrap();
    let refused = rig.draw();
    assert_fails!(
        refused,
        Error::InvalidInput(InputError::MissingJoints { needed: 2, found: 1, .. })
    );
}

#[test]
fn a_failed_preparation_commits_nothing_and_leaves_nothing() {
    for kind in [Kind::CreateImage, Kind::CreateBindGroup, Kind::EndCommands, Kind::Submit] {
        let (mut rig, _, drawable, texture) = usual();
        let before = instances(&rig.show());
        let added = rig.add_triangles(1);
        rig.probe.fail(kind, 0, Fault::OutOfMemory);
        assert_fails!(rig.prepare(), Error::Device(DeviceError::OutOfMemory));
        rig.renderer.wait_idle().unwrap();
        assert_eq!((live(&rig, "texture"), live(&rig, "material")), (3, 2));
        rig.content.scene.remove_node(added[0]).unwrap();
        assert_eq!(uploads(&mut rig), [0, 0, 0]);
        assert_eq!(instances(&rig.show()), before);

        rig.content.assets.replace_mesh(drawable.mesh, triangles(2)).unwrap();
        rig.content.assets.replace_texture(texture, checker(2)).unwrap();
        rig.probe.fail(kind, 0, Fault::OutOfMemory);
        rig.prepare().unwrap_err();
        assert_eq!(uploads(&mut rig), [1, 1, 1]);
    }
}

#[test]
fn running_out_of_the_budget_leaves_other_scenes_drawing() {
    let (mut rig, ..) = usual();
    rig.probe.set_memory_budget(rig.probe.live_bytes() + (3 << 20));
    let mut large = SceneContent::new();
    let (drawable, texture) = add_textured_drawable(&mut large);
    large.assets.replace_texture(texture, checker(1024)).unwrap();
    place(&mut large, drawable, Vec3::ZERO);
    let prepared = rig.renderer.prepare(&rig.arena.freeze(&mut large));
    assert_fails!(prepared, Error::Device(DeviceError::OutOfMemory));
    assert_eq!(instances(&rig.show()).len(), 2);
}

#[test]
fn untextured_materials_share_one_white_texture_that_outlives_every_scene() {
    let mut rig = Rig::empty();
    rig.probe.clear();
    let mut views = Vec::new();
    for _ in 0..3 {
        rig.content = SceneContent::new();
        let drawable = add_drawable(&mut rig.content);
        place(&mut rig.content, drawable, Vec3::ZERO);
        let material = rig.show().draws()[0].groups[2].clone().unwrap();
        views
            .extend(material.bindings.iter().find(|it| matches!(it, Binding::Texture(_))).cloned());
    }
    assert_eq!(views, vec![views[0].clone(); 3]);
    assert_eq!(textures_made(&rig.probe), []);
}

#[test]
fn a_replaced_texture_is_freed_when_its_last_frame_has_finished() {
    let (mut rig, _, _, texture) = usual();
    rig.content.assets.replace_texture(texture, checker(2)).unwrap();
    rig.prepare().unwrap();
    assert_eq!(live(&rig, "texture"), 4);
    rig.show_frames(3);
    assert_eq!((live(&rig, "texture"), rig.probe.count(Kind::WaitIdle)), (3, 0));
}

#[test]
fn removed_and_dropped_assets_are_freed() {
    let (mut rig, node, drawable, texture) = usual();
    rig.content.scene.remove_node(node).unwrap();
    rig.content.assets.remove_material(drawable.material).unwrap();
    rig.content.assets.remove_texture(texture).unwrap();
    rig.show_frames(3);
    assert_eq!((live(&rig, "texture"), live(&rig, "material")), (2, 1));
    rig.content = SceneContent::new();
    rig.renderer.wait_idle().unwrap();
    assert_eq!(["texture", "material", "assets"].map(|label| live(&rig, label)), [1, 0, 0]);
}

#[test]
fn assets_replaced_every_frame_keep_memory_flat() {
    let (mut rig, _, drawable, texture) = usual();
    rig.probe.keep_events(false);
    let levels = [(); 2].map(|()| {
        for _ in 0..60 {
            rig.content.assets.replace_mesh(drawable.mesh, triangles(5000)).unwrap();
            rig.content.assets.replace_texture(texture, checker(16)).unwrap();
            rig.show_frames(1);
        }
        (rig.probe.live_objects().len(), rig.probe.live_bytes())
    });
    assert_eq!(levels[0], levels[1]);
}

#[test]
fn uploads_larger_than_the_staging_memory_arrive_whole() {
    let mut rig = Rig::empty();
    let material = add_drawable(&mut rig.content).material;
    for count in [150_000, 1, 250_000, 100_000, 100_001] {
        let mesh = rig.content.assets.add_mesh(triangles(count));
        place(&mut rig.content, Drawable::new(mesh, material), Vec3::ZERO);
    }
    let drawn = instances(&rig.show());
    assert_eq!(drawn.iter().map(|it| it.corners.len()).sum::<usize>(), 3 * 600_002);
    let corners = triangle_data().positions;
    assert!(drawn.iter().flat_map(|it| it.corners.chunks(3)).all(|it| it == corners));
}

#[test]
fn a_texture_gets_mipmaps_only_if_its_sampler_reads_them() {
    let (mut rig, _, drawable, texture) = usual();
    rig.content.assets.replace_texture(texture, checker(20)).unwrap();
    rig.show();
    let (mut material, mut binding) = (textured(texture), TextureBinding::new(texture));
    binding.sampler.mipmaps = None;
    material.set_texture(TextureSlot::BaseColor, Some(binding));
    rig.content.assets.replace_material(drawable.material, material).unwrap();
    rig.show();
    let made: Vec<_> = textures_made(&rig.probe).iter().map(|it| (it.format, it.levels)).collect();
    assert_eq!(made, [(Format::Rgba8Srgb, 5), (Format::Rgba8Srgb, 1)]);
    assert_eq!(rig.probe.count(Kind::Blit), 4);
}

#[test]
fn a_texture_too_large_for_the_device_shrinks() {
    let mut device = MockConfig::minimal();
    device.info.max_image_side = 64;
    let (mut rig, _, _, texture) = two_triangles(device);
    rig.content.assets.replace_texture(texture, checker(200)).unwrap();
    rig.show();
    assert_eq!(textures_made(&rig.probe)[0].extent, Extent::new(50, 50));
}

#[test]
fn a_compressed_texture_needs_a_device_that_reads_it() {
    let blocks =
        Texture::from_levels(6, 6, TextureFormat::Bc7, vec![vec![0; 64], vec![0; 16]]).unwrap();
    let (mut rig, _, _, texture) = usual();
    rig.content.assets.replace_texture(texture, blocks.clone()).unwrap();
    rig.show();
    assert_eq!(textures_made(&rig.probe)[0].format, Format::Bc7Srgb);
    let (mut rig, _, _, texture) = two_triangles(MockConfig::minimal());
    rig.content.assets.replace_texture(texture, blocks).unwrap();
    assert_fails!(rig.draw(), Error::InvalidInput(InputError::UnusableTexture { .. }));
}

#[test]
fn a_scene_too_large_for_a_storage_binding_is_refused() {
    let mut device = MockConfig::minimal();
    device.info.max_storage_range = 1 << 14;
    let (mut rig, ..) = two_triangles(device);
    rig.add_triangles(400);
    assert_fails!(rig.draw(), Error::InvalidInput(InputError::TooLarge { limit: 16384, .. }));
    assert_eq!(rig.probe.count(Kind::Acquire), 0);
}
