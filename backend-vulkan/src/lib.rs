//! The Vulkan 1.3 backend of the fire renderer.
//!
//! [`Vulkan`] is mechanism only: `fire-core` takes every decision and keeps Vulkan's rules, and this
//! crate translates. It needs no display, and draws into any [`Window`] that has a raw window
//! handle. Everything above Vulkan 1.3 is optional and found at run time.
//!
//! Handles are the driver's own, or point at what a recorder needs, so recording a command is one
//! Vulkan call with no lookup, lock or allocation. In the safety comments, "the contract" is the
//! list of promises on [`fire_core::backend::Backend`]. Workarounds for drivers are all in the
//! module `quirks`.
//!
//! ```no_run
//! use fire_backend_vulkan::{VulkanConfig, Renderer, Validation, Vulkan};
//!
//! let mut config = VulkanConfig::default();
//! config.validation = Validation::Sync;
//! let renderer = Renderer::new(Vulkan::with_config(&config)?)?;
//! // Draw here. Leaks are reported when the renderer is dropped.
//! drop(renderer);
//! assert_eq!(config.validation_log.error_count(), 0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod adapter;
mod attachments;
mod backend;
mod barriers;
mod bindings;
mod config;
mod convert;
mod device;
mod error;
mod fault;
mod instance;
#[cfg(feature = "fault-injection")]
#[doc(hidden)]
pub mod interception;
mod loader;
mod memory;
#[cfg(target_os = "macos")]
mod metal;
mod pipelines;
mod presentation;
mod queue;
mod quirks;
mod recorder;
mod selection;
mod sharing;
mod spirv;
mod timestamps;
mod validation;
mod views;
mod window;

pub use backend::Vulkan;
#[doc(hidden)]
pub use config::Limits;
pub use config::{DeviceChoice, Validation, VulkanConfig};
pub use error::InitError;
pub use selection::DeviceReport;
pub use validation::ValidationLog;
pub use window::Window;

/// A renderer that draws with Vulkan.
pub type Renderer = fire_core::Renderer<Vulkan>;

/// A window or an offscreen image of a [`Renderer`].
pub type TargetId = fire_core::TargetId<Vulkan>;

static_assertions::assert_impl_all!(Renderer: Send);
static_assertions::assert_impl_all!(VulkanConfig: Send, Sync);
static_assertions::assert_impl_all!(InitError: Send, Sync);
