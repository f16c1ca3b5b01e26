//! Debug records, and the intrinsics that came before them. A variable that lives in a slot becomes a
//! [`StackVariable`], and every other record a [`Binding`].
//!
//! Records wait until the function has been read, since they may name values and metadata that come later.

use std::ops::Range;

use gisel_mir::debug::{
    Binding, DW_OP_DEREF, DW_OP_FRAGMENT, Field, Fragment, Kind, Loc, Node, NodeId, Spot, StackVariable, Term, TermId,
    Variable,
};
use gisel_mir::op::*;
use gisel_mir::sort::sort;
use gisel_mir::{Align, Anchor, MemAccess, Props, Slot, SlotKind, Symbol, Type, operands};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::expression::{self, Operand};
use super::values::Form;
use super::{MetadataArgument, Translator, Value};
use crate::constants::{ConstKind, join};
use crate::error::Result;
use crate::types::TypeId;

const DW_OP_PLUS_UCONST: u64 = 0x23;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RecordKind {
    /// The variable lies at an address.
    Declare,
    Value,
    /// The variable gets a value, and a store with the same ID puts that at an address, unless it has been removed.
    Assign,
}

#[derive(Clone, Copy)]
enum Argument {
    Value(Value),
    Integer([u64; 2], u32),
    Symbol(Symbol),
    Unknown,
}

#[derive(Clone)]
struct Record {
    kind: RecordKind,
    spot: Spot,
    /// The number of the IR instruction that it stands before.
    instruction: u32,
    variable: Variable,
    /// In the lists of [`Records`].
    arguments: Range<u32>,
    expression: Range<u32>,
    /// For an assignment: its ID, and the slot and the offset in it that it goes to.
    store: Option<(NodeId, Slot, u32)>,
}

#[derive(Default)]
pub struct Records {
    list: Vec<Record>,
    arguments: Vec<Argument>,
    words: Vec<u64>,
    /// The ID of an assignment, with the number of an IR instruction that has it.
    pub stores: Vec<(NodeId, usize)>,
    /// The last record was written as a call, and gets its location later.
    is_unlocated: bool,
}

impl Records {
    pub fn clear(&mut self) {
        self.list.clear();
        self.arguments.clear();
        self.words.clear();
        self.stores.clear();
        self.is_unlocated = false;
    }

    #[inline]
    pub fn locate(&mut self, inlined_at: NodeId) {
        if std::mem::take(&mut self.is_unlocated)
            && let Some(record) = self.list.last_mut()
        {
            record.variable.inlined_at = inlined_at;
        }
    }
}

