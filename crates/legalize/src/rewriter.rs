//! The context that rewrites run in. It legalizes each operation before it reaches the function.
//!
//! Everything is behind shared references, so that a rewrite can be one nested expression. A refusal is recorded and
//! reported at the end; until then undefined values stand in.

use std::cell::{Cell, Ref, RefCell, RefMut};
use std::fmt::Arguments;

use gisel_mir::op::*;
use gisel_mir::{Block, Builder, Function, Inst, Opcode, Operand, Position, Reg, Type, Unsupported, operands};
use smallvec::SmallVec;

use super::parts::PartMap;
use super::simplify::simplify;
use super::verdict::Verdict;
use super::{Custom, Environment, Op, Val, Values, action};
use crate::calls::Caller;

/// Rewrites nest far less than this, unless a target lacks an operation that the others are built from.
const MAX_DEPTH: u32 = 48;

pub(crate) type Cx<'a> = &'a Rewriter<'a>;

pub(crate) struct Rewriter<'a> {
    func: RefCell<&'a mut Function>,
    pub(super) parts: RefCell<&'a mut PartMap>,
    pub env: Environment<'a>,
    /// New instructions go before this one.
    pub anchor: Cell<Inst>,
    pub caller: Caller,
    postponed: RefCell<Vec<Inst>>,
    depth: Cell<u32>,
    failure: RefCell<Option<Unsupported>>,
}

impl<'a> Rewriter<'a> {
    pub(super) fn new(func: &'a mut Function, parts: &'a mut PartMap, env: Environment<'a>) -> Self {
        Rewriter {
            func: RefCell::new(func),
            parts: RefCell::new(parts),
            env,
            anchor: Cell::new(Inst(0)),
            caller: Caller::default(),
            postponed: RefCell::default(),
            depth: Cell::new(0),
            failure: RefCell::default(),
        }
    }

