//! Assembly text. Each function's instructions may be in Intel's syntax, and all else is in AT&T's.

use gisel_asm::Dialect;

use super::Writer;
use crate::inline_asm::register;
use crate::machine::{self, Code, SIZES};

/// What Intel's syntax reads as something other than a symbol, beside sizes and the usual registers.
const KEYWORDS: &str = "and eq ge gt le lt mod ne not or shl shr xor offset ptr flat short near far length lengthof size \
                        sizeof type fword mmword float double long rip eip riz eiz cs ds es fs gs ss ip flags \
                        eflags rflags ssp mxcsr fpsr fpcr dirflag axl bxl cxl dxl";

/// Whether Intel's syntax reads the name at the start of `text` as a symbol.
fn is_plain_symbol(text: &str) -> bool {
    let name = text.split(['@', '+', '-']).next().unwrap_or("").to_ascii_lowercase();
    let is_rare_register = ["mm", "cr", "dr", "db", "tr", "tmm", "bnd", "r"]
        .iter()
        .any(|start| name.strip_prefix(start).is_some_and(|rest| rest.starts_with(|next: char| next.is_ascii_digit())));
    !name.contains(['"', '$'])
        && !is_rare_register
        && register(&name).is_none()
        && !KEYWORDS.split(' ').chain(SIZES.map(|size| size.0)).any(|word| word == name)
}

impl Writer<'_> {
    /// Starts or ends Intel's syntax, if that is wanted.
    pub fn switch_syntax(&mut self, to_intel: bool) {
        if let Some((intel, att)) = crate::X86_64.other_syntax().filter(|_| self.cx.options.other_syntax) {
            self.out.print(format_args!("\t{}", if to_intel { intel } else { att }));
        }
    }

    /// For what is always written in AT&T's syntax.
    pub fn in_att<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        self.switch_syntax(false);
        let result = write(self);
        self.switch_syntax(true);
        result
    }

    #[cold]
    pub fn list(&mut self, code: &Code, symbol: &str) {
        let mut line = String::new();
        if self.cx.options.other_syntax && is_plain_symbol(symbol) {
            _ = machine::print_intel(&mut line, code, symbol);
            return self.out.print(format_args!("\t{line}"));
        }
        _ = machine::print(&mut line, code, symbol);
        self.in_att(|writer| writer.out.print(format_args!("\t{line}")));
    }
}
