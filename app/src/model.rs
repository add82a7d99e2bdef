//! The flags that choose, load and pose a model.

use crate::values;
use clap::Args;
use std::path::PathBuf;

/// Which file to load, and how warily.
#[derive(Debug, Args)]
pub struct ModelArgs {
    /// A .gltf or .glb file [default: the built-in cube]
    pub file: Option<PathBuf>,
    /// Treat warnings about the file as errors
    #[arg(long)]
    pub strict: bool,
    /// Refuse any file that lies outside DIR, symbolic links included
    #[arg(long, value_name = "DIR")]
    pub confine: Option<PathBuf>,
}

/// Which clip poses the model, and when.
#[derive(Debug, Args)]
pub struct PoseArgs {
    /// The clip to play; a window plays the first by default, anything else none
    #[arg(long, value_name = "INDEX|NAME|none")]
    pub animation: Option<String>,
    /// The time in the clip
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds)]
    pub time: Option<f32>,
}
