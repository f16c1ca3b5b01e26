//! Keeps masks in mask registers, and gives a select's mask to the instruction that computes its value.
//!
//! Until here a mask is an integer, which each instruction moves in or out:
//!
//! ```text
//! a = KMOV_OUT (VPCMP x, y)                     k = VPCMP x, y
//! b = KMOV_OUT (VPCMP y, z)            ->       l = VPCMP y, z {k}
//! VPBLENDM x, (VPADD x, y), KMOV_IN (AND a, b)  VPADD x, y {l}, into x
//! ```

use gisel_mir::{Builder, Constraint, Function, Inst, Opcode, Operand, Props, Reg, Type, operands};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::lower::{for_mask_width, mask_moves};
use crate::machine::{Condition, Control};
use crate::op::*;
use crate::tables::{Encoding, evex_form_with, masked_form};
use crate::{ISA, feature, flags};

/// How many logical operations deep a mask is followed.
const DEPTH: u32 = 4;

pub fn improve(func: &mut Function) {
    let is_mask = |reg| func.ty(Reg::new(reg)) == Type::MASK;
    if !(0..func.reg_count()).any(is_mask) {
        return;
    }
    func.track_users();
    let blocks: Vec<_> = func.blocks().collect();
    let insts: Vec<Inst> = blocks.iter().flat_map(|&block| func.insts(block)).collect();
    let mut masks = Masks { func, known: FxHashMap::default() };
    for &inst in &insts {
        if masks.func.is_erased(inst) {
            continue;
        }
        match masks.func.opcode(inst) {
            KMOVW_IN | KMOVQ_IN => masks.bypass_move(inst),
            TEST8rr | TEST16rr | TEST32rr | TEST64rr => masks.test_in_place(inst),
            _ => {}
        }
    }
    for inst in (0..func.inst_count()).map(Inst::new) {
        if !func.is_erased(inst) && func.opcode(inst).is_target() {
            absorb_mask(func, inst);
        }
    }
}

fn source_of(func: &Function, mut reg: Reg) -> Reg {
    while let Some(copy) = func.def_with(reg, COPY).filter(|&copy| !func.reg(copy, 1).is_physical()) {
        reg = func.reg(copy, 1);
    }
    reg
}

/// The instruction on masks that does what one on general registers does.
fn on_masks(func: &Function, opcode: Opcode) -> Option<Opcode> {
    let forms = match opcode {
        AND32rr | AND64rr => [KANDW, KANDQ],
        OR32rr | OR64rr => [KORW, KORQ],
        XOR32rr | XOR64rr => [KXORW, KXORQ],
        ANDN32 | ANDN64 => [KANDNW, KANDNQ],
        NOT32r | NOT64r => [KNOTW, KNOTQ],
        _ => return None,
    };
    Some(for_mask_width(func, forms))
}

/// How many integers have to be moved in to have `bits` as a mask. Logic that nothing else needs is done on masks
/// where that takes no more moves.
fn moves_needed(func: &Function, bits: Reg, depth: u32) -> u32 {
    let source = source_of(func, bits);
    match func.def(source) {
        Some(def) if matches!(func.opcode(def), KMOVW_OUT | KMOVQ_OUT) => 0,
        Some(def) if func.has_one_use(bits) && func.has_one_use(source) => moves_under(func, def, depth).unwrap_or(1),
        _ => 1,
    }
}

/// The same for the result of `logic`, if it pays to do that on masks.
fn moves_under(func: &Function, logic: Inst, depth: u32) -> Option<u32> {
    on_masks(func, func.opcode(logic)).filter(|_| depth > 0)?;
    let moves = func.uses(logic).map(|input| moves_needed(func, input, depth - 1));
    Some(moves.sum()).filter(|&moves| (moves as usize) < func.uses(logic).count())
}

/// Erases `inst` if nothing needs it, and then what only it needed.
fn erase_unused(func: &mut Function, inst: Inst) {
    let mut suspects = vec![inst];
    while let Some(inst) = suspects.pop() {
        let is_plain = !func.is_erased(inst) && (func.opcode(inst).is_target() || func.opcode(inst) == COPY);
        if is_plain
            && func.def_count(inst) == 1
            && func.defs(inst).all(|reg| func.use_count(reg) == 0 && !reg.is_physical())
            && !func.has_effect(inst)
            && (!func.is(inst, Props::WRITES_FLAGS) || flags::are_dead_after(func, inst))
        {
            suspects.extend(func.uses(inst).filter_map(|reg| func.def(reg)));
            func.erase(inst);
        }
    }
}

struct Masks<'f> {
    func: &'f mut Function,
    /// For an integer, the last mask that was made of it.
    known: FxHashMap<Reg, Reg>,
}

