//! What a pixel shows, found on the CPU.
//!
//! Vertices are sheared so that the ray becomes the z axis, which leaves no gap between triangles:
//! Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection" (2013).

use super::{DrawItem, DrawList, NodeId};
use crate::{AlphaMode, Bounds, Camera, Extent, Filter, Material, Mesh, MeshData, MorphTarget};
use crate::{Sampler, Texture, TextureFormat, TextureSlot, Topology, Wrap};
use glam::{Affine3A, DVec3, Mat3, Vec2, Vec3, Vec4};
use std::ops::{Add, Mul, RangeInclusive};

/// The surface that a pixel shows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The node that draws it.
    pub node: NodeId,
    /// Which of [`Scene::drawables`](super::Scene::drawables) it is.
    pub drawable_index: usize,
    /// The point, in world space.
    pub position: Vec3,
    /// The triangle's unit normal in world space, on the side that is seen.
    pub normal: Vec3,
    /// How far the point is from the camera's position.
    pub distance: f32,
}

/// The line of sight through one pixel, measured by depth along the camera's axis.
struct Ray {
    /// Where it is at depth 0.
    origin: Vec3,
    /// How far it goes for each unit of depth.
    step: Vec3,
    /// From world space, less `origin`, to how far right of and above the ray, and how deep.
    shear: Mat3,
    depths: RangeInclusive<f32>,
}

impl Ray {
    fn through(camera: &Camera, extent: Extent, pixel: Vec2) -> Option<Self> {
        let share = pixel / Vec2::new(extent.width as f32, extent.height as f32);
        if !(share.cmpge(Vec2::ZERO) & share.cmplt(Vec2::ONE)).all() {
            return None;
        }
        let volume =
            camera.fitted(extent.aspect_ratio()).projection().volume(extent.aspect_ratio());
        let aside = volume.middle + volume.half_size * (2.0 * share - 1.0) * Vec2::new(1.0, -1.0);
        let (offset, slope) =
            if volume.perspective { (Vec2::ZERO, aside) } else { (aside, Vec2::ZERO) };
        let turn = camera.rotation();
        Some(Self {
            origin: camera.position() + turn * offset.extend(0.0),
            step: turn * slope.extend(-1.0),
            shear: Mat3::from_cols(Vec3::X, Vec3::Y, slope.extend(-1.0))
                * Mat3::from_quat(turn.inverse()),
            depths: volume.near..=volume.far,
        })
    }

    /// The least depth at which it may meet something inside `bounds` placed by `world`.
    fn first_depth_in(&self, bounds: Bounds, world: &Affine3A) -> Option<f32> {
        let to_ray = Affine3A::from_mat3(self.shear) * Affine3A::from_translation(-self.origin);
        let sheared = bounds.transformed(&(to_ray * *world));
        let rounding = self.origin.abs() + sheared.min.abs() + sheared.max.abs();
        let Bounds { min, max } = sheared.grown(Vec3::splat(1e-5 * rounding.max_element()));
        let around = min.x <= 0.0 && min.y <= 0.0 && max.x >= 0.0 && max.y >= 0.0;
        (around && max.z >= *self.depths.start()).then_some(min.z)
    }
}

