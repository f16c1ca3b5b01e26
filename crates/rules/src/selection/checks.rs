//! A pattern's source as a list of checks, each a piece of Rust.
//!
//! Variables are named after their path from the root, so equal checks of different patterns have equal text, and the
//! match tree shares them by comparing that.

use gisel_opcodes::{Opcode, Props};
use gisel_tablegen::{Diagnostic, Record, Result};

use super::matched::{Binding, Check, Match, Site, Test};
use super::{Root, Selection};
use crate::rust::names;
use crate::target::{flag, listed, text};
use crate::{Node, Op, Pattern};

/// The opcodes of an `SDNode`.
pub fn opcodes_of(node: Record<'_>) -> impl Iterator<Item = &str> {
    text(node, "Opcode").split_whitespace()
}

fn accesses_memory(node: &Node) -> bool {
    let Op::Node(record) = node.op else { return false };
    listed(record, "Properties").any(|property| property.name() == "SDNPMemOperand")
}

/// The complex pattern that a node is, if any.
pub fn complex_pattern<'a>(node: &Node<'a>) -> Option<Record<'a>> {
    node.op.record().filter(|record| record.is_a("ComplexPattern"))
}

fn instruction_of<'a>(node: &Node<'a>) -> Option<Record<'a>> {
    if let Op::Node(record) = node.op { opcodes_of(record).next().and(Some(record)) } else { None }
}

pub(super) fn analyse<'a>(all: &Selection<'_, 'a>, pattern: &Pattern<'a>, root: &Root<'a>) -> Result<Match<'a>> {
    let mut walk = Walk { all, pattern, root, found: Match::default(), late: Default::default() };
    let (source, result) = (&pattern.source, Site::Operand { inst: 0, index: 0 });
    match (root, instruction_of(source)) {
        (Root::Instruction(_), Some(record)) => {
            walk.found.insts.push("i".to_owned());
            walk.bind(source, Binding::Value(result));
            walk.instruction(source, record, 0, false)?;
        }
        (Root::Instruction(_), None) => {
            walk.found.insts.push("i".to_owned());
            walk.value(source, result, false)?;
        }
        (Root::Case(owner), _) if all.target.types[source.types[0]].record != owner.def("Subject")? => {
            return Err(walk.error(format!("the cases of '{owner}' match an {}", owner.def("Subject")?)));
        }
        (Root::Case(_), _) => walk.value(source, Site::Subject, true)?,
        (Root::Constant, _) => walk.value(source, Site::Subject, false)?,
    }
    if pattern.result.any(&mut |node| node.op.record().is_some_and(|record| record.name() == "UNUSED")) {
        walk.test("s.func.use_count(s.reg_at(i, 0)) == 0".into(), "the result is used".into());
    }
    for predicate in pattern.predicates.iter() {
        walk.test(format!("({})", predicate.string("CondString")?), format!("{predicate} does not hold"));
    }
    walk.conditions()?;
    Ok(walk.found)
}

struct Walk<'w, 'a> {
    all: &'w Selection<'w, 'a>,
    pattern: &'w Pattern<'a>,
    root: &'w Root<'a>,
    found: Match<'a>,
    /// Checks that cost more, in the order that they follow the others.
    late: [Vec<Check>; 2],
}

