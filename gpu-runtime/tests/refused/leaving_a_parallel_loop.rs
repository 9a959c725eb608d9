use gpu_runtime::gpu;

#[gpu]
fn find(x: &[i32], wanted: i32) -> Option<usize> {
    #[parallel]
    for i in 0..x.len() {
        if x[i] == wanted {
            return Some(i);
        } else if x[i] < 0 {
            break;
        }
    }
    None
}

fn main() {}
