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
    pub(super) revision: Revision,
    pub(crate) class: MaterialClass,
    pub(crate) double_sided: bool,
    /// The mesh's UV set for each of the shader's.
    pub(crate) uv_sets: ArrayVec<u32, { Material::MAX_UV_SETS }>,
}

/// A texture as it was when a bind group took it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct BoundTexture {
    pub(super) key: TextureKey,
    revision: Option<Revision>,
    pub(super) sampler: Sampler,
}

#[derive(Debug)]
pub(crate) struct GpuMaterial {
    pub(crate) state: MaterialState,
    pub(crate) group: Owned<BindGroupHandle>,
    pub(super) block: Block,
    layout: BindLayout,
    /// Of the factors, and of a user's parameters.
    sizes: [u64; 2],
    /// One for each texture binding of the group, those of a user's shader first.
    pub(super) textures: Vec<Option<BoundTexture>>,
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
        let own_slots = &TextureSlot::OF_SHADER[..class.shader.map_or(0, |it| it.textures.into())];
        let slots = own_slots.iter().map(|&slot| Some(slot)).chain(slots);
        let textures: ArrayVec<_, { Maps::All.textures() }> = slots.map(|it| bound(&it)).collect();
        let parameters = material.shader().map_or(&[][..], |it| &it.parameters);
        let sizes = [factors, parameters].map(|bytes| bytes.len() as u64);
        let same_group = |copy: &&GpuMaterial| {
            copy.textures[..] == textures[..]
                && (copy.layout, copy.sizes) == (class.layout(), sizes)
        };
        let place = match resident.filter(same_group) {
            Some(copy) => {
                self.rewritten.push((id, state));
                uniform_place(self.heap, &copy.block)
            }
            None => {
                let (group, block) = self.bind(class, material, sizes, &textures)?;
                let place = uniform_place(self.heap, &block);
                let (textures, layout) = (textures.to_vec(), class.layout());
                let copy = GpuMaterial { state, group, block, layout, sizes, textures };
                self.candidate.materials.insert(id, copy);
                place
            }
        };
        let (start, size) = parameters_after(sizes);
        let fill = |bytes: &mut [u8]| {
            bytes[..factors.len()].copy_from_slice(factors);
            bytes[start as usize..].copy_from_slice(parameters);
        };
        Ok(self.upload.write_buffer(self.gpu, place, size, fill)?)
    }

    fn bind(
        &mut self,
        class: MaterialClass,
        material: &Material,
        sizes: [u64; 2],
        textures: &[Option<BoundTexture>],
    ) -> Result<(Owned<BindGroupHandle>, Block), Error> {
        let (own, textures) = textures.split_at(class.shader.map_or(0, |it| it.textures.into()));
        let mut samplers: Vec<_> = textures.iter().map(|it| it.map(|it| it.sampler)).collect();
        if class.maps == Maps::Shared {
            samplers.splice(CORE_MAPS.., shared_samplers(material).into_iter().map(Some));
        }
        // Each kind of binding takes the next of its own list.
        let (mut textures, mut samplers, mut bindings) =
            (textures.iter(), samplers.into_iter(), Vec::new());
        for kind in &class.own_layout()[1..] {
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
        let views = own.iter().map(|texture| {
            let view = texture.map_or(Ok(self.white.view()), |it| self.texture(it.key));
            view.map(Binding::Texture)
        });
        let mut front = views.collect::<Result<Vec<_>, _>>()?;
        let (start, size) = parameters_after(sizes);
        let block = self.heap.allocate(self.gpu, self.upload, size + BINDING_ALIGNMENT)?;
        let (buffer, offset) = uniform_place(self.heap, &block);
        front.extend(class.shader.map(|_| Binding::Buffer(buffer, offset + start..offset + size)));
        front.push(Binding::Buffer(buffer, offset..offset + sizes[0]));
        bindings.splice(..0, front);
        match self.gpu.bind_group("material", class.layout(), &bindings) {
            Ok(group) => Ok((group, block)),
            Err(error) => {
                self.heap.free(block);
                Err(error.into())
            }
        }
    }
}

/// Where a user's parameters start after the factors, and where all ends.
fn parameters_after([factors, parameters]: [u64; 2]) -> (u64, u64) {
    let start = if parameters > 0 { factors.next_multiple_of(BINDING_ALIGNMENT) } else { factors };
    (start, start + parameters)
}

fn uniform_place(heap: &Heap, block: &Block) -> (BufferHandle, u64) {
    (heap.page(block.page).buffer, block.range.start.next_multiple_of(BINDING_ALIGNMENT))
}

pub(super) fn sampler_desc(mut sampler: Sampler, gpu: &Gpu) -> SamplerDesc {
    let mut anisotropy = 1;
    if sampler.magnify == Filter::Linear && sampler.mipmaps == Some(Filter::Linear) {
        // Devices differ in what anisotropy does with any other filter.
        sampler.minify = Filter::Linear;
        anisotropy = gpu.info().max_anisotropy.min(gpu.tuning.max_anisotropy).max(1);
    }
    SamplerDesc { sampler, anisotropy, compare: false }
}
