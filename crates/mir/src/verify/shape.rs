//! The operands that each opcode takes, and how their types relate.

use super::{Check, require};
use crate::op::*;
use crate::*;

/// Results, `=`, then inputs, with a letter for each. A `*` repeats the letter before it any number of times.
///
/// Operands that share a capital have one type: `I` and `J` of integers, `F` and `G` of floats, `P` and `Q` of
/// pointers, `T` and `U` of anything. `v` is any register, `p` a scalar pointer, `i` a scalar integer, `#` an
/// immediate, `b` a block, `m` a memory access, `a` an address, `c` and `d` integer and float predicates, `s` a shuffle
/// mask, `k` a call site, `n` a name, `x` inline assembly and `?` anything.
fn signature(opcode: Opcode) -> &'static str {
    match opcode {
        COPY => "v=v#*",
        G_PHI => "v=?*",
        IMPLICIT_DEF => "v=",
        G_BR => "=b",
        G_BRINDIRECT => "=vb*",
        G_BRJT => "=v?bb*",
        G_UNREACHABLE | G_TRAP | G_DEBUGTRAP => "=",
        G_UBSANTRAP => "=#",
        ARGUMENTS | LANDING_PAD | G_ARGUMENTS | G_LANDING_PAD => "v*=",
        CALL => "v*=??*k",
        INVOKE => "v*=??*bk",
        TAIL_CALL => "=??*k",
        RETURN | G_RETURN => "=v*",
        INLINE_ASM | G_INLINE_ASM => "v*=?*x",
        SPILL => "=va",
        RELOAD => "v=a",
        OPAQUE_VALUE | OPAQUE | OPAQUE_TERMINATOR => "v*=?*n",

        G_SDIVREM | G_UDIVREM => "II=II",
        G_PTR_ADD | G_PTRMASK => "P=PJ",
        G_SCMP | G_UCMP => "I=TT",
        G_SHL | G_LSHR | G_ASHR | G_ROTL | G_ROTR | G_USHLSAT | G_SSHLSAT => "I=IJ",
        G_FSHL | G_FSHR => "I=IIJ",
        G_UBFX | G_SBFX => "I=IJJ",
        G_UADDO | G_SADDO | G_UMULO | G_SMULO | G_USUBO | G_SSUBO => "IJ=II",
        G_UADDE | G_SADDE | G_USUBE | G_SSUBE => "IJ=IIJ",
        G_ABS | G_BSWAP | G_BITREVERSE => "I=I",
        G_FREEZE | G_CONSTANT_FOLD_BARRIER => "T=T",
        G_CTLZ | G_CTTZ | G_CTLZ_ZERO_UNDEF | G_CTTZ_ZERO_UNDEF | G_CTPOP => "I=J",
        G_TRUNC | G_ANYEXT | G_ZEXT | G_SEXT => "I=J",
        G_BITCAST => "v=v",
        G_PTRTOINT => "I=P",
        G_INTTOPTR => "P=I",
        G_ADDRSPACE_CAST => "P=Q",
        G_SEXT_INREG | G_ASSERT_ZEXT | G_ASSERT_SEXT => "I=I#",
        G_ASSERT_ALIGN => "T=T#",
        G_ICMP => "I=cTT",
        G_FCMP | G_STRICT_FCMPS => "I=dFF",
        G_SELECT => "T=ITT",
        _ if within(opcode, G_ADD, G_UREM) => "I=II",

        G_MERGE_VALUES | G_BUILD_VECTOR | G_BUILD_VECTOR_TRUNC | G_CONCAT_VECTORS => "T=UUU*",
        G_UNMERGE_VALUES => "TTT*=U",
        G_EXTRACT_VECTOR_ELT => "T=Ui",
        G_INSERT_VECTOR_ELT => "U=UTi",
        G_SHUFFLE_VECTOR => "T=UUs",
        G_VECREDUCE_SEQ_FADD | G_VECREDUCE_SEQ_FMUL => "F=FG",
        _ if within(opcode, G_VECREDUCE_ADD, G_VECREDUCE_UMAX) => "I=J",
        _ if within(opcode, G_VECREDUCE_FADD, G_VECREDUCE_FMAXIMUM) => "F=G",

        G_FCOPYSIGN => "F=FG",
        G_FMA | G_FMAD | G_FMULADD => "F=FFF",
        G_FPOWI => "F=Fi",
        G_FLDEXP => "F=FI",
        G_FFREXP => "FI=F",
        G_FMODF | G_FSINCOS => "FF=F",
        G_FPEXT | G_FPTRUNC => "F=G",
        G_SITOFP | G_UITOFP => "F=I",
        G_IS_FPCLASS => "I=F#",
        _ if within(opcode, G_FADD, G_FATAN2) => "F=FF",
        _ if within(opcode, G_FNEG, G_FLOG10) => "F=F",
        _ if within(opcode, G_FPTOSI, G_INTRINSIC_LLRINT) => "I=F",

        G_LOAD => "T=pm",
        G_SEXTLOAD | G_ZEXTLOAD => "I=pm",
        G_STORE => "=Tpm",
        G_INDEXED_LOAD | G_INDEXED_SEXTLOAD | G_INDEXED_ZEXTLOAD => "Tp=pi#m",
        G_INDEXED_STORE => "p=Tpi#m",
        G_MASKED_LOAD | G_MASKED_GATHER | G_MASKED_EXPAND_LOAD => "T=PITm",
        G_MASKED_STORE | G_MASKED_SCATTER | G_MASKED_COMPRESS_STORE => "=TPIm",
        G_MEMCPY | G_MEMCPY_INLINE | G_MEMMOVE => "=ppimm",
        G_MEMSET | G_MEMSET_INLINE => "=piim",
        G_ATOMIC_CMPXCHG => "T=pTTm",
        G_ATOMIC_CMPXCHG_WITH_SUCCESS => "Ti=pTTm",
        _ if within(opcode, G_ATOMICRMW_XCHG, G_ATOMICRMW_USUB_SAT) => "T=pTm",
        G_FENCE => "=m",
        G_PREFETCH => "=p###",

        G_BRCOND => "=ib",
        G_SWITCH => "=Ib?*",
        G_CALL => "v*=vv*k",
        G_INVOKE => "v*=vv*bk",
        G_INTRINSIC | G_INTRINSIC_W_SIDE_EFFECTS => "v*=n?*",
        G_TLS_ADDRESS => "p=a",
        G_DYN_STACKALLOC => "p=i#",
        G_STACKSAVE | G_THREAD_POINTER => "p=",
        G_READCYCLECOUNTER | G_GET_ROUNDING => "i=",
        G_SET_ROUNDING => "=i",
        G_STACKRESTORE | G_VASTART => "=p",
        G_VACOPY => "=pp",
        G_VAARG => "v=p#",
        G_FRAME_ADDRESS | G_RETURN_ADDRESS => "p=#",
        _ => "v*=?*",
    }
}

