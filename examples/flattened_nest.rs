//! A 3-D grid in one slice. A wrong index is Rust's own panic, with its line, and the device stays usable.

use std::panic::{AssertUnwindSafe, catch_unwind};

use gpu_runtime::{Array, gpu};

#[gpu]
fn label(grid: &mut [usize], planes: usize, rows: usize, columns: usize) {
    #[parallel]
    for i in 0..planes {
        #[parallel]
        for j in 0..rows {
            #[parallel]
            for k in 0..columns {
                grid[(i * rows + j) * columns + k] = 100 * i + 10 * j + k;
            }
        }
    }
}

fn main() {
    println!("One plane too many:");
    let mut grid = Array::zeros(4 * 5 * 6);
    let panic = catch_unwind(AssertUnwindSafe(|| label(&mut grid, 5, 5, 6))).expect_err("it is out of bounds");
    assert!(panic.downcast_ref::<String>().is_some_and(|message| message.contains("the len is 120 but the index is")));

    label(&mut grid, 4, 5, 6);
    println!("With four, the last cell is {}", grid[119]);
    assert_eq!((grid[31], grid[119]), (101, 345));
}

#[test]
fn it_checks_its_answer() {
    main();
}
