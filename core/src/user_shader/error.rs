//! What can be wrong with the use of a program.

/// A mistake in what a pass declared, or in a material's shader.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields name what the messages quote")]
pub enum ProgramError {
    /// The file has no entry point that names such a program.
    #[error("{file} has no program `{program}`")]
    #[non_exhaustive]
    UnknownProgram { file: &'static str, program: String },
    /// `fire-shader-compiler` and `fire-core` differ in their versions.
    #[error("{file} was compiled for another version of fire; update fire-shader-compiler")]
    #[non_exhaustive]
    OtherVersion { file: &'static str },
    /// A program of one kind was given to a call for another.
    #[error("`{program}` is not a {expected} program")]
    #[non_exhaustive]
    WrongKind { program: &'static str, expected: &'static str },
    /// A parameter, buffer or image that the program uses was not set.
    #[error("`{program}` needs `{input}`, which was not given")]
    #[non_exhaustive]
    MissingInput { program: &'static str, input: &'static str },
    /// An input was set to another kind of thing, or another type, than the shader declares.
    #[error("`{program}` declares `{input}` with another type than it was given")]
    #[non_exhaustive]
    WrongType { program: &'static str, input: &'static str },
    /// A buffer is shorter than the array of fixed length that the shader declares.
    #[error("`{program}` needs {needed} elements in `{input}`, but the buffer has {found}")]
    #[non_exhaustive]
    ShortBuffer { program: &'static str, input: &'static str, needed: usize, found: usize },
    /// One call writes a buffer or an image that it also has under another name.
    #[error("`{program}` writes a buffer or an image that it is also given to read or write")]
    #[non_exhaustive]
    Aliased { program: &'static str },
    /// A call would write a [`PassTexture`](crate::extend::PassTexture).
    #[error("`{program}` would write a texture, which can only be read")]
    #[non_exhaustive]
    WritesTexture { program: &'static str },
    /// The named image would hold nothing.
    #[error("{0} may not be empty")]
    Empty(&'static str),
    /// The device cannot read a [`PassTexture`](crate::extend::PassTexture), for the given reason.
    #[error("a texture of a pass cannot be used: {0}")]
    UnusableTexture(String),
    /// The file has neither a `vertex` nor a `surface` function.
    #[error(
        "{file} has no `fn vertex(v: Vertex) -> Vertex` or `fn surface(s: Surface) -> Surface`"
    )]
    #[non_exhaustive]
    NoMaterial { file: &'static str },
    /// A material's `max_displacement` is negative or not finite.
    #[error("the `max_displacement` of `{program}` must be finite and not negative")]
    #[non_exhaustive]
    InvalidDisplacement { program: &'static str },
    /// A material with a shader has textures on two UV sets, neither of them set 0.
    #[error("a material with a shader may read UV set 0 and one other")]
    TooManyUvSets,
}
