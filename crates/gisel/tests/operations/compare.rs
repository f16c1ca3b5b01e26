//! Puts many cases in one module, and compares what gisel and `llc` make of it.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use gisel_mir::{Type, low_mask};

use crate::support::{llc, output_of};
use crate::values::{self, ROW_BYTES};

/// The bits that `driver.c` gives the exceptions.
pub const INVALID: u8 = 1;
pub const ALL_EXCEPTIONS: u8 = 31;

#[derive(Default)]
pub struct Case {
    pub title: String,
    pub attributes: String,
    pub declaration: String,
    /// Instructions that read operands from `%row` and leave results in `%memory`.
    pub body: String,
    /// What `llc` gets in their stead.
    pub reference: Option<String>,
    /// Where instructions are compared, only the first has to agree, as far as this.
    pub main_instruction: Option<&'static str>,
    pub operands: Vec<Type>,
    /// How much of the memory counts.
    pub bytes: usize,
    /// The type of a result in which any NaN is as good as another.
    pub any_nan: Option<Type>,
    /// The exceptions that must agree.
    pub exceptions: u8,
    /// The result means nothing if the invalid exception is raised.
    pub is_poison_if_invalid: bool,
}

impl Case {
    /// Loads the next operand, and gives it with its type.
    pub fn operand(&mut self, ty: Type, spelling: &str) -> String {
        let index = self.operands.len();
        self.operands.push(ty);
        _ = writeln!(self.body, "  %at{index} = getelementptr i8, ptr %row, i64 {}", values::offset(ty, index));
        _ = writeln!(self.body, "  %operand{index} = load {spelling}, ptr %at{index}, align 32");
        format!("{spelling} %operand{index}")
    }

    /// Each of the two ends in the exceptions.
    fn agrees(&self, ours: &[u8], theirs: &[u8]) -> bool {
        let ((ours, our_flags), (theirs, their_flags)) = (ours.split_at(self.bytes), theirs.split_at(self.bytes));
        let differ_in_nans = |ty: Type| {
            let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
            let is_nan = |bytes| values::is_nan(ty.element(), number(bytes) & low_mask(ty.lane_bits()));
            let size = ty.element().bytes() as usize;
            ours.chunks(size).zip(theirs.chunks(size)).all(|(a, b)| a == b || is_nan(a) && is_nan(b))
        };
        let is_poison = self.is_poison_if_invalid && (our_flags[0] | their_flags[0]) & INVALID != 0;
        let exceptions = if is_poison { self.exceptions & INVALID } else { self.exceptions };
        (our_flags[0] ^ their_flags[0]) & exceptions == 0
            && (ours == theirs || is_poison || self.any_nan.is_some_and(differ_in_nans))
    }

    fn describe(&self, row: &[u8], ours: &[u8], theirs: &[u8]) -> String {
        let hex = |bytes: &[u8]| bytes.iter().rev().map(|byte| format!("{byte:02x}")).collect::<String>();
        let mut text = self.title.clone();
        for (index, &ty) in self.operands.iter().enumerate() {
            _ = write!(text, "\n  operand {}", hex(&row[values::offset(ty, index)..][..ty.bytes() as usize]));
        }
        for (compiler, output) in [("gisel", ours), ("llc  ", theirs)] {
            _ = write!(text, "\n  {compiler} {}, raising {:05b}", hex(&output[..self.bytes]), output[self.bytes]);
        }
        text
    }
}

fn module(cases: &[Case], is_reference: bool) -> String {
    let (mut text, mut table) = (String::new(), String::new());
    for (index, Case { attributes, body, reference, bytes, .. }) in cases.iter().enumerate() {
        let body = reference.as_ref().filter(|_| is_reference).unwrap_or(body);
        _ = writeln!(text, "define void @case{index}(ptr %row, ptr %memory) nounwind {attributes} {{");
        _ = writeln!(text, "{body}  ret void\n}}");
        _ = write!(table, "%entry {{ ptr @case{index}, i64 {bytes} }}, ");
    }
    let declarations: BTreeSet<&str> = cases.iter().map(|case| case.declaration.as_str()).collect();
    text.extend(declarations.into_iter().map(|declaration| format!("{declaration}\n")));
    let count = cases.len() + 1;
    format!(
        "%entry = type {{ ptr, i64 }}\n@cases = constant [{count} x %entry] [{table}%entry zeroinitializer]\n{text}"
    )
}

