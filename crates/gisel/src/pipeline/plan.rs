//! The passes by name, and which of them run.

use std::sync::Arc;

use gisel_codegen::select::Watched;
use gisel_mir::Isa;

use crate::{OptLevel, Options};

macro_rules! passes {
    ($($pass:ident $name:literal $levels:ident,)*) => {
        /// In the order that they run.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Pass { $($pass,)* }

        impl Pass {
            pub const ALL: &[Pass] = &[$(Pass::$pass,)*];

            pub fn name(self) -> &'static str {
                [$($name,)*][self as usize]
            }

            fn levels(self) -> Levels {
                [$(Levels::$levels,)*][self as usize]
            }
        }
    };
}

/// The optimisation levels at which a pass runs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Levels {
    All,
    Optimizing,
    Unoptimized,
    /// Any, if the optimiser is asked for.
    Optimizer,
}

passes! {
    ReadModule "read-module" All,
    Translate "irtranslator" All,
    LocalsToValues "locals-to-values" Optimizing,
    CleanUp "clean-up" Optimizer,
    Inline "inline" Optimizer,
    Simplify "simplify" Optimizer,
    AnswerQuestions "answer-questions" Optimizer,
    MakeSelects "make-selects" Optimizer,
    OptimizeLoops "optimize-loops" Optimizer,
    FinishOptimizing "finish-optimizing" Optimizer,
    ShareSlots "share-slots" Optimizing,
    StackProtector "stack-protector" All,
    QuickCombiner "quick-combiner" Unoptimized,
    PreLegalizerCombiner "prelegalizer-combiner" Optimizing,
    ShapeCode "shape-code" Optimizing,
    LowerSwitches "lower-switches" All,
    PromoteLocals "promote-locals" Unoptimized,
    Legalize "legalizer" All,
    PostLegalizerCombiner "postlegalizer-combiner" Optimizing,
    SelectBanks "regbankselect" Optimizing,
    Select "instruction-select" All,
    Peephole "peephole" Optimizing,
    SplitReturns "split-returns" Optimizing,
    HoistCode "hoist-code" Optimizing,
    FoldLoads "fold-loads" Optimizing,
    Allocate "regalloc" All,
    OrderBlocks "order-blocks" Optimizing,
    ShrinkWrap "shrink-wrap" Optimizing,
    TurnBranches "turn-branches" All,
    Emit "emit" All,
    WriteObject "write-object" All,
}

/// The passes from the first to the last, which a command line names as one.
#[derive(Debug, Clone, Copy)]
pub struct Passes {
    pub first: Pass,
    pub last: Pass,
}

const GROUPS: [(&str, Passes); 2] = [
    ("move-code", Passes { first: Pass::Peephole, last: Pass::FoldLoads }),
    ("block-placement", Passes { first: Pass::OrderBlocks, last: Pass::TurnBranches }),
];

impl Passes {
    /// LLVM's names with a target's prefix, such as `aarch64-prelegalizer-combiner`, mean the same.
    pub fn from_name(name: &str) -> Result<Passes, String> {
        let bare = ["aarch64-", "x86-"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
        let single = Pass::ALL.iter().filter(|pass| (Pass::Translate..Pass::Emit).contains(pass));
        let known = single.map(|&pass| (pass.name(), Passes { first: pass, last: pass })).chain(GROUPS);
        let found = known.clone().find(|entry| entry.0 == bare).map(|entry| entry.1);
        found.ok_or_else(|| format!("the passes are {}", known.map(|entry| entry.0).collect::<Vec<_>>().join(", ")))
    }

    pub fn contains(self, pass: Pass) -> bool {
        (self.first..=self.last).contains(&pass)
    }
}

#[derive(Clone)]
pub struct Plan {
    passes: Vec<bool>,
    pub verify: bool,
    pub print_after_all: bool,
    pub time_passes: bool,
    pub explained: Explained,
    pub watched: WatchedPatterns,
    /// Report the [`super::PatternCounts`] of each function.
    pub counts_patterns: bool,
}

/// For some targets, the selection patterns whose misses a history has.
#[derive(Clone, Default)]
pub struct WatchedPatterns(pub Vec<(&'static Isa, Arc<[Watched]>)>);

impl WatchedPatterns {
    pub fn of(&self, isa: &Isa) -> Arc<[Watched]> {
        self.0.iter().find(|entry| std::ptr::eq(entry.0, isa)).map(|entry| entry.1.clone()).unwrap_or_default()
    }
}

/// The functions whose [`super::History`] is kept.
#[derive(Debug, Clone)]
pub enum Explained {
    None,
    All,
    Named(String),
}

impl Explained {
    #[inline]
    pub fn includes(&self, name: &[u8]) -> bool {
        match self {
            Explained::None => false,
            Explained::All => true,
            Explained::Named(wanted) => wanted.as_bytes() == name,
        }
    }
}

impl Plan {
    pub fn new(options: &Options) -> Plan {
        let skipped = if options.opt_level == OptLevel::O0 { Levels::Optimizing } else { Levels::Unoptimized };
        let passes = Pass::ALL.iter().map(|&pass| match pass.levels() {
            Levels::Optimizer => options.optimize_ir,
            levels => levels != skipped || pass == Pass::LocalsToValues && options.optimize_ir,
        });
        let (passes, explained) = (passes.collect(), Explained::None);
        Plan {
            passes,
            verify: options.verify,
            print_after_all: false,
            time_passes: false,
            explained,
            watched: WatchedPatterns::default(),
            counts_patterns: false,
        }
    }

    #[inline]
    pub fn runs(&self, pass: Pass) -> bool {
        self.passes[pass as usize]
    }

    /// Whether anything happens after each pass.
    pub fn watches_passes(&self) -> bool {
        let explains = !matches!(self.explained, Explained::None);
        self.verify || self.print_after_all || self.time_passes || self.counts_patterns || explains
    }

    /// Drops the passes that `keep` rejects.
    pub fn retain(&mut self, keep: impl Fn(Pass) -> bool) {
        Pass::ALL.iter().for_each(|&pass| self.passes[pass as usize] &= keep(pass));
    }

    /// Runs exactly those that `runs` accepts, whatever the optimisation level.
    pub fn run_only(&mut self, runs: impl Fn(Pass) -> bool) {
        self.passes = Pass::ALL.iter().copied().map(runs).collect();
    }

    pub fn runs_optimizer(&self) -> bool {
        Pass::ALL.iter().any(|&pass| pass.levels() == Levels::Optimizer && self.runs(pass))
    }

    pub fn touches_target_instructions(&self) -> bool {
        Pass::ALL.iter().any(|&pass| pass >= Pass::Legalize && pass != Pass::PostLegalizerCombiner && self.runs(pass))
    }
}
