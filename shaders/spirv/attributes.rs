// Written by fire-shader-compiler from `shaders/wgsl`. Do not edit.

/// What an input of a vertex shader means, by its name there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Attribute { Color, Corner, Normal, OtherEnd, Position, Tangent, Uv0, Uv1, Uv2, Uv3, Uv4, Uv5, Uv6, Uv7 }

impl Attribute {
    pub(crate) const ALL: &[Self] = &[Self::Color, Self::Corner, Self::Normal, Self::OtherEnd, Self::Position, Self::Tangent, Self::Uv0, Self::Uv1, Self::Uv2, Self::Uv3, Self::Uv4, Self::Uv5, Self::Uv6, Self::Uv7];
}
