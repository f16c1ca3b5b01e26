//! `gisel llc`: compiles one module, with the flags of LLVM's `llc`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{ArgAction, Args, ValueEnum};
use gisel_combine::{LoadedRules, Rule, read_rules};
use gisel_mir::text::Types;

use super::debug_flags::DebugFlags;
use super::files::Draft;
use super::{Outcome, files, messages};
use crate::compiler::Output;
use crate::pipeline::{Pass, Passes};
use crate::{Compiler, FramePointer, OptLevel, Options, RelocationModel};

const EXAMPLES: &str = "Examples:
  gisel llc -O2 -filetype=obj -relocation-model=pic program.bc -o program.o
  gisel llc -mtriple=aarch64-linux-gnu program.ll -o -
  gisel llc -stop-after=legalizer program.ll -o program.mir
  gisel llc -run-pass=instruction-select program.mir -o -";

/// Compile LLVM bitcode, textual IR or MIR
#[derive(Args)]
#[command(after_help = EXAMPLES, args_override_self = true)]
pub struct Arguments {
    /// A .bc, .ll or .mir file, or - for standard input
    #[arg(default_value = "-")]
    input: PathBuf,
    /// The output file, or - for standard output [default: the input's name with .s or .o]
    #[arg(short)]
    output: Option<PathBuf>,
    /// The kind of output
    #[arg(long, value_enum, default_value = "asm")]
    filetype: FileType,
    /// The kind of input [default: mir for a .mir file, or else ir]
    #[arg(short = 'x', value_enum)]
    language: Option<Language>,
    #[command(flatten)]
    code: CodeFlags,
    /// Whether the code can be loaded at any address
    #[arg(long, value_enum, default_value = "static")]
    relocation_model: Relocation,
    /// Put each function in a section of its own
    #[arg(long, num_args = 0..=1, require_equals = true, default_value = "false", default_missing_value = "true", action = ArgAction::Set)]
    function_sections: bool,
    /// Put each variable in a section of its own
    #[arg(long, num_args = 0..=1, require_equals = true, default_value = "false", default_missing_value = "true", action = ArgAction::Set)]
    data_sections: bool,
    /// Reach a library's thread-local variables through descriptors on x86-64, as AArch64 always does
    #[arg(long)]
    enable_tlsdesc: bool,
    /// Put variables that start as zero in .data
    #[arg(long)]
    nozero_initialized_in_bss: bool,
    #[command(flatten)]
    debug: DebugFlags,
    /// List the symbols whose addresses matter in an object, for a linker that folds equal code
    #[arg(long)]
    addrsig: bool,
    /// The architecture, in the place of the triple's
    #[arg(long, value_enum)]
    march: Option<Architecture>,
    /// The code model
    #[arg(long, value_parser = ["small"])]
    code_model: Option<String>,
    /// The syntax of the module's own assembly text. Assembly output is in AT&T's only
    #[arg(long, value_enum, default_value = "att")]
    x86_asm_syntax: Syntax,
    /// A folder in which assembly text looks for files
    #[arg(short = 'I', value_name = "FOLDER")]
    include_folders: Vec<PathBuf>,
    /// Run only these passes (or none), and write MIR
    #[arg(long, value_name = "PASSES", value_delimiter = ',', value_parser = pass_or_none, conflicts_with_all = ["start_after", "stop_after"])]
    run_pass: Vec<Option<Passes>>,
    /// Skip the passes up to this one, for MIR input
    #[arg(long, value_name = "PASS", value_parser = Passes::from_name)]
    start_after: Option<Passes>,
    /// Stop after this pass, and write MIR
    #[arg(long, value_name = "PASS", value_parser = Passes::from_name)]
    stop_after: Option<Passes>,
    /// Write MIR with i32 and f32, not LLVM's s32
    #[arg(long)]
    exact_types: bool,
    /// Print each function's MIR after each pass, to standard error
    #[arg(long)]
    print_after_all: bool,
    /// Print the time of each pass, to standard error
    #[arg(long)]
    time_passes: bool,
    /// Accepted for llc's sake: they change nothing
    #[arg(long, hide = true, aliases = ["disable-verify", "global-isel-abort", "simplify-mir"], num_args = 0..=1, require_equals = true)]
    global_isel: Option<Option<String>>,
}

