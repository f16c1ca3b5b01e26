//! What the target says about selection as a whole, gathered once and shared by the threads that make rules.

use std::sync::RwLock;

use gisel_rules::target::{Instruction, Intrinsic, Type, flag, listed};
use gisel_rules::{Node, Op, Pattern, Patterns, RecordMap, Target};
use gisel_tablegen::{Diagnostic, Record, Result};
use rustc_hash::FxHashMap;

use super::fragment::FragmentTests;
use super::skip::{Attempt, Reason, Skip};
use crate::registers::{ClassId, Classes};
use crate::rule::Llt;

/// A `GINodeEquiv`: the generic opcodes that stand for a node.
pub struct Equivalent<'a> {
    pub opcode: Record<'a>,
    pub if_float: Option<Record<'a>>,
    pub if_convergent: Option<Record<'a>>,
    pub if_sign_extending: Option<Record<'a>>,
    pub if_zero_extending: Option<Record<'a>>,
    /// Whether the access must be atomic, or must not be.
    pub is_atomic: Option<bool>,
}

type Extraction = Option<(ClassId, ClassId)>;

pub struct Context<'t, 'a> {
    pub target: &'t Target<'a>,
    pub classes: &'t Classes<'t>,
    pub defaults: &'t RecordMap<Vec<Node<'a>>>,
    pub equivalents: RecordMap<Equivalent<'a>>,
    /// The `GIComplexOperandMatcher` of each `ComplexPattern`, and the renderer of each `SDNodeXForm`.
    pub counterparts: RecordMap<Record<'a>>,
    pub fragments: RecordMap<FragmentTests<'a>>,
    pub copy: &'t Instruction<'a>,
    pub implicit_def: &'t Instruction<'a>,
    pub constant: &'t Instruction<'a>,
    /// For each instruction, the first source that it alone implements, from which its unset flags follow.
    models: RecordMap<&'t Node<'a>>,
    extractions: RwLock<FxHashMap<(ClassId, Record<'a>), Extraction>>,
}

impl<'t, 'a> Context<'t, 'a> {
    pub fn new(
        target: &'t Target<'a>,
        classes: &'t Classes<'t>,
        imported: &'t Patterns<'a>,
        in_order: &[&'t Pattern<'a>],
    ) -> Result<Self> {
        let records = target.records;
        let equivalents = records.sorted_defs_of("GINodeEquiv").into_iter().map(|record| {
            let optional = |field| record.get(field).and_then(|value| value.as_def());
            let is_atomic = flag(record, "CheckMMOIsAtomic").then_some(true);
            let equivalent = Equivalent {
                opcode: record.def("I")?,
                if_float: optional("IfFloatingPoint"),
                if_convergent: optional("IfConvergent"),
                if_sign_extending: optional("IfSignExtend"),
                if_zero_extending: optional("IfZeroExtend"),
                is_atomic: flag(record, "CheckMMOIsNonAtomic").then_some(false).or(is_atomic),
            };
            Ok((record.def("Node")?, equivalent))
        });
        let counterparts = ["GIComplexPatternEquiv", "GISDNodeXFormEquiv"].map(|class| records.sorted_defs_of(class));
        let counterparts =
            counterparts.into_iter().flatten().map(|record| Ok((record.def("SelDAGEquivalent")?, record)));
        let required = |name: &str| {
            let found = records.def(name).and_then(|record| target.instruction(record));
            found
                .ok_or_else(|| Diagnostic::error(format!("there is no instruction '{name}'; include LLVM's Target.td")))
        };
        let models =
            in_order.iter().rev().filter_map(|pattern| Some((only_instruction(&pattern.result)?, &pattern.source)));
        let fragments =
            records.defs_of("PatFrags").into_iter().map(|record| (record, FragmentTests::new(record, target)));
        Ok(Context {
            target,
            classes,
            defaults: &imported.default_operands,
            equivalents: equivalents.collect::<Result<_>>()?,
            counterparts: counterparts.collect::<Result<_>>()?,
            fragments: fragments.collect(),
            copy: required("COPY")?,
            implicit_def: required("IMPLICIT_DEF")?,
            constant: required("G_CONSTANT")?,
            models: models.collect(),
            extractions: RwLock::default(),
        })
    }

    pub fn instruction(&self, record: Record<'a>) -> Attempt<'a, &'t Instruction<'a>> {
        self.target.instruction(record).ok_or(Skip(Reason::UnsupportedResultNode, Op::Leaf(record)))
    }

    pub fn llt(&self, ty: Type) -> Attempt<'a, Llt> {
        let types = &self.target.types;
        Llt::of(ty, types).ok_or(Skip(Reason::UnsupportedType, Op::Leaf(types[ty].record)))
    }

    /// [`Classes::extraction`], which is slow and is asked the same things again and again.
    pub fn extraction(&self, class: ClassId, index: Record<'a>) -> Extraction {
        let known = self.extractions.read().ok().and_then(|known| known.get(&(class, index)).copied());
        known.unwrap_or_else(|| {
            let found = self.classes.extraction(class, index);
            if let Ok(mut known) = self.extractions.write() {
                known.insert((class, index), found);
            }
            found
        })
    }

    /// Whether the instruction may load or store, by its own word or by that of its first pattern.
    pub fn accesses_memory(&self, instruction: Record<'a>) -> bool {
        let stated = ["mayLoad", "mayStore"].map(|field| instruction.get(field).and_then(|value| value.as_bit()));
        let mut accesses = |node: &Node| {
            let Some(record) = node.op.record() else { return false };
            let is_intrinsic = matches!(node.op, Op::Intrinsic(_));
            listed(record, "Properties").any(|property| matches!(property.name(), "SDNPMayLoad" | "SDNPMayStore"))
                || is_intrinsic && Intrinsic::new(record).is_ok_and(|found| found.reads_memory || found.writes_memory)
        };
        stated.contains(&Some(true))
            || stated.contains(&None) && self.models.get(instruction).is_some_and(|source| source.any(&mut accesses))
    }
}

fn only_instruction<'a>(result: &Node<'a>) -> Option<Record<'a>> {
    let mut found = None;
    let has_several = result.any(&mut |node| match node.op {
        Op::Instruction(record) => found.replace(record).is_some(),
        _ => false,
    });
    found.filter(|_| !has_several)
}
