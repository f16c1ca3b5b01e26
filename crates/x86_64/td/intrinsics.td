// The intrinsics that stand for one instruction.
