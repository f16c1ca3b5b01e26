//! Walks the allocated and the emitted code side by side, and builds one graph of what both do.

use gisel_mir::analysis::Cfg;
use gisel_mir::op::*;
use gisel_mir::{Block, Constraint, Flags, Function, Inst, Operand, PhysReg, Props, Reg, Slot, SlotKind, text};
use rustc_hash::{FxHashMap, FxHashSet};

use super::demands::{Effect, Place, Source};
use super::frame::Emitted;
use super::{Contract, is_move, named_slot};
use crate::RegisterFile;
use crate::check::{HALF_PRESERVED_BYTES, LOWER_HALF_BYTES, fault};

/// A straight run of both programs. The first node is their entry.
#[derive(Default)]
pub(super) struct Node {
    /// In order, each with the emitted instruction that it is charged to.
    pub effects: Vec<(Inst, Effect)>,
    pub predecessors: Vec<usize>,
    /// The place of its allocated block in reverse postorder.
    pub rank: usize,
}

pub(super) struct Programs<'a> {
    pub allocated: &'a Function,
    pub inverted: &'a Function,
    pub func: &'a Function,
    pub emitted: &'a Emitted,
}

/// Where one program goes on.
#[derive(Clone, Copy)]
enum Cursor {
    Block(Block),
    After(Inst),
}

struct Builder<'a> {
    programs: &'a Programs<'a>,
    file: &'a RegisterFile,
    contract: &'a Contract,
    /// By register, the size of the largest value that it can hold.
    sizes: [u32; Reg::FIRST_VIRTUAL as usize],
    nodes: Vec<Node>,
    /// By the allocated and the emitted instruction that they start with.
    known: FxHashMap<(Inst, Inst), usize>,
    unvisited: Vec<(usize, Inst, Inst)>,
    ranks: Vec<usize>,
}

impl Programs<'_> {
    pub fn pair_up(&self, file: &RegisterFile, contract: &Contract) -> Result<Vec<Node>, String> {
        let mut cfg = Cfg::default();
        cfg.compute(self.allocated);
        let mut ranks = vec![0; self.allocated.block_count()];
        for (rank, block) in cfg.reverse_postorder().iter().enumerate() {
            ranks[block.index()] = rank;
        }
        let mut sizes = [1; Reg::FIRST_VIRTUAL as usize];
        for class in self.func.isa.classes {
            let bytes = class.types.iter().map(|ty| ty.ty().bytes()).max().unwrap_or(0);
            class.order.iter().for_each(|reg| sizes[reg.index()] = bytes.max(sizes[reg.index()]));
        }
        let (nodes, known, unvisited) = Default::default();
        let mut builder = Builder { programs: self, file, contract, sizes, nodes, known, unvisited, ranks };
        builder.add_edge(None, Cursor::Block(self.allocated.entry()), Cursor::Block(self.func.entry()))?;
        while let Some((node, old, new)) = builder.unvisited.pop() {
            builder.visit(node, old, new)?;
        }
        Ok(builder.nodes)
    }
}

/// Passes over moves and jumps to the next other instruction, unless they go on for ever. `visit` sees each move, and
/// each block that is entered with its first instruction.
fn next_computation(func: &Function, mut cursor: Cursor, visit: &mut dyn FnMut(Option<Block>, Inst)) -> Option<Inst> {
    let mut entered = FxHashSet::default();
    loop {
        let inst = match cursor {
            Cursor::Block(block) if !entered.insert(block) => return None,
            Cursor::Block(block) => func.first(block).inspect(|&first| visit(Some(block), first))?,
            Cursor::After(previous) => func.next(previous)?,
        };
        cursor = match func.opcode(inst) {
            G_BR => Cursor::Block(func.operand(inst, 0).as_block()?),
            opcode if is_move(opcode) => {
                visit(None, inst);
                Cursor::After(inst)
            }
            _ => return Some(inst),
        };
    }
}

fn register(func: &Function, inst: Inst, index: usize) -> PhysReg {
    PhysReg(func.reg(inst, index).0 as u8)
}

