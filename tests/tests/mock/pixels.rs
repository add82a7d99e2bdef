//! Pixels, rays and the world, against the matrix that draws.

use fire_core::glam::{BVec3, Quat, Vec2, Vec3};
use fire_core::{Bounds, Camera, CameraError, Extent, Projection, Ray, RayError};
use fire_tests::content::random_vector;

const SIZE: Extent = Extent::new(640, 400);

fn cameras() -> [Camera; 3] {
    let (near, far, image) = (0.5, 50.0, Extent::new(300, 200));
    let (focal_length, principal_point) = (Vec2::new(210.0, 260.0), Vec2::new(110.0, 130.0));
    [
        Projection::Perspective { fov_y: 0.9, near, far: Some(far) },
        Projection::Orthographic { half_height: 3.0, near, far },
        Projection::Pinhole { focal_length, principal_point, image, near, far: Some(far) },
    ]
    .map(|it| Camera::look_at(Vec3::new(4.0, -7.0, 3.0), Vec3::ZERO, Vec3::Z, it).unwrap())
}

fn clip(camera: &Camera, point: Vec3) -> Vec3 {
    camera.view_projection(SIZE.aspect_ratio()).project_point3(point)
}

#[test]
fn conversions_agree_with_the_projection_and_undo_each_other() {
    let mut rng = fastrand::Rng::with_seed(1);
    for camera in cameras().repeat(50) {
        let point = random_vector(&mut rng) * 4.0;
        let drawn =
            (clip(&camera, point).truncate() + Vec2::new(1.0, -1.0)) * Vec2::new(320.0, -200.0);
        let pixel = camera.world_to_pixel(SIZE, point).unwrap();
        assert!(pixel.abs_diff_eq(drawn, 0.01), "{pixel} is not {drawn}");
        let back = camera.pixel_to_world(SIZE, pixel, camera.depth_of(point)).unwrap();
        assert!(back.abs_diff_eq(point, 1e-4), "{back} is not {point}");

        let ray = camera.pixel_to_ray(SIZE, pixel).unwrap();
        assert!(ray.at(ray.origin().distance(point)).abs_diff_eq(point, 1e-4));
        let ends = [*ray.range().start(), *ray.range().end()];
        let [near, far] = ends.map(|distance| camera.depth_of(ray.at(distance)));
        assert!((near - 0.5).abs() < 1e-4 && (far - 50.0).abs() < 1e-3, "{near} to {far}");

        let step = camera.rotation() * Vec3::Y * camera.pixel_size(SIZE, point).unwrap();
        let above = camera.world_to_pixel(SIZE, point + step).unwrap();
        assert!(above.abs_diff_eq(pixel - Vec2::Y, 0.01));
    }
}

#[test]
fn what_has_no_pixel_or_point_gives_none() {
    let [perspective, orthographic, _] = cameras();
    let behind = perspective.position() * 2.0;
    assert_eq!(perspective.world_to_pixel(SIZE, behind), None);
    assert_eq!(perspective.pixel_to_world(SIZE, Vec2::ONE, 0.0), None);
    assert!(orthographic.world_to_pixel(SIZE, behind).is_some());
    for camera in cameras() {
        for (size, number) in [(SIZE, f32::NAN), (SIZE, f32::INFINITY), (Extent::new(9, 0), 1.0)] {
            assert_eq!(camera.pixel_to_ray(size, Vec2::splat(number)), None);
            assert_eq!(camera.pixel_to_world(size, Vec2::ONE, number), None);
            assert_eq!(camera.world_to_pixel(size, Vec3::splat(number)), None);
            assert_eq!(camera.pixel_size(size, Vec3::splat(number)), None);
        }
    }
}

#[test]
fn a_ray_is_checked_and_meets_planes_within_its_range() {
    assert_eq!(Ray::new(Vec3::NAN, Vec3::X), Err(RayError::InvalidOrigin));
    assert_eq!(Ray::new(Vec3::ONE, Vec3::INFINITY), Err(RayError::NoDirection));
    assert_eq!(Ray::between(Vec3::ONE, Vec3::ONE), Err(RayError::NoDirection));
    let ray = Ray::between(Vec3::Z * 4.0, Vec3::X * 3.0).unwrap();
    assert_eq!(ray.with_range(0.0..=f32::NAN), Err(RayError::InvalidRange));
    assert_eq!(ray.range(), 0.0..=5.0);
    assert_eq!(ray.intersect_plane(Vec3::Z * 2.0, Vec3::Z), Some(Vec3::new(1.5, 0.0, 2.0)));
    assert_eq!(ray.intersect_plane(Vec3::NEG_Z, Vec3::Z), None);
    assert_eq!(ray.intersect_plane(Vec3::Y, Vec3::Y), None);
}

#[test]
fn a_camera_of_any_projection_frames_a_box_without_turning() {
    let mut rng = fastrand::Rng::with_seed(2);
    for camera in cameras().repeat(30) {
        let turn = Quat::from_scaled_axis(random_vector(&mut rng) * 3.0);
        let camera = Camera::new(Vec3::ZERO, turn, camera.projection()).unwrap();
        let bounds = Bounds::of_points([(); 2].map(|()| random_vector(&mut rng) * 100.0));
        let framed = camera.framed(bounds, SIZE.aspect_ratio()).unwrap();
        assert!(framed.rotation().abs_diff_eq(camera.rotation(), 1e-6));
        let seen = Bounds::of_points((0..8).map(|corner| {
            let high = BVec3::new(corner & 1 > 0, corner & 2 > 0, corner & 4 > 0);
            clip(&framed, Vec3::select(high, bounds.max, bounds.min))
        }));
        let fill = seen.half_extents().truncate().max_element();
        assert!(seen.center().truncate().length() < 1e-3 && fill > 0.5 && fill < 0.9, "{seen:?}");
        assert!(seen.min.z > 0.0 && seen.max.z < 1.0, "{seen:?}");
        assert_eq!(camera.framed(bounds, f32::NAN), Err(CameraError::InvalidFieldOfView));
    }
}
