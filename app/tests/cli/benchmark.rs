//! What the benchmark draws and reports. Nothing here depends on how long anything takes.

use crate::support::Folder;

const SHORT: &str = "--frames 2 --warmup 1 --json";

#[test]
#[ignore = "needs a Vulkan device"]
fn the_automatic_choice_is_clean_on_either_side_of_its_threshold() {
    let folder = Folder::new();
    let probe = folder.run(&format!("benchmark 1 {SHORT}")).json();
    let threshold = 2 * probe["draws_per_participant"].as_u64().unwrap();
    for (count, participants) in [(threshold - 1, 1), (threshold, 2)] {
        let flags = "--per-draw --threads 4 --window --validation sync";
        let report = folder.run(&format!("benchmark {count} {flags} {SHORT}")).json();
        assert_eq!(report["draw_calls"], count);
        assert_eq!(report["participants"], participants, "{count} draws");
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn every_path_draws_the_same_moving_scene() {
    let folder = Folder::new();
    let picture = |flags: &str, mode: &str| {
        let scene = "benchmark 1500 --workload mixed --moving 30 --png last.png";
        let report = folder.run(&format!("{scene} {SHORT} {flags}")).json();
        assert_eq!(report["mode"], mode);
        folder.picture("last.png")
    };
    let batched = picture("--threads 1", "batched");
    for (flags, mode) in [
        ("--threads 3", "batched"),
        ("--window", "batched"),
        ("--per-draw", "per-draw"),
        ("--recording-threads 2", "per-draw"),
        ("--recording-threads 7 --threads 2", "per-draw"),
        ("--direct-primary", "direct-primary"),
    ] {
        assert!(picture(flags, mode) == batched, "{flags} changes the picture");
    }
}

/// The counts come from a separate program, written straight on Vulkan, that draws these scenes.
#[test]
#[ignore = "needs a Vulkan device"]
fn the_workloads_cover_the_pixels_that_their_definition_gives() {
    let cases = [
        ("1000", 67_697),
        ("1000 --moving 0", 66_341),
        ("3000 --workload mixed --moving 50", 58_085),
    ];
    for (scene, expected) in cases {
        let arguments = format!("benchmark {scene} --frames 20 --warmup 10 --json");
        let covered = Folder::new().run(&arguments).json()["covered_pixels"].as_u64().unwrap();
        assert!(covered.abs_diff(expected) <= expected / 500, "{scene}: {covered}");
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_report_has_its_times_phases_and_memory() {
    let folder = Folder::new();
    let report = folder.run(&format!("--benchmark 100 {SHORT}")).json();
    let number = |value: &serde_json::Value| value.as_f64().unwrap();
    assert!(number(&report["active_ms"]) > 0.0);
    assert!(number(&report["frame_ms"]) > number(&report["active_ms"]));
    assert!(!cfg!(target_os = "linux") || number(&report["peak_rss_mib"]) > 0.0);

    let table = folder.run("benchmark 100 --frames 2 --warmup 0").output();
    let phases = report["phases"].as_object().unwrap();
    assert!(["gpu_wait", "mutate", "freeze", "submit"].iter().all(|p| phases.contains_key(*p)));
    for name in phases.keys().map(String::as_str).chain(["active", "frame"]) {
        let row = table.lines().find_map(|line| line.strip_prefix(&format!("{name} "))).unwrap();
        assert_eq!(row.split_whitespace().flat_map(str::parse::<f64>).count(), 3, "{table}");
    }
    assert!(table.contains(report["device"].as_str().unwrap()), "{table}");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_bracket_reports_the_candidate_against_its_controls() {
    let folder = Folder::new();
    let common = format!("benchmark 500 --recording-threads 3 {SHORT}");
    let (alone, report) = (folder.run(&common).json(), folder.run(&(common + " --bracket")).json());
    assert_eq!(report["participants"], 3);
    assert_eq!(report["covered_pixels"], alone["covered_pixels"]);
    assert_eq!(report["bracket"]["x_ms"], report["active_ms"]);
    let [a1, x, a2, ratio, drift] = ["a1_ms", "x_ms", "a2_ms", "ratio", "drift_ms"]
        .map(|key| report["bracket"][key].as_f64().unwrap());
    assert!((ratio - x / a1.midpoint(a2)).abs() < 0.01 * ratio + 1e-3, "{report}");
    assert!((drift - (a2 - a1).abs()).abs() < 1e-3, "{report}");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_fields_have_their_objects_and_the_order_of_adding_them_changes_no_pixel() {
    let folder = Folder::new();
    let run = |workload: &str| {
        let line =
            format!("benchmark 30 --workload {workload} --size 96x54 --png last.png {SHORT}");
        let report = folder.run(&line).json();
        assert_eq!(report["in_flight"], 1);
        (report["visible_objects"].as_u64().unwrap(), folder.picture("last.png"))
    };
    let [field, city, parts, setters] = ["field", "city", "parts", "setters"].map(run);
    // The floor counts too.
    assert!([field.0, parts.0, setters.0].iter().all(|seen| (25..=31).contains(seen)));
    assert!(field.1 != city.1 && field.1 != parts.1 && field.1 != run("field --moving 50").1);
    assert!(run("scattered") == run("sorted"));
}
