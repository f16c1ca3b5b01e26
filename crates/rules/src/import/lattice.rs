//! The ways in which a constraint narrows sets of types. Each tells whether it changed anything.

use gisel_tablegen::{Record, Result};

use super::type_set::{Candidates, TypeSet};
use crate::target::{ByMode, Target, Type, TypeInfo, Types, select_by_mode};

/// How the types of two values must relate.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Relation {
    /// The first is narrower, and both are integers or both floats.
    Smaller,
    /// The first is the element of the second.
    ElementOf,
    /// The first is a shorter vector of the same elements.
    SubVectorOf,
    SameLength,
    SameSize,
}

/// The target's types, sorted into the sets that constraints speak of.
pub struct Lattice<'t, 'a> {
    pub types: &'t Types<'a>,
    /// Those that some register class holds. A value of which nothing else is known has one of these.
    legal: TypeSet,
    /// With `iPTR` and vectors of integers.
    pub integers: TypeSet,
    pub floats: TypeSet,
    pub vectors: TypeSet,
    /// For each type, those with as many elements, those of its size, and the vectors of it.
    same_length: Vec<TypeSet>,
    same_size: Vec<TypeSet>,
    vectors_of: Vec<TypeSet>,
}

impl<'t, 'a> Lattice<'t, 'a> {
    pub fn new(target: &'t Target<'a>) -> Self {
        let types = &target.types;
        let all = || (0..types.all().len()).map(Type::at);
        let such = |test: &dyn Fn(&TypeInfo) -> bool| all().filter(|&ty| test(&types[ty])).collect::<TypeSet>();
        let length = |info: &TypeInfo| info.vector.map(|(count, _)| (count, info.is_scalable));
        let size = |info: &TypeInfo| (info.bits, info.is_scalable);
        let held = target.registers.classes().iter().flat_map(|class| class.types.iter().flatten());
        Lattice {
            types,
            legal: held.map(|&(_, ty)| ty).collect(),
            integers: such(&|info| info.is_integer) | TypeSet::of(types.pointer),
            floats: such(&|info| info.is_float),
            vectors: such(&|info| info.vector.is_some()),
            same_length: all().map(|ty| such(&|info| length(info) == length(&types[ty]))).collect(),
            same_size: all().map(|ty| such(&|info| size(info) == size(&types[ty]))).collect(),
            vectors_of: all().map(|ty| such(&|info| info.vector.is_some_and(|vector| vector.1 == ty))).collect(),
        }
    }

    /// What a `ValueType` record allows.
    pub fn named(&self, record: Record<'a>) -> Result<Candidates> {
        Ok(self.any_of(&[self.types.by_mode(record)?]))
    }

    /// Any one of `choices`, with overloaded types such as `iAny` spelled out.
    pub fn any_of(&self, choices: &[ByMode<Type>]) -> Candidates {
        let modes = choices.iter().flatten().fold(0, |modes, &(mode, _)| modes | 1 << mode) & !1;
        let count = if modes == 0 { usize::from(!choices.is_empty()) } else { self.types.modes.len() + 1 };
        let in_mode = |mode| {
            let chosen = choices.iter().filter_map(|choice| select_by_mode(choice, mode));
            chosen.fold(TypeSet::default(), |set, &ty| set | self.spell_out(ty))
        };
        let address_space = choices.iter().flatten().next().and_then(|(_, ty)| ty.address_space);
        Candidates { sets: (0..count).map(in_mode).collect(), modes, address_space }
    }

    fn spell_out(&self, ty: Type) -> TypeSet {
        match self.types[ty].name() {
            "pAny" => TypeSet::of(self.types.pointer),
            "iAny" => self.legal & self.integers,
            "fAny" => self.legal & self.floats,
            "vAny" => self.legal & self.vectors,
            "Any" => self.legal,
            _ => TypeSet::of(ty),
        }
    }

    /// Keeps the types that `allowed` has too.
    pub fn meet(&self, value: &mut Candidates, allowed: &Candidates) -> bool {
        if allowed.is_unknown() || value.same_types(allowed) {
            return false;
        }
        if value.is_unknown() {
            *value = allowed.clone();
            return true;
        }
        value.adopt_modes(allowed) | value.update(|mode, set| self.intersect(set, *allowed.in_mode(mode)))
    }

