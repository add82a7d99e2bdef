//! Loading, drawing and writing, side by side on one device.
//!
//! Each stage hands its work straight to the next and waits until that is free, so the models and
//! pictures in memory are as few as the threads, however long the list.

use super::RenderArgs;
use super::destination::Destination;
use super::inputs::Input;
use super::job::Job;
use super::plan::{Drawing, Plan, Planner};
use super::report::{Outcome, Reporter, Subject};
use super::turns::{Turn, Turns};
use crate::gpu::Gpu;
use crate::look::Look;
use crate::stage::Stage;
use crate::timings::Timings;
use anyhow::{Result, anyhow};
use fire_core::{
    DeviceError, DrawList, DrawListArena, Error, Extent, Picture, RendererConfig, View,
};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

pub struct Run<'a> {
    pub args: &'a RenderArgs,
    pub destination: Destination<'a>,
    pub planner: Planner<'a>,
    pub look: Look,
    pub gpu: &'a Gpu,
    pub timings: &'a Timings,
    pub reporter: Reporter,
}

/// A frame on its way to the disk.
struct Drawn {
    job: Arc<Job>,
    frame: usize,
    picture: Picture,
}

impl Run<'_> {
    /// A model's failure goes to the reporter. An error is one that would fail every other too.
    pub fn all(&self, inputs: Vec<Input>) -> Result<()> {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        // A load is parallel in itself, so few are needed at once.
        let loaders = (cores / 4).clamp(1, 4).min(inputs.len());
        let writers = (cores / 2).clamp(1, 8);
        let inputs = &Mutex::new(inputs.into_iter());
        // Each loader holds a model, and so does the drawing thread.
        let turns = &Turns::new(loaders + 1);
        // A model that needs all the memory must not measure it before the device has taken its own.
        let starting = turns.shared();
        thread::scope(|scope| {
            let (to_device, drawings) = sync_channel(0);
            for to_device in std::iter::repeat_n(to_device, loaders) {
                scope.spawn(move || {
                    let mut loaded = shared(inputs).filter_map(|input| self.load(input, turns));
                    _ = loaded.try_for_each(|drawing| to_device.send(drawing).ok());
                });
            }
            let (to_disk, frames) = sync_channel(1);
            for frames in std::iter::repeat_n(Arc::new(Mutex::new(frames.into_iter())), writers) {
                scope.spawn(move || shared(&frames).for_each(|drawn| self.write(drawn)));
            }
            self.draw_all(drawings.into_iter(), starting, &to_disk)
        })
    }

    /// Returns nothing for a model that is done with, and has been reported.
    fn load(&self, input: Input, turns: &Arc<Turns>) -> Option<Drawing> {
        let (mut subject, found) = match input {
            Input::Model(file) => (Subject::new(file), Ok(())),
            Input::Unusable(path, error) => (Subject::new(Some(path)), Err(error)),
        };
        let files = found.and_then(|()| self.destination.files(subject.file.as_deref()));
        let plan = files.and_then(|files| {
            self.timings.time("read model", || self.planner.plan(&mut subject, files, turns))
        });
        self.reporter.warn(&subject);
        let outcome = match plan {
            Ok(Plan::Draw(drawing)) => return Some(*drawing),
            Ok(Plan::Skip(outputs)) => Outcome::Skipped(outputs),
            Err(error) => Outcome::Failed(error),
        };
        self.reporter.report(&subject, outcome);
        None
    }

    fn draw_all(
        &self,
        drawings: impl Iterator<Item = Drawing>,
        starting: Turn,
        to_disk: &SyncSender<Drawn>,
    ) -> Result<()> {
        let start = || {
            let mut config = RendererConfig::default();
            // They take longer to make than a few pictures save, and outputs should be exact.
            config.levels_of_detail = fire_core::When::Never;
            // Its pipelines take 2 s longer to compile, and save a few milliseconds a picture.
            config.compute_path = fire_core::When::Never;
            self.timings
                .time("start device", || Stage::offscreen(self.gpu, self.args.extent(), config))
        };
        // It starts while the first model loads, and its failure counts only once there is one.
        let mut device = start();
        device.iter().for_each(|stage| self.args.look.check_samples(&stage.renderer.info().device));
        starting.end_with_device(device.as_ref().ok().map(|it| it.renderer.info().device.kind));
        for Drawing { mut posed, bounds, light_exposure, shots, job, turn } in drawings {
            let (mut stage, mut arena) = (device?, DrawListArena::new());
            let mut is_lost = false;
            self.reporter.expect_frames(shots.len());
            for (frame, shot) in shots.into_iter().take_while(|_| !job.has_failed()) {
                posed.seek(shot.seconds);
                let mut view = self.look.view(shot.camera, bounds);
                view.time = shot.seconds;
                view.light_exposure.get_or_insert(light_exposure);
                view.shadows = view.shadows.map(|it| it.fitted(self.args.extent()));
                job.files.series().for_each(|series| series.content.ask(&mut view.outputs));
                let picture = self.draw(&mut stage, &arena.freeze(&mut posed.content), &view);
                self.gpu.check_validation()?;
                is_lost = matches!(picture, Err(Error::Device(DeviceError::DeviceLost)));
                let sent = |picture| _ = to_disk.send(Drawn { job: job.clone(), frame, picture });
                let picture = picture.map_err(|error| self.explain(error)).and_then(|picture| {
                    match stage.renderer.report(stage.target)?.shader_faults() {
                        [] => Ok(picture),
                        [fault, ..] => Err((*fault).into()),
                    }
                });
                job.note(picture.map(sent));
            }
            self.release(job);
            drop((posed, arena));
            // The renderer frees a model's assets when asked, but keeps the tables that it grew.
            device = if is_lost || turn.is_alone || stage.renderer.wait_idle().is_err() {
                drop(stage);
                start()
            } else {
                Ok(stage)
            };
        }
        self.timings.time("stop device", || drop(device));
        self.gpu.check_validation()
    }

    fn draw(&self, stage: &mut Stage, draws: &DrawList<'_>, view: &View) -> Result<Picture, Error> {
        let (renderer, target, timings) = (&mut stage.renderer, stage.target, self.timings);
        if self.args.timings {
            // The device's part of these would count as drawing, unless each is waited for.
            timings
                .time("upload", || renderer.prepare(draws).and_then(|_| renderer.wait_idle()))?;
            timings
                .time("create pipelines", || renderer.begin_frame(target, draws, view).map(drop))?;
            timings.time("filter environment", || renderer.wait_idle())?;
        }
        timings.time("draw and read back", || {
            renderer.draw_frame(target, draws, view)?;
            renderer.read_pixels(target)
        })
    }

    /// Adds the way round a limit of the device, in terms of the flags.
    fn explain(&self, error: Error) -> anyhow::Error {
        let Error::Device(DeviceError::AllocationTooLarge { size, limit, .. }) = error else {
            return error.into();
        };
        let Extent { width, height } = self.args.extent();
        let or_fewer = if self.args.look.is_multisampled() { "--msaa 1, or " } else { "" };
        anyhow!(
            "a picture of {width}x{height} needs {} MiB in one piece, above this device's limit of \
             {} MiB for one allocation; use {or_fewer}a smaller --size",
            size.div_ceil(1 << 20),
            limit >> 20
        )
    }

    fn write(&self, Drawn { job, frame, picture }: Drawn) {
        let quality = self.args.output.quality;
        job.note(self.timings.time("write picture", || job.write_frame(frame, &picture, quality)));
        self.reporter.frame_written();
        self.release(job);
    }

    fn release(&self, job: Arc<Job>) {
        if let Some((subject, outcome)) = Arc::into_inner(job).map(Job::finish) {
            self.reporter.report(&subject, outcome);
        }
    }
}

/// The items that no other thread has taken.
fn shared<T>(source: &Mutex<impl Iterator<Item = T>>) -> impl Iterator<Item = T> {
    std::iter::from_fn(|| source.lock().unwrap_or_else(PoisonError::into_inner).next())
}
