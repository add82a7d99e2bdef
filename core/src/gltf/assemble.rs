//! The order of a load: check all the JSON, decode in parallel, then put the model together.

use super::buffer::Buffers;
use super::context::Context;
use super::document::Document;
use super::error::fault;
use super::extensions::PRIMITIVE_RESTART;
use super::image::{Candidates, Images, TexturePlan};
use super::material::MaterialPlan;
use super::memory::cost::{self, Cost, MeshSize};
use super::mesh::{MeshPlan, Meshes};
use super::uri::Resolver;
use super::{LoadError, LoadErrorKind, Result};
use super::{
    accessor, animation, container, geometry, hierarchy, label_layers, material, mesh, node,
    origin, role,
};
use crate::content::{ModelData, Primitive};
use crate::{
    Drawable, ItemKind, Label, Material, MaterialId, Mesh, Model, RenderAssets, TextureBinding,
};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

/// Collects each kind's labels as its stage ends.
struct Labels<'a>(&'a mut BTreeMap<ItemKind, Vec<Label>>);

impl Labels<'_> {
    fn keep<T>(&mut self, kind: ItemKind, read: Result<(T, Vec<Label>)>) -> Result<T> {
        let (items, labels) = read?;
        self.0.insert(kind, labels);
        Ok(items)
    }
}

pub(super) fn model(bytes: &[u8], resolver: &Resolver<'_>, context: &Context<'_>) -> Result<Model> {
    let mut model = ModelData::default();
    let container = container::open(bytes, context)?;
    let document = &Document::parse(&container.json, &mut model, context)?;
    let mut labels = Labels(&mut model.labels);

    let buffers = Buffers::read(document, container.binary, resolver, context)?;
    let views = &buffers.views(document, context)?;
    let accessors = &accessor::read_all(document, views, context)?;
    let mut images = labels.keep(ItemKind::Image, Images::read(document, context))?;
    let textures = labels.keep(ItemKind::Texture, images.read_textures(document, context))?;
    let read =
        document.materials.read_labeled(context, |_, json| material::read(json, document, context));
    let materials = labels.keep(ItemKind::Material, read)?;
    labels.keep(ItemKind::Variant, document.variants.read_labeled(context, |_, _| Ok(())))?;
    let Meshes { plans: mut meshes, geometries } =
        labels.keep(ItemKind::Mesh, mesh::read_all(document, &materials, context))?;
    cost::check_accessors(accessors, &geometries, context)?;
    let read = document.cameras.read_labeled(context, |_, json| role::camera(json, context));
    model.cameras = labels.keep(ItemKind::Camera, read)?;
    let read = document.lights.read_labeled(context, |_, json| role::light(json, context));
    model.lights = labels.keep(ItemKind::Light, read)?;
    let read = document
        .skins
        .read_labeled(context, |_, json| role::skin(json, document, accessors, context));
    model.skins = labels.keep(ItemKind::Skin, read)?;
    let mut cost = Cost::new(context.device(), &materials, &geometries, &model.skins);
    let read = node::read_all(document, &meshes, accessors, &mut cost, context);
    let mut nodes = labels.keep(ItemKind::Node, read)?;
    let read = hierarchy::read_scenes(document, &mut nodes.nodes, context);
    model.scenes = labels.keep(ItemKind::Scene, read)?;
    let clips = animation::Reader {
        document,
        accessors,
        nodes: &nodes,
        meshes: &meshes,
        materials: &materials,
        context,
        carriers: OnceLock::new(),
    };
    model.clips = labels.keep(ItemKind::Clip, clips.read_all())?;
    model.nodes = nodes.nodes;

    // Only images that a material reads are decoded.
    let slots = materials.iter().flat_map(|material| &material.slots);
    for plan in slots.clone().filter(|plan| plan.slot.is_direction()) {
        images.keep_precision(&textures[plan.texture as usize].images);
    }
    let wanted: BTreeSet<&Candidates> =
        slots.map(|slot| &textures[slot.texture as usize].images).collect();
    let wanted = Vec::from_iter(wanted);
    let copies = device_copies(&materials, &textures, |candidates| candidates.first().copied());
    let sizes = context
        .map(copies.len(), |job| images.decoded_size(copies[job].0, views, resolver, context))?;
    let declared = geometries.iter().map(|geometry| MeshSize::declared(geometry, accessors));
    let undecoded = declared.clone().map(MeshSize::total).chain(sizes.iter().copied());
    let foreseen =
        cost.clone().with_assets(declared, sizes.iter().zip(copies).map(|(&a, (_, b))| (a, b)));
    context.foresee(undecoded.fold(0, u64::saturating_add), &foreseen)?;

    let restarts = model.extensions.iter().any(|name| name == PRIMITIVE_RESTART);
    let mut decoded = context.map_with_progress(geometries.len() + wanted.len(), |job| {
        match geometries.get(job) {
            Some(geometry) => geometry::decode(geometry, accessors, views, restarts, context),
            None => images
                .decode_first(wanted[job - geometries.len()], views, resolver, context)
                .map(|()| None),
        }
    })?;
    decoded.truncate(geometries.len());

    // Tangents, Draco and fallback images make a model differ from what it declared.
    let sizes =
        decoded.iter().map(|it| it.as_ref().map(|it| MeshSize::of(it.data())).unwrap_or_default());
    let copies = device_copies(&materials, &textures, |all| Some(images.first_decoded(all)?.0));
    let texels = copies.into_iter().filter_map(|(image, copies)| {
        let (_, texture) = images.first_decoded(&Candidates::from_iter([image]))?;
        Some((texture.levels().next()?.len() as u64, copies))
    });
    context.foresee(0, &cost.with_assets(sizes, texels))?;

    origin::recenter(&mut model, document, &meshes, &mut decoded, context)?;
    label_layers::assign(&model, &materials, &mut meshes, &mut decoded, context)?;
    let materials = add_materials(&mut model.assets, materials, &textures, &images)?;
    model.meshes = add_meshes(&mut model.assets, meshes, decoded, &materials);
    check_skins(&model)?;
    model.animated_materials = vec![false; model.assets.materials().count()];
    for material in model.clips.iter().flat_map(|clip| clip.materials()) {
        model.animated_materials[material as usize] = true;
    }
    model.warnings = context.take_warnings();
    Ok(Model(Arc::new(model)))
}

