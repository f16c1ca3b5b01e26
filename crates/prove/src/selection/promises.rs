//! Formulas of patterns, and the promises of matchers and builders: assumed at each use, and required of each case.

use gisel_mir::Type;
use gisel_rules::formula::{CompareOp, Gate, Input, Primitive, Wire};
use gisel_rules::meaning::Slot;
use gisel_rules::selection::{Formula, Root, parts_of};
use gisel_rules::target::flag;
use gisel_tablegen::Record;

use super::claim::{Claim, Encoded, Obstacle, Operand, Text, Value, WideBits, uncheckable};
use super::wide::Wires;
use crate::term::Bits;

impl<'g, 'r> Claim<'g, 'r> {
    /// The roots of `formula`, which sees `inputs` and the names of the source.
    pub(super) fn run_formula(
        &mut self,
        formula: &Formula,
        inputs: &[(&str, Operand<'g>)],
    ) -> Encoded<Vec<Operand<'g>>> {
        let (circuit, never) = (&formula.circuit, self.graph.truth(false));
        let mut registers: Vec<(Wire, Operand<'g>)> = Vec::new();
        let find =
            |registers: &[(Wire, Operand<'g>)], wire| registers.iter().find(|it| it.0 == wire).map(|it| it.1.clone());
        let wires = Wires::run(circuit, &formula.roots, never, |wire, wires| {
            let operand = match circuit.gate(wire) {
                Gate::Input(Input::Number(name) | Input::Register(name)) => inputs
                    .iter()
                    .find(|input| input.0 == name)
                    .map_or_else(|| self.take_named(name), |input| Ok(input.1.clone()))?,
                Gate::Primitive(primitive) => {
                    let args = circuit.args(wire).iter();
                    let args =
                        args.map(|&arg| find(&registers, arg).unwrap_or_else(|| Operand::Number(wires.scalar(arg))));
                    self.primitive(primitive, &args.collect::<Vec<_>>())?
                }
                _ => return uncheckable("a pattern's formula reads what only a meaning can".into()),
            };
            if !circuit.is_register(wire) {
                return Ok(self.number(&operand)?.into());
            }
            registers.push((wire, operand));
            Ok(never.into())
        })?;
        Ok(formula
            .roots
            .iter()
            .map(|&root| find(&registers, root).unwrap_or_else(|| Operand::Number(wires.scalar(root))))
            .collect())
    }

    fn primitive(&mut self, primitive: &Primitive, args: &[Operand<'g>]) -> Encoded<Operand<'g>> {
        let graph = self.graph;
        let constant =
            |ty: Type| Ok(Operand::Register(self.splat(ty, self.number(&args[args.len() - 1])?.sext(ty.lane_bits()))));
        let register = match (primitive, args.first()) {
            (Primitive::None, _) => return Ok(Operand::Register(self.no_register())),
            (&Primitive::Integer(bits), _) => return constant(Type::int(bits)),
            (_, Some(Operand::Register(register))) => register,
            _ => return uncheckable("it takes a number for a register".into()),
        };
        let (ty, whole) = (register.ty, || self.read(register, 64).scalar());
        Ok(match primitive {
            Primitive::IsNone => Operand::Number(register.is_none),
            Primitive::IsAddress => Operand::Number(register.is_address),
            Primitive::Offset => Operand::Number(register.offset),
            Primitive::Anchor => {
                let (bits, offset) = ((whole() - register.offset).into(), graph.constant(64, 0));
                let anchor = self.value(Type::I64, bits, Text::of("anchor"));
                Operand::Register(Value {
                    is_none: register.is_none,
                    is_address: register.is_address,
                    offset,
                    ..anchor
                })
            }
            Primitive::Named => {
                let (address, offset) = (whole(), self.number(&args[1])?.zext(32).sext(64));
                Operand::Either(
                    register.is_address.select(address - register.offset + offset, address),
                    !register.is_address,
                )
            }
            Primitive::Build(name) => return self.build_by(name, &register.clone()),
            _ if register.is_part => return uncheckable("it asks for the type of a matcher's part".into()),
            Primitive::LaneBits => Operand::Number(graph.constant(64, ty.lane_bits().into())),
            Primitive::Vector => return constant(ty.with_lanes(ty.bits().max(128) / ty.lane_bits())),
            _ => return constant(ty),
        })
    }

    pub(super) fn no_register(&self) -> Value<'g> {
        let zero = self.value(Type::I64, self.graph.constant(64, 0).into(), Text::of("$noreg"));
        Value { is_none: self.graph.truth(true), ..zero }
    }

    /// `root` of the `Promise` or the `Bounds`. `inputs` are the parts and then the value.
    fn run_promise(&self, formula: &Formula, root: Wire, inputs: &[WideBits<'g>]) -> Encoded<WideBits<'g>> {
        let wires = Wires::run(&formula.circuit, &[root], self.graph.truth(false), |wire, _| {
            match *formula.circuit.gate(wire) {
                Gate::Input(Input::Operand(index)) if index < inputs.len() => Ok::<_, Obstacle>(inputs[index].clone()),
                Gate::Input(Input::Flag(flag)) => Ok(self.flags[flag].into()),
                _ => uncheckable("a promise speaks only of its parts, its value and the flags".into()),
            }
        })?;
        Ok(wires.get(root).clone())
    }

    fn promise(&self, owner: Record, field: &str, inputs: &[WideBits<'g>]) -> Encoded<Bits<'g>> {
        let formula = self.selection.promise_formula(owner, field)?;
        Ok(self.run_promise(&formula, formula.roots[0], inputs)?.scalar())
    }

    /// Any value that a complex pattern matches. Its parts get names.
    pub(super) fn matched_by(&mut self, matcher: Record<'r>, ty: Type, name: &str) -> Encoded<Value<'g>> {
        if !matcher.is_a("Matcher") {
            return uncheckable(format!("{} is written in Rust", matcher.string("SelectFunc")?));
        }
        let mut inputs = Vec::new();
        for part in parts_of(matcher)? {
            let name = format!("{name}.{}", part.name);
            let operand = if let Slot::Register { bits, .. } = part.slot {
                let is_none = self.graph.variable(1) & self.graph.truth(flag(matcher, "AllowsAbsent"));
                let register = Value { is_none, is_part: true, ..self.unknown(Type::int(bits), &name) };
                self.assumptions.push(!register.is_none | register.bits.scalar().is_zero() & !register.is_address);
                inputs.push(register.bits.clone());
                Operand::Register(register)
            } else {
                let (number, is_register) = (self.graph.variable(64), self.graph.variable(1));
                let operand = if part.slot == Slot::Number {
                    Operand::Number(number)
                } else {
                    Operand::Either(number, is_register)
                };
                inputs.push(self.read_slot(&operand, part.slot)?);
                self.shown.push((format!("${name}"), number.into()));
                operand
            };
            self.names.push((name, operand));
        }
        self.assumptions.push(self.promise(matcher, "Bounds", &inputs)?);

        // Most promises are `value == ...`, and a definition is easier for the solver than an equation.
        let formula = self.selection.promise_formula(matcher, "Promise")?;
        let (circuit, root, value) = (&formula.circuit, formula.roots[0], Gate::Input(Input::Operand(inputs.len())));
        let mut whole = self.unknown(ty, name);
        if let (Gate::Compare(CompareOp::Equal), &[first, second]) = (circuit.gate(root), circuit.args(root))
            && *circuit.gate(first) == value
            && circuit.cone(&[second]).iter().all(|&wire| *circuit.gate(wire) != value)
        {
            whole.bits = self.run_promise(&formula, second, &inputs)?;
            self.shown.pop();
            self.shown.push((format!("%{name}"), whole.bits.clone()));
        } else {
            inputs.push(whole.bits.clone());
            self.assumptions.push(self.run_promise(&formula, root, &inputs)?.scalar());
        }
        Ok(whole)
    }

    fn build_by(&mut self, name: &str, subject: &Value<'g>) -> Encoded<Operand<'g>> {
        let builder = self.selection.target.records.def(name).expect("a formula calls only builders that exist");
        if super::claim::type_named(builder.def("Subject")?)? != subject.ty || subject.is_part {
            return uncheckable(format!("{builder} is given another type than its own"));
        }
        let may_not_end = matches!(self.rule.root, Root::Case(owner) if subject.is_root && builder >= owner);
        self.require(format!("it leaves its own subject to {builder}"), self.graph.truth(!may_not_end));
        self.require(
            format!("{builder} is given a value that is loaded again"),
            self.graph.truth(!subject.is_absorbed),
        );
        let part = self.graph.variable(64);
        self.flags = self.flags.iter().map(|_| self.graph.variable(1)).collect();
        self.assumptions.push(self.promise(builder, "Bounds", &[part.into()])?);
        let is_kept = self.promise(builder, "Promise", &[part.into(), subject.bits.clone()])?;
        self.assumptions.push(self.graph.any(subject.poison.iter().copied()) | is_kept);
        let mut line = Text::instruction(&[], &format!("; {builder}"), &[Operand::Register(subject.clone())]);
        line.0.push((" gives ".into(), Some(part)));
        self.result.lines.push(line);
        Ok(Operand::Number(part))
    }

    pub(super) fn keep_promise(&mut self, owner: Record, subject: &Value<'g>) -> Encoded<()> {
        let formula = self.selection.parts_formula(self.rule.pattern.record, &self.rule.found)?;
        let (found, mut inputs) = (self.run_formula(&formula, &[])?, Vec::new());
        for (part, operand) in parts_of(owner)?.iter().zip(&found) {
            let is_register = match (operand, part.slot) {
                (Operand::Register(value), Slot::Register { .. }) => !value.is_none,
                (&Operand::Either(_, is_register), Slot::Register { .. }) => is_register,
                _ => self.graph.truth(true),
            };
            let may_be_absent = self.graph.truth(flag(owner, "AllowsAbsent"));
            self.require(format!("the part {} may be no register", part.name), is_register | may_be_absent);
            let bits = self.read_slot(operand, part.slot)?;
            self.shown.push((format!("the part {}", part.name), bits.clone()));
            inputs.push(bits);
        }
        self.require_still_there(&found);
        self.result.lines.push(Text::instruction(&[], "; the parts are", &found));
        self.require(format!("the parts break the Bounds of {owner}"), self.promise(owner, "Bounds", &inputs)?);
        inputs.push(subject.bits.clone());
        let is_kept = self.graph.any(subject.poison.iter().copied()) | self.promise(owner, "Promise", &inputs)?;
        self.require(format!("the parts break the Promise of {owner}"), is_kept);
        Ok(())
    }
}
