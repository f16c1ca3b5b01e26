//! The match table: a program of bytes that LLVM's executor interprets, written as a C++ array.
//!
//! `GIM_Try` pushes the place to go on failure, and a failed check goes there. A switch pushes its default.

mod actions;
mod bytes;
mod checks;
mod tree;

use std::collections::BTreeSet;

use gisel_rules::RecordMap;
use gisel_tablegen::{Diagnostic, Record, Result};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::features::Features;
use crate::rule::{Action, Check, Llt, Render, Rule, Test, Text, TypeRef};
use bytes::Bytes;
use tree::Branch;

/// Type numbers are signed bytes, whose negative values name recorded types.
const MAX_TYPES: usize = 128;

/// Rules in the order of their priority, and the tables that their checks and actions refer to.
pub struct Table<'t, 'a> {
    rules: &'t [&'t Rule<'a>],
    pub features: &'t Features<'a>,
    /// The sets of features that rules require, and their names.
    pub feature_sets: Vec<(u32, String)>,
    /// The types that rules mention, and their names.
    pub types: Vec<(Llt, String)>,
    /// How many complex patterns one rule can have.
    pub renderer_count: u32,
    /// What each [`Text`] stands for.
    texts: Vec<String>,
    register_namespace: &'t str,
    opcode_numbers: &'t RecordMap<u32>,
}

impl<'t, 'a> Table<'t, 'a> {
    pub fn new(
        rules: &'t [&'t Rule<'a>],
        features: &'t Features<'a>,
        texts: Vec<String>,
        register_namespace: &'t str,
        opcode_numbers: &'t RecordMap<u32>,
    ) -> Result<Self> {
        let (mut types, mut sets, mut renderer_count) = (FxHashSet::default(), BTreeSet::new(), 0);
        for rule in rules {
            for check in &rule.checks {
                match check.test {
                    Test::Type(ty) => _ = types.insert(ty),
                    Test::Features(set) => _ = sets.insert(set),
                    Test::Complex { renderer, .. } => renderer_count = renderer_count.max(renderer + 1),
                    _ => {}
                }
            }
            types.extend(rule.actions.iter().filter_map(|action| match *action {
                Action::MakeTemporary { ty: TypeRef::Known(ty), .. }
                | Action::Add { operand: Render::TypedImmediate(TypeRef::Known(ty), _), .. } => Some(ty),
                _ => None,
            }));
        }
        if types.len() > MAX_TYPES {
            return Err(Diagnostic::error(format!("a match table can mention at most {MAX_TYPES} types")));
        }
        // C++ has no empty arrays.
        types.extend(types.is_empty().then_some(Llt::Scalar { bits: 1 }));
        let types = BTreeSet::from_iter(types).into_iter().map(|ty| (ty, type_name(ty))).collect();
        let feature_sets = sets.into_iter().map(|set| (set, features.set_name(&features.sets[set as usize]))).collect();
        Ok(Table { rules, features, feature_sets, types, renderer_count, texts, register_namespace, opcode_numbers })
    }

    /// Appends the definition of the array `MatchTable0`.
    pub fn write(&self, optimize: bool, out: &mut Vec<u8>) {
        out.extend(b"  constexpr static uint8_t MatchTable0[] = {");
        let mut writer =
            Writer { table: self, out: Bytes::new(out), jumps: BTreeSet::new(), origins: FxHashMap::default() };
        if optimize {
            let candidates = tree::candidates(self.rules);
            writer.branches(&tree::build(&candidates));
        } else {
            self.rules.iter().for_each(|rule| writer.rule(rule, &rule.checks));
        }
        writer.out.op("GIM_Reject");
        let Writer { out: bytes, jumps, .. } = writer;
        let size = bytes.offset();
        out.extend(format!("\n  }}; // {size} bytes\n").bytes());
        // The jump tables are right only if the headers number the opcodes as they did when this was written.
        for (number, opcode) in jumps {
            out.extend(format!("  static_assert({} == {number});\n", bytes::qualified(opcode).concat()).bytes());
        }
    }

    fn text(&self, Text(index): Text) -> &str {
        &self.texts[index as usize]
    }

    fn type_number(&self, ty: Llt) -> usize {
        self.types.partition_point(|&(other, _)| other < ty)
    }
}

