//! Blocks, terminators, phis and landing pads. One IR block is one MIR block, with the same number.

use std::ops::Range;

use gisel_mir::module::BlockLabel;
use gisel_mir::op::*;
use gisel_mir::sort::sort;
use gisel_mir::{
    Block, Clause, Flags, Function, IntPredicate, Label, LandingPad, LandingPadData, Opcode, Operand, Position, Reg,
    Symbol, Type, clear_map, operands,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Translator, Value};
use crate::constants::ConstKind;
use crate::error::Result;
use crate::types::TypeId;

pub(super) const NO_EDGE: u32 = u32::MAX;

#[derive(Clone)]
pub(super) struct BlockState {
    /// Its edges in [`Flow::edges`].
    pub edges: Range<u32>,
    /// The last of the edges that lead here, which are linked.
    pub last_incoming: u32,
    pub is_reached: bool,
    pub landing_pad: Option<LandingPad>,
    /// Scratch for walks over edges.
    pub mark: u32,
    /// The block between its invoke and that invoke's normal successor, and the successor.
    pub detour: Option<(Block, Block)>,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub from: Block,
    pub to: Block,
    pub previous_incoming: u32,
    pub unwinds: bool,
}

/// A phi is written when the function ends, when its operands and the edges are known.
pub(super) struct Phi {
    pub block: Block,
    pub result: Value,
    pub flags: Flags,
    pub incoming: Range<usize>,
    /// Its number among the IR instructions.
    pub instruction: usize,
}

/// The control flow read so far.
#[derive(Default)]
pub(super) struct Flow {
    pub blocks: Vec<BlockState>,
    pub edges: Vec<Edge>,
    pub phis: Vec<Phi>,
    pub incoming: Vec<(Value, Block)>,
    /// The blocks that end in an invoke.
    pub invokers: Vec<Block>,
    pub label_of: FxHashMap<BlockLabel, Label>,
    pub type_id_of: FxHashMap<Option<Symbol>, u32>,
    pub worklist: Vec<Block>,
    cases: Vec<Reg>,
}

impl Flow {
    pub fn clear(&mut self) {
        self.blocks.clear();
        self.edges.clear();
        self.phis.clear();
        self.incoming.clear();
        self.invokers.clear();
        clear_map(&mut self.label_of);
        clear_map(&mut self.type_id_of);
    }

    #[inline]
    pub fn new_block(&mut self, func: &mut Function) -> Block {
        self.blocks.push(BlockState {
            edges: 0..0,
            last_incoming: NO_EDGE,
            is_reached: false,
            landing_pad: None,
            mark: 0,
            detour: None,
        });
        func.new_block()
    }

    pub fn edges_from(&self, block: Block) -> &[Edge] {
        let edges = &self.blocks[block.index()].edges;
        &self.edges[edges.start as usize..edges.end as usize]
    }
}

