//! The last levels: polyhedra with the middle and the spread of all that shows of a mesh. At a
//! pixel or two no more can be told, and collapsing edges that far leaves slivers.

use super::original::Original;
use super::pictures::Pictures;
use super::surface::{Surface, Vertex, cross};
use glam::{Mat3, Vec3};

pub(super) const COUNT: usize = 3;

/// An icosahedron, an octahedron and a tetrahedron.
pub(super) fn hulls(original: &Original<'_>, pictures: &Pictures) -> Vec<Surface> {
    let seen =
        Vec::from_iter(pictures.hits().map(|(hit, area)| (hit.point_on(&original.surface), area)));
    let area: f32 = seen.iter().map(|(_, area)| area).sum();
    if !area.is_normal() {
        return Vec::new();
    }
    let middle = seen.iter().map(|(point, share)| point.position * (share / area)).sum::<Vec3>();
    let spread = seen.iter().map(|(point, share)| {
        let away = point.position - middle;
        Mat3::from_cols(away * away.x, away * away.y, away * away.z) * (share / area)
    });
    // The points of the unit sphere have a variance of a third along each axis.
    let from_sphere = square_root(spread.sum::<Mat3>() * 3.0);

    let golden = (1.0 + 5f32.sqrt()) / 2.0;
    let signs = [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)];
    let turns = |it: Vec3| [it, Vec3::new(it.y, it.z, it.x), Vec3::new(it.z, it.x, it.y)];
    let icosahedron = signs.map(|(a, b)| turns(Vec3::new(0.0, a, b * golden)));
    // Leaning, its corners reach less far along the axes, and so fit in the mesh's bounds.
    let lean = Mat3::from_cols_array(&[-1.0, 2.0, 2.0, 2.0, -1.0, 2.0, 2.0, 2.0, -1.0]);
    let octahedron = [1.0, -1.0].map(|sign| turns(lean * Vec3::X * sign));
    let tetrahedron = signs.map(|(a, b)| Vec3::new(a, b, a * b));
    let shapes: [&[Vec3]; COUNT] =
        [icosahedron.as_flattened(), octahedron.as_flattened(), &tetrahedron];
    let hull = |corners: &[Vec3]| {
        let (triangles, area) = faces(corners);
        let to_mesh = from_sphere * (4.0 * std::f32::consts::PI / area).sqrt();
        let vertex = |&corner: &Vec3| {
            let position = middle + to_mesh * corner;
            let away = |point: &Vertex| point.position.distance_squared(position);
            let nearest = seen.iter().min_by(|a, b| away(&a.0).total_cmp(&away(&b.0)));
            let nearest = nearest.expect("they have an area").0;
            let outwards = (to_mesh.inverse().transpose() * corner).normalize_or_zero();
            Vertex {
                position,
                normal: outwards * nearest.normal.length().ceil().min(1.0),
                ..nearest
            }
        };
        Surface { vertices: corners.iter().map(vertex).collect(), triangles }
    };
    shapes.map(hull).into()
}

/// The triangles of a regular polyhedron around the origin, and their area.
fn faces(corners: &[Vec3]) -> (Vec<[u32; 3]>, f32) {
    let (count, mut triangles, mut area) = (corners.len(), Vec::new(), 0.0);
    for a in 0..count {
        for (b, c) in (a + 1..count).flat_map(|b| (a + 1..count).map(move |c| (b, c))) {
            let normal = cross([corners[a], corners[b], corners[c]]);
            if b != c && corners.iter().all(|corner| normal.dot(corner - corners[a]) < 1e-3) {
                triangles.push([a, b, c].map(|corner| corner as u32));
                area += normal.length() / 2.0;
            }
        }
    }
    (triangles, area)
}

/// Of a covariance, by the iteration of Denman and Beavers. A flat one gets a little thickness.
fn square_root(matrix: Mat3) -> Mat3 {
    let (mut root, mut inverse) =
        (matrix.as_dmat3() + glam::DMat3::IDENTITY * 1e-6, glam::DMat3::IDENTITY);
    for _ in 0..16 {
        (root, inverse) = ((root + inverse.inverse()) * 0.5, (inverse + root.inverse()) * 0.5);
    }
    root.as_mat3()
}