    /// `iPTR` stands for some scalar integer: it becomes the one that the other side offers, or stays if there are more.
    fn intersect(&self, a: TypeSet, b: TypeSet) -> TypeSet {
        let pointer = self.types.pointer;
        let concrete = match (a.contains(pointer), b.contains(pointer)) {
            (true, false) => b - a,
            (false, true) => a - b,
            _ => return a & b,
        };
        let offered = concrete & (self.integers - self.vectors);
        (a & b) | if offered.is_ambiguous() { TypeSet::of(pointer) } else { offered }
    }

    /// Keeps the types of one kind, such as the floats.
    pub fn restrict(&self, value: &mut Candidates, kind: TypeSet) -> bool {
        self.start(value, kind) | value.update(|_, set| set & kind)
    }

    /// If nothing is known, assumes the legal types of one kind.
    fn start(&self, value: &mut Candidates, kind: TypeSet) -> bool {
        let unknown = value.is_unknown();
        if unknown {
            value.sets.push(self.legal & kind);
        }
        unknown
    }

    pub fn relate(&self, relation: Relation, first: &mut Candidates, second: &mut Candidates) -> bool {
        let (first_kind, second_kind) = match relation {
            Relation::ElementOf => (self.legal - self.vectors, self.vectors),
            Relation::SubVectorOf => (self.vectors, self.vectors),
            _ => (self.legal, self.legal),
        };
        let mut changed = self.start(first, first_kind) | self.start(second, second_kind);
        changed |= first.adopt_modes(second) | second.adopt_modes(first);
        for (a, b) in first.sets.iter_mut().zip(&mut second.sets) {
            let narrowed = match relation {
                Relation::Smaller => self.smaller(*a, *b),
                Relation::ElementOf => self.element_of(*a, *b),
                Relation::SubVectorOf => self.sub_vector_of(*a, *b),
                Relation::SameLength => (*a & image(*b, &self.same_length), *b & image(*a, &self.same_length)),
                Relation::SameSize => (*a & image(*b, &self.same_size), *b & image(*a, &self.same_size)),
            };
            changed |= narrowed != (*a, *b);
            (*a, *b) = narrowed;
        }
        changed
    }

    fn smaller(&self, small: TypeSet, big: TypeSet) -> (TypeSet, TypeSet) {
        let both_have = |kind| !(small & kind).is_empty() && !(big & kind).is_empty();
        let mut kind = [self.integers, self.floats].into_iter().find(|&kind| both_have(kind)).unwrap_or_default();
        if !both_have(kind & self.vectors) {
            kind = kind - self.vectors;
        }
        let (mut small, mut big) = (small & kind, big & kind);
        let rank = |ty: &Type| {
            let info = &self.types[*ty];
            (info.is_scalable, info.scalar_bits(), info.bits)
        };
        // Fixed and scalable vectors are not comparable, and nor is `iPTR`, whose size is not known.
        let at_most = |a: Type, b: Type| rank(&a).0 == rank(&b).0 && rank(&a) <= rank(&b);
        for shape in [kind - self.vectors - TypeSet::of(self.types.pointer), kind & self.vectors] {
            if let Some(least) = (small & shape).iter().min_by_key(rank) {
                big = big - (big & shape).iter().filter(|&ty| at_most(ty, least)).collect();
            }
            if let Some(greatest) = (big & shape).iter().max_by_key(rank) {
                small = small - (small & shape).iter().filter(|&ty| at_most(greatest, ty)).collect();
            }
        }
        (small, big)
    }

    fn element_of(&self, elements: TypeSet, vectors: TypeSet) -> (TypeSet, TypeSet) {
        let vectors = vectors & image(elements, &self.vectors_of);
        (vectors.iter().filter_map(|ty| Some(self.types[ty].vector?.1)).collect(), vectors)
    }

    fn sub_vector_of(&self, parts: TypeSet, wholes: TypeSet) -> (TypeSet, TypeSet) {
        let mut kept = (TypeSet::default(), TypeSet::default());
        for part in parts.iter() {
            let info = &self.types[part];
            let Some((_, element)) = info.vector else { continue };
            let is_longer =
                |&ty: &Type| self.types[ty].is_scalable == info.is_scalable && self.types[ty].bits > info.bits;
            let longer: TypeSet = (wholes & self.vectors_of[element.index()]).iter().filter(is_longer).collect();
            if !longer.is_empty() {
                kept = (kept.0 | TypeSet::of(part), kept.1 | longer);
            }
        }
        kept
    }
}

/// The union of the table's entries for the members of `set`.
fn image(set: TypeSet, table: &[TypeSet]) -> TypeSet {
    set.iter().fold(TypeSet::default(), |union, ty| union | table[ty.index()])
}
