//! `gisel tblgen`: LLVM's GlobalISel generators, with the flags of `llvm-tblgen`.

use std::ffi::{OsStr, OsString};
use std::io::{self, BufWriter, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use clap::builder::BoolishValueParser;
use clap::{ArgAction, Args};
use gisel_llvm_tables::{Coverage, FixedOpcodes, Release, Report, SelectorOptions};
use gisel_tablegen::{Diagnostic, Loader, Records};

use super::{Outcome, files, messages};

/// Names the real `llvm-tblgen`, for the back ends that only it has.
const REAL_TBLGEN: &str = "GISEL_LLVM_TBLGEN";

const OWN_BACK_ENDS: [&str; 3] = ["gen-global-isel", "gen-global-isel-combiner", "print-records"];

const EXAMPLES: &str = "Examples:
  gisel tblgen -gen-global-isel -I llvm/include -I llvm/lib/Target/BPF llvm/lib/Target/BPF/BPF.td -o BPFGenGlobalISel.inc
  gisel tblgen -gen-global-isel -warn-on-skipped-patterns -report=skipped.json -I ... Toy.td -o /dev/null
  gisel tblgen -gen-global-isel-combiner -combiners=ToyPreLegalizerCombiner -I ... Toy.td

Other back ends of llvm-tblgen are refused, unless GISEL_LLVM_TBLGEN names the program to hand them to.";

/// Generate LLVM's GlobalISel tables from TableGen, or print its records
#[derive(Args)]
#[command(after_help = EXAMPLES, args_override_self = true)]
pub struct Arguments {
    /// A .td file, or - for standard input
    #[arg(default_value = "-")]
    input: PathBuf,
    /// The output file, or - for standard output
    #[arg(short, default_value = "-")]
    output: PathBuf,
    /// Search this folder for included files
    #[arg(short = 'I', value_name = "FOLDER")]
    include_dirs: Vec<PathBuf>,
    /// Define a preprocessor macro
    #[arg(short = 'D', value_name = "MACRO")]
    macros: Vec<String>,
    /// Write a make rule that lists the files that were read
    #[arg(short = 'd', value_name = "FILE")]
    dependencies: Option<PathBuf>,
    /// Leave the output file untouched if it would not change
    #[arg(long)]
    write_if_changed: bool,
    /// Do not warn of template arguments that nothing uses
    #[arg(long)]
    no_warn_on_unused_template_args: bool,
    #[command(flatten)]
    back_end: BackEnd,
    /// The GICombiner records to generate
    #[arg(long, value_name = "NAMES", value_delimiter = ',', required_if_eq("gen_global_isel_combiner", "true"))]
    combiners: Vec<String>,
    /// Share checks between a selector's rules
    #[arg(long, num_args = 0..=1, require_equals = true, action = ArgAction::Set, value_parser = BoolishValueParser::new())]
    #[arg(default_value = "true", default_missing_value = "true")]
    optimize_match_table: bool,
    /// Have a selector record which rules fire
    #[arg(long)]
    instrument_gisel_coverage: bool,
    /// Warn of each rule that never fired, by this record of such a selector's runs
    #[arg(long, value_name = "FILE")]
    gisel_coverage_file: Option<PathBuf>,
    /// Say why each pattern that gives no rule is skipped, and what would fix it
    #[arg(long)]
    warn_on_skipped_patterns: bool,
    /// Say which rules can never fire because an earlier one always does
    #[arg(long)]
    warn_on_hidden_rules: bool,
    /// Write the skipped patterns and hidden rules as JSON
    #[arg(long, value_name = "FILE", requires = "gen_global_isel")]
    report: Option<PathBuf>,
    #[command(flatten)]
    _without_effect: WithoutEffect,
}

/// Flags that LLVM's build may pass, and that change nothing in `llvm-tblgen`'s GlobalISel back ends either.
#[derive(Args)]
struct WithoutEffect {
    /// Allow long string literals. These tables have none either way
    #[arg(long, num_args = 0..=1, require_equals = true, value_parser = BoolishValueParser::new())]
    long_string_literals: Option<bool>,
    /// Only for -gen-dag-isel
    #[arg(long)]
    instrument_coverage: bool,
    /// Only for -gen-dag-isel
    #[arg(long)]
    omit_comments: bool,
}

#[derive(Args)]
#[group(multiple = false)]
struct BackEnd {
    /// Print all classes and records (the default)
    #[arg(long)]
    print_records: bool,
    /// Print all records as JSON
    #[arg(long)]
    dump_json: bool,
    /// Only check the input
    #[arg(long)]
    null_backend: bool,
    /// Generate an instruction selector
    #[arg(long)]
    gen_global_isel: bool,
    /// Generate combiners
    #[arg(long)]
    gen_global_isel_combiner: bool,
}

impl BackEnd {
    fn makes_table(&self) -> bool {
        self.gen_global_isel || self.gen_global_isel_combiner
    }
}

enum Failure {
    /// It shows its own place and severity.
    Input(Diagnostic),
    Other(String),
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Failure::Input(diagnostic)
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Failure::Other(message)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Failure::Other(format!("cannot write the output: {error}"))
    }
}

