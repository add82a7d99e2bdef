//! What a channel can move, and how each is read and written.

use super::curve::lane;
use crate::{
    Light, LightKind, Material, MaterialId, NodeId, Projection, RenderAssets, Scene, SceneError,
    TextureSlot, UvTransform,
};
use glam::{Quat, Vec4};
use std::f32::consts::FRAC_PI_2;

/// One animated value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ChannelTarget {
    /// A property of a node.
    Node(NodeId, NodeProperty),
    /// A property of a material.
    Material(MaterialId, MaterialProperty),
}

/// What can be animated on a node. Each is one float unless it says otherwise.
// Channels are applied in this order, so that a bound moves before the value that it bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum NodeProperty {
    /// Three floats.
    Translation,
    /// A quaternion: x, y, z, w.
    Rotation,
    /// Three floats.
    Scale,
    /// One float for each morph target.
    MorphWeights,
    /// The weight of the morph target with this index.
    MorphWeight(u16),
    /// Zero hides the node and its descendants. It always steps.
    Visible,
    /// Three floats: the light's linear colour.
    LightColor,
    /// The light's intensity.
    LightIntensity,
    /// The light's range.
    LightRange,
    /// A spot light's outer angle.
    LightOuterAngle,
    /// A spot light's inner angle.
    LightInnerAngle,
    /// A perspective camera's vertical field of view.
    CameraFovY,
    /// Half the height that an orthographic camera sees.
    CameraHalfHeight,
    /// The distance to the camera's far plane.
    CameraFar,
    /// The distance to the camera's near plane.
    CameraNear,
    /// What a camera shows of the width at least: a perspective one's aspect ratio, or half the
    /// width that an orthographic one sees.
    CameraWidth,
}

macro_rules! material_properties {
    ($($name:ident: $field:ident * $width:literal),* $(,)?) => {
        /// What can be animated on a material. Each has as many floats as its field.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum MaterialProperty {
            $(#[doc = concat!("[`Material::", stringify!($field), "`].")] $name,)*
            /// The [`UvTransform::offset`] of the texture in a slot.
            UvOffset(TextureSlot),
            /// The [`UvTransform::rotation`] of the texture in a slot.
            UvRotation(TextureSlot),
            /// The [`UvTransform::scale`] of the texture in a slot.
            UvScale(TextureSlot),
        }

        impl MaterialProperty {
            pub(crate) fn width(self) -> usize {
                match self {
                    $(Self::$name => $width,)*
                    Self::UvRotation(_) => 1,
                    Self::UvOffset(_) | Self::UvScale(_) => 2,
                }
            }

            pub(crate) fn get(self, material: &Material) -> Vec4 {
                let uv = |slot| material.texture(slot).map_or(UvTransform::IDENTITY, |b| b.transform);
                match self {
                    $(Self::$name => floats_of(&material.$field),)*
                    Self::UvOffset(slot) => floats_of(&uv(slot).offset),
                    Self::UvRotation(slot) => floats_of(&uv(slot).rotation),
                    Self::UvScale(slot) => floats_of(&uv(slot).scale),
                }
            }

            pub(crate) fn set(self, material: &mut Material, value: Vec4) {
                match self {
                    $(Self::$name => material.$field = first_floats(value),)*
                    Self::UvOffset(slot) => edit_uv(material, slot, |uv| uv.offset = first_floats(value)),
                    Self::UvRotation(slot) => edit_uv(material, slot, |uv| uv.rotation = value.x),
                    Self::UvScale(slot) => edit_uv(material, slot, |uv| uv.scale = first_floats(value)),
                }
            }
        }
    };
}

