//! Users' programs, as the shader compiler reflected them.

use crate::Variant;

/// What fire binds for a user's program. In its variants' `fields`, a pass's own inputs follow these,
/// and in a material these follow the resources of fire's program.
pub const BUILT_INS: [&str; 9] = [
    "v1::camera",
    "call::call",
    "::parameters",
    "guards::faults",
    "call::scene_color_image",
    "call::scene_depth_image",
    "v1::linear_sampler",
    "v1::nearest_sampler",
    "v1::repeat_sampler",
];

/// The most bytes of one program's parameters.
pub const MAX_PARAMETER_BYTES: usize = 1024;

/// The most buffers and images of one program's own.
pub const MAX_RESOURCES: usize = 12;

/// One program of a user's file. Only the compiler's output can make one.
#[derive(Debug)]
#[non_exhaustive]
pub struct UserProgram {
    /// That of its first entry point, or of a material's file.
    pub name: &'static str,
    /// What it is for.
    pub kind: ProgramKind,
    /// Its buffers and images, and then its parameters: 64 at most.
    pub inputs: &'static [Input],
    /// Of the buffer that holds its parameters.
    pub parameter_bytes: u32,
    /// The file and line of each loop, by the number that it reports, less `first_site` and 1.
    pub loops: &'static [(&'static str, u32)],
    /// Tells one material's loops from another's.
    pub first_site: u32,
    /// A pass's program has one.
    pub variants: &'static [Variant],
    /// For each of a material's, the program of fire's and the variants of it that it stands in for.
    pub replaces: &'static [(&'static str, &'static [u32])],
}

impl UserProgram {
    /// Whether compute shaders can draw this material, which they cannot if it takes derivatives.
    pub fn runs_in_compute(&self) -> bool {
        self.variants.iter().any(|it| it.stages[0].stage == crate::ShaderStage::Compute)
    }

    /// What draws this material where any other takes the variant `index` of `program`.
    pub fn variant_for(&self, program: &str, index: usize) -> Option<&'static Variant> {
        let serves = |it: &(&str, &[u32])| it.0 == program && it.1.contains(&(index as u32));
        self.variants.get(self.replaces.iter().position(serves)?)
    }
}

/// What a user's program is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum ProgramKind {
    Compute,
    Fullscreen,
    Draw,
    Material,
}

/// Something that the host gives a user's program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Input {
    /// That of its variable.
    pub name: &'static str,
    /// What it is.
    pub kind: InputKind,
    /// The type of a parameter or of a buffer's elements. An array goes by its elements' name.
    pub type_name: &'static str,
    /// The same for two types only if they are laid out alike.
    pub layout: &'static str,
    /// The bytes of that type.
    pub size: u32,
    /// Where a parameter starts, or the fewest bytes of a buffer.
    pub bytes: u32,
}

/// What kind of thing an [`Input`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum InputKind {
    Parameter,
    Buffer,
    WrittenBuffer,
    Image,
    WrittenImage,
}
