use gpu_runtime::gpu;

#[gpu]
fn draw(state: &mut u32) -> u32 {
    *state += 1;
    *state
}

#[gpu]
fn sums(x: &[u32], state: &mut u32) -> u32 {
    let backwards: u32 = x.iter().map(|value| 100 / value).take(2).rev().sum();
    let skipped: u32 = x.iter().map(|value| 100 / value).zip(x).skip(1).map(|(a, b)| a * b).sum();
    let zipped: u32 = (0..).map(|_| draw(state)).zip(x).map(|(a, b)| a * b).sum();
    let mut total = 0;
    #[parallel]
    for value in (0..9).map(|_| draw(state)) {
        total += value;
    }
    backwards + skipped + zipped + total
}

fn main() {}