/// Each image that `choose` takes for a texture in use, and how many copies a device holds of it:
/// one for each colour space, with and without mipmaps.
fn device_copies(
    materials: &[MaterialPlan],
    textures: &[TexturePlan],
    choose: impl Fn(&Candidates) -> Option<u32>,
) -> Vec<(u32, u64)> {
    let mut uses = BTreeMap::<u32, BTreeSet<(bool, bool)>>::new();
    for plan in materials.iter().flat_map(|material| &material.slots) {
        let TexturePlan { images, sampler } = &textures[plan.texture as usize];
        if let Some(image) = choose(images) {
            uses.entry(image)
                .or_default()
                .insert((plan.slot.is_color(), sampler.mipmaps.is_some()));
        }
    }
    uses.into_iter().map(|(image, uses)| (image, uses.len() as u64)).collect()
}

fn add_materials(
    assets: &mut RenderAssets,
    plans: Vec<MaterialPlan>,
    textures: &[TexturePlan],
    images: &Images,
) -> Result<Vec<MaterialId>> {
    let mut added = FxHashMap::default();
    let add = |(index, MaterialPlan { mut material, slots, .. }): (usize, _)| {
        for plan in slots {
            let TexturePlan { images: candidates, sampler } = &textures[plan.texture as usize];
            let Some((image, texture)) = images.first_decoded(candidates) else { continue };
            let texture =
                *added.entry(image).or_insert_with(|| assets.add_texture(texture.clone()));
            let binding = TextureBinding {
                texture,
                sampler: *sampler,
                uv_set: plan.uv_set,
                transform: plan.transform,
            };
            material.set_texture(plan.slot, Some(binding));
        }
        let id = assets.add_material(material);
        id.map_err(|error| {
            fault(LoadErrorKind::InvalidData, error).at(format_args!("/materials/{index}"))
        })
    };
    plans.into_iter().enumerate().map(add).collect()
}

fn add_meshes(
    assets: &mut RenderAssets,
    plans: Vec<MeshPlan>,
    geometries: Vec<Option<Mesh>>,
    materials: &[MaterialId],
) -> Vec<Vec<Primitive>> {
    let ids: Vec<_> = geometries.into_iter().map(|mesh| Some(assets.add_mesh(mesh?))).collect();
    let mut fallback = None;
    let mut material = |index: Option<u32>| match index {
        Some(index) => materials[index as usize],
        None => *fallback.get_or_insert_with(|| {
            assets.add_material(Material::default()).expect("the default material is valid")
        }),
    };
    let mut primitive = |plan: &mesh::PrimitivePlan| {
        let drawable = Drawable::new(ids[plan.geometry]?, material(plan.material));
        let variants = plan.variants.iter().filter_map(|it| {
            Some((it.variant, Drawable::new(ids[it.geometry]?, materials[it.material as usize])))
        });
        Some(Primitive { drawable, variants: variants.collect() })
    };
    plans.iter().map(|mesh| mesh.primitives.iter().filter_map(&mut primitive).collect()).collect()
}

fn check_skins(model: &ModelData) -> Result<()> {
    let joints_of = |primitive: &Primitive| {
        model.assets.mesh(primitive.drawable.mesh).map_or(0, Mesh::joint_count)
    };
    let needed: Vec<usize> =
        model.meshes.iter().map(|mesh| mesh.iter().map(joints_of).max().unwrap_or(0)).collect();
    for (mesh, skin) in model.nodes.iter().filter_map(|node| node.mesh.zip(node.skin)) {
        let (needed, found) = (needed[mesh as usize], model.skins[skin as usize].joints.len());
        if needed > found {
            let message =
                format_args!("/meshes/{mesh} uses joint {}, but the skin has {found}", needed - 1);
            return Err(LoadError::new(
                LoadErrorKind::OutOfRange,
                format_args!("/skins/{skin}"),
                message,
            ));
        }
    }
    Ok(())
}
