//! From the source tree of a pattern to tests on generic instructions.

use gisel_rules::pattern::Scope;
use gisel_rules::target::{Instruction, Intrinsic, Type, flag, text};
use gisel_rules::{Node, Op};
use gisel_tablegen::{Record, Value};

use super::context::{Context, Equivalent};
use super::fragment::{Extension, FragmentTests};
use super::skip::{Attempt, Reason, Skip};
use crate::matcher::Matcher;
use crate::registers::ClassId;
use crate::rule::{AtomicOrdering, Llt, Place, Strength, Test, Text};

/// A matched source, and where its names ended up.
pub struct Source<'c, 'a> {
    context: &'c Context<'c, 'a>,
    pub matcher: Matcher<'a>,
    /// The first operand of each name, with the renderer that it fills if it is a complex pattern.
    operands: Vec<(&'a str, Place, u32)>,
    /// The complex patterns that name their parts.
    complex: Vec<(&'c Node<'a>, Place, u32)>,
    /// The physical registers that it reads.
    pub registers: Vec<(Record<'a>, Place)>,
    renderer_count: u32,
    through_copies: bool,
    /// The predicate that is waiting for its operands, and how many are still to come.
    waiting: Option<(Scope, usize)>,
}

/// What an opcode expects of one operand.
#[derive(Clone, Copy, Default)]
struct Expected {
    is_pointer: bool,
    is_immediate: bool,
}

impl Expected {
    fn of(operand: Option<&gisel_rules::target::Operand>) -> Self {
        let has = |field| operand.is_some_and(|operand| flag(operand.record, field));
        Expected { is_pointer: has("IsPointer"), is_immediate: has("IsImmediate") }
    }
}

impl<'c, 'a> Source<'c, 'a> {
    pub fn new(context: &'c Context<'c, 'a>, owner: Record<'a>, root: &'c Node<'a>) -> Attempt<'a, Self> {
        let mut this = Source {
            context,
            matcher: Matcher::new(root.name),
            operands: Vec::new(),
            complex: Vec::new(),
            registers: Vec::new(),
            renderer_count: 0,
            through_copies: ignores_copies(owner).unwrap_or(false),
            waiting: None,
        };
        this.instruction(0, root)?;
        Ok(this)
    }

    /// The operand of that name, and its renderer.
    pub fn operand(&self, name: Option<&str>) -> Option<(Place, u32)> {
        self.operands.iter().find(|entry| Some(entry.0) == name).map(|&(_, place, renderer)| (place, renderer))
    }

    /// The renderer and the part of it, if the name is an operand of a complex pattern.
    pub fn complex_part(&self, name: Option<&str>) -> Option<(u32, u32)> {
        self.complex.iter().find_map(|&(node, _, renderer)| {
            Some((renderer, node.children.iter().position(|part| part.name == name)? as u32))
        })
    }

    pub fn require_bank(&mut self, at: Place, class: ClassId) {
        self.matcher.test_operand(at, Test::Bank(Text(class as u32)));
    }

    fn instruction(&mut self, insn: u32, node: &'c Node<'a>) -> Attempt<'a> {
        let outer = self.through_copies;
        self.through_copies = node.flags.and_then(ignores_copies).unwrap_or(outer);
        match node.op {
            Op::Int(value) => {
                self.opcode_and_results(insn, node, self.context.constant)?;
                let at = self.matcher.next_operand(insn);
                self.matcher.test_operand(at, Test::Literal(value));
            }
            Op::Node(record) => self.operator(insn, node, record, None)?,
            Op::Intrinsic(record) => {
                let intrinsic = Intrinsic::new(record).map_err(|_| Skip(Reason::NoEquivalentOpcode, node.op))?;
                let is_pure = !(intrinsic.reads_memory || intrinsic.writes_memory || intrinsic.has_side_effects);
                let carrier = match (intrinsic.results.is_empty(), is_pure) {
                    (true, _) => "intrinsic_void",
                    (false, true) => "intrinsic_wo_chain",
                    (false, false) => "intrinsic_w_chain",
                };
                self.operator(insn, node, record.records().def(carrier).unwrap_or(record), Some((record, intrinsic)))?;
            }
            op => return Err(Skip(Reason::UnsupportedSourceLeaf, op)),
        }
        self.through_copies = outer;
        Ok(())
    }

