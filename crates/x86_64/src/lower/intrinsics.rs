//! The intrinsics that `td/intrinsics.td` lists.

use gisel_codegen::legalize::Custom;
use gisel_mir::*;

pub fn lower(_b: &mut Builder, _inst: Inst) -> Result<Custom, Unsupported> {
    Ok(Custom::Declined)
}
