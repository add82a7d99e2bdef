//! Prints the loader's speed and growth as ratios taken in one run.
//!
//!     cargo run --release -p fire-loader-benchmark -- [FILE...]

use anyhow::{Result, ensure};
use fire_core::glam::{Quat, Vec3};
use fire_core::gltf::Loader;
use fire_core::{
    Channel, Clip, DrawListArena, Interpolation, Player, SceneContent, Transform, Workers,
};
use peak_alloc::PeakAlloc;
use std::hint::black_box;
use std::time::{Duration, Instant};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

fn main() -> Result<()> {
    println!("threads: {}", std::thread::available_parallelism()?);
    std::env::args().skip(1).try_for_each(|file| against_import(&file))?;
    growth("flat", false)?;
    growth("chained", true)?;
    crowd()
}

/// The median milliseconds of each job. The jobs take turns, so drift touches them all alike.
fn medians<const N: usize>(
    rounds: usize,
    mut jobs: [&mut dyn FnMut() -> Result<()>; N],
) -> Result<[f64; N]> {
    let mut times = [const { Vec::new() }; N];
    // The first round warms up.
    for round in 0..=rounds {
        for (job, times) in jobs.iter_mut().zip(&mut times) {
            let start = Instant::now();
            job()?;
            times.extend((round > 0).then(|| start.elapsed()));
        }
    }
    Ok(times.map(|mut times| times.select_nth_unstable(rounds / 2).1.as_secs_f64() * 1e3))
}

fn against_import(file: &str) -> Result<()> {
    let ours = |loader: Loader| Ok(loader.load(file).map(|model| drop(black_box(model)))?);
    let [import, parallel, serial] = medians(
        11,
        [
            &mut || Ok(gltf::import(file).map(|loaded| drop(black_box(loaded)))?),
            &mut || ours(Loader::new()),
            &mut || ours(Loader::new().threads(1)),
        ],
    )?;
    println!("{file}\n  gltf::import      {import:8.1} ms");
    println!("  fire              {parallel:8.1} ms  {:.2}x", parallel / import);
    println!("  fire, one thread  {serial:8.1} ms  {:.2}x", serial / import);
    Ok(())
}

/// `count` named nodes that each draw a triangle.
fn document(count: usize, chained: bool) -> String {
    let nodes = (0..count).map(|index| {
        let has_child = chained && index + 1 < count;
        let children =
            if has_child { format!(r#","children":[{}]"#, index + 1) } else { String::new() };
        format!(r#"{{"name":"n{index}","mesh":0,"translation":[{},0.5,0]{children}}}"#, index % 7)
    });
    let roots = (0..if chained { 1 } else { count }).map(|index| index.to_string());
    format!(
        r#"{{"asset":{{"version":"2.0"}},"nodes":[{}],"scenes":[{{"nodes":[{}]}}],
        "meshes":[{{"primitives":[{{"attributes":{{"POSITION":0}}}}]}}],
        "accessors":[{{"bufferView":0,"componentType":5121,"count":3,"type":"VEC3"}}],
        "bufferViews":[{{"buffer":0,"byteLength":9}}],"buffers":[{{"uri":"a.bin","byteLength":9}}]}}"#,
        nodes.collect::<Vec<_>>().join(","),
        roots.collect::<Vec<_>>().join(","),
    )
}

/// Times load, placement and the first freeze, with the most heap that they held.
fn growth(shape: &str, chained: bool) -> Result<()> {
    const COUNTS: [usize; 2] = [100_000, 1_000_000];
    let run = |count: usize, json: &str, peak: &mut f64| {
        let before = HEAP.current_usage();
        HEAP.reset_peak_usage();
        let triangle = |_: &str| Ok(vec![0, 0, 0, 1, 0, 0, 0, 1, 0]);
        let model = Loader::new().load_bytes(shape, json.as_bytes(), triangle)?;
        let mut content = SceneContent::new();
        content.add_model(&model)?;
        ensure!(
            DrawListArena::new().freeze(&mut content).items().count() == count,
            "nodes are missing"
        );
        *peak = (HEAP.peak_usage() - before) as f64 / f64::from(1 << 20);
        Ok(())
    };
    let [small, large] = COUNTS.map(|count| document(count, chained));
    let (mut small_peak, mut large_peak) = (0.0, 0.0);
    let [small_time, large_time] = medians(
        3,
        [&mut || run(COUNTS[0], &small, &mut small_peak), &mut || {
            run(COUNTS[1], &large, &mut large_peak)
        }],
    )?;
    println!("{shape} nodes\n  100,000    {small_time:8.1} ms  {small_peak:6.1} MiB");
    println!("  1,000,000  {large_time:8.1} ms  {large_peak:6.1} MiB");
    println!("  ratio      {:8.1}x    {:6.1}x", large_time / small_time, large_peak / small_peak);
    Ok(())
}

/// A frame of animation for 1,000 chains of 30 joints, each turning and moving at its own time.
fn crowd() -> Result<()> {
    let times: Vec<f32> = (0..=30).map(|key| key as f32 / 30.0).collect();
    let turns: Vec<Quat> =
        times.iter().map(|time| Quat::from_rotation_z((6.0 * time).sin())).collect();
    let moves: Vec<Vec3> = times.iter().map(|time| Vec3::Y * *time).collect();
    let build = || -> Result<(SceneContent, Vec<Player>)> {
        let (mut content, mut players) = (SceneContent::new(), Vec::new());
        for character in 0..1000 {
            let (mut parent, mut channels) = (None, Vec::new());
            for _ in 0..30 {
                let joint = content.scene.add_node(parent, Transform::IDENTITY)?;
                channels.push(Channel::rotation(joint, Interpolation::Linear, &times, &turns)?);
                channels.push(Channel::translation(joint, Interpolation::Linear, &times, &moves)?);
                parent = Some(joint);
            }
            players.push(Player::new(Clip::new(None, channels)));
            players[character].seek(character as f32 / 1000.0);
        }
        Ok((content, players))
    };
    let frame = |workers: Workers| {
        let (mut content, mut players) = build()?;
        anyhow::Ok(move || {
            content.animate_all(&mut players, Duration::from_millis(16), &workers);
            Ok(())
        })
    };
    let [serial, parallel] =
        medians(101, [&mut frame(Workers::new(1))?, &mut frame(Workers::default())?])?;
    println!("animating 1,000 characters of 30 joints, none sharing a clip");
    println!(
        "  one thread  {serial:8.2} ms\n  all         {parallel:8.2} ms  {:.2}x",
        parallel / serial
    );
    Ok(())
}
