//! How a value is cut into pieces of register types to be passed. This follows LLVM, which defines the ABI of the
//! types that C lacks.

use gisel_mir::op::*;
use gisel_mir::{Param, ParamFlags, Type, operands};

use super::{Abi, ShortVectors};
use crate::legalize::{Cx, Op, Val, Values};

/// A value's type, and the `count` pieces of type `piece` that carry it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Carrier {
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
    #[inline]
    pub fn of(cx: Cx, abi: &Abi, ty: Type, param: Param) -> Carrier {
        let is_plain = param.flags.is_empty() && ty != Type::I1 && cx.is_register(ty);
        let (form, piece, count) = match ty.is_vector() {
            _ if is_plain => (Form::Unchanged, ty, 1),
            true => vector_pieces(cx, abi, ty),
            false => scalar_pieces(cx, abi, ty, param.flags),
        };
        Carrier { ty, param, piece, count, form: if piece == ty { Form::Unchanged } else { form } }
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
        Carrier::of(cx, abi, self.ty.element(), Param::default())
    }

    #[inline]
    pub fn split<'a>(&self, abi: &Abi, value: Val<'a>) -> Values<'a> {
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
            Form::Lanes => {
                let lanes = value.bitcast(self.ty.with_element(piece));
                (0..self.count).map(|index| lanes.subvector(index * piece.lanes(), piece.lanes())).collect()
            }
            Form::WiderLanes => value.low(piece.lane_bits()).into(),
            Form::Elements => value.each_lane().flat_map(|lane| self.element(cx, abi).split(abi, lane)).collect(),
        }
    }

    #[inline]
    pub fn join<'a>(&self, abi: &Abi, pieces: &[Val<'a>]) -> Val<'a> {
        let (cx, ty) = (pieces[0].cx, self.ty);
        match (self.form, pieces) {
            (Form::Unchanged, _) => pieces[0],
            (Form::Bits, [only]) => only.to_int().low(ty.bits()).bitcast(ty),
            (Form::Bits, _) => {
                let inputs: Vec<_> = pieces.iter().map(|&piece| piece.into()).collect();
                cx.value(G_MERGE_VALUES, Type::int(self.piece.bits() * self.count), &inputs).low(ty.bits()).bitcast(ty)
            }
            (Form::Lanes, _) => cx.concat(pieces, ty.lanes()).bitcast(ty),
            (Form::WiderLanes, _) => pieces[0].low(ty.lane_bits()),
            (Form::Elements, _) => {
                let element = self.element(cx, abi);
                cx.vector(
                    &pieces.chunks(element.count as usize).map(|lane| element.join(abi, lane)).collect::<Values>(),
                )
            }
        }
    }

    /// `piece` with the promise of an extended parameter, which lets the combiner drop extensions.
    pub fn assert_extended<'a>(&self, piece: Val<'a>) -> Val<'a> {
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
    let is_vector = flags.contains(ParamFlags::ONE_LANE) && abi.short_vectors == ShortVectors::WiderLanes;
    let piece = match ty.bits() {
        ..=16 if ty.is_float() && !cx.is_register(ty) => Type::F32,
        _ if ty.is_float() => {
            if !cx.is_register(ty) {
                cx.fail(format_args!("passing the type {ty}"));
            }
            ty
        }
        8 | 16 | 32 | 64 if is_vector => Type::F64,
        bits if cx.is_register(ty) && (bits >= 32 || !is_extended) => ty,
        ..=32 => Type::I32,
        _ => Type::I64,
    };
    (Form::Bits, piece, ty.bits().div_ceil(piece.bits()))
}

fn vector_pieces(cx: Cx, abi: &Abi, ty: Type) -> (Form, Type, u32) {
    let lanes = ty.lanes();
    // Vectors of 16-bit floats take vector registers even where nothing computes on them.
    let element = if cx.vector_types(ty.element()).next().is_none() { ty.element().as_int() } else { ty.element() };
    let element = if ty.lane_bits() == 16 { element } else { ty.element() };
    let pads_freely = abi.short_vectors == ShortVectors::MoreLanes || ty.is_float();
    let is_padded = |part: &Type| part.lanes() == lanes.next_power_of_two() || pads_freely && part.lanes() > lanes;
    let mut wider = [8, 16, 32, 64].into_iter().map(|bits| ty.with_int_lanes(bits));
    if let Some(piece) = cx.vector_types(element).find(is_padded) {
        (Form::Lanes, piece, 1)
    } else if let Some(piece) = wider.find(|&wide| ty.is_int() && wide.bits() > ty.bits() && cx.is_register(wide)) {
        (Form::WiderLanes, piece, 1)
    } else if let Some(piece) = cx.vector_types(element).rfind(|part| lanes.is_power_of_two() && part.lanes() < lanes) {
        (Form::Lanes, piece, lanes / piece.lanes())
    } else {
        let element = Carrier::of(cx, abi, ty.element(), Param::default());
        (Form::Elements, element.piece, element.count * lanes)
    }
}
