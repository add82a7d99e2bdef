//! Compiles each program of `wgsl/programs.txt` to a SPIR-V module.
//!
//! wesl links the imports and applies the flags, and naga translates the linked WGSL. That text is
//! kept in `OUT_DIR`, because naga's errors point into it.

use naga::back::spv;
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Mutex;
use std::{env, fs, thread};

const SOURCES: &str = "wgsl";
const TABLE: &str = "wgsl/programs.txt";

/// One line of the table.
struct Program<'a> {
    name: &'a str,
    module: &'a str,
    entry_point: &'a str,
    flags: Vec<&'a str>,
}

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed={SOURCES}");
    match build() {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("{message}");
            ExitCode::FAILURE
        }
    }
}

fn build() -> Result<(), String> {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let table = fs::read_to_string(TABLE).map_err(|error| format!("{TABLE}: {error}"))?;
    let programs = parse_table(&table)?;
    compile_all(&programs, &out)?;

    let mut index = String::from("&[\n");
    for Program { name, .. } in &programs {
        let path = format!(r#"concat!(env!("OUT_DIR"), "/{name}.spv")"#);
        writeln!(index, "    ({name:?}, &Aligned(*include_bytes!({path}))),").expect("a string");
    }
    write(&out.join("programs.rs"), index + "]\n")
}

/// The table's programs, sorted by name.
fn parse_table(table: &str) -> Result<Vec<Program<'_>>, String> {
    let mut programs: Vec<Program<'_>> = Vec::new();
    for (number, line) in (1..).zip(table.lines()) {
        let code = line.split_once('#').map_or(line, |(code, _)| code);
        match code.split_whitespace().collect::<Vec<_>>()[..] {
            [] => {}
            [name, ..] if programs.iter().any(|program| program.name == name) => {
                return Err(format!("{TABLE}:{number}: `{name}` is already listed"));
            }
            [name, module, entry_point, ref flags @ ..] => {
                programs.push(Program { name, module, entry_point, flags: flags.to_vec() });
            }
            _ => return Err(format!("{TABLE}:{number}: expected NAME MODULE ENTRY_POINT")),
        }
    }
    programs.sort_by_key(|program| program.name);
    Ok(programs)
}

/// Uses every core, since cargo does not optimise build scripts or their dependencies.
fn compile_all(programs: &[Program<'_>], out: &Path) -> Result<(), String> {
    let queue = Mutex::new(programs.iter());
    let next = || queue.lock().expect("taking an item cannot panic").next();
    let work = || {
        std::iter::from_fn(next).try_for_each(|program| {
            compile(program, out).map_err(|error| format!("shader `{}`: {error}", program.name))
        })
    };
    thread::scope(|scope| {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        // Unoptimised recursive descent needs far more than the default stack.
        let spawn = |_| thread::Builder::new().stack_size(64 << 20).spawn_scoped(scope, work);
        let threads = (0..cores).map(spawn).collect::<Result<Vec<_>, _>>();
        let threads = threads.map_err(|error| format!("cannot start a thread: {error}"))?;
        threads.into_iter().try_for_each(|thread| thread.join().expect("a compiler panicked"))
    })
}

fn compile(program: &Program<'_>, out: &Path) -> Result<(), String> {
    let source = link(program)?;
    let source_path = out.join(format!("{}.wgsl", program.name));
    write(&source_path, &source)?;
    let words = translate(&source, &source_path.to_string_lossy(), program)?;
    let big_endian = env::var("CARGO_CFG_TARGET_ENDIAN").is_ok_and(|order| order == "big");
    let to_bytes = if big_endian { u32::to_be_bytes } else { u32::to_le_bytes };
    let bytes: Vec<u8> = words.into_iter().flat_map(to_bytes).collect();
    write(&out.join(format!("{}.spv", program.name)), bytes)
}

/// Plain WGSL that holds the entry point and what it uses.
fn link(program: &Program<'_>) -> Result<String, String> {
    let root = format!("package::{}", program.module);
    let root = root.parse().map_err(|error| format!("module `{}`: {error}", program.module))?;
    let linked = wesl::Wesl::new(SOURCES)
        .set_missing_feature_behavior(false)
        .set_features(program.flags.iter().map(|flag| (flag, true)))
        .keep_declarations(vec![program.entry_point.to_owned()])
        .compile(&root);
    linked.map(|linked| linked.to_string()).map_err(|error| error.to_string())
}

fn translate(source: &str, path: &str, program: &Program<'_>) -> Result<Vec<u32>, String> {
    let entry_point = program.entry_point;
    let mut module = naga::front::wgsl::parse_str(source)
        .map_err(|error| error.emit_to_string_with_path(source, path))?;
    module.entry_points.retain(|entry| entry.name == entry_point);
    let [entry] = &mut module.entry_points[..] else {
        return Err(format!("there is no entry point `{entry_point}`"));
    };
    entry.name = "main".to_owned();

    // Only what Vulkan 1.3 gives without an optional feature.
    let capabilities = Capabilities::IMMEDIATES | Capabilities::LINEAR_INTERPOLATION;
    let info = Validator::new(ValidationFlags::all(), capabilities)
        .validate(&module)
        .map_err(|error| error.emit_to_string_with_path(source, path))?;

    // Naming the entry point makes the writer leave out every global that it does not use.
    let entry = &module.entry_points[0];
    let only = spv::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone() };
    let mut options = writer_options();
    options.flags.set(spv::WriterFlags::FORCE_POINT_SIZE, !program.flags.contains(&"TRIANGLES"));
    spv::write_vec(&module, &info, &options, Some(&only)).map_err(|error| error.to_string())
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

fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), String> {
    fs::write(path, contents).map_err(|error| format!("{}: {error}", path.display()))
}
