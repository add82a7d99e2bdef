//! The camera that circles a point.

use fire_core::glam::{BVec3, Vec2, Vec3};
use fire_core::{Bounds, Extent, Orbit};
use fire_tests::content::random_vector;

const SIZE: Extent = Extent::new(800, 600);

fn on_z_axis() -> Orbit {
    let mut orbit = Orbit::framing(Bounds::EMPTY, SIZE);
    orbit.look_at(Vec3::Z * 10.0, Vec3::ZERO);
    orbit
}

/// From the top left corner.
fn pixel_of(point: Vec3, orbit: &Orbit) -> Vec2 {
    let clip = orbit.camera().view_projection(SIZE.aspect_ratio()).project_point3(point);
    Vec2::new(400.0 * (1.0 + clip.x), 300.0 * (1.0 - clip.y))
}

#[track_caller]
fn assert_eye(orbit: &Orbit, expected: Vec3) {
    let eye = orbit.camera().position();
    assert!(eye.abs_diff_eq(expected, 1e-4), "the eye is at {eye}");
}

#[test]
fn framing_shows_all_of_a_box_of_any_scale_from_any_side() {
    let mut rng = fastrand::Rng::with_seed(3);
    for scale in [1e-6, 1.0, 1e6].repeat(50) {
        let bounds = Bounds::of_points([(); 2].map(|()| random_vector(&mut rng) * scale));
        let size = Extent::new(rng.u32(50..900), rng.u32(50..900));
        let mut orbit = Orbit::framing(Bounds::EMPTY, size);
        orbit.turn(random_vector(&mut rng).truncate() * 900.0, size);
        let direction = orbit.camera().rotation();
        orbit.frame(bounds, size);
        assert_eq!((orbit.target(), orbit.camera().rotation()), (bounds.center(), direction));
        let mut widest = 0.0_f32;
        for corner in 0..8 {
            let high = BVec3::new(corner & 1 > 0, corner & 2 > 0, corner & 4 > 0);
            let point = Vec3::select(high, bounds.max, bounds.min);
            let seen = orbit.camera().view_projection(size.aspect_ratio()).project_point3(point);
            assert!(seen.abs().max_element() <= 1.0 && seen.z > 0.0, "{bounds:?}: {seen}");
            widest = widest.max(seen.truncate().abs().max_element());
        }
        assert!(widest > 0.5, "{bounds:?} is too small: {widest}");
    }
}

#[test]
fn the_scene_turns_with_the_drag_and_stops_at_the_poles() {
    let mut orbit = on_z_axis();
    orbit.turn(Vec2::new(300.0, 0.0), SIZE);
    assert_eye(&orbit, Vec3::NEG_X * 10.0);
    orbit.turn(Vec2::new(0.0, 5000.0), SIZE);
    assert_eye(&orbit, Vec3::Y * 10.0);
    orbit.turn(Vec2::new(0.0, -300.0), SIZE);
    assert_eye(&orbit, Vec3::NEG_X * 10.0);
}

#[test]
fn panning_keeps_the_target_under_the_pointer() {
    let mut orbit = on_z_axis();
    orbit.turn(Vec2::new(70.0, 110.0), SIZE);
    orbit.pan(Vec2::new(120.0, -45.0), SIZE);
    assert!(pixel_of(Vec3::ZERO, &orbit).abs_diff_eq(Vec2::new(520.0, 255.0), 0.01));
}

#[test]
fn zooming_magnifies_within_its_range() {
    let mut orbit = on_z_axis();
    orbit.zoom(4.0);
    assert_eye(&orbit, Vec3::Z * 2.5);
    orbit.zoom(f32::INFINITY);
    assert_eye(&orbit, Vec3::Z * 1e-3);
    orbit.zoom(1e-30);
    assert_eq!(orbit.camera().position().z, 1e5);
}

#[test]
fn moves_that_give_no_camera_are_ignored() {
    let mut orbit = on_z_axis();
    for (pixels, size) in
        [(Vec2::NAN, SIZE), (Vec2::INFINITY, SIZE), (Vec2::ONE, Extent::new(9, 0))]
    {
        orbit.turn(pixels, size);
        orbit.pan(pixels, size);
    }
    [0.0, -1.0, f32::NAN].into_iter().for_each(|factor| orbit.zoom(factor));
    orbit.look_at(Vec3::ONE, Vec3::ONE);
    orbit.look_at(Vec3::NAN, Vec3::ONE);
    orbit.frame(Bounds { min: Vec3::MIN, max: Vec3::MAX }, SIZE);
    assert_eq!(orbit, on_z_axis());
}
