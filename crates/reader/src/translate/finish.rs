//! What waits until a whole function has been read: phis, values used before their definition, the edges of
//! invokes, and blocks that nothing reaches.

use gisel_mir::op::*;
use gisel_mir::{Block, Function, Inst, Operand, Position, Reg, operands};
use rustc_hash::FxHashMap;

use super::control::{NO_EDGE, Phi};
use super::values::Form;
use super::{Translator, Value};
use crate::error::Result;

impl Translator<'_> {
    /// Ends the function. `resolve` gives the value that a forward reference turned out to name.
    pub fn finish(mut self, resolve: &dyn Fn(u32) -> Option<Value>) -> Result<()> {
        ensure!(!self.is_open, "the last block does not end in a terminator");
        ensure!(self.block == self.func.last_block(), "a block is used but not defined");
        let (labels, symbol) = (&self.header.labels, self.func.symbol);
        let own = labels[labels.partition_point(|label| label.function < symbol)..].iter();
        own.take_while(|label| label.function == symbol).try_for_each(|label| self.take_address(label.block))?;

        self.stop_noting_uses();
        let all_are_reached = self.find_reached_blocks()?;
        self.describe_variables(resolve);
        self.detour_invokes();
        self.write_phis(resolve)?;
        self.replace_placeholders(resolve)?;
        self.check_dominance()?;
        if !all_are_reached {
            self.remove_unreached_blocks();
        }
        self.answer_size_questions();
        Ok(())
    }

    /// Marks the blocks that can run, checks their edges, and says whether that is all of them.
    fn find_reached_blocks(&mut self) -> Result<bool> {
        let flow = &mut self.scratch.flow;
        ensure!(flow.blocks[0].last_incoming == NO_EDGE, "the entry block cannot be branched to");
        flow.blocks[0].is_reached = true;
        flow.worklist.clear();
        flow.worklist.push(self.func.entry());
        let mut next = 0;
        while let Some(&block) = flow.worklist.get(next) {
            next += 1;
            for index in flow.blocks[block.index()].edges.clone() {
                let edge = flow.edges[index as usize];
                let fits = edge.unwinds == self.func.info(edge.to).is_landing_pad;
                ensure!(fits, "unwinding must lead to a landing pad, and nothing else may");
                if !std::mem::replace(&mut flow.blocks[edge.to.index()].is_reached, true) {
                    flow.worklist.push(edge.to);
                }
            }
        }
        Ok(next == flow.blocks.len())
    }

    /// Gives each invoke a normal successor of its own, without phis, where its results can be moved.
    fn detour_invokes(&mut self) {
        let flow = &mut self.scratch.flow;
        if flow.invokers.is_empty() {
            return;
        }
        const HAS_PHI: u32 = u32::MAX;
        flow.phis.iter().for_each(|phi| flow.blocks[phi.block.index()].mark = HAS_PHI);
        for index in 0..flow.invokers.len() {
            let block = flow.invokers[index];
            let (&[_, normal], Some(jump)) = (flow.edges_from(block), self.func.last(block)) else { continue };
            let successor = &flow.blocks[normal.to.index()];
            let is_shared =
                normal.previous_incoming != NO_EDGE || flow.edges[successor.last_incoming as usize].from != block;
            if flow.blocks[block.index()].is_reached && (is_shared || successor.mark == HAS_PHI) {
                let middle = self.func.new_block_after(block);
                let onward = self.func.insert(Position::End(middle), G_BR, &[], operands![normal.to]);
                self.func.set_loc(onward, self.func.loc(jump));
                self.func.retarget(block, normal.to, middle);
                flow.blocks[block.index()].detour = Some((middle, normal.to));
            }
        }
        flow.phis.iter().for_each(|phi| flow.blocks[phi.block.index()].mark = 0);
    }

    fn resolved(&self, value: Value, resolve: &dyn Fn(u32) -> Option<Value>) -> Result<Value> {
        let Form::Forward(number) = value.form() else { return Ok(value) };
        let Some(defined) = resolve(number) else { bail!("a value is used but not defined") };
        self.types().expect(defined.ty(), value.ty())?;
        Ok(defined)
    }

    /// Works from the last phi to the first, since each goes to the front of its block.
    fn write_phis(&mut self, resolve: &dyn Fn(u32) -> Option<Value>) -> Result<()> {
        // A predecessor is marked with a number from `first_mark` on, which tells the last phi that took from it.
        let (mut block, mut predecessors, mut first_mark, mut mark) = (self.func.entry(), 0, 0, 0);
        while let Some(phi) = self.scratch.flow.phis.pop() {
            let flow = &mut self.scratch.flow;
            if !flow.blocks[phi.block.index()].is_reached {
                continue;
            }
            if phi.block != block {
                mark += 1;
                (block, predecessors, first_mark) = (phi.block, 0, mark);
                let mut cursor = flow.blocks[block.index()].last_incoming;
                while let Some(edge) = flow.edges.get(cursor as usize) {
                    let from = &mut flow.blocks[edge.from.index()];
                    predecessors += usize::from(from.is_reached && std::mem::replace(&mut from.mark, mark) != mark);
                    cursor = edge.previous_incoming;
                }
            }
            mark += 1;
            let mut kept = phi.incoming.start;
            for index in phi.incoming.clone() {
                let (value, from) = flow.incoming[index];
                let state = &mut flow.blocks[from.index()];
                if state.is_reached && state.mark != mark {
                    ensure!(state.mark >= first_mark, "a phi names a block that is not a predecessor");
                    state.mark = mark;
                    let detour = state.detour.filter(|&(_, successor)| successor == block);
                    flow.incoming[kept] = (value, detour.map_or(from, |(middle, _)| middle));
                    kept += 1;
                }
            }
            ensure!(kept - phi.incoming.start == predecessors, "a phi has no value for one of its predecessors");
            self.write_phi(Phi { incoming: phi.incoming.start..kept, ..phi }, resolve)?;
        }
        Ok(())
    }

    fn write_phi(&mut self, phi: Phi, resolve: &dyn Fn(u32) -> Option<Value>) -> Result<()> {
        for index in phi.incoming.clone() {
            let (value, from) = self.scratch.flow.incoming[index];
            let mut value = self.resolved(value, resolve)?;
            self.types().expect(value.ty(), phi.result.ty())?;
            if value.as_constant().is_some() {
                self.at = self.func.before_terminators(from);
                value = match phi.result.form() {
                    Form::Reg(_) => Value::reg(value.ty(), self.reg(value)?),
                    _ => Value::parts(value.ty(), self.parts(value)?.start),
                };
            }
            self.scratch.flow.incoming[index].0 = self.settled(value)?;
        }
        let leaves = self.types()[phi.result.ty()].leaves as usize;
        self.expand(leaves.saturating_sub(1) * phi.incoming.len())?;
        for leaf in (0..leaves).rev() {
            let scratch = &mut *self.scratch;
            let reg = |value: Value| match value.form() {
                Form::Reg(reg) => reg,
                Form::Parts(start) => scratch.parts[start + leaf],
                Form::Inserted(_) | Form::Constant(_) | Form::Forward(_) => {
                    unreachable!("these were given registers above")
                }
            };
            scratch.operands.clear();
            scratch.operands.push(reg(phi.result).into());
            for &(value, from) in &scratch.flow.incoming[phi.incoming.clone()] {
                scratch.operands.extend([Operand::reg(reg(value)), Operand::Block(from, 0)]);
            }
            self.at = self.func.first(phi.block).map_or(Position::End(phi.block), Position::Before);
            let inst = self.emit_operands(G_PHI, 1);
            self.func.set_flags(inst, phi.flags);
            for index in (1..self.scratch.operands.len()).step_by(2) {
                if let [Operand::Reg(reg, _), Operand::Block(from, _), ..] = self.scratch.operands[index..] {
                    self.note_use_in(reg, from, phi.instruction);
                }
            }
        }
        Ok(())
    }

    fn replace_placeholders(&mut self, resolve: &dyn Fn(u32) -> Option<Value>) -> Result<()> {
        if self.scratch.placeholders.is_empty() {
            return Ok(());
        }
        let (mut replacements, mut uses_left) = (FxHashMap::default(), 0);
        for index in 0..self.scratch.placeholders.len() {
            let (number, placeholder, _) = self.scratch.placeholders[index];
            let defined = self.resolved(Value::forward(placeholder.ty(), number), resolve)?;
            ensure!(defined.as_constant().is_none(), "a constant is used before its definition");
            for (old, new) in self.parts(placeholder)?.zip(self.parts(defined)?) {
                uses_left += self.func.use_count(self.scratch.parts[old]);
                replacements.insert(self.scratch.parts[old], self.scratch.parts[new]);
            }
        }
        // An instruction that makes no code passes its operand on, so one placeholder may lead to another.
        let (mut path, mut cycles) = (Vec::new(), Vec::new());
        let mut settle = |func: &mut Function, mut reg: Reg| {
            while let Some(next) = replacements.remove(&reg) {
                path.push(reg);
                reg = next;
            }
            // Only code that never runs can define a value as itself.
            let mut settled = reg;
            if path.contains(&reg) {
                cycles.push(reg);
                settled = func.undef(func.ty(reg));
            }
            replacements.extend(path.drain(..).map(|old| (old, settled)));
            settled
        };
        self.rename_uses(&mut settle);
        for inst in (self.first_placeholder_use..self.func.inst_count()).map(Inst::new) {
            if uses_left == 0 {
                break;
            }
            for index in self.func.def_count(inst)..self.func.operands(inst).len() {
                let Some(reg) = self.func.operand(inst, index).as_reg() else { continue };
                if self.func.def(reg).is_none() && !self.func.is_constant(reg) {
                    let new = settle(self.func, reg);
                    uses_left -= u32::from(new != reg);
                    self.func.set_reg(inst, index, new);
                    self.note_forward_use(new, inst)?;
                }
            }
        }
        self.check_cycles(cycles)
    }

    /// A block whose address is taken stays, but empty.
    fn remove_unreached_blocks(&mut self) {
        for (index, _) in self.scratch.flow.blocks.iter().enumerate().filter(|(_, state)| !state.is_reached) {
            let block = Block::new(index);
            if self.func.info(block).label.is_none() {
                self.func.remove_block(block);
                continue;
            }
            while let Some(inst) = self.func.last(block) {
                self.func.erase(inst);
            }
            self.func.info_mut(block).is_landing_pad = false;
            self.func.insert(Position::End(block), G_UNREACHABLE, &[], &[]);
        }
    }
}
