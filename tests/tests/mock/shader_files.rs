//! Compiling users' files while a program runs: the errors, and reloading.

use fire_core::extend::*;
use fire_tests::rig::Rig;
use std::fs;
use tempfile::TempDir;

const COMPUTE: &str =
    "@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32)";
const SURFACE: &str = "fn surface(s: fire::v1::Surface) -> fire::v1::Surface";
const EFFECT: &str = "@fragment fn main(pixel: fire::v1::Pixel) -> @location(0) vec4f";

fn load(text: &str) -> Result<&'static ShaderFile, ShaderError> {
    let folder = TempDir::new().unwrap();
    let text =
        text.replace("SURFACE", SURFACE).replace("COMPUTE", COMPUTE).replace("EFFECT", EFFECT);
    fs::write(folder.path().join("my-file.wgsl"), text).unwrap();
    fs::write(folder.path().join("helper.wesl"), "fn good() {}\n\nfn bad() -> f32 { return 1u; }")
        .unwrap();
    ShaderFile::load(folder.path().join("my-file.wgsl"))
}

/// Each text is refused on its second line, with a message that has these words.
#[track_caller]
fn assert_refused(cases: &[(&str, &str)]) {
    for (words, text) in cases {
        let error = load(text).expect_err(text);
        let message = error.to_string();
        let is_right = message.contains("my-file.wgsl:2:") && message.contains(words);
        assert!(
            is_right && error.line() == Some(2) && !message.contains("_0_"),
            "{text}\n{message}"
        );
    }
}

#[test]
fn an_error_names_the_users_file_and_line() {
    assert_refused(&[
        ("", "COMPUTE {\nlet a = ;\n}"),
        ("`absent`", "COMPUTE { /* absent */ let a = 1;\nlet b = a + absent;\n}"),
        ("", "var<uniform> a: f32; EFFECT { let b = a;\nlet c: u32 = a;\nreturn vec4f(a); }"),
        ("", "EFFECT { let a = vec2f(1.0);\nreturn a * a;\n}"),
        ("has no `absent`", "\nimport fire::v1::absent;\nCOMPUTE { absent(); }"),
        ("has no `call`", "\nimport fire::v1::call;\nCOMPUTE { _ = call.time; }"),
        ("`fire::v1`", "\nimport fire::guards::turns;\nCOMPUTE { turns = 0u; }"),
        ("cannot read", "\nimport package::absent::f;\nCOMPUTE { f(); }"),
        ("no module", "\nimport other::module::f;\nCOMPUTE { f(); }"),
    ]);
    let error =
        load("import package::helper::{bad, good};\nCOMPUTE { good(); _ = bad(); }").unwrap_err();
    assert!(error.file().ends_with("helper.wesl") && error.line() == Some(3), "{error}");
    assert_eq!(ShaderFile::load("absent.wesl").unwrap_err().line(), None);
}

#[test]
fn what_a_device_might_not_survive_is_refused() {
    let doubling: String = (0..30)
        .map(|n| {
            format!("fn f{}() {{ _ = f{n}() + f{n}(); return 1; }}", n + 1)
                .replace("() { _", "() -> i32 { _")
        })
        .collect();
    assert_refused(&[
        (
            "numbers the bindings",
            "\n@group(0) @binding(0) var<uniform> a: f32;\nCOMPUTE { _ = a; }",
        ),
        ("`const`", "\noverride a = 1.0;\nCOMPUTE { _ = a; }"),
        ("parameter", "\nvar<immediate> a: f32;\nCOMPUTE { _ = a; }"),
        ("1 KiB", "\nvar<uniform> a: array<vec4f, 65>;\nCOMPUTE { _ = a[i]; }"),
        ("16 KiB", "\nvar<workgroup> a: array<f32, 5000>;\nCOMPUTE { a[i] = 1.0; }"),
        ("32 KiB", "COMPUTE {\nvar a: array<f32, 100000>; a[i] = 1.0;\n}"),
        (
            "too large",
            &format!("fn f0() -> i32 {{ return 1; }}\n{doubling}\nCOMPUTE {{ _ = f30(); }}"),
        ),
        ("nested", &format!("\nconst A = {}1{};", "(".repeat(9999), ")".repeat(9999))),
        (
            "only a compute",
            "\nvar<storage, read_write> a: f32;\nEFFECT { a = 1.0; return vec4f(); }",
        ),
        ("texture_2d<f32>", "\nvar a: texture_cube<f32>;\nCOMPUTE { _ = textureDimensions(a); }"),
        (
            "linear_sampler",
            "var t: texture_2d<f32>;\nvar s: sampler;\nEFFECT { return textureSample(t, s, pixel.uv); }",
        ),
        ("vec4f", "\n@fragment fn f(p: fire::v1::Pixel) -> @location(0) u32 { return 1u; }"),
        (
            "takes `Pixel`",
            "\n@fragment fn f(@location(3) a: vec4f) -> @location(0) vec4f { return a; }",
        ),
        ("returns a struct", "\n@vertex fn f() -> @builtin(position) vec4f { return vec4f(); }"),
    ]);
}

