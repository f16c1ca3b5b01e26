//! Attribute groups, each for one position, and the lists that are made of them.

use std::sync::Arc;

use gisel_mir::module::FunctionAttributes;
use rustc_hash::FxHashMap;

use super::codes::{ATTRIBUTE_NAMES, too_short, unknown};
use super::constants::skip_range;
use super::stream::{BlockReader, text};
use super::types::TypeTable;
use crate::attributes::{Argument, AttributeList, Attributes, Facts, ParamAttributes};
use crate::error::Result;

enum Group {
    Function(Facts, Arc<FunctionAttributes>),
    Result(ParamAttributes),
    Param(u32, ParamAttributes),
}

pub fn read(
    groups: BlockReader,
    lists: BlockReader,
    types: &TypeTable,
    into: &mut Vec<AttributeList>,
    unknown_numbers: &mut Vec<u64>,
) -> Result<()> {
    let mut known = FxHashMap::default();
    groups.for_each(|_, record| {
        let [id, position, ref operands @ ..] = record[..] else { return Err(too_short()) };
        let Attributes { facts, param, function } = read_group(operands, types, unknown_numbers)?;
        let group = match position as u32 {
            u32::MAX => Group::Function(facts, Arc::new(function)),
            0 => Group::Result(param),
            position => Group::Param(position - 1, param),
        };
        known.insert(id, group);
        Ok(())
    })?;
    lists.for_each(|_, record| {
        let mut list = AttributeList::default();
        for id in record.iter() {
            match known.get(id).ok_or_else(|| unknown("attribute group", *id))? {
                Group::Function(facts, function) => (list.facts, list.function) = (*facts, Some(function.clone())),
                Group::Result(attributes) => list.result = *attributes,
                Group::Param(index, attributes) => list.set_param(*index, *attributes),
            }
        }
        into.push(list);
        Ok(())
    })
}

fn read_group(mut operands: &[u64], types: &TypeTable, unknown_numbers: &mut Vec<u64>) -> Result<Attributes> {
    /// The top byte of `memory`'s value is the version of its encoding.
    const VALUE_MASK: u64 = u64::MAX >> 8;
    let mut attributes = Attributes::default();
    while !operands.is_empty() {
        let mut add = |key: u64, argument| match ATTRIBUTE_NAMES.get((key as usize).wrapping_sub(1)) {
            Some(name) => attributes.add(name, argument),
            None => {
                unknown_numbers.push(key);
                Ok(())
            }
        };
        operands = match *operands {
            [0 | 5, key, ref rest @ ..] => add(key, Argument::None).map(|()| rest)?,
            [1, key, value, ref rest @ ..] => add(key, Argument::Number(value & VALUE_MASK)).map(|()| rest)?,
            [6, key, ty, ref rest @ ..] => add(key, Argument::Type(types.get(ty)?)).map(|()| rest)?,
            [kind @ (3 | 4), ref rest @ ..] => {
                let (key, rest) = split_string(rest)?;
                let (value, rest) = if kind == 4 { split_string(rest)? } else { (Vec::new(), rest) };
                attributes.add_string(&key, &value);
                rest
            }
            [7, key, width, ref rest @ ..] => add(key, Argument::None).and_then(|()| skip_range(width, rest))?,
            [8, key, count, width, ref rest @ ..] => {
                add(key, Argument::None)?;
                (0..count).try_fold(rest, |rest, _| skip_range(width, rest))?
            }
            _ => bail!("an attribute group is damaged"),
        };
    }
    Ok(attributes)
}

fn split_string(operands: &[u64]) -> Result<(Vec<u8>, &[u64])> {
    let end = operands.iter().position(|&byte| byte == 0).ok_or_else(too_short)?;
    Ok((text(&operands[..end]), &operands[end + 1..]))
}
