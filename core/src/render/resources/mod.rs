//! The resource compiler: the device's copies of assets, replaced as a transaction.

mod class;
mod factors;
mod feed;
mod heap;
mod material;
mod mesh;
mod mipmaps;
mod overlay;
mod streaming;
mod texture;
mod vertex;

pub(super) use class::{Maps, MaterialClass, Stage, Tier};
pub(super) use heap::{Heap, PAGE_LAYOUT};
pub(super) use material::GpuMaterial;
pub(super) use mesh::{Deformation, GpuMesh};
pub(super) use overlay::{OVERLAY_LAYOUT, OverlayTextures};
pub(super) use vertex::{
    LIT_ATTRIBUTES, MAX_STREAMS, UNLIT_ATTRIBUTES, VertexLayout, WIDE_ATTRIBUTES,
};

use super::device::{Gpu, Image, Owned, Upload, Uploader};
use super::target::Target;
use super::{Error, Preparation, Uploads};
use crate::id::{Table, Tag, Watch};
use crate::revision::Revision;
use crate::{MaterialId, MeshId, RenderAssets, Texture};
use feed::Feed;
use material::Facts;
use rustc_hash::{FxHashMap, FxHashSet};
use streaming::{Allowance, Streamer};
use texture::{Filled, GpuTexture, TextureKey};

/// The assets that must be resident as they now are, each listed once.
#[derive(Debug, Default)]
pub(super) struct Needs {
    pub(super) meshes: Vec<MeshId>,
    /// Materials that batches are drawn with already, and so cannot wait.
    pub(super) drawn_materials: Vec<MaterialId>,
    pub(super) new_materials: Vec<MaterialId>,
}

/// Copies of assets from one collection.
#[derive(Default)]
pub(super) struct Copies {
    pub(super) meshes: FxHashMap<MeshId, GpuMesh>,
    pub(super) materials: FxHashMap<MaterialId, GpuMaterial>,
    textures: FxHashMap<TextureKey, GpuTexture>,
    /// For those of `textures` that show a target.
    feeds: FxHashMap<TextureKey, Feed>,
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
    streamer: Streamer,
}

/// What a compilation has to work with.
struct Compiler<'a, 'u> {
    gpu: &'a mut Gpu,
    upload: &'a mut Upload<'u>,
    heap: &'a mut Heap,
    assets: &'a RenderAssets,
    white: Image,
    streamer: &'a mut Streamer,
    /// What may still be started, when streaming.
    allowance: Option<Allowance>,
    resident: &'a Copies,
    candidate: &'a mut Copies,
    /// Materials whose factors were overwritten where they lie.
    rewritten: Vec<(MaterialId, Facts)>,
}

impl Resources {
    pub(super) fn new(
        gpu: &mut Gpu,
        uploader: &mut Uploader,
        background: Option<Box<Gpu>>,
    ) -> Result<Self, Error> {
        let white = Texture::white();
        let white = gpu.build(|new| {
            let mut upload = uploader.begin();
            let image = Filled::new(new, &mut upload, &white, false, false)?;
            let image = image.complete(new.gpu, &mut upload)?;
            upload.finish(new.gpu).map(|_| image)
        })?;
        Ok(Self {
            heap: Heap::default(),
            white,
            collections: FxHashMap::default(),
            streamer: Streamer::new(background),
        })
    }

    /// The copies for a collection that has been compiled.
    pub(super) fn copies(&self, assets: Tag) -> &Copies {
        &self.collections[&assets].copies
    }

