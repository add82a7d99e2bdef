//! Bind groups, with their layouts and pools.
//!
//! Each layout has pools of its own. Sets of one shape cannot fragment a pool, so a count tells
//! whether it has room.

use crate::barriers::{SAMPLED_LAYOUT, STORAGE_LAYOUT};
use crate::convert::{Native, SHADER_STAGES};
use crate::device::Device;
use crate::error::failure;
use ash::vk;
use fire_core::backend::*;
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::slice;
use std::sync::Arc;

/// A new pool doubles its layout's room, within these numbers of sets. A set with arrays is large, and
/// gets a pool to itself.
const SMALLEST_POOL: u32 = 8;
const LARGEST_POOL: u32 = 1024;

pub(crate) struct Bindings {
    layouts: FxHashMap<BindLayout, Layout>,
    groups: FxHashMap<BindGroupHandle, (BindLayout, vk::DescriptorPool)>,
    device: Arc<Device>,
}

struct Layout {
    raw: vk::DescriptorSetLayout,
    /// By binding, with its number of descriptors.
    types: Vec<(vk::DescriptorType, u32)>,
    pools: Vec<Pool>,
}

struct Pool {
    raw: vk::DescriptorPool,
    capacity: u32,
    used: u32,
}

impl Bindings {
    pub(crate) fn new(device: &Arc<Device>) -> Self {
        Self { layouts: FxHashMap::default(), groups: FxHashMap::default(), device: device.clone() }
    }

    /// The set layout, which lives as long as `self`.
    pub(crate) fn set_layout(
        &mut self,
        kinds: BindLayout,
    ) -> DeviceResult<vk::DescriptorSetLayout> {
        Ok(Layout::cached(&mut self.layouts, &self.device, kinds)?.raw)
    }

    pub(crate) fn create(&mut self, desc: &BindGroupDesc<'_>) -> DeviceResult<BindGroupHandle> {
        let contents: Vec<_> = (0..)
            .zip(desc.layout.iter().zip(desc.bindings))
            .flat_map(|(binding, (&kind, it))| {
                let elements = (0..).zip(it.elements());
                elements.map(move |(element, it)| (binding, element, Content::new(kind, it)))
            })
            .collect();
        let device = &*self.device;
        let layout = Layout::cached(&mut self.layouts, device, desc.layout)?;
        let (pool, set) = layout.allocate(device)?;
        let writes: Vec<_> = (contents.iter())
            .map(|(binding, element, content)| {
                let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(*binding);
                let write = write.dst_array_element(*element);
                let write = write.descriptor_type(layout.types[*binding as usize].0);
                match content {
                    Content::Buffer(info) => write.buffer_info(slice::from_ref(info)),
                    Content::Image(info) => write.image_info(slice::from_ref(info)),
                }
            })
            .collect();
        // SAFETY: the set is new, and by the contract each content is live and of its binding's kind.
        unsafe { device.raw.update_descriptor_sets(&writes, &[]) };
        device.name(set, desc.label);
        let group = BindGroupHandle::wrap(set);
        self.groups.insert(group, (desc.layout, pool));
        Ok(group)
    }

    pub(crate) fn destroy(&mut self, group: BindGroupHandle) {
        if let Some((kinds, pool)) = self.groups.remove(&group)
            && let Some(layout) = self.layouts.get_mut(kinds)
        {
            layout.free(&self.device, pool, group.vk());
        }
    }
}

impl Drop for Bindings {
    fn drop(&mut self) {
        for layout in self.layouts.values() {
            // SAFETY: by the contract, every group has been destroyed and nothing is running.
            unsafe {
                for pool in &layout.pools {
                    self.device.raw.destroy_descriptor_pool(pool.raw, None);
                }
                self.device.raw.destroy_descriptor_set_layout(layout.raw, None);
            }
        }
    }
}

