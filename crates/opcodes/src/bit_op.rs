//! The operations on two integers from which meanings are built, in MIR and in formulas. They have SMT-LIB's meanings.

/// Both operands have the width of the result. A shift by the width or more shifts everything out, `x / 0` is all
/// ones, and `x % 0` is `x`. Signed division divides the magnitudes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum BitOp {
    Add,
    Sub,
    Mul,
    UMulHigh,
    SMulHigh,
    UDiv,
    SDiv,
    URem,
    SRem,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
}
