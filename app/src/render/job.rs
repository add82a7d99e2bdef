//! One model's part of a run: what is drawn of it, and what is left to write.

use super::destination::{Files, is_written};
use super::report::{Outcome, Subject};
use super::shots::{self, Shot};
use super::{RenderArgs, ids, transforms};
use crate::model::{self, DefaultClip, Posed};
use crate::output;
use crate::warning::Warning;
use anyhow::{Error, Result};
use fire_core::{Bounds, ItemKind, Model, Picture};
use std::sync::{Arc, OnceLock};

/// What the drawing thread needs. It goes as soon as the last frame is read back.
pub struct Drawing {
    pub posed: Posed,
    pub bounds: Bounds,
    /// The frames to draw, with their numbers.
    pub shots: Vec<(usize, Shot)>,
    pub job: Arc<Job>,
}

/// Shared by the model's frames on their way to the disk. Its last holder finishes it.
pub struct Job {
    subject: Subject,
    pub files: Files,
    frames: usize,
    id_table: Option<Vec<u8>>,
    transforms: Option<Vec<u8>>,
    failure: OnceLock<Error>,
}

/// The number of frames that an earlier run wrote, if it wrote all that this one would. The model
/// need not be loaded to tell.
pub fn finished_frames(args: &RenderArgs, files: &Files) -> Option<usize> {
    let frames = files.transforms.as_deref().map_or(Some(1), transforms::frame_count)?;
    let is_same = args.sequence.turntable.is_none_or(|count| count as usize == frames);
    (is_same && files.all(frames).iter().all(|path| is_written(path))).then_some(frames)
}

impl Drawing {
    pub fn new(
        args: &RenderArgs,
        model: &Model,
        subject: &mut Subject,
        files: Files,
    ) -> Result<Self> {
        let mut posed = place(args, model)?;
        if args.sequence.fps.is_some() && !posed.is_moving() {
            let message = "--fps does nothing, since no clip moves the model";
            subject.warnings.insert(0, Warning::new("no_motion", message));
        }
        let (shots, bounds) =
            shots::plan(&mut posed, (&args.camera, &args.sequence), args.extent())?;
        if bounds.is_empty() {
            subject
                .warnings
                .insert(0, Warning::new("empty_scene", "the scene has nothing to draw"));
        }
        let id_table = files.id_table().map(|_| ids::assign(&mut posed)).transpose()?;
        let (path, frames) = (files.transforms.as_deref(), shots.len());
        files.check_spares(model.files(), frames)?;
        let transforms = path
            .map(|path| transforms::json(path, &files, &shots, args.extent(), posed.duration()));
        let transforms = transforms.transpose()?;

        // Frames of a sequence of another length were seen from other places.
        let resumes = args.output.skip_existing
            && path.and_then(transforms::frame_count).is_none_or(|count| count == frames);
        let is_there = |frame| resumes && files.frame(frame).all(|(_, path)| is_written(&path));
        let shots = shots.into_iter().enumerate().filter(|(frame, _)| !is_there(*frame)).collect();
        let (subject, failure) = (subject.clone(), OnceLock::new());
        let job = Arc::new(Job { subject, files, frames, id_table, transforms, failure });
        Ok(Self { posed, bounds, shots, job })
    }
}

fn place(args: &RenderArgs, model: &Model) -> Result<Posed> {
    let chosen = |kind, flag, wanted: &Option<String>| {
        wanted.as_deref().map(|wanted| model::choose(model, kind, flag, wanted)).transpose()
    };
    let scene = chosen(ItemKind::Scene, "scene", &args.scene)?.unwrap_or(model.default_scene());
    let clip = if args.sequence.fps.is_some() { DefaultClip::First } else { DefaultClip::None };
    let mut posed = Posed::of_scene(model, scene, &args.pose, clip)?;
    if let variant @ Some(_) = chosen(ItemKind::Variant, "variant", &args.variant)? {
        posed.content.select_variant(&posed.instance, variant)?;
    }
    Ok(posed)
}

impl Job {
    /// Keeps the first failure.
    pub fn note(&self, result: Result<()>) {
        if let Err(error) = result {
            _ = self.failure.set(error);
        }
    }

    pub fn has_failed(&self) -> bool {
        self.failure.get().is_some()
    }

    pub fn write_frame(&self, frame: usize, picture: &Picture, jpeg_quality: u8) -> Result<()> {
        self.files.create_folder()?;
        self.files.frame(frame).try_for_each(|(content, path)| {
            output::write(&path, || content.encode(picture, jpeg_quality))
        })
    }

    /// Writes the tables, which come last so that they never speak of frames that are not there.
    pub fn finish(self) -> (Subject, Outcome) {
        let Self { subject, files, frames, id_table, transforms, failure } = self;
        let tables = [files.id_table().zip(id_table), files.transforms.clone().zip(transforms)];
        let written = failure.into_inner().map_or(Ok(()), Err).and_then(|()| {
            let mut tables = tables.into_iter().flatten();
            tables.try_for_each(|(path, json)| {
                output::write(&path, || Ok([&json, &b"\n"[..]].concat()))
            })
        });
        (subject, written.map_or_else(Outcome::Failed, |()| Outcome::Rendered(files.all(frames))))
    }
}
