//! Gives the provisional instructions their last form.

use gisel_mir::op::*;
use gisel_mir::{Builder, Function, LifetimeMarker};

use crate::edit::{for_each_inst, replace, slot_address};
use crate::questions;

pub fn run(func: &mut Function) {
    for opcode in [G_OBJECT_SIZE, G_IS_CONSTANT, G_EXPECT] {
        questions::give_up(func, opcode);
    }
    for_each_inst(func, |func, inst| match func.opcode(inst) {
        opcode @ (G_LIFETIME_START | G_LIFETIME_END) => {
            let address = func.reg(inst, 0);
            let slot = slot_address(func, address).filter(|address| address.1 == 0).map(|address| address.0);
            if slot.is_some() || !func.is_constant(address) {
                func.lifetimes.push(LifetimeMarker {
                    block: func.block_of(inst),
                    slot,
                    starts: opcode == G_LIFETIME_START,
                });
            }
            func.erase(inst);
        }
        KEEP_ALIVE if func.is_constant(func.reg(inst, 0)) => func.erase(inst),
        G_TYPE_ID => {
            let id = func.const_int(func.ty(func.reg(inst, 0)), func.imm(inst, 1));
            replace(func, inst, id);
        }
        G_RESUME => {
            let exception = func.reg(inst, 0);
            Builder::before(func, inst).resume_unwinding(exception);
            func.erase(inst);
        }
        _ => {}
    });
    func.is_open = false;
}
