//! The `fire` binary, run as a user runs it. Tests that need a device are ignored by default;
//! `scripts/test` runs them all.

mod batch;
mod benchmark;
mod dataset;
mod failures;
mod inspect;
mod isolation;
mod lights;
mod render;
mod smoke;
mod support;
mod viewer;
