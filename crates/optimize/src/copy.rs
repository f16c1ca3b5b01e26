//! Copies instructions from one function to another, with all that they name in its side tables.

use gisel_mir::analysis::refill;
use gisel_mir::debug::{Binding, Loc, Location, Metadata, NodeId, Spot, StackVariable, Term, TermId, Variable};
use gisel_mir::op::*;
use gisel_mir::{
    Anchor, Block, CallData, Clause, Constant, Function, InlineAsm, Inst, Label, LandingPad, LandingPadData, Operand,
    Position, Reg, Signature, Slot, clear_map,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::edit::all_insts;

/// The chain of calls in damaged metadata may have no end.
const DEEPEST_INLINING: usize = 256;

/// By number in the source, what each thing has become.
#[derive(Default)]
pub struct Images {
    regs: Vec<Reg>,
    pub blocks: Vec<Option<Block>>,
    pub slots: Vec<Option<Slot>>,
    pads: Vec<Option<LandingPad>>,
    locs: Vec<Option<Loc>>,
    calls: FxHashMap<NodeId, NodeId>,
    operands: Vec<Operand>,
    /// Only where there are bindings.
    insts: Vec<Option<Inst>>,
}

/// Where the copied code is in the source.
#[derive(Clone, Copy)]
pub enum Placing<'a> {
    /// Where it was.
    Kept,
    /// All at this call.
    At(Loc),
    /// Where it was, within the call that has this number.
    Inlined(NodeId, &'a Metadata),
}

pub struct Copier<'a> {
    pub from: &'a Function,
    pub to: &'a mut Function,
    pub images: &'a mut Images,
    placing: Placing<'a>,
    /// The clauses of the invoke that the code takes the place of.
    pub outer_pad: Option<LandingPad>,
}

impl<'a> Copier<'a> {
    pub fn new(from: &'a Function, to: &'a mut Function, images: &'a mut Images, placing: Placing<'a>) -> Self {
        refill(&mut images.regs, from.reg_count(), Reg::NONE);
        refill(&mut images.blocks, from.block_count(), None);
        refill(&mut images.slots, from.slots.len(), None);
        refill(&mut images.pads, from.landing_pads.len(), None);
        refill(&mut images.locs, from.debug.locations.len() + 1, None);
        refill(&mut images.insts, if from.debug.bindings.is_empty() { 0 } else { from.inst_count() }, None);
        clear_map(&mut images.calls);
        Copier { from, to, images, placing, outer_pad: None }
    }

    pub fn bind(&mut self, reg: Reg, image: Reg) {
        self.images.regs[reg.index()] = image;
    }

    pub fn reg(&mut self, reg: Reg) -> Reg {
        if self.images.regs[reg.index()] == Reg::NONE {
            let ty = self.from.ty(reg);
            self.images.regs[reg.index()] = match self.from.constant(reg) {
                None => self.to.new_reg(ty),
                Some(Constant::Address(anchor, offset)) => {
                    let anchor = self.anchor(anchor);
                    self.to.intern(ty, Constant::Address(anchor, offset))
                }
                Some(Constant::Lanes(list)) => {
                    let lanes: SmallVec<[Reg; 16]> = self.from.lanes(list).iter().map(|&lane| self.reg(lane)).collect();
                    self.to.const_vector(&lanes).expect("the lanes of a constant are constants")
                }
                Some(constant) => self.to.intern(ty, constant),
            };
        }
        self.images.regs[reg.index()]
    }

    fn anchor(&mut self, anchor: Anchor) -> Anchor {
        let (from, to) = (self.from, &mut *self.to);
        match anchor {
            Anchor::Symbol(_) => anchor,
            Anchor::External(name) => Anchor::External(to.intern_name(from.name(name).to_owned())),
            Anchor::Pool(entry) => Anchor::Pool(to.pool_entry(&from.pool()[entry.index()].bytes)),
            Anchor::Slot(slot) => Anchor::Slot(*self.images.slots[slot.index()].get_or_insert_with(|| {
                let data = from.slots[slot.index()];
                to.new_slot(data.size, data.align, data.kind)
            })),
            Anchor::Label(label) => {
                to.labels.push(from.labels[label.index()]);
                Anchor::Label(Label::new(to.labels.len() - 1))
            }
            Anchor::JumpTable(_) => unreachable!("switches are lowered later"),
        }
    }

