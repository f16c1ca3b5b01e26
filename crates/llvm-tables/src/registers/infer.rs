//! Closes a target's classes under intersection, under "has this sub-register", and under "has this sub-register
//! in that class".

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::classes::{Class, ClassId, Layout};
use super::set::RegisterSet;
use super::sub_registers::{IndexId, SubRegisters};

struct Inference<'s, 'a> {
    classes: Vec<Class<'a>>,
    sub_registers: &'s SubRegisters,
    index_order: Vec<IndexId>,
    /// The first class of each set of registers and layout.
    known: FxHashMap<(RegisterSet, Layout), ClassId>,
    /// For a class that was made to have a sub-register in another, the index and that other.
    origins: FxHashMap<ClassId, (IndexId, ClassId)>,
}

pub fn infer<'a>(classes: Vec<Class<'a>>, sub_registers: &SubRegisters) -> Vec<Class<'a>> {
    let real = classes.iter().enumerate().rev().filter(|(_, class)| !class.is_artificial);
    let known = real.map(|(id, class)| ((class.members.clone(), class.layout), id)).collect();
    let index_order = sub_registers.outermost_first();
    let mut this = Inference { classes, sub_registers, index_order, known, origins: FxHashMap::default() };
    // Classes come in generations. After each, the older ones are tried against the new.
    let (mut class, mut generation_end) = (0, this.classes.len());
    while class < this.classes.len() {
        if !this.classes[class].is_artificial {
            this.split_by_sub_register(class);
            this.intersect_with_all(class);
            this.split_by_class_of_sub_register(class, 0);
            if class + 1 == generation_end {
                let first_new = std::mem::replace(&mut generation_end, this.classes.len());
                (0..first_new).for_each(|older| this.split_by_class_of_sub_register(older, first_new));
            }
        }
        class += 1;
    }
    this.compose_projections();
    this.classes
}

impl Inference<'_, '_> {
    /// The class of these registers with the layout of `parent`. It is made if there is none.
    fn subclass(&mut self, parent: ClassId, members: RegisterSet, name: impl FnOnce(&[Class]) -> String) -> ClassId {
        *self.known.entry((members, self.classes[parent].layout)).or_insert_with_key(|(members, layout)| {
            self.classes.push(Class::new(name(&self.classes), members.clone(), *layout, self.sub_registers));
            self.classes.len() - 1
        })
    }

    fn set(&self, members: impl IntoIterator<Item = usize>) -> RegisterSet {
        RegisterSet::new(self.sub_registers.of.len(), members)
    }

    fn split_by_sub_register(&mut self, class: ClassId) {
        let SubRegisters { of, indices, is_artificial, .. } = self.sub_registers;
        let mut having = BTreeMap::<IndexId, Vec<usize>>::new();
        for register in self.classes[class].members.iter().filter(|&register| !is_artificial[register]) {
            of[register].keys().for_each(|&index| having.entry(index).or_default().push(register));
        }
        for (index, members) in having {
            let subclass = if members.len() == self.classes[class].size {
                class
            } else if indices[index].is_real {
                let name = |classes: &[Class]| format!("{}_with_{}", classes[class].name, indices[index].name);
                self.subclass(class, self.set(members), name)
            } else {
                continue;
            };
            self.classes[class].having.insert(index, subclass);
        }
    }

    fn intersect_with_all(&mut self, class: ClassId) {
        for other in (0..self.classes.len()).filter(|&other| other != class) {
            let (a, b) = (&self.classes[class], &self.classes[other]);
            if a.members.overlaps(&b.members) {
                let (first, second) =
                    if b.layout.spills_stricter_than(a.layout) { (other, class) } else { (class, other) };
                let name = |classes: &[Class]| format!("{}_and_{}", classes[first].name, classes[second].name);
                self.subclass(first, a.members.intersection(&b.members), name);
            }
        }
    }

    /// Tries the classes from `first` on as the class of each sub-register that all members of `class` have.
    fn split_by_class_of_sub_register(&mut self, class: ClassId, first: ClassId) {
        let mut is_implied = vec![false; self.index_order.len()];
        for position in 0..self.index_order.len() {
            let index = self.index_order[position];
            if !is_implied[index]
                && self.classes[class].having.get(&index) == Some(&class)
                && self.split_by_index(class, index, first..self.classes.len())
            {
                // What holds for the parts of that sub-register follows from its own class.
                self.sub_registers.indices[index].composed.values().for_each(|&inner| is_implied[inner] = true);
            }
        }
    }

    /// Tells whether one of the candidates holds that sub-register of every member.
    fn split_by_index(&mut self, class: ClassId, index: IndexId, candidates: Range<ClassId>) -> bool {
        let SubRegisters { of, indices, .. } = self.sub_registers;
        let pairs: Vec<_> = self.classes[class].members.iter().map(|whole| (whole, of[whole][&index])).collect();
        let parts = self.set(pairs.iter().map(|&(_, part)| part));
        let mut is_held = false;
        for candidate in candidates {
            let Class { members, is_artificial, .. } = &self.classes[candidate];
            if *is_artificial || !members.overlaps(&parts) {
                continue;
            }
            if members.includes(&parts) {
                self.classes[candidate].projected_from.entry(index).or_default().push(class);
                is_held = true;
                continue;
            }
            let wholes = self.set(pairs.iter().filter(|&&(_, part)| members.contains(part)).map(|&(whole, _)| whole));
            // `A_with_x_in_B_with_y_in_C` is shortened to `A_with_xy_in_C`.
            let shortened = self
                .origins
                .get(&candidate)
                .and_then(|&(inner, class)| Some((*indices[index].composed.get(&inner)?, class)));
            let origin = shortened.unwrap_or((index, candidate));
            let name = |classes: &[Class]| {
                format!("{}_with_{}_in_{}", classes[class].name, indices[origin.0].name, classes[origin.1].name)
            };
            let next = self.classes.len();
            if self.subclass(class, wholes, name) == next {
                self.origins.insert(next, origin);
            }
        }
        is_held
    }

    /// Fills in the projections that were skipped as implied.
    fn compose_projections(&mut self) {
        for &inner in &self.index_order {
            for class in 0..self.classes.len() {
                let Some(middles) = self.classes[class].projected_from.get(&inner) else { continue };
                let mut found = BTreeMap::<IndexId, Vec<ClassId>>::new();
                for (&outer, wholes) in middles.iter().flat_map(|&middle| &self.classes[middle].projected_from) {
                    if let Some(&composed) = self.sub_registers.indices[outer].composed.get(&inner) {
                        found.entry(composed).or_default().extend(wholes);
                    }
                }
                for (composed, wholes) in found {
                    let all = self.classes[class].projected_from.entry(composed).or_default();
                    all.extend(wholes);
                    all.sort_unstable();
                    all.dedup();
                }
            }
        }
    }
}
