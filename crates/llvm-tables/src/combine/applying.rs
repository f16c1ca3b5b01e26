//! From the `apply` half of a combine rule to actions, or to one piece of C++ that the table calls.

use std::collections::VecDeque;

use gisel_rules::target::flag;
use gisel_tablegen::Result;
use rustc_hash::FxHashMap;

use super::matching::Matching;
use super::syntax::{Kind, Operand, OperandType, Operation, Pattern};
use crate::rule::{Access, Action, Place, Render, Test, Text, TypeRef};

pub fn actions<'a>(matching: &mut Matching<'_, '_, 'a>) -> Result<Vec<Action<'a>>> {
    let rule = matching.rule;
    if rule.is_applied_in_code() {
        let code = action_code(matching)?;
        return Ok(vec![Action::RunCodeAndDone(matching.pools.actions.add(code))]);
    }
    let (actions, temporaries, recorded_types) = Default::default();
    let is_built = vec![false; rule.applied.0.len()];
    let mut builder =
        Builder { matching, actions, is_built, temporaries, recorded_types, temporary_count: 0, new_count: 0 };
    let root = &rule.matched.0[rule.root];
    let results = match &root.kind {
        Kind::Fragment(fragment) => fragment.root.map_or(&[][..], |result| &root.defs()[result..=result]),
        _ => root.defs(),
    };
    for name in results.iter().filter_map(|result| result.name) {
        let missing = || rule.record.error(format!("'apply' must define ${name}, as the root did"));
        builder.build(rule.applied.defining(name).ok_or_else(missing)?)?;
    }
    if results.is_empty() {
        let erases = rule.applied.0.iter().position(|pattern| matches!(pattern.kind, Kind::EraseRoot));
        let missing = || rule.record.error(format!("no applied pattern is named ${}, as the root is", rule.root_name));
        builder.build(erases.or(rule.applied.named(rule.root_name)).ok_or_else(missing)?)?;
    }
    if let Some(unused) = builder.is_built.iter().position(|is_built| !is_built) {
        return Err(rule.record.error(format!("nothing uses the {} in 'apply'", rule.applied.0[unused].describe())));
    }
    builder.actions.push_back(Action::EraseRootAndDone);
    Ok(builder.actions.into())
}

/// The matching code shares its variables with the applying code, so both go into one function.
fn action_code(matching: &mut Matching) -> Result<String> {
    let rule = matching.rule;
    let mut statements = Vec::new();
    for &(name, ty) in &rule.match_data {
        statements.push(format!("{ty} GIMatchData_{name};"));
        matching.bindings.bind(name, format!("GIMatchData_{name}"));
    }
    for test in &matching.deferred_code {
        let test = matching.bindings.expand(test, rule.record)?;
        statements.push(format!("if (![&]() {{\n      {test}\n    }}()) {{\n      return false;\n    }}"));
    }
    for pattern in &rule.applied.0 {
        if let Kind::Code(code) = pattern.kind {
            statements.push(matching.bindings.expand(code, rule.record)?);
        }
    }
    Ok(statements.join("\n    "))
}

struct Builder<'b, 'm, 't, 'a> {
    matching: &'b mut Matching<'m, 't, 'a>,
    /// Temporaries and constants are made at the front, before any instruction.
    actions: VecDeque<Action<'a>>,
    is_built: Vec<bool>,
    temporaries: FxHashMap<&'a str, u32>,
    /// The matched operands whose types are saved, by slot.
    recorded_types: Vec<Place>,
    temporary_count: u32,
    new_count: u32,
}

impl<'t, 'a> Builder<'_, '_, 't, 'a> {
    /// Builds a pattern, after those that define its inputs.
    fn build(&mut self, index: usize) -> Result<()> {
        if std::mem::replace(&mut self.is_built[index], true) {
            return Ok(());
        }
        let applied = &self.matching.rule.applied;
        let pattern = &applied.0[index];
        for input in &pattern.operands[pattern.def_count..] {
            input.name.and_then(|name| applied.defining(name)).map_or(Ok(()), |definer| self.build(definer))?;
        }
        match (&pattern.kind, &pattern.operands[..]) {
            (Kind::Instruction(operation), _) => self.instruction(pattern, operation),
            (Kind::EraseRoot, _) => Ok(()),
            (Kind::ReplaceRegister, &[Operand { name: Some(old), .. }, Operand { name: Some(new), .. }]) => {
                let old = self.root_output(old)?;
                self.actions.push_back(match self.temporaries.get(new) {
                    Some(&temporary) => Action::ReplaceWithTemporary { old, temporary },
                    None => Action::Replace { old, with: self.matching.place(new)? },
                });
                Ok(())
            }
            _ => Err(self.matching.error(format!("{} cannot be applied like this", pattern.describe()))),
        }
    }

