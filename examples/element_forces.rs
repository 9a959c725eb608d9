//! Zeroes the nodes of a mesh, and has each element add to its eight. The barrier between the two is placed for you.
//!
//! Without `#[atomic]` it does not compile. `gpu_solvers::forces` also has a form whose bits repeat.

use gpu_runtime::gpu;

/// Elements, corners and nodes count from 1.
#[gpu]
fn add_forces(elements: &[[usize; 8]], forces: &mut [f64]) {
    forces.fill(0.0);
    #[parallel]
    for e in 1..=elements.len() {
        for corner in 1..=8 {
            #[atomic]
            forces[elements[e - 1][corner - 1] - 1] += (10 * e + corner) as f64;
        }
    }
}

fn main() {
    let elements = [
        [1, 3, 9, 7, 2, 4, 10, 8],
        [3, 5, 11, 9, 4, 6, 12, 10],
        [7, 9, 15, 13, 8, 10, 16, 14],
        [9, 11, 17, 15, 10, 12, 18, 16],
    ];
    let mut forces = [0.0; 18];
    for _ in 0..2 {
        add_forces(&elements, &mut forces);
        println!("{forces:?}");
        assert_eq!(forces, [11, 15, 33, 41, 22, 26, 45, 53, 110, 126, 65, 73, 34, 38, 77, 85, 43, 47].map(f64::from));
    }
}

#[test]
fn it_checks_its_answer() {
    main();
}
