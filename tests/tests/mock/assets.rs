//! What meshes, textures, materials and their collection accept and refuse.

use fire_core::glam::{Vec2, Vec3, Vec4};
use fire_core::*;
use fire_tests::content::{checker, textured, triangle, triangle_data};

fn refusal(edit: impl FnOnce(&mut MeshData)) -> AssetError {
    let mut data = triangle_data();
    edit(&mut data);
    Mesh::new(data).unwrap_err()
}

#[test]
fn a_mesh_needs_vertices() {
    assert_eq!(Mesh::new(MeshData::default()).unwrap_err(), AssetError::EmptyMesh);
}

#[test]
fn a_mesh_needs_whole_primitives() {
    let incomplete = |error| match error {
        AssetError::IncompletePrimitive { corners, per_primitive, .. } => (corners, per_primitive),
        other => panic!("{other}"),
    };
    assert_eq!(incomplete(refusal(|data| data.indices.push(0))), (4, 3));
    assert_eq!(incomplete(refusal(|data| data.topology = Topology::Lines)), (3, 2));
}

#[test]
fn an_index_must_name_a_vertex() {
    let error = refusal(|data| data.indices[1] = 3);
    assert!(matches!(error, AssetError::IndexOutOfRange { index: 3, vertices: 3, .. }), "{error}");
}

#[test]
fn an_attribute_has_a_value_for_each_vertex_or_none() {
    let length = |error| match error {
        AssetError::AttributeLength { attribute, expected: 3, found, .. } => (attribute, found),
        other => panic!("{other}"),
    };
    assert_eq!(length(refusal(|data| data.normals = vec![Vec3::Z; 2])), ("normals", 2));
    assert_eq!(length(refusal(|data| data.colors = vec![Vec4::ONE; 4])), ("colors", 4));
    assert_eq!(length(refusal(|data| data.uv_sets.push(vec![Vec2::ZERO]))), ("uv_sets", 1));
    assert_eq!(length(refusal(|data| data.joint_sets.push(JointSet::default()))), ("joints", 0));
    let mut target = MorphTarget::default();
    target.positions = vec![Vec3::X];
    assert_eq!(length(refusal(|data| data.morph_targets.push(target))), ("morph positions", 1));
}

#[test]
fn a_sparse_morph_target_lists_rising_vertices_with_a_value_for_each() {
    let sparse = |vertices: &[u32]| {
        let mut target = MorphTarget::default();
        (target.vertices, target.positions) = (vertices.into(), vec![Vec3::X; 2]);
        refusal(|data| data.morph_targets.push(target))
    };
    assert_eq!(sparse(&[1, 1]), AssetError::UnorderedMorphVertices);
    assert!(matches!(sparse(&[1, 3]), AssetError::IndexOutOfRange { index: 3, .. }));
    assert!(matches!(sparse(&[1]), AssetError::AttributeLength { expected: 1, found: 2, .. }));
}

#[test]
fn a_mesh_holds_only_finite_numbers() {
    assert_eq!(refusal(|data| data.positions[2].y = f32::NAN), AssetError::NotFinite("positions"));
    let infinite = |data: &mut MeshData| data.uv_sets[0][0].x = f32::INFINITY;
    assert_eq!(refusal(infinite), AssetError::NotFinite("uv_sets"));
}

#[test]
fn joint_weights_are_not_negative() {
    let set = JointSet { joints: vec![[0; 4]; 3], weights: vec![Vec4::NEG_X; 3] };
    assert_eq!(refusal(|data| data.joint_sets.push(set)), AssetError::NegativeWeight);
}

#[test]
fn a_joint_without_weight_is_not_counted() {
    let mut data = triangle_data();
    data.joint_sets.push(JointSet { joints: vec![[2, 900, 0, 0]; 3], weights: vec![Vec4::X; 3] });
    assert_eq!(Mesh::new(data).unwrap().joint_count(), 3);
}

#[test]
fn a_mesh_without_indices_has_a_corner_for_each_vertex() {
    let mesh = Mesh::new(MeshData::new(vec![Vec3::X, Vec3::NEG_Y, Vec3::Z], Vec::new())).unwrap();
    assert_eq!(mesh.data().corner_count(), 3);
    assert_eq!(mesh.bounds(), Bounds { min: Vec3::NEG_Y, max: Vec3::new(1.0, 0.0, 1.0) });
}

