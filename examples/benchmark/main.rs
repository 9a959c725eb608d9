//! Times our functions beside their peers, in one run. Every result is checked.
//!
//! The peers are CuPy, JAX and SciPy, through `python3`, and `primesieve`. One that is not installed is left out.

mod cases;
mod peers;
mod systems;

use std::time::{Duration, Instant};

use clap::Parser;

/// Times gpu-loops beside its peers.
#[derive(Parser)]
struct Arguments {
    /// Run only the cases whose name contains one of these
    #[arg(default_value = "")]
    filters: Vec<String>,
    /// Leave out the peers
    #[arg(long)]
    alone: bool,
}

/// The median time of `work` in seconds, after a run that warms it up, and its result.
fn median<R>(mut work: impl FnMut() -> R) -> (f64, R) {
    let result = work();
    let (start, mut times) = (Instant::now(), Vec::new());
    while times.len() < 3 || start.elapsed() < Duration::from_millis(200) {
        let run = Instant::now();
        std::hint::black_box(work());
        times.push(run.elapsed().as_secs_f64());
    }
    times.sort_by(f64::total_cmp);
    (times[times.len() / 2], result)
}

fn main() -> Result<(), gpu_runtime::Error> {
    let Arguments { filters, alone } = Arguments::parse();
    let backend = gpu_runtime::current_backend()?;
    println!("back end: {backend}; GPU: {}\n", gpu_runtime::installation().device.as_deref().unwrap_or("none"));
    println!("| {:52} | {:>12} | {:28} | {:>12} | {:>8} |", "Work", "Ours, µs", "Peer", "Peer, µs", "Speed-up");
    println!("|{:-<54}|{:->14}|{:-<30}|{:->14}|{:->10}|", "", ":", "", ":", ":");
    let mut peers = peers::Peers::default();
    let is_wanted = |case: &cases::Case| filters.iter().any(|filter| case.name.contains(filter));
    for case in cases::all(backend == gpu_runtime::Backend::Gpu).into_iter().filter(is_wanted) {
        let ours = (case.run)();
        let beside = |peer: &peers::Peer| match peers.measure(peer) {
            Some(theirs) => {
                let agree = (theirs.result - ours.result).abs() <= case.tolerance * ours.result.abs();
                assert!(agree, "{}: our result is {}, and {}'s {}", case.name, ours.result, peer.name(), theirs.result);
                let (time, ratio) = (theirs.seconds * 1e6, theirs.seconds / ours.seconds);
                [peer.name().to_owned(), format!("{time:.1}"), format!("{ratio:.1}")]
            }
            None => [format!("({} did not run)", peer.name()), String::new(), String::new()],
        };
        let mut rows: Vec<_> = case.peers.iter().filter(|_| !alone).map(beside).collect();
        rows.resize(rows.len().max(1), Default::default());
        for [peer, time, ratio] in rows {
            println!("| {:52} | {:12.1} | {peer:28} | {time:>12} | {ratio:>8} |", case.name, ours.seconds * 1e6);
        }
    }
    Ok(())
}
