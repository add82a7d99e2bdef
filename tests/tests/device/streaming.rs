//! Assets that arrive in the background, and assets whose CPU copies are let go.

use fire_core::glam::Vec3;
use fire_core::*;
use fire_tests::device::*;

const COLORS: [Pixel; 4] = [RED, GREEN, BLUE, WHITE];

/// Four columns, each with a mesh and a mipmapped texture large enough for the background.
fn heavy_columns(content: &mut SceneContent) -> Vec<NodeId> {
    let column = |(index, color): (u32, Pixel)| {
        let mut mesh = rectangle(8 * index..8 * index + 8, 0..SIDE);
        mesh.positions.resize(20_000, Vec3::ZERO);
        mesh.uv_sets[0].resize(20_000, Default::default());
        let texture = content.assets.add_texture(texture(256, &vec![color; 256 * 256]));
        place(content, mesh, textured(TextureBinding::new(texture)), 0.0)
    };
    (0..).zip(COLORS).map(column).collect()
}

fn assert_columns(picture: &Picture, shown: impl Fn(usize) -> bool) {
    assert_picture(
        picture,
        0,
        |x, _| if shown(x as usize / 8) { COLORS[x as usize / 8] } else { BLACK },
    );
}

fn waiting(rig: &mut Rig, content: &mut SceneContent) -> Vec<NodeId> {
    rig.renderer.waiting_nodes(&rig.arena.freeze(content)).unwrap()
}

fn draw_until_resident(rig: &mut Rig, content: &mut SceneContent) {
    let mut frames = 0..100_000;
    while {
        rig.draw(content);
        !waiting(rig, content).is_empty()
    } {
        frames.next().expect("the assets never arrived");
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn each_streamed_frame_shows_exactly_the_nodes_that_are_not_waiting() {
    on_device(|rig| {
        rig.renderer.set_uploads(Uploads::stream(1)).unwrap();
        let mut content = SceneContent::new();
        let nodes = heavy_columns(&mut content);
        for frame in 0.. {
            let picture = rig.picture(&mut content);
            let waiting = waiting(rig, &mut content);
            assert_columns(&picture, |column| !waiting.contains(&nodes[column]));
            if waiting.is_empty() {
                assert!(frame >= 8, "eight assets start in eight frames");
                break;
            }
            assert!(frame < 100_000, "the assets never arrived");
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn assets_that_are_streamed_in_several_pieces_arrive_in_order() {
    on_device(|rig| {
        rig.renderer.set_uploads(Uploads::stream(1)).unwrap();
        let mut content = SceneContent::new();
        // 3.5 MiB, in four bands from the top down.
        let texels = COLORS.map(|color| vec![color; 1024 * 224]).concat();
        let binding = unfiltered(&mut content, texture(1024, &texels));
        let mut mesh = backdrop();
        mesh.positions.resize(150_000, Vec3::ZERO);
        mesh.uv_sets[0].resize(150_000, Default::default());
        place(&mut content, mesh, textured(binding), 0.0);
        draw_until_resident(rig, &mut content);
        assert_picture(&rig.picture(&mut content), 0, |_, y| COLORS[3 - y as usize / 8]);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn frames_overlap_the_background_and_its_memory_comes_back() {
    on_device(|rig| {
        rig.renderer.set_uploads(Uploads::stream(1 << 20)).unwrap();
        let mut used = Vec::new();
        for _ in 0..4 {
            let mut content = SceneContent::new();
            heavy_columns(&mut content);
            draw_until_resident(rig, &mut content);
            assert_columns(&rig.picture(&mut content), |_| true);
            let resident = rig.renderer.memory_usage().used;
            drop(content);
            rig.renderer.wait_idle().unwrap();
            used.push(rig.renderer.memory_usage().used);
            assert!(resident - used.last().unwrap() > 4 * (256 * 256 * 4 + 20_000 * 20));
        }
        assert_eq!(used[2], used[3]);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn assets_on_their_way_can_be_waited_for_replaced_or_dropped() {
    on_device(|rig| {
        let stream = Uploads::stream(u64::MAX);
        let mut content = SceneContent::new();
        heavy_columns(&mut content);
        rig.renderer.set_uploads(stream).unwrap();
        assert_columns(&rig.picture(&mut content), |_| false);

        let first = content.assets.textures().next().unwrap().0;
        content.assets.replace_texture(first, texture(1, &[BLACK])).unwrap();
        rig.renderer.set_uploads(Uploads::Wait).unwrap();
        assert_columns(&rig.picture(&mut content), |column| column != 0);

        // The renderer goes while these are under way, and the layer checks that nothing leaks.
        heavy_columns(&mut content);
        rig.renderer.set_uploads(stream).unwrap();
        rig.draw(&mut content);
        assert_eq!(waiting(rig, &mut content).len(), 4);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn released_assets_draw_on_their_renderer_and_are_refused_by_another() {
    let mut content = SceneContent::new();
    let nodes = heavy_columns(&mut content);
    on_device(|rig| {
        assert_eq!(rig.renderer.release_cpu_copies(&mut content.assets), 0);
        rig.draw(&mut content);
        assert_eq!(rig.renderer.release_cpu_copies(&mut content.assets), 8);
        assert!(content.assets.meshes().all(|(_, mesh)| mesh.data().positions.is_empty()));
        assert!(content.assets.textures().all(|(_, texture)| texture.levels().len() == 0));

        let drawables: Vec<_> = content.scene.drawables(nodes[1]).unwrap().collect();
        content.scene.remove_node(nodes[1]).unwrap();
        assert_columns(&rig.picture(&mut content), |column| column != 1);
        content.scene.set_drawables(nodes[0], &drawables).unwrap();
        assert_columns(&rig.picture(&mut content), |column| column != 0);
    });
    on_device(|rig| {
        let refusal = rig.renderer.prepare(&rig.arena.freeze(&mut content));
        assert!(matches!(refusal, Err(Error::InvalidInput(InputError::ReleasedMesh(_)))));
    });
}
