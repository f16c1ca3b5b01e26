//! Lane operations. A vector of one lane is a scalar in MIR, so each has a case for that.

use gisel_mir::op::*;
use gisel_mir::{Constant, Flags, Reg, Type, operands};
use smallvec::SmallVec;

use super::{Translator, Value};
use crate::error::Result;
use crate::types::{TypeId, TypeKind};

impl Translator<'_> {
    /// The element type and lane count of a vector.
    pub(super) fn expect_vector(&self, value: Value) -> Result<(TypeId, u32)> {
        match self.types().sized(value.ty())?.kind {
            TypeKind::Vector { element, lanes } => Ok((element, lanes)),
            _ => bail!("expected a vector, found {}", self.types().show(value.ty())),
        }
    }

    pub(super) fn splat(&mut self, scalar: Reg, lanes: u32) -> Reg {
        let ty = self.func.ty(scalar).with_lanes(lanes);
        match self.func.constant(scalar) {
            _ if lanes == 1 => scalar,
            Some(constant @ (Constant::Bits(_) | Constant::Undef)) => self.func.intern(ty, constant),
            _ => {
                let (undef, first) = (self.func.undef(ty), self.func.const_int(Type::I64, 0));
                let seed = self.build().value(G_INSERT_VECTOR_ELT, ty, operands![undef, scalar, first]);
                self.build().shuffle(seed, undef, &vec![0; lanes as usize])
            }
        }
    }

    /// A lane index as an `i64`, unless it is known to be out of range.
    fn lane_index(&mut self, index: Value, lanes: u32) -> Result<Option<Reg>> {
        self.expect_class(index, |ty| ty.is_int() && !ty.is_vector(), "an integer index")?;
        let index = self.reg(index)?;
        let is_outside = self.func.bits_of(index).is_some_and(|index| index >= lanes.into());
        Ok((!is_outside).then(|| self.build().resize(G_ZEXT, Type::I64, index)))
    }

    pub fn extract_element(&mut self, vector: Value, index: Value) -> Result<Value> {
        let (element, lanes) = self.expect_vector(vector)?;
        let source = self.reg(vector)?;
        Ok(match self.lane_index(index, lanes)? {
            None => Value::reg(element, self.func.undef(self.mir(element))),
            Some(_) if lanes == 1 => Value::reg(element, source),
            Some(index) => self.emit(G_EXTRACT_VECTOR_ELT, element, operands![source, index], Flags::empty()),
        })
    }

    pub fn insert_element(&mut self, vector: Value, element: Value, index: Value) -> Result<Value> {
        let (element_type, lanes) = self.expect_vector(vector)?;
        self.types().expect(element.ty(), element_type)?;
        let (source, element) = (self.reg(vector)?, self.reg(element)?);
        Ok(match self.lane_index(index, lanes)? {
            None => Value::reg(vector.ty(), self.func.undef(self.mir(vector.ty()))),
            Some(_) if lanes == 1 => Value::reg(vector.ty(), element),
            Some(index) => {
                self.emit(G_INSERT_VECTOR_ELT, vector.ty(), operands![source, element, index], Flags::empty())
            }
        })
    }

    pub fn shuffle(&mut self, first: Value, second: Value, mask: Value) -> Result<Value> {
        self.types().expect(self.expect_vector(mask)?.0, TypeId::I32)?;
        let Some(mask) = mask.as_constant() else { bail!("a shuffle's mask must be a constant") };
        let lanes = self.pool().lanes(self.pool().get(mask)?, self.types())?;
        let pick = |lane: Option<u128>| lane.map_or(-1, |lane| lane.try_into().unwrap_or(i32::MAX));
        self.shuffle_by(first, second, &lanes.into_iter().map(pick).collect::<SmallVec<[i32; 32]>>())
    }

    pub(super) fn shuffle_by(&mut self, first: Value, second: Value, mask: &[i32]) -> Result<Value> {
        let (element, lanes) = self.expect_vector(first)?;
        self.types().expect(second.ty(), first.ty())?;
        ensure!(mask.iter().all(|&lane| lane < 2 * lanes as i32), "a shuffle's mask names a lane that does not exist");
        self.expand(mask.len())?;
        let ty = self.scratch.types.vector(element, mask.len() as u64)?;
        let sources = [self.reg(first)?, self.reg(second)?];
        if lanes > 1 && mask.len() > 1 {
            return Ok(Value::reg(ty, self.build().shuffle(sources[0], sources[1], mask)));
        }
        let element = self.mir(element);
        let pick = |&lane: &i32| match u32::try_from(lane) {
            Ok(lane) => self.build().extract_lane(sources[(lane / lanes) as usize], lane % lanes),
            Err(_) => self.func.undef(element),
        };
        let picked: Vec<Reg> = mask.iter().map(pick).collect();
        Ok(Value::reg(ty, self.build().build_vector(&picked)))
    }
}
