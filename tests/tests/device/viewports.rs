//! Several views in one target.

use fire_core::glam::Vec2;
use fire_core::*;
use fire_tests::device::*;

fn area(x: u32, y: u32, width: u32, height: u32) -> Rect {
    Rect { x, y, extent: Extent::new(width, height) }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn each_viewport_has_the_bytes_of_its_view_drawn_alone() {
    let mut content = SceneContent::new();
    let matte = Material::new(glam::Vec4::new(0.8, 0.3, 0.1, 1.0), 0.0, 0.5);
    let ball = place(&mut content, MeshData::sphere(1.0, 16), matte.clone(), 0.0);
    place(&mut content, MeshData::cuboid(glam::vec3(4.0, 4.0, 0.2)), matte, -1.5);
    content.scene.edit_appearance(ball, |it| it.outline = Some(glam::Vec3::Y)).unwrap();
    let view = |eye| {
        View::new(
            Camera::look_at(
                eye,
                glam::Vec3::ZERO,
                glam::Vec3::Y,
                Projection::perspective(1.0, 0.1),
            )
            .unwrap(),
        )
    };
    let mut views = [view(glam::vec3(0.0, 0.0, 5.0)), view(glam::vec3(3.0, 1.0, 3.0))];
    views[1].sections.push(Section::new(glam::Vec3::Z * 0.5, glam::Vec3::Z));
    on_device(|rig| {
        let alone = views.clone().map(|view| {
            rig.view = view;
            rig.picture(&mut content)
        });
        assert_ne!(alone[0].rgba8(), alone[1].rgba8());
        // The second is cropped by the target, and the third lies outside it.
        let [first, second] = views;
        let areas = [area(0, 0, SIDE, SIDE), area(40, 2, SIDE, SIDE), area(64, 0, 8, 8)];
        rig.view = View::split(
            areas
                .into_iter()
                .zip([first.clone(), second, first])
                .map(|(area, view)| Viewport::new(area, view)),
        );
        rig.target = rig.renderer.create_offscreen_target(Extent::new(64, SIDE)).unwrap();
        assert_picture(&rig.picture(&mut content), 0, |x, up| match (x, SIDE - 1 - up) {
            (..32, y) => alone[0].pixel(x, y).unwrap(),
            (40.., y @ 2..) => alone[1].pixel(x - 40, y - 2).unwrap(),
            _ => BLACK,
        });
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_transparent_viewport_shows_its_own_layer_over_the_view_and_picks_there() {
    let mut content = SceneContent::new();
    place(&mut content, backdrop(), flat(BLUE), 0.0);
    let badge = place(&mut content, rectangle(0..4, 0..4), flat(RED), -5.0);
    content.scene.edit_appearance(badge, |it| it.layers = Some(2)).unwrap();
    let mut corner = pixel_view(Extent::new(8, 8));
    (corner.layers, corner.background) = (2, Background::Transparent);
    let viewport = Viewport::new(area(20, 4, 8, 8), corner);
    on_device(|rig| {
        rig.view.viewports.push(viewport.clone());
        assert_rectangles(
            &rig.picture(&mut content),
            &[(0..32, 0..32, BLUE), (20..24, 20..24, RED)],
        );
        let draws = rig.arena.freeze(&mut content);
        let picked = [(21.0, 11.0), (27.0, 11.0), (1.0, 7.0)]
            .map(|at| viewport.pick(&draws, Vec2::from(at)));
        assert_eq!(picked.map(|hit| hit.map(|it| it.node)), [Some(badge), None, None]);

        rig.view.viewports[0].view.viewports.push(viewport.clone());
        assert!(matches!(
            rig.renderer.draw_frame(rig.target, &draws, &rig.view),
            Err(Error::InvalidInput(_))
        ));
    });
}
