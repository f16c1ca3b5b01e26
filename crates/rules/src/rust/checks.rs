//! A pattern's source as a list of checks, each a piece of Rust.
//!
//! Variables are named after their path from the root, so equal checks of different patterns have equal text, and the
//! match tree shares them by comparing that.

use gisel_tablegen::{Diagnostic, Record, Result};

use crate::target::{flag, listed, text};
use crate::{Node, Op, Pattern, Target};

#[derive(Clone, PartialEq, Eq)]
pub enum Check {
    /// The subject matches `case`. Different cases of one subject exclude each other. The subject may need a
    /// statement first, which binds the instruction whose opcode it is.
    Switch { binding: String, subject: String, case: String },
    /// The condition of an `if`, which may bind a variable.
    Test(String),
}

/// Where a node's value is.
#[derive(Clone, Copy)]
pub enum Site {
    /// An operand of the matched instruction with this number.
    Operand { inst: usize, index: usize },
    /// The constant being placed.
    Constant,
}

/// What a name of the source stands for.
#[derive(Clone, Copy)]
pub enum Binding {
    Value(Site),
    /// A constant that results take as an immediate.
    Immediate(Site),
    Complex(usize),
    ComplexPart(usize, usize),
}

pub struct Match<'a> {
    pub checks: Vec<Check>,
    /// The variables of the matched instructions, parents first, and of the complex patterns' operands.
    pub insts: Vec<String>,
    pub complex: Vec<String>,
    pub bindings: Vec<(&'a str, Binding)>,
    /// The matched instruction whose memory access the result inherits.
    pub access: Option<usize>,
    /// The fragments whose code the checks call.
    pub fragments: Vec<Record<'a>>,
    /// Checks that cost more, in the order that they follow the others.
    late: [Vec<Check>; 2],
}

impl Match<'_> {
    pub fn binding(&self, name: &str) -> Option<Binding> {
        self.bindings.iter().find(|binding| binding.0 == name).map(|binding| binding.1)
    }
}

/// The name of the function that holds a record's code.
pub fn function_name(record: Record) -> String {
    format!("code_{}", record.id().index())
}

/// The pattern for the opcodes of an `SDNode`.
pub fn opcode_case(node: Record) -> String {
    text(node, "Opcode").split(' ').map(|name| format!("op::{name}")).collect::<Vec<_>>().join(" | ")
}

fn accesses_memory(node: &Node) -> bool {
    matches!(node.op, Op::Node(record) if listed(record, "Properties").any(|property| property.name() == "SDNPMemOperand"))
}

/// The complex pattern that a node is, if any.
pub fn complex_pattern<'a>(node: &Node<'a>) -> Option<Record<'a>> {
    node.op.record().filter(|record| record.is_a("ComplexPattern"))
}

/// The checks of a pattern whose root is an instruction, once its opcode is known, or else a constant.
pub fn analyse<'a>(target: &Target<'a>, pattern: &Pattern<'a>, is_constant: bool) -> Result<Match<'a>> {
    let found = Match {
        checks: Vec::new(),
        insts: if is_constant { Vec::new() } else { vec!["i".to_owned()] },
        complex: Vec::new(),
        bindings: Vec::new(),
        access: None,
        fragments: Vec::new(),
        late: Default::default(),
    };
    let mut walk = Walk { target, pattern, found };
    let (root, site) =
        (&pattern.source, if is_constant { Site::Constant } else { Site::Operand { inst: 0, index: 0 } });
    match root.op {
        Op::Node(record) if !is_constant => {
            walk.bind(root, Binding::Value(site));
            walk.instruction(root, record, 0, false)?;
        }
        _ => walk.value(root, site, false)?,
    }
    let mut found = walk.found;
    for predicate in pattern.predicates.iter() {
        found.checks.push(Check::Test(format!("({})", predicate.string("CondString")?)));
    }
    found.checks.extend(std::mem::take(&mut found.late).into_iter().flatten());
    Ok(found)
}

struct Walk<'w, 'a> {
    target: &'w Target<'a>,
    pattern: &'w Pattern<'a>,
    found: Match<'a>,
}