impl<'a> Walk<'_, 'a> {
    fn error(&self, message: String) -> Diagnostic {
        self.pattern.record.error(message)
    }

    fn test(&mut self, condition: String, reason: String) {
        self.found.checks.push(Check { test: Test::If(condition), reason });
    }

    fn switch(&mut self, subject: String, case: String, reason: String) {
        self.found.checks.push(Check { test: Test::Switch { binding: String::new(), subject, case }, reason });
    }

    /// What a person calls the node.
    fn describe(&self, node: &Node, site: Site) -> String {
        match (node.name, site) {
            (Some(name), _) => format!("${name}"),
            (None, Site::Operand { inst: 0, index: 0 } | Site::Subject) if !self.pattern.source.types.is_empty() => {
                "the value".into()
            }
            (None, Site::Operand { inst: 0, index }) => format!("operand {index}"),
            (None, _) => format!("the operand for {}", node.op),
        }
    }

    /// Adds the pattern's own conditions and the late checks. A condition follows those only if it needs their parts.
    fn conditions(&mut self) -> Result<()> {
        let (record, mut own) = (self.pattern.record, Vec::new());
        if !text(record, "Where").is_empty() {
            let formula = self.all.where_formula(record, &self.found)?;
            own.push((names::condition(&formula, &self.found, record)?, "Where"));
        }
        if !text(record, "Hint").is_empty() {
            own.push((names::with_names(text(record, "Hint"), &self.found, self.root), "Hint"));
        }
        for (condition, field) in own {
            let needs_parts = self.found.complex.iter().any(|complex| names::mentions(&condition, &complex.0));
            let reason = format!("its {field} does not hold: {}", names::on_one_line(text(record, field)));
            let list = if needs_parts { &mut self.late[1] } else { &mut self.found.checks };
            list.push(Check { test: Test::If(format!("({condition})")), reason });
        }
        self.found.checks.extend(std::mem::take(&mut self.late).into_iter().flatten());
        Ok(())
    }

    fn check_type(&mut self, node: &Node, site: Site) {
        let name = self.all.target.types[node.types[0]].name();
        let subject = self.found.ask(site, "type_at", "s.func.ty(subject).simple()");
        let reason = format!("{} is not of type {name}", self.describe(node, site));
        self.switch(subject, format!("SimpleType::{}", name.to_uppercase()), reason);
    }

    /// A literal matches an immediate, which has no type, and a constant, which has.
    fn check_literal_type(&mut self, node: &Node, site: Site) {
        let (name, reg) = (self.all.target.types[node.types[0]].name(), self.found.reg(site));
        let condition =
            format!("({reg} == Reg::NONE || s.func.ty({reg}).simple() == SimpleType::{})", name.to_uppercase());
        self.test(condition, format!("{} is not of type {name}", self.describe(node, site)));
    }

    fn bind(&mut self, node: &Node<'a>, binding: Binding) {
        self.found.bindings.extend(node.name.map(|name| (name, binding)));
    }

    fn value(&mut self, node: &Node<'a>, site: Site, is_typed: bool) -> Result<()> {
        let what = self.describe(node, site);
        if let Some(first) = node.name.and_then(|name| self.found.site(name)) {
            let [first, second] = [first, site].map(|site| self.found.ask(site, "operand_at", ""));
            self.test(format!("{first} == {second}"), format!("{what} stands for two different values"));
            return Ok(());
        }
        if let Some(record) = instruction_of(node) {
            self.bind(node, Binding::Value(site));
            return self.nested(node, record, site, is_typed);
        }
        if is_register(node) && !is_typed {
            self.check_type(node, site);
        }
        if let Some(complex) = complex_pattern(node) {
            return self.complex(node, complex, site);
        }
        let (mut binding, reg) = (Binding::Value(site), self.found.reg(site));
        match node.op {
            Op::Node(record) => match text(record, "Kind") {
                "bits" => {
                    binding = Binding::Immediate(site);
                    // A condition on the constant asks this too.
                    if node.predicates.iter().all(|predicate| text(predicate.fragment, "Holds").is_empty()) {
                        self.test(format!("{}.is_some()", self.found.imm(site)), format!("{what} is not a constant"));
                    }
                }
                "address" => {
                    self.test(format!("s.func.address_of({reg}).is_some()"), format!("{what} is no constant address"));
                }
                "any" => self.test(format!("s.func.is_constant({reg})"), format!("{what} is not a constant")),
                "undef" => self.test(format!("s.func.is_undef({reg})"), format!("{what} is not undefined")),
                _ => binding = Binding::Literal(site),
            },
            Op::Int(value) => {
                let unused = 64u32.saturating_sub(self.all.target.types[node.types[0]].bits.max(1));
                let case = format!("Some({})", value << unused >> unused);
                self.switch(self.found.imm(site), case, format!("{what} is not the constant {value}"));
            }
            Op::Leaf(code) if code.is_a("CondCode") => {
                let (subject, case) = (self.found.ask(site, "operand_at", ""), code.string("Operand")?.to_owned());
                self.switch(subject, case, format!("the predicate is not {code}"));
            }
            Op::Leaf(register) if register.is_a("Register") => {
                return Err(self.error(format!("a source cannot match the register '{register}'")));
            }
            _ => {}
        }
        self.bind(node, binding);
        self.predicates(node, site, "s.root".to_owned())
    }

    fn complex(&mut self, node: &Node<'a>, complex: Record<'a>, site: Site) -> Result<()> {
        let (number, variable) = (self.found.complex.len(), format!("parts_{}", self.found.path(site)));
        let call = match self.root {
            _ if !complex.is_a("Matcher") => format!("{}(s, reg)", complex.string("SelectFunc")?),
            Root::Case(owner) if site == Site::Subject && complex >= *owner => {
                return Err(
                    self.error(format!("'{complex}' must be defined before '{owner}' to be a whole case of it"))
                );
            }
            Root::Case(_) if site == Site::Subject => format!("{}(s, reg, depth)", names::matcher(complex)),
            Root::Case(_) => format!("{}(s, reg, depth - 1)", names::matcher(complex)),
            _ => format!("{}(s, reg, {})", names::matcher(complex), complex.int("Depth")?.clamp(1, 255)),
        };
        self.predicates(node, site, "s.root".to_owned())?;
        let test = Test::If(format!("let Some({variable}) = ({{ let reg = {}; {call} }})", self.found.reg(site)));
        self.late[1].push(Check { test, reason: format!("{complex} does not match {}", self.describe(node, site)) });
        self.found.complex.push((variable, complex));
        self.bind(node, Binding::Complex(number));
        self.bind(node, Binding::Value(site));
        for (part, child) in node.children.iter().enumerate() {
            self.bind(child, Binding::ComplexPart(number, part));
        }
        Ok(())
    }

    fn nested(&mut self, node: &Node<'a>, record: Record<'a>, site: Site, is_typed: bool) -> Result<()> {
        if node.types.len() != 1 {
            return Err(self.error(format!("'{record}' has several results, so it can only be a pattern's root")));
        }
        let variable = if site == Site::Subject { "i".to_owned() } else { self.found.path(site) };
        let (what, opcodes) = (self.describe(node, site), opcodes_of(record).collect::<Vec<_>>());
        let test = Test::Switch {
            binding: format!(
                "let ({variable}, {variable}_opcode) = {};",
                self.found.ask(site, "def_at", "s.def_of(subject, depth)")
            ),
            subject: format!("{variable}_opcode"),
            case: format!("op::{}", opcodes.join(" | op::")),
        };
        self.found.checks.push(Check { test, reason: format!("{what} is not made by {}", opcodes.join(" or ")) });
        let is_shared = site == Site::Subject || flag(self.pattern.record, "FoldsShared");
        let is_any = |props: Props| {
            opcodes
                .iter()
                .any(|name| Opcode::from_name(name).is_none_or(|opcode| opcode.desc().props.intersects(props)))
        };
        if accesses_memory(node) {
            let reason =
                format!("the access for {what} has other users, an effect, or a write between it and the root");
            self.late[0].push(Check { test: Test::If(format!("s.can_absorb_load({variable})")), reason });
        } else if !is_shared || node.any(&mut |below| accesses_memory(below)) || opcodes == ["G_FREEZE"] {
            // All users of a freeze must see one value, so it is never computed again.
            self.test(format!("s.can_absorb({variable})"), format!("{what} has other users, or is in another block"));
        } else if is_any(Props::FLOAT_ENVIRONMENT) {
            self.test(format!("!s.func.is_strict({variable})"), format!("{what} is a strict float operation"));
        }
        if record.is_a("IntrinsicNode") {
            self.test(format!("!s.func.has_effect({variable})"), format!("{what} has an effect"));
        }
        self.found.insts.push(variable);
        self.instruction(node, record, self.found.insts.len() - 1, is_typed)
    }

    fn instruction(&mut self, node: &Node<'a>, record: Record<'a>, inst: usize, is_typed: bool) -> Result<()> {
        let variable = self.found.insts[inst].clone();
        let result_count = node.types.len();
        if record.is_a("IntrinsicNode") {
            let name = record.string("IntrinsicName")?;
            self.switch(format!("s.intrinsic({variable})"), format!("{name:?}"), format!("it does not call {name}"));
        }
        if accesses_memory(node) && self.found.access.is_none() {
            self.found.access = Some(inst);
        }
        // Whether the type of each result and operand is settled by the checks so far.
        let mut typed = vec![false; result_count + node.children.len()];
        if result_count > 0 {
            if !is_typed {
                self.check_type(node, Site::Operand { inst, index: 0 });
            }
            typed[0] = true;
        }
        let order = record.ints("InputOrder")?;
        for (nth, child) in node.children.iter().enumerate() {
            let index = result_count + order.get(nth).map_or(nth, |&index| index as usize);
            let site = Site::Operand { inst, index };
            let is_implied = is_type_implied(record, result_count + nth, &typed)?;
            // Nothing else tells the stores of a literal apart.
            if result_count == 0 && nth == 0 && !is_implied && (is_register(child) || accesses_memory(node)) {
                self.check_type(child, site);
                self.value(child, site, true)?;
            } else {
                self.value(child, site, is_implied)?;
                if !is_implied && matches!(child.op, Op::Int(_)) {
                    self.check_literal_type(child, site);
                }
            }
            typed[result_count + nth] = is_implied || is_register(child);
        }
        self.predicates(node, Site::Operand { inst, index: 0 }, variable)
    }

    fn predicates(&mut self, node: &Node<'a>, site: Site, inst: String) -> Result<()> {
        for fragment in node.predicates.iter().map(|predicate| predicate.fragment) {
            let (reg, imm, what) = (self.found.reg(site), self.found.imm(site), self.describe(node, site));
            for name in fragment.strings("NeededFlags")? {
                let reason = format!("{what} lacks the flag {}", name.to_lowercase());
                self.test(format!("s.func.flags({inst}).contains(Flags::{name})"), reason);
            }
            for field in
                ["Holds", "ImmediateCode", "PredicateCode"].into_iter().filter(|it| !text(fragment, it).is_empty())
            {
                let function = names::function(fragment, field);
                let takes_imm = field == "ImmediateCode" || field == "Holds" && instruction_of(node).is_none();
                let call = match takes_imm {
                    true => format!("{imm}.is_some_and(|imm| {function}(s, imm))"),
                    false => format!("{function}(s, {reg}, {inst})"),
                };
                if field == "Holds" && takes_imm != self.all.fact_formula(fragment, field)?.reads_number("imm") {
                    return Err(
                        fragment.error("Holds speaks of `imm` for a constant, and of the access for an instruction")
                    );
                }
                let verb = if takes_imm { "is no constant with" } else { "fails" };
                self.test(call, format!("{what} {verb} `{}`", names::on_one_line(text(fragment, field))));
            }
            self.found.fragments.push(fragment);
        }
        Ok(())
    }
}

/// Whether the node's operand is certain to be a register, and so has a type to check.
fn is_register(node: &Node) -> bool {
    match node.op {
        Op::Int(_) => false,
        Op::Node(record) | Op::Leaf(record) => !record.is_a("OperandNode") && !record.is_a("CondCode"),
        _ => true,
    }
}

/// Whether valid MIR can give the value with this number no other type than the pattern does.
fn is_type_implied(node: Record, value: usize, typed: &[bool]) -> Result<bool> {
    let mut constraints: Vec<_> = listed(node.def("TypeProfile")?, "Constraints").collect();
    constraints.truncate(constraints.len() - listed(node, "Narrowing").count());
    for constraint in constraints {
        let first = constraint.int("OperandNum")? as usize;
        if constraint.is_a("SDTCisVT") && first == value {
            return Ok(true);
        }
        if constraint.is_a("SDTCisSameAs") {
            let second = constraint.int("OtherOperandNum")? as usize;
            if first == value && typed[second] || second == value && typed[first] {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
