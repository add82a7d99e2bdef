//! The device's copies of assets, replaced as a transaction.

mod alpha_bleed;
mod bindless;
mod class;
mod factors;
mod heap;
mod levels;
mod material;
mod mesh;
mod mipmaps;
mod overlay;
mod shader_class;
mod standalone;
mod streaming;
mod strokes;
mod target_texture;
mod texture;
mod vertex;

pub(super) use bindless::{Bindless, BoundMaterial, MATERIAL_WORDS};
pub(crate) use class::{Maps, MaterialClass, RenderQueue, Tier};
pub(crate) use heap::Heap;
pub(crate) use levels::MAX_LEVELS;
pub(super) use levels::can_have_levels;
pub(super) use material::GpuMaterial;
pub(crate) use mesh::Level;
pub(super) use mesh::{Deformation, GpuMesh};
pub(crate) use overlay::OverlayTextures;
pub(crate) use standalone::upload_texture;
pub(crate) use target_texture::TargetTexture;
pub(super) use vertex::VertexLayout;

use crate::id::{Tag, Watch};
use crate::render::device::{Gpu, Image, Upload, Uploader};
use crate::render::{Error, Preparation, RendererConfig};
use crate::revision::Revision;
use crate::{MaterialId, MeshId, RenderAssets, Texture, Workers};
use material::MaterialState;
use mesh::MeshKey;
use rustc_hash::{FxHashMap, FxHashSet};
use streaming::{Allowance, Streamer};
use texture::{Filled, GpuTexture, TextureKey};

/// The assets that must be resident as they now are, each listed once.
#[derive(Debug, Default)]
pub(crate) struct Needs {
    pub(super) meshes: Vec<MeshId>,
    /// Meshes that are wanted with levels of detail.
    pub(super) leveled_meshes: Vec<MeshId>,
    /// Materials that batches are drawn with already, and so cannot wait.
    pub(super) drawn_materials: Vec<MaterialId>,
    pub(super) new_materials: Vec<MaterialId>,
}

/// Copies of assets from one collection.
#[derive(Default)]
pub(crate) struct ResidentAssets {
    meshes: FxHashMap<MeshKey, GpuMesh>,
    pub(super) materials: FxHashMap<MaterialId, GpuMaterial>,
    textures: FxHashMap<TextureKey, GpuTexture>,
    /// For those of `textures` that show a target.
    target_textures: FxHashMap<TextureKey, TargetTexture>,
}

struct Collection {
    watch: Watch,
    /// No copy is outdated as of this revision of the collection.
    swept_at: Revision,
    copies: ResidentAssets,
}

/// Everything on the device that comes from assets.
pub(crate) struct GpuAssets {
    /// First, because materials go before what they bind.
    collections: FxHashMap<Tag, Collection>,
    pub(crate) heap: Heap,
    /// What a texture slot without a texture reads, so that every material binds alike.
    white: Image,
    streamer: Streamer,
}

/// What a compilation has to work with.
struct Compiler<'a, 'u> {
    gpu: &'a mut Gpu,
    upload: &'a mut Upload<'u>,
    heap: &'a mut Heap,
    assets: &'a RenderAssets,
    white: &'a Image,
    workers: &'a Workers,
    streamer: &'a mut Streamer,
    /// What may still be started, when streaming.
    allowance: Option<Allowance>,
    resident: &'a ResidentAssets,
    candidate: &'a mut ResidentAssets,
    /// Materials whose factors were overwritten where they lie.
    rewritten: Vec<(MaterialId, MaterialState)>,
}

impl GpuAssets {
    pub(crate) fn new(
        gpu: &mut Gpu,
        uploader: &mut Uploader,
        background: Option<Box<Gpu>>,
    ) -> Result<Self, Error> {
        let mut upload = uploader.begin();
        let white = Filled::new(gpu, &mut upload, &Texture::white(), false, false)?
            .complete(gpu, &mut upload)?;
        upload.finish(gpu)?;
        Ok(Self {
            heap: Heap::default(),
            white,
            collections: FxHashMap::default(),
            streamer: Streamer::new(background, gpu.drop_queue()),
        })
    }

    /// The copies for a collection that has been compiled.
    pub(crate) fn copies(&self, assets: Tag) -> &ResidentAssets {
        &self.collections[&assets].copies
    }

    /// Makes the given assets resident as they now are, or when streaming sets them on their way.
    /// After a failure, every copy that was
    /// resident still is, and nothing new remains.
    pub(crate) fn compile(
        &mut self,
        gpu: &mut Gpu,
        uploader: &mut Uploader,
        assets: &RenderAssets,
        needs: &Needs,
        config: &RendererConfig,
    ) -> Result<Preparation, Error> {
        let collection = self.collections.entry(assets.identity.tag).or_insert_with(|| {
            let watch = assets.identity.watch();
            Collection { watch, swept_at: assets.revision, copies: ResidentAssets::default() }
        });
        // A panic must discard it too: a page that it began may lack its upload.
        let mut guard = scopeguard::guard(
            (&mut self.heap, ResidentAssets::default()),
            |(heap, mut candidate)| candidate.evict(heap, None),
        );
        let ((heap, candidate), mut upload) = (&mut *guard, uploader.begin());
        let mut compiler = Compiler {
            gpu,
            upload: &mut upload,
            heap,
            assets,
            white: &self.white,
            workers: &config.workers,
            streamer: &mut self.streamer,
            allowance: Allowance::for_frame(config.uploads),
            resident: &collection.copies,
            candidate,
            rewritten: Vec::new(),
        };
        compiler.compile(needs)?;
        let rewritten = compiler.rewritten;
        let bytes = upload.finish(gpu)?;
        let (_, candidate) = scopeguard::ScopeGuard::into_inner(guard);
        let done = Preparation {
            changed: true,
            meshes: candidate.meshes.len(),
            textures: candidate.textures.len(),
            materials: candidate.materials.len() + rewritten.len(),
            bytes,
            waiting: 0,
        };
        let copies = &mut collection.copies;
        for (id, state) in rewritten {
            copies.materials.entry(id).and_modify(|material| material.state = state);
        }
        if std::mem::replace(&mut collection.swept_at, assets.revision) != assets.revision {
            copies.evict(&mut self.heap, Some(assets));
        }
        copies.meshes.extend(candidate.meshes);
        copies.materials.extend(candidate.materials);
        copies.textures.extend(candidate.textures);
        copies.target_textures.extend(candidate.target_textures);
        self.discard_unwanted(assets);
        Ok(done)
    }

