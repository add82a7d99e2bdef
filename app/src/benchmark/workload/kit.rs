//! The meshes, materials, grid and camera that the workloads share.

use crate::shapes;
use anyhow::Result;
use fire_core::glam::{Quat, Vec3, Vec4, uvec3};
use fire_core::{Background, Camera, Drawable, Material, MaterialId, Mesh, MeshId, NodeId};
use fire_core::{Projection, RenderAssets, Scene, Transform, View};
use std::f32::consts::FRAC_PI_4;

pub const FOV_Y: f32 = FRAC_PI_4;
pub const SPACING: f32 = 4.0;

#[derive(Clone, Copy)]
pub enum Look {
    Unlit,
    Lit,
}

pub struct Kit {
    look: Look,
    meshes: Vec<MeshId>,
    materials: Vec<MaterialId>,
}

impl Kit {
    pub fn new(assets: &mut RenderAssets, look: Look, meshes: u32, materials: u32) -> Result<Self> {
        let mesh = |mesh: u32| {
            let shrinkage = 0.02 * uvec3(mesh % 10, mesh / 10 % 10, mesh / 100).as_vec3();
            Ok(assets.add_mesh(Mesh::new(shapes::cuboid(0.5 - shrinkage))?))
        };
        let meshes = (0..meshes).map(mesh).collect::<Result<_>>()?;
        let plain = match look {
            Look::Unlit => Material::unlit(Vec4::ONE),
            Look::Lit => Material::new(Vec4::ONE, 0.0, 0.6),
        };
        let materials =
            (0..materials).map(|index| shapes::add_chequered(assets, plain.clone(), index));
        Ok(Self { look, meshes, materials: materials.collect::<Result<_>>()? })
    }

    /// What object `i` draws.
    pub fn drawable(&self, i: u32) -> Drawable {
        let i = i as usize;
        let material = self.materials[(i + i / 100 + i / 1000) % self.materials.len()];
        Drawable::new(self.meshes[i % self.meshes.len()], material)
    }

    /// Adds a node that draws what object `i` does.
    pub fn add(&self, scene: &mut Scene, parent: NodeId, place: Vec3, i: u32) -> Result<NodeId> {
        let node = scene.add_node(parent, Transform::from_translation(place))?;
        scene.set_drawables(node, &[self.drawable(i)])?;
        Ok(node)
    }

    pub fn view(&self, camera: Camera) -> View {
        let mut view = match self.look {
            Look::Unlit => View::direct(camera),
            Look::Lit => View::new(camera),
        };
        view.background = Background::srgb8([0; 3]);
        view
    }
}

/// A tilted cubic grid, all of it in view.
#[derive(Clone, Copy)]
pub struct Grid {
    pub side: u32,
    pub root: NodeId,
}

impl Grid {
    /// An empty grid with room for `count` objects.
    pub fn new(scene: &mut Scene, count: u32) -> Result<Self> {
        let mut side = 1_u32;
        while side.pow(3) < count {
            side += 1;
        }
        let tilt = Quat::from_rotation_x(0.4) * Quat::from_rotation_y(0.6);
        Ok(Self { side, root: scene.add_node(None, Transform::from_rotation(tilt))? })
    }

    pub fn place(&self, i: u32) -> Vec3 {
        let side = self.side;
        let cell = uvec3(i % side, i / side % side, i / (side * side));
        SPACING * cell.as_vec3() - SPACING / 2.0 * (side - 1) as f32
    }

    /// Fills the first `count` cells.
    pub fn fill(&self, scene: &mut Scene, kit: &Kit, count: u32) -> Result<Vec<NodeId>> {
        (0..count).map(|i| kit.add(scene, self.root, self.place(i), i)).collect()
    }

    pub fn camera(&self) -> Result<Camera> {
        let projection = Projection::perspective(FOV_Y, self.side as f32);
        Ok(Camera::new(Vec3::Z * 10.0 * self.side as f32, Quat::IDENTITY, projection)?)
    }
}
