//! What matchers, predicates and transforms ask. Generated code calls these thousands of times, so none is marked
//! for inlining.

use gisel_mir::{
    Anchor, Features, Inst, MemAccess, MemFlags, Opcode, Operand, Ordering, Reg, SimpleType, intrinsic, op,
};

use super::Selector;

/// How far a load may move down to its user. The limit keeps selection linear.
const FOLD_DISTANCE: usize = 24;

impl Selector<'_> {
    /// Whether the function may use all of `features`.
    #[inline]
    pub fn has(&self, features: Features) -> bool {
        self.func.features & features == features
    }

    pub fn operand_at(&self, inst: Inst, index: usize) -> Operand {
        self.func.operand(inst, index)
    }

    pub fn reg_at(&self, inst: Inst, index: usize) -> Reg {
        self.func.operand(inst, index).as_reg().unwrap_or(Reg::NONE)
    }

    pub fn type_at(&self, inst: Inst, index: usize) -> SimpleType {
        self.func.ty(self.reg_at(inst, index)).simple()
    }

    pub fn imm_at(&self, inst: Inst, index: usize) -> Option<i64> {
        self.imm(self.func.operand(inst, index))
    }

    /// The value of an immediate, a constant or a splat, sign-extended.
    #[inline]
    pub fn imm(&self, operand: Operand) -> Option<i64> {
        match operand {
            Operand::Imm(value) => Some(value),
            Operand::Reg(reg, _) => self.func.signed_of(reg),
            _ => None,
        }
    }

    /// The instruction that defines an operand, and its opcode. With none, it is a `COPY`, which no pattern matches.
    pub fn def_at(&self, inst: Inst, index: usize) -> (Inst, Opcode) {
        self.func.def(self.reg_at(inst, index)).map_or((inst, op::COPY), |def| (def, self.func.opcode(def)))
    }

    /// The name of the intrinsic that `inst` calls, or nothing.
    pub fn intrinsic(&self, inst: Inst) -> &str {
        intrinsic::name_of(self.func, inst)
    }

    /// Whether taking `inst` into the root makes it dead, and moves it out of no block.
    pub fn can_absorb(&self, inst: Inst) -> bool {
        self.func.has_one_use(self.func.reg(inst, 0))
            && self.func.block_of(inst) == self.func.block_of(self.root)
            && !self.func.is_strict(inst)
    }

    /// Whether an access should add the constant of `sum` itself. That keeps the other operand live in its stead.
    pub fn is_worth_offsetting(&self, sum: Inst) -> bool {
        if !self.cx.options.optimize {
            return self.can_absorb(sum);
        }
        // The old and the new value of a loop's counter should share a register.
        let [result, base] = self.func.regs(sum);
        let phi = self.func.def_with(base, op::G_PHI).filter(|_| !self.func.has_one_use(result));
        phi.is_none_or(|phi| self.func.uses(phi).take(8).all(|incoming| incoming != result))
    }

    /// Whether the root can make this load in its stead.
    pub fn can_absorb_load(&self, load: Inst) -> bool {
        let func = &*self.func;
        let between = std::iter::successors(func.next(load), |&inst| func.next(inst)).take(FOLD_DISTANCE);
        self.can_absorb(load) && !func.has_effect(load) && { between }
            .find(|&inst| inst == self.root || func.has_effect(inst))
            == Some(self.root)
    }

    /// Whether `inst` accesses `bits` bits, or else its whole value, and orders no other access.
    pub fn is_relaxed_access(&self, inst: Inst, bits: Option<u32>) -> bool {
        self.func.mem(inst).is_some_and(|access| {
            access.ordering as u8 <= Ordering::Monotonic as u8
                && access.bits == bits.unwrap_or_else(|| self.func.ty(self.func.reg(inst, 0)).bits())
        })
    }

    /// Whether `inst` accesses its whole value, and asks to pass the caches by.
    pub fn is_streaming_access(&self, inst: Inst) -> bool {
        let streams = |access: MemAccess| access.flags.contains(MemFlags::NON_TEMPORAL) && !access.is_atomic();
        self.func.mem(inst).is_some_and(streams) && self.is_relaxed_access(inst, None)
    }

    pub fn is_ordered_access(&self, inst: Inst) -> bool {
        self.func.mem(inst).is_some_and(|access| access.ordering.acquires() || access.ordering.releases())
    }

    /// A constant address as an operand, or for any other constant the address of its bytes in the pool.
    pub fn address_of(&mut self, constant: Reg) -> Operand {
        if let Some((anchor, offset)) = self.func.address_of(constant) {
            return Operand::address(anchor, offset);
        }
        let mut bytes = self.func.const_bytes(constant).unwrap_or_default();
        bytes.resize(bytes.len().next_power_of_two(), 0);
        Operand::address(Anchor::Pool(self.func.pool_entry(&bytes)), 0)
    }
}