fn within(opcode: Opcode, first: Opcode, last: Opcode) -> bool {
    (first..=last).contains(&opcode)
}

/// With `pointers_are_integers`, as after legalization, a pointer and an `i64` may stand for each other.
pub(super) fn check(func: &Function, inst: Inst, pointers_are_integers: bool) -> Check {
    let mut checker = Checker { func, pointers_are_integers, bound: [None; 26] };
    let (results, inputs) = signature(func.opcode(inst)).split_once('=').unwrap_or_default();
    let def_count = func.def_count(inst);
    checker.operands(results.as_bytes(), &func.operands(inst)[..def_count], 0, "results")?;
    checker.operands(inputs.as_bytes(), func.inputs(inst), def_count, "inputs")?;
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

    /// The error says what was wanted.
    fn operand(&mut self, letter: u8, operand: Operand) -> Check {
        let ty = operand.as_reg().map_or(Type::NONE, |reg| self.func.ty(reg));
        let is_int = ty.is_int() || ty.is_pointer() && self.pointers_are_integers;
        let is_pointer = ty.is_pointer() || ty.element() == Type::I64 && self.pointers_are_integers;
        let (fits, wanted) = match letter {
            b'I' | b'J' => (is_int, "of an integer type"),
            b'F' | b'G' => (ty.float_format().is_some(), "of a float type"),
            b'P' | b'Q' => (is_pointer, "of a pointer type"),
            b'T' | b'U' => (ty != Type::NONE, "a value with a type"),
            b'v' => (operand.as_reg().is_some(), "a register"),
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
        let is_lanewise = within(opcode, G_ADD, G_STRICT_FCMPS) && opcode != G_BITCAST
            || within(opcode, G_FADD, G_IS_FPCLASS) && opcode != G_FPOWI;
        if is_lanewise {
            let mut regs = operands.iter().filter_map(Operand::as_reg);
            require!(regs.all(|reg| func.ty(reg).lanes() == result.lanes()), "the operands differ in their lanes");
        }
        let pieces = operands.len().saturating_sub(1) as u64;
        let is_made_of = |whole: Type, piece: Type| u64::from(whole.bits()) == u64::from(piece.bits()) * pieces;
        match opcode {
            G_TRUNC | G_FPTRUNC => require!(result.lane_bits() < source.lane_bits(), "the result must be narrower"),
            G_ANYEXT | G_ZEXT | G_SEXT | G_FPEXT => {
                require!(result.lane_bits() > source.lane_bits(), "the result must be wider");
            }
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
            _ if within(opcode, G_VECREDUCE_ADD, G_VECREDUCE_SEQ_FMUL) => {
                let fits = !result.is_vector() && result.bits() >= ty(pieces as usize).lane_bits();
                require!(fits, "the result must be a scalar that holds a lane");
            }
            _ if within(opcode, G_LOAD, G_INDEXED_STORE) => {
                let value = if opcode == G_INDEXED_STORE { source } else { result };
                let bits = func.mem(inst).map_or(0, |access| access.bits);
                require!(bits > 0 && bits <= value.bytes() * 8, "an access of {bits} bits does not suit {value}");
                let extends = matches!(opcode, G_SEXTLOAD | G_ZEXTLOAD | G_INDEXED_SEXTLOAD | G_INDEXED_ZEXTLOAD);
                require!(!extends || bits < value.bits(), "an extending load must read less than its result");
            }
            _ if within(opcode, G_MASKED_LOAD, G_MASKED_COMPRESS_STORE) => {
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
