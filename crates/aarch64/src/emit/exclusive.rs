//! Loops of exclusive loads and stores.

use gisel_mir::{Inst, Opcode};

use super::words::number;
use super::{SCRATCH, Writer};
use crate::condition::Condition;
use crate::op::*;
use crate::tables::family;

const UNEQUAL: i64 = Condition::Ne as i64;

/// The numbers by which `EXCLUSIVE_UPDATE` names its operation. MIR text holds them, so they never change.
const OPERATIONS: [(i64, Opcode); 10] = [
    (256, ADDWrr),
    (261, SUBWrr),
    (266, ANDWrr),
    (269, ORRWrr),
    (272, EORWrr),
    (364, ADDXrr),
    (369, SUBXrr),
    (374, ANDXrr),
    (377, ORRXrr),
    (380, EORXrr),
];

/// An exchange, whose operation is `COPY`, has the number 0.
pub fn operation_number(operation: Opcode) -> i64 {
    OPERATIONS.iter().find(|known| known.1 == operation).map_or(0, |known| known.0)
}

impl Writer<'_> {
    pub fn exclusive_loop(&mut self, inst: Inst) {
        let (opcode, access) = (self.func.opcode(inst), self.func.mem(inst).unwrap_or_default());
        let values: Vec<i64> = self.func.operands(inst).iter().map(|&operand| number(operand)).collect();
        let (acquires, releases) =
            (access.ordering.acquires() || access.failure_ordering.acquires(), access.ordering.releases());
        let log = access.bytes().ilog2() as usize;
        let load =
            if acquires { family::LDAXR.get(log).unwrap_or(&LDAXP) } else { family::LDXR.get(log).unwrap_or(&LDXP) };
        let store =
            if releases { family::STLXR.get(log).unwrap_or(&STLXP) } else { family::STXR.get(log).unwrap_or(&STXP) };
        let (load, store, again, done) = (*load, *store, self.out.here(), self.out.new_label());
        match (opcode, &values[..]) {
            (EXCLUSIVE_UPDATE, &[old, new, value, address, operation, _]) => {
                self.put(load, &[old, address]);
                let operation = OPERATIONS.iter().find(|known| known.0 == operation).map_or(COPY, |known| known.1);
                if operation != COPY {
                    self.put(operation, &[new, old, value]);
                }
                self.put(store, &[SCRATCH, if operation == COPY { value } else { new }, address]);
            }
            (EXCLUSIVE_COMPARE, &[old, expected, new, address, _]) => {
                self.put(load, &[old, address]);
                self.put(if log == 3 { CMPXrr } else { CMPWrr }, &[old, expected]);
                self.branch(Bcc, &[UNEQUAL], done);
                self.put(store, &[SCRATCH, new, address]);
            }
            (_, &[low, high, expected_low, expected_high, new_low, new_high, address, _]) => {
                // The two halves were read at one time only if a store succeeds, so a mismatch stores them again.
                let mismatch = self.out.new_label();
                self.put(load, &[low, high, address]);
                self.put(CMPXrr, &[low, expected_low]);
                self.put(CCMPXrr, &[high, expected_high, Condition::Ne.witness(), Condition::Eq as i64]);
                self.branch(Bcc, &[UNEQUAL], mismatch);
                self.put(store, &[SCRATCH, new_low, new_high, address]);
                self.branch(CBNZW, &[SCRATCH], again);
                self.branch(B, &[], done);
                self.out.bind(mismatch);
                self.put(store, &[SCRATCH, low, high, address]);
            }
            _ => unreachable!("lowering gives each loop its operands"),
        }
        self.branch(CBNZW, &[SCRATCH], again);
        self.out.bind(done);
    }
}
