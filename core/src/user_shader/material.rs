//! A file's `vertex` and `surface` functions, with their inputs.

use super::{NamedInputs, ProgramError, ShaderData, ShaderFile};
use crate::{TextureId, TextureSlot};
use fire_shaders::user::InputKind;

/// A shader for [`Material::set_shader`](crate::Material::set_shader), whose inputs are set by their
/// names. [`include_shader!`](crate::include_shader) gives a struct that turns into one, with types.
///
/// Adding the material fails if an input is left out or has the wrong type.
#[derive(Clone, Debug)]
#[must_use]
pub struct MaterialShader {
    pub(crate) file: &'static ShaderFile,
    inputs: NamedInputs,
    pub(crate) parameters: Vec<u8>,
    /// In the order of [`TextureSlot::OF_SHADER`].
    pub(crate) textures: [Option<ShaderTexture>; TextureSlot::OF_SHADER.len()],
    pub(crate) max_displacement: f32,
}

/// A texture of the material's assets, for its shader to read. It has mipmaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ShaderTexture {
    pub(crate) id: TextureId,
    pub(crate) srgb: bool,
}

impl ShaderTexture {
    /// A texture of sRGB colours, which the shader sees as linear.
    pub fn color(id: TextureId) -> Self {
        Self { id, srgb: true }
    }

    /// A texture whose values the shader sees as they are.
    pub fn data(id: TextureId) -> Self {
        Self { id, srgb: false }
    }
}

impl ShaderFile {
    /// Starts a shader from the file's `vertex` and `surface` functions.
    pub fn material(&'static self) -> MaterialShader {
        let program = self.material_program();
        // A buffer is bound even where there are no parameters.
        let size = program.as_ref().map_or(0, |it| it.parameter_bytes).max(16);
        let (parameters, textures) = (vec![0; size as usize], Default::default());
        MaterialShader {
            file: self,
            inputs: NamedInputs::of(program),
            parameters,
            textures,
            max_displacement: 0.0,
        }
    }
}

impl MaterialShader {
    /// Sets a `var<uniform>`.
    pub fn parameter<T: ShaderData>(mut self, name: &str, value: T) -> Self {
        self.inputs.set_parameter(name, value, &mut self.parameters);
        self
    }

    /// Sets a `texture_2d`.
    pub fn texture(mut self, name: &str, texture: ShaderTexture) -> Self {
        self.inputs.set(name, |program, index, input| {
            let slot = self.textures.get_mut(index).filter(|_| input.kind == InputKind::Image);
            *slot.ok_or(ProgramError::WrongType { program, input: input.name })? = Some(texture);
            Ok(())
        });
        self
    }

    /// Says how far `vertex` may move a vertex, in model space. Bounds grow by it, and a vertex that is
    /// moved farther stops there. It is 0 until it is set.
    pub fn max_displacement(self, distance: f32) -> Self {
        Self { max_displacement: distance, ..self }
    }

    pub(crate) fn validate(&self) -> Result<(), ProgramError> {
        let program = self.inputs.complete()?.name;
        match (0.0..=f32::MAX).contains(&self.max_displacement) {
            true => Ok(()),
            false => Err(ProgramError::InvalidDisplacement { program }),
        }
    }
}

impl PartialEq for MaterialShader {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.file, other.file)
            && (self.inputs.given, &self.parameters) == (other.inputs.given, &other.parameters)
            && (self.textures, self.max_displacement) == (other.textures, other.max_displacement)
    }
}
