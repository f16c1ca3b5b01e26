//! Compares the generated files with those of `llvm-tblgen-22`, as text and under LLVM's own executor.
//!
//! The subject is the target in `tests/toy`. To compare on one of LLVM's own, which takes an optimised build:
//!
//!     GISEL_TBLGEN_INPUT="-I include -I NAME NAME/NAME.td" GISEL_TBLGEN_COMBINER=NAMEPreLegalizerCombiner \
//!         cargo test --profile quick -p gisel-llvm-tables --test llvm agrees
//!
//! Opcodes are numbered by `llvm-tblgen-22 -gen-instr-info`, for which a target of LLVM 21 needs the line
//! `defm : RemapAllTargetPseudoPointerOperands<CLASS>;` with its class for pointers.

mod agrees;
mod executor;
mod generated;
mod interpreter;
mod subject;
mod toy;