impl DrawList<'_> {
    /// The nearest triangle that `camera` sees at `pixel` of a picture of `extent`. Pixels count
    /// from the top left corner, as a mouse's position does, so the first one's centre is (0.5, 0.5).
    ///
    /// It follows skins, morphs, hidden nodes, back-face culling, the near and far planes and alpha
    /// masks. A blended surface counts where its alpha is at least a half. Block-compressed and
    /// released textures count as opaque; released meshes, lines and points are never hit.
    ///
    /// No device is involved. It reads each mesh whose box is under the pixel and each deformed
    /// one, so in a large scene it is for clicks, not for every frame.
    pub fn pick(&self, camera: &Camera, extent: Extent, pixel: Vec2) -> Option<Hit> {
        let ray = Ray::through(camera, extent, pixel)?;
        let mut candidates = Vec::new();
        let mut previous: Option<(NodeId, usize)> = None;
        for item in self.items() {
            // A node's drawables come one after another.
            let index = previous.filter(|(node, _)| *node == item.node).map_or(0, |(_, i)| i + 1);
            previous = Some((item.node, index));
            let Ok(mesh) = self.assets().mesh(item.drawable.mesh) else { continue };
            let first_depth = match self.is_deformed(&item, mesh) {
                true => Some(f32::NEG_INFINITY),
                false => ray.first_depth_in(mesh.bounds(), &item.world_transform),
            };
            candidates.extend(first_depth.map(|depth| (depth, item, index, mesh)));
        }
        candidates.sort_by(|a, b| a.0.total_cmp(&b.0));

        let (mut ray, mut hit) = (ray, None);
        for (first_depth, item, drawable_index, mesh) in candidates {
            if first_depth > *ray.depths.end() {
                break;
            }
            if let Some((depth, normal)) = self.nearest_triangle(&ray, &item, mesh) {
                ray.depths = *ray.depths.start()..=depth;
                let position = ray.origin + ray.step * depth;
                let distance = position.as_dvec3().distance(camera.position().as_dvec3()) as f32;
                hit = Some(Hit { node: item.node, drawable_index, position, normal, distance });
            }
        }
        hit
    }

    /// The depth and normal of the item's nearest triangle within the ray's depths.
    fn nearest_triangle(&self, ray: &Ray, item: &DrawItem, mesh: &Mesh) -> Option<(f32, Vec3)> {
        let (data, material) = (mesh.data(), self.assets().material(item.drawable.material).ok()?);
        if data.topology != Topology::Triangles {
            return None;
        }
        let points = self.posed_positions(item, mesh, ray.origin);
        let sheared: Vec<Vec3> = points.iter().map(|point| ray.shear * *point).collect();
        let mirrored = item.world_transform.matrix3.determinant() < 0.0;
        let morph_weights = self.scene().morph_weights_at(item.node.0.index);

        let (mut limit, mut nearest) = (*ray.depths.end(), None);
        for first in (0..data.corner_count()).step_by(3) {
            let corners = [first, first + 1, first + 2]
                .map(|corner| data.indices.get(corner).map_or(corner, |&index| index as usize));
            let [a, b, c] = corners.map(|corner| sheared[corner].as_dvec3());
            // Products of two `f32` are exact in `f64`, so neighbours agree about a shared edge.
            let areas = DVec3::new(b.cross(c).z, c.cross(a).z, a.cross(b).z);
            let total = areas.element_sum();
            let inside = (areas.min_element() >= 0.0 || areas.max_element() <= 0.0) && total != 0.0;
            if !inside || !(material.shows_back_faces() || (total > 0.0) != mirrored) {
                continue;
            }
            let depth = (areas.dot(DVec3::new(a.z, b.z, c.z)) / total) as f32;
            let point = Point { data, morph_weights, corners, shares: (areas / total).as_vec3() };
            if (*ray.depths.start()..=limit).contains(&depth) && self.is_solid(material, &point) {
                let [a, b, c] = corners.map(|corner| points[corner].as_dvec3());
                let normal = (b - a).cross(c - a).normalize_or_zero() * total.signum();
                (limit, nearest) = (depth, Some((depth, normal.as_vec3())));
            }
        }
        nearest
    }

    fn is_solid(&self, material: &Material, point: &Point<'_>) -> bool {
        let least = match material.alpha_mode {
            AlphaMode::Opaque => return true,
            AlphaMode::Mask => material.alpha_cutoff,
            AlphaMode::Blend => 0.5,
            AlphaMode::Add => return false,
        };
        let color = point.value(&point.data.colors, |target| Some(&target.colors));
        let texel = material.texture(TextureSlot::BaseColor).and_then(|binding| {
            let set = binding.uv_set as usize;
            let uv = point.value(point.data.uv_sets.get(set)?, |target| target.uv_sets.get(set))?;
            let uv = binding.transform.to_affine().transform_point2(uv);
            alpha_at(self.assets().texture(binding.texture).ok()?, binding.sampler, uv)
        });
        material.base_color.w * color.unwrap_or(Vec4::ONE).w.clamp(0.0, 1.0) * texel.unwrap_or(1.0)
            >= least
    }
}

/// A point in a triangle of a morphed mesh.
struct Point<'a> {
    data: &'a MeshData,
    morph_weights: &'a [f32],
    corners: [usize; 3],
    shares: Vec3,
}

impl Point<'_> {
    /// An attribute here, if the mesh has it.
    fn value<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(
        &self,
        base: &[T],
        offsets: impl Fn(&MorphTarget) -> Option<&Vec<T>>,
    ) -> Option<T> {
        let mix = |values: [Option<T>; 3]| {
            let shares = values.into_iter().zip(self.shares.to_array());
            shares.filter_map(|(value, share)| Some(value? * share)).reduce(T::add)
        };
        let targets = self.data.morph_targets.iter().zip(self.morph_weights);
        let morphs = targets.filter_map(|(target, &weight)| {
            let at = |corner| offsets(target)?.get(target.index_of(corner)?).copied();
            Some(mix(self.corners.map(at))? * weight)
        });
        Some(morphs.fold(mix(self.corners.map(|corner| base.get(corner).copied()))?, T::add))
    }
}

/// The alpha of the largest level, if its texels can be read.
fn alpha_at(texture: &Texture, sampler: Sampler, uv: Vec2) -> Option<f32> {
    let texels = texture.levels().next().filter(|_| texture.format() == TextureFormat::Rgba8)?;
    let (width, height) = (texture.width(), texture.height());
    let alpha = |at: Vec2| {
        let (x, y) = (wrapped(at.x, width, sampler.wrap_u), wrapped(at.y, height, sampler.wrap_v));
        f32::from(texels[4 * (y * width as usize + x) + 3]) / 255.0
    };
    let at = uv * Vec2::new(width as f32, height as f32);
    if sampler.magnify == Filter::Nearest {
        return Some(alpha(at));
    }
    let (first, share) = (at - 0.5, (at - 0.5).fract_gl());
    let row = |left: Vec2| alpha(left) * (1.0 - share.x) + alpha(left + Vec2::X) * share.x;
    Some(row(first) * (1.0 - share.y) + row(first + Vec2::Y) * share.y)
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
