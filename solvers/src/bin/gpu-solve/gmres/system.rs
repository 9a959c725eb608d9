//! Reads or builds the system that the arguments name.

use std::path::Path;

use anyhow::{Context, bail};
use gpu_solvers::matrix_market::{self, Contents, Matrix};
use gpu_solvers::problems::{self, Problem};
use gpu_solvers::{Complex, Csr, Dense, Operator, Scalar};

use super::Arguments;
use crate::number;

pub struct System<A, T: Scalar> {
    pub name: String,
    pub problem: Problem<A, T>,
    pub nonzeros: usize,
    pub rhs_name: String,
}

pub enum Loaded {
    Real(System<Csr, f64>),
    Complex(System<Csr<Complex<f64>>, Complex<f64>>),
    Dense(System<Dense, f64>),
}

/// What replaces a system's own right-hand side.
enum Rhs<'a, T> {
    Nothing,
    Ones,
    File(&'a Path, T),
}

impl<'a> Rhs<'a, Contents> {
    fn read(path: Option<&'a Path>) -> anyhow::Result<Self> {
        Ok(match path {
            None => Rhs::Nothing,
            Some(ones) if ones.as_os_str().eq_ignore_ascii_case("ones") => Rhs::Ones,
            Some(path) => Rhs::File(path, matrix_market::read(path)?),
        })
    }

    fn put_in<A, T: Scalar>(
        self,
        mut system: System<A, T>,
        as_matrix: fn(Contents) -> Result<Matrix<T>, matrix_market::Error>,
    ) -> anyhow::Result<System<A, T>> {
        let rows = system.problem.rhs.len();
        let (rhs, name) = match self {
            Rhs::Nothing => return Ok(system),
            Rhs::Ones => (vec![T::from_real(1.0); rows], "1".to_owned()),
            Rhs::File(path, contents) => (as_matrix(contents)?.into_vector(rows)?, path.display().to_string()),
        };
        (system.problem.rhs, system.problem.exact, system.rhs_name) = (rhs.into(), None, name);
        Ok(system)
    }
}

pub fn load(arguments: &Arguments, needs_csr: bool) -> anyhow::Result<Loaded> {
    let rhs = Rhs::read(arguments.rhs.as_deref())?;
    let Some(path) = &arguments.file else { return model_problem(arguments, needs_csr, rhs) };
    Ok(match matrix_market::read(path)? {
        Contents::Real(matrix) if !matches!(rhs, Rhs::File(_, Contents::Complex(_))) => {
            Loaded::Real(rhs.put_in(solved_by_ones(path, matrix)?, Contents::into_real)?)
        }
        contents => {
            Loaded::Complex(rhs.put_in(solved_by_ones(path, contents.into_complex())?, |b| Ok(b.into_complex()))?)
        }
    })
}

fn solved_by_ones<T: Scalar>(path: &Path, matrix: Matrix<T>) -> anyhow::Result<System<Csr<T>, T>> {
    let matrix = matrix.into_csr()?;
    let rhs = (0..matrix.size()).map(|row| matrix.row(row).1.iter().fold(T::ZERO, |sum, &value| sum + value)).collect();
    let (name, exact) = (path.display().to_string(), Some(vec![T::from_real(1.0); matrix.size()]));
    Ok(System {
        name,
        nonzeros: matrix.nonzeros(),
        rhs_name: "A·1".to_owned(),
        problem: Problem { matrix, rhs, exact },
    })
}

fn model_problem(arguments: &Arguments, needs_csr: bool, rhs: Rhs<Contents>) -> anyhow::Result<Loaded> {
    let name = arguments.problem.as_deref().expect("clap asks for a file or a problem").to_lowercase();
    let (kind, size) =
        name.split_once(':').with_context(|| format!("the problem `{name}` needs a size, as in `poisson2d:100`"))?;
    let n = number::parse(size)
        .ok()
        .filter(|&n| n > 0)
        .with_context(|| format!("the size in `{name}` must be a whole number above 0"))? as usize;
    let (problem, rhs_name) = match kind {
        "poisson1d" if !needs_csr => {
            let problem = problems::poisson1d(n)?.to_dense()?;
            let system = System { name, problem, nonzeros: n * n, rhs_name: "f".to_owned() };
            return Ok(Loaded::Dense(rhs.put_in(system, Contents::into_real)?));
        }
        "poisson1d" => (problems::poisson1d(n)?.to_csr()?, "f"),
        "poisson2d" => (problems::poisson2d(n)?.to_csr()?, "f"),
        "convection3d" => (problems::convection_diffusion(n, 3, 0.1)?.to_csr()?, "1"),
        _ => bail!("there is no problem called `{kind}`: choose poisson1d, poisson2d or convection3d"),
    };
    let system = System { name, nonzeros: problem.matrix.nonzeros(), problem, rhs_name: rhs_name.to_owned() };
    Ok(Loaded::Real(rhs.put_in(system, Contents::into_real)?))
}
