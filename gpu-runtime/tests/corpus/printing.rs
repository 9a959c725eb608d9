//! What a kernel prints.

use std::ops::Add;

use gpu_runtime::testing::{matches_serial, on_each_backend};
use gpu_runtime::{cuda_source, gpu};

use crate::support::noise;

#[gpu]
fn announce(total: u32) {
    const WIDTH: usize = 5;
    print!("printed: total ");
    println!("{total:>WIDTH$}");
}

#[gpu]
fn sum_aloud(x: &[u8]) {
    let mut total = 0;
    #[parallel]
    for (i, value) in x.iter().enumerate() {
        total += u32::from(*value);
        if i == 700 {
            println!("printed: x[{i}] = {:.1}, {}", f32::from(*value) / 2.0, i > 5);
        }
    }
    announce(total);
}

#[gpu]
#[derive(Clone, Copy)]
struct Loud(u32);

#[gpu]
impl Add for Loud {
    type Output = Loud;

    fn add(self, other: Loud) -> Loud {
        println!("printed: {} + {}", self.0, other.0);
        Loud(self.0 + other.0)
    }
}

#[gpu]
impl Loud {
    /// A call by this name is taken to have no effects.
    fn abs(self) -> u32 {
        println!("printed: abs {}", self.0);
        self.0
    }
}

#[gpu]
fn add_aloud(x: &mut [u32]) {
    let mut sum = Loud(1) + Loud(2);
    for _ in 0..1 {
        sum = sum + Loud(4);
    }
    let start = sum.abs();
    #[parallel(warp)]
    for row in x.chunks_mut(1000).take(1) {
        let own = sum + Loud(start);
        #[parallel]
        for value in row {
            *value = own.0;
        }
    }
}

#[gpu]
fn count_aloud(end: u32) {
    #[parallel]
    for i in 0..end {
        println!("printed: {i}");
    }
}

/// The lines that `work` prints on each back end, and what is said on stderr. The harness gives no way to read what a
/// test prints, so the test is run again in a process of its own.
fn printed_by(work: impl Fn()) -> (Vec<(String, Vec<String>)>, String) {
    if std::env::var_os("PRINT_AND_EXIT").is_some() {
        on_each_backend(|_| work());
        std::process::exit(0);
    }
    let (mut command, test) = (std::process::Command::new(std::env::current_exe().unwrap()), std::thread::current());
    let output = command.args([test.name().unwrap(), "--exact", "--nocapture"]).env("PRINT_AND_EXIT", "1").output();
    let Ok(std::process::Output { status, stdout, stderr }) = output else { panic!("{output:?}") };
    let [text, remarks] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(status.success(), "{remarks}");
    let of_backend = |part: &str| {
        let lines = part.lines().filter_map(|line| line.strip_prefix("printed: "));
        (part.lines().next().unwrap().to_owned(), lines.map(str::to_owned).collect())
    };
    let backends: Vec<_> = text.split("back end: ").skip(1).map(of_backend).collect();
    assert!(backends.len() >= 2, "{text}");
    (backends, remarks)
}

#[test]
fn each_line_is_printed_once() {
    for (backend, lines) in printed_by(|| sum_aloud(&[3; 2000])).0 {
        assert_eq!(lines, ["x[700] = 1.5, true", "total  6000"], "{backend}");
    }
}

#[test]
fn an_operator_prints_once_though_a_whole_team_evaluates_it() {
    for (backend, mut lines) in printed_by(|| add_aloud(&mut [0; 2000])).0 {
        lines.sort();
        assert_eq!(lines, ["1 + 2", "3 + 4", "7 + 7", "abs 7"], "{backend}");
    }
}

#[test]
fn lines_beyond_the_limit_are_counted() {
    let (backends, remarks) = printed_by(|| count_aloud(10_007));
    for (backend, lines) in backends {
        let is_kernel = matches!(&*backend, "gpu" | "shim");
        assert_eq!(lines.len(), if is_kernel { 10_000 } else { 10_007 }, "{backend}");
        assert!(!is_kernel || remarks.contains("7 more lines were not printed"), "{remarks}");
    }
}

#[gpu]
fn check_quotes(x: &[u8]) {
    #[parallel]
    for &value in x {
        assert!(value < 200, "\"); */ \\ {{}}\n#error {value}");
    }
}

#[test]
fn a_message_never_reaches_the_generated_code() {
    assert!(!cuda_source(|| check_quotes(&[1])).contains("#error"));
    matches_serial(|| check_quotes(&noise::<u8>(10)));
}