fn allocated_move(func: &Function, inst: Inst) -> Option<Effect> {
    let reg = |index| Source::Reg(register(func, inst, index));
    let size = |slot: Slot| func.slots[slot.index()].size as u32;
    Some(match (func.opcode(inst), named_slot(func, inst)) {
        (COPY, _) => Effect::Rename { to: reg(0), from: reg(1), bytes: func.imm(inst, 2) as u32 },
        (SPILL, Some(slot)) => Effect::Rename { to: Source::Slot(slot), from: reg(0), bytes: size(slot) },
        (RELOAD, Some(slot)) => Effect::Rename { to: reg(0), from: Source::Slot(slot), bytes: size(slot) },
        (IMPLICIT_DEF, _) => Effect::Undefine(reg(0)),
        _ => return None,
    })
}

/// Whether two instructions do the same, wherever their registers are and their branches go.
fn are_alike(old_func: &Function, old: Inst, func: &Function, new: Inst) -> bool {
    let is_alike = |pair| match pair {
        (&Operand::Reg(old, Constraint::Fixed(_) | Constraint::FixedEarly(_)), &Operand::Reg(new, _)) => old == new,
        (Operand::Reg(..), Operand::Reg(..)) | (Operand::Block(..), Operand::Block(..)) => true,
        (Operand::Call(_), Operand::Call(_)) => true,
        (Operand::Mem(old), Operand::Mem(new)) => (old.bits, old.ordering) == (new.bits, new.ordering),
        (old, new) => old == new,
    };
    let (old_operands, operands) = (old_func.operands(old), func.operands(new));
    old_func.opcode(old) == func.opcode(new)
        && (old_func.def_count(old), old_operands.len()) == (func.def_count(new), operands.len())
        && old_operands.iter().zip(operands).all(is_alike)
}

fn targets(func: &Function, inst: Inst) -> impl Iterator<Item = Cursor> {
    func.inputs(inst).iter().filter_map(Operand::as_block).map(Cursor::Block)
}

