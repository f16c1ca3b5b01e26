//! From the `match` half of a combine rule to tests. It walks from the root to the definitions of its operands.

use gisel_rules::target::Instruction;
use gisel_tablegen::{Diagnostic, Result};

use super::code::{Bindings, Pools};
use super::definition::Definition;
use super::syntax::{Fragment, Kind, Operand, OperandType, Operation, Pattern, Patterns};
use crate::matcher::Matcher;
use crate::rule::{Place, Test, Text};

/// An operand's name. One that is private to a fragment also has the place of the pattern that uses the fragment.
type Key<'a> = (Option<usize>, &'a str);

/// One permutation of a rule, as far as it has been matched.
pub struct Matching<'m, 't, 'a> {
    pub rule: &'m Definition<'t, 'a>,
    pub pools: &'m mut Pools,
    pub matcher: Matcher<'a>,
    pub bindings: Bindings<'a>,
    /// The C++ tests that are left for the applying code to make.
    pub deferred_code: Vec<&'a str>,
    choices: &'m [usize],
    /// The first operand of each name.
    places: Vec<(Key<'a>, Place)>,
}

/// The patterns of the rule, or of one use of a fragment.
struct Scope<'m, 't, 'a> {
    patterns: &'m Patterns<'t, 'a>,
    is_reached: Vec<bool>,
    bindings: Bindings<'a>,
    /// The place of the pattern that uses the fragment, and its operands by the names of the parameters.
    caller: Option<(usize, Vec<(&'a str, Operand<'a>)>)>,
}

impl<'m, 't, 'a> Scope<'m, 't, 'a> {
    fn new(patterns: &'m Patterns<'t, 'a>, caller: Option<(usize, Vec<(&'a str, Operand<'a>)>)>) -> Self {
        Scope { patterns, is_reached: vec![false; patterns.0.len()], bindings: Bindings::default(), caller }
    }

    /// An operand as the rule sees it.
    fn resolve(&self, operand: Operand<'a>) -> (Option<Key<'a>>, Operand<'a>) {
        let Some((call, arguments)) = &self.caller else { return (operand.name.map(|name| (None, name)), operand) };
        match arguments.iter().find(|(parameter, _)| Some(*parameter) == operand.name) {
            Some(&(_, argument)) => (argument.name.map(|name| (None, name)), argument),
            None => (operand.name.map(|name| (Some(*call), name)), operand),
        }
    }
}

impl<'m, 't, 'a> Matching<'m, 't, 'a> {
    /// `opcode` is the one to match if the root is `wip_match_opcode`.
    pub fn new(
        rule: &'m Definition<'t, 'a>,
        choices: &'m [usize],
        opcode: Option<&Instruction<'a>>,
        pools: &'m mut Pools,
    ) -> Result<Self> {
        let root = &rule.matched.0[rule.root];
        let (bindings, deferred_code, places) = Default::default();
        let mut this =
            Matching { rule, pools, matcher: Matcher::new(root.name), bindings, deferred_code, choices, places };
        let mut scope = Scope::new(&rule.matched, None);
        if let Some(name) = root.name {
            scope.bindings.bind(name, "State.MIs[0]".to_owned());
        }
        match opcode {
            Some(opcode) => {
                scope.is_reached[rule.root] = true;
                this.matcher.test_insn(0, Test::Opcode(opcode.record));
            }
            None => this.pattern(&mut scope, rule.root, 0)?,
        }
        this.remaining(&mut scope)?;
        Ok(Matching { bindings: scope.bindings, ..this })
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.rule.record.error(message)
    }

    /// Where an operand of the rule itself was first matched.
    pub fn place(&self, name: &str) -> Result<Place> {
        let found = self.places.iter().find(|(key, _)| *key == (None, name));
        found.map(|&(_, place)| place).ok_or_else(|| self.error(format!("${name} is not matched")))
    }

    /// Matches a pattern against instruction `insn`.
    fn pattern(&mut self, scope: &mut Scope<'m, 't, 'a>, index: usize, insn: u32) -> Result<()> {
        let pattern = &scope.patterns.0[index];
        scope.is_reached[index] = true;
        match &pattern.kind {
            Kind::Instruction(operation) => self.instruction(scope, pattern, operation, insn),
            Kind::Fragment(fragment) if fragment.root.is_some() => self.fragment(scope, index, fragment, insn),
            _ => Err(self.error(format!("{} cannot match an instruction", pattern.describe()))),
        }
    }

    /// Handles the patterns that no operand led to. Only tests in C++ can be such.
    fn remaining(&mut self, scope: &mut Scope<'m, 't, 'a>) -> Result<()> {
        for (index, pattern) in scope.patterns.0.iter().enumerate() {
            match &pattern.kind {
                _ if scope.is_reached[index] => {}
                Kind::Code(code) if scope.caller.is_none() && self.rule.is_applied_in_code() => {
                    self.deferred_code.push(code)
                }
                Kind::Code(code) => {
                    let code = self.pools.predicates.add(scope.bindings.expand(code, self.rule.record)?);
                    self.matcher.test_insn(0, Test::CombinerCode(code));
                }
                Kind::Fragment(fragment) if fragment.root.is_none() => self.fragment(scope, index, fragment, 0)?,
                _ => return Err(self.error(format!("no operand leads from the root to {}", pattern.describe()))),
            }
        }
        Ok(())
    }

