//! Tells the checker what an encoded instruction does.

use gisel_mir::machine::{Operands, Step, Sum};
use gisel_mir::{Constraint, Opcode, PhysReg};

use crate::ISA;
use crate::machine::{Code, Memory, Symbolic};
use crate::op::*;
use crate::reg::RSP;
use crate::tables::{Encoding, Layout, memory_bytes};

#[cold]
pub fn record(code: &Code, steps: &mut Vec<Step>) {
    let mut operands = operands_of(code);
    // Without AVX512BW, 16 bits are all that a mask has.
    let bytes = if matches!(code.opcode, KMOVWm | KMOVW_STORE) { 8 } else { memory_bytes(code.opcode).unwrap_or(0) };
    let at = address_of(code);
    let (to, from) = (operands.writes.first().copied(), operands.reads.first().copied());
    let (top, adds) = (Some(Sum::at(RSP, 0)), |to, sum| Step::Add { to, sum });
    let sets_flags = Step::Write(PhysReg::FLAGS);
    match (code.opcode, to, from) {
        (opcode, Some(to), Some(from)) if copied_bytes(opcode) > 0 => {
            steps.push(Step::Copy { to, from, bytes: copied_bytes(opcode) });
        }
        (opcode, ..) if at.is_some() && is_plain_load(opcode) => steps.push(Step::Load { to, at, bytes }),
        (opcode, ..) if at.is_some() && is_plain_store(opcode) && code.immediate == 0 => {
            steps.push(Step::Store { from, at, bytes })
        }
        (PUSH64r, ..) => steps.extend([adds(RSP, Sum::at(RSP, -8)), Step::Store { from, at: top, bytes: 8 }]),
        (POP64r, ..) => steps.extend([Step::Load { to, at: top, bytes: 8 }, adds(RSP, Sum::at(RSP, 8))]),
        (PUSHF, ..) => steps.extend([adds(RSP, Sum::at(RSP, -8)), Step::Store { from: None, at: top, bytes: 8 }]),
        (POPF, ..) => steps.extend([adds(RSP, Sum::at(RSP, 8)), sets_flags]),
        (LEA64, Some(to), _) if at.is_some() => steps.extend(at.map(|sum| adds(to, sum))),
        (ADD64ri, Some(to), _) => steps.extend([adds(to, Sum::at(to, code.immediate)), sets_flags]),
        (SUB64ri, Some(to), _) => steps.extend([adds(to, Sum::at(to, -code.immediate)), sets_flags]),
        (AND64ri, Some(to), _) if code.immediate.wrapping_neg().count_ones() == 1 => {
            steps.extend([Step::AlignDown { to, from: to }, sets_flags]);
        }
        (VZEROUPPER, ..) => steps.push(Step::ClearUpperHalves),
        // Its operands only hold a number for the handler of the trap.
        (UD1, ..) => {}
        _ => {
            if ignores_inputs(code) && operands.reads.iter().all(|&reg| Some(reg) == from) {
                operands.reads.clear();
            }
            operands.reads.extend([code.memory.base, code.memory.index].into_iter().filter_map(address_register));
            operands.reads.extend((code.memory.index >= Memory::VECTOR).then_some(PhysReg(code.memory.index)));
            operands.record(ISA.desc(code.opcode), at, bytes, steps);
        }
    }
}

/// The registers in the fields of the encoding, and those that the opcode fixes.
fn operands_of(code: &Code) -> Operands {
    let (desc, Encoding { places, evex, .. }) = (ISA.desc(code.opcode), *Encoding::of(code.opcode));
    let fields = [
        (places.reg, code.reg),
        (if code.control.mask() == 0 { u8::MAX } else { evex.mask_place }, code.control.mask()),
        (places.rm, code.rm),
        (places.vvvv, code.vvvv),
        (places.immediate, code.immediate as u8 >> 4),
    ];
    let (results, inputs) = (desc.shape.results(), desc.shape.inputs());
    let mut operands = Operands::default();
    for (index, letter) in
        results.bytes().chain(inputs.bytes()).enumerate().filter(|(_, letter)| letter.is_ascii_digit())
    {
        let constraint = desc.constraints.get(index).copied().unwrap_or(Constraint::Any);
        let field = fields.iter().find(|field| usize::from(field.0) == index);
        let reg = match (constraint, field) {
            (Constraint::Fixed(reg) | Constraint::FixedEarly(reg), _) => reg,
            (_, Some(&(_, number))) => PhysReg::new(ISA.classes[usize::from(letter - b'0')].order[0].bank(), number),
            // A tied input is read through its result.
            (_, None) => continue,
        };
        if index < results.len() {
            operands.writes.push(reg);
        }
        if index >= results.len() || matches!(constraint, Constraint::Tied(_)) {
            operands.reads.push(reg);
        }
    }
    operands
}

fn address_register(number: u8) -> Option<PhysReg> {
    (number < Memory::NONE).then_some(PhysReg(number))
}

fn address_of(code: &Code) -> Option<Sum> {
    let Memory { base, index, shift, segment, displacement } = code.memory;
    let is_sum =
        Encoding::of(code.opcode).layout == Layout::Memory && segment == 0 && code.symbolic == Symbolic::Neither;
    let (base, index) = (address_register(base), address_register(index));
    is_sum.then_some(Sum { base, index, scale: 1 << shift, offset: displacement.into() })
}

fn copied_bytes(opcode: Opcode) -> u32 {
    match opcode {
        MOV32rr | MOVD | VMOVD | MOVD_OUT | VMOVD_OUT => 4,
        MOV64rr | MOVQ_IN | VMOVQ_IN | MOVQ_OUT | VMOVQ_OUT | KMOVW | KMOVQ => 8,
        MOVAPS | VMOVAPS => 16,
        VMOVAPSY => 32,
        VMOVAPSZ => 64,
        _ => 0,
    }
}

fn is_plain_load(opcode: Opcode) -> bool {
    matches!(opcode, MOVZX32_8m | MOVZX32_16m | MOV32rm | MOV64rm | MOVSS_LOAD | MOVSD_LOAD | MOVUPSm)
        || matches!(opcode, VMOVSS_LOAD | VMOVSD_LOAD | VMOVUPSm | VMOVUPSYm | VMOVUPSZm)
        || matches!(opcode, KMOVWm | KMOVQm | VBROADCASTF32X4Z | VBROADCASTF64X4Z)
}

fn is_plain_store(opcode: Opcode) -> bool {
    matches!(opcode, MOV8mr | MOV16mr | MOV32mr | MOV64mr | MOVSS_STORE | MOVSD_STORE | MOVUPS_STORE)
        || matches!(opcode, VMOVSS_STORE | VMOVSD_STORE | VMOVUPS_STORE | VMOVUPS_STOREY | VMOVUPS_STOREZ)
        || matches!(opcode, KMOVW_STORE | KMOVQ_STORE | VEXTRACTF32X4_STOREZ | VEXTRACTF64X4_STOREZ)
}

/// Whether it gives a constant when both inputs are one register.
fn ignores_inputs(code: &Code) -> bool {
    matches!(code.opcode, XOR32rr | XORPS | VXORPS | VPXORQZ128 | VPXORQZ | KXORW | PCMPEQD | VPCMPEQD | VPCMPEQDY)
        || matches!(code.opcode, VPTERNLOGDZ256 | VPTERNLOGDZ) && code.immediate == 0xFF
}
