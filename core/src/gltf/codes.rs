//! glTF's enumerations, and the numbers and names that stand for their values.

use crate::{AlphaMode, Filter, Interpolation, Wrap};

/// How a file writes a value.
#[derive(PartialEq)]
pub(super) enum Code<'a> {
    Number(u64),
    Name(&'a str),
}

use Code::{Name, Number};

pub(super) trait Coded: Copy + 'static {
    const CODES: &'static [(Code<'static>, Self)];
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ComponentType {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl ComponentType {
    pub(super) fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }
}

impl Coded for ComponentType {
    const CODES: &'static [(Code<'static>, Self)] = &[
        (Number(5120), Self::I8),
        (Number(5121), Self::U8),
        (Number(5122), Self::I16),
        (Number(5123), Self::U16),
        (Number(5125), Self::U32),
        (Number(5126), Self::F32),
    ];
}

/// An accessor's `type`.
#[derive(Clone, Copy)]
pub(super) enum Shape {
    /// With this many components.
    Vector(usize),
    /// With this many rows, and as many columns.
    Matrix(usize),
}

impl Coded for Shape {
    const CODES: &'static [(Code<'static>, Self)] = &[
        (Name("SCALAR"), Self::Vector(1)),
        (Name("VEC2"), Self::Vector(2)),
        (Name("VEC3"), Self::Vector(3)),
        (Name("VEC4"), Self::Vector(4)),
        (Name("MAT2"), Self::Matrix(2)),
        (Name("MAT3"), Self::Matrix(3)),
        (Name("MAT4"), Self::Matrix(4)),
    ];
}

/// How a primitive's vertices are joined.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Mode {
    Points,
    Lines,
    LineLoop,
    LineStrip,
    Triangles,
    TriangleStrip,
    TriangleFan,
}

impl Coded for Mode {
    const CODES: &'static [(Code<'static>, Self)] = &[
        (Number(0), Self::Points),
        (Number(1), Self::Lines),
        (Number(2), Self::LineLoop),
        (Number(3), Self::LineStrip),
        (Number(4), Self::Triangles),
        (Number(5), Self::TriangleStrip),
        (Number(6), Self::TriangleFan),
    ];
}

/// A sampler's `magFilter`.
impl Coded for Filter {
    const CODES: &'static [(Code<'static>, Self)] =
        &[(Number(9728), Self::Nearest), (Number(9729), Self::Linear)];
}

/// A sampler's `minFilter`: the filter within a mip level, and the one between levels.
impl Coded for (Filter, Option<Filter>) {
    const CODES: &'static [(Code<'static>, Self)] = &[
        (Number(9728), (Filter::Nearest, None)),
        (Number(9729), (Filter::Linear, None)),
        (Number(9984), (Filter::Nearest, Some(Filter::Nearest))),
        (Number(9985), (Filter::Linear, Some(Filter::Nearest))),
        (Number(9986), (Filter::Nearest, Some(Filter::Linear))),
        (Number(9987), (Filter::Linear, Some(Filter::Linear))),
    ];
}

impl Coded for Wrap {
    const CODES: &'static [(Code<'static>, Self)] = &[
        (Number(10497), Self::Repeat),
        (Number(33071), Self::ClampToEdge),
        (Number(33648), Self::MirroredRepeat),
    ];
}

impl Coded for AlphaMode {
    const CODES: &'static [(Code<'static>, Self)] =
        &[(Name("OPAQUE"), Self::Opaque), (Name("MASK"), Self::Mask), (Name("BLEND"), Self::Blend)];
}

impl Coded for Interpolation {
    const CODES: &'static [(Code<'static>, Self)] = &[
        (Name("LINEAR"), Self::Linear),
        (Name("STEP"), Self::Step),
        (Name("CUBICSPLINE"), Self::CubicSpline),
    ];
}