/// The flags of every subcommand that generates code.
#[derive(Args)]
pub struct CodeFlags {
    /// The optimisation level: 0 compiles fastest, and 1 to 3 are the same
    #[arg(short = 'O', value_name = "LEVEL", default_value = "2", value_parser = clap::value_parser!(u8).range(0..=3))]
    level: u8,
    /// Run gisel's optimiser first, for IR that no other has seen
    #[arg(long)]
    optimize_ir: bool,
    /// The target [default: the module's, or else the host's]
    #[arg(long, value_name = "TRIPLE")]
    mtriple: Option<String>,
    /// The processor, for functions that name none
    #[arg(long, value_name = "CPU")]
    mcpu: Option<String>,
    /// Features to add and remove, such as +avx2,-bmi
    #[arg(long, value_name = "FEATURES", allow_hyphen_values = true)]
    mattr: Vec<String>,
    /// Which functions keep a frame pointer, besides those that ask for one
    #[arg(long, value_enum, default_value = "none")]
    frame_pointer: Frames,
    /// The most threads to use [default: one on each core]
    #[arg(short = 'j', value_name = "N")]
    threads: Option<usize>,
    /// Verify the MIR after each pass, and check each register allocation
    #[arg(long)]
    verify_machineinstrs: bool,
    /// Load combine rules from a TableGen file, to be tried before the built-in ones
    #[arg(long, value_name = "FILE.td", value_parser = PathBufValueParser::new().try_map(rules_in))]
    rules: Vec<RuleFile>,
    /// Turn combine rules off by name, to find one that is at fault
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    disable_rule: Vec<String>,
}

