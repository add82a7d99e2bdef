//! One model through three kinds of camera, with debug lines: `perspective.png`,
//! `orthographic.png` and `pinhole.png`.

use fire_backend_vulkan::{Renderer, Vulkan};
use fire_core::glam::{Affine3A, Quat, Vec3, vec2, vec3};
use fire_core::*;

fn main() -> fire_examples::Result {
    let (mut content, mut arena) = (SceneContent::new(), DrawListArena::new());
    content.add_model(&fire_examples::cube()?)?;
    let mut lines = DebugLines::new();
    lines.axes(Affine3A::IDENTITY, 2.0).circle(Vec3::NEG_Y, Vec3::Y, 1.8, Vec3::ONE);
    lines.show(&mut content)?;
    let draws = arena.freeze(&mut content);

    let size = Extent::new(640, 480);
    let (direction, fov_y) = (vec3(-1.0, -0.5, -2.0), 35_f32.to_radians());
    let perspective = Camera::framing(&draws.hull(), direction, fov_y, size.aspect_ratio())?;

    let parallel = Projection::Orthographic { half_height: 2.2, near: 0.0, far: 20.0 };
    let isometric = Camera::look_at(Vec3::splat(5.0), Vec3::ZERO, Vec3::Y, parallel)?;

    // A calibration as OpenCV gives it, with the pose that takes world points to the camera.
    let (fx, fy, cx, cy) = (525.0, 525.0, 250.5, 239.5);
    let (rotation, translation) = (Quat::from_scaled_axis(vec3(-2.8, 0.0, 0.0)), Vec3::Z * 6.0);
    let intrinsics = Projection::Pinhole {
        focal_length: vec2(fx, fy),
        principal_point: vec2(cx, cy) + 0.5,
        image: size,
        near: 0.1,
        far: None,
    };
    // OpenCV's camera looks down +z with y down, and ours down -z with y up.
    let turned = rotation.inverse() * Quat::from_rotation_x(std::f32::consts::PI);
    let pinhole = Camera::new(rotation.inverse() * -translation, turned, intrinsics)?;

    let mut renderer = Renderer::new(Vulkan::new()?)?;
    let target = renderer.create_offscreen_target(size)?;
    for (camera, file) in [
        (perspective, "perspective.png"),
        (isometric, "orthographic.png"),
        (pinhole, "pinhole.png"),
    ] {
        renderer.draw_frame(target, &draws, &View::new(camera))?;
        renderer.read_pixels(target)?.save_png(file)?;
    }
    Ok(())
}
