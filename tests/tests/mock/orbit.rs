//! The camera that circles a point.

use fire_core::glam::{BVec3, Vec2, Vec3};
use fire_core::{Bounds, Extent, Orbit, Projection};
use fire_tests::content::random_vector;
use std::f32::consts::{FRAC_PI_2, PI};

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
    for scale in [1e-6, 1.0, 1e6].repeat(100) {
        let bounds = Bounds::of_points([(); 2].map(|()| random_vector(&mut rng) * scale));
        let size = Extent::new(rng.u32(50..900), rng.u32(50..900));
        let mut orbit = Orbit::framing(Bounds::EMPTY, size);
        orbit.set_orthographic(rng.bool());
        orbit.set_up([Vec3::Y, Vec3::Z][rng.usize(..2)]);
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
        orbit.zoom_at(2.0, pixels, size);
    }
    [0.0, -1.0, f32::NAN].into_iter().for_each(|factor| orbit.zoom(factor));
    for vector in [Vec3::ZERO, Vec3::NAN, Vec3::INFINITY] {
        orbit.set_up(vector);
        orbit.view_from(vector);
    }
    [Vec3::NAN, Vec3::Z * 11.0].into_iter().for_each(|point| orbit.pivot_on(point));
    orbit.set_angles(f32::NAN, 1.0);
    orbit.look_at(Vec3::ONE, Vec3::ONE);
    orbit.look_at(Vec3::NAN, Vec3::ONE);
    orbit.frame(Bounds { min: Vec3::MIN, max: Vec3::MAX }, SIZE);
    assert_eq!(orbit, on_z_axis());
}

/// Off-centre views from all sides, with both projections and both usual axes up.
fn varied_orbits() -> impl Iterator<Item = Orbit> {
    let mut rng = fastrand::Rng::with_seed(8);
    (0..40).map(move |index| {
        let mut orbit = Orbit::default();
        orbit.set_orthographic(index % 2 == 0);
        orbit.set_up(if index % 4 < 2 { Vec3::Y } else { Vec3::Z });
        orbit.set_angles(rng.f32() * 7.0, rng.f32() * 3.0 - 1.5);
        orbit.frame(Bounds { min: Vec3::NEG_ONE, max: Vec3::new(3.0, 1.0, 2.0) }, SIZE);
        orbit.pivot_on(random_vector(&mut rng));
        orbit
    })
}

#[track_caller]
fn assert_shows(orbit: &Orbit, point: Vec3, pixel: Vec2) {
    let found = pixel_of(point, orbit);
    assert!(found.abs_diff_eq(pixel, 0.02), "{point} is at {found}, not {pixel}: {orbit:?}");
}

#[test]
fn quarter_turns_look_exactly_along_the_axes() {
    let mut orbit = on_z_axis();
    orbit.set_up(Vec3::Z);
    // The angles, the side that they look from, and what is then up in the picture.
    let views = [
        (0.0, 0.0, Vec3::NEG_Y, Vec3::Z),
        (FRAC_PI_2, 0.0, Vec3::X, Vec3::Z),
        (-FRAC_PI_2, 0.0, Vec3::NEG_X, Vec3::Z),
        (PI, 0.0, Vec3::Y, Vec3::Z),
        (0.0, FRAC_PI_2, Vec3::Z, Vec3::Y),
        (0.0, -FRAC_PI_2, Vec3::NEG_Z, Vec3::NEG_Y),
    ];
    for (azimuth, elevation, side, up) in views {
        orbit.set_angles(azimuth, elevation);
        let rotation = orbit.camera().rotation();
        assert_eq!((orbit.azimuth(), orbit.elevation()), (azimuth, elevation));
        assert_eq!((rotation * Vec3::Z).cross(side), Vec3::ZERO, "{side}");
        assert!((rotation * Vec3::Y).abs_diff_eq(up, 1e-6), "{side}");
        assert_eye(&orbit, side * 10.0);
        orbit.set_angles(1.0, 1.0);
        orbit.view_from(side * 3.0);
        assert!(orbit.camera().rotation().dot(rotation).abs() > 0.999_999, "{side}");
    }
    orbit.set_angles(1.5 * PI, 9.0);
    assert!((orbit.azimuth() + FRAC_PI_2).abs() < 1e-6 && orbit.elevation() == FRAC_PI_2);
}

