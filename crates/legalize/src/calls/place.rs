//! Gives each piece of the arguments and results a register or a place on the stack.

use std::iter::repeat_n;

use gisel_mir::{Align, Bank, Param, ParamFlags, ParamList, PhysReg, Type};
use smallvec::SmallVec;

use super::pieces::Carrier;
use super::{Abi, Groups, StructReturn};
use crate::{Cx, Val};

/// The least size and alignment of a stack argument.
const SLOT: Align = Align(3);
/// No scalar or array is aligned further than this on the stack.
const STACK: Align = Align(4);
/// That of the widest register, which no store needs more than.
const WIDEST: Align = Align::of(64);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Register(PhysReg),
    /// Bytes past the first stack argument.
    Stack(u32),
    /// See [`super::CallingConvention::push_result`].
    Pushed,
}

impl Place {
    pub fn register(self) -> Option<PhysReg> {
        if let Place::Register(reg) = self { Some(reg) } else { None }
    }
}

pub(super) type Carriers = SmallVec<[Carrier; 8]>;
pub(super) type Places = SmallVec<[Place; 8]>;

pub(super) fn carriers(cx: Cx, abi: &Abi, types: impl Iterator<Item = Type>, params: ParamList) -> Carriers {
    types.enumerate().map(|(index, ty)| Carrier::of(cx, abi, ty, cx.func().param(params, index))).collect()
}

