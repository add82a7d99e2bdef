//! What is in a model, as data. Its fields are the keys of the JSON.

use crate::warning::Warning;
use fire_core::{
    Bounds, DrawList, ItemKind, Label, Material, Mesh, ModelInstance, Projection, TextureId,
    Topology,
};
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;
use std::collections::HashMap;
use std::fmt::Debug;

#[derive(Serialize)]
pub struct Report<'a> {
    pub file: String,
    pub generator: Option<&'a str>,
    pub copyright: Option<&'a str>,
    #[serde(serialize_with = "as_json")]
    pub extras: Option<&'a str>,
    #[serde(serialize_with = "as_json")]
    pub asset_extras: Option<&'a str>,
    pub scene: usize,
    pub bounds: [[f64; 3]; 2],
    #[serde(flatten)]
    pub drawn: Counts,
    pub scenes: Vec<Item<'a, ()>>,
    pub nodes: Vec<Item<'a, Node>>,
    pub meshes: Vec<Item<'a, MeshFacts>>,
    pub materials: Vec<Item<'a, Option<MaterialFacts>>>,
    pub textures: Vec<TextureFacts>,
    pub skins: Vec<Item<'a, ()>>,
    pub clips: Vec<Item<'a, Clip>>,
    pub cameras: Vec<Item<'a, Camera>>,
    pub lights: Vec<Item<'a, ()>>,
    pub variants: Vec<Item<'a, ()>>,
    pub extensions: &'a [String],
    pub warnings: Vec<Warning>,
}

#[derive(Serialize)]
pub struct Item<'a, T> {
    pub name: Option<&'a str>,
    #[serde(serialize_with = "as_json", skip_serializing_if = "Option::is_none")]
    pub extras: Option<&'a str>,
    #[serde(flatten)]
    pub facts: T,
}

#[derive(Default, Serialize)]
pub struct Counts {
    pub primitives: u64,
    pub vertices: u64,
    pub triangles: u64,
    pub lines: u64,
    pub points: u64,
}

#[derive(Serialize)]
pub struct Node {
    pub in_scene: bool,
    pub parent: Option<usize>,
}

#[derive(Serialize)]
pub struct MeshFacts {
    #[serde(flatten)]
    pub counts: Counts,
    pub morph_targets: usize,
}

#[derive(Serialize)]
pub struct MaterialFacts {
    pub shading: String,
    pub alpha_mode: String,
    pub double_sided: bool,
    pub textures: Vec<Slot>,
}

#[derive(Serialize)]
pub struct Slot {
    pub slot: String,
    pub texture: usize,
}

#[derive(Serialize)]
pub struct TextureFacts {
    pub width: u32,
    pub height: u32,
    pub format: String,
    pub levels: usize,
}

#[derive(Serialize)]
pub struct Clip {
    pub duration: Option<f32>,
}

#[derive(Default, Serialize)]
pub struct Camera {
    pub projection: Option<&'static str>,
    pub nodes: Vec<usize>,
}

fn as_json<S: Serializer>(text: &Option<&str>, serializer: S) -> Result<S::Ok, S::Error> {
    let raw = text.map(serde_json::from_str::<&RawValue>).transpose();
    raw.map_err(serde::ser::Error::custom)?.serialize(serializer)
}

/// The name of an enumeration's value without its fields, spelled like the keys.
fn snake_case(value: impl Debug) -> String {
    let mut name = String::new();
    for letter in format!("{value:?}").chars().take_while(char::is_ascii_alphanumeric) {
        if letter.is_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}

impl Counts {
    fn of<'a>(meshes: impl Iterator<Item = &'a Mesh>) -> Self {
        let mut counts = Self::default();
        for data in meshes.map(Mesh::data) {
            counts.primitives += 1;
            counts.vertices += data.positions.len() as u64;
            *match data.topology {
                Topology::Points => &mut counts.points,
                Topology::Lines => &mut counts.lines,
                _ => &mut counts.triangles,
            } += (data.corner_count() / data.topology.corners()) as u64;
        }
        counts
    }
}

fn items<T>(labels: &[Label], mut facts: impl FnMut(usize) -> T) -> Vec<Item<'_, T>> {
    let labels = labels.iter().enumerate();
    labels
        .map(|(i, label)| Item { name: label.name(), extras: label.extras(), facts: facts(i) })
        .collect()
}

