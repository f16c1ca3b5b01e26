//! Reads modules, to measure or inspect the reader alone: `read [--verify] [--print] FILE...`.

use gisel_mir::Function;
use gisel_mir::verify::{Stage, verify};
use gisel_reader::{BodyReader, Input};

fn read(path: &str, verifies: bool, prints: bool) -> Result<(), Box<dyn std::error::Error>> {
    let bytes = std::fs::read(path)?;
    let input = Input::read(&bytes)?;
    let (mut reader, mut func) = (BodyReader::default(), Function::default());
    if prints {
        input.module.symbols.iter().for_each(|symbol| println!("{symbol:?}"));
    }
    for body in &input.bodies {
        reader.read(&input, body, &mut func)?;
        let name = input.module[body.symbol].display_name();
        if prints {
            println!("{name}:\n{func}");
        }
        if verifies {
            verify(&func, Stage::Generic).map_err(|error| format!("{name}: {error}"))?;
        }
    }
    Ok(())
}

fn main() -> std::process::ExitCode {
    let (flags, paths): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|argument| argument.starts_with("--"));
    let has = |flag| flags.iter().any(|given| given == flag);
    let failed = |path: &&String| {
        read(path, has("--verify"), has("--print")).inspect_err(|error| eprintln!("{path}:{error}")).is_err()
    };
    u8::from(paths.iter().filter(failed).count() > 0).into()
}
