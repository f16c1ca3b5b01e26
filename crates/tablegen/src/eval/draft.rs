//! A record under construction: declaring and setting fields, and inheriting from classes.

use super::resolve::{Binding, Pass};
use super::{Evaluator, Outcome};
use crate::limits;
use crate::op::Op;
use crate::pool::Val;
use crate::record::RecordId;
use crate::shape::{Shape, ShapeId, Slot};
use crate::source::Trail;
use crate::store::{Check, TemplateId};
use crate::symbol::Symbol;

/// A class or def that is being parsed, or a def in a multiclass or loop that waits for its variables.
#[derive(Clone, Default)]
pub(crate) struct Draft {
    /// For a class, its `NAME` variable.
    pub name: Val,
    pub shape: ShapeId,
    pub values: Vec<Val>,
    pub checks: Vec<Check>,
    pub trail: Trail,
    pub serial: u32,
    pub is_anonymous: bool,
}

impl Evaluator {
    pub fn next_serial(&mut self) -> u32 {
        self.last_serial += 1;
        self.last_serial
    }

    pub fn draft(&mut self, name: Val, trail: Trail, is_anonymous: bool) -> Draft {
        let (shape, serial) = (ShapeId::default(), self.next_serial());
        Draft { name, shape, values: Vec::new(), checks: Vec::new(), trail, serial, is_anonymous }
    }

    fn add_shape(&mut self, shape: Shape) -> Outcome<ShapeId> {
        self.spend(50 + 4 * shape.slots().len() + shape.classes.len())?;
        self.store.shapes.push(shape);
        Ok(ShapeId(self.store.shapes.len() as u32 - 1))
    }

    /// Declares a field as `?`. One that exists keeps its type.
    pub fn declare(&mut self, draft: &mut Draft, slot: Slot) -> Outcome<usize> {
        let unset = self.coerce_for_field(Val::UNSET, slot.ty)?.unwrap_or(Val::UNSET);
        let shape = self.store.shape(draft.shape);
        if let Some(existing) = shape.find(slot.name) {
            draft.values[existing] = self.fit(draft.shape, existing, unset)?;
            return Ok(existing);
        } else if shape.slots().len() >= limits::FIELDS.most {
            return self.exceed(limits::FIELDS);
        } else if shape.is_shared {
            let mut own = shape.clone();
            own.is_shared = false;
            draft.shape = self.add_shape(own)?;
        }
        self.store.shapes[draft.shape.0 as usize].push(slot);
        draft.values.push(unset);
        Ok(draft.values.len() - 1)
    }

    /// `val` as the value of a field.
    #[inline]
    pub(super) fn fit(&mut self, shape: ShapeId, slot: usize, val: Val) -> Outcome<Val> {
        let slot = self.store.shape(shape).slots()[slot];
        if self.type_of(val) == slot.ty && !val.is_open() {
            return Ok(val);
        }
        match self.coerce_for_field(val, slot.ty)? {
            Some(val) => Ok(val),
            None => self.misfit(slot, val),
        }
    }

    #[cold]
    fn misfit(&mut self, slot: Slot, val: Val) -> Outcome<Val> {
        let (name, ty) = (self.text(slot.name), self.store.show_type(slot.ty));
        self.fail(format!("field '{name}' of type '{ty}' cannot hold {}", self.describe(val)))
    }

    pub fn find_field(&mut self, draft: &Draft, name: Symbol) -> Outcome<usize> {
        match self.store.shape(draft.shape).find(name) {
            Some(slot) => Ok(slot),
            None => self.fail(format!("there is no field '{}' to set", self.text(name))),
        }
    }

    /// Sets a field, or if `bits` is not empty, those bits of it, which are listed from `val`'s least significant.
    pub fn assign(&mut self, draft: &mut Draft, slot: usize, bits: &[usize], val: Val) -> Outcome {
        let name = self.store.shape(draft.shape).slots()[slot].name;
        if bits.is_empty() {
            if self.store.pool.variable_name(val) == Some(name) {
                return self.fail(format!("field '{}' cannot be set to itself", self.text(name)));
            }
            draft.values[slot] = self.fit(draft.shape, slot, val)?;
            return Ok(());
        }
        let Some(old) = self.store.pool.node_of(draft.values[slot], Op::Bits) else {
            return self.fail(format!("field '{}' is not of a bits type", self.text(name)));
        };
        let ty = self.store.types.bits(bits.len());
        let Some(new) = self.coerce(val, ty)? else {
            let (name, count) = (self.text(name), bits.len());
            return self.fail(format!("{count} bits of field '{name}' cannot hold {}", self.describe(val)));
        };
        let (base, width) = (self.stack.len(), old.span().len());
        self.push_operands(old.span())?;
        let mut is_set = vec![false; width];
        for (index, &bit) in bits.iter().enumerate() {
            if bit >= width {
                return self.fail(format!("field '{}' has {width} bits, and so no bit {bit}", self.text(name)));
            } else if std::mem::replace(&mut is_set[bit], true) {
                return self.fail(format!("bit {bit} of field '{}' is set twice", self.text(name)));
            }
            self.stack[base + bit] = self.bit_of(new, index)?;
        }
        draft.values[slot] = self.pop_node(Op::Bits, old.ty, base)?;
        Ok(())
    }

