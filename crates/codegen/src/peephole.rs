//! Removes from selected code the extensions and tests whose results are there already.
//!
//! Selection extends each narrow value and sets the flags for each reader, since it sees one instruction at a time.

use gisel_mir::op::*;
use gisel_mir::{Bank, Function, Inst, Opcode, Operand, Props, Reg, Type};
use smallvec::SmallVec;

/// How far apart the writer and a reader of the flags may end up.
const FLAGS_DISTANCE: usize = 16;
/// How many definitions an extended value is followed to, through phis.
const MOST_SOURCES: usize = 8;

/// What follows from the meanings of a target's instructions. The rule compiler writes it.
pub trait Facts {
    /// The bits of its first result's whole register that the instruction may set, if anything is known of them.
    fn possible_ones(func: &Function, inst: Inst) -> Option<u64>;

    /// If the instruction only clears bits of its first input, the others.
    fn kept_bits(func: &Function, inst: Inst) -> Option<u64>;

    /// If the instruction sets the zero and sign flags by its first input, how many bits of it count.
    fn width_tested_for_zero(func: &Function, inst: Inst) -> Option<u32>;

    /// The form of `opcode` that sets the zero and sign flags by its result, and how many bits of it count.
    fn form_that_tests_result(opcode: Opcode) -> Option<(Opcode, u32)>;

    /// The form of `opcode` that sets the flags as `test` does on the same inputs.
    fn form_that_compares(opcode: Opcode, test: Opcode) -> Option<Opcode>;

    /// Whether the instruction makes a truth value from the flags.
    fn saves_condition(opcode: Opcode) -> bool;
}

/// A target's conditions. Each is a number whose lowest bit makes it its opposite.
pub trait Peepholes {
    type Facts: Facts;

    /// The conditions that a result is zero, and that it is negative.
    const ZERO_AND_SIGN: [i64; 2];

    fn condition_operand(opcode: Opcode) -> Option<usize>;

    /// If the instruction sets the flags from a truth value, the condition that then holds if that is true.
    fn restored_condition(func: &Function, inst: Inst) -> Option<i64>;

    /// The target's own improvements around an instruction that is neither an extension nor a needless test.
    #[inline]
    fn improve(_func: &mut Function, _inst: Inst) {}
}

pub fn run<P: Peepholes>(func: &mut Function) {
    for inst in (0..func.inst_count()).map(Inst::new) {
        if func.is_erased(inst) || !func.opcode(inst).is_target() {
            continue;
        }
        if let Some(kept) = P::Facts::kept_bits(func, inst) {
            remove_extension::<P>(func, inst, kept);
        } else if is_test(func, inst) && reuse_flags::<P>(func, inst) {
            let tested: SmallVec<[Reg; 4]> = func.uses(inst).collect();
            func.erase(inst);
            for reg in tested {
                if let Some(def) = func.def(reg).filter(|&def| func.is_dead(def)) {
                    func.erase(def);
                }
            }
        } else {
            P::improve(func, inst);
        }
    }
}

/// `source` and all that reaches it through phis, if none of those can have a bit set outside `kept`.
fn narrow_sources<P: Peepholes>(func: &Function, source: Reg, kept: u64) -> Option<SmallVec<[Reg; MOST_SOURCES]>> {
    let mut sources: SmallVec<[Reg; MOST_SOURCES]> = [source].into_iter().collect();
    let mut next = 0;
    while let Some(&reg) = sources.get(next) {
        next += 1;
        let def = func.def(reg).filter(|&def| func.reg(def, 0) == reg && sources.len() <= MOST_SOURCES)?;
        match func.opcode(def) {
            G_PHI if func.inputs(def).len() <= 2 * MOST_SOURCES => {
                for incoming in func.uses(def) {
                    sources.extend((!sources.contains(&incoming)).then_some(incoming));
                }
            }
            _ if P::Facts::possible_ones(func, def).is_some_and(|ones| ones & !kept == 0) => {}
            _ => return None,
        }
    }
    Some(sources)
}

fn remove_extension<P: Peepholes>(func: &mut Function, inst: Inst, kept: u64) {
    let [result, source] = func.regs(inst);
    if func.ty(result).bank() != Bank::General || func.ty(source).bank() != Bank::General {
        return;
    }
    let Some(sources) = narrow_sources::<P>(func, source, kept) else { return };
    // Copies and spills must now keep the zeros. Those above the result's type stay undefined.
    let ty = if func.ty(result).bits() > 32 { Type::I64 } else { Type::I32 };
    if func.is(inst, Props::WRITES_FLAGS) && readers(func, inst).is_none_or(|readers| !readers.is_empty()) {
        return;
    }
    for reg in sources {
        if func.ty(reg).bits() < ty.bits() {
            func.extend_term(reg);
            func.set_ty(reg, ty);
        }
    }
    func.replace_uses(result, source);
    func.erase(inst);
}

