//! A material on the device: its factors in the heap, and one bind group with its textures.

use super::Compiler;
use super::heap::{Block, Heap};
use super::texture::TextureKey;
use crate::backend::*;
use crate::render::Error;
use crate::render::device::{Gpu, Owned};
use crate::revision::Revision;
use crate::{AlphaMode, Filter, Material, MaterialId, RenderAssets, Sampler, TextureSlot};
use arrayvec::ArrayVec;
use glam::{Affine2, Vec4};

pub(crate) const MATERIAL_LAYOUT: BindLayout =
    &[BindingKind::Uniform, BindingKind::Texture, BindingKind::Sampler];

/// When in the camera's passes a material is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Stage {
    /// First, in any order.
    Opaque,
    /// Last, furthest first.
    Blended,
}

/// All that decides a material's pipeline and its place in the order of drawing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct MaterialClass {
    pub(crate) stage: Stage,
    pub(crate) alpha_mode: AlphaMode,
}

impl MaterialClass {
    pub(crate) fn of(material: &Material) -> Self {
        let blended = material.alpha_mode == AlphaMode::Blend;
        let stage = if blended { Stage::Blended } else { Stage::Opaque };
        Self { stage, alpha_mode: material.alpha_mode }
    }
}

/// What can change without a new bind group.
#[derive(Clone, Debug)]
pub(crate) struct Facts {
    revision: Revision,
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
    /// One for each texture binding of the group.
    textures: Vec<Option<BoundTexture>>,
}

/// `Material` in `unlit.wesl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Factors {
    base_color: Vec4,
    uv_rows: [Vec4; 2],
    alpha_cutoff: f32,
    uv_set: u32,
    padding: [u32; 2],
}

impl Factors {
    fn of(material: &Material) -> Self {
        let binding = material.texture(TextureSlot::BaseColor);
        let transform = binding.map_or(Affine2::IDENTITY, |binding| binding.transform.to_affine());
        let row = |i| transform.matrix2.row(i).extend(transform.translation[i]).extend(0.0);
        Self {
            base_color: material.base_color,
            uv_rows: [row(0), row(1)],
            alpha_cutoff: material.alpha_cutoff,
            uv_set: binding.map_or(0, |binding| binding.uv_set),
            padding: [0; 2],
        }
    }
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
        let facts = Facts {
            revision: entry.revision,
            double_sided: material.double_sided,
            uv_sets: material.uv_sets().expect("the material was validated when it was added"),
        };
        let factors = Factors::of(material);
        let factors = bytemuck::bytes_of(&factors);
        let bound = |slot: TextureSlot| {
            let binding = material.texture(slot)?;
            let mipmapped = binding.sampler.mipmaps.is_some();
            let key = TextureKey { id: binding.texture, srgb: slot.is_color(), mipmapped };
            Some(BoundTexture {
                key,
                revision: key.revision(self.assets),
                sampler: binding.sampler,
            })
        };
        let textures = [TextureSlot::BaseColor].map(bound);
        let place = match resident.filter(|copy| copy.textures == textures) {
            Some(copy) => {
                self.rewritten.push((id, facts));
                uniform_place(self.heap, &copy.block)
            }
            None => {
                let (group, block) = self.bind(factors.len() as u64, &textures)?;
                let place = uniform_place(self.heap, &block);
                let copy = GpuMaterial { facts, group, block, textures: textures.to_vec() };
                self.candidate.materials.insert(id, copy);
                place
            }
        };
        let fill = |bytes: &mut [u8]| bytes.copy_from_slice(factors);
        Ok(self.upload.write_buffer(self.gpu, place, factors.len() as u64, fill)?)
    }

    fn bind(
        &mut self,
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
        match self.gpu.build(|new| new.bind_group("material", MATERIAL_LAYOUT, &bindings)) {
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

fn sampler_desc(sampler: Sampler, device: &DeviceInfo) -> SamplerDesc {
    let smooth = [Some(sampler.magnify), Some(sampler.minify), sampler.mipmaps];
    // On a CPU, anisotropic filtering multiplies the time of a whole frame.
    let worthwhile = smooth == [Some(Filter::Linear); 3] && device.kind != DeviceKind::Software;
    let anisotropy = if worthwhile { device.max_anisotropy.min(16) } else { 1 };
    SamplerDesc { sampler, anisotropy, compare: false }
}
