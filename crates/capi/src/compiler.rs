//! Compilers, and the objects that they make.

use std::ffi::{CString, c_char};
use std::sync::{Mutex, MutexGuard, TryLockError};

use gisel::Options;

use crate::arguments::{Destination, produce, required, slice, string};
use crate::error::{Error, Outcome, c_string, guard};
use crate::options::with_option;

/// The lock turns a call from a resolver or from a second thread into an error.
pub struct Compiler(Mutex<State>);

struct State {
    options: Options,
    compiler: gisel::Compiler,
    warnings: Vec<CString>,
}

impl State {
    fn new(options: Options) -> State {
        State { compiler: gisel::Compiler::new(options.clone()), options, warnings: Vec::new() }
    }
}

impl Compiler {
    fn state(&self) -> Result<MutexGuard<'_, State>, Error> {
        match self.0.try_lock() {
            Ok(state) => Ok(state),
            Err(TryLockError::WouldBlock) => Err(Error::usage("the compiler is busy with another call")),
            Err(TryLockError::Poisoned(poisoned)) => {
                // A panic may have left the working memory in any state.
                let mut state = poisoned.into_inner();
                *state = State::new(state.options.clone());
                self.0.clear_poison();
                Ok(state)
            }
        }
    }

    pub fn run<T>(&self, work: impl FnOnce(&mut gisel::Compiler) -> Result<T, gisel::Error>) -> Result<T, Error> {
        let mut state = self.state()?;
        let result = work(&mut state.compiler);
        state.warnings = state.compiler.warnings().map(c_string).collect();
        Ok(result?)
    }
}

#[unsafe(no_mangle)]
extern "C" fn gisel_compiler_new() -> Box<Compiler> {
    Box::new(Compiler(Mutex::new(State::new(Options::new()))))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn gisel_compiler_set(
    compiler: Option<&Compiler>,
    name: *const c_char,
    value: *const c_char,
) -> Outcome {
    guard(|| {
        // SAFETY: the caller passes C strings.
        let [name, value] = unsafe { [string(name, "name")?, string(value, "value")?] }.map(String::from_utf8_lossy);
        let mut state = required(compiler, "compiler")?.state()?;
        *state = State::new(with_option(state.options.clone(), &name, &value)?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn gisel_compiler_warning(compiler: Option<&Compiler>, index: usize) -> *const c_char {
    let warning = compiler.and_then(|compiler| Some(compiler.state().ok()?.warnings.get(index)?.as_ptr()));
    warning.unwrap_or(std::ptr::null())
}

#[unsafe(no_mangle)]
extern "C" fn gisel_compiler_free(_compiler: Option<Box<Compiler>>) {}

struct Object(Vec<u8>);

#[unsafe(no_mangle)]
unsafe extern "C" fn gisel_compile(
    compiler: Option<&Compiler>,
    ir: *const u8,
    size: usize,
    result: Destination<Object>,
) -> Outcome {
    produce(result, || {
        // SAFETY: the caller passes that many bytes.
        let ir = unsafe { slice(ir, size, "ir")? };
        required(compiler, "compiler")?.run(|compiler| compiler.object(ir)).map(Object)
    })
}

#[unsafe(no_mangle)]
extern "C" fn gisel_object_data(object: Option<&Object>) -> *const u8 {
    object.map_or(std::ptr::null(), |object| object.0.as_ptr())
}

#[unsafe(no_mangle)]
extern "C" fn gisel_object_size(object: Option<&Object>) -> usize {
    object.map_or(0, |object| object.0.len())
}

#[unsafe(no_mangle)]
extern "C" fn gisel_object_free(_object: Option<Box<Object>>) {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_compiler_keeps_its_options_after_a_panic() {
        let compiler = Compiler(Mutex::new(State::new(Options::new().triple("m68k"))));
        assert!(guard(|| compiler.run(|_| panic!("in a pass"))).is_some());
        let message = compiler.run(|compiler| Ok(compiler.object(b"").unwrap_err().to_string())).ok().unwrap();
        assert!(message.contains("m68k"), "{message}");
    }
}
