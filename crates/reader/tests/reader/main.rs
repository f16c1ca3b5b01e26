//! LLVM IR, as text and as `llvm-as` writes it, to symbols and generic MIR.

mod bodies;
mod faults;
mod symbols;

use std::io::Write;
use std::process::{Command, Stdio};

use gisel_mir::Function;
use gisel_mir::text::{Types, print_body};
use gisel_mir::verify::{Stage, verify};
use gisel_reader::{BodyReader, Error, Input};

/// The verified MIR of all functions.
fn translate(bytes: &[u8]) -> Result<String, Error> {
    let input = Input::read(bytes)?;
    let (mut reader, mut func, mut mir) = (BodyReader::default(), Function::default(), String::new());
    for body in &input.bodies {
        reader.read(&input, body, &mut func)?;
        verify(&func, Stage::Generic).unwrap();
        mir += &print_body(&func, &input.module, Types::Exact);
    }
    Ok(mir)
}

fn bitcode(text: &str) -> Vec<u8> {
    let child = Command::new("llvm-as-22").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut child = child.expect("llvm-as-22 should be installed");
    child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "llvm-as-22 refuses\n{text}");
    output.stdout
}
