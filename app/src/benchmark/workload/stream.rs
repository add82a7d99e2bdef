//! A turning grid, and tiles with large textures and meshes that arrive while it is drawn.

use super::kit::{Kit, SPACING};
use super::spinning::Spinning;
use super::{Scale, Workload};
use anyhow::Result;
use fire_core::glam::{Vec2, Vec3, Vec4};
use fire_core::{Drawable, Material, Mesh, MeshData, SceneContent, Texture, TextureBinding};
use fire_core::{TextureSlot, Transform, View, Workers};

const TEXTURE_SIDE: u32 = 1024;
const MESH_SIDE: u32 = 155;

pub struct Stream {
    spinning: Spinning,
    /// Decoded already, so that only the upload is measured.
    tiles: Vec<(Mesh, Texture)>,
    bytes: u64,
}

impl Stream {
    pub fn new(content: &mut SceneContent, kit: Kit, scale: Scale) -> Result<Self> {
        let (mut tiles, mut bytes) = (Vec::new(), 0);
        while bytes < u64::from(scale.streamed_mib) << 20 {
            let seed = tiles.len() as u32;
            let (data, texels) = (sheet(seed), texels(seed));
            let vertices = size_of_val(&data.positions[..]) + size_of_val(&data.uv_sets[0][..]);
            bytes += (vertices + size_of_val(&data.indices[..]) + texels.len()) as u64;
            tiles
                .push((Mesh::new(data)?, Texture::from_rgba8(TEXTURE_SIDE, TEXTURE_SIDE, texels)?));
        }
        Ok(Self { spinning: Spinning::grid(content, &kit, scale)?, tiles, bytes })
    }
}

/// A rippled square of side 2.
fn sheet(seed: u32) -> MeshData {
    let uv =
        |at: u32| Vec2::new((at % MESH_SIDE) as f32, (at / MESH_SIDE) as f32) / MESH_SIDE as f32;
    let uvs: Vec<_> = (0..MESH_SIDE * MESH_SIDE).map(uv).collect();
    let position = |uv: &Vec2| (2.0 * uv - 1.0).extend(0.1 * (9.0 * uv.x + seed as f32).sin());
    let cells = (0..MESH_SIDE * (MESH_SIDE - 1)).filter(|at| at % MESH_SIDE < MESH_SIDE - 1);
    let corners = [0, 1, MESH_SIDE + 1, 0, MESH_SIDE + 1, MESH_SIDE];
    let indices = cells.flat_map(|at| corners.map(|corner| at + corner));
    let mut data = MeshData::new(uvs.iter().map(position).collect(), indices.collect());
    data.uv_sets = vec![uvs];
    data
}

fn texels(seed: u32) -> Vec<u8> {
    let texel = |at: u32| [(at / 4) as u8, (at / TEXTURE_SIDE / 4) as u8, (37 * seed) as u8, 255];
    (0..TEXTURE_SIDE * TEXTURE_SIDE).map(texel).collect::<Vec<_>>().into_flattened()
}

impl Workload for Stream {
    fn mutate(&mut self, content: &mut SceneContent, frame: u32, workers: &Workers) -> Result<()> {
        self.spinning.mutate(content, frame, workers)
    }

    fn view(&self) -> &View {
        self.spinning.view()
    }

    fn streamed_bytes(&self) -> u64 {
        self.bytes
    }

    fn add_streamed(&mut self, content: &mut SceneContent) -> Result<()> {
        let (SceneContent { assets, scene, .. }, grid) = (content, self.spinning.grid);
        for (i, (mesh, texture)) in (0..).zip(&self.tiles) {
            let mut material = Material::new(Vec4::ONE, 0.0, 0.6);
            let binding = TextureBinding::new(assets.add_texture(texture.clone()));
            material.set_texture(TextureSlot::BaseColor, Some(binding));
            let drawable =
                Drawable::new(assets.add_mesh(mesh.clone()), assets.add_material(material)?);
            // On the side of the grid that faces the camera.
            let place = grid.place(i % grid.side.pow(2)) + Vec3::Z * SPACING * grid.side as f32;
            let node = scene.add_node(grid.root, Transform::from_translation(place))?;
            scene.set_drawables(node, &[drawable])?;
        }
        Ok(())
    }
}
