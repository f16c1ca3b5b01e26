//! Runs match tables on made-up instructions.
//!
//! An instruction is the set of checks that hold for it. The least one that a rule matches is that rule's own checks,
//! and two rules can match the same instruction when their checks do not contradict each other.

use std::collections::{BTreeSet, HashMap};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::generated::{Generated, Op};

/// Numbers for what checks say, shared by all tables so that an instruction means the same to each.
#[derive(Default)]
pub struct Vocabulary {
    claims: HashMap<Op, u32>,
    /// The instruction that a claim records, by the instruction that it is about.
    paths: FxHashMap<(u32, u32), u32>,
    /// For claims such as "the type of operand 1 is ...", the number of the question that they answer.
    questions: FxHashMap<u32, u32>,
}

/// A claim, and the one or two instructions that it is about, by the paths to them.
type Fact = (u32, u32, u32);
pub type Instruction = FxHashSet<Fact>;

/// A check with its instructions' numbers taken out.
#[derive(Clone, Copy)]
struct Claim {
    number: u32,
    insn: usize,
    other: usize,
    records: Option<usize>,
}

enum Step {
    Try(usize),
    Switch(Vec<(Claim, usize)>, usize),
    Check(Vec<Claim>),
    Reject,
    Act,
}

pub struct Program<'g> {
    table: &'g Generated,
    steps: Vec<Step>,
}

impl Vocabulary {
    fn number(&mut self, op: Op) -> u32 {
        let next = self.claims.len() as u32;
        *self.claims.entry(op).or_insert(next)
    }

    fn claims(&mut self, mut op: Op, table: &Generated) -> Vec<Claim> {
        let mut take = |index: usize| op.args.remove(index).parse::<usize>().unwrap();
        let (records, insn, other) = match op.name.as_str() {
            // Every instruction here is safe to fold.
            "GIM_CheckIsSafeToFold" => return Vec::new(),
            "GIM_CheckFeatures" => {
                let features = table.feature_sets[&op.args[0]]
                    .iter()
                    .map(|feature| Op { name: feature.clone(), args: Vec::new() });
                return features
                    .map(|op| Claim { number: self.number(op), insn: 0, other: 0, records: None })
                    .collect();
            }
            "GIM_CheckSimplePredicate" => (None, 0, 0),
            name if name.starts_with("GIM_RecordInsn") => (Some(take(0)), take(0), 0),
            name if name.starts_with("GIM_CheckIsSame") || name == "GIM_CheckCanReplaceReg" => (None, take(0), take(1)),
            _ => (None, take(0), 0),
        };
        if op.name == "GIM_CheckComplexPattern" {
            op.args.remove(1);
        }
        let mut question = op.clone();
        let number = self.number(op);
        let has_one_answer = ["Opcode", "NumOperands", "Type", "PointerToAny", "IntrinsicID"];
        if question.name.strip_prefix("GIM_Check").is_some_and(|name| has_one_answer.contains(&name)) {
            question.args.pop();
            question.name = question.name.replace("PointerToAny", "Type");
            let question = self.number(question);
            self.questions.insert(number, question);
        }
        vec![Claim { number, insn, other, records }]
    }

    pub fn compile<'g>(&mut self, table: &'g Generated) -> Program<'g> {
        let steps = table.ops.iter().enumerate().map(|(at, op)| match op.name.as_str() {
            "GIM_Try" => Step::Try(table.target(&op.args[0])),
            "GIM_Reject" => Step::Reject,
            "GIM_SwitchOpcode" | "GIM_SwitchType" => {
                let (cases, default) = table.cases(op);
                Step::Switch(cases.into_iter().map(|(check, to)| (self.claims(check, table)[0], to)).collect(), default)
            }
            _ if op.is_action() => Step::Act,
            _ => Step::Check(self.claims(table.check(at), table)),
        });
        Program { table, steps: steps.collect() }
    }

    /// What a claim says, given the instructions recorded so far, which it may add to.
    fn state(&mut self, claim: Claim, recorded: &mut Vec<u32>) -> Fact {
        let fact = (claim.number, recorded[claim.insn], recorded[claim.other]);
        if let Some(new) = claim.records {
            let next = self.paths.len() as u32 + 1;
            recorded.resize(recorded.len().max(new + 1), 0);
            recorded[new] = *self.paths.entry((fact.1, fact.0)).or_insert(next);
        }
        fact
    }

    /// The least instruction for each rule, and for each two rules that can match the same one.
    pub fn instructions(&mut self, table: &Generated) -> Vec<Instruction> {
        let mut single: Vec<(Instruction, FxHashMap<_, u32>)> = Vec::new();
        for rule in table.rules() {
            let claims: Vec<Claim> = rule.checks.into_iter().flat_map(|check| self.claims(check, table)).collect();
            let mut recorded = vec![0];
            let facts: Instruction = claims.into_iter().map(|claim| self.state(claim, &mut recorded)).collect();
            let answers =
                facts.iter().filter_map(|&(claim, insn, _)| Some(((*self.questions.get(&claim)?, insn), claim)));
            single.push((facts.clone(), answers.collect()));
        }
        let mut all = BTreeSet::new();
        for (index, (facts, answers)) in single.iter().enumerate() {
            for (other, other_answers) in &single[..=index] {
                if answers
                    .iter()
                    .all(|(question, claim)| other_answers.get(question).is_none_or(|other| other == claim))
                {
                    all.insert(facts.union(other).copied().collect::<BTreeSet<_>>());
                }
            }
        }
        all.into_iter().map(Instruction::from_iter).collect()
    }

    /// The actions of the rule that fires.
    pub fn run<'g>(&mut self, program: &Program<'g>, instruction: &Instruction) -> Option<&'g [Op]> {
        let (mut at, mut on_failure, mut recorded) = (0, Vec::new(), vec![0]);
        loop {
            let mut holds = |claim| instruction.contains(&self.state(claim, &mut recorded));
            at = match &program.steps[at] {
                Step::Act => return Some(program.table.actions(at)),
                Step::Try(target) => {
                    on_failure.push(*target);
                    at + 1
                }
                Step::Switch(cases, default) => {
                    let case = cases.iter().find(|&&(claim, _)| holds(claim));
                    on_failure.extend(case.map(|_| default));
                    case.map_or(*default, |&(_, target)| target)
                }
                Step::Check(claims) if claims.iter().all(|&claim| holds(claim)) => at + 1,
                Step::Check(_) | Step::Reject => on_failure.pop()?,
            };
        }
    }
}