fn type_name(ty: Llt) -> String {
    match ty {
        Llt::Scalar { bits } => format!("GILLT_s{bits}"),
        Llt::Pointer { address_space, bits } => format!("GILLT_p{address_space}s{bits}"),
        Llt::Vector { is_scalable, count, bits } => {
            format!("GILLT_{}v{count}s{bits}", if is_scalable { "nx" } else { "" })
        }
    }
}

struct Writer<'w, 'a> {
    table: &'w Table<'w, 'a>,
    out: Bytes<'w>,
    /// The opcodes whose numbers the table relies on.
    jumps: BTreeSet<(u32, Record<'a>)>,
    /// The comment that says where each record is.
    origins: FxHashMap<Record<'a>, String>,
}

impl<'a> Writer<'_, 'a> {
    fn rule(&mut self, rule: &Rule<'a>, checks: &[Check<'a>]) {
        let on_failure = self.out.op("GIM_Try").label();
        let origin = self.origins.entry(rule.record).or_insert_with(|| {
            let position = rule.record.position();
            let file = position.file.rsplit(['/', '\\']).next().unwrap_or_default();
            format!(" // {} at {}:{}", rule.record.name().escape_debug(), file.escape_debug(), position.line)
        });
        self.out.comment(&["// Rule ID ", itoa::Buffer::new().format(rule.id), origin]).indent();
        checks.iter().for_each(|check| self.check(check));
        rule.actions.iter().for_each(|action| self.action(action));
        self.out.outdent().place(on_failure);
    }

    fn branches(&mut self, branches: &[Branch<'_, 'a>]) {
        for branch in branches {
            match branch {
                Branch::Rule(rule, checks) => self.rule(rule, checks),
                Branch::Group(checks, inner) => self.group(checks, inner),
                Branch::Switch(cases) => self.switch(cases),
            }
        }
    }

    fn group(&mut self, checks: &[Check<'a>], inner: &[Branch<'_, 'a>]) {
        if let [Branch::Rule(rule, rest)] = inner {
            return self.rule(rule, &[checks, rest].concat());
        }
        let on_failure = self.out.op("GIM_Try").label();
        self.out.indent();
        checks.iter().for_each(|check| self.check(check));
        self.branches(inner);
        self.out.op("GIM_Reject").outdent().place(on_failure);
    }

    /// Jumps on what the cases test, if the executor can, and else tries them in turn.
    fn switch(&mut self, cases: &[(Check<'a>, Vec<Branch<'_, 'a>>)]) {
        let number = |check: &Check| match check.test {
            Test::Opcode(opcode) => self.table.opcode_numbers.get(opcode).copied(),
            Test::Type(ty) => Some(self.table.type_number(ty) as u32),
            _ => None,
        };
        let numbered =
            cases.iter().map(|(check, inner)| Some((number(check)?, check, inner))).collect::<Option<Vec<_>>>();
        let Some(mut numbered) = numbered else {
            return cases.iter().for_each(|(check, inner)| self.group(&[*check], inner));
        };
        numbered.sort_by_key(|&(number, ..)| number);
        let (first, last) = (numbered[0].0, numbered[numbered.len() - 1].0);
        match cases[0].0 {
            Check { at, test: Test::Opcode(_) } => self.out.op("GIM_SwitchOpcode").uleb(at.insn),
            Check { at, .. } => self.out.op("GIM_SwitchType").at(at),
        };
        let default = self.out.int(2, first.into()).int(2, i64::from(last) + 1).label();
        let (mut next, mut labels) = (first, Vec::new());
        for &(number, check, _) in &numbered {
            (next..number).for_each(|_| _ = self.out.int(4, 0));
            next = number + 1;
            let name = if let Test::Opcode(opcode) = check.test {
                self.jumps.insert((number, opcode));
                bytes::qualified(opcode).concat()
            } else {
                self.table.types[number as usize].1.clone()
            };
            labels.push(self.out.line().comment(&["/*", &name, "*/"]).label());
        }
        for ((.., inner), label) in numbered.into_iter().zip(labels) {
            self.out.place(label).indent();
            self.branches(inner);
            self.out.op("GIM_Reject").outdent();
        }
        self.out.place(default);
    }
}
