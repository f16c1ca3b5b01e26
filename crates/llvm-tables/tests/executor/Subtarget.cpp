// The least that LLVM needs to know of a target in order to select and combine its instructions.

#include "Toy.h"

#include "RegistersHeader.inc"
#include "RegistersMCDesc.inc"

#define GET_INSTRINFO_MC_DESC
#define GET_INSTRINFO_HEADER
#define GET_INSTRINFO_CTOR_DTOR
#include "Instructions.inc"

namespace llvm {

// The generated register tables refer to it by this name.
class ToyFrameLowering : public TargetFrameLowering {
public:
  ToyFrameLowering() : TargetFrameLowering(StackGrowsDown, Align(16), 0) {}
  void emitPrologue(MachineFunction &, MachineBasicBlock &) const override {}
  void emitEpilogue(MachineFunction &, MachineBasicBlock &) const override {}
  bool hasFPImpl(const MachineFunction &) const override { return false; }
};

} // namespace llvm

#include "RegistersTargetDesc.inc"

using namespace llvm;

namespace {

struct Registers : ToyGenRegisterInfo {
  explicit Registers(unsigned Mode) : ToyGenRegisterInfo(0, 0, 0, 0, Mode) {}

  const MCPhysReg *getCalleeSavedRegs(const MachineFunction *) const override {
    static const MCPhysReg None = 0;
    return &None;
  }
  BitVector getReservedRegs(const MachineFunction &) const override { return BitVector(getNumRegs()); }
  bool eliminateFrameIndex(MachineBasicBlock::iterator, int, unsigned, RegScavenger *) const override { return false; }
  Register getFrameRegister(const MachineFunction &) const override { return Register(); }
};

constexpr unsigned ClassCount = std::size(ToyMCRegisterClasses);
static_assert(ClassCount <= 32, "a bank's classes are the bits of one word");

constexpr uint32_t FloatClasses = 1u << Toy::FloatRegClassID | 1u << Toy::VectorRegClassID;
constexpr uint32_t IntegerClasses = ~FloatClasses;
const RegisterBank Integers(IntegerBank, "integer", &IntegerClasses, ClassCount);
const RegisterBank Floats(FloatBank, "float", &FloatClasses, ClassCount);
const RegisterBank *AllBanks[] = {&Integers, &Floats};
// For each bank in each hardware mode.
const unsigned BankSizes[] = {128, 128, 128, 128};

struct Banks : RegisterBankInfo {
  explicit Banks(unsigned Mode) : RegisterBankInfo(AllBanks, std::size(AllBanks), BankSizes, Mode) {}

  const RegisterBank &getRegBankFromRegClass(const TargetRegisterClass &Class, LLT) const override {
    return Floats.covers(Class) ? Floats : Integers;
  }
};

struct Subtarget : ToySubtarget {
  Subtarget(const TargetMachine &Machine, unsigned Features)
      : ToySubtarget(Machine.getTargetTriple(), Features), TRI(isWide()), TII(*this, TRI), RBI(isWide()),
        Lowering(Machine, *this) {
    for (unsigned Opcode = TargetOpcode::PRE_ISEL_GENERIC_OPCODE_START;
         Opcode <= TargetOpcode::PRE_ISEL_GENERIC_OPCODE_END; ++Opcode)
      Legality.getActionDefinitionsBuilder(Opcode).alwaysLegal();
  }

  const TargetRegisterInfo *getRegisterInfo() const override { return &TRI; }
  const TargetInstrInfo *getInstrInfo() const override { return &TII; }
  const RegisterBankInfo *getRegBankInfo() const override { return &RBI; }
  const TargetLowering *getTargetLowering() const override { return &Lowering; }
  const TargetFrameLowering *getFrameLowering() const override { return &Frame; }
  const LegalizerInfo *getLegalizerInfo() const override { return &Legality; }

  Registers TRI;
  ToyGenInstrInfo TII;
  Banks RBI;
  TargetLowering Lowering;
  ToyFrameLowering Frame;
  LegalizerInfo Legality;
};

} // namespace

std::unique_ptr<ToySubtarget> makeSubtarget(const TargetMachine &Machine, unsigned Features) {
  return std::make_unique<Subtarget>(Machine, Features);
}
