//! The types that a value may still have: a bit set for each hardware mode.

use std::ops::{BitAnd, BitOr, Sub};

use smallvec::{SmallVec, smallvec};

use crate::target::{MAX_TYPES, Type};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Default, Debug)]
pub struct TypeSet([u64; MAX_TYPES / 64]);

impl TypeSet {
    pub fn of(ty: Type) -> Self {
        let mut set = TypeSet::default();
        set.0[ty.index() / 64] = 1 << (ty.index() % 64);
        set
    }

    pub fn contains(&self, ty: Type) -> bool {
        self.0[ty.index() / 64] >> (ty.index() % 64) & 1 != 0
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }

    /// Whether it has two members or more.
    pub fn is_ambiguous(&self) -> bool {
        self.iter().nth(1).is_some()
    }

    pub fn first(&self) -> Option<Type> {
        self.iter().next()
    }

    pub fn iter(&self) -> impl Iterator<Item = Type> + use<> {
        let (mut words, mut index) = (self.0, 0);
        std::iter::from_fn(move || {
            while *words.get(index)? == 0 {
                index += 1;
            }
            let bit = words[index].trailing_zeros() as usize;
            words[index] &= words[index] - 1;
            Some(Type::at(index * 64 + bit))
        })
    }

    fn zip(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        TypeSet(std::array::from_fn(|index| combine(self.0[index], other.0[index])))
    }
}

impl BitAnd for TypeSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.zip(other, |a, b| a & b)
    }
}

impl BitOr for TypeSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.zip(other, |a, b| a | b)
    }
}

impl Sub for TypeSet {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.zip(other, |a, b| a & !b)
    }
}

impl FromIterator<Type> for TypeSet {
    fn from_iter<I: IntoIterator<Item = Type>>(types: I) -> Self {
        types.into_iter().fold(TypeSet::default(), |set, ty| set | TypeSet::of(ty))
    }
}

/// What is known of one value's type.
#[derive(Default, Debug)]
pub struct Candidates {
    /// None while nothing is known. One that serves all hardware modes, or else one for each mode.
    pub sets: SmallVec<[TypeSet; 2]>,
    /// A bit for each mode, other than the default, that had a say in the sets.
    pub modes: u64,
    /// Taken from whatever first said anything about the value.
    pub address_space: Option<u32>,
}

impl Clone for Candidates {
    fn clone(&self) -> Self {
        Candidates { sets: SmallVec::from_slice(&self.sets), ..*self }
    }
}

impl From<TypeSet> for Candidates {
    fn from(set: TypeSet) -> Self {
        Candidates { sets: smallvec![set], modes: 0, address_space: None }
    }
}

impl Candidates {
    pub fn is_unknown(&self) -> bool {
        self.sets.is_empty()
    }

    /// Whether no type is left in any mode.
    pub fn is_contradiction(&self) -> bool {
        !self.is_unknown() && self.sets.iter().all(TypeSet::is_empty)
    }

    pub fn is_ambiguous(&self) -> bool {
        self.sets.iter().any(TypeSet::is_ambiguous)
    }

    /// Whether there is exactly one type in every mode.
    pub fn is_settled(&self) -> bool {
        !self.is_unknown() && !self.is_ambiguous() && !self.sets.iter().any(TypeSet::is_empty)
    }

    /// The set for `mode`. Something must be known.
    pub fn in_mode(&self, mode: usize) -> &TypeSet {
        self.sets.get(mode).unwrap_or(&self.sets[0])
    }

    pub fn same_types(&self, other: &Candidates) -> bool {
        if self.sets.len() == other.sets.len() || self.is_unknown() || other.is_unknown() {
            return self.sets == other.sets;
        }
        (0..self.sets.len().max(other.sets.len())).all(|mode| self.in_mode(mode) == other.in_mode(mode))
    }

    /// Makes this depend on the modes that `other` depends on. Something must be known of both.
    pub fn adopt_modes(&mut self, other: &Candidates) -> bool {
        if self.sets.len() < other.sets.len() {
            self.sets.resize(other.sets.len(), self.sets[0]);
        }
        let before = self.modes;
        self.modes |= other.modes;
        self.modes != before
    }

    /// Replaces each mode's set, and tells whether any changed.
    pub fn update(&mut self, new: impl Fn(usize, TypeSet) -> TypeSet) -> bool {
        let mut changed = false;
        for (mode, set) in self.sets.iter_mut().enumerate() {
            let new = new(mode, *set);
            changed |= new != *set;
            *set = new;
        }
        changed
    }
}
