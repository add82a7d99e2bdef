use super::{AssetError, Material, Mesh, Placements, Texture};
use crate::id::{Identity, Table, typed_id};
use crate::revision::Revision;
use std::sync::{Arc, Mutex};

typed_id!(
    /// A mesh in one [`RenderAssets`].
    MeshId,
    "mesh"
);
typed_id!(
    /// A texture in one [`RenderAssets`].
    TextureId,
    "texture"
);
typed_id!(
    /// A material in one [`RenderAssets`].
    MaterialId,
    "material"
);

/// An asset with the time of its last replacement.
#[derive(Debug)]
pub(crate) struct Entry<T> {
    pub(crate) value: T,
    pub(crate) revision: Revision,
    pub(crate) was_replaced: bool,
    /// For a texture, how many material slots hold it.
    users: usize,
}

/// The meshes, textures and materials that a scene draws with.
///
/// A renderer uploads an asset when a scene first uses it, again when it is replaced, and frees
/// its copy once the asset is removed or the collection dropped.
#[derive(Debug)]
pub struct RenderAssets {
    pub(crate) identity: Identity,
    pub(crate) revision: Revision,
    pub(crate) meshes: Table<Entry<Mesh>>,
    pub(crate) textures: Table<Entry<Texture>>,
    pub(crate) materials: Table<Entry<Material>>,
    /// Shared with the picks that are under way, so that none holds the lock while a filter runs.
    pub(crate) placements: Mutex<Option<Arc<Placements>>>,
}

impl Default for RenderAssets {
    fn default() -> Self {
        let identity = Identity::default();
        Self {
            revision: Revision::next(),
            meshes: Table::new(identity.tag),
            textures: Table::new(identity.tag),
            materials: Table::new(identity.tag),
            placements: Mutex::default(),
            identity,
        }
    }
}

impl RenderAssets {
    /// An empty collection.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a mesh.
    pub fn add_mesh(&mut self, mesh: Mesh) -> MeshId {
        MeshId(self.meshes.insert(Entry::new(mesh, &mut self.revision)))
    }

    /// The mesh with this id.
    pub fn mesh(&self, id: MeshId) -> Result<&Mesh, AssetError> {
        Ok(&self.meshes.get(id.0).ok_or(AssetError::UnknownMesh(id))?.value)
    }

    /// Every mesh.
    pub fn meshes(&self) -> impl Iterator<Item = (MeshId, &Mesh)> {
        self.meshes.iter().map(|(id, entry)| (MeshId(id), &entry.value))
    }

    /// Gives every user of `id` a new mesh, and returns the old one.
    pub fn replace_mesh(&mut self, id: MeshId, mesh: Mesh) -> Result<Mesh, AssetError> {
        let entry = self.meshes.get_mut(id.0).ok_or(AssetError::UnknownMesh(id))?;
        Ok(entry.replace(mesh, &mut self.revision))
    }

    /// Removes a mesh. Preparing a scene that still uses it is an error.
    pub fn remove_mesh(&mut self, id: MeshId) -> Result<Mesh, AssetError> {
        let entry = self.meshes.remove(id.0).ok_or(AssetError::UnknownMesh(id))?;
        self.revision = Revision::next();
        Ok(entry.value)
    }

    /// Adds a texture.
    pub fn add_texture(&mut self, texture: Texture) -> TextureId {
        TextureId(self.textures.insert(Entry::new(texture, &mut self.revision)))
    }

    /// The texture with this id.
    pub fn texture(&self, id: TextureId) -> Result<&Texture, AssetError> {
        Ok(&self.textures.get(id.0).ok_or(AssetError::UnknownTexture(id))?.value)
    }

    /// Every texture.
    pub fn textures(&self) -> impl Iterator<Item = (TextureId, &Texture)> {
        self.textures.iter().map(|(id, entry)| (TextureId(id), &entry.value))
    }

    /// Gives every user of `id` a new texture, and returns the old one.
    pub fn replace_texture(
        &mut self,
        id: TextureId,
        texture: Texture,
    ) -> Result<Texture, AssetError> {
        let entry = self.textures.get_mut(id.0).ok_or(AssetError::UnknownTexture(id))?;
        Ok(entry.replace(texture, &mut self.revision))
    }

    /// Removes a texture that no material uses.
    pub fn remove_texture(&mut self, id: TextureId) -> Result<Texture, AssetError> {
        if self.textures.get(id.0).is_some_and(|entry| entry.users > 0) {
            return Err(AssetError::TextureInUse(id));
        }
        let entry = self.textures.remove(id.0).ok_or(AssetError::UnknownTexture(id))?;
        self.revision = Revision::next();
        Ok(entry.value)
    }

    /// Adds a material whose factors are finite and whose textures are in this collection.
    pub fn add_material(&mut self, material: Material) -> Result<MaterialId, AssetError> {
        self.claim_textures(&material)?;
        Ok(MaterialId(self.materials.insert(Entry::new(material, &mut self.revision))))
    }

    /// The material with this id.
    pub fn material(&self, id: MaterialId) -> Result<&Material, AssetError> {
        Ok(&self.materials.get(id.0).ok_or(AssetError::UnknownMaterial(id))?.value)
    }

    /// Every material.
    pub fn materials(&self) -> impl Iterator<Item = (MaterialId, &Material)> {
        self.materials.iter().map(|(id, entry)| (MaterialId(id), &entry.value))
    }

    /// Gives every user of `id` a new material, and returns the old one. Changing only factors is
    /// cheap enough to do every frame.
    pub fn replace_material(
        &mut self,
        id: MaterialId,
        material: Material,
    ) -> Result<Material, AssetError> {
        self.material(id)?;
        self.claim_textures(&material)?;
        let entry = self.materials.get_mut(id.0).ok_or(AssetError::UnknownMaterial(id))?;
        let old = entry.replace(material, &mut self.revision);
        self.count_users(&old, -1);
        Ok(old)
    }

    /// Changes a material in place, without allocating. `edit` must keep its factors finite and
    /// its textures the same.
    pub(crate) fn edit_factors(&mut self, id: MaterialId, edit: impl FnOnce(&mut Material)) {
        if let Some(entry) = self.materials.get_mut(id.0) {
            edit(&mut entry.value);
            self.revision = Revision::next();
            entry.revision = self.revision;
        }
    }

    /// Removes a material. Preparing a scene that still uses it is an error.
    pub fn remove_material(&mut self, id: MaterialId) -> Result<Material, AssetError> {
        let entry = self.materials.remove(id.0).ok_or(AssetError::UnknownMaterial(id))?;
        self.count_users(&entry.value, -1);
        self.revision = Revision::next();
        Ok(entry.value)
    }

    fn claim_textures(&mut self, material: &Material) -> Result<(), AssetError> {
        material.validate()?;
        for (_, binding) in material.textures() {
            self.texture(binding.texture)?;
        }
        self.count_users(material, 1);
        Ok(())
    }

    fn count_users(&mut self, material: &Material, change: isize) {
        for (_, binding) in material.textures() {
            if let Some(entry) = self.textures.get_mut(binding.texture.0) {
                entry.users = entry.users.saturating_add_signed(change);
            }
        }
    }
}

impl<T> Entry<T> {
    fn new(value: T, collection: &mut Revision) -> Self {
        *collection = Revision::next();
        Self { value, revision: *collection, was_replaced: false, users: 0 }
    }

    fn replace(&mut self, value: T, collection: &mut Revision) -> T {
        *collection = Revision::next();
        (self.revision, self.was_replaced) = (*collection, true);
        std::mem::replace(&mut self.value, value)
    }
}
