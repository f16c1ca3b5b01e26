//! Instructions that access memory. Volatile and atomic accesses are events.

use super::machine::{Machine, undefined};
use super::memory::{Byte, Memory};
use super::value::{exact, lane};
use super::{Partial, Stop, Value};
use crate::op::*;
use crate::semantics::Lane;
use crate::{Flags, Inst, MemAccess, MemFlags, Opcode, Operand, Props, Traits, Type, low_mask, sign_extend};

/// Longer copies come from random sizes, and are not worth their time.
const LONGEST_COPY: u128 = 4096;

impl Machine<'_> {
    pub(super) fn access(&mut self, inst: Inst) -> Result<(), Stop> {
        let func = self.func;
        let (opcode, access) = (func.opcode(inst), func.mem(inst).unwrap_or_default());
        let reg = |index| func.reg(inst, index);
        match opcode {
            G_LOAD | G_SEXTLOAD | G_ZEXTLOAD => {
                let address = self.get_exact(reg(1))? as u64;
                let value = self.load(opcode, func.ty(reg(0)), address, access)?;
                self.set(reg(0), value);
            }
            G_STORE => {
                let (value, address) = (self.get(reg(0))?, self.get_exact(reg(1))? as u64);
                self.store(&value, address, access)?;
            }
            G_INDEXED_LOAD | G_INDEXED_SEXTLOAD | G_INDEXED_ZEXTLOAD | G_INDEXED_STORE => {
                let base = self.get_exact(reg(2))? as u64;
                let offset = sign_extend(self.get_exact(reg(3))?, func.ty(reg(3)).bits());
                let moved = base.wrapping_add(offset as u64);
                let address = if func.imm(inst, 4) == 1 { moved } else { base };
                if opcode == G_INDEXED_STORE {
                    let value = self.get(reg(1))?;
                    self.store(&value, address, access)?;
                } else {
                    let plain = opcode.desc().base.unwrap_or(G_LOAD);
                    let value = self.load(plain, func.ty(reg(0)), address, access)?;
                    self.set(reg(0), value);
                }
                self.set(reg(usize::from(opcode != G_INDEXED_STORE)), Value::splat(Type::PTR, moved.into()));
            }
            _ if opcode.is(Traits::WRITES_BLOCK) => self.fill(inst, access)?,
            G_FENCE => self.log(format!("{} fence", access.ordering.name()), Vec::new()),
            _ if opcode.is(Traits::MASKED) => self.masked(inst, access)?,
            _ => self.atomic(inst, access)?,
        }
        Ok(())
    }

    fn begin(
        &mut self,
        verb: &str,
        address: u64,
        len: u32,
        access: MemAccess,
        value: Option<&Value>,
    ) -> Result<(), Stop> {
        if !(0..len).all(|index| Memory::is_in_bounds(self.func, address.wrapping_add(index.into()))) {
            return undefined("the access is out of bounds");
        }
        self.is_misaligned |= len > 0 && !address.is_multiple_of(access.align.bytes());
        if !access.is_plain() {
            let volatile = if access.is_volatile() { "volatile " } else { "" };
            let kind = format!("{volatile}{} {verb} of {} bits", access.ordering.name(), len * 8);
            self.log(kind, [&Value::splat(Type::PTR, address.into())].into_iter().chain(value).cloned().collect());
        }
        Ok(())
    }

    fn read(&mut self, address: u64, len: u32, access: MemAccess) -> Result<Vec<Byte>, Stop> {
        self.begin("load", address, len, access, None)?;
        let addresses = (0..len).map(|index| address.wrapping_add(index.into()));
        // An aligned load cannot fault if its first byte can be read.
        let may_fault = match () {
            _ if access.flags.contains(MemFlags::DEREFERENCEABLE) && self.chooser.is_some() => 0,
            _ if self.chooser.is_some() && access.align.bytes() >= len.into() => 1,
            _ => len as usize,
        };
        self.memory.reads.extend(addresses.clone().take(may_fault).filter(|&address| !Memory::is_own(address)));
        Ok(addresses.map(|address| self.memory.read(self.func, address).unwrap_or_else(|| self.undef(8))).collect())
    }

    fn write(&mut self, address: u64, bytes: Value, access: MemAccess) -> Result<(), Stop> {
        self.begin("store", address, bytes.0.len() as u32, access, Some(&bytes))?;
        bytes.0.into_iter().zip(0..).for_each(|(byte, index)| self.memory.write(address.wrapping_add(index), byte));
        Ok(())
    }

    fn load(&mut self, opcode: Opcode, ty: Type, address: u64, access: MemAccess) -> Result<Value, Stop> {
        let (stored, width) = ((access.bits / ty.lanes()).clamp(1, ty.lane_bits()), ty.lane_bits());
        let mut value = Value(self.read(address, access.bytes(), access)?).regrouped(stored, ty.lanes());
        for lane in &mut value.0 {
            let upper = self.undef(width).bits;
            lane.bits = match opcode {
                G_SEXTLOAD => lane.bits.sext(width),
                G_ZEXTLOAD => lane.bits.zext(width),
                _ => lane.bits.zext(width) | upper & upper.number(!low_mask(stored)),
            };
        }
        Ok(value)
    }

    fn store(&mut self, value: &Value, address: u64, access: MemAccess) -> Result<(), Stop> {
        let stored = (access.bits / value.0.len() as u32).clamp(1, 128);
        let lanes = Value(value.0.iter().map(|&lane| Lane { bits: lane.bits.zext(stored), ..lane }).collect());
        let mut bytes = lanes.regrouped(8, access.bytes());
        // What fills up the last byte is unspecified.
        if let (Some(last), used @ 1..) = (bytes.0.last_mut(), access.bits % 8) {
            let padding = if self.chooser.is_some() { last.bits.number(0) } else { self.undef(8).bits };
            last.bits = last.bits | padding & padding.number(!low_mask(used));
        }
        self.write(address, bytes, access)
    }

    /// `memcpy` and its family.
    fn fill(&mut self, inst: Inst, access: MemAccess) -> Result<(), Stop> {
        let func = self.func;
        let [to, source, size] = func.regs(inst);
        let len = match self.get_exact(size)? {
            0 => return Ok(()),
            len @ 1..=LONGEST_COPY => len as u32,
            _ => return Err(Stop::OutOfSteps),
        };
        let to = self.get_exact(to)? as u64;
        let bytes = match func.operand(inst, 3) {
            Operand::Mem(source_access) if func.is(inst, Props::LOADS) => {
                let from = self.get_exact(source)? as u64;
                if func.opcode(inst) != G_MEMMOVE && (1..len.into()).contains(&from.abs_diff(to)) {
                    return undefined("the copy overlaps itself");
                }
                self.read(from, len, source_access)?
            }
            _ => self.get(source)?.regrouped(8, 1).0.repeat(len as usize),
        };
        self.write(to, Value(bytes), access)
    }

    fn masked(&mut self, inst: Inst, access: MemAccess) -> Result<(), Stop> {
        let func = self.func;
        let (opcode, [data, address, mask]) = (func.opcode(inst), func.regs(inst));
        let (element, is_load) = (func.ty(data).element(), func.is(inst, Props::LOADS));
        let mut value = self.get(if is_load { func.reg(inst, 3) } else { data })?;
        let (addresses, mask) = (self.get(address)?, self.get(mask)?);
        let mut active = 0;
        for (index, lane) in value.0.iter_mut().enumerate() {
            match exact(mask.0[index]) {
                Some(bits) if bits & 1 == 0 => continue,
                Some(_) => active += 1,
                None => return undefined("the mask is undefined"),
            }
            let (base, position) = match opcode {
                G_MASKED_GATHER | G_MASKED_SCATTER => (addresses.0[index], 0),
                G_MASKED_LOAD | G_MASKED_STORE => (addresses.0[0], index as u64),
                _ => (addresses.0[0], active - 1),
            };
            let Some(base) = exact(base) else { return undefined("the address is undefined") };
            let offset = position * u64::from(element.bytes());
            let (address, part) = ((base as u64).wrapping_add(offset), access.part(offset as i64, element.bits()));
            match is_load {
                true => *lane = self.load(G_LOAD, element, address, part)?.0[0],
                false => self.store(&Value(vec![*lane]), address, part)?,
            }
        }
        if is_load {
            self.set(data, value);
        }
        Ok(())
    }

    /// A read, change and write, which is logged as its load and its store.
    fn atomic(&mut self, inst: Inst, access: MemAccess) -> Result<(), Stop> {
        let func = self.func;
        let (opcode, ty) = (func.opcode(inst), func.ty(func.reg(inst, 0)));
        let inputs = self.all(func.uses(inst))?;
        let address = self.get_exact(func.reg(inst, func.def_count(inst)))? as u64;
        let old = self.load(G_LOAD, ty, address, access)?;
        let mut new = inputs[inputs.len() - 1].clone();
        if matches!(opcode, G_ATOMIC_CMPXCHG | G_ATOMIC_CMPXCHG_WITH_SUCCESS) {
            let (Some(found), Some(expected)) = (exact(old.0[0]), exact(inputs[1].0[0])) else {
                return undefined("the comparison is undefined");
            };
            let succeeds = (found ^ expected) & low_mask(access.bits) == 0;
            new = if succeeds { new } else { old.clone() };
            func.defs(inst).skip(1).for_each(|reg| self.set(reg, Value::splat(func.ty(reg), succeeds.into())));
        } else {
            for (new, &old) in new.0.iter_mut().zip(&old.0) {
                *new = self.updated(opcode, ty.element(), old, *new)?;
            }
        }
        self.set(func.reg(inst, 0), old);
        self.store(&new, address, access)
    }

    fn updated(
        &mut self,
        opcode: Opcode,
        ty: Type,
        old: Lane<Partial>,
        operand: Lane<Partial>,
    ) -> Result<Lane<Partial>, Stop> {
        let (a, b) = (old.bits, operand.bits);
        let bits = match opcode {
            G_ATOMICRMW_XCHG => return Ok(operand),
            G_ATOMICRMW_NAND => !(a & b),
            G_ATOMICRMW_UINC_WRAP => a.below(b).select(a + a.number(1), a.number(0)),
            G_ATOMICRMW_UDEC_WRAP => (a.is_zero() | b.below(a)).select(b, a - a.number(1)),
            G_ATOMICRMW_USUB_COND => a.below(b).select(a, a - b),
            _ => return self.binary(opcode.desc().base.unwrap_or(opcode), ty, Flags::empty(), old, operand),
        };
        Ok(lane(bits.0, (old.poison | operand.poison).0.exact() != Some(0)))
    }
}
