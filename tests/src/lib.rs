//! Integration tests, on the mock and on a device.

pub mod content;
pub mod decode;
pub mod device;
pub mod materials;
pub mod model;
pub mod passes;
pub mod rig;
pub mod tour;
pub mod wander;

/// `quick` in an ordinary run, and `thorough` under `scripts/stress`, which sets `FIRE_STRESS`.
pub fn effort<T>(quick: T, thorough: T) -> T {
    if std::env::var_os("FIRE_STRESS").is_some() { thorough } else { quick }
}
