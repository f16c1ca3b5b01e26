//! Fences, prefetches, the stack pointer and thread-local storage.

use gisel_codegen::select::Selector;
use gisel_mir::module::TlsModel;
use gisel_mir::{Anchor, Inst, MemAccess, MemFlags, Operand, Ordering, Reg, Type, operands};

use super::generated::match_addr;
use crate::address::{Address, modifier};
use crate::machine::Memory;
use crate::op::*;
use crate::{convention, reg};

/// How many instructions deep the address of a prefetch is taken apart.
const PREFETCH_DEPTH: u8 = 4;

/// The processor reorders only a store with a later load, which only the strongest fence forbids.
pub fn fence(s: &mut Selector, root: Inst) {
    let is_full =
        |access: MemAccess| access.ordering == Ordering::SeqCst && !access.flags.contains(MemFlags::SINGLE_THREAD);
    let opcode = if s.func.mem(root).is_none_or(is_full) { MFENCE } else { BARRIER };
    s.builder().inst(opcode, &[], &[]);
}

pub fn prefetch(s: &mut Selector, root: Inst) {
    let (locality, is_data) = (s.func.imm(root, 2), s.func.imm(root, 3) != 0);
    if is_data && let Some(at) = match_addr(s, s.func.reg(root, 0), PREFETCH_DEPTH) {
        let opcode = [PREFETCHNTA, PREFETCHT2, PREFETCHT1, PREFETCHT0][locality as usize % 4];
        s.builder().inst(opcode, &[], operands![at.origin, at.index, at.layout]);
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