    fn type_id(&mut self, id: u32) -> u32 {
        self.to.type_id(self.from.type_infos[id as usize - 1])
    }

    fn pad(&mut self, pad: LandingPad) -> LandingPad {
        if let Some(image) = self.images.pads[pad.index()] {
            return image;
        }
        let own = &self.from.landing_pads[pad.index()];
        let clauses = own.clauses.iter().map(|clause| match clause {
            Clause::Catch(id) => Clause::Catch(self.type_id(*id)),
            Clause::Filter(ids) => Clause::Filter(ids.iter().map(|&id| self.type_id(id)).collect()),
        });
        let mut data = LandingPadData { is_cleanup: own.is_cleanup, clauses: clauses.collect() };
        // The unwinder asks once for each frame, so the inner pad has to catch for the outer one too.
        if let Some(outer) = self.outer_pad.map(|outer| &self.to.landing_pads[outer.index()]) {
            data.is_cleanup |= outer.is_cleanup;
            let new: Vec<_> = outer.clauses.iter().filter(|clause| !data.clauses.contains(clause)).cloned().collect();
            data.clauses.extend(new);
        }
        self.to.landing_pads.push(data);
        *self.images.pads[pad.index()].insert(LandingPad::new(self.to.landing_pads.len() - 1))
    }

    fn signature(&mut self, signature: Signature) -> Signature {
        let [params, results] =
            [signature.params, signature.results].map(|list| self.to.new_params(self.from.params(list)));
        Signature { params, results, ..signature }
    }

    pub fn operand(&mut self, operand: Operand) -> Operand {
        let from = self.from;
        match operand {
            Operand::Reg(reg, constraint) => Operand::Reg(self.reg(reg), constraint),
            Operand::Block(block, weight) => {
                Operand::Block(self.images.blocks[block.index()].expect("the block is copied"), weight)
            }
            Operand::Address { modifier, anchor, offset } => {
                Operand::Address { modifier, anchor: self.anchor(anchor), offset }
            }
            Operand::Mask(mask) => Operand::Mask(self.to.new_mask(from.mask(mask))),
            Operand::Name(name) => Operand::Name(self.to.intern_name(from.name(name).to_owned())),
            Operand::Asm(asm) => {
                self.to.inline_asms.push(from.inline_asms[asm.index()].clone());
                Operand::Asm(InlineAsm::new(self.to.inline_asms.len() - 1))
            }
            Operand::Call(site) => {
                let call = from.calls[site.index()];
                let (signature, landing_pad) =
                    (self.signature(call.signature), call.landing_pad.map(|pad| self.pad(pad)));
                Operand::Call(self.to.new_call(CallData { signature, landing_pad, ..call }))
            }
            _ => operand,
        }
    }

    pub fn loc(&mut self, inst: Inst) -> Loc {
        let loc = self.from.loc(inst);
        match (self.placing, self.from.debug.location(loc)) {
            (Placing::Kept, _) => loc,
            (Placing::At(call), _) => call,
            (Placing::Inlined(..), None) => Loc::NONE,
            (Placing::Inlined(..), Some(location)) => self.images.locs[loc.index()].unwrap_or_else(|| {
                let inlined_at = self.inlined_at(location.inlined_at, 0);
                self.to.debug.locations.push(Location { inlined_at, ..location });
                *self.images.locs[loc.index()].insert(Loc::new(self.to.debug.locations.len()))
            }),
        }
    }

    fn inlined_at(&mut self, inner: NodeId, depth: usize) -> NodeId {
        let Placing::Inlined(call, metadata) = self.placing else { return inner };
        if inner == NodeId::NULL || depth == DEEPEST_INLINING {
            return call;
        }
        if let Some(&image) = self.images.calls.get(&inner) {
            return image;
        }
        let location = self.from.debug.inlined_calls.get(inner, metadata);
        let inlined_at = self.inlined_at(location.inlined_at, depth + 1);
        let image = self.to.debug.inlined_calls.add(Location { inlined_at, ..location });
        *self.images.calls.entry(inner).or_insert(image)
    }