impl<'a> Walk<'_, 'a> {
    fn error(&self, message: String) -> Diagnostic {
        self.pattern.record.error(message)
    }

    fn test(&mut self, condition: String) {
        self.found.checks.push(Check::Test(condition));
    }

    fn switch(&mut self, subject: String, case: String) {
        self.found.checks.push(Check::Switch { binding: String::new(), subject, case });
    }

    /// Asks the selector `question` about an operand, or evaluates `of_constant`.
    fn ask(&self, site: Site, question: &str, of_constant: &str) -> String {
        match site {
            Site::Operand { inst, index } => format!("s.{question}({}, {index})", self.found.insts[inst]),
            Site::Constant => of_constant.to_owned(),
        }
    }

    fn reg(&self, site: Site) -> String {
        self.ask(site, "reg_at", "constant")
    }

    fn imm(&self, site: Site) -> String {
        self.ask(site, "imm_at", "s.func.signed_of(constant)")
    }

    fn path(&self, site: Site) -> String {
        match site {
            Site::Operand { inst, index } => format!("{}_{index}", self.found.insts[inst]),
            Site::Constant => "constant".to_owned(),
        }
    }

    fn check_type(&mut self, node: &Node, site: Site) {
        let case = format!("SimpleType::{}", self.target.types[node.types[0]].name().to_uppercase());
        self.switch(self.ask(site, "type_at", "s.func.ty(constant).simple()"), case);
    }

    fn bind(&mut self, node: &Node<'a>, binding: Binding) {
        self.found.bindings.extend(node.name.map(|name| (name, binding)));
    }

    fn value(&mut self, node: &Node<'a>, site: Site, is_typed: bool) -> Result<()> {
        if let Some(first) = node.name.and_then(|name| self.first_site(name)) {
            self.test(format!("{} == {}", self.ask(first, "operand_at", ""), self.ask(site, "operand_at", "")));
            return Ok(());
        }
        let is_register = is_register(node);
        let is_instruction = matches!(node.op, Op::Node(record) if !text(record, "Opcode").is_empty());
        if is_register && !is_typed && !is_instruction {
            self.check_type(node, site);
        }
        if let Some(complex) = complex_pattern(node) {
            return self.complex(node, complex, site);
        }
        let mut binding = Binding::Value(site);
        match node.op {
            Op::Node(record) if is_instruction => {
                self.bind(node, binding);
                return self.nested(node, record, site, is_typed);
            }
            Op::Node(record) => match text(record, "Kind") {
                "bits" => {
                    binding = Binding::Immediate(site);
                    self.test(format!("{}.is_some()", self.imm(site)));
                }
                "address" => self.test(format!("s.func.address_of({}).is_some()", self.reg(site))),
                "any" => self.test(format!("s.func.is_constant({})", self.reg(site))),
                _ => {}
            },
            Op::Int(value) => {
                let unused = 64u32.saturating_sub(self.target.types[node.types[0]].bits.max(1));
                self.switch(self.imm(site), format!("Some({})", value << unused >> unused));
            }
            Op::Leaf(code) if code.is_a("CondCode") => {
                self.switch(self.ask(site, "operand_at", ""), code.string("Operand")?.to_owned());
            }
            Op::Leaf(register) if register.is_a("Register") => {
                return Err(self.error(format!("a source cannot match the register '{register}'")));
            }
            _ => {}
        }
        self.bind(node, binding);
        self.predicates(node, site, "s.root".to_owned());
        Ok(())
    }

    /// Where the name first stood. Each complex pattern has that under a second name.
    fn first_site(&self, name: &str) -> Option<Site> {
        self.found.bindings.iter().find_map(|&(known, binding)| match binding {
            Binding::Value(site) | Binding::Immediate(site) if known == name => Some(site),
            _ => None,
        })
    }

    fn complex(&mut self, node: &Node<'a>, complex: Record<'a>, site: Site) -> Result<()> {
        let (number, variable) = (self.found.complex.len(), format!("parts_{}", self.path(site)));
        let call = format!("{{ let reg = {}; {}(s, reg) }}", self.reg(site), complex.string("SelectFunc")?);
        self.predicates(node, site, "s.root".to_owned());
        self.found.late[1].push(Check::Test(format!("let Some({variable}) = ({call})")));
        self.found.complex.push(variable);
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
        let variable = self.path(site);
        let binding = format!("let ({variable}, {variable}_opcode) = {};", self.ask(site, "def_at", ""));
        self.found.checks.push(Check::Switch {
            binding,
            subject: format!("{variable}_opcode"),
            case: opcode_case(record),
        });
        if accesses_memory(node) {
            self.found.late[0].push(Check::Test(format!("s.can_absorb_load({variable})")));
        } else if !flag(self.pattern.record, "FoldsShared") || node.any(&mut |below| accesses_memory(below)) {
            self.test(format!("s.can_absorb({variable})"));
        }
        if record.is_a("IntrinsicNode") {
            self.test(format!("!s.func.has_effect({variable})"));
        }
        self.found.insts.push(variable);
        self.instruction(node, record, self.found.insts.len() - 1, is_typed)
    }

    fn instruction(&mut self, node: &Node<'a>, record: Record<'a>, inst: usize, is_typed: bool) -> Result<()> {
        let variable = self.found.insts[inst].clone();
        let result_count = node.types.len();
        if record.is_a("IntrinsicNode") {
            self.switch(format!("s.intrinsic({variable})"), format!("{:?}", record.string("IntrinsicName")?));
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
            }
            typed[result_count + nth] = is_implied || is_register(child);
        }
        self.predicates(node, Site::Operand { inst, index: 0 }, variable);
        Ok(())
    }

    fn predicates(&mut self, node: &Node<'a>, site: Site, inst: String) {
        for fragment in node.predicates.iter().map(|predicate| predicate.fragment) {
            let function = function_name(fragment);
            self.found.fragments.push(fragment);
            self.test(match text(fragment, "ImmediateCode") {
                "" => format!("{function}(s, {}, {inst})", self.reg(site)),
                _ => format!("{}.is_some_and(|imm| {function}(s, imm))", self.imm(site)),
            });
        }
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
    for constraint in listed(node.def("TypeProfile")?, "Constraints") {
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
