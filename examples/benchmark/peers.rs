//! Runs the peers.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use crate::cases::{GMRES_ITERATIONS, JACOBI_STEPS, Measurement};

pub enum Peer {
    Sum { len: usize },
    SumFromHost { len: usize },
    Jacobi { side: usize },
    Gmres { side: usize, dimensions: u32, convection: f64 },
    Primes { stop: u64 },
}

impl Peer {
    pub fn name(&self) -> &'static str {
        match self {
            Peer::Sum { .. } | Peer::SumFromHost { .. } => "CUB, through CuPy",
            Peer::Jacobi { .. } => "CUDA C, flag read by host",
            Peer::Gmres { .. } => "CuPy",
            Peer::Primes { .. } => "primesieve, all cores",
        }
    }
}

/// Keeps Python running between cases, since importing CuPy takes seconds.
#[derive(Default)]
pub struct Peers {
    python: Option<Child>,
}

impl Peers {
    /// The error says what is missing.
    pub fn measure(&mut self, peer: &Peer) -> Result<Measurement, String> {
        let request = match *peer {
            Peer::Sum { len } => format!("sum {len}"),
            Peer::SumFromHost { len } => format!("sum_from_host {len}"),
            Peer::Jacobi { side } => format!("jacobi {side} {JACOBI_STEPS}"),
            Peer::Gmres { side, dimensions, convection } => {
                format!("gmres {side} {dimensions} {convection} {GMRES_ITERATIONS}")
            }
            Peer::Primes { stop } => return primesieve(stop).ok_or("primesieve did not run".to_owned()),
        };
        self.cupy(&request).ok_or("CuPy did not run".to_owned())
    }

    fn cupy(&mut self, request: &str) -> Option<Measurement> {
        if self.python.is_none() {
            let mut command = Command::new("python3");
            self.python = command
                .args(["-c", include_str!("cupy_peers.py")])
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
                .ok();
        }
        let (python, mut reply) = (self.python.as_mut()?, String::new());
        writeln!(python.stdin.as_mut()?, "{request}").ok()?;
        BufReader::new(python.stdout.as_mut()?).read_line(&mut reply).ok()?;
        let (seconds, result) = reply.trim().split_once(' ')?;
        Some(Measurement { seconds: seconds.parse().ok()?, result: result.parse().ok()? })
    }
}

/// Its own figure for the time, which leaves out starting the process.
fn primesieve(stop: u64) -> Option<Measurement> {
    let output = Command::new("primesieve").args([&stop.to_string(), "--time", "--no-status"]).output().ok()?;
    let text = String::from_utf8_lossy(&output.stdout);
    let field = |name| text.lines().find_map(|line| line.strip_prefix(name)?.trim().parse().ok());
    Some(Measurement { seconds: field("Seconds:")?, result: field("Primes:")? })
}
