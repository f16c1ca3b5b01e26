//! A circuit as Rust. Each wire is a `u64` with zeros above its width, or a register.

use crate::formula::{BitOp, Circuit, CompareOp, CountOp, Gate, Input, Primitive, Wire, low_mask};

use super::put;

/// A block that computes `roots` and ends with what `result` makes of their variables. `input` gives an `i64`, a
/// `bool` or a `Reg`.
pub fn block(
    circuit: &Circuit,
    roots: &[Wire],
    input: impl Fn(&Input) -> String,
    result: impl FnOnce(&[String]) -> String,
) -> Result<String, String> {
    // Numbering only the wires in use gives equal formulas equal text.
    let wires = circuit.cone(roots);
    let name = |wire: &Wire| format!("w{}", wires.binary_search(wire).expect("it is in the cone"));
    let mut out = String::from("{ ");
    for wire in &wires {
        let args: Vec<String> = circuit.args(*wire).iter().map(name).collect();
        let value = match circuit.gate(*wire) {
            _ if circuit.width(*wire) > 64 => return Err("a pattern computes with at most 64 bits".into()),
            Gate::Input(own) => input(own),
            Gate::Primitive(primitive) => call(primitive, &args),
            _ => operation(circuit, *wire, &args)?,
        };
        match circuit.is_register(*wire) {
            true => put!(out, "let {} = {value};", name(wire)),
            false => put!(out, "let {} = ({value}) as u64 & {:#x};", name(wire), low_mask(circuit.width(*wire))),
        }
    }
    Ok(out + &result(&roots.iter().map(name).collect::<Vec<_>>()) + " }")
}

fn operation(circuit: &Circuit, wire: Wire, args: &[String]) -> Result<String, String> {
    let width_of = |index: usize| circuit.width(circuit.args(wire)[index]);
    let signed = |index: usize| format!("(({} << {1}) as i64 >> {1})", args[index], 64 - width_of(index));
    let width = circuit.width(wire);
    Ok(match (circuit.gate(wire), args) {
        (Gate::Constant(bits), _) => format!("{bits:#x}u64"),
        (Gate::Slice(low), [a]) => format!("{a} >> {low}"),
        (Gate::Concat, _) => {
            let start = |index| (0..index).map(width_of).sum::<u32>();
            (0..args.len()).map(|index| format!("{} << {}", args[index], start(index))).collect::<Vec<_>>().join(" | ")
        }
        (Gate::Extend { signed: true }, _) => signed(0),
        (Gate::Extend { signed: false }, [a]) => a.clone(),
        (Gate::Binary(op), [a, b]) => match op {
            BitOp::Add => format!("{a}.wrapping_add({b})"),
            BitOp::Sub => format!("{a}.wrapping_sub({b})"),
            BitOp::Mul => format!("{a}.wrapping_mul({b})"),
            BitOp::UDiv => format!("{a}.checked_div({b}).unwrap_or(u64::MAX)"),
            BitOp::URem => format!("{a}.checked_rem({b}).unwrap_or({a})"),
            BitOp::And => format!("{a} & {b}"),
            BitOp::Or => format!("{a} | {b}"),
            BitOp::Xor => format!("{a} ^ {b}"),
            BitOp::Shl => format!("{a}.unbounded_shl({b}.min(64) as u32)"),
            BitOp::LShr => format!("{a}.unbounded_shr({b}.min(64) as u32)"),
            BitOp::AShr => format!("{} >> {b}.min(63)", signed(0)),
            _ => return Err("a pattern cannot compute high products or signed quotients".into()),
        },
        (Gate::Compare(CompareOp::Equal), [a, b]) => format!("{a} == {b}"),
        (Gate::Compare(CompareOp::Below), [a, b]) => format!("{a} < {b}"),
        (Gate::Compare(CompareOp::Less), _) => format!("{} < {}", signed(0), signed(1)),
        (Gate::Select, [condition, a, b]) => format!("if {condition} != 0 {{ {a} }} else {{ {b} }}"),
        (Gate::Count(CountOp::LeadingZeros), [a]) => format!("{a}.leading_zeros() - {}", 64 - width),
        (Gate::Count(CountOp::TrailingZeros), [a]) => format!("{a}.trailing_zeros().min({width})"),
        (Gate::Count(CountOp::Ones), [a]) => format!("{a}.count_ones()"),
        _ => return Err("floats, memory, reversals and undefined bits are only for meanings".into()),
    })
}

/// `gisel_codegen::select::Selector` has these methods.
fn call(primitive: &Primitive, args: &[String]) -> String {
    let (first, last) = (args.first().map_or("", String::as_str), args.last().map_or("", String::as_str));
    match primitive {
        Primitive::None => "Reg::NONE".into(),
        Primitive::IsNone => format!("{first} == Reg::NONE"),
        Primitive::IsAddress => format!("s.func.address_of({first}).is_some()"),
        Primitive::Offset => format!("s.offset_of({first})"),
        Primitive::Anchor => format!("s.anchor_of({first})"),
        Primitive::Named => format!("s.named({first}, {last} as i32)"),
        Primitive::LaneBits => format!("s.func.ty({first}).lane_bits()"),
        Primitive::Constant => format!("s.func.const_int(s.func.ty({first}), {last} as i64)"),
        Primitive::Vector => format!("s.whole_vector({first}, {last} as i64)"),
        Primitive::Integer(bits) => format!("s.func.const_int(Type::int({bits}), {last} as i64)"),
        Primitive::Build(builder) => format!("build_{builder}(s, {first})"),
    }
}
