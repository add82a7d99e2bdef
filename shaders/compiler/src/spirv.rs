//! From a linked module whose bindings have numbers to SPIR-V.

use crate::link::Linked;
use crate::{sample_mask, specialization, workgroup};
use anyhow::{Result, anyhow};
use naga::AddressSpace;
use naga::back::spv;
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ValidationFlags, Validator};

/// Shading by sample is the one optional feature of Vulkan 1.3 among these.
pub(crate) const CAPABILITIES: Capabilities = Capabilities::IMMEDIATES
    .union(Capabilities::LINEAR_INTERPOLATION)
    .union(Capabilities::MULTISAMPLED_SHADING);

/// What the compute path's shaders need besides. The core runs them only on a device that has it.
pub(crate) const COMPUTE_CAPABILITIES: Capabilities = CAPABILITIES
    .union(Capabilities::SHADER_INT64)
    .union(Capabilities::SHADER_INT64_ATOMIC_ALL_OPS)
    .union(Capabilities::SHADER_INT64_ATOMIC_MIN_MAX)
    .union(Capabilities::TEXTURE_AND_SAMPLER_BINDING_ARRAY)
    .union(Capabilities::TEXTURE_AND_SAMPLER_BINDING_ARRAY_NON_UNIFORM_INDEXING)
    .union(Capabilities::STORAGE_BUFFER_BINDING_ARRAY)
    .union(Capabilities::STORAGE_BUFFER_BINDING_ARRAY_NON_UNIFORM_INDEXING);
const ENABLED_IN_COMPUTE: [spv::Capability; 3] =
    [spv::Capability::Int64, spv::Capability::Int64Atomics, spv::Capability::ShaderNonUniform];

/// What the backend's devices take. For anything else, naga writes plainer code or fails.
const ENABLED: [spv::Capability; 4] = [
    spv::Capability::Shader,
    spv::Capability::ImageQuery,
    spv::Capability::DerivativeControl,
    spv::Capability::SampleRateShading,
];

/// A vertex shader writes a point size unless it is `for_triangles` alone.
pub(crate) fn translate(
    Linked { module, text, .. }: &Linked,
    for_triangles: bool,
) -> Result<Vec<u32>> {
    let info = Validator::new(ValidationFlags::all(), COMPUTE_CAPABILITIES)
        .validate(module)
        .map_err(|error| anyhow!(error.emit_to_string(text)))?;

    // Naming the entry point makes the writer leave out every global that it does not use.
    let entry = &module.entry_points[0];
    let only = spv::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone() };
    let mut options = writer_options();
    if entry.stage == naga::ShaderStage::Compute {
        for_our_compute(&mut options, module);
    }
    options.flags.set(spv::WriterFlags::FORCE_POINT_SIZE, !for_triangles);
    let words = spv::write_vec(module, &info, &options, Some(&only))?;
    Ok(specialization::declare(workgroup::without_layouts(&sample_mask::as_array(&words))))
}

/// For an entry point of fire's own, whether or not a user's material is linked into it.
pub(crate) fn for_our_compute(options: &mut spv::Options<'_>, module: &naga::Module) {
    options.capabilities.iter_mut().for_each(|enabled| enabled.extend(ENABLED_IN_COMPUTE));
    if module.global_variables.iter().any(|(_, it)| it.space == AddressSpace::WorkGroup) {
        options.lang_version = workgroup::SPIRV_VERSION;
        // Ours write whatever they read. naga would have one invocation zero it all.
        options.zero_initialize_workgroup_memory = spv::ZeroInitializeWorkgroupMemoryMode::None;
    }
}

pub(crate) fn writer_options() -> spv::Options<'static> {
    spv::Options {
        lang_version: (1, 3),
        // The viewport flips y, so the coordinate space is left alone.
        flags: spv::WriterFlags::CLAMP_FRAG_DEPTH,
        // With an empty map, this keeps the groups and bindings that the source gives.
        fake_missing_bindings: true,
        binding_map: spv::BindingMap::default(),
        capabilities: Some(ENABLED.into_iter().collect()),
        // Robust buffer access slows some devices and stays off, so shaders clamp every index.
        // Give `textureLoad` signed coordinates: naga clamps unsigned ones with invalid SPIR-V.
        bounds_check_policies: BoundsCheckPolicies {
            index: BoundsCheckPolicy::Restrict,
            buffer: BoundsCheckPolicy::Restrict,
            image_load: BoundsCheckPolicy::Restrict,
            binding_array: BoundsCheckPolicy::Restrict,
        },
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::Polyfill,
        // Our loops end by themselves, and a counter in each would keep drivers from unrolling.
        force_loop_bounding: false,
        ray_query_initialization_tracking: false,
        trace_ray_argument_validation: false,
        use_storage_input_output_16: false,
        debug_info: None,
        task_dispatch_limits: None,
        mesh_shader_primitive_indices_clamp: false,
        emit_int_div_checks: true,
    }
}
