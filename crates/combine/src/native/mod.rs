//! The rules that are written in Rust: those over memory, control flow or any number of operands.
//!
//! Each checks what it needs, calls [`Rewriter::commit`], and then rewrites. None is proved, so `tests/random` gives
//! each one matching inputs for the interpreter to check.

mod branches;
mod cleanup;
mod division;
mod folding;
mod indexed;
mod intrinsics;
mod loads;
mod merges;
mod ranges;
mod safety;
mod shuffles;
mod stores;
mod vectors;

use std::panic::Location;

use gisel_mir::op::*;
use gisel_mir::{Inst, Legality, Opcode, Props, Type};

use crate::Stage;
use crate::matcher::RuleInfo;
use crate::rewriter::{Rewrite, Rewriter};

struct NativeRule {
    info: RuleInfo<'static>,
    roots: &'static [Opcode],
    /// What it makes is harder to analyse than what it takes, so the optimiser does without it.
    lowers: bool,
    run: fn(&mut Rewriter, Inst) -> Option<Rewrite>,
}

/// A rule has the name of its function, and its group that of its module.
macro_rules! native_rules {
    ($($group:ident::$name:ident $(($lowers:ident))?: $($root:ident)*;)*) => {
        const RULES: &[NativeRule] = &[$(NativeRule {
            info: RuleInfo {
                name: stringify!($name),
                group: stringify!($group),
                file: concat!("src/native/", stringify!($group), ".rs"),
                line: 1,
            },
            roots: &[$($root),*],
            lowers: !stringify!($($lowers)?).is_empty(),
            run: $group::$name,
        }),*];
    };
}

native_rules! {
    // These two come before every other rule, for any instruction whose first input is a constant.
    folding::fold_constants: ;
    folding::constant_to_the_right: ;

    folding::fold_address: G_PTR_ADD;
    folding::fold_constant_vector: G_BUILD_VECTOR;
    folding::fold_bitcast: G_BITCAST;
    folding::expand_powi: G_FPOWI;
    cleanup::propagate_copy: COPY;
    cleanup::phi_of_one_value: G_PHI;
    cleanup::decided_select: G_SELECT;
    cleanup::freeze_operand: G_FREEZE;
    cleanup::extend_through_phi (lowers): G_ZEXT G_SEXT G_ANYEXT;
    branches::decided_branch: G_BRCOND G_SWITCH;
    branches::branch_on_not: G_BRCOND;
    branches::fall_through: G_BRCOND;
    ranges::join_ranges: G_AND G_OR;
    division::divide_by_constant (lowers): G_UDIV G_SDIV G_UREM G_SREM;
    division::pair_division (lowers): G_UDIV G_SDIV G_UREM G_SREM;
    loads::extending_load (lowers): G_ZEXT G_SEXT G_ANYEXT;
    loads::narrow_load (lowers): G_AND G_SEXT_INREG G_TRUNC G_LSHR G_ASHR;
    loads::load_one_lane (lowers): G_EXTRACT_VECTOR_ELT;
    loads::merge_loads: G_OR;
    stores::store_of_undef: G_STORE;
    stores::merge_stores (lowers): G_STORE;
    indexed::post_index (lowers): G_LOAD G_SEXTLOAD G_ZEXTLOAD G_STORE;
    indexed::pre_index (lowers): G_LOAD G_SEXTLOAD G_ZEXTLOAD G_STORE;
    intrinsics::expand_copy (lowers): G_MEMCPY G_MEMCPY_INLINE G_MEMMOVE;
    intrinsics::expand_fill (lowers): G_MEMSET G_MEMSET_INLINE;
    merges::unmerge_of_merge: G_UNMERGE_VALUES;
    merges::unmerge_of_constant: G_UNMERGE_VALUES;
    merges::unmerge_of_zext: G_UNMERGE_VALUES;
    merges::unmerge_to_trunc: G_UNMERGE_VALUES;
    merges::merge_of_unmerge: G_MERGE_VALUES G_BUILD_VECTOR G_CONCAT_VECTORS;
    merges::merge_to_extension: G_MERGE_VALUES;
    merges::bitcast_twice: G_BITCAST;
    merges::trunc_of_pieces: G_TRUNC;
    merges::split_shift (lowers): G_SHL G_LSHR G_ASHR;
    vectors::extract_known_lane: G_EXTRACT_VECTOR_ELT;
    vectors::extract_through_cast: G_EXTRACT_VECTOR_ELT;
    vectors::idle_insert: G_INSERT_VECTOR_ELT;
    vectors::inserts_to_build: G_INSERT_VECTOR_ELT;
    vectors::build_of_extracts: G_BUILD_VECTOR;
    vectors::concat_of_builds: G_CONCAT_VECTORS;
    shuffles::shuffle_to_pieces: G_SHUFFLE_VECTOR;
    shuffles::shuffle_of_concats: G_SHUFFLE_VECTOR;
    shuffles::shuffle_to_build: G_SHUFFLE_VECTOR;
    shuffles::shuffle_one_source: G_SHUFFLE_VECTOR;
    shuffles::extend_alternate_lanes (lowers): G_ZEXT G_SEXT;
}