material_properties! {
    BaseColor: base_color * 4,
    AlphaCutoff: alpha_cutoff * 1,
    Metallic: metallic * 1,
    Roughness: roughness * 1,
    Glossiness: glossiness * 1,
    NormalScale: normal_scale * 1,
    OcclusionStrength: occlusion_strength * 1,
    Emissive: emissive * 3,
    EmissiveStrength: emissive_strength * 1,
    Ior: ior * 1,
    Specular: specular * 1,
    SpecularColor: specular_color * 3,
    Clearcoat: clearcoat * 1,
    ClearcoatRoughness: clearcoat_roughness * 1,
    ClearcoatNormalScale: clearcoat_normal_scale * 1,
    SheenColor: sheen_color * 3,
    SheenRoughness: sheen_roughness * 1,
    Transmission: transmission * 1,
    Thickness: thickness * 1,
    AttenuationDistance: attenuation_distance * 1,
    AttenuationColor: attenuation_color * 3,
    Dispersion: dispersion * 1,
    Iridescence: iridescence * 1,
    IridescenceIor: iridescence_ior * 1,
    IridescenceThicknessMin: iridescence_thickness_min * 1,
    IridescenceThicknessMax: iridescence_thickness_max * 1,
    AnisotropyStrength: anisotropy_strength * 1,
    AnisotropyRotation: anisotropy_rotation * 1,
    DiffuseTransmission: diffuse_transmission * 1,
    DiffuseTransmissionColor: diffuse_transmission_color * 3,
}

fn floats_of<T: bytemuck::Pod>(value: &T) -> Vec4 {
    lane(bytemuck::cast_slice(std::slice::from_ref(value)))
}

fn first_floats<T: bytemuck::Pod>(value: Vec4) -> T {
    bytemuck::pod_read_unaligned(&bytemuck::bytes_of(&value)[..size_of::<T>()])
}

fn edit_uv(material: &mut Material, slot: TextureSlot, edit: impl FnOnce(&mut UvTransform)) {
    if let Some(mut binding) = material.texture(slot).copied() {
        edit(&mut binding.transform);
        material.set_texture(slot, Some(binding));
    }
}

/// Stands for "no limit" in a range, a far plane or an attenuation distance, so that it can be
/// blended.
const UNLIMITED: f32 = f32::MAX;

fn limit(value: f32) -> Option<f32> {
    (value < UNLIMITED).then_some(value)
}

impl ChannelTarget {
    /// Copies the present value to `out`, which is left as it is if the target is gone.
    pub(super) fn read(self, scene: &Scene, assets: &RenderAssets, out: &mut [Vec4]) {
        let value = match self {
            Self::Node(node, NodeProperty::MorphWeights) => {
                let weights = scene.morph_weights(node).unwrap_or_default().chunks(4);
                return out.iter_mut().zip(weights).for_each(|(out, weights)| *out = lane(weights));
            }
            Self::Node(node, property) => property.get(scene, node),
            Self::Material(id, property) => assets.material(id).ok().map(|m| property.get(m)),
        };
        out[0] = value.map_or(out[0], |value| value.min(Vec4::splat(UNLIMITED)));
    }

    /// Sets the target to the first `width` floats of `value`. A target that is gone is skipped,
    /// as is a value that it cannot take, which a spline's overshoot may produce.
    #[inline]
    pub(super) fn write(
        self,
        scene: &mut Scene,
        assets: &mut RenderAssets,
        value: &[Vec4],
        width: usize,
    ) {
        let _skipped = match self {
            Self::Node(node, NodeProperty::Rotation) => {
                scene.set_rotation(node, Quat::from_vec4(value[0]))
            }
            Self::Node(node, NodeProperty::Translation) => {
                scene.set_translation(node, value[0].truncate())
            }
            Self::Node(node, NodeProperty::Scale) => scene.set_scale(node, value[0].truncate()),
            Self::Node(node, NodeProperty::MorphWeights) => {
                scene.set_morph_weights(node, &bytemuck::cast_slice(value)[..width])
            }
            Self::Node(node, property) => property.set(scene, node, value[0]),
            Self::Material(id, property) => return write_material(assets, id, property, value[0]),
        };
    }
}

fn write_material(
    assets: &mut RenderAssets,
    id: MaterialId,
    property: MaterialProperty,
    value: Vec4,
) {
    // An unchanged material must not look new to the renderer.
    if value.is_finite() && assets.material(id).is_ok_and(|old| property.get(old) != value) {
        assets.edit_factors(id, |material| property.set(material, value));
    }
}

impl NodeProperty {
    /// `None` where the node decides.
    pub(crate) fn width(self) -> Option<usize> {
        match self {
            Self::MorphWeights => None,
            Self::Rotation => Some(4),
            Self::Translation | Self::Scale | Self::LightColor => Some(3),
            _ => Some(1),
        }
    }

