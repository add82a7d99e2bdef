//! A simulated device for testing code that renders with fire.
//!
//! Give a [`Mock`] to a renderer and keep its [`Probe`]. The probe shows every call and every
//! submitted draw, makes chosen calls fail, and lists each [`Violation`] of a driver's rules.
//!
//! Two decisions shape it. Work counts as in flight until the caller has *seen* it finish, as it
//! does for a validation layer, so a missing wait is reported however fast the simulated GPU is.
//! And no shader runs: copies, clears and readback move real bytes, but draws change no pixel.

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
mod submitted;
mod violation;
mod window;

pub use call::{BindGroup, Call, CallKind, Event, Outcome};
pub use command::{Command, Pass};
pub use config::{ImageOrder, Latency, MockConfig};
pub use fault::{Fault, InjectedPanic};
pub use mock::Mock;
pub use probe::{LiveObject, Probe};
pub use submitted::{Draw, DrawRange, Submitted};
pub use violation::{DrawState, Limit, Violation};
pub use window::MockWindow;

static_assertions::assert_impl_all!(Mock: Send);
static_assertions::assert_impl_all!(Probe: Clone, Send, Sync);
static_assertions::assert_impl_all!(MockWindow: Clone, Send, Sync);
