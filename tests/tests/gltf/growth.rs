//! Memory grows no faster than a file's content, on the host and on the device.

use crate::fixture::Fixture;
use crate::{first_mesh, load_with, placed};
use fire_core::DrawListArena;
use fire_core::glam::Vec3;
use fire_core::gltf::Loader;
use fire_tests::rig::Rig;
use serde_json::{Value, json};

/// A triangle among `vertices` vertices, most of them unused.
fn mesh_of(vertices: usize) -> Fixture {
    let mut positions = vec![[0.0f32; 3]; vertices];
    (positions[1][0], positions[2][1]) = (1.0, 1.0);
    let mut file = Fixture::with_positions(&positions);
    file.attribute("NORMAL", &vec![[0.0f32, 0.0, 1.0]; vertices]);
    file.indices(&[0u8, 1, 2]);
    file
}

/// `size` targets of one vertex each on `20 * size` vertices, over whatever `base` adds.
fn sparse_targets(size: usize, base: impl Fn(&mut Fixture, usize) -> Value) -> Fixture {
    let mut file = mesh_of(20 * size);
    let view = base(&mut file, 20 * size);
    let targets = Vec::from_iter((0..size as u32).map(|target| {
        let moved = file.sparse(20 * size, &[(target, [0.1, 0.0, 0.0])]);
        file.json["accessors"][moved]["bufferView"] = view.clone();
        json!({"POSITION": moved, "NORMAL": moved})
    }));
    file.primitive()["targets"] = targets.into();
    file.set("/meshes/0/weights", vec![1; size].into());
    file
}

/// `size` joints, and for each a part that it moves: as a node, or as a primitive of one mesh.
fn parts_on_a_skeleton(size: usize, as_nodes: bool) -> Fixture {
    let mut file = Fixture::triangle();
    file.attribute("WEIGHTS_0", &[[0.5f32, 0.5, 0.0, 0.0]; 3]);
    let parts = Vec::from_iter((0..size as u16).map(|joint| {
        file.attribute("JOINTS_0", &[[0, joint, 0, 0]; 3]);
        file.primitive().clone()
    }));
    file.set("/scenes", Value::Null).set("/nodes", vec![json!({}); size].into());
    file.set("/skins/0/joints", Vec::from_iter(0..size).into()).set("/meshes", json!([]));
    for primitives in parts.chunks(if as_nodes { 1 } else { size }) {
        let mesh = file.push("meshes", json!({"primitives": primitives}));
        file.push("nodes", json!({"mesh": mesh, "skin": 0}));
    }
    file
}

/// The peak of the heap from loading to drawing. The mock keeps the device's memory there too.
fn peak_bytes(file: &Fixture) -> u64 {
    let (bytes, mut rig) = (file.glb(), Rig::empty());
    let heap = allocation_counter::measure(|| {
        rig.content = placed(&load_with(&Loader::new().threads(1), &bytes).unwrap()).0;
        assert!(!DrawListArena::new().freeze(&mut rig.content).exact_bounds().is_empty());
        assert!(!rig.show().draws().is_empty());
    });
    heap.bytes_max
}

#[test]
fn four_times_the_content_takes_at_most_five_times_the_memory() {
    let zeros = |file: &mut Fixture, count: usize| file.view(&vec![0; 12 * count]).into();
    let kinds: [(&str, &dyn Fn(usize) -> Fixture); 4] = [
        ("sparse targets", &|size| sparse_targets(size, |_, _| Value::Null)),
        ("sparse targets over zeros", &|size| sparse_targets(size, zeros)),
        ("nodes on a skeleton", &|size| parts_on_a_skeleton(size, true)),
        ("primitives on a skeleton", &|size| parts_on_a_skeleton(size, false)),
    ];
    for (kind, file) in kinds {
        let [small, large] = [200, 800].map(|size| peak_bytes(&file(size)));
        assert!(large <= 5 * small, "{kind}: {small} bytes became {large}");
    }
}

#[test]
fn a_sparse_target_joins_its_attributes_and_takes_the_last_of_a_repeated_index() {
    let mut file = mesh_of(10);
    let positions = file.sparse(10, &[(7, [9.0; 3]), (2, [0.0, 0.0, 2.0]), (7, [0.0, 0.0, -7.0])]);
    let normals = file.sparse(10, &[(4, [4.0; 3])]);
    file.primitive()["targets"] = json!([{"POSITION": positions, "NORMAL": normals}]);
    let model = file.set("/meshes/0/weights", json!([0.5])).load();
    let target = &first_mesh(&model).morph_targets[0];
    assert_eq!(target.vertices, [2, 4, 7]);
    assert_eq!(target.positions, [Vec3::Z * 2.0, Vec3::ZERO, Vec3::Z * -7.0]);
    assert_eq!(target.normals, [Vec3::ZERO, Vec3::splat(4.0), Vec3::ZERO]);
    let bounds = DrawListArena::new().freeze(&mut placed(&model).0).vertex_bounds();
    assert_eq!((bounds.min, bounds.max), (Vec3::Z * -3.5, Vec3::ONE));
}

#[test]
fn a_sparse_target_keeps_what_its_base_moves() {
    let (mut file, mut base) = (mesh_of(10), [[0.0f32; 3]; 10]);
    base[5] = [5.0; 3];
    let moved = file.sparse(10, &[(1, [1.0; 3])]);
    file.json["accessors"][moved]["bufferView"] = file.view(bytemuck::cast_slice(&base)).into();
    file.primitive()["targets"] = json!([{"POSITION": moved}]);
    let target = &first_mesh(&file.load()).morph_targets[0];
    assert_eq!(target.vertices, [1, 5]);
    assert_eq!(target.positions, [Vec3::ONE, Vec3::splat(5.0)]);
}

#[test]
fn a_sparse_target_follows_a_primitive_that_keeps_only_some_vertices() {
    const VERTICES: usize = 4000;
    let mut file = mesh_of(VERTICES);
    let moved = file.sparse(VERTICES, &[(1, [1.0; 3]), (100, [2.0; 3])]);
    file.primitive()["targets"] = json!([{"POSITION": moved}]);
    let primitives = Vec::from_iter((0..300).map(|first| {
        file.indices(&[first + 100u16, 2, 0]);
        file.primitive().clone()
    }));
    let mesh = first_mesh(&file.set("/meshes/0/primitives", primitives.into()).load());
    assert_eq!(mesh.positions.len(), 3);
    assert_eq!(mesh.morph_targets[0].vertices, [2]);
    assert_eq!(mesh.morph_targets[0].positions, [Vec3::splat(2.0)]);
}
