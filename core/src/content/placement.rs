//! Putting copies of a model into content, and taking them out again.

use super::{ItemKind, Model, ModelData, ModelInstance, Primitive, SceneContent};
use crate::{
    Drawable, Material, MaterialId, MeshId, NodeId, RenderAssets, Scene, SceneError, Skin,
    TextureId, Transform,
};
use glam::DVec3;
use rustc_hash::FxHashSet;

/// Why a model could not be placed, changed or removed. Nothing has changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// The model has no scene or variant with that index.
    #[error("there is no {kind:?} {index}: the model has {count}")]
    #[non_exhaustive]
    UnknownItem {
        /// What was asked for.
        kind: ItemKind,
        /// The index given.
        index: usize,
        /// How many the model has.
        count: usize,
    },
    /// The copy was removed or belongs to other content.
    #[error("this copy of the model was removed or belongs to other content")]
    UnknownInstance,
    /// The parent is not in the scene.
    #[error(transparent)]
    Scene(#[from] SceneError),
}

/// The ids that a model's assets have in one content, by their index in the model.
#[derive(Debug, Default)]
pub(super) struct SharedAssets {
    meshes: Vec<MeshId>,
    textures: Vec<TextureId>,
    materials: Vec<MaterialId>,
    /// The roots of the copies.
    copies: FxHashSet<NodeId>,
}

impl SharedAssets {
    /// Adds what is missing: everything for the first copy, later only what the caller removed.
    fn complete(&mut self, model: &ModelData, assets: &mut RenderAssets) {
        for (index, (_, mesh)) in model.assets.meshes().enumerate() {
            if self.meshes.get(index).is_none_or(|&id| assets.mesh(id).is_err()) {
                put(&mut self.meshes, index, assets.add_mesh(mesh.clone()));
            }
        }
        for (index, (_, texture)) in model.assets.textures().enumerate() {
            if self.textures.get(index).is_none_or(|&id| assets.texture(id).is_err()) {
                put(&mut self.textures, index, assets.add_texture(texture.clone()));
            }
        }
        for (index, (_, material)) in model.assets.materials().enumerate() {
            if self.materials.get(index).is_none_or(|&id| assets.material(id).is_err()) {
                let id = self.add_material(material, assets);
                put(&mut self.materials, index, id);
            }
        }
    }

    fn add_material(&self, original: &Material, assets: &mut RenderAssets) -> MaterialId {
        let mut material = original.clone();
        for (slot, &(mut binding)) in original.textures() {
            binding.texture = self.textures[binding.texture.0.index as usize];
            material.set_texture(slot, Some(binding));
        }
        assets.add_material(material).expect("the model's own assets accepted this material")
    }

    fn drawable(
        &self,
        primitive: &Primitive,
        variant: Option<usize>,
        materials: &[MaterialId],
    ) -> Drawable {
        let chosen = primitive.variants.iter().find(|(other, _)| Some(*other as usize) == variant);
        let Drawable { mesh, material } = chosen.map_or(primitive.drawable, |(_, it)| *it);
        Drawable::new(self.meshes[mesh.0.index as usize], materials[material.0.index as usize])
    }

    fn is_mesh_of(&self, primitive: &Primitive, mesh: MeshId) -> bool {
        let mut all = primitive.variants.iter().map(|(_, it)| it).chain([&primitive.drawable]);
        all.any(|drawable| self.meshes[drawable.mesh.0.index as usize] == mesh)
    }
}

fn put<T>(ids: &mut Vec<T>, index: usize, id: T) {
    match ids.get_mut(index) {
        Some(old) => *old = id,
        None => ids.push(id),
    }
}

fn check_index(model: &Model, kind: ItemKind, index: usize) -> Result<(), ModelError> {
    let count = model.labels(kind).len();
    if index < count { Ok(()) } else { Err(ModelError::UnknownItem { kind, index, count }) }
}

impl SceneContent {
    /// Places the model's default scene under a new root node. Copies of one model share its
    /// meshes, textures and materials, and each is animated on its own.
    pub fn add_model(&mut self, model: &Model) -> Result<ModelInstance, ModelError> {
        self.add_model_scene(model, model.default_scene(), None)
    }

