//! Value types, and the hardware modes that choose among them.

use std::collections::HashMap;
use std::ops::Index;

use gisel_tablegen::{Diagnostic, Record, Records, Result, Value};

use super::{flag, listed, text};
use crate::RecordMap;

/// Inference keeps sets of types as bit sets of this size.
pub(crate) const MAX_TYPES: usize = 320;
/// Sets of hardware modes are the bits of a `u64`.
const MAX_MODES: usize = 64;

/// A value type. Index [`Types`] with it for its name and size.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Type {
    pub(crate) index: u16,
    /// Set if the type was written as a `PtrValueType`, which otherwise stands for its integer type.
    pub address_space: Option<u32>,
}

impl Type {
    pub(crate) fn at(index: usize) -> Type {
        Type { index: index as u16, address_space: None }
    }

    /// Its place in [`Types::all`].
    pub fn index(self) -> usize {
        self.index.into()
    }
}

/// What a `ValueType` record says.
#[derive(Clone, Debug)]
pub struct TypeInfo<'a> {
    pub record: Record<'a>,
    /// The size of the whole, or its least size if it is scalable.
    pub bits: u32,
    /// The number of elements and their type, for a vector.
    pub vector: Option<(u32, Type)>,
    pub is_scalable: bool,
    /// True of vectors of integers too.
    pub is_integer: bool,
    /// True of vectors of floats too.
    pub is_float: bool,
}

impl<'a> TypeInfo<'a> {
    pub fn name(&self) -> &'a str {
        self.record.name()
    }

    /// The size of an element, or of the whole if it is no vector.
    pub fn scalar_bits(&self) -> u32 {
        self.vector.map_or(self.bits, |(count, _)| self.bits / count.max(1))
    }
}

/// Values by hardware mode, sorted by the mode's number. Mode 0 is the default, and stands for those not listed.
pub type ByMode<T> = Vec<(usize, T)>;

/// The value for `mode`, or else the default one.
pub(crate) fn select_by_mode<T>(values: &ByMode<T>, mode: usize) -> Option<&T> {
    let find = |mode| values.iter().find(|entry| entry.0 == mode);
    find(mode).or_else(|| find(0)).map(|entry| &entry.1)
}

/// All value types of a target.
pub struct Types<'a> {
    infos: Vec<TypeInfo<'a>>,
    by_record: RecordMap<Type>,
    /// The `HwMode`s other than `DefaultMode`. Mode `n` is at `n - 1`.
    pub modes: Vec<Record<'a>>,
    /// `OtherVT`, the type of what is no value, such as a block or a condition code.
    pub other: Type,
    /// `iPTR`, an integer as wide as a pointer. It stays when nothing in a pattern says which integer that is.
    pub pointer: Type,
    /// `i32`, the type of a register class or sub-register index that is an operand itself.
    pub(crate) int32: Type,
}

impl<'a> Types<'a> {
    pub(super) fn new(records: &'a Records) -> Result<Self> {
        let mut infos: Vec<TypeInfo> = Vec::new();
        let mut by_identity = HashMap::new();
        let mut by_record = RecordMap::<Type>::default();
        for record in records.defs_of("ValueType").into_iter().filter(|record| !record.is_a("HwModeSelect")) {
            let index = *by_identity.entry(Identity::of(record)).or_insert(infos.len());
            if index == MAX_TYPES {
                return Err(record.error(format!("a target can have at most {MAX_TYPES} value types")));
            }
            if index == infos.len() {
                infos.push(describe(record, &by_record)?);
            }
            by_record.insert(record, Type { address_space: address_space(record), ..Type::at(index) });
        }
        let required = |name: &str| {
            let found = records.def(name).and_then(|record| by_record.get(record)).copied();
            found.ok_or_else(|| {
                Diagnostic::error(format!("the input describes no target: it has no ValueType '{name}'"))
            })
        };
        let (other, pointer, int32) = (required("OtherVT")?, required("iPTR")?, required("i32")?);
        let mut modes = records.sorted_defs_of("HwMode");
        modes.retain(|mode| mode.name() != "DefaultMode");
        if let Some(extra) = modes.get(MAX_MODES - 1) {
            return Err(extra.error(format!("a target can have at most {MAX_MODES} hardware modes")));
        }
        Ok(Types { infos, by_record, modes, other, pointer, int32 })
    }

    /// In the order of definition.
    pub fn all(&self) -> &[TypeInfo<'a>] {
        &self.infos
    }

    /// The type that a `ValueType` names, unless it depends on the hardware mode.
    pub fn get(&self, record: Record) -> Option<Type> {
        self.by_record.get(record).copied()
    }

    /// The type that a `ValueType` names in each hardware mode.
    pub fn by_mode(&self, record: Record<'a>) -> Result<ByMode<Type>> {
        let choices = self.choices(record)?.into_iter().map(|(mode, choice)| {
            let ty = self.get(choice).ok_or_else(|| record.error(format!("'{choice}' is not a plain value type")))?;
            Ok((mode, Type { address_space: address_space(record), ..ty }))
        });
        choices.collect()
    }

    /// The objects of a `HwModeSelect`. Any other record is its own choice in every mode.
    pub fn choices(&self, record: Record<'a>) -> Result<ByMode<Record<'a>>> {
        if !record.is_a("HwModeSelect") {
            return Ok(vec![(0, record)]);
        }
        let number = |mode| self.modes.iter().position(|&known| known == mode).map_or(0, |index| index + 1);
        let mut choices: ByMode<_> = listed(record, "Modes").map(number).zip(record.defs("Objects")?).collect();
        choices.sort_by_key(|&(mode, _)| mode);
        Ok(choices)
    }
}

impl<'a> Index<Type> for Types<'a> {
    type Output = TypeInfo<'a>;

    fn index(&self, ty: Type) -> &TypeInfo<'a> {
        &self.infos[ty.index()]
    }
}

/// What makes two `ValueType` records one type, as a `PtrValueType` and its integer are.
#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    /// LLVM 21 numbers its types.
    Number(i64),
    Name(&'a str),
}

impl<'a> Identity<'a> {
    fn of(record: Record<'a>) -> Self {
        match (record.get("Value").and_then(Value::to_int), text(record, "LLVMName")) {
            (Some(number), _) => Identity::Number(number),
            (None, "") => Identity::Name(record.name()),
            (None, name) => Identity::Name(name),
        }
    }
}

fn address_space(record: Record) -> Option<u32> {
    record.get("AddrSpace").and_then(Value::to_int).map(|space| space as u32)
}

fn describe<'a>(record: Record<'a>, earlier: &RecordMap<Type>) -> Result<TypeInfo<'a>> {
    let mut vector = None;
    if flag(record, "isVector") {
        let element = earlier.get(record.def("ElementType")?);
        let element = element.ok_or_else(|| record.error("the element of a vector must be a plain value type"))?;
        vector = Some((record.int("nElem")? as u32, *element));
    }
    Ok(TypeInfo {
        record,
        bits: record.int("Size")? as u32,
        vector,
        is_scalable: flag(record, "isScalable") || flag(record, "isRISCVVecTuple"),
        is_integer: flag(record, "isInteger"),
        is_float: flag(record, "isFP"),
    })
}
