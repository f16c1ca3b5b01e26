//! What compiled rules call, and the interpreter that calls the same for rules that are loaded at run time.

mod attempt;
mod loaded;
mod number;

pub use gisel_mir::{Inst, Opcode, Type, op};
use gisel_mir::{Operand, Reg, low_mask};
pub use gisel_rules::combine::coverage::Role;
use gisel_rules::combine::coverage::is_covered;
pub use gisel_rules::combine::{BinaryOp, CountOp, TypeKind};

pub use crate::Preference;
use crate::known;
pub use crate::rewriter::{Rewrite, Rewriter};
pub use loaded::LoadedRules;
pub use number::{Comparison, Num};

#[derive(Debug, Clone, Copy)]
pub struct RuleInfo<'a> {
    pub name: &'a str,
    pub group: &'a str,
    pub file: &'a str,
    pub line: u32,
}

impl RuleInfo<'_> {
    pub(crate) fn of(rule: &crate::Rule) -> RuleInfo<'_> {
        RuleInfo { name: &rule.name, group: &rule.group, file: &rule.file, line: rule.line }
    }
}

pub struct CompiledRules {
    pub rules: &'static [RuleInfo<'static>],
    /// Tells whether a rule fired.
    pub combine: fn(&mut Rewriter, Inst) -> bool,
    /// The roots of the rules that have their first chance after legalization.
    pub late_roots: &'static [Opcode],
}

#[inline(always)]
pub fn reg(operands: &[Operand], index: usize) -> Option<Reg> {
    operands.get(index)?.as_reg()
}

/// A compiled rule, and which of its commutative operands to exchange.
pub type Candidate = (fn(&mut Rewriter, Inst, u32) -> Option<Rewrite>, u32);

/// The shapes of `gisel_rules::combine::Shape` that are no opcode, numbered so that one `match` takes them all.
pub mod shape {
    use super::Opcode;

    pub const UNDEF: Opcode = Opcode(u16::MAX);
    pub const ZERO: Opcode = Opcode(u16::MAX - 1);
    pub const ONE: Opcode = Opcode(u16::MAX - 2);
    pub const ALLONES: Opcode = Opcode(u16::MAX - 3);
    pub const TRUE: Opcode = Opcode(u16::MAX - 4);
    pub const CONSTANT: Opcode = Opcode(u16::MAX - 5);
    pub const OTHER: Opcode = Opcode(u16::MAX - 6);
}

pub fn has_kind(ty: Type, kind: TypeKind) -> bool {
    match kind {
        TypeKind::Any => true,
        TypeKind::Int => ty.is_int(),
        TypeKind::Float => ty.float_format().is_some(),
        TypeKind::Pointer => ty.is_pointer(),
    }
}

/// Whether the proof of a rule, which is about scalars of certain widths, covers values of these types.
#[inline(never)]
pub fn proof_covers(roles: &[Role], types: &[Type]) -> bool {
    types.iter().all(|ty| ty.lanes() == types[0].lanes()) && is_covered(roles, |id| types[id].lane_bits())
}

impl Rewriter<'_> {
    #[inline]
    pub fn stage(&self) -> crate::Stage {
        self.stage
    }

    pub fn shape(&self, inst: Inst, index: usize) -> Opcode {
        let reg = match self.func.operand(inst, index) {
            Operand::Reg(reg, _) => reg,
            Operand::IntPredicate(predicate) => return Opcode(predicate as u16),
            _ => return shape::OTHER,
        };
        if let Some(def) = self.func.def(reg) {
            return self.func.opcode(def);
        }
        match self.func.bits_of(reg) {
            Some(0) => shape::ZERO,
            Some(1) if self.func.ty(reg).lane_bits() == 1 => shape::TRUE,
            Some(1) => shape::ONE,
            Some(bits) if bits & 1 != 0 && bits == low_mask(self.func.ty(reg).lane_bits()) => shape::ALLONES,
            Some(_) => shape::CONSTANT,
            None if self.func.is_undef(reg) => shape::UNDEF,
            None => shape::OTHER,
        }
    }

    /// Tries the candidates whose bits are set in `live`, until one fires.
    #[inline]
    pub fn try_candidates(&mut self, root: Inst, candidates: &[Candidate], mut live: u64) -> bool {
        while live != 0 {
            let (rule, swaps) = candidates[live.trailing_zeros() as usize];
            if rule(self, root, swaps).is_some() {
                return true;
            }
            live &= live - 1;
        }
        false
    }

    /// Hundreds of rules call this, so it is kept out of line.
    #[inline(never)]
    pub fn operands(&self, inst: Inst) -> &[Operand] {
        self.func.operands(inst)
    }

    #[inline]
    pub fn repeats_last_input(&self, inst: Inst) -> bool {
        matches!(self.func.operands(inst), [.., lhs, rhs] if lhs.as_reg() == rhs.as_reg())
    }

    #[inline(never)]
    pub fn ty(&self, reg: Reg) -> Type {
        self.func.ty(reg)
    }

    /// The instruction with this opcode that has `reg` as its result number `index`.
    #[inline(never)]
    pub fn definition(&self, reg: Reg, opcode: Opcode, index: usize) -> Option<Inst> {
        self.func.def_with(reg, opcode).filter(|&inst| self.func.reg(inst, index) == reg)
    }

    #[inline(never)]
    pub fn number(&self, reg: Reg) -> Option<Num> {
        Some(Num::new(self.func.bits_of(reg)?, self.func.ty(reg).lane_bits()))
    }

    pub fn immediate(&self, inst: Inst, index: usize) -> Num {
        Num::literal(self.func.imm(inst, index), 128)
    }

    pub fn predicate(&self, compare: Inst, is_swapped: bool) -> Comparison {
        let written = match self.func.operand(compare, 1) {
            Operand::IntPredicate(predicate) => Comparison::Int(predicate),
            Operand::FloatPredicate(predicate) => Comparison::Float(predicate),
            _ => unreachable!("a compare has a predicate"),
        };
        if is_swapped { written.swapped() } else { written }
    }

    #[inline(never)]
    pub fn constant(&mut self, ty: Type, number: Num) -> Reg {
        self.func.const_bits(ty, number.bits)
    }

    pub fn has_flags(&self, inst: Inst, flags: u32) -> bool {
        self.func.flags(inst).bits() & flags == flags
    }

    #[inline(never)]
    pub fn known_zeros(&mut self, reg: Reg) -> Num {
        let known = self.state.known.bits(self.func, reg);
        Num { bits: known.zeros, width: known.width }
    }

    #[inline(never)]
    pub fn known_ones(&mut self, reg: Reg) -> Num {
        let known = self.state.known.bits(self.func, reg);
        Num { bits: known.ones, width: known.width }
    }

    pub fn sign_bits(&mut self, reg: Reg) -> u32 {
        self.state.known.sign_bits(self.func, reg)
    }

    pub fn has_undef(&self, reg: Reg) -> bool {
        known::has_undef(self.func, reg)
    }

    pub fn never_poison(&self, reg: Reg) -> bool {
        known::never_poison(self.func, reg)
    }

    pub fn never_nan(&self, reg: Reg) -> bool {
        known::never_nan(self.func, reg)
    }
}
