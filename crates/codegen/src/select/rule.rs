//! What a pattern builds once it has matched.
//!
//! Matching is compiled to Rust, since it is where the time goes. Building is a short list of steps: as code it would
//! be most of the generated source, for no gain that can be measured.

use gisel_mir::{Inst, MemAccess, MemFlags, Opcode, Operand, PhysReg, Position, Reg, SimpleType};

use super::Selector;

/// The most results that one rule passes between its instructions. The rule compiler knows this number too.
const TEMPORARIES: usize = 24;

pub struct Rule {
    /// The record that it comes from, and where that is.
    pub origin: &'static str,
    pub steps: &'static [Step],
}

/// One use of a rule, for `gisel explain`.
pub struct Applied {
    pub rule: &'static Rule,
    /// The root first.
    pub matched: Vec<Inst>,
    pub built: Vec<Inst>,
}

/// Most steps push an operand. `inst` numbers the matched instructions, from the root.
#[derive(Clone, Copy)]
pub enum Step {
    Operand {
        inst: u8,
        index: u8,
    },
    /// The constant being placed, and the register that is to hold it.
    Constant,
    Destination,
    /// All the operands that a complex pattern gave, or one of them.
    Complex(u8),
    ComplexPart(u8, u8),
    Int(i64),
    Physical(u8),
    NewTemporary(u8, SimpleType),
    Temporary(u8),
    Access {
        inst: u8,
    },
    InvariantAccess,
    /// Replaces the last operand by its value.
    ToImmediate,
    Transform(fn(&mut Selector, Operand) -> Operand),
    /// Makes an instruction of the operands so far.
    Build {
        opcode: Opcode,
        defs: u8,
    },
    /// The same, in place of the root.
    Replace {
        opcode: Opcode,
        defs: u8,
    },
}

impl Selector<'_> {
    /// Carries out a rule that matched `insts`, parents before their children. It always gives true.
    pub fn apply(&mut self, rule: &'static Rule, insts: &[Inst], complex: &[&[Operand]]) -> bool {
        let mut temporaries = [Reg::NONE; TEMPORARIES];
        self.scratch.operands.clear();
        if let Some(trace) = &mut self.scratch.trace {
            trace.push(Applied { rule, matched: insts.to_vec(), built: Vec::new() });
        }
        for step in rule.steps {
            let operand = match *step {
                Step::Operand { inst, index } => self.func.operand(insts[inst as usize], index.into()),
                Step::Constant => self.constant.into(),
                Step::Destination => self.destination.into(),
                Step::Complex(which) => {
                    self.scratch.operands.extend_from_slice(complex[which as usize]);
                    continue;
                }
                Step::ComplexPart(which, part) => complex[which as usize][part as usize],
                Step::Int(value) => Operand::Imm(value),
                Step::Physical(number) => PhysReg(number).into(),
                Step::NewTemporary(number, ty) => {
                    temporaries[number as usize] = self.func.new_reg(ty.ty());
                    temporaries[number as usize].into()
                }
                Step::Temporary(number) => temporaries[number as usize].into(),
                Step::Access { inst } => self.func.mem(insts[inst as usize]).unwrap_or_default().into(),
                Step::InvariantAccess => {
                    MemAccess { flags: MemFlags::INVARIANT | MemFlags::DEREFERENCEABLE, ..MemAccess::default() }.into()
                }
                Step::ToImmediate => {
                    let last = self.pop();
                    self.imm(last).map_or(last, Operand::Imm)
                }
                Step::Transform(transform) => {
                    let last = self.pop();
                    transform(self, last)
                }
                Step::Build { opcode, defs } => {
                    let at = Position::Before(self.root);
                    let built = self.func.insert_operands(at, opcode, defs.into(), &self.scratch.operands);
                    self.finish(built);
                    continue;
                }
                Step::Replace { opcode, defs } => {
                    self.func.rewrite(self.root, opcode, defs.into(), &self.scratch.operands);
                    self.finish(self.root);
                    continue;
                }
            };
            self.scratch.operands.push(operand);
        }
        for &absorbed in insts.iter().skip(1) {
            if !self.func.is_erased(absorbed) && self.func.is_dead(absorbed) {
                self.func.erase(absorbed);
            }
        }
        true
    }

    #[inline]
    fn pop(&mut self) -> Operand {
        self.scratch.operands.pop().expect("the rule compiler pushes an operand first")
    }

    #[inline]
    fn finish(&mut self, built: Inst) {
        self.scratch.operands.clear();
        if let Some([.., applied]) = self.scratch.trace.as_deref_mut() {
            applied.built.push(built);
        }
    }
}
