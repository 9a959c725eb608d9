use gpu_runtime::gpu;

#[gpu]
#[derive(Clone, Copy)]
struct Random(u64);

#[gpu]
impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1);
        self.0
    }
}

#[gpu]
fn draw(random: &mut Random, x: &mut [u64]) {
    #[parallel]
    for i in 0..x.len() {
        x[i] = random.next();
    }
}

#[gpu]
fn draw_from_pool(pool: &mut [Random], x: &mut [u64]) {
    #[parallel]
    for i in 0..x.len() {
        x[i] = pool[i % 4].next();
    }
}

#[gpu]
fn draw_for_each_row(x: &mut [u64], rows: usize, width: usize) {
    #[parallel]
    for row in 0..rows {
        let mut random = Random(row as u64);
        #[parallel]
        for j in 0..width {
            x[row * width + j] = random.next();
        }
    }
}

fn main() {}
