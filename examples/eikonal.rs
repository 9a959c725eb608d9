//! Spreads a front through a cube from its corner. Whether it has stopped is decided on the device.

use gpu_runtime::Array;
use gpu_solvers::eikonal::{Grid, arrival_times};

fn main() {
    let grid = Grid::new([128; 3], 1.0).expect("it is small");
    let speed = Array::from(vec![1.0; grid.cells()]);

    let times = arrival_times(grid, &speed, &[[0, 0, 0]]).expect("the source is in the grid");

    let on_diagonal = |i: usize| times[(i * 128 + i) * 128 + i];
    println!("the front reaches (1, 1, 1) at {} and the far corner at {}", on_diagonal(1), on_diagonal(127));
    assert!((on_diagonal(1) - 2.28445705037617).abs() < 1e-13 && (on_diagonal(127) - 222.75271005245).abs() < 1e-10);
}

#[test]
fn it_checks_its_answer() {
    main();
}
