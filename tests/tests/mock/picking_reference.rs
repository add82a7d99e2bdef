//! Picking in random scenes that keep changing, against testing every triangle by other methods.

use fastrand::Rng;
use fire_core::glam::{Affine3A, DVec3, Quat, Vec2, Vec3, Vec4};
use fire_core::*;
use fire_tests::content::random_vector;

const SIZE: Extent = Extent::new(400, 300);

/// Large, small and thin triangles, with a morph target and two joints.
fn random_mesh(rng: &mut Rng) -> Mesh {
    let (mut data, mut target) = (MeshData::default(), MorphTarget::default());
    for _ in 0..[1, 5, 30, 200][rng.usize(..4)] {
        let (middle, size) = (random_vector(rng), random_vector(rng).powf(3.0));
        data.positions.extend([(); 3].map(|()| middle + random_vector(rng) * size));
    }
    target.positions = data.positions.iter().map(|at| Vec3::new(at.y, 0.5, -at.x)).collect();
    let weight = |_| Vec4::new(rng.f32(), rng.f32(), 0.0, 0.0) * f32::from(rng.u8(..8) > 0);
    let weights = Vec::from_iter(data.positions.iter().map(weight));
    data.joint_sets = vec![JointSet { joints: vec![[0, 1, 0, 0]; weights.len()], weights }];
    data.morph_targets.push(target);
    Mesh::new(data).unwrap()
}

fn random_transform(rng: &mut Rng) -> Transform {
    Transform {
        translation: random_vector(rng) * 4.0,
        rotation: Quat::from_scaled_axis(random_vector(rng) * 2.0),
        scale: random_vector(rng).map(|it| it * 0.6 + 0.5 * it.signum()),
    }
}

struct World {
    rng: Rng,
    content: SceneContent,
    drawables: Vec<Drawable>,
}

impl World {
    fn new(seed: u64) -> Self {
        let (mut rng, mut content) = (Rng::with_seed(seed), SceneContent::new());
        let drawables = Vec::from_iter((0..8).map(|index| {
            let mut material = Material::unlit(Vec4::ONE);
            material.double_sided = index % 2 == 0;
            let material = content.assets.add_material(material).unwrap();
            Drawable::new(content.assets.add_mesh(random_mesh(&mut rng)), material)
        }));
        let mut world = Self { rng, content, drawables };
        (0..90).for_each(|_| world.edit(0));
        world
    }

    fn edit(&mut self, kind: u32) {
        let Self { rng, content: SceneContent { scene, assets, .. }, drawables } = self;
        let nodes = Vec::from_iter(scene.nodes());
        let [node, other] = [(); 2].map(|()| rng.choice(&nodes).copied());
        let chosen = Vec::from_iter((0..rng.usize(..4)).map(|_| drawables[rng.usize(..8)]));
        match (kind, node) {
            (0..=2, _) | (_, None) => {
                let parent = other.filter(|_| rng.u8(..4) == 0);
                let node = scene.add_node(parent, random_transform(rng)).unwrap();
                scene.set_drawables(node, &chosen).unwrap();
            }
            (3, Some(node)) => scene.remove_node(node).unwrap(),
            (4, Some(node)) => scene.set_visible(node, rng.bool()).unwrap(),
            (5, Some(node)) => scene.set_drawables(node, &chosen).unwrap(),
            (6, Some(node)) => scene.set_morph_weights(node, &[rng.f32() * 4.0 - 2.0]).unwrap(),
            (7, Some(node)) => {
                let joints = vec![other.unwrap(), nodes[0]];
                let skin = Skin::new(joints, [Affine3A::from_translation(Vec3::X); 2]).unwrap();
                scene.set_skin(node, Some(skin).filter(|_| rng.u8(..4) > 0)).unwrap();
            }
            (8, Some(node)) => _ = scene.set_parent(node, other),
            (9, _) => _ = assets.replace_mesh(drawables[rng.usize(..8)].mesh, random_mesh(rng)),
            (10, _) if rng.u8(..10) == 0 => _ = assets.remove_mesh(drawables[0].mesh),
            (_, Some(node)) => scene.set_transform(node, random_transform(rng)).unwrap(),
        }
    }

