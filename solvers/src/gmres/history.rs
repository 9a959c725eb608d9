//! The residual after each iteration. Cycles leave their estimates on the device, and many are fetched at once.

use gpu_runtime::{Array, ViewMut};

/// How many estimates the device holds, unless one cycle has more.
const BATCH: usize = 2048;

/// A cycle whose estimates are still on the device, and the true relative residual after it.
struct Pending {
    iterations: usize,
    residual: f64,
}

pub(super) struct History {
    residuals: Vec<f64>,
    pending: Vec<Pending>,
    estimates: Array<f64>,
    used: usize,
}

impl History {
    pub fn new(first_residual: f64) -> History {
        History { residuals: vec![first_residual], pending: Vec::new(), estimates: Array::zeros(BATCH), used: 0 }
    }

    /// Where the next cycle puts the reduction that it expects after each iteration.
    pub fn room_for(&mut self, steps: usize) -> ViewMut<'_, f64> {
        if self.used + steps > self.estimates.len() {
            self.fetch();
        }
        if steps > self.estimates.len() {
            self.estimates = Array::zeros(steps);
        }
        self.estimates.view_mut(self.used..self.used + steps)
    }

    pub fn record_cycle(&mut self, iterations: usize, residual: f64) {
        self.pending.push(Pending { iterations, residual });
        self.used += iterations;
    }

    fn fetch(&mut self) {
        let mut estimates = self.estimates[..std::mem::take(&mut self.used)].iter();
        for Pending { iterations, residual } in self.pending.drain(..) {
            let before = self.residuals[self.residuals.len() - 1];
            // An estimate can promise more than rounding allows.
            self.residuals
                .extend(estimates.by_ref().take(iterations).map(|reduction| residual.max(before * reduction)));
            *self.residuals.last_mut().expect("there is a first") = residual;
        }
    }

    pub fn finish(mut self) -> Vec<f64> {
        self.fetch();
        self.residuals
    }
}
