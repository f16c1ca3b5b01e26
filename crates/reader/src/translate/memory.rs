//! Allocation, address arithmetic, loads, stores and atomics.

use gisel_mir::op::*;
use gisel_mir::{
    Align, Anchor, Flags, Inst, MemAccess, MemFlags, Opcode, Ordering, Reg, SlotKind, Type, low_mask, operands,
    sign_extend,
};

use super::{Translator, Value};
use crate::error::Result;
use crate::types::{TypeId, TypeKind};

/// What an instruction says of its memory access.
#[derive(Clone, Copy, Default)]
pub struct Access {
    /// The type's own, if the input gives none.
    pub align: Option<Align>,
    pub flags: MemFlags,
    pub ordering: Ordering,
    pub failure_ordering: Ordering,
}

impl Translator<'_> {
    /// The register of a scalar pointer.
    #[inline(always)]
    pub(super) fn address(&mut self, pointer: Value) -> Result<Reg> {
        if pointer.ty() != TypeId::PTR {
            self.expect_class(pointer, |ty| ty.is_pointer() && !ty.is_vector(), "a pointer")?;
        }
        self.reg(pointer)
    }

    /// Describes an access of a whole value. For an aggregate it covers no bits.
    #[inline(always)]
    fn describe(&self, ty: TypeId, access: Access) -> Result<MemAccess> {
        let data = &self.types()[ty];
        let Access { align, flags, ordering, failure_ordering } = access;
        let bits = data.bits;
        if ordering != Ordering::NotAtomic {
            let fits = bits >= 8 && bits.is_power_of_two() || data.mir == Type::F80;
            ensure!(fits, "an atomic access cannot be of type {}", self.types().show(ty));
        }
        Ok(MemAccess { bits, note: 0, align: align.unwrap_or(data.align), flags, ordering, failure_ordering })
    }

    /// Makes room for `count` values of `ty`, or for one.
    pub fn alloca(&mut self, ty: TypeId, count: Option<Value>, align: Option<Align>) -> Result<Value> {
        let data = self.types().sized(ty)?;
        let (size, mut kind, align) = (data.size, data.slot_kind, align.unwrap_or(data.align));
        let known = match count {
            Some(count) => {
                let ty = self.expect_class(count, |ty| ty.is_int() && !ty.is_vector(), "an integer count")?;
                self.known(count).map(|count| count as u64 & low_mask(ty.bits().min(64)) as u64)
            }
            None => Some(1),
        };
        let bytes = match (known, count) {
            (Some(count), _) if self.block == self.func.entry() => {
                let bytes = size.saturating_mul(count);
                ensure!(bytes < 1 << 47, "an alloca of {bytes} bytes is larger than any stack");
                if count != 1 {
                    kind = if bytes >= 8 { SlotKind::Buffer } else { SlotKind::Array };
                }
                // Distinct objects have distinct addresses, even empty ones.
                let slot = self.func.new_slot(bytes.max(1), align, kind);
                self.empty_slots.extend((bytes == 0).then_some(slot));
                return Ok(Value::reg(TypeId::PTR, self.func.const_address(Anchor::Slot(slot), 0)));
            }
            (None, Some(count)) => {
                let count = self.reg(count)?;
                let count = self.build().resize(G_ZEXT, Type::I64, count);
                self.scale(count, size)
            }
            _ => self.func.const_bits(Type::I64, size.wrapping_mul(known.unwrap_or(1)).into()),
        };
        self.func.frame.has_dynamic_stack = true;
        Ok(self.emit(G_DYN_STACKALLOC, TypeId::PTR, operands![bytes, align.bytes() as i64], Flags::empty()))
    }

    fn scale(&mut self, index: Reg, size: u64) -> Reg {
        match size {
            1 => index,
            _ if size.is_power_of_two() => self.build().binary_imm(G_SHL, index, size.trailing_zeros().into()),
            _ => self.build().binary_imm(G_MUL, index, size as i64),
        }
    }

    #[inline(always)]
    pub fn load(&mut self, ty: TypeId, pointer: Value, access: Access) -> Result<Value> {
        let address = self.address(pointer)?;
        ensure!(!matches!(access.ordering, Ordering::Release | Ordering::AcqRel), "a load cannot release");
        let access = self.describe(ty, access)?;
        if access.bits == 0 {
            return self.load_aggregate(ty, address, access);
        }
        Ok(self.emit_inline(G_LOAD, ty, operands![address, access], Flags::empty()))
    }

    fn load_aggregate(&mut self, ty: TypeId, base: Reg, whole: MemAccess) -> Result<Value> {
        self.types().sized(ty)?;
        let start = self.scratch.parts.len();
        for index in 0..self.flatten(ty)? {
            let (ty, address, access) = self.leaf_access(index, base, whole);
            let part = self.build().load(ty, address, access);
            self.scratch.parts.push(part);
        }
        Ok(Value::parts(ty, start))
    }

    fn leaf_access(&mut self, index: usize, base: Reg, whole: MemAccess) -> (Type, Reg, MemAccess) {
        let leaf = self.scratch.leaves[index];
        let (ty, offset) = (self.mir(leaf.ty), leaf.offset as i64);
        (ty, self.build().offset(base, offset), whole.part(offset, ty.bits()))
    }

    #[inline(always)]
    pub fn store(&mut self, value: Value, pointer: Value, access: Access) -> Result<Value> {
        let address = self.address(pointer)?;
        ensure!(!matches!(access.ordering, Ordering::Acquire | Ordering::AcqRel), "a store cannot acquire");
        let access = self.describe(value.ty(), access)?;
        if access.bits == 0 {
            return self.store_aggregate(value, address, access);
        }
        let inputs = operands![self.reg(value)?, address, access];
        self.func.insert_inline(self.at, G_STORE, &[], inputs, Flags::empty());
        Ok(Value::VOID)
    }

    fn store_aggregate(&mut self, value: Value, base: Reg, whole: MemAccess) -> Result<Value> {
        let parts = self.parts(value)?;
        self.flatten(value.ty())?;
        for (index, part) in parts.enumerate() {
            let (_, address, access) = self.leaf_access(index, base, whole);
            self.emit_effect(G_STORE, operands![self.scratch.parts[part], address, access]);
        }
        Ok(Value::VOID)
    }

    /// `getelementptr`. Constant indices are summed and added last, where an addressing mode can take them.
    pub fn element_pointer(&mut self, source: TypeId, base: Value, indices: &[Value], flags: Flags) -> Result<Value> {
        if base.ty() == TypeId::PTR
            && let Some(offset) = self.constant_offset(source, indices)
        {
            let (base, first_inst) = (self.reg(base)?, self.func.inst_count());
            let pointer = self.build().offset(base, offset);
            if self.func.inst_count() > first_inst {
                self.func.set_flags(Inst::new(first_inst), flags);
            }
            return Ok(Value::reg(TypeId::PTR, pointer));
        }
        self.compute_element_pointer(source, base, indices, flags)
    }

    /// The offset, for the usual kinds of valid constant indices: one step, and then perhaps one member.
    #[inline]
    fn constant_offset(&self, source: TypeId, indices: &[Value]) -> Option<i64> {
        let (steps, member) = match *indices {
            [steps] => (self.known(steps)?, 0),
            [steps, member] => {
                (self.known(steps)?, self.types().find_member(source, self.known(member)? as u64)?.offset)
            }
            _ => return None,
        };
        let data = &self.types()[source];
        data.is_sized.then(|| steps.wrapping_mul(data.size as i64).wrapping_add(member as i64))
    }

    #[inline(never)]
    fn compute_element_pointer(
        &mut self,
        source: TypeId,
        base: Value,
        indices: &[Value],
        flags: Flags,
    ) -> Result<Value> {
        let mut result_type = base.ty();
        let mut pointer_type = self.expect_class(base, Type::is_pointer, "a pointer")?;
        let mut pointer = self.reg(base)?;
        let first_inst = self.func.inst_count();
        let (mut ty, mut offset, mut additions) = (source, 0i64, 0);
        for (position, &index) in indices.iter().enumerate() {
            let mut known = self.known(index);
            if known.is_none() && self.types().lane(index.ty()) != index.ty() {
                known = self.uniform_index(index);
                let pointers = self.scratch.types.shaped_like(index.ty(), self.types().lane(base.ty()))?;
                if result_type == self.types().lane(base.ty()) {
                    (result_type, pointer_type) = (pointers, self.mir(pointers));
                    pointer = self.splat(pointer, pointer_type.lanes());
                }
                self.types().expect(pointers, result_type)?;
            }
            if position > 0 {
                match self.types()[ty].kind {
                    TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => ty = element,
                    _ => {
                        let Some(field) = known else { bail!("a field's index must be a constant") };
                        let member = self.types().member(ty, field as u64)?;
                        (ty, offset) = (member.ty, offset.wrapping_add(member.offset as i64));
                        continue;
                    }
                }
            }
            let size = self.types().sized(ty)?.size;
            if let Some(index) = known {
                offset = offset.wrapping_add(index.wrapping_mul(size as i64));
                continue;
            }
            let index_type = self.expect_int(index)?;
            if size != 0 {
                let index = self.reg(index)?;
                let index = self.build().resize(G_SEXT, index_type.with_int_lanes(64), index);
                let mut distance = self.scale(index, size);
                if !index_type.is_vector() {
                    distance = self.splat(distance, pointer_type.lanes());
                }
                pointer = self.build().ptr_add(pointer, distance);
                additions += 1;
            }
        }
        let unmoved = pointer;
        pointer = self.build().offset(pointer, offset);
        additions += u32::from(pointer != unmoved);
        // The flags speak of the input's order of additions, so they hold only if there is one.
        if additions == 1
            && let Some(addition) = self.func.def(pointer).filter(|inst| inst.index() >= first_inst)
        {
            self.func.set_flags(addition, flags);
        }
        Ok(Value::reg(result_type, pointer))
    }

    /// The value of a vector index whose lanes are equal constants.
    fn uniform_index(&self, index: Value) -> Option<i64> {
        let ty = Some(self.mir(index.ty())).filter(|ty| ty.is_int())?;
        let lane = self.pool().splat(self.pool().get(index.as_constant()?).ok()?, self.types())?;
        Some(sign_extend(lane, ty.lane_bits()) as i64)
    }

    fn describe_update(&self, ty: TypeId, access: Access) -> Result<MemAccess> {
        let is_ordered = !matches!(access.ordering, Ordering::NotAtomic | Ordering::Unordered);
        ensure!(is_ordered, "an atomic update must be at least monotonic");
        let align = access.align.unwrap_or(Align::of(self.mir(ty).bytes().into()));
        self.describe(ty, Access { align: Some(align), ..access })
    }

    pub fn atomic_update(&mut self, opcode: Opcode, pointer: Value, value: Value, access: Access) -> Result<Value> {
        match opcode {
            G_ATOMICRMW_XCHG => self.mir(value.ty()),
            G_ATOMICRMW_FADD | G_ATOMICRMW_FSUB | G_ATOMICRMW_FMAX | G_ATOMICRMW_FMIN | G_ATOMICRMW_FMAXIMUM
            | G_ATOMICRMW_FMINIMUM => self.expect_float(value)?,
            _ => self.expect_class(value, |ty| ty.is_int() && !ty.is_vector(), "an integer")?,
        };
        let inputs = operands![self.address(pointer)?, self.reg(value)?, self.describe_update(value.ty(), access)?];
        Ok(self.emit(opcode, value.ty(), inputs, Flags::empty()))
    }

    pub fn compare_exchange(&mut self, pointer: Value, expected: Value, new: Value, access: Access) -> Result<Value> {
        let ty = self.expect_class(new, |ty| !ty.is_float() && ty.lanes() == 1, "an integer or pointer")?;
        self.types().expect(expected.ty(), new.ty())?;
        let only_reads = matches!(access.failure_ordering, Ordering::Monotonic | Ordering::Acquire | Ordering::SeqCst);
        ensure!(only_reads, "a failed exchange must be monotonic, acquire or seq_cst");
        let access = self.describe_update(new.ty(), access)?;
        let inputs = operands![self.address(pointer)?, self.reg(expected)?, self.reg(new)?, access];
        let results = self.build().values(G_ATOMIC_CMPXCHG_WITH_SUCCESS, [ty, Type::I1], inputs);
        let pair = self.scratch.types.structure(&[new.ty(), TypeId::I1], false)?;
        Ok(self.value_of_regs(pair, &results))
    }

    pub fn fence(&mut self, Access { flags, ordering, .. }: Access) -> Result<Value> {
        ensure!(ordering.acquires() || ordering.releases(), "a fence must acquire or release");
        Ok(self.emit_effect(G_FENCE, operands![MemAccess { flags, ordering, ..MemAccess::default() }]))
    }

    pub fn va_arg(&mut self, list: Value, ty: TypeId) -> Result<Value> {
        let data = &self.types()[ty];
        ensure!(data.is_leaf(), "unsupported: va_arg of type {}", self.types().show(ty));
        let align = data.align.bytes() as i64;
        let inputs = operands![self.address(list)?, align];
        Ok(self.emit(G_VAARG, ty, inputs, Flags::empty()))
    }
}

