//! The variants of programs, and the pipelines that are made from them.

use super::device::{Gpu, Owned};
use crate::backend::*;
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

pub(crate) use fire_shaders::Variant;

/// Every pipeline that a renderer has used. They are made on first use and kept.
#[derive(Default)]
pub(crate) struct Pipelines {
    graphics: FxHashMap<PipelineDesc, Owned<PipelineHandle>>,
    compute: FxHashMap<ComputePipelineDesc, Owned<PipelineHandle>>,
}

impl Pipelines {
    pub(crate) fn graphics(
        &mut self,
        gpu: &mut Gpu,
        desc: PipelineDesc,
    ) -> DeviceResult<PipelineHandle> {
        Ok(match self.graphics.entry(desc) {
            Entry::Occupied(entry) => **entry.get(),
            Entry::Vacant(entry) => {
                let desc = entry.key();
                log::debug!("creating a pipeline for {:?} and {:?}", desc.vertex, desc.fragment);
                check_bindings(gpu, &desc.groups)?;
                check_stores(gpu, desc)?;
                let pipeline = gpu.create(|backend| backend.create_pipeline(TOKEN, desc))?;
                **entry.insert(pipeline)
            }
        })
    }

    pub(crate) fn compute(
        &mut self,
        gpu: &mut Gpu,
        desc: ComputePipelineDesc,
    ) -> DeviceResult<PipelineHandle> {
        Ok(match self.compute.entry(desc) {
            Entry::Occupied(entry) => **entry.get(),
            Entry::Vacant(entry) => {
                log::debug!("creating a pipeline for {:?}", entry.key().shader);
                check_bindings(gpu, &entry.key().groups)?;
                let pipeline = gpu.create(|it| it.create_compute_pipeline(TOKEN, entry.key()))?;
                **entry.insert(pipeline)
            }
        })
    }
}

/// Vulkan guarantees only four storage buffers, which is too few for a lit, skinned mesh, and a
/// user's shader may ask for more of anything. Every stage sees every binding.
fn check_bindings(gpu: &Gpu, groups: &[BindLayout]) -> DeviceResult<()> {
    use BindingKind::*;
    let check = |what: &str, most: u32, is: fn(&&BindingKind) -> bool| match groups
        .iter()
        .copied()
        .flatten()
        .filter(is)
        .count()
    {
        count if count <= most as usize => Ok(()),
        count => Err(DeviceError::Unsupported(format!("{count} {what} in one shader"))),
    };
    let info = gpu.info();
    check("storage buffers", info.max_shader_storage_buffers, |it| {
        matches!(it, Storage | WritableStorage)
    })?;
    check("textures", info.max_shader_textures, |it| matches!(it, Texture(_)))?;
    check("samplers", info.max_shader_samplers, |it| matches!(it, Sampler | ComparisonSampler))
}

/// Only a user's shader with a loop writes while drawing: it reports a budget that ran out.
fn check_stores(gpu: &Gpu, desc: &PipelineDesc) -> DeviceResult<()> {
    let DeviceInfo { vertex_stores, fragment_stores, .. } = *gpu.info();
    let stages = [
        (Some(desc.vertex), vertex_stores, "vertex"),
        (desc.fragment, fragment_stores, "fragment"),
    ];
    for (shader, may_store, stage) in stages {
        let stores =
            |it: &&Shader| it.bindings.iter().any(|it| it.kind == BindingKind::WritableStorage);
        if let Some(shader) = shader.filter(|it| !may_store && stores(it)) {
            let what =
                format!("stores in {stage} shaders, which the loops of `{}` need", shader.name);
            return Err(DeviceError::Unsupported(what));
        }
    }
    Ok(())
}
