//! Cameras and bounds.

use fire_core::glam::{Affine3A, Quat, Vec2, Vec3};
use fire_core::{Bounds, Camera, CameraError, Extent, Projection};
use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};

const LENS: Projection = Projection::Perspective { fov_y: FRAC_PI_2, near: 1.0, far: Some(10.0) };

fn at_origin(projection: Projection) -> Result<Camera, CameraError> {
    Camera::new(Vec3::ZERO, Quat::IDENTITY, projection)
}

#[track_caller]
fn assert_projects(camera: Camera, aspect_ratio: f32, point: [f32; 3], expected: [f32; 3]) {
    let found = camera.view_projection(aspect_ratio).project_point3(point.into());
    assert!(found.abs_diff_eq(expected.into(), 1e-4), "{point:?} went to {found}");
}

#[test]
fn clip_space_has_y_up_and_depth_from_one_at_near_to_zero_at_far() {
    let camera = at_origin(LENS).unwrap();
    assert_projects(camera, 2.0, [2.0, 1.0, -1.0], [1.0, 1.0, 1.0]);
    assert_projects(camera, 2.0, [0.0, -10.0, -10.0], [0.0, -1.0, 0.0]);
}

#[test]
fn a_projection_without_a_far_plane_sees_everything() {
    let camera = at_origin(Projection::perspective(FRAC_PI_2, 0.5)).unwrap();
    assert_projects(camera, 1.0, [0.0, 0.0, -0.5], [0.0, 0.0, 1.0]);
    assert!(camera.view_projection(1.0).project_point3(Vec3::NEG_Z * 1e30).z > 0.0);
}

#[test]
fn an_orthographic_projection_keeps_sizes() {
    let camera = at_origin(Projection::Orthographic { half_height: 2.0, near: -1.0, far: 3.0 });
    assert_projects(camera.unwrap(), 1.5, [3.0, 2.0, 1.0], [1.0, 1.0, 1.0]);
    assert_projects(camera.unwrap(), 1.5, [3.0, 2.0, -3.0], [1.0, 1.0, 0.0]);
}

fn pinhole(focal_length: [f32; 2], center: [f32; 2], image: Extent, near: f32) -> Projection {
    let (focal_length, principal_point) = (Vec2::from(focal_length), Vec2::from(center));
    Projection::Pinhole { focal_length, principal_point, image, near, far: Some(10.0) }
}

#[test]
fn a_pinhole_puts_a_point_where_its_intrinsics_say() {
    let camera = at_origin(pinhole([100.0, 50.0], [40.0, 60.0], Extent::new(200, 100), 1.0));
    // Pixels (40, 60) and (150, 10) of 200 by 100.
    assert_projects(camera.unwrap(), 2.0, [0.0, 0.0, -1.0], [-0.6, -0.2, 1.0]);
    assert_projects(camera.unwrap(), 2.0, [11.0, 10.0, -10.0], [0.5, 0.8, 0.0]);
    // A target twice as wide adds as much again to the sides.
    assert_projects(camera.unwrap(), 4.0, [11.0, 10.0, -10.0], [0.25, 0.8, 0.0]);
}

#[test]
fn intrinsics_must_describe_a_picture() {
    let (image, fine) = (Extent::new(4, 4), [2.0; 2]);
    let lengths = [0.0, -1.0, f32::NAN, f32::INFINITY].map(|bad| ([2.0, bad], fine, image));
    let others = [(fine, [f32::NAN, 0.0], image), (fine, fine, Extent::new(0, 4))];
    for (focal_length, center, image) in lengths.into_iter().chain(others) {
        let refused = at_origin(pinhole(focal_length, center, image, 1.0));
        assert_eq!(refused, Err(CameraError::InvalidIntrinsics), "{focal_length:?} {center:?}");
    }
    assert_eq!(at_origin(pinhole(fine, fine, image, 0.0)), Err(CameraError::InvalidDepthRange));
}

#[test]
fn look_at_centres_the_target_and_is_right_handed() {
    let camera = Camera::look_at(Vec3::X * 10.0, Vec3::ZERO, Vec3::Y, LENS).unwrap();
    assert_projects(camera, 1.0, [0.0; 3], [0.0; 3]);
    assert_projects(camera, 1.0, [0.0, 5.0, -10.0], [1.0, 0.5, 0.0]);
}

