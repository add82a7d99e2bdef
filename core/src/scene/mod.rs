//! The scene forest in flat arrays, and its frozen view.
//!
//! Nodes and drawables share one space of node indices. A node's first drawable has the node's
//! index, and each further one is a hidden child node, a *part*. So one bit per node says both that a
//! transform moved and that a drawable did.

mod appearance;
mod bounds;
mod branches;
mod bulb;
mod bulk;
mod change_log;
mod draw_list;
mod error;
mod hierarchy;
pub(crate) mod lanes;
mod light;
mod metering;
mod pick;
mod posed;
mod reparent;
mod resolve;
mod roles;
mod storage;
mod transform;

pub use appearance::{Appearance, Billboard};
pub(crate) use appearance::{Role, Selection};
pub(crate) use bulb::is_bulb;
pub(crate) use bulk::Stretch;
pub(crate) use change_log::{CHUNK, ChangeLog, set_bits};
pub use draw_list::{DependencyKey, DrawItem, DrawList, DrawListArena};
pub use error::SceneError;
pub use light::{Light, LightKind};
pub use pick::{Containment, Hit, PickOptions};
pub(crate) use resolve::GRAIN as TRANSFORM_GRAIN;
pub use roles::{Drawable, Skin};
pub use storage::{NodeId, Scene};
pub use transform::Transform;
pub(crate) use transform::WorldRows;
