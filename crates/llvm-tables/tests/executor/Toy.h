// The toy target as LLVM's code generator sees it, and all the headers that its generated files need.

#pragma once

// The layout of some classes depends on it, and libLLVM is built with it.
#define NDEBUG

#include "llvm/CodeGen/GlobalISel/Combiner.h"
#include "llvm/CodeGen/GlobalISel/CombinerHelper.h"
#include "llvm/CodeGen/GlobalISel/CombinerInfo.h"
#include "llvm/CodeGen/GlobalISel/GISelValueTracking.h"
#include "llvm/CodeGen/GlobalISel/InstructionSelector.h"
#include "llvm/CodeGen/GlobalISel/LegalizerInfo.h"
#include "llvm/CodeGen/GlobalISel/MIPatternMatch.h"
#include "llvm/CodeGen/MachineDominators.h"
#include "llvm/CodeGen/TargetFrameLowering.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Target/TargetMachine.h"

// The executor is a template, so it can have its assertions all the same.
#undef NDEBUG
#include <cassert>

#include "llvm/CodeGen/GlobalISel/GIMatchTableExecutorImpl.h"

namespace llvm {

struct ToySubtarget : TargetSubtargetInfo {
  enum Feature { Multiply = 1, Vectors = 2, Wide = 4, Combinations = 8 };

  ToySubtarget(const Triple &Machine, unsigned Features)
      : TargetSubtargetInfo(Machine, "", "", "", {}, {}, {}, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr),
        Features(Features) {}

  bool hasMultiply() const { return Features & Multiply; }
  bool hasVectors() const { return Features & Vectors; }
  bool isWide() const { return Features & Wide; }
  unsigned getHwMode(HwModeType) const override { return isWide(); }

  const unsigned Features;
};

namespace Intrinsic {
enum : ID { toy_average = 60000, toy_lane, toy_touch, toy_vote };
}

} // namespace llvm

#define GET_INSTRINFO_ENUM
#include "Instructions.inc"
#include "RegistersEnums.inc"

enum Bank { IntegerBank, FloatBank };

std::unique_ptr<llvm::ToySubtarget> makeSubtarget(const llvm::TargetMachine &Machine, unsigned Features);

// Fills an empty function with generic instructions that depend only on the seed.
void fillAtRandom(llvm::MachineFunction &MF, unsigned Seed);

// Runs the table that this program was linked with, and tells how many times a rule fired.
unsigned runTable(llvm::MachineFunction &MF, llvm::CodeGenCoverage &Coverage);
