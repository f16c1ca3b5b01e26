//! From a rule's trees to its instructions and values. Numbers and conditions wait until the types are known.

use std::collections::HashMap;
use std::path::Path;

use gisel_tablegen::Record;

use super::numbers::Scope;
use super::syntax::{Head, Node, Outcome, RuleText};
use super::typing::Typing;
use crate::combine::{
    BuiltInst, Condition, Hint, MatchedInst, Rule, Signature, Slot, Source, TypeId, TypeKind, Value, ValueId,
};

/// The arguments of an instruction, sorted by what they are.
struct Parts<'a> {
    signature: Signature,
    /// Empty for a nested instruction.
    results: Vec<&'a Node>,
    inputs: Vec<&'a Node>,
    flags: Vec<&'a Node>,
    ty: Option<&'a Node>,
}

impl<'a> Parts<'a> {
    fn of(node: &'a Node) -> Outcome<Parts<'a>> {
        let signature = Signature::of(node.word()).ok_or_else(|| format!("rules cannot use {}", node.word()))?;
        let mut parts = Parts { signature, results: Vec::new(), inputs: Vec::new(), flags: Vec::new(), ty: None };
        for arg in &node.args {
            if arg.flags().is_some() || arg.word() == "keep" {
                parts.flags.push(arg);
            } else if arg.name.is_none() && matches!(split_type(arg), (true, None)) {
                parts.ty = Some(arg);
            } else {
                parts.inputs.push(arg);
            }
        }
        if parts.inputs.len() == signature.results.len() + signature.inputs.len() {
            parts.results = parts.inputs.drain(..signature.results.len()).collect();
        }
        if parts.inputs.len() != signature.inputs.len() {
            return Err(format!("{} takes {} input(s), in {node}", node.word(), signature.inputs.len()));
        }
        Ok(parts)
    }
}

/// Each name that a list of instructions defines, with its instruction.
fn definitions(nodes: &[Node]) -> Outcome<HashMap<&str, &Node>> {
    let mut found = HashMap::new();
    for node in nodes.iter().filter(|node| node.word() != "when") {
        let results = if node.word() == "use" { Vec::new() } else { Parts::of(node)?.results };
        for name in results.into_iter().chain([node]).filter_map(|named| named.name.as_deref()) {
            if found.insert(name, node).is_some() {
                return Err(format!("${name} is defined twice"));
            }
        }
    }
    Ok(found)
}

#[derive(Default)]
struct Reader<'a> {
    rule: Rule,
    typing: Typing,
    /// The values of the pattern.
    names: HashMap<&'a str, ValueId>,
    /// The results of new instructions. A root's name is in both maps.
    built_names: HashMap<&'a str, ValueId>,
    /// Side-by-side instructions that have not been reached yet.
    pending: HashMap<&'a str, &'a Node>,
    /// Types written out, which take effect once the pattern's own are known.
    annotations: Vec<(ValueId, &'a Node)>,
    /// Operands that are written as numbers or predicates.
    required: Vec<(ValueId, &'a Node)>,
    /// Conditions that are written inside the pattern, with their text.
    implied: Vec<(Condition, String)>,
    computed: Vec<(ValueId, &'a Node)>,
    grants: Vec<(usize, &'a Node)>,
    /// The type of each new shift's amount, and of its value.
    amounts: Vec<(TypeId, TypeId)>,
}

pub fn read(record: Record, text: &RuleText) -> Outcome<Rule> {
    let position = record.positions().last().copied().unwrap_or(record.position());
    let mut reader = Reader::default();
    reader.rule.name = record.name().to_owned();
    (reader.rule.file, reader.rule.line) = (position.file.to_owned(), position.line);
    reader.rule.group = Path::new(position.file).file_stem().unwrap_or_default().to_string_lossy().into_owned();

    reader.pending = definitions(&text.matches)?;
    let root = reader.pending.get(text.root.as_str()).filter(|node| node.is_instruction());
    reader.match_inst(root.ok_or_else(|| format!("no instruction defines the root, ${}", text.root))?)?;
    if let Some(name) = reader.pending.keys().min() {
        return Err(format!("the root does not depend on ${name}"));
    }
    let (given, matched) = (reader.typing.clone(), reader.rule.values.len());
    reader.pending = definitions(&text.applies)?;
    reader.build_results(&text.root)?;
    reader.finish_types(&given, matched)?;
    reader.finish_numbers(text)
}

impl<'a> Reader<'a> {
    fn new_value(&mut self, name: Option<&str>, ty: Option<TypeId>, source: Source) -> ValueId {
        let name = name.map_or_else(|| self.rule.values.len().to_string(), str::to_owned);
        self.rule.values.push(Value { name, ty, source });
        self.rule.values.len() - 1
    }

    fn name_of(&self, value: ValueId) -> String {
        format!("${}", self.rule.values[value].name)
    }

    fn give_type(&mut self, value: ValueId, ty: Option<TypeId>) -> Outcome<ValueId> {
        match (self.rule.values[value].ty, ty) {
            (Some(own), Some(ty)) => self.typing.unify(own, ty)?,
            (None, None) => {}
            _ => return Err(format!("${} is the wrong kind of operand here", self.rule.values[value].name)),
        }
        Ok(value)
    }

    /// Makes the results of an instruction, and gives them with their names.
    fn results(
        &mut self,
        node: &'a Node,
        parts: &Parts<'a>,
        types: &[Option<TypeId>],
        source: Source,
    ) -> (Vec<ValueId>, Vec<(&'a str, ValueId)>) {
        self.pending.retain(|_, other| !std::ptr::eq(*other, node));
        let (mut values, mut names) = (Vec::new(), Vec::new());
        for (index, &ty) in types[..parts.signature.results.len()].iter().enumerate() {
            let written = parts.results.get(index).copied();
            let own = [written, (index == 0).then_some(node)].map(|named| named?.name.as_deref());
            let value = self.new_value(own[0].or(own[1]), ty, source.clone());
            names.extend(own.into_iter().flatten().map(|name| (name, value)));
            self.annotations.extend(written.filter(|node| node.head != Head::Unset).map(|node| (value, node)));
            values.push(value);
        }
        self.annotations.extend(parts.ty.map(|ty| (values[0], ty)));
        (values, names)
    }

    fn match_inst(&mut self, node: &'a Node) -> Outcome<ValueId> {
        let (parts, id) = (Parts::of(node)?, self.rule.pattern.len());
        let types = self.typing.instantiate(parts.signature);
        let (results, names) = self.results(node, &parts, &types, Source::Matched(id));
        for (name, value) in names {
            if self.names.insert(name, value).is_some() {
                return Err(format!("${name} is used before the instruction that defines it"));
            }
        }
        for flag in &parts.flags {
            let flags = flag.flags().ok_or("'keep' belongs in the result")?;
            self.implied.push((Condition::HasFlags(id, flags), format!("(has {flag}, {})", self.name_of(results[0]))));
        }
        let (first, input_types) = (results[0], &types[results.len()..]);
        self.rule.pattern.push(MatchedInst { opcode: node.word().to_owned(), results, inputs: Vec::new() });
        for ((input, &slot), &ty) in parts.inputs.iter().zip(parts.signature.inputs).zip(input_types) {
            let value = self.match_operand(input, slot, ty)?;
            if matches!(self.rule.values[value].source, Source::Matched(user) if user == id || user == 0) {
                return Err(format!("${} depends on itself", self.rule.values[value].name));
            }
            self.give_type(value, ty)?;
            self.rule.pattern[id].inputs.push(value);
        }
        Ok(first)
    }

    fn match_operand(&mut self, node: &'a Node, slot: Slot, ty: Option<TypeId>) -> Outcome<ValueId> {
        if node.is_instruction() {
            return self.match_inst(node);
        }
        if node.word() == "one_use" {
            let [inner] = node.exactly()?;
            let value = self.match_operand(inner, slot, ty)?;
            self.implied.push((Condition::Hint(Hint::OneUse(value)), format!("(one_use {})", self.name_of(value))));
            return Ok(value);
        }
        let name = node.name.as_deref();
        if let Some(&definition) = name.and_then(|name| self.pending.get(name)) {
            self.match_inst(definition)?;
        }
        let (is_typed, number) = split_type(node);
        let source = match slot {
            Slot::Immediate => Source::Immediate,
            Slot::IntPredicate => Source::IntPredicate,
            Slot::FloatPredicate => Source::FloatPredicate,
            _ if node.word() == "undef" => Source::Undef,
            _ if node.word() == "const" || number.is_some() => Source::Constant,
            _ => Source::Input,
        };
        let value = match name.and_then(|name| self.names.get(name)) {
            Some(&value) if source == Source::Input || source == self.rule.values[value].source => value,
            Some(_) => return Err(format!("{node} was something else where it first occurred")),
            None => self.new_value(name, ty, source),
        };
        self.names.extend(name.map(|name| (name, value)));
        self.annotations.extend(is_typed.then_some((value, node)));
        self.required.extend(number.map(|number| (value, number)));
        Ok(value)
    }

    fn build_results(&mut self, root: &str) -> Outcome<()> {
        let old = self.rule.pattern[0].results.clone();
        let names: Vec<String> = old.iter().map(|&value| self.rule.values[value].name.clone()).collect();
        let whole = self.pending.get(root).copied().filter(|node| node.name.as_deref() == Some(root));
        let mut new = Vec::new();
        match whole {
            Some(node) if node.word() == "use" && node.args.len() == old.len() => {
                self.pending.remove(root);
                for (arg, &value) in node.args.iter().zip(&old) {
                    new.push(self.build_operand(arg, self.rule.values[value].ty)?);
                }
            }
            Some(node) if node.is_instruction() && Parts::of(node)?.results.is_empty() => {
                new = self.build_inst(node)?
            }
            _ => {
                for name in &names {
                    new.push(self.built_value(name)?.ok_or_else(|| format!("nothing replaces ${name}"))?);
                }
            }
        }
        if new.len() != old.len() {
            return Err(format!("the root has {} result(s), and its replacement {}", old.len(), new.len()));
        }
        if let Some(name) = self.pending.keys().min() {
            return Err(format!("${name} is defined and never used"));
        }
        for (&new, &old) in new.iter().zip(&old) {
            self.give_type(new, self.rule.values[old].ty)?;
        }
        self.rule.results = new;
        Ok(())
    }

    /// What the result calls `name`, built first if need be.
    fn built_value(&mut self, name: &str) -> Outcome<Option<ValueId>> {
        match self.pending.remove_entry(name) {
            Some((name, node)) if node.word() == "use" => {
                let [operand] = node.exactly()?;
                let ty = self.typing.fresh(TypeKind::Any, None);
                let value = self.build_operand(operand, Some(ty))?;
                self.built_names.insert(name, value);
            }
            Some((_, node)) => drop(self.build_inst(node)?),
            None => {}
        }
        Ok(self.built_names.get(name).copied())
    }

    fn build_inst(&mut self, node: &'a Node) -> Outcome<Vec<ValueId>> {
        let parts = Parts::of(node)?;
        self.pending.retain(|_, other| !std::ptr::eq(*other, node));
        let types = self.typing.instantiate(parts.signature);
        let mut inputs = Vec::new();
        let input_types = &types[parts.signature.results.len()..];
        for ((input, &slot), &ty) in parts.inputs.iter().zip(parts.signature.inputs).zip(input_types) {
            let value = self.build_operand(input, ty)?;
            inputs.push(self.give_type(value, ty)?);
            self.amounts.extend(ty.zip(types[0]).filter(|_| slot == Slot::Amount));
        }
        let id = self.rule.built.len();
        let (results, names) = self.results(node, &parts, &types, Source::Built(id));
        self.built_names.extend(names);
        self.grants.extend(parts.flags.iter().map(|&flag| (id, flag)));
        let opcode = node.word().to_owned();
        self.rule.built.push(BuiltInst { opcode, results: results.clone(), inputs, flags: Vec::new() });
        Ok(results)
    }

    fn build_operand(&mut self, node: &'a Node, ty: Option<TypeId>) -> Outcome<ValueId> {
        if node.is_instruction() {
            return Ok(self.build_inst(node)?[0]);
        }
        let (is_typed, number) = split_type(node);
        let value = match (number.or(ty.is_none().then_some(node)), node.name.as_deref()) {
            (Some(number), _) => {
                // The source is a placeholder until `finish_numbers`.
                let value = self.new_value(None, ty, Source::Undef);
                self.computed.push((value, number));
                value
            }
            _ if node.word() == "undef" => self.new_value(None, ty, Source::Undef),
            (_, Some(name)) => match self.built_value(name)? {
                Some(value) => value,
                None => match self.names.get(name) {
                    Some(value) if self.rule.pattern[0].results.contains(value) => {
                        return Err(format!("the result reads ${name}, which it replaces"));
                    }
                    Some(&value) => value,
                    None => return Err(format!("${name} is not defined")),
                },
            },
            _ => return Err(format!("{node} is not an operand")),
        };
        self.annotations.extend(is_typed.then_some((value, node)));
        Ok(value)
    }

    fn finish_types(&mut self, given: &Typing, matched: usize) -> Outcome<()> {
        for (value, node) in std::mem::take(&mut self.annotations) {
            let ty = match (node.int_type(), node.args.first()) {
                (Some(width), _) => Some(self.typing.fresh(TypeKind::Int, Some(width))),
                (_, Some(of)) if node.word() == "type_of" => {
                    self.rule.values[Scope { rule: &self.rule, names: &self.names }.value(of)?].ty
                }
                _ => return Err(format!("{node} is not a type")),
            };
            self.give_type(value, ty)?;
        }
        for &(amount, shifted) in &self.amounts {
            if !self.typing.is_determined(amount, &self.rule.values[..matched]) {
                self.typing.unify(amount, shifted)?;
            }
        }
        self.typing.finish(given, &mut self.rule, matched)
    }

    fn finish_numbers(mut self, text: &RuleText) -> Outcome<Rule> {
        let scope = Scope { rule: &self.rule, names: &self.names };
        let mut conditions = Vec::new();
        for &(value, node) in &self.required {
            conditions.push((scope.equals(value, node)?, format!("(eq {}, {node})", self.name_of(value))));
        }
        conditions.append(&mut self.implied);
        for node in text.matches.iter().filter(|node| node.word() == "when").flat_map(|when| &when.args) {
            conditions.push((scope.condition(node)?, node.to_string()));
        }
        let sources = self.computed.iter().map(|&(value, node)| Ok((value, scope.computed(value, node)?)));
        let sources: Vec<_> = sources.collect::<Outcome<_>>()?;
        let grants = self.grants.iter().map(|&(inst, node)| Ok((inst, scope.grant(node)?)));
        let grants: Vec<_> = grants.collect::<Outcome<_>>()?;
        sources.into_iter().for_each(|(value, source)| self.rule.values[value].source = source);
        grants.into_iter().for_each(|(inst, grant)| self.rule.built[inst].flags.push(grant));
        (self.rule.conditions, self.rule.condition_texts) = conditions.into_iter().unzip();
        Ok(self.rule)
    }
}

/// Whether an operand states its type, as `i32:$x` and `(i32 0)` do, and the number or predicate that it is.
fn split_type(node: &Node) -> (bool, Option<&Node>) {
    match node.word() {
        "type_of" => (true, node.args.get(1)),
        "const" | "undef" => (false, None),
        _ if node.int_type().is_some() => (true, node.args.first()),
        _ => (false, (node.head != Head::Unset).then_some(node)),
    }
}
