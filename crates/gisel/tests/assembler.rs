//! gisel's assembler against `llvm-mc`, on the files in `tests/assembly`, and its errors.

#[expect(dead_code, reason = "nothing is run here")]
mod support;

use std::fs;
use std::path::Path;
use std::process::Command;

use support::{llc, output_of};

fn quoted(text: &str) -> String {
    let escaped = text.bytes().map(|byte| match byte {
        b'"' | b'\\' | ..b' ' | 0x7F.. => format!("\\{byte:02X}"),
        _ => char::from(byte).into(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

fn compile(target: &str, module: &str, object: &Path) -> Result<String, String> {
    let source = object.with_extension("ll");
    fs::write(&source, module).unwrap();
    output_of(llc(target, "-O0").arg(source).args(["-filetype=obj", "-o"]).arg(object))
}

/// The contents and symbols of the linked object, in which it no longer shows how each relocation names its target.
fn linked(target: &str, object: &Path) -> Vec<String> {
    let program = object.with_extension("linked");
    let mut link = Command::new(format!("{target}-linux-gnu-ld"));
    link.args(["-static", "-e0", "--no-relax", "-znoexecstack", "--defsym=outside=0x400800"]);
    output_of(link.arg(object).arg("-o").arg(&program)).unwrap();
    let dump = output_of(Command::new("llvm-objdump-22").args(["-s", "-t"]).arg(program)).unwrap();
    let (symbols, contents) = dump.split_once("Contents of").unwrap();
    // The symbols are compared as a list, and not as the bytes of their table.
    // The comment, which names gisel, comes just before that.
    let end = ["comment", "symtab"].iter().find_map(|name| contents.find(&format!("Contents of section .{name}")));
    let contents = &contents[..end.unwrap_or(contents.len())];
    let is_ordinary = |line: &&str| !["*ABS*", "file format", " $"].iter().any(|mark| line.contains(mark));
    let mut lines: Vec<_> = symbols.lines().filter(is_ordinary).collect();
    lines.sort_unstable();
    lines.into_iter().chain(contents.lines()).map(str::to_owned).collect()
}

fn agrees_with_llvm(target: &str, flags: &[&str]) {
    let (inputs, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/assembly"), tempfile::tempdir().unwrap());
    // The linker records the object's name, so both have the same.
    let object = folder.path().join("subject.o");
    let own = fs::read_dir(inputs.join(target)).unwrap().map(|entry| entry.unwrap().path());
    for source in own.chain([inputs.join("directives.s")]) {
        let mut assemble = Command::new("llvm-mc-22");
        assemble.args([&format!("-triple={target}-linux-gnu"), "-filetype=obj"]).args(flags);
        output_of(assemble.arg(&source).arg("-o").arg(&object)).unwrap();
        let (text, expected) = (fs::read_to_string(&source).unwrap(), linked(target, &object));
        for text in [text.clone(), text.trim_end().replace('\n', "\r\n")] {
            compile(target, &format!("module asm {}", quoted(&text)), &object).unwrap();
            let found = linked(target, &object);
            let difference = found.iter().zip(&expected).find(|(found, expected)| found != expected);
            assert_eq!(difference, None, "{}", source.display());
            assert_eq!(found.len(), expected.len(), "{}", source.display());
        }
    }
}

/// Each case is a template, constraints with arguments, and what the error must say.
fn refuses(target: &str, cases: &[(&str, &str, &str)]) {
    let folder = tempfile::tempdir().unwrap();
    let object = folder.path().join("refused.o");
    for (template, operands, expected) in cases {
        let operands = if operands.is_empty() { r#"""()"# } else { operands };
        let call = format!("call void asm sideeffect {}, {operands}", quoted(template));
        let module = format!("define void @holder(i64 %x) \"frame-pointer\"=\"all\" {{\n{call}\nret void\n}}");
        let error = compile(target, &module, &object).expect_err(template);
        assert!(error.contains("exit status: 1") && error.contains(expected), "{template}: {error}");
        assert!(!object.exists());
    }
}

#[test]
fn x86_64_agrees_with_llvm() {
    agrees_with_llvm("x86_64", &[]);
}

#[test]
fn x86_64_errors_name_their_cause() {
    refuses(
        "x86_64",
        &[
            ("nop; frobnicate %eax", "", "unknown instruction 'frobnicate', in `frobnicate %eax`"),
            ("frobnicate", "", "holder"),
            ("addl %eax, %bx", "", "'addl' does not take these operands"),
            ("addq $$0xffffffff, %rax", "", "'addq' does not take these operands"),
            ("movb %ah, %sil", "", "'movb' does not take these operands"),
            ("mov %cr0, %eax", "", "'mov' does not take these operands"),
            ("movl %ds, %ax", "", "'movl' does not take these operands"),
            ("mov %ds, (%rax)", "", "'mov' does not take these operands"),
            ("push %ds", "", "'push' does not take these operands"),
            ("mov %cr16, %rax", "", "unknown register '%cr16'"),
            ("inc (%rax)", "", "how large its memory operand is"),
            ("mov (%rax,%rsp), %eax", "", "cannot have that index"),
            ("vpxord %zmm32, %zmm0, %zmm0", "", "unknown register '%zmm32'"),
            ("vpxor %ymm16, %ymm0, %ymm0", "", "does not take these operands"),
            ("vpxord %zmm1, %zmm0, %zmm0 {z}", "", "'{z}' needs a mask"),
            ("1: .skip 200; loop 1b", "", "out of reach"),
            ("", r#""I"(i32 32)"#, "the constraint 'I'"),
            ("", r#""i"(i64 %x)"#, "the constraint 'i'"),
            ("nop", r#""~{rbp}"()"#, "it overwrites %rbp"),
        ],
    );
}

#[test]
fn malformed_and_endless_text_is_refused() {
    refuses(
        "x86_64",
        &[
            (".frobnicate", "", "unknown directive '.frobnicate'"),
            ("jmp 1f", "", "no label with that number follows"),
            ("jmp .Lnowhere", "", "'.Lnowhere'"),
            ("twice: twice:", "", "'twice' is defined already"),
            (".data", "", "ends in another section"),
            (".byte 256", "", "256 does not fit"),
            (".long 1 / 0", "", "cannot be expressed"),
            (".set a, b; .set b, a; .long a", "", "cannot be expressed"),
            (".macro again; again; .endm; again", "", "nest too deeply"),
            (".skip 1 << 40", "", "more than 268435456 bytes"),
            (".if 1", "", ".endif is missing"),
            ("$1", r#""r"(i64 %x)"#, "no operand 1"),
            ("${0", r#""r"(i64 %x)"#, "malformed"),
            ("${0:é}", r#""r"(i64 %x)"#, "cannot be written as"),
        ],
    );
}