    fn derived_shape(&mut self, base: ShapeId, class: RecordId) -> Outcome<ShapeId> {
        let class_shape = self.store.record(class).shape;
        if let Some(&shape) = self.derived_shapes.get(&(base, class_shape, class)) {
            return Ok(shape);
        }
        for shared in [base, class_shape] {
            self.store.shapes[shared.0 as usize].is_shared = true;
        }
        let (mut shape, inherited) = (self.store.shape(base).clone(), self.store.shape(class_shape));
        let twice = inherited.classes.iter().copied().chain([class]).find(|class| shape.classes.contains(class));
        if let Some(twice) = twice {
            return self.fail(format!("the record already derives from '{}'", self.store.name_of(twice)));
        }
        if shape.slots().len() + inherited.slots().len() > limits::FIELDS.most {
            return self.exceed(limits::FIELDS);
        }
        shape.add_fields_of(inherited);
        shape.classes.extend(inherited.classes.iter().chain([&class]));
        shape.direct_classes.push(class);
        shape.ty = self.store.record_type(shape.direct_classes.clone());
        let shape = self.add_shape(shape)?;
        self.derived_shapes.insert((base, class_shape, class), shape);
        Ok(shape)
    }

    /// Binds a template's parameters to `arguments`, pairs of a position or name and a value, or to their defaults.
    pub(super) fn bind_arguments(&mut self, template: TemplateId, arguments: &[Val]) {
        let (base, params) = (self.bindings.len(), &self.store.template(template).params);
        self.bindings.extend(params.iter().map(|param| Binding::new(param.name, param.default)));
        for &[key, value] in arguments.as_chunks().0 {
            let named = key.symbol().and_then(|name| params.iter().position(|param| param.name == name));
            self.bindings[base + named.unwrap_or(key.index())].value = value;
        }
    }

    /// Adds a superclass. `NAME` in it becomes `name`, if there is one.
    pub fn inherit(&mut self, draft: &mut Draft, class: RecordId, arguments: &[Val], name: Option<Val>) -> Outcome {
        let Some(template) = self.store.record(class).template else { return Ok(()) };
        draft.shape = self.derived_shape(draft.shape, class)?;
        if draft.values.is_empty() {
            draft.values = self.store.record(class).values.to_vec();
        } else {
            for index in 0..self.store.record(class).values.len() {
                let value = self.store.record(class).values[index];
                match self.store.shape(draft.shape).find(self.store.shape_of(class).slots()[index].name) {
                    Some(slot) if slot < draft.values.len() => {
                        draft.values[slot] = self.fit(draft.shape, slot, value)?
                    }
                    _ => draft.values.push(value),
                }
            }
        }
        draft.checks.extend_from_slice(&self.store.template(template).checks);
        let base = self.bindings.len();
        self.bind_arguments(template, arguments);
        if let Some(name) = name {
            self.bind(self.store.template(template).name_variable, name);
        }
        let pass = self.bindings_pass(base);
        self.resolve_draft(draft, &pass)?;
        self.bindings.truncate(base);
        Ok(())
    }

    /// Resolves the fields and checks, but not the name.
    pub(super) fn resolve_draft(&mut self, draft: &mut Draft, pass: &Pass) -> Outcome {
        self.spend(20 + draft.values.len() / 2 + 4 * draft.checks.len())?;
        for (slot, value) in draft.values.iter_mut().enumerate() {
            if value.is_open() {
                let resolved = self.resolve(*value, pass)?;
                if resolved != *value {
                    *value = self.fit(draft.shape, slot, resolved)?;
                }
            }
        }
        draft.checks.iter_mut().try_for_each(|check| self.resolve_check(check, pass))
    }
}