type RuleFile = Vec<Rule>;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum FileType {
    Asm,
    Obj,
    Null,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Language {
    Ir,
    Mir,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Relocation {
    Static,
    Pic,
}

#[derive(Clone, Copy, ValueEnum)]
enum Architecture {
    #[value(name = "x86-64")]
    X86_64,
    #[value(alias = "arm64")]
    Aarch64,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Syntax {
    Att,
    Intel,
}

#[derive(Clone, Copy, ValueEnum)]
enum Frames {
    None,
    NonLeaf,
    All,
}

fn pass_or_none(name: &str) -> Result<Option<Passes>, String> {
    if name == "none" { Ok(None) } else { Passes::from_name(name).map(Some) }
}

impl CodeFlags {
    pub fn options(&self) -> Options {
        let frame_pointer = match self.frame_pointer {
            Frames::None => FramePointer::None,
            Frames::NonLeaf => FramePointer::NonLeaf,
            Frames::All => FramePointer::All,
        };
        let loaded = LoadedRules::new(self.rules.concat());
        let combines = gisel_combine::Options { loaded, disabled: self.disable_rule.clone(), ..Default::default() };
        Options { combines, ..Options::new() }
            .opt_level(if self.level == 0 { OptLevel::O0 } else { OptLevel::O2 })
            .optimize_ir(self.optimize_ir)
            .triple(self.mtriple.as_deref().unwrap_or(""))
            .cpu(self.mcpu.as_deref().unwrap_or(""))
            .features(self.mattr.join(","))
            .frame_pointer(frame_pointer)
            .threads(self.threads.unwrap_or(0))
            .verify(self.verify_machineinstrs)
    }
}

impl Arguments {
    fn compiler(&self) -> Compiler {
        let is_pic = self.relocation_model == Relocation::Pic;
        let mut options =
            self.code.options().function_sections(self.function_sections).data_sections(self.data_sections);
        (options.tls_descriptors, options.zeros_in_data) = (self.enable_tlsdesc, self.nozero_initialized_in_bss);
        options.debug = self.debug.options();
        options.assembly.include_folders.clone_from(&self.include_folders);
        options.assembly.other_syntax = self.x86_asm_syntax == Syntax::Intel;
        options.address_significance = self.addrsig;
        options.architecture = self.march.map(|architecture| match architecture {
            Architecture::X86_64 => "x86_64",
            Architecture::Aarch64 => "aarch64",
        });
        let mut compiler = Compiler::new(options.relocation_model(if is_pic {
            RelocationModel::Pic
        } else {
            RelocationModel::Static
        }));
        let plan = &mut compiler.plan;
        (plan.print_after_all, plan.time_passes) = (self.print_after_all, self.time_passes);
        plan.retain(|pass| {
            self.start_after.is_none_or(|start| pass > start.last)
                && self.stop_after.is_none_or(|stop| pass <= stop.last)
        });
        if !self.run_pass.is_empty() {
            plan.run_only(|pass| self.run_pass.iter().flatten().any(|passes| passes.contains(pass)));
        }
        compiler
    }

    fn output_kind(&self) -> Output {
        match self.filetype {
            _ if self.stop_after.is_some() || !self.run_pass.is_empty() => {
                Output::Mir(if self.exact_types { Types::Exact } else { Types::Llvm })
            }
            FileType::Asm => Output::Assembly,
            FileType::Obj => Output::Object,
            FileType::Null => Output::Nothing,
        }
    }

    fn output_path(&self) -> PathBuf {
        let extension = if self.filetype == FileType::Obj { "o" } else { "s" };
        match (&self.output, self.input.extension()) {
            (Some(path), _) => path.clone(),
            _ if files::is_stream(&self.input) => self.input.clone(),
            (None, Some(known)) if ["bc", "ll", "mir"].iter().any(|name| known == *name) => {
                self.input.with_extension(extension)
            }
            _ => std::ffi::OsString::from_iter([self.input.as_os_str(), ".".as_ref(), extension.as_ref()]).into(),
        }
    }
}

enum Made {
    Bytes(Vec<u8>),
    /// With how writing it went.
    Draft(Draft, std::io::Result<()>),
}

pub fn run(arguments: Arguments) -> Outcome {
    let is_mir = arguments
        .language
        .map_or(arguments.input.extension().is_some_and(|name| name.eq_ignore_ascii_case("mir")), |language| {
            language == Language::Mir
        });
    let needs_mir = arguments.start_after.is_some()
        || arguments.run_pass.iter().flatten().any(|passes| passes.last > Pass::Legalize);
    if needs_mir && !is_mir {
        return Err("-start-after, and -run-pass of a pass after the legalizer, need MIR input".into());
    }
    let (mut compiler, kind, path) = (arguments.compiler(), arguments.output_kind(), arguments.output_path());
    super::huge_pages::prepare(arguments.input.metadata().map_or(0, |input| input.len() as usize));
    let input = files::read(&arguments.input)?;
    let result = match (kind == Output::Object && !is_mir).then(|| Draft::for_output(&path)).flatten() {
        Some(draft) => compiler.write_last_object(input, &draft.file).map(|written| Made::Draft(draft, written)),
        None if is_mir => compiler.compile_mir(&input, kind).map(Made::Bytes),
        None => compiler.compile_ir(&input, kind).map(Made::Bytes),
    };
    for (_, pass, mir) in &compiler.report.dumps {
        messages::print(format_args!("# After {}\n{mir}", pass.name()));
    }
    messages::warnings(&arguments.input, &compiler);
    let made = result.map_err(|error| format!("{}: {error}", arguments.input.display()))?;
    if kind != Output::Nothing {
        arguments.debug.write_split_file(&compiler)?;
        match made {
            Made::Bytes(bytes) => files::write(&path, &bytes)?,
            Made::Draft(draft, written) => draft.finish(written, &path)?,
        }
    }
    if arguments.time_passes {
        messages::print(compiler.report.time_table());
    }
    // The process ends here, which frees the memory faster.
    std::mem::forget(compiler);
    Ok(ExitCode::SUCCESS)
}

/// clap starts its message with `error:` itself.
fn rules_in(path: PathBuf) -> Result<Vec<Rule>, String> {
    read_rules(&path).map_err(|fault| fault.trim_start_matches("error: ").to_owned())
}
