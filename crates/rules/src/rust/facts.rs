//! Works out from the meanings what the peephole pass may assume of each instruction.
//!
//! `and w0, w1, #k` means `zext(a & k)`. So it can set only the bits of `k`, and it only clears bits of its input.
//! `ands` has the same result, and a zero flag that is `r == 0`, so it can take the place of `and` and a later test.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use gisel_tablegen::Result;
use rustc_hash::FxHasher;

use super::selector::ALLOW;
use super::{formulas, opcodes, put};
use crate::Target;
use crate::formula::{BitOp, Circuit, CompareOp, Gate, Input, Library, Wire, low_mask};
use crate::meaning::{Meaning, Slot};
use crate::target::{Instruction, flag, text};

struct Known<'t, 'a> {
    instruction: &'t Instruction<'a>,
    meaning: Meaning,
    /// For each wire, a number that is the same for the same gates in any circuit.
    hashes: Vec<u64>,
}

/// Arms of a `match` on the opcode: each expression with the opcodes that have it.
type Arms<'a> = BTreeMap<String, Vec<&'a str>>;

/// The type `Facts`, which is a `gisel_codegen::peephole::Facts`.
pub fn facts<'a>(target: &Target<'a>) -> Result<String> {
    let library = Library::new(target.records)?;
    let (mut known, mut ones) = (Vec::new(), Arms::new());
    for instruction in opcodes(target).into_iter().filter(|it| !flag(it.record, "isPreISelOpcode")) {
        let slot = instruction.defs().first().map(|def| Slot::of(def.record));
        if matches!(slot, Some(Slot::Register { bits: 65.., .. })) {
            continue;
        }
        match (Meaning::of(&library, instruction, &[])?, slot) {
            (Some(meaning), _) => known.push(Known { instruction, hashes: hashes(&meaning.circuit), meaning }),
            (None, Some(Slot::Register { bits: bits @ ..64, clears_rest: true })) => {
                ones.entry(format!("{:#x}", low_mask(bits))).or_default().push(instruction.name());
            }
            (None, _) => {}
        }
    }
    let register = target.records.defs_of("FlagsRegister").first().copied();
    let place = |field| library.flags.iter().position(|&name| Some(name) == register.map(|it| text(it, field)));
    let zero_and_sign = place("ZeroFlag").zip(place("SignFlag"));

    let [mut kept, mut zero_tests, mut testing, mut saving] = std::array::from_fn(|_| Arms::new());
    let mut comparing = String::new();
    for one in &known {
        let name = one.instruction.name();
        let add = |arms: &mut Arms<'a>, code: Option<String>| {
            if let Some(code) = code {
                arms.entry(code).or_default().push(name);
            }
        };
        add(&mut ones, one.mask_code(Masks::possible_ones));
        add(&mut kept, one.mask_code(Masks::kept).filter(|_| one.meaning.results.len() == 1));
        add(&mut zero_tests, zero_and_sign.and_then(|flags| one.zero_test(flags)));
        add(&mut saving, one.saves_condition().then(|| "true".into()));
        let forms = known.iter().filter(|form| form.can_replace(one));
        let tests_result =
            |form: &&Known| zero_and_sign.and_then(|flags| form.tested(flags)).is_some_and(|x| form.is_result(x));
        let width = |form: &Known| {
            zero_and_sign.and_then(|flags| form.tested(flags)).map_or(0, |x| form.meaning.circuit.width(x))
        };
        add(
            &mut testing,
            forms.clone().find(tests_result).map(|form| format!("(op::{}, {})", form.instruction.name(), width(form))),
        );
        for form in forms {
            for test in known.iter().filter(|test| form.sets_flags_as(test)) {
                put!(
                    comparing,
                    "(op::{name}, op::{}) => Some(op::{}),",
                    test.instruction.name(),
                    form.instruction.name()
                );
            }
        }
    }

    let mut out = format!("pub struct Facts;\n{ALLOW}\nconst _: () = {{\nuse gisel_mir::*;\nuse crate::op;\n");
    put!(out, "impl gisel_codegen::peephole::Facts for Facts {{");
    let by_inst = ("func: &Function, inst: Inst", "func.opcode(inst)");
    let by_opcode = ("opcode: Opcode", "opcode");
    let functions = [
        ("possible_ones", by_inst, "u64", ones),
        ("kept_bits", by_inst, "u64", kept),
        ("width_tested_for_zero", by_inst, "u32", zero_tests),
        ("form_that_tests_result", by_opcode, "(Opcode, u32)", testing),
    ];
    for (name, (parameters, subject), result, arms) in functions {
        put!(out, "#[inline]\nfn {name}({parameters}) -> Option<{result}> {{ Some(match {subject} {{");
        arms.iter().for_each(|(code, names)| put!(out, "op::{} => {code},", names.join(" | op::")));
        put!(out, "_ => return None }}) }}");
    }
    let saving: Vec<_> = saving.into_values().flatten().map(|name| format!("op::{name}")).collect();
    put!(out, "fn saves_condition(opcode: Opcode) -> bool {{ [{}].contains(&opcode) }}", saving.join(", "));
    put!(out, "fn form_that_compares(opcode: Opcode, test: Opcode) -> Option<Opcode> {{");
    put!(out, "match (opcode, test) {{\n{comparing}_ => None }} }} }} }};");
    Ok(out)
}

