//! Loading, drawing and writing, side by side on one device.
//!
//! Each stage hands its work straight to the next and waits until that is free, so the models and
//! pictures in memory are as few as the threads, however long the list.

use super::RenderArgs;
use super::budget::Budget;
use super::draw::{Order, Painter};
use super::frame::Frame;
use super::inputs::Input;
use super::job::Job;
use super::plan::{Drawing, Planner, Task};
use super::report::{Outcome, Reporter, Subject};
use super::shots::Shot;
use super::turns::{Turn, Turns};
use crate::gpu::Gpu;
use crate::look::Look;
use crate::stage::Stage;
use crate::timings::Timings;
use anyhow::{Result, ensure};
use fire_core::{Background, Bounds, DeviceError, DrawListArena, Error, Extent, RendererConfig};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

pub struct Run<'a> {
    pub args: &'a RenderArgs,
    pub planner: Planner<'a>,
    pub look: Look,
    pub gpu: &'a Gpu,
    pub timings: &'a Timings,
    pub reporter: Reporter,
}

/// A frame on its way to the disk.
struct Drawn {
    job: Arc<Job>,
    number: usize,
    frame: Frame,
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
        let plan = found.and_then(|()| {
            self.timings.time("read model", || self.planner.plan(&mut subject, turns))
        });
        self.reporter.warn(&subject);
        match plan {
            Ok((outcomes, drawing)) => {
                outcomes.release(&self.reporter);
                drawing
            }
            Err(error) => {
                self.reporter.report(&subject, Outcome::Failed(error));
                None
            }
        }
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
            // Each frame sets the size.
            self.timings
                .time("start device", || Stage::offscreen(self.gpu, Extent::new(1, 1), config))
        };
        // It starts while the first model loads, and its failure counts only once there is one.
        let mut device = start();
        device.iter().for_each(|stage| self.args.look.check_samples(&stage.renderer.info().device));
        starting.end_with_device(device.as_ref().ok().map(|it| it.renderer.info().device.kind));
        let budget = Arc::default();
        for Drawing { mut posed, bounds, tasks, turn } in drawings {
            let (mut stage, mut arena) = (device?, DrawListArena::new());
            let mut is_lost = false;
            self.reporter.expect_frames(tasks.iter().map(|task| task.frames.len()).sum());
            for task in tasks {
                let (args, timings) = (self.args, self.timings);
                let mut painter = Painter {
                    args,
                    timings,
                    stage: &mut stage,
                    posed: &mut posed,
                    arena: &mut arena,
                };
                let drawn = self.draw(&mut painter, &task, bounds, &budget, to_disk);
                self.gpu.check_validation()?;
                let cause = drawn.as_ref().err().and_then(|error| error.downcast_ref());
                is_lost |= matches!(cause, Some(Error::Device(DeviceError::DeviceLost)));
                task.job.note(drawn);
                self.release(task.job);
            }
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

    /// `bounds` hold the model in all frames.
    fn draw(
        &self,
        painter: &mut Painter<'_>,
        Task { job, variant, light_exposure, frames }: &Task,
        bounds: Bounds,
        budget: &Arc<Budget>,
        to_disk: &SyncSender<Drawn>,
    ) -> Result<()> {
        if self.args.all_variants {
            painter.posed.content.select_variant(&painter.posed.instance, *variant)?;
        }
        let look = |shot: &Shot| {
            let mut view = self.look.view(shot.camera, bounds);
            view.time = shot.seconds;
            view.light_exposure.get_or_insert(*light_exposure);
            view.shadows = view.shadows.map(|it| it.fitted(shot.extent));
            view
        };
        let view = &|shot: &Shot| {
            let mut view = look(shot);
            job.work.files.series().for_each(|series| series.content.ask(&mut view.outputs));
            view
        };
        let deliver = &mut |number, frame| {
            self.gpu.check_validation()?;
            ensure!(!job.has_failed(), "an earlier frame could not be written");
            _ = to_disk.send(Drawn { job: job.clone(), number, frame });
            Ok(())
        };
        let supersample = self.args.supersample;
        let order = &mut Order { view, supersample, budget: Some(budget), deliver };
        let shots: Vec<_> = frames.iter().map(|&number| (number, job.work.shots[number])).collect();
        match self.args.batched {
            true => painter.batched(&shots, order)?,
            false => painter.singly(&shots, order)?,
        }

        let Some(dataset) = job.dataset() else { return Ok(()) };
        let view = &|shot: &Shot| {
            let mut view = look(shot);
            // Points on an edge must not take the colour of what is behind.
            (view.background, view.ground) = (Background::Transparent, None);
            (view.outputs.depth, view.outputs.normals) = (true, true);
            view
        };
        let mut probes = Vec::new();
        let deliver = &mut |number, frame| {
            probes.push((number, frame));
            Ok(())
        };
        painter.singly(
            &dataset.probes(),
            &mut Order { view, supersample: 1, budget: None, deliver },
        )?;
        job.keep_probes(probes);
        Ok(())
    }

    fn write(&self, Drawn { job, number, frame }: Drawn) {
        job.note(self.timings.time("write picture", || job.write_frame(number, &frame)));
        drop(frame);
        self.reporter.frame_written();
        self.release(job);
    }

    fn release(&self, job: Arc<Job>) {
        if let Some(outcomes) = Arc::into_inner(job).map(Job::finish) {
            outcomes.release(&self.reporter);
        }
    }
}

/// The items that no other thread has taken.
fn shared<T>(source: &Mutex<impl Iterator<Item = T>>) -> impl Iterator<Item = T> {
    std::iter::from_fn(|| source.lock().unwrap_or_else(PoisonError::into_inner).next())
}
