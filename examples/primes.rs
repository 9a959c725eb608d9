//! Counts primes twice: by trial division in one launch, and with the library's sieve.

use gpu_runtime::gpu;
use gpu_solvers::primes;

#[gpu]
fn count_by_division(last: u32) -> u64 {
    let mut count = 0;
    #[parallel]
    for n in 2..=last {
        count += u64::from((2..=n.isqrt()).all(|divisor| n % divisor != 0));
    }
    count
}

fn main() {
    assert_eq!([count_by_division(100_000), primes::count(0..=100_000)], [9592; 2]);

    let (count, twins) = (primes::count(0..=1_000_000_000), primes::count_twins(0..=1_000_000_000));
    println!("up to a billion there are {count} primes, with {twins} pairs of twins");
    assert_eq!((count, twins), (50_847_534, 3_424_506));
}

#[test]
fn it_checks_its_answer() {
    main();
}