impl Translator<'_> {
    /// Whether records of this kind are of any use.
    pub fn reads(&self, kind: RecordKind) -> bool {
        self.scratch.follows_values || kind != RecordKind::Value
    }

    /// Both forms of input report a record after the instruction that it stands before. `arguments` are as text has
    /// them, with a list of values spread out. A call has no `location` yet.
    pub fn record(&mut self, kind: RecordKind, arguments: &[MetadataArgument], location: Option<Node>) {
        use MetadataArgument::{Node as Metadata, Value as Operand};
        let is_variable = |argument: &_| matches!(argument, Metadata(node) if node.kind() == Kind::LocalVariable);
        let Some(count) = arguments.iter().position(is_variable).filter(|_| self.reads(kind)) else { return };
        let (values, &[Metadata(variable), Metadata(expression), ref rest @ ..]) = arguments.split_at(count) else {
            return;
        };
        let store = match *rest {
            [Metadata(id), Operand(address), Metadata(path)] => {
                self.slot_at(address, path.words()).map(|(slot, offset)| (id.id, slot, offset as u32))
            }
            _ => None,
        };
        let values = values.iter().map(|&value| match value {
            Operand(value) => Argument::Value(value),
            Metadata(node) => match (node.kind(), node.words(), node.unsigned()) {
                (Kind::Integer, &[.., bits @ ..=128], Some(value)) => {
                    Argument::Integer([value as u64, (value >> 64) as u64], bits as u32)
                }
                (Kind::Symbol, ..) => Argument::Symbol(Symbol(node.index())),
                _ => Argument::Unknown,
            },
        });
        self.add_record(kind, values, [variable, expression], location, store);
    }

    /// The commonest record, which gives a variable one value.
    #[inline]
    pub fn record_value(&mut self, value: Option<Value>, variable: Node, expression: Node, location: Node) {
        if self.reads(RecordKind::Value) && variable.kind() == Kind::LocalVariable {
            let values = [value.map_or(Argument::Unknown, Argument::Value)].into_iter();
            self.add_record(RecordKind::Value, values, [variable, expression], Some(location), None);
        }
    }

    #[inline]
    fn add_record(
        &mut self,
        kind: RecordKind,
        values: impl Iterator<Item = Argument>,
        [variable, expression]: [Node; 2],
        location: Option<Node>,
        store: Option<(NodeId, Slot, u32)>,
    ) {
        if expression.kind() != Kind::Expression {
            return;
        }
        let instruction = self.instruction_count().saturating_sub(location.is_some().into());
        let first_own = self.scratch.starts[instruction];
        let before = self.func.insts_backward(self.block).find(|inst| inst.0 < first_own);
        let inlined_at = location.map_or(NodeId::NULL, |location| location.id_of(Field::InlinedAt));
        let records = &mut self.scratch.records;
        let (first_argument, first_word) = (records.arguments.len() as u32, records.words.len() as u32);
        records.arguments.extend(values);
        expression.words().iter().for_each(|&word| records.words.push(word));
        records.is_unlocated = location.is_none();
        records.list.push(Record {
            kind,
            spot: before.map_or(Spot::Start(self.block), Spot::After),
            instruction: instruction as u32,
            variable: Variable { node: variable.id, inlined_at },
            arguments: first_argument..records.arguments.len() as u32,
            expression: first_word..records.words.len() as u32,
            store,
        });
    }

    /// `llvm.fake.use`, which `-Og` puts at the end of each variable's scope. It keeps what fits in a word, or in two.
    pub(super) fn keep_alive(&mut self, value: Value) -> Result<()> {
        if !self.scratch.follows_values || value.as_constant().is_some() {
            return Ok(());
        }
        for part in self.parts(value)? {
            let (reg, mut b) = (self.scratch.parts[part], self.build());
            let words = match b.func.ty(reg) {
                ty if ty.is_vector() || b.func.is_constant(reg) => continue,
                Type::PTR | Type::I32 | Type::I64 | Type::F32 | Type::F64 => vec![reg],
                ty if ty.is_int() && ty.bits() < 64 => {
                    vec![b.cast(G_ANYEXT, if ty.bits() < 32 { Type::I32 } else { Type::I64 }, reg)]
                }
                ty if ty == Type::int(128) => {
                    let halves = [Type::I64; 2].map(|ty| b.func.new_reg(ty));
                    b.inst(G_UNMERGE_VALUES, &halves, operands![reg]);
                    halves.to_vec()
                }
                _ => continue,
            };
            words.into_iter().for_each(|word| _ = b.inst(KEEP_ALIVE, &[], operands![word]));
        }
        Ok(())
    }

    fn slot_at(&self, address: Value, path: &[u64]) -> Option<(Slot, u64)> {
        let Form::Reg(reg) = address.form() else { return None };
        let (Anchor::Slot(slot), offset) = self.func.address_of(reg)? else { return None };
        let further = match *path {
            [] => 0,
            [DW_OP_PLUS_UCONST, further] => further,
            _ => return None,
        };
        Some((slot, u64::try_from(offset).ok()?.checked_add(further).filter(|&sum| sum < 1 << 31)?))
    }

    #[inline]
    pub(super) fn describe_variables(&mut self, resolve: &dyn Fn(u32) -> Option<Value>) {
        if !self.scratch.records.list.is_empty() {
            let mut records = std::mem::take(&mut self.scratch.records);
            self.describe_records(&mut records, resolve);
            self.scratch.records = records;
        }
    }

    fn describe_records(&mut self, records: &mut Records, resolve: &dyn Fn(u32) -> Option<Value>) {
        sort(&mut records.stores);
        for argument in &mut records.arguments {
            if let Argument::Value(value) = *argument
                && let Form::Forward(number) = value.form()
            {
                *argument = resolve(number).map_or(Argument::Unknown, Argument::Value);
            }
        }
        let records = &*records;
        let is_stored = |record: &Record| {
            let Some((id, ..)) = record.store else { return false };
            let first = records.stores.get(records.stores.partition_point(|store| store.0 < id));
            first.is_some_and(|&(found, instruction)| found == id && instruction < record.instruction as usize)
        };
        // A variable all of whose assignments reach its memory needs no bindings.
        let mut settled: FxHashSet<_> = records.list.iter().filter(|it| is_stored(it)).map(|it| it.variable).collect();
        for record in &records.list {
            if !settled.is_empty() && record.kind != RecordKind::Declare && !is_stored(record) {
                settled.remove(&record.variable);
            }
        }
        let widen = |range: &Range<u32>| range.start as usize..range.end as usize;
        let mut homes = FxHashSet::default();
        for record in &records.list {
            let (arguments, words) =
                (&records.arguments[widen(&record.arguments)], &records.words[widen(&record.expression)]);
            let (operations, fragment) = Fragment::split(words);
            let is_declaration = record.kind == RecordKind::Declare;
            if is_declaration && self.declare(record.variable, arguments, words) {
                self.locate_argument_store(record);
                continue;
            }
            let wanders = !settled.contains(&record.variable);
            if let Some((_, slot, offset)) = record.store
                && (self.scratch.follows_values || !wanders)
                && let Some(start) = u64::from(fragment.start).checked_sub(8 * u64::from(offset))
                && homes.insert((record.variable, slot))
            {
                let expression = vec![DW_OP_FRAGMENT, start, self.func.slots[slot.index()].size.saturating_mul(8)];
                let Variable { node: variable, inlined_at } = record.variable;
                self.func.debug.variables.push(StackVariable { variable, inlined_at, slot, expression });
            }
            if !self.scratch.follows_values || !wanders && !is_declaration {
                continue;
            }
            let term = match record.store {
                Some((_, slot, offset)) if is_stored(record) => {
                    let address = self.func.debug.terms.add(Term::Address(Anchor::Slot(slot), offset as i32));
                    self.func.debug.terms.add(Term::Memory(address))
                }
                _ if operations.is_empty() && arguments.len() == 1 && !is_declaration => {
                    self.operand(arguments[0]).in_whole_bytes(&mut self.func.debug.terms)
                }
                _ => {
                    let operands: SmallVec<[_; 2]> = arguments.iter().map(|&argument| self.operand(argument)).collect();
                    expression::evaluate(&mut self.func.debug.terms, operations, &operands, is_declaration)
                        .unwrap_or(TermId::UNKNOWN)
                }
            };
            self.func.debug.bindings.push(record.spot, Binding { variable: record.variable, fragment, term });
        }
    }

    /// It interns no constant, since the numbers of registers can sway later passes.
    fn operand(&mut self, argument: Argument) -> Operand {
        let value = match argument {
            Argument::Value(value) => value,
            Argument::Integer(value, bits) => {
                return Operand::new(self.func.debug.terms.constant(join(value), bits), bits);
            }
            Argument::Symbol(symbol) => {
                return Operand::new(self.func.debug.terms.add(Term::Address(Anchor::Symbol(symbol), 0)), 64);
            }
            Argument::Unknown => return Operand::UNKNOWN,
        };
        let ty = self.mir(value.ty());
        let is_small = ty != Type::NONE && ty.bits() <= 128;
        let argument = match value.form() {
            Form::Reg(reg) => return Operand::new(self.func.term_of(reg), ty.bits()),
            Form::Constant(id) => match self.pool().get(id).map(|constant| &constant.kind) {
                Ok(ConstKind::Zero) if is_small => Argument::Integer([0; 2], ty.bits()),
                Ok(&ConstKind::Bits(words)) if is_small && !ty.is_vector() => Argument::Integer(words, ty.bits()),
                Ok(&ConstKind::Symbol(symbol)) => Argument::Symbol(symbol),
                _ => Argument::Unknown,
            },
            Form::Parts(_) | Form::Inserted(_) | Form::Forward(_) => Argument::Unknown,
        };
        self.operand(argument)
    }

    /// Says whether the variable has a place in the frame.
    fn declare(&mut self, variable: Variable, arguments: &[Argument], expression: &[u64]) -> bool {
        let &[Argument::Value(address)] = arguments else { return false };
        let (Form::Reg(reg), TypeId::PTR) = (address.form(), address.ty()) else { return false };
        let mut expression = expression.to_vec();
        let definition = self.func.def(reg).filter(|&inst| !self.func.is(inst, Props::TERMINATOR));
        let slot = match (self.func.address_of(reg), definition) {
            (Some((Anchor::Slot(slot), 0)), _) => slot,
            // The address is in a register, which nothing follows in unoptimised code. That can afford a copy.
            (_, Some(definition)) if !self.scratch.follows_values && self.is_unoptimised() => {
                let slot = self.func.new_slot(8, Align::of(8), SlotKind::Local);
                let access =
                    MemAccess { flags: gisel_mir::MemFlags::VOLATILE, ..MemAccess::new(Type::PTR, Align::of(8)) };
                let inputs = operands![reg, self.func.const_address(Anchor::Slot(slot), 0), access];
                let store = self.func.insert(self.func.after(definition), G_STORE, &[], inputs);
                self.func.set_loc(store, self.func.loc(definition));
                expression.insert(0, DW_OP_DEREF);
                slot
            }
            _ => return false,
        };
        let Variable { node: variable, inlined_at } = variable;
        self.func.debug.variables.push(StackVariable { variable, inlined_at, slot, expression });
        true
    }

    /// The store that gives an inlined function its argument has no position. As part of the function's first line, it
    /// would come after a breakpoint there, so it gets that of the call.
    fn locate_argument_store(&mut self, declaration: &Record) {
        let call = self.module.debug.metadata.node(declaration.variable.inlined_at);
        if let (Kind::Location, Spot::After(store)) = (call.kind(), declaration.spot)
            && self.func.opcode(store) == G_STORE
            && self.func.loc(store) == Loc::NONE
        {
            self.func.debug.locations.push(call.into());
            self.func.set_loc(store, Loc::new(self.func.debug.locations.len()));
        }
    }

    fn is_unoptimised(&self) -> bool {
        let debug = &self.module.debug;
        debug.units.first().is_some_and(|&unit| debug.metadata.node(unit).number(Field::IsOptimized) == 0)
    }
}
