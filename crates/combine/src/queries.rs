//! What rules ask about uses, order, legality and cost.

use gisel_mir::op::*;
use gisel_mir::{Inst, MemAccess, Opcode, Reg, Type};

use crate::rewriter::Rewriter;
use crate::{Preference, Stage};

/// No walk along a block or over a value's users is longer, which keeps the combiner linear.
pub const LONGEST_WALK: usize = 64;

impl Rewriter<'_> {
    #[inline]
    pub fn is_before_legalization(&self) -> bool {
        self.stage != Stage::AfterLegalization
    }

    #[inline]
    pub fn is_optimizing(&self) -> bool {
        self.stage == Stage::Optimizing
    }

    pub fn prefers(&self, preference: Preference, ty: Type) -> bool {
        let only_lowers = preference != Preference::UnalignedAccess;
        !(only_lowers && self.is_optimizing()) && self.target.prefers(self.func, preference, ty)
    }

    /// Whether `reg` has one use and is computed in the block of `root`. Rebuilding a value of another block at
    /// `root` could move it into a loop.
    pub fn is_only_for(&self, reg: Reg, root: Inst) -> bool {
        self.func.has_one_use(reg)
            && self.func.def(reg).is_some_and(|def| self.func.block_of(def) == self.func.block_of(root))
    }

    pub(crate) fn only_user(&self, reg: Reg) -> Option<Inst> {
        self.func.users(reg).next().filter(|_| self.func.has_one_use(reg) && !reg.is_physical()).map(|(user, _)| user)
    }

    /// `inst`, its only user, that one's only user, and so on.
    fn chain_of_users(&self, inst: Inst) -> impl Iterator<Item = Inst> {
        const LONGEST_CHAIN: usize = 8;
        std::iter::successors(Some(inst), |&inst| self.only_user(self.func.defs(inst).next()?)).take(LONGEST_CHAIN)
    }

    /// Whether the truth value `root` goes into one branch and nowhere else. It can then become a branch itself.
    pub fn decides_branch(&self, root: Inst) -> bool {
        let is_logic = |&inst: &Inst| {
            matches!(self.func.opcode(inst), G_AND | G_OR | G_XOR | G_SELECT)
                && self.func.ty(self.func.reg(inst, 0)) == Type::I1
        };
        self.chain_of_users(root).find(|inst| !is_logic(inst)).is_some_and(|end| self.func.opcode(end) == G_BRCOND)
    }

    /// Whether `root`, perhaps scaled, is only added to pointers.
    pub fn feeds_address(&self, root: Inst) -> bool {
        let users = |inst| self.func.users(self.func.reg(inst, 0)).take(LONGEST_WALK).map(|(user, _)| user);
        let is_sum = |inst| self.func.opcode(inst) == G_PTR_ADD;
        let is_scaled_sum = |inst| {
            matches!(self.func.opcode(inst), G_SHL | G_MUL)
                && self.func.is_constant(self.func.reg(inst, 2))
                && users(inst).all(is_sum)
        };
        users(root).all(|user| is_sum(user) || is_scaled_sum(user))
    }

    /// Whether `second` comes soon after `first` in their block.
    pub(crate) fn precedes(&self, first: Inst, second: Inst) -> bool {
        let following = std::iter::successors(self.func.next(first), |&inst| self.func.next(inst));
        following.take(LONGEST_WALK).any(|inst| inst == second)
    }

    pub(crate) fn takes_amount(&self, opcode: Opcode) -> bool {
        matches!(
            opcode,
            G_SHL | G_LSHR | G_ASHR | G_ROTL | G_ROTR | G_FSHL | G_FSHR | G_UBFX | G_SBFX | G_USHLSAT | G_SSHLSAT
        )
    }

    /// A type of amount with which the target takes `opcode`.
    pub(crate) fn amount_type(&self, opcode: Opcode, ty: Type) -> Option<Type> {
        let scalars = if ty.is_vector() { &[][..] } else { &[Type::I64, Type::I32, Type::I8] };
        std::iter::once(ty).chain(scalars.iter().copied()).find(|&amount| self.selects_pair(opcode, ty, amount))
    }

    /// Whether the target has an instruction for this, or before legalization a lowering of its own.
    pub(crate) fn selects_pair(&self, opcode: Opcode, first: Type, second: Type) -> bool {
        self.legality.is_legal(opcode, first, second)
            || self.is_before_legalization() && self.legality.is_custom(opcode, first, second)
    }

    pub fn selects(&self, opcode: Opcode, ty: Type) -> bool {
        if self.takes_amount(opcode) {
            self.amount_type(opcode, ty).is_some()
        } else {
            self.selects_pair(opcode, ty, ty)
        }
    }

    /// Whether an instruction with operands of these types may be made now. `Type::NONE` stands for what is not in a
    /// register, constant shift amounts included.
    #[inline(never)]
    pub fn can_build(&self, opcode: Opcode, types: &[Type]) -> bool {
        if self.is_before_legalization() {
            return true;
        }
        let (first, second) = opcode.type_operands();
        let (first, second) = (types[first], types[second]);
        let is_free = match opcode {
            G_TRUNC | G_ANYEXT => !first.is_vector(),
            G_PTRTOINT | G_INTTOPTR => first.bits() == second.bits(),
            G_BITCAST => first.bank() == second.bank(),
            _ => opcode == G_FREEZE,
        };
        types.iter().all(|&ty| ty == Type::NONE || self.legality.is_register_type(ty))
            && (is_free
                || self.legality.is_legal(opcode, first, second)
                || second == Type::NONE && self.selects(opcode, first))
    }

    /// The access that `user` makes, if the operand at `index` is its address.
    pub(crate) fn access_through(&self, user: Inst, index: usize) -> Option<MemAccess> {
        let is_access = matches!(self.func.opcode(user), G_LOAD | G_SEXTLOAD | G_ZEXTLOAD | G_STORE);
        self.func.mem(user).filter(|_| is_access && index == 1)
    }

    /// Whether each access through the pointer sum `root`, if it can add `outer` for free, can add `inner` too.
    pub fn keeps_addressing(&self, root: Inst, inner: Reg, outer: Reg) -> bool {
        let (Some(inner), Some(outer)) = (self.func.signed_of(inner), self.func.signed_of(outer)) else { return false };
        let users = self.func.users(self.func.reg(root, 0)).take(LONGEST_WALK);
        users.filter_map(|(user, index)| self.access_through(user, index)).all(|access| {
            self.target.is_legal_offset(access, inner.wrapping_add(outer))
                || !self.target.is_legal_offset(access, outer)
        })
    }
}
