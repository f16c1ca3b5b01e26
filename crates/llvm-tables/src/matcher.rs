//! The matching half of a rule while it is built: a tree of instructions whose operands gather tests in any order.

use gisel_rules::target::Instruction;
use gisel_tablegen::Record;
use smallvec::SmallVec;

use crate::priority;
use crate::rule::{Action, Check, Place, Rule, Test};

#[derive(Default)]
pub struct InsnTests<'a> {
    pub name: Option<&'a str>,
    pub tests: SmallVec<[Test<'a>; 2]>,
    /// In the order in which they are checked.
    pub operands: Vec<OperandTests<'a>>,
    /// Whether its operands are all described, and so can be counted.
    pub is_complete: bool,
    pub is_variadic: bool,
}

pub struct OperandTests<'a> {
    pub index: u32,
    pub tests: SmallVec<[Test<'a>; 2]>,
}

pub struct Matcher<'a> {
    /// The root first.
    pub insns: Vec<InsnTests<'a>>,
}

impl<'a> Matcher<'a> {
    pub fn new(root_name: Option<&'a str>) -> Self {
        Matcher { insns: vec![InsnTests { name: root_name, ..InsnTests::default() }] }
    }

    /// Starts on the instruction that defines an operand, and gives its number.
    pub fn follow(&mut self, at: Place, name: Option<&'a str>, through_copies: bool) -> u32 {
        let insn = self.insns.len() as u32;
        self.insns.push(InsnTests { name, ..InsnTests::default() });
        self.test_operand(at, Test::Defined { insn, through_copies });
        insn
    }

    pub fn require_opcode(&mut self, insn: u32, opcode: &Instruction<'a>) {
        let insn = &mut self.insns[insn as usize];
        insn.tests.push(Test::Opcode(opcode.record));
        (insn.is_complete, insn.is_variadic) = (true, opcode.is_variadic);
    }

    pub fn test_insn(&mut self, insn: u32, test: Test<'a>) {
        self.insns[insn as usize].tests.push(test);
    }

    pub fn add_operand(&mut self, insn: u32, index: u32) -> Place {
        self.insns[insn as usize].operands.push(OperandTests { index, tests: SmallVec::new() });
        Place { insn, operand: index }
    }

    pub fn next_operand(&mut self, insn: u32) -> Place {
        self.add_operand(insn, self.insns[insn as usize].operands.len() as u32)
    }

    pub fn test_operand(&mut self, at: Place, test: Test<'a>) {
        let mut operands = self.insns[at.insn as usize].operands.iter_mut();
        operands.rfind(|operand| operand.index == at.operand).into_iter().for_each(|operand| operand.tests.push(test));
    }

    pub fn insn_named(&self, name: Option<&str>) -> Option<u32> {
        self.insns.iter().position(|insn| insn.name == name).map(|insn| insn as u32)
    }

    pub fn finish(&self, record: Record<'a>, actions: Vec<Action<'a>>) -> Rule<'a> {
        let mut checks = Vec::with_capacity(self.insns.iter().map(|insn| 4 + 2 * insn.operands.len()).sum());
        self.flatten(0, &mut checks);
        for action in &actions {
            if let Action::Replace { old, with } = *action {
                checks.push(Check { at: old, test: Test::CanReplaceWith(with) });
            }
        }
        if self.insns.len() > 1 {
            checks.push(Test::SafeToFold { count: self.insns.len() as u32 - 1 }.of_rule());
        }
        let operand_count = self.insns[0].operands.len();
        Rule { record, id: 0, checks, actions, priority: priority::key(&self.insns), operand_count }
    }

    fn flatten(&self, number: u32, checks: &mut Vec<Check<'a>>) {
        let insn = &self.insns[number as usize];
        let of_insn = |test: &Test<'a>| Check { at: Place { insn: number, operand: 0 }, test: *test };
        if insn.is_complete {
            checks.push(of_insn(&Test::OperandCount { count: insn.operands.len() as u32, implied: !insn.is_variadic }));
        }
        // C++ may read any operand and any instruction below, so it runs when those are known to be there.
        let is_code = |test: &&Test| matches!(test, Test::FragmentCode(_) | Test::CombinerCode(_));
        checks.extend(insn.tests.iter().filter(|test| !is_code(test)).map(of_insn));
        for operand in &insn.operands {
            for &test in &operand.tests {
                checks.push(Check { at: Place { insn: number, operand: operand.index }, test });
                if let Test::Defined { insn, .. } = test {
                    self.flatten(insn, checks);
                }
            }
        }
        checks.extend(insn.tests.iter().filter(is_code).map(of_insn));
    }
}
