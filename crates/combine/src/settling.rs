//! Finds the loaded rules that keep a function from settling. The neighbours of a change are revisited first, so rules
//! that feed each other take all of the budget that is left, and are the last to fire.

/// A rule that fires among this many last rewrites of the budget is taken to be part of the loop.
const LAST_REWRITES: usize = 256;

#[derive(Default)]
pub struct Settling {
    /// Indices of loaded rules.
    late: Vec<usize>,
    /// Some run has spent its budget, and no loaded rule was to blame.
    pub has_builtin_loop: bool,
}

impl Settling {
    pub fn reset(&mut self) {
        self.late.clear();
    }

    pub fn note(&mut self, rule: usize, budget: usize) {
        if budget < LAST_REWRITES && !self.late.contains(&rule) {
            self.late.push(rule);
        }
    }

    pub fn end_run(&mut self, budget: usize) {
        if budget > 0 {
            self.reset();
        }
        self.has_builtin_loop |= budget == 0 && self.late.is_empty();
    }

    pub fn unsettled(&self) -> &[usize] {
        &self.late
    }
}
