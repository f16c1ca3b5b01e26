//! Reads one instruction: as an interned constant, as one of gisel's, or failing both as an opaque one.

use super::Parser;
use super::cursor::{Cursor, Parsed};
use super::mention::{self, is_at_reg, reg_mention};
use crate::op::*;
use crate::text::{float, spelling};
use crate::{
    Block, Constant, Flags, Function, MemAccess, MemFlags, Opcode, Operand, Ordering, Position, Props, Reg, Type,
};

/// LLVM's generic opcodes that gisel lacks, and that do nothing but compute their results.
const PURE_OPCODES: &str = "G_CONSTANT G_FCONSTANT G_IMPLICIT_DEF G_GLOBAL_VALUE G_FRAME_INDEX G_BLOCK_ADDR \
    G_JUMP_TABLE G_CONSTANT_POOL G_CONSTANT_FOLD_BARRIER G_EXTRACT G_INSERT G_EXTRACT_SUBVECTOR G_INSERT_SUBVECTOR \
    G_SPLAT_VECTOR G_STEP_VECTOR G_VSCALE G_VECTOR_COMPRESS G_SMULFIX G_UMULFIX G_SMULFIXSAT G_UMULFIXSAT \
    G_FMINNUM_IEEE G_FMAXNUM_IEEE G_TRUNC_SSAT_S G_TRUNC_SSAT_U G_TRUNC_USAT_U G_UAVGFLOOR G_UAVGCEIL G_SAVGFLOOR \
    G_SAVGCEIL";

/// An instruction cut into its parts: `results = flags NAME inputs`.
pub(super) struct Line<'a> {
    /// Without the mark.
    pub whole: Cursor<'a>,
    pub is_marked_opaque: bool,
    results: Cursor<'a>,
    flags: Cursor<'a>,
    pub name: Cursor<'a>,
    inputs: Cursor<'a>,
}

impl<'a> Line<'a> {
    pub(super) fn split(mut text: Cursor<'a>) -> Parsed<Line<'a>> {
        let is_marked_opaque = text.eat_word("opaque");
        text.skip_space();
        let whole = text;
        let results = text.take(text.find_unquoted("=").unwrap_or(0));
        text.eat("=");
        let mut flags = text;
        // Flags are in lower case. Some targets' opcodes start so too, but none is all lower case.
        let is_flag = |word: &str| !word.is_empty() && word.bytes().all(|b| b.is_ascii_lowercase() || b == b'-');
        while is_flag(text.peek_word()) {
            text.word();
        }
        text.skip_space();
        let name = text.take(text.peek_word().len());
        if !name.rest.starts_with(|first: char| first.is_ascii_alphabetic()) {
            return Err(name.fault("expected an opcode"));
        }
        Ok(Line { whole, is_marked_opaque, results, flags: flags.take(name.offset - flags.offset), name, inputs: text })
    }

    /// Guesses whether an instruction that gisel does not know never passes control to the next.
    pub(super) fn looks_final(&self) -> bool {
        let (name, mut inputs) = (self.name.rest, self.inputs);
        let is_plain_jump = inputs.at("%bb.") && inputs.item().rest.len() == self.inputs.trimmed().rest.len();
        is_plain_jump
            || name.starts_with("RET")
            || name.starts_with("TCRETURN")
            || name.starts_with("G_BRJT")
            || name == "G_BRINDIRECT"
    }
}

impl<'a> Parser<'a, '_> {
    pub(super) fn opcode(&self, line: &Line<'a>) -> Option<Opcode> {
        if line.name.rest == "PHI" { Some(G_PHI) } else { self.scope.opcodes.get(line.name.rest).copied() }
    }

    /// `None` if the failure only means that the instruction is opaque.
    fn unless_opaque<T>(&self, result: Parsed<T>) -> Parsed<Option<T>> {
        match result {
            Err(fault) if fault.is_unknown && !self.is_extended => Ok(None),
            other => other.map(Some),
        }
    }

