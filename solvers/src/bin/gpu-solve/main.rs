//! The solvers, from the command line.

mod doctor;
mod gmres;
mod number;
mod output;
mod primes;
mod run;
mod watch;

use std::io;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::run::Common;

const NOT_DONE: u8 = 1;
const BAD_INPUT: u8 = 2;

/// Solves on the GPU, or on all cores if there is none.
#[derive(Parser)]
#[command(name = "gpu-solve", version, after_help = "Exit status: 0 done, 1 not converged, 2 bad input.")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Command {
    /// Solve A x = b by restarted GMRES
    Gmres(gmres::Arguments),
    /// Count or list the primes from START to STOP, both included
    Primes(primes::Arguments),
    /// Say whether the GPU can be used, and if not, what is missing
    Doctor,
}

fn main() -> ExitCode {
    let Arguments { command, common } = Arguments::parse();
    let outcome = common.on_backend(|| match &command {
        Command::Gmres(arguments) => gmres::run(arguments, &common),
        Command::Primes(arguments) => primes::run(arguments, &common),
        Command::Doctor => doctor::run(&common),
    });
    match outcome {
        Ok(status) => status,
        // Whoever was reading, such as `head`, has all that it wants.
        Err(error)
            if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("gpu-solve: {error:#}");
            ExitCode::from(BAD_INPUT)
        }
    }
}
