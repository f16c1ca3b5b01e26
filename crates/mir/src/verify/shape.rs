//! Holds an instruction to its opcode's [`Shape`], and checks how the types of its operands relate.

use super::{Check, require};
use crate::op::*;
use crate::{Anchor, Function, Inst, Operand, RegClass, Traits, Type};

/// With `pointers_are_integers`, as after legalization, a pointer and an `i64` may stand for each other.
pub(super) fn check(func: &Function, inst: Inst, pointers_are_integers: bool) -> Check {
    let mut checker = Checker { func, pointers_are_integers, bound: [None; 26] };
    let shape = func.desc(func.opcode(inst)).shape;
    let def_count = func.def_count(inst);
    checker.operands(shape.results().as_bytes(), &func.operands(inst)[..def_count], 0, "results")?;
    checker.operands(shape.inputs().as_bytes(), func.inputs(inst), def_count, "inputs")?;
    checker.relations(inst)
}

struct Checker<'a> {
    func: &'a Function,
    pointers_are_integers: bool,
    /// The type that each capital stands for.
    bound: [Option<Type>; 26],
}

impl Checker<'_> {
    fn same(&self, first: Type, second: Type) -> bool {
        first == second
            || !first.is_float()
                && !second.is_float()
                && self.pointers_are_integers
                && first.as_int() == second.as_int()
    }

    fn operands(&mut self, letters: &[u8], operands: &[Operand], first: usize, what: &str) -> Check {
        let star = letters.iter().position(|&letter| letter == b'*');
        let least = letters.len() - 2 * usize::from(star.is_some());
        let count = operands.len();
        match star {
            Some(_) => require!(count >= least, "the opcode takes at least {least} {what}, not {count}"),
            None => require!(count == least, "the opcode takes {least} {what}, not {count}"),
        }
        for (index, &operand) in operands.iter().enumerate() {
            let letter = match star {
                Some(star) if index >= star - 1 => letters[(letters.len() + index).saturating_sub(count).max(star)],
                _ => letters[index],
            };
            let letter = star.filter(|_| letter == b'*').map_or(letter, |star| letters[star - 1]);
            self.operand(letter, operand).map_err(|wanted| format!("operand {} must be {wanted}", first + index))?;
        }
        Ok(())
    }

    /// Another class will do if it shares registers with `class`, and so will a register that is in none.
    fn is_in_class(&self, operand: Operand, class: RegClass) -> bool {
        let (func, isa) = (self.func, self.func.isa);
        let Some(reg) = operand.as_reg() else { return false };
        match reg.physical() {
            Some(reg) => isa.members(class).contains(reg) || !isa.members(isa.class_with(reg)).contains(reg),
            None => !(isa.members(func.class(reg)) & isa.members(class)).is_empty(),
        }
    }

    /// The error says what was wanted.
    fn operand(&mut self, letter: u8, operand: Operand) -> Check {
        let ty = operand.as_reg().map_or(Type::NONE, |reg| self.func.ty(reg));
        let is_int = ty.is_int() || ty.is_pointer() && self.pointers_are_integers;
        let is_pointer = ty.is_pointer() || ty.element() == Type::I64 && self.pointers_are_integers;
        let (fits, wanted) = match letter {
            b'I' | b'J' | b'A' | b'B' | b'O' => (is_int, "of an integer type"),
            b'F' | b'G' => (ty.float_format().is_some(), "of a float type"),
            b'P' | b'Q' => (is_pointer, "of a pointer type"),
            b'T' | b'U' => (ty != Type::NONE, "a value with a type"),
            b'v' => (operand.as_reg().is_some(), "a register"),
            b'0'..=b'9' => {
                (self.is_in_class(operand, RegClass(letter - b'0')), "a register of the class that it lists")
            }
            b'p' => (is_pointer && !ty.is_vector(), "a pointer"),
            b'i' => (is_int && !ty.is_vector(), "a scalar integer"),
            b'#' => (matches!(operand, Operand::Imm(_)), "an immediate"),
            b'b' => (matches!(operand, Operand::Block(..)), "a block"),
            b'm' => (matches!(operand, Operand::Mem(_)), "a memory access"),
            b'a' => (matches!(operand, Operand::Address { .. }), "an address"),
            b'c' => (matches!(operand, Operand::IntPredicate(_)), "an integer predicate"),
            b'd' => (matches!(operand, Operand::FloatPredicate(_)), "a float predicate"),
            b's' => (matches!(operand, Operand::Mask(_)), "a shuffle mask"),
            b'k' => (matches!(operand, Operand::Call(_)), "a call site"),
            b'n' => (matches!(operand, Operand::Name(_)), "a name"),
            b'x' => (matches!(operand, Operand::Asm(_)), "inline assembly"),
            _ => (true, ""),
        };
        require!(fits, "{wanted}");
        if letter.is_ascii_uppercase() {
            let bound = *self.bound[usize::from(letter - b'A')].get_or_insert(ty);
            require!(self.same(bound, ty), "of type {bound}, not {ty}");
        }
        Ok(())
    }

    /// What a signature cannot say. The operands fit it already.
    fn relations(&self, inst: Inst) -> Check {
        let func = self.func;
        let (opcode, operands) = (func.opcode(inst), func.operands(inst));
        let ty = |index: usize| operands.get(index).and_then(Operand::as_reg).map_or(Type::NONE, |reg| func.ty(reg));
        let (result, source) = (ty(0), ty(1));
        if opcode.is(Traits::LANEWISE) {
            let mut regs = operands.iter().filter_map(Operand::as_reg);
            require!(regs.all(|reg| func.ty(reg).lanes() == result.lanes()), "the operands differ in their lanes");
        }
        let pieces = operands.len().saturating_sub(1) as u64;
        let is_made_of = |whole: Type, piece: Type| u64::from(whole.bits()) == u64::from(piece.bits()) * pieces;
        match opcode {
            G_BITCAST => require!(result.bits() == source.bits(), "the sizes differ"),
            G_BSWAP => require!(result.lane_bits() % 8 == 0, "the width must be whole bytes"),
            G_SCMP | G_UCMP => require!(result.lane_bits() >= 2, "the result needs at least two bits"),
            G_SEXT_INREG | G_ASSERT_ZEXT | G_ASSERT_SEXT => {
                let widths = 1..=i64::from(result.lane_bits());
                require!(widths.contains(&func.imm(inst, 2)), "the width is out of range");
            }
            G_ASSERT_ALIGN => require!(func.imm(inst, 2) >= 1, "the alignment must be positive"),
            G_SELECT => {
                require!(source.lanes() == 1 || source.lanes() == result.lanes(), "the condition's lanes differ")
            }
            G_MERGE_VALUES => {
                require!(!result.is_vector() && !source.is_vector(), "only scalars are merged");
                require!(is_made_of(result, source), "the pieces do not add up to the result");
            }
            G_UNMERGE_VALUES => require!(is_made_of(ty(pieces as usize), result), "the pieces do not add up"),
            G_BUILD_VECTOR | G_BUILD_VECTOR_TRUNC => {
                require!(
                    u64::from(result.lanes()) == pieces && !source.is_vector(),
                    "it takes one scalar for each lane"
                );
                let truncates = opcode == G_BUILD_VECTOR_TRUNC;
                let fits =
                    if truncates { source.bits() > result.lane_bits() } else { self.same(result.element(), source) };
                require!(fits, "{source} does not suit the lanes of {result}");
            }
            G_CONCAT_VECTORS => {
                let fits = source.is_vector() && self.same(result.element(), source.element());
                require!(fits && is_made_of(result, source), "the pieces do not add up to the result");
            }
            G_EXTRACT_VECTOR_ELT | G_INSERT_VECTOR_ELT => {
                let element = if opcode == G_INSERT_VECTOR_ELT { ty(2) } else { result };
                require!(
                    source.is_vector() && self.same(source.element(), element),
                    "{element} is no lane of {source}"
                );
            }
            G_SHUFFLE_VECTOR => {
                let mask = func.shuffle_mask(inst);
                require!(self.same(result.element(), source.element()), "the lane types differ");
                require!(mask.len() == result.lanes() as usize, "the mask needs one entry for each lane");
                require!(mask.iter().all(|&lane| lane < 2 * source.lanes() as i32), "the mask is out of range");
            }
            _ if opcode.is(Traits::REDUCES) => {
                let fits = !result.is_vector() && result.bits() >= ty(pieces as usize).lane_bits();
                require!(fits, "the result must be a scalar that holds a lane");
            }
            _ if opcode.is(Traits::TRANSFERS_VALUE) => {
                let value = if opcode == G_INDEXED_STORE { source } else { result };
                let bits = func.mem(inst).map_or(0, |access| access.bits);
                require!(bits > 0 && bits <= value.bytes() * 8, "an access of {bits} bits does not suit {value}");
                let extends = opcode.is(Traits::WIDENS);
                require!(!extends || bits < value.bits(), "an extending load must read less than its result");
            }
            _ if opcode.is(Traits::NARROWS) => {
                require!(result.lane_bits() < source.lane_bits(), "the result must be narrower");
            }
            _ if opcode.is(Traits::WIDENS) => {
                require!(result.lane_bits() > source.lane_bits(), "the result must be wider")
            }
            _ if opcode.is(Traits::MASKED) => {
                require!(ty(2).lanes() == result.lanes(), "the mask's lanes differ");
                let scattered = matches!(opcode, G_MASKED_GATHER | G_MASKED_SCATTER);
                require!(source.lanes() == if scattered { result.lanes() } else { 1 }, "the address's lanes differ");
            }
            G_PHI => {
                let is_pair = |pair: &[Operand]| matches!(pair, [Operand::Reg(..), Operand::Block(..)]);
                require!(operands[1..].chunks(2).all(is_pair), "a phi takes pairs of a value and a block");
            }
            G_SWITCH => {
                let is_case = |pair: &[Operand]| match *pair {
                    [Operand::Reg(value, _), Operand::Block(..)] => func.ty(value) == result,
                    _ => false,
                };
                require!(operands[2..].chunks(2).all(is_case), "a case is a value of the switch's type and a block");
            }
            G_BRJT => {
                let anchor = match operands[1] {
                    Operand::Address { anchor, .. } => Some(anchor),
                    other => other.as_reg().and_then(|reg| Some(func.address_of(reg)?.0)),
                };
                let Some(Anchor::JumpTable(table)) = anchor else {
                    return Err("operand 1 must be a jump table".into());
                };
                let mut entries = func.jump_tables[table.index()].iter();
                require!(entries.all(|&entry| (entry as usize) < operands.len() - 2), "a table entry names no block");
            }
            _ => {}
        }
        Ok(())
    }
}