    /// Whether `line` defines a constant, which then stands for its register. Vectors come after their lanes.
    pub(super) fn intern_constant(&mut self, line: &Line<'a>, vectors: bool) -> Parsed<bool> {
        const SCALAR_OPCODES: usize = 8;
        let is_candidate = if vectors {
            line.name.rest == "G_BUILD_VECTOR"
        } else {
            PURE_OPCODES.split_whitespace().take(SCALAR_OPCODES).any(|name| name == line.name.rest)
        };
        let mut results = line.results;
        if !is_candidate || line.is_marked_opaque || !is_at_reg(results) {
            return Ok(false);
        }
        let mention = reg_mention(&mut results)?;
        results.finish()?;
        let info = self.reg_info(&mention)?;
        let Some(ty) = info.ty.filter(|_| info.class.is_none()) else { return Ok(false) };
        let mut inputs = line.inputs.before("debug-location");
        let constant = self.constant(line.name, ty, &mut inputs);
        let Some(Some(constant)) = self.unless_opaque(constant)? else { return Ok(false) };
        inputs.eat(",");
        inputs.finish()?;
        if self.func.ty(constant) != ty {
            return Err(line.inputs.fault(format!("the constant is not of type {ty}")));
        }
        self.regs.entry(mention.name).or_default().reg = Some(constant);
        Ok(true)
    }

    fn constant(&mut self, name: Cursor<'a>, ty: Type, text: &mut Cursor<'a>) -> Parsed<Option<Reg>> {
        let start = *text;
        let check_size = |bits| match () {
            _ if ty.is_vector() || bits != ty.bits() => Err(start.fault(format!("the constant is not of type {ty}"))),
            _ if bits > 128 => Err(start.unknown("a constant has at most 128 bits")),
            _ => Ok(()),
        };
        Ok(Some(match name.rest {
            "G_IMPLICIT_DEF" => self.func.undef(ty),
            "G_CONSTANT" => {
                check_size(text.ty()?.bits())?;
                let bits = text.eat_from(&[("false", 0), ("true", 1)]).map_or_else(|| text.bits(), Ok)?;
                self.func.const_bits(ty, bits)
            }
            "G_FCONSTANT" => {
                let format = float::format_named(text.word()).ok_or_else(|| start.unknown("expected a float type"))?;
                check_size(format.bits())?;
                if ty.float_format() != Some(format) {
                    return Err(start.unknown(format!("the constant is not of type {ty}")));
                }
                let literal = text.item();
                let bits = float::parse(format, literal.rest);
                let bits = bits.ok_or_else(|| literal.fault("expected a number that the type holds exactly"))?;
                self.carried.floats.insert((ty, bits));
                self.func.const_bits(ty, bits)
            }
            "G_BUILD_VECTOR" => {
                let mut lanes = Vec::new();
                while is_at_reg(*text) {
                    let Some(lane) = self.reg_info(&reg_mention(text)?)?.reg else { return Ok(None) };
                    lanes.push(lane);
                    text.eat(",");
                }
                let are_lanes = lanes.iter().all(|&lane| self.func.ty(lane) == ty.element());
                let fits = are_lanes && ty.is_vector() && lanes.len() == ty.lanes() as usize;
                return Ok(if fits { self.func.const_vector(&lanes) } else { None });
            }
            _ => {
                let (anchor, offset) = self.address(text)?;
                if !ty.is_pointer() || ty.is_vector() {
                    return Err(name.fault("an address must have a pointer type"));
                }
                self.func.intern(ty, Constant::Address(anchor, offset))
            }
        }))
    }

    pub(super) fn inst(&mut self, block: Block, line: &Line<'a>) -> Parsed<()> {
        if line.is_marked_opaque {
            return self.opaque_inst(block, line);
        }
        match self.known_inst(block, line) {
            Err(fault) if fault.is_unknown && !self.is_extended => self.opaque_inst(block, line),
            outcome => outcome,
        }
    }

