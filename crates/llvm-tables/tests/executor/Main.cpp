// Runs one table on random functions, and prints each in which a rule fired.

#include "Toy.h"

#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"

#include <sys/resource.h>

using namespace llvm;

static cl::opt<unsigned> FunctionCount("functions", cl::Required);
static cl::opt<std::string> CoveragePrefix("coverage-prefix");

// LLVM wants a machine for every function. The toy takes only the data layout from it.
static std::unique_ptr<TargetMachine> borrowMachine() {
  LLVMInitializeAArch64TargetInfo();
  LLVMInitializeAArch64Target();
  LLVMInitializeAArch64TargetMC();
  Triple Name("aarch64-linux-gnu");
  std::string Error;
  return std::unique_ptr<TargetMachine>(
      TargetRegistry::lookupTarget(Name, Error)->createTargetMachine(Name, "", "", {}, {}));
}

int main(int Count, char **Arguments) {
  // A wrong table can loop, and the test should then fail without taking the machine with it.
  const rlimit Seconds{60, 60}, Bytes{1 << 30, 1 << 30};
  setrlimit(RLIMIT_CPU, &Seconds);
  setrlimit(RLIMIT_DATA, &Bytes);

  cl::ParseCommandLineOptions(Count, Arguments);
  std::unique_ptr<TargetMachine> Machine = borrowMachine();
  LLVMContext Context;
  Module Program("toy", Context);
  Program.setDataLayout(Machine->createDataLayout());
  MachineModuleInfo Info(Machine.get());
  ModuleSlotTracker Slots(&Program);

  FunctionType *Signature = FunctionType::get(Type::getVoidTy(Context), false);
  Function *Fast = Function::Create(Signature, GlobalValue::ExternalLinkage, "fast", Program);
  Function *Small = Function::Create(Signature, GlobalValue::ExternalLinkage, "small", Program);
  Small->addFnAttr(Attribute::OptimizeForSize);
  std::vector<std::unique_ptr<ToySubtarget>> Subtargets;
  for (unsigned Features = 0; Features < ToySubtarget::Combinations; ++Features)
    Subtargets.push_back(makeSubtarget(*Machine, Features));

  CodeGenCoverage Coverage;
  for (unsigned Seed = 0; Seed < FunctionCount; ++Seed) {
    const ToySubtarget &Subtarget = *Subtargets[Seed % Subtargets.size()];
    MachineFunction MF(Seed % 3 ? *Fast : *Small, *Machine, Subtarget, Info.getContext(), 0);
    fillAtRandom(MF, Seed);
    if (unsigned Fired = runTable(MF, Coverage)) {
      outs() << "seed " << Seed << ": " << Fired << " fired\n";
      for (const MachineInstr &MI : MF.front())
        MI.print(outs(), Slots, true, false, false, true, Subtarget.getInstrInfo());
    }
  }
  return !Coverage.emit(CoveragePrefix, "Toy");
}
