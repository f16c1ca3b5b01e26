//! Every sub-register of every register, with indices made up for those that the target gives none.
//!
//! A target lists only a register's direct parts. Their parts are inherited, under a composed index where two would
//! clash. A register whose parts are all within another, such as a pair within a quad, is a sub-register too.

use std::collections::{BTreeMap, VecDeque};

use gisel_rules::target::{Register, flag, listed};
use gisel_rules::{RecordMap, Target};
use gisel_tablegen::{Record, Result, Value};
use rustc_hash::FxHashMap;

/// A place in [`SubRegisters::indices`]. LLVM's number for the index is one more.
pub type IndexId = usize;

#[derive(Default)]
pub struct SubIndex {
    pub name: String,
    /// For each index `b`, the index that means this one and then `b`.
    pub composed: BTreeMap<IndexId, IndexId>,
    /// Whether it ever names a register that is not artificial.
    pub is_real: bool,
    /// The indices that together cover the same bits, if it is known to be made of others.
    parts: Vec<IndexId>,
}

pub struct SubRegisters {
    pub indices: Vec<SubIndex>,
    pub declared: RecordMap<IndexId>,
    /// For each register, its sub-registers.
    pub of: Vec<BTreeMap<IndexId, usize>>,
    pub is_artificial: Vec<bool>,
}

struct Builder<'t, 'a> {
    found: SubRegisters,
    registers: &'t [Register<'a>],
    /// For each register, the parts that it declares.
    direct: Vec<Vec<(IndexId, usize)>>,
    /// Whether those are all of it.
    is_covered: Vec<bool>,
    is_started: Vec<bool>,
}

impl SubRegisters {
    pub fn new(target: &Target) -> Result<Self> {
        let records = target.records.sorted_defs_of("SubRegIndex");
        let declared: RecordMap<IndexId> = records.iter().copied().zip(0..).collect();
        let known = |record: Record| declared.get(record).copied();
        let named = records.iter().map(|record| SubIndex { name: record.name().to_owned(), ..SubIndex::default() });
        let mut indices: Vec<SubIndex> = named.collect();
        for (index, &record) in records.iter().enumerate() {
            indices[index].parts = listed(record, "CoveringSubRegIndices").filter_map(known).collect();
            if let [outer, inner] = listed(record, "ComposedOf").filter_map(known).collect::<Vec<_>>()[..] {
                indices[outer].composed.entry(inner).or_insert(index);
            }
        }
        let registers = target.registers.all();
        let parts = |register: &Register| {
            register.sub_registers.iter().filter_map(|&(index, part)| Some((known(index)?, part.index()))).collect()
        };
        let is_artificial = registers.iter().map(|register| flag(register.record, "isArtificial")).collect();
        let is_covered = |register: &Register| register.tuples.is_some() || flag(register.record, "CoveredBySubRegs");
        let mut builder = Builder {
            registers,
            direct: registers.iter().map(parts).collect(),
            is_covered: registers.iter().map(is_covered).collect(),
            is_started: vec![false; registers.len()],
            found: SubRegisters { indices, declared, of: vec![BTreeMap::new(); registers.len()], is_artificial },
        };
        let order = numbering(registers);
        order.iter().try_for_each(|&register| builder.inherit(register))?;
        builder.find_contained(&order);
        let mut found = builder.found;
        for (_, parts) in found.of.iter().enumerate().filter(|&(register, _)| !found.is_artificial[register]) {
            parts.iter().for_each(|(&index, &part)| found.indices[index].is_real |= !found.is_artificial[part]);
        }
        Ok(found)
    }

    /// All indices, each before those that are composed from it.
    pub fn outermost_first(&self) -> Vec<IndexId> {
        fn visit(indices: &[SubIndex], index: IndexId, seen: &mut [bool], finished: &mut Vec<IndexId>) {
            if !std::mem::replace(&mut seen[index], true) {
                indices[index].composed.values().rev().for_each(|&inner| visit(indices, inner, seen, finished));
                finished.push(index);
            }
        }
        let (mut seen, mut finished) = (vec![false; self.indices.len()], Vec::new());
        (0..self.indices.len()).rev().for_each(|index| visit(&self.indices, index, &mut seen, &mut finished));
        finished.reverse();
        finished
    }

    fn index_within(&self, register: usize, part: usize) -> Option<IndexId> {
        self.of[register].iter().find(|entry| *entry.1 == part).map(|entry| *entry.0)
    }

    fn add_index(&mut self, name: String, parts: Vec<IndexId>) -> IndexId {
        self.indices.push(SubIndex { name, parts, ..SubIndex::default() });
        self.indices.len() - 1
    }

    /// The indices without parts that make up an index.
    fn leaves(&self, index: IndexId, depth: usize) -> Vec<IndexId> {
        match &self.indices[index].parts {
            parts if parts.is_empty() || depth > self.indices.len() => vec![index],
            parts => parts.iter().flat_map(|&part| self.leaves(part, depth + 1)).collect(),
        }
    }
}

/// The registers in the order of LLVM's enum: plain ones and then each set of tuples, by the parts of their names.
fn numbering(registers: &[Register]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..registers.len()).collect();
    order.sort_by_cached_key(|&id| {
        let Register { name, record, tuples, .. } = &registers[id];
        let runs: Vec<&[u8]> = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).collect();
        let words: Vec<_> = runs.iter().copied().step_by(2).collect();
        let numbers: Vec<_> = runs.iter().skip(1).step_by(2).map(|&digits| (digits.len(), digits)).collect();
        // Each set of tuples was made in one go.
        let set = tuples.and_then(|_| registers.iter().position(|other| other.tuples == *tuples));
        (set, record.get("PositionOrder").and_then(Value::to_int), runs.len(), words, numbers)
    });
    order
}

