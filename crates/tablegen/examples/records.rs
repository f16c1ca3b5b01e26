//! Loads a `.td` file with `llvm-tblgen`'s flags, to compare output and speed with it.
//!
//!     cargo run --release --example records -- [-print-records|-dump-json|-null-backend] [-I DIR] [-D MACRO] FILE

use gisel_tablegen::Loader;
use std::error::Error;
use std::process::ExitCode;

fn run() -> Result<(), Box<dyn Error>> {
    let (mut loader, mut action, mut file) = (Loader::new(), String::from("-print-records"), None);
    let mut args = std::env::args().skip(1);
    while let Some(arg) = args.next() {
        match arg.as_str() {
            "-I" => loader = loader.include_dir(args.next().ok_or("-I needs a folder")?),
            "-D" => loader = loader.define(args.next().ok_or("-D needs a name")?),
            "-print-records" | "-dump-json" | "-null-backend" => action = arg,
            _ => file = Some(arg),
        }
    }
    let records = loader.load_file(file.ok_or("no input file")?)?;
    records.messages().iter().for_each(|message| eprintln!("{message}"));
    match action.as_str() {
        "-print-records" => records.print(&mut std::io::stdout())?,
        "-dump-json" => records.dump_json(&mut std::io::stdout())?,
        _ => {}
    }
    // The process is about to end, so freeing each record would be wasted time.
    std::mem::forget(records);
    Ok(())
}

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