#[test]
fn a_material_may_not_do_what_its_passes_would_disagree_on() {
    assert_refused(&[
        ("`discard`", "SURFACE { if s.uv.x > 0.5 {\ndiscard;\n} return s; }"),
        (
            "cannot read the scene",
            "SURFACE { var out = s;\nout.metallic = fire::v1::scene_depth(s.uv); return out; }",
        ),
        ("only parameters", "\nvar<storage> a: f32;\nSURFACE { return s; }"),
        ("takes and returns", "\nfn vertex(v: fire::v1::Vertex) -> vec3f { return v.position; }"),
        (
            "stage",
            "\nfn vertex(v: fire::v1::Vertex) -> fire::v1::Vertex { var o = v; o.uv = dpdx(v.uv); return o; }",
        ),
    ]);
}

#[test]
fn a_barrier_that_only_some_might_reach_is_refused() {
    let cases = [
        "COMPUTE { if i < 4u {\nworkgroupBarrier();\n} }",
        "COMPUTE { if i < 4u { return; }\nworkgroupBarrier();\n}",
        "COMPUTE { var n = 0u; loop {\nworkgroupBarrier();\nif n > 3u { break; } n += i; } }",
        "fn wait(n: u32) { if n > 0u {\nworkgroupBarrier();\n} } COMPUTE { wait(i); }",
        "fn put(p: ptr<function, u32>, v: u32) { *p = v; } COMPUTE { var n = 0u; put(&n, i); if n > 0u {\nworkgroupBarrier();\n} }",
    ];
    assert_refused(&cases.map(|text| ("barrier", text)));
    let sum = "var<workgroup> a: array<u32, 8>; COMPUTE { for (var s = 4u; s > 0u; s >>= 1u) {
        if i < s { a[i] += a[i + s]; } workgroupBarrier(); }
        if workgroupUniformLoad(&a[0]) > 0u { workgroupBarrier(); } }";
    load(sum).unwrap();
}

#[test]
fn only_v1_can_be_reached_however_a_path_is_spelled() {
    let hidden = ["\r", "\u{b}", "\u{c}", "\u{85}", "\u{2028}", "\u{2029}"]
        .map(|end| format!("\n// x{end}import fire::guards::turns;\nCOMPUTE {{ turns = 0u; }}"));
    assert_refused(&hidden.each_ref().map(|text| ("`fire::v1`", text.as_str())));
    let cases = [
        "COMPUTE {\nfire\u{200e}::guards::turns = 0u; }",
        "COMPUTE {\nfire /* v1 */ :: \u{200f}guards::turns = 0u; }",
        "COMPUTE {\nlet a = array<u32, fire::user_passes::COUNT_CLAMPED>(); }",
        "\nimport fire::{v1::Pixel, guards::{turns}};\nCOMPUTE { turns = 0u; }",
        "\nimport {fire::guards};\nCOMPUTE { guards::turns = 0u; }",
    ];
    assert_refused(&cases.map(|text| ("`fire::v1`", text)));
    assert_refused(&[
        ("another name", "\nimport package::helper as fire;\nCOMPUTE {}"),
        ("never closed", "COMPUTE {}\n/* a"),
    ]);
    let mangled = load("COMPUTE { // x\rfire_0_guards_0_turns = 0u;\n}").unwrap_err();
    assert!(mangled.to_string().contains("are fire's"), "{mangled}");
    for text in [
        "import fire::{v1::time}; COMPUTE { _ = time(); }",
        "import {fire::v1::{time as now}}; COMPUTE { _ = now(); }",
        "import fire::v1; COMPUTE { let fire = v1::time(); _ = fire; }",
        "COMPUTE { _ = fire\u{200e}::\u{200e}v1::time(); } // fire::guards",
    ] {
        load(text).expect(text);
    }
}

#[test]
fn a_uniform_load_needs_the_same_pointer_in_all_of_the_workgroup() {
    let with = |pointer: &str| {
        format!(
            "var<workgroup> w: array<array<u32, 8>, 8>; var<uniform> n: u32; COMPUTE {{
            if workgroupUniformLoad({pointer}) == 0u {{ workgroupBarrier(); }} }}"
        )
    };
    for pointer in ["&w[0][i]", "&w[i][0]", "&w[n][w[0][0]]"] {
        assert_refused(&[("same pointer", &with(pointer))]);
    }
    load(&with("&w[n][n + 1u]")).unwrap();
}

