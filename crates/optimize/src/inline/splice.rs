//! Puts a copy of a callee's live blocks in the place of a call.
//!
//! Under an invoke, what the callee would let unwind has to reach the invoke's landing pad: its calls become invokes,
//! and where it resumes unwinding it jumps to just after that pad's `G_LANDING_PAD`.

use gisel_mir::analysis::refill;
use gisel_mir::debug::{Loc, NodeId, Spot};
use gisel_mir::module::StackProtector;
use gisel_mir::op::*;
use gisel_mir::sort::sort;
use gisel_mir::{
    Align, Anchor, Block, Builder, Function, Inst, LandingPad, MemAccess, Operand, ParamFlags, Position, Reg, Slot,
    SlotKind, TailCall, Type, clear_map, operands,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::forecast::Forecast;
use crate::copy::{Copier, Images, Placing};
use crate::edit::{Insts, Variable, all_insts, arguments, is_lifetime_marker, is_musttail, replace, slot_address};
use crate::flow::rename_predecessors;
use crate::program::View;

/// A landing pad of the caller, cut in two.
#[derive(Clone, Copy)]
struct Handler {
    pad: Block,
    body: Block,
    /// The exception and the selector.
    variables: [Variable; 2],
}

#[derive(Default)]
pub struct Splicer {
    images: Images,
    /// By block of the caller, the one that its terminators have moved to. Phis get the new names at the end.
    tails: Vec<Option<Block>>,
    /// The other way round.
    origins: FxHashMap<Block, Block>,
    handlers: FxHashMap<Block, Handler>,
    /// By block of the callee, the last of the blocks that its copy is cut into.
    ends: Vec<Option<Block>>,
    returns: Vec<(Inst, Block)>,
    phis: Vec<Inst>,
}

/// The call that is being replaced.
#[derive(Clone, Copy)]
struct Site {
    no_unwind: bool,
    /// The callee's own `musttail` calls then leave the caller.
    is_musttail: bool,
    unwinding: Option<(Handler, LandingPad)>,
}

impl Splicer {
    pub fn begin(&mut self, func: &Function) {
        refill(&mut self.tails, func.block_count(), None);
        clear_map(&mut self.origins);
        clear_map(&mut self.handlers);
    }

    pub fn end(&mut self, func: &mut Function) {
        if self.tails.iter().any(Option::is_some) {
            rename_predecessors(func, &self.tails);
        }
    }

    pub fn inline(&mut self, func: &mut Function, view: View, call: Inst, callee: &Function, forecast: &Forecast) {
        let site = self.prepare(func, call);
        adopt_needs(func, callee, view);
        let placing = match func.debug.location(func.loc(call)) {
            Some(location) if callee.debug.subprogram != NodeId::NULL => {
                Placing::Inlined(func.debug.inlined_calls.add(location), &view.module().debug.metadata)
            }
            _ => Placing::At(func.loc(call)),
        };
        let (first_slot, values) = (func.slots.len(), pass_arguments(func, call, callee));
        let first_own_slot = func.slots.len();
        let stack =
            callee.frame.has_dynamic_stack.then(|| Builder::before(func, call).value(G_STACKSAVE, Type::PTR, &[]));
        let (head, rest) = (func.block_of(call), self.split_after(func, call));

        let mut images = std::mem::take(&mut self.images);
        let mut copier = Copier::new(callee, func, &mut images, placing);
        copier.outer_pad = site.unwinding.map(|unwinding| unwinding.1);
        let parameters = callee.first(callee.entry()).into_iter().flat_map(|inst| callee.defs(inst));
        parameters.zip(values).for_each(|(parameter, value)| copier.bind(parameter, value));
        let entry = self.copy_blocks(&mut copier, site, head, forecast);
        self.copy_phis(&mut copier, forecast);
        self.receive_results(&mut copier, call, rest);
        copier.variables();
        let marked = marked_slots(callee, &images);
        self.images = images;

        let mut b = Builder::before(func, call);
        // A local that the callee gives no lifetime lives as long as the call.
        let unmarked =
            (first_slot..b.func.slots.len()).map(Slot::new).filter(|slot| marked.binary_search(slot).is_err());
        for slot in unmarked {
            let address = b.func.const_address(Anchor::Slot(slot), 0);
            if slot.index() >= first_own_slot {
                b.inst(G_LIFETIME_START, &[], operands![address]);
            }
            b.func.insert(b.func.start_of(rest), G_LIFETIME_END, &[], operands![address]);
        }
        if let Some(stack) = stack {
            b.func.insert(b.func.start_of(rest), G_STACKRESTORE, &[], operands![stack]);
        }
        b.br(entry);
        func.erase(call);
    }

    fn prepare(&mut self, func: &mut Function, call: Inst) -> Site {
        let data = func.call_data(call).copied().unwrap_or_default();
        let pad = func.inputs(call).iter().find_map(Operand::as_block);
        let handler = pad.map(|pad| match self.handlers.get(&pad) {
            Some(&handler) => handler,
            None => self.open_handler(func, pad),
        });
        Site {
            no_unwind: data.no_unwind,
            is_musttail: data.tail == TailCall::Required,
            unwinding: handler.zip(data.landing_pad),
        }
    }

    /// Leaves only `G_LANDING_PAD` in `pad`, so that new edges to either half need no operands for phis.
    fn open_handler(&mut self, func: &mut Function, pad: Block) -> Handler {
        let phis: Insts = func.phis(pad).collect();
        let landing = func.insts(pad).find(|&inst| func.opcode(inst) == G_LANDING_PAD).expect("a landing pad has one");
        let body = self.split_after(func, landing);
        for phi in phis {
            let variable = Variable::new(func, func.ty(func.reg(phi, 0)));
            for (value, from) in func.incoming(phi).collect::<Vec<_>>() {
                variable.set(func, func.before_terminators(self.tail_of(from)), value);
            }
            let loaded = variable.get(func, func.start_of(body));
            replace(func, phi, loaded);
        }
        let variables = func.regs::<2>(landing).map(|result| {
            let variable = Variable::new(func, func.ty(result));
            let loaded = variable.get(func, func.start_of(body));
            func.replace_uses(result, loaded);
            func.current_loc = func.loc(landing);
            variable.set(func, Position::End(pad), result);
            variable
        });
        Builder::new(func, Position::End(pad)).br(body);
        *self.handlers.entry(pad).or_insert(Handler { pad, body, variables })
    }

    fn tail_of(&self, block: Block) -> Block {
        self.tails.get(block.index()).copied().flatten().unwrap_or(block)
    }

    /// Moves what follows `inst` to a new block.
    fn split_after(&mut self, func: &mut Function, inst: Inst) -> Block {
        let block = func.block_of(inst);
        let rest = func.new_block_after(block);
        while let Some(moved) = func.next(inst) {
            func.move_with_bindings(moved, Position::End(rest));
        }
        func.debug.bindings.transfer(Spot::After(inst), Spot::Start(rest));
        // Only the first cut of a block takes the terminators that its successors know.
        let origin = self.origins.get(&block).copied().unwrap_or(block);
        if origin.index() < self.tails.len() && self.tail_of(origin) == block {
            self.tails[origin.index()] = Some(rest);
            self.origins.insert(rest, origin);
        }
        rest
    }

    /// Gives the first block of the copy, which is laid out after `head`.
    fn copy_blocks(&mut self, copier: &mut Copier, site: Site, head: Block, forecast: &Forecast) -> Block {
        let (callee, mut last) = (copier.from, head);
        let live = || callee.blocks().filter(|&block| forecast.is_live(block));
        for block in live() {
            last = copier.to.new_block_after(last);
            *copier.to.info_mut(last) = *callee.info(block);
            copier.images.blocks[block.index()] = Some(last);
        }
        refill(&mut self.ends, callee.block_count(), None);
        self.returns.clear();
        self.phis.clear();
        for block in live() {
            self.ends[block.index()] =
                copier.images.blocks[block.index()].map(|start| self.copy_block(copier, site, block, start, forecast));
        }
        copier.images.blocks[callee.entry().index()].expect("the entry is live")
    }

    /// Gives the block in which the copy ends.
    fn copy_block(
        &mut self,
        copier: &mut Copier,
        site: Site,
        block: Block,
        mut end: Block,
        forecast: &Forecast,
    ) -> Block {
        let (callee, mut has_left) = (copier.from, false);
        for inst in callee.insts(block) {
            has_left |= site.is_musttail && is_musttail(callee, inst);
            let at = Position::End(end);
            match (callee.opcode(inst), site.unwinding, forecast.only_exit(block)) {
                (G_ARGUMENTS, ..) => {}
                (G_PHI, ..) => self.phis.push(inst),
                _ if has_left => _ = copier.inst(inst, at),
                (G_RETURN, ..) => self.returns.push((inst, end)),
                (G_BRCOND | G_SWITCH, _, Some(only)) => {
                    copier.to.current_loc = copier.loc(inst);
                    let target = copier.operand(only.into());
                    copier.to.insert(at, G_BR, &[], &[target]);
                    break;
                }
                (G_RESUME, Some((handler, _)), _) => {
                    copier.to.current_loc = copier.loc(inst);
                    for (variable, value) in handler.variables.into_iter().zip(callee.uses(inst)) {
                        let value = copier.reg(value);
                        variable.set(copier.to, at, value);
                    }
                    Builder::new(copier.to, at).br(handler.body);
                }
                _ => {
                    let copy = copier.inst(inst, at);
                    if callee.opcode(inst) == G_CALL {
                        end = adapt_call(copier.to, copy, site);
                    }
                }
            }
        }
        end
    }

    fn copy_phis(&mut self, copier: &mut Copier, forecast: &Forecast) {
        let callee = copier.from;
        for &phi in self.phis.iter().rev() {
            let (block, mut inputs) = (callee.block_of(phi), SmallVec::<[Operand; 8]>::new());
            for (value, from) in callee.incoming(phi).filter(|&(_, from)| forecast.has_edge(from, block)) {
                inputs.extend(*operands![
                    copier.reg(value),
                    self.ends[from.index()].expect("an edge leaves a live block")
                ]);
            }
            let (result, start) =
                (copier.reg(callee.reg(phi, 0)), copier.images.blocks[block.index()].expect("the block is live"));
            let copy = copier.to.insert(
                copier.to.first(start).map_or(Position::End(start), Position::Before),
                G_PHI,
                &[result],
                &inputs,
            );
            copier.to.set_loc(copy, Loc::NONE);
        }
    }

    fn receive_results(&mut self, copier: &mut Copier, call: Inst, rest: Block) {
        let callee = copier.from;
        for index in 0..copier.to.def_count(call) {
            let result = copier.to.reg(call, index);
            let pairs =
                self.returns.iter().flat_map(|&(exit, from)| *operands![copier.reg(callee.reg(exit, index)), from]);
            let (inputs, func): (SmallVec<[Operand; 8]>, _) = (pairs.collect(), &mut *copier.to);
            let (ty, at) = (func.ty(result), func.first(rest).map_or(Position::End(rest), Position::Before));
            let value = match inputs[..] {
                [] => func.undef(ty),
                [Operand::Reg(only, _), _] => only,
                _ => Builder::new(func, at).value(G_PHI, ty, &inputs),
            };
            func.replace_uses(result, value);
        }
        for &(exit, from) in &self.returns {
            copier.to.current_loc = copier.loc(exit);
            Builder::new(copier.to, Position::End(from)).br(rest);
        }
    }
}

/// The caller takes on what the callee's code needs of its function.
fn adopt_needs(func: &mut Function, callee: &Function, view: View) {
    func.personality = func.personality.or(callee.personality);
    func.strict_floats |= callee.strict_floats;
    func.frame.has_dynamic_stack |= callee.frame.has_dynamic_stack;
    func.frame.has_unique_calls |= callee.frame.has_unique_calls;
    func.frame.needs_frame_pointer |= callee.frame.needs_frame_pointer;
    // A function without any protector has turned it off, perhaps because it sets the guard.
    if view.attributes(func).stack_protector != StackProtector::None {
        let wanted = view.attributes(callee).stack_protector.max(callee.inlined_protector);
        func.inlined_protector = func.inlined_protector.max(wanted);
    }
}

/// The values of the callee's parameters. One that is passed by value gets its copy.
fn pass_arguments(func: &mut Function, call: Inst, callee: &Function) -> SmallVec<[Reg; 8]> {
    let mut values: SmallVec<[Reg; 8]> = arguments(func, call).collect();
    for (value, param) in values.iter_mut().zip(callee.params(callee.signature.params)) {
        if param.flags.contains(ParamFlags::BY_VALUE) {
            let align = param.stack_align.unwrap_or(Align::ONE).max(Align::of(8));
            let slot = func.new_slot(param.size.max(1).into(), align, SlotKind::Local);
            let mut b = Builder::before(func, call);
            let (copy, size) = (b.func.const_address(Anchor::Slot(slot), 0), b.int(Type::I64, param.size.into()));
            b.inst(G_LIFETIME_START, &[], operands![copy]);
            b.inst(
                G_MEMCPY,
                &[],
                operands![copy, *value, size, MemAccess::default(), MemAccess { align, ..MemAccess::default() }],
            );
            *value = copy;
        }
    }
    values
}

/// The copies of the slots that have lifetime markers, in order.
fn marked_slots(callee: &Function, images: &Images) -> SmallVec<[Slot; 8]> {
    if callee.slots.is_empty() {
        return SmallVec::new();
    }
    let markers = all_insts(callee).filter(|&inst| is_lifetime_marker(callee, inst));
    let mut slots: SmallVec<_> =
        markers.filter_map(|inst| images.slots[slot_address(callee, callee.reg(inst, 0))?.0.index()]).collect();
    sort(&mut slots);
    slots
}

/// Fits a copied `G_CALL`, the last instruction of its block, to its new place. Gives the block that goes on.
fn adapt_call(func: &mut Function, call: Inst, site: Site) -> Block {
    let (block, Some(&Operand::Call(index))) = (func.block_of(call), func.operands(call).last()) else {
        unreachable!("a call has a site")
    };
    let data = &mut func.calls[index.index()];
    data.tail = TailCall::No;
    data.no_unwind |= site.no_unwind;
    let Some((handler, clauses)) = site.unwinding.filter(|_| !data.no_unwind) else { return block };
    data.landing_pad = Some(clauses);
    let mut operands: SmallVec<[Operand; 8]> = func.operands(call).into();
    operands.insert(operands.len() - 1, handler.pad.into());
    func.rewrite(call, G_INVOKE, func.def_count(call), &operands);
    let next = func.new_block_after(block);
    func.current_loc = func.loc(call);
    Builder::new(func, Position::End(block)).br(next);
    next
}
