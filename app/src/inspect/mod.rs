//! `fire inspect`: what is in a model, with no GPU.

mod report;
mod text;

use crate::model::{DefaultClip, ModelArgs, PoseArgs, Posed};
use crate::terminal;
use anyhow::Result;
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
}

pub fn run(args: &InspectArgs) -> Result<()> {
    let mut posed = Posed::new(&args.model.load()?, &args.pose, DefaultClip::None)?;
    let mut arena = DrawListArena::new();
    let report = Report::new(args.model.name(), &posed.instance, &arena.freeze(&mut posed.content));
    if args.json {
        terminal::print(serde_json::to_string(&report)?)
    } else {
        terminal::print(report)
    }
}
