//! `fire inspect`: what is in a model, with no GPU.

mod report;
mod text;

use crate::cli::{self, Ineffective};
use crate::model::{DefaultClip, ModelArgs, PoseArgs, Posed};
use crate::terminal;
use crate::triangles::TriangleLimit;
use anyhow::{Context, Result};
use clap::Args;
use fire_core::DrawListArena;
use report::Report;

#[derive(Debug, Args)]
pub struct InspectArgs {
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    pose: PoseArgs,
    /// Print one line of JSON, with every list in full
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    triangles: TriangleLimit,
}

impl InspectArgs {
    pub fn ineffective(&self) -> Vec<Ineffective> {
        let confine = self.model.file.is_none().then_some(cli::CONFINE_WITHOUT_FILE);
        self.pose.ineffective().into_iter().chain(confine).collect()
    }
}

pub fn run(args: &InspectArgs) -> Result<()> {
    let mut posed = Posed::new(&args.model.load()?, &args.pose, DefaultClip::None)?;
    let mut arena = DrawListArena::new();
    let draws = arena.freeze(&mut posed.content);
    // The posed bounds take as long as the vertices that a frame would draw.
    args.triangles.check(&draws).with_context(|| args.model.name())?;
    let report = Report::new(args.model.name(), &posed.instance, &draws);
    if args.json { terminal::print(terminal::json(&report)?) } else { terminal::print(report) }
}
