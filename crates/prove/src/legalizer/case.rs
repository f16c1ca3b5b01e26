//! One instruction at particular types, as a function for the legalizer.

use gisel_mir::op::*;
use gisel_mir::{Builder, Flags, FloatFormat, Function, Opcode, Operand, Position, Reg, Traits, Type};

#[derive(Clone, Copy, PartialEq)]
pub enum Input {
    Any(Type),
    /// Sign-extended, in each lane.
    Constant(Type, i128),
    /// A constant vector of small numbers, with `undef` in its second lane.
    Counting(Type),
    Undef(Type),
    /// Any value of this many bits, extended by the opcode.
    Extended(Type, Opcode, u32),
    /// The register that the input before it is.
    Same,
    /// An immediate or a predicate.
    Literal(Operand),
}

#[derive(Clone, PartialEq)]
pub struct Case {
    pub opcode: Opcode,
    pub results: Vec<Type>,
    pub inputs: Vec<Input>,
    pub is_strict: bool,
    /// The flags that it never has.
    pub lacks: Flags,
}

impl Case {
    pub fn with(&self, index: usize, input: Input) -> Case {
        let mut case = self.clone();
        case.inputs[index] = input;
        case
    }

    /// The inputs that may be anything, by their positions.
    pub fn free_inputs(&self) -> Vec<(usize, Type)> {
        let free = |(index, input)| if let &Input::Any(ty) = input { Some((index, ty)) } else { None };
        self.inputs.iter().enumerate().filter_map(free).collect()
    }

    /// That of the first float among its inputs, or else of its result.
    pub fn float_format(&self) -> Option<FloatFormat> {
        let mut types = self.free_inputs().into_iter().map(|(_, ty)| ty).chain(self.results.iter().copied());
        types.find(|ty| ty.is_float())?.float_format()
    }

    /// Each set of the flags that mean something on it, the empty one first. Vectors and most float
    /// operations get only none and all.
    pub fn flag_sets(&self) -> Vec<Flags> {
        // `inbounds` means what `nusw` does, and the others speak of several instructions together.
        let idle = Flags::INBOUNDS | Flags::ARCP | Flags::CONTRACT | Flags::AFN | Flags::REASSOC;
        let is_integer_select = self.opcode == G_SELECT && !self.results[0].is_float();
        let flags = if is_integer_select { Flags::empty() } else { self.opcode.desc().flags - idle - self.lacks };
        let only_passes_them_on = flags.contains(Flags::NNAN) && !self.opcode.is(Traits::PICKS_FLOAT);
        if only_passes_them_on || self.results[0].is_vector() && !flags.is_empty() {
            return vec![Flags::empty(), flags];
        }
        flags.iter().fold(vec![Flags::empty()], |sets, flag| sets.iter().flat_map(|&set| [set, set | flag]).collect())
    }

    /// It starts with `ARGUMENTS` and ends with `RETURN`, which the legalizer leaves alone.
    pub fn function(&self, flags: Flags) -> Function {
        let mut func = Function::default();
        func.strict_floats = self.is_strict;
        let entry = func.new_block();
        let mut b = Builder::new(&mut func, Position::End(entry));
        let (mut arguments, mut operands) = (Vec::new(), Vec::new());
        for &input in &self.inputs {
            let mut argument = |b: &mut Builder, ty| {
                arguments.push(b.func.new_reg(ty));
                arguments[arguments.len() - 1]
            };
            operands.push(match input {
                Input::Any(ty) => argument(&mut b, ty).into(),
                Input::Constant(ty, value) => {
                    let constant = b.func.const_bits(if ty.lane_bits() > 128 { Type::I128 } else { ty }, value as u128);
                    b.cast(G_SEXT, ty, constant).into()
                }
                Input::Counting(ty) => counting(b.func, ty).into(),
                Input::Undef(ty) => b.func.undef(ty).into(),
                Input::Extended(ty, extension, bits) => {
                    let narrow = argument(&mut b, ty.with_int_lanes(bits));
                    b.cast(extension, ty, narrow).into()
                }
                Input::Same => operands[operands.len() - 1],
                Input::Literal(operand) => operand,
            });
        }
        let results: Vec<Reg> = self.results.iter().map(|&ty| b.func.new_reg(ty)).collect();
        let inst = b.inst(self.opcode, &results, &operands);
        b.func.set_flags(inst, flags);
        b.inst(RETURN, &[], &results.into_iter().map(Operand::from).collect::<Vec<_>>());
        func.insert(func.start_of(entry), ARGUMENTS, &arguments, &[]);
        func
    }
}

fn counting(func: &mut Function, ty: Type) -> Reg {
    let lane = |lane: u32| match lane {
        1 => func.undef(ty.element()),
        _ => func.const_bits(ty.element(), (lane % ty.lane_bits()).into()),
    };
    let lanes: Vec<Reg> = (0..ty.lanes()).map(lane).collect();
    func.const_vector(&lanes).expect("its lanes are constants")
}
