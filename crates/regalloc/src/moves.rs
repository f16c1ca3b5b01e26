//! Turns moves that happen at once into copies, spills and reloads that happen one after another.
//!
//! No register is set aside for this. A cycle, or a move from memory to memory, takes a spare register where there is
//! one, and otherwise goes through a slot.

use gisel_mir::op::*;
use gisel_mir::{
    Align, Anchor, Flags, Function, Inst, Operand, PhysReg, Position, Reg, RegClass, RegSet, Slot, SlotKind, operands,
};

/// Where a value is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Reg(PhysReg),
    Slot(Slot),
    /// Nowhere: a copy of this instruction computes it again.
    Remat(Inst),
}

impl Place {
    /// Numbers the places that can be written.
    #[inline]
    fn key(self) -> Option<usize> {
        match self {
            Place::Reg(reg) => Some(reg.index()),
            Place::Slot(slot) => Some(Reg::FIRST_VIRTUAL as usize + slot.index()),
            Place::Remat(_) => None,
        }
    }

    #[inline]
    pub fn regs(self) -> RegSet {
        if let Place::Reg(reg) = self { RegSet::single(reg) } else { RegSet::EMPTY }
    }
}

/// What the allocators need to know of a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Shape {
    pub class: RegClass,
    /// A power of two, and at least four: narrower moves are no cheaper.
    pub bytes: u8,
}

impl Shape {
    pub const SIZE_CLASSES: usize = 8;

    #[inline]
    pub fn of(func: &Function, value: Reg) -> Shape {
        Shape { class: func.class(value), bytes: func.ty(value).bytes().max(4).next_power_of_two() as u8 }
    }

    #[inline]
    pub fn size_class(self) -> usize {
        self.bytes.trailing_zeros() as usize
    }

