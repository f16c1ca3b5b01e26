//! The members that every subclass of `GIMatchTableExecutor` has, whether it selects or combines.

use std::collections::BTreeSet;

use gisel_rules::target::text;
use gisel_tablegen::Record;

use super::{Case, File, Predicates, enumeration, lines};
use crate::features::Feature;
use crate::rule::Llt;
use crate::table::Table;

pub struct Executor<'e, 'a> {
    pub class: &'e str,
    pub target: &'e str,
    pub predicates: Predicates<'a>,
    pub complex_matchers: Vec<Record<'a>>,
    /// The names of the target's functions that render operands.
    pub renderers: BTreeSet<&'a str>,
    pub table: Table<'e, 'a>,
    pub optimize: bool,
}

/// The executor reads numbers in the host's byte order.
const ENCODING_MACROS: &str = "
#define GIMT_Byte(Val, N) uint8_t(uint64_t(Val) >> (8 * N))
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define GIMT_Bytes(Val, A, B) GIMT_Byte(Val, A), GIMT_Byte(Val, B)
#define GIMT_Encode4(Val) GIMT_Bytes(Val, 0, 1), GIMT_Bytes(Val, 2, 3)
#define GIMT_Encode8(Val) GIMT_Encode4(Val), GIMT_Bytes(Val, 4, 5), GIMT_Bytes(Val, 6, 7)
#else
#define GIMT_Bytes(Val, A, B) GIMT_Byte(Val, B), GIMT_Byte(Val, A)
#define GIMT_Encode4(Val) GIMT_Bytes(Val, 2, 3), GIMT_Bytes(Val, 0, 1)
#define GIMT_Encode8(Val) GIMT_Bytes(Val, 6, 7), GIMT_Bytes(Val, 4, 5), GIMT_Encode4(Val)
#endif
#define GIMT_Encode2(Val) GIMT_Bytes(Val, 0, 1)
";

/// The variables that the target's code may use, in a predicate on an instruction and in one on an operand.
pub(super) struct Locals {
    pub instruction: &'static str,
    pub operand: &'static str,
}

impl Executor<'_, '_> {
    pub(super) fn bitset_type(&self) -> String {
        let count = self.table.features.all.len();
        format!(
            "const unsigned MAX_SUBTARGET_PREDICATES = {count};
using PredicateBitset = llvm::Bitset<MAX_SUBTARGET_PREDICATES>;
"
        )
    }

    pub(super) fn state_members(&self) -> String {
        let class = self.class;
        format!(
            "  using ComplexMatcherMemFn = ComplexRendererFns ({class}::*)(MachineOperand &) const;
  using CustomRendererFn = void ({class}::*)(MachineInstrBuilder &, const MachineInstr &, int) const;
  static ComplexMatcherMemFn ComplexPredicateFns[];
  static CustomRendererFn CustomRenderers[];
  mutable MatcherState State;
  const ExecInfoTy<PredicateBitset, ComplexMatcherMemFn, CustomRendererFn> ExecInfo;
  const uint8_t *getMatchTable() const override;
  bool testMIPredicate_MI(unsigned, const MachineInstr &, const MatcherState &) const override;
  bool testMOPredicate_MO(unsigned, const MachineOperand &, const MatcherState &) const override;
  bool testImmPredicate_I64(unsigned, int64_t) const override;
  bool testImmPredicate_APInt(unsigned, const APInt &) const override;
  bool testImmPredicate_APFloat(unsigned, const APFloat &) const override;
  bool testSimplePredicate(unsigned) const override;
  bool runCustomAction(unsigned, const MatcherState &, NewMIVector &) const override;
"
        )
    }

    pub(super) fn state_initializers(&self) -> String {
        let count = self.table.renderer_count;
        format!(
            ", State({count}),\nExecInfo(TypeObjects, NumTypeObjects, FeatureBitsets, ComplexPredicateFns, CustomRenderers)\n"
        )
    }

    pub(super) fn feature_members(&self) -> String {
        let target = self.target;
        format!(
            "  PredicateBitset AvailableModuleFeatures;
  mutable PredicateBitset AvailableFunctionFeatures;
  PredicateBitset getAvailableFeatures() const {{ return AvailableModuleFeatures | AvailableFunctionFeatures; }}
  PredicateBitset computeAvailableModuleFeatures(const {target}Subtarget *) const;
  PredicateBitset computeAvailableFunctionFeatures(const {target}Subtarget *, const MachineFunction *) const;
  void setupGeneratedPerFunctionState(MachineFunction &) override;
"
        )
    }