    /// Places the model's scene number `scene` under a new child of `parent`, or a new root.
    pub fn add_model_scene(
        &mut self,
        model: &Model,
        scene: usize,
        parent: impl Into<Option<NodeId>>,
    ) -> Result<ModelInstance, ModelError> {
        check_index(model, ItemKind::Scene, scene)?;
        let data = &*model.0;
        let is_first = self.scene.node_count() == 0 && data.origin != DVec3::ZERO;
        let origin = self.origin.or(is_first.then_some(data.origin));
        let offset = (data.origin - origin.unwrap_or_default()).as_vec3();
        // The last steps that the caller can make fail.
        let offset = Transform::from_translation(offset).validated()?;
        let root = self.scene.add_node(parent, Transform::IDENTITY)?;
        self.origin = origin;
        // The root's own transform is the caller's to set.
        let top =
            if offset == Transform::IDENTITY { root } else { self.scene.add_node(root, offset)? };
        let shared = self.models.entry(data.assets.identity.tag).or_default();
        shared.copies.insert(root);
        shared.complete(data, &mut self.assets);
        let materials =
            data.assets.materials().enumerate().map(|(index, (_, material))| {
                match data.animated_materials[index] {
                    true => shared.add_material(material, &mut self.assets),
                    false => shared.materials[index],
                }
            });
        let materials: std::sync::Arc<[_]> = materials.collect();
        let nodes = vec![None; data.nodes.len()];
        let mut builder = Builder { model, scene: &mut self.scene, root: top, nodes };
        builder.add_trees(&data.scenes[scene], |p| shared.drawable(p, None, &materials))?;
        builder.add_skins()?;
        Ok(ModelInstance { model: model.clone(), root, nodes: builder.nodes.into(), materials })
    }

    /// Gives a copy the materials of the model's variant number `variant`, or its default ones.
    pub fn select_variant(
        &mut self,
        instance: &ModelInstance,
        variant: Option<usize>,
    ) -> Result<(), ModelError> {
        let data = &*instance.model.0;
        let shared = self.models.get(&data.assets.identity.tag);
        let shared = shared.filter(|shared| shared.copies.contains(&instance.root));
        let shared = shared.ok_or(ModelError::UnknownInstance)?;
        variant.map(|index| check_index(&instance.model, ItemKind::Variant, index)).transpose()?;
        for (source, node) in data.nodes.iter().zip(instance.nodes.iter()) {
            let (Some(mesh), Some(node)) = (source.mesh, *node) else { continue };
            let Ok(drawables) = self.scene.drawables(node) else { continue };
            let varied = drawables.zip(&data.meshes[mesh as usize]).map(|(present, primitive)| {
                let chosen = shared.drawable(primitive, variant, &instance.materials);
                // What the caller put there stays, unless variants have a say in it.
                match primitive.variants.is_empty() {
                    true => present,
                    false if shared.is_mesh_of(primitive, present.mesh) => chosen,
                    false => Drawable::new(present.mesh, chosen.material),
                }
            });
            let added = self.scene.drawables(node)?.skip(data.meshes[mesh as usize].len());
            let drawables: Vec<Drawable> = varied.chain(added).collect();
            self.scene.set_drawables(node, &drawables)?;
        }
        Ok(())
    }

    /// Removes a copy's nodes with all their descendants. The model's assets go with its last
    /// copy, except for textures that the caller's own materials use.
    pub fn remove_model(&mut self, instance: &ModelInstance) -> Result<(), ModelError> {
        let data = &*instance.model.0;
        let tag = data.assets.identity.tag;
        let shared = self.models.get_mut(&tag).ok_or(ModelError::UnknownInstance)?;
        if !shared.copies.remove(&instance.root) {
            return Err(ModelError::UnknownInstance);
        }
        // The caller may have removed or moved any of these already, which is no error here.
        for &node in std::iter::once(&instance.root).chain(instance.nodes.iter().flatten()) {
            _ = self.scene.remove_node(node);
        }
        let own = instance.materials.iter().zip(&data.animated_materials).filter(|(_, own)| **own);
        own.for_each(|(&id, _)| _ = self.assets.remove_material(id));
        if shared.copies.is_empty() {
            shared.materials.iter().for_each(|&id| _ = self.assets.remove_material(id));
            shared.textures.iter().for_each(|&id| _ = self.assets.remove_texture(id));
            shared.meshes.iter().for_each(|&id| _ = self.assets.remove_mesh(id));
            self.models.remove(&tag);
        }
        Ok(())
    }
}

