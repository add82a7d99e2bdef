//! Pixels that are asked for by ticket.

use fire_core::glam::Vec3;
use fire_core::*;
use fire_tests::device::*;

#[test]
#[ignore = "needs a Vulkan device"]
fn each_ticket_holds_its_own_frame_whatever_is_drawn_later() {
    on_device(|rig| {
        let mut content = SceneContent::new();
        let node = place(&mut content, rectangle(0..2, 0..4), flat(RED), 0.0);
        let ask = |x: u32| {
            content
                .scene
                .set_transform(node, Transform::from_translation(Vec3::X * x as f32))
                .unwrap();
            rig.draw(&mut content);
            (x, rig.renderer.request_pixels(rig.target).unwrap())
        };
        let tickets: Vec<_> = (0..8).map(ask).collect();
        rig.renderer.destroy_target(rig.target).unwrap();
        let mut picture = Picture::default();
        for (x, ticket) in tickets.iter().rev() {
            rig.renderer.wait_pixels_into(ticket, &mut picture).unwrap();
            assert!(rig.renderer.poll_pixels(ticket).unwrap());
            assert_rectangles(&picture, &[(*x..x + 2, 0..4, RED)]);
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_rectangle_is_that_part_of_every_output() {
    on_device(|rig| {
        let mut content = SceneContent::new();
        for (id, x, color) in [(1, 3..9, RED), (2, 9..20, GREEN)] {
            let node = place(&mut content, rectangle(x, 20..29), flat(color), id as f32);
            content.scene.set_output_id(node, Some(id)).unwrap();
        }
        let outputs = &mut rig.view.outputs;
        (outputs.depth, outputs.normals, outputs.ids, outputs.linear_color) =
            (true, true, true, true);
        let whole = rig.picture(&mut content);
        let rect = Rect { x: 1, y: 2, extent: Extent::new(11, 3) };
        let ticket = rig.renderer.request_rect(rig.target, rect).unwrap();
        let part = rig.renderer.wait_pixels(&ticket).unwrap();

        fn cut<T: Copy>(all: Option<&[T]>) -> Vec<T> {
            all.unwrap()
                .chunks(SIDE as usize)
                .skip(2)
                .take(3)
                .flat_map(|row| row[1..12].to_vec())
                .collect()
        }
        assert_eq!(part.extent(), rect.extent);
        assert_eq!(part.ids().unwrap()[11..22], [0, 0, 1, 1, 1, 1, 1, 1, 2, 2, 2]);
        assert_eq!(part.rgba8(), cut(Some(whole.rgba8().as_chunks::<4>().0)).concat());
        assert_eq!(part.depth().unwrap(), cut(whole.depth()));
        assert_eq!(part.normals().unwrap(), cut(whole.normals()));
        assert_eq!(part.linear_color().unwrap(), cut(whole.linear_color()));
        let mut own = [0; 4 * 11 * 3];
        rig.renderer.wait_rgba8_into(&ticket, &mut own).unwrap();
        assert_eq!(own, part.rgba8());
    });
}
