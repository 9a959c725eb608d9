//! Draws the Mandelbrot set. The loop calls a helper; take `#[gpu]` off that, and the error says to put it back.

use gpu_runtime::{Backend, gpu, with_backend};

const WIDTH: usize = 78;
const HEIGHT: usize = 25;
const SHADES: &[u8] = b" .:-=+*%#";

/// The steps that `z² + c` takes to leave the circle of radius 2, up to `most`.
#[gpu]
fn steps_to_escape(c: (f64, f64), most: u32) -> u32 {
    let (mut x, mut y, mut steps) = (0.0, 0.0, 0);
    while x * x + y * y <= 4.0 && steps < most {
        (x, y, steps) = (x * x - y * y + c.0, 2.0 * x * y + c.1, steps + 1);
    }
    steps
}

#[gpu]
fn draw(picture: &mut [u8]) {
    #[parallel]
    for row in 0..HEIGHT {
        #[parallel]
        for column in 0..WIDTH {
            let c = (column as f64 / 30.0 - 2.0, (row as f64 - 12.0) / 11.0);
            picture[row * WIDTH + column] = SHADES[steps_to_escape(c, 256).ilog2() as usize];
        }
    }
}

fn main() {
    let (mut picture, mut plain) = ([0; WIDTH * HEIGHT], [0; WIDTH * HEIGHT]);
    draw(&mut picture);
    picture.chunks(WIDTH).for_each(|row| println!("{}", row.escape_ascii()));

    with_backend(Backend::Serial, || draw(&mut plain));
    assert!(picture == plain && picture.chunks(WIDTH).eq(picture.chunks(WIDTH).rev()));
    assert!(picture[12 * WIDTH..][..=67].iter().all(|&shade| shade == b'#'), "the set has the reals from -2 to 1/4");
}

#[test]
fn it_checks_its_answer() {
    main();
}
