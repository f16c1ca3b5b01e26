//! Writes random MIR in the shape of a pattern's source.

use std::collections::BTreeMap;
use std::fmt::Write;

use gisel_mir::interpret::Random;
use gisel_mir::{FloatPredicate, IntPredicate, Opcode, Ordering, Props, Traits, Type, low_mask, sign_extend};
use gisel_prove::selection::{holds, type_named};
use gisel_rules::selection::{Formula, Root, Rule, Selection, Step, complex_pattern, opcodes_of};
use gisel_rules::target::text;
use gisel_rules::{Node, Op};
use gisel_tablegen::Record;

const HEAD: &str = "--- |
  @near = dso_local global [64 x i64] zeroinitializer, align 16
  @far = external global i64
  @own = internal thread_local(localexec) global i64 0
  define void @f() { ret void }
...
---
name: f
gisel: 1
stack:
  - { id: 0, size: 64, alignment: 16 }
body: |
  bb.0:
    ARGUMENTS
    %0:_(p0) = G_GLOBAL_VALUE @far
";

/// A rule, and the name in its source that is to be filled by the next rule of a chain.
type Use<'r> = (&'r Rule<'r>, &'r str);

pub struct Examples<'r> {
    selection: &'r Selection<'r, 'r>,
    /// For each matcher and builder.
    cases: BTreeMap<Record<'r>, Vec<&'r Rule<'r>>>,
    uses: BTreeMap<Record<'r>, Vec<Use<'r>>>,
    conditions: BTreeMap<Record<'r>, Formula>,
}

impl<'r> Examples<'r> {
    pub fn new(selection: &'r Selection<'r, 'r>) -> Self {
        let mut all =
            Examples { selection, cases: BTreeMap::new(), uses: BTreeMap::new(), conditions: BTreeMap::new() };
        for rule in &selection.rules {
            let mut uses = Vec::new();
            rule.pattern.source.any(&mut |node| {
                uses.extend(complex_pattern(node).zip(node.name));
                false
            });
            for pair in rule.steps.windows(2) {
                if let [Step::Named(name), Step::Transform(builder)] = *pair {
                    uses.push((builder, name));
                }
            }
            for (owner, name) in uses.into_iter().filter(|it| rule.root != Root::Case(it.0)) {
                all.uses.entry(owner).or_default().push((rule, name));
            }
            if let Root::Case(owner) = rule.root {
                all.cases.entry(owner).or_default().push(rule);
            }
            for &fragment in rule.found.fragments.iter().filter(|it| !text(**it, "Holds").is_empty()) {
                all.conditions.entry(fragment).or_insert_with(|| selection.fact_formula(fragment, "Holds").unwrap());
            }
        }
        all
    }

    /// A module in which `rule` may fire. A case is put inside a pattern that uses it.
    pub fn function(&self, rule: &'r Rule<'r>, random: &mut Random) -> String {
        let mut chain = vec![(rule, "")];
        while let Root::Case(owner) = chain[chain.len() - 1].0.root {
            chain.push(random.pick(&self.uses[&owner]));
        }
        let (start, size, is_pointer) = (random.below(9), random.pick(&[3, 8, 16]), random.one_in(2));
        let mut writer = Writer { all: self, random, text: HEAD.into(), count: 0, start, size, depth: 0 };
        let root = writer.source(&chain, is_pointer);
        if let Some(root) = root.filter(|_| !writer.random.one_in(8)) {
            writer.keep(root);
        }
        let jump =
            if writer.text.contains("%bb.1") { "    G_BR %bb.2\n\n  bb.1:\n    RETURN\n\n  bb.2:\n" } else { "" };
        writer.text + jump + "    RETURN\n...\n"
    }
}

#[derive(Clone, Copy)]
struct Value {
    number: usize,
    ty: Type,
}

/// The names of one rule, and the rest of its chain.
struct Scope<'s, 'r> {
    chain: &'s [Use<'r>],
    names: BTreeMap<&'r str, Value>,
}

