//! The shaders of the fire renderer, compiled to SPIR-V.
//!
//! The sources are in `wgsl/`, and `wgsl/programs.txt` lists the modules in `spirv/` that
//! `fire-shader-compiler` makes from them. Each module has one entry point, named `main`.

#![forbid(unsafe_code)]

const _: () = assert!(cfg!(target_endian = "little"), "the modules are stored little-endian");

/// Bytes that can be read as SPIR-V words.
#[repr(C, align(4))]
struct Aligned<Bytes: ?Sized>(Bytes);

/// Sorted by name.
static PROGRAMS: &[(&str, &Aligned<[u8]>)] = include!("../spirv/index.in");

/// The SPIR-V module with this name.
pub fn spirv(name: &str) -> Option<&'static [u32]> {
    let index = PROGRAMS.binary_search_by_key(&name, |(name, _)| name).ok()?;
    Some(bytemuck::cast_slice(&PROGRAMS[index].1.0))
}

/// The name of every module, in alphabetical order.
pub fn names() -> impl ExactSizeIterator<Item = &'static str> {
    PROGRAMS.iter().map(|(name, _)| *name)
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAGIC: u32 = 0x0723_0203;
    const HEADER_WORDS: usize = 5;
    const OP_ENTRY_POINT: u32 = 15;

    #[test]
    fn every_module_has_one_entry_point_named_main() {
        assert_ne!(names().len(), 0);
        for name in names() {
            let words = spirv(name).unwrap();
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

    #[test]
    fn an_unknown_name_has_no_module() {
        assert_eq!(spirv("no such shader"), None);
    }
}
