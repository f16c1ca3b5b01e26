//! Runs the source of a pattern on variables.

use gisel_mir::op::*;
use gisel_mir::{Flags, FloatPredicate, IntPredicate, Opcode, Ordering, Props, Traits, Type};
use gisel_rules::selection::{ACCESS_FACTS, complex_pattern, opcodes_of};
use gisel_rules::target::text;
use gisel_rules::{Node, Op};
use gisel_tablegen::Record;

use super::claim::{Access, Choice, Claim, Encoded, Operand, Text, Value, uncheckable};
use crate::term::Bits;

impl<'g, 'r> Claim<'g, 'r> {
    /// Gives the results of the root.
    pub(super) fn run_source(&mut self) -> Encoded<Vec<Value<'g>>> {
        let results = self.node(&self.rule.pattern.source, None)?;
        results.iter().map(|result| self.register(result)).collect()
    }

    pub(super) fn register(&self, operand: &Operand<'g>) -> Encoded<Value<'g>> {
        match operand {
            Operand::Register(value) => Ok(value.clone()),
            &Operand::Number(number) => Ok(self.value(Type::I64, number.into(), Text::with_number("", number))),
            _ => uncheckable("it takes an address or a block for a register".into()),
        }
    }

    /// `user` is the opcode that reads the node.
    fn node(&mut self, node: &'r Node<'r>, user: Option<&str>) -> Encoded<Vec<Operand<'g>>> {
        if let Some(known) = node.name.and_then(|name| self.named(name).ok()) {
            return Ok(vec![known]);
        }
        let earlier_accesses = self.accesses.len();
        let mut results = match node.op {
            Op::Node(record) if opcodes_of(record).next().is_some() => self.instruction(node, record)?,
            _ => {
                let leaf = self.leaf(node, user)?;
                for fragment in node.predicates.iter().map(|it| it.fragment).filter(|&it| !text(it, "Holds").is_empty())
                {
                    let holds =
                        self.run_formula(&self.selection.fact_formula(fragment, "Holds")?, &[("imm", leaf.clone())])?;
                    self.assumptions.push(self.number(&holds[0])?);
                }
                vec![leaf]
            }
        };
        if let Some(Operand::Register(value)) = results.first_mut() {
            (value.is_root, value.is_absorbed) = (user.is_none(), self.accesses.len() > earlier_accesses);
        }
        self.names.extend(node.name.map(str::to_owned).zip(results.first().cloned()));
        Ok(results)
    }

    fn leaf(&mut self, node: &'r Node<'r>, user: Option<&str>) -> Encoded<Operand<'g>> {
        let (graph, ty, name) = (self.graph, self.type_of(node.types[0])?, node.name.unwrap_or("_"));
        if let Some(complex) = complex_pattern(node) {
            return self.matched_by(complex, ty, name).map(Operand::Register);
        }
        let splat = |lane| self.splat(ty, lane);
        let value = match (node.op, node.op.record().map_or("", |record| text(record, "Kind"))) {
            (Op::Int(number), _) => splat(graph.constant(ty.lane_bits(), number as u128)),
            (Op::Leaf(code), _) if code.is_a("CondCode") => {
                return predicate_named(code).map(|it| Operand::Number(graph.constant(64, it)));
            }
            (Op::Node(record), _) if record.is_a("OperandNode") => return self.literal(record, user, name),
            (Op::Node(_), "bits") => splat(graph.variable(ty.lane_bits().min(64)).sext(ty.lane_bits())),
            (Op::Node(_), "address") => {
                let address = self.unknown(ty, name);
                self.assumptions.push(address.is_address);
                address
            }
            (Op::Node(_), "undef") => {
                let bits = self.unknown_lanes(ty);
                self.choices.extend(bits.0.iter().map(|&variable| Choice { variable, ordinal: 0 }));
                self.value(ty, bits, Text::of(format!("{ty} undef")))
            }
            _ => self.unknown(ty, name),
        };
        Ok(Operand::Register(value))
    }

    fn literal(&mut self, record: Record, user: Option<&str>, name: &str) -> Encoded<Operand<'g>> {
        let number = match record.name() {
            "bb" => return Ok(Operand::Block),
            "cond" => self.graph.variable(4).zext(64),
            "timm" => self.graph.variable(64),
            other => return uncheckable(format!("it matches a {other}")),
        };
        if record.name() == "cond" && user == Some("G_ICMP") {
            self.assumptions.push(!number.is_at_least(IntPredicate::ALL.len() as u32));
        }
        self.shown.push((format!("${name}"), number.into()));
        Ok(Operand::Number(number))
    }

    fn instruction(&mut self, node: &'r Node<'r>, record: Record<'r>) -> Encoded<Vec<Operand<'g>>> {
        if record.is_a("IntrinsicNode") {
            return uncheckable(format!("{} has no meaning", record.string("IntrinsicName")?));
        }
        let name = self.variants.pick(&opcodes_of(record).collect::<Vec<_>>());
        let order = record.ints("InputOrder")?;
        let mut inputs = Vec::new();
        for (nth, child) in node.children.iter().enumerate() {
            inputs.push((order.get(nth).map_or(nth, |&it| it as usize), self.node(child, Some(name))?.remove(0)));
        }
        inputs.sort_by_key(|input| input.0);
        let inputs: Vec<Operand> = inputs.into_iter().map(|input| input.1).collect();
        let types = node.types.iter().map(|&ty| self.type_of(ty)).collect::<Encoded<Vec<_>>>()?;
        let mut flags = Flags::empty();
        for flag in node.predicates.iter().flat_map(|it| it.fragment.strings("NeededFlags")).flatten() {
            flags |= Flags::from_name(flag).ok_or_else(|| record.error(format!("there is no flag {flag}")))?;
        }
        let mut results = match Opcode::from_name(name) {
            None => self.own_generic(name, &types, &inputs)?,
            Some(opcode) => {
                let values = inputs.iter().filter(|input| !matches!(input, Operand::Block));
                let values = values.map(|input| self.register(input)).collect::<Encoded<Vec<_>>>()?;
                match opcode.desc().props.intersects(Props::LOADS | Props::STORES) {
                    true => self.access(node, opcode, &types, &values)?,
                    false => self.generic(opcode, flags, &types, &values)?,
                }
            }
        };
        let line = self.source.lines.len();
        let names: Vec<String> = (0..types.len()).map(|index| format!("%{}", 2 * line + index)).collect();
        results.iter_mut().zip(&names).for_each(|(result, name)| result.text = Text::of(name));
        let defs: Vec<String> = names.iter().zip(&types).map(|(name, ty)| format!("{name}:_({ty})")).collect();
        self.source.lines.push(Text::instruction(&defs, name, &inputs));
        Ok(results.into_iter().map(Operand::Register).collect())
    }

    /// The facts of a new access, of which the node's fragments hold.
    fn access_facts(&mut self, node: &Node<'r>, opcode: Opcode, size: u32, ty: Type) -> Encoded<Vec<Bits<'g>>> {
        let (graph, props) = (self.graph, opcode.desc().props);
        let (loads, stores) = (props.contains(Props::LOADS), props.contains(Props::STORES));
        let number = |value: u32| graph.constant(64, value.into());
        let (align, ordering) = (number(1) << graph.variable(6).zext(64), graph.variable(3).zext(64));
        self.assumptions.push(!graph.constant(64, 1 << 32).below(align));
        let is_possible = |ordering: &&Ordering| match ordering {
            Ordering::NotAtomic | Ordering::Unordered => loads != stores,
            Ordering::Monotonic | Ordering::SeqCst => true,
            _ => (loads || !ordering.acquires()) && (stores || !ordering.releases()),
        };
        let possible = Ordering::ALL.iter().filter(is_possible);
        self.assumptions.push(graph.any(possible.map(|&it| ordering.equals(number(it as u32)))));
        // The legalizer makes a call of an atomic access that is not aligned.
        self.assumptions.push(ordering.is_zero() | !align.below(number(size / 8)));
        let facts = vec![
            number(size),
            number(ty.bits()),
            align,
            ordering,
            graph.variable(1),
            graph.variable(1),
            graph.truth(loads && stores),
        ];
        self.shown.extend(
            ACCESS_FACTS.iter().zip(&facts).skip(2).take(4).map(|(fact, &bits)| (fact.0.to_owned(), bits.into())),
        );
        for fragment in node.predicates.iter().map(|predicate| predicate.fragment) {
            let holds = self.ask_about_access(fragment, "Holds", &facts)?;
            self.assumptions.push(holds);
        }
        Ok(facts)
    }

    pub(super) fn ask_about_access(&mut self, record: Record, field: &str, facts: &[Bits<'g>]) -> Encoded<Bits<'g>> {
        let inputs: Vec<_> =
            ACCESS_FACTS.iter().zip(facts).map(|(fact, &bits)| (fact.0, Operand::Number(bits))).collect();
        let answer = self.run_formula(&self.selection.fact_formula(record, field)?, &inputs)?;
        self.number(&answer[0])
    }

    fn access(
        &mut self,
        node: &Node<'r>,
        opcode: Opcode,
        types: &[Type],
        inputs: &[Value<'g>],
    ) -> Encoded<Vec<Value<'g>>> {
        let is_indexed = matches!(opcode, G_INDEXED_LOAD | G_INDEXED_SEXTLOAD | G_INDEXED_ZEXTLOAD | G_INDEXED_STORE);
        let plain = opcode.desc().base.filter(|_| is_indexed).unwrap_or(opcode);
        let (ty, rest) = if plain == G_STORE { (inputs[0].ty, &inputs[1..]) } else { (types[0], inputs) };
        let narrower = [8, 16, 32, 64]
            .into_iter()
            .filter(|&size| size < ty.bits() && ty.is_int() && opcode.is(Traits::TRANSFERS_VALUE));
        let sizes: Vec<u32> = narrower.chain((!opcode.is(Traits::WIDENS)).then_some(ty.bits())).collect();
        if sizes.is_empty() || !ty.bits().is_multiple_of(8) {
            return uncheckable(format!("no access gives an {ty}"));
        }
        let size = self.variants.pick(&sizes);
        let facts = self.access_facts(node, opcode, size, ty)?;

        let mut address = rest[0].bits.scalar();
        self.assumptions.push(!rest[0].poison[0]);
        let updated = is_indexed.then(|| address + rest[1].bits.scalar());
        if let Some(updated) = updated {
            address = rest[2].bits.scalar().is_zero().select(address, updated);
        }
        let loaded = if size == ty.bits() { self.unknown_lanes(ty) } else { self.graph.variable(size).into() };
        let old = self.value(if size == ty.bits() { ty } else { Type::int(size) }, loaded.clone(), Text::default());
        let (mut results, stored) = match plain {
            G_STORE => {
                (Vec::new(), Some(Value { bits: inputs[0].bits.slice(0, size), ty: old.ty, ..inputs[0].clone() }))
            }
            G_LOAD if size == ty.bits() => (vec![old], None),
            G_LOAD => (self.generic(G_ANYEXT, Flags::empty(), &[ty], &[old])?, None),
            G_ZEXTLOAD => (self.generic(G_ZEXT, Flags::empty(), &[ty], &[old])?, None),
            G_SEXTLOAD => (self.generic(G_SEXT, Flags::empty(), &[ty], &[old])?, None),
            _ => (vec![old.clone()], Some(self.updated_memory(opcode, old, &inputs[1..])?)),
        };
        results.extend(updated.map(|pointer| self.value(Type::I64, pointer.into(), Text::default())));
        let is_plain = facts[3].is_zero() & !facts[4];
        let loaded = (plain != G_STORE).then_some(loaded);
        self.shown.extend(loaded.clone().map(|bits| ("memory".to_owned(), bits)));
        self.accesses.push(Access { address, facts, is_plain, loaded, stored });
        Ok(results)
    }

    fn updated_memory(&mut self, opcode: Opcode, old: Value<'g>, inputs: &[Value<'g>]) -> Encoded<Value<'g>> {
        let (was, given) = (old.bits.scalar(), inputs[0].bits.scalar());
        let bits = match (opcode, opcode.desc().base) {
            (G_ATOMICRMW_XCHG, _) => given,
            (G_ATOMICRMW_NAND, _) => !(was & given),
            (G_ATOMIC_CMPXCHG, _) => was.equals(given).select(inputs[1].bits.scalar(), was),
            (_, Some(base)) => {
                return Ok(self.generic(base, Flags::empty(), &[old.ty], &[old.clone(), inputs[0].clone()])?.remove(0));
            }
            _ => return uncheckable(format!("{} has no meaning", opcode.desc().name)),
        };
        Ok(Value { bits: bits.into(), ..old })
    }
}

fn predicate_named(code: Record) -> Encoded<u128> {
    let name = code.name().to_lowercase();
    let index = match name.split_once('_') {
        Some(("icmp", name)) => IntPredicate::ALL.iter().position(|predicate| predicate.name() == name),
        Some(("fcmp", name)) => FloatPredicate::ALL.iter().position(|predicate| predicate.name() == name),
        _ => None,
    };
    index.map_or_else(|| uncheckable(format!("{code} is no predicate")), |index| Ok(index as u128))
}
