//! A material on the device: its factors in the heap, and one bind group with its textures.

use super::Compiler;
use super::class::{Maps, MaterialClass};
use super::factors::Factors;
use super::heap::{Block, Heap};
use super::texture::TextureKey;
use crate::backend::*;
use crate::render::Error;
use crate::render::device::{Gpu, Owned};
use crate::revision::Revision;
use crate::{Filter, Material, MaterialId, RenderAssets, Sampler, TextureSlot};
use arrayvec::ArrayVec;

/// What can change without a new bind group.
#[derive(Clone, Debug)]
pub(crate) struct Facts {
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
    pub(crate) facts: Facts,
    pub(crate) group: Owned<BindGroupHandle>,
    block: Block,
    factor_bytes: usize,
    /// One for each texture binding of the group.
    textures: Vec<Option<BoundTexture>>,
}

impl GpuMaterial {
    pub(super) fn is_current(&self, id: MaterialId, assets: &RenderAssets) -> bool {
        assets.materials.get(id.0).is_some_and(|entry| entry.revision == self.facts.revision)
            && self.textures.iter().flatten().all(|t| t.key.revision(assets) == t.revision)
    }

    pub(super) fn release(self, gpu: &mut Gpu, heap: &mut Heap) {
        gpu.retire([self.group]);
        heap.free(self.block);
    }
}

impl Compiler<'_, '_> {
    pub(super) fn material(&mut self, id: MaterialId) -> Result<(), Error> {
        let resident = self.resident.materials.get(&id);
        if resident.is_some_and(|copy| copy.is_current(id, self.assets)) {
            return Ok(());
        }
        let entry = self.assets.materials.get(id.0).expect("the plan has checked the id");
        let material = &entry.value;
        let class = MaterialClass::of(material);
        let facts = Facts {
            revision: entry.revision,
            class,
            double_sided: material.double_sided,
            uv_sets: material.uv_sets().expect("the material was validated when it was added"),
        };
        let slots = class.slots(material);
        let factors = Factors::of(material, &slots, &facts.uv_sets);
        let factors = factors.bytes(class);
        let bound = |&slot: &Option<TextureSlot>| {
            let binding = material.texture(slot?)?;
            let key = TextureKey::of(slot?, binding);
            Some(BoundTexture {
                key,
                revision: key.revision(self.assets),
                sampler: binding.sampler,
            })
        };
        let textures: ArrayVec<_, { Maps::All.count() }> = slots.iter().map(bound).collect();
        let same_group = |copy: &&GpuMaterial| {
            copy.textures[..] == textures[..] && copy.factor_bytes == factors.len()
        };
        let place = match resident.filter(same_group) {
            Some(copy) => {
                self.rewritten.push((id, facts));
                uniform_place(self.heap, &copy.block)
            }
            None => {
                let (group, block) = self.bind(class.layout(), factors.len() as u64, &textures)?;
                let place = uniform_place(self.heap, &block);
                let (textures, factor_bytes) = (textures.to_vec(), factors.len());
                let copy = GpuMaterial { facts, group, block, factor_bytes, textures };
                self.candidate.materials.insert(id, copy);
                place
            }
        };
        let fill = |bytes: &mut [u8]| bytes.copy_from_slice(factors);
        Ok(self.upload.write_buffer(self.gpu, place, factors.len() as u64, fill)?)
    }

    fn bind(
        &mut self,
        layout: BindLayout,
        factor_bytes: u64,
        textures: &[Option<BoundTexture>],
    ) -> Result<(Owned<BindGroupHandle>, Block), Error> {
        let mut bindings = Vec::new();
        for texture in textures {
            let (view, sampler) = match texture {
                Some(texture) => (self.texture(texture.key)?, texture.sampler),
                None => (self.white.view, Sampler::new(Filter::Nearest, None, crate::Wrap::Repeat)),
            };
            let sampler = self.gpu.sampler(sampler_desc(sampler, self.gpu.info()))?;
            bindings.extend([Binding::Texture(view), Binding::Sampler(sampler)]);
        }
        let block = self.heap.allocate(self.gpu, self.upload, factor_bytes + BINDING_ALIGNMENT)?;
        let (buffer, offset) = uniform_place(self.heap, &block);
        bindings.insert(0, Binding::Buffer(buffer, offset..offset + factor_bytes));
        match self.gpu.build(|new| new.bind_group("material", layout, &bindings)) {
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

fn sampler_desc(mut sampler: Sampler, device: &DeviceInfo) -> SamplerDesc {
    let mut anisotropy = 1;
    if sampler.magnify == Filter::Linear && sampler.mipmaps == Some(Filter::Linear) {
        // Devices differ in what anisotropy does with any other filter.
        sampler.minify = Filter::Linear;
        // A CPU pays in full for each tap.
        let most = if device.kind == DeviceKind::Software { 4 } else { 16 };
        anisotropy = device.max_anisotropy.min(most);
    }
    SamplerDesc { sampler, anisotropy, compare: false }
}
