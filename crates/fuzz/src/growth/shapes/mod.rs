//! Modules that are large in one way each.

mod blocks;
mod calls;
mod data;
mod values;
mod vectors;

use std::io::{Result, Write};

pub struct Shape {
    pub name: &'static str,
    /// The smaller of the two sizes. It is large enough that starting the compiler is a small part of the cost.
    pub size: usize,
    pub write: fn(&mut dyn Write, usize) -> Result<()>,
}

pub const SHAPES: [Shape; 47] = [
    Shape { name: "long-block", size: 5000, write: values::long_block },
    Shape { name: "live-values", size: 2000, write: values::live_values },
    Shape { name: "crowded-block", size: 3000, write: values::crowded_block },
    Shape { name: "many-locals", size: 1500, write: values::many_locals },
    Shape { name: "copied-locals", size: 1500, write: values::copied_locals },
    Shape { name: "store-chain", size: 3000, write: values::store_chain },
    Shape { name: "select-chain", size: 3000, write: values::select_chain },
    Shape { name: "wide-integer", size: 6400, write: values::wide_integer },
    Shape { name: "many-blocks", size: 2000, write: blocks::many_blocks },
    Shape { name: "deep-loops", size: 500, write: blocks::deep_loops },
    Shape { name: "deep-breaks", size: 1000, write: blocks::deep_breaks },
    Shape { name: "many-loops", size: 1000, write: blocks::many_loops },
    Shape { name: "nested-ifs", size: 2000, write: blocks::nested_ifs },
    Shape { name: "huge-switch", size: 3000, write: blocks::huge_switch },
    Shape { name: "falling-cases", size: 2000, write: blocks::falling_cases },
    Shape { name: "interpreter", size: 2000, write: blocks::interpreter },
    Shape { name: "wide-phis", size: 2000, write: blocks::wide_phis },
    Shape { name: "side-exits", size: 1500, write: blocks::side_exits },
    Shape { name: "live-blocks", size: 2000, write: blocks::live_across_blocks },
    Shape { name: "and-chain", size: 2000, write: |out, size| blocks::conditions(out, size, &["and"]) },
    Shape { name: "and-or-chain", size: 2000, write: |out, size| blocks::conditions(out, size, &["and", "or"]) },
    Shape {
        name: "irreducible",
        size: 2000,
        write: |out, size| blocks::ladder(out, size, |i| i.saturating_sub(1), true),
    },
    Shape {
        name: "step-back",
        size: 2000,
        write: |out, size| blocks::ladder(out, size, |i| i.saturating_sub(1), false),
    },
    Shape { name: "halfway-back", size: 2000, write: |out, size| blocks::ladder(out, size, |i| i / 2, false) },
    Shape { name: "start-over", size: 2000, write: |out, size| blocks::ladder(out, size, |_| 0, false) },
    Shape { name: "functions", size: 3000, write: calls::functions },
    Shape { name: "call-chain", size: 1500, write: |out, size| calls::calls_in_a_row(out, size, "@g") },
    Shape { name: "call-cycle", size: 1500, write: |out, size| calls::calls_in_a_row(out, size, "@f0") },
    Shape { name: "small-callee", size: 1000, write: calls::small_callee },
    Shape { name: "many-arguments", size: 3000, write: calls::many_arguments },
    Shape { name: "many-invokes", size: 500, write: calls::many_invokes },
    Shape { name: "cleanup-chain", size: 2000, write: calls::cleanup_chain },
    Shape { name: "many-catches", size: 2000, write: calls::many_catches },
    Shape { name: "globals", size: 5000, write: data::globals },
    Shape { name: "alias-chain", size: 2000, write: data::alias_chain },
    Shape { name: "initialiser", size: 20000, write: data::initialiser },
    Shape { name: "insertions", size: 2000, write: data::insertions },
    Shape { name: "extractions", size: 2000, write: data::extractions },
    Shape { name: "passed-array", size: 2000, write: data::passed_array },
    Shape { name: "vector-divide", size: 1600, write: |out, size| vectors::with(out, size, vectors::DIVIDE) },
    Shape { name: "vector-algebra", size: 1600, write: |out, size| vectors::with(out, size, vectors::ARITHMETIC) },
    Shape { name: "vector-select", size: 1600, write: |out, size| vectors::with(out, size, vectors::CONDITIONS) },
    Shape { name: "vector-convert", size: 1600, write: |out, size| vectors::with(out, size, vectors::CONVERSIONS) },
    Shape { name: "vector-reduce", size: 1600, write: |out, size| vectors::with(out, size, vectors::REDUCTIONS) },
    Shape { name: "vector-masked", size: 1600, write: |out, size| vectors::with(out, size, vectors::MASKED_ACCESSES) },
    Shape { name: "vector-shuffle", size: 1600, write: vectors::shuffle },
    Shape { name: "vector-lanes", size: 1600, write: vectors::lane_by_lane },
];

const HEADER: &str = "declare i64 @g(i64)\ndefine i64 @f(ptr %p, i64 %v0) {\nb0:";
