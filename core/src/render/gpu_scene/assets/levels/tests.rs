use super::*;
use crate::{JointSet, MorphTarget};
use glam::{Quat, Vec2, Vec3, Vec4};

/// One level of a chain: the vertices of each triangle, and its error.
type Level = (Vec<[usize; 3]>, f32);

/// Checks what holds for any mesh, and returns the data with each level after level 0.
#[track_caller]
fn chain_of(given: MeshData) -> (MeshData, Vec<Level>) {
    let mesh = Mesh::new(given.clone()).unwrap();
    let Chain { data, levels } = Chain::of(&mesh).unwrap();
    assert!(levels.is_sorted_by_key(|it| it.shaded_error));
    assert!(levels.iter().all(|it| it.shaded_error >= it.error));
    let levels = Vec::from_iter(levels.iter().map(|it| (it.index_count, it.error)));
    let whole = Mesh::new(data.clone()).unwrap();
    assert_eq!((whole.bounds(), whole.joint_bounds()), (mesh.bounds(), mesh.joint_bounds()));
    assert_eq!(data.positions[..given.positions.len()], given.positions);
    assert!((0..given.triangle_count()).all(|it| data.triangle(it) == given.triangle(it)));
    assert_eq!(levels[0], (given.corner_count() as u32, 0.0));
    assert!(levels.len() <= MAX_LEVELS && levels.is_sorted_by(|a, b| a.0 > b.0 && a.1 < b.1));
    assert_eq!(levels.iter().map(|it| it.0 as usize).sum::<usize>(), data.indices.len());
    let mut triangles = (given.triangle_count()..).map(|triangle| data.triangle(triangle));
    let levels = levels[1..]
        .iter()
        .map(|&(indices, error)| (triangles.by_ref().take(indices as usize / 3).collect(), error));
    let levels = levels.collect();
    (data, levels)
}

fn area(data: &MeshData, triangles: &[[usize; 3]]) -> f32 {
    triangles.iter().map(|it| surface::cross(it.map(|at| data.positions[at])).length() / 2.0).sum()
}

/// A flat square from the origin to (1, 1).
fn grid(cells: u32) -> MeshData {
    let side = cells + 1;
    let point = |at: u32| Vec3::new((at % side) as f32, (at / side) as f32, 0.0) / cells as f32;
    let corners = (0..cells * cells).map(|cell| cell / cells * side + cell % cells);
    let indices = corners.flat_map(|at| [at, at + 1, at + side + 1, at, at + side + 1, at + side]);
    MeshData::new((0..side * side).map(point).collect(), indices.collect())
}

#[test]
fn a_sphere_goes_down_to_a_handful_of_triangles_with_its_area_and_within_its_error() {
    let (data, levels) = chain_of(MeshData::sphere(3.0, 48));
    assert!(levels.len() >= 6 && levels.last().unwrap().0.len() <= 8);
    for (triangles, error) in &levels {
        // A convex body's mean silhouette is a quarter of its area.
        let share = area(&data, triangles) / (4.0 * std::f32::consts::PI * 9.0);
        assert!((share - 1.0).abs() < 0.03, "{} triangles have {share}", triangles.len());
        for corners in triangles.iter().map(|it| it.map(|at| data.positions[at])) {
            let middle = corners.iter().sum::<Vec3>() / 3.0;
            assert!((middle.length() - 3.0).abs() <= error + 0.02);
        }
        let outwards = |&at: &usize| data.normals[at].dot(data.positions[at].normalize());
        assert!(triangles.iter().flatten().all(|at| outwards(at) > 0.8));
    }
}

#[test]
fn no_triangle_runs_across_the_atlas_between_two_charts() {
    // Each half of the sphere is a small chart in a corner of its own.
    let sphere = MeshData::sphere(1.0, 32);
    let mut halves = sphere.with_vertices(&sphere.indices);
    let uvs = halves.positions.chunks(3).flat_map(|corners| {
        let middle = if corners.iter().sum::<Vec3>().z > 0.0 { 0.1 } else { 0.9 };
        corners.iter().map(move |corner| corner.truncate() * 0.02 + middle)
    });
    halves.uv_sets = vec![uvs.collect()];
    let (data, levels) = chain_of(halves);
    assert!(levels.last().unwrap().0.len() <= 8);
    for triangle in levels.iter().flat_map(|(triangles, _)| triangles) {
        let uvs = triangle.map(|at| data.uv_sets[0][at]);
        let is_near = |middle| uvs.iter().all(|uv| uv.distance(Vec2::splat(middle)) < 0.15);
        assert!(is_near(0.1) || is_near(0.9), "{uvs:?}");
    }
}