#[test]
fn a_texture_needs_texels_and_exactly_their_bytes() {
    assert_eq!(Texture::from_rgba8(0, 4, Vec::new()).unwrap_err(), AssetError::TextureShape);
    let short = Texture::from_rgba8(2, 2, vec![0; 15]);
    assert_fails!(short, AssetError::TextureLength { level: 0, expected: 16, found: 15, .. });
    let huge = Texture::from_rgba8(u32::MAX, u32::MAX, vec![0; 4]);
    assert!(matches!(huge, Err(AssetError::TextureLength { .. })));
}

#[test]
fn compressed_levels_are_whole_blocks_down_to_one_texel() {
    let levels = |lengths: &[usize]| {
        let levels = lengths.iter().map(|&length| vec![0; length]).collect();
        Texture::from_levels(5, 3, TextureFormat::Bc7, levels)
    };
    assert_eq!(levels(&[32, 16, 16]).unwrap().levels().len(), 3);
    assert_eq!(levels(&[32, 16, 16, 16]).unwrap_err(), AssetError::TextureShape);
    assert!(matches!(levels(&[32, 8]), Err(AssetError::TextureLength { level: 1, .. })));
}

#[test]
fn a_material_holds_only_finite_factors() {
    let refused = RenderAssets::new().add_material(Material::new(Vec4::ONE, f32::NAN, 1.0));
    assert_eq!(refused, Err(AssetError::NotFinite("metallic")));
}

#[test]
fn a_material_reads_a_limited_number_of_uv_sets() {
    use TextureSlot::*;
    let mut assets = RenderAssets::new();
    let mut binding = TextureBinding::new(assets.add_texture(checker(2)));
    let mut material = Material::default();
    let slots =
        [BaseColor, Normal, Occlusion, Emissive, Specular, Clearcoat, Thickness, Anisotropy];
    for slot in slots {
        material.set_texture(slot, Some(binding));
        binding.uv_set += 1;
    }
    assets.add_material(material.clone()).unwrap();
    material.set_texture(Transmission, Some(binding));
    assert_eq!(assets.add_material(material), Err(AssetError::TooManyUvSets));
}

#[test]
fn a_removed_id_never_names_the_asset_that_takes_its_place() {
    let mut assets = RenderAssets::new();
    let old = assets.add_mesh(triangle());
    assets.remove_mesh(old).unwrap();
    let new = assets.add_mesh(triangle());
    assert_eq!(assets.mesh(old).unwrap_err(), AssetError::UnknownMesh(old));
    assert_eq!(assets.replace_mesh(old, triangle()).unwrap_err(), AssetError::UnknownMesh(old));
    assert_eq!(assets.remove_mesh(old).unwrap_err(), AssetError::UnknownMesh(old));
    assert_eq!(assets.meshes().map(|(id, _)| id).collect::<Vec<_>>(), [new]);
}

#[test]
fn an_id_of_other_assets_is_refused() {
    let (mut ours, mut theirs) = (RenderAssets::new(), RenderAssets::new());
    ours.add_texture(checker(2));
    let foreign = theirs.add_texture(checker(2));
    assert_eq!(ours.texture(foreign).unwrap_err(), AssetError::UnknownTexture(foreign));
    assert_eq!(ours.add_material(textured(foreign)), Err(AssetError::UnknownTexture(foreign)));
}

#[test]
fn a_texture_stays_until_its_last_material_lets_go() {
    let mut assets = RenderAssets::new();
    let texture = assets.add_texture(checker(2));
    let [first, second] = [(); 2].map(|()| assets.add_material(textured(texture)).unwrap());
    assets.remove_material(first).unwrap();
    assert_eq!(assets.remove_texture(texture).unwrap_err(), AssetError::TextureInUse(texture));
    assets.replace_material(second, Material::default()).unwrap();
    assert_eq!(assets.remove_texture(texture).unwrap().width(), 2);
}

#[test]
fn a_refused_replacement_changes_nothing() {
    let mut assets = RenderAssets::new();
    let texture = assets.add_texture(checker(2));
    let material = assets.add_material(Material::default()).unwrap();
    let mut broken = textured(texture);
    broken.roughness = f32::INFINITY;
    assert_eq!(assets.replace_material(material, broken), Err(AssetError::NotFinite("roughness")));
    assert_eq!(assets.material(material), Ok(&Material::default()));
    assert!(assets.remove_texture(texture).is_ok());
}

#[test]
fn a_uv_transform_scales_then_rotates_then_offsets() {
    let rotation = std::f32::consts::FRAC_PI_2;
    let transform =
        UvTransform { offset: Vec2::new(10.0, 20.0), rotation, scale: Vec2::new(2.0, 3.0) };
    let moved = transform.to_affine().transform_point2(Vec2::X);
    assert!(moved.abs_diff_eq(Vec2::new(10.0, 18.0), 1e-5), "{moved}");
}
