//! A camera whose principal point is off centre, in every pass that works with the view.

use fire_core::glam::{Vec2, Vec3, Vec4};
use fire_core::*;
use fire_tests::device::*;

const WHOLE: Extent = Extent::new(192, 192);
const CROP: Extent = Extent::new(80, 64);
const CORNER: [u32; 2] = [104, 112];
const FOV_Y: f32 = 1.0;

/// A ball on the ground, in the corner of the picture, with small lights around it.
fn lit_ball() -> SceneContent {
    let mut content = SceneContent::new();
    let chalk = Material::new(Vec4::new(0.5, 0.5, 0.5, 1.0), 0.0, 0.6);
    let ball = place(&mut content, MeshData::sphere(0.7, 32), chalk, 0.0);
    let center = Vec3::new(1.4, 0.7, 1.6);
    content.scene.set_translation(ball, center).unwrap();
    for axis in Vec3::AXES {
        let mut light = Light::new(LightKind::Point, 0.5);
        (light.color, light.range) = (axis, Some(0.6));
        let place = center + (axis * 1.5 + Vec3::new(-0.6, 0.3, 0.6)).normalize();
        let node = content.scene.add_node(None, Transform::from_translation(place)).unwrap();
        content.scene.set_light(node, Some(light)).unwrap();
    }
    content
}

#[test]
#[ignore = "needs a Vulkan device"]
fn an_off_center_pinhole_shows_a_crop_of_the_centered_picture() {
    // The ground's shadow fades before the edge of any picture but a pinhole's.
    assert_is_cropped(Projection::perspective(FOV_Y, 0.1), None);
    assert_is_cropped(pinhole(WHOLE, [0, 0]), Some(Ground::at(0.0)));
}

fn pinhole(image: Extent, corner: [u32; 2]) -> Projection {
    let focal_length = Vec2::splat(96.0 / (FOV_Y / 2.0).tan());
    let principal_point = 96.0 - Vec2::from(corner.map(|at| at as f32));
    Projection::Pinhole { focal_length, principal_point, image, near: 0.1, far: None }
}

fn assert_is_cropped(centered: Projection, ground: Option<Ground>) {
    let mut content = lit_ball();
    let [whole, crop] = on_device(|rig| {
        [(centered, WHOLE), (pinhole(CROP, CORNER), CROP)].map(|(lens, size)| {
            let eye = Vec3::new(0.0, 4.0, 6.0);
            rig.view = View::new(Camera::look_at(eye, Vec3::Y, Vec3::Y, lens).unwrap());
            rig.view.background = Background::Environment;
            rig.view.ground = ground;
            rig.renderer.resize(rig.target, size).unwrap();
            rig.picture(&mut content)
        })
    });
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("crop.png");
    crop.save_png(&file).unwrap();
    assert_eq!(image::open(&file).unwrap().into_rgba8().as_raw(), crop.rgba8());
    assert!(crop.save_png(file.join("below a file.png")).is_err());

    let pixels = (0..CROP.height).flat_map(|y| (0..CROP.width).map(move |x| (x, y)));
    let differs = |&(x, y): &(u32, u32)| {
        let expected = whole.pixel(CORNER[0] + x, CORNER[1] + y).unwrap();
        crop.pixel(x, y).unwrap().iter().zip(expected).any(|(a, b)| a.abs_diff(b) > 3)
    };
    // Shadow maps are fitted to each view, so a shadow's edge may differ a little.
    let differences = pixels.filter(differs).count();
    assert!(differences <= 25, "{differences}");
}
