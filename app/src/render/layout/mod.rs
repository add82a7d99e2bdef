//! `--layout`: a sequence in the folders and tables that a training tool expects.

mod colmap;
mod manifest;
mod misreading;
mod nerf;
mod points;

pub use misreading::warnings;
pub use nerf::{least_distance, normalized};

use super::frame::Frame;
use super::shots::{MAX_FRAMES, Shot, Split};
use super::transforms::Listing;
use super::world::World;
use crate::values;
use anyhow::{Result, ensure};
use clap::{Args, ValueEnum, value_parser};
use fire_core::{Background, Extent};
use manifest::Manifest;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::Xxh3;

#[derive(Debug, Args)]
#[command(next_help_heading = "Dataset")]
pub struct LayoutArgs {
    /// The folders and tables of a sequence
    #[arg(long, default_value = "fire", ignore_case = true)]
    pub layout: Layout,
    /// The frames that --layout nerf adds [default: an eighth and a quarter of those for training]
    #[arg(long, value_name = "VAL,TEST", value_parser = values::counts::<MAX_FRAMES>)]
    #[arg(conflicts_with = "cameras")]
    held_out: Option<[u32; 2]>,
    /// The most points in a layout's point cloud
    #[arg(long, value_name = "N", default_value_t = 100_000)]
    #[arg(value_parser = value_parser!(u32).range(1..=1_000_000))]
    pub points: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Layout {
    /// Numbered frames beside transforms.json
    Fire,
    /// images/ and sparse/0, for COLMAP and Gaussian splatting
    Colmap,
    /// NeRF's synthetic splits, with z up and the model in NeRF's volume
    Nerf,
    /// images/ and transforms.json, with depth in millimetres
    Nerfstudio,
}

impl LayoutArgs {
    /// How many frames are drawn besides `train`.
    pub fn held_out(&self, train: usize) -> [(Split, usize); 2] {
        let usual = [train.div_ceil(8), train.div_ceil(4)];
        let [val, test] = self.held_out.map_or(usual, |counts| counts.map(|it| it as usize));
        [(Split::Val, val), (Split::Test, test)]
    }
}

impl Layout {
    /// From the dataset's folder. The point cloud is first, and what readers look for is last.
    pub fn tables(self) -> &'static [&'static str] {
        match self {
            Self::Fire => &[],
            Self::Colmap => &[
                "sparse/0/points3D.ply",
                "transforms.json",
                "sparse/0/points3D.bin",
                "sparse/0/images.bin",
                "sparse/0/cameras.bin",
            ],
            Self::Nerf => &[
                "points3d.ply",
                "transforms_val.json",
                "transforms_test.json",
                "transforms_train.json",
            ],
            Self::Nerfstudio => &["points3d.ply", "transforms.json"],
        }
    }

    /// What its readers put behind a model unless told otherwise.
    pub fn background(self, has_alpha: bool) -> Option<Background> {
        match self {
            Self::Fire => None,
            Self::Nerf | Self::Nerfstudio if has_alpha => Some(Background::Transparent),
            _ => Some(Background::srgb8([0; 3])),
        }
    }

    /// The size that its readers assume. NeRF and D-NeRF can halve no other.
    pub fn size(self) -> Option<Extent> {
        (self == Self::Nerf).then_some(Extent::new(800, 800))
    }

    /// Whether nerfstudio reads it, which takes any depth for millimetres.
    pub fn has_millimetres(self) -> bool {
        matches!(self, Self::Colmap | Self::Nerfstudio)
    }
}

/// Whether fire has written NeRF's splits there, which a `transforms.json` would hide from readers.
pub fn has_splits(folder: &Path) -> bool {
    Manifest::path(folder).is_file() && folder.join(Split::Train.transforms()).is_file()
}

/// The tables of one model in a layout other than fire's. Some need the point cloud, so they are
/// made last.
pub struct Dataset {
    layout: Layout,
    folder: PathBuf,
    shots: Vec<Shot>,
    /// Of each frame's picture.
    names: Vec<String>,
    world: World,
    points: usize,
    transforms: Vec<(String, Vec<u8>)>,
    /// A digest of all that the tables depend on.
    made_from: String,
}

impl Dataset {
    /// `pictures` is their record.
    pub fn new(
        args: &LayoutArgs,
        folder: &Path,
        listing: &Listing<'_>,
        pictures: &Value,
    ) -> Result<Self> {
        let (layout, shots) = (args.layout, listing.shots);
        ensure!(
            shots.iter().all(|shot| shot.lens().is_perspective),
            "the readers of this --layout know no orthographic camera"
        );
        let transforms = match layout {
            Layout::Nerf => nerf::splits(listing, folder)?,
            _ => {
                let mut all = listing.of(&folder.join("transforms.json"), 0..shots.len())?;
                all.ply_file_path = Some(layout.tables()[0]);
                vec![("transforms.json".into(), all.text()?)]
            }
        };
        let mut digest = Xxh3::new();
        digest.update(json!([pictures, args.points]).to_string().as_bytes());
        transforms.iter().for_each(|(_, text)| digest.update(text));
        let name = |frame| {
            let picture = listing.files.picture().frame(frame);
            picture.file_name().unwrap_or_default().to_string_lossy().into()
        };
        Ok(Self {
            layout,
            folder: folder.into(),
            shots: shots.into(),
            names: (0..shots.len()).map(name).collect(),
            world: *listing.world,
            points: args.points as usize,
            transforms,
            made_from: format!("{:032x}", digest.digest128()),
        })
    }

    /// The small views that the point cloud is taken from, with the frames that they copy.
    pub fn probes(&self) -> Vec<(usize, Shot)> {
        points::probes(&self.shots, self.points)
    }

    pub fn manifest(&self) -> PathBuf {
        Manifest::path(&self.folder)
    }

    pub fn is_finished(&self) -> bool {
        Manifest::read(&self.folder).is_finished(self.layout, &self.folder, &self.made_from)
    }

    pub fn check_replaceable(&self) -> Result<()> {
        Manifest::read(&self.folder).check_replaceable(self.layout, &self.folder)
    }

    /// `probes` are what [`Self::probes`] asked for.
    pub fn write(&self, probes: &[(usize, Frame)]) -> Result<()> {
        let cloud = points::cloud(&self.shots, probes, self.points);
        let mut tables = self.transforms.clone();
        tables.push((self.layout.tables()[0].into(), points::ply(&cloud, &self.world)));
        if self.layout == Layout::Colmap {
            tables.extend(colmap::model(&self.shots, &self.names, &cloud, &self.world));
        }
        tables.sort_by_key(|(name, _)| self.layout.tables().iter().position(|it| it == name));
        Manifest::write(self.layout, &self.folder, &self.made_from, tables)
    }
}