fn hashes(circuit: &Circuit) -> Vec<u64> {
    let mut all: Vec<u64> = Vec::new();
    for wire in circuit.wires() {
        let mut hasher = FxHasher::default();
        (circuit.gate(wire), circuit.width(wire)).hash(&mut hasher);
        circuit.args(wire).iter().for_each(|arg| all[arg.0].hash(&mut hasher));
        all.push(hasher.finish());
    }
    all
}

impl Known<'_, '_> {
    /// Rust for a wire that depends only on immediates.
    fn code(&self, circuit: &Circuit, wire: Wire) -> Option<String> {
        let input = |input: &Input| match input {
            Input::Operand(index) => format!("func.operand(inst, {}).as_imm()?", self.instruction.def_count + index),
            _ => unreachable!("it depends only on immediates"),
        };
        formulas::block(circuit, &[wire], input, |roots| roots[0].clone()).ok()
    }

    /// Rust for what `find` says of the whole register of the first result.
    fn mask_code(&self, find: fn(&mut Masks, Wire) -> Option<Wire>) -> Option<String> {
        let &(slot, result) = self.meaning.results.first()?;
        let mut masks = Masks { circuit: self.meaning.circuit.clone(), inputs: self.meaning.inputs.clone() };
        let is_whole = masks.circuit.width(result) == 64 || matches!(slot, Slot::Register { clears_rest: true, .. });
        let mask = find(&mut masks, result).filter(|_| is_whole)?;
        self.code(&masks.circuit, mask)
    }

    fn is_plain(&self) -> bool {
        let has = |field| flag(self.instruction.record, field);
        !["mayLoad", "mayStore", "hasSideEffects", "mayTrap"].into_iter().any(has)
    }

    fn is_test(&self) -> bool {
        self.meaning.results.is_empty()
            && self.meaning.writes_flags
            && self.instruction.implicit_uses.is_empty()
            && self.is_plain()
    }

    /// The value of which the zero flag and the sign flag speak.
    fn tested(&self, (zero, sign): (usize, usize)) -> Option<Wire> {
        let (circuit, flags) = (&self.meaning.circuit, &self.meaning.effects.flags);
        let (zero, sign) = (flags[zero]?, flags[sign]?);
        let (Gate::Compare(CompareOp::Equal), &[value, other]) = (circuit.gate(zero), circuit.args(zero)) else {
            return None;
        };
        let is_sign = *circuit.gate(sign) == Gate::Slice(circuit.width(value) - 1) && circuit.args(sign) == [value];
        (is_sign && *circuit.gate(other) == Gate::Constant(0)).then_some(value)
    }

    fn is_result(&self, wire: Wire) -> bool {
        self.meaning.results.first().is_some_and(|result| result.1 == wire)
    }

    /// Rust that gives the width in which a test compares its first input with zero, if its operands make it do that.
    fn zero_test(&self, flags: (usize, usize)) -> Option<String> {
        let (circuit, value) = (&self.meaning.circuit, self.tested(flags).filter(|_| self.is_test())?);
        let &[first, second] = circuit.args(value) else { return None };
        let is_input = |wire, index| *circuit.gate(wire) == Gate::Input(Input::Operand(index));
        let masks = Masks { circuit: circuit.clone(), inputs: self.meaning.inputs.clone() };
        let condition = match circuit.gate(value) {
            _ if !is_input(first, 0) => return None,
            Gate::Binary(BitOp::Sub) if masks.is_fixed(second) => format!("({}) == 0", self.code(circuit, second)?),
            Gate::Binary(BitOp::And) if is_input(second, 1) && !masks.is_fixed(second) => {
                "func.reg(inst, 0) == func.reg(inst, 1)".into()
            }
            _ => return None,
        };
        Some(format!("({condition}).then_some({})?", circuit.width(value)))
    }

    /// Whether it makes a 0 or a 1 of the flags and one immediate.
    fn saves_condition(&self) -> bool {
        let (circuit, &[(_, result)]) = (&self.meaning.circuit, &self.meaning.results[..]) else { return false };
        let is_truth =
            *circuit.gate(result) == Gate::Extend { signed: false } && circuit.width(circuit.args(result)[0]) == 1;
        is_truth && self.meaning.inputs == [Slot::Number] && !self.instruction.implicit_uses.is_empty()
    }

