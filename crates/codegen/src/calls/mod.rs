//! Call lowering.
