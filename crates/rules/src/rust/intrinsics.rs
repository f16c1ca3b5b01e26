//! The table of the intrinsics that a target lowers.

use gisel_tablegen::Result;

use super::put;
use crate::Target;

/// The static `INTRINSICS`, sorted by name. The including module has the types `Intrinsic` and `Action`.
pub fn intrinsics(target: &Target) -> Result<String> {
    let mut rows = Vec::new();
    for record in target.records.defs_of("LoweredIntrinsic") {
        rows.push((record.string("Name")?, record.string("Signature")?, record.string("Action")?));
    }
    rows.sort_unstable();
    let mut out = String::from("pub static INTRINSICS: &[Intrinsic<Action>] = &[\n");
    for (name, signature, action) in rows {
        put!(out, "    Intrinsic {{ name: {name:?}, signature: {signature:?}, action: Action::{action} }},");
    }
    Ok(out + "];\n")
}
