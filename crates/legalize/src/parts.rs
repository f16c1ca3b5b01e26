//! The map from each value of an illegal type to the parts that carry it.
//!
//! A value that is used before its definition has been reached, such as a phi's, gets fresh registers as parts. The
//! definition then writes those.

use gisel_mir::{Constant, Inst, Reg, Type};

use super::layout::{LIMB_BITS, Layout};
use super::rewriter::Rewriter;
use super::{Val, Values, vector};

const ABSENT: u32 = u32::MAX;
/// Copying the list of a vector with more parts than this for each lane that is inserted would take quadratic time.
const FEW_PARTS: u32 = 16;

#[derive(Default)]
pub(super) struct PartMap {
    starts: Vec<u32>,
    parts: Vec<Reg>,
    /// A vector whose list nothing else shares, and which one instruction reads.
    disposable: Option<Reg>,
}

impl PartMap {
    pub fn clear(&mut self) {
        self.starts.clear();
        self.parts.clear();
        self.disposable = None;
    }

    fn start(&self, reg: Reg) -> Option<u32> {
        self.starts.get(reg.index()).copied().filter(|&start| start != ABSENT)
    }

    fn set_start(&mut self, reg: Reg, start: u32) {
        if self.starts.len() <= reg.index() {
            self.starts.resize(reg.index() + 1, ABSENT);
        }
        self.starts[reg.index()] = start;
    }

    fn insert(&mut self, reg: Reg, parts: &[Val]) -> u32 {
        let start = self.parts.len() as u32;
        self.parts.extend(parts.iter().map(|part| part.reg));
        self.set_start(reg, start);
        start
    }
}

impl<'a> Rewriter<'a> {
    /// The value of `ty` that these parts carry.
    pub(super) fn assemble(&'a self, ty: Type, parts: &[Val<'a>]) -> Val<'a> {
        debug_assert_eq!(parts.len() as u32, self.layout(ty).parts(ty).1);
        if self.is_register(ty) {
            return parts[0];
        }
        let whole = self.fresh(ty);
        self.parts.borrow_mut().insert(whole.reg, parts);
        whole
    }

    /// Defines the result of a `G_INSERT_VECTOR_ELT` into a long vector, if it can. In a chain of them, each takes
    /// over the list of the one before.
    pub(super) fn insert_into_list(&'a self, inst: Inst) -> bool {
        let [result, vector, element, index] = self.func().regs(inst).map(|reg| self.val(reg));
        let Layout::Vectors(part, FEW_PARTS..) = vector.layout() else { return false };
        let lane = index.constant().filter(|&lane| lane < vector.lanes().into() && !result.has_parts());
        let Some(lane) = lane.map(|lane| lane as u32) else { return false };
        let changed = vector.part(lane / part.lanes()).with_lane(lane % part.lanes(), element);
        let is_disposable = self.parts.borrow().disposable == Some(vector.reg);
        result.share_parts(if is_disposable { vector } else { self.assemble(vector.ty(), &vector.parts()) });
        let (start, func) = (result.first_part(), self.func());
        let mut map = self.parts.borrow_mut();
        map.parts[(start + lane / part.lanes()) as usize] = changed.reg;
        let is_read_once = func.has_one_use(result.reg) && func.debug.terms.name_of(result.reg).is_none();
        map.disposable = is_read_once.then_some(result.reg);
        true
    }

    /// Lets source variables follow their values into the parts.
    pub(super) fn split_terms(&'a self) {
        let count = self.func().debug.terms.name_count();
        for value in (0..count).map(|index| self.val(Reg::new(index))) {
            if self.func().debug.terms.name_of(value.reg).is_some()
                && value.has_parts()
                && matches!(value.layout(), Layout::Promoted(_) | Layout::Limbs(_) | Layout::Vectors(..))
            {
                let parts: Vec<_> = value.parts().iter().map(|part| part.reg).collect();
                self.func_mut().split_term(value.reg, &parts);
            }
        }
    }
}

impl<'a> Val<'a> {
    pub(super) fn layout(self) -> Layout {
        self.cx.layout(self.ty())
    }

    pub(super) fn has_parts(self) -> bool {
        self.cx.parts.borrow().start(self.reg).is_some()
    }

    /// A value of a register type is its own only part.
    pub(super) fn part(self, index: u32) -> Val<'a> {
        if self.cx.is_register(self.ty()) {
            return self;
        }
        let at = self.first_part() + index;
        self.cx.val(self.cx.parts.borrow().parts[at as usize])
    }

    pub(super) fn parts(self) -> Values<'a> {
        (0..self.layout().parts(self.ty()).1).map(|index| self.part(index)).collect()
    }

    /// Gives this value, which has no parts yet, those of `other`.
    pub(super) fn share_parts(self, other: Val<'a>) {
        let start = other.first_part();
        self.cx.parts.borrow_mut().set_start(self.reg, start);
    }

    /// The parts of parts, down to register types, with a mask's lanes as wide as those of `model`.
    pub(super) fn registers_like(self, model: Val<'a>) -> Values<'a> {
        match self.layout() {
            Layout::Register => [self].into_iter().collect(),
            Layout::Mask => {
                let model = model.part(0);
                self.mask(model.lane_bits()).registers_like(model)
            }
            _ => self.parts().into_iter().flat_map(|part| part.registers_like(part)).collect(),
        }
    }

    fn first_part(self) -> u32 {
        let known = self.cx.parts.borrow().start(self.reg);
        known.unwrap_or_else(|| {
            let (layout, constant) = (self.layout(), self.cx.func().constant(self.reg));
            let (ty, count) = match layout {
                Layout::Mask => (self.ty().with_int_lanes(vector::mask::likely_width(self)), 1),
                _ => layout.parts(self.ty()),
            };
            let part = |index| match constant {
                None => self.cx.fresh(ty),
                Some(_) if layout == Layout::Mask => self.mask(ty.lane_bits()),
                Some(constant) => self.constant_part(constant, ty, index),
            };
            let parts: Values = (0..count).map(part).collect();
            self.cx.parts.borrow_mut().insert(self.reg, &parts)
        })
    }

    fn constant_part(self, constant: Constant, ty: Type, index: u32) -> Val<'a> {
        let cx = self.cx;
        match constant {
            Constant::Bits(bits) if self.ty().is_vector() => cx.bits(ty, bits),
            Constant::Bits(bits) => cx.bits(ty, bits.unbounded_shr(index * LIMB_BITS)),
            Constant::Lanes(_) => {
                let lane = |lane| if lane < self.lanes() { self.lane(lane) } else { cx.undef(ty.element()) };
                cx.vector(&(index * ty.lanes()..(index + 1) * ty.lanes()).map(lane).collect::<Values>())
            }
            Constant::Undef => cx.undef(ty),
            Constant::Address(..) => cx.refuse(ty, format_args!("an address of type {}", self.ty())),
        }
    }
}
