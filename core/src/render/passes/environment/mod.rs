//! Environments on the device, filtered for each roughness and shared by all targets.

mod irradiance;
mod prefilter;

pub(super) use prefilter::{SOURCE_LAYOUT, panorama_sampler};

use crate::Environment;
use crate::backend::*;
use crate::id::{Tag, Watch};
use crate::render::device::{Builder, Gpu, Image, Owned, Upload, Uploader};
use half::f16;
use rustc_hash::FxHashMap;

include!("shape.rs");

const REFLECTANCE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/reflectance.f32"));
const STUDIO: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/studio.f32"));

const FORMAT: Format = Format::Rgba16Float;

/// One environment. Its images rest in the state `Sampled`.
#[derive(Clone, Copy)]
pub(super) struct GpuEnvironment {
    /// A cube with a level for each step of roughness. The last is also the irradiance over pi.
    pub(super) filtered: Image,
    /// The image as it was given, which is sharper than the cube.
    pub(super) panorama: Option<Image>,
    /// Turns a texel into radiance.
    pub(super) scale: f32,
}

#[derive(Default)]
pub(crate) struct Environments {
    resident: FxHashMap<Tag, (Watch, Owned<GpuEnvironment>)>,
    reflectance: Option<Owned<Image>>,
}

impl Environments {
    /// The device's copy, made now if there is none.
    pub(super) fn get(
        &mut self,
        gpu: &mut Gpu,
        uploader: &mut Uploader,
        environment: &Environment,
    ) -> DeviceResult<GpuEnvironment> {
        let identity = &environment.0.identity;
        if let Some((_, resident)) = self.resident.get(&identity.tag) {
            return Ok(**resident);
        }
        let made = gpu.build(|new| match &environment.0.panorama {
            Some(panorama) => prefilter::prefilter(new, uploader.begin(), panorama),
            None => studio(new, uploader.begin()),
        })?;
        let copy = *made;
        self.resident.insert(identity.tag, (identity.watch(), made));
        Ok(copy)
    }

    /// The table of what each lobe reflects of a uniform environment.
    pub(super) fn reflectance(
        &mut self,
        gpu: &mut Gpu,
        uploader: &mut Uploader,
    ) -> DeviceResult<Image> {
        Ok(**match &mut self.reflectance {
            Some(table) => table,
            empty => empty.insert(gpu.build(|new| reflectance(new, uploader.begin()))?),
        })
    }

    /// Frees the copies of environments that no longer exist.
    pub(crate) fn forget_dropped(&mut self, gpu: &mut Gpu) {
        let dropped = self.resident.extract_if(|_, (watch, _)| !watch.is_alive());
        gpu.retire(dropped.map(|(_, (_, copy))| copy));
    }

    pub(crate) fn release(&mut self, gpu: &mut Gpu) {
        gpu.retire(self.resident.drain().map(|(_, (_, copy))| copy));
        gpu.retire(self.reflectance.take());
    }
}

fn cube_desc(side: u32, levels: u32, usage: ImageUsage) -> ImageDesc {
    let flat = ImageDesc::flat("environment", Extent::new(side, side), FORMAT, usage);
    ImageDesc { levels, layers: 6, cube: true, ..flat }
}

/// The numbers in one of the build script's files.
fn numbers(bytes: &[u8]) -> impl Iterator<Item = f16> {
    bytes.as_chunks().0.iter().map(|&bytes| f16::from_f32(f32::from_le_bytes(bytes)))
}

fn studio(new: &mut Builder<'_>, mut upload: Upload<'_>) -> DeviceResult<GpuEnvironment> {
    let filtered = new.image(cube_desc(STUDIO_SIDE, ROUGHNESS_LEVELS, ImageUsage::TEXTURE))?;
    let mut greys = numbers(STUDIO);
    for level in 0..ROUGHNESS_LEVELS {
        let count = 6 * (STUDIO_SIDE >> level).pow(2) as usize;
        let texels: Vec<_> = greys.by_ref().take(count).map(|grey| [grey; 4]).collect();
        let bytes = bytemuck::cast_slice(&texels);
        upload.write_image(new.gpu, &filtered.level(level), bytes, ImageState::Sampled)?;
    }
    upload.finish(new.gpu)?;
    Ok(GpuEnvironment { filtered, panorama: None, scale: 1.0 })
}

fn reflectance(new: &mut Builder<'_>, mut upload: Upload<'_>) -> DeviceResult<Image> {
    let extent = Extent::new(REFLECTANCE_SIDE, REFLECTANCE_SIDE);
    let table = new.image(ImageDesc::flat("reflectance", extent, FORMAT, ImageUsage::TEXTURE))?;
    let texels = REFLECTANCE.chunks(3 * size_of::<f32>());
    let texels: Vec<_> = texels.flat_map(|texel| numbers(texel).chain([f16::ONE])).collect();
    let bytes = bytemuck::cast_slice(&texels);
    upload.write_image(new.gpu, &table.level(0), bytes, ImageState::Sampled)?;
    upload.finish(new.gpu).map(|_| table)
}
