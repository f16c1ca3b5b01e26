//! Every instruction that a target describes, encoded by gisel and by `llvm-mc`.

#[expect(dead_code, reason = "nothing is run here")]
mod support;

use std::fs;
use std::process::Command;

use support::{llc, output_of};

/// An instruction as gisel prints it and as gisel encodes it.
struct Sample {
    text: String,
    bytes: Vec<u8>,
}

fn llvm_mc(flags: &[&str], lines: impl Iterator<Item = String>) -> String {
    let input = tempfile::NamedTempFile::new().unwrap();
    fs::write(&input, lines.map(|line| line + "\n").collect::<String>()).unwrap();
    output_of(Command::new("llvm-mc-22").args(flags).arg(input.path()))
        .unwrap_or_else(|message| panic!("{message:.4000}"))
}

/// Where the bytes differ, they must decode alike.
fn agree_with_llvm(flags: &[&str], samples: &[Sample]) {
    let shown = llvm_mc(
        &[flags, &["-show-encoding"]].concat(),
        samples.iter().map(|sample| format!("{}\n.balign 1", sample.text)),
    );
    let byte = |text: &str| u8::from_str_radix(text.trim_start_matches("0x"), 16).unwrap();
    let bytes_in = |lines: &str| -> Vec<u8> {
        let lists = lines.lines().filter_map(|line| Some(line.split_once("encoding: [")?.1.trim_end_matches(']')));
        lists.flat_map(|list| list.split(',')).map(byte).collect()
    };
    let expected: Vec<Vec<u8>> = shown.split(".p2align").take(samples.len()).map(bytes_in).collect();
    assert_eq!(expected.len(), samples.len());
    let differing: Vec<_> =
        samples.iter().zip(&expected).filter(|(sample, expected)| sample.bytes != **expected).collect();
    let decode = |all: Vec<&Vec<u8>>| {
        let lines = all.into_iter().map(|bytes| bytes.iter().map(|byte| format!("{byte:#x} ")).collect());
        llvm_mc(&[flags, &["-disassemble"]].concat(), lines)
    };
    let ours = decode(differing.iter().map(|pair| &pair.0.bytes).collect());
    let theirs = decode(differing.iter().map(|pair| pair.1).collect());
    let faults: Vec<_> =
        ours.lines().zip(theirs.lines()).filter(|(ours, theirs)| !are_equivalent(ours, theirs)).collect();
    assert!(
        faults.is_empty() && ours.lines().count() == theirs.lines().count(),
        "{:#?}",
        &faults[..faults.len().min(40)]
    );
}

/// An exchange may name its operands in either order, and the top of the x87 stack has two names.
fn are_equivalent(first: &str, second: &str) -> bool {
    let words = |line: &str| {
        let mut words: Vec<String> = line.split([' ', '\t', ',']).map(str::to_owned).collect();
        words.sort();
        words
    };
    // With the top as both operands, the reversed operation is the same.
    let plain = |line: &str| line.replace("%st(0)", "%st").replace("r\t%st, %st\n", "\t%st, %st\n");
    plain(&format!("{first}\n")) == plain(&format!("{second}\n"))
        || first.contains("xchg") && words(first) == words(second)
}

fn x86_64_samples(is_intel: bool) -> Vec<Sample> {
    use gisel_x86_64::machine::{Code, Control, Memory, encode, print, print_intel};
    use gisel_x86_64::tables::{Encoding, Field, Kind, Layout, Syntax, evex_form, opcodes};

    let addresses = [
        Memory::at(0, 0),
        Memory::at(4, 0),
        Memory::at(5, 0),
        Memory::at(12, -128),
        Memory::at(13, 128),
        Memory::at(6, 192),
        Memory::at(Memory::RIP, 77),
        Memory { index: 12, shift: 3, ..Memory::at(3, 1) },
        Memory { index: 1, shift: 1, ..Memory::at(9, -70000) },
        Memory { index: 15, shift: 2, ..Memory::at(Memory::NONE, 16) },
        Memory { segment: Memory::FS, ..Memory::at(Memory::NONE, 40) },
    ];
    let mut samples = Vec::new();
    for opcode in opcodes().filter(|&opcode| !Syntax::of(opcode).att.is_empty()) {
        let (slots, encoding) = (Syntax::of(opcode).operands(), Encoding::of(opcode));
        let (is_evex, evex) = (encoding.is_evex(), encoding.evex);
        // Branches are tested by every program that runs.
        for round in (0..16u8).filter(|_| slots.iter().all(|slot| slot.kind != Kind::Target)) {
            let mut code = Code::new(opcode);
            code.condition = if Encoding::of(opcode).places.condition == u8::MAX { 0 } else { round };
            // Those that give a general register have a control only to round.
            if is_evex && evex.mask_place != u8::MAX && slots.iter().all(|slot| !matches!(slot.kind, Kind::General(_)))
            {
                code.control =
                    Control::default().with_mask((round % 8).max((encoding.layout == Layout::Scattered).into()));
            }
            for slot in slots {
                let count = match slot.kind {
                    Kind::Stack | Kind::Mask => 8,
                    Kind::Vector(_) if Encoding::of(evex_form(opcode)).is_evex() => 32,
                    _ => 16,
                };
                let number = |step: u8| (round * step + step / 2 + round / 8 * 16) % count;
                match (slot.field, slot.kind) {
                    (_, Kind::Memory(_)) => code.memory = addresses[usize::from(round) % addresses.len()],
                    (_, Kind::Scattered(_)) => {
                        let index = Memory::VECTOR + (code.reg + 5) % if is_evex { 32 } else { 16 };
                        code.memory = Memory { index, shift: round % 4, ..addresses[usize::from(round) % 6] };
                    }
                    (Field::Vvvv, _) if encoding.layout == Layout::Scattered => code.vvvv = (code.reg + 9) % 16,
                    (Field::Reg, _) => code.reg = number(7),
                    (Field::Rm, _) => code.rm = number(1),
                    (Field::Vvvv, _) => code.vvvv = number(11),
                    (Field::Is4, _) => code.immediate = (number(13) << 4).into(),
                    (Field::Immediate, Kind::Immediate(1)) => code.immediate = [1, 5, 127, 2][usize::from(round % 4)],
                    (Field::Immediate, Kind::Immediate(bytes)) => {
                        code.immediate = [1, 127, 128, 0x1234 << (8 * (bytes - 2))][usize::from(round / 4)];
                    }
                    _ => {}
                }
            }
            let bytes: Vec<u8> = encode(&code).bytes().into();
            // Or else the assembler exchanges operands to get the shorter prefix.
            let mut text = String::from(match bytes[0] {
                _ if is_evex || code.has_far_register() => "{evex} ",
                0xC4 => "{vex3} ",
                _ => "",
            });
            if is_intel { print_intel(&mut text, &code, "") } else { print(&mut text, &code, "") }.unwrap();
            samples.push(Sample { text, bytes });
        }
    }
    assert!(samples.len() > 30_000);
    samples
}

