//! Users' compiled shaders, as far as both materials and passes need them. `extend` makes them public.

mod data;
mod error;
mod file;
mod inputs;
mod material;
#[cfg(feature = "runtime-shaders")]
mod reload;

pub use data::ShaderData;
pub(crate) use data::{check_type, element_size};
pub use error::ProgramError;
pub use file::ShaderFile;
pub(crate) use inputs::NamedInputs;
pub use material::{MaterialShader, ShaderTexture};
#[cfg(feature = "runtime-shaders")]
pub use reload::ShaderError;