/// Makes the nodes of one copy, without recursion.
struct Builder<'a> {
    model: &'a Model,
    scene: &'a mut Scene,
    root: NodeId,
    nodes: Vec<Option<NodeId>>,
}

impl Builder<'_> {
    fn add_trees(
        &mut self,
        roots: &[u32],
        drawable: impl Fn(&Primitive) -> Drawable,
    ) -> Result<(), SceneError> {
        let data = &*self.model.0;
        let mut drawables = Vec::new();
        let mut pending: Vec<u32> = roots.iter().rev().copied().collect();
        while let Some(index) = pending.pop() {
            let (source, node) = (&data.nodes[index as usize], self.add_bare_node(index)?);
            if let Some(mesh) = source.mesh {
                drawables.clear();
                drawables.extend(data.meshes[mesh as usize].iter().map(&drawable));
                self.scene.set_drawables(node, &drawables)?;
            }
            if let Some(weights) = &source.morph_weights {
                self.scene.set_morph_weights(node, weights)?;
            }
            if let Some(camera) = source.camera.and_then(|camera| data.cameras[camera as usize]) {
                self.scene.set_projection(node, Some(camera.projection))?;
                self.scene.set_camera_width(node, camera.width)?;
            }
            if let Some(light) = source.light {
                self.scene.set_light(node, data.lights[light as usize])?;
            }
            if source.hidden {
                self.scene.set_visible(node, false)?;
            }
            pending.extend(source.children.iter().rev());
        }
        Ok(())
    }

    fn add_bare_node(&mut self, index: u32) -> Result<NodeId, SceneError> {
        let source = &self.model.0.nodes[index as usize];
        let parent = source.parent.and_then(|parent| self.nodes[parent as usize]);
        let node = self.scene.add_node(parent.unwrap_or(self.root), source.transform)?;
        if let Some(matrix) = &source.matrix {
            self.scene.set_matrix(node, **matrix)?;
        }
        let label = self.model.labels(ItemKind::Node).get(index as usize);
        if let Some(name) = label.and_then(|label| label.name()) {
            self.scene.set_name(node, Some(name))?;
        }
        self.nodes[index as usize] = Some(node);
        Ok(node)
    }

    fn add_skins(&mut self) -> Result<(), SceneError> {
        let data = &*self.model.0;
        let placed = data.nodes.iter().zip(&self.nodes);
        let skinned: Vec<_> = placed.filter_map(|(source, node)| source.skin.zip(*node)).collect();
        let mut shared: Vec<Option<Skin>> = vec![None; data.skins.len()];
        for (index, node) in skinned {
            let (source, skin) = (&data.skins[index as usize], &mut shared[index as usize]);
            if skin.is_none() {
                let joints = source.joints.iter().map(|&joint| self.joint(joint));
                let joints = joints.collect::<Result<_, _>>()?;
                *skin = Some(Skin::new(joints, source.inverse_binds.clone())?);
            }
            self.scene.put_skin(node.0.index, skin.clone());
        }
        Ok(())
    }

    /// Exporters leave skeletons out of the scene. Such a joint comes along with its ancestors,
    /// none of which draws anything.
    fn joint(&mut self, index: u32) -> Result<NodeId, SceneError> {
        if let Some(node) = self.nodes[index as usize] {
            return Ok(node);
        }
        let nodes = &self.model.0.nodes;
        let chain = std::iter::successors(Some(index), |&node| nodes[node as usize].parent);
        let absent: Vec<u32> = chain.take_while(|&i| self.nodes[i as usize].is_none()).collect();
        absent.into_iter().rev().try_fold(self.root, |_, index| self.add_bare_node(index))
    }
}
