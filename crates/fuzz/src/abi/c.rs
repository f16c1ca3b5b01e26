//! Calls with random C signatures.

use std::fmt::Write;

use fastrand::Rng;

use super::Crossing;
use super::buffers::{Buffers, extended, random_value};
use super::c_types::{CType, Types};
use crate::generate::body::list;
use crate::generate::types::{DOUBLE, Lane, Type, pick};
use crate::target::{Request, Target};
use crate::tools::C_FLAGS;

/// The statements that give `variable` a value from the input, and those that store it in the output.
fn transfer(rng: &mut Rng, buffers: &mut Buffers, ty: &CType, variable: &str) -> [String; 2] {
    let (mut fill, mut store) = (format!("  {} {variable};\n", ty.name), String::new());
    for leaf in &ty.leaves {
        let (place, bits) = (leaf.path.replace('$', variable), leaf.ty.bits());
        let is_narrow = matches!(leaf.ty, Type { lane: Lane::Int(..64), lanes: None });
        let (name, bytes) = match is_narrow {
            true => ("long", extended(&random_value(rng, Type::int(64)), bits, leaf.is_signed, size_of::<u64>())),
            false => (&*leaf.name, random_value(rng, leaf.ty)),
        };
        let _ = writeln!(fill, "  {place} = AT({name}, abi_input + {});", buffers.supply(&bytes));
        let _ = writeln!(store, "  AT({name}, abi_output + {}) = {place};", buffers.expect(&bytes));
    }
    [fill, store]
}

pub fn make(target: &Target, level: &Request, seed: u64) -> Crossing {
    let (name, mut rng, mut buffers) = (format!("abi_c_{seed:08}"), Rng::with_seed(seed), Buffers::default());
    let mut types = Types { rng: &mut rng, target, prefix: &name, definitions: String::new() };
    let result = (types.rng.u32(..5) > 0).then(|| types.random());
    // Plain values use up registers, so that the others meet every boundary.
    let plain =
        [CType::leaf("long", Type::int(64)), CType::leaf("double", Type { lane: Lane::Float(DOUBLE), lanes: None })];
    let mut parameters = plain.map(|ty| vec![ty; pick(types.rng, &[0, 0, 0, 1, 3, 5, 7, 9])]).concat();
    parameters.extend((0..types.rng.usize(1..5)).map(|_| types.random()));
    let definitions = types.definitions;
    if rng.bool() {
        rng.shuffle(&mut parameters);
    }
    let least_named = parameters.iter().rposition(CType::is_promoted).map_or(1, |last| last + 2);
    let is_variadic = least_named <= parameters.len() && rng.u32(..3) == 0;
    let named = if is_variadic { rng.usize(least_named..=parameters.len()) } else { parameters.len() };

    let [mut caller, mut callee] = [String::new(), String::new()];
    if is_variadic {
        callee += &format!("  __builtin_va_list list;\n  __builtin_va_start(list, p{});\n", named - 1);
    }
    for (index, ty) in parameters.iter().enumerate() {
        let [fill, store] = transfer(&mut rng, &mut buffers, ty, &format!("p{index}"));
        if index >= named {
            callee += &format!("  {0} p{index} = __builtin_va_arg(list, {0});\n", ty.name);
        }
        caller += &fill;
        callee += &store;
    }
    let call = format!("{name}_callee({})", list((0..parameters.len()).map(|index| format!("p{index}"))));
    if let Some(ty) = &result {
        let [fill, store] = transfer(&mut rng, &mut buffers, ty, "result");
        caller += &format!("  {} result = {call};\n{store}", ty.name);
        callee += &format!("{fill}  return result;\n");
    } else {
        caller += &format!("  {call};\n");
    }

    let declared = (0..named).map(|index| format!("{} p{index}", parameters[index].name));
    let declared = list(declared.chain(is_variadic.then(|| "...".into())));
    let prototype = format!("{} {name}_callee({declared})", result.as_ref().map_or("void", |ty| &ty.name));
    let prelude = format!(
        "{C_FLAGS} {}\n#define AT(type, address) ((struct __attribute__((packed)) {{ type value; }} *)(address))->value\n\
         extern unsigned char abi_input[], abi_output[];\n{definitions}",
        level.flag
    );
    let sides = [
        format!("{prelude}{prototype};\nvoid {name}_caller(void) {{\n{caller}}}\n"),
        format!("{prelude}{prototype} {{\n{callee}}}\n"),
    ];
    Crossing::new(&name, sides, buffers)
}
