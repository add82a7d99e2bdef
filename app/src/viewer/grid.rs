//! A grid on the floor under the model. It is lines in the scene, so the model hides it.

use super::axis::Axis;
use crate::render::Up;
use anyhow::Result;
use fire_core::glam::{DVec3, Vec3, Vec4};
use fire_core::{AlphaMode, Bounds, Drawable, Material, Mesh, MeshData, NodeId, SceneContent};
use fire_core::{Topology, Transform};

/// A view shows the grid by having this layer.
pub const LAYER: u32 = 1 << 1;
/// How far it reaches, in radii of the model.
const REACH: f32 = 2.5;
/// Each line is cut into this many, so that it can fade.
const PIECES: u32 = 16;
const GREY: Vec3 = Vec3::splat(0.3);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// The side of a cell, which is a power of ten.
    pub step: f32,
    middle: Vec3,
    radius: f32,
    up: Axis,
}

impl Grid {
    /// `None` for a model of no size.
    pub fn under(bounds: Bounds, up: Up) -> Option<Self> {
        let radius = REACH * bounds.half_extents().length();
        let bottom = if up.direction().element_sum() > 0.0 { bounds.min } else { bounds.max };
        let (mut middle, up) = (bounds.center(), Axis::of(up));
        middle[up as usize] = bottom[up as usize];
        let step = 10_f32.powi((radius / 5.0).log10().floor() as i32);
        (!bounds.is_empty() && radius.is_normal() && step.is_normal()).then_some(Self {
            step,
            middle,
            radius,
            up,
        })
    }

    pub fn add_to(&self, content: &mut SceneContent) -> Result<NodeId> {
        let mut material = Material::unlit(Vec4::ONE);
        material.alpha_mode = AlphaMode::Blend;
        let mesh = content.assets.add_mesh(Mesh::new(self.lines(content.origin()))?);
        let drawable = Drawable::new(mesh, content.assets.add_material(material)?);
        let scene = &mut content.scene;
        let node = scene.add_node(None, Transform::default())?;
        scene.set_translation(node, self.middle)?;
        scene.set_drawables(node, &[drawable])?;
        scene.edit_appearance(node, |it| {
            it.layers = Some(LAYER);
            (it.casts_shadow, it.counts_in_bounds, it.sectioned) = (false, false, false);
            it.debugged = false;
        })?;
        Ok(node)
    }

    pub fn remove_from(content: &mut SceneContent, node: NodeId) -> Result<()> {
        let drawables: Vec<_> = content.scene.drawables(node)?.collect();
        content.scene.remove_node(node)?;
        for drawable in drawables {
            content.assets.remove_mesh(drawable.mesh)?;
            content.assets.remove_material(drawable.material)?;
        }
        Ok(())
    }

    /// Around its middle, at whole steps of the file's coordinates.
    fn lines(&self, origin: DVec3) -> MeshData {
        let mut data = MeshData::default();
        data.topology = Topology::Lines;
        let [first, second] = [1, 2].map(|turn| Axis::ALL[(self.up as usize + turn) % 3]);
        for (along, across) in [(first, second), (second, first)] {
            let middle = (origin + self.middle.as_dvec3())[across as usize];
            let (step, count) = (f64::from(self.step), (self.radius / self.step).ceil() as i32);
            for line in (-count..=count).map(|it| (middle / step).round() + f64::from(it)) {
                let aside = (line * step - middle) as f32 / self.radius;
                if aside.abs() >= 1.0 {
                    continue;
                }
                let color = match line {
                    0.0 => Vec4::from(egui::Rgba::from(along.color()).to_array()),
                    _ => GREY.extend(if line % 10.0 == 0.0 { 0.7 } else { 0.25 }),
                };
                for end in (0..PIECES).flat_map(|piece| [piece, piece + 1]) {
                    let ahead =
                        (2.0 * end as f32 / PIECES as f32 - 1.0) * (1.0 - aside * aside).sqrt();
                    let at = along.direction() * ahead + across.direction() * aside;
                    data.indices.push(data.positions.len() as u32);
                    data.positions.push(at * self.radius);
                    data.colors.push(color.with_w(color.w * (1.0 - at.length_squared()).powi(2)));
                }
            }
        }
        data
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_lies_under_the_model_at_round_coordinates_of_the_file() {
        let bounds = Bounds { min: Vec3::new(0.3, -1.0, 2.0), max: Vec3::new(4.0, 3.0, 5.0) };
        let (grid, origin) = (Grid::under(bounds, Up::Z).unwrap(), DVec3::splat(5e6 + 0.25));
        assert_eq!(grid.step, 1.0);
        let lines = grid.lines(origin).positions;
        assert!(lines.len() > 100);
        for point in lines.iter().map(|&it| it + grid.middle) {
            let in_file = origin + point.as_dvec3();
            assert_eq!(point.z, 2.0);
            assert!((in_file - in_file.round()).truncate().abs().min_element() < 1e-4, "{in_file}");
        }
        assert_eq!(Grid::under(bounds, Up::MinusZ).unwrap().middle.z, bounds.max.z);
        assert_eq!(Grid::under(Bounds::EMPTY, Up::Y), None);
        assert_eq!(Grid::under(Bounds::of_points([Vec3::ONE]), Up::Y), None);
    }
}