    fn get(self, scene: &Scene, node: NodeId) -> Option<Vec4> {
        use Projection::{Orthographic, Perspective};
        let transform = scene.transform(node).ok()?;
        let light = || scene.light(node).ok().flatten();
        let scalar = match self {
            Self::Translation => return Some(transform.translation.extend(0.0)),
            Self::Rotation => return Some(transform.rotation.into()),
            Self::Scale => return Some(transform.scale.extend(0.0)),
            Self::LightColor => return Some(light()?.color.extend(0.0)),
            Self::MorphWeight(index) => *scene.morph_weights(node).ok()?.get(usize::from(index))?,
            Self::Visible => f32::from(scene.is_visible(node).ok()?),
            Self::CameraWidth => scene.camera_width(node).ok()?,
            Self::LightIntensity => light()?.intensity,
            Self::LightRange => light()?.range.unwrap_or(UNLIMITED),
            Self::LightOuterAngle | Self::LightInnerAngle => match light()?.kind {
                LightKind::Spot { inner_angle, .. } if self == Self::LightInnerAngle => inner_angle,
                LightKind::Spot { outer_angle, .. } => outer_angle,
                _ => return None,
            },
            _ => match (self, scene.projection(node).ok()??) {
                (Self::CameraFovY, Perspective { fov_y, .. }) => fov_y,
                (Self::CameraHalfHeight, Orthographic { half_height, .. }) => half_height,
                (Self::CameraFar, Perspective { far, .. }) => far.unwrap_or(UNLIMITED),
                (Self::CameraFar, Orthographic { far, .. }) => far,
                (Self::CameraNear, Perspective { near, .. } | Orthographic { near, .. }) => near,
                _ => return None,
            },
        };
        Some(Vec4::X * scalar)
    }

    /// For the properties that few channels have.
    #[inline(never)]
    fn set(self, scene: &mut Scene, node: NodeId, value: Vec4) -> Result<(), SceneError> {
        match self {
            _ if self.get(scene, node) == Some(value) => Ok(()),
            Self::Visible => scene.set_visible(node, value.x >= 0.5),
            Self::CameraWidth => scene.set_camera_width(node, value.x.abs()),
            Self::MorphWeight(index) => scene.set_morph_weight(node, index.into(), value.x),
            Self::CameraFovY | Self::CameraHalfHeight | Self::CameraFar | Self::CameraNear => {
                let projection = scene.projection(node)?.map(|old| self.on_camera(old, value.x));
                scene.set_projection(node, projection)
            }
            _ => scene.set_light(node, scene.light(node)?.map(|old| self.on_light(old, value))),
        }
    }

    fn on_light(self, mut light: Light, value: Vec4) -> Light {
        let value = value.max(Vec4::ZERO);
        match (self, &mut light.kind) {
            (Self::LightColor, _) => light.color = value.truncate(),
            (Self::LightIntensity, _) => light.intensity = value.x,
            (Self::LightRange, _) => light.range = limit(value.x.max(f32::MIN_POSITIVE)),
            (Self::LightOuterAngle, LightKind::Spot { inner_angle, outer_angle }) => {
                *outer_angle = value.x.min(FRAC_PI_2);
                *inner_angle = inner_angle.min(*outer_angle);
            }
            (Self::LightInnerAngle, LightKind::Spot { inner_angle, outer_angle }) => {
                *inner_angle = value.x.min(*outer_angle);
            }
            _ => {}
        }
        light
    }

    fn on_camera(self, mut projection: Projection, value: f32) -> Projection {
        use Projection::{Orthographic, Perspective};
        match (self, &mut projection) {
            (Self::CameraFar, Perspective { far, .. }) => *far = limit(value),
            (Self::CameraFovY, Perspective { fov_y: field, .. })
            | (Self::CameraHalfHeight, Orthographic { half_height: field, .. })
            | (Self::CameraFar, Orthographic { far: field, .. })
            | (Self::CameraNear, Perspective { near: field, .. })
            | (Self::CameraNear, Orthographic { near: field, .. }) => *field = value,
            _ => {}
        }
        projection
    }
}
