//! Switch lowering.
