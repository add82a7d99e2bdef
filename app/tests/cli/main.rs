//! The `fire` binary, run as a user runs it. Tests that need a device are ignored by default;
//! `scripts/test` runs them all.

mod batch;
mod benchmark;
mod cameras;
mod dataset;
mod effect;
mod failures;
mod flags;
mod framing;
mod inspect;
mod isolation;
mod layouts;
mod lights;
mod overwriting;
mod render;
mod resume;
mod sharing;
mod smoke;
mod support;
mod thumbnails;
mod viewer;
