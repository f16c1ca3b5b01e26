//! The names of intrinsics, and the table in which a target lists those that it lowers.

use std::ops::RangeInclusive;

use crate::{Function, Inst, Operand, Reg, Type, Unsupported, unsupported};

/// A name without the suffixes that spell the types of an overloaded intrinsic. The call itself has the types.
pub fn without_type_suffixes(mut name: &str) -> &str {
    while let Some((stem, _)) = name.rsplit_once('.').filter(|(_, suffix)| is_type_suffix(suffix)) {
        name = stem;
    }
    name
}

fn is_type_suffix(part: &str) -> bool {
    let starts_number = |rest: &str| rest.starts_with(|first: char| first.is_ascii_digit());
    ["i", "f", "bf", "p", "v", "a", "nxv", "ppcf"].iter().any(|kind| part.strip_prefix(kind).is_some_and(starts_number))
        || part.starts_with("sl_")
}

/// A `LoweredIntrinsic` record. `gisel/Intrinsics.td` explains the fields.
pub struct Intrinsic<A> {
    pub name: &'static str,
    pub signature: &'static str,
    pub action: A,
}

/// A result or an argument in a signature.
#[derive(Clone, Copy)]
pub struct Parameter {
    /// The type, as in `v1i64`.
    pub spelling: &'static str,
    values: Option<&'static str>,
}

/// A call that fits a row of the table. An argument that must be a constant is an immediate.
pub struct Call<A> {
    pub action: A,
    pub results: Vec<Reg>,
    pub arguments: Vec<Operand>,
}

impl Parameter {
    fn list(text: &'static str) -> impl Iterator<Item = Parameter> {
        text.split_ascii_whitespace().map(|word| match word.split_once(':') {
            Some((spelling, values)) => Parameter { spelling, values: Some(values) },
            None => Parameter { spelling: word, values: None },
        })
    }

    pub fn ty(self) -> Type {
        let number = |digits: &str| digits.parse().expect("a signature has well-formed types");
        let (lanes, element) = match self.spelling.strip_prefix('v') {
            Some(rest) => rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count()),
            None => ("1", self.spelling),
        };
        let element = match element {
            "ptr" => Type::PTR,
            "bf16" => Type::BF16,
            "f16" => Type::F16,
            "f32" => Type::F32,
            "f64" => Type::F64,
            integer => Type::int(number(&integer[1..])),
        };
        element.with_lanes(number(lanes))
    }

    /// The values that it may have, if it must be a constant.
    pub fn constants(self) -> Option<impl Iterator<Item = RangeInclusive<i64>>> {
        let number = |digits: &str| digits.parse().expect("a signature has well-formed ranges");
        Some(self.values?.split(',').map(move |range| {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            number(first)..=number(last)
        }))
    }

    fn takes(self, func: &Function, reg: Reg) -> bool {
        let (wanted, found) = (self.ty(), func.ty(reg));
        found == wanted
            || found.is_pointer() && wanted.is_pointer() && found.lanes() == wanted.lanes()
            || func.has_untyped_floats && wanted.is_float() && found == wanted.as_int()
    }

    fn bind(self, func: &Function, argument: Operand) -> Option<Operand> {
        let reg = argument.as_reg().filter(|&reg| self.takes(func, reg));
        let Some(mut ranges) = self.constants() else { return reg.map(Operand::reg) };
        let value = argument.as_imm().or_else(|| i64::try_from(func.bits_of(reg?)?).ok())?;
        ranges.any(|range| range.contains(&value)).then_some(Operand::Imm(value))
    }
}

impl<A: Copy> Intrinsic<A> {
    pub fn results(&self) -> impl Iterator<Item = Parameter> + use<A> {
        Parameter::list(self.signature.split_once('=').map_or("", |sides| sides.0))
    }

    pub fn parameters(&self) -> impl Iterator<Item = Parameter> + use<A> {
        Parameter::list(self.signature.split_once('=').map_or("", |sides| sides.1))
    }

    fn bind(&self, func: &Function, inst: Inst, arguments: &[Operand]) -> Option<Call<A>> {
        let fits = self.results().zip(func.defs(inst)).all(|(result, reg)| result.takes(func, reg))
            && self.results().count() == func.def_count(inst)
            && self.parameters().count() == arguments.len();
        if !fits {
            return None;
        }
        let bound = self.parameters().zip(arguments).map(|(parameter, &argument)| parameter.bind(func, argument));
        Some(Call { action: self.action, arguments: bound.collect::<Option<_>>()?, results: func.defs(inst).collect() })
    }
}

/// The name of the intrinsic that `inst` calls, or nothing.
pub fn name_of(func: &Function, inst: Inst) -> &str {
    if let Some(&Operand::Name(name)) = func.inputs(inst).first() { func.name(name) } else { "" }
}

/// Finds the row of `table`, which is sorted by name, that has the name and all the types of a `G_INTRINSIC`.
pub fn find<A: Copy>(
    table: &[Intrinsic<A>],
    prefix: &str,
    func: &Function,
    inst: Inst,
) -> Result<Call<A>, Unsupported> {
    let (name, arguments) = (name_of(func, inst), func.inputs(inst).get(1..).unwrap_or(&[]));
    let wanted = without_type_suffixes(name).strip_prefix(prefix).unwrap_or("");
    let rows = &table[table.partition_point(|row| row.name < wanted)..];
    let mut rows = rows.iter().take_while(|row| row.name == wanted).peekable();
    if rows.peek().is_none() {
        return Err(unsupported!("the intrinsic {name}"));
    }
    let call = rows.find_map(|row| row.bind(func, inst, arguments));
    call.ok_or_else(|| unsupported!("the intrinsic {name}, with these types or constant arguments"))
}
