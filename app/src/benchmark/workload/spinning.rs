//! Objects that turn about their own origins.

use super::kit::{Grid, Kit};
use super::{Scale, Workload};
use anyhow::Result;
use fire_core::glam::{Quat, Vec3};
use fire_core::{NodeId, SceneContent, View, Workers};

pub struct Spinning {
    pub grid: Grid,
    moving: Vec<NodeId>,
    view: View,
}

impl Spinning {
    /// Every object is a child of the root.
    pub fn grid(content: &mut SceneContent, kit: &Kit, scale: Scale) -> Result<Self> {
        let grid = Grid::new(&mut content.scene, scale.count)?;
        Self::new(grid, grid.fill(&mut content.scene, kit, scale.count)?, kit, scale)
    }

    /// Object `i` is a child of object `(i - 1) / 3`.
    pub fn tree(content: &mut SceneContent, kit: &Kit, scale: Scale) -> Result<Self> {
        /// The arms shrink so that, however they turn, they add up to less than the view's radius.
        const SHRINK: f32 = 0.8;
        let grid = Grid::new(&mut content.scene, scale.count)?;
        let mut nodes = vec![kit.add(&mut content.scene, grid.root, Vec3::ZERO, 0)?];
        for i in 1..scale.count {
            let depth = (2 * i + 1).ilog(3);
            let length = 3.5 * grid.side as f32 * (1.0 - SHRINK) * SHRINK.powi(depth as i32 - 1);
            let arm = Vec3::AXES[i as usize % 3] * if depth % 2 == 0 { length } else { -length };
            nodes.push(kit.add(&mut content.scene, nodes[(i as usize - 1) / 3], arm, i)?);
        }
        Self::new(grid, nodes, kit, scale)
    }

    fn new(grid: Grid, nodes: Vec<NodeId>, kit: &Kit, scale: Scale) -> Result<Self> {
        let moves = |(i, node): (u32, _)| scale.moves(i).then_some(node);
        let moving = (0..).zip(nodes).filter_map(moves).collect();
        Ok(Self { grid, moving, view: kit.view(grid.camera()?) })
    }
}

impl Workload for Spinning {
    fn mutate(&mut self, content: &mut SceneContent, frame: u32, workers: &Workers) -> Result<()> {
        let axis = Vec3::new(1.0, 2.0, 3.0).normalize();
        let rotation = Quat::from_axis_angle(axis, 0.01 * (frame + 1) as f32);
        // Or the compiler would check the frame's shared rotation only once.
        let turn = |_, transform: &mut fire_core::Transform| {
            transform.rotation = *std::hint::black_box(&rotation)
        };
        Ok(content.scene.update_transforms(&self.moving, workers, turn)?)
    }

    fn view(&self) -> &View {
        &self.view
    }
}
