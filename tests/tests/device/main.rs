//! Tests on a real Vulkan device, each under sync validation.
//!
//! They are ignored by default, so that `cargo test` needs no driver; `scripts/test` runs them.

mod alpha;
mod colors;
mod debug_views;
mod deformation;
#[cfg(target_os = "linux")]
mod desktop;
mod frames;
mod gate;
mod geometry;
mod golden;
#[cfg(target_os = "linux")]
mod graph;
mod injection;
mod lights;
mod limits;
mod live_assets;
mod outputs;
mod overlay;
mod paths;
mod picking;
mod pinhole;
mod readback;
mod shading;
mod startup;
mod streaming;
mod textures;
mod wandering;
#[cfg(target_os = "linux")]
mod window;
