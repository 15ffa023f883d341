//! The `marsilea` program: one file for each subcommand, and what they share.

mod bench;
mod bench_table;
mod check;
pub mod clover_leaf;
mod compare;
mod compare_times;
mod completions;
mod console;
mod device_options;
mod devices;
mod emit;
mod events;
mod examples;
mod hydro;
mod info;
mod opening;
mod progress;
mod ranks;
mod running;
mod signals;
mod tune;
#[cfg(feature = "viewer")]
mod view;
mod water;

use std::ffi::OsString;
use std::io::ErrorKind;
use std::process::ExitCode;
use std::thread::{self, Scope};

use clap::{Parser, Subcommand};

pub use self::hydro::load as read_deck;
pub use self::water::read as read_study;
pub use crate::provenance::last_commit;
use crate::{Error, provenance};

/// Shocks and floods on any GPU.
#[derive(Parser)]
#[command(name = "marsilea", version, propagate_version = true, after_help = AFTER_HELP)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
Try:
  marsilea hydro circle_walls --image blast.png
  marsilea examples sod > clover.in && marsilea hydro
  marsilea water tsunami --movie tsunami.gif

Exit status:
  0  done
  1  a check failed, or the run broke down
  2  bad input or usage
  3  no suitable device, or too little memory
  130, 143  stopped by SIGINT or SIGTERM";

#[derive(Subcommand)]
enum Command {
    /// Run a CloverLeaf deck, and write its log
    Hydro(hydro::Arguments),
    /// Run a flood or tsunami scenario, and write its fields, gauges and maps
    Water(water::Arguments),
    /// Compare two floods, a flood with what was observed, or the timings of benchmarks
    Compare(compare::Arguments),
    /// Watch and stir a run in a window
    #[cfg(feature = "viewer")]
    View(view::Arguments),
    /// Time the benchmarks, beside the device's copy rate
    Bench(bench::Arguments),
    /// Put a device through the built-in cases with known answers
    Check(check::Arguments),
    /// Search for the fastest launch parameters on this device, and save them
    Tune(tune::Arguments),
    /// List the devices, what each can do, and why a back end is missing
    Devices(devices::Arguments),
    /// Describe a raster or a checkpoint, or a deck or scenario and the memory that it needs
    Info(info::Arguments),
    /// List the built-in decks and scenarios, or print one to edit
    Examples(examples::Arguments),
    /// Write every kernel as CUDA C, PTX, a cubin, SPIR-V, MSL or HLSL; needs no GPU
    Emit(emit::Arguments),
    /// Print a script that makes a shell complete these commands and their options
    Completions(completions::Arguments),
}

/// How a shell reports a program ended by SIGPIPE.
const CLOSED_PIPE: u8 = 141;

/// How a command that ran to its end went.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Done,
    CheckFailed,
    /// By the signal of this number.
    Interrupted(u8),
}

impl Status {
    fn passed_if(passed: bool) -> Self {
        if passed {
            Self::Done
        } else {
            Self::CheckFailed
        }
    }
}

/// Runs the command line, and gives its exit status. `commit` is the one that the program is built from.
pub fn main(commit: Option<[u8; 40]>) -> ExitCode {
    if let Some(commit) = commit {
        _ = provenance::COMMIT.set(String::from_utf8_lossy(&commit).into_owned());
    }
    let program = std::env::current_exe().unwrap_or_else(|_| "marsilea".into());
    main_with(std::env::args_os().collect(), vec![program.into()]).into()
}

/// The same, in a process that is another program, as Python is. The first of the `arguments` is
/// this program's name, and `command` starts another copy of it.
pub fn main_with(arguments: Vec<OsString>, command: Vec<OsString>) -> u8 {
    prepare_process();
    console::tell_of_slow_compiles();
    ranks::once(|| match Arguments::try_parse_from(arguments) {
        Ok(arguments) => thread::scope(|scope| run(arguments, command, scope)),
        Err(refusal) => ranks::explain(&refusal),
    })
}

/// What both programs do first of all.
fn prepare_process() {
    // SAFETY: no other thread has been started.
    unsafe { marsilea_device::shorten_start() };
    signals::survive_file_size_limit();
    keep_to_openmp_threads();
}

/// For the host's own parallel loops, which would otherwise take every processor of a shared node.
fn keep_to_openmp_threads() {
    let processors = std::thread::available_parallelism().ok();
    if let Some(threads) = marsilea_base::host::openmp_threads().min(processors) {
        _ = (rayon::ThreadPoolBuilder::new().num_threads(threads.get())).build_global();
    }
}

fn run<'scope>(
    arguments: Arguments,
    command: Vec<OsString>,
    scope: &'scope Scope<'scope, '_>,
) -> u8 {
    let outcome = match arguments.command {
        Command::Hydro(arguments) => hydro::run(&arguments),
        Command::Water(arguments) => water::run(&arguments, scope),
        Command::Compare(arguments) => compare::run(&arguments),
        #[cfg(feature = "viewer")]
        Command::View(arguments) => view::run(&arguments),
        Command::Bench(arguments) => bench::run(&arguments, command),
        Command::Check(arguments) => check::run(&arguments),
        Command::Tune(arguments) => tune::run(&arguments),
        Command::Devices(arguments) => devices::run(&arguments),
        Command::Info(arguments) => info::run(&arguments),
        Command::Examples(arguments) => examples::run(&arguments),
        Command::Emit(arguments) => emit::run(&arguments),
        Command::Completions(arguments) => completions::run(&arguments),
    };
    match outcome {
        Ok(Status::Done) => 0,
        Ok(Status::CheckFailed) => 1,
        Ok(Status::Interrupted(signal)) => 128 + signal,
        Err(error) => {
            console::tell(format!("error: {error}"));
            exit_status(&error)
        }
    }
}

fn exit_status(error: &Error) -> u8 {
    match error {
        Error::Io { source, .. } if source.kind() == ErrorKind::BrokenPipe => CLOSED_PIPE,
        Error::Breakdown { .. } => 1,
        Error::Input { .. } | Error::Usage(_) | Error::Io { .. } => 2,
        // The rest are the device's.
        _ => 3,
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn the_options_are_consistent() {
        super::Arguments::command().debug_assert();
    }
}
