// What a back end writes around the file of -gen-global-isel-combiner.

#include "Toy.h"

#define GET_GICOMBINER_DEPS
#include "Table.inc"
#undef GET_GICOMBINER_DEPS

using namespace llvm;
using namespace MIPatternMatch;

namespace {

#define GET_GICOMBINER_TYPES
#include "Table.inc"
#undef GET_GICOMBINER_TYPES

// Some of LLVM's rules never settle on a target where everything is legal.
constexpr unsigned MostFirings = 100;

struct ToyCombinerImpl : Combiner {
  ToyCombinerImpl(MachineFunction &MF, CombinerInfo &Info, GISelValueTracking &Known, MachineDominatorTree &Dominators,
                  const ToyCombinerImplRuleConfig &RuleConfig, const ToySubtarget &STI);
  static const char *getName() { return "toy"; }
  bool tryRules(MachineInstr &MI) const;

  bool tryCombineAll(MachineInstr &MI) const override {
    bool HasFired = Fired < MostFirings && tryRules(MI);
    Fired += HasFired;
    return HasFired;
  }

  mutable unsigned Fired = 0;
  const CombinerHelper Helper;
  const ToyCombinerImplRuleConfig &RuleConfig;

#define GET_GICOMBINER_CLASS_MEMBERS
#include "Table.inc"
#undef GET_GICOMBINER_CLASS_MEMBERS
};

#define GET_GICOMBINER_IMPL
#include "Table.inc"
#undef GET_GICOMBINER_IMPL

ToyCombinerImpl::ToyCombinerImpl(MachineFunction &MF, CombinerInfo &Info, GISelValueTracking &Known,
                                 MachineDominatorTree &Dominators, const ToyCombinerImplRuleConfig &RuleConfig,
                                 const ToySubtarget &STI)
    : Combiner(MF, Info, nullptr, &Known, nullptr),
      Helper(Observer, B, /*IsPreLegalize=*/true, &Known, &Dominators, STI.getLegalizerInfo()), RuleConfig(RuleConfig),
#define GET_GICOMBINER_CONSTRUCTOR_INITS
#include "Table.inc"
#undef GET_GICOMBINER_CONSTRUCTOR_INITS
{
}

} // namespace

unsigned runTable(MachineFunction &MF, CodeGenCoverage &) {
  ToyCombinerImplRuleConfig Rules;
  if (!Rules.parseCommandLineOption())
    reportFatalUsageError("no such rule");
  // A combiner runs before banks are chosen.
  MachineRegisterInfo &MRI = MF.getRegInfo();
  for (unsigned Index = 0; Index < MRI.getNumVirtRegs(); ++Index)
    MRI.setRegClassOrRegBank(Register::index2VirtReg(Index), nullptr);

  CombinerInfo Info(/*AllowIllegalOps=*/true, /*ShouldLegalizeIllegal=*/false, nullptr, /*OptEnabled=*/true,
                    MF.getFunction().hasOptSize(), /*MinSize=*/false);
  GISelValueTracking Known(MF);
  MachineDominatorTree Dominators(MF);
  ToyCombinerImpl Pass(MF, Info, Known, Dominators, Rules, MF.getSubtarget<ToySubtarget>());
  Pass.combineMachineInstrs();
  return Pass.Fired;
}
