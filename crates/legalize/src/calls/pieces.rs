//! How a value is cut into pieces of register types to be passed. This follows LLVM, which defines the ABI of the
//! types that C lacks.

use gisel_mir::op::*;
use gisel_mir::{Align, Bank, Param, ParamFlags, Type, operands};

use super::Abi;
use crate::{Cx, Op, Val, Values};

/// A value's type, and the `count` pieces of type `piece` that carry it.
#[derive(Debug, Clone, Copy)]
pub struct Carrier {
    pub ty: Type,
    pub param: Param,
    pub piece: Type,
    pub count: u32,
    form: Form,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Form {
    Unchanged,
    /// The bits of a scalar, extended to fill the pieces.
    Bits,
    /// Runs of lanes, the last perhaps padded.
    Lanes,
    /// Each lane widened.
    WiderLanes,
    /// Each element passed on its own.
    Elements,
}

impl Carrier {
    #[inline(always)]
    pub(super) fn of(cx: Cx, abi: &Abi, ty: Type, param: Param) -> Carrier {
        if param.flags.is_empty() && ty != Type::I1 && cx.is_register(ty) {
            return Carrier { ty, param, piece: ty, count: 1, form: Form::Unchanged };
        }
        let (form, piece, count) = match ty.is_vector() {
            true => vector_pieces(cx, abi, ty),
            false => scalar_pieces(cx, abi, ty, param.flags),
        };
        Carrier { ty, param, piece, count, form: if piece == ty { Form::Unchanged } else { form } }
    }

    /// Whether it is passed as it is, or as one wider integer.
    #[inline]
    pub(super) fn is_one_piece(&self) -> bool {
        let is_extended = || self.form == Form::Bits && self.ty.is_int() && self.piece.bank() == Bank::General;
        self.count == 1 && (self.form == Form::Unchanged || is_extended())
    }

    /// A bool is always extended, since a callee may read its whole byte.
    fn extension(&self) -> gisel_mir::Opcode {
        match self.param.flags {
            flags if flags.contains(ParamFlags::SIGN_EXTEND) => G_SEXT,
            flags if flags.contains(ParamFlags::ZERO_EXTEND) || self.ty == Type::I1 => G_ZEXT,
            _ => G_ANYEXT,
        }
    }

    fn element(&self, cx: Cx, abi: &Abi) -> Carrier {
        element_carrier(cx, abi, self.ty)
    }

    /// Whether a piece fits no word, so that a positional convention passes its address.
    pub fn exceeds_word(&self) -> bool {
        self.piece.bits() > 64
    }

    /// What a piece is on the stack, where the 16-bit floats of an array lie close together.
    pub fn stored_type(&self) -> Type {
        if self.piece == Type::F32 && self.ty.lane_bits() == 16 { Type::I16 } else { self.piece }
    }

    #[inline]
    pub fn stored_size(&self) -> Align {
        Align::of(self.stored_type().bytes().into())
    }

    pub(super) fn stored<'a>(&self, piece: Val<'a>) -> Val<'a> {
        if self.stored_type() == self.piece { piece } else { piece.to_int().low(16) }
    }

    /// Undoes [`Self::stored`].
    pub(super) fn piece_of<'a>(&self, stored: Val<'a>) -> Val<'a> {
        if self.stored_type() == self.piece { stored } else { stored.resize(G_ANYEXT, 32).bitcast(self.piece) }
    }

    #[inline]
    pub(super) fn split<'a>(&self, abi: &Abi, value: Val<'a>) -> Values<'a> {
        let (cx, piece) = (value.cx, self.piece);
        match self.form {
            Form::Unchanged => value.into(),
            Form::Bits => {
                let bits = value.to_int().resize(self.extension(), piece.bits() * self.count);
                match self.count {
                    1 => bits.bitcast(piece).into(),
                    count => Op::new(cx, G_UNMERGE_VALUES, &vec![piece; count as usize], operands![bits]).emit(),
                }
            }
            Form::Lanes | Form::WiderLanes => {
                let lanes = match self.form {
                    Form::Lanes => value.bitcast(self.ty.with_element(piece)),
                    _ => value.low(piece.lane_bits()),
                };
                (0..self.count).map(|index| lanes.subvector(index * piece.lanes(), piece.lanes())).collect()
            }
            Form::Elements => value.each_lane().flat_map(|lane| self.element(cx, abi).split(abi, lane)).collect(),
        }
    }

    #[inline]
    pub(super) fn join<'a>(&self, abi: &Abi, pieces: &[Val<'a>]) -> Val<'a> {
        let (cx, ty) = (pieces[0].cx, self.ty);
        match (self.form, pieces) {
            (Form::Unchanged, _) => pieces[0],
            (Form::Bits, [only]) => only.bitcast(Type::int(only.ty().bits())).low(ty.bits()).bitcast(ty),
            (Form::Bits, _) => {
                let inputs: Vec<_> = pieces.iter().map(|&piece| piece.into()).collect();
                cx.value(G_MERGE_VALUES, Type::int(self.piece.bits() * self.count), &inputs).low(ty.bits()).bitcast(ty)
            }
            (Form::Lanes, _) => cx.concat(pieces, ty.lanes()).bitcast(ty),
            (Form::WiderLanes, _) => cx.concat(pieces, ty.lanes()).low(ty.lane_bits()),
            (Form::Elements, _) => {
                let element = self.element(cx, abi);
                cx.vector(
                    &pieces.chunks(element.count as usize).map(|lane| element.join(abi, lane)).collect::<Values>(),
                )
            }
        }
    }

    /// `piece` with the promise of an extended parameter, which lets the combiner drop extensions.
    pub(super) fn assert_extended<'a>(&self, piece: Val<'a>) -> Val<'a> {
        let opcode = match self.param.flags {
            _ if self.form != Form::Bits || self.count > 1 || !piece.ty().is_int() => return piece,
            flags if flags.contains(ParamFlags::SIGN_EXTEND) => G_ASSERT_SEXT,
            flags if flags.contains(ParamFlags::ZERO_EXTEND) => G_ASSERT_ZEXT,
            _ => return piece,
        };
        piece.cx.value(opcode, piece.ty(), operands![piece, i64::from(self.ty.bits())])
    }
}

