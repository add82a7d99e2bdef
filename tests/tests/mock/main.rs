//! Tests that need no device: the content types by themselves, and the renderer on the mock.

/// Checks that a result is an error that matches the pattern.
macro_rules! assert_fails {
    ($result:expr, $error:pat $(if $guard:expr)?) => {
        match $result {
            Err($error) $(if $guard)? => {}
            other => panic!("expected {}, got {other:?}", stringify!($error)),
        }
    };
}

mod allocation;
mod appearance;
mod assets;
mod batches;
mod camera;
mod compute;
mod detail;
mod drawing;
mod faults;
mod frame;
mod graph;
mod kept_shadows;
mod layers;
mod lights;
mod materials;
mod orbit;
mod outputs;
mod overlay;
mod passes;
mod picking;
mod picking_reference;
mod pixels;
mod preparation;
mod presentation;
mod probe;
mod readback;
mod recording;
mod reparenting;
mod scene;
mod sequences;
mod shader_files;
mod shading;
mod shapes;
mod streaming;
mod targets;
mod threads;
mod wandering;