/// Becomes the real `llvm-tblgen` if the command line asks for a back end that only it has, or says why it cannot.
/// Such back ends have flags of their own, so this comes before parsing.
pub fn hand_over(arguments: &[OsString]) -> Option<String> {
    let arguments = arguments.get(1..)?.strip_prefix(&[OsString::from("tblgen")])?;
    let flags = arguments.iter().filter_map(|argument| argument.to_str()?.strip_prefix('-'));
    let mut names = flags.map(|flag| flag.strip_prefix('-').unwrap_or(flag));
    let name =
        names.find(|name| (name.starts_with("gen-") || name.starts_with("print-")) && !OWN_BACK_ENDS.contains(name))?;
    Some(match std::env::var_os(REAL_TBLGEN).filter(|program| !program.is_empty()) {
        // Without the variable, a link back to this program refuses and does not loop.
        Some(program) => {
            let error = Command::new(&program).args(arguments).env_remove(REAL_TBLGEN).exec();
            format!("cannot run {}, which {REAL_TBLGEN} names: {error}", program.display())
        }
        None => format!("gisel has no back end -{name}; set {REAL_TBLGEN} to an llvm-tblgen that should run it"),
    })
}

pub fn run(arguments: Arguments) -> Outcome {
    let release = Release::find(&arguments.include_dirs);
    if arguments.back_end.makes_table()
        && let Some(Err(error)) = release.as_ref().map(Release::check)
    {
        show([error]);
        return Ok(ExitCode::FAILURE);
    }
    match generate(&arguments) {
        Ok(()) => Ok(ExitCode::SUCCESS),
        Err(Failure::Other(message)) => Err(message),
        Err(Failure::Input(diagnostic)) => {
            show([match release {
                Some(release) => release.annotate(diagnostic),
                None => diagnostic,
            }]);
            Ok(ExitCode::FAILURE)
        }
    }
}

fn generate(arguments: &Arguments) -> Result<(), Failure> {
    let Arguments { back_end, output, .. } = arguments;
    if arguments.dependencies.is_some() && files::is_stream(output) {
        return Err(Failure::Other("-d needs an output file, named with -o".to_owned()));
    }
    // The process is about to end, which frees the records faster than dropping them would.
    let records: &Records = Box::leak(Box::new(load(arguments)?));
    show(records.messages());

    let opcodes = back_end.makes_table().then(|| FixedOpcodes::find(&arguments.include_dirs)).flatten();
    let mut bytes = Vec::new();
    if back_end.gen_global_isel {
        bytes = selector(arguments, records, opcodes.as_ref())?;
    } else if back_end.gen_global_isel_combiner {
        for name in &arguments.combiners {
            let combiner = gisel_llvm_tables::combiner(records, name, opcodes.as_ref())?;
            show(combiner.warnings);
            bytes.extend(combiner.code);
        }
    } else if !back_end.null_backend {
        // The records of a large target run to hundreds of megabytes, so a stream gets them as they come.
        let mut stream = BufWriter::new(files::standard_output()?);
        let out: &mut (dyn Write + Send) = if files::is_stream(output) { &mut stream } else { &mut bytes };
        if back_end.dump_json { records.dump_json(out) } else { records.print(out) }?;
        out.flush()?;
    }

    if let Some(path) = &arguments.dependencies {
        let included = records.files().into_iter().map(Path::new).filter(|&file| file != arguments.input);
        files::write(path, &make_rule(output, included.chain(opcodes.iter().map(|opcodes| &*opcodes.path))))?;
    }
    let is_current =
        arguments.write_if_changed && output.is_file() && files::read(output).is_ok_and(|old| old == bytes);
    if is_current { Ok(()) } else { Ok(files::write(output, &bytes)?) }
}