    fn fragment(
        &mut self,
        outer: &mut Scope<'m, 't, 'a>,
        call: usize,
        fragment: &'m Fragment<'t, 'a>,
        insn: u32,
    ) -> Result<()> {
        let arguments = || fragment.parameters.iter().copied().zip(outer.patterns.0[call].operands.iter().copied());
        let mut scope = Scope::new(&fragment.alternatives[self.choices[call]], Some((call, arguments().collect())));
        for (parameter, argument) in arguments() {
            let known = argument.name.and_then(|name| outer.bindings.get(name));
            if let Some(expression) = known.or(argument.value.map(|value| value.to_string())) {
                scope.bindings.bind(parameter, expression);
            }
        }
        if let Some(top) = fragment.root.and_then(|root| scope.patterns.defining(fragment.parameters[root])) {
            self.pattern(&mut scope, top, insn)?;
        }
        self.remaining(&mut scope)?;
        for (parameter, argument) in arguments() {
            let expression = scope.bindings.get(parameter);
            let unbound =
                || self.error(format!("an alternative of '{}' leaves ${parameter} unmatched", fragment.record));
            if let Some(name) = argument.name {
                outer.bindings.bind(name, expression.ok_or_else(unbound)?);
            }
        }
        Ok(())
    }

    fn instruction(
        &mut self,
        scope: &mut Scope<'m, 't, 'a>,
        pattern: &Pattern<'t, 'a>,
        operation: &Operation<'t, 'a>,
        insn: u32,
    ) -> Result<()> {
        self.matcher.require_opcode(insn, operation.opcode);
        if let Some(name) = pattern.name {
            scope.bindings.bind(name, format!("State.MIs[{insn}]"));
        }
        if let Some(intrinsic) = operation.intrinsic {
            let at = self.matcher.add_operand(insn, pattern.def_count as u32);
            self.matcher.test_operand(at, Test::Intrinsic(intrinsic));
        }
        for (all_set, flags) in [(true, &operation.set_flags), (false, &operation.clear_flags)] {
            let mut flags = flags.clone();
            flags.sort_unstable();
            if !flags.is_empty() {
                let flags = Text(self.pools.texts.add(flags.join(" | ")));
                self.matcher.test_insn(insn, Test::Flags { all_set, flags });
            }
        }
        let holds_literal = matches!(operation.opcode.name(), "G_CONSTANT" | "G_FCONSTANT");
        for (index, &operand) in pattern.operands.iter().enumerate() {
            let is_input = index >= pattern.def_count;
            let at =
                self.matcher.add_operand(insn, index as u32 + u32::from(is_input && operation.intrinsic.is_some()));
            let is_first = self.operand(scope, at, operand, holds_literal)?;
            if let Some(definer) =
                operand.name.filter(|_| is_input && is_first).and_then(|name| scope.patterns.defining(name))
            {
                let inner = self.matcher.follow(at, scope.patterns.0[definer].name, true);
                self.pattern(scope, definer, inner)?;
            }
        }
        Ok(())
    }

    /// Tests one operand, and tells whether it is the first of its name. A later one only has to equal the first.
    fn operand(
        &mut self,
        scope: &mut Scope<'m, 't, 'a>,
        at: Place,
        written: Operand<'a>,
        is_literal: bool,
    ) -> Result<bool> {
        let (key, operand) = scope.resolve(written);
        let earlier = self.places.iter().find(|entry| Some(entry.0) == key).map(|entry| entry.1);
        self.places.extend(key.map(|key| (key, at)));
        let Place { insn, operand: index } = at;
        let mut expression = format!("State.MIs[{insn}]->getOperand({index})");
        if let Some(OperandType::Rest { least, most }) = operand.ty {
            if earlier.is_some() {
                return Err(self.error("a GIVariadic operand can be matched only once"));
            }
            expression = format!("getRemainingOperands(*State.MIs[{insn}], {index})");
            self.matcher.insns[insn as usize].is_complete = false;
            self.matcher.test_insn(insn, Test::OperandsAtLeast(index + least));
            most.into_iter().for_each(|most| self.matcher.test_insn(insn, Test::OperandsAtMost(index + most)));
        } else if let Some(other) = earlier {
            self.matcher.test_operand(at, Test::SameAs { other, through_copies: true });
        } else {
            if let Some(value) = operand.value {
                self.matcher.test_operand(at, if is_literal { Test::Literal(value) } else { Test::Constant(value) });
            }
            if let Some(OperandType::Known(ty)) = operand.ty {
                self.matcher.test_operand(at, Test::Type(ty));
            }
        }
        if let Some(name) = written.name {
            scope.bindings.bind(name, expression);
        }
        Ok(earlier.is_none())
    }
}