/// Bit `n` of an opcode's entry stands for `RULES[n]`.
static BY_OPCODE: [u64; Opcode::GENERIC_COUNT] = {
    let (mut table, mut rule) = ([0; Opcode::GENERIC_COUNT], 0);
    while rule < RULES.len() {
        let mut root = 0;
        while root < RULES[rule].roots.len() {
            table[RULES[rule].roots[root].index()] |= 1 << rule;
            root += 1;
        }
        rule += 1;
    }
    table
};

/// The bits of the rules that make indexed accesses.
const INDEXING: u64 = {
    let (mut set, mut rule) = (0, 0);
    while rule < RULES.len() {
        set |= (matches!(RULES[rule].info.group.as_bytes(), b"indexed") as u64) << rule;
        rule += 1;
    }
    set
};

/// The bits of the rules that lower.
const LOWERING: u64 = {
    let (mut set, mut rule) = (0, 0);
    while rule < RULES.len() {
        set |= (RULES[rule].lowers as u64) << rule;
        rule += 1;
    }
    set
};

pub fn rule_list() -> impl Iterator<Item = &'static RuleInfo<'static>> {
    RULES.iter().map(|rule| &rule.info).chain([&crate::cse::RULE])
}

#[inline]
fn try_rule(cx: &mut Rewriter, index: usize, inst: Inst) -> bool {
    cx.native_rule = index;
    (RULES[index].run)(cx, inst).is_some()
}

/// Folds constants and moves them to the right, which the match tree relies on.
#[inline]
pub fn normalize(cx: &mut Rewriter, inst: Inst) -> bool {
    let func = &*cx.func;
    func.is(inst, Props::GENERIC)
        && !func.is(inst, Props::LOADS | Props::STORES | Props::SIDE_EFFECTS | Props::TERMINATOR)
        && func.uses(inst).next().is_some_and(|first| func.is_constant(first))
        && (try_rule(cx, 0, inst) || try_rule(cx, 1, inst))
}

/// The bits of the rules that are worth trying.
pub fn admitted(stage: Stage, legality: &Legality) -> u64 {
    match stage {
        Stage::Optimizing => !LOWERING,
        Stage::AfterLegalization if legality.is_legal(G_INDEXED_LOAD, Type::I64, Type::I64) => u64::MAX,
        _ => !INDEXING,
    }
}

/// The roots of the `admitted` rules that have their first chance after legalization.
pub fn late_roots(admitted: u64) -> impl Iterator<Item = &'static Opcode> {
    let late = RULES.iter().enumerate().filter(move |(index, _)| (admitted & INDEXING) >> index & 1 != 0);
    late.flat_map(|(_, rule)| rule.roots)
}

#[inline]
pub fn combine(cx: &mut Rewriter, inst: Inst) -> bool {
    let mut live = BY_OPCODE.get(cx.func.opcode(inst).index()).copied().unwrap_or(0) & cx.native_rules;
    while live != 0 && !try_rule(cx, live.trailing_zeros() as usize, inst) {
        live &= live - 1;
    }
    live != 0
}

impl Rewriter<'_> {
    /// [`Rewriter::begin`], for the Rust rule that is being tried. A trace shows the line of the call.
    #[track_caller]
    fn commit(&mut self, root: Inst) -> Option<Rewrite> {
        self.begin(&RuleInfo { line: Location::caller().line(), ..RULES[self.native_rule].info }, root)
    }
}
