//! Solves a system whose matrix is a function of our own. It is compiled into the solver's kernel.
//!
//! Run it with `--explain` to see its loop there.

use gpu_runtime::{Array, explain, gpu};
use gpu_solvers::Operator;
use gpu_solvers::gmres::{self, Options, Report, Status};

/// One implicit time step of heat that is carried round a ring, through a material that varies.
#[gpu]
struct HeatStep {
    conductivity: Array<f64>,
    wind: f64,
}

#[gpu]
impl Operator for HeatStep {
    fn size(&self) -> usize {
        self.conductivity.len()
    }

    fn apply(&self, u: &[f64], result: &mut [f64]) {
        let n = u.len();
        #[parallel]
        for i in 0..n {
            let (left, right) = (if i == 0 { n - 1 } else { i - 1 }, if i == n - 1 { 0 } else { i + 1 });
            let inflow = (self.conductivity[left] + self.wind) * u[left] + self.conductivity[i] * u[right];
            let outflow = (self.conductivity[left] + self.conductivity[i] + self.wind) * u[i];
            result[i] = u[i] + outflow - inflow;
        }
    }
}

/// Spreads one unit of heat from a single cell.
fn spread(cells: usize) -> (Report, Array<f64>) {
    let step = HeatStep { conductivity: (0..cells).map(|i| 50.0 + 40.0 * (i as f64).sin()).collect(), wind: 5.0 };
    let before: Array<f64> = (0..cells).map(|i| if i == 0 { 1.0 } else { 0.0 }).collect();
    let mut after = Array::zeros(cells);
    let report = gmres::solve(&step, &before, &mut after, &Options::default()).expect("the sizes match");

    assert_eq!(report.status, Status::Converged);
    assert!((after.iter().sum::<f64>() - 1.0).abs() < 1e-6, "heat is conserved");
    assert!(after[3] > after[cells - 3], "more of it has gone downwind");
    (report, after)
}

fn main() {
    if std::env::args().any(|argument| argument == "--explain") {
        return print!("{}", explain(|| spread(100)));
    }
    let (report, after) = spread(100_000);
    report.stages.iter().for_each(|stage| println!("{} iterations of {}", stage.iterations, stage.method));
    println!("{:.4} of the heat has stayed where it was", after[0]);
}

#[test]
fn our_loop_is_in_the_kernel_of_the_cycle() {
    spread(1000);
    let kernels = explain(|| spread(100));
    let cycle = kernels.split("\n\n").find(|kernel| kernel.starts_with("run_cycle: one kernel")).expect("it ran");
    assert!(cycle.contains("own_operator.rs"), "{cycle}");
}
