//! The types at which a rule is checked: all at which [`coverage`] lets it fire, and a few more.

use gisel_mir::Type;
use gisel_mir::interpret::Random;
use gisel_rules::combine::coverage::{self, AMOUNT_WIDTHS, Role};
use gisel_rules::combine::{Rule, TypeId, TypeKind};

use crate::Options;

const FLOATS: [Type; 6] = [Type::F16, Type::BF16, Type::F32, Type::F64, Type::F80, Type::F128];
/// How many combinations are searched for a counterexample, of a rule that has too many to prove.
const SAMPLE_SIZE: usize = 2000;

/// A type for each type variable of a rule.
pub struct Instance {
    pub types: Vec<Type>,
    /// The type under which it is reported: its widest float, or else its widest integer that the rule leaves open.
    pub key: Type,
}

/// How the combinations of widths that are checked compare with all that there are.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Combinations {
    #[default]
    All,
    /// A sample, outside which the rule does not fire.
    WhereItFires,
    /// A sample of those at which it fires, which proves nothing of the others.
    TooMany,
}

/// Narrowest first.
pub fn instances(rule: &Rule, options: &Options) -> (Vec<Instance>, Combinations) {
    let roles = rule.roles();
    let (chosen, combinations) = match combine_widths(rule, &roles, options, Combinations::All) {
        (_, Combinations::TooMany) if coverage::fires_on_a_sample(&roles) => {
            combine_widths(rule, &roles, options, Combinations::WhereItFires)
        }
        found => found,
    };
    let typed = chosen.iter().flat_map(|types| with_amounts(&roles, types)).filter(|types| is_well_typed(rule, types));
    let mut instances: Vec<Instance> = typed.map(|types| Instance { key: key(&roles, &types), types }).collect();
    instances.sort_by_key(|instance| (instance.key.lane_bits(), instance.key == Type::BF16));
    (instances, combinations)
}

/// Amounts get no type yet.
fn combine_widths(
    rule: &Rule,
    roles: &[Role],
    options: &Options,
    wanted: Combinations,
) -> (Vec<Vec<Type>>, Combinations) {
    let is_wanted = |types: &[Type]| {
        let open = types.iter().zip(roles).filter(|(_, role)| **role == Role::Open);
        wanted == Combinations::All || coverage::is_in_sample(open.map(|(ty, _)| ty.bits()))
    };
    let (mut all, mut found, mut random) = (vec![Vec::new()], wanted, Random::new(&rule.name));
    for (id, &role) in roles.iter().enumerate() {
        let choices = choices(rule.types[id].kind, role, options);
        let extended = all.iter().flat_map(|types| choices.iter().map(|&ty| [types, &[ty][..]].concat()));
        all = extended.filter(|types| is_well_typed(rule, types) && is_wanted(types)).collect();
        if all.len() > options.most_combinations {
            let chances = all.len().div_ceil(SAMPLE_SIZE.min(options.most_combinations));
            all.retain(|_| random.one_in(chances as u32));
            found = Combinations::TooMany;
        }
    }
    (all, found)
}

/// An integer as wide as a float format also stands for it, in a rule that only moves bits.
fn choices(kind: TypeKind, role: Role, options: &Options) -> Vec<Type> {
    let widths = options.widths.iter().copied().filter(|&width| width <= options.max_width);
    match (kind, role) {
        (_, Role::Amount(_)) => vec![Type::NONE],
        (TypeKind::Pointer, _) => vec![Type::PTR],
        (TypeKind::Float, Role::Fixed(width)) => FLOATS.into_iter().filter(|ty| ty.bits() == width).collect(),
        (_, Role::Fixed(width)) => vec![Type::int(width)],
        (_, Role::Float) => FLOATS.into(),
        (_, Role::Open) => widths.map(Type::int).collect(),
    }
}

/// `types` may be only the first few.
fn is_well_typed(rule: &Rule, types: &[Type]) -> bool {
    let bits = |id: TypeId| types.get(id).filter(|&&ty| ty != Type::NONE).map(|ty| ty.bits());
    let swapped = rule.pattern.iter().filter(|inst| inst.opcode == "G_BSWAP").map(|inst| inst.results[0]);
    rule.narrower.iter().all(|&(narrow, wide)| bits(narrow).zip(bits(wide)).is_none_or(|(narrow, wide)| narrow < wide))
        && swapped.filter_map(|value| bits(rule.values[value].ty?)).all(|width| width % 8 == 0)
}

/// Shift amounts get each type at which the rule may fire. Up to a byte they also get 2 bits, which is too few for some
/// amounts, both all together and every other one.
fn with_amounts(roles: &[Role], types: &[Type]) -> Vec<Vec<Type>> {
    let shifted_type =
        |id: TypeId| if let Role::Amount(shifted) = roles[id] { Some((id, types[shifted])) } else { None };
    let amounts: Vec<(TypeId, Type)> = (0..roles.len()).filter_map(shifted_type).collect();
    let is_narrow = amounts.iter().all(|(_, shifted)| shifted.bits() <= 8);
    let mut plans = vec![[None; 2]];
    plans.extend(AMOUNT_WIDTHS.map(|width| [Some(width); 2]));
    plans.extend([[Some(2); 2], [Some(2), None], [None, Some(2)]]);
    let mut all = Vec::new();
    for plan in plans {
        let mut types = types.to_vec();
        for (&(id, shifted), width) in amounts.iter().zip(plan.iter().cycle()) {
            types[id] = width.map_or(shifted, Type::int);
        }
        if (is_narrow || coverage::are_amounts_covered(roles, |id| types[id].bits())) && !all.contains(&types) {
            all.push(types);
        }
    }
    all
}

fn key(roles: &[Role], types: &[Type]) -> Type {
    let typed = types.iter().zip(roles).filter(|(_, role)| !matches!(role, Role::Amount(_)));
    let widest = typed.max_by_key(|(ty, role)| (ty.is_float(), !matches!(role, Role::Fixed(_)), ty.bits()));
    widest.map_or(Type::I1, |(&ty, _)| if ty.is_float() { ty } else { ty.as_int() })
}
