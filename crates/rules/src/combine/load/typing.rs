//! Type inference. What the pattern's opcodes imply is given; what only the result needs, the matcher has to check.

use super::syntax::Outcome;
use crate::combine::{Rule, Signature, Slot, TypeCheck, TypeId, TypeKind, TypeVariable, Value};

/// Type variables in disjoint sets. Until [`Typing::finish`], a value's `ty` is one of these.
#[derive(Clone, Default)]
pub struct Typing {
    parents: Vec<TypeId>,
    variables: Vec<TypeVariable>,
    narrower: Vec<(TypeId, TypeId)>,
}

impl Typing {
    pub fn fresh(&mut self, kind: TypeKind, width: Option<u32>) -> TypeId {
        self.parents.push(self.parents.len());
        self.variables.push(TypeVariable { kind, width, is_amount: false });
        self.parents.len() - 1
    }

    pub fn find(&self, mut ty: TypeId) -> TypeId {
        while self.parents[ty] != ty {
            ty = self.parents[ty];
        }
        ty
    }

    pub fn unify(&mut self, first: TypeId, second: TypeId) -> Outcome<()> {
        let (first, second) = (self.find(first), self.find(second));
        let (a, b) = (self.variables[first], self.variables[second]);
        let kind = match (a.kind, b.kind) {
            (TypeKind::Any, kind) | (kind, TypeKind::Any) => kind,
            (a, b) if a == b => a,
            (a, b) => return Err(format!("one value would be of two kinds, {a:?} and {b:?}")),
        };
        if let (Some(a), Some(b)) = (a.width, b.width)
            && a != b
        {
            return Err(format!("one value would have both {a} and {b} bits"));
        }
        self.variables[first] =
            TypeVariable { kind, width: a.width.or(b.width), is_amount: a.is_amount && b.is_amount };
        self.parents[second] = first;
        Ok(())
    }

    /// The types of the results and inputs of one new instance of `signature`.
    pub fn instantiate(&mut self, signature: Signature) -> Vec<Option<TypeId>> {
        let slots: Vec<Slot> = signature.results.iter().chain(signature.inputs).copied().collect();
        let mut types: Vec<Option<TypeId>> = Vec::new();
        for (index, slot) in slots.iter().enumerate() {
            let earlier = slots[..index].iter().position(|other| other == slot);
            types.push(earlier.map_or_else(|| self.for_slot(*slot), |earlier| types[earlier]));
        }
        if let (Some(order), &[Some(result), Some(input)]) = (signature.resizes, types.as_slice()) {
            self.narrower.push(if order.is_lt() { (result, input) } else { (input, result) });
        }
        types
    }

    fn for_slot(&mut self, slot: Slot) -> Option<TypeId> {
        let ty = match slot {
            Slot::Value(kind) | Slot::Other(kind) => self.fresh(kind, (kind == TypeKind::Pointer).then_some(64)),
            Slot::Amount => self.fresh(TypeKind::Int, None),
            Slot::Bool => self.fresh(TypeKind::Int, Some(1)),
            Slot::Offset => self.fresh(TypeKind::Int, Some(64)),
            Slot::Immediate | Slot::IntPredicate | Slot::FloatPredicate => return None,
        };
        self.variables[ty].is_amount = slot == Slot::Amount;
        Some(ty)
    }

    /// Whether a matcher can tell `ty` from the `matched` values.
    pub fn is_determined(&self, ty: TypeId, matched: &[Value]) -> bool {
        let variable = self.variables[self.find(ty)];
        variable.kind == TypeKind::Int && variable.width.is_some()
            || matched.iter().filter_map(|value| value.ty).any(|other| self.find(other) == self.find(ty))
    }

    /// Numbers the types of `rule` densely, and gives it the checks for what `given` does not imply.
    /// The first `matched` values are the pattern's.
    pub fn finish(&self, given: &Typing, rule: &mut Rule, matched: usize) -> Outcome<()> {
        let values = &rule.values[..matched];
        let witness = |typing: &Typing, ty: TypeId| {
            values.iter().position(|value| value.ty.is_some_and(|other| typing.find(other) == typing.find(ty)))
        };
        let mut checks = Vec::new();
        for (id, value) in values.iter().enumerate() {
            let Some(ty) = value.ty.filter(|&ty| witness(given, ty) == Some(id)) else { continue };
            let variable = self.variables[self.find(ty)];
            if let Some(first) = witness(self, ty).filter(|&first| first != id) {
                checks.push(TypeCheck::Same(first, id));
                continue;
            }
            if variable.kind != given.variables[given.find(ty)].kind {
                checks.push(TypeCheck::Kind(id, variable.kind));
            }
            // A compare's result is wider than a bit in LLVM's MIR and in legal vector code, so widths are never given.
            checks.extend(
                variable.width.filter(|_| variable.kind != TypeKind::Pointer).map(|bits| TypeCheck::Width(id, bits)),
            );
        }

        let mut classes: Vec<TypeId> = Vec::new();
        let mut dense = |ty: TypeId| {
            let class = self.find(ty);
            classes.iter().position(|&other| other == class).unwrap_or_else(|| {
                classes.push(class);
                classes.len() - 1
            })
        };
        if let Some(value) = rule.values.iter().find(|value| value.ty.is_some_and(|ty| !self.is_determined(ty, values)))
        {
            return Err(format!("nothing tells the type of ${}: give its instruction a (type_of $x)", value.name));
        }
        rule.values.iter_mut().for_each(|value| value.ty = value.ty.map(&mut dense));
        for (index, &(narrow, wide)) in self.narrower.iter().enumerate() {
            let pair = (dense(narrow), dense(wide));
            if pair.0 == pair.1 {
                return Err("a cast would have to keep its type".to_owned());
            }
            if !rule.narrower.contains(&pair) {
                rule.narrower.push(pair);
                checks.extend((index >= given.narrower.len()).then_some(TypeCheck::Narrower(pair.0, pair.1)));
            }
        }
        rule.types = classes.iter().map(|&class| self.variables[class]).collect();
        rule.type_checks = checks;
        Ok(())
    }
}
