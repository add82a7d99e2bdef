//! The WESL sources of the fire renderer, for `fire-shader-compiler` to link with users' shaders.
//! Nothing here is promised to other programs.

/// The name and text of each module.
pub const MODULES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/modules.rs"));
