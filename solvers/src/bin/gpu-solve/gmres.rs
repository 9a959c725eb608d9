//! `gpu-solve gmres`.

use std::io::BufWriter;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use clap::{ArgGroup, Args};
use gpu_runtime::{Array, current_backend};
use gpu_solvers::gmres::{self, Options, Status};
use gpu_solvers::problems::{self, Problem};
use gpu_solvers::{Csr, Operator, matrix_market};
use serde_json::json;
use tempfile::NamedTempFile;

use crate::number;
use crate::run::{Common, time_taken};

/// A file may claim this many rows without the entries to fill them. More would cost memory for a matrix that must be singular.
const MOST_ROWS_ON_TRUST: usize = 1 << 20;

#[derive(Args)]
#[command(group(ArgGroup::new("system").required(true)), allow_negative_numbers = true)]
pub struct Arguments {
    /// A square matrix in a Matrix Market file, which may be gzipped
    #[arg(value_name = "A.mtx[.gz]", group = "system")]
    file: Option<PathBuf>,
    /// A model problem instead: poisson1d:N, poisson2d:N or convection3d:N
    #[arg(long, value_name = "NAME:N", group = "system")]
    problem: Option<String>,
    /// The right-hand side: a file, or `ones` [default: the problem's own, or A·1 for a file]
    #[arg(long, value_name = "B.mtx|ones")]
    rhs: Option<PathBuf>,
    /// Write the solution here, converged or not
    #[arg(long, value_name = "X.mtx")]
    out: Option<PathBuf>,
    /// Stop when ‖b − A x‖ ≤ RTOL ‖b‖
    #[arg(long, default_value = "1e-8")]
    rtol: f64,
    /// The iterations in a cycle, up to 1000
    #[arg(long, value_name = "M", default_value_t = Options::default().restart)]
    restart: usize,
    /// Give up after this many iterations
    #[arg(long, value_name = "K", value_parser = number::parse, default_value_t = Options::default().max_iterations as u64)]
    max_iters: u64,
    /// The preconditioner: `auto` uses none
    #[arg(long, default_value = "auto", value_parser = ["auto", "none"], ignore_case = true)]
    precond: String,
    /// The precision: `auto` uses f64
    #[arg(long, default_value = "auto", value_parser = ["auto", "f64"], ignore_case = true)]
    precision: String,
}

pub fn run(arguments: &Arguments, common: &Common) -> anyhow::Result<ExitCode> {
    current_backend()?;
    let sparse =
        |problem: Problem<Csr>, rhs_name| solve(problem.matrix.nonzeros(), problem, rhs_name, arguments, common);
    if let Some(path) = &arguments.file {
        return sparse(read_system(path)?, "A·1");
    }
    let given = arguments.problem.as_deref().expect("clap asks for a file or a problem").to_lowercase();
    let (name, size) =
        given.split_once(':').with_context(|| format!("the problem `{given}` needs a size, as in `poisson2d:100`"))?;
    let n = number::parse(size)
        .ok()
        .filter(|&n| n > 0)
        .with_context(|| format!("the size in `{given}` must be a whole number above 0"))? as usize;
    match name {
        "poisson1d" => solve(n.saturating_mul(n), problems::poisson1d(n)?, "f", arguments, common),
        "poisson2d" => sparse(problems::poisson2d(n)?, "f"),
        "convection3d" => sparse(problems::convection_diffusion(n, 3, 0.1)?, "1"),
        _ => bail!("there is no problem called `{name}`: choose poisson1d, poisson2d or convection3d"),
    }
}

/// The system whose solution is all ones.
fn read_system(path: &Path) -> anyhow::Result<Problem<Csr>> {
    let (matrix_market::Matrix { rows, columns, entries }, file) = (matrix_market::read(path)?, path.display());
    ensure!(rows == columns, "{file}: the matrix is {rows} by {columns}, and must be square");
    ensure!(
        rows <= entries.len().max(MOST_ROWS_ON_TRUST),
        "{file}: the matrix has {rows} rows but only {} entries, so it is singular",
        entries.len()
    );
    let rhs = row_sums(rows, &entries);
    Ok(Problem {
        matrix: Csr::from_entries(rows, entries).with_context(|| file.to_string())?,
        rhs,
        exact: Some(vec![1.0; rows]),
    })
}

