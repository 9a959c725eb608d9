//! Chooses the method of each cycle, from how the last one went. It looks at no clock, so a solve repeats exactly.
//!
//! The cheapest method comes first. While the end is not in sight, the next is tried: a polynomial of rising degree, which
//! needs no set-up on the host; then ILU with rising fill; then longer cycles. Factors that are no help give way to the
//! polynomial again, and that to long cycles with no preconditioner.

use super::{Inverse, Method, Options, Precision, Preconditioner};

const FIRST_RESTART: usize = 30;
const LONGEST_RESTART: usize = 2048;
/// Cycles grow no longer than lets the basis have this many elements.
const LARGEST_BASIS: usize = 1 << 29;

const FEWEST_TERMS: usize = 8;
pub(super) const MOST_TERMS: usize = 32;

/// Each fill, with the most entries that its factors may be allowed. An entry takes longer to find as the fill grows.
const FILLS: [(usize, usize); 6] =
    [(3, usize::MAX), (10, 1 << 28), (30, 1 << 28), (100, 1 << 26), (300, 1 << 25), (1000, 1 << 25)];
/// Beyond this, factors are nearly complete, and cost more than a fair trial of the last ones.
const MODEST_FILL: usize = 30;
/// The restart length of such a trial.
const FAIR_RESTART: usize = 120;

/// Fewer rows than this fit in the cache either way, so single precision gains nothing.
const ROWS_FOR_SINGLE: usize = 1 << 15;

/// With no more cycles to go than this, no change pays.
const NEARLY_THERE: f64 = 4.0;
/// With no more than this, more of the same does not: terms, fill or length.
const IN_SIGHT: f64 = 20.0;
const FAR_OFF: f64 = 80.0;

/// A cycle that gains less than this has all but stalled.
const STALLED: f64 = 1e-3;

pub(super) struct Problem {
    pub rows: usize,
    /// If its entries are known.
    pub nonzeros: Option<usize>,
    /// Of its type of number.
    pub epsilon: f64,
    pub is_on_gpu: bool,
    /// Among MPI ranks, which have no polynomial and no cycles in single precision.
    pub is_split: bool,
}

/// How a cycle went. The residuals are relative, and `after` is never above `before`.
pub(super) struct Cycle {
    pub before: f64,
    pub expected: f64,
    pub after: f64,
    pub iterations: usize,
}

pub(super) struct Strategy {
    pub method: Method,
    problem: Problem,
    /// The relative residual to reach.
    tolerance: f64,
    longest_restart: usize,
    may_add_terms: bool,
    /// Whether it may change from one kind of preconditioner to another.
    may_switch: bool,
    /// What to go back to from ILU, unless it has been gone back to.
    before_ilu: Option<Inverse>,
    /// With the matrix, so far.
    products: usize,
}

impl Strategy {
    /// `inverse` is the first to use.
    pub fn new(problem: Problem, tolerance: f64, options: &Options, inverse: Inverse) -> Strategy {
        let asked = if inverse == Inverse::Given { Preconditioner::None } else { options.preconditioner };
        let most = problem.rows.min(options.max_iterations).max(1);
        let affordable = (LARGEST_BASIS / problem.rows.max(1)).clamp(FIRST_RESTART, LONGEST_RESTART);
        let wants_single = match options.precision {
            Precision::Auto => problem.rows >= ROWS_FOR_SINGLE,
            precision => precision == Precision::Mixed,
        };
        let can_round =
            !problem.is_split && problem.nonzeros.is_some() && matches!(inverse, Inverse::None | Inverse::Jacobi);
        Strategy {
            method: Method {
                restart: options.restart.unwrap_or(FIRST_RESTART).min(most),
                is_single: wants_single && can_round || problem.epsilon > f64::EPSILON,
                inverse,
                terms: if asked == Preconditioner::Polynomial { FEWEST_TERMS } else { 0 },
            },
            longest_restart: options.restart.unwrap_or(affordable).min(most),
            may_add_terms: !problem.is_split && matches!(asked, Preconditioner::Auto | Preconditioner::Polynomial),
            may_switch: asked == Preconditioner::Auto,
            before_ilu: Some(inverse),
            products: 0,
            problem,
            tolerance,
        }
    }

    pub fn first_ilu() -> Inverse {
        Inverse::Ilu(FILLS[0].0)
    }

