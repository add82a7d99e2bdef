//! The shape of the command line. Each command keeps its own flags beside its code.

use crate::benchmark::BenchmarkArgs;
use crate::gpu::DeviceArgs;
use crate::inspect::InspectArgs;
use crate::render::RenderArgs;
use crate::smoke::SmokeArgs;
use crate::viewer::ViewerArgs;
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use clap_complete::Shell;
use std::ffi::OsString;
use std::fmt::Display;

/// Shows, renders and benchmarks glTF models. With no command, opens files and folders in a window.
#[derive(Debug, Parser)]
#[command(name = "fire", version, subcommand_precedence_over_arg = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub viewer: ViewerArgs,
    #[command(flatten)]
    pub device: DeviceArgs,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Draw models to pictures or datasets, with no display
    Render(Box<RenderArgs>),
    /// Run a short scenario that checks the renderer on this device (also --smoke)
    Smoke(SmokeArgs),
    /// Measure the host's time per frame on a scene of N objects (also --benchmark)
    Benchmark(BenchmarkArgs),
    /// List what is in a model, with its posed bounds; needs no GPU
    Inspect(InspectArgs),
    /// List each device, and why it is or is not usable
    Devices,
    /// Print a script that completes fire's commands and flags in a shell
    Completions { shell: Shell },
}

/// A flag that the other arguments leave with no effect, and why. It gets a warning if it was given,
/// and not an error, since scripts pass one set of flags to many runs.
pub type Ineffective = (&'static str, &'static str);

pub const CONFINE_WITHOUT_FILE: Ineffective = ("confine", "the built-in cube reads no file");

impl Cli {
    /// Parses the process's arguments. Exits with 2 on wrong usage, and with 0 after help.
    pub fn from_process() -> Self {
        let mut definition = Self::command();
        let words = with_aliases_resolved(std::env::args_os().collect());
        let matches = definition.try_get_matches_from_mut(words).unwrap_or_else(|e| e.exit());
        // clap's own rule for this would also refuse global flags before a command.
        let misplaced = definition.get_arguments().find(|argument| {
            !argument.is_global_set()
                && matches.ids().any(|id| id == argument.get_id())
                && matches.value_source(argument.get_id().as_str())
                    == Some(ValueSource::CommandLine)
        });
        if let (Some(argument), Some(command)) = (misplaced, matches.subcommand_name()) {
            let message = format!("'{argument}' cannot come before the command '{command}'");
            definition.error(ErrorKind::ArgumentConflict, message).exit();
        }
        let cli = Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        let matches = matches.subcommand().map_or(&matches, |(_, of_command)| of_command);
        for (flag, reason) in cli.ineffective() {
            if matches.value_source(&flag.replace('-', "_")) == Some(ValueSource::CommandLine) {
                crate::terminal::warn(format_args!("--{flag} does nothing, since {reason}"));
            }
        }
        cli
    }

    fn ineffective(&self) -> Vec<Ineffective> {
        let no_device = ["device", "validation"].map(|flag| (flag, "this command uses no device"));
        match &self.command {
            None => self.viewer.ineffective(),
            Some(Command::Render(args)) => args.ineffective(),
            Some(Command::Smoke(args)) => args.ineffective(),
            Some(Command::Benchmark(args)) => args.ineffective(),
            Some(Command::Inspect(args)) => [args.ineffective(), no_device.into()].concat(),
            Some(Command::Completions { .. }) => no_device.into(),
            Some(Command::Devices) => Vec::new(),
        }
    }
}

/// Exits as clap does, for a fault that only the arguments together show.
pub fn wrong_usage(message: impl Display) -> ! {
    let message = crate::terminal::escape(message);
    let text = format!("{message}\n\nFor more information, try '--help'.\n");
    clap::Error::raw(ErrorKind::ArgumentConflict, text).exit()
}

/// The completion script for `shell`.
pub fn completions(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "fire", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

/// Turns `--benchmark N` and `--smoke NAME`, wherever they stand, into the leading command.
fn with_aliases_resolved(mut words: Vec<OsString>) -> Vec<OsString> {
    let flags = words.iter().enumerate().skip(1).take_while(|(_, word)| *word != "--");
    let alias = flags.filter_map(|(at, word)| Some((at, word.to_str()?.strip_prefix("--")?)));
    let mut alias = alias.map(|(at, flag)| (at, flag.splitn(2, '=').collect::<Vec<_>>()));
    if let Some((at, parts)) = alias.find(|(_, parts)| matches!(parts[0], "benchmark" | "smoke")) {
        let mut command: Vec<OsString> = parts.into_iter().map(Into::into).collect();
        words.remove(at);
        let value_follows = words.get(at).is_some_and(|w| !w.as_encoded_bytes().starts_with(b"-"));
        if command.len() == 1 && value_follows {
            command.push(words.remove(at));
        }
        words.splice(1..1, command);
    }
    words
}