impl Translator<'_> {
    pub fn new_block(&mut self) -> Block {
        self.scratch.flow.new_block(self.func)
    }

    pub fn block_count(&self) -> usize {
        self.scratch.flow.blocks.len()
    }

    #[inline]
    pub fn block_at(&self, position: u64) -> Result<Block> {
        ensure!(position < self.block_count() as u64, "block {} does not exist", { position });
        Ok(Block(position as u32))
    }

    /// Whether the current block still lacks its terminator.
    #[inline]
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// Continues in `block`, which is laid out next.
    #[inline]
    pub fn enter(&mut self, block: Block) -> Result<()> {
        ensure!(!self.is_open, "a block does not end in a terminator");
        ensure!(self.func.first(block).is_none(), "a block is defined twice");
        if self.func.next_block(self.block) != Some(block) {
            self.func.move_block_after(block, self.block);
        }
        self.note_end_of_block();
        (self.block, self.at, self.is_open) = (block, Position::End(block), true);
        let next = self.scratch.flow.edges.len() as u32;
        self.scratch.flow.blocks[block.index()].edges = next..next;
        Ok(())
    }

    pub(super) fn take_address(&mut self, position: u32) -> Result<()> {
        let block = self.block_at(position.into())?;
        ensure!(block != self.func.entry(), "the entry block has no address");
        self.func.info_mut(block).label = Some(position);
        Ok(())
    }

    #[inline]
    pub(super) fn edge(&mut self, to: Block, unwinds: bool) -> Block {
        let flow = &mut self.scratch.flow;
        let index = flow.edges.len() as u32;
        let previous_incoming = std::mem::replace(&mut flow.blocks[to.index()].last_incoming, index);
        flow.edges.push(Edge { from: self.block, to, previous_incoming, unwinds });
        flow.blocks[self.block.index()].edges.end = index + 1;
        to
    }

    #[inline]
    fn terminate(&mut self, opcode: Opcode, inputs: &[Operand]) -> Result<Value> {
        self.is_open = false;
        Ok(self.emit_effect(opcode, inputs))
    }

    fn terminate_with_operands(&mut self, opcode: Opcode) -> Result<Value> {
        self.is_open = false;
        self.emit_operands(opcode, 0);
        Ok(Value::VOID)
    }

    pub fn ret(&mut self, value: Value) -> Result<Value> {
        self.types().expect(value.ty(), self.result_type)?;
        self.scratch.operands.clear();
        self.push_operands(value)?;
        self.terminate_with_operands(G_RETURN)
    }

    pub fn unreachable(&mut self) -> Result<Value> {
        self.terminate(G_UNREACHABLE, &[])
    }

    pub fn jump(&mut self, target: Block) -> Result<Value> {
        self.edge(target, false);
        self.is_open = false;
        self.func.insert_inline(self.at, G_BR, &[], operands![target], Flags::empty());
        Ok(Value::VOID)
    }

    pub fn branch(&mut self, condition: Value, if_true: Block, if_false: Block) -> Result<Value> {
        self.types().expect(condition.ty(), TypeId::I1)?;
        let inputs = operands![self.reg(condition)?, self.edge(if_true, false)];
        self.func.insert_inline(self.at, G_BRCOND, &[], inputs, Flags::empty());
        self.jump(if_false)
    }

    pub fn switch(&mut self, value: Value, default: Block, cases: &[(Value, Block)]) -> Result<Value> {
        let ty = self.expect_class(value, |ty| ty.is_int() && !ty.is_vector(), "an integer")?;
        if ty.bits() > 128 {
            return self.wide_switch(value, default, cases);
        }
        let head = operands![self.reg(value)?, self.edge(default, false)];
        self.scratch.operands.clear();
        self.scratch.operands.extend(head);
        self.scratch.flow.cases.clear();
        for &(case, target) in cases {
            self.types().expect(case.ty(), value.ty())?;
            let case = self.reg(case)?;
            ensure!(self.func.bits_of(case).is_some(), "a switch's case must be an integer constant");
            self.edge(target, false);
            self.scratch.operands.extend(operands![case, target]);
            self.scratch.flow.cases.push(case);
        }
        let cases = &mut self.scratch.flow.cases;
        sort(cases);
        ensure!(cases.windows(2).all(|pair| pair[0] != pair[1]), "a switch has the same case twice");
        self.terminate_with_operands(G_SWITCH)
    }

    /// MIR has no constants this wide, so comparisons find the number of the case, and the switch is on that.
    fn wide_switch(&mut self, value: Value, default: Block, cases: &[(Value, Block)]) -> Result<Value> {
        let subject = self.reg(value)?;
        let subject = self.build().unary(G_FREEZE, subject);
        let (mut chosen, mut numbered, mut seen) =
            (self.func.const_int(Type::I32, 0), Vec::new(), FxHashSet::default());
        for (number, &(case, target)) in (1..).zip(cases) {
            self.types().expect(case.ty(), value.ty())?;
            let constant = case.as_constant().map(|id| self.pool().get(id)).transpose()?;
            let words = match constant.map(|constant| &constant.kind) {
                Some(ConstKind::Wide(words)) => Some(words.clone()).filter(|words| words.iter().any(|&word| word != 0)),
                Some(ConstKind::Zero) => None,
                _ => bail!("a switch's case must be an integer constant"),
            };
            ensure!(seen.insert(words), "a switch has the same case twice");
            let (case, number) = (self.reg(case)?, self.func.const_int(Type::I32, number));
            let is_equal = self.build().icmp(IntPredicate::Eq, subject, case);
            chosen = self.build().select(is_equal, number, chosen);
            numbered.push((Value::reg(TypeId::I32, number), target));
        }
        self.switch(Value::reg(TypeId::I32, chosen), default, &numbered)
    }

    pub fn indirect_branch(&mut self, address: Value, targets: &[Block]) -> Result<Value> {
        let address = self.address(address)?;
        self.scratch.operands.clear();
        self.scratch.operands.push(address.into());
        for &target in targets {
            let flow = &self.scratch.flow;
            let last = flow.edges.get(flow.blocks[target.index()].last_incoming as usize);
            if last.is_none_or(|edge| edge.from != self.block) {
                self.take_address(target.0)?;
                self.edge(target, false);
                self.scratch.operands.push(target.into());
            }
        }
        if targets.is_empty() { self.unreachable() } else { self.terminate_with_operands(G_BRINDIRECT) }
    }

    pub fn phi(&mut self, ty: TypeId, incoming: &[(Value, Block)], flags: Flags) -> Result<Value> {
        ensure!(self.func.first(self.block).is_none(), "a phi must come first in a block other than the entry");
        self.types().sized(ty)?;
        let result = self.fresh(ty)?;
        let (instruction, flow) = (self.instruction_count(), &mut self.scratch.flow);
        let start = flow.incoming.len();
        flow.incoming.extend_from_slice(incoming);
        flow.phis.push(Phi { block: self.block, result, flags, incoming: start..flow.incoming.len(), instruction });
        Ok(result)
    }

    /// The landing pad that `block` starts with, which may not have been read yet.
    pub(super) fn landing_pad_of(&mut self, block: Block) -> LandingPad {
        *self.scratch.flow.blocks[block.index()].landing_pad.get_or_insert_with(|| {
            self.func.landing_pads.push(LandingPadData::default());
            LandingPad::new(self.func.landing_pads.len() - 1)
        })
    }

    /// Each clause comes with whether it is a filter.
    pub fn landing_pad(&mut self, ty: TypeId, is_cleanup: bool, clauses: &[(bool, Value)]) -> Result<Value> {
        ensure!(self.func.first(self.block).is_none(), "a landing pad must come first in its block, after any phis");
        ensure!(self.func.personality.is_some(), "unsupported: a landing pad without a personality routine");
        let clause = |&(is_filter, value): &(bool, Value)| {
            if !is_filter {
                return self.type_id(value).map(Clause::Catch);
            }
            let list = value.as_constant().map(|id| self.pool().get(id)).transpose()?;
            let ids = match (list.map(|list| list.kind.clone()), self.types().member_count(value.ty())) {
                (_, Some(0)) => Ok(Vec::new()),
                (Some(ConstKind::Zero), Some(_)) => Ok(vec![self.type_id_of(None)]),
                (Some(ConstKind::Aggregate(members)), _) => {
                    members.iter().map(|&id| self.type_id(Value::constant(TypeId::PTR, id))).collect()
                }
                _ => bail!("a filter must be a constant array"),
            };
            ids.map(Clause::Filter)
        };
        let clauses = clauses.iter().map(clause).collect::<Result<_>>()?;
        let pad = self.landing_pad_of(self.block);
        self.func.landing_pads[pad.index()] = LandingPadData { is_cleanup, clauses };
        self.func.info_mut(self.block).is_landing_pad = true;

        let count = self.flatten(ty)?;
        let [exception, selector] = self.build().values(G_LANDING_PAD, [Type::PTR, Type::I32], &[]);
        let leaves = &self.scratch.leaves;
        let fits = count == 2 && leaves[0].ty == TypeId::PTR && matches!(leaves[1].ty, TypeId::I32 | TypeId::I64);
        ensure!(fits, "unsupported: a landing pad of type {}", self.types().show(ty));
        let selector_type = self.mir(leaves[1].ty);
        let selector = self.build().cast(G_SEXT, selector_type, selector);
        Ok(self.value_of_regs(ty, &[exception, selector]))
    }

    /// The selector's value for an exception of the type that `type_info` describes.
    pub(super) fn type_id(&mut self, type_info: Value) -> Result<u32> {
        let Some(id) = type_info.as_constant() else { bail!("an exception's type must be a constant") };
        Ok(self.type_id_of(self.symbol_or_null(id)?))
    }

    fn type_id_of(&mut self, symbol: Option<Symbol>) -> u32 {
        *self.scratch.flow.type_id_of.entry(symbol).or_insert_with(|| {
            self.func.type_infos.push(symbol);
            self.func.type_infos.len() as u32
        })
    }

    pub fn resume(&mut self, value: Value) -> Result<Value> {
        let parts = self.parts(value)?;
        let exception =
            self.scratch.parts[parts.clone()].first().copied().filter(|&reg| self.func.ty(reg) == Type::PTR);
        let Some(exception) = exception else { bail!("unsupported: resuming {}", self.types().show(value.ty())) };
        if self.func.is_open {
            let selector = self.scratch.parts[parts].get(1).copied().filter(|&reg| self.func.ty(reg).is_int());
            let selector = selector.filter(|&reg| !self.func.ty(reg).is_vector());
            let selector = selector.unwrap_or_else(|| self.func.undef(Type::I32));
            let selector = self.build().resize(G_SEXT, Type::I32, selector);
            return self.terminate(G_RESUME, operands![exception, selector]);
        }
        self.build().resume_unwinding(exception);
        self.is_open = false;
        Ok(Value::VOID)
    }
}
