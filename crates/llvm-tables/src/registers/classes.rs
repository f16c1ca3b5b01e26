//! Declared and inferred register classes, and the questions that sub-register patterns ask of them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gisel_rules::target::{ByMode, RegisterClass, Type, flag, text};
use gisel_rules::{RecordMap, Target};
use gisel_tablegen::{Record, Result, Value};

use super::infer::infer;
use super::set::RegisterSet;
use super::sub_registers::{IndexId, SubRegisters};

/// A place in [`Classes`].
pub type ClassId = usize;

/// How a class is held and spilled in the default hardware mode, in bits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Layout {
    size: i64,
    spill_size: i64,
    spill_alignment: i64,
}

impl Layout {
    fn of(class: &RegisterClass, target: &Target) -> Result<Self> {
        if let Some(infos) = class.record.get("RegInfos").and_then(Value::as_def)
            && let Some(&(0, info)) = target.types.choices(infos)?.first()
        {
            let (size, spill_size) = (info.int("RegSize")?, info.int("SpillSize")?);
            return Ok(Layout { size, spill_size, spill_alignment: info.int("SpillAlignment")? });
        }
        let size = match (class.record.int("Size")?, class.types.iter().flatten().next()) {
            (0, Some(&(_, ty))) => target.types[ty].bits.into(),
            (size, _) => size,
        };
        Ok(Layout { size, spill_size: size, spill_alignment: class.record.int("Alignment")? })
    }

    pub fn spills_stricter_than(self, other: Layout) -> bool {
        (self.spill_size, self.spill_alignment) > (other.spill_size, other.spill_alignment)
    }
}

pub(super) struct Class<'a> {
    pub name: String,
    pub members: RegisterSet,
    pub size: usize,
    pub layout: Layout,
    pub is_artificial: bool,
    /// For each index, the largest subclass whose members all have it.
    pub having: BTreeMap<IndexId, ClassId>,
    /// For each index, the classes whose members all have that sub-register in this class.
    pub projected_from: BTreeMap<IndexId, Vec<ClassId>>,
    /// An inferred class has these from its nearest superclass.
    traits: Traits<'a>,
}

#[derive(Clone, Copy, Default)]
struct Traits<'a> {
    namespace: &'a str,
    types: &'a [ByMode<Type>],
    is_allocatable: bool,
}

impl Class<'_> {
    pub fn new(name: String, members: RegisterSet, layout: Layout, sub_registers: &SubRegisters) -> Self {
        let is_artificial = members.iter().all(|register| sub_registers.is_artificial[register]);
        let (having, projected_from) = Default::default();
        Class {
            name,
            size: members.len(),
            members,
            layout,
            is_artificial,
            having,
            projected_from,
            traits: Traits::default(),
        }
    }

    /// Whether a register of `other` can stand wherever one of this class is wanted.
    fn includes(&self, other: &Class) -> bool {
        let (own, theirs) = (self.layout, other.layout);
        !self.is_artificial
            && self.members.includes(&other.members)
            && own.size <= theirs.size
            && own.spill_size <= theirs.spill_size
            && theirs.spill_alignment.checked_rem(own.spill_alignment) == Some(0)
    }
}

pub struct Classes<'a> {
    classes: Vec<Class<'a>>,
    /// LLVM's order, in which a class comes before its subclasses.
    order: Vec<ClassId>,
    declared: RecordMap<ClassId>,
    indices: RecordMap<IndexId>,
}

impl<'a> Classes<'a> {
    pub fn new(target: &'a Target) -> Result<Self> {
        let sub_registers = SubRegisters::new(target)?;
        let records = target.records.sorted_defs_of("RegisterClass");
        let mut classes = Vec::new();
        for class in records.iter().filter_map(|&record| target.registers.class(record)) {
            let members = RegisterSet::new(sub_registers.of.len(), class.members.iter().map(|id| id.index()));
            let (record, layout) = (class.record, Layout::of(class, target)?);
            let is_allocatable = flag(record, "isAllocatable");
            let traits = Traits { namespace: text(record, "Namespace"), types: &class.types, is_allocatable };
            classes.push(Class { traits, ..Class::new(record.name().to_owned(), members, layout, &sub_registers) });
        }
        let mut classes = infer(classes, &sub_registers);
        let mut order: Vec<ClassId> = (0..classes.len()).collect();
        order.sort_by_key(|&id| (classes[id].layout, Reverse(classes[id].size), &classes[id].name));
        for (position, &id) in order.iter().enumerate().filter(|&(_, &id)| id >= records.len()) {
            let earlier = order[..position].iter().rev().map(|&earlier| &classes[earlier]);
            let mut inherited = earlier.filter(|earlier| earlier.includes(&classes[id])).map(|class| class.traits);
            let nearest = inherited.clone().find(|traits| traits.is_allocatable).or_else(|| inherited.next());
            classes[id].traits = nearest.unwrap_or_default();
        }
        let mut declared: RecordMap<ClassId> = records.into_iter().zip(0..).collect();
        // Rules ask only for a class's bank, which is the same in every mode.
        for by_mode in target.records.defs_of("RegClassByHwMode") {
            if let Some(&class) = target.types.choices(by_mode)?.first().and_then(|&(_, class)| declared.get(class)) {
                declared.insert(by_mode, class);
            }
        }
        Ok(Classes { classes, order, declared, indices: sub_registers.declared })
    }

