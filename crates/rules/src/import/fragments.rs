//! Pattern fragments: named trees with holes, which are replaced by their bodies before types are inferred.

use gisel_tablegen::{Record, Result};
use smallvec::{SmallVec, smallvec};

use super::facts::{FactTable, MAX_FRAGMENT_DEPTH, Role, is_predicate};
use super::forest::{Draft, Forest, Id, Ids, combinations};
use super::infer::Strictness;
use super::parse::{Builder, Side};
use crate::RecordMap;
use crate::pattern::{Op, Predicate, PredicateOperand, Scope};
use crate::target::{flag, text};

#[derive(Clone)]
struct Fragment<'a> {
    parameters: Vec<&'a str>,
    alternatives: Ids,
    is_predicate: bool,
    uses_operands: bool,
    has_flags: bool,
}

#[derive(Default)]
pub struct Fragments<'f, 'a> {
    forest: Forest<'f, 'a>,
    by_record: RecordMap<Fragment<'a>>,
}

impl<'f, 'a> Fragments<'f, 'a> {
    pub fn new(facts: &'f FactTable<'f, 'a>) -> Result<Self> {
        let records = facts.target.records.sorted_defs_of("PatFrags");
        let mut this = Fragments::default();
        for &record in &records {
            let fragment = parse(Builder::new(facts, &mut this.forest, record))?;
            this.by_record.insert(record, fragment);
        }
        // A cast on a hole is lost when the hole is filled, so what it implies must reach the rest of the body first.
        let mut scratch = Forest::default();
        for record in records {
            scratch.clear();
            let Some(mut fragment) = this.by_record.get(record).cloned() else { continue };
            let mut builder = Builder::new(facts, &mut scratch, record);
            let mut bodies = Ids::new();
            for &alternative in &fragment.alternatives {
                let body = builder.forest.graft(&this.forest, alternative, &|_| None);
                bodies.extend(builder.inline(&this, body)?);
            }
            let names = builder.names(&bodies);
            builder.infer(&mut bodies, &names, &[], Strictness::AllowContradictions)?;
            fragment.alternatives = bodies.iter().map(|&body| this.forest.graft(&scratch, body, &|_| None)).collect();
            this.by_record.insert(record, fragment);
        }
        Ok(this)
    }
}

/// The name of the parameter, if this node of a fragment's body is a hole.
fn hole<'a>(node: &Draft<'_, 'a>) -> Option<&'a str> {
    match node.op {
        Op::Any => node.name,
        Op::Leaf(record) if record.name() == "node" => node.name,
        _ => None,
    }
}

fn parse<'a>(mut builder: Builder<'_, '_, 'a>) -> Result<Fragment<'a>> {
    let record = builder.owner;
    let side = if record.is_a("OutPatFrag") { Side::Result } else { Side::Source };
    let parameters = record.dag("Operands")?.args().map(|arg| arg.name).collect::<Option<Vec<_>>>();
    let parameters = parameters.ok_or_else(|| record.error("every operand of a fragment needs a name"))?;
    let transform = record.get("OperandTransform").and_then(|value| value.as_def());
    let mut alternatives = Ids::new();
    for body in record.list("Fragments")?.iter() {
        let body = builder.parse(body, None, side)?;
        let forest = &mut *builder.forest;
        forest[body].transform =
            transform.filter(|&it| ["XFormFunction", "Formula"].iter().any(|field| !text(it, field).is_empty()));
        if let Some(stray) =
            forest.find(body, &mut |id| hole(&forest[id]).is_some_and(|name| !parameters.contains(&name)))
        {
            return Err(record.error(format!("{} is not among the fragment's operands", builder.describe(stray))));
        }
        alternatives.push(body);
    }
    Ok(Fragment {
        parameters,
        alternatives,
        is_predicate: is_predicate(record),
        uses_operands: flag(record, "PredicateCodeUsesOperands"),
        has_flags: record.is_a("GISelFlags"),
    })
}

impl<'f, 'a> Builder<'_, 'f, 'a> {
    /// The trees without fragments that a tree stands for.
    pub fn inline(&mut self, fragments: &Fragments<'f, 'a>, id: Id) -> Result<Ids> {
        self.inline_within(fragments, id, 0)
    }

    fn inline_within(&mut self, fragments: &Fragments<'f, 'a>, id: Id, depth: usize) -> Result<Ids> {
        let node = &self.forest[id];
        if let (Op::Node(record), Role::Fragment) = (node.op, node.role()) {
            return self.expand(fragments, record, id, depth + 1);
        }
        if node.children.is_empty() {
            return Ok(smallvec![id]);
        }
        let mut choices = SmallVec::<[Ids; 8]>::new();
        for child in node.children.clone() {
            choices.push(self.inline_within(fragments, child, depth)?);
        }
        let mut trees = Ids::new();
        for children in combinations(&choices) {
            self.check_size()?;
            trees.push(self.forest.rebuild(id, children));
        }
        Ok(trees)
    }

    fn expand(&mut self, fragments: &Fragments<'f, 'a>, record: Record<'a>, call: Id, depth: usize) -> Result<Ids> {
        let fragment = fragments.by_record.get(record).filter(|_| depth <= MAX_FRAGMENT_DEPTH);
        let fragment = fragment.ok_or_else(|| self.error(format!("fragment '{record}' contains itself")))?;
        let mut arguments = self.forest[call].children.clone();
        let (expected, given) = (fragment.parameters.len(), arguments.len());
        if expected != given {
            return Err(self.error(format!("fragment '{record}' takes {expected} operands, but has {given}")));
        }
        let scope = fragment.uses_operands.then(|| self.open_scope(&mut arguments));
        let argument = |node: &Draft| {
            let name = hole(node)?;
            Some(arguments[fragment.parameters.iter().position(|&parameter| parameter == name)?])
        };
        let mut trees = Ids::new();
        for &alternative in &fragment.alternatives {
            let body = self.forest.graft(&fragments.forest, alternative, &argument);
            let Draft { name, results, predicates, .. } = self.forest[call].clone();
            let root = &mut self.forest[body];
            root.name = name;
            root.predicates.extend(fragment.is_predicate.then_some(Predicate { fragment: record, scope }));
            root.predicates.extend(predicates);
            if fragment.has_flags {
                root.flags = Some(record);
            }
            for (result, cast) in root.results.clone().zip(results) {
                self.narrow_to(result, cast);
            }
            trees.extend(self.inline_within(fragments, body, depth)?);
        }
        Ok(trees)
    }

    /// Marks copies of the arguments as the operands of a predicate.
    fn open_scope(&mut self, arguments: &mut Ids) -> Scope {
        self.scopes += 1;
        let scope = Scope(self.owner.id(), self.scopes);
        for (argument, index) in arguments.iter_mut().zip(0..) {
            *argument = self.forest.copy_tree(*argument);
            self.forest[*argument].predicate_operand.get_or_insert(PredicateOperand { scope, index });
        }
        scope
    }
}
