//! What each `$N` of a lowered statement stands for. The list takes the place of the constraint string, so that MIR
//! text carries it: `r32:0,m:1,i:2`.

use std::fmt;

/// The letter of [`Binding::Exit`].
pub const EXIT: char = 'e';

/// An index is that of an operand of the `INLINE_ASM`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Binding {
    /// With the width of the value, which allocation forgets.
    Register {
        index: usize,
        bits: u32,
    },
    /// The operand is a base register or the address of a slot or symbol. The next is an offset from it.
    Memory(usize),
    /// The operand is an integer or a symbol's address.
    Constant(usize),
    Stack(usize),
    /// The label of `asm goto` with this number, from 1.
    Label(usize),
    /// The result that gets the number of the label that was taken, or 0.
    Exit(usize),
    /// The template cannot name it.
    Hidden,
}

impl fmt::Display for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Binding::Register { index, bits } => write!(f, "r{bits}:{index}"),
            Binding::Memory(index) => write!(f, "m:{index}"),
            Binding::Constant(index) => write!(f, "i:{index}"),
            Binding::Stack(depth) => write!(f, "s:{depth}"),
            Binding::Label(number) => write!(f, "l:{number}"),
            Binding::Exit(index) => write!(f, "{EXIT}:{index}"),
            Binding::Hidden => f.write_str("-"),
        }
    }
}

impl Binding {
    pub fn list(text: &str) -> Option<Vec<Binding>> {
        text.split(',').map(Binding::parse).collect()
    }

    fn parse(text: &str) -> Option<Binding> {
        let Some((kind, number)) = text.split_once(':') else { return Some(Binding::Hidden) };
        let number = number.parse().ok()?;
        Some(match kind {
            "m" => Binding::Memory(number),
            "i" => Binding::Constant(number),
            "s" => Binding::Stack(number),
            "l" => Binding::Label(number),
            "e" => Binding::Exit(number),
            _ => Binding::Register { index: number, bits: kind.strip_prefix('r')?.parse().ok()? },
        })
    }
}
