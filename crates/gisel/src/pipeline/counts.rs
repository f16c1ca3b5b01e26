//! Which patterns selected a function, for `gisel coverage`.

use gisel_codegen::select::Trace;
use gisel_mir::{Function, Inst, Isa, Props};

/// A pattern goes by the number of its record.
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command reads it"))]
pub struct PatternCounts {
    pub isa: &'static Isa,
    /// One entry for each time that a pattern or a case matched.
    pub fired: Vec<u32>,
    /// Each of the target's instructions but calls, with the patterns and cases that had a hand in it.
    pub instructions: Vec<(&'static str, Vec<u32>)>,
}

impl PatternCounts {
    pub fn new(func: &Function, trace: &Trace) -> PatternCounts {
        let (mut fired, mut builders) = (Vec::new(), vec![Vec::new(); func.inst_count()]);
        for applied in &trace.applied {
            let records: Vec<u32> = applied.rules().map(|rule| rule.record).collect();
            applied.built.iter().for_each(|inst| builders[inst.index()].extend(&records));
            fired.extend(records);
        }
        let is_counted = |&inst: &Inst| func.opcode(inst).is_target() && !func.is(inst, Props::CALL);
        let selected = func.blocks().flat_map(|block| func.insts(block)).filter(is_counted);
        let instructions =
            selected.map(|inst| (func.desc(func.opcode(inst)).name, std::mem::take(&mut builders[inst.index()])));
        PatternCounts { isa: func.isa, fired, instructions: instructions.collect() }
    }
}