    /// Checks the scene again and again, with few or many edits in between.
    fn check(mut self, mut check: impl FnMut(&DrawList<'_>, &[Triangle], &mut Rng)) {
        let mut arena = DrawListArena::new();
        for _ in 0..25 {
            for _ in 0..[1, 1, 4, 60][self.rng.usize(..4)] {
                let kind = self.rng.u32(..16);
                self.edit(kind);
                // Freezes that no pick sees must not be missed.
                if self.rng.bool() {
                    arena.freeze(&mut self.content);
                }
            }
            let draws = arena.freeze(&mut self.content);
            check(&draws, &triangles(&draws), &mut self.rng);
        }
    }
}

struct Triangle {
    /// The node, the drawable's index and the triangle's.
    name: (NodeId, usize, usize),
    corners: [DVec3; 3],
    mirrored: bool,
    double_sided: bool,
}

fn triangles(draws: &DrawList<'_>) -> Vec<Triangle> {
    let (scene, mut all) = (draws.scene(), Vec::new());
    let items = Vec::from_iter(draws.items());
    let of_nodes = items.chunk_by(|a, b| a.node == b.node);
    for (index, item) in of_nodes.flat_map(|items| items.iter().enumerate()) {
        let Ok(data) = draws.assets().mesh(item.drawable.mesh).map(Mesh::data) else { continue };
        let morph = scene.morph_weights(item.node).unwrap().first().copied().unwrap_or(0.0);
        let joints = scene.skin(item.node).unwrap().map(|skin| {
            [0, 1].map(|joint| match draws.world_transform(skin.joints()[joint]) {
                Ok(world) => world * skin.inverse_binds()[joint],
                Err(_) => item.world_transform,
            })
        });
        let posed = |vertex: usize| {
            let at = data.positions[vertex] + data.morph_targets[0].positions[vertex] * morph;
            let place = |matrix: Affine3A| matrix.as_daffine3().transform_point3(at.as_dvec3());
            let weights = data.joint_sets[0].weights[vertex].as_dvec4();
            match joints.filter(|_| weights.x + weights.y > 0.0) {
                Some([a, b]) => place(a).lerp(place(b), weights.y / (weights.x + weights.y)),
                None => place(item.world_transform),
            }
        };
        all.extend((0..data.positions.len() / 3).map(|triangle| Triangle {
            name: (item.node, index, triangle),
            corners: [0, 1, 2].map(|corner| posed(3 * triangle + corner)),
            mirrored: item.world_transform.matrix3.determinant() < 0.0,
            double_sided: draws.assets().material(item.drawable.material).unwrap().double_sided,
        }));
    }
    all
}

/// The distance, by Möller and Trumbore's method, and whether the side is drawn.
fn crossing(ray: &Ray, triangle: &Triangle) -> Option<(f64, bool)> {
    let ([a, b, c], direction) = (triangle.corners, ray.direction().as_dvec3());
    let (from_a, across) = (ray.origin().as_dvec3() - a, direction.cross(c - a));
    let (determinant, up) = (across.dot(b - a), from_a.cross(b - a));
    let [u, v, t] =
        [across.dot(from_a), up.dot(direction), up.dot(c - a)].map(|it| it / determinant);
    let is_drawn = triangle.double_sided || (determinant > 0.0) != triangle.mirrored;
    (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && ray.range().contains(&(t as f32)))
        .then_some((t, is_drawn))
}

#[test]
fn rays_hit_what_testing_every_triangle_finds() {
    let mut hits = 0;
    for seed in 0..4 {
        World::new(seed).check(|draws, triangles, rng| {
            for _ in 0..40 {
                let axis = Vec3::AXES[rng.usize(..3)];
                let from = random_vector(rng) * 6.0;
                let to =
                    if rng.u8(..4) == 0 { from - axis * from } else { random_vector(rng) * 4.0 };
                let ray =
                    if rng.bool() { Ray::between(from, to) } else { Ray::new(from, to - from) };
                let (ray, back_faces, cut) = (ray.unwrap(), rng.bool(), rng.f32() * 12.0 - 3.0);
                let mut expected = Vec::from_iter(triangles.iter().filter_map(|triangle| {
                    let (distance, is_drawn) = crossing(&ray, triangle)?;
                    let counts = (is_drawn || back_faces) && ray.at(distance as f32).x < cut;
                    counts.then_some((triangle, distance))
                }));
                let options =
                    PickOptions::new().back_faces(back_faces).hits(|it| it.position.x < cut);
                let mut found = draws.cast_ray_all(&ray, &options);
                assert!(found.is_sorted_by_key(|hit| hit.distance));
                assert_eq!(draws.cast_ray(&ray, &options), found.first().copied());

                found.sort_by_key(|hit| (hit.node, hit.drawable_index, hit.triangle));
                expected.sort_by_key(|(triangle, _)| triangle.name);
                assert_eq!(found.len(), expected.len(), "{ray:?}");
                for (hit, (triangle, distance)) in found.iter().zip(expected) {
                    assert_eq!((hit.node, hit.drawable_index, hit.triangle), triangle.name);
                    assert!((f64::from(hit.distance) - distance).abs() < 1e-3, "{hit:?}");
                    assert!(hit.position.abs_diff_eq(ray.at(hit.distance), 1e-4), "{hit:?}");
                    let corners = glam::Mat3::from_cols_array_2d(&hit.corners.map(Into::into));
                    assert!((corners * hit.barycentrics).abs_diff_eq(hit.position, 1e-4));
                    assert!(hit.corners[1].abs_diff_eq(triangle.corners[1].as_vec3(), 1e-4));
                    assert!(hit.normal.dot(ray.direction()) < 0.0, "{hit:?}");
                }
                hits += found.len();
            }
        });
    }
    assert!(hits > 4000, "{hits}");
}

/// Whether a triangle and a rectangle overlap: no edge of either separates them.
fn overlaps(triangle: [Vec2; 3], min: Vec2, max: Vec2) -> bool {
    let rectangle = [min, min.with_x(max.x), max, min.with_y(max.y)];
    let normals = [0, 1, 2].map(|edge| (triangle[edge] - triangle[(edge + 1) % 3]).perp());
    let mut axes = normals.into_iter().chain(Vec2::AXES).flat_map(|axis| [axis, -axis]);
    !axes.any(|axis| triangle.iter().all(|a| rectangle.iter().all(|b| (*a - *b).dot(axis) > 0.0)))
}

#[test]
fn rectangles_select_what_projecting_every_triangle_finds() {
    let (focal_length, principal_point) = (Vec2::new(3000.0, 3400.0), Vec2::new(170.0, 160.0));
    let projections = [
        Projection::perspective(0.1, 0.1),
        Projection::Orthographic { half_height: 9.0, near: 0.0, far: 400.0 },
        Projection::Pinhole { focal_length, principal_point, image: SIZE, near: 0.1, far: None },
    ];
    let mut counts = [0; 2];
    for (seed, projection) in (10..).zip(projections) {
        World::new(seed).check(|draws, triangles, rng| {
            let eye = random_vector(rng).normalize() * 200.0;
            let camera = Camera::look_at(eye, Vec3::ZERO, Vec3::Z, projection).unwrap();
            let pixels = Vec::from_iter(triangles.iter().map(|triangle| {
                triangle.corners.map(|at| camera.world_to_pixel(SIZE, at.as_vec3()).unwrap())
            }));
            for _ in 0..4 {
                let [a, b] = [(); 2].map(|()| Vec2::new(rng.f32() * 400.0, rng.f32() * 300.0));
                let (min, max) = (a.min(b), a.max(b));
                let nodes_with = |test: &dyn Fn([Vec2; 3]) -> bool| {
                    let chosen = triangles.iter().zip(&pixels).filter(|(_, pixels)| test(**pixels));
                    std::collections::BTreeSet::from_iter(chosen.map(|(it, _)| it.name.0))
                };
                let touching = nodes_with(&|corners| overlaps(corners, min, max));
                let outside =
                    nodes_with(&|corners| corners.iter().any(|at| at.clamp(min, max) != *at));
                let expected = [touching.clone(), &touching - &outside];
                let rules = [Containment::Touching, Containment::Inside];
                for ((rule, expected), count) in rules.into_iter().zip(expected).zip(&mut counts) {
                    for options in [PickOptions::new(), PickOptions::new().hits(|_| true)] {
                        let found = draws.pick_rectangle(&camera, SIZE, [a, b], rule, &options);
                        assert_eq!(found, Vec::from_iter(expected.clone()), "{rule:?}");
                    }
                    *count += expected.len();
                }
            }
        });
    }
    assert!(counts[0] > counts[1] + 1000 && counts[1] > 500, "{counts:?}");
}