    pub fn inst(&mut self, inst: Inst, at: Position) -> Inst {
        let (from, mut operands) = (self.from, std::mem::take(&mut self.images.operands));
        operands.clear();
        operands.extend(from.operands(inst).iter().map(|&operand| self.operand(operand)));
        if from.opcode(inst) == G_TYPE_ID {
            operands[1] = Operand::Imm(self.type_id(from.imm(inst, 1) as u32).into());
        }
        let (copy, loc) =
            (self.to.insert_operands(at, from.opcode(inst), from.def_count(inst), &operands), self.loc(inst));
        self.images.operands = operands;
        self.to.set_flags(copy, from.flags(inst));
        self.to.set_loc(copy, loc);
        self.to.set_tag(copy, from.tag(inst));
        if let Some(image) = self.images.insts.get_mut(inst.index()) {
            *image = Some(copy);
        }
        copy
    }

    /// Copies what is known of the source variables, once the code has been copied.
    pub fn variables(&mut self) {
        if matches!(self.placing, Placing::At(_)) {
            return;
        }
        for variable in &self.from.debug.variables {
            if let Some(slot) = self.images.slots[variable.slot.index()] {
                let inlined_at = self.inlined_at(variable.inlined_at, 0);
                self.to.debug.variables.push(StackVariable { slot, inlined_at, ..variable.clone() });
            }
        }
        if !self.from.debug.bindings.is_empty() {
            self.from.blocks().for_each(|block| self.bindings(block));
        }
    }

    fn bindings(&mut self, block: Block) {
        let Some(mut to) = self.images.blocks[block.index()].map(Spot::Start) else { return };
        for spot in self.from.spots(block) {
            if let Spot::After(inst) = spot
                && let Some(copy) = self.images.insts[inst.index()]
            {
                // A call that has become an invoke goes on in another block.
                let jump = self.to.next(copy).filter(|_| self.to.opcode(copy) == G_INVOKE);
                to = jump.and_then(|jump| self.to.operand(jump, 0).as_block()).map_or(Spot::After(copy), Spot::Start);
            }
            for binding in self.from.debug.bindings.at(spot) {
                let variable =
                    Variable { inlined_at: self.inlined_at(binding.variable.inlined_at, 0), ..binding.variable };
                let term = self.term(binding.term, &mut Function::MOST_COPIED_TERMS.clone());
                self.to.debug.bindings.push(to, Binding { variable, term, ..binding });
            }
        }
    }

    /// It makes no register and no slot, since their numbers can sway later passes.
    fn term(&mut self, id: TermId, budget: &mut u32) -> TermId {
        let Some(left) = budget.checked_sub(1) else { return TermId::UNKNOWN };
        *budget = left;
        let term = match self.from.debug.terms.get(id) {
            Term::Value(reg, otherwise) => match self.images.regs[reg.index()] {
                Reg::NONE => return self.term(otherwise, budget),
                image => return self.to.term_of(image),
            },
            Term::Address(Anchor::Slot(slot), offset) => {
                self.images.slots[slot.index()].map_or(Term::Unknown, |slot| Term::Address(Anchor::Slot(slot), offset))
            }
            term => term.map(|part| self.term(part, budget)),
        };
        self.to.debug.terms.add(term)
    }
}

/// Makes `to` the same function as `from`, without what has been erased. Both are open.
pub fn compact(from: &Function, to: &mut Function, images: &mut Images) {
    to.clear();
    (to.symbol, to.attributes, to.isa, to.features) = (from.symbol, from.attributes, from.isa, from.features);
    (to.personality, to.type_hash, to.frame, to.is_open) = (from.personality, from.type_hash, from.frame, from.is_open);
    (to.strict_floats, to.no_implicit_float) = (from.strict_floats, from.no_implicit_float);
    (to.inlined_protector, to.debug.subprogram) = (from.inlined_protector, from.debug.subprogram);
    to.result_types.clone_from(&from.result_types);
    to.pointers.clone_from(&from.pointers);
    to.debug.locations.clone_from(&from.debug.locations);
    to.debug.inlined_calls.clone_from(&from.debug.inlined_calls);
    let mut copier = Copier::new(from, to, images, Placing::Kept);
    copier.to.signature = copier.signature(from.signature);
    for block in from.blocks() {
        let image = copier.to.new_block();
        *copier.to.info_mut(image) = *from.info(block);
        copier.images.blocks[block.index()] = Some(image);
    }
    for inst in all_insts(from) {
        let block = copier.images.blocks[from.block_of(inst).index()].expect("every block is copied");
        copier.inst(inst, Position::End(block));
    }
    copier.variables();
}
