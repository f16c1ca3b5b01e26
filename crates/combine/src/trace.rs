//! What the combiner records for `gisel explain` and for rule coverage.

use gisel_mir::sort::sort;
use gisel_mir::text::print_inst;
use gisel_mir::{Function, Inst, Reg};

use crate::matcher::RuleInfo;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Event {
    Fired(Firing),
    Missed(Miss),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Firing {
    pub rule: String,
    pub file: String,
    pub line: u32,
    /// The instruction that the rule matched.
    pub root: Inst,
    /// The instructions that it removed or changed, as they were.
    pub before: Vec<(Inst, String)>,
    /// Those that it made or changed.
    pub after: Vec<(Inst, String)>,
    /// Each value that it replaced, with the value that is read instead.
    pub replaced: Vec<(Reg, Reg)>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Miss {
    pub root: Inst,
    pub instruction: String,
    /// The first check that failed, in the order of operands that got furthest.
    pub reason: String,
}

#[derive(Default)]
pub struct Trace {
    pub events: Vec<Event>,
    /// The rewrite under way, if it is being recorded.
    pub open: Option<Firing>,
}

impl Trace {
    #[cold]
    pub fn begin(&mut self, rule: &RuleInfo, root: Inst) {
        let (name, file, line) = (rule.name.to_owned(), rule.file.to_owned(), rule.line);
        self.open = Some(Firing { rule: name, file, line, root, before: vec![], after: vec![], replaced: vec![] });
    }

    /// Notes `inst` as it is, before it changes or goes.
    #[inline]
    pub fn touch(&mut self, func: &Function, inst: Inst) {
        if let Some(firing) = &mut self.open
            && firing.before.iter().all(|noted| noted.0 != inst)
        {
            firing.before.push((inst, print_inst(func, inst)));
        }
    }

    /// `first_new` is the first instruction that the rewrite made.
    #[inline]
    pub fn end(&mut self, func: &Function, first_new: usize) {
        let Some(mut firing) = self.open.take() else { return };
        firing.before.retain(|noted| noted.0.index() < first_new);
        sort(&mut firing.before);
        let all = (first_new..func.inst_count()).map(Inst::new).chain(firing.before.iter().map(|noted| noted.0));
        firing.after = all.filter(|&inst| !func.is_erased(inst)).map(|inst| (inst, print_inst(func, inst))).collect();
        self.events.push(Event::Fired(firing));
    }
}
