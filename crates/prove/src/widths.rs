//! The types at which a rule is checked.

use gisel_mir::Type;
use gisel_rules::combine::{Rule, Slot, TypeId, TypeKind, signature};

pub const INTEGER_WIDTHS: [u32; 13] = [1, 2, 3, 4, 5, 6, 7, 8, 16, 32, 33, 64, 128];
const FLOATS: [Type; 6] = [Type::F16, Type::BF16, Type::F32, Type::F64, Type::F80, Type::F128];
/// A rule with more combinations of widths than this is checked at an even spread of them.
const MOST_COMBINATIONS: usize = 13 * 13 * 13;

/// A type for each type variable of a rule.
pub struct Instance {
    pub types: Vec<Type>,
    /// The type under which it is reported: its widest float, or else its widest integer that the rule leaves open.
    pub key: Type,
}

/// Narrowest first.
pub fn instances(rule: &Rule) -> Vec<Instance> {
    let mut all: Vec<Vec<Type>> = vec![Vec::new()];
    for id in 0..rule.types.len() {
        let extended = all.iter().flat_map(|types| choices(rule, id).into_iter().map(|ty| [types, &[ty][..]].concat()));
        all = extended.filter(|types| is_well_typed(rule, types)).collect();
        let stride = all.len().div_ceil(MOST_COMBINATIONS).max(1);
        // A stride that shares a factor with the number of choices would always pick the same one.
        let stride = (stride..).find(|stride| [2, 3, 13].iter().all(|factor| stride % factor != 0));
        all = all.into_iter().step_by(stride.unwrap_or(1)).collect();
    }
    let typed = all.iter().flat_map(|types| with_amounts(rule, types));
    let mut instances: Vec<Instance> = typed.map(|types| Instance { key: key(rule, &types), types }).collect();
    instances.sort_by_key(|instance| (instance.key.lane_bits(), instance.key == Type::BF16));
    instances
}

fn is_open_amount(rule: &Rule, id: TypeId) -> bool {
    rule.types[id].is_amount && rule.types[id].width.is_none()
}

/// An integer as wide as a float format also stands for it, in a rule that only moves bits.
fn choices(rule: &Rule, id: TypeId) -> Vec<Type> {
    match (rule.types[id].kind, rule.types[id].width) {
        _ if is_open_amount(rule, id) => vec![Type::NONE],
        (TypeKind::Pointer, _) => vec![Type::PTR],
        (TypeKind::Float, width) => FLOATS.into_iter().filter(|ty| width.is_none_or(|it| it == ty.bits())).collect(),
        (_, Some(width)) => vec![Type::int(width)],
        (_, None) => INTEGER_WIDTHS.map(Type::int).into(),
    }
}

/// `types` may be only the first few.
fn is_well_typed(rule: &Rule, types: &[Type]) -> bool {
    let bits = |id: TypeId| types.get(id).map(|ty| ty.bits());
    let swapped = rule.pattern.iter().filter(|inst| inst.opcode == "G_BSWAP").map(|inst| inst.results[0]);
    rule.narrower.iter().all(|&(narrow, wide)| bits(narrow).zip(bits(wide)).is_none_or(|(narrow, wide)| narrow < wide))
        && swapped.filter_map(|value| bits(rule.values[value].ty?)).all(|width| width % 8 == 0)
}

/// Shift amounts get the types that they have in practice: the shifted value's, 8 bits and 64 bits. Up to a byte they
/// also get 2 bits, which is too few for some amounts, both all together and every other one.
fn with_amounts(rule: &Rule, types: &[Type]) -> Vec<Vec<Type>> {
    let amounts: Vec<TypeId> = (0..types.len()).filter(|&id| is_open_amount(rule, id)).collect();
    let own = |id: TypeId| shifted_type(rule, id).map_or(Type::I8, |shifted| types[shifted]);
    let mut plans = vec![[None; 2], [Some(8); 2], [Some(64); 2]];
    if amounts.iter().all(|&id| own(id).bits() <= 8) {
        plans.extend([[Some(2); 2], [Some(2), None], [None, Some(2)]]);
    }
    let mut all = Vec::new();
    for plan in plans {
        let mut types = types.to_vec();
        for (&id, width) in amounts.iter().zip(plan.iter().cycle()) {
            types[id] = width.map_or_else(|| own(id), Type::int);
        }
        if !all.contains(&types) {
            all.push(types);
        }
    }
    all
}

fn shifted_type(rule: &Rule, amount: TypeId) -> Option<TypeId> {
    let shifts = rule.pattern.iter().filter(|inst| {
        let mut inputs = inst.inputs.iter().zip(signature(&inst.opcode).inputs);
        inputs.any(|(&input, &slot)| slot == Slot::Amount && rule.values[input].ty == Some(amount))
    });
    shifts.filter_map(|inst| rule.values[inst.results[0]].ty).find(|&shifted| !is_open_amount(rule, shifted))
}

fn key(rule: &Rule, types: &[Type]) -> Type {
    let typed = types.iter().zip(&rule.types).filter(|(_, variable)| !variable.is_amount);
    let widest = typed.max_by_key(|(ty, variable)| (ty.is_float(), variable.width.is_none(), ty.bits()));
    widest.map_or(Type::I1, |(&ty, _)| if ty.is_float() { ty } else { ty.as_int() })
}
