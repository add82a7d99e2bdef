//! The `fire` command.

mod benchmark;
mod cli;
mod devices;
mod framing;
mod gpu;
mod inspect;
mod look;
mod model;
mod output;
mod render;
mod shapes;
mod smoke;
mod stage;
mod stopwatch;
mod terminal;
mod values;
mod viewer;
mod window;

use cli::{Cli, Command};
use std::process::ExitCode;
use stopwatch::Stopwatch;

fn main() -> ExitCode {
    let clock = Stopwatch::start();
    let cli = Cli::from_process();
    terminal::start_logging();
    match run(cli, clock) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::error(&error);
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli, clock: Stopwatch) -> anyhow::Result<()> {
    let gpu = gpu::Gpu::new(cli.device);
    match &cli.command {
        None => viewer::run(&cli.viewer, &gpu),
        Some(Command::Render(args)) => render::run(args, &gpu, clock),
        Some(Command::Smoke(args)) => smoke::run(args, &gpu),
        Some(Command::Benchmark(args)) => benchmark::run(args, &gpu),
        Some(Command::Inspect(args)) => inspect::run(args),
        Some(Command::Devices) => devices::run(&gpu),
    }
}
