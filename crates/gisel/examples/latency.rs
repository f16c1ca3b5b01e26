//! gisel's side of `bench/jit.py`: loads a module many times, and prints the median time in microseconds and what its
//! function `subject` gives.

use std::time::Instant;

use gisel::{Compiler, OptLevel, Options, Symbols};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, path, level, count] = &arguments[..] else { return Err("usage: latency MODULE O0|O2 COUNT".into()) };
    let (bitcode, symbols) = (std::fs::read(path)?, Symbols::new());
    let mut compiler = Compiler::new(Options::new().opt_level(if level == "O0" { OptLevel::O0 } else { OptLevel::O2 }));
    let (mut times, mut result) = (Vec::new(), 0);
    for _ in 0..count.parse::<std::num::NonZeroUsize>()?.get() {
        let start = Instant::now();
        // SAFETY: the benchmark's module has no constructors, and its function has this type.
        unsafe {
            let loaded = compiler.load(&bitcode, &symbols)?;
            let subject: extern "C" fn(i64, i64) -> i64 = loaded.function("subject").ok_or("no function 'subject'")?;
            times.push(start.elapsed());
            result = subject(12345, 10);
        }
    }
    times.sort();
    println!("{:.1} {result}", times[times.len() / 2].as_secs_f64() * 1e6);
    Ok(())
}
