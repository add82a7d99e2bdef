//! The arrays through which compute shaders reach a scene's meshes and textures.

use super::class::Maps;
use super::material::sampler_desc;
use super::{Heap, MaterialClass, ResidentAssets};
use crate::backend::{BindGroupHandle, Binding, BindingKind, DeviceInfo, DeviceResult};
use crate::render::device::Gpu;
use crate::render::programs::{BINDLESS_LAYOUT, MaterialFactors};
use crate::revision::Revision;
use crate::{MaterialId, RenderAssets};
use fire_shaders::constants::bindless::{ANISOTROPY_SCALE, MAX_PAGE_WORDS, MAX_SAMPLERS};
use glam::Vec4;
use rustc_hash::FxHashMap;
use std::mem::offset_of;
use std::sync::Arc;

const MAPS: usize = Maps::Few.textures();

/// The words of `MaterialFactors` that compute shaders declare.
pub(crate) const MATERIAL_WORDS: usize =
    (offset_of!(MaterialFactors, maps) + MAPS * size_of::<[Vec4; 2]>()) / 4;

/// All that a material's record follows from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BoundMaterial {
    id: MaterialId,
    class: MaterialClass,
    revision: Revision,
    /// By map, its binding as `bindless.wesl` takes it.
    maps: [f32; MAPS],
}

/// One array, whose elements are numbered as they are first named.
#[derive(Debug, Default)]
struct Array {
    named: Vec<Binding>,
    indices: FxHashMap<Binding, u32>,
    /// What `named` was when it was last finished.
    finished: Arc<[Binding]>,
}

impl Array {
    fn index_of(&mut self, element: Binding) -> u32 {
        *self.indices.entry(element).or_insert_with_key(|element| {
            self.named.push(element.clone());
            self.named.len() as u32 - 1
        })
    }

    /// Returns whether all that was named has room.
    fn finish(&mut self, kind: BindingKind, edition: &mut Arc<()>) -> bool {
        if self.finished[..] != self.named {
            (self.finished, *edition) = (self.named[..].into(), Arc::default());
        }
        self.finished.len() <= kind.elements().1 as usize
    }
}

#[derive(Debug, Default)]
pub(crate) struct Bindless {
    pages: Array,
    textures: Array,
    samplers: Array,
    /// Whether a page is larger than a shader can see.
    is_out_of_reach: bool,
    /// Stands for the arrays as they are, and so keeps their group.
    edition: Arc<()>,
}

impl Bindless {
    /// Starts naming all that the scene uses.
    pub(crate) fn restart(&mut self) {
        for array in [&mut self.pages, &mut self.textures, &mut self.samplers] {
            array.named.clear();
            array.indices.clear();
        }
        self.is_out_of_reach = false;
    }

    pub(crate) fn page(&mut self, gpu: &Gpu, heap: &Heap, page: u32) -> u32 {
        let page = heap.page(page);
        self.is_out_of_reach |=
            page.size > gpu.info().max_storage_range.min(4 * u64::from(MAX_PAGE_WORDS));
        self.pages.index_of(Binding::Buffer(page.buffer, 0..page.size))
    }

    pub(crate) fn material(
        &mut self,
        gpu: &Gpu,
        copies: &ResidentAssets,
        id: MaterialId,
    ) -> BoundMaterial {
        let (copy, mut maps) = (&copies.materials[&id], [-1.0; MAPS]);
        let of_shader = copy.state.class.shader.map_or(0, |it| it.textures.into());
        for (map, texture) in maps.iter_mut().zip(&copy.textures[of_shader..]) {
            let Some(texture) = texture else { continue };
            let desc = sampler_desc(texture.sampler, gpu);
            let sampler = Binding::Sampler(gpu.known_sampler(desc));
            let view = Binding::Texture(copies.textures[&texture.key].image.view());
            let (view, sampler) = (self.textures.index_of(view), self.samplers.index_of(sampler));
            *map = (view * MAX_SAMPLERS + sampler) as f32
                + f32::from(desc.anisotropy.min(16) - 1) / ANISOTROPY_SCALE;
        }
        BoundMaterial { id, class: copy.state.class, revision: copy.state.revision, maps }
    }

    /// Returns whether shaders can reach all that was named.
    pub(crate) fn finish(&mut self) -> bool {
        self.pages.finish(BindingKind::StorageArray, &mut self.edition)
            & self.textures.finish(BindingKind::TextureArray, &mut self.edition)
            & self.samplers.finish(BindingKind::SamplerArray, &mut self.edition)
            & !self.is_out_of_reach
    }

    pub(crate) fn group(&self, gpu: &mut Gpu) -> DeviceResult<BindGroupHandle> {
        let arrays = [&self.pages, &self.textures, &self.samplers];
        let bindings = arrays.into_iter().map(|array| Binding::Array(array.finished.clone()));
        gpu.leased_bind_group(
            "the scene's assets",
            (BINDLESS_LAYOUT, bindings.collect()),
            Some(&self.edition),
        )
    }
}

impl BoundMaterial {
    /// Compute shaders read its first [`MATERIAL_WORDS`].
    pub(crate) fn factors(
        &self,
        assets: &RenderAssets,
        device: &DeviceInfo,
        uv_sets: &[u32],
    ) -> MaterialFactors {
        let material = assets.material(self.id).expect("a batch's material exists");
        let material = &*MaterialClass::of(material, device).1;
        let mut factors = MaterialFactors::of(material, &self.class.slots(material), uv_sets);
        factors.maps.iter_mut().zip(self.maps).for_each(|(rows, binding)| rows[1].w = binding);
        factors
    }
}
