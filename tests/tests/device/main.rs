//! Tests on a real Vulkan device, each under sync validation.
//!
//! They are ignored by default, so that `cargo test` needs no driver; `scripts/test` runs them.

mod alpha;
mod appearance;
mod batches;
mod colors;
mod compute;
mod debug_views;
mod deformation;
#[cfg(target_os = "linux")]
mod desktop;
mod detail;
mod edges;
mod extend;
mod frames;
mod gate;
mod geometry;
mod golden;
#[cfg(target_os = "linux")]
mod injection;
mod lights;
mod limits;
mod live_assets;
mod masks;
mod outputs;
mod overlay;
mod paths;
mod picking;
mod pinhole;
mod readback;
mod sections;
mod shading;
mod startup;
mod streaming;
mod strokes;
mod textures;
mod tiles;
mod transparency;
mod viewports;
mod wandering;
#[cfg(target_os = "linux")]
mod window;
