//! Leaves each block the target of at most one indirect branch.
//!
//! Register allocation puts moves on edges. For an indirect branch they go in a block that takes over the target's
//! address, and there is only one address.

use gisel_mir::module::BlockLabel;
use gisel_mir::op::*;
use gisel_mir::sort::sort;
use gisel_mir::{Anchor, Block, Builder, Function, Inst, IntPredicate, Label, Operand, Position, Reg, Type, operands};

use super::Edge;
use super::tree::Branches;

fn targets(func: &Function, branch: Inst) -> Vec<Block> {
    let mut targets: Vec<Block> = func.inputs(branch).iter().filter_map(Operand::as_block).collect();
    sort(&mut targets);
    targets.dedup();
    targets
}

pub(super) fn separate(func: &mut Function, branches: &[Inst], edges: &mut Vec<Edge>) {
    let shared = targets(func, branches[0]);
    if branches.iter().all(|&branch| targets(func, branch) == shared) {
        return merge(func, branches, &shared);
    }
    // Merging branches with different targets would add paths, on which some values are undefined.
    let mut is_taken = vec![false; func.block_count()];
    for &branch in branches {
        let is_free = |target: &Block| !std::mem::replace(&mut is_taken[target.index()], true);
        let (own, others): (Vec<Block>, Vec<Block>) = targets(func, branch).into_iter().partition(is_free);
        let address = func.reg(branch, 0);
        let mut out = Branches::new(func, branch, edges);
        for target in others {
            let Some(label) = label_address(out.b.func, target) else { continue };
            let is_target = out.b.icmp(IntPredicate::Eq, address, label);
            out.leave_if(is_target, (target, 1), 1);
        }
        own.iter().for_each(|&target| out.note_edge(target));
        match own.is_empty() {
            true => out.b.inst(G_UNREACHABLE, &[], &[]),
            false => out.b.inst(G_BRINDIRECT, &[], &branch_inputs(address, &own)),
        };
    }
}

fn branch_inputs(address: Reg, targets: &[Block]) -> Vec<Operand> {
    [address.into()].into_iter().chain(targets.iter().map(|&target| target.into())).collect()
}

/// `None` for a block whose address nothing takes.
fn label_address(func: &mut Function, block: Block) -> Option<Reg> {
    func.labels.push(BlockLabel { function: func.symbol, block: func.info(block).label? });
    Some(func.const_address(Anchor::Label(Label::new(func.labels.len() - 1)), 0))
}

/// Sends all the branches to one block, which has phis for the address and for what the targets' phis take.
fn merge(func: &mut Function, branches: &[Inst], targets: &[Block]) {
    let dispatch = func.new_block();
    let mut is_merged = vec![false; func.block_count()];
    let mut addresses = Vec::new();
    for &branch in branches {
        is_merged[func.block_of(branch).index()] = true;
        addresses.extend([func.operand(branch, 0), func.block_of(branch).into()]);
        func.rewrite(branch, G_BR, 0, operands![dispatch]);
    }
    let mut b = Builder::new(func, Position::End(dispatch));
    let address = b.value(G_PHI, addresses[0].as_reg().map_or(Type::PTR, |reg| b.ty(reg)), &addresses);
    for phi in targets.iter().flat_map(|&target| b.func.phis(target)).collect::<Vec<_>>() {
        let (mut merged, mut kept) = (Vec::new(), Vec::new());
        for (value, from) in b.func.incoming(phi) {
            let inputs = if is_merged[from.index()] { &mut merged } else { &mut kept };
            inputs.extend([value.into(), Operand::from(from)]);
        }
        let value = b.value(G_PHI, b.ty(b.func.reg(phi, 0)), &merged);
        kept.extend([value.into(), Operand::from(dispatch)]);
        b.func.set_inputs(phi, &kept);
    }
    b.inst(G_BRINDIRECT, &[], &branch_inputs(address, targets));
}