#[test]
fn flat_shaded_meshes_without_indices_are_simplified_too() {
    let sphere = MeshData::sphere(1.0, 24);
    let bare = MeshData::new(sphere.with_vertices(&sphere.indices).positions, Vec::new());
    let faces =
        bare.positions.as_chunks().0.iter().map(|it| surface::cross(*it).normalize_or(Vec3::Y));
    let faceted =
        MeshData { normals: faces.flat_map(|normal| [normal; 3]).collect(), ..bare.clone() };
    for given in [bare, faceted] {
        let (_, levels) = chain_of(given);
        assert!(levels.len() >= 4 && levels[0].1 < 0.1, "{}", levels[0].1);
        assert!(levels.last().unwrap().0.len() <= 8);
    }
}

#[test]
fn foliage_keeps_the_area_of_its_leaves_on_every_side() {
    let (mut rng, mut crown) = (fastrand::Rng::with_seed(1), MeshData::default());
    let mut random = || Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0;
    for first in (0..2000).map(|leaf| 4 * leaf) {
        let (middle, turn) = (random(), Quat::from_scaled_axis(random() * 3.0));
        let corners = [Vec3::X, Vec3::Y, -Vec3::X, -Vec3::Y];
        crown.positions.extend(corners.map(|corner| middle + turn * corner * 0.04));
        crown.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
    }
    let (data, levels) = chain_of(crown);
    assert!(levels.last().unwrap().0.len() <= 64);
    for (triangles, _) in &levels {
        let left = triangles.iter().copied().filter(|it| data.positions[it[0]].x < 0.0);
        let [all, left] = [triangles.clone(), left.collect()].map(|it| area(&data, &it) / 6.4);
        assert!((all - 1.0).abs() < 0.2 && (left - 0.5).abs() < 0.2, "{all}, {left}");
    }
}

#[test]
fn what_only_a_pose_or_a_colour_shows_counts_as_error() {
    let plain = grid(24);
    let bump = |at: &Vec3| (1.0 - 4.0 * at.distance(Vec3::new(0.5, 0.5, 0.0))).max(0.0);
    let bumps = Vec::from_iter(plain.positions.iter().map(bump));
    let raised = Vec::from_iter(bumps.iter().map(|bump| Vec3::Z * bump * 0.3));
    let target = MorphTarget { positions: raised, ..MorphTarget::default() };
    let morphed = MeshData { morph_targets: vec![target], ..plain.clone() };
    let weights = bumps.iter().map(|bump| Vec4::new(1.0 - bump, *bump, 0.0, 0.0)).collect();
    let joints = JointSet { joints: vec![[0, 1, 0, 0]; bumps.len()], weights };
    let skinned = MeshData { joint_sets: vec![joints], ..plain.clone() };
    let painted =
        MeshData { colors: bumps.iter().map(|it| Vec4::splat(*it)).collect(), ..plain.clone() };

    let fewest_exact = |levels: &[Level]| {
        levels.iter().rfind(|level| level.1 < 1e-4).map_or(usize::MAX, |level| level.0.len())
    };
    assert!(fewest_exact(&chain_of(plain).1) <= 20);
    assert!(fewest_exact(&chain_of(skinned).1) > 100);
    assert!(fewest_exact(&chain_of(painted).1) > 100);
    let (data, levels) = chain_of(morphed);
    for (triangles, error) in levels {
        let heights = triangles.iter().flatten().map(|&at| data.morph_targets[0].positions[at].z);
        assert!(0.3 - heights.fold(0.0, f32::max) <= error + 1e-5);
    }
}

#[test]
fn the_same_mesh_gives_the_same_levels() {
    assert_eq!(
        chain_of(MeshData::capsule(1.0, 2.0, 16)),
        chain_of(MeshData::capsule(1.0, 2.0, 16))
    );
}

#[test]
fn meshes_without_area_or_of_extreme_size_get_valid_levels_or_none() {
    for scale in
        [Vec3::ZERO, Vec3::X, Vec3::splat(1e-30), Vec3::splat(1e30), Vec3::new(1.0, 1e-12, 1e9)]
    {
        let mut data = MeshData::sphere(1.0, 12);
        data.positions.iter_mut().for_each(|position| *position *= scale);
        // Apart from `Chain::of`, which would hide a panic.
        let mesh = Mesh::new(data.clone()).unwrap();
        if Original::of(&mesh).is_some_and(|original| !candidates(&original).is_empty()) {
            chain_of(data);
        }
    }
}