    #[inline]
    pub fn func(&self) -> Ref<'_, Function> {
        Ref::map(self.func.borrow(), |func| &**func)
    }

    #[inline]
    pub fn func_mut(&self) -> RefMut<'_, Function> {
        RefMut::map(self.func.borrow_mut(), |func| &mut **func)
    }

    #[inline]
    pub fn position(&self) -> Position {
        Position::Before(self.anchor.get())
    }

    /// Whether the target selects or lowers `opcode` on `ty`, with some second type.
    pub fn handles(&self, opcode: Opcode, ty: Type) -> bool {
        self.env.legality.second_types(opcode, ty).next().is_some()
    }

    pub fn handles_pair(&self, opcode: Opcode, first: Type, second: Type) -> bool {
        self.env.legality.is_legal(opcode, first, second) || self.env.legality.is_custom(opcode, first, second)
    }

    #[cold]
    pub fn fail(&self, construct: Arguments) {
        // The caller may be holding the function.
        let loc = self.func.try_borrow().map_or(gisel_mir::debug::Loc::NONE, |func| func.loc(self.anchor.get()));
        self.failure.borrow_mut().get_or_insert_with(|| Unsupported { construct: construct.to_string(), loc });
    }

    /// Fails the function, and gives a stand-in of type `ty`.
    pub fn refuse(&'a self, ty: Type, construct: Arguments) -> Val<'a> {
        self.fail(construct);
        self.undef(ty)
    }

    pub(super) fn emit(&'a self, op: &Op<'a>) -> Values<'a> {
        if let Some(value) = simplify(op) {
            return value.into();
        }
        let verdict = {
            let func = self.func();
            let input = |index: usize| Some(func.ty(op.inputs.get(index - op.types.len())?.as_reg()?));
            let ty = |index| op.types.get(index).copied().or_else(|| input(index)).unwrap_or(Type::NONE);
            Verdict::of(&func, self.env.legality, op.opcode, ty, op.types.len() + op.inputs.len(), &op.inputs)
        };
        if verdict == Verdict::Illegal {
            return self.rewrite(op);
        }
        let (inst, results) = self.insert(op);
        if verdict == Verdict::Legal {
            return results;
        }
        match self.ask_target(inst) {
            Custom::Legal | Custom::Replaced => results,
            Custom::Value(value) => self.val(value).into(),
            Custom::Declined => {
                self.func_mut().erase(inst);
                self.rewrite(op)
            }
        }
    }

    /// Adds `op` to the function as it is.
    pub(super) fn insert(&'a self, op: &Op<'a>) -> (Inst, Values<'a>) {
        let mut func = self.func_mut();
        let defs: SmallVec<[Reg; 4]> = op.types.iter().map(|&ty| func.new_reg(ty)).collect();
        let inst = func.insert(self.position(), op.opcode, &defs, &op.inputs);
        func.set_flags(inst, op.flags);
        (inst, defs.iter().map(|&reg| self.val(reg)).collect())
    }

    fn rewrite(&'a self, op: &Op<'a>) -> Values<'a> {
        let depth = self.depth.get();
        if depth >= MAX_DEPTH || self.failure.borrow().is_some() {
            return op.refuse();
        }
        self.depth.set(depth + 1);
        let results = action::rewrite(op);
        self.depth.set(depth);
        debug_assert!(results.iter().map(|value| value.ty()).eq(op.types.iter().copied()), "{:?}", op.opcode);
        results
    }

    /// Lets target code build at the current position, and legalizes what it built.
    pub fn with_builder<T>(&'a self, build: impl FnOnce(&mut Builder) -> T) -> T {
        let first_new = self.func().inst_count();
        let result = build(&mut Builder::new(&mut self.func_mut(), self.position()));
        self.legalize_from(first_new);
        result
    }

    fn legalize_from(&'a self, first_new: usize) {
        let (anchor, depth, end) = (self.anchor.get(), self.depth.get(), self.func().inst_count());
        self.depth.set(depth + 1);
        for inst in (first_new..end).map(Inst::new) {
            if self.func().is_erased(inst) {
                continue;
            }
            let verdict = Verdict::of_inst(&self.func(), self.env.legality, inst);
            match verdict {
                Verdict::Legal => {}
                _ if depth >= MAX_DEPTH => drop(self.read(inst).refuse()),
                _ => drop(self.replace(inst, verdict)),
            }
        }
        self.anchor.set(anchor);
        self.depth.set(depth);
    }

    /// Runs the target's lowering of `inst`. It is erased if the answer is `Value` or `Replaced`, unless it is the
    /// anchor.
    fn ask_target(&'a self, inst: Inst) -> Custom {
        let first_new = self.func().inst_count();
        let answer = self.env.lowering.custom(&mut Builder::before(&mut self.func_mut(), inst), inst);
        let answer = answer.unwrap_or_else(|Unsupported { construct, .. }| {
            self.fail(format_args!("{construct}"));
            Custom::Legal
        });
        if matches!(answer, Custom::Value(_) | Custom::Replaced) && inst != self.anchor.get() {
            self.func_mut().erase(inst);
        }
        self.legalize_from(first_new);
        answer
    }

    /// Legalizes an instruction of the function. Gives the block that holds those after it.
    pub(super) fn replace(&'a self, inst: Inst, verdict: Verdict) -> Block {
        self.anchor.set(inst);
        let (opcode, first_fresh) = (self.func().opcode(inst), Mark::new(&self.func()));
        let answer = if verdict == Verdict::Custom { self.ask_target(inst) } else { Custom::Declined };
        let stays = match answer {
            Custom::Legal => true,
            // A phi waits for the parts of all its values, and an allocation for the size of the outgoing area.
            Custom::Declined if matches!(opcode, G_PHI | G_DYN_STACKALLOC) => {
                self.postponed.borrow_mut().push(inst);
                true
            }
            Custom::Declined if opcode == G_INSERT_VECTOR_ELT && self.insert_into_list(inst) => false,
            Custom::Replaced => false,
            Custom::Value(value) => {
                self.define_results(inst, &[self.val(value)], first_fresh);
                false
            }
            Custom::Declined => {
                self.define_results(inst, &self.rewrite(&self.read(inst)), first_fresh);
                false
            }
        };
        let mut func = self.func_mut();
        let block = func.block_of(inst);
        if !stays {
            func.erase(inst);
        }
        block
    }

    pub(super) fn finish(&'a self) -> Result<(), Unsupported> {
        loop {
            let postponed = self.postponed.take();
            if postponed.is_empty() {
                return self.failure.take().map_or(Ok(()), Err);
            }
            for inst in postponed.into_iter().filter(|&inst| !self.func().is_erased(inst)) {
                self.anchor.set(inst);
                if self.func().opcode(inst) == G_PHI {
                    self.split_phi(inst);
                } else {
                    let first_fresh = Mark::new(&self.func());
                    self.define_results(inst, &self.rewrite(&self.read(inst)), first_fresh);
                }
                self.func_mut().erase(inst);
            }
        }
    }

    /// Copies of constants, which earlier rewrites leave, read as the constants.
    fn read(&'a self, inst: Inst) -> Op<'a> {
        let func = self.func();
        let mut op = Op::new(self, func.opcode(inst), &[], func.inputs(inst));
        op.flags = func.flags(inst);
        op.types.extend(func.defs(inst).map(|reg| func.ty(reg)));
        for input in &mut op.inputs {
            if let Operand::Reg(reg, _) = input
                && let Some(source) = func.def_with(*reg, COPY).map(|copy| func.reg(copy, 1))
                && func.is_constant(source)
                && func.ty(source) == func.ty(*reg)
            {
                *reg = source;
            }
        }
        op
    }

    fn define_results(&'a self, inst: Inst, values: &[Val<'a>], first_fresh: Mark) {
        // A register that is also another result, or a part of one, has to keep its name.
        let is_plain = |value: &Val| self.is_register(value.ty());
        let may_rename = values.iter().all(is_plain) && values.windows(2).all(|pair| pair[0].reg != pair[1].reg);
        for (index, &value) in values.iter().enumerate() {
            let dst = self.val(self.func().reg(inst, index));
            if value.is_constant() && self.func().use_count(dst.reg) == 0 {
                continue;
            }
            let is_repeated = || values.len() > 2 && self.func().opcode(inst) == G_UNMERGE_VALUES;
            if !(may_rename && !is_repeated() && self.rename(value.reg, dst.reg, first_fresh)) {
                self.define(dst, value);
            }
        }
    }

    /// Makes the instructions since `first_fresh` write and read `dst` in place of `value`, if they defined it.
    fn rename(&self, value: Reg, dst: Reg, first_fresh: Mark) -> bool {
        let mut func = self.func_mut();
        let Some(def) = func.def(value).filter(|_| value.index() >= first_fresh.reg) else { return false };
        let is_value = |operand: &Operand| operand.as_reg() == Some(value);
        let index = func.operands(def).iter().position(is_value).unwrap_or_default();
        func.set_reg(def, index, dst);
        for user in (first_fresh.inst..func.inst_count()).rev().map(Inst::new) {
            if func.use_count(value) == 0 {
                break;
            }
            while let Some(index) = func.operands(user).iter().position(is_value).filter(|_| !func.is_erased(user)) {
                func.set_reg(user, index, dst);
            }
        }
        true
    }

    fn define(&'a self, dst: Val<'a>, value: Val<'a>) {
        if !self.is_register(dst.ty()) && !dst.has_parts() {
            return dst.share_parts(value);
        }
        for (dst, value) in dst.registers_like(dst).into_iter().zip(value.registers_like(dst)) {
            self.func_mut().insert(self.position(), COPY, &[dst.reg], operands![value]);
        }
    }
}

/// The numbers that the next new register and instruction will have.
#[derive(Clone, Copy)]
struct Mark {
    reg: usize,
    inst: usize,
}

impl Mark {
    fn new(func: &Function) -> Mark {
        Mark { reg: func.reg_count(), inst: func.inst_count() }
    }
}
