//! The importer: a target's `Pattern` records and instruction patterns become typed trees.
//!
//! A pattern as written leaves much unsaid. It uses fragments, gives few types, and stands for every order of its
//! commutative operands. Each record is worked on alone, and so in parallel: it is parsed, its fragments are inlined,
//! its types are inferred, and its variants are written out. Only the removal of duplicate variants sees them all.

mod expand;
mod facts;
mod forest;
mod fragments;
mod infer;
mod instruction_pattern;
mod lattice;
mod parse;
mod type_set;
mod variants;

use std::cmp::Reverse;
use std::collections::HashMap;

use gisel_tablegen::{Record, Result, Value};
use smallvec::SmallVec;

use crate::pattern::{Dropped, Node, Pattern, Patterns};
use crate::target::text;
use crate::{RecordMap, Target, parallel};
use expand::Alternative;
use facts::FactTable;
use forest::Forest;
use fragments::Fragments;
use infer::{Names, Strictness};
use parse::{Builder, Side};
use variants::Shape;

/// Imports every pattern of a target. The first malformed one is an error.
pub fn import<'a>(target: &Target<'a>) -> Result<Patterns<'a>> {
    let facts = FactTable::new(target);
    let fragments = Fragments::new(&facts)?;
    let default_operands = default_operands(&facts, &fragments)?;

    let mut records: Vec<Record> = target.instructions().iter().map(|instruction| instruction.record).collect();
    records.extend(target.records.sorted_defs_of("Pattern"));
    let imported = parallel::map(&records, Forest::default, |forest, &record| {
        forest.clear();
        Builder::new(&facts, forest, record).alternatives(&fragments)
    });

    let mut collector = Collector::default();
    let (mut dropped, mut pending) = (Vec::new(), Vec::new());
    for (&record, alternatives) in records.iter().zip(imported) {
        let is_conditional = record.is_a("Case") || ["Where", "Hint"].iter().any(|it| !text(record, it).is_empty());
        let guard = (record.get("Predicates"), is_conditional.then_some(record));
        for alternative in alternatives? {
            match alternative {
                Ok(Alternative { written, variants, repeated_names }) => {
                    collector.add(guard, written.shape, written.patterns);
                    pending.extend((!variants.is_empty()).then_some((guard, variants, repeated_names)));
                }
                Err(reason) => dropped.push(Dropped { record, reason }),
            }
        }
    }
    // A variant gives way to any pattern that is written in that form.
    for (guard, variants, repeated_names) in pending {
        for variant in variants {
            if !collector.has(guard, &variant.shape, &repeated_names) {
                collector.add(guard, variant.shape, variant.patterns);
            }
        }
    }
    let mut patterns = collector.patterns;
    patterns.sort_by_cached_key(|pattern| (Reverse(pattern.complexity), pattern.record));
    Ok(Patterns { patterns, dropped, default_operands })
}

/// A record's list of predicates, as written, and the record if it has conditions that no other shares.
type Guard<'a> = (Option<Value<'a>>, Option<Record<'a>>);

#[derive(Default)]
struct Collector<'a> {
    patterns: Vec<Pattern<'a>>,
    shapes: HashMap<(Guard<'a>, u64), SmallVec<[Shape<'a>; 1]>>,
}

impl<'a> Collector<'a> {
    fn has(&self, guard: Guard<'a>, shape: &Shape, repeated_names: &[&str]) -> bool {
        let similar = self.shapes.get(&(guard, shape.hash));
        similar.is_some_and(|similar| similar.iter().any(|other| shape.is_same(other, repeated_names)))
    }

    fn add(&mut self, guard: Guard<'a>, shape: Shape<'a>, patterns: impl IntoIterator<Item = Pattern<'a>>) {
        self.shapes.entry((guard, shape.hash)).or_default().push(shape);
        for pattern in patterns {
            self.patterns.push(Pattern { serial: self.patterns.len(), ..pattern });
        }
    }
}

fn default_operands<'f, 'a>(
    facts: &'f FactTable<'f, 'a>,
    fragments: &Fragments<'f, 'a>,
) -> Result<RecordMap<Vec<Node<'a>>>> {
    let mut forest = Forest::default();
    let mut values_of = |operand: Record<'a>| {
        let mut builder = Builder::new(facts, &mut forest, operand);
        let values = operand.dag("DefaultOps")?.args().map(|arg| {
            let value = builder.parse(arg.value, arg.name, Side::Result)?;
            let mut value = [builder.only_alternative(fragments, value)?];
            builder.infer(&mut value, &Names::default(), &[], Strictness::Strict)?;
            builder.check_settled(value[0])?;
            // A value such as `zero_reg` has no type, and needs none.
            builder.forest.assume(value[0], facts.target.types.other);
            builder.forest.finish(value[0], 0).ok_or_else(|| operand.error(format!("{} has no type", arg.value)))
        });
        Ok((operand, values.collect::<Result<_>>()?))
    };
    facts.target.records.defs_of("OperandWithDefaultOps").into_iter().map(&mut values_of).collect()
}
