//! Writes the encoder's table.

use gisel_tablegen::Result;

use crate::syntax::Described;

pub fn table(described: &[Described]) -> Result<String> {
    let rows = described.iter().map(row).collect::<Result<String>>()?;
    Ok(format!("static ENCODINGS: [Encoding; {}] = [\n{rows}];\n", described.len()))
}

/// Splits an opcode as the manuals write it into its mandatory prefix, its map and its last byte.
fn split_opcode(opcode: i64) -> Option<(u8, u8, u8)> {
    let bytes = opcode.to_be_bytes();
    let (&last, leading) = bytes.split_last()?;
    let leading = &leading[leading.iter().take_while(|&&byte| byte == 0).count()..];
    let (prefix, escape) = match leading {
        [prefix @ (0x66 | 0xF2 | 0xF3), escape @ ..] => (*prefix, escape),
        escape => (0, escape),
    };
    let maps: [&[u8]; 4] = [&[], &[0x0F], &[0x0F, 0x38], &[0x0F, 0x3A]];
    Some((prefix, maps.iter().position(|&map| map == escape)? as u8, last))
}

fn row(entry: &Described) -> Result<String> {
    let place = |names: &[&str]| {
        let operand = entry.instruction.operands.iter().find(|operand| names.contains(&operand.name));
        operand.map_or(usize::from(u8::MAX), |operand| operand.first)
    };
    let places = [&["reg"][..], &["rm", "plus"], &["vvvv"], &["imm", "is4"], &["cond"]].map(place);
    if entry.is_pseudo() {
        return Ok(format!("    encoding(Layout::Pseudo, [0; 6], [0; 3], {places:?}, [0; 4], Twin::Never),\n"));
    }
    let record = entry.instruction.record;
    let (prefix, map, opcode) =
        split_opcode(record.int("Opcode")?).ok_or_else(|| record.error("the opcode has unknown leading bytes"))?;
    let (rm, modrm) = (entry.find("rm").or(entry.find("plus")), record.int("ModRM")?);
    let (layout, digit) = match rm {
        Some(rm) if rm.operand.name == "plus" => ("InOpcode", 0),
        Some(rm) => {
            let digit = if entry.find("reg").is_some() { 0 } else { record.int("Digit")? };
            (
                if rm.is_scattered() {
                    "Scattered"
                } else if rm.is_memory() {
                    "Memory"
                } else {
                    "Register"
                },
                digit,
            )
        }
        None if modrm >= 0 => ("FixedByte", modrm),
        None => ("Bare", 0),
    };
    let immediate = entry.find("imm").or(entry.find("is4")).or(entry.find("rel"));
    let immediate_bytes = immediate.map_or(0, |immediate| match immediate.operand.name {
        "is4" => 1,
        "rel" => 4,
        _ => immediate.bytes(),
    });
    let (operand_bits, vex_bits) = (record.int("OperandBits")?, record.int("VexBits")?);
    let unit = match record.int("DisplacementUnit")? {
        0 => rm.map_or(0, |rm| rm.bytes()),
        unit => unit as u8,
    };
    let evex = [(vex_bits / 256) as u8, unit, place(&["mask"]) as u8, record.int("MaskLane")? as u8];

    // In the order of the bits of `Prefixes`.
    let prefixes = [
        operand_bits == 16,
        entry.att.starts_with("lock "),
        vex_bits != 0,
        operand_bits == 64,
        vex_bits == 256,
        entry.find("reg").is_some_and(|reg| reg.kind == "General(1)"),
        rm.is_some_and(|rm| rm.kind == "General(1)"),
        entry.flag("IsEvex"),
    ];
    let prefixes: u8 = prefixes.iter().enumerate().map(|(bit, &set)| u8::from(set) << bit).sum();
    let short = [record.int("ByteImmediateOpcode")?, record.int("ByOneOpcode")?, record.int("AccumulatorOpcode")?];
    let bytes = [prefix, map, opcode, digit as u8, immediate_bytes, prefixes];
    let twin = record.string("Twin")?;
    Ok(format!("    encoding(Layout::{layout}, {bytes:?}, {short:?}, {places:?}, {evex:?}, Twin::{twin}),\n"))
}
