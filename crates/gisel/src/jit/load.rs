//! Compiles a module into the memory of this process.

use std::ffi::c_char;

use super::link::Linker;
use super::{Loaded, Symbols};
use crate::{Compiler, Error};

impl Compiler {
    /// Compiles bitcode or textual IR into the memory of this process, and runs its constructors.
    ///
    /// ```
    /// use gisel::{Compiler, Options, Symbols};
    ///
    /// extern "C" fn square(x: i64) -> i64 {
    ///     x * x
    /// }
    ///
    /// let ir = b"declare i64 @square(i64)
    ///     define i64 @square_plus_one(i64 %x) {
    ///       %square = call i64 @square(i64 %x)
    ///       %sum = add i64 %square, 1
    ///       ret i64 %sum
    ///     }";
    /// let mut symbols = Symbols::new();
    /// symbols.define("square", square as *const _);
    /// // SAFETY: the module has no constructors, and the function has this type.
    /// unsafe {
    ///     let loaded = Compiler::new(Options::new()).load(ir, &symbols)?;
    ///     let function: extern "C" fn(i64) -> i64 = loaded.function("square_plus_one").unwrap();
    ///     assert_eq!(function(7), 50);
    /// }
    /// # Ok::<(), gisel::Error>(())
    /// ```
    ///
    /// # Safety
    /// The module's constructors and ifunc resolvers run now, and its destructors when the result is dropped. They can
    /// do anything that C can.
    pub unsafe fn load(&mut self, ir: &[u8], symbols: &Symbols) -> Result<Loaded, Error> {
        // SAFETY: passed on to the caller.
        unsafe { self.load_all(&[ir], symbols) }
    }

    /// Loads modules that may refer to each other, in cycles too. They become one [`Loaded`].
    ///
    /// # Safety
    /// As for [`Self::load`].
    pub unsafe fn load_all(&mut self, modules: &[&[u8]], symbols: &Symbols) -> Result<Loaded, Error> {
        // SAFETY: passed on to the caller.
        unsafe { self.load_with_arguments(modules, symbols, &[std::ptr::null()]) }
    }

    /// # Safety
    /// As for [`Self::load`]. `arguments` are for the constructors, and end in a null pointer.
    pub(crate) unsafe fn load_with_arguments(
        &mut self,
        modules: &[&[u8]],
        symbols: &Symbols,
        arguments: &[*const c_char],
    ) -> Result<Loaded, Error> {
        let mut linker = Linker::new(self, symbols);
        for (index, &ir) in modules.iter().enumerate() {
            let name =
                |error: Error| if modules.len() > 1 { error.in_module(format!("module {index}")) } else { error };
            linker.add(ir.into(), None).map_err(name)?;
        }
        // SAFETY: passed on to the caller.
        unsafe { linker.finish(arguments) }
    }
}