    pub fn new_slot(self, func: &mut Function) -> Slot {
        func.new_slot(self.bytes.into(), Align::of(self.bytes.min(16).into()), SlotKind::Spill)
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Move {
    pub to: Place,
    pub from: Place,
    pub shape: Shape,
}

#[inline]
pub(super) fn slot_address(slot: Slot) -> Operand {
    Operand::address(Anchor::Slot(slot), 0)
}

/// The bytes that a `COPY` moves. A reserved register has no type, and is as wide as the other side.
pub(super) fn copied_bytes(func: &Function, copy: Inst) -> u8 {
    let virtuals = func.regs::<2>(copy).into_iter().filter(|reg| !reg.is_physical());
    virtuals.map(|reg| Shape::of(func, reg).bytes).min().unwrap_or(8)
}

/// Gives a `COPY` of the input, whose registers are physical by now, its final form.
pub(super) fn finish_copy(func: &mut Function, copy: Inst, bytes: u8) {
    let [to, from] = func.regs(copy);
    if to == from {
        func.erase(copy);
    } else {
        func.set_inputs(copy, operands![from, i64::from(bytes)]);
    }
}

/// Adds the one instruction that fills a register.
pub(super) fn load(func: &mut Function, at: Position, to: PhysReg, from: Place, bytes: u8) {
    func.frame.written.insert(to);
    match from {
        Place::Reg(from) => {
            _ = func.insert_inline(at, COPY, &[to.reg()], operands![from, i64::from(bytes)], Flags::empty())
        }
        Place::Slot(slot) => _ = func.insert_inline(at, RELOAD, &[to.reg()], &[slot_address(slot)], Flags::empty()),
        Place::Remat(original) => {
            let copy = func.duplicate(original, at);
            func.operands_mut(copy)[0] = to.into();
            if let Position::Before(next) = at {
                func.set_loc(copy, func.loc(next));
            }
        }
    }
}

pub(super) fn store(func: &mut Function, at: Position, to: Slot, from: PhysReg) {
    func.insert_inline(at, SPILL, &[], &[from.into(), slot_address(to)], Flags::empty());
}

const NO_MOVE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Traffic {
    /// The moves still to come that read this place, and the one that writes it.
    readers: u32,
    writer: u32,
}

#[derive(Clone, Copy)]
enum Purpose {
    BreakCycle,
    BorrowRegister,
}

#[derive(Default)]
pub(super) struct ParallelMove {
    moves: Vec<Move>,
    /// By [`Place::key`]. Emitting leaves every entry idle again.
    traffic: Vec<Traffic>,
    ready: Vec<u32>,
    temporaries: [[Option<Slot>; Shape::SIZE_CLASSES]; 2],
    allocatable: RegSet,
    spare: RegSet,
    /// By class, the size of the function's largest value.
    widest: [u8; RegClass::LIMIT],
}

impl ParallelMove {
    pub fn start_function(&mut self, allocatable: RegSet, widest: [u8; RegClass::LIMIT]) {
        self.moves.clear();
        self.temporaries = Default::default();
        (self.allocatable, self.widest) = (allocatable, widest);
    }

    #[inline]
    pub fn add(&mut self, step: Move) {
        if step.to != step.from {
            self.moves.push(step);
        }
    }

    /// Emits the moves added so far. Those of the `spare` registers that they do not name may be overwritten.
    #[inline]
    pub fn emit(&mut self, func: &mut Function, at: Position, spare: RegSet) {
        if !self.moves.is_empty() {
            self.emit_all(func, at, spare);
        }
    }

    fn emit_all(&mut self, func: &mut Function, at: Position, spare: RegSet) {
        self.spare = self.moves.iter().fold(spare, |spare, step| spare - step.to.regs() - step.from.regs());
        if let [only] = self.moves[..] {
            self.transfer(func, at, only);
        } else {
            self.count_traffic(func);
            self.emit_ready(func, at);
            for index in 0..self.moves.len() {
                if self.traffic_of(self.moves[index].to).is_some_and(|traffic| traffic.writer == index as u32) {
                    self.emit_cycle(func, at, index);
                }
            }
        }
        self.moves.clear();
    }

    fn traffic_of(&mut self, place: Place) -> Option<&mut Traffic> {
        self.traffic.get_mut(place.key()?)
    }

    fn count_traffic(&mut self, func: &Function) {
        let places = Reg::FIRST_VIRTUAL as usize + func.slots.len();
        if self.traffic.len() < places {
            self.traffic.resize(places, Traffic { readers: 0, writer: NO_MOVE });
        }
        // An instruction may ask twice for one value in one register.
        self.moves.retain(|step| {
            let is_first =
                step.to.key().is_some_and(|to| std::mem::replace(&mut self.traffic[to].writer, 0) == NO_MOVE);
            if let Some(from) = step.from.key().filter(|_| is_first) {
                self.traffic[from].readers += 1;
            }
            is_first
        });
        for index in (0..self.moves.len()).rev() {
            let Some(traffic) = self.traffic_of(self.moves[index].to) else { continue };
            traffic.writer = index as u32;
            if traffic.readers == 0 {
                self.ready.push(index as u32);
            }
        }
    }

    fn emit_ready(&mut self, func: &mut Function, at: Position) {
        while let Some(index) = self.ready.pop() {
            let step = self.moves[index as usize];
            self.transfer(func, at, step);
            if let Some(traffic) = self.traffic_of(step.to) {
                traffic.writer = NO_MOVE;
            }
            self.finish_read(step.from);
        }
    }

    fn finish_read(&mut self, place: Place) {
        let Some(traffic) = self.traffic_of(place).filter(|traffic| traffic.readers > 0) else { return };
        traffic.readers -= 1;
        let Traffic { readers, writer } = *traffic;
        if readers == 0 && writer != NO_MOVE {
            self.ready.push(writer);
        }
    }

    /// Sets the source of one move aside, which frees the rest of its cycle.
    fn emit_cycle(&mut self, func: &mut Function, at: Position, index: usize) {
        let Move { from, shape, .. } = self.moves[index];
        let aside = match (self.spare & func.isa.members(shape.class)).first() {
            Some(reg) => Place::Reg(reg),
            None => Place::Slot(self.temporary(func, Purpose::BreakCycle, shape)),
        };
        self.spare = self.spare - aside.regs();
        self.transfer(func, at, Move { to: aside, from, shape });
        self.moves[index].from = aside;
        self.finish_read(from);
        self.emit_ready(func, at);
        self.spare |= aside.regs();
    }

    fn transfer(&mut self, func: &mut Function, at: Position, Move { to, from, shape }: Move) {
        match (to, from) {
            (Place::Reg(to), _) => load(func, at, to, from, shape.bytes),
            (Place::Slot(to), Place::Reg(from)) => store(func, at, to, from),
            (Place::Slot(to), _) => self.store_through_register(func, at, to, from, shape),
            (Place::Remat(_), _) => {}
        }
    }

    fn store_through_register(&mut self, func: &mut Function, at: Position, to: Slot, from: Place, shape: Shape) {
        let members = func.isa.members(shape.class);
        let spare = (self.spare & members).first();
        // The first registers may hold what the unwinder has just delivered.
        let carrier = spare.or((self.allocatable & members).iter().last()).expect("each class in use has a register");
        let holders = func.isa.classes.iter().zip(self.widest).filter(|(class, _)| class.members.contains(carrier));
        let whole = Shape { bytes: holders.fold(shape.bytes, |most, (_, bytes)| most.max(bytes)), ..shape };
        let saved = spare.is_none().then(|| self.temporary(func, Purpose::BorrowRegister, whole));
        if let Some(saved) = saved {
            store(func, at, saved, carrier);
        }
        load(func, at, carrier, from, shape.bytes);
        store(func, at, to, carrier);
        if let Some(saved) = saved {
            load(func, at, carrier, Place::Slot(saved), whole.bytes);
        }
    }

    fn temporary(&mut self, func: &mut Function, purpose: Purpose, shape: Shape) -> Slot {
        *self.temporaries[purpose as usize][shape.size_class()].get_or_insert_with(|| shape.new_slot(func))
    }
}
