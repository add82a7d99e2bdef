//! Times picking among a million triangles, as one mesh and as 10,000 meshes.

use anyhow::{Result, ensure};
use fire_core::glam::{Quat, Vec2, Vec3, Vec4};
use fire_core::*;
use std::time::Instant;

const SIZE: Extent = Extent::new(1920, 1080);

fn main() -> Result<()> {
    println!(
        "| Scene | Triangles | Step | Median, ms | 99th percentile, ms |\n|---|--:|---|--:|--:|"
    );
    measure("one mesh", 1, 1_000_000)?;
    measure("10,000 meshes", 10_000, 100)?;
    measure_morphed()
}

fn measure_morphed() -> Result<()> {
    let (mut content, nodes) = heap(1, 1_000_000)?;
    let (id, mesh) = content.assets.meshes().next().expect("there is one");
    let (mut data, mut target) = (mesh.data().clone(), MorphTarget::default());
    target.positions = data.positions.clone();
    data.morph_targets.push(target);
    let triangles = data.corner_count() / 3;
    content.assets.replace_mesh(id, Mesh::new(data)?)?;
    content.scene.set_morph_weights(nodes[0], &[0.5])?;
    let mut arena = DrawListArena::new();
    let (draws, mut times) = (arena.freeze(&mut content), Vec::new());
    for index in 0..100 {
        let (ray, start) =
            (Ray::new(Vec3::Z * 9.0, scattered(index).with_z(-18.0))?, Instant::now());
        ensure!(draws.cast_ray(&ray, &PickOptions::new()).is_some(), "a ray missed the ball");
        times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    print_row("one morphed mesh", triangles, "hover", times);
    Ok(())
}

fn print_row(scene: &str, triangles: usize, step: &str, mut times: Vec<f64>) {
    times.sort_by(f64::total_cmp);
    let (median, slow) = (times[times.len() / 2], times[times.len() * 99 / 100]);
    println!("| {scene} | {triangles} | {step} | {median:.4} | {slow:.4} |");
}

/// Balls of at least this many triangles each, in a random heap. No two share a mesh.
fn heap(parts: usize, triangles: usize) -> Result<(SceneContent, Vec<NodeId>)> {
    let mut balls = (triangles.isqrt() as u32..).map(|segments| MeshData::sphere(1.0, segments));
    let ball = balls.find(|ball| ball.corner_count() >= 3 * triangles).expect("they grow");
    let (mut content, mut nodes) = (SceneContent::new(), Vec::new());
    let material = content.assets.add_material(Material::unlit(Vec4::ONE))?;
    for part in 0..parts {
        let mesh = content.assets.add_mesh(Mesh::new(ball.clone())?);
        let translation = scattered(part) * 2.0 * (parts as f32).cbrt();
        let rotation = Quat::from_scaled_axis(scattered(3 * part) * 3.0);
        let transform = Transform { translation, rotation, scale: Vec3::new(1.5, 0.6, 0.8) };
        let node = content.scene.add_node(None, transform)?;
        content.scene.set_drawables(node, &[Drawable::new(mesh, material)])?;
        nodes.push(node);
    }
    Ok((content, nodes))
}

/// Points that fill the unit cube evenly, in no spatial order.
fn scattered(index: usize) -> Vec3 {
    (glam::DVec3::new(0.819_172_513, 0.671_043_607, 0.549_700_478) * index as f64).fract().as_vec3()
}

fn measure(name: &str, parts: usize, triangles: usize) -> Result<()> {
    let ((mut content, nodes), mut arena) = (heap(parts, triangles)?, DrawListArena::new());
    let corners: usize = content.assets.meshes().map(|(_, mesh)| mesh.data().corner_count()).sum();
    let camera = Orbit::framing(&arena.freeze(&mut content).hull(), SIZE).camera();
    // The middle of the picture, where nearly every ray hits.
    let pixel = |index| Vec2::new(710.0, 290.0) + scattered(index + 1).truncate() * 500.0;
    let mut time =
        |step: &str, count, moved: usize, pick: &dyn Fn(&DrawList<'_>, usize) -> bool| {
            let (mut times, mut hits) = (Vec::new(), 0);
            for index in 0..count {
                for &node in nodes.iter().cycle().skip(index % parts).take(moved) {
                    let at = content.scene.transform(node)?.translation;
                    content.scene.set_translation(node, at + (scattered(index) - 0.5) / 100.0)?;
                }
                let (draws, start) = (arena.freeze(&mut content), Instant::now());
                hits += usize::from(pick(&draws, index));
                times.push(start.elapsed().as_secs_f64() * 1e3);
            }
            ensure!(2 * hits > count, "{step}: only {hits} of {count} found something");
            print_row(name, corners / 3, step, times);
            Ok(())
        };
    let hover = |draws: &DrawList<'_>, index| draws.pick(&camera, SIZE, pixel(index)).is_some();
    time("first pick", 1, 0, &|draws, _| {
        draws.pick(&camera, SIZE, Vec2::new(960.0, 540.0)).is_some()
    })?;
    time("hover", 10_000, 0, &hover)?;
    time("hover, after one part moved", 1000, 1, &hover)?;
    time("hover, after all parts moved", 200, parts, &hover)?;
    let middle = camera.depth_of(Vec3::splat((parts as f32).cbrt() - 1.0));
    let section =
        PickOptions::new().back_faces(true).hits(|it| camera.depth_of(it.position) > middle);
    time("hover, with the front half cut away", 10_000, 0, &|draws, index| {
        draws.pick_with(&camera, SIZE, pixel(index), &section).is_some()
    })?;
    time("rectangle, touching", 200, 0, &|draws, index| {
        let corners = [pixel(index), pixel(index) + 400.0];
        !draws
            .pick_rectangle(&camera, SIZE, corners, Containment::Touching, &PickOptions::new())
            .is_empty()
    })?;
    time("rectangle around all, inside", 200, 0, &|draws, _| {
        let corners = [Vec2::ZERO, Vec2::new(1920.0, 1080.0)];
        draws.pick_rectangle(&camera, SIZE, corners, Containment::Inside, &PickOptions::new()).len()
            == parts
    })
}