    /// Makes the given assets resident as they now are, or when streaming sets them on their way.
    /// After a failure, every copy that was
    /// resident still is, and nothing new remains.
    pub(super) fn compile(
        &mut self,
        gpu: &mut Gpu,
        uploader: &mut Uploader,
        assets: &RenderAssets,
        needs: &Needs,
        uploads: Uploads,
    ) -> Result<Preparation, Error> {
        let collection = self.collections.entry(assets.identity.tag).or_insert_with(|| {
            let watch = assets.identity.watch();
            Collection { watch, swept_at: assets.revision, copies: Copies::default() }
        });
        // A panic must discard it too: a page that it began may lack its upload.
        let mut guard = scopeguard::guard(
            (gpu, &mut self.heap, Copies::default()),
            |(gpu, heap, mut candidate)| candidate.evict(gpu, heap, None),
        );
        let ((gpu, heap, candidate), mut upload) = (&mut *guard, uploader.begin());
        let mut compiler = Compiler {
            gpu,
            upload: &mut upload,
            heap,
            assets,
            white: *self.white,
            streamer: &mut self.streamer,
            allowance: Allowance::for_frame(uploads),
            resident: &collection.copies,
            candidate,
            rewritten: Vec::new(),
        };
        compiler.compile(needs)?;
        let rewritten = compiler.rewritten;
        let bytes = upload.finish(gpu)?;
        let (gpu, _, candidate) = scopeguard::ScopeGuard::into_inner(guard);
        let done = Preparation {
            changed: true,
            meshes: candidate.meshes.len(),
            textures: candidate.textures.len(),
            materials: candidate.materials.len() + rewritten.len(),
            bytes,
            waiting: 0,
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
        copies.feeds.extend(candidate.feeds);
        self.discard_unwanted(gpu, assets);
        Ok(done)
    }

    /// Frees what has arrived for assets that were removed or replaced on their way.
    pub(super) fn discard_unwanted(&mut self, gpu: &mut Gpu, assets: &RenderAssets) {
        let Some(Collection { copies, .. }) = self.collections.get(&assets.identity.tag) else {
            return;
        };
        self.streamer.discard(gpu, |key, revision| {
            key.tag() == assets.identity.tag && !key.is_wanted(revision, assets, copies)
        });
    }

    /// Brings the compiled collection's textures that show a target up to date.
    pub(super) fn follow_targets(
        &mut self,
        (gpu, uploader): (&mut Gpu, &mut Uploader),
        targets: &Table<Target>,
        assets: Tag,
    ) -> Result<(), Error> {
        let Some(Collection { copies, .. }) = self.collections.get_mut(&assets) else {
            return Ok(());
        };
        let mut upload = uploader.begin();
        for (key, feed) in &copies.feeds {
            feed.record((gpu, &mut upload), targets, *copies.textures[key].image)?;
        }
        upload.finish(gpu)?;
        copies.feeds.values_mut().for_each(|feed| feed.note_copied(targets));
        Ok(())
    }

    pub(super) fn get_ready_to_stream(&mut self) -> Result<(), Error> {
        self.streamer.warm_up()
    }

    /// Frees the copies of collections that no longer exist.
    pub(super) fn forget_dropped(&mut self, gpu: &mut Gpu) {
        for (_, mut collection) in self.collections.extract_if(|_, c| !c.watch.is_alive()) {
            collection.copies.evict(gpu, &mut self.heap, None);
        }
        self.streamer.collect();
        self.streamer.discard(gpu, |key, _| !self.collections.contains_key(&key.tag()));
    }

    pub(super) fn release_cpu_copies(&self, assets: &mut RenderAssets) -> usize {
        let Some(Collection { copies, .. }) = self.collections.get(&assets.identity.tag) else {
            return 0;
        };
        let mut released = 0;
        for (id, copy) in &copies.meshes {
            let entry = assets.meshes.get_mut(id.0);
            if let Some(entry) =
                entry.filter(|e| e.revision == copy.revision && !e.value.is_released())
            {
                entry.value = entry.value.released();
                released += 1;
            }
        }
        // A texture is kept while any material reads it in a form that is not resident.
        let bindings = assets.materials().flat_map(|(_, material)| material.read_textures());
        let keys = bindings.map(|(slot, binding)| TextureKey::of(slot, binding));
        let needed: FxHashSet<_> =
            keys.filter(|key| !copies.has_texture(key, assets)).map(|key| key.id).collect();
        for (key, copy) in copies.textures.iter().filter(|(key, _)| !needed.contains(&key.id)) {
            let entry = assets.textures.get_mut(key.id.0);
            if let Some(entry) =
                entry.filter(|e| e.revision == copy.revision && !e.value.is_released())
            {
                entry.value = entry.value.released();
                released += 1;
            }
        }
        released
    }

    pub(super) fn release(&mut self, gpu: &mut Gpu) {
        self.streamer.shut_down(gpu);
        for collection in self.collections.values_mut() {
            collection.copies.evict(gpu, &mut self.heap, None);
        }
        gpu.retire([self.white.disown()]);
    }
}

impl Compiler<'_, '_> {
    fn compile(&mut self, needs: &Needs) -> Result<(), Error> {
        needs.drawn_materials.iter().try_for_each(|&id| self.material(id))?;
        needs.meshes.iter().try_for_each(|&id| self.mesh(id))?;
        needs.new_materials.iter().try_for_each(|&id| self.material_when_ready(id))
    }
}

impl Copies {
    fn has_texture(&self, key: &TextureKey, assets: &RenderAssets) -> bool {
        self.textures.get(key).is_some_and(|copy| Some(copy.revision) == key.revision(assets))
    }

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
        self.feeds.retain(|key, _| self.textures.contains_key(key));
        let stale_mesh = |&id: &_, copy: &mut GpuMesh| {
            !current.is_some_and(|assets| copy.is_current(id, assets))
        };
        for (_, mesh) in self.meshes.extract_if(stale_mesh) {
            heap.free(mesh.block);
        }
        heap.trim(gpu);
    }
}
