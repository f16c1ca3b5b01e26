//! Tells the checker what an encoded instruction does.

use gisel_mir::machine::{Operands, Step, Sum};
use gisel_mir::{Inst, Opcode, PhysReg, Props};

use crate::ISA;
use crate::op::*;
use crate::reg::{SP, XZR};
use crate::tables::{self, Form};

fn reg(value: i64) -> PhysReg {
    PhysReg(value as u8)
}

#[cold]
pub fn record(opcode: Opcode, values: &[i64], steps: &mut Vec<Step>) {
    if let Some((log, form)) = tables::transfer(opcode) {
        return record_transfer(opcode, values, 1 << log, form, steps);
    }
    if let Some(step) = simple_step(opcode, values) {
        return steps.push(step);
    }
    let desc = ISA.desc(opcode);
    let letters = desc.shape.results().bytes().chain(desc.shape.inputs().bytes());
    let mut operands = Operands::default();
    for (index, (letter, &value)) in letters.zip(values).enumerate() {
        if letter.is_ascii_digit() && reg(value) != XZR {
            let list = if index < desc.shape.results().len() { &mut operands.writes } else { &mut operands.reads };
            list.push(reg(value));
        }
    }
    operands.record(desc, None, 0, steps);
}

/// The copies, and the arithmetic with which the frame is made and addressed.
fn simple_step(opcode: Opcode, values: &[i64]) -> Option<Step> {
    let to = reg(*values.first()?);
    let number = |offset| Step::Add { to, sum: Sum { offset, ..Sum::default() } };
    let indexed =
        |base, index, scale| Step::Add { to, sum: Sum { index: Some(reg(index)), scale, ..Sum::at(reg(base), 0) } };
    Some(match (opcode, &values[1..]) {
        (MOVW | FMOV_WS | FMOV_SW, &[from]) => Step::Copy { to, from: reg(from), bytes: 4 },
        (MOVX | FMOV_XD | FMOV_DX | FMOV_D, &[from]) => Step::Copy { to, from: reg(from), bytes: 8 },
        (MOV_16B, &[from]) => Step::Copy { to, from: reg(from), bytes: 16 },
        (READ_STACK, _) => Step::Copy { to, from: SP, bytes: 8 },
        (WRITE_STACK, _) => Step::Copy { to: SP, from: to, bytes: 8 },
        (ADDXri, &[base, offset]) => Step::Add { to, sum: Sum::at(reg(base), offset) },
        (SUBXri, &[base, offset]) => Step::Add { to, sum: Sum::at(reg(base), -offset) },
        (ADD_STACK, &[base, index]) => indexed(base, index, 1),
        (SUB_STACK, &[base, index]) => indexed(base, index, -1),
        (ANDXri, &[from, mask]) if mask.wrapping_neg().count_ones() == 1 => Step::AlignDown { to, from: reg(from) },
        (ORRWri | ORRXri, &[from, bits]) if reg(from) == XZR => number(bits),
        (MOVZW | MOVZX, &[half, shift]) => number(half << shift),
        (MOVNW, &[half, shift]) => number(!(half << shift) & 0xFFFF_FFFF),
        (MOVNX, &[half, shift]) => number(!(half << shift)),
        (MOVKW | MOVKX, &[_, half, shift]) => Step::Insert { to, bits: half << shift, mask: 0xFFFF << shift },
        _ => return None,
    })
}

/// A load or store of one register, or of a pair from the lower address up.
fn record_transfer(opcode: Opcode, values: &[i64], bytes: u32, form: Form, steps: &mut Vec<Step>) {
    let (moved, address) = values.split_at(values.len() - if form == Form::Indexed { 3 } else { 2 });
    let (base, loads) = (reg(address[0]), ISA.desc(opcode).props.contains(Props::LOADS));
    let updates = matches!(form, Form::UpdatesBefore | Form::UpdatesAfter);
    let moved = match (updates, loads) {
        (false, _) => moved,
        (true, true) => &moved[..moved.len() - 1],
        (true, false) => &moved[1..],
    };
    let start = match form {
        Form::Indexed => Sum { index: Some(reg(address[1])), scale: 1 << address[2], ..Sum::at(base, 0) },
        _ => Sum::at(base, if updates { 0 } else { address[1] }),
    };
    let update = Step::Add { to: base, sum: Sum::at(base, address[1]) };
    steps.extend((form == Form::UpdatesBefore).then_some(update));
    for (&value, offset) in moved.iter().zip([0, bytes.into()]) {
        let (value, at) = (Some(reg(value)), Some(Sum { offset: start.offset + offset, ..start }));
        steps.push(if loads { Step::Load { to: value, at, bytes } } else { Step::Store { from: value, at, bytes } });
    }
    steps.extend((form == Form::UpdatesAfter).then_some(update));
}

/// Says that one half of the pair just recorded stands for `later`.
pub fn share_pair(later: Inst, is_upper: bool, steps: &mut Vec<Step>) {
    let upper = steps.len() - 1;
    if !is_upper {
        steps.swap(upper - 1, upper);
    }
    steps.insert(upper, Step::Early(later));
}