    fn opcode_and_results(&mut self, insn: u32, node: &Node<'a>, opcode: &Instruction<'a>) -> Attempt<'a> {
        self.matcher.require_opcode(insn, opcode);
        for (index, &ty) in node.types.iter().enumerate() {
            let at = self.matcher.next_operand(insn);
            self.require_type(at, ty, Expected::of(opcode.defs().get(index)).is_pointer)?;
        }
        Ok(())
    }

    fn operator(
        &mut self,
        insn: u32,
        node: &'c Node<'a>,
        operator: Record<'a>,
        intrinsic: Option<(Record<'a>, Intrinsic<'a>)>,
    ) -> Attempt<'a> {
        let equivalent = self.context.equivalents.get(operator).ok_or(Skip(Reason::NoEquivalentOpcode, node.op))?;
        let opcode = self.choose_opcode(node, equivalent, intrinsic.as_ref().map(|(_, intrinsic)| intrinsic));
        let opcode = self.context.instruction(opcode)?;
        self.opcode_and_results(insn, node, opcode)?;
        match equivalent.is_atomic {
            Some(true) => self.matcher.test_insn(insn, Test::Ordering(Strength::AtLeast, AtomicOrdering::Unordered)),
            Some(false) => self.matcher.test_insn(insn, Test::Ordering(Strength::Exactly, AtomicOrdering::NotAtomic)),
            None => {}
        }
        self.predicates(insn, node, equivalent)?;

        if let Some((record, intrinsic)) = intrinsic {
            let at = self.matcher.next_operand(insn);
            self.matcher.test_operand(at, Test::Intrinsic(record));
            for (index, (child, ty)) in node.children.iter().zip(&intrinsic.parameters).enumerate() {
                let is_pointer = ty.is_a("LLVMQualPointerType") || ty.is_a("LLVMAnyPointerType");
                let is_immediate = intrinsic.immediate_parameters.contains(&index);
                self.child(insn, child, Expected { is_pointer, is_immediate })?;
            }
            return Ok(());
        }
        let mut children = &node.children[..];
        match opcode.name() {
            // The value is an operand of the instruction, but no child of the node.
            "G_CONSTANT" | "G_FCONSTANT" | "G_FRAME_INDEX" => {
                self.matcher.next_operand(insn);
                return Ok(());
            }
            name @ ("G_ICMP" | "G_FCMP") => children = self.comparison(insn, children, name == "G_FCMP")?,
            _ => {}
        }
        for (index, child) in children.iter().enumerate() {
            self.child(insn, child, Expected::of(opcode.uses().get(index)))?;
        }
        Ok(())
    }

    fn fragments(&self, node: &'c Node<'a>) -> impl Iterator<Item = (Record<'a>, &'c FragmentTests<'a>)> + use<'c, 'a> {
        let known = &self.context.fragments;
        node.predicates.iter().filter_map(|predicate| Some((predicate.fragment, known.get(predicate.fragment)?)))
    }

    fn choose_opcode(
        &self,
        node: &'c Node<'a>,
        equivalent: &Equivalent<'a>,
        intrinsic: Option<&Intrinsic>,
    ) -> Record<'a> {
        let first_type = node.children.first().and_then(|child| child.types.first());
        let is_float = first_type.is_some_and(|&ty| self.context.target.types[ty].is_float);
        let special = match intrinsic {
            Some(intrinsic) => equivalent.if_convergent.filter(|_| intrinsic.is_convergent),
            None => equivalent.if_float.filter(|_| is_float),
        };
        let extending = || self.fragments(node).find_map(|(_, tests)| extending_opcode(equivalent, tests));
        special.or_else(extending).unwrap_or(equivalent.opcode)
    }

    fn predicates(&mut self, insn: u32, node: &'c Node<'a>, equivalent: &Equivalent<'a>) -> Attempt<'a> {
        for ((fragment, tests), predicate) in self.fragments(node).zip(&node.predicates) {
            if let Some(kind) = tests.immediate {
                self.matcher.test_insn(insn, Test::ConstantPredicate(kind, fragment));
                continue;
            }
            let is_in_opcode = !tests.memory_comes_first && extending_opcode(equivalent, tests).is_some();
            let memory = if is_in_opcode { Some(None) } else { tests.memory.transpose()? };
            if memory.is_none() && !(tests.has_no_use || tests.has_one_use || tests.has_code) {
                return Err(Skip(Reason::NodePredicate, Op::Leaf(fragment)));
            }
            let uses = [tests.has_no_use.then_some(Test::NoUse), tests.has_one_use.then_some(Test::OneUse)];
            let code = tests.has_code.then_some(Test::FragmentCode(fragment));
            [memory.flatten(), uses[0], uses[1], code]
                .into_iter()
                .flatten()
                .for_each(|test| self.matcher.test_insn(insn, test));
            if let Some(scope) = predicate.scope.filter(|_| tests.has_code) {
                self.waiting = Some((scope, tests.operand_count));
            }
        }
        Ok(())
    }

    /// The condition is a node's last child, but an instruction's first input. Gives the children that remain.
    fn comparison(&mut self, insn: u32, children: &'c [Node<'a>], is_float: bool) -> Attempt<'a, &'c [Node<'a>]> {
        let Some((condition, compared)) = children.split_last().filter(|(last, _)| last.op.is_leaf()) else {
            return Ok(children);
        };
        let code = condition.op.record().filter(|code| code.is_a("CondCode"));
        let code = code.ok_or(Skip(Reason::UnsupportedSourceLeaf, condition.op))?;
        if text(code, if is_float { "FCmpPredicate" } else { "ICmpPredicate" }).is_empty() {
            return Err(Skip(Reason::UnsupportedSourceLeaf, condition.op));
        }
        let at = self.matcher.next_operand(insn);
        if self.bind(at, condition) {
            self.matcher.test_operand(at, Test::Comparison { is_float, code });
        }
        Ok(compared)
    }

    /// Notes where a node is, and tells whether it is the first of its name. A later one only has to equal the first.
    fn bind(&mut self, at: Place, node: &Node<'a>) -> bool {
        let earlier = if let Op::Complex(_) = node.op {
            let names = |node: &Node<'a>| node.children.iter().map(|part| part.name).collect::<Vec<_>>();
            self.complex
                .iter()
                .find(|(other, ..)| other.op == node.op && names(other) == names(node))
                .map(|entry| entry.1)
        } else {
            let earlier = self.operand(node.name).map(|(place, _)| place);
            self.operands.extend(node.name.map(|name| (name, at, self.renderer_count)));
            earlier
        };
        if let Some(other) = earlier {
            self.matcher.test_operand(at, Test::SameAs { other, through_copies: self.through_copies });
        }
        earlier.is_none()
    }

    fn require_type(&mut self, at: Place, ty: Type, is_pointer: bool) -> Attempt<'a> {
        let test = if is_pointer && ty.index() == self.context.target.types.pointer.index() {
            Test::AnyPointer { bits: 0 }
        } else {
            let llt = self.context.llt(ty)?;
            match ty.address_space {
                _ if is_pointer => Test::AnyPointer { bits: llt.total_bits() },
                Some(address_space) => Test::Type(Llt::Pointer { address_space, bits: llt.total_bits() }),
                None => Test::Type(llt),
            }
        };
        self.matcher.test_operand(at, test);
        Ok(())
    }

    fn child(&mut self, insn: u32, node: &'c Node<'a>, expected: Expected) -> Attempt<'a> {
        let at = self.matcher.next_operand(insn);
        if !self.bind(at, node) {
            return Ok(());
        }
        let [ty] = node.types[..] else { return Err(Skip(Reason::SeveralResultsInOperand, node.op)) };
        if self.plain_operand(at, node) {
            return Ok(());
        }
        if !expected.is_immediate {
            self.require_type(at, ty, expected.is_pointer)?;
        }
        if let (Some((scope, left @ 1..)), Some(operand)) = (&mut self.waiting, node.predicate_operand) {
            let slot = if operand.scope == *scope { operand.index } else { 0 };
            self.matcher.test_operand(at, Test::RecordOperand { slot });
            *left -= 1;
        }
        match node.op {
            Op::Complex(record) => {
                if node.children.iter().any(|part| self.complex_part(part.name).is_some()) {
                    return Err(Skip(Reason::SharedComplexOperand, node.op));
                }
                self.complex.push((node, at, self.renderer_count));
                self.complex_pattern(at, record)
            }
            op if !op.is_leaf() => {
                let inner = self.matcher.follow(at, node.name, self.through_copies);
                self.instruction(inner, node)
            }
            _ if !node.predicates.is_empty() => self.fragments(node).try_for_each(|(fragment, tests)| {
                self.matcher.test_operand(at, Test::LeafCode(fragment));
                if tests.has_leaf_code { Ok(()) } else { Err(Skip(Reason::LeafPredicate, Op::Leaf(fragment))) }
            }),
            Op::Int(value) => {
                let test = if expected.is_immediate { Test::Literal(value) } else { Test::Constant(value) };
                self.matcher.test_operand(at, test);
                Ok(())
            }
            Op::Leaf(record) => self.leaf(at, node, record, ty),
            op => Err(Skip(Reason::UnsupportedSourceLeaf, op)),
        }
    }

    /// Handles the operands that are no registers and so have no type, and tells whether this is one.
    fn plain_operand(&mut self, at: Place, node: &'c Node<'a>) -> bool {
        let types = &self.context.target.types;
        match node.op {
            Op::Node(record) if record.name() == "bb" => self.matcher.test_operand(at, Test::IsBlock),
            Op::Node(record) if record.name() == "timm" => {
                self.matcher.test_operand(at, Test::IsImmediate);
                for (fragment, tests) in self.fragments(node) {
                    let test = tests.immediate.map(|kind| Test::ImmediatePredicate(kind, fragment));
                    test.into_iter().for_each(|test| self.matcher.test_operand(at, test));
                }
            }
            // The type in `(sext_inreg $x, i8)` is a width in the instruction.
            Op::Leaf(record) if node.name.is_none() => match types.get(record) {
                Some(ty) => self.matcher.test_operand(at, Test::Literal(types[ty].scalar_bits().into())),
                None => return false,
            },
            _ => return false,
        }
        true
    }

    fn complex_pattern(&mut self, at: Place, record: Record<'a>) -> Attempt<'a> {
        let matcher =
            self.context.counterparts.get(record).ok_or(Skip(Reason::UnmappedComplexPattern, Op::Leaf(record)))?;
        self.matcher.test_operand(at, Test::Complex { renderer: self.renderer_count, matcher: *matcher });
        self.renderer_count += 1;
        Ok(())
    }

    fn leaf(&mut self, at: Place, node: &Node<'a>, record: Record<'a>, ty: Type) -> Attempt<'a> {
        let Context { classes, target, .. } = self.context;
        if let Some(class) = classes.of(record) {
            self.require_bank(at, class);
        } else if let Some(register) = target.registers.id(record) {
            let class = classes.narrowest_holding(register.index(), ty).ok_or(Skip(Reason::UnknownClass, node.op))?;
            self.require_bank(at, class);
            if node.name.is_none() && self.registers.iter().all(|&(known, _)| known != record) {
                self.registers.push((record, at));
            }
        } else if record.is_a("ComplexPattern") {
            self.complex_pattern(at, record)?;
        } else if let name @ ("immAllOnesV" | "immAllZerosV") = record.name() {
            let splat = self.matcher.follow(at, node.name, self.through_copies);
            self.matcher.test_insn(splat, Test::IsBuildVector);
            self.matcher.test_insn(splat, if name == "immAllOnesV" { Test::AllOnes } else { Test::AllZeros });
            let result = self.matcher.next_operand(splat);
            self.require_type(result, ty, false)?;
        } else if !record.is_a("ValueType") && record.name() != "srcvalue" {
            return Err(Skip(Reason::UnsupportedSourceLeaf, node.op));
        }
        Ok(())
    }
}

fn extending_opcode<'a>(equivalent: &Equivalent<'a>, tests: &FragmentTests) -> Option<Record<'a>> {
    match tests.extension? {
        Extension::Sign => equivalent.if_sign_extending,
        Extension::Zero => equivalent.if_zero_extending,
    }
}

fn ignores_copies(flags: Record) -> Option<bool> {
    flags.get("GIIgnoreCopies").and_then(Value::as_bit)
}
