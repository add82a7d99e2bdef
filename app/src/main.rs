//! The `fire` command.

mod benchmark;
mod cli;
mod devices;
mod effect;
mod framing;
mod gpu;
mod inspect;
mod look;
mod model;
mod origin;
mod output;
mod references;
mod render;
mod shapes;
mod smoke;
mod sources;
mod stage;
mod terminal;
mod timings;
mod triangles;
mod values;
mod viewer;
mod warning;
mod window;

use cli::{Cli, Command};
use std::process::ExitCode;
use timings::Timings;

fn main() -> ExitCode {
    let timings = Timings::start();
    let cli = Cli::from_process();
    terminal::start_logging();
    match run(cli, &timings) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::error(&error);
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli, timings: &Timings) -> anyhow::Result<()> {
    let gpu = gpu::Gpu::new(cli.device);
    match &cli.command {
        None => viewer::run(&cli.viewer, &gpu),
        Some(Command::Render(args)) => render::run(args, &gpu, timings),
        Some(Command::Smoke(args)) => smoke::run(args, &gpu),
        Some(Command::Benchmark(args)) => benchmark::run(args, &gpu),
        Some(Command::Inspect(args)) => inspect::run(args),
        Some(Command::Devices) => devices::run(&gpu),
        Some(Command::Completions { shell }) => terminal::print(cli::completions(*shell)),
    }
}
