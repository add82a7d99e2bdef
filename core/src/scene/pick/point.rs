//! A mesh's attributes, and its material's alpha, at a point in a triangle.

use crate::{AlphaMode, Filter, Material, MeshData, MorphTarget, RenderAssets};
use crate::{Sampler, Texture, TextureSlot, Wrap};
use glam::{Vec2, Vec3, Vec4};
use std::ops::{Add, Mul};

/// A point in a triangle of a morphed mesh.
pub(super) struct Point<'a> {
    pub(super) data: &'a MeshData,
    pub(super) morph_weights: &'a [f32],
    pub(super) vertices: [usize; 3],
    pub(super) barycentrics: Vec3,
}

impl Point<'_> {
    pub(super) fn uv(&self, set: usize) -> Option<Vec2> {
        self.value(self.data.uv_sets.get(set)?, |target| target.uv_sets.get(set))
    }

    /// Whether the material's alpha here is enough to stop a ray.
    pub(super) fn is_solid(&self, material: &Material, assets: &RenderAssets) -> bool {
        let least = match material.alpha_mode {
            AlphaMode::Opaque => return true,
            AlphaMode::Mask => material.alpha_cutoff,
            AlphaMode::Blend => 0.5,
            AlphaMode::Add => return false,
        };
        let color = self.value(&self.data.colors, |target| Some(&target.colors));
        let texel = material.texture(TextureSlot::BaseColor).and_then(|binding| {
            let uv = self.uv(binding.uv_set as usize)?;
            let uv = binding.transform.to_affine().transform_point2(uv);
            alpha_at(assets.texture(binding.texture).ok()?, binding.sampler, uv)
        });
        material.base_color.w * color.unwrap_or(Vec4::ONE).w.clamp(0.0, 1.0) * texel.unwrap_or(1.0)
            >= least
    }

    /// An attribute here, if the mesh has it.
    fn value<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(
        &self,
        base: &[T],
        offsets: impl Fn(&MorphTarget) -> Option<&Vec<T>>,
    ) -> Option<T> {
        let mix = |values: [Option<T>; 3]| {
            let shares = values.into_iter().zip(self.barycentrics.to_array());
            shares.filter_map(|(value, share)| Some(value? * share)).reduce(T::add)
        };
        let targets = self.data.morph_targets.iter().zip(self.morph_weights);
        let morphs = targets.filter_map(|(target, &weight)| {
            let at = |vertex| offsets(target)?.get(target.index_of(vertex)?).copied();
            Some(mix(self.vertices.map(at))? * weight)
        });
        Some(morphs.fold(mix(self.vertices.map(|vertex| base.get(vertex).copied()))?, T::add))
    }
}

/// The alpha of the largest level, if its texels can be read.
fn alpha_at(texture: &Texture, sampler: Sampler, uv: Vec2) -> Option<f32> {
    let (width, height) = (texture.width(), texture.height());
    let alpha = |at: Vec2| {
        let (x, y) = (wrapped(at.x, width, sampler.wrap_u), wrapped(at.y, height, sampler.wrap_v));
        texture.alpha(x, y)
    };
    let at = uv * Vec2::new(width as f32, height as f32);
    if sampler.magnify == Filter::Nearest {
        return alpha(at);
    }
    let (first, share) = (at - 0.5, (at - 0.5).fract_gl());
    let row = |left: Vec2| Some(alpha(left)? * (1.0 - share.x) + alpha(left + Vec2::X)? * share.x);
    Some(row(first)? * (1.0 - share.y) + row(first + Vec2::Y)? * share.y)
}

fn wrapped(coordinate: f32, size: u32, wrap: Wrap) -> usize {
    let (texel, size) = (coordinate.floor() as i64, i64::from(size));
    let twice = texel.rem_euclid(2 * size);
    (match wrap {
        Wrap::Repeat => twice % size,
        Wrap::MirroredRepeat => twice.min(2 * size - 1 - twice),
        Wrap::ClampToEdge => texel.clamp(0, size - 1),
    }) as usize
}