#[test]
fn with_z_up_the_horizon_stays_level() {
    let mut orbit = on_z_axis();
    orbit.set_up(Vec3::Z * 2.0);
    orbit.look_at(Vec3::new(3.0, -4.0, 5.0), Vec3::ZERO);
    assert_eye(&orbit, Vec3::new(3.0, -4.0, 5.0));
    orbit.turn(Vec2::new(-300.0, 0.0), SIZE);
    assert_eye(&orbit, Vec3::new(4.0, 3.0, 5.0));
    assert!((orbit.camera().rotation() * Vec3::X).z.abs() < 1e-6 && orbit.up() == Vec3::Z);
}

#[test]
fn zooming_to_the_pointer_keeps_what_is_under_it_at_any_depth() {
    let pointer = Vec2::new(650.0, 120.0);
    for mut orbit in varied_orbits() {
        let (camera, distance) = (orbit.camera(), orbit.distance());
        let under = |depth| camera.pixel_to_world(SIZE, pointer, depth).unwrap();
        let beside = camera.pixel_to_world(SIZE, pointer + 10.0, distance).unwrap();
        orbit.zoom_at(2.5, pointer, SIZE);
        assert_shows(&orbit, under(distance), pointer);
        assert_shows(&orbit, under(3.0 * distance), pointer);
        assert_shows(&orbit, beside, pointer + 25.0);
    }
}

#[test]
fn switching_the_projection_and_panning_hold_the_plane_of_the_target() {
    for mut orbit in varied_orbits() {
        let (pixel, before) = (Vec2::new(90.0, 500.0), orbit);
        let point = orbit.camera().pixel_to_world(SIZE, pixel, orbit.distance()).unwrap();
        orbit.set_orthographic(!before.is_orthographic());
        let is_flat = matches!(orbit.camera().projection(), Projection::Orthographic { .. });
        assert_ne!(is_flat, before.is_orthographic());
        assert_shows(&orbit, point, pixel);
        orbit.pan(Vec2::new(30.0, -70.0), SIZE);
        assert_shows(&orbit, point, Vec2::new(120.0, 430.0));
    }
}

#[test]
fn a_new_pivot_leaves_the_picture_and_stays_put_in_a_turn() {
    let (pivot, other) = (Vec3::new(2.0, 0.5, 1.5), Vec3::new(-1.0, 1.0, 0.0));
    for mut orbit in varied_orbits() {
        let pixels = [pivot, other].map(|point| pixel_of(point, &orbit));
        orbit.pivot_on(pivot);
        assert_shows(&orbit, other, pixels[1]);
        orbit.turn(Vec2::new(200.0, 90.0), SIZE);
        assert_shows(&orbit, pivot, pixels[0]);
    }
}

#[test]
fn an_orthographic_view_of_a_small_part_cuts_nothing_off_the_whole() {
    let mut orbit = Orbit::framing(Bounds { min: Vec3::NEG_ONE, max: Vec3::ONE }, SIZE);
    orbit.set_orthographic(true);
    orbit.frame(Bounds { min: Vec3::splat(0.999), max: Vec3::ONE }, SIZE);
    orbit.zoom(100.0);
    for side in [Vec3::ONE, Vec3::NEG_ONE] {
        orbit.view_from(side);
        let depth = orbit.camera().view_projection(1.0).project_point3(Vec3::NEG_ONE).z;
        assert!(depth > 0.0 && depth < 1.0, "{depth}");
    }
}

#[test]
fn a_wider_lens_keeps_the_eye_and_pans_with_the_pointer() {
    let mut orbit = on_z_axis();
    for fov_y in [FRAC_PI_2, 0.0, PI, f32::NAN] {
        orbit.set_fov_y(fov_y);
    }
    assert_eq!(orbit.fov_y(), FRAC_PI_2);
    assert_eye(&orbit, Vec3::Z * 10.0);
    assert!(pixel_of(Vec3::Y * 10.0, &orbit).abs_diff_eq(Vec2::new(400.0, 0.0), 0.01));
    orbit.pan(Vec2::new(30.0, 0.0), SIZE);
    assert!(pixel_of(Vec3::ZERO, &orbit).abs_diff_eq(Vec2::new(430.0, 300.0), 0.01));
}
