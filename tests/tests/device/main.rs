//! Tests on a real Vulkan device, each under sync validation.
//!
//! They are ignored by default, so that `cargo test` needs no driver; `scripts/test` runs them.

mod alpha;
mod colors;
mod debug_views;
mod deformation;
mod frames;
mod gate;
mod geometry;
mod lights;
mod live_assets;
mod overlay;
mod outputs;
mod paths;
mod picking;
mod pinhole;
mod shading;
mod startup;
mod streaming;
mod textures;
#[cfg(target_os = "linux")]
mod window;
