//! Tests that need no device: the content types by themselves, and the renderer on the mock.

mod assets;
mod camera;
mod scene;
