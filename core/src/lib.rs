//! The backend-agnostic core of the fire renderer.
//!
//! One rule shapes the crate: mutable ownership stays serial, and parallel work gets a frozen view
//! with only the authority that its job needs. Every decision is taken here and a
//! [`backend::Backend`] only translates, so the mock sees the same commands as a GPU.

#![deny(unsafe_code)]

mod animation;
mod assets;
pub mod backend;
mod bounds;
mod bvh;
mod camera;
mod content;
mod extent;
mod framing;
pub mod gltf;
mod hull;
mod id;
mod orbit;
mod pixels;
mod ray;
mod render;
mod revision;
mod scene;
mod section;
mod tile;
mod user_shader;
mod workers;

pub use glam;

pub use animation::*;
pub use assets::*;
pub use backend::{DeviceError, PresentMode};
pub use bounds::Bounds;
pub use camera::{Camera, CameraError, Projection};
pub use content::*;
pub use extent::{Extent, Rect};
pub use framing::Framable;
pub use hull::Hull;
pub use orbit::Orbit;
pub use ray::{Ray, RayError};
pub use render::*;
pub use scene::*;
pub use section::{Cap, Section};
pub use workers::Workers;