    /// Whether the cycles are in less than the system's own precision.
    pub fn is_rounding(&self) -> bool {
        self.method.is_single && self.problem.epsilon == f64::EPSILON
    }

    /// The polynomial has no more terms that help.
    pub fn limit_terms(&mut self, terms: usize) {
        self.may_add_terms &= terms == self.method.terms;
        self.method.terms = terms;
    }

    /// There was no memory for the method. Returns whether there is one that needs less.
    pub fn economise(&mut self, last_that_ran: Method) -> bool {
        let is_longer = self.method.restart > last_that_ran.restart;
        (self.method.restart, self.longest_restart) = (last_that_ran.restart, last_that_ran.restart);
        is_longer
    }

    /// Chooses the next cycle's method.
    pub fn observe(&mut self, cycle: &Cycle) {
        let (gained, promised) = ((cycle.before / cycle.after).ln(), (cycle.before / cycle.expected).ln());
        let products = cycle.iterations * self.method.terms.max(1);
        self.products += products;
        let kept_promise = gained > promised / 2.0;
        let goal = self.tolerance.max(100.0 * self.problem.epsilon);
        let cycles_left = if cycle.after <= goal { 0.0 } else { (cycle.after / goal).ln() / gained };
        // With no factors to blame, a broken promise at a small residual is the limit of the arithmetic.
        let is_at_limit =
            !kept_promise && promised > 1.0 && cycle.after < self.problem.epsilon.sqrt() && self.fill().is_none();

        if self.is_rounding() && !kept_promise {
            self.method.is_single = false;
        } else if cycles_left > NEARLY_THERE && !is_at_limit {
            self.escalate(gained < STALLED, cycles_left, cycles_left * products as f64);
        }
    }

    fn escalate(&mut self, has_stalled: bool, cycles_left: f64, products_left: f64) {
        let Method { restart, terms, .. } = self.method;
        let way_back = self.before_ilu.filter(|_| self.may_switch);
        let may_factor = way_back.is_some() && self.fill().is_none() && self.problem.nonzeros.is_some();
        let had_fair_trial = self.fill().is_some() && restart >= FAIR_RESTART.min(self.longest_restart);
        if self.may_add_terms && terms < MOST_TERMS && (terms == 0 || cycles_left > IN_SIGHT && !has_stalled) {
            // The further the end, the higher the degree that pays.
            let steps = [IN_SIGHT, FAR_OFF].into_iter().filter(|&bound| cycles_left > bound).count();
            self.method.terms = (FEWEST_TERMS * (1 + steps)).max(2 * terms).min(MOST_TERMS);
        } else if may_factor && products_left + self.products as f64 / 2.0 > self.cost_of_factoring() {
            self.method.is_single &= !self.is_rounding();
            (self.method.inverse, self.method.terms, self.may_add_terms) = (Strategy::first_ilu(), 0, false);
        } else if cycles_left <= IN_SIGHT {
        } else if let Some(fill) = self.more_fill().filter(|&fill| fill <= MODEST_FILL || had_fair_trial) {
            self.method.inverse = Inverse::Ilu(fill);
        } else if let Some(inverse) = way_back.filter(|_| had_fair_trial && has_stalled) {
            let terms = if self.problem.is_split { 0 } else { MOST_TERMS };
            (self.method.inverse, self.method.terms, self.before_ilu) = (inverse, terms, None);
        } else if restart < self.longest_restart {
            self.method.restart = self.longest_restart.min(2 * restart);
        } else if self.may_switch && has_stalled {
            (self.method.inverse, self.method.terms) = (Inverse::None, 0);
            (self.may_switch, self.may_add_terms) = (false, false);
        }
    }

    fn fill(&self) -> Option<usize> {
        if let Inverse::Ilu(fill) = self.method.inverse { Some(fill) } else { None }
    }

    fn more_fill(&self) -> Option<usize> {
        let (fill, nonzeros) = (self.fill()?, self.problem.nonzeros?);
        FILLS.into_iter().find_map(|(more, most)| (more > fill && more * nonzeros <= most).then_some(more))
    }

    /// Roughly, in products with the matrix. It is one core's work, and the larger the matrix the less ILU achieves.
    fn cost_of_factoring(&self) -> f64 {
        (if self.problem.is_on_gpu { 50.0 } else { 10.0 }) * (50.0 + (self.problem.rows as f64).sqrt())
    }
}
