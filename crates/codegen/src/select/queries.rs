//! What matchers, predicates and transforms ask. Generated code calls these thousands of times, so none is marked
//! for inlining.

use gisel_mir::{Anchor, Features, Inst, MemFlags, Opcode, Operand, Props, Reg, SimpleType, intrinsic, op};

use super::Selector;

/// How far a load may move down to its user. The limit keeps selection linear.
const FOLD_DISTANCE: usize = 24;

/// What the formulas of patterns can ask about an access.
pub struct AccessFacts {
    pub size: u32,
    pub value_size: u32,
    pub align: u64,
    pub ordering: u8,
    pub is_volatile: bool,
    pub is_streaming: bool,
    pub is_update: bool,
}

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

    /// The same for the subject of a case, which has no instruction once `depth` has run out.
    #[inline]
    pub fn def_of(&self, subject: Reg, depth: u8) -> (Inst, Opcode) {
        let def = self.func.def(subject).filter(|_| depth > 0);
        def.map_or((self.root, op::COPY), |def| (def, self.func.opcode(def)))
    }

    pub fn literal_at(&self, inst: Inst, index: usize) -> i64 {
        self.number(self.func.operand(inst, index))
    }

    /// What a formula sees of an operand: the value of a constant, or the number of a predicate.
    #[inline]
    pub fn number(&self, operand: Operand) -> i64 {
        match operand {
            Operand::IntPredicate(predicate) => predicate as i64,
            Operand::FloatPredicate(predicate) => predicate as i64,
            _ => self.imm(operand).unwrap_or(0),
        }
    }

    /// Inlined, so that only the facts that a formula reads are computed.
    #[inline(always)]
    pub fn access_facts(&self, inst: Inst) -> AccessFacts {
        let access = self.func.mem(inst).unwrap_or_default();
        AccessFacts {
            size: access.bits,
            value_size: self
                .func
                .ty(self.func.reg(inst, usize::from(self.func.opcode(inst) == op::G_INDEXED_STORE)))
                .bits(),
            align: access.align.bytes(),
            ordering: access.ordering as u8,
            is_volatile: access.is_volatile(),
            is_streaming: access.flags.contains(MemFlags::NON_TEMPORAL),
            is_update: self.func.is(inst, Props::LOADS) && self.func.is(inst, Props::STORES),
        }
    }

    /// Zero in place of an undefined value, for code that reads it more than once.
    #[inline]
    pub fn pinned(&mut self, reg: Reg) -> Reg {
        if self.func.is_undef(reg) { self.func.const_int(self.func.ty(reg), 0) } else { reg }
    }

    #[inline]
    pub fn offset_of(&self, address: Reg) -> i64 {
        self.func.address_of(address).map_or(0, |(_, offset)| offset.into())
    }

    pub fn anchor_of(&mut self, address: Reg) -> Reg {
        self.func.address_of(address).map_or(address, |(anchor, _)| self.func.const_address(anchor, 0))
    }

    /// The anchor of a constant address, with another offset.
    #[inline]
    pub fn named(&self, address: Reg, offset: i32) -> Operand {
        self.func.address_of(address).map_or(address.into(), |(anchor, _)| Operand::address(anchor, offset))
    }

    /// A constant of at least 128 bits, with the lanes of `like`.
    pub fn whole_vector(&mut self, like: Reg, lane: i64) -> Reg {
        let ty = self.func.ty(like);
        self.func.const_int(ty.with_lanes(ty.bits().max(128) / ty.lane_bits()), lane)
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
        let mut between = std::iter::successors(func.next(load), |&inst| func.next(inst)).take(FOLD_DISTANCE);
        self.can_absorb(load)
            && !func.has_effect(load)
            && between.find(|&inst| inst == self.root || func.has_effect(inst)) == Some(self.root)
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
