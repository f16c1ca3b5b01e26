//! What a source checks and binds, and the Rust that reaches each value.

use gisel_tablegen::Record;

#[derive(Clone, PartialEq, Eq)]
pub enum Test {
    /// The subject matches `case`. Different cases of one subject exclude each other. The subject may need a
    /// statement first, which binds the instruction whose opcode it is.
    Switch { binding: String, subject: String, case: String },
    /// The condition of an `if`, which may bind a variable.
    If(String),
}

#[derive(Clone)]
pub struct Check {
    pub test: Test,
    /// What is so if it fails.
    pub reason: String,
}

/// Where a node's value is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Site {
    /// An operand of the matched instruction with this number.
    Operand { inst: usize, index: usize },
    /// The constant being placed, or what a case is tried on.
    Subject,
}

/// What a name of the source stands for.
#[derive(Clone, Copy)]
pub enum Binding {
    Value(Site),
    /// A constant that results take as an immediate.
    Immediate(Site),
    /// An operand that is no value, such as a predicate.
    Literal(Site),
    Complex(usize),
    ComplexPart(usize, usize),
}

#[derive(Default)]
pub struct Match<'a> {
    pub checks: Vec<Check>,
    /// The variables of the matched instructions, parents first.
    pub insts: Vec<String>,
    /// The variable and the record of each complex pattern.
    pub complex: Vec<(String, Record<'a>)>,
    pub bindings: Vec<(&'a str, Binding)>,
    /// The matched instruction whose memory access the result inherits.
    pub access: Option<usize>,
    /// The fragments whose code the checks call.
    pub fragments: Vec<Record<'a>>,
}

impl Match<'_> {
    pub fn binding(&self, name: &str) -> Option<Binding> {
        self.bindings.iter().find(|binding| binding.0 == name).map(|binding| binding.1)
    }

    /// Where the name first stood. Each complex pattern has that as a second binding.
    pub fn site(&self, name: &str) -> Option<Site> {
        self.bindings.iter().find_map(|&(known, binding)| match binding {
            Binding::Value(site) | Binding::Immediate(site) | Binding::Literal(site) if known == name => Some(site),
            _ => None,
        })
    }

    /// Asks the selector `question` about an operand, or evaluates `of_subject`.
    pub(super) fn ask(&self, site: Site, question: &str, of_subject: &str) -> String {
        match site {
            Site::Operand { inst, index } => format!("s.{question}({}, {index})", self.insts[inst]),
            Site::Subject => of_subject.to_owned(),
        }
    }

    pub fn reg(&self, site: Site) -> String {
        self.ask(site, "reg_at", "subject")
    }

    pub fn imm(&self, site: Site) -> String {
        self.ask(site, "imm_at", "s.func.signed_of(subject)")
    }

    pub fn literal(&self, site: Site) -> String {
        self.ask(site, "literal_at", "0")
    }

    pub(super) fn path(&self, site: Site) -> String {
        match site {
            Site::Operand { inst, index } => format!("{}_{index}", self.insts[inst]),
            Site::Subject => "subject".to_owned(),
        }
    }
}