    pub(super) fn feature_initializers(&self) -> &'static str {
        "AvailableModuleFeatures(computeAvailableModuleFeatures(&STI)),\nAvailableFunctionFeatures()\n"
    }

    /// Defines the members. `own` has the ones that differ between selectors and combiners.
    pub(super) fn definitions(&self, locals: &Locals, own: &str, file: &mut File) {
        file.add(self.types() + &self.features() + &self.callbacks() + &self.predicate_functions(locals) + own);
        file.add(format!("{ENCODING_MACROS}const uint8_t *{}::getMatchTable() const {{\n", self.class));
        self.table.write(self.optimize, &mut file.0);
        file.add("  return MatchTable0;\n}\n");
        file.add(lines(["Byte", "Bytes", "Encode2", "Encode4", "Encode8"], |name| format!("#undef GIMT_{name}")));
    }

    fn types(&self) -> String {
        let names = lines(&self.table.types, |(_, name)| format!("  {name},"));
        let objects = lines(&self.table.types, |&(ty, _)| match ty {
            Llt::Scalar { bits } => format!("  LLT::scalar({bits}),"),
            Llt::Pointer { address_space, bits } => format!("  LLT::pointer({address_space}, {bits}),"),
            Llt::Vector { is_scalable, count, bits } => {
                format!(
                    "  LLT::vector(ElementCount::get{}({count}), {bits}),",
                    if is_scalable { "Scalable" } else { "Fixed" }
                )
            }
        });
        let count = self.table.types.len();
        format!(
            "enum {{\n{names}}};
const static size_t NumTypeObjects = {count};
const static LLT TypeObjects[] = {{\n{objects}}};
"
        )
    }

    fn features(&self) -> String {
        let Executor { class, target, table, .. } = self;
        let all = &table.features.all;
        let bits = lines(all.iter().enumerate(), |(bit, feature)| format!("  Feature_{}Bit = {bit},", feature.name));
        let [of_module, of_function] = [false, true].map(|per_function| {
            let features = all.iter().filter(|feature| feature.is_per_function == per_function);
            lines(features, |Feature { name, condition, .. }| {
                format!("  if ({condition})\n    Features.set(Feature_{name}Bit);")
            })
        });
        let names = lines(&table.feature_sets, |(_, name)| format!("  {name},"));
        let sets = lines(&table.feature_sets, |&(set, _)| {
            let members =
                table.features.sets[set as usize].iter().map(|&feature| format!("Feature_{}Bit", all[feature].name));
            format!("  {{{}}},", members.collect::<Vec<_>>().join(", "))
        });
        format!(
            "
enum SubtargetFeatureBits : unsigned {{\n{bits}}};

PredicateBitset {class}::computeAvailableModuleFeatures(const {target}Subtarget *Subtarget) const {{
  PredicateBitset Features{{}};
{of_module}  return Features;
}}

PredicateBitset {class}::computeAvailableFunctionFeatures(const {target}Subtarget *Subtarget, const MachineFunction *MF) const {{
  PredicateBitset Features{{}};
{of_function}  return Features;
}}

void {class}::setupGeneratedPerFunctionState(MachineFunction &MF) {{
  AvailableFunctionFeatures = computeAvailableFunctionFeatures((const {target}Subtarget *)&MF.getSubtarget(), &MF);
}}

enum {{\n  GIFBS_Invalid,\n{names}}};
constexpr static PredicateBitset FeatureBitsets[] {{\n  {{}},\n{sets}}};
"
        )
    }

    /// The tables of the target's own member functions.
    fn callbacks(&self) -> String {
        let class = self.class;
        let table = |prefix: &str, ty: &str, array: &str, entries: Vec<(&str, &str)>| {
            let names = lines(&entries, |(name, _)| format!("  {prefix}_{name},"));
            let functions = lines(&entries, |(_, function)| format!("  &{class}::{function},"));
            format!(
                "\nenum {{\n  {prefix}_Invalid,\n{names}}};\n{class}::{ty} {class}::{array}[] = {{\n  nullptr,\n{functions}}};\n"
            )
        };
        let matchers =
            self.complex_matchers.iter().map(|&matcher| (matcher.name(), text(matcher, "MatcherFn"))).collect();
        let renderers = self.renderers.iter().map(|&function| (function, function)).collect();
        table("GICP", "ComplexMatcherMemFn", "ComplexPredicateFns", matchers)
            + &table("GICR", "CustomRendererFn", "CustomRenderers", renderers)
    }

    fn predicate_functions(&self, locals: &Locals) -> String {
        let function = |name: &str, kind: &str, parameters: &str, locals: &str, cases: &[Case]| {
            let label = |case: &Case| format!("GICXXPred_{kind}_Predicate_{}", case.name);
            let numbers = enumeration("GICXXPred_Invalid", cases.iter().map(label));
            let bodies = lines(cases, |case| {
                format!(
                    "  case {}: {{\n    {}\n    llvm_unreachable(\"the predicate must return\");\n  }}",
                    label(case),
                    case.code
                )
            });
            let switch = if cases.is_empty() { bodies } else { format!("  switch (PredicateID) {{\n{bodies}  }}\n") };
            format!(
                "\n{numbers}bool {}::{name}_{kind}(unsigned PredicateID, {parameters}) const {{
{locals}{switch}  llvm_unreachable(\"no such predicate\");
}}
",
                self.class
            )
        };
        let Predicates { instruction, operand, int64, integer, float } = &self.predicates;
        [
            function(
                "testMIPredicate",
                "MI",
                "const MachineInstr &MI, const MatcherState &State",
                locals.instruction,
                instruction,
            ),
            function(
                "testMOPredicate",
                "MO",
                "const MachineOperand &MO, const MatcherState &State",
                locals.operand,
                operand,
            ),
            function("testImmPredicate", "I64", "int64_t Imm", "", int64),
            function("testImmPredicate", "APFloat", "const APFloat &Imm", "", float),
            function("testImmPredicate", "APInt", "const APInt &Imm", "", integer),
        ]
        .concat()
    }
}