    fn known_inst(&mut self, block: Block, line: &Line<'a>) -> Parsed<()> {
        // LLVM's targets, and its indirect branches, have other operands than gisel's of the same name.
        let is_shared = |opcode: &Opcode| !opcode.is_target() && !matches!(*opcode, G_BRJT | G_BRINDIRECT);
        let opcode = self.opcode(line).filter(|opcode| self.is_extended || is_shared(opcode));
        let opcode = opcode.ok_or_else(|| line.name.unknown(format!("unknown opcode '{}'", line.name.rest)))?;
        let mut flags = flags(line.flags)?;
        // Files of release 0.1.0 spell `clearupper` as `exact`.
        if flags == Flags::EXACT && !opcode.is_target() && opcode.desc().flags == Flags::CLEARUPPER {
            flags = Flags::CLEARUPPER;
        }

        let mut results = line.results;
        let mut operands = results.items(|text| self.reg_operand(text, opcode))?;
        results.finish()?;
        let def_count = checked_result_count(operands.len(), line)?;
        let mut rest = line.inputs;
        let mut inputs = rest.take(rest.find_unquoted("::").unwrap_or(rest.rest.len())).before("debug-location");
        while !inputs.is_done() {
            operands.push(self.operand(&mut inputs, opcode)?);
            if !inputs.is_done() && !inputs.eat(",") {
                return Err(inputs.fault("expected ','"));
            }
        }
        if spelling::has_tail_immediate(opcode) {
            operands.pop_if(|last| matches!(last.0, Operand::Imm(_)));
        }
        if let (G_FENCE, &[(Operand::Imm(number), _), (Operand::Imm(scope), _)]) = (opcode, &operands[..]) {
            let known = spelling::FENCE_ORDERINGS.iter().position(|&known| known == number).filter(|_| scope <= 1);
            let ordering = Ordering::ALL[known.ok_or_else(|| line.inputs.unknown("unknown ordering or scope"))?];
            let flags = if scope == 0 { MemFlags::SINGLE_THREAD } else { MemFlags::empty() };
            operands = vec![(MemAccess { ordering, flags, ..MemAccess::default() }.into(), false)];
        }
        if rest.eat("::") {
            let accesses = rest.items(|text| self.access(text))?;
            rest.finish()?;
            // A fence has spelled its access in numbers.
            let expected = self.func.desc(opcode).shape.inputs().matches('m').count() - usize::from(opcode == G_FENCE);
            if !self.is_extended && accesses.len() != expected {
                return Err(line.inputs.unknown("the opcode takes another number of memory accesses"));
            }
            operands.extend(accesses.into_iter().rev().map(|access| (access.into(), false)));
        }

        let plain: Vec<Operand> = operands.iter().map(|operand| operand.0).collect();
        let inst = self.func.insert_operands(Position::End(block), opcode, def_count, &plain);
        self.func.set_flags(inst, flags);
        // Inserting applied the opcode's own constraints, which those in the text override.
        for (slot, (operand, is_constrained)) in self.func.operands_mut(inst).iter_mut().zip(operands) {
            *slot = if is_constrained { operand } else { *slot };
        }
        Ok(())
    }

    fn opaque_inst(&mut self, block: Block, line: &Line<'a>) -> Parsed<()> {
        let mut operands = Vec::new();
        let template = self.template(line.whole, line.name.offset, &mut operands)?;
        let def_count = checked_result_count(mention::result_count(line.whole, line.name.offset)?, line)?;
        let func = &self.func;
        let is_pure = match self.opcode(line).filter(|opcode| !opcode.is_target()) {
            Some(opcode) => !opcode.desc().props.intersects(Props::SIDE_EFFECTS | Props::LOADS | Props::STORES),
            None => PURE_OPCODES.split_whitespace().any(|name| name == line.name.rest),
        };
        let follows_terminator = func.last(block).is_some_and(|last| func.is(last, Props::TERMINATOR));
        let opcode = match () {
            _ if follows_terminator || operands.iter().any(|operand| operand.as_block().is_some()) => OPAQUE_TERMINATOR,
            _ if is_pure && def_count > 0 && !line.results.rest.contains('$') => OPAQUE_VALUE,
            _ => OPAQUE,
        };
        operands.push(Operand::Name(self.func.add_text(template)));
        self.func.insert_operands(Position::End(block), opcode, def_count, &operands);
        Ok(())
    }
}

fn checked_result_count(count: usize, line: &Line<'_>) -> Parsed<usize> {
    if count <= Function::MAX_RESULTS { Ok(count) } else { Err(line.whole.fault("too many results")) }
}

fn flags(mut text: Cursor<'_>) -> Parsed<Flags> {
    let mut flags = Flags::empty();
    while !text.is_done() {
        let start = text;
        match text.word() {
            // gisel's float instructions raise no exceptions that a program may observe.
            "nofpexcept" => {}
            word => flags |= Flags::from_name(&word.to_uppercase()).ok_or_else(|| start.unknown("unknown flag"))?,
        }
    }
    Ok(flags)
}
