//! The registers and stack places of arguments and results, as a target hands them out.

use std::iter::repeat_n;

use gisel_mir::{Align, Bank, Param, ParamFlags, ParamList, PhysReg, RegSet, Type};
use smallvec::SmallVec;

use super::Abi;
use super::pieces::Carrier;
use crate::{Cx, Val};

/// The least size and alignment of a stack argument.
const SLOT: Align = Align(3);
/// No scalar is aligned further than this.
const STACK: Align = Align(4);
/// That of the widest register, which no store needs more than.
const WIDEST: Align = Align::of(64);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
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
pub type Places = SmallVec<[Place; 8]>;

pub(super) fn carriers(cx: Cx, abi: &Abi, types: impl Iterator<Item = Type>, params: ParamList) -> Carriers {
    types.enumerate().map(|(index, ty)| Carrier::of(cx, abi, ty, cx.func().param(params, index))).collect()
}

/// The pointer to results that do not fit registers.
pub(super) fn hidden_pointer(cx: Cx, abi: &Abi) -> Carrier {
    Carrier::of(cx, abi, Type::PTR, Param { flags: ParamFlags::STRUCT_RETURN, ..Default::default() })
}

/// Where the arguments of one call are.
#[derive(Default)]
pub struct Arguments {
    /// One for each piece.
    pub places: Places,
    /// The registers taken in each bank.
    pub used: [usize; 2],
    pub stack_size: u32,
    pub stack_align: Align,
    /// What the convention has no place for.
    pub refused: Option<&'static str>,
}

impl Arguments {
    pub(super) fn place(cx: Cx, abi: &Abi, carriers: &[Carrier], is_variadic: bool) -> Arguments {
        let arguments = (abi.place_arguments)(carriers, is_variadic);
        if let Some(what) = arguments.refused {
            cx.fail(format_args!("{what} in this calling convention"));
        }
        arguments
    }

    /// Gives each piece the first free register of its list, or else a place on the stack. The lists may overlap.
    pub fn from_lists(carriers: &[Carrier], is_variadic: bool, list: fn(&Carrier) -> &'static [PhysReg]) -> Arguments {
        let mut arguments = Arguments { refused: is_variadic.then_some("variable arguments"), ..Arguments::default() };
        let mut taken = RegSet::EMPTY;
        for carrier in carriers {
            if carrier.param.flags.contains(ParamFlags::BY_VALUE) {
                arguments.refused = Some("a `byval` argument");
            } else if carrier.ty.is_vector() && carrier.piece.bank() == Bank::General {
                arguments.refused = Some("a vector that is passed lane by lane");
            }
            for _ in 0..carrier.count {
                if let Some(&reg) = list(carrier).iter().find(|&&reg| !taken.contains(reg)) {
                    taken.insert(reg);
                    arguments.take(reg.bank(), &[reg]);
                    continue;
                }
                if carrier.count > 1 || carrier.param.flags.contains(ParamFlags::IN_ARRAY) {
                    arguments.refused = Some("an array or a value of several words on the stack");
                }
                arguments.push_piece(carrier, Align::ONE);
            }
        }
        arguments
    }

    /// The same, for a convention that puts nothing on the stack.
    pub fn only_in_registers(
        carriers: &[Carrier],
        is_variadic: bool,
        list: fn(&Carrier) -> &'static [PhysReg],
    ) -> Arguments {
        let arguments = Arguments::from_lists(carriers, is_variadic, list);
        if arguments.stack_size > 0 {
            Arguments { refused: Some("an argument on the stack"), ..arguments }
        } else {
            arguments
        }
    }

    /// The bytes that the callee takes off the stack.
    #[inline]
    pub(super) fn popped_bytes(&self, cx: Cx, abi: &Abi) -> u16 {
        let Some(popped) = abi.popped_bytes else { return 0 };
        u16::try_from(popped(self.stack_bytes())).unwrap_or_else(|_| {
            cx.fail(format_args!("64 KiB of arguments that the callee takes off the stack"));
            0
        })
    }

    /// Those of a bank's argument registers that are not taken yet.
    #[inline]
    pub fn free<'a>(&self, bank: Bank, registers: &'a [PhysReg]) -> &'a [PhysReg] {
        registers.get(self.used[bank as usize]..).unwrap_or_default()
    }

    /// Puts the next pieces in the first of a bank's free registers.
    #[inline]
    pub fn take(&mut self, bank: Bank, registers: &[PhysReg]) {
        for &reg in registers {
            self.places.push(Place::Register(reg));
        }
        self.used[bank as usize] += registers.len();
    }

    /// Puts the next piece on the stack.
    pub fn push(&mut self, bytes: u32, align: Align) {
        let offset = align.round_up(self.stack_size.into()) as u32;
        self.places.push(Place::Stack(offset));
        self.stack_size = offset + bytes;
        self.stack_align = self.stack_align.max(align);
    }

    /// Puts the next piece in whole slots, aligned to its size or to `least`.
    pub fn push_piece(&mut self, carrier: &Carrier, least: Align) {
        let size = carrier.stored_size();
        self.push(size.bytes() as u32, size.max(SLOT).max(least));
    }

    /// Puts the copy that a `byval` pointer stands for in whole slots.
    pub fn push_copy(&mut self, param: Param) {
        self.push(SLOT.round_up(param.size.max(1).into()) as u32, param.stack_align.unwrap_or(SLOT).max(SLOT));
    }

    /// Each register that is taken, after the index of the carrier that it serves.
    pub(super) fn registers<'a>(&'a self, carriers: &'a [Carrier]) -> impl Iterator<Item = (usize, PhysReg)> + 'a {
        let owners = carriers.iter().enumerate().flat_map(|(index, carrier)| repeat_n(index, carrier.count as usize));
        owners.zip(&self.places).filter_map(|(index, place)| Some((index, place.register()?)))
    }

    /// The bytes of stack that the arguments take, in whole slots.
    pub fn stack_bytes(&self) -> u32 {
        SLOT.round_up(self.stack_size.into()) as u32
    }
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
