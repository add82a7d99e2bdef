//! Assets come, change and go while earlier frames are still running.

use fire_core::glam::Vec3;
use fire_core::*;
use fire_tests::device::*;

fn drawable_of(content: &SceneContent, node: NodeId) -> Drawable {
    content.scene.drawables(node).unwrap().next().unwrap()
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_mesh_and_a_texture_can_be_replaced_in_every_frame() {
    let mut content = SceneContent::new();
    let binding = unfiltered(&mut content, texture(1, &[RED]));
    let node = place(&mut content, rectangle(0..1, 0..1), textured(binding), 0.0);
    let mesh = drawable_of(&content, node).mesh;
    on_device(|rig| {
        for side in 1..=12 {
            let color = [RED, GREEN, BLUE][side as usize % 3];
            let texels = vec![color; (side * side) as usize];
            content.assets.replace_texture(binding.texture, texture(side, &texels)).unwrap();
            content
                .assets
                .replace_mesh(mesh, Mesh::new(rectangle(0..side, 0..4)).unwrap())
                .unwrap();
            if side % 4 == 0 {
                assert_rectangles(&rig.picture(&mut content), &[(0..side, 0..4, color)]);
            } else {
                rig.draw(&mut content);
            }
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn an_edit_does_not_reach_a_frame_that_was_submitted_before_it() {
    let mut content = SceneContent::new();
    let node = place(&mut content, rectangle(0..4, 0..4), flat(RED), 0.0);
    let Drawable { mesh, material, .. } = drawable_of(&content, node);
    on_device(|rig| {
        rig.draw(&mut content);
        let first = rig.target;
        rig.target = rig.renderer.create_offscreen_target(Extent::new(SIDE, SIDE)).unwrap();
        content.assets.replace_material(material, flat(GREEN)).unwrap();
        content.assets.replace_mesh(mesh, Mesh::new(rectangle(0..8, 0..8)).unwrap()).unwrap();
        content.scene.set_translation(node, Vec3::X * 10.0).unwrap();
        assert_rectangles(&rig.picture(&mut content), &[(10..18, 0..8, GREEN)]);
        assert_rectangles(&rig.renderer.read_pixels(first).unwrap(), &[(0..4, 0..4, RED)]);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn removed_assets_give_their_memory_back() {
    let mut content = SceneContent::new();
    place(&mut content, rectangle(0..4, 0..4), flat(RED), 0.0);
    on_device(|rig| {
        let mut used = Vec::new();
        for _ in 0..12 {
            let binding = unfiltered(&mut content, texture(256, &vec![GREEN; 256 * 256]));
            let node = place(&mut content, backdrop(), textured(binding), 1.0);
            rig.draw(&mut content);
            let Drawable { mesh, material, .. } = drawable_of(&content, node);
            content.scene.remove_node(node).unwrap();
            content.assets.remove_mesh(mesh).unwrap();
            content.assets.remove_material(material).unwrap();
            content.assets.remove_texture(binding.texture).unwrap();
            rig.draw(&mut content);
            assert_rectangles(&rig.picture(&mut content), &[(0..4, 0..4, RED)]);
            used.push(rig.renderer.memory_usage().used);
        }
        assert!(used[6..].iter().max() <= used[..6].iter().max(), "memory grows: {used:?}");
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn content_can_be_dropped_while_its_frame_runs() {
    on_device(|rig| {
        for color in [RED, GREEN, BLUE, WHITE] {
            let mut content = SceneContent::new();
            let binding = unfiltered(&mut content, texture(1, &[color]));
            place(&mut content, backdrop(), textured(binding), 0.0);
            rig.draw(&mut content);
        }
        assert_picture(&rig.renderer.read_pixels(rig.target).unwrap(), 0, |_, _| WHITE);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn hundreds_of_textured_materials_can_be_added_and_removed_by_halves() {
    let color = |x: u32, y: u32| [x as u8 * 8, y as u8 * 8, 255, 255];
    let mut content = SceneContent::new();
    on_device(|rig| {
        let mut rows: Vec<Vec<NodeId>> = Vec::new();
        for count in [4, 12, 2, 10] {
            for node in rows.split_off(rows.len().min(count as usize)).concat() {
                let material = drawable_of(&content, node).material;
                content.scene.remove_node(node).unwrap();
                content.assets.remove_material(material).unwrap();
            }
            for y in rows.len() as u32..count {
                let pixel = |x| {
                    let binding = unfiltered(&mut content, texture(1, &[color(x, y)]));
                    place(&mut content, rectangle(x..x + 1, y..y + 1), textured(binding), 0.0)
                };
                rows.push((0..SIDE).map(pixel).collect());
            }
            let expected = |x, y| if y < count { color(x, y) } else { BLACK };
            assert_picture(&rig.picture(&mut content), 1, expected);
        }
    });
}
