//! What the legalizer needs from a target, beside its [`gisel_mir::Legality`].
//!
//! The least that a target declares, legal or custom:
//!
//! - on `i32` and `i64`: add, subtract, multiply, the bitwise operations, shifts, `G_SDIV` and `G_UDIV` (or the
//!   `DIVREM` forms), compare and select; `G_PTR_ADD`, `G_BRCOND`, and `G_ZEXT` and `G_SEXT` from narrower integers;
//! - loads and stores of every register type but `i1`, at any alignment;
//! - on `f32` and `f64`: the four arithmetic operations, both compares, `G_FPEXT`, `G_FPTRUNC`, `G_SITOFP` and
//!   `G_FPTOSI` with `i64`, and `G_BITCAST` to and from integers;
//! - `G_ATOMIC_CMPXCHG` on `i32` and `i64`, `G_FENCE`, `G_STACKSAVE` and `G_STACKRESTORE`;
//! - with vector registers of two sizes, `G_CONCAT_VECTORS` and `G_UNMERGE_VALUES` between them, in halves.
//!
//! `f128` must be a register type. `f16` and `bf16` need not be. A legal `G_EXTRACT_VECTOR_ELT` or
//! `G_INSERT_VECTOR_ELT` has a constant index within the vector, and a legal shuffle has sources of its own type.

use gisel_mir::{Builder, Function, Inst, MemAccess, Opcode, Reg, Type, Unsupported};

/// What a target did with an instruction that it lowers itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Custom {
    /// The instruction stays for the selector, perhaps changed in place.
    Legal,
    /// This value replaces its only result.
    Value(Reg),
    /// New instructions define its results, if it has any. The legalizer erases it.
    Replaced,
    /// Nothing was built: the legalizer goes on as if the target had not declared it.
    Declined,
}

/// Each hook builds at the builder's position. What it builds is legalized in turn, so it may use any generic
/// instruction on any type, as long as that does not lead back to the same question.
pub trait Lowering {
    /// Lowers an instruction that the table calls custom, an intrinsic or inline assembly. The types of a custom pair
    /// need not be register types: `i128` can be one.
    fn custom(&self, b: &mut Builder, inst: Inst) -> Result<Custom, Unsupported>;

    /// Whether the pointer counts from a segment's base, so that no ordinary pointer can stand for it.
    fn is_in_segment(&self, _pointer: Type) -> bool {
        false
    }

    /// The type of the C functions whose names end in `l`.
    fn long_double(&self) -> Type {
        Type::F128
    }

    /// Loads an aligned `i128` atomically, if that takes no write.
    fn load_pair_atomically(&self, _b: &mut Builder, _address: Reg, _access: MemAccess) -> Option<Reg> {
        None
    }

    /// Stores an aligned `i128` atomically, if that takes no loop.
    fn store_pair_atomically(&self, _b: &mut Builder, _value: Reg, _address: Reg, _access: MemAccess) -> Option<Inst> {
        None
    }

    /// Applies the conversion `opcode` to as many low lanes as both `src` and `to` have. Both are register types,
    /// with different numbers of lanes.
    fn convert_low_lanes(&self, _b: &mut Builder, _opcode: Opcode, _to: Type, _src: Reg) -> Option<Reg> {
        None
    }

    /// Packs the lanes of two masks of one register type, `low` first, into a mask with lanes half as wide.
    fn pack_masks(&self, _b: &mut Builder, _low: Reg, _high: Reg) -> Option<Reg> {
        None
    }

    /// An integer with one bit for each lane of a mask of a register type.
    fn mask_bits(&self, _b: &mut Builder, _mask: Reg) -> Option<Reg> {
        None
    }

    /// Whether instructions on the register type `ty` take a mask as the low bits of an `i64`. Only then are
    /// [`Self::mask_from_bits`] and [`Self::masked_access`] asked.
    fn takes_mask_bits(&self, _func: &Function, _ty: Type) -> bool {
        false
    }

    /// The mask of type `ty` that has a lane for each of the low `bits`.
    fn mask_from_bits(&self, _b: &mut Builder, _ty: Type, _bits: Reg) -> Option<Reg> {
        None
    }

    /// The bits of `mask`, if the target made it from them or can have them without it.
    fn origin_of_mask(&self, _b: &mut Builder, _mask: Reg) -> Option<Reg> {
        None
    }

    /// Does the masked access `opcode`. A load gives `value` with the loaded lanes, and a store gives `value`.
    fn masked_access(&self, _b: &mut Builder, _opcode: Opcode, _value: Reg, _address: Reg, _bits: Reg) -> Option<Reg> {
        None
    }
}
