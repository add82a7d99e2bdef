//! The results, as a table or as JSON.

use super::BenchmarkArgs;
use super::measure::{Path, Run};
use super::statistics::{Bracket, Series, Summary};
use crate::gpu::flag_value;
use fire_core::{DrawMode, Recording, TriangleCounts};
use serde_json::{Map, Value, json};

pub struct Report<'a> {
    args: &'a BenchmarkArgs,
    /// The candidate, alone or between its controls.
    runs: &'a [Run],
    validation: String,
}

const BUILD: &str = if cfg!(debug_assertions) { "debug" } else { "release" };

impl<'a> Report<'a> {
    pub fn new(args: &'a BenchmarkArgs, runs: &'a [Run], validation: String) -> Self {
        Self { args, runs, validation }
    }

    pub fn candidate(&self) -> &'a Run {
        &self.runs[self.runs.len() / 2]
    }

    fn bracket(&self) -> Option<Bracket> {
        let runs: &[Run; 3] = self.runs.try_into().ok()?;
        let [a1, x, a2] = runs.each_ref().map(|run| run.samples.active.summary().median);
        Some(Bracket { a1, x, a2 })
    }

    fn covered_pixels(&self) -> usize {
        self.candidate().picture.rgba8().chunks(4).filter(|pixel| pixel[..3] != [0; 3]).count()
    }

    fn target(&self) -> &'static str {
        if self.args.window { "window" } else { "offscreen" }
    }

    pub fn json(&self) -> Value {
        let (args, run) = (self.args, self.candidate());
        let rounded = |number: f64| (number * 1e4).round() / 1e4;
        let median = |series: &Series| json!(rounded(series.summary().median));
        let medians = |named: &[(&str, Series)]| -> Map<_, _> {
            named.iter().map(|(name, series)| (name.to_string(), median(series))).collect()
        };
        let triangles = run.last_frame.triangles();
        let mut line = json!({
            "peer": "fire",
            "device": run.info.device.name,
            "driver": run.info.device.driver,
            "build": BUILD,
            "validation": self.validation,
            "target": self.target(),
            "workload": flag_value(&args.workload),
            "count": args.count,
            "moving": args.scale().moving,
            "frames": args.frames,
            "warmup": args.warmup,
            "discarded": run.samples.discarded,
            "mode": mode(run.path),
            "threads": run.info.threads,
            "participants": run.samples.participants.len(),
            "draws_per_participant": run.info.draws_per_participant,
            "in_flight": run.in_flight,
            "draw_calls": run.last_frame.draws(),
            "active_ms": median(&run.samples.active),
            "frame_ms": median(&run.samples.frame),
            "peak_rss_mib": peak_rss_mib(),
            "covered_pixels": self.covered_pixels(),
            "visible_objects": run.last_frame.visible_objects(),
            "phases": medians(&run.samples.phases),
            "gpu_passes": medians(&run.samples.gpu_passes),
            "participant_ms": run.samples.participants.iter().map(median).collect::<Value>(),
        });
        line["triangles"] = json!({
            "placed": triangles.placed,
            "outside_view": triangles.outside_view,
            "occluded": triangles.occluded,
            "simplified": triangles.simplified,
            "drawn": triangles.drawn,
            "in_shadow_maps": triangles.in_shadow_maps,
        });
        if let Some(streamed) = &run.samples.streamed {
            line["stream"] = json!({
                "mib": streamed.bytes >> 20,
                "mib_per_s": streamed.mib_per_second().round(),
                "frames": streamed.active.len(),
                "active_ms": median(&streamed.active),
                "worst_phases": medians(&streamed.worst_phases),
                "worst_active_ms": rounded(streamed.active.worst()),
            });
        }
        if let Some(bracket) = self.bracket() {
            line["bracket"] = json!({
                "a1_ms": rounded(bracket.a1),
                "x_ms": rounded(bracket.x),
                "a2_ms": rounded(bracket.a2),
                "ratio": rounded(bracket.ratio()),
                "drift_ms": rounded(bracket.drift()),
                "verdict": bracket.verdict(),
            });
        }
        line
    }

    pub fn table(&self) -> String {
        let samples = &self.candidate().samples;
        let row = |name: &str, series: &Series| {
            let Summary { mean, median, p95 } = series.summary();
            format!("{name:<20}{mean:>10.4}{median:>10.4}{p95:>10.4}")
        };
        let heading = format!("\n{:<20}{:>10}{:>10}{:>10}", "phase (ms)", "mean", "median", "p95");
        let mut lines = self.environment();
        lines.push(heading);
        lines.extend(samples.phases.iter().map(|(name, series)| row(name, series)));
        let participants = samples.participants.iter().enumerate();
        lines.extend(participants.map(|(i, series)| row(&format!("participant {i}"), series)));
        lines.extend([String::new(), row("active", &samples.active), row("frame", &samples.frame)]);
        lines.extend(samples.gpu_passes.iter().map(|(name, s)| row(&format!("gpu {name}"), s)));
        if let Some(streamed) = &samples.streamed {
            let (mib, rate, worst) =
                (streamed.bytes >> 20, streamed.mib_per_second(), streamed.active.worst());
            lines.push(row("active, streaming", &streamed.active));
            lines.push(format!("\n{mib} MiB streamed at {rate:.0} MiB/s; the worst frame was active for {worst:.4} ms"));
        }
        if let Some(bracket @ Bracket { a1, x, a2 }) = self.bracket() {
            let (ratio, drift, verdict) = (bracket.ratio(), bracket.drift(), bracket.verdict());
            let percent = 100.0 * drift / bracket.baseline();
            lines.extend([
                "\nmedian active time, against one participant drawing per object".to_owned(),
                format!("A1 {a1:.4} ms, X {x:.4} ms, A2 {a2:.4} ms"),
                format!("ratio {ratio:.3}, drift {drift:.4} ms ({percent:.1}%): {verdict}"),
            ]);
        }
        lines.join("\n")
    }

    fn environment(&self) -> Vec<String> {
        let BenchmarkArgs { count, workload, frames, warmup, .. } = self.args;
        let moving = self.args.scale().moving;
        let Run { path, samples, info, extent, in_flight, last_frame, .. } = self.candidate();
        let (device, discarded) = (&info.device, samples.discarded);
        let (os, arch) = (std::env::consts::OS, std::env::consts::ARCH);
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let (version, validation) = (env!("CARGO_PKG_VERSION"), &self.validation);
        let (target, width, height) = (self.target(), extent.width, extent.height);
        let (participants, threads) = (samples.participants.len(), info.threads);
        let memory = peak_rss_mib().map_or("unknown".to_owned(), |mib| format!("{mib} MiB"));
        let TriangleCounts {
            placed,
            outside_view,
            occluded,
            simplified,
            drawn,
            in_shadow_maps,
            ..
        } = last_frame.triangles();
        let rows = [
            ("device", format!("{}, {}, {}", device.name, device.driver, device.api)),
            ("host", format!("{os} {arch}, {cores} cores")),
            ("build", format!("fire {version}, {BUILD}, validation {validation}")),
            ("workload", format!("{}, {count} objects, {moving}% moving", flag_value(workload))),
            ("target", format!("{target}, {width}x{height}, {in_flight} in flight")),
            ("recording", format!("{}, {participants} of {threads} threads", mode(*path))),
            ("frames", format!("{frames} after {warmup} of warm-up, {discarded} discarded")),
            ("draw calls", last_frame.draws().to_string()),
            ("visible objects", last_frame.visible_objects().to_string()),
            (
                "triangles",
                format!("{drawn} drawn of {placed}, and {in_shadow_maps} in shadow maps"),
            ),
            (
                "removed",
                format!("{outside_view} out of view, {occluded} occluded, {simplified} simplified"),
            ),
            ("covered pixels", self.covered_pixels().to_string()),
            ("peak memory", memory),
        ];
        rows.into_iter().map(|(name, value)| format!("{name:<16}{value}")).collect()
    }
}

fn mode(path: Path) -> &'static str {
    match path {
        Path { recording: Recording::DirectPrimary, .. } => "direct-primary",
        Path { draw_mode: DrawMode::PerDraw, .. } => "per-draw",
        _ => "batched",
    }
}

/// The most memory that the process has held. Only Linux tells.
fn peak_rss_mib() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(kib.trim_end_matches("kB").trim().parse::<u64>().ok()? / 1024)
}
