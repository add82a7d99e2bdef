//! The loader against the `gltf` crate, on the files that both can read.

use crate::fixture::{Fixture, plain_image};
use crate::{placed, samples};
use ::second_reader::texture::{MagFilter, MinFilter, WrappingMode};
use ::second_reader::{Gltf, Primitive};
use fire_core::glam::{Mat4, Vec2, Vec3, Vec4};
use fire_core::{Filter, ItemKind, MeshData, TextureSlot, Wrap};
use image::ImageFormat;
use serde_json::json;

/// Without validation, which asks for a `min` and `max` that the fixtures leave out.
fn read(file: &Fixture) -> Gltf {
    Gltf::from_slice_without_validation(&file.glb()).unwrap()
}

fn all<A, B: From<A>>(values: Option<impl Iterator<Item = A>>) -> Vec<B> {
    values.into_iter().flatten().map(B::from).collect()
}

/// The crate normalises by multiplying, which may round the other way than dividing.
#[track_caller]
fn assert_close<T: bytemuck::Pod>(ours: &[T], theirs: &[T]) {
    let [ours, theirs] = [ours, theirs].map(bytemuck::cast_slice::<T, f32>);
    let is_close = ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() <= f32::EPSILON);
    assert!(ours.len() == theirs.len() && is_close, "{ours:?} is not {theirs:?}");
}

fn assert_same_vertices(ours: &MeshData, theirs: &Primitive<'_>, binary: &[u8]) {
    let theirs = theirs.reader(|_| Some(binary));
    assert_eq!(ours.positions, all::<_, Vec3>(theirs.read_positions()));
    assert_eq!(ours.indices, all::<_, u32>(theirs.read_indices().map(|it| it.into_u32())));
    assert_close(&ours.colors, &all::<_, Vec4>(theirs.read_colors(0).map(|it| it.into_rgba_f32())));
    let uvs = all::<_, Vec2>(theirs.read_tex_coords(0).map(|it| it.into_f32()));
    assert_close(&ours.uv_sets.concat(), &uvs);
    let set = ours.joint_sets.first().cloned().unwrap_or_default();
    assert_eq!(set.joints, all::<_, [u16; 4]>(theirs.read_joints(0).map(|it| it.into_u16())));
    assert_eq!(set.weights, all::<_, Vec4>(theirs.read_weights(0).map(|it| it.into_f32())));
    assert_eq!(ours.morph_targets.len(), theirs.read_morph_targets().len());
    for (target, (offsets, ..)) in ours.morph_targets.iter().zip(theirs.read_morph_targets()) {
        let offset = |vertex| target.index_of(vertex).map_or(Vec3::ZERO, |at| target.positions[at]);
        assert_eq!(Vec::from_iter((0..ours.positions.len()).map(offset)), all::<_, Vec3>(offsets));
    }
}

#[test]
fn both_find_the_same_vertices_nodes_and_skins() {
    let mut quantized = Fixture::triangle();
    let colors = quantized.attribute("COLOR_0", &[[0u8, 51, 255, 102]; 3]);
    let uvs = quantized.attribute("TEXCOORD_0", &[[0u16, 65535], [13107, 0], [7, 9]]);
    for accessor in [colors, uvs] {
        quantized.json["accessors"][accessor]["normalized"] = true.into();
    }
    quantized.indices(&[2u8, 0, 1]).set("/nodes/0/rotation", json!([0.6, 0, 0, 0.8]));

    for file in [quantized, samples::skinned(), samples::character()] {
        let (model, theirs) = (file.load(), read(&file));
        let (content, copy) = placed(&model);
        assert_eq!(model.labels(ItemKind::Node).len(), theirs.nodes().len());
        for node in theirs.nodes() {
            let ours = copy.node(node.index()).unwrap();
            assert_eq!(content.scene.name(ours).unwrap(), node.name());
            let matrix = Mat4::from(content.scene.transform(ours).unwrap().to_affine());
            assert!(matrix.abs_diff_eq(Mat4::from_cols_array_2d(&node.transform().matrix()), 1e-6));
            let joints = node.skin().map(|skin| {
                Vec::from_iter(skin.joints().map(|joint| copy.node(joint.index()).unwrap()))
            });
            assert_eq!(content.scene.skin(ours).unwrap().map(|it| it.joints().to_vec()), joints);
        }
        let ours = model.assets().mesh(model.primitives(0).next().unwrap().mesh).unwrap();
        let primitive = theirs.meshes().next().unwrap().primitives().next().unwrap();
        assert_same_vertices(ours.data(), &primitive, &file.binary);
    }
}

#[test]
fn both_find_the_same_material_and_sampler() {
    let mut file = Fixture::with_image(&plain_image([1, 2, 3], ImageFormat::Png));
    let sampler = json!({"magFilter": 9728, "minFilter": 9986, "wrapS": 33648, "wrapT": 33071});
    file.set("/samplers/0", sampler).set("/textures/0/sampler", json!(0));
    file.set("/materials/0/pbrMetallicRoughness/baseColorFactor", json!([0.1, 0.2, 0.3, 0.4]));
    let (model, theirs) = (file.set("/materials/0/alphaMode", json!("MASK")).load(), read(&file));
    let (ours, theirs) = (model.assets().materials().next().unwrap().1, theirs.materials().next());
    let (theirs, pbr) = theirs.map(|it| (it.clone(), it.pbr_metallic_roughness())).unwrap();
    assert_eq!(ours.base_color.to_array(), pbr.base_color_factor());
    assert_eq!(format!("{:?}", ours.alpha_mode), format!("{:?}", theirs.alpha_mode()));

    let ours = ours.texture(TextureSlot::BaseColor).unwrap().sampler;
    let theirs = pbr.base_color_texture().unwrap().texture().sampler();
    assert_eq!((ours.magnify, theirs.mag_filter()), (Filter::Nearest, Some(MagFilter::Nearest)));
    assert_eq!(
        (ours.minify, ours.mipmaps, theirs.min_filter()),
        (Filter::Nearest, Some(Filter::Linear), Some(MinFilter::NearestMipmapLinear))
    );
    assert_eq!(
        (ours.wrap_u, theirs.wrap_s()),
        (Wrap::MirroredRepeat, WrappingMode::MirroredRepeat)
    );
    assert_eq!((ours.wrap_v, theirs.wrap_t()), (Wrap::ClampToEdge, WrappingMode::ClampToEdge));
}

#[test]
fn a_code_is_not_cut_to_32_bits() {
    let mut file = Fixture::triangle();
    file.set("/accessors/0/componentType", json!((1u64 << 32) + 5126));
    file.assert_refused(fire_core::gltf::LoadErrorKind::Schema, "/accessors/0/componentType");
}
