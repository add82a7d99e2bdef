//! A compiled shader file.

use super::ProgramError;
use fire_shaders::user::{ProgramKind, UserProgram};
use std::sync::{OnceLock, PoisonError, RwLock};

pub(super) type Programs = &'static [UserProgram];

/// The programs of one WESL or WGSL file, compiled.
///
/// [`include_shader!`](crate::include_shader) gives one as `FILE`. With the cargo feature
/// `runtime-shaders`, `load` compiles one while the program runs, and `reload` follows its changes.
pub struct ShaderFile {
    pub(super) path: &'static str,
    /// What the compiler first made of it.
    pub(super) bytes: &'static [u8],
    first: OnceLock<Option<Programs>>,
    pub(super) reloaded: RwLock<Option<Programs>>,
    #[cfg(feature = "runtime-shaders")]
    pub(super) watched: std::sync::Mutex<super::reload::Watched>,
}

// The keyword holds the code that `build.rs` writes to the contract, and keeps all other code out.
#[allow(unsafe_code)]
impl ShaderFile {
    /// # Safety
    ///
    /// `fire-shader-compiler` must have written `bytes`: devices are given the code in them unchecked.
    #[doc(hidden)]
    pub const unsafe fn from_compiled(path: &'static str, bytes: &'static [u8]) -> Self {
        Self {
            path,
            bytes,
            first: OnceLock::new(),
            reloaded: RwLock::new(None),
            #[cfg(feature = "runtime-shaders")]
            watched: std::sync::Mutex::new(super::reload::Watched::new()),
        }
    }

    /// The programs that the caller's code was written for.
    pub(super) fn first(&self) -> Option<Programs> {
        // SAFETY: the constructor's contract.
        *self.first.get_or_init(|| unsafe { fire_shaders::decode(self.bytes) })
    }
}

impl ShaderFile {
    /// The names of its full-screen programs, in the file's order.
    pub fn fullscreen_programs(&self) -> impl Iterator<Item = &'static str> + use<> {
        let programs = self.programs().unwrap_or_default().iter();
        programs.filter(|it| it.kind == ProgramKind::Fullscreen).map(|it| it.name)
    }

    /// The names of all that a call of this program must set.
    pub fn inputs(&self, program: &str) -> impl Iterator<Item = &'static str> + use<> {
        self.program(program).map_or(&[][..], |it| it.inputs).iter().map(|input| input.name)
    }

    pub(super) fn programs(&self) -> Option<Programs> {
        let reloaded = *self.reloaded.read().unwrap_or_else(PoisonError::into_inner);
        reloaded.or_else(|| self.first())
    }

    pub(crate) fn path(&self) -> &'static str {
        self.path
    }

    pub(crate) fn material_program(&self) -> Result<&'static UserProgram, ProgramError> {
        let (file, programs) = (self.path, self.programs());
        let mut programs = programs.ok_or(ProgramError::OtherVersion { file })?.iter();
        programs
            .find(|it| it.kind == ProgramKind::Material)
            .ok_or(ProgramError::NoMaterial { file })
    }

    pub(crate) fn program(&self, name: &str) -> Result<&'static UserProgram, ProgramError> {
        let (file, programs) = (self.path, self.programs());
        let found =
            programs.ok_or(ProgramError::OtherVersion { file })?.iter().find(|it| it.name == name);
        found.ok_or_else(|| ProgramError::UnknownProgram { file, program: name.to_owned() })
    }
}

impl std::fmt::Debug for ShaderFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("ShaderFile").field(&self.path).finish()
    }
}
