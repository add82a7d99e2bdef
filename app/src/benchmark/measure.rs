//! The timed loop.

use super::BenchmarkArgs;
use super::statistics::Series;
use super::workload::Workload;
use crate::model::load_with;
use crate::stage::{Next, Show, Stage};
use anyhow::{Result, ensure};
use fire_core::backend::DeviceKind;
use fire_core::gltf::Loader;
use fire_core::{DrawListArena, DrawMode, Extent, FrameReport, Picture, Recording, RendererInfo};
use fire_core::{SceneContent, Uploads, View, Workers};
use std::borrow::Cow;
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
    pub gpu_passes: Vec<(&'static str, Series)>,
    pub streamed: Option<Streamed>,
    /// Attempts that were out of date, suboptimal or skipped.
    pub discarded: u32,
}

/// The frames from adding assets until all of them are resident.
pub struct Streamed {
    pub bytes: u64,
    pub started: Instant,
    pub ended: Option<Instant>,
    pub active: Series,
    /// The phases of the frame that was active for longest.
    pub worst_phases: Vec<(&'static str, Series)>,
}

impl Streamed {
    /// The rate that a caller at 60 frames a second would ask for to get 1 GiB a second.
    const UPLOADS: Uploads = Uploads::stream(16 << 20);

    pub fn mib_per_second(&self) -> f64 {
        let seconds = self.ended.map_or(f64::INFINITY, |end| (end - self.started).as_secs_f64());
        self.bytes as f64 / f64::from(1 << 20) / seconds
    }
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
    workers: Workers,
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
        let file = args.model.as_deref().filter(|_| args.workload.shows_model());
        let workload =
            args.workload.build(&mut content, args.scale(), &load_with(&Loader::new(), file)?)?;
        let (arena, samples) = (DrawListArena::with_workers(workers.clone()), Samples::default());
        let runs = Vec::new();
        Ok(Self {
            args,
            content,
            workload,
            workers,
            arena,
            paths,
            runs,
            samples,
            frame: 0,
            last_end: None,
        })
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
        if in_flight(self.args, stage) == 1 {
            stage.renderer.wait_idle()?;
        }
        stage.renderer.wait_for_slot(stage.target)?;

        let start = Instant::now();
        if self.steady_frames_are_done() && self.samples.streamed.is_none() {
            self.workload.add_streamed(&mut self.content)?;
            let (bytes, active) = (self.workload.streamed_bytes(), Series::default());
            self.samples.streamed = Some(Streamed {
                bytes,
                started: start,
                ended: None,
                active,
                worst_phases: Vec::new(),
            });
        }
        self.workload.mutate(&mut self.content, self.frame, &self.workers)?;
        let mutated = Instant::now();
        let draws = self.arena.freeze(&mut self.content);
        let frozen = Instant::now();
        let prepared = stage.renderer.prepare(&draws)?;
        let drawn = stage.draw(&draws, &view(self.args, &*self.workload))?;
        let end = Instant::now();

        let last_end = self.last_end.replace(end).unwrap_or(waiting);
        let (true, Some(submitted)) = (stage.counts(&drawn)?, drawn.submitted_at) else {
            self.samples.discarded += 1;
            return Ok(());
        };
        self.frame += 1;
        let active = submitted - start - drawn.acquire_wait;
        let report = stage.renderer.report(stage.target)?;
        let own = [
            ("gpu_wait", start - waiting),
            ("mutate", mutated - start),
            ("freeze", frozen - mutated),
        ];
        if let Some(streamed) = &mut self.samples.streamed {
            if active.as_secs_f64() * 1e3 > streamed.active.worst() {
                streamed.worst_phases.clear();
                add_named(&mut streamed.worst_phases, own.into_iter().chain(report.phases()));
            }
            streamed.active.push(active);
            streamed.ended = (prepared.waiting == 0).then_some(end);
        } else if self.frame > self.args.warmup {
            self.samples.active.push(active);
            self.samples.frame.push(end - last_end);
            add_named(&mut self.samples.phases, own.into_iter().chain(report.phases()));
            add_named(&mut self.samples.gpu_passes, report.gpu_times());
            self.samples.add_participants(report.participants().iter().map(|p| p.reset + p.record));
        }
        Ok(())
    }

    fn steady_frames_are_done(&self) -> bool {
        self.samples.active.len() == self.args.frames as usize
    }

    fn end_run(&mut self, stage: &mut Stage, path: Path) -> Result<()> {
        let draws = self.arena.freeze(&mut self.content);
        self.runs.push(Run {
            path,
            samples: std::mem::take(&mut self.samples),
            info: stage.renderer.info().clone(),
            extent: stage.extent(),
            in_flight: in_flight(self.args, stage),
            last_frame: stage.renderer.report(stage.target)?.clone(),
            picture: stage.picture(
                &draws,
                &view(self.args, &*self.workload),
                self.args.extent(),
            )?,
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
        // As a program would: once, when its first, complete frame is drawn.
        if self.frame == 1 && self.workload.streamed_bytes() > 0 {
            stage.renderer.set_uploads(Streamed::UPLOADS)?;
        }
        self.timed_frame(stage)?;
        let streamed = self.samples.streamed.as_ref().is_some_and(|s| s.ended.is_some());
        if self.steady_frames_are_done() && (streamed || self.workload.streamed_bytes() == 0) {
            self.end_run(stage, path)?;
        }
        Ok(Next::Now)
    }
}

/// The workload's view, as the flags change it.
fn view<'a>(args: &BenchmarkArgs, workload: &'a dyn Workload) -> Cow<'a, View> {
    let mut view = Cow::Borrowed(workload.view());
    if let Some(error) = args.detail_error {
        view.to_mut().detail_error = error;
    }
    view
}

/// A software device would compete with the timed work for the same cores.
fn in_flight(args: &BenchmarkArgs, stage: &Stage) -> usize {
    let info = stage.renderer.info();
    if info.device.kind == DeviceKind::Software || args.workload.is_whole_frame() {
        1
    } else {
        info.frame_slots
    }
}

fn add_named(
    all: &mut Vec<(&'static str, Series)>,
    times: impl Iterator<Item = (&'static str, Duration)>,
) {
    for (name, time) in times {
        match all.iter_mut().find(|(known, _)| *known == name) {
            Some((_, series)) => series.push(time),
            None => all.push_mut((name, Series::default())).1.push(time),
        }
    }
}

impl Samples {
    fn add_participants(&mut self, times: impl Iterator<Item = Duration>) {
        for (index, time) in times.enumerate() {
            if index == self.participants.len() {
                self.participants.push(Series::default());
            }
            self.participants[index].push(time);
        }
    }
}