/// The operations of `atomicrmw` by name, in bitcode's order.
#[rustfmt::skip]
pub const ATOMIC_UPDATES: [(&str, Opcode); 21] = [
    ("xchg", G_ATOMICRMW_XCHG), ("add", G_ATOMICRMW_ADD), ("sub", G_ATOMICRMW_SUB), ("and", G_ATOMICRMW_AND),
    ("nand", G_ATOMICRMW_NAND), ("or", G_ATOMICRMW_OR), ("xor", G_ATOMICRMW_XOR), ("max", G_ATOMICRMW_MAX),
    ("min", G_ATOMICRMW_MIN), ("umax", G_ATOMICRMW_UMAX), ("umin", G_ATOMICRMW_UMIN), ("fadd", G_ATOMICRMW_FADD),
    ("fsub", G_ATOMICRMW_FSUB), ("fmax", G_ATOMICRMW_FMAX), ("fmin", G_ATOMICRMW_FMIN),
    ("uinc_wrap", G_ATOMICRMW_UINC_WRAP), ("udec_wrap", G_ATOMICRMW_UDEC_WRAP), ("usub_cond", G_ATOMICRMW_USUB_COND),
    ("usub_sat", G_ATOMICRMW_USUB_SAT), ("fmaximum", G_ATOMICRMW_FMAXIMUM), ("fminimum", G_ATOMICRMW_FMINIMUM),
];