/// Whether all that `inst` does is to set the flags from registers.
fn is_test(func: &Function, inst: Inst) -> bool {
    func.def_count(inst) == 0
        && func.is(inst, Props::WRITES_FLAGS)
        && !func.is(inst, Props::READS_FLAGS | Props::LOADS | Props::STORES | Props::SIDE_EFFECTS)
        && !func.is_strict(inst)
}

/// The instructions that read the flags that `inst` sets, unless they are too far to find.
fn readers(func: &Function, inst: Inst) -> Option<SmallVec<[Inst; 4]>> {
    let mut found = SmallVec::new();
    for (distance, later) in std::iter::successors(func.next(inst), |&inst| func.next(inst)).enumerate() {
        found.extend(func.is(later, Props::READS_FLAGS).then_some(later));
        if func.is(later, Props::WRITES_FLAGS) {
            break;
        }
        if distance >= 2 * FLAGS_DISTANCE {
            return None;
        }
    }
    Some(found)
}

/// Makes the flags right for the readers of `test` without it, if an instruction just before can set them.
fn reuse_flags<P: Peepholes>(func: &mut Function, test: Inst) -> bool {
    let Some(tested) = func.uses(test).next() else { return false };
    // Whether an instruction in between reads the flags, so that they cannot be set earlier than they were.
    let mut are_needed = false;
    let mut cursor = test;
    for _ in 0..FLAGS_DISTANCE {
        let Some(previous) = func.previous(cursor) else { break };
        cursor = previous;
        let (opcode, writes) = (func.opcode(cursor), func.is(cursor, Props::WRITES_FLAGS));
        if opcode.is_target() {
            let has_same_inputs = func.inputs(cursor) == func.inputs(test);
            if has_same_inputs && opcode == func.opcode(test) {
                return true;
            }
            let is_def = func.def(tested) == Some(cursor);
            if is_def && P::Facts::saves_condition(opcode) {
                let saved = func.imm(cursor, 1);
                return P::restored_condition(func, test)
                    .is_some_and(|restored| rename_condition::<P>(func, test, restored, saved));
            }
            let form = match is_def {
                true => form_that_tests_result::<P>(func, cursor, test),
                false => P::Facts::form_that_compares(opcode, func.opcode(test)).filter(|_| has_same_inputs),
            };
            if let Some(form) = form.filter(|_| writes || !are_needed) {
                func.set_opcode(cursor, form);
                return true;
            }
        }
        are_needed |= func.is(cursor, Props::READS_FLAGS);
        if writes {
            break;
        }
    }
    false
}

/// If `test` compares the result of `def` with zero, the form of `def` that tells its readers as much.
fn form_that_tests_result<P: Peepholes>(func: &Function, def: Inst, test: Inst) -> Option<Opcode> {
    let (form, width) = P::Facts::form_that_tests_result(func.opcode(def))?;
    // The form that sets the flags may have no field for the linker to fill in.
    let is_linked = form != func.opcode(def) && func.inputs(def).iter().any(|it| matches!(it, Operand::Address { .. }));
    let is_same = P::Facts::width_tested_for_zero(func, test) == Some(width) && func.reg(def, 0) == func.reg(test, 0);
    (is_same && !is_linked && reads_only_zero_and_sign::<P>(func, test)).then_some(form)
}

fn condition_of<P: Peepholes>(func: &Function, reader: Inst) -> Option<(usize, i64)> {
    let index = P::condition_operand(func.opcode(reader))?;
    Some((index, func.operands(reader).get(index)?.as_imm()?))
}

fn reads_only_zero_and_sign<P: Peepholes>(func: &Function, test: Inst) -> bool {
    let is_simple = |&reader: &Inst| {
        condition_of::<P>(func, reader).is_some_and(|found| P::ZERO_AND_SIGN.contains(&(found.1 & !1)))
    };
    readers(func, test).is_some_and(|readers| readers.iter().all(is_simple))
}

/// Makes the readers of `test` ask for `saved` where they asked for `restored`.
fn rename_condition<P: Peepholes>(func: &mut Function, test: Inst, restored: i64, saved: i64) -> bool {
    let Some(readers) = readers(func, test) else { return false };
    // An addition with carry names no condition.
    let can_follow =
        |&reader: &Inst| condition_of::<P>(func, reader).map_or(restored == saved, |found| found.1 ^ restored <= 1);
    if !readers.iter().all(can_follow) {
        return false;
    }
    for reader in readers {
        if let Some((index, condition)) = condition_of::<P>(func, reader) {
            func.operands_mut(reader)[index] = Operand::Imm(condition ^ restored ^ saved);
        }
    }
    true
}
