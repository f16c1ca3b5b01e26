//! Fences, prefetches, the stack pointer and thread-local storage.

use gisel_codegen::select::Selector;
use gisel_mir::module::TlsModel;
use gisel_mir::{Anchor, Inst, MemAccess, MemFlags, Operand, Ordering, Reg, Type, operands};

use super::{by_width, memory_address};
use crate::address::{Address, modifier};
use crate::machine::Memory;
use crate::op::*;
use crate::{convention, reg};

fn address_at(s: &mut Selector, root: Inst, index: usize) -> [Operand; 3] {
    let pointer = s.func.reg(root, index);
    memory_address(s, pointer).unwrap_or(Address::of_pointer(s.func, pointer).operands())
}

/// A read-modify-write whose old value is not wanted.
pub fn update_atomically(s: &mut Selector, root: Inst) {
    let forms = match s.func.opcode(root) {
        G_ATOMICRMW_ADD => [LOCK_ADD8, LOCK_ADD16, LOCK_ADD32, LOCK_ADD64],
        G_ATOMICRMW_SUB => [LOCK_SUB8, LOCK_SUB16, LOCK_SUB32, LOCK_SUB64],
        G_ATOMICRMW_AND => [LOCK_AND8, LOCK_AND16, LOCK_AND32, LOCK_AND64],
        G_ATOMICRMW_OR => [LOCK_OR8, LOCK_OR16, LOCK_OR32, LOCK_OR64],
        _ => [LOCK_XOR8, LOCK_XOR16, LOCK_XOR32, LOCK_XOR64],
    };
    let ([origin, index, layout], value, access) =
        (address_at(s, root, 1), s.func.reg(root, 2), s.func.operand(root, 3));
    let opcode = by_width(s.func.ty(value), forms);
    s.builder().inst(opcode, &[], operands![origin, index, layout, value, access]);
}

/// The processor reorders only a store with a later load, which only the strongest fence forbids.
pub fn fence(s: &mut Selector, root: Inst) {
    let is_full =
        |access: MemAccess| access.ordering == Ordering::SeqCst && !access.flags.contains(MemFlags::SINGLE_THREAD);
    let opcode = if s.func.mem(root).is_none_or(is_full) { MFENCE } else { BARRIER };
    s.builder().inst(opcode, &[], &[]);
}

pub fn prefetch(s: &mut Selector, root: Inst) {
    let (locality, is_data) = (s.func.imm(root, 2), s.func.imm(root, 3) != 0);
    if is_data {
        let opcode = [PREFETCHNTA, PREFETCHT2, PREFETCHT1, PREFETCHT0][locality as usize % 4];
        let address = address_at(s, root, 0);
        s.builder().inst(opcode, &[], &address);
    }
}

pub fn move_stack_pointer(s: &mut Selector, root: Inst) {
    let (value, pointer) = (s.func.reg(root, 0), reg::RSP.reg());
    let (to, from) = if s.func.opcode(root) == G_STACKSAVE { (value, pointer) } else { (pointer, value) };
    s.builder().inst(MOV_STACK, &[to], operands![from]);
}

pub fn thread_local(s: &mut Selector, root: Inst) {
    // The first word of a thread's control block holds the block's address.
    let thread_pointer = Address { segment: Memory::FS, ..Address::at(Reg::NONE) }.operands();
    let (result, cx) = (s.func.reg(root, 0), s.cx);
    let mut b = s.builder();
    let [symbol @ Operand::Address { anchor: anchor @ Anchor::Symbol(variable), offset, .. }] = *b.func.inputs(root)
    else {
        b.inst(MOV64const, &[result], &thread_pointer);
        return;
    };
    debug_assert_eq!(offset, 0);
    let address = match cx.tls_model(variable) {
        TlsModel::GeneralDynamic | TlsModel::LocalDynamic => {
            b.func.frame.has_calls = true;
            let resolver = Operand::address(Anchor::External(b.func.intern_name("__tls_get_addr")), 0);
            b.inst(TLS_CALL, &[result], &[symbol, resolver, Operand::clobbers(convention::C.clobbers)]);
            return;
        }
        TlsModel::InitialExec => Address::at(b.value(
            MOV64const,
            Type::I64,
            &Address::modified(modifier::GOT_THREAD_OFFSET, anchor).operands(),
        )),
        TlsModel::LocalExec => Address::modified(modifier::THREAD_OFFSET, anchor),
    };
    let index = b.value(MOV64const, Type::PTR, &thread_pointer);
    b.inst(LEA64, &[result], &Address { index, ..address }.operands());
}