struct Writer<'w, 'r> {
    all: &'w Examples<'r>,
    random: &'w mut Random,
    text: String,
    count: usize,
    /// A bit field, of which many constants speak.
    start: u32,
    size: u32,
    depth: u32,
}

impl<'r> Writer<'_, 'r> {
    fn define(&mut self, ty: Type, instruction: &str) -> Value {
        self.count += 1;
        _ = writeln!(self.text, "    %{}:_({ty}) = {instruction}", self.count);
        Value { number: self.count, ty }
    }

    fn apply(&mut self, ty: Type, opcode: &str, input: Value) -> Value {
        self.define(ty, &format!("{opcode} %{}", input.number))
    }

    fn keep(&mut self, value: Value) {
        let mut value = self.apply(value.ty, "G_CONSTANT_FOLD_BARRIER", value);
        if value.ty == Type::I1 {
            value = self.apply(Type::I8, "G_ZEXT", value);
        }
        _ = writeln!(self.text, "    G_STORE %{}, %0 :: (volatile store (s{}))", value.number, value.ty.bits());
    }

    fn type_of(&self, node: &Node, index: usize) -> Type {
        type_named(self.all.selection.target.types[node.types[index]].record).unwrap()
    }

    /// The source of the last rule of `chain`.
    fn source(&mut self, chain: &[Use<'r>], is_pointer: bool) -> Option<Value> {
        self.depth += 1;
        let value = self.node(
            &chain[chain.len() - 1].0.pattern.source,
            &mut Scope { chain, names: BTreeMap::new() },
            is_pointer,
        );
        self.depth -= 1;
        value
    }

    fn node(&mut self, node: &'r Node<'r>, scope: &mut Scope<'_, 'r>, is_pointer: bool) -> Option<Value> {
        let is_pointer = is_pointer && !node.types.is_empty() && self.type_of(node, 0) == Type::I64;
        let (&(_, hole), inner) = scope.chain.split_last()?;
        let value = match (node.name.and_then(|name| scope.names.get(name)), complex_pattern(node), node.op) {
            (Some(&known), ..) => known,
            _ if node.name == Some(hole) => self.source(inner, is_pointer)?,
            (_, Some(matcher), _) => {
                let cases = &self.all.cases[&matcher];
                let is_plain = self.depth > 4 || self.random.one_in(2) && cases[cases.len() - 1].found.insts.is_empty();
                let case = if is_plain { cases[cases.len() - 1] } else { self.random.pick(cases) };
                self.source(&[(case, "")], is_pointer)?
            }
            (.., Op::Node(record)) if opcodes_of(record).next().is_some() => {
                self.instruction(node, record, scope, is_pointer)?
            }
            _ => self.leaf(node, if is_pointer { Type::PTR } else { self.type_of(node, 0) }),
        };
        scope.names.extend(node.name.map(|name| (name, value)));
        Some(match (value.ty.is_pointer(), is_pointer) {
            (true, false) => self.apply(Type::I64, "G_PTRTOINT", value),
            (false, true) => self.apply(Type::PTR, "G_INTTOPTR", value),
            _ => value,
        })
    }

    fn leaf(&mut self, node: &Node<'r>, ty: Type) -> Value {
        match (node.op, node.op.record().map_or("", |record| text(record, "Kind")), self.random.below(12)) {
            (_, "undef", _) => self.define(ty, "G_IMPLICIT_DEF"),
            (_, "address", 0..3) => self.define(Type::PTR, "G_FRAME_INDEX %stack.0"),
            (_, "address", 3..6) => self.define(Type::PTR, "G_GLOBAL_VALUE @far"),
            (_, "address", _) => self.define(Type::PTR, "G_GLOBAL_VALUE @near"),
            (Op::Int(_), ..) | (_, "bits" | "any", _) | (.., 0) => {
                let number = self.number(node, ty.lane_bits());
                self.constant(ty, number)
            }
            (.., 1) if ty.is_pointer() => {
                let symbol = self.random.pick(&["G_TLS_ADDRESS @own", "G_GLOBAL_VALUE @far", "G_FRAME_INDEX %stack.0"]);
                self.define(ty, symbol)
            }
            (.., 1..5) if ty == Type::I1 => {
                let [a, b] = [(); 2].map(|()| self.unknown(Type::I32));
                self.define(ty, &format!("G_ICMP intpred(slt), %{}, %{}", a.number, b.number))
            }
            (.., 1) if ty.is_int() => {
                let (whole, amount) = (self.unknown(ty), self.constant(ty, 2));
                self.define(ty, &format!("G_LSHR %{}, %{}", whole.number, amount.number))
            }
            _ => self.unknown(ty),
        }
    }

    fn unknown(&mut self, ty: Type) -> Value {
        let any = self.define(ty, "G_IMPLICIT_DEF");
        self.apply(ty, "G_CONSTANT_FOLD_BARRIER", any)
    }

    fn constant(&mut self, ty: Type, number: i64) -> Value {
        let lane = match ty.float_format().filter(|_| ty.element().is_float()) {
            Some(format) => {
                let name = ["half", "bfloat", "float", "double", "x86_fp80", "fp128"][format as usize];
                self.define(
                    ty.element(),
                    &format!("G_FCONSTANT {name} {}.0", u8::from(number != 0 && ty.lane_bits() <= 64)),
                )
            }
            None if ty == Type::I1 => self.define(ty, &format!("G_CONSTANT i1 {}", number != 0)),
            None => self.define(ty.element(), &format!("G_CONSTANT i{} {number}", ty.lane_bits())),
        };
        let lanes = vec![format!("%{}", lane.number); ty.lanes() as usize];
        if ty.is_vector() { self.define(ty, &format!("G_BUILD_VECTOR {}", lanes.join(", "))) } else { lane }
    }

    fn all_hold(&self, node: &Node<'r>, facts: &[(&str, u64)]) -> bool {
        let mut conditions = node.predicates.iter().filter_map(|it| self.all.conditions.get(&it.fragment));
        conditions.all(|formula| holds(formula, facts))
    }

    fn number(&mut self, node: &Node<'r>, width: u32) -> i64 {
        let mut number = 0;
        for _ in 0..300 {
            let (ones, power) = (low_mask(self.size) as i64, 1i64 << self.random.below(width.min(63)));
            let field = [self.start.into(), self.size.into(), ones, !ones, ones << self.start, !(ones << self.start)];
            number = match (node.op, self.random.below(6)) {
                (Op::Int(number), _) => number,
                (_, 0 | 1) => self.random.pick(&field),
                (_, 2 | 3) => i64::from(self.random.below(12)) - 2,
                (_, 4) => {
                    (power + self.random.pick(&[0, 0, 1, -1, 4096])).wrapping_mul(self.random.pick(&[1, 1, -1, 3, 6]))
                }
                _ => self.random.integer(64) as i64 >> self.random.pick(&[0, 32, 42]),
            };
            number = sign_extend(number as u128 & low_mask(width), width) as i64;
            if self.all_hold(node, &[("imm", number as u64)]) {
                break;
            }
        }
        number
    }

    fn instruction(
        &mut self,
        node: &'r Node<'r>,
        record: Record<'r>,
        scope: &mut Scope<'_, 'r>,
        is_pointer: bool,
    ) -> Option<Value> {
        let gives_pointer = |name: &&str| matches!(*name, "G_PTR_ADD" | "G_PTRMASK" | "G_INTTOPTR");
        let fitting: Vec<&str> = opcodes_of(record).filter(|name| gives_pointer(name) == is_pointer).collect();
        let name = if fitting.is_empty() { opcodes_of(record).next()? } else { self.random.pick(&fitting) };
        let opcode = Opcode::from_name(name);
        let letter = |letters: &str, index: usize| letters.chars().nth(index).unwrap_or('T');
        let shape = opcode.map_or(("", ""), |opcode| (opcode.desc().shape.results(), opcode.desc().shape.inputs()));
        let (order, mut inputs, mut first) = (record.ints("InputOrder").unwrap(), BTreeMap::new(), None);
        for (nth, child) in node.children.iter().enumerate() {
            let index = order.get(nth).map_or(nth, |&index| index as usize);
            let named = child.op.record().and_then(|code| Some(code.name().split_once('_')?.1.to_lowercase()));
            let input = match letter(shape.1, index) {
                'b' => "%bb.1".into(),
                'c' => format!("intpred({})", named.unwrap_or(self.random.pick(&IntPredicate::ALL).name().into())),
                'd' => format!("floatpred({})", named.unwrap_or(self.random.pick(&FloatPredicate::ALL).name().into())),
                '#' if !matches!(child.op, Op::Int(_)) => self.size.to_string(),
                '#' => self.number(child, 64).to_string(),
                letter => {
                    let value = self.node(child, scope, matches!(letter, 'p' | 'P' | 'Q'))?;
                    first = first.or(Some(value.ty));
                    format!("%{}", value.number)
                }
            };
            inputs.insert(index, input);
        }
        let types = (0..node.types.len()).map(|index| match letter(shape.0, index) {
            'p' | 'P' | 'Q' => Type::PTR,
            _ => self.type_of(node, index),
        });
        let results: Vec<Value> = types.zip(self.count + 1..).map(|(ty, number)| Value { number, ty }).collect();
        self.count += results.len();
        let access = opcode.filter(|opcode| opcode.desc().shape.inputs().ends_with('m')).map(|opcode| {
            let is_store = !opcode.desc().props.contains(Props::LOADS);
            self.access(node, opcode, if is_store { first.unwrap() } else { results[0].ty })
        });
        let defs: Vec<String> = results.iter().map(|result| format!("%{}:_({})", result.number, result.ty)).collect();
        let flags = node.predicates.iter().flat_map(|it| it.fragment.strings("NeededFlags").unwrap());
        let flags: String = flags.map(|flag| flag.to_lowercase() + " ").collect();
        let (equals, inputs) =
            (if defs.is_empty() { "" } else { " = " }, inputs.into_values().collect::<Vec<_>>().join(", "));
        _ = writeln!(self.text, "    {}{equals}{flags}{name} {inputs}{}", defs.join(", "), access.unwrap_or_default());
        results.iter().skip(1).for_each(|&result| self.keep(result));
        results.first().copied()
    }

    fn access(&mut self, node: &Node<'r>, opcode: Opcode, ty: Type) -> String {
        let (loads, stores) = (opcode.desc().props.contains(Props::LOADS), opcode.desc().props.contains(Props::STORES));
        let mut text = String::new();
        for _ in 0..300 {
            let is_narrow = opcode.is(Traits::TRANSFERS_VALUE) && ty.is_int() && self.random.one_in(2);
            let size = if is_narrow { self.random.pick(&[8, 16, 32]).min(ty.bits()) } else { ty.bits() };
            let strong =
                self.random.pick(&[Ordering::SeqCst, if loads { Ordering::Acquire } else { Ordering::Release }]);
            let ordering = if loads && stores || self.random.one_in(8) { strong } else { Ordering::NotAtomic };
            let is_streaming = self.random.one_in(8);
            let words = [
                (is_streaming, "non-temporal"),
                (loads, "load"),
                (stores, "store"),
                (ordering != Ordering::NotAtomic, ordering.name()),
            ];
            let words: Vec<&str> = words.iter().filter(|word| word.0).map(|word| word.1).collect();
            let align = u64::from(size / 8).next_power_of_two();
            text = format!(" :: ({} (s{size}), align {align})", words.join(" "));
            let sizes = [("size", size.into()), ("value_size", ty.bits().into()), ("align", align)];
            if self.all_hold(
                node,
                &[&sizes[..], &[("ordering", ordering as u64), ("is_streaming", is_streaming.into())]].concat(),
            ) {
                break;
            }
        }
        text
    }
}
