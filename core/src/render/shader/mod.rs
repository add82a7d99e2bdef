//! The variants of programs, and the pipelines that are made from them.

use super::device::{Gpu, Owned};
use crate::backend::*;
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

/// One compiled form of a program. The shader compiler writes them all.
#[derive(Debug)]
pub struct Variant {
    /// A compute shader, or a vertex shader and perhaps a fragment shader.
    pub(crate) stages: &'static [&'static Shader],
    /// Of group 0, which the pass binds.
    pub(crate) layout: BindLayout,
    /// By binding of that group, which of the program's resources goes there.
    pub(crate) fields: &'static [u8],
}

impl Variant {
    /// What it reads of each vertex.
    pub(crate) fn attributes(&self) -> &'static [VertexAttribute] {
        self.stages[0].attributes
    }

    pub(crate) fn uses_group(&self, group: usize) -> bool {
        self.stages.iter().flat_map(|stage| stage.bindings).any(|it| it.group as usize == group)
    }
}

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
                check_storage_buffers(gpu, &desc.groups)?;
                let pipeline = gpu.create(|backend| backend.create_pipeline(TOKEN, desc))?;
                **entry.insert(pipeline)
            }
        })
    }

    pub(crate) fn compute(
        &mut self,
        gpu: &mut Gpu,
        variant: &Variant,
    ) -> DeviceResult<PipelineHandle> {
        let desc = ComputePipelineDesc { shader: variant.stages[0], group: variant.layout };
        Ok(match self.compute.entry(desc) {
            Entry::Occupied(entry) => **entry.get(),
            Entry::Vacant(entry) => {
                check_storage_buffers(gpu, &[variant.layout])?;
                let pipeline = gpu.create(|it| it.create_compute_pipeline(TOKEN, entry.key()))?;
                **entry.insert(pipeline)
            }
        })
    }
}

/// Vulkan guarantees only four, and a lit, skinned mesh takes seven. Every stage sees every binding.
fn check_storage_buffers(gpu: &Gpu, groups: &[BindLayout]) -> DeviceResult<()> {
    let kinds = groups.iter().copied().flatten();
    match kinds
        .filter(|it| matches!(it, BindingKind::Storage | BindingKind::WritableStorage))
        .count()
    {
        count if count <= gpu.info().max_shader_storage_buffers as usize => Ok(()),
        count => Err(DeviceError::Unsupported(format!("{count} storage buffers in one shader"))),
    }
}
