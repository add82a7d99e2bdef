//! glTF's enumerations, as the `gltf` crate defines them, and what they mean to the renderer.

use crate::{AlphaMode, Filter, Interpolation, Wrap};
use ::gltf::json::accessor::GenericComponentType;
use ::gltf::json::validation::Checked;
use ::gltf::texture::{MagFilter, MinFilter, WrappingMode};
use serde::Deserialize as _;
use serde_json::Value;

pub(super) use ::gltf::accessor::{DataType as ComponentType, Dimensions};
pub(super) use ::gltf::json::camera::Type as CameraType;
pub(super) use ::gltf::mesh::Mode;

pub(super) trait Coded: Sized {
    /// Whether a file writes it as a name, not as a number.
    const IS_NAMED: bool;

    /// `None` for a code that glTF does not define.
    fn decode(code: &Value) -> Option<Self>;
}

/// Implements [`Coded`] for a type that follows from one of the crate's enumerations.
macro_rules! coded {
    ($type:ty, named: $is_named:literal, |$value:ident: $source:ty| $meaning:expr) => {
        impl Coded for $type {
            const IS_NAMED: bool = $is_named;

            fn decode(code: &Value) -> Option<Self> {
                match Checked::<$source>::deserialize(code).ok()? {
                    Checked::Valid($value) => Some($meaning),
                    Checked::Invalid => None,
                }
            }
        }
    };
}

coded!(ComponentType, named: false, |component: GenericComponentType| component.0);
coded!(Dimensions, named: true, |dimensions: Dimensions| dimensions);
coded!(Mode, named: false, |mode: Mode| mode);
coded!(CameraType, named: true, |camera: CameraType| camera);

coded!(Filter, named: false, |filter: MagFilter| match filter {
    MagFilter::Nearest => Filter::Nearest,
    MagFilter::Linear => Filter::Linear,
});

// The filter within a mip level, and the one between levels.
coded!((Filter, Option<Filter>), named: false, |filter: MinFilter| match filter {
    MinFilter::Nearest => (Filter::Nearest, None),
    MinFilter::Linear => (Filter::Linear, None),
    MinFilter::NearestMipmapNearest => (Filter::Nearest, Some(Filter::Nearest)),
    MinFilter::LinearMipmapNearest => (Filter::Linear, Some(Filter::Nearest)),
    MinFilter::NearestMipmapLinear => (Filter::Nearest, Some(Filter::Linear)),
    MinFilter::LinearMipmapLinear => (Filter::Linear, Some(Filter::Linear)),
});

coded!(Wrap, named: false, |mode: WrappingMode| match mode {
    WrappingMode::Repeat => Wrap::Repeat,
    WrappingMode::ClampToEdge => Wrap::ClampToEdge,
    WrappingMode::MirroredRepeat => Wrap::MirroredRepeat,
});

coded!(AlphaMode, named: true, |mode: ::gltf::material::AlphaMode| match mode {
    ::gltf::material::AlphaMode::Opaque => AlphaMode::Opaque,
    ::gltf::material::AlphaMode::Mask => AlphaMode::Mask,
    ::gltf::material::AlphaMode::Blend => AlphaMode::Blend,
});

coded!(Interpolation, named: true, |curve: ::gltf::animation::Interpolation| match curve {
    ::gltf::animation::Interpolation::Linear => Interpolation::Linear,
    ::gltf::animation::Interpolation::Step => Interpolation::Step,
    ::gltf::animation::Interpolation::CubicSpline => Interpolation::CubicSpline,
});
