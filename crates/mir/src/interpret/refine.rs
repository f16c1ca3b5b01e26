//! Tests whether a transformed function only does what the original may do.
//!
//! The original runs with its open choices unknown, which covers all of them, and the transformed one with its choices
//! made at random. Inputs on which the original is undefined are skipped.

use std::fmt;

use super::machine::{Chooser, Machine, World};
use super::value::lane_allows;
use super::{Event, Random, Stop, Value};
use crate::op::*;
use crate::{Function, Reg};

#[derive(Debug, Clone, Copy)]
pub struct Options {
    pub runs: u32,
    pub seed: u64,
    /// The most instructions that the original may run. The transformed function gets a hundred times as many.
    pub steps: u32,
    /// Without this, no input is poison and the transformed function's poison is merely some value, as on a processor.
    pub tracks_poison: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options { runs: 100, seed: 0, steps: 10_000, tracks_poison: true }
    }
}

#[derive(Clone, PartialEq, Eq)]
pub enum RefinementError {
    /// The inputs, and what went wrong on them.
    Mismatch(String),
    /// No run could be compared, for this reason.
    Inconclusive(Stop),
}

impl fmt::Display for RefinementError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            RefinementError::Mismatch(report) => f.write_str(report),
            RefinementError::Inconclusive(stop) => write!(f, "no run could be compared: {stop:?}"),
        }
    }
}

impl fmt::Debug for RefinementError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for RefinementError {}

/// Runs both functions on seeded random and edge inputs, and gives the number of runs that could be compared.
///
/// `after` must have the same events in the same order, with values and visible memory that `before` allows. It must
/// not touch memory that `before` does not, nor claim alignment that is not there.
pub fn check_refinement(before: &Function, after: &Function, options: &Options) -> Result<u32, RefinementError> {
    let arguments = before.first(before.entry()).filter(|&inst| matches!(before.opcode(inst), G_ARGUMENTS | ARGUMENTS));
    let constants = (0..before.reg_count()).filter_map(|index| before.bits_of(Reg::new(index))).collect();
    let mut world = World { constants, ..World::default() };
    let (mut compared, mut last_stop) = (0, Stop::OutOfSteps);
    for run in 0..options.runs {
        let mut random = Random::new((options.seed, run));
        (world.seed, world.has_poison) = (random.word(), options.tracks_poison && run % 8 == 7);
        let types = arguments.into_iter().flat_map(|inst| before.defs(inst)).map(|reg| before.ty(reg));
        let runnable = types.filter(|ty| ty.lane_bits() <= 128);
        world.arguments = runnable.map(|ty| world.value(ty, &mut random)).collect();

        let mut original = Machine::new(before, &world, None);
        if let Err(stop) = original.run(options.steps) {
            last_stop = stop;
            continue;
        }
        let mut transformed =
            Machine::new(after, &world, Some(Chooser { random, freezes_poison: !options.tracks_poison }));
        let fault = match transformed.run(options.steps.saturating_mul(100)) {
            Ok(()) => difference(&original, &transformed),
            Err(Stop::Undefined(why)) => Some(format!("it is undefined: {why}")),
            Err(Stop::OutOfSteps) => Some("it does not end".into()),
            Err(stop) => {
                last_stop = stop;
                continue;
            }
        };
        if let Some(fault) = fault {
            let arguments = &world.arguments;
            let report = format!("in run {run}, on {arguments:?}, {fault}\nbefore:\n{before}\nafter:\n{after}");
            return Err(RefinementError::Mismatch(report));
        }
        compared += 1;
    }
    if compared == 0 { Err(RefinementError::Inconclusive(last_stop)) } else { Ok(compared) }
}

fn difference(original: &Machine<'_>, transformed: &Machine<'_>) -> Option<String> {
    let (wanted, found) = (&original.memory, &transformed.memory);
    let mut events = original.events.iter().zip(&transformed.events);
    let stray_read =
        found.reads.iter().find(|address| !wanted.reads.contains(address) && !wanted.writes.contains(address));
    let stray_write = found.writes.difference(&wanted.writes).next();
    // Both lists end in the one event that leaves the function, so unequal lengths show as unequal events.
    (events.find_map(|(wanted, found)| event_difference(wanted, found)))
        .or_else(|| stray_read.map(|address| format!("it reads {address:#x}, which may not exist")))
        .or_else(|| stray_write.map(|address| format!("it writes {address:#x}, which the original leaves alone")))
        .or_else(|| (transformed.is_misaligned && !original.is_misaligned).then(|| "an access is misaligned".into()))
}

fn event_difference(wanted: &Event, found: &Event) -> Option<String> {
    let is_allowed = wanted.kind == found.kind
        && wanted.values.len() == found.values.len()
        && wanted.values.iter().zip(&found.values).all(|(wanted, found)| wanted.allows(found));
    if !is_allowed {
        return Some(format!("expected {wanted:?}, found {found:?}"));
    }
    wanted.memory.bytes.keys().chain(found.memory.bytes.keys()).find_map(|&address| {
        let (allowed, actual) = (wanted.memory.byte(address), found.memory.byte(address));
        (!lane_allows(allowed, actual)).then(|| {
            let (allowed, actual) = (Value(vec![allowed]), Value(vec![actual]));
            format!("at {}, the byte at {address:#x} is {actual:?}, not {allowed:?}", wanted.kind)
        })
    })
}
