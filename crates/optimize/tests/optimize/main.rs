//! Each pass makes the change that it is for, and keeps the function's meaning.

mod shaping;
mod slots;

use gisel_mir::text::MirFile;
use gisel_mir::{Function, Isa};

fn parse(body: &str) -> Function {
    let lines: String = body.lines().map(|line| format!("    {}\n", line.trim())).collect();
    let text = format!("---\nname: f\ngisel: 1\nbody: |\n{lines}...\n");
    MirFile::parse(&text, Isa::GENERIC).unwrap().functions.remove(0).func
}