/// The pointer to results that do not fit registers.
pub(super) fn hidden_pointer(cx: Cx, abi: &Abi) -> Carrier {
    Carrier::of(cx, abi, Type::PTR, Param { flags: ParamFlags::STRUCT_RETURN, ..Default::default() })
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
    pub fn place(cx: Cx, abi: &Abi, carriers: &[Carrier], is_variadic: bool) -> Arguments {
        let mut arguments = Arguments::default();
        let continues_array = |a: &Carrier, b: &Carrier| {
            is_array_block(abi, b) && a.piece == b.piece && b.param.flags.contains(ParamFlags::CONTINUES)
        };
        for run in carriers.chunk_by(continues_array) {
            arguments.add(cx, abi, run, is_variadic);
        }
        arguments
    }

    /// Places one value, or the elements of one array.
    #[inline]
    fn add(&mut self, cx: Cx, abi: &Abi, run: &[Carrier], is_variadic: bool) {
        let Carrier { ty, param, piece, count, is_paired, .. } = run[0];
        let (bank, count) = (piece.bank() as usize, count as usize * run.len());
        if self.add_special(abi, param) {
            return;
        }
        let size = Align::of(run[0].stored_type().bytes().into());
        let registers = match piece.bank() {
            Bank::General => abi.general_arguments,
            Bank::Float if piece == Type::F80 || is_variadic && size > STACK => &[],
            Bank::Float => abi.float_arguments,
        };
        let is_array = is_array_block(abi, &run[0]);
        let is_pair = abi.groups == Groups::Pairs
            && ty == Type::I128
            && !param.flags.intersects(ParamFlags::MEMBER | ParamFlags::ONE_LANE);
        let starts_even = abi.groups == Groups::EvenPairsAndArrays && !is_array && count > 1 && is_word(piece);
        if starts_even {
            self.used[bank] = self.used[bank].next_multiple_of(2);
        }
        let free = registers.get(self.used[bank]..).unwrap_or_default();
        let taken = if (is_array || is_pair) && free.len() < count { 0 } else { count.min(free.len()) };
        if is_paired && taken > 0 {
            refuse_wide_register(cx, ty);
        }
        self.places.extend(free[..taken].iter().map(|&reg| Place::Register(reg)));
        self.used[bank] += if taken < count && is_array { free.len() } else { taken };
        for index in taken..count {
            let align = match index {
                0 if is_pair || starts_even => STACK,
                0 if is_paired => WIDEST,
                0 if is_array => param.stack_align.unwrap_or(Align::of(ty.bytes().into())).clamp(SLOT, STACK),
                _ if is_array => Align::ONE,
                _ => size.max(SLOT),
            };
            self.push(size.bytes() as u32, align);
        }
    }

    /// Places a pointer that an attribute gives a place of its own. Tells whether it is one.
    #[inline]
    fn add_special(&mut self, abi: &Abi, param: Param) -> bool {
        let is = |flag| param.flags.contains(flag);
        // With `inreg`, the address of a result takes one of the first two registers, if that is free.
        let is_ordinary = is(ParamFlags::IN_REGISTER) && self.used[Bank::General as usize] < 2;
        match abi.struct_return {
            _ if is(ParamFlags::BY_VALUE) => {
                let slots = SLOT.round_up(param.size.max(1).into()) as u32;
                self.push(slots, param.stack_align.unwrap_or(SLOT).max(SLOT));
            }
            _ if is(ParamFlags::NEST) => self.places.push(Place::Register(abi.nest)),
            StructReturn::Register(reg) if is(ParamFlags::STRUCT_RETURN) && !is_ordinary => {
                self.places.push(Place::Register(reg));
            }
            _ => return false,
        }
        true
    }

    /// Each register that is taken, after the index of the carrier that it serves.
    pub fn registers<'a>(&'a self, carriers: &'a [Carrier]) -> impl Iterator<Item = (usize, PhysReg)> + 'a {
        let owners = carriers.iter().enumerate().flat_map(|(index, carrier)| repeat_n(index, carrier.count as usize));
        owners.zip(&self.places).filter_map(|(index, place)| Some((index, place.register()?)))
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
        && (carrier.piece.bank() == Bank::Float || is_word(carrier.piece))
}

fn is_word(piece: Type) -> bool {
    piece.bank() == Bank::General && piece.bits() == 64
}

fn refuse_wide_register(cx: Cx, ty: Type) {
    cx.fail(format_args!("passing or returning {ty} in a 512-bit register"));
}

/// A place for each piece of the results, or `None` if they go through memory.
pub(super) fn place_results(cx: Cx, abi: &Abi, carriers: &[Carrier]) -> Option<Places> {
    let (mut general, mut float, mut pushed) = (abi.general_results.iter(), 0, 0);
    let place = |carrier: &Carrier| {
        let piece = carrier.piece;
        let most = match piece {
            _ if piece.bank() == Bank::General => return general.next().copied().map(Place::Register),
            _ if piece.is_vector() => abi.float_results.len(),
            _ => (abi.scalar_float_results)(
                carrier.stored_type().bits(),
                carrier.param.flags.contains(ParamFlags::IN_REGISTER),
            ),
        };
        if float < most {
            float += 1;
            return Some(Place::Register(abi.float_results[float - 1]));
        }
        pushed += 1;
        let may_push = matches!(carrier.stored_type(), Type::F32 | Type::F64 | Type::F80);
        (may_push && pushed <= abi.pushed_results).then_some(Place::Pushed)
    };
    let pieces = |carrier| repeat_n(carrier, Carrier::register_count(carrier));
    let places = carriers.iter().flat_map(pieces).map(place).collect::<Option<Places>>()?;
    let Some(wide) = carriers.iter().find(|carrier| carrier.is_paired) else { return Some(places) };
    refuse_wide_register(cx, wide.ty);
    None
}

/// Results in memory, laid out as their aggregate is.
pub(super) struct ResultArea {
    pub offsets: Vec<u32>,
    size: u64,
    align: Align,
}

impl ResultArea {
    pub fn of(carriers: &[Carrier]) -> ResultArea {
        let mut area = ResultArea { offsets: Vec::new(), size: 0, align: SLOT };
        for &Carrier { ty, param, .. } in carriers {
            let is_vector = ty.is_vector() || param.flags.contains(ParamFlags::ONE_LANE);
            let natural = Align::of(ty.bytes().into());
            let align = if is_vector { natural } else { natural.min(STACK) };
            let offset = if param.offset == 0 { align.round_up(area.size) } else { param.offset.into() };
            area.offsets.push(offset as u32);
            area.size = area.size.max(offset + align.round_up(ty.bytes().into()));
            area.align = area.align.max(align.min(WIDEST));
        }
        area
    }

    pub fn allocate<'a>(&self, cx: Cx<'a>) -> Val<'a> {
        let address = cx.func_mut().new_temporary(self.size, self.align);
        cx.val(address)
    }
}
