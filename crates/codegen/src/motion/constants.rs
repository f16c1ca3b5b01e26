//! Selection makes each constant anew for each user. This shares those that are near each other.

use gisel_mir::analysis::ControlFlow;
use gisel_mir::{Function, Inst, Props, analysis};

use super::{is_constant_maker, is_consumed};

/// How many recent constants are candidates. It bounds the added register pressure too.
const WINDOW: usize = 4;

/// The newest comes last.
type Recent = [Option<Inst>; WINDOW];

/// Whether two instructions with one result give the same value.
pub fn same_computation(func: &Function, first: Inst, second: Inst) -> bool {
    func.opcode(first) == func.opcode(second)
        && func.inputs(first) == func.inputs(second)
        && func.ty(func.reg(first, 0)).bytes() == func.ty(func.reg(second, 0)).bytes()
}

#[derive(Default)]
pub struct Sharing {
    /// By block: the constants made since the last call, at its end.
    at_end: Vec<Recent>,
}

impl Sharing {
    pub fn run(&mut self, func: &mut Function, flow: &ControlFlow) {
        func.track_users();
        analysis::refill(&mut self.at_end, func.block_count(), Recent::default());
        for &block in flow.cfg.reverse_postorder() {
            let mut recent = match flow.cfg.predecessors(block) {
                [only] => self.at_end[only.index()],
                _ => Recent::default(),
            };
            let mut cursor = func.first(block);
            while let Some(inst) = cursor {
                cursor = func.next(inst);
                if func.is(inst, Props::CALL) {
                    recent = Recent::default();
                } else if is_constant_maker(func, inst) {
                    share(func, inst, &mut recent);
                }
            }
            self.at_end[block.index()] = recent;
        }
    }
}

fn share(func: &mut Function, inst: Inst, recent: &mut Recent) {
    let result = func.reg(inst, 0);
    if is_consumed(func, result) {
        return;
    }
    if let Some(&twin) = recent.iter().flatten().find(|&&other| same_computation(func, other, inst)) {
        func.replace_uses(result, func.reg(twin, 0));
        func.erase(inst);
        return;
    }
    recent.copy_within(1.., 0);
    recent[WINDOW - 1] = Some(inst);
}