fn scalar_pieces(cx: Cx, abi: &Abi, ty: Type, flags: ParamFlags) -> (Form, Type, u32) {
    let is_extended = flags.intersects(ParamFlags::SIGN_EXTEND | ParamFlags::ZERO_EXTEND) || ty == Type::I1;
    let is_one_lane = flags.contains(ParamFlags::ONE_LANE);
    let is_short_float = ty.is_float() && ty.bits() == 16;
    let own_piece = if is_one_lane { (abi.one_lane_piece)(ty) } else { None };
    let piece = match (ty.bits(), own_piece) {
        (_, Some(piece)) => piece,
        _ if is_short_float && !cx.is_register(ty) => Type::F32,
        _ if ty.is_float() => {
            if !cx.is_register(ty) {
                cx.fail(format_args!("passing the type {ty}"));
            }
            ty
        }
        (bits, _) if cx.is_register(ty) && (bits >= 32 || !is_extended) => ty,
        (..=32, _) => Type::I32,
        _ => Type::I64,
    };
    let bits = if is_one_lane { padded_bits(ty) } else { ty.bits() };
    (Form::Bits, piece, bits.div_ceil(piece.bits()))
}

/// A lane that needs several registers takes a power of two of them.
fn padded_bits(lane: Type) -> u32 {
    if lane.is_int() { lane.bits().next_power_of_two() } else { lane.bits() }
}

fn element_carrier(cx: Cx, abi: &Abi, vector: Type) -> Carrier {
    // Where a 64-bit vector of one lane is a register type, other vectors are cut into those.
    let flags = if vector.lane_bits() == 64 { ParamFlags::ONE_LANE } else { ParamFlags::empty() };
    let element = Carrier::of(cx, abi, vector.element(), Param { flags, ..Param::default() });
    Carrier { count: padded_bits(element.ty).div_ceil(element.piece.bits()), ..element }
}

fn vector_pieces(cx: Cx, abi: &Abi, ty: Type) -> (Form, Type, u32) {
    let lanes = ty.lanes();
    let one_by_one = || {
        let element = element_carrier(cx, abi, ty);
        (Form::Elements, element.piece, element.count * lanes)
    };
    if ty.lane_bits() == 1 && lanes == 64 {
        let is_packed = cx.env.convention.passes_masks_as_bytes(cx.func().features);
        let bytes = cx.vector_types(Type::I8).next_back().filter(|_| is_packed);
        return bytes.map_or_else(one_by_one, |bytes| (Form::WiderLanes, bytes, lanes / bytes.lanes()));
    }
    // Vectors of 16-bit floats take vector registers even where nothing computes on them.
    let is_foreign = ty.lane_bits() == 16 && cx.vector_types(ty.element()).next().is_none();
    let element = if is_foreign { ty.element().as_int() } else { ty.element() };
    let parts = cx.vector_types(element);
    let pads_freely = ty.is_float() || abi.pads_integer_vectors && lanes.is_power_of_two();
    let is_padded = |part: &Type| part.lanes() == lanes.next_power_of_two() || pads_freely && part.lanes() > lanes;
    let mut wider = [8, 16, 32, 64].into_iter().map(|bits| ty.with_int_lanes(bits));
    if let Some(piece) = parts.clone().find(is_padded) {
        (Form::Lanes, piece, 1)
    } else if let Some(piece) = wider.find(|wider| ty.is_int() && wider.bits() > ty.bits() && cx.is_register(*wider)) {
        (Form::WiderLanes, piece, 1)
    } else if let Some(piece) = parts.clone().rfind(|part| lanes.is_power_of_two() && part.lanes() < lanes) {
        (Form::Lanes, piece, lanes / piece.lanes())
    } else {
        one_by_one()
    }
}
