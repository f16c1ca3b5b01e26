//! The bytes of each check.

use gisel_rules::target::text;
use gisel_tablegen::{Record, Value};

use super::Writer;
use crate::rule::{Check, ImmediateKind, Strength, Test};

/// The pieces of an intrinsic's C++ name.
pub fn intrinsic_name(intrinsic: Record<'_>) -> [&str; 2] {
    ["Intrinsic::", intrinsic.name().strip_prefix("int_").unwrap_or(intrinsic.name())]
}

fn predicate_name<'a>(kind: &'a str, fragment: Record<'a>) -> [&'a str; 4] {
    ["GICXXPred_", kind, "_Predicate_", fragment.name()]
}

impl<'a> Writer<'_, 'a> {
    pub(super) fn check(&mut self, &Check { at, test }: &Check<'a>) {
        let (out, table) = (&mut self.out, self.table);
        let mut digits = itoa::Buffer::new();
        // The checks of memory are all of the first memory operand, and the value is operand 0.
        match test {
            Test::Features(set) => {
                let name = &table.feature_sets[table.feature_sets.partition_point(|entry| entry.0 < set)].1;
                out.op("GIM_CheckFeatures").name(2, &[name])
            }
            Test::RuleEnabled(rule) => {
                out.op("GIM_CheckSimplePredicate").name(2, &["GICXXPred_Simple_IsRule", digits.format(rule), "Enabled"])
            }
            Test::SafeToFold { count } => out.op("GIM_CheckIsSafeToFold").int(1, count.into()),
            Test::Opcode(opcode) => out.op("GIM_CheckOpcode").uleb(at.insn).record(opcode),
            Test::IsBuildVector => {
                out.op("GIM_CheckOpcodeIsEither").uleb(at.insn).name(2, &["TargetOpcode::G_BUILD_VECTOR"]);
                out.name(2, &["TargetOpcode::G_BUILD_VECTOR_TRUNC"])
            }
            Test::OperandCount { count, .. } => out.op("GIM_CheckNumOperands").uleb(at.insn).uleb(count),
            Test::OperandsAtLeast(count) => out.op("GIM_CheckNumOperandsGE").uleb(at.insn).uleb(count),
            Test::OperandsAtMost(count) => out.op("GIM_CheckNumOperandsLE").uleb(at.insn).uleb(count),
            Test::ConstantPredicate(kind, fragment) => {
                out.op(match kind {
                    ImmediateKind::I64 => "GIM_CheckI64ImmPredicate",
                    ImmediateKind::APInt => "GIM_CheckAPIntImmPredicate",
                    ImmediateKind::APFloat => "GIM_CheckAPFloatImmPredicate",
                });
                out.uleb(at.insn).name(2, &predicate_name(kind.name(), fragment))
            }
            Test::Ordering(strength, ordering) => {
                out.op(match strength {
                    Strength::Exactly => "GIM_CheckAtomicOrdering",
                    Strength::AtLeast => "GIM_CheckAtomicOrderingOrStrongerThan",
                    Strength::Below => "GIM_CheckAtomicOrderingWeakerThan",
                });
                out.uleb(at.insn).name(1, &[&format!("(uint8_t)AtomicOrdering::{ordering:?}")])
            }
            Test::MemorySize { bytes } => {
                out.op("GIM_CheckMemorySizeEqualTo").uleb(at.insn).uleb(0).int(4, bytes.into())
            }
            Test::MemoryAsWideAsValue => out.op("GIM_CheckMemorySizeEqualToLLT").uleb(at.insn).uleb(0).uleb(0),
            Test::MemoryNarrowerThanValue => out.op("GIM_CheckMemorySizeLessThanLLT").uleb(at.insn).uleb(0).uleb(0),
            Test::AddressSpace(fragment) => {
                let spaces =
                    fragment.get("AddressSpaces").and_then(Value::as_list).into_iter().flat_map(|list| list.iter());
                let spaces: Vec<i64> = spaces.filter_map(Value::to_int).collect();
                out.op("GIM_CheckMemoryAddressSpace").uleb(at.insn).uleb(0).int(1, spaces.len() as i64);
                spaces.into_iter().fold(out, |out, space| out.uleb(space as u32))
            }
            Test::Alignment(bytes) => out.op("GIM_CheckMemoryAlignment").uleb(at.insn).uleb(0).int(1, bytes.into()),
            Test::AllOnes => out.op("GIM_CheckIsBuildVectorAllOnes").uleb(at.insn),
            Test::AllZeros => out.op("GIM_CheckIsBuildVectorAllZeros").uleb(at.insn),
            Test::NoUse => out.op("GIM_CheckHasNoUse").uleb(at.insn),
            Test::OneUse => out.op("GIM_CheckHasOneUse").uleb(at.insn),
            Test::FragmentCode(fragment) => {
                out.op("GIM_CheckCxxInsnPredicate").uleb(at.insn).name(2, &predicate_name("MI", fragment))
            }
            Test::CombinerCode(code) => {
                let name = ["GICXXPred_MI_Predicate_GICombiner", digits.format(code)];
                out.op("GIM_CheckCxxInsnPredicate").uleb(at.insn).name(2, &name)
            }
            Test::Flags { all_set, flags } => out
                .op(if all_set { "GIM_MIFlags" } else { "GIM_MIFlagsNot" })
                .uleb(at.insn)
                .name(4, &[table.text(flags)]),
            Test::Type(ty) => {
                let out =
                    if at.insn == 0 { out.op("GIM_RootCheckType") } else { out.op("GIM_CheckType").uleb(at.insn) };
                out.uleb(at.operand).name(1, &[&table.types[table.type_number(ty)].1])
            }
            Test::AnyPointer { bits } => out.op("GIM_CheckPointerToAny").at(at).uleb(bits),
            Test::Bank(class) if at.insn == 0 => {
                out.op("GIM_RootCheckRegBankForClass").uleb(at.operand).name(2, &[table.text(class)])
            }
            Test::Bank(class) => out.op("GIM_CheckRegBankForClass").at(at).name(2, &[table.text(class)]),
            Test::Complex { renderer, matcher } => {
                out.op("GIM_CheckComplexPattern").at(at).int(2, renderer.into()).name(2, &["GICP_", matcher.name()])
            }
            Test::Constant(value) if i8::try_from(value).is_ok() => {
                out.op("GIM_CheckConstantInt8").at(at).int(1, value)
            }
            Test::Constant(value) => out.op("GIM_CheckConstantInt").at(at).int(8, value),
            Test::Literal(value) => out.op("GIM_CheckLiteralInt").at(at).int(8, value),
            Test::Comparison { is_float, code } => {
                let predicate = text(code, if is_float { "FCmpPredicate" } else { "ICmpPredicate" });
                out.op("GIM_CheckCmpPredicate").at(at).name(2, &["CmpInst::", predicate])
            }
            Test::Intrinsic(intrinsic) => out.op("GIM_CheckIntrinsicID").at(at).name(2, &intrinsic_name(intrinsic)),
            Test::IsBlock => out.op("GIM_CheckIsMBB").at(at),
            Test::IsImmediate => out.op("GIM_CheckIsImm").at(at),
            Test::ImmediatePredicate(kind, fragment) => {
                out.op("GIM_CheckImmOperandPredicate").at(at).name(2, &predicate_name(kind.name(), fragment))
            }
            Test::LeafCode(fragment) => {
                out.op("GIM_CheckLeafOperandPredicate").at(at).name(2, &predicate_name("MO", fragment))
            }
            Test::SameAs { other, through_copies } => {
                let op = if through_copies { "GIM_CheckIsSameOperandIgnoreCopies" } else { "GIM_CheckIsSameOperand" };
                out.op(op).at(at).at(other)
            }
            Test::CanReplaceWith(other) => out.op("GIM_CheckCanReplaceReg").at(at).at(other),
            Test::Defined { insn, through_copies } => {
                out.op(if through_copies { "GIM_RecordInsnIgnoreCopies" } else { "GIM_RecordInsn" }).uleb(insn).at(at)
            }
            Test::RecordOperand { slot } => out.op("GIM_RecordNamedOperand").at(at).uleb(slot),
            Test::RecordType { slot } => out.op("GIM_RecordRegType").at(at).int(1, -1 - i64::from(slot)),
        };
    }
}
