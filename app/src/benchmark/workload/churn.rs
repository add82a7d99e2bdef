//! A still grid in which scattered objects give way to new ones with other meshes and materials.

use super::Workload;
use super::kit::{Grid, Kit};
use anyhow::Result;
use fire_core::{NodeId, SceneContent, View, Workers};

pub struct Churn {
    kit: Kit,
    grid: Grid,
    /// By cell.
    nodes: Vec<NodeId>,
    view: View,
}

impl Churn {
    pub fn new(content: &mut SceneContent, kit: Kit, count: u32) -> Result<Self> {
        let grid = Grid::new(&mut content.scene, count)?;
        let nodes = grid.fill(&mut content.scene, &kit, count)?;
        Ok(Self { view: kit.view(grid.camera()?), kit, grid, nodes })
    }
}

impl Workload for Churn {
    fn mutate(&mut self, content: &mut SceneContent, frame: u32, _: &Workers) -> Result<()> {
        for cell in (frame % 100..self.nodes.len() as u32).step_by(100) {
            let node = &mut self.nodes[cell as usize];
            content.scene.remove_node(*node)?;
            let looks_like = cell + 7 * (frame / 100 + 1);
            *node = self.kit.add(
                &mut content.scene,
                self.grid.root,
                self.grid.place(cell),
                looks_like,
            )?;
        }
        Ok(())
    }

    fn view(&self) -> &View {
        &self.view
    }
}
