// What a back end writes around the file of -gen-global-isel.

#include "Toy.h"

using namespace llvm;

namespace {

#define GET_GLOBALISEL_PREDICATE_BITSET
#include "Table.inc"
#undef GET_GLOBALISEL_PREDICATE_BITSET

struct ToyInstructionSelector : InstructionSelector {
  explicit ToyInstructionSelector(const ToySubtarget &STI);
  static const char *getName() { return "toy"; }
  bool select(MachineInstr &MI) override { return selectImpl(MI, *CoverageInfo); }
  bool selectImpl(MachineInstr &MI, CodeGenCoverage &Coverage) const;

  // The two accept different registers and render different numbers, so one cannot pass for the other.
  ComplexRendererFns selectAddress(MachineOperand &Root) const { return unlessMultiple(Root.getReg(), 2); }
  ComplexRendererFns selectScaled(MachineOperand &Root) const { return unlessMultiple(Root.getReg(), 3); }

  static ComplexRendererFns unlessMultiple(Register Base, unsigned Factor) {
    if (Base.virtRegIndex() % Factor == 0)
      return std::nullopt;
    return {
        {[=](MachineInstrBuilder &New) { New.addReg(Base); }, [=](MachineInstrBuilder &New) { New.addImm(Factor); }}};
  }

  void renderNegated(MachineInstrBuilder &New, const MachineInstr &Constant, int) const {
    New.addImm(-Constant.getOperand(1).getCImm()->getSExtValue());
  }
  void renderDoubled(MachineInstrBuilder &New, const MachineInstr &MI, int Operand) const {
    New.addImm(2 * MI.getOperand(Operand).getImm());
  }

  const TargetInstrInfo &TII;
  const TargetRegisterInfo &TRI;
  const RegisterBankInfo &RBI;

#define GET_GLOBALISEL_PREDICATES_DECL
#include "Table.inc"
#undef GET_GLOBALISEL_PREDICATES_DECL

#define GET_GLOBALISEL_TEMPORARIES_DECL
#include "Table.inc"
#undef GET_GLOBALISEL_TEMPORARIES_DECL
};

#define GET_GLOBALISEL_IMPL
#include "Table.inc"
#undef GET_GLOBALISEL_IMPL

ToyInstructionSelector::ToyInstructionSelector(const ToySubtarget &STI)
    : TII(*STI.getInstrInfo()), TRI(*STI.getRegisterInfo()), RBI(*STI.getRegBankInfo()),
#define GET_GLOBALISEL_PREDICATES_INIT
#include "Table.inc"
#undef GET_GLOBALISEL_PREDICATES_INIT
#define GET_GLOBALISEL_TEMPORARIES_INIT
#include "Table.inc"
#undef GET_GLOBALISEL_TEMPORARIES_INIT
{
}

} // namespace

unsigned runTable(MachineFunction &MF, CodeGenCoverage &Coverage) {
  ToyInstructionSelector Selector(MF.getSubtarget<ToySubtarget>());
  Selector.setupMF(MF, nullptr, &Coverage);
  // From the bottom up, so that a rule sees its operands unselected. It erases no instruction but its root.
  SmallVector<MachineInstr *> Pending(make_pointer_range(reverse(MF.front())));
  return count_if(Pending, [&](MachineInstr *MI) { return MI->isPreISelOpcode() && Selector.select(*MI); });
}
