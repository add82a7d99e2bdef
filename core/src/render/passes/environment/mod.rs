//! Environments on the device, filtered for each roughness and shared by all targets.

mod irradiance;
mod prefilter;

pub(super) use prefilter::panorama_sampler;

use super::{HDR, smooth_sampler};
use crate::Environment;
use crate::assets::Panorama;
use crate::backend::*;
use crate::id::{Tag, Watch};
use crate::render::Error;
use crate::render::device::{Gpu, HostBuffers, Image, Uploader};
use crate::render::graph::{self, Graph, Script};
use crate::render::programs::EnvironmentBindings;
use half::f16;
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

include!("shape.rs");

const REFLECTANCE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/reflectance.f32"));
const STUDIO: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/studio.f32"));
const DRAMATIC_STUDIO: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/dramatic.f32"));

/// One environment on the device.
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
    resident: FxHashMap<Tag, (Watch, GpuEnvironment)>,
    /// The table of what each lobe reflects of a uniform environment.
    reflectance: Option<Image>,
}

impl Environments {
    /// Makes the device's copy, unless there is one.
    pub(crate) fn upload(
        &mut self,
        gpu: &mut Gpu,
        uploader: &mut Uploader,
        graphs: &mut graph::Shared,
        environment: &Environment,
    ) -> Result<(), Error> {
        let identity = &environment.0.identity;
        if let Entry::Vacant(entry) = self.resident.entry(identity.tag) {
            let made = match &environment.0.panorama {
                Some(panorama) => filter(gpu, uploader, graphs, panorama)?,
                None if environment.is_dramatic_studio() => studio(gpu, uploader, DRAMATIC_STUDIO)?,
                None => studio(gpu, uploader, STUDIO)?,
            };
            entry.insert((identity.watch(), made));
        }
        if self.reflectance.is_none() {
            self.reflectance = Some(reflectance(gpu, uploader)?);
        }
        Ok(())
    }

    /// The copy of an environment that has been uploaded.
    pub(super) fn get(&self, environment: &Environment) -> &GpuEnvironment {
        &self.resident[&environment.0.identity.tag].1
    }

    /// What shading binds of an environment that has been uploaded, and its scale.
    pub(super) fn import<'g>(
        &self,
        graph: &mut Graph<'g>,
        environment: &Environment,
    ) -> (EnvironmentBindings<'g>, f32) {
        let copy = self.get(environment);
        let reflectance_table =
            graph.import(self.reflectance.as_ref().expect("it comes with the first"));
        let bindings = EnvironmentBindings {
            environment: graph.import(&copy.filtered),
            reflectance_table,
            smooth_sampler: smooth_sampler(),
        };
        (bindings, copy.scale)
    }

    /// Frees the copies of environments that no longer exist.
    pub(crate) fn forget_dropped(&mut self) {
        self.resident.retain(|_, (watch, _)| watch.is_alive());
    }
}

fn cube_desc(side: u32, levels: u32) -> ImageDesc {
    ImageDesc { levels, layers: 6, cube: true, ..ImageDesc::new(Extent::new(side, side), HDR) }
}

fn filter(
    gpu: &mut Gpu,
    uploader: &mut Uploader,
    graphs: &mut graph::Shared,
    source: &Panorama,
) -> Result<GpuEnvironment, Error> {
    let ((side, level), mut upload) = (prefilter::side_and_level(source), uploader.begin());
    let desc = ImageDesc { levels: level.ceil() as u32 + 1, ..ImageDesc::new(source.extent, HDR) };
    let panorama = Image::new(gpu, desc.used_as("panorama", ImageUsage::TEXTURE))?;
    let filtered = Image::new(
        gpu,
        cube_desc(side, ROUGHNESS_LEVELS).used_as("environment", ImageUsage::DRAWN_TEXTURE),
    )?;
    let (mut script, mut uploads) = (Script::default(), HostBuffers::default());
    graphs.compile(gpu, &mut script, &mut uploads, |graph| {
        let (mut panorama, mut filtered) =
            (graph.import_to_overwrite(&panorama), graph.import_to_overwrite(&filtered));
        let texels =
            graph.upload("panorama", source.texels.len(), |to| to.copy_from_slice(&source.texels));
        graph.copy_to_image(&texels, &mut panorama, 0);
        graph.generate_mipmaps(&mut panorama);
        prefilter::prefilter(graph, source, &panorama, &mut filtered);
    })?;
    script.record(upload.recorder(gpu)?)?;
    upload.finish(gpu)?;
    Ok(GpuEnvironment { filtered, panorama: Some(panorama), scale: source.scale })
}

/// The numbers in one of the build script's files.
fn numbers(bytes: &[u8]) -> impl Iterator<Item = f16> {
    bytes.as_chunks().0.iter().map(|&bytes| f16::from_f32(f32::from_le_bytes(bytes)))
}

fn studio(gpu: &mut Gpu, uploader: &mut Uploader, table: &[u8]) -> DeviceResult<GpuEnvironment> {
    let filtered = Image::new(
        gpu,
        cube_desc(STUDIO_SIDE, ROUGHNESS_LEVELS).used_as("environment", ImageUsage::TEXTURE),
    )?;
    let (mut greys, mut upload) = (numbers(table), uploader.begin());
    for level in 0..ROUGHNESS_LEVELS {
        let count = 6 * (STUDIO_SIDE >> level).pow(2) as usize;
        let texels: Vec<_> = greys.by_ref().take(count).map(|grey| [grey; 4]).collect();
        upload.write_texture(gpu, &filtered.level(level), bytemuck::cast_slice(&texels))?;
    }
    upload.finish(gpu)?;
    Ok(GpuEnvironment { filtered, panorama: None, scale: 1.0 })
}

fn reflectance(gpu: &mut Gpu, uploader: &mut Uploader) -> DeviceResult<Image> {
    let desc = ImageDesc::new(Extent::new(REFLECTANCE_SIDE, REFLECTANCE_SIDE), HDR);
    let (table, mut upload) =
        (Image::new(gpu, desc.used_as("reflectance", ImageUsage::TEXTURE))?, uploader.begin());
    let texels = REFLECTANCE.chunks(3 * size_of::<f32>());
    let texels: Vec<_> = texels.flat_map(|texel| numbers(texel).chain([f16::ONE])).collect();
    upload.write_texture(gpu, &table.level(0), bytemuck::cast_slice(&texels))?;
    upload.finish(gpu).map(|_| table)
}
