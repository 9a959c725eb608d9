//! Times our functions beside their peers, in one run. Every result is checked.
//!
//! The peers are CuPy, through `python3`, and `primesieve`. One that is not installed is left out.

mod cases;
mod peers;

use std::time::{Duration, Instant};

use clap::Parser;

/// Times gpu-loops beside its peers.
#[derive(Parser)]
struct Arguments {
    /// Run only the cases whose name contains this
    #[arg(default_value = "")]
    filter: String,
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
    let Arguments { filter, alone } = Arguments::parse();
    let backend = gpu_runtime::current_backend()?;
    println!("back end: {backend}; GPU: {}\n", gpu_runtime::installation().device.as_deref().unwrap_or("none"));
    println!("| {:34} | {:>12} | {:28} | {:>12} | {:>8} |", "Work", "Ours, µs", "Peer", "Peer, µs", "Speed-up");
    println!("|{:-<36}|{:->14}|{:-<30}|{:->14}|{:->10}|", "", ":", "", ":", ":");
    let mut peers = peers::Peers::default();
    for case in cases::all().into_iter().filter(|case| case.name.contains(&filter)) {
        let ours = (case.run)();
        let (peer, time, ratio) = match if alone { Err("left out".to_owned()) } else { peers.measure(&case.peer) } {
            Ok(theirs) => {
                let agree = (theirs.result - ours.result).abs() <= case.tolerance * ours.result.abs();
                assert!(agree, "{}: our result is {}, and the peer's {}", case.name, ours.result, theirs.result);
                (
                    case.peer.name().to_owned(),
                    format!("{:.1}", theirs.seconds * 1e6),
                    format!("{:.1}", theirs.seconds / ours.seconds),
                )
            }
            Err(reason) => (format!("({reason})"), String::new(), String::new()),
        };
        println!("| {:34} | {:12.1} | {peer:28} | {time:>12} | {ratio:>8} |", case.name, ours.seconds * 1e6);
    }
    Ok(())
}
