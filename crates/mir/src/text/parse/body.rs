//! Reads a function's blocks. A use may come before its definition, so the lines are gone over several times:
//! for blocks and types, for constants, and for the instructions.

use super::Parser;
use super::cursor::{Cursor, Fault, Parsed};
use super::inst::Line;
use crate::op::*;
use crate::text::carried::CarriedBlock;
use crate::text::spelling;
use crate::verify::{Stage, verify};
use crate::{Block, Function, Inst, Operand, Position, Props, Type, operands};

struct BlockText<'a> {
    block: Block,
    title: Cursor<'a>,
    successors: Vec<Cursor<'a>>,
    lines: Vec<Line<'a>>,
}

impl<'a> Parser<'a, '_> {
    pub(super) fn body(&mut self, text: Cursor<'a>) -> Parsed<()> {
        let infers_results = !self.is_extended;
        let mut blocks = self.outline(text)?;
        // LLVM lets a register be read that nothing defines.
        for info in self.regs.values_mut().filter(|info| info.definitions == 0 && !self.is_extended) {
            info.is_unset = info.ty.is_some();
        }
        for vectors in [false, true] {
            for text in &mut blocks {
                let mut kept = Vec::new();
                for line in std::mem::take(&mut text.lines) {
                    kept.extend((!self.intern_constant(&line, vectors)?).then_some(line));
                }
                text.lines = kept;
            }
        }
        for text in &blocks {
            for line in &text.lines {
                self.inst(text.block, line)?;
                self.offsets.resize(self.func.inst_count(), line.whole.offset);
            }
            self.end_block(text)?;
            self.offsets.resize(self.func.inst_count(), text.title.offset);
        }

        if !self.is_extended {
            self.unset_early_reads();
            self.separate_entry();
            self.offsets.resize(self.func.inst_count(), text.offset);
        }

        let func = &mut self.func;
        let first_return = func.blocks().filter_map(|block| func.last(block)).find(|&end| func.opcode(end) == G_RETURN);
        if let Some(end) = first_return.filter(|_| infers_results) {
            func.result_types = func.uses(end).map(|reg| func.ty(reg)).collect();
        }
        verify(func, Stage::Any).map_err(|error| {
            let title = blocks.iter().find(|text| Some(text.block) == error.block).map_or(text, |text| text.title);
            let offset = error.inst.map_or(title.offset, |inst| self.offsets[inst.index()]);
            Fault { offset, message: error.problem, is_unknown: false }
        })
    }

    /// LLVM lets a register be read earlier in the block that defines it, which gives any value.
    fn unset_early_reads(&mut self) {
        let func = &mut self.func;
        // Instructions are still numbered in the order of the text.
        for inst in (0..func.inst_count()).map(Inst::new) {
            for index in func.def_count(inst)..func.operands(inst).len() {
                let Some(reg) = func.operand(inst, index).as_reg() else { continue };
                let comes_later = |def| def > inst && func.block_of(def) == func.block_of(inst);
                if func.opcode(inst) != G_PHI && func.ty(reg) != Type::NONE && func.def(reg).is_some_and(comes_later) {
                    let undef = func.undef(func.ty(reg));
                    func.set_reg(inst, index, undef);
                }
            }
        }
    }

    /// LLVM lets the first block be the target of a branch.
    fn separate_entry(&mut self) {
        let func = &mut self.func;
        let (first, mut order) = (func.entry(), func.blocks().collect::<Vec<_>>());
        if order.iter().any(|&block| func.edges(block).any(|(to, _)| to == first)) {
            let entry = func.new_block();
            func.insert(Position::End(entry), G_BR, &[], operands![first]);
            order.insert(0, entry);
            func.set_block_order(&order);
            let live_ins = self.carried.blocks.get(&first).map(|block| block.live_ins.clone()).unwrap_or_default();
            self.carried.blocks.insert(entry, CarriedBlock { live_ins, ..CarriedBlock::default() });
        }
    }

    /// Makes the blocks, sorts the lines into them, and declares the registers.
    fn outline(&mut self, mut text: Cursor<'a>) -> Parsed<Vec<BlockText<'a>>> {
        let mut blocks = Vec::<BlockText<'a>>::new();
        let start = text;
        while let Some(line) = text.line() {
            let mut line = line.before(";");
            if line.is_done() || line.at("#") {
                continue;
            }
            let title = line;
            if line.at("bb.") {
                blocks.push(BlockText { block: self.title(line)?, title, successors: Vec::new(), lines: Vec::new() });
                continue;
            }
            let current = blocks.last_mut().ok_or_else(|| line.fault("expected a block's title, such as 'bb.0:'"))?;
            if line.eat("successors:") {
                current.successors.push(line);
            } else if line.eat("liveins:") {
                let live_ins = &mut self.carried.blocks.entry(current.block).or_default().live_ins;
                live_ins.extend((!line.is_done()).then(|| line.rest.into()));
            } else {
                let line = Line::split(line)?;
                self.declare_regs(line.whole, line.name.offset)?;
                self.is_extended |= line.is_marked_opaque
                    || self.opcode(&line).is_some_and(|opcode| !opcode.is_target() && spelling::is_extension(opcode));
                current.lines.push(line);
            }
        }
        if blocks.is_empty() {
            blocks.push(BlockText { block: self.func.new_block(), title: start, successors: vec![], lines: vec![] });
        }
        Ok(blocks)
    }

    fn title(&mut self, mut text: Cursor<'a>) -> Parsed<Block> {
        let (start, block) = (text, self.func.new_block());
        text.expect("bb.")?;
        let number = text.number()?;
        if self.blocks.insert(number, block).is_some() {
            return Err(start.fault(format!("bb.{number} is defined twice")));
        }
        let mut carried = CarriedBlock { name: text.take_while(spelling::is_name_byte).into(), ..Default::default() };
        let info = self.func.info_mut(block);
        if text.at("(") {
            text.list(|text| {
                match () {
                    _ if text.eat_word("landing-pad") => info.is_landing_pad = true,
                    _ if text.eat_word("align") => info.align = text.align()?,
                    _ if text.eat_word("label") => info.label = Some(text.number()?),
                    _ => match text.eat_from(&spelling::FRAME_STATES) {
                        Some(frame) => info.frame = frame,
                        None => carried.attributes.push(text.item().rest.into()),
                    },
                }
                Ok(())
            })?;
        }
        text.expect(":")?;
        text.finish()?;
        self.carried.blocks.insert(block, carried);
        Ok(block)
    }

    /// Gives the block the explicit terminators that gisel needs, and its edges their weights.
    fn end_block(&mut self, text: &BlockText<'a>) -> Parsed<()> {
        let block = text.block;
        let mut successors = Vec::new();
        for mut line in text.successors.iter().copied() {
            successors.extend(line.items(|text| Ok((self.block(text)?, weight(text)?)))?);
            line.finish()?;
        }
        let func = &mut self.func;
        let named: rustc_hash::FxHashSet<Block> = func.edges(block).map(|(to, _)| to).collect();
        let last = func.last(block);
        let is_ended = last.is_some_and(|last| func.is(last, Props::BARRIER));
        let ends_opaquely = last.is_some_and(|last| spelling::is_opaque(func.opcode(last)));
        let next = func.next_block(block).filter(|&next| match text.lines.last() {
            _ if is_ended => false,
            _ if text.successors.is_empty() => !(ends_opaquely && text.lines.last().is_some_and(Line::looks_final)),
            Some(line) if ends_opaquely && line.looks_final() => false,
            _ => successors.iter().any(|&(to, _)| to == next) && !(ends_opaquely && named.contains(&next)),
        });

        // An empty opaque terminator stands for the edges that no instruction names, or for the lack of any.
        let unnamed = successors.iter().map(|&(to, _)| to).filter(|&to| !named.contains(&to) && Some(to) != next);
        let mut operands: Vec<Operand> = unnamed.map(Operand::from).collect();
        let lacks_end = !is_ended && next.is_none() && last.is_none_or(|last| func.opcode(last) != OPAQUE_TERMINATOR);
        match last.filter(|&last| func.opcode(last) == OPAQUE && func.def_count(last) == 0) {
            _ if self.is_extended && lacks_end && !ends_opaquely && text.successors.is_empty() => {}
            Some(last) if lacks_end && operands.is_empty() => func.set_opcode(last, OPAQUE_TERMINATOR),
            _ if lacks_end || !operands.is_empty() => {
                operands.push(Operand::Name(func.intern_name("")));
                let at = last.filter(|_| is_ended).map_or(Position::End(block), Position::Before);
                func.insert(at, OPAQUE_TERMINATOR, &[], &operands);
            }
            _ => {}
        }
        if let Some(next) = next {
            func.insert(Position::End(block), G_BR, &[], operands![next]);
        }
        if func.edges(block).all(|(_, weight)| weight == 0) {
            weigh_edges(func, block, successors.into_iter().collect());
        }
        Ok(())
    }
}

pub(super) fn weight(text: &mut Cursor<'_>) -> Parsed<u32> {
    if text.at("(") { text.parenthesized(Cursor::number) } else { Ok(0) }
}

/// The first edge to each successor gets its weight.
fn weigh_edges(func: &mut Function, block: Block, mut weights: rustc_hash::FxHashMap<Block, u32>) {
    let mut cursor = func.first_terminator(block);
    while let Some(inst) = cursor {
        for operand in func.operands_mut(inst) {
            if let Operand::Block(to, weight) = operand {
                *weight = weights.remove(to).unwrap_or(0);
            }
        }
        cursor = func.next(inst);
    }
}