    fn hash(&self, wire: Wire) -> u64 {
        self.hashes[wire.0]
    }

    fn has_inputs_of(&self, other: &Known) -> bool {
        self.meaning.inputs == other.meaning.inputs
            && self.hash(self.meaning.accepts) == other.hash(other.meaning.accepts)
    }

    /// Whether it is `other`, or does the same and sets the flags as well.
    fn can_replace(&self, other: &Known) -> bool {
        let (&[(slot, result)], &[(other_slot, other_result)]) =
            (&self.meaning.results[..], &other.meaning.results[..])
        else {
            return false;
        };
        let is_twin = !other.meaning.writes_flags
            && (slot, self.hash(result)) == (other_slot, other.hash(other_result))
            && self.has_inputs_of(other)
            && self.instruction.ties == other.instruction.ties
            && self.is_plain()
            && other.is_plain();
        self.meaning.writes_flags && (std::ptr::eq(self, other) || is_twin)
    }

    fn sets_flags_as(&self, test: &Known) -> bool {
        let mut pairs = self.meaning.effects.flags.iter().zip(&test.meaning.effects.flags);
        let agrees = |(own, wanted): (&Option<Wire>, &Option<Wire>)| {
            wanted.is_none_or(|wanted| own.is_some_and(|own| self.hash(own) == test.hash(wanted)))
        };
        test.is_test() && self.is_plain() && self.has_inputs_of(test) && pairs.all(agrees)
    }
}

/// Adds gates that compute masks from the immediates of an instruction.
struct Masks {
    circuit: Circuit,
    inputs: Vec<Slot>,
}

impl Masks {
    fn is_fixed(&self, wire: Wire) -> bool {
        self.circuit.cone(&[wire]).into_iter().all(|part| match self.circuit.gate(part) {
            &Gate::Input(Input::Operand(index)) => self.inputs[index] == Slot::Number,
            Gate::Input(_) | Gate::Undefined(_) | Gate::Load => false,
            _ => true,
        })
    }

    /// The bits of `wire` that may be set.
    fn possible_ones(&mut self, wire: Wire) -> Option<Wire> {
        let (gate, args, width) =
            (self.circuit.gate(wire).clone(), self.circuit.args(wire).to_vec(), self.circuit.width(wire));
        let fits = args.iter().all(|&arg| self.circuit.width(arg) <= 64);
        Some(match (gate, &args[..]) {
            _ if !fits => self.circuit.constant(-1, width),
            _ if self.is_fixed(wire) => wire,
            (Gate::Binary(BitOp::And), &[a, b]) => self.combine(BitOp::And, a, b)?,
            (Gate::Binary(BitOp::Or | BitOp::Xor), &[a, b]) | (Gate::Select, &[_, a, b]) => {
                self.combine(BitOp::Or, a, b)?
            }
            (Gate::Binary(op @ (BitOp::Shl | BitOp::LShr)), &[a, amount]) if self.is_fixed(amount) => {
                let ones = self.possible_ones(a)?;
                self.circuit.binary(op, ones, amount)
            }
            (gate @ (Gate::Slice(_) | Gate::Concat | Gate::Extend { .. }), _) => {
                let ones = args.iter().map(|&arg| self.possible_ones(arg)).collect::<Option<Vec<_>>>()?;
                self.circuit.add(gate, &ones, width)
            }
            (Gate::Count(_), _) => self.circuit.constant(low_mask(width.ilog2() + 1) as i128, width),
            _ => self.circuit.constant(-1, width),
        })
    }

    fn combine(&mut self, op: BitOp, a: Wire, b: Wire) -> Option<Wire> {
        let (a, b) = (self.possible_ones(a)?, self.possible_ones(b)?);
        Some(self.circuit.binary(op, a, b))
    }

    /// If `wire` is the first input with some bits cleared, the others.
    fn kept(&mut self, wire: Wire) -> Option<Wire> {
        let (gate, args, width) =
            (self.circuit.gate(wire).clone(), self.circuit.args(wire).to_vec(), self.circuit.width(wire));
        match (gate, &args[..]) {
            (Gate::Input(Input::Operand(0)), _) if matches!(self.inputs[0], Slot::Register { .. }) => {
                Some(self.circuit.constant(-1, width))
            }
            (Gate::Slice(0) | Gate::Extend { signed: false }, &[inner]) => {
                let kept = self.kept(inner)?;
                Some(self.circuit.resize(kept, width, false))
            }
            (Gate::Binary(BitOp::And), &[inner, mask]) if self.is_fixed(mask) => {
                let kept = self.kept(inner)?;
                Some(self.circuit.binary(BitOp::And, kept, mask))
            }
            _ => None,
        }
    }
}