/// The objects of `llc`, and of gisel at each level.
fn compile(target: &str, cases: &[Case], folder: &Path) -> [(&'static str, PathBuf); 3] {
    let source = folder.join("cases.ll");
    let mut reference = Command::new("llc-22");
    reference.arg(format!("-mtriple={target}-linux-gnu"));
    [("llc", reference), ("-O0", llc(target, "-O0")), ("-O2", llc(target, "-O2"))].map(|(name, mut compiler)| {
        fs::write(&source, module(cases, name == "llc")).unwrap();
        let object = folder.join(format!("cases{name}.o"));
        output_of(compiler.args(["-filetype=obj", "-relocation-model=pic"]).arg(&source).arg("-o").arg(&object))
            .unwrap();
        (name, object)
    })
}

fn report(faults: &[String]) {
    assert!(faults.is_empty(), "{} cases differ\n{}", faults.len(), faults.join("\n"));
}

/// Runs each case on `rows` rows of operands, going through this many rounding modes.
pub fn by_running(target: &str, cases: &[Case], rows: usize, modes: usize) {
    let folder = tempfile::tempdir().unwrap();
    let [inputs, driver, program] = ["inputs", "driver.o", "program"].map(|name| folder.path().join(name));
    let operands = values::rows(rows);
    fs::write(&inputs, &operands).unwrap();
    let gcc = || Command::new(format!("{target}-linux-gnu-gcc"));
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/operations/driver.c");
    output_of(gcc().args(["-O1", "-Wall", "-Werror", "-c"]).arg(source).arg("-o").arg(&driver)).unwrap();

    let [(_, expected), levels @ ..] = compile(target, cases, folder.path()).map(|(name, object)| {
        output_of(gcc().args([&object, &driver]).args(["-static", "-lm", "-o"]).arg(&program)).unwrap();
        let mut run = Command::new("timeout");
        run.arg("600").args((target != std::env::consts::ARCH).then(|| format!("qemu-{target}")));
        let output = run.args([&program, &inputs]).args([ROW_BYTES.to_string(), modes.to_string()]).output().unwrap();
        assert!(output.status.success(), "the program of {name}: {}", output.status);
        (name, output.stdout)
    });
    let (mut faults, mut start) = (Vec::new(), 0);
    for case in cases {
        let size = case.bytes + 1;
        let fault = levels.iter().find_map(|(level, output)| {
            let pairs = output[start..].chunks(size).zip(expected[start..].chunks(size)).take(rows);
            let (row, (ours, theirs)) = pairs.enumerate().find(|(_, pair)| !case.agrees(pair.0, pair.1))?;
            let description = case.describe(&operands[row * ROW_BYTES..], ours, theirs);
            Some(format!("{level}, rounding mode {}: {description}", row % modes))
        });
        faults.extend(fault);
        start += rows * size;
    }
    println!("{target}: ran {} cases on {rows} rows", cases.len());
    report(&faults);
}

/// The instructions of each function that do more than move values about. Registers and addresses are left out.
fn telling_instructions(object: &Path) -> Vec<Vec<String>> {
    const PLUMBING: [&str; 18] = [
        "mov", "vmov", "cmov", "set", "ldr", "str", "ldp", "stp", "add", "sub", "lea", "shl", "or", "xor", "and",
        "push", "pop", "ret",
    ];
    let mut dump = Command::new("llvm-objdump-22");
    let text = output_of(dump.args(["-d", "--no-show-raw-insn", "--no-leading-addr"]).arg(object)).unwrap();
    let is_place = |word: &str| word.contains(['%', '[', ']']) || word.starts_with(['x', 'w']) && word.len() <= 3;
    let is_plumbing = |word: &str| {
        PLUMBING.iter().any(|start| word.starts_with(start))
            && !["movdiri", "movdir64b", "movntss", "movntsd", "setssbsy", "pushfq", "popfq"].contains(&word)
    };
    let instruction = |line: &str| {
        let mut words = line.split("//").next()?.split([' ', '\t', ',']).filter(|word| !word.is_empty());
        let mnemonic = words.next().filter(|word| !is_plumbing(word))?;
        // Its operand is an address.
        let words = words.filter(|_| mnemonic != "xbegin");
        let operands = words.take_while(|&word| word != "#").filter(|word| !is_place(word));
        Some([mnemonic].into_iter().chain(operands).collect::<Vec<_>>().join(" "))
    };
    let function = |text: &str| {
        // Padding follows the return.
        let lines = text.lines().skip(1).take_while(|line| !line.trim().starts_with("ret"));
        lines.filter_map(instruction).collect::<Vec<_>>()
    };
    text.split("\n<case").skip(1).map(function).collect()
}

/// For the cases that cannot be run, or give something else each time.
pub fn by_instructions(target: &str, cases: &[Case]) {
    let folder = tempfile::tempdir().unwrap();
    let [(_, expected), levels @ ..] =
        compile(target, cases, folder.path()).map(|(name, object)| (name, telling_instructions(&object)));
    assert_eq!(expected.len(), cases.len());
    let mut faults = Vec::new();
    for (level, functions) in levels {
        for (case, (ours, theirs)) in cases.iter().zip(functions.iter().zip(&expected)) {
            let start_with = |main| [ours, theirs].iter().all(|all| all.first().is_some_and(|it| it.starts_with(main)));
            if !case.main_instruction.map_or(ours == theirs && !theirs.is_empty(), start_with) {
                faults.push(format!("{level}: {}\n  gisel {ours:?}\n  llc   {theirs:?}", case.title));
            }
        }
    }
    println!("{target}: compared the instructions of {} cases", cases.len());
    report(&faults);
}
