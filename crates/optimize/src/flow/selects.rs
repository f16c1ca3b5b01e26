//! If-conversion: a branch round a few cheap instructions becomes selects.

use gisel_mir::analysis::Cfg;
use gisel_mir::op::*;
use gisel_mir::{Block, Builder, Flags, Function, GUESSED_WEIGHT_TOTAL, Inst, Operand, Props, Reg, operands};
use smallvec::SmallVec;

use super::duplicate::MOST_PREDECESSORS;
use crate::edit::{Insts, branch_of, is_free, is_ordinary, is_speculable, jump_instead, jump_target};

const MOST_INSTRUCTIONS: usize = 3;
const MOST_SELECTS: usize = 2;
/// A branch that goes one way this many times as often as the other is predicted well.
const PREDICTABLE: u64 = 16;

/// Gives whether anything changed. An inner branch becomes selects in one run, and the one round it in the next.
pub fn convert(func: &mut Function, cfg: &Cfg) -> bool {
    let mut has_changed = false;
    for &block in cfg.reverse_postorder().iter().rev() {
        if let Some(diamond) = Diamond::below(func, cfg, block).filter(|diamond| diamond.pays(func)) {
            diamond.flatten(func);
            has_changed = true;
        }
    }
    has_changed
}

struct Diamond {
    head: Block,
    condition: Reg,
    /// The blocks by which the join is entered if the condition is true, and false. One of them may be the head.
    sides: [Block; 2],
    join: Block,
}

impl Diamond {
    fn below(func: &Function, cfg: &Cfg, head: Block) -> Option<Diamond> {
        let (condition, if_true, if_false) = branch_of(func, head)?;
        let onward = |arm| jump_target(func, arm).filter(|_| cfg.predecessors(arm) == [head] && is_ordinary(func, arm));
        let (sides, join) = match (onward(if_true), onward(if_false)) {
            (Some(first), Some(second)) if first == second && if_true != if_false => ([if_true, if_false], first),
            (Some(join), _) if join == if_false => ([if_true, head], join),
            (_, Some(join)) if join == if_true => ([head, if_false], join),
            _ => return None,
        };
        (cfg.predecessors(join).len() <= MOST_PREDECESSORS).then_some(Diamond { head, condition, sides, join })
    }

    fn arms(&self) -> impl Iterator<Item = Block> {
        self.sides.into_iter().filter(|&side| side != self.head)
    }

    fn choices(&self, func: &Function, phi: Inst) -> [Reg; 2] {
        self.sides.map(|side| func.incoming_from(phi, side).unwrap_or(Reg::NONE))
    }

    fn pays(&self, func: &Function) -> bool {
        let weights: SmallVec<[u64; 2]> = func.edges(self.head).map(|edge| edge.1.into()).collect();
        let (rare, common) = (weights[0].min(weights[1]), weights[0].max(weights[1]));
        if rare + common > GUESSED_WEIGHT_TOTAL.into() && common > PREDICTABLE * rare {
            return false;
        }
        let mut cost = 0;
        for inst in self.arms().flat_map(|arm| func.insts(arm)).filter(|&inst| func.opcode(inst) != G_BR) {
            let is_slow = func.is(inst, Props::MAY_TRAP) || matches!(func.opcode(inst), G_FDIV | G_FSQRT);
            cost += if is_free(func, inst) || matches!(func.opcode(inst), G_ZEXT | G_SEXT) { 1 } else { 4 };
            if is_slow
                || !is_speculable(func, inst)
                || !func.defs(inst).all(|reg| is_word(func, reg))
                || cost > 4 * MOST_INSTRUCTIONS + 2
            {
                return false;
            }
        }
        let tests_floats = func.def_with(self.condition, G_FCMP).is_some();
        let mut selects =
            func.phis(self.join).map(|phi| self.choices(func, phi)).filter(|[first, second]| first != second);
        selects.clone().count() <= MOST_SELECTS
            && selects.all(|[value, _]| is_word(func, value) && (tests_floats || !func.ty(value).is_float()))
    }

    fn flatten(&self, func: &mut Function) {
        let Some((branch, _)) = func.two_way_branch(self.head) else { return };
        let flags = func.flags(branch) & Flags::UNPREDICTABLE;
        for arm in self.arms() {
            func.skip_bindings(arm, self.join);
            while let Some(inst) = func.first(arm).filter(|&inst| func.opcode(inst) != G_BR) {
                func.move_to(inst, gisel_mir::Position::Before(branch));
            }
        }
        for phi in func.phis(self.join).collect::<Insts>() {
            let [first, second] = self.choices(func, phi);
            let chosen = if first == second {
                first
            } else {
                Builder::before(func, branch).select(self.condition, first, second)
            };
            func.def(chosen).filter(|_| first != second).into_iter().for_each(|select| func.set_flags(select, flags));
            let others = func.incoming(phi).filter(|pair| !self.sides.contains(&pair.1));
            let inputs: SmallVec<[Operand; 8]> =
                others.chain([(chosen, self.head)]).flat_map(|(value, from)| *operands![value, from]).collect();
            func.set_inputs(phi, &inputs);
        }
        jump_instead(func, self.head, self.join);
        self.arms().for_each(|arm| func.remove_block(arm));
    }
}

fn is_word(func: &Function, reg: Reg) -> bool {
    let ty = func.ty(reg);
    !ty.is_vector() && ty.bits() <= 64 && (!ty.is_float() || ty.bits() >= 32)
}