    fn root_output(&self, name: &str) -> Result<Place> {
        let rule = self.matching.rule;
        if rule.matched.defining(name) != Some(rule.root) {
            return Err(self
                .matching
                .error(format!("${name} is not an output of the root, so it cannot be redefined")));
        }
        self.matching.place(name)
    }

    fn instruction(&mut self, pattern: &Pattern<'t, 'a>, operation: &Operation<'t, 'a>) -> Result<()> {
        let (new, opcode) = (self.new_count, operation.opcode.record);
        self.new_count += 1;
        let mut operands = pattern.defs().iter().map(|&def| self.output(def)).collect::<Result<Vec<_>>>()?;
        operands.extend(operation.intrinsic.map(Render::Intrinsic));
        for &input in &pattern.operands[pattern.def_count..] {
            operands.push(self.input(input, opcode.name() == "G_CONSTANT")?);
        }
        self.actions.push_back(Action::Build { new, opcode });
        self.actions.extend(operands.into_iter().map(|operand| Action::Add { new, operand }));
        let matcher = &self.matching.matcher;
        if flag(opcode, "mayLoad") || flag(opcode, "mayStore") {
            self.actions.push_back(Action::MergeMemoryOperands { new, count: matcher.insns.len() as u32 });
        }
        for &name in &operation.copy_flags {
            let unknown = || self.matching.error(format!("${name} in MIFlags is not a matched instruction"));
            self.actions
                .push_back(Action::CopyFlags { new, from: matcher.insn_named(Some(name)).ok_or_else(unknown)? });
        }
        for (set, flags) in [(true, &operation.set_flags), (false, &operation.clear_flags)] {
            if !flags.is_empty() {
                let flags = Text(self.matching.pools.texts.add(flags.join(" | ")));
                self.actions.push_back(Action::ChangeFlags { new, set, flags });
            }
        }
        Ok(())
    }

    fn output(&mut self, operand: Operand<'a>) -> Result<Render<'a>> {
        let name = operand.name.unwrap_or_default();
        if self.matching.rule.matched.mentions(name) {
            return Ok(Render::Copy(self.root_output(name)?));
        }
        let ty = operand.ty.ok_or_else(|| self.matching.error(format!("the new register ${name} needs a type")))?;
        let temporary = self.temporary(ty)?;
        self.temporaries.insert(name, temporary);
        Ok(Render::Temporary(temporary, Access::Def))
    }

    fn input(&mut self, operand: Operand<'a>, is_literal: bool) -> Result<Render<'a>> {
        Ok(match (operand.name, operand.value, operand.ty) {
            (Some(name), None, ty) => match self.temporaries.get(name) {
                Some(&temporary) => Render::Temporary(temporary, Access::Use),
                None if matches!(ty, Some(OperandType::Rest { .. })) => {
                    Render::CopyRemaining(self.matching.place(name)?)
                }
                None => Render::Copy(self.matching.place(name)?),
            },
            (None, Some(value), Some(ty)) if is_literal => Render::TypedImmediate(self.type_ref(ty)?, value),
            (None, Some(value), Some(ty)) => {
                let temporary = self.temporary(ty)?;
                self.actions.insert(1, Action::BuildConstant { temporary, value });
                Render::Temporary(temporary, Access::Use)
            }
            (None, Some(value), None) if !is_literal => Render::Immediate(value),
            _ => return Err(self.matching.error("a number in 'apply' has no name, and in G_CONSTANT it needs a type")),
        })
    }

    fn temporary(&mut self, ty: OperandType) -> Result<u32> {
        let (temporary, ty) = (self.temporary_count, self.type_ref(ty)?);
        self.temporary_count += 1;
        self.actions.push_front(Action::MakeTemporary { temporary, ty });
        Ok(temporary)
    }

    fn type_ref(&mut self, ty: OperandType) -> Result<TypeRef> {
        let is_pack = |name| {
            let mut operands = self.matching.rule.matched.operands();
            operands.any(|operand| operand.name == Some(name) && matches!(operand.ty, Some(OperandType::Rest { .. })))
        };
        let at = match ty {
            OperandType::Known(ty) => return Ok(TypeRef::Known(ty)),
            OperandType::Of(name) if !is_pack(name) => self.matching.place(name)?,
            _ => return Err(self.matching.error("a GIVariadic operand has no one type to give to a new value")),
        };
        let slot = self.recorded_types.iter().position(|&known| known == at).unwrap_or_else(|| {
            self.matching.matcher.test_operand(at, Test::RecordType { slot: self.recorded_types.len() as u32 });
            self.recorded_types.push(at);
            self.recorded_types.len() - 1
        });
        Ok(TypeRef::Recorded(slot as u32))
    }
}