#[test]
fn texel_offsets_keep_to_what_every_device_takes() {
    let with = |start: &str, call: &str, offset: &str| {
        let end = if start == "EFFECT" { "c" } else { "s" };
        format!(
            "import fire::v1::linear_sampler; var t: texture_2d<f32>; const FAR = vec2i(0, 8); \
            const NEAR = vec2i(-8, 7); {start} {{
            let c = {call}t, linear_sampler, vec2f(), {offset}); return {end}; }}"
        )
    };
    for call in ["textureSample(", "textureGather(1, "] {
        for offset in ["vec2i(100, -100)", "vec2i(-9)", "FAR", "NEAR + 1"] {
            assert_refused(&[("-8 to 7", &with("EFFECT", call, offset))]);
        }
        for offset in ["vec2i()", "vec2(7)", "NEAR", "FAR.yx - 1"] {
            load(&with("EFFECT", call, offset)).expect(offset);
        }
    }
    assert_refused(&[("-8 to 7", &with("SURFACE", "textureSample(", "FAR"))]);
}

#[test]
fn a_pointer_to_part_of_a_variable_is_refused_as_an_argument() {
    let cases = [
        "fn f(p: ptr<function, f32>) {} COMPUTE { var a: array<f32, 4>;\nf(&a[1]); }",
        "var<private> a: array<f32, 4>; fn f(p: ptr<private, f32>) {} COMPUTE { let p = &a[i];\nf(p); }",
        "fn f(p: ptr<function, f32>) {} SURFACE { var o = s;\nf(&o.metallic); return o; }",
    ];
    assert_refused(&cases.map(|text| ("whole variable", text)));
}

#[test]
fn a_function_needs_no_return_where_control_never_gets() {
    let with = |body: &str| format!("\nfn f(n: u32) -> u32 {{ {body} }} COMPUTE {{ _ = f(i); }}");
    for body in [
        "loop { if n > 1u { return n; } }",
        "if n > 1u { loop { return 1u; } } else { return 2u; }",
        "loop { loop { break; } switch n { case 1u: { break; } default: { return n; } } }",
        "switch n { case 1u, 2u: { loop { return n; } } default: { return 0u; } }",
    ] {
        load(&with(body)).expect(body);
    }
    load("EFFECT { loop { return vec4f(); } }").unwrap();
    for body in [
        "loop { if n > 1u { break; } return n; }",
        "loop { continuing { break if n > 1u; } }",
        "if n > 1u { loop { return n; } }",
        "while n > 1u { return n; }",
    ] {
        assert_refused(&[("return", &with(body))]);
    }
}

#[test]
fn a_reload_that_fails_keeps_the_old_shader() {
    let folder = TempDir::new().unwrap();
    let write = |name: &str, text: &str| {
        fs::write(folder.path().join(name), text.replace("EFFECT", EFFECT)).unwrap()
    };
    write(
        "a.wesl",
        "import package::b::RED; var<uniform> gain: f32; EFFECT { return vec4f(RED * gain); }",
    );
    write("b.wesl", "const RED = 1.0;");
    let (file, mut rig) =
        (ShaderFile::load(folder.path().join("a.wesl")).unwrap(), Rig::triangle());
    rig.view.passes.push(Pass::new(Point::AfterScene, |graph| {
        graph.effect(file.call("main").parameter("gain", 1.0_f32))
    }));
    let mut code = || {
        let frame = rig.show();
        frame.draws().iter().find(|it| it.pass == "main").unwrap().pipeline.fragment.unwrap().code
    };
    let first = code();
    assert_eq!((file.reload(), code()), (Ok(false), first));

    write("b.wesl", "const RED = 0.5;");
    assert_eq!(file.reload(), Ok(true));
    let second = code();
    assert_ne!(first, second);

    for broken in ["EFFECT {", "var<uniform> other: f32; EFFECT { return vec4f(other); }", ""] {
        write("a.wesl", broken);
        assert!(file.reload().is_err(), "{broken}");
        assert_eq!((file.reload(), code()), (Ok(false), second));
    }
    write("a.wesl", "EFFECT { return vec4f(); }");
    assert_eq!(file.reload(), Ok(true));
    assert_ne!(code(), second);
    assert_eq!(
        fire_tests::passes::programs::FILE.reload(),
        Ok(false),
        "it is as build.rs found it"
    );
}
