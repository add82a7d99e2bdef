//! The scenes that are measured. Other programs draw some of them too, so every number is fixed.

mod churn;
mod crowd;
mod field;
mod flyover;
mod kit;
mod spinning;
mod stream;

use anyhow::Result;
use clap::ValueEnum;
use fire_core::{Extent, Model, SceneContent, View, Workers};
use kit::{Kit, Look};
use spinning::Spinning;

/// A scene, and what happens to it in each frame.
pub trait Workload {
    /// Changes the content for a frame, counted from the first of the warm-up.
    fn mutate(&mut self, content: &mut SceneContent, frame: u32, workers: &Workers) -> Result<()>;

    /// How the frame is seen. The background is black.
    fn view(&self) -> &View;

    /// The bytes of assets that [`Self::add_streamed`] adds once the steady frames are measured.
    fn streamed_bytes(&self) -> u64 {
        0
    }

    fn add_streamed(&mut self, _: &mut SceneContent) -> Result<()> {
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum WorkloadKind {
    /// One mesh and one material, unlit
    Cubes,
    /// 1,000 meshes and 100 materials, unlit
    Mixed,
    /// `mixed` with the default look: PBR, an environment, a sun with four cascades, and MSAA
    Lit,
    /// `lit` as a hierarchy with three children to a node
    Tree,
    /// A still, lit field under a moving camera that sees about 5% of it
    Flyover,
    /// `lit`, still, with 1% of the objects removed and added in each frame
    Churn,
    /// Lit characters of 30 joints and 1,000 vertices, each at its own time in a clip
    Crowd,
    /// `lit`, then textures and meshes arrive in the background until all are resident
    Stream,
    /// Copies of a model in rows on a floor, seen from a corner
    Field,
    /// `field` with walls, which hide most of it
    City,
    /// A field of spheres, each with a mesh and a material of its own
    Parts,
    /// A field of cubes that were added in a random order, seen from above
    Scattered,
    /// `scattered`, with the cubes added row by row
    Sorted,
    /// A field of cubes, each moved by a call of its own
    Setters,
}

/// How much of a workload there is.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    pub count: u32,
    /// Of every hundred objects, how many turn.
    pub moving: u32,
    pub streamed_mib: u32,
}

impl Scale {
    /// Whether object `i` turns. Those that do are spread evenly.
    fn moves(&self, i: u32) -> bool {
        i * self.moving % 100 < self.moving
    }
}

impl WorkloadKind {
    /// Whether it measures the device too, and so waits for each frame to finish.
    pub fn is_whole_frame(self) -> bool {
        use WorkloadKind::*;
        matches!(self, Field | City | Parts | Scattered | Sorted | Setters)
    }

    pub fn shows_model(self) -> bool {
        matches!(self, Self::Field | Self::City)
    }

    pub fn extent(self) -> Extent {
        if self.is_whole_frame() { Extent::new(1920, 1080) } else { Extent::new(800, 600) }
    }

    /// The percentage of objects that move, where `--moving` has no say.
    pub fn fixed_moving(self) -> Option<u32> {
        match self {
            Self::Flyover | Self::Churn => Some(0),
            Self::Crowd | Self::Setters => Some(100),
            _ => None,
        }
    }

    /// Fills `content`.
    pub fn build(
        self,
        content: &mut SceneContent,
        scale: Scale,
        model: &Model,
    ) -> Result<Box<dyn Workload>> {
        if self.is_whole_frame() {
            return Ok(Box::new(field::Field::new(content, self, scale, model)?));
        }
        let look = match self {
            Self::Cubes | Self::Mixed => Look::Unlit,
            _ => Look::Lit,
        };
        let (meshes, materials) = if matches!(self, Self::Cubes) { (1, 1) } else { (1000, 100) };
        let kit = Kit::new(&mut content.assets, look, meshes, materials)?;
        Ok(match self {
            Self::Tree => Box::new(Spinning::tree(content, &kit, scale)?),
            Self::Flyover => Box::new(flyover::Flyover::new(content, &kit, scale.count)?),
            Self::Churn => Box::new(churn::Churn::new(content, kit, scale.count)?),
            Self::Crowd => Box::new(crowd::Crowd::new(content, &kit, scale.count)?),
            Self::Stream => Box::new(stream::Stream::new(content, kit, scale)?),
            _ => Box::new(Spinning::grid(content, &kit, scale)?),
        })
    }
}
