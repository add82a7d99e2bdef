//! The resource compiler: the device's copies of assets, replaced as a transaction.

mod heap;
mod material;
mod mesh;
mod texture;
mod vertex;

pub(super) use heap::{Heap, PAGE_LAYOUT};
pub(super) use material::{GpuMaterial, MATERIAL_LAYOUT, MaterialClass, Stage};
pub(super) use mesh::{Deformation, GpuMesh};
pub(super) use vertex::{MAX_STREAMS, UNLIT_ATTRIBUTES, VertexLayout};

use super::device::{Gpu, Image, Owned, Upload, Uploader};
use super::{Error, Preparation};
use crate::id::{Tag, Watch};
use crate::revision::Revision;
use crate::{MaterialId, MeshId, RenderAssets, Texture};
use material::Facts;
use rustc_hash::FxHashMap;
use texture::{GpuTexture, TextureKey};

/// Copies of assets from one collection.
#[derive(Default)]
pub(super) struct Copies {
    pub(super) meshes: FxHashMap<MeshId, GpuMesh>,
    pub(super) materials: FxHashMap<MaterialId, GpuMaterial>,
    textures: FxHashMap<TextureKey, GpuTexture>,
}

struct Collection {
    watch: Watch,
    /// No copy is outdated as of this revision of the collection.
    swept_at: Revision,
    copies: Copies,
}

/// Everything on the device that comes from assets.
pub(super) struct Resources {
    pub(super) heap: Heap,
    /// What a material slot without a texture reads, so that every material binds alike.
    white: Owned<Image>,
    collections: FxHashMap<Tag, Collection>,
}

/// What a compilation has to work with.
struct Compiler<'a, 'u> {
    gpu: &'a mut Gpu,
    upload: &'a mut Upload<'u>,
    heap: &'a mut Heap,
    assets: &'a RenderAssets,
    white: Image,
    resident: &'a Copies,
    candidate: &'a mut Copies,
    /// Materials whose factors were overwritten where they lie.
    rewritten: Vec<(MaterialId, Facts)>,
}

impl Resources {
    pub(super) fn new(gpu: &mut Gpu, uploader: &mut Uploader) -> Result<Self, Error> {
        let white = Texture::from_rgba8(1, 1, vec![u8::MAX; 4]).expect("one texel has four bytes");
        let white = gpu.build(|new| {
            let mut upload = uploader.begin();
            let image = texture::upload(new, &mut upload, &white, false, false)?;
            upload.finish(new.gpu).map(|_| image)
        })?;
        Ok(Self { heap: Heap::default(), white, collections: FxHashMap::default() })
    }

    /// The copies for a collection that has been compiled.
    pub(super) fn copies(&self, assets: Tag) -> &Copies {
        &self.collections[&assets].copies
    }

    /// Makes the given assets resident as they now are. After a failure, every copy that was
    /// resident still is, and nothing new remains.
    pub(super) fn compile(
        &mut self,
        gpu: &mut Gpu,
        uploader: &mut Uploader,
        assets: &RenderAssets,
        (meshes, materials): (&[MeshId], &[MaterialId]),
    ) -> Result<Preparation, Error> {
        let collection = self.collections.entry(assets.identity.tag).or_insert_with(|| {
            let watch = assets.identity.watch();
            Collection { watch, swept_at: assets.revision, copies: Copies::default() }
        });
        let (mut candidate, mut upload) = (Copies::default(), uploader.begin());
        let mut compiler = Compiler {
            gpu,
            upload: &mut upload,
            heap: &mut self.heap,
            assets,
            white: *self.white,
            resident: &collection.copies,
            candidate: &mut candidate,
            rewritten: Vec::new(),
        };
        let compiled = (meshes.iter().try_for_each(|&id| compiler.mesh(id)))
            .and_then(|()| materials.iter().try_for_each(|&id| compiler.material(id)));
        let rewritten = compiler.rewritten;
        let bytes = match compiled.and_then(|()| Ok(upload.finish(gpu)?)) {
            Ok(bytes) => bytes,
            Err(error) => {
                candidate.evict(gpu, &mut self.heap, None);
                return Err(error);
            }
        };
        let done = Preparation {
            changed: true,
            meshes: candidate.meshes.len(),
            textures: candidate.textures.len(),
            materials: candidate.materials.len() + rewritten.len(),
            bytes,
        };
        let copies = &mut collection.copies;
        for (id, facts) in rewritten {
            copies.materials.entry(id).and_modify(|material| material.facts = facts);
        }
        if std::mem::replace(&mut collection.swept_at, assets.revision) != assets.revision {
            copies.evict(gpu, &mut self.heap, Some(assets));
        }
        copies.meshes.extend(candidate.meshes);
        copies.materials.extend(candidate.materials);
        copies.textures.extend(candidate.textures);
        Ok(done)
    }

    /// Frees the copies of collections that no longer exist.
    pub(super) fn forget_dropped(&mut self, gpu: &mut Gpu) {
        for (_, mut collection) in self.collections.extract_if(|_, c| !c.watch.is_alive()) {
            collection.copies.evict(gpu, &mut self.heap, None);
        }
    }

    pub(super) fn release(&mut self, gpu: &mut Gpu) {
        for collection in self.collections.values_mut() {
            collection.copies.evict(gpu, &mut self.heap, None);
        }
        gpu.retire([self.white.disown()]);
    }
}

impl Copies {
    /// Frees each copy that is not of an asset as it now is in `current`; with `None`, all of them.
    /// Materials go before the textures that they bind.
    fn evict(&mut self, gpu: &mut Gpu, heap: &mut Heap, current: Option<&RenderAssets>) {
        let stale_material = |&id: &_, copy: &mut GpuMaterial| {
            !current.is_some_and(|assets| copy.is_current(id, assets))
        };
        for (_, material) in self.materials.extract_if(stale_material) {
            material.release(gpu, heap);
        }
        let stale_texture = |key: &TextureKey, copy: &mut GpuTexture| {
            current.is_none_or(|assets| key.revision(assets) != Some(copy.revision))
        };
        gpu.retire(self.textures.extract_if(stale_texture).map(|(_, texture)| texture.image));
        let stale_mesh = |&id: &_, copy: &mut GpuMesh| {
            !current.is_some_and(|assets| copy.is_current(id, assets))
        };
        for (_, mesh) in self.meshes.extract_if(stale_mesh) {
            heap.free(mesh.block);
        }
        heap.trim(gpu);
    }
}
