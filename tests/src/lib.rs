//! Integration tests, on the mock and on a device.

pub mod content;
pub mod device;
pub mod model;
