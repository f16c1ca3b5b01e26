//! A `GICombineRule`, read and checked.

use gisel_rules::Target;
use gisel_rules::combine::dialect;
use gisel_tablegen::{Record, Result, Value};

use super::syntax::{Kind, OperandType, Pattern, Patterns, Resolver};
use super::types;

pub struct Definition<'t, 'a> {
    pub record: Record<'a>,
    pub root_name: &'a str,
    /// The place in `matched` of the pattern for the instruction at hand.
    pub root: usize,
    pub matched: Patterns<'t, 'a>,
    pub applied: Patterns<'t, 'a>,
    /// The names and C++ types of the variables that the matching code fills for the applying code.
    pub match_data: Vec<(&'a str, &'a str)>,
}

impl<'t, 'a> Definition<'t, 'a> {
    pub fn new(target: &'t Target<'a>, record: Record<'a>) -> Result<Self> {
        let dialect::Definition { root: root_name, match_data, matched, applied } = dialect::Definition::parse(record)?;
        let resolver = Resolver { target, owner: record };
        let (mut matched, mut applied) = (resolver.patterns(&matched)?, resolver.patterns(&applied)?);
        types::infer(record, &mut matched, &mut applied)?;
        let root = matched.named(root_name).or_else(|| matched.defining(root_name));
        let root =
            root.ok_or_else(|| record.error(format!("no matched pattern is named or defines the root ${root_name}")))?;
        let this = Definition { record, root_name, root, matched, applied, match_data };
        this.problem().map_or(Ok(this), |problem| Err(record.error(problem)))
    }

    pub fn is_applied_in_code(&self) -> bool {
        self.applied.0.iter().all(is_code)
    }

    fn problem(&self) -> Option<&'static str> {
        let (matched, applied) = (&self.matched.0, &self.applied.0);
        let root = &matched[self.root];
        let erases = applied.iter().any(|pattern| matches!(pattern.kind, Kind::EraseRoot));
        let is_rest = |ty: Option<OperandType>| matches!(ty, Some(OperandType::Rest { .. }));
        let misplaces_rest = |pattern: &Pattern| match &pattern.kind {
            Kind::Instruction(operation) if operation.opcode.is_variadic && operation.intrinsic.is_none() => {
                pattern.operands.iter().rev().skip(1).any(|operand| is_rest(operand.ty))
            }
            _ => pattern.operands.iter().any(|operand| is_rest(operand.ty)),
        };
        let copies_flags =
            |pattern: &Pattern| matches!(&pattern.kind, Kind::Instruction(it) if !it.copy_flags.is_empty());
        let problems = [
            (applied.is_empty(), "'combine' needs C++ code to apply"),
            (is_code(root), "C++ code cannot be the root"),
            (!self.is_applied_in_code() && applied.iter().any(is_code), "'apply' cannot mix C++ code with patterns"),
            (!self.is_applied_in_code() && !self.match_data.is_empty(), "GIDefMatchData needs an 'apply' in C++"),
            (
                !self.is_applied_in_code() && matches!(root.kind, Kind::AnyOpcode(_)),
                "wip_match_opcode needs an 'apply' in C++",
            ),
            (
                erases && (applied.len() > 1 || root.def_count > 0),
                "GIEraseRoot stands alone, and for a root without outputs",
            ),
            (matched.iter().any(misplaces_rest), "GIVariadic must be the last operand of a variadic instruction"),
            (matched.iter().any(copies_flags), "'match' cannot copy the flags of another instruction"),
            (
                self.matched.operands().any(|it| matches!(it.ty, Some(OperandType::Of(_)))),
                "GITypeOf is for new values only",
            ),
        ];
        problems.into_iter().find_map(|(is_wrong, problem)| is_wrong.then_some(problem))
    }

    /// Each way to choose an alternative of every fragment, as a number for each matched pattern.
    pub fn permutations(&self) -> Result<Vec<Vec<usize>>> {
        let limit = self.record.get("MaxPermutations").and_then(Value::to_int).filter(|&limit| limit > 0);
        let mut all = vec![Vec::new()];
        for pattern in &self.matched.0 {
            let count = if let Kind::Fragment(fragment) = &pattern.kind { fragment.alternatives.len() } else { 1 };
            if let Some(limit) = limit.filter(|&limit| (all.len() * count) as i64 > limit) {
                return Err(self.record.error(format!("the fragments give more rules than MaxPermutations, {limit}")));
            }
            all = all.iter().flat_map(|start| (0..count).map(move |choice| [start, &[choice][..]].concat())).collect();
        }
        Ok(all)
    }
}

fn is_code(pattern: &Pattern) -> bool {
    matches!(pattern.kind, Kind::Code(_))
}
