//! `gisel run`: compiles a module into memory and calls its `main`.

use std::ffi::{CString, OsString, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use clap::Args;

use super::llc::CodeFlags;
use super::{Outcome, files};
use crate::{Compiler, Symbols, jit};

const EXAMPLES: &str = "Examples:
  gisel run program.ll
  gisel run -O0 program.bc --help        (what follows the input goes to the program)
  gisel run -load libz.so.1 -load ./libmine.so program.bc";

/// Compile bitcode or textual IR into memory, and run its main function
#[derive(Args)]
#[command(after_help = EXAMPLES, args_override_self = true)]
pub struct Arguments {
    #[command(flatten)]
    code: CodeFlags,
    /// A shared library whose symbols the program can use
    #[arg(long, value_name = "LIBRARY", alias = "dlopen")]
    load: Vec<PathBuf>,
    /// A .bc or .ll file, or - for standard input; and then the program's arguments
    #[arg(value_name = "INPUT [ARGUMENTS]", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub fn run(arguments: Arguments) -> Outcome {
    let path = Path::new(&arguments.command[0]);
    let words =
        arguments.command.iter().map(|word| CString::new(word.as_bytes()).map(|word| word.into_raw().cast_const()));
    let words: Vec<_> =
        words.chain([Ok(std::ptr::null())]).collect::<Result<_, _>>().map_err(|error| error.to_string())?;
    let options = arguments.code.options();
    let options = if options.cpu.is_empty() { options.cpu("native") } else { options };
    let (input, mut compiler) = (files::read(path)?, Compiler::new(options));
    // SAFETY: running the libraries and the module is what the user asks for.
    let status = unsafe {
        restore_signals();
        take_name(words[0]);
        let mut symbols = Symbols::new();
        for library in &arguments.load {
            symbols.open_library(library).map_err(|error| error.to_string())?;
        }
        let loaded = compiler.load_with_arguments(&[&input], &symbols, &words);
        super::messages::warnings(path, &compiler);
        let loaded = std::mem::ManuallyDrop::new(loaded.map_err(|error| format!("{}: {error}", path.display()))?);
        drop((input, compiler));
        let main = loaded.function("main").ok_or_else(|| format!("{}: there is no function 'main'", path.display()))?;
        jit::call(main, &words)
    };
    std::process::exit(status)
}

/// Rust's runtime ignores one signal and handles two on a small stack of its own. A C program expects none of that.
fn restore_signals() {
    let no_stack = libc::stack_t { ss_sp: std::ptr::null_mut(), ss_flags: libc::SS_DISABLE, ss_size: 0 };
    // SAFETY: no handler is running, and the default action needs no stack.
    unsafe {
        for signal in [libc::SIGPIPE, libc::SIGSEGV, libc::SIGBUS] {
            libc::signal(signal, libc::SIG_DFL);
        }
        libc::sigaltstack(&no_stack, std::ptr::null_mut());
    }
}

/// Sets the name that the C library gives in the messages of `assert`, `err` and `error`.
///
/// # Safety
/// `name` must be a C string that is never freed, and no other thread may be running.
unsafe fn take_name(name: *const c_char) {
    unsafe extern "C" {
        static mut program_invocation_name: *const c_char;
        static mut program_invocation_short_name: *const c_char;
    }
    // SAFETY: passed on to the caller. After a slash there is at least the string's zero.
    unsafe {
        let slash = libc::strrchr(name, b'/'.into());
        program_invocation_name = name;
        program_invocation_short_name = if slash.is_null() { name } else { slash.add(1) };
    }
}