impl Builder<'_, '_> {
    fn inherit(&mut self, register: usize) -> Result<()> {
        if std::mem::replace(&mut self.is_started[register], true) {
            return Ok(());
        }
        let direct = self.direct[register].clone();
        let mut all: BTreeMap<IndexId, usize> = direct.iter().copied().collect();
        direct.iter().for_each(|&(index, part)| self.found.indices[index].is_real |= !self.found.is_artificial[part]);
        // Parts of parts whose own index is taken.
        let mut unnamed = Vec::new();
        for &(_, part) in &direct {
            self.inherit(part)?;
            for (&index, &inner) in &self.found.of[part] {
                if all.contains_key(&index) {
                    unnamed.push(inner);
                }
                all.entry(index).or_insert(inner);
            }
        }
        self.name_clashes(direct.iter().map(|&(index, _)| index).collect(), unnamed, &mut all);
        if all.values().any(|&part| part == register) {
            return Err(self.registers[register].record.error("a register cannot be its own sub-register"));
        }
        self.found.of[register] = all;

        for (index, part) in direct {
            let found = &mut self.found;
            let is_real = |&(index, _): &(IndexId, usize)| found.indices[index].is_real;
            let is_whole = self.is_covered[part] && !found.is_artificial[part] && self.direct[part].iter().all(is_real);
            if is_whole && found.indices[index].parts.is_empty() {
                let parts = self.direct[part].iter().filter_map(|&(_, inner)| found.index_within(register, inner));
                found.indices[index].parts = parts.collect();
            }
        }
        Ok(())
    }

    /// Gives the `unnamed` a composed index: a known one if there is one, and else a new one.
    fn name_clashes(&mut self, mut outer: Vec<IndexId>, mut unnamed: Vec<usize>, all: &mut BTreeMap<IndexId, usize>) {
        let mut claim = |register: usize| {
            let before = unnamed.len();
            unnamed.retain(|&other| other != register);
            unnamed.len() < before
        };
        let found = &mut self.found;
        let mut next = 0;
        while let Some(&index) = outer.get(next) {
            next += 1;
            for (inner, &composed) in &found.indices[index].composed {
                let Some(&part) = found.of[all[&index]].get(inner) else { continue };
                if !all.contains_key(&composed) && claim(part) {
                    all.insert(composed, part);
                    outer.push(composed);
                }
            }
        }
        for index in outer.into_iter().rev() {
            for (inner, part) in found.of[all[&index]].clone().into_iter().filter(|&(_, part)| claim(part)) {
                let composed = found.indices[index].composed.get(&inner).copied().unwrap_or_else(|| {
                    found.add_index(format!("{}_then_{}", found.indices[index].name, found.indices[inner].name), vec![])
                });
                found.indices[index].composed.insert(inner, composed);
                all.insert(composed, part);
            }
        }
    }

    /// Adds the registers that are made wholly of another's parts.
    fn find_contained(&mut self, order: &[usize]) {
        let mut by_parts = FxHashMap::default();
        for index in 0..self.found.indices.len() {
            if !self.found.indices[index].parts.is_empty() {
                let leaves = self.found.leaves(index, 0);
                by_parts.entry(leaves.clone()).or_insert(index);
                self.found.indices[index].parts = leaves;
            }
        }
        let covered = || order.iter().copied().filter(|&register| self.is_covered[register]);
        let mut starting_with = vec![Vec::new(); order.len()];
        for register in covered().filter(|&register| self.direct[register].len() > 1) {
            starting_with[self.direct[register][0].1].push(register);
        }
        let found = &mut self.found;
        for register in covered() {
            let mut queue: VecDeque<usize> = found.of[register].values().copied().collect();
            let mut index_of: FxHashMap<usize, IndexId> =
                found.of[register].iter().map(|(&i, &part)| (part, i)).collect();
            let mut added = Vec::new();
            while let Some(first) = queue.pop_front() {
                for &candidate in starting_with[first].iter().filter(|&&candidate| candidate != register) {
                    let parts = &self.direct[candidate];
                    if index_of.contains_key(&candidate) || parts.iter().any(|(_, part)| !index_of.contains_key(part)) {
                        continue;
                    }
                    let leaves: Vec<_> = parts.iter().flat_map(|(_, part)| found.leaves(index_of[part], 0)).collect();
                    let index = *by_parts.entry(leaves).or_insert_with_key(|leaves| {
                        let names: Vec<_> = leaves.iter().map(|&leaf| found.indices[leaf].name.as_str()).collect();
                        found.add_index(names.join("_"), leaves.clone())
                    });
                    if *found.of[register].entry(index).or_insert(candidate) == candidate {
                        index_of.insert(candidate, index);
                        queue.push_back(candidate);
                        added.push((index, candidate));
                    }
                }
            }
            for (index, part) in added {
                for (&inner, &composed) in found.of[part].iter().filter_map(|(i, part)| Some((i, index_of.get(part)?)))
                {
                    found.indices[index].composed.entry(inner).or_insert(composed);
                }
            }
        }
    }
}