    /// Frees what has arrived for assets that were removed or replaced on their way.
    pub(crate) fn discard_unwanted(&mut self, assets: &RenderAssets) {
        let Some(Collection { copies, .. }) = self.collections.get(&assets.identity.tag) else {
            return;
        };
        self.streamer.discard(|key, revision| {
            key.tag() == assets.identity.tag && !key.is_wanted(revision, assets, copies)
        });
    }

    /// The collection's textures that show a target.
    pub(crate) fn target_textures(
        &mut self,
        assets: Tag,
    ) -> impl Iterator<Item = &mut TargetTexture> {
        self.collections
            .get_mut(&assets)
            .into_iter()
            .flat_map(|it| it.copies.target_textures.values_mut())
    }

    pub(crate) fn get_ready_to_stream(&mut self) -> Result<(), Error> {
        self.streamer.warm_up()
    }

    /// Frees the copies of collections that no longer exist.
    pub(crate) fn forget_dropped(&mut self) {
        for (_, mut collection) in self.collections.extract_if(|_, c| !c.watch.is_alive()) {
            collection.copies.evict(&mut self.heap, None);
        }
        self.streamer.collect();
        self.streamer.discard(|key, _| !self.collections.contains_key(&key.tag()));
    }

    pub(crate) fn release_cpu_copies(&self, assets: &mut RenderAssets) -> usize {
        let Some(Collection { copies, .. }) = self.collections.get(&assets.identity.tag) else {
            return 0;
        };
        let mut released = 0;
        for (MeshKey { id, .. }, copy) in &copies.meshes {
            let entry = assets.meshes.get_mut(id.0);
            if let Some(entry) =
                entry.filter(|e| e.revision == copy.revision && !e.value.is_released())
            {
                entry.value = entry.value.released();
                released += 1;
            }
        }
        // A texture is kept while any material reads it in a form that is not resident.
        let all = &*assets;
        let keys = all.materials().flat_map(|(_, material)| {
            material
                .read_textures()
                .map(move |(slot, binding)| TextureKey::of(material, slot, binding, all))
        });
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
}

impl Compiler<'_, '_> {
    fn compile(&mut self, needs: &Needs) -> Result<(), Error> {
        needs.drawn_materials.iter().try_for_each(|&id| self.material(id))?;
        needs.meshes.iter().try_for_each(|&id| self.mesh(id))?;
        self.leveled_meshes(&needs.leveled_meshes)?;
        needs.new_materials.iter().try_for_each(|&id| self.material_when_ready(id))
    }
}

impl ResidentAssets {
    /// Without `is_leveled`, the copy that came first: none without levels is made after one with.
    pub(super) fn mesh(&self, id: MeshId, is_leveled: bool) -> Option<&GpuMesh> {
        let copy = |has_levels| self.meshes.get(&MeshKey { id, has_levels });
        copy(is_leveled).or_else(|| copy(true))
    }

    pub(super) fn has_levels(&self, id: MeshId) -> bool {
        self.mesh(id, true).is_some()
    }

    fn has_texture(&self, key: &TextureKey, assets: &RenderAssets) -> bool {
        self.textures.get(key).is_some_and(|copy| Some(copy.revision) == key.revision(assets))
    }

    /// Frees each copy that is not of an asset as it now is in `current`; with `None`, all of them.
    /// Materials go before the textures that they bind.
    fn evict(&mut self, heap: &mut Heap, current: Option<&RenderAssets>) {
        let stale_material = |&id: &_, copy: &mut GpuMaterial| {
            !current.is_some_and(|assets| copy.is_current(id, assets))
        };
        for (_, material) in self.materials.extract_if(stale_material) {
            heap.free(material.block);
        }
        let stale_texture = |key: &TextureKey, copy: &mut GpuTexture| {
            current.is_none_or(|assets| key.revision(assets) != Some(copy.revision))
        };
        self.textures.retain(|key, copy| !stale_texture(key, copy));
        self.target_textures.retain(|key, _| self.textures.contains_key(key));
        let stale_mesh = |&MeshKey { id, .. }: &_, copy: &mut GpuMesh| {
            !current.is_some_and(|assets| copy.is_current(id, assets))
        };
        for (_, mesh) in self.meshes.extract_if(stale_mesh) {
            heap.free(mesh.block);
        }
        heap.trim();
    }
}