fn read_vector(path: &Path, len: usize) -> anyhow::Result<Array<f64>> {
    let matrix_market::Matrix { rows, columns, entries } = matrix_market::read(path)?;
    ensure!(
        [(len, 1), (1, len)].contains(&(rows, columns)),
        "{}: the right-hand side is {rows} by {columns}, and must be {len} by 1",
        path.display()
    );
    Ok(row_sums(len, &entries.into_iter().map(|(row, column, value)| (row + column, 0, value)).collect::<Vec<_>>()))
}

fn row_sums(rows: usize, entries: &[(u32, u32, f64)]) -> Array<f64> {
    let mut sums = vec![0.0; rows];
    entries.iter().for_each(|&(row, _, value)| sums[row as usize] += value);
    sums.into()
}

fn solve(
    nonzeros: usize,
    problem: Problem<impl Operator>,
    rhs_name: &str,
    arguments: &Arguments,
    common: &Common,
) -> anyhow::Result<ExitCode> {
    let (Problem { matrix, rhs, exact }, restart) = (problem, arguments.restart);
    let rows = matrix.size();
    let (rhs, rhs_name, exact) = match &arguments.rhs {
        None => (rhs, rhs_name.to_owned(), exact),
        Some(ones) if ones.as_os_str().eq_ignore_ascii_case("ones") => (vec![1.0; rows].into(), "1".to_owned(), None),
        Some(path) => (read_vector(path, rows)?, path.display().to_string(), None),
    };
    // Made now, so that a bad path costs no solve.
    let output = arguments.out.as_deref().map(Output::create).transpose()?;

    let from_zero = |max_iterations| {
        let mut x = Array::zeros(rows);
        Ok((gmres::solve(&matrix, &rhs, &mut x, &Options { rtol: arguments.rtol, restart, max_iterations })?, x))
    };
    // Compiles the kernels and uploads the system, so that the time is that of solving.
    from_zero(0)?;
    let ((report, x), seconds) = common.time(|| from_zero(arguments.max_iters as usize))?;
    output.map(|output| output.finish(&x)).transpose()?;

    let (status, advice) = match report.status {
        Status::Converged => ("converged", ""),
        Status::IterationLimit => ("iteration_limit", "; try a larger --max-iters or --restart"),
        Status::Breakdown => ("breakdown", "; the matrix is singular, or nearly so"),
        _ => ("stagnated", "; try a larger --restart or --rtol"),
    };
    let (iterations, residual) = (report.iterations, report.relative_residual);
    let mut fields = json!({ "status": status, "rows": rows, "nonzeros": nonzeros, "rhs": rhs_name, "iterations": iterations, "relative_residual": residual });
    let mut text = format!(
        "{rows} rows, {nonzeros} nonzeros, b = {rhs_name}; GMRES({restart}) in f64, with no preconditioner\n\
         {} after {iterations} iterations, in {}{advice}\nrelative residual {residual:.3e}",
        status.replace('_', " "),
        time_taken(seconds, current_backend()?),
    );
    if let Some(exact) = exact {
        let error = x.iter().zip(exact).map(|(found, exact)| (found - exact).abs()).fold(0.0, f64::max);
        fields["max_error"] = error.into();
        text += &format!(", largest error {error:.3e}");
    }
    common.report(fields, text, seconds)?;
    Ok(if report.status == Status::Converged { ExitCode::SUCCESS } else { ExitCode::from(crate::NOT_DONE) })
}

/// A file that takes its name only once it is whole, so that a failure leaves any old one as it was.
struct Output<'a> {
    path: &'a Path,
    draft: NamedTempFile,
}

impl<'a> Output<'a> {
    fn create(path: &'a Path) -> anyhow::Result<Output<'a>> {
        ensure!(!path.exists() || path.is_file(), "cannot write {}: it is not a regular file", path.display());
        // `File::create` gives it the permissions of any new file, where a temporary one would be private.
        let draft =
            tempfile::Builder::new().make_in(path.parent().unwrap_or(path), |draft| std::fs::File::create_new(draft));
        Ok(Output { path, draft: draft.with_context(|| format!("cannot write {}", path.display()))? })
    }

    fn finish(self, x: &[f64]) -> anyhow::Result<()> {
        let write = || {
            matrix_market::write_vector(BufWriter::new(self.draft.as_file()), x)?;
            self.draft.as_file().sync_all()?;
            self.draft.persist(self.path).map(drop).map_err(|failure| failure.error)
        };
        write().with_context(|| format!("cannot write {}", self.path.display()))
    }
}
