// The least that a back end has to write around the generated files.

#include "llvm/CodeGen/GlobalISel/Combiner.h"
#include "llvm/CodeGen/GlobalISel/CombinerHelper.h"
#include "llvm/CodeGen/GlobalISel/GIMatchTableExecutorImpl.h"
#include "llvm/CodeGen/GlobalISel/InstructionSelector.h"
#include "llvm/Support/CommandLine.h"

#define GET_INSTRINFO_ENUM
#include "Instructions.inc"
#include "RegistersEnums.inc"

#define GET_GICOMBINER_DEPS
#include "Combiner.inc"
#undef GET_GICOMBINER_DEPS

using namespace llvm;

namespace llvm::Intrinsic {
enum { toy_average = 60000, toy_lane, toy_touch, toy_vote };
}

struct ToySubtarget : TargetSubtargetInfo {
  bool hasMultiply() const;
  bool hasVectors() const;
  bool isWide() const;
};

namespace selector {

#define GET_GLOBALISEL_PREDICATE_BITSET
#include "Selector.inc"
#undef GET_GLOBALISEL_PREDICATE_BITSET

struct ToyInstructionSelector : InstructionSelector {
  explicit ToyInstructionSelector(const ToySubtarget &STI);
  static const char *getName();
  bool selectImpl(MachineInstr &I, CodeGenCoverage &CoverageInfo) const;
  ComplexRendererFns selectAddress(MachineOperand &) const;
  ComplexRendererFns selectScaled(MachineOperand &) const;
  void renderNegated(MachineInstrBuilder &, const MachineInstr &, int) const;
  void renderDoubled(MachineInstrBuilder &, const MachineInstr &, int) const;

  const TargetInstrInfo &TII;
  const TargetRegisterInfo &TRI;
  const RegisterBankInfo &RBI;

#define GET_GLOBALISEL_PREDICATES_DECL
#include "Selector.inc"
#undef GET_GLOBALISEL_PREDICATES_DECL

#define GET_GLOBALISEL_TEMPORARIES_DECL
#include "Selector.inc"
#undef GET_GLOBALISEL_TEMPORARIES_DECL
};

#define GET_GLOBALISEL_IMPL
#include "Selector.inc"
#undef GET_GLOBALISEL_IMPL

ToyInstructionSelector::ToyInstructionSelector(const ToySubtarget &STI)
    : TII(*STI.getInstrInfo()), TRI(*STI.getRegisterInfo()), RBI(*STI.getRegBankInfo()),
#define GET_GLOBALISEL_PREDICATES_INIT
#include "Selector.inc"
#undef GET_GLOBALISEL_PREDICATES_INIT
#define GET_GLOBALISEL_TEMPORARIES_INIT
#include "Selector.inc"
#undef GET_GLOBALISEL_TEMPORARIES_INIT
{
}

} // namespace selector

namespace combiner {

#define GET_GICOMBINER_TYPES
#include "Combiner.inc"
#undef GET_GICOMBINER_TYPES

struct ToyCombinerImpl : Combiner {
  ToyCombinerImpl(MachineFunction &MF, CombinerInfo &Info, const ToyCombinerImplRuleConfig &RuleConfig,
                  const ToySubtarget &STI);
  static const char *getName();
  bool tryCombineAll(MachineInstr &I) const override;

  const CombinerHelper Helper;
  const ToyCombinerImplRuleConfig &RuleConfig;

#define GET_GICOMBINER_CLASS_MEMBERS
#include "Combiner.inc"
#undef GET_GICOMBINER_CLASS_MEMBERS
};

#define GET_GICOMBINER_IMPL
#include "Combiner.inc"
#undef GET_GICOMBINER_IMPL

ToyCombinerImpl::ToyCombinerImpl(MachineFunction &MF, CombinerInfo &Info, const ToyCombinerImplRuleConfig &RuleConfig,
                                 const ToySubtarget &STI)
    : Combiner(MF, Info, nullptr, nullptr, nullptr), Helper(Observer, B, true), RuleConfig(RuleConfig),
#define GET_GICOMBINER_CONSTRUCTOR_INITS
#include "Combiner.inc"
#undef GET_GICOMBINER_CONSTRUCTOR_INITS
{
}

} // namespace combiner
