//! Fences, prefetches, the stack pointer and thread-local storage.

use gisel_codegen::select::Selector;
use gisel_mir::module::TlsModel;
use gisel_mir::{Anchor, Builder, Features, Inst, MemFlags, Operand, Ordering, Reg, RegSet, Type, operands};

use super::generated::match_address3;
use crate::feature;
use crate::memory::modifier;
use crate::op::*;
use crate::reg::X1;

/// The barriers for loads and for all accesses, in the inner shareable domain.
const LOADS: i64 = 9;
const ALL_ACCESSES: i64 = 11;

/// How many instructions deep the address of a prefetch is taken apart.
const PREFETCH_DEPTH: u8 = 4;

/// Each register that can hold the thread pointer: the feature that picks it, its name and its number.
pub const THREAD_REGISTERS: [(Features, &str, i64); 5] = [
    (feature::TPIDR_EL3, "tpidr_el3", 0x7682),
    (feature::TPIDR_EL2, "tpidr_el2", 0x6682),
    (feature::TPIDR_EL1, "tpidr_el1", 0x4684),
    (feature::TPIDRRO_EL0, "tpidrro_el0", 0x5E83),
    (0, "tpidr_el0", 0x5E82),
];

pub fn fence(s: &mut Selector, root: Inst) {
    let access = s.func.mem(root).unwrap_or_default();
    match access.ordering {
        _ if access.flags.contains(MemFlags::SINGLE_THREAD) => s.builder().inst(BARRIER, &[], &[]),
        Ordering::Acquire => s.builder().inst(DMB, &[], operands![LOADS]),
        _ => s.builder().inst(DMB, &[], operands![ALL_ACCESSES]),
    };
}

pub fn prefetch(s: &mut Selector, root: Inst) {
    let (pointer, [writes, locality, is_data]) = (s.func.reg(root, 0), [1, 2, 3].map(|index| s.func.imm(root, index)));
    let purpose = if is_data == 0 { 8 } else { 16 * (writes & 1) };
    let level = [1, 4, 2, 0][locality as usize % 4];
    if let Some(at) = match_address3(s, pointer, PREFETCH_DEPTH) {
        s.builder().inst(PRFM, &[], operands![purpose + level, at.base, at.offset, at.mode]);
    }
}

pub fn move_stack_pointer(s: &mut Selector, root: Inst) {
    let value = s.func.reg(root, 0);
    match s.func.opcode(root) {
        G_STACKSAVE => s.builder().inst(READ_STACK, &[value], &[]),
        _ => s.builder().inst(WRITE_STACK, &[], operands![value]),
    };
}

pub fn thread_local(s: &mut Selector, root: Inst) {
    let (result, cx) = (s.func.reg(root, 0), s.cx);
    let mut b = s.builder();
    let [Operand::Address { anchor: anchor @ Anchor::Symbol(variable), offset, .. }] = *b.func.inputs(root) else {
        read_thread_pointer(&mut b, result);
        return;
    };
    let symbol = |modifier| Operand::Address { modifier, anchor, offset };
    let distance = match cx.tls_model(variable) {
        TlsModel::GeneralDynamic | TlsModel::LocalDynamic => {
            b.func.frame.has_calls = true;
            b.value(TLS_DESCRIPTOR, Type::I64, &[symbol(0), Operand::clobbers(RegSet::single(X1))])
        }
        TlsModel::InitialExec => b.value(LOAD_TABLE, Type::I64, &[symbol(modifier::TABLE_THREAD_OFFSET)]),
        TlsModel::LocalExec => {
            let thread = b.func.new_reg(Type::PTR);
            read_thread_pointer(&mut b, thread);
            let page = b.value(ADDXrh, Type::PTR, operands![thread, symbol(modifier::THREAD_OFFSET_HIGH)]);
            b.inst(ADDXri, &[result], operands![page, symbol(modifier::THREAD_OFFSET_LOW)]);
            return;
        }
    };
    let thread = b.func.new_reg(Type::PTR);
    read_thread_pointer(&mut b, thread);
    b.inst(ADDXrr, &[result], operands![thread, distance]);
}

fn read_thread_pointer(b: &mut Builder, result: Reg) {
    match THREAD_REGISTERS.iter().find(|register| b.func.features & register.0 != 0) {
        Some(&(.., number)) => b.inst(MRS, &[result], operands![number]),
        None => b.inst(THREAD_POINTER, &[result], &[]),
    };
}