#[test]
fn x86_64() {
    agree_with_llvm(&["-triple=x86_64"], &x86_64_samples(false));
    agree_with_llvm(&["-triple=x86_64", "-x86-asm-syntax=intel"], &x86_64_samples(true));
}

/// The bytes that gisel's assembler makes of the samples.
fn assembled(target: &str, samples: &[Sample]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let [source, object, text] = ["all.ll", "all.o", "all.text"].map(|name| folder.path().join(name));
    fs::write(&source, samples.iter().map(|sample| format!("module asm \"{}\"\n", sample.text)).collect::<String>())
        .unwrap();
    output_of(llc(target, "-O0").arg(source).args(["-filetype=obj", "-o"]).arg(&object)).unwrap();
    output_of(Command::new("llvm-objcopy-22").args(["-O", "binary", "-j", ".text"]).arg(object).arg(&text)).unwrap();
    fs::read(text).unwrap()
}

#[test]
fn x86_64_reads_the_evex_instructions_that_it_prints() {
    let mut samples = x86_64_samples(false);
    samples.retain(|sample| sample.text.starts_with("{evex}"));
    let bytes = assembled("x86_64", &samples);
    let mut rest = &bytes[..];
    for sample in &samples {
        assert_eq!(sample.bytes, rest.split_off(..sample.bytes.len()).unwrap(), "{}", sample.text);
    }
}

fn aarch64_samples() -> Vec<Sample> {
    use gisel_aarch64::machine::{bits_of, encode, print};
    use gisel_aarch64::tables::{Description, Kind};

    let mut numbers: Vec<i64> =
        (-17..=65).chain([-1024, -512, -256, 255, 504, 4095, 4096, 0xFFF000, 32760, 65535]).collect();
    numbers.extend([0x7FFC, -0x8000, 0x0F0F_0F0F, 0x3333_3333_3333_3333, !0xFF00, 0xFF00_FF00_00FF]);
    let mut samples = Vec::new();
    for (opcode, description) in Description::all() {
        let before = samples.len();
        for round in 0..8usize {
            let mut values: Vec<i64> = Vec::new();
            for (index, field) in description.fields.iter().enumerate() {
                let previous = values.last().copied().unwrap_or(0);
                // No two are the same, which some instructions forbid. The last operand in turn is register 31.
                let register = ((5 * round + 3 * index) % 31) as i64;
                let pick = |all: Vec<i64>| all[(round * 37 + index) % all.len()];
                values.push(match field.kind {
                    Kind::W | Kind::X if round == index + 4 => 64,
                    Kind::WOrStack | Kind::XOrStack if round == index + 4 => 31,
                    kind if kind.is_general() => register,
                    kind if kind.is_float() && field.multiplier == 0 => 32 + (previous + 1) % 32,
                    Kind::Bare { count } => 32 + register % i64::from(count),
                    kind if kind.is_float() => 32 + register,
                    Kind::Named(names) => pick(names.iter().map(|name| name.1).collect()),
                    kind => pick(
                        numbers.iter().copied().filter(|&value| bits_of(kind, value, previous).is_some()).collect(),
                    ),
                });
            }
            let mut text = String::new();
            print(&mut text, opcode, &values, "").unwrap();
            samples.extend(encode(opcode, &values).map(|word| Sample { text, bytes: word.to_le_bytes().into() }));
        }
        assert!(samples.len() > before, "{}", description.syntax);
    }
    samples
}

#[test]
fn aarch64() {
    agree_with_llvm(&["-triple=aarch64", "-mattr=+v8.6a,+fullfp16,+crypto,+sha3,+sm4,+fp16fml"], &aarch64_samples());
}

#[test]
fn aarch64_reads_what_it_prints() {
    let samples = aarch64_samples();
    let bytes = assembled("aarch64", &samples);
    assert_eq!(bytes.len(), 4 * samples.len());
    samples.iter().zip(bytes.chunks(4)).for_each(|(sample, word)| assert_eq!(sample.bytes, word, "{}", sample.text));
}
