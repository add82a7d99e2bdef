//! The timed loop.

use super::BenchmarkArgs;
use super::statistics::Series;
use super::workload::{EXTENT, Workload};
use crate::stage::{Next, Show, Stage};
use anyhow::{Result, ensure};
use fire_core::backend::{DeviceKind, Extent};
use fire_core::{DrawListArena, DrawMode, FrameReport, Picture, Recording, RendererInfo};
use fire_core::{SceneContent, Workers};
use std::time::{Duration, Instant};

/// A way of turning draws into commands.
#[derive(Clone, Copy)]
pub struct Path {
    pub draw_mode: DrawMode,
    pub recording: Recording,
}

#[derive(Default)]
pub struct Samples {
    /// From mutating the scene to the return of the submission, less the wait for an image.
    pub active: Series,
    /// From the end of one frame to the end of the next.
    pub frame: Series,
    pub phases: Vec<(&'static str, Series)>,
    pub participants: Vec<Series>,
    /// Attempts that were out of date, suboptimal or skipped.
    pub discarded: u32,
}

/// What was measured on one path.
pub struct Run {
    pub path: Path,
    pub samples: Samples,
    pub info: RendererInfo,
    pub extent: Extent,
    pub in_flight: usize,
    pub last_frame: FrameReport,
    pub picture: Picture,
}

/// Measures each path in turn, on one renderer and one scene.
pub struct Session<'a> {
    args: &'a BenchmarkArgs,
    content: SceneContent,
    workload: Box<dyn Workload>,
    arena: DrawListArena,
    paths: Vec<Path>,
    runs: Vec<Run>,
    samples: Samples,
    frame: u32,
    last_end: Option<Instant>,
}

impl<'a> Session<'a> {
    pub fn new(args: &'a BenchmarkArgs, workers: Workers, paths: Vec<Path>) -> Result<Self> {
        let mut content = SceneContent::new();
        let workload = args.workload.build(&mut content, args.count, args.moving)?;
        let (arena, samples) = (DrawListArena::with_workers(workers), Samples::default());
        let runs = Vec::new();
        Ok(Self { args, content, workload, arena, paths, runs, samples, frame: 0, last_end: None })
    }

    /// A run for each path.
    pub fn finish(self) -> Result<Vec<Run>> {
        ensure!(
            self.runs.len() == self.paths.len(),
            "the window was closed before the benchmark ended; leave it open"
        );
        Ok(self.runs)
    }

    fn timed_frame(&mut self, stage: &mut Stage) -> Result<()> {
        let waiting = Instant::now();
        if in_flight(stage) == 1 {
            stage.renderer.wait_idle()?;
        }
        stage.renderer.wait_for_slot(stage.target)?;

        let start = Instant::now();
        self.workload.mutate(&mut self.content, self.frame)?;
        let mutated = Instant::now();
        let draws = self.arena.freeze(&mut self.content);
        let frozen = Instant::now();
        stage.renderer.prepare(&draws)?;
        let drawn = stage.draw(&draws, self.workload.view())?;
        let end = Instant::now();

        let last_end = self.last_end.replace(end).unwrap_or(waiting);
        let (true, Some(submitted)) = (stage.counts(&drawn)?, drawn.submitted_at) else {
            self.samples.discarded += 1;
            return Ok(());
        };
        self.frame += 1;
        if self.frame > self.args.warmup {
            let report = stage.renderer.report(stage.target)?;
            let own = [
                ("gpu_wait", start - waiting),
                ("mutate", mutated - start),
                ("freeze", frozen - mutated),
            ];
            self.samples.active.push(submitted - start - drawn.acquire_wait);
            self.samples.frame.push(end - last_end);
            self.samples.add_phases(own.into_iter().chain(report.phases()));
            self.samples.add_participants(report.participants().iter().map(|p| p.reset + p.record));
        }
        Ok(())
    }

    fn end_run(&mut self, stage: &mut Stage, path: Path) -> Result<()> {
        let draws = self.arena.freeze(&mut self.content);
        self.runs.push(Run {
            path,
            samples: std::mem::take(&mut self.samples),
            info: stage.renderer.info().clone(),
            extent: stage.extent(),
            in_flight: in_flight(stage),
            last_frame: stage.renderer.report(stage.target)?.clone(),
            picture: stage.picture(&draws, self.workload.view(), EXTENT)?,
        });
        (self.frame, self.last_end) = (0, None);
        Ok(())
    }
}

impl Show for Session<'_> {
    fn frame(&mut self, stage: &mut Stage) -> Result<Next> {
        let Some(&path) = self.paths.get(self.runs.len()) else { return Ok(Next::Exit) };
        if self.last_end.is_none() {
            stage.renderer.set_draw_mode(path.draw_mode);
            stage.renderer.set_recording(path.recording)?;
        }
        self.timed_frame(stage)?;
        if self.samples.active.len() == self.args.frames as usize {
            self.end_run(stage, path)?;
        }
        Ok(Next::Now)
    }
}

/// A software device would compete with the timed work for the same cores.
fn in_flight(stage: &Stage) -> usize {
    let info = stage.renderer.info();
    if info.device.kind == DeviceKind::Software { 1 } else { info.frame_slots }
}

impl Samples {
    fn add_phases(&mut self, phases: impl Iterator<Item = (&'static str, Duration)>) {
        for (name, time) in phases {
            match self.phases.iter_mut().find(|(known, _)| *known == name) {
                Some((_, series)) => series.push(time),
                None => self.phases.push_mut((name, Series::default())).1.push(time),
            }
        }
    }

    fn add_participants(&mut self, times: impl Iterator<Item = Duration>) {
        for (index, time) in times.enumerate() {
            if index == self.participants.len() {
                self.participants.push(Series::default());
            }
            self.participants[index].push(time);
        }
    }
}
