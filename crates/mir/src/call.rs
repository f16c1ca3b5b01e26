//! What a call says beyond its operands. Aggregates are flattened: each scalar or vector in one is a value.

use std::fmt;

use crate::{Align, CallPromises, LandingPad, Type};

crate::index_types! {
    pub struct CallSite;
    pub struct InlineAsm;
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Convention {
    #[default]
    C,
    Fast,
    Cold,
    PreserveMost,
    PreserveAll,
    /// Any other, by its number in bitcode.
    Other(u16),
}

impl Convention {
    pub const GHC: Convention = Convention::Other(10);
    pub const TAIL: Convention = Convention::Other(18);
    pub const PRESERVE_NONE: Convention = Convention::Other(21);
    pub const WIN64: Convention = Convention::Other(79);

    /// The keywords of IR, each with its number in bitcode.
    #[rustfmt::skip]
    pub const KEYWORDS: &[(&str, u16)] = &[
        ("ccc", 0), ("fastcc", 8), ("coldcc", 9), ("ghccc", 10), ("anyregcc", 13), ("preserve_mostcc", 14),
        ("preserve_allcc", 15), ("swiftcc", 16), ("cxx_fast_tlscc", 17), ("tailcc", 18), ("cfguard_checkcc", 19),
        ("swifttailcc", 20), ("preserve_nonecc", 21), ("x86_stdcallcc", 64), ("x86_fastcallcc", 65),
        ("x86_thiscallcc", 70), ("intel_ocl_bicc", 77), ("x86_64_sysvcc", 78), ("win64cc", 79),
        ("x86_vectorcallcc", 80), ("x86_intrcc", 83), ("x86_regcallcc", 92), ("aarch64_vector_pcs", 97),
        ("aarch64_sve_vector_pcs", 98), ("aarch64_sme_preservemost_from_x0", 102),
        ("aarch64_sme_preservemost_from_x2", 103), ("graalcc", 107), ("aarch64_sme_preservemost_from_x1", 111),
        // Those of other targets.
        ("arm_apcscc", 66), ("arm_aapcscc", 67), ("arm_aapcs_vfpcc", 68), ("msp430_intrcc", 69), ("ptx_kernel", 71),
        ("ptx_device", 72), ("spir_func", 75), ("spir_kernel", 76), ("hhvmcc", 81), ("hhvm_ccc", 82),
        ("avr_intrcc", 84), ("avr_signalcc", 85), ("amdgpu_vs", 87), ("amdgpu_gs", 88), ("amdgpu_ps", 89),
        ("amdgpu_cs", 90), ("amdgpu_kernel", 91), ("amdgpu_hs", 93), ("amdgpu_ls", 95), ("amdgpu_es", 96),
        ("amdgpu_gfx", 100), ("amdgpu_cs_chain", 104), ("amdgpu_cs_chain_preserve", 105), ("m68k_rtdcc", 106),
        ("riscv_vector_cc", 110), ("riscv_vls_cc", 114), ("amdgpu_gfx_whole_wave", 124),
        ("cheriot_compartmentcallcc", 125), ("cheriot_compartmentcalleecc", 126), ("cheriot_librarycallcc", 127),
    ];

    pub fn number(self) -> u16 {
        match self {
            Convention::C => 0,
            Convention::Fast => 8,
            Convention::Cold => 9,
            Convention::PreserveMost => 14,
            Convention::PreserveAll => 15,
            Convention::Other(number) => number,
        }
    }
}

/// As IR spells it.
impl fmt::Display for Convention {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Convention::KEYWORDS.iter().find(|keyword| keyword.1 == self.number()) {
            Some((word, _)) => f.write_str(word),
            None => write!(f, "cc{}", self.number()),
        }
    }
}

bitflags::bitflags! {
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
    pub struct ParamFlags: u16 {
        const SIGN_EXTEND = 1;
        const ZERO_EXTEND = 1 << 1;
        const STRUCT_RETURN = 1 << 2;
        /// The pointer stands for a copy of `size` bytes on the stack.
        const BY_VALUE = 1 << 3;
        const IN_REGISTER = 1 << 4;
        const NEST = 1 << 5;
        /// Passed in the `...` part of the list.
        const VARIADIC = 1 << 6;
        /// Part of a value that is an array, and whose scalars or vectors all have one type.
        const IN_ARRAY = 1 << 7;
        /// Comes from the same aggregate as the value before it.
        const CONTINUES = 1 << 8;
        /// The IR type was a vector of one lane.
        const ONE_LANE = 1 << 9;
        /// Part of an array or structure.
        const MEMBER = 1 << 10;
    }
}

/// How one argument or result is passed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Param {
    pub flags: ParamFlags,
    /// From `alignstack`, or the alignment of a `BY_VALUE` copy.
    pub stack_align: Option<Align>,
    pub size: u32,
    /// Where a result lies in its aggregate. With 0 it follows the one before, as in a plain structure.
    pub offset: u32,
}

/// A run of [`Param`]s, which [`crate::Function::param`] reads. Values past its end are plain, so the empty
/// list serves most calls.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct ParamList {
    pub(crate) start: u32,
    pub(crate) len: u32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    pub convention: Convention,
    pub is_variadic: bool,
    pub params: ParamList,
    pub results: ParamList,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum TailCall {
    #[default]
    No,
    /// The callee does not touch the caller's frame.
    Allowed,
    Required,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct CallData {
    pub signature: Signature,
    pub tail: TailCall,
    pub no_return: bool,
    pub no_unwind: bool,
    pub cold: bool,
    /// The callee may lack the mark on which indirect branches must land.
    pub untracked: bool,
    /// The bytes that the callee takes off the stack as it returns. Call lowering sets it.
    pub popped_bytes: u16,
    /// Set on an invoke.
    pub landing_pad: Option<LandingPad>,
    pub promises: CallPromises,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct InlineAsmData {
    pub template: String,
    /// In LLVM IR's syntax.
    pub constraints: String,
    pub intel_syntax: bool,
    pub aligns_stack: bool,
    /// For each argument, its `elementtype` if that is a scalar or vector.
    pub element_types: Vec<Option<Type>>,
}
