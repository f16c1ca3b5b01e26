//! From the expressions of debug records to terms.
//!
//! The IR's expressions calculate at the width of their operands, and terms in whole words.

#![expect(non_upper_case_globals, reason = "patterns use the names in the DWARF standard")]

use gimli::constants::*;
use gisel_mir::IntPredicate::{self, *};
use gisel_mir::debug::{Operator, Term, TermId, Terms};
use gisel_mir::op::*;
use smallvec::SmallVec;

const CONVERT: u64 = 0x1001;
const ARGUMENT: u64 = 0x1005;
const EXTRACT_SIGNED: u64 = 0x1006;
const EXTRACT_UNSIGNED: u64 = 0x1007;

#[derive(Clone, Copy)]
pub struct Operand {
    term: TermId,
    /// A constant of the expression has none, and takes that of the other operand.
    bits: Option<u32>,
    is_signed: Option<bool>,
}

impl Operand {
    pub const UNKNOWN: Operand = Operand::new(TermId::UNKNOWN, 64);

    pub const fn new(term: TermId, bits: u32) -> Operand {
        Operand { term, bits: Some(bits), is_signed: None }
    }

    fn width(self) -> u32 {
        self.bits.unwrap_or(64)
    }

    /// The term for a variable that has this value.
    #[inline]
    pub fn in_whole_bytes(self, terms: &mut Terms) -> TermId {
        if self.width().is_multiple_of(8) { self.term } else { terms.extend(self.term, self.width(), false) }
    }
}

/// The term for a variable. With `gives_address`, the expression leads to where the variable lies.
pub fn evaluate(terms: &mut Terms, mut words: &[u64], arguments: &[Operand], gives_address: bool) -> Option<TermId> {
    let mut stack = SmallVec::<[Operand; 4]>::new();
    if words.first() != Some(&ARGUMENT) {
        stack.extend(arguments.first().copied());
    }
    let (mut has_calculated, mut is_value) = (false, false);
    while let Some(&word) = words.split_off_first() {
        let mut next = || words.split_off_first().copied();
        let result = match word {
            ARGUMENT => {
                stack.push(*arguments.get(next()? as usize)?);
                continue;
            }
            CONVERT => convert(terms, stack.pop()?, next()?.try_into().ok()?, next()?),
            EXTRACT_SIGNED | EXTRACT_UNSIGNED => {
                let (offset, bits) = (next().filter(|&offset| offset < 64)?, next()?.try_into().ok()?);
                let lowered = terms.with_number(Operator::ShiftRight, stack.pop()?.term, offset as i64);
                is_value = true;
                Operand::new(terms.extend(lowered, bits, word == EXTRACT_SIGNED), 64)
            }
            _ => match DwOp(word.try_into().ok()?) {
                DW_OP_stack_value => {
                    is_value = true;
                    continue;
                }
                DW_OP_deref if words.is_empty() && !gives_address => {
                    return Some(terms.add(Term::Memory(stack.pop()?.term)));
                }
                operation => apply(terms, operation, &mut stack, &mut words)?,
            },
        };
        stack.push(result);
        has_calculated = true;
    }
    let &[result] = &stack[..] else { return None };
    if gives_address && !is_value {
        return Some(terms.add(Term::Memory(result.term)));
    }
    (is_value || !has_calculated).then(|| result.in_whole_bytes(terms))
}

/// Conversions come in pairs. The first says how the second extends.
fn convert(terms: &mut Terms, from: Operand, bits: u32, encoding: u64) -> Operand {
    let is_signed = matches!(DwAte(encoding as u8), DW_ATE_signed | DW_ATE_signed_char);
    let term = match bits {
        _ if bits <= from.width() => from.term,
        ..=64 => terms.extend(from.term, from.width(), from.is_signed.unwrap_or(is_signed)),
        _ => TermId::UNKNOWN,
    };
    Operand { term, bits: Some(bits), is_signed: Some(is_signed) }
}

fn apply(
    terms: &mut Terms,
    operation: DwOp,
    stack: &mut SmallVec<[Operand; 4]>,
    words: &mut &[u64],
) -> Option<Operand> {
    let mut number =
        |value: u64, is_signed| Operand { term: terms.add(Term::Number(value as i64)), bits: None, is_signed };
    let (operation, rhs) = match operation {
        DW_OP_constu | DW_OP_consts => return Some(number(*words.split_off_first()?, Some(operation == DW_OP_consts))),
        _ if (DW_OP_lit0.0..=DW_OP_lit31.0).contains(&operation.0) => {
            return Some(number((operation.0 - DW_OP_lit0.0).into(), None));
        }
        DW_OP_dup => return stack.last().copied(),
        DW_OP_deref | DW_OP_deref_size => {
            let bytes = if operation == DW_OP_deref { 8 } else { *words.split_off_first()? };
            let bytes = u8::try_from(bytes).ok().filter(|bytes| (1..=8).contains(bytes))?;
            return Some(Operand::new(terms.add(Term::Load(stack.pop()?.term, bytes)), 64));
        }
        DW_OP_plus_uconst => (DW_OP_plus, number(*words.split_off_first()?, None)),
        DW_OP_not => (DW_OP_xor, number(u64::MAX, None)),
        DW_OP_neg => (DW_OP_mul, number(u64::MAX, None)),
        _ => (operation, stack.pop()?),
    };
    let lhs = stack.pop()?;
    let bits = lhs.bits.max(rhs.bits);
    let width = bits.unwrap_or(64);
    // Only an index is narrower than what it meets.
    let [left, mut right] = [lhs, rhs]
        .map(|side| if side.width() < width { terms.extend(side.term, side.width(), true) } else { side.term });
    if let Some(predicate) = predicate(operation, rhs.is_signed) {
        return Some(Operand::new(terms.compare(predicate, width, left, right), 1));
    }
    let opcode = match operation {
        DW_OP_plus => G_ADD,
        DW_OP_minus => G_SUB,
        DW_OP_mul => G_MUL,
        DW_OP_div => G_SDIV,
        DW_OP_mod => G_SREM,
        DW_OP_and => G_AND,
        DW_OP_or => G_OR,
        DW_OP_xor => G_XOR,
        DW_OP_shl => G_SHL,
        DW_OP_shr => G_LSHR,
        DW_OP_shra => G_ASHR,
        _ => return None,
    };
    if matches!(opcode, G_SHL | G_LSHR | G_ASHR) {
        right = terms.extend(right, width, false);
    }
    Some(Operand { term: terms.calculate(opcode, width, left, right), bits, is_signed: None })
}

/// One operation stands for both the signed and the unsigned order. Only the spelling of a constant tells which.
fn predicate(operation: DwOp, is_signed: Option<bool>) -> Option<IntPredicate> {
    let signed = match operation {
        DW_OP_eq => return Some(Eq),
        DW_OP_ne => return Some(Ne),
        DW_OP_lt => Slt,
        DW_OP_le => Sle,
        DW_OP_gt => Sgt,
        DW_OP_ge => Sge,
        _ => return None,
    };
    Some(if is_signed? { signed } else { signed.unsigned() })
}
