//! The demo content of the fire renderer.