impl Masks<'_> {
    /// A mask with the low bits of `bits`, which is ready before `user`.
    fn mask_of(&mut self, bits: Reg, user: Inst, depth: u32) -> Reg {
        let (func, is_shared) = (&*self.func, !self.func.has_one_use(bits));
        let bits = source_of(func, bits);
        let is_near = |mask: &Reg| func.def(*mask).is_some_and(|def| func.block_of(def) == func.block_of(user));
        if let Some(mask) = self.known.get(&bits).copied().filter(is_near) {
            return mask;
        }
        let is_cheap = |&def: &Inst| !is_shared && func.has_one_use(bits) && moves_under(func, def, depth).is_some();
        let (opcode, inputs): (_, SmallVec<[Operand; 2]>) = match func.def(bits) {
            Some(def) if matches!(func.opcode(def), KMOVW_OUT | KMOVQ_OUT) => return func.reg(def, 1),
            Some(def)
                if is_cheap(&def)
                    && let Some(logic) = on_masks(func, func.opcode(def)) =>
            {
                let integers: SmallVec<[Reg; 2]> = func.uses(def).collect();
                (logic, integers.into_iter().map(|it| self.mask_of(it, user, depth - 1).into()).collect())
            }
            _ => (mask_moves(func)[0], [bits.into()].into_iter().collect()),
        };
        let mask = Builder::before(self.func, user).value(opcode, Type::MASK, &inputs);
        self.known.insert(bits, mask);
        mask
    }

    fn bypass_move(&mut self, inst: Inst) {
        let [result, bits] = self.func.regs(inst);
        let mask = self.mask_of(bits, inst, DEPTH);
        self.func.replace_uses(result, mask);
        erase_unused(self.func, inst);
    }

    /// `kortest` gives the zero flag of `test`, but no other.
    fn test_in_place(&mut self, test: Inst) {
        let func = &*self.func;
        let has = |feature| func.features & feature != 0;
        let opcode = match func.opcode(test) {
            TEST8rr if has(feature::AVX512DQ) => KORTESTB,
            TEST16rr => KORTESTW,
            TEST32rr if has(feature::AVX512BW) => KORTESTD,
            TEST64rr if has(feature::AVX512BW) => KORTESTQ,
            _ => return,
        };
        let [bits, other] = func.regs(test);
        let Some(reader) = func.next(test).filter(|&reader| flags::are_dead_after(func, reader)) else { return };
        let asks_zero = matches!(flags::condition_of(func, reader), Some((_, Condition::Equal | Condition::NotEqual)));
        let Some(def) = func.def(source_of(func, bits)).filter(|_| bits == other && asks_zero) else { return };
        let is_mask = matches!(func.opcode(def), KMOVW_OUT | KMOVQ_OUT);
        if func.use_count(bits) == 2 && (is_mask || moves_under(func, def, DEPTH) == Some(0)) {
            let first = self.func.def(bits);
            // That leaves the integer with one use.
            self.func.set_inputs(test, operands![bits]);
            let mask = self.mask_of(bits, test, DEPTH);
            self.func.rewrite(test, opcode, 0, operands![mask, mask]);
            first.into_iter().for_each(|def| erase_unused(self.func, def));
        }
    }
}

/// The only user of `value` is in its block, so it can as well be computed there.
fn movable_def(func: &Function, value: Reg, user: Inst) -> Option<Inst> {
    let source = source_of(func, value);
    let is_only_use = func.has_one_use(value) && func.has_one_use(source);
    let is_direct = source == value || func.def(value).is_some_and(|copy| func.reg(copy, 1) == source);
    let is_plain = |&def: &Inst| func.opcode(def).is_target() && !func.is(def, Props::LOADS) && !func.has_effect(def);
    func.def(source)
        .filter(is_plain)
        .filter(|&def| is_only_use && is_direct && func.block_of(def) == func.block_of(user))
}

fn masked_form_of(func: &Function, inst: Inst) -> Option<(Opcode, u8)> {
    let form = masked_form(evex_form_with(func.opcode(inst), func.features)?)?;
    Some((form, Encoding::of(form).evex.mask_lane)).filter(|&(_, lane)| lane != 0)
}

fn is_tied(opcode: Opcode) -> bool {
    matches!(ISA.desc(opcode).constraints.first(), Some(Constraint::Tied(_)))
}

fn plain_inputs(func: &Function, inst: Inst) -> SmallVec<[Operand; 8]> {
    func.inputs(inst).iter().map(|input| input.as_reg().map_or(*input, Operand::reg)).collect()
}

fn absorb_mask(func: &mut Function, inst: Inst) {
    match func.opcode(inst) {
        KANDW | KANDQ => {
            let [_, first, second] = func.regs(inst);
            if !mask_comparison(func, inst, second, first) {
                mask_comparison(func, inst, first, second);
            }
        }
        opcode if crate::lower::is_blend(opcode) => mask_operation(func, inst),
        _ => {}
    }
}

/// Makes the `kand` of a comparison's result with `mask` one instruction.
fn mask_comparison(func: &mut Function, both: Inst, result: Reg, mask: Reg) -> bool {
    let Some(compare) = movable_def(func, result, both) else { return false };
    let Some((form, _)) = masked_form_of(func, compare) else { return false };
    let mut inputs = plain_inputs(func, compare);
    inputs.extend_from_slice(operands![mask, Control::MASKED]);
    replace(func, both, form, &inputs);
    true
}

/// Makes one instruction of a blend, or of a move that clears, and what computes its chosen lanes.
fn mask_operation(func: &mut Function, blend: Inst) {
    let [_, others, chosen, mask] = func.regs(blend);
    let Some(operation) = movable_def(func, chosen, blend) else { return };
    let own = Encoding::of(func.opcode(blend)).evex;
    let fits = |&(form, lane): &(Opcode, u8)| lane == own.mask_lane && Encoding::of(form).evex.length == own.length;
    let Some((form, _)) = masked_form_of(func, operation).filter(fits) else { return };
    let (mut inputs, control) = (plain_inputs(func, operation), func.operand(blend, 4));
    if !is_tied(func.opcode(operation)) {
        inputs.insert(0, others.into());
    } else if !Control(func.imm(blend, 4) as u8).zeroes()
        && source_of(func, func.reg(operation, 1)) != source_of(func, others)
    {
        return;
    }
    inputs.extend([mask.into(), control]);
    replace(func, blend, form, &inputs);
}

fn replace(func: &mut Function, inst: Inst, opcode: Opcode, inputs: &[Operand]) {
    let result = func.reg(inst, 0);
    let ty = func.ty(result);
    let value = Builder::before(func, inst).value(opcode, ty, inputs);
    func.replace_uses(result, value);
    erase_unused(func, inst);
}