impl Builder<'_> {
    /// Adds the moves of both programs to `node`, and gives the instructions that follow them.
    fn add_moves(&mut self, node: usize, old: Cursor, new: Cursor) -> Result<Option<(Inst, Inst)>, String> {
        let Programs { allocated, func, emitted, .. } = *self.programs;
        let effects = &mut self.nodes[node].effects;
        let new = next_computation(func, new, &mut |entered, inst| {
            let done = entered.map_or(&emitted.insts[inst.index()].before, |block| &emitted.entries[block.index()]);
            effects.extend(done.iter().map(|&effect| (inst, effect)));
        });
        // These come last, so that on the way back they narrow a demand before an emitted move is held to its width.
        let old = next_computation(allocated, old, &mut |entered, inst| {
            if entered.is_none() {
                effects.extend(new.zip(allocated_move(allocated, inst)));
            }
        });
        match (old, new) {
            (Some(old), Some(new)) => Ok(Some((old, new))),
            (None, None) => Ok(None),
            _ => Err("an endless loop has come or gone".into()),
        }
    }

    fn add_edge(&mut self, from: Option<usize>, old: Cursor, new: Cursor) -> Result<(), String> {
        let (edge, rank) = (self.nodes.len(), from.map_or(0, |from| self.nodes[from].rank));
        self.nodes.push(Node { predecessors: from.into_iter().collect(), rank, ..Node::default() });
        let Some((old, new)) = self.add_moves(edge, old, new)? else { return Ok(()) };
        let node = *self.known.entry((old, new)).or_insert_with(|| {
            self.unvisited.push((self.nodes.len(), old, new));
            self.nodes
                .push(Node { rank: self.ranks[self.programs.allocated.block_of(old).index()], ..Node::default() });
            self.nodes.len() - 1
        });
        self.nodes[node].predecessors.push(edge);
        Ok(())
    }

    /// Extends `node` until either program leaves its block.
    fn visit(&mut self, node: usize, mut old: Inst, mut new: Inst) -> Result<(), String> {
        let Programs { allocated, inverted, func, .. } = *self.programs;
        let stays = |func: &Function, inst: Inst| {
            let mut rest = std::iter::successors(func.next(inst), |&inst| func.next(inst));
            rest.find(|&inst| !is_move(func.opcode(inst))).is_some_and(|inst| func.opcode(inst) != G_BR)
        };
        loop {
            let is_inverted = !are_alike(allocated, old, func, new);
            if is_inverted && !are_alike(inverted, old, func, new) {
                return Err(fault(func, new, format_args!("runs in place of `{}`", text::print_inst(allocated, old))));
            }
            let effects = self.effects(old, new).map_err(|problem| fault(func, new, problem))?;
            self.nodes[node].effects.extend(effects.into_iter().map(|effect| (new, effect)));
            if func.is(new, Props::TERMINATOR) || !stays(allocated, old) || !stays(func, new) {
                let onward = |inst| (!func.is(new, Props::BARRIER)).then_some(Cursor::After(inst));
                let mut ways: Vec<Cursor> = targets(func, new).chain(onward(new)).collect();
                if is_inverted {
                    ways.reverse();
                }
                let mut pairs = targets(allocated, old).chain(onward(old)).zip(ways);
                return pairs.try_for_each(|(old, new)| self.add_edge(Some(node), old, new));
            }
            let Some(next) = self.add_moves(node, Cursor::After(old), Cursor::After(new))? else { return Ok(()) };
            (old, new) = next;
        }
    }

    /// A tail call's argument in a preserved register comes back from the prologue's copy. That is as wide as the
    /// function's processor has the register, which may be less than its class allows.
    fn bytes_read(&self, inst: Inst, reg: PhysReg) -> u32 {
        let mut restored = self.contract.preserved.iter().filter(|_| self.programs.func.opcode(inst) == TAIL_CALL);
        restored.find(|entry| entry.0 == reg).map_or(self.sizes[reg.index()], |entry| entry.1)
    }

    fn effects(&self, old: Inst, new: Inst) -> Result<Vec<Effect>, &'static str> {
        let Programs { allocated, func, emitted, .. } = *self.programs;
        let emitted = &emitted.insts[new.index()];
        let mut effects = emitted.before.clone();
        if allocated.flags(old).contains(Flags::CLEARUPPER) {
            effects.push(Effect::Narrow(self.file.allocatable, LOWER_HALF_BYTES));
        }
        let pair = |index| (register(func, new, index), register(allocated, old, index));
        let flags_if = |prop| func.is(new, prop).then_some((PhysReg::FLAGS, PhysReg::FLAGS));

        let inputs = func.def_count(new)..func.operands(new).len();
        let inputs = inputs.filter(|&index| func.operand(new, index).as_reg().is_some()).map(pair);
        for (reg, source) in inputs.chain(flags_if(Props::READS_FLAGS)) {
            effects.push(Effect::Read(Place::Reg(reg), Source::Reg(source), self.bytes_read(new, source)));
        }
        if func.is(new, Props::RETURNS) {
            let is_result = |reg: PhysReg| func.opcode(new) == RETURN && func.uses(new).any(|used| used == reg.reg());
            for &(reg, bytes) in self.contract.preserved.iter().filter(|(reg, _)| !is_result(*reg)) {
                effects.push(Effect::Read(Place::Reg(reg), Source::AtEntry(reg), bytes));
            }
        }
        let folded = named_slot(allocated, old).filter(|slot| allocated.slots[slot.index()].kind == SlotKind::Spill);
        let folded = folded.map(|slot| emitted.access.map(|access| (slot, access)).ok_or("does not reach its slot"));
        let folded = folded.transpose()?;
        if let Some((slot, (address, bytes))) = folded.filter(|_| func.is(new, Props::LOADS)) {
            effects.push(Effect::Read(Place::Stack(address), Source::Slot(slot), bytes));
        }

        effects.extend_from_slice(&emitted.after);
        if func.is(new, Props::CALL) {
            effects.push(Effect::Truncate(self.file.half_preserved, HALF_PRESERVED_BYTES));
            effects.push(Effect::Narrow(self.file.half_preserved, HALF_PRESERVED_BYTES));
        }
        let clobbers = func.clobbers(new).iter().map(|reg| (reg, reg));
        let results = (0..func.def_count(new)).map(pair).chain(clobbers).chain(flags_if(Props::WRITES_FLAGS));
        effects.extend(results.clone().map(|(reg, _)| Effect::Overwrite(reg)));
        if let Some((slot, (address, bytes))) = folded.filter(|_| func.is(new, Props::STORES)) {
            effects.push(Effect::OverwriteStack(address, address.plus(bytes.into())));
            effects.push(Effect::Define(Place::Stack(address), Source::Slot(slot)));
        }
        effects.extend(results.map(|(reg, source)| Effect::Define(Place::Reg(reg), Source::Reg(source))));
        Ok(effects)
    }
}