    /// The C++ name of each class's number.
    pub fn qualified_ids(&self) -> Vec<String> {
        let qualified = |class: &Class| match class.traits.namespace {
            "" => format!("{}RegClassID", class.name),
            namespace => format!("{namespace}::{}RegClassID", class.name),
        };
        self.classes.iter().map(qualified).collect()
    }

    /// The C++ namespace of the target's registers.
    pub fn namespace(&self) -> &'a str {
        self.order.first().map_or("", |&first| self.classes[first].traits.namespace)
    }

    /// The class of a `RegisterClass`, `RegClassByHwMode` or `RegisterOperand`.
    pub fn of(&self, record: Record) -> Option<ClassId> {
        self.declared.get(record).or_else(|| self.declared.get(record.get("RegClass")?.as_def()?)).copied()
    }

    /// The number of a `SubRegIndex`.
    pub fn index_number(&self, index: Record) -> Option<u32> {
        self.indices.get(index).map(|&index| index as u32 + 1)
    }

    fn in_order(&self) -> impl Iterator<Item = (ClassId, &Class<'a>)> {
        self.order.iter().map(|&id| (id, &self.classes[id]))
    }

    /// The narrowest class that holds a physical register with that type.
    pub fn narrowest_holding(&self, register: usize, ty: Type) -> Option<ClassId> {
        let has_type = |class: &Class| class.traits.types.iter().flatten().any(|held| held.1.index() == ty.index());
        let holding = self.in_order().filter(|(_, class)| class.members.contains(register) && has_type(class));
        holding.reduce(|best, next| if best.1.includes(next.1) { next } else { best }).map(|(id, _)| id)
    }

    /// The largest allocatable class of that type whose members all have the sub-register.
    pub fn widest_having(&self, index: Record, ty: Type) -> Option<ClassId> {
        let index = self.indices.get(index)?;
        let is_usable = |&id: &ClassId| {
            let Traits { types, is_allocatable, .. } = self.classes[id].traits;
            is_allocatable && types.iter().any(|held| matches!(held[..], [(0, held)] if held.index() == ty.index()))
        };
        let having = self.classes.iter().filter_map(|class| class.having.get(index).copied()).filter(is_usable);
        having.min_by_key(|&id| (Reverse(self.classes[id].size), &self.classes[id].name))
    }

    /// To take a sub-register of a value in `class`: the subclass that the value must be in, and the class of the part.
    pub fn extraction(&self, class: ClassId, index: Record) -> Option<(ClassId, ClassId)> {
        let index = self.indices.get(index)?;
        let widest = &self.classes[*self.classes[class].having.get(index)?];
        let largest_first = |mut ids: Vec<ClassId>| {
            ids.sort_by_key(|&id| (Reverse(self.classes[id].size), id != class));
            ids
        };
        let wholes =
            largest_first(self.in_order().filter(|(_, whole)| widest.includes(whole)).map(|(id, _)| id).collect());
        wholes.into_iter().find_map(|whole| {
            let holds_part = |part: &Class| part.projected_from.get(index).is_some_and(|from| from.contains(&whole));
            let parts = largest_first(self.in_order().filter(|(_, part)| holds_part(part)).map(|(id, _)| id).collect());
            // A class of parts with more registers than the class of wholes has some that are part of none.
            let tight = parts.iter().find(|&&part| self.classes[part].size <= self.classes[whole].size);
            Some((whole, *tight.or(parts.last())?))
        })
    }
}
