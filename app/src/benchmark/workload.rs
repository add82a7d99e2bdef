//! The scenes that are measured. Other programs draw the same ones, so every number is fixed.

use crate::shapes;
use anyhow::Result;
use clap::ValueEnum;
use fire_core::backend::Extent;
use fire_core::glam::{Quat, Vec3, Vec4, uvec3};
use fire_core::{Background, Camera, Drawable, Material, Mesh, NodeId, Projection};
use fire_core::{SceneContent, Transform, View};
use std::f32::consts::FRAC_PI_4;

pub const EXTENT: Extent = Extent::new(800, 600);

/// A scene, and what happens to it in each frame.
pub trait Workload {
    /// Changes the content for a frame, counted from the first of the warm-up.
    fn mutate(&mut self, content: &mut SceneContent, frame: u32) -> Result<()>;

    /// How the frame is seen. The background is black.
    fn view(&self) -> &View;
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum WorkloadKind {
    /// One mesh and one material
    Cubes,
    /// 1,000 meshes and 100 materials
    Mixed,
}

impl WorkloadKind {
    /// Fills `content` with `count` objects, of which `moving` in every hundred move.
    pub fn build(
        self,
        content: &mut SceneContent,
        count: u32,
        moving: u32,
    ) -> Result<Box<dyn Workload>> {
        Ok(match self {
            Self::Cubes => Box::new(Grid::new(content, count, moving, 1, 1)?),
            Self::Mixed => Box::new(Grid::new(content, count, moving, 1000, 100)?),
        })
    }
}

/// Unlit boxes in a tilted cubic grid, all in view.
struct Grid {
    moving: Vec<NodeId>,
    view: View,
}

impl Grid {
    fn new(
        content: &mut SceneContent,
        count: u32,
        moving_percent: u32,
        mesh_count: u32,
        material_count: u32,
    ) -> Result<Self> {
        let SceneContent { assets, scene, .. } = content;
        let mut meshes = Vec::new();
        for mesh in 0..mesh_count {
            let shrinkage = 0.02 * uvec3(mesh % 10, mesh / 10 % 10, mesh / 100).as_vec3();
            meshes.push(assets.add_mesh(Mesh::new(shapes::cuboid(0.5 - shrinkage))?));
        }
        let materials = (0..material_count)
            .map(|index| shapes::add_chequered(assets, Material::unlit(Vec4::ONE), index))
            .collect::<Result<Vec<_>>>()?;

        let mut side = 1_u32;
        while side.pow(3) < count {
            side += 1;
        }
        let tilt = Quat::from_rotation_x(0.4) * Quat::from_rotation_y(0.6);
        let root = scene.add_node(None, Transform::from_rotation(tilt))?;
        let mut moving = Vec::new();
        for i in 0..count {
            let cell = uvec3(i % side, i / side % side, i / (side * side));
            let place = 4.0 * cell.as_vec3() - 2.0 * (side - 1) as f32;
            let node = scene.add_node(root, Transform::from_translation(place))?;
            let mesh = meshes[(i % mesh_count) as usize];
            let material = materials[((i + i / 100 + i / 1000) % material_count) as usize];
            scene.set_drawables(node, &[Drawable::new(mesh, material)])?;
            if i * moving_percent % 100 < moving_percent {
                moving.push(node);
            }
        }

        let projection = Projection::perspective(FRAC_PI_4, side as f32);
        let camera = Camera::new(Vec3::Z * 10.0 * side as f32, Quat::IDENTITY, projection)?;
        let mut view = View::direct(camera);
        view.background = Background::srgb8([0; 3]);
        Ok(Self { moving, view })
    }
}

impl Workload for Grid {
    fn mutate(&mut self, content: &mut SceneContent, frame: u32) -> Result<()> {
        let axis = Vec3::new(1.0, 2.0, 3.0).normalize();
        let rotation = Quat::from_axis_angle(axis, 0.01 * (frame + 1) as f32);
        for &node in &self.moving {
            content.scene.set_rotation(node, rotation)?;
        }
        Ok(())
    }

    fn view(&self) -> &View {
        &self.view
    }
}