impl Layout {
    fn cached<'a>(
        cache: &'a mut FxHashMap<BindLayout, Self>,
        device: &Device,
        kinds: BindLayout,
    ) -> DeviceResult<&'a mut Self> {
        Ok(match cache.entry(kinds) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(Self::new(device, kinds)?),
        })
    }

    fn new(device: &Device, kinds: BindLayout) -> DeviceResult<Self> {
        let types: Vec<_> =
            kinds.iter().map(|&kind| (descriptor_type(kind), kind.elements().1)).collect();
        let describe = |(binding, &(ty, count))| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(binding)
                .descriptor_type(ty)
                .descriptor_count(count)
                .stage_flags(SHADER_STAGES)
        };
        let bindings: Vec<_> = (0..).zip(&types).map(describe).collect();
        let flags = types.iter().map(|&(_, count)| match count {
            1 => vk::DescriptorBindingFlags::empty(),
            _ => vk::DescriptorBindingFlags::PARTIALLY_BOUND,
        });
        let flags: Vec<_> = flags.collect();
        let mut flags =
            vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
        let mut info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        if has_arrays(&types) {
            info = info.push_next(&mut flags);
        }
        // SAFETY: each binding has a number of its own.
        let raw =
            unsafe { device.raw.create_descriptor_set_layout(&info, None) }.map_err(failure)?;
        Ok(Self { raw, types, pools: Vec::new() })
    }

    fn allocate(
        &mut self,
        device: &Device,
    ) -> DeviceResult<(vk::DescriptorPool, vk::DescriptorSet)> {
        let index = match self.pools.iter().position(|pool| pool.used < pool.capacity) {
            Some(index) => index,
            None => self.grow(device)?,
        };
        let pool = &mut self.pools[index];
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(pool.raw)
            .set_layouts(slice::from_ref(&self.raw));
        // SAFETY: the pool and layout are live, and `&mut self` keeps other threads from the pool.
        let sets = unsafe { device.raw.allocate_descriptor_sets(&info) }.map_err(failure)?;
        pool.used += 1;
        Ok((pool.raw, sets[0]))
    }

    /// Adds a pool and returns its index.
    fn grow(&mut self, device: &Device) -> DeviceResult<usize> {
        let room: u32 = self.pools.iter().map(|pool| pool.capacity).sum();
        let capacity =
            if has_arrays(&self.types) { 1 } else { room.clamp(SMALLEST_POOL, LARGEST_POOL) };
        // Sizes of the same type add up.
        let size = |&(ty, count)| vk::DescriptorPoolSize { ty, descriptor_count: count * capacity };
        let sizes: Vec<_> = self.types.iter().map(size).collect();
        let info = vk::DescriptorPoolCreateInfo::default()
            .flags(vk::DescriptorPoolCreateFlags::FREE_DESCRIPTOR_SET)
            .max_sets(capacity)
            .pool_sizes(&sizes);
        // SAFETY: every count is above zero.
        let raw = unsafe { device.raw.create_descriptor_pool(&info, None) }.map_err(failure)?;
        self.pools.push(Pool { raw, capacity, used: 0 });
        Ok(self.pools.len() - 1)
    }

    fn free(&mut self, device: &Device, pool: vk::DescriptorPool, set: vk::DescriptorSet) {
        let Some(index) = self.pools.iter().position(|other| other.raw == pool) else { return };
        // SAFETY: the set came from this pool, which allows freeing, and by the contract is unused.
        if let Err(error) = unsafe { device.raw.free_descriptor_sets(pool, &[set]) } {
            log::error!("cannot free a descriptor set: {error}");
        }
        self.pools[index].used -= 1;
        // One empty pool stays, so that replacing a group each frame does not make a pool each frame.
        if self.pools.iter().filter(|pool| pool.used == 0).count() > 1
            && self.pools[index].used == 0
        {
            self.pools.remove(index);
            // SAFETY: the pool has no set left.
            unsafe { device.raw.destroy_descriptor_pool(pool, None) };
        }
    }
}

fn has_arrays(types: &[(vk::DescriptorType, u32)]) -> bool {
    types.iter().any(|&(_, count)| count > 1)
}

fn descriptor_type(kind: BindingKind) -> vk::DescriptorType {
    use BindingKind::*;
    match kind {
        Uniform => vk::DescriptorType::UNIFORM_BUFFER,
        Storage | WritableStorage | StorageArray => vk::DescriptorType::STORAGE_BUFFER,
        Texture(_) | TextureArray => vk::DescriptorType::SAMPLED_IMAGE,
        StorageTexture => vk::DescriptorType::STORAGE_IMAGE,
        Sampler | ComparisonSampler | SamplerArray => vk::DescriptorType::SAMPLER,
    }
}

/// What a descriptor write points to.
enum Content {
    Buffer(vk::DescriptorBufferInfo),
    Image(vk::DescriptorImageInfo),
}

impl Content {
    fn new(kind: BindingKind, binding: &Binding) -> Self {
        let image = vk::DescriptorImageInfo::default();
        match binding {
            Binding::Buffer(buffer, range) => Self::Buffer(vk::DescriptorBufferInfo {
                buffer: buffer.vk(),
                offset: range.start,
                range: range.end - range.start,
            }),
            Binding::Texture(view) => {
                let written = kind == BindingKind::StorageTexture;
                let layout = if written { STORAGE_LAYOUT } else { SAMPLED_LAYOUT };
                Self::Image(image.image_view(view.vk()).image_layout(layout))
            }
            Binding::Sampler(sampler) => Self::Image(image.sampler(sampler.vk())),
            Binding::Array(_) => unreachable!("no array holds another"),
        }
    }
}
