//! Nodes, and the further nodes that stand for their GPU instances.

use super::accessor::{Accessor, Rows};
use super::context::Context;
use super::document::Document;
use super::json::Json;
use super::memory::cost::Cost;
use super::mesh::MeshPlan;
use super::{LoadErrorKind, Result};
use crate::content::ModelNode;
use crate::{Label, Transform, WarningKind};
use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

pub(super) struct Nodes {
    /// The file's nodes, then their instances.
    pub(super) nodes: Vec<ModelNode>,
    /// For each instanced node, the children that draw its mesh in its place.
    pub(super) instances: BTreeMap<u32, Range<u32>>,
}

/// The accessors of `EXT_mesh_gpu_instancing`.
struct Instancing {
    count: usize,
    translation: Option<usize>,
    rotation: Option<usize>,
    scale: Option<usize>,
}

pub(super) fn read_all(
    document: &Document<'_>,
    meshes: &[MeshPlan],
    accessors: &[Accessor<'_>],
    cost: &mut Cost,
    context: &Context<'_>,
) -> Result<(Nodes, Vec<Label>)> {
    // Kept apart, since few nodes have it and there may be millions.
    let instanced = Mutex::new(BTreeMap::new());
    let (mut nodes, labels) = document.nodes.read_labeled(context, |index, json| {
        let node = read(json, document, meshes, context)?;
        if let Some(extension) = json.extension("EXT_mesh_gpu_instancing")?
            && let Some(instancing) = read_instancing(&extension, document, accessors)?
            && node.mesh.is_some()
        {
            instanced.lock().unwrap_or_else(PoisonError::into_inner).insert(index, instancing);
        }
        Ok(node)
    })?;
    let instanced = instanced.into_inner().unwrap_or_else(PoisonError::into_inner);
    let added =
        instanced.values().map(|instancing| instancing.count).fold(0, usize::saturating_add);
    context.admit_items(nodes.len().saturating_add(added)).map_err(|error| error.at("/nodes"))?;
    let copies = |index| instanced.get(&index).map_or(1, |instancing| instancing.count);
    check_placed_size(&nodes, copies, meshes, cost, context)
        .and_then(|()| context.foresee((added * size_of::<ModelNode>()) as u64, cost))
        .map_err(|error| error.at("/nodes"))?;
    if added > 0 {
        let mut all = context.reserve(nodes.len() + added).map_err(|error| error.at("/nodes"))?;
        all.append(&mut nodes);
        nodes = all;
    }
    let mut instances = BTreeMap::new();
    for (index, instancing) in instanced {
        let start = nodes.len() as u32;
        let owner = &mut nodes[index];
        let (mesh, skin, weights) =
            (owner.mesh.take(), owner.skin.take(), owner.morph_weights.take());
        let place = format!("/nodes/{index}/extensions/EXT_mesh_gpu_instancing");
        let transforms = instancing.transforms(accessors, context).map_err(|e| e.at(&place))?;
        nodes.extend(transforms.filter_map(|transform| transform.validated().ok()).map(
            |transform| ModelNode {
                transform,
                mesh,
                skin,
                morph_weights: weights.clone(),
                ..ModelNode::default()
            },
        ));
        let range = start..nodes.len() as u32;
        if range.len() < instancing.count {
            context.warn(WarningKind::Skipped, place, "instances that are not finite are left out");
        }
        nodes[index].children.splice(..0, range.clone());
        instances.insert(index as u32, range);
    }
    Ok((Nodes { nodes, instances }, labels))
}

/// A small file can multiply nodes by primitives or weights, all of which a scene holds. `copies`
/// is the number of instances of the node with that index.
fn check_placed_size(
    nodes: &[ModelNode],
    copies: impl Fn(usize) -> usize,
    meshes: &[MeshPlan],
    cost: &mut Cost,
    context: &Context<'_>,
) -> Result<()> {
    let (mut drawables, mut weights) = (0usize, 0usize);
    // By mesh, the nodes that draw it, and those of them with a skin.
    let mut users = vec![(0, 0); meshes.len()];
    for (index, node) in nodes.iter().enumerate() {
        let Some(mesh) = node.mesh else {
            cost.add_bare_nodes(1);
            continue;
        };
        let ((all, skinned), copies) = (&mut users[mesh as usize], copies(index));
        *all += copies as u64;
        *skinned += node.skin.map_or(0, |_| copies as u64);
        let mesh = &meshes[mesh as usize];
        let own = node.morph_weights.as_ref().map_or(0, |all| all.len()).max(mesh.target_count);
        drawables = drawables.saturating_add(mesh.primitives.len().saturating_mul(copies));
        weights = weights.saturating_add(own.saturating_mul(copies));
    }
    context.admit_items(drawables)?;
    meshes.iter().zip(users).for_each(|(mesh, (all, skinned))| cost.add_nodes(mesh, all, skinned));
    context.spend(weights, size_of::<f32>())
}

fn read(
    json: &Json<'_>,
    document: &Document<'_>,
    meshes: &[MeshPlan],
    context: &Context<'_>,
) -> Result<ModelNode> {
    let mut node = ModelNode {
        children: json.each("children", |child| child.index_into(&document.nodes))?,
        mesh: json.index("mesh", &document.meshes)?,
        skin: json.index("skin", &document.skins)?,
        camera: json.index("camera", &document.cameras)?,
        morph_weights: json.optional::<Vec<f32>>("weights")?.map(Into::into),
        ..ModelNode::default()
    };
    match node.mesh.map(|mesh| &meshes[mesh as usize]) {
        Some(mesh) => {
            let weights = node.morph_weights.take().or_else(|| mesh.weights.clone());
            node.morph_weights = weights.filter(|_| mesh.target_count > 0);
        }
        None => (node.skin, node.morph_weights) = (None, None),
    }
    if let Some(extension) = json.extension("KHR_lights_punctual")? {
        node.light = extension.index("light", &document.lights)?;
    }
    if let Some(extension) = json.extension("KHR_node_visibility")? {
        node.hidden = !extension.or("visible", true)?;
    }
    let rotation =
        json.optional::<[f32; 4]>("rotation")?.map_or(Some(Quat::IDENTITY), unit_rotation);
    if rotation.is_none() {
        context.warn(WarningKind::Repaired, json, "a rotation of zero length was replaced by none");
    }
    node.transform = Transform {
        translation: json.or("translation", [0.0; 3])?.into(),
        rotation: rotation.unwrap_or(Quat::IDENTITY),
        scale: json.or("scale", [1.0; 3])?.into(),
    };
    // glTF forbids having both. Exporters that do leave one of them at its default.
    let matrix = json.optional("matrix")?.map(|m| Affine3A::from_mat4(Mat4::from_cols_array(&m)));
    if let Some(matrix) = matrix.filter(|matrix| *matrix != Affine3A::IDENTITY) {
        node.transform = Transform::nearest(&matrix);
        node.matrix = (!says_the_same(&node.transform, &matrix)).then(|| Box::new(matrix));
    }
    Ok(node)
}

fn unit_rotation(parts: [f32; 4]) -> Option<Quat> {
    Vec4::from(parts).try_normalize().map(Quat::from_vec4)
}

/// False for a matrix that shears or flattens.
fn says_the_same(transform: &Transform, matrix: &Affine3A) -> bool {
    let rebuilt = transform.to_affine().matrix3;
    (0..3).all(|axis| {
        let wanted = matrix.matrix3.col(axis);
        rebuilt.col(axis).abs_diff_eq(wanted, 1e-6 * wanted.abs().max_element())
    })
}

fn read_instancing(
    json: &Json<'_>,
    document: &Document<'_>,
    accessors: &[Accessor<'_>],
) -> Result<Option<Instancing>> {
    let mut instancing = None;
    for (name, member) in json.needed("attributes")?.into_object()?.members() {
        let index = member.index_into(&document.accessors)? as usize;
        let (count, width) = (accessors[index].count(), accessors[index].format().width);
        let all = instancing.get_or_insert(Instancing {
            count,
            translation: None,
            rotation: None,
            scale: None,
        });
        if count != all.count {
            let message = format_args!("there are {count} values for {} instances", all.count);
            return Err(member.error(LoadErrorKind::OutOfRange, message));
        }
        let (field, wanted) = match name {
            "TRANSLATION" => (&mut all.translation, 3),
            "ROTATION" => (&mut all.rotation, 4),
            "SCALE" => (&mut all.scale, 3),
            _ => continue,
        };
        if width != wanted {
            let message = format_args!("the accessor must be a VEC{wanted} one");
            return Err(member.error(LoadErrorKind::Schema, message));
        }
        *field = Some(index);
    }
    Ok(instancing)
}

impl Instancing {
    fn transforms(
        &self,
        accessors: &[Accessor<'_>],
        context: &Context<'_>,
    ) -> Result<impl Iterator<Item = Transform> + use<>> {
        let read = |accessor: Option<usize>| match accessor {
            Some(index) => {
                let elements = accessors[index].elements(context)?;
                elements.vectors(Rows::First(self.count), [0.0; 4], Vec4::from, context)
            }
            None => Ok(Vec::new()),
        };
        let (moves, turns, scales) =
            (read(self.translation)?, read(self.rotation)?, read(self.scale)?);
        Ok((0..self.count).map(move |index| Transform {
            translation: moves.get(index).map_or(Vec3::ZERO, |value| value.truncate()),
            rotation: turns
                .get(index)
                .and_then(|turn| unit_rotation(turn.to_array()))
                .unwrap_or_default(),
            scale: scales.get(index).map_or(Vec3::ONE, |value| value.truncate()),
        }))
    }
}
