//! A user's program with its inputs.

use super::{Buffer, Image, ProgramError, ShaderData, ShaderFile};
use crate::render::graph::Bindable;
use crate::user_shader::{NamedInputs, check_type};
use fire_shaders::user::{InputKind, MAX_PARAMETER_BYTES, MAX_RESOURCES};
use fire_shaders::user::{ProgramKind, UserProgram};

/// A program with its inputs. The shader compiler writes a struct that implements it for each.
pub trait Program<'g> {
    /// The program, with each input set.
    fn call(&self) -> Call<'g>;
}

/// A `@compute` function.
pub trait ComputeProgram<'g>: Program<'g> {}

/// A `@fragment` function that takes a `Pixel`.
pub trait FullscreenProgram<'g>: Program<'g> {}

/// A `@vertex` function, with the `@fragment` function that takes what it returns.
pub trait DrawProgram<'g>: Program<'g> {}

/// A program whose inputs are set by their names, from [`ShaderFile::call`](super::ShaderFile::call).
///
/// A name that the program does not use is ignored, so that a reloaded one may use fewer. The frame
/// fails if an input is left out or has the wrong type.
#[derive(Clone, Debug)]
#[must_use = "a call does nothing until it is given to the graph"]
pub struct Call<'g> {
    inputs: NamedInputs,
    /// A bit for each buffer that it writes and that has no elements.
    pub(super) written_empty: u64,
    pub(super) resources: [Bindable<'g>; MAX_RESOURCES],
    pub(super) parameters: [u8; MAX_PARAMETER_BYTES],
}

impl ShaderFile {
    /// Starts a call of the program with this name, whose inputs are then set by their names. The
    /// structs of [`include_shader!`](crate::include_shader) do this for you, with types.
    pub fn call<'g>(&self, program: &str) -> Call<'g> {
        let inputs = NamedInputs::of(self.program(program));
        Call { inputs, written_empty: 0, resources: [Bindable::ABSENT; _], parameters: [0; _] }
    }
}

impl<'g> Call<'g> {
    /// Sets a `var<uniform>`.
    pub fn parameter<T: ShaderData>(mut self, name: &str, value: T) -> Self {
        self.inputs.set_parameter(name, value, &mut self.parameters);
        self
    }

    /// Sets a `var<storage>`.
    pub fn buffer<T: ShaderData>(mut self, name: &str, buffer: &Buffer<'g, T>) -> Self {
        self.inputs.set(name, |program, index, input| {
            let is_buffer = matches!(input.kind, InputKind::Buffer | InputKind::WrittenBuffer);
            check_type::<T>(program, input, is_buffer)?;
            let (needed, found) = (input.bytes.div_ceil(input.size) as usize, buffer.len());
            if found.max(1) < needed {
                return Err(ProgramError::ShortBuffer {
                    program,
                    input: input.name,
                    needed,
                    found,
                });
            }
            let is_lost = buffer.is_empty() && input.kind == InputKind::WrittenBuffer;
            self.written_empty = self.written_empty & !(1 << index) | u64::from(is_lost) << index;
            self.resources[index] = (&buffer.inner).into();
            Ok(())
        });
        self
    }

    /// Sets a `texture_2d` or a `texture_storage_2d`.
    pub fn image(mut self, name: &str, image: &Image<'g>) -> Self {
        self.inputs.set(name, |program, index, input| match input.kind {
            InputKind::WrittenImage if image.is_texture => {
                Err(ProgramError::WritesTexture { program })
            }
            InputKind::Image | InputKind::WrittenImage => {
                self.resources[index] = (&image.inner).into();
                Ok(())
            }
            _ => Err(ProgramError::WrongType { program, input: input.name }),
        });
        self
    }

    /// Its program, if that is of this kind and can run with these inputs, drawing into `target`.
    pub(super) fn checked(
        &self,
        kind: ProgramKind,
        target: Option<&Image<'g>>,
    ) -> Result<&'static UserProgram, ProgramError> {
        let found = self.inputs.program()?;
        let (program, inputs) = (found.name, found.inputs);
        if found.kind != kind {
            let expected = match kind {
                ProgramKind::Compute => "compute",
                ProgramKind::Fullscreen => "full-screen",
                ProgramKind::Draw | ProgramKind::Material => "draw",
            };
            return Err(ProgramError::WrongKind { program, expected });
        }
        self.inputs.complete()?;
        let uses = |resource| self.resources.iter().filter(|it| **it == resource).count();
        let mut written = inputs.iter().zip(self.resources).filter(|(input, _)| {
            matches!(input.kind, InputKind::WrittenBuffer | InputKind::WrittenImage)
        });
        match target {
            Some(target) if target.is_texture => Err(ProgramError::WritesTexture { program }),
            Some(target) if uses((&target.inner).into()) > 0 => {
                Err(ProgramError::Aliased { program })
            }
            _ if written.any(|(_, resource)| uses(resource) > 1) => {
                Err(ProgramError::Aliased { program })
            }
            _ => Ok(found),
        }
    }
}

impl<'g> Program<'g> for Call<'g> {
    fn call(&self) -> Self {
        self.clone()
    }
}

impl<'g> ComputeProgram<'g> for Call<'g> {}
impl<'g> FullscreenProgram<'g> for Call<'g> {}
impl<'g> DrawProgram<'g> for Call<'g> {}
