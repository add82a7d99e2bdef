//! A material on the device: its factors in the heap, and one bind group with its textures.

use super::Compiler;
use super::class::{CORE_MAPS, Maps, MaterialClass, shared_samplers};
use super::heap::{Block, Heap};
use super::texture::TextureKey;
use crate::backend::*;
use crate::render::Error;
use crate::render::device::{Gpu, Owned};
use crate::render::programs::MaterialFactors;
use crate::revision::Revision;
use crate::{Filter, Material, MaterialId, RenderAssets, Sampler, TextureSlot};
use arrayvec::ArrayVec;

/// What can change without a new bind group.
#[derive(Clone, Debug)]
pub(crate) struct MaterialState {
    revision: Revision,
    pub(crate) class: MaterialClass,
    pub(crate) double_sided: bool,
    /// The mesh's UV set for each of the shader's.
    pub(crate) uv_sets: ArrayVec<u32, { Material::MAX_UV_SETS }>,
}

/// A texture as it was when a bind group took it.
#[derive(Clone, Copy, Debug, PartialEq)]
struct BoundTexture {
    key: TextureKey,
    revision: Option<Revision>,
    sampler: Sampler,
}

#[derive(Debug)]
pub(crate) struct GpuMaterial {
    pub(crate) state: MaterialState,
    pub(crate) group: Owned<BindGroupHandle>,
    pub(super) block: Block,
    layout: BindLayout,
    /// One for each texture binding of the group.
    textures: Vec<Option<BoundTexture>>,
}

impl GpuMaterial {
    pub(super) fn is_current(&self, id: MaterialId, assets: &RenderAssets) -> bool {
        assets.materials.get(id.0).is_some_and(|entry| entry.revision == self.state.revision)
            && self.textures.iter().flatten().all(|t| t.key.revision(assets) == t.revision)
    }
}

impl Compiler<'_, '_> {
    pub(super) fn material(&mut self, id: MaterialId) -> Result<(), Error> {
        let resident = self.resident.materials.get(&id);
        if resident.is_some_and(|copy| copy.is_current(id, self.assets)) {
            return Ok(());
        }
        let entry = self.assets.materials.get(id.0).expect("the plan has checked the id");
        let (class, material) = MaterialClass::of(&entry.value, self.gpu.info());
        let material = &*material;
        let dropped = entry
            .value
            .textures()
            .map(|(slot, _)| slot)
            .filter(|&slot| material.texture(slot).is_none());
        if let dropped @ [_, ..] = &dropped.collect::<Vec<_>>()[..] {
            log::warn!(
                "this device cannot bind all the textures of {id}, which is drawn without {dropped:?}"
            );
        }
        let state = MaterialState {
            revision: entry.revision,
            class,
            double_sided: material.shows_back_faces(),
            uv_sets: material.uv_sets().expect("the material was validated when it was added"),
        };
        let slots = class.slots(material);
        let factors = MaterialFactors::of(material, &slots, &state.uv_sets);
        let factors = factors.bytes(class);
        let bound = |&slot: &Option<TextureSlot>| {
            let binding = material.texture(slot?)?;
            let key = TextureKey::of(material, slot?, binding, self.assets);
            Some(BoundTexture {
                key,
                revision: key.revision(self.assets),
                sampler: binding.sampler,
            })
        };
        let textures: ArrayVec<_, { Maps::All.textures() }> = slots.iter().map(bound).collect();
        let same_group = |copy: &&GpuMaterial| {
            copy.textures[..] == textures[..] && copy.layout == class.layout()
        };
        let place = match resident.filter(same_group) {
            Some(copy) => {
                self.rewritten.push((id, state));
                uniform_place(self.heap, &copy.block)
            }
            None => {
                let (group, block) = self.bind(class, material, factors.len() as u64, &textures)?;
                let place = uniform_place(self.heap, &block);
                let (textures, layout) = (textures.to_vec(), class.layout());
                let copy = GpuMaterial { state, group, block, layout, textures };
                self.candidate.materials.insert(id, copy);
                place
            }
        };
        let fill = |bytes: &mut [u8]| bytes.copy_from_slice(factors);
        Ok(self.upload.write_buffer(self.gpu, place, factors.len() as u64, fill)?)
    }

    fn bind(
        &mut self,
        class: MaterialClass,
        material: &Material,
        factor_bytes: u64,
        textures: &[Option<BoundTexture>],
    ) -> Result<(Owned<BindGroupHandle>, Block), Error> {
        let mut samplers: Vec<_> = textures.iter().map(|it| it.map(|it| it.sampler)).collect();
        if class.maps == Maps::Shared {
            samplers.splice(CORE_MAPS.., shared_samplers(material).into_iter().map(Some));
        }
        // Each kind of binding takes the next of its own list.
        let (mut textures, mut samplers, mut bindings) =
            (textures.iter(), samplers.into_iter(), Vec::new());
        for kind in &class.layout()[1..] {
            bindings.push(if *kind == BindingKind::Sampler {
                let unused = Sampler::new(Filter::Nearest, None, crate::Wrap::Repeat);
                let desc = sampler_desc(samplers.next().flatten().unwrap_or(unused), self.gpu);
                Binding::Sampler(self.gpu.sampler(desc)?)
            } else {
                Binding::Texture(match textures.next() {
                    Some(Some(texture)) => self.texture(texture.key)?,
                    _ => self.white.view(),
                })
            });
        }
        let block = self.heap.allocate(self.gpu, self.upload, factor_bytes + BINDING_ALIGNMENT)?;
        let (buffer, offset) = uniform_place(self.heap, &block);
        bindings.insert(0, Binding::Buffer(buffer, offset..offset + factor_bytes));
        match self.gpu.bind_group("material", class.layout(), &bindings) {
            Ok(group) => Ok((group, block)),
            Err(error) => {
                self.heap.free(block);
                Err(error.into())
            }
        }
    }
}

fn uniform_place(heap: &Heap, block: &Block) -> (BufferHandle, u64) {
    (heap.page(block.page).buffer, block.range.start.next_multiple_of(BINDING_ALIGNMENT))
}

fn sampler_desc(mut sampler: Sampler, gpu: &Gpu) -> SamplerDesc {
    let mut anisotropy = 1;
    if sampler.magnify == Filter::Linear && sampler.mipmaps == Some(Filter::Linear) {
        // Devices differ in what anisotropy does with any other filter.
        sampler.minify = Filter::Linear;
        anisotropy = gpu.info().max_anisotropy.min(gpu.tuning.max_anisotropy).max(1);
    }
    SamplerDesc { sampler, anisotropy, compare: false }
}
