//! The instructions to look at again. One that the sweep has not reached needs no entry: its turn will come.

use gisel_mir::Inst;
use gisel_mir::analysis::refill;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Unseen,
    Queued,
    Seen,
}

#[derive(Default)]
pub struct Worklist {
    status: Vec<Status>,
    stack: Vec<Inst>,
}

impl Worklist {
    pub fn reset(&mut self, inst_count: usize) {
        refill(&mut self.status, inst_count, Status::Unseen);
        self.stack.clear();
    }

    /// Counts as seen those of the first instructions that are `settled`.
    #[inline]
    pub fn pass_over(&mut self, settled: impl Iterator<Item = bool>) {
        for (status, is_settled) in self.status.iter_mut().zip(settled) {
            *status = if is_settled { Status::Seen } else { Status::Unseen };
        }
    }

    /// Undoes that for one.
    #[inline]
    pub fn await_sweep(&mut self, inst: Inst) {
        self.status[inst.index()] = Status::Unseen;
    }

    /// Tells whether the sweep is the first to get here.
    #[inline]
    pub fn reach(&mut self, inst: Inst) -> bool {
        std::mem::replace(&mut self.status[inst.index()], Status::Seen) == Status::Unseen
    }

    #[inline]
    pub fn revisit(&mut self, inst: Inst) {
        if let Some(status @ Status::Seen) = self.status.get_mut(inst.index()) {
            *status = Status::Queued;
            self.stack.push(inst);
        }
    }

    /// Queues the instructions that were made since the last call, so that the first is popped first.
    pub fn add_new(&mut self, inst_count: usize) {
        self.stack.extend((self.status.len()..inst_count).rev().map(Inst::new));
        self.status.resize(inst_count, Status::Queued);
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Inst> {
        let inst = self.stack.pop()?;
        self.status[inst.index()] = Status::Seen;
        Some(inst)
    }
}
