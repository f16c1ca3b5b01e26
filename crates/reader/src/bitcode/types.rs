//! The type table.

use gisel_mir::Type;

use super::codes::types::*;
use super::codes::{too_short, unknown};
use super::stream::BlockReader;
use crate::error::Result;
use crate::types::{TypeId, Types};

/// The interned type for each of bitcode's numbers.
#[derive(Default)]
pub struct TypeTable(Vec<TypeId>);

impl TypeTable {
    #[inline]
    pub fn get(&self, number: u64) -> Result<TypeId> {
        self.0.get(number as usize).copied().ok_or_else(|| unknown("type", number))
    }

    fn all(&self, numbers: &[u64]) -> Result<Vec<TypeId>> {
        numbers.iter().map(|&number| self.get(number)).collect()
    }

    pub fn read(block: BlockReader, types: &mut Types) -> Result<TypeTable> {
        let mut table = TypeTable::default();
        block.for_each(|code, record| {
            let ty = match (code, &record[..]) {
                (COUNT | NAME, _) => return Ok(()),
                (VOID, _) => TypeId::VOID,
                (LABEL, _) => TypeId::LABEL,
                (METADATA, _) => TypeId::METADATA,
                (HALF, _) => types.scalar(Type::F16),
                (BFLOAT, _) => types.scalar(Type::BF16),
                (FLOAT, _) => types.scalar(Type::F32),
                (DOUBLE, _) => types.scalar(Type::F64),
                (X87, _) => types.scalar(Type::F80),
                (QUAD, _) => types.scalar(Type::F128),
                (OPAQUE, _) => types.valueless("opaque"),
                (PPC_QUAD, _) => types.valueless("ppc_fp128"),
                (MMX, _) => types.vector(TypeId::I64, 1)?,
                (AMX, _) => types.valueless("x86_amx"),
                (TOKEN, _) => types.valueless("token"),
                (TARGET, _) => types.valueless("target(...)"),
                (INTEGER | BYTE, &[bits, ..]) => types.integer(bits)?,
                (POINTER, &[address_space, ..]) | (TYPED_POINTER, &[_, address_space]) => {
                    types.pointer(address_space)?
                }
                (ARRAY, &[len, element, ..]) => types.array(table.get(element)?, len)?,
                (VECTOR, &[_, _, 1, ..]) => types.valueless("<vscale x ...>"),
                (VECTOR, &[lanes, element, ..]) => types.vector(table.get(element)?, lanes)?,
                (STRUCT | NAMED_STRUCT, [packed, fields @ ..]) => types.structure(&table.all(fields)?, *packed != 0)?,
                (FUNCTION, [is_variadic, result, params @ ..]) => {
                    types.function(table.get(*result)?, &table.all(params)?, *is_variadic != 0)
                }
                (..=BYTE, _) => return Err(too_short()),
                _ => types.valueless("unknown to gisel"),
            };
            table.0.push(ty);
            Ok(())
        })?;
        Ok(table)
    }
}
