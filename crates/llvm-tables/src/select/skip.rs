//! Why a pattern cannot become a rule of LLVM's table, and what would fix it.

use gisel_rules::Op;

/// A reason for skipping a pattern.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Reason {
    NoEquivalentOpcode,
    UnmappedComplexPattern,
    UnmappedTransform,
    NodePredicate,
    LeafPredicate,
    MemoryTestOutOfRange,
    UnsupportedType,
    BrainFloat,
    UnsupportedSourceLeaf,
    SeveralResultsInOperand,
    SharedComplexOperand,
    UnsupportedResultNode,
    TooFewOutputs,
    OperandInParts,
    ImplicitResult,
    UnknownClass,
    SubRegisterNeedsCopy,
    UnsupportedSubRegister,
    NeverMatches,
}

impl Reason {
    /// A stable name, for reports.
    pub fn code(self) -> &'static str {
        self.wording().0
    }

    /// What is wrong, given the name of the node or record to blame.
    pub fn problem(self, subject: &str) -> String {
        self.wording().1.replace("{}", subject)
    }

    /// What would make the pattern importable.
    pub fn fix(self, subject: &str) -> String {
        self.wording().2.replace("{}", subject)
    }

    fn wording(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Reason::NoEquivalentOpcode => (
                "no-equivalent-opcode",
                "no generic opcode stands for '{}'",
                "add 'def : GINodeEquiv<G_..., {}>;', with a GenericInstruction of the target's own if none fits",
            ),
            Reason::UnmappedComplexPattern => (
                "unmapped-complex-pattern",
                "the complex pattern '{}' has no GlobalISel matcher",
                "add 'def : GIComplexOperandMatcher<type, \"function\">, GIComplexPatternEquiv<{}>;'",
            ),
            Reason::UnmappedTransform => (
                "unmapped-transform",
                "the transform '{}' has no GlobalISel renderer",
                "add 'def : GICustomOperandRenderer<\"function\">, GISDNodeXFormEquiv<{}>;'",
            ),
            Reason::NodePredicate => (
                "node-predicate",
                "the fragment '{}' has a test that only SelectionDAG can run",
                "give '{}' a GISelPredicateCode, or use the built-in fields such as MemoryVT and HasOneUse",
            ),
            Reason::LeafPredicate => (
                "leaf-predicate",
                "the leaf fragment '{}' has a test that only SelectionDAG can run",
                "give '{}' a GISelLeafPredicateCode",
            ),
            Reason::MemoryTestOutOfRange => (
                "memory-test-out-of-range",
                "the fragment '{}' asks for an address space above 127 or an alignment above 256, which LLVM's \
                 executor cannot test",
                "make that test in the GISelPredicateCode of '{}'",
            ),
            Reason::UnsupportedType => (
                "unsupported-type",
                "the type '{}' has no low-level type",
                "cast the value to an integer, float or vector type, or select it in C++",
            ),
            Reason::BrainFloat => ("bfloat", "low-level types cannot tell '{}' from half", "select it in C++"),
            Reason::UnsupportedSourceLeaf => (
                "unsupported-source-leaf",
                "'{}' cannot be matched here",
                "match an operator, whose leaves are register classes, types, constants or complex patterns",
            ),
            Reason::SeveralResultsInOperand => (
                "several-results-in-operand",
                "the operand '{}' does not have exactly one result",
                "match it in a pattern of its own",
            ),
            Reason::SharedComplexOperand => (
                "shared-complex-operand",
                "an operand of '{}' is also an operand of another complex pattern",
                "give each complex pattern's operands names of their own",
            ),
            Reason::UnsupportedResultNode => (
                "unsupported-result-node",
                "'{}' cannot be built here",
                "name the operand by its register class, type, imm or timm, or build it with an instruction",
            ),
            Reason::TooFewOutputs => (
                "too-few-outputs",
                "'{}' has fewer outputs than the pattern needs",
                "use an instruction with an output for each result, or set HasNoUse on a fragment at the root",
            ),
            Reason::OperandInParts => (
                "operand-in-parts",
                "an operand of '{}' is given part by part",
                "match the operand with one complex pattern, and pass that whole",
            ),
            Reason::ImplicitResult => (
                "implicit-result",
                "the pattern sets the physical register '{}'",
                "add a pattern without that result, or select it in C++",
            ),
            Reason::UnknownClass => (
                "unknown-class",
                "the register class of '{}' cannot be worked out",
                "name the value by its register class, or wrap it in COPY_TO_REGCLASS",
            ),
            Reason::SubRegisterNeedsCopy => (
                "sub-register-needs-copy",
                "not every register of '{}' has the sub-register",
                "wrap the value in COPY_TO_REGCLASS, to a class whose registers all have it",
            ),
            Reason::UnsupportedSubRegister => (
                "unsupported-sub-register",
                "'{}' is not a sub-register index of the value's class",
                "write a pattern for each SubRegIndex, in place of computing it",
            ),
            Reason::NeverMatches => (
                "never-matches",
                "{}",
                "give every node a type, with a cast if need be, and put constants on the right",
            ),
        }
    }
}

/// A reason, and what it blames.
#[derive(Clone, Copy)]
pub struct Skip<'a>(pub Reason, pub Op<'a>);

/// The outcome of a step in making a rule.
pub type Attempt<'a, T = ()> = Result<T, Skip<'a>>;
