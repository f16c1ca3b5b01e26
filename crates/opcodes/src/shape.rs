//! The operands that an opcode takes.

use crate::Props;

/// Results, `=`, then inputs, with a letter for each. A `*` repeats the letter before it any number of times.
///
/// Operands that share a capital have one type.
///
/// | Letters | Operand |
/// |---|---|
/// | `I` `J` | Integers |
/// | `A` `B` `O` | Integers too: an amount to shift by, a truth value, an offset as wide as a pointer |
/// | `F` `G`, `P` `Q`, `T` `U` | Floats, pointers, anything |
/// | `v` `p` `i` | Any register, a scalar pointer, a scalar integer |
/// | `0` to `9` | A register of the target's class with that number |
/// | `#` `b` `m` `a` | An immediate, a block, a memory access, an address |
/// | `c` `d` | An integer predicate, a float predicate |
/// | `s` `k` `n` `x` | A shuffle mask, a call site, a name, inline assembly |
/// | `?` | Anything |
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shape(pub &'static str);

impl Shape {
    const fn result_letters(self) -> usize {
        let mut count = 0;
        while self.0.as_bytes()[count] != b'=' {
            count += 1;
        }
        count
    }

    pub const fn results(self) -> &'static str {
        self.0.split_at(self.result_letters()).0
    }

    pub const fn inputs(self) -> &'static str {
        self.0.split_at(self.result_letters() + 1).1
    }

    /// `FLOAT_RESULT` and `FLOAT_USES`, where they hold.
    pub(crate) const fn float_props(self) -> Props {
        let mut props = match self.results().as_bytes() {
            [b'F' | b'G', ..] => Props::FLOAT_RESULT,
            _ => Props::empty(),
        };
        let mut rest = self.inputs().as_bytes();
        let mut reads_float = false;
        while let [letter @ (b'F' | b'G' | b'd' | b'#'), others @ ..] = rest {
            reads_float |= letter.is_ascii_uppercase();
            rest = others;
        }
        if reads_float && rest.is_empty() {
            props = props.union(Props::FLOAT_USES);
        }
        props
    }
}
