//! A simulated device for testing code that renders with fire.
//!
//! Give a [`Mock`] to a renderer and keep its [`Probe`]. The probe shows every call and every
//! submitted draw and dispatch, makes chosen calls fail, and lists each [`Violation`] of a driver's
//! rules.
//!
//! Two decisions shape it. Work counts as in flight until the caller has *seen* it finish, as it
//! does for a validation layer, so a missing wait is reported however fast the simulated GPU is.
//! And no shader runs: copies, clears and readback move real bytes, but draws and dispatches change
//! nothing. So arguments and indices that a shader would have written are not checked for range.
//!
//! ```
//! use fire_backend_mock::{CallKind, Fault, Mock, MockWindow};
//! use fire_core::glam::{Vec3, Vec4};
//! use fire_core::*;
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let mock = Mock::new();
//! let probe = mock.probe();
//! let mut renderer = Renderer::new(mock)?;
//! let window = MockWindow::new(640, 480);
//! let target = renderer.create_window_target(window.clone(), window.size(), PresentMode::Fifo)?;
//!
//! let (mut content, mut arena) = (SceneContent::new(), DrawListArena::new());
//! let mesh = Mesh::new(MeshData::new(Vec3::AXES.to_vec(), vec![0, 1, 2]))?;
//! let view = View::direct(Camera::framing(mesh.bounds(), Vec3::NEG_ONE, 1.0, 4.0 / 3.0)?);
//! let mesh = content.assets.add_mesh(mesh);
//! let material = content.assets.add_material(Material::unlit(Vec4::ONE))?;
//! let node = content.scene.add_node(None, Transform::IDENTITY)?;
//! content.scene.set_drawables(node, &[Drawable::new(mesh, material)])?;
//! let draws = arena.freeze(&mut content);
//!
//! probe.fail(CallKind::Acquire, 0, Fault::OutOfDate);
//! assert_eq!(renderer.draw_frame(target, &draws, &view)?, FrameOutcome::OutOfDate);
//! assert_eq!(renderer.draw_frame(target, &draws, &view)?, FrameOutcome::Presented);
//! assert_eq!(probe.last_frame().unwrap().draws().len(), 1);
//!
//! drop(renderer);
//! probe.assert_clean();
//! # Ok(())
//! # }
//! ```

#![deny(unsafe_code)]

mod call;
mod command;
mod config;
mod device;
mod execute;
mod fault;
mod journal;
mod memory;
mod mock;
mod probe;
mod recorder;
mod snapshot;
mod submission_record;
#[cfg(test)]
mod tests;
mod violation;
mod window;

pub use call::{BindGroup, Call, CallKind, Event, Outcome};
pub use command::{Command, Pass};
pub use config::{ImageOrder, Latency, MockConfig};
pub use fault::{Fault, InjectedPanic};
pub use mock::Mock;
pub use probe::{LiveObject, Probe};
pub use submission_record::{Dispatch, Draw, DrawRange, SubmissionRecord};
pub use violation::{DrawState, Limit, ShaderMismatch, Violation};
pub use window::MockWindow;

static_assertions::assert_impl_all!(Mock: Send);
static_assertions::assert_impl_all!(Probe: Clone, Send, Sync);
static_assertions::assert_impl_all!(MockWindow: Clone, Send, Sync);