impl<'a> Report<'a> {
    /// `draws` holds the one posed copy, `instance`.
    pub fn new(file: String, instance: &'a ModelInstance, draws: &DrawList) -> Self {
        let (model, scene, assets) = (instance.model(), draws.scene(), draws.assets());
        let labels = |kind| model.labels(kind);
        let extras = |kind| labels(kind).first().and_then(Label::extras);
        let bounds = Some(draws.vertex_bounds()).filter(|bounds| !bounds.is_empty());
        let node_indices: HashMap<_, _> = instance.nodes().map(|(index, id)| (id, index)).collect();
        let texture_indices: HashMap<_, _> = assets.textures().map(|(id, _)| id).zip(0..).collect();
        let mut cameras = items(labels(ItemKind::Camera), |_| Camera::default());
        for (camera, node) in instance.cameras() {
            let Camera { projection, nodes } = &mut cameras[camera].facts;
            *projection =
                scene.projection(node).ok().flatten().map(|projection| match projection {
                    Projection::Orthographic { .. } => "orthographic",
                    _ => "perspective",
                });
            nodes.push(node_indices[&node]);
        }
        let textures = assets.textures().map(|(_, texture)| TextureFacts {
            width: texture.width(),
            height: texture.height(),
            format: snake_case(texture.format()),
            levels: texture.levels().len(),
        });
        Self {
            file,
            generator: model.generator(),
            copyright: model.copyright(),
            extras: extras(ItemKind::Document),
            asset_extras: extras(ItemKind::Asset),
            scene: model.default_scene(),
            bounds: bounds.map_or([[0.0; 3]; 2], |Bounds { min, max }| {
                [min, max].map(|it| crate::origin::to_file(it, model.origin()).into())
            }),
            drawn: Counts::of(draws.items().flat_map(|item| assets.mesh(item.drawable.mesh))),
            scenes: items(labels(ItemKind::Scene), |_| ()),
            nodes: items(labels(ItemKind::Node), |index| {
                let node = instance.node(index);
                let parent = node.and_then(|node| node_indices.get(&scene.parent(node).ok()??));
                Node { in_scene: node.is_some(), parent: parent.copied() }
            }),
            meshes: items(labels(ItemKind::Mesh), |index| {
                let meshes =
                    || model.primitives(index).flat_map(|part| model.assets().mesh(part.mesh));
                let targets = meshes().map(|mesh| mesh.data().morph_targets.len()).max();
                MeshFacts { counts: Counts::of(meshes()), morph_targets: targets.unwrap_or(0) }
            }),
            materials: items(labels(ItemKind::Material), |index| {
                let material = assets.material(instance.material(index)?).ok()?;
                Some(MaterialFacts::of(material, &texture_indices))
            }),
            textures: textures.collect(),
            skins: items(labels(ItemKind::Skin), |_| ()),
            clips: items(labels(ItemKind::Clip), |index| Clip {
                duration: model.clip_duration(index),
            }),
            cameras,
            lights: items(labels(ItemKind::Light), |_| ()),
            variants: items(labels(ItemKind::Variant), |_| ()),
            extensions: model.extensions(),
            warnings: Warning::all_of(model),
        }
    }
}

impl MaterialFacts {
    fn of(material: &Material, texture_indices: &HashMap<TextureId, usize>) -> Self {
        let slots = material.textures().map(|(slot, binding)| Slot {
            slot: snake_case(slot),
            texture: texture_indices[&binding.texture],
        });
        Self {
            shading: snake_case(material.shading),
            alpha_mode: snake_case(material.alpha_mode),
            double_sided: material.double_sided,
            textures: slots.collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::snake_case;
    use fire_core::{AlphaMode, Shading, TextureFormat, TextureSlot};

    #[test]
    fn values_are_spelled_as_the_manual_says() {
        let shadings = [Shading::MetallicRoughness, Shading::SpecularGlossiness, Shading::Unlit];
        assert_eq!(
            shadings.map(snake_case),
            ["metallic_roughness", "specular_glossiness", "unlit"]
        );
        let modes = [AlphaMode::Opaque, AlphaMode::Mask, AlphaMode::Blend];
        assert_eq!(modes.map(snake_case), ["opaque", "mask", "blend"]);
        let formats =
            [TextureFormat::Rgba8, TextureFormat::Bc7, TextureFormat::Etc2, TextureFormat::Astc4x4];
        assert_eq!(formats.map(snake_case), ["rgba8", "bc7", "etc2", "astc4x4"]);
        assert_eq!(snake_case(TextureSlot::ClearcoatNormal), "clearcoat_normal");
        assert_eq!(snake_case(Some(TextureSlot::Normal)), "some");
    }
}
