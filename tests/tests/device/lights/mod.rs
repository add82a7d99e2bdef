//! Lights, shadows, the ground, bloom and ambient occlusion.
//!
//! Most tests look straight at a white, perfectly diffuse wall at z = 0, one world unit to a pixel,
//! with no environment and no tone mapping. A pixel then shows its illuminance divided by pi.

mod effects;
mod exposure;
mod kept;
mod lamps;
mod punctual;
mod shadows;

use fire_core::glam::{Quat, Vec2, Vec3, Vec4};
use fire_core::*;
use fire_tests::device::*;

const WIDTH: u32 = 64;

/// A view in which only the scene's own lights shine.
fn dark_view(camera: Camera) -> View {
    let mut view = View::direct(camera);
    view.environment_intensity = 0.0;
    view.shadows = Some(Shadows::default());
    view
}

/// Runs `test` on a target that shows the wall from (0, 0) to (`WIDTH`, `WIDTH`).
fn facing_the_wall<T>(test: impl FnOnce(&mut Rig) -> T) -> T {
    on_device(|rig| {
        let extent = Extent::new(WIDTH, WIDTH);
        rig.renderer.resize(rig.target, extent).unwrap();
        rig.view = dark_view(pixel_view(extent).camera);
        test(rig)
    })
}

fn chalk() -> Material {
    let mut material = Material::new(Vec4::ONE, 0.0, 1.0);
    material.specular = 0.0;
    material
}

/// A rectangle that faces +z.
fn panel(min: Vec2, max: Vec2) -> MeshData {
    let mut mesh = rectangle(0..1, 0..1);
    mesh.positions.iter_mut().for_each(|at| *at = (min + at.truncate() * (max - min)).extend(0.0));
    mesh.normals = vec![Vec3::Z; 4];
    mesh
}

fn wall() -> SceneContent {
    let mut content = SceneContent::new();
    place(&mut content, panel(Vec2::splat(-16.0), Vec2::splat(80.0)), chalk(), 0.0);
    content
}

fn add_light(content: &mut SceneContent, light: Light, at: Vec3, shining: Vec3) -> NodeId {
    let rotation = Quat::from_rotation_arc(Vec3::NEG_Z, shining.normalize());
    let transform = Transform { rotation, ..Transform::from_translation(at) };
    let node = content.scene.add_node(None, transform).unwrap();
    content.scene.set_light(node, Some(light)).unwrap();
    node
}

fn spot(inner_angle: f32, outer_angle: f32, intensity: f32) -> Light {
    Light::new(LightKind::Spot { inner_angle, outer_angle }, intensity)
}

/// The linear red of a pixel, with y counting up from the bottom row.
fn brightness(picture: &Picture, x: u32, y: u32) -> f32 {
    decode(picture.pixel(x, picture.extent().height - 1 - y).unwrap()[0])
}

fn shadow_maps(rig: &Rig) -> usize {
    let report = rig.renderer.report(rig.target).unwrap();
    report.shadow_maps_drawn() + report.shadow_maps_kept()
}