fn load(arguments: &Arguments) -> Result<Records, Failure> {
    let loader = arguments.include_dirs.iter().fold(Loader::new(), Loader::include_dir);
    let mut loader = arguments.macros.iter().fold(loader, Loader::define);
    if arguments.no_warn_on_unused_template_args {
        loader = loader.allow_unused_template_arguments();
    }
    if files::is_stream(&arguments.input) {
        return Ok(loader.load_text("<stdin>", &String::from_utf8_lossy(&files::read(&arguments.input)?))?);
    }
    Ok(loader.load_file(&arguments.input)?)
}

fn selector(arguments: &Arguments, records: &Records, opcodes: Option<&FixedOpcodes>) -> Result<Vec<u8>, Failure> {
    let fired = arguments.gisel_coverage_file.as_deref().and_then(read_coverage);
    let options = SelectorOptions {
        optimize: arguments.optimize_match_table,
        coverage: arguments.instrument_gisel_coverage,
        fired: fired.as_ref(),
        report: arguments.warn_on_skipped_patterns || arguments.warn_on_hidden_rules || arguments.report.is_some(),
        opcodes,
    };
    let selector = gisel_llvm_tables::selector(records, options)?;
    for (pattern, rule) in selector.uncovered {
        show([pattern.warning(format!("Pattern is not covered by a test: rule {rule} never fired"))]);
    }
    selector.report.map_or(Ok(()), |report| deliver(arguments, &report))?;
    Ok(selector.code)
}

/// The first build names the file before any selector has run, so its absence is no error.
fn read_coverage(path: &Path) -> Option<Coverage> {
    let coverage = files::read(path).and_then(|bytes| {
        Coverage::parse(&bytes).ok_or_else(|| format!("{} is cut short, or is no coverage file", path.display()))
    });
    coverage.inspect_err(|problem| show([format!("gisel: warning: coverage is not checked: {problem}")])).ok()
}

fn deliver(arguments: &Arguments, report: &Report) -> Result<(), String> {
    if arguments.warn_on_skipped_patterns {
        show(report.skipped.iter().map(|skipped| skipped.warning()));
    }
    if arguments.warn_on_hidden_rules {
        show(report.hidden.iter().map(|hidden| hidden.warning()));
    }
    if arguments.warn_on_skipped_patterns || arguments.warn_on_hidden_rules {
        show([report.summary().trim_end()]);
    }
    arguments.report.as_ref().map_or(Ok(()), |path| files::write(path, report.to_json().as_bytes()))
}

fn show(lines: impl IntoIterator<Item = impl std::fmt::Display>) {
    lines.into_iter().for_each(messages::line);
}

fn make_rule<'p>(target: &Path, sources: impl Iterator<Item = &'p Path>) -> Vec<u8> {
    let escaped = |path: &OsStr| {
        let bytes = path.as_encoded_bytes().iter().flat_map(|&byte| match byte {
            b' ' | b'#' => vec![b'\\', byte],
            b'$' => vec![b'$', byte],
            _ => vec![byte],
        });
        bytes.collect::<Vec<u8>>()
    };
    let mut words = vec![[escaped(target.as_os_str()), b":".into()].concat()];
    words.extend(sources.map(|source| escaped(source.as_os_str())));
    [words.join(&b' '), b"\n".into()].concat()
}
