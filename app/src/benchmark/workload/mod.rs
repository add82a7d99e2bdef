//! The scenes that are measured. Other programs draw some of them too, so every number is fixed.

mod churn;
mod crowd;
mod flyover;
mod kit;
mod spinning;
mod stream;

use anyhow::Result;
use clap::ValueEnum;
use fire_core::{Extent, SceneContent, View, Workers};
use kit::{Kit, Look};
use spinning::Spinning;

pub const EXTENT: Extent = Extent::new(800, 600);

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

#[derive(Clone, Copy, Debug, ValueEnum)]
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
}

/// How much of a workload there is.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    pub count: u32,
    /// Of every hundred objects, how many turn.
    pub moving: u32,
    pub streamed_mib: u32,
}

impl WorkloadKind {
    /// The percentage of objects that move, where `--moving` has no say.
    pub fn fixed_moving(self) -> Option<u32> {
        match self {
            Self::Flyover | Self::Churn => Some(0),
            Self::Crowd => Some(100),
            Self::Cubes | Self::Mixed | Self::Lit | Self::Tree | Self::Stream => None,
        }
    }

    /// Fills `content`.
    pub fn build(self, content: &mut SceneContent, scale: Scale) -> Result<Box<dyn Workload>> {
        let look = match self {
            Self::Cubes | Self::Mixed => Look::Unlit,
            _ => Look::Lit,
        };
        let (meshes, materials) = if matches!(self, Self::Cubes) { (1, 1) } else { (1000, 100) };
        let kit = Kit::new(&mut content.assets, look, meshes, materials)?;
        Ok(match self {
            Self::Cubes | Self::Mixed | Self::Lit => {
                Box::new(Spinning::grid(content, &kit, scale)?)
            }
            Self::Tree => Box::new(Spinning::tree(content, &kit, scale)?),
            Self::Flyover => Box::new(flyover::Flyover::new(content, &kit, scale.count)?),
            Self::Churn => Box::new(churn::Churn::new(content, kit, scale.count)?),
            Self::Crowd => Box::new(crowd::Crowd::new(content, &kit, scale.count)?),
            Self::Stream => Box::new(stream::Stream::new(content, kit, scale)?),
        })
    }
}
