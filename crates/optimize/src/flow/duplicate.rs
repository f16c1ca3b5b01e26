//! Gives some of a block's predecessors a copy of it.
//!
//! A value of the block then has two definitions. Its other users read it from a [`Variable`], so the caller runs
//! [`crate::Locals`] when it has made all its copies.

use gisel_mir::debug::Spot;
use gisel_mir::op::*;
use gisel_mir::sort::sort;
use gisel_mir::{Block, Builder, Function, Inst, Operand, Position, Props, Reg, operands};
use smallvec::SmallVec;

use crate::edit::{Insts, Variable, is_free, is_ordinary};

/// Each new edge copies the phis of its target.
pub const MOST_PREDECESSORS: usize = 64;

pub fn can_copy(func: &Function, inst: Inst) -> bool {
    !func.is(inst, Props::CALL) && !matches!(func.opcode(inst), G_INLINE_ASM | G_BRINDIRECT | G_LANDING_PAD)
}

/// Whether `block` may be copied, and has at most `limit` instructions that cost anything.
pub fn is_small(func: &Function, block: Block, limit: usize) -> bool {
    const MOST_FREE: usize = 48;
    let is_narrow = |to| func.phis(to).next().is_none_or(|phi| func.inputs(phi).len() <= 2 * MOST_PREDECESSORS);
    let mut cost = 0;
    for (count, inst) in func.insts(block).enumerate() {
        cost += usize::from(!is_free(func, inst) && !func.is(inst, Props::TERMINATOR));
        if !can_copy(func, inst) || cost > limit || count > limit + MOST_FREE {
            return false;
        }
    }
    is_ordinary(func, block)
        && !func.frame.calls_returns_twice
        && is_narrow(block)
        && func.edges(block).nth(MOST_PREDECESSORS).is_none()
        && func.edges(block).all(|edge| is_narrow(edge.0))
}

/// The copy jumps to `target`, or without one ends as the block does.
pub fn copy_for(func: &mut Function, block: Block, sources: &[Block], target: Option<Block>) -> Block {
    keep_in_variables(func, &[block]);
    let copy = func.new_block_after(sources[sources.len() - 1]);
    let mut images = SmallVec::<[(Reg, Reg); 16]>::new();
    let image = |images: &[(Reg, Reg)], reg| images.iter().find(|pair| pair.0 == reg).map_or(reg, |pair| pair.1);
    let mut spots = CopiedSpots::new();
    note_spot(func, &mut spots, Spot::Start(block), copy);
    for inst in func.insts(block).collect::<Insts>() {
        func.current_loc = func.loc(inst);
        if func.opcode(inst) == G_PHI {
            images.push((func.reg(inst, 0), arriving(func, inst, sources, copy)));
        } else if target.is_none() || !func.is(inst, Props::TERMINATOR) {
            let results: SmallVec<[Reg; 2]> = func.defs(inst).collect();
            images.extend(results.into_iter().map(|reg| (reg, func.new_reg(func.ty(reg)))));
            copy_inst(func, inst, copy, |reg| image(&images, reg));
        }
        note_spot(func, &mut spots, Spot::After(inst), copy);
    }
    spots.into_iter().for_each(|(from, to)| func.copy_bindings(from, to, &|reg| image(&images, reg)));
    target.into_iter().for_each(|target| _ = Builder::new(func, Position::End(copy)).br(target));
    let mut successors: SmallVec<[Block; 4]> = func.edges(copy).map(|edge| edge.0).collect();
    sort(&mut successors);
    successors.dedup();
    successors.into_iter().for_each(|to| func.add_predecessor(to, block, copy, |value| image(&images, value)));
    func.retain_predecessors(block, |from| !sources.contains(&from));
    sources.iter().for_each(|&from| func.retarget(from, block, copy));
    copy
}

/// Spots that have bindings, each with its place in the copy. The bindings follow once every value has its image.
pub type CopiedSpots = Vec<(Spot, Spot)>;

/// Says that the end of `copy` stands for `spot`.
pub fn note_spot(func: &Function, spots: &mut CopiedSpots, spot: Spot, copy: Block) {
    spots.extend(func.debug.bindings.at(spot).next().map(|_| (spot, func.spot_before(Position::End(copy)))));
}

/// Adds to `block` an instruction like `inst`, on the `image` of its registers.
pub fn copy_inst(func: &mut Function, inst: Inst, block: Block, image: impl Fn(Reg) -> Reg) -> Inst {
    let renamed = func.operands(inst).iter().map(|&operand| operand.as_reg().map_or(operand, |reg| image(reg).into()));
    let operands: SmallVec<[Operand; 8]> = renamed.collect();
    func.current_loc = func.loc(inst);
    let copy = func.insert_operands(Position::End(block), func.opcode(inst), func.def_count(inst), &operands);
    func.set_flags(copy, func.flags(inst));
    func.set_tag(copy, func.tag(inst));
    copy
}

/// What `phi` takes from `sources`, as a value in `copy`.
pub fn arriving(func: &mut Function, phi: Inst, sources: &[Block], copy: Block) -> Reg {
    let incoming: SmallVec<[(Reg, Block); 4]> = func.incoming(phi).filter(|pair| sources.contains(&pair.1)).collect();
    if incoming.iter().all(|pair| pair.0 == incoming[0].0) {
        return incoming[0].0;
    }
    let inputs: SmallVec<[Operand; 8]> = incoming.iter().flat_map(|&(value, from)| *operands![value, from]).collect();
    let ty = func.ty(func.reg(phi, 0));
    Builder::new(func, Position::End(copy)).value(G_PHI, ty, &inputs)
}

/// Where a value must be available for the operand at `index` of `user`.
fn place_of_use(func: &Function, user: Inst, index: usize) -> (Block, Position) {
    match func.operands(user).get(index + 1) {
        Some(&Operand::Block(from, _)) if func.opcode(user) == G_PHI => (from, func.before_terminators(from)),
        _ => {
            let block = func.block_of(user);
            (
                block,
                if func.is(user, Props::TERMINATOR) { func.before_terminators(block) } else { Position::Before(user) },
            )
        }
    }
}

/// Makes the users outside `blocks` read the values of those blocks from variables.
pub fn keep_in_variables(func: &mut Function, blocks: &[Block]) {
    func.confine_terms(blocks);
    func.track_users();
    let insts = blocks.iter().flat_map(|&block| func.insts(block).map(move |inst| (block, inst)));
    let values: SmallVec<[(Block, Reg); 16]> =
        insts.flat_map(|(block, inst)| func.defs(inst).map(move |reg| (block, reg))).collect();
    for (block, value) in values {
        let is_outside = |&(user, index): &(Inst, usize)| !blocks.contains(&place_of_use(func, user, index).0);
        let users: SmallVec<[(Inst, usize); 8]> = func.users(value).filter(is_outside).collect();
        if users.is_empty() {
            continue;
        }
        let variable = Variable::new(func, func.ty(value));
        variable.set(func, func.before_terminators(block), value);
        for (user, index) in users {
            let loaded = variable.get(func, place_of_use(func, user, index).1);
            func.set_reg(user, index, loaded);
        }
    }
}
