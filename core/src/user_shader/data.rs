//! The values that Rust and WGSL share.

use super::ProgramError;
use fire_shaders::user::Input;
use glam::{IVec2, IVec3, IVec4, Mat3, Mat4, UVec2, UVec3, UVec4, Vec2, Vec3, Vec4};

/// A parameter, or an element of a buffer. The shader compiler implements it for your WGSL structs.
pub trait ShaderData: Copy + 'static {
    /// Its type's name in WGSL. An array has that of its elements.
    const NAME: &'static str;
    /// The bytes from one to the next in a WGSL array.
    const SIZE: usize;

    /// Stores it at the start of `bytes`, and leaves its padding alone.
    fn write(&self, bytes: &mut [u8]);

    /// The value that is stored at the start of `bytes`.
    fn read(bytes: &[u8]) -> Self;
}

/// Anyone may implement the trait, and devices fill and copy only whole words.
pub(crate) const fn element_size<T: ShaderData>() -> usize {
    const { assert!(T::SIZE > 0 && T::SIZE.is_multiple_of(4), "an element is one or more words") };
    T::SIZE
}

pub(crate) fn check_type<T: ShaderData>(
    program: &'static str,
    input: &Input,
    is_of_kind: bool,
) -> Result<(), ProgramError> {
    match is_of_kind && (input.type_name, input.size as usize) == (T::NAME, T::SIZE) {
        true => Ok(()),
        false => Err(ProgramError::WrongType { program, input: input.name }),
    }
}

macro_rules! plain {
    ($($ty:ty: $name:literal),*) => {$(
        impl ShaderData for $ty {
            const NAME: &'static str = $name;
            const SIZE: usize = size_of::<Self>().next_power_of_two();

            fn write(&self, bytes: &mut [u8]) {
                bytes[..size_of::<Self>()].copy_from_slice(bytemuck::bytes_of(self));
            }

            fn read(bytes: &[u8]) -> Self {
                bytemuck::pod_read_unaligned(&bytes[..size_of::<Self>()])
            }
        }
    )*};
}

plain!(f32: "f32", Vec2: "vec2f", Vec3: "vec3f", Vec4: "vec4f", Mat4: "mat4x4f");
plain!(i32: "i32", IVec2: "vec2i", IVec3: "vec3i", IVec4: "vec4i");
plain!(u32: "u32", UVec2: "vec2u", UVec3: "vec3u", UVec4: "vec4u");

impl ShaderData for Mat3 {
    const NAME: &'static str = "mat3x3f";
    const SIZE: usize = <[Vec3; 3]>::SIZE;

    fn write(&self, bytes: &mut [u8]) {
        [self.x_axis, self.y_axis, self.z_axis].write(bytes);
    }

    fn read(bytes: &[u8]) -> Self {
        let [x, y, z] = ShaderData::read(bytes);
        Self::from_cols(x, y, z)
    }
}

impl<T: ShaderData, const N: usize> ShaderData for [T; N] {
    const NAME: &'static str = T::NAME;
    const SIZE: usize = N * T::SIZE;

    fn write(&self, bytes: &mut [u8]) {
        self.iter().enumerate().for_each(|(at, value)| value.write(&mut bytes[at * T::SIZE..]));
    }

    fn read(bytes: &[u8]) -> Self {
        std::array::from_fn(|at| T::read(&bytes[at * T::SIZE..]))
    }
}
