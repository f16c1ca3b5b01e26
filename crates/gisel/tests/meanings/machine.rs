//! Runs allocated instructions, as gisel encodes them, on the processor or under qemu.

use std::fmt::Write;
use std::fs;
use std::process::Command;

use gisel_mir::Isa;

use crate::host::has_avx512;
use crate::support::{GISEL, link_and_run, output_of};

/// The address of the memory that instructions may use.
pub const ARENA: u64 = 0x1000_0000;
const STATE_BYTES: usize = 848;

pub struct Machine {
    pub name: &'static str,
    pub isa: &'static Isa,
    pub files: &'static [(&'static str, &'static str)],
    features: &'static str,
    /// The registers that `driver.c` sets and reads, those that no instruction fixes first.
    pub registers: &'static [u8],
    pub vector_bytes: usize,
    /// Where each flag is in the processor's word.
    pub flag_bits: &'static [u32],
    /// MIR cannot read flags that it did not write, so this writes them as `driver.c` has. `#` stands for their value.
    flag_writer: &'static str,
    /// Reads the flags, so that the emitter keeps them.
    flag_reader: &'static str,
    /// Makes a register 1, to show that a branch was taken.
    marker: (u8, &'static str),
}

pub const X86_64: Machine = Machine {
    name: "x86_64",
    isa: &gisel_x86_64::ISA,
    files: gisel_x86_64::DESCRIPTION.files,
    features: "-mcpu=x86-64-v3",
    registers: &[6, 8, 7, 9, 0, 1, 2, 33, 34, 35, 36, 32],
    vector_bytes: 32,
    flag_bits: &[0, 2, 6, 7, 11],
    flag_writer: "$r11 = SHL32ri $r11, 0",
    flag_reader: "$r11 = SETCC 4",
    marker: (10, "$r10 = MOV32ri 1"),
};

pub const AARCH64: Machine = Machine {
    name: "aarch64",
    isa: &gisel_aarch64::ISA,
    files: gisel_aarch64::DESCRIPTION.files,
    features: "-mattr=+neon,+fullfp16,+rcpc",
    registers: &[1, 2, 3, 4, 5, 33, 34, 35, 36],
    vector_bytes: 16,
    flag_bits: &[31, 30, 29, 28],
    flag_writer: "CMPWrr $x9, $x9\n    CCMPWrr $x9, $x9, #, 1",
    flag_reader: "$x9 = CSETW 0",
    marker: (7, "$x7 = MOVi32 1"),
};

#[derive(Clone)]
pub struct State([u8; STATE_BYTES]);

impl State {
    pub fn new(function: usize) -> State {
        let mut state = State([0; STATE_BYTES]);
        state.0[648..656].copy_from_slice(&(function as u64).to_le_bytes());
        state
    }

    fn place(number: u8) -> std::ops::Range<usize> {
        let number = usize::from(number);
        if number < 32 { 8 * number..8 * number + 8 } else { 64 * (number - 30)..64 * (number - 29) }
    }

    pub fn register(&self, number: u8) -> &[u8] {
        &self.0[State::place(number)]
    }

    pub fn register_mut(&mut self, number: u8) -> &mut [u8] {
        &mut self.0[State::place(number)]
    }

    pub fn flag(&self, bit: u32) -> bool {
        self.0[640 + bit as usize / 8] >> (bit % 8) & 1 != 0
    }

    pub fn set_flag(&mut self, bit: u32) {
        self.0[640 + bit as usize / 8] |= 1 << (bit % 8);
    }

    pub fn memory(&self) -> &[u8] {
        &self.0[656..]
    }

    pub fn memory_mut(&mut self) -> &mut [u8] {
        &mut self.0[656..]
    }
}

impl Machine {
    pub fn register_name(&self, number: u8) -> String {
        format!("${}", self.isa.register_names[usize::from(number)])
    }

    /// The first of `flags` is the top bit.
    pub fn write_flags(&self, flags: &[bool]) -> String {
        self.flag_writer.replace('#', &flags.iter().fold(0, |all, &flag| all << 1 | u32::from(flag)).to_string())
    }

    pub fn has_branched(&self, state: &State) -> bool {
        state.register(self.marker.0)[0] == 1
    }

    /// What becomes of each state. `instructions` has the start of each function, in which a branch goes to `%bb.1`.
    pub fn run(&self, instructions: &[String], states: &[State]) -> Vec<State> {
        let folder = tempfile::tempdir().unwrap();
        let [source, object, input, output] =
            ["all.mir", "all.o", "input", "output"].map(|name| folder.path().join(name));
        fs::write(&source, self.module(instructions)).unwrap();
        fs::write(&input, states.iter().flat_map(|state| state.0).collect::<Vec<u8>>()).unwrap();
        let mut llc = Command::new(GISEL);
        llc.args(["llc", "-O0", "-start-after=regalloc", "-filetype=obj", "-relocation-model=static", self.features]);
        output_of(llc.arg(format!("-mtriple={}-linux-gnu", self.name)).arg(source).arg("-o").arg(&object)).unwrap();
        let flags = [
            concat!(env!("CARGO_MANIFEST_DIR"), "/tests/meanings/driver.c").into(),
            format!("-DINPUT={input:?}"),
            format!("-DOUTPUT={output:?}"),
            format!("-Wl,--section-start=.arena={ARENA:#x}"),
            "-no-pie".into(),
            "-O1".into(),
        ];
        let mut arguments: Vec<_> = flags.iter().map(|flag| flag.as_ref()).chain([object.as_os_str()]).collect();
        if self.name == "x86_64" && has_avx512() {
            arguments.push("-mavx512f".as_ref());
        }
        link_and_run(self.name, "gcc", &arguments, folder.path()).unwrap();
        fs::read(output).unwrap().chunks(STATE_BYTES).map(|bytes| State(bytes.try_into().unwrap())).collect()
    }

    fn module(&self, instructions: &[String]) -> String {
        let names: Vec<String> = (0..instructions.len()).map(|index| format!("ptr @f{index}")).collect();
        let mut text = format!("--- |\n  @functions = constant [{} x ptr] [{}]\n", names.len(), names.join(", "));
        text += "  @arena = external dso_local global i8\n";
        (0..names.len()).for_each(|index| _ = writeln!(text, "  define void @f{index}() nounwind {{ ret void }}"));
        for (index, instruction) in instructions.iter().enumerate() {
            let rest = match instruction.contains("%bb.1") {
                true => format!("G_BR %bb.2\n\n  bb.1:\n    {}\n    RETURN\n\n  bb.2:", self.marker.1),
                false => self.flag_reader.into(),
            };
            _ = writeln!(
                text,
                "...\n---\nname: f{index}\ngisel: 1\nbody: |\n  bb.0:\n    {instruction}\n    {rest}\n    RETURN"
            );
        }
        text + "...\n"
    }
}
