//! One program's way to SPIR-V: wesl links the imports and applies the flags, and naga translates.

use crate::table::Program;
use anyhow::{Result, anyhow, bail};
use naga::back::spv;
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use std::path::Path;

pub(crate) fn to_spirv(program: &Program<'_>, sources: &Path) -> Result<Vec<u32>> {
    translate(&link(program, sources)?, program)
}

/// Plain WGSL that holds the entry point and what it uses.
fn link(program: &Program<'_>, sources: &Path) -> Result<String> {
    let root = format!("package::{}", program.module);
    let root = root.parse().map_err(|error| anyhow!("module `{}`: {error}", program.module))?;
    let linked = wesl::Wesl::new(sources)
        .set_missing_feature_behavior(false)
        .set_features(program.flags.iter().map(|flag| (flag, true)))
        .keep_declarations(vec![program.entry_point.to_owned()])
        .compile(&root);
    linked.map(|linked| linked.to_string()).map_err(|error| anyhow!("{error}"))
}

fn translate(source: &str, program: &Program<'_>) -> Result<Vec<u32>> {
    let entry_point = program.entry_point;
    let mut module = naga::front::wgsl::parse_str(source)
        .map_err(|error| anyhow!(error.emit_to_string(source)))?;
    module.entry_points.retain(|entry| entry.name == entry_point);
    let [entry] = &mut module.entry_points[..] else {
        bail!("there is no entry point `{entry_point}`");
    };
    entry.name = "main".to_owned();

    // Only what Vulkan 1.3 gives without an optional feature.
    let capabilities = Capabilities::IMMEDIATES | Capabilities::LINEAR_INTERPOLATION;
    let info = Validator::new(ValidationFlags::all(), capabilities)
        .validate(&module)
        .map_err(|error| anyhow!(error.emit_to_string(source)))?;

    // Naming the entry point makes the writer leave out every global that it does not use.
    let entry = &module.entry_points[0];
    let only = spv::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone() };
    let mut options = writer_options();
    options.flags.set(spv::WriterFlags::FORCE_POINT_SIZE, !program.flags.contains(&"TRIANGLES"));
    Ok(spv::write_vec(&module, &info, &options, Some(&only))?)
}

fn writer_options() -> spv::Options<'static> {
    spv::Options {
        lang_version: (1, 3),
        // The viewport flips y, so the coordinate space is left alone.
        flags: spv::WriterFlags::CLAMP_FRAG_DEPTH,
        // With an empty map, this keeps the groups and bindings that the source gives.
        fake_missing_bindings: true,
        binding_map: spv::BindingMap::default(),
        capabilities: None,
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
