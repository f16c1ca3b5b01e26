//! Gives each piece of the arguments and results a register or a place on the stack.

use gisel_mir::{Align, Bank, ParamFlags, ParamList, PhysReg, Type};
use smallvec::SmallVec;

use super::pieces::Carrier;
use super::{Abi, Groups, StructReturn};
use crate::legalize::Cx;

/// The least size and alignment of a stack argument.
const SLOT: Align = Align(3);
/// No scalar or array is aligned further than this on the stack.
const STACK: Align = Align(4);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Register(PhysReg),
    /// Bytes past the first stack argument.
    Stack(u32),
    /// See [`super::CallingConvention::push_result`].
    Pushed,
}

pub(super) type Carriers = SmallVec<[Carrier; 8]>;
pub(super) type Places = SmallVec<[Place; 8]>;

pub(super) fn carriers(cx: Cx, abi: &Abi, types: impl Iterator<Item = Type>, params: ParamList) -> Carriers {
    types.enumerate().map(|(index, ty)| Carrier::of(cx, abi, ty, cx.func().param(params, index))).collect()
}

/// The pointer to results that do not fit registers.
pub(super) fn hidden_pointer(cx: Cx, abi: &Abi) -> Carrier {
    Carrier::of(cx, abi, Type::PTR, gisel_mir::Param { flags: ParamFlags::STRUCT_RETURN, ..Default::default() })
}

/// Where the arguments of one call are.
#[derive(Default)]
pub(super) struct Arguments {
    /// One for each piece.
    pub places: Places,
    /// The registers taken in each bank.
    pub used: [usize; 2],
    pub stack_size: u32,
    pub stack_align: Align,
}

impl Arguments {
    pub fn place(abi: &Abi, carriers: &[Carrier], is_variadic: bool) -> Arguments {
        let mut arguments = Arguments::default();
        let continues_array = |a: &Carrier, b: &Carrier| {
            is_array_block(abi, b) && a.piece == b.piece && b.param.flags.contains(ParamFlags::CONTINUES)
        };
        for run in carriers.chunk_by(continues_array) {
            arguments.add(abi, run, is_variadic);
        }
        arguments
    }

    /// Places one value, or the elements of one array.
    #[inline]
    fn add(&mut self, abi: &Abi, run: &[Carrier], is_variadic: bool) {
        let Carrier { ty, param, piece, count, .. } = run[0];
        let (bank, count) = (piece.bank() as usize, count as usize * run.len());
        let natural = Align::of(piece.bytes().into());
        match abi.struct_return {
            _ if param.flags.contains(ParamFlags::BY_VALUE) => {
                return self.push(param.size, param.stack_align.unwrap_or(SLOT).max(SLOT));
            }
            _ if param.flags.contains(ParamFlags::NEST) => return self.places.push(Place::Register(abi.nest)),
            StructReturn::Register(reg) if param.flags.contains(ParamFlags::STRUCT_RETURN) => {
                return self.places.push(Place::Register(reg));
            }
            _ => {}
        }
        let registers = match piece.bank() {
            Bank::General => abi.general_arguments,
            Bank::Float if piece == Type::F80 || is_variadic && natural > STACK => &[],
            Bank::Float => abi.float_arguments,
        };
        let is_wide = piece == Type::I64 && !ty.is_vector() && ty.bits() > 64;
        let (is_array, is_even) = (is_array_block(abi, &run[0]), abi.groups == Groups::EvenPairsAndArrays);
        if is_wide && is_even {
            self.used[bank] = self.used[bank].next_multiple_of(2);
        }
        let free = registers.get(self.used[bank]..).unwrap_or_default();
        let is_group = is_array || is_wide && count == 2;
        let taken = if is_group && free.len() < count { 0 } else { count.min(free.len()) };
        self.places.extend(free[..taken].iter().map(|&reg| Place::Register(reg)));
        self.used[bank] += if taken < count && is_even { free.len() } else { taken };
        for index in taken..count {
            let align = match index {
                0 if is_wide => STACK,
                0 if is_array => param.stack_align.unwrap_or(natural).clamp(SLOT, STACK),
                _ if is_array => natural,
                _ => natural.max(SLOT),
            };
            self.push(natural.bytes() as u32, align);
        }
    }

    fn push(&mut self, bytes: u32, align: Align) {
        let offset = align.round_up(self.stack_size.into()) as u32;
        self.places.push(Place::Stack(offset));
        self.stack_size = offset + bytes;
        self.stack_align = self.stack_align.max(align);
    }

    /// The bytes of stack that the arguments take, in whole slots.
    pub fn stack_bytes(&self) -> u32 {
        SLOT.round_up(self.stack_size.into()) as u32
    }
}

fn is_array_block(abi: &Abi, carrier: &Carrier) -> bool {
    carrier.param.flags.contains(ParamFlags::IN_ARRAY)
        && abi.groups == Groups::EvenPairsAndArrays
        && (carrier.piece.bank() == Bank::Float || carrier.piece.bits() == 64)
}

/// A place for each piece of the results, or `None` if they go through memory.
pub(super) fn place_results(abi: &Abi, carriers: &[Carrier]) -> Option<Places> {
    let (mut general, mut float, mut pushed) = (abi.general_results.iter(), 0, 0);
    let place = |piece: Type| match piece.bank() {
        Bank::General => general.next().copied().map(Place::Register),
        Bank::Float if piece == Type::F80 => {
            pushed += 1;
            (pushed <= abi.pushed_results).then_some(Place::Pushed)
        }
        Bank::Float => {
            float += 1;
            let reg =
                abi.float_results.get(float - 1).filter(|_| piece.is_vector() || float <= abi.scalar_float_results);
            reg.copied().map(Place::Register)
        }
    };
    carriers.iter().flat_map(|carrier| std::iter::repeat_n(carrier.piece, carrier.count as usize)).map(place).collect()
}

/// The offset of each result in memory, as in a structure, and their total size.
pub(super) fn result_offsets(carriers: &[Carrier]) -> (Vec<u32>, u32) {
    let mut end = 0u32;
    let offset = |carrier: &Carrier| {
        let size = carrier.ty.bytes().next_power_of_two();
        let align = if carrier.ty.is_vector() { size } else { size.min(STACK.bytes() as u32) };
        let offset = end.next_multiple_of(align);
        end = offset + carrier.ty.bytes().next_multiple_of(align);
        offset
    };
    (carriers.iter().map(offset).collect(), end)
}
