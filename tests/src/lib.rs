//! Integration tests, on the mock and on a device.

pub mod content;
pub mod decode;
pub mod device;
pub mod model;
pub mod rig;
