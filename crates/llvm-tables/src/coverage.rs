//! The files in which an instrumented selector records the rules that fired.
//!
//! Each run appends its target's name, a zero byte, the rules' numbers as `u64`s in the host's byte order, and a `u64`
//! of ones. The files of many runs, and of several targets, are joined end to end.

use std::ffi::CStr;

use rustc_hash::{FxHashMap, FxHashSet};

const END_OF_RUN: u64 = u64::MAX;

/// The rules that fired, by target.
#[derive(Default)]
pub struct Coverage(FxHashMap<Vec<u8>, FxHashSet<u64>>);

impl Coverage {
    /// Gives nothing if the bytes end within a name or a number.
    pub fn parse(mut bytes: &[u8]) -> Option<Self> {
        let mut coverage = Coverage::default();
        while !bytes.is_empty() {
            let target = CStr::from_bytes_until_nul(bytes).ok()?.to_bytes();
            let fired = coverage.0.entry(target.to_owned()).or_default();
            bytes = &bytes[target.len() + 1..];
            loop {
                let (number, rest) = bytes.split_first_chunk()?;
                bytes = rest;
                let rule = u64::from_ne_bytes(*number);
                if rule == END_OF_RUN {
                    break;
                }
                fired.insert(rule);
                if bytes.is_empty() {
                    break;
                }
            }
        }
        Some(coverage)
    }

    pub(crate) fn has_fired(&self, target: &str, rule: usize) -> bool {
        self.0.get(target.as_bytes()).is_some_and(|fired| fired.contains(&(rule as u64)))
    }
}
