//! From a model's name to the frames that are to be drawn of it. Nothing is written here.

use super::existing::{Existing, Remainder, Tables};
use super::files::Files;
use super::job::Job;
use super::protection::Protection;
use super::record::{self, Origin, Recipe};
use super::report::Subject;
use super::shots::{self, Shot};
use super::turns::{Turn, Turns};
use super::{RenderArgs, ids, transforms};
use crate::look::BuiltIn;
use crate::model::{self, DefaultClip, Posed};
use crate::sources::Sources;
use crate::warning::Warning;
use anyhow::Result;
use fire_core::{Bounds, DrawListArena, ItemKind, Model, Workers};
use serde_json::json;
use std::cell::LazyCell;
use std::path::PathBuf;
use std::sync::Arc;

pub struct Planner<'a> {
    args: &'a RenderArgs,
    protection: Protection,
    /// For the records of sequences.
    look: Origin,
}

pub enum Plan {
    /// These files are finished.
    Skip(Vec<PathBuf>),
    Draw(Box<Drawing>),
}

/// What the drawing thread needs. It goes as soon as the last frame is read back.
pub struct Drawing {
    pub posed: Posed,
    pub bounds: Bounds,
    /// One for all frames.
    pub light_exposure: f32,
    /// The frames to draw, with their numbers.
    pub shots: Vec<(usize, Shot)>,
    pub job: Arc<Job>,
    pub turn: Turn,
}

impl<'a> Planner<'a> {
    pub fn new(
        args: &'a RenderArgs,
        protection: Protection,
        effect: &[std::path::PathBuf],
    ) -> Result<Self> {
        let mut look = args.look.by_flag();
        let file = args.look.environment_file().filter(|_| args.sequence.is_wanted());
        let environment = match args.look.built_in() {
            BuiltIn::Studio => file.map(record::file_digest).transpose()?,
            other => Some(other.name().into()),
        };
        look.insert("--environment".into(), json!(environment));
        // Only if there is one, so that a sequence without stays what earlier releases recorded.
        if !effect.is_empty() {
            let digests = effect.iter().map(|file| record::file_digest(file));
            look.insert("--effect".into(), json!(digests.collect::<Result<Vec<_>>>()?));
        }
        Ok(Self { args, protection, look })
    }

    pub fn plan(&self, subject: &mut Subject, files: Files, turns: &Arc<Turns>) -> Result<Plan> {
        let (args, existing) = (self.args, Existing::read(&files));
        let (skips, extent) = (args.output.skip_existing, args.extent());
        if skips && existing.has_whole_still() {
            return Ok(Plan::Skip(files.all(1)));
        }
        let (turn, model) = match turns.load(&args.loading, subject.file.as_deref()) {
            Ok(loaded) => loaded,
            // A dataset from before there were records outlives its model.
            Err(_) if skips && let Some(frames) = existing.unrecorded_frames(args) => {
                return Ok(Plan::Skip(files.all(frames)));
            }
            Err(error) => return Err(error),
        };
        subject.warnings = Warning::all_of(&model);
        let mut warn =
            |kind, message: &str| subject.warnings.insert(0, Warning::new(kind, message));

        let (mut posed, mut origin) = place(args, &model)?;
        if args.sequence.fps.is_some() && !posed.is_moving() {
            warn("no_motion", "--fps does nothing, since no clip moves the model");
        }
        let (shots, bounds) = shots::plan(&mut posed, args)?;
        if bounds.is_empty() {
            warn("empty_scene", "the scene has nothing to draw");
        }
        let cameras = |path| {
            transforms::json(path, &files, &shots, posed.content.origin(), extent, posed.duration())
        };
        let tables = Tables {
            transforms: files.transforms.as_deref().map(cameras).transpose()?,
            id_table: files.id_table().map(|_| ids::assign(&mut posed)).transpose()?,
        };

        let left = if args.sequence.is_wanted() {
            origin.insert(
                "model".into(),
                json!(record::model_digest(subject.file.as_deref(), &model)?),
            );
            let (look, jpeg_quality) = (&self.look, args.output.quality);
            let recipe = Recipe { model: origin, shots: &shots, extent, look, jpeg_quality };
            existing.remainder(&recipe, &tables, args.camera.leeway(), skips)?
        } else {
            Some(Remainder { frames: vec![0], ..Remainder::default() })
        };
        let outputs = files.all(shots.len());
        let Some(Remainder { frames, clearing, reason }) = left else {
            return Ok(Plan::Skip(outputs));
        };

        // Finding its sources reads the model's file again, which only a file in the way makes necessary.
        let own = LazyCell::new(|| Sources::of_model(subject.file.as_deref(), &model));
        let touched = outputs.iter().chain(&clearing.outdated).chain(clearing.records());
        for path in touched.filter(|path| path.is_file()) {
            own.check_spared(path)?;
            self.protection.check_spared(path)?;
        }
        existing.check_replaceable()?;
        if let Some(reason) = reason {
            warn("redrawn", &format!("the frames that are there are drawn anew, since {reason}"));
        }
        let job = Arc::new(Job::new(subject.clone(), files, shots.len(), tables, clearing));
        let shots = frames.into_iter().map(|frame| (frame, shots[frame])).collect();
        // The shared workers are busy with the model before this one.
        let light_exposure =
            posed.light_exposure(&mut DrawListArena::with_workers(Workers::new(1)));
        Ok(Plan::Draw(Box::new(Drawing { posed, bounds, light_exposure, shots, job, turn })))
    }
}

/// Also returns what was chosen, for the record.
fn place(args: &RenderArgs, model: &Model) -> Result<(Posed, Origin)> {
    let chosen = |kind, flag, wanted: &Option<String>| {
        wanted.as_deref().map(|wanted| model::choose(model, kind, flag, wanted)).transpose()
    };
    let scene = chosen(ItemKind::Scene, "scene", &args.scene)?.unwrap_or(model.default_scene());
    let clip = if args.sequence.fps.is_some() { DefaultClip::First } else { DefaultClip::None };
    let mut posed = Posed::of_scene(model, scene, &args.pose, clip)?;
    let variant = chosen(ItemKind::Variant, "variant", &args.variant)?;
    if variant.is_some() {
        posed.content.select_variant(&posed.instance, variant)?;
    }
    let choices = [
        ("--scene", Some(scene)),
        ("--variant", variant),
        ("--animation", args.pose.clip(model, clip)?),
    ];
    Ok((posed, choices.into_iter().map(|(flag, index)| (flag.into(), json!(index))).collect()))
}
