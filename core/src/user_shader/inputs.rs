//! The inputs of a program, as they are given by name.

use super::{ProgramError, ShaderData, check_type};
use fire_shaders::user::{Input, InputKind, UserProgram};

/// Which inputs a program has been given, or the first mistake. The caller keeps their values.
#[derive(Clone, Debug)]
pub(crate) struct NamedInputs {
    program: Result<&'static UserProgram, ProgramError>,
    /// A bit for each input that is set.
    pub(super) given: u64,
}

impl NamedInputs {
    pub(crate) fn of(program: Result<&'static UserProgram, ProgramError>) -> Self {
        Self { program, given: 0 }
    }

    /// Calls `store` with the program's name, and the input's index and description, if it has one
    /// of this name.
    pub(crate) fn set(
        &mut self,
        name: &str,
        store: impl FnOnce(&'static str, usize, &Input) -> Result<(), ProgramError>,
    ) {
        if let Ok(program) = self.program
            && let Some(index) = program.inputs.iter().position(|input| input.name == name)
        {
            self.given |= 1 << index;
            self.program = store(program.name, index, &program.inputs[index]).map(|()| program);
        }
    }

    /// Writes a `var<uniform>` to its place in `parameters`.
    pub(crate) fn set_parameter<T: ShaderData>(
        &mut self,
        name: &str,
        value: T,
        parameters: &mut [u8],
    ) {
        self.set(name, |program, _, input| {
            check_type::<T>(program, input, input.kind == InputKind::Parameter)?;
            value.write(&mut parameters[input.bytes as usize..][..T::SIZE]);
            Ok(())
        });
    }

    /// The program, unless an input was wrong.
    pub(crate) fn program(&self) -> Result<&'static UserProgram, ProgramError> {
        self.program.clone()
    }

    /// The program, unless an input was wrong or is missing.
    pub(crate) fn complete(&self) -> Result<&'static UserProgram, ProgramError> {
        let found = self.program()?;
        match found.inputs.get(self.given.trailing_ones() as usize) {
            Some(input) => {
                Err(ProgramError::MissingInput { program: found.name, input: input.name })
            }
            None => Ok(found),
        }
    }
}
