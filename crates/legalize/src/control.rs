//! Loops, branches and phis in the middle of a rewrite.

use gisel_mir::op::*;
use gisel_mir::{Block, Builder, Inst, Operand, Position, Props};
use smallvec::SmallVec;

use super::Val;
use super::rewriter::Rewriter;

/// Splitting a block moves its tail, so a long one is first cut into runs of this many instructions.
const LONGEST_TAIL: usize = 128;

impl<'a> Rewriter<'a> {
    /// Runs `body` on `start` and then on what it returns, while its condition holds. Gives its last values.
    /// What the body computes can be used after the loop.
    pub(super) fn repeat<const N: usize>(
        &'a self,
        start: [Val<'a>; N],
        body: impl FnOnce([Val<'a>; N]) -> ([Val<'a>; N], Val<'a>),
    ) -> [Val<'a>; N] {
        let (before, header) = self.end_block();
        self.jump(before, header);
        let current = start.map(|value| self.fresh(value.ty()));
        let (next, again) = body(current);
        let (latch, exit) = self.end_block();
        self.terminate(latch, |b| b.br_cond(again.reg, (header, 0), (exit, 0)));
        for index in 0..N {
            self.join(header, current[index], &[(start[index], before), (next[index], latch)]);
        }
        next
    }

    /// Runs `body` only if `condition` holds. Gives its values, or else `otherwise`.
    pub(super) fn when<const N: usize>(
        &'a self,
        condition: Val<'a>,
        otherwise: [Val<'a>; N],
        body: impl FnOnce() -> [Val<'a>; N],
    ) -> [Val<'a>; N] {
        if let Some(bits) = condition.constant() {
            return if bits == 0 { otherwise } else { body() };
        }
        let (before, first) = self.end_block();
        let values = body();
        let (last, after) = self.end_block();
        self.terminate(before, |b| b.br_cond(condition.reg, (first, 0), (after, 0)));
        self.jump(last, after);
        std::array::from_fn(|index| {
            let joined = self.fresh(values[index].ty());
            self.join(after, joined, &[(otherwise[index], before), (values[index], last)]);
            joined
        })
    }

    /// A select made of a branch.
    pub(super) fn choose(&'a self, condition: Val<'a>, if_true: Val<'a>, if_false: Val<'a>) -> Val<'a> {
        let (before, after) = self.end_block();
        let otherwise = self.func_mut().new_block_after(before);
        self.terminate(before, |b| b.br_cond(condition.reg, (after, 0), (otherwise, 0)));
        self.jump(otherwise, after);
        let chosen = self.fresh(if_true.ty());
        self.join(after, chosen, &[(if_true, before), (if_false, otherwise)]);
        chosen
    }

    /// Adds one phi for each register of a phi of an illegal type.
    pub(super) fn split_phi(&'a self, phi: Inst) {
        let func = self.func();
        let (block, dst) = (func.block_of(phi), self.val(func.reg(phi, 0)));
        let incoming: Vec<_> = func.incoming(phi).map(|(value, from)| (self.val(value), from)).collect();
        drop(func);
        self.join(block, dst, &incoming);
    }

    /// Defines `dst` by phis at the start of `block`.
    fn join(&'a self, block: Block, dst: Val<'a>, incoming: &[(Val<'a>, Block)]) {
        let (anchor, registers) = (self.anchor.get(), dst.registers_like(dst));
        let mut inputs = vec![SmallVec::<[Operand; 4]>::new(); registers.len()];
        for &(value, from) in incoming {
            // A mask may have to change its width on the way.
            self.anchor.set(self.func().first_terminator(from).unwrap_or(anchor));
            for (inputs, part) in inputs.iter_mut().zip(value.registers_like(dst)) {
                inputs.extend([part.into(), from.into()]);
            }
        }
        self.anchor.set(anchor);
        let mut func = self.func_mut();
        let at = func.first(block).map_or(Position::End(block), Position::Before);
        for (register, inputs) in registers.iter().zip(&inputs) {
            func.insert(at, G_PHI, &[register.reg], inputs);
        }
    }

    /// Starts a new block at the anchor. Gives the old one, which now lacks a terminator, and the new one.
    fn end_block(&'a self) -> (Block, Block) {
        let anchor = self.anchor.get();
        let func = self.func();
        let tail = std::iter::successors(Some(anchor), |&inst| func.next(inst));
        let body = tail.take_while(|&inst| !func.is(inst, Props::TERMINATOR));
        // The float stack and the flags pass between neighbours, so only a generic instruction starts a run.
        let starts = body.step_by(LONGEST_TAIL).skip(1).filter(|&inst| func.is(inst, Props::GENERIC));
        let starts: SmallVec<[Inst; 2]> = starts.filter(|&inst| !func.opcode(inst).is_target()).collect();
        let old = func.block_of(anchor);
        drop(func);
        for &start in starts.iter().rev() {
            let rest = self.func_mut().split_block_before(start);
            self.jump(old, rest);
        }
        (old, self.func_mut().split_block_before(anchor))
    }

    fn jump(&self, from: Block, to: Block) {
        self.terminate(from, |b| {
            b.br(to);
        });
    }

    fn terminate(&self, block: Block, build: impl FnOnce(&mut Builder)) {
        let mut func = self.func_mut();
        func.current_loc = func.loc(self.anchor.get());
        build(&mut Builder::new(&mut func, Position::End(block)));
    }
}
