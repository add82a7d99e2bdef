//! What nodes can carry besides meshes: cameras, lights and skins.

use super::accessor::{Accessor, Rows};
use super::codes::CameraType;
use super::context::Context;
use super::document::Document;
use super::json::Json;
use super::{LoadErrorKind, Result};
use crate::content::{ModelCamera, ModelSkin};
use crate::{Light, LightKind, Projection, WarningKind};
use glam::{Affine3A, Mat4, Vec3};
use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

/// `None` for a camera that nothing can be seen through, which is no reason to refuse a model.
pub(super) fn camera(json: &Json<'_>, context: &Context<'_>) -> Result<Option<ModelCamera>> {
    let (projection, width) = match json.required("type")? {
        Some(CameraType::Perspective) => {
            let body = json.needed("perspective")?.into_object()?;
            // Exporters write both for "no far plane".
            let far = body.optional("zfar")?.filter(|&far: &f32| far != 0.0 && far != f32::MAX);
            let (fov_y, near) = (body.or("yfov", 0.0)?, body.or("znear", 0.0)?);
            (Projection::Perspective { fov_y, near, far }, body.or("aspectRatio", 0f32)?)
        }
        Some(CameraType::Orthographic) => {
            let body = json.needed("orthographic")?.into_object()?;
            let half_height = body.or("ymag", 0f32)?.abs();
            let (near, far) = (body.or("znear", 0.0)?, body.or("zfar", 0.0)?);
            (Projection::Orthographic { half_height, near, far }, body.or("xmag", 0f32)?)
        }
        None => return Err(json.needed("type")?.expected("\"perspective\" or \"orthographic\"")),
    };
    if let Err(error) = projection.validate() {
        context.warn(WarningKind::Skipped, json, format_args!("the camera is left out: {error}"));
        return Ok(None);
    }
    Ok(Some(ModelCamera { projection, width: width.abs() }))
}

pub(super) fn light(json: &Json<'_>, context: &Context<'_>) -> Result<Option<Light>> {
    let kind = match json.required("type")? {
        "directional" => LightKind::Directional,
        "point" => LightKind::Point,
        "spot" => {
            let spot = json.object("spot")?;
            let angle =
                |key, default| spot.as_ref().map_or(Ok(default), |spot| spot.or(key, default));
            let (inner, outer) =
                (angle("innerConeAngle", 0.0)?, angle("outerConeAngle", FRAC_PI_4)?);
            let outer_angle = outer.clamp(0.0, FRAC_PI_2);
            let inner_angle = inner.clamp(0.0, outer_angle);
            // A right angle is often rounded up.
            if (inner - inner_angle).abs() + (outer - outer_angle).abs() > 1e-3 {
                context.warn(WarningKind::Repaired, json, "the cone's angles were clamped");
            }
            LightKind::Spot { inner_angle, outer_angle }
        }
        other => {
            context.warn(
                WarningKind::Skipped,
                json,
                format_args!("a light of type {other:?} is left out"),
            );
            return Ok(None);
        }
    };
    let light = Light {
        color: Vec3::from(json.or("color", [1.0; 3])?),
        // Exporters write 0 for "no limit".
        range: json.optional("range")?.filter(|&range: &f32| range > 0.0 && range < f32::MAX),
        ..Light::new(kind, json.or("intensity", 1.0)?)
    };
    if !light.is_valid() {
        context.warn(WarningKind::Skipped, json, "a light of negative strength is left out");
    }
    Ok(Some(light).filter(Light::is_valid))
}

pub(super) fn skin(
    json: &Json<'_>,
    document: &Document<'_>,
    accessors: &[Accessor<'_>],
    context: &Context<'_>,
) -> Result<ModelSkin> {
    let joints = json.needed("joints")?.items(|joint| joint.index_into(&document.nodes))?;
    json.lax_index("skeleton", &document.nodes)?;
    let Some(member) = json.member("inverseBindMatrices") else {
        let inverse_binds = context.filled(Affine3A::IDENTITY, joints.len())?.into();
        return Ok(ModelSkin { joints, inverse_binds });
    };
    let elements = accessors[member.index_into(&document.accessors)? as usize].elements(context)?;
    if elements.format.width != 16 {
        return Err(member.error(LoadErrorKind::Schema, "the accessor must be a MAT4 one"));
    }
    if elements.count < joints.len() {
        let message =
            format_args!("there are {} matrices for {} joints", elements.count, joints.len());
        return Err(member.error(LoadErrorKind::OutOfRange, message));
    }
    let affine = |columns| Affine3A::from_mat4(Mat4::from_cols_array(&columns));
    let mut matrices = elements.vectors(Rows::First(joints.len()), [0.0; 16], affine, context)?;
    // Exporters get these by inverting a bone of zero scale.
    if !matrices.iter().all(Affine3A::is_finite) {
        context.warn(WarningKind::Repaired, member, "matrices that are not finite were reset");
        matrices
            .iter_mut()
            .filter(|matrix| !matrix.is_finite())
            .for_each(|m| *m = Affine3A::IDENTITY);
    }
    Ok(ModelSkin { joints, inverse_binds: matrices.into() })
}
