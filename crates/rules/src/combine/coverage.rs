//! The widths at which a rule may fire. The matchers and the prover both ask here, so no rule fires where the prover
//! has not looked.

use super::{Rule, Slot, TypeId, TypeKind, signature};

/// A rule with up to this many open types fires at every combination of their widths.
const MOST_FREE_TYPES: usize = 2;
/// What a shift amount may have besides the width of the value that it shifts.
pub const AMOUNT_WIDTHS: [u32; 3] = [8, 32, 64];

/// Which widths one type of a rule may take.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Fixed(u32),
    /// Any float format.
    Float,
    /// Any of [`open_widths`].
    Open,
    /// It counts the bits by which a value of this other type moves.
    Amount(TypeId),
}

pub fn open_widths() -> impl Iterator<Item = u32> {
    (1..=128).filter(|&width| is_open_width(width))
}

fn is_open_width(width: u32) -> bool {
    width <= 64 || width == 128
}

fn is_usual(width: u32) -> bool {
    matches!(width, 1 | 8 | 16 | 32 | 64 | 128)
}

impl Rule {
    /// One for each of [`Rule::types`].
    pub fn roles(&self) -> Vec<Role> {
        let role = |id: TypeId| match (self.types[id].kind, self.types[id].width) {
            (_, Some(width)) => Role::Fixed(width),
            (TypeKind::Float, None) => Role::Float,
            _ => match self.shifted_by(id) {
                Some(shifted) if self.shifted_by(shifted).is_none() && self.is_only_counted(id) => {
                    Role::Amount(shifted)
                }
                _ => Role::Open,
            },
        };
        (0..self.types.len()).map(role).collect()
    }

    /// Another type that the pattern shifts by an amount of this one.
    fn shifted_by(&self, amount: TypeId) -> Option<TypeId> {
        let shifts = self.pattern.iter().filter(|inst| {
            let mut inputs = inst.inputs.iter().zip(signature(&inst.opcode).inputs);
            inputs.any(|(&input, &slot)| slot == Slot::Amount && self.values[input].ty == Some(amount))
        });
        shifts.filter_map(|inst| self.values[inst.results[0]].ty).find(|&shifted| shifted != amount)
    }

    /// The type is neither the root's nor one side of a cast.
    fn is_only_counted(&self, id: TypeId) -> bool {
        self.values[self.pattern[0].results[0]].ty != Some(id)
            && self.narrower.iter().all(|&(narrow, wide)| narrow != id && wide != id)
    }
}

/// Whether a rule with these roles may fire where its types have these widths.
pub fn is_covered(roles: &[Role], width_of: impl Fn(TypeId) -> u32 + Copy) -> bool {
    let mut widths = roles.iter().enumerate().map(|(id, &role)| (role, width_of(id)));
    let fits = widths.all(|(role, width)| match role {
        Role::Fixed(fixed) => width == fixed,
        Role::Open => is_open_width(width),
        Role::Float | Role::Amount(_) => true,
    });
    let open = open_types(roles).map(width_of);
    fits && (!fires_on_a_sample(roles) || is_in_sample(open)) && are_amounts_covered(roles, width_of)
}

fn open_types(roles: &[Role]) -> impl Iterator<Item = TypeId> {
    (0..roles.len()).filter(|&id| roles[id] == Role::Open)
}

/// Three open types have 274,625 combinations of widths, and programs use few of them.
pub fn fires_on_a_sample(roles: &[Role]) -> bool {
    open_types(roles).count() > MOST_FREE_TYPES
}

/// All the widths that are not usual are the same, as in `i8`, `i24`, `i24` and `i64`.
pub fn is_in_sample(widths: impl Iterator<Item = u32>) -> bool {
    let mut unusual = widths.filter(|&width| !is_usual(width));
    unusual.next().is_none_or(|first| unusual.all(|other| other == first))
}

/// Each amount is as wide as what it shifts, as in IR. Or all have one width that machines use, among usual types.
pub fn are_amounts_covered(roles: &[Role], width_of: impl Fn(TypeId) -> u32 + Copy) -> bool {
    let amounts = || {
        roles.iter().enumerate().filter_map(|(id, role)| match *role {
            Role::Amount(shifted) => Some((width_of(id), width_of(shifted))),
            _ => None,
        })
    };
    let is_shared = |&width: &u32| amounts().all(|(amount, _)| amount == width);
    amounts().all(|(amount, shifted)| amount == shifted)
        || open_types(roles).map(width_of).all(is_usual) && AMOUNT_WIDTHS.iter().any(is_shared)
}
