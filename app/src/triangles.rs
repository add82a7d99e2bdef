//! `--max-triangles`: instances let a file of a few bytes ask for a frame that takes days.

use anyhow::{Result, ensure};
use clap::Args;
use fire_core::DrawList;

#[derive(Clone, Copy, Debug, Args)]
pub struct TriangleLimit {
    /// The most triangles in a frame, instances counted; a line or point counts as one
    #[arg(long, value_name = "N", help_heading = "Limits", default_value_t = 1_000_000_000)]
    max_triangles: u64,
}

impl TriangleLimit {
    /// Reads no vertex, so it should come before anything that does, such as exact bounds.
    pub fn check(self, draws: &DrawList<'_>) -> Result<()> {
        let limit = self.max_triangles;
        let meshes = draws.items().filter_map(|item| draws.assets().mesh(item.drawable.mesh).ok());
        let count = meshes
            .map(|mesh| (mesh.data().corner_count() / mesh.data().topology.corners()) as u64)
            .fold(0, u64::saturating_add);
        ensure!(
            count <= limit,
            "a frame would draw {count} triangles, lines or points, instances counted, above the \
             limit of {limit}; --max-triangles raises it"
        );
        Ok(())
    }
}
