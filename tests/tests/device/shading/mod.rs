//! Lit surfaces, against values worked out from the formulas of glTF and its extensions.
//!
//! The camera looks down -z with no tone mapping, so a pixel is the light that leaves towards +z.

mod environment;
mod extensions;
mod glass;
mod maps;
mod output;

use fire_core::glam::{Quat, Vec3, Vec4};
use fire_core::*;
use fire_tests::device::*;
use std::f32::consts::{PI, TAU};

/// A flat mesh over the whole target that is shaded as if it faced `normal`.
fn facing(normal: Vec3) -> MeshData {
    let mut mesh = backdrop();
    mesh.normals = vec![normal.normalize(); 4];
    mesh
}

/// The direction that is `degrees` from +z, towards +x.
fn tilted(degrees: f32) -> Vec3 {
    Quat::from_rotation_y(degrees.to_radians()) * Vec3::Z
}

/// A dielectric with no specular reflection.
fn matt(color: Vec3) -> Material {
    with(Material::new(color.extend(1.0), 0.0, 1.0), |material| material.specular = 0.0)
}

fn mirror() -> Material {
    Material::new(Vec4::ONE, 1.0, 0.0)
}

fn with(mut material: Material, edit: impl FnOnce(&mut Material)) -> Material {
    edit(&mut material);
    material
}

fn scene_of(mesh: MeshData, material: Material) -> SceneContent {
    let mut content = SceneContent::new();
    place(&mut content, mesh, material, 0.0);
    content
}

fn add_sun(content: &mut SceneContent, towards: Vec3, lux: f32) {
    let rotation = Quat::from_rotation_arc(Vec3::Z, towards.normalize());
    let node = content.scene.add_node(None, Transform::default()).unwrap();
    content.scene.set_rotation(node, rotation).unwrap();
    content.scene.set_light(node, Some(Light::new(LightKind::Directional, lux))).unwrap();
}

/// An environment with the radiance that `radiance` gives for each direction.
fn environment_of(radiance: impl Fn(Vec3) -> Vec3) -> Environment {
    let texel = |index: u32| {
        let (u, v) = ((index % 256) as f32 + 0.5, (index / 256) as f32 + 0.5);
        let (azimuth, polar) = ((u / 256.0 - 0.5) * TAU, v / 128.0 * PI);
        radiance(Vec3::new(polar.sin() * azimuth.cos(), polar.cos(), polar.sin() * azimuth.sin()))
    };
    Environment::from_texels(256, 128, &(0..256 * 128).map(texel).collect::<Vec<_>>()).unwrap()
}

/// The colour of a direction in the environment that a mirror turns into a compass.
fn compass(direction: Vec3) -> Vec3 {
    0.5 + 0.4 * direction
}

fn light_at(picture: &Picture, x: u32, y: u32) -> Vec3 {
    Vec3::from_slice(&picture.pixel(x, y).unwrap().map(decode))
}

/// The light in the middle of a frame.
fn middle(rig: &mut Rig, content: &mut SceneContent) -> Vec3 {
    light_at(&rig.picture(content), SIDE / 2, SIDE / 2)
}

/// Allows 2%, and near black a step of the picture's bytes.
#[track_caller]
fn assert_light(found: Vec3, expected: Vec3, case: impl std::fmt::Debug) {
    let close = (found - expected).abs().cmple(0.02 * expected + 0.001).all();
    assert!(close, "{case:?}: found {found}, expected {expected}");
}
