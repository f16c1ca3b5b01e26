//! Checks with the interpreter that each function in a MIR file refines its namesake in another:
//! `cargo run --example refines BEFORE.mir AFTER.mir [BEFORE.mir AFTER.mir]...`

use std::error::Error;
use std::process::ExitCode;

use gisel_mir::Isa;
use gisel_mir::interpret::{Options, RefinementError, check_refinement};
use gisel_mir::text::MirFile;

fn read(path: &str) -> Result<MirFile, Box<dyn Error>> {
    Ok(MirFile::parse(&std::fs::read_to_string(path)?, Isa::GENERIC).map_err(|fault| format!("{path}: {fault}"))?)
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let paths: Vec<String> = std::env::args().skip(1).collect();
    let (mut refined, mut wrong, mut not_run) = (0, 0, 0);
    for pair in paths.chunks_exact(2) {
        let (before, after) = (read(&pair[0])?, read(&pair[1])?);
        for (old, new) in before.functions.iter().zip(&after.functions) {
            let Err(fault) = check_refinement(&old.func, &new.func, &Options::default()) else {
                refined += 1;
                continue;
            };
            println!("{} {}: {fault}", pair[0], before.module[old.func.symbol].display_name());
            *(if matches!(fault, RefinementError::Mismatch(_)) { &mut wrong } else { &mut not_run }) += 1;
        }
    }
    println!("refined={refined} wrong={wrong} not_run={not_run}");
    Ok(ExitCode::from(u8::from(wrong > 0)))
}
