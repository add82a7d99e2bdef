//! Each kind of device handle is a type of its own.

use fire_core::backend::*;

#[cfg_attr(test, test)]
fn main() {
    #[cfg(not(test))]
    let buffer = ImageHandle::from_raw(1);
    #[cfg(test)]
    let buffer = BufferHandle::from_raw(1);
    assert_eq!(Resource::Buffer(buffer), buffer.into());
}
