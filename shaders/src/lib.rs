//! The shaders of the fire renderer: SPIR-V modules, each with the interface that it needs.
//!
//! `fire-shader-compiler` makes them from the sources in `wgsl/`. Nothing here is promised to
//! programs other than fire's own crates.

#![deny(unsafe_code)]

mod decode;
mod interface;
#[doc(hidden)]
pub mod user;

#[doc(hidden)]
pub use decode::decode;
pub use interface::*;

const _: () = assert!(cfg!(target_endian = "little"), "the modules are stored little-endian");

/// Bytes that can be read as SPIR-V words.
#[repr(C, align(4))]
struct Aligned<const N: usize>([u8; N]);

#[doc(hidden)]
#[rustfmt::skip]
#[path = "../spirv/modules.rs"]
pub mod modules;

#[doc(hidden)]
#[rustfmt::skip]
#[path = "../spirv/constants.rs"]
pub mod constants;

#[doc(hidden)]
#[rustfmt::skip]
#[path = "../spirv/attributes.rs"]
mod attributes;

pub use attributes::Attribute;

#[cfg(test)]
mod tests {
    use super::*;

    const MAGIC: u32 = 0x0723_0203;
    const HEADER_WORDS: usize = 5;
    const OP_ENTRY_POINT: u32 = 15;

    #[test]
    fn every_module_has_one_entry_point_named_main() {
        assert_ne!(modules::ALL.len(), 0);
        for Shader { name, code, .. } in modules::ALL {
            assert!(code.as_ptr().cast::<u32>().is_aligned(), "{name}");
            let words: Vec<_> =
                code.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it)).collect();
            assert_eq!(words[0], MAGIC, "{name}");
            let mut entry_points = Vec::new();
            let mut rest = &words[HEADER_WORDS..];
            while let [first, ..] = rest {
                if first & 0xffff == OP_ENTRY_POINT {
                    entry_points.push([rest[3], rest[4]]);
                }
                rest = &rest[(first >> 16) as usize..];
            }
            assert_eq!(entry_points, [[u32::from_le_bytes(*b"main"), 0]], "{name}");
        }
    }
}