#[test]
fn looking_along_up_is_allowed() {
    for eye in [Vec3::Y * 10.0, Vec3::NEG_Y * 10.0] {
        let camera = Camera::look_at(eye, Vec3::ZERO, Vec3::Y, LENS).unwrap();
        assert_projects(camera, 1.0, [10.0, 0.0, 0.0], [1.0, 0.0, 0.0]);
    }
}

#[test]
fn a_camera_needs_a_finite_pose_and_a_direction() {
    let zero = Quat::from_xyzw(0.0, 0.0, 0.0, 0.0);
    assert_eq!(Camera::new(Vec3::NAN, Quat::IDENTITY, LENS), Err(CameraError::InvalidPose));
    assert_eq!(Camera::new(Vec3::ZERO, zero, LENS), Err(CameraError::InvalidPose));
    assert_eq!(Camera::look_at(Vec3::X, Vec3::X, Vec3::Y, LENS), Err(CameraError::NoDirection));
    assert_eq!(Camera::look_at(Vec3::X, Vec3::Y, Vec3::ZERO, LENS), Err(CameraError::NoDirection));
}

#[test]
fn a_field_of_view_lies_between_nothing_and_half_a_turn() {
    for fov_y in [0.0, -1.0, PI, f32::NAN, f32::INFINITY] {
        let refused = at_origin(Projection::perspective(fov_y, 1.0));
        assert_eq!(refused, Err(CameraError::InvalidFieldOfView), "{fov_y}");
    }
}

#[test]
fn the_near_plane_lies_in_front_and_before_the_far_one() {
    for (near, far) in [(0.0, None), (f32::NAN, None), (2.0, Some(2.0)), (1.0, Some(f32::INFINITY))]
    {
        let refused = at_origin(Projection::Perspective { fov_y: 1.0, near, far });
        assert_eq!(refused, Err(CameraError::InvalidDepthRange), "{near} to {far:?}");
    }
}

#[test]
fn framing_shows_every_corner_of_any_box() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let mut vector = || fire_tests::content::random_vector(&mut rng);
        let (bounds, direction) = (Bounds::of_points([vector() * 50.0, vector()]), vector());
        let aspect_ratio = 0.3 + 3.0 * rng.f32();
        let camera = Camera::framing(bounds, direction, 0.8, aspect_ratio).unwrap();
        for corner in 0..8 {
            let high = fire_core::glam::BVec3::new(corner & 1 > 0, corner & 2 > 0, corner & 4 > 0);
            let point = Vec3::select(high, bounds.max, bounds.min);
            let seen = camera.view_projection(aspect_ratio).project_point3(point);
            assert!(seen.abs().max_element() <= 1.0 && seen.z > 0.0, "{bounds:?}: {seen}");
        }
    }
}

#[test]
fn nothing_and_a_single_point_can_be_framed() {
    for (bounds, center) in [(Bounds::EMPTY, Vec3::ZERO), (Bounds::of_points([Vec3::X]), Vec3::X)] {
        let position = Camera::framing(bounds, Vec3::NEG_Z, 1.0, 1.0).unwrap().position();
        assert!(position.z > 1.0 && position.with_z(0.0).abs_diff_eq(center, 1e-5), "{position}");
    }
}

#[test]
fn empty_bounds_change_no_union_and_stay_empty() {
    let unit = Bounds { min: Vec3::ZERO, max: Vec3::ONE };
    assert_eq!(Bounds::EMPTY.union(unit), unit);
    assert!(Bounds::of_points([]).transformed(&Affine3A::from_translation(Vec3::X)).is_empty());
    assert!(!Bounds::of_points([Vec3::X]).is_empty());
}

#[test]
fn transformed_bounds_hold_the_turned_box_tightly() {
    let turn = Affine3A::from_rotation_translation(Quat::from_rotation_y(FRAC_PI_4), Vec3::Y);
    let bounds = Bounds { min: Vec3::NEG_ONE, max: Vec3::ONE }.transformed(&turn);
    assert!(bounds.center().abs_diff_eq(Vec3::Y, 1e-6));
    assert!(bounds.half_extents().abs_diff_eq(Vec3::new(SQRT_2, 1.0, SQRT_2), 1e-6));
}
