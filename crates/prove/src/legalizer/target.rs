//! Runs the legalizer as the compiler does, but for calls and the target's own instructions, which stay generic.

use gisel_legalize::calls::{Abi, CallingConvention, SaveArea};
use gisel_legalize::{Custom, Environment, Legalizer, Lowering, minimal_legality};
use gisel_mir::op::*;
use gisel_mir::{
    Builder, Convention, Features, Function, Inst, Isa, Legality, Module, Operand, Reg, SimpleType, Type, Unsupported,
};

/// A legality table, with the code that lowers what it calls custom.
pub struct Target<'a> {
    pub(super) name: String,
    /// No processor is like it. What only it reaches is reported apart.
    pub(super) is_minimal: bool,
    legality: Legality,
    lowering: &'a (dyn Lowering + Sync),
    isa: &'static Isa,
    features: Features,
}

impl<'a> Target<'a> {
    pub fn new(
        name: String,
        mut legality: Legality,
        lowering: &'a (dyn Lowering + Sync),
        isa: &'static Isa,
        features: Features,
    ) -> Target<'a> {
        legality.legal(&[G_CALL], &SimpleType::ALL);
        Target { name, is_minimal: false, legality, lowering, isa, features }
    }

    /// Two targets that have almost no instructions, without and with vector registers.
    pub fn minimal() -> [Target<'static>; 2] {
        [("the minimal table", false), ("the minimal table with vectors", true)].map(|(name, has_vectors)| Target {
            is_minimal: true,
            ..Target::new(name.into(), minimal_legality(has_vectors), &Nothing, Isa::GENERIC, 0)
        })
    }

    pub(super) fn long_double(&self) -> Type {
        self.lowering.long_double()
    }

    /// Arguments, results and the operands of calls become the registers that carry them.
    pub(super) fn legalize(&self, func: &mut Function) -> Result<(), Unsupported> {
        (func.isa, func.features) = (self.isa, self.features);
        let environment = Environment {
            module: &Module::default(),
            attributes: &Default::default(),
            legality: &self.legality,
            lowering: self,
            convention: &Nothing,
            optimize: true,
            sibling_calls: false,
            implicit_vectors: true,
            has_float_registers: true,
            probe_interval: None,
        };
        let mut legalizer = Legalizer::default();
        legalizer.run(func, environment)?;
        let insts = func.blocks().flat_map(|block| func.insts(block));
        let borders: Vec<Inst> =
            insts.filter(|&inst| matches!(func.opcode(inst), ARGUMENTS | RETURN | G_CALL)).collect();
        for inst in borders {
            let sides = [func.defs(inst).map(Operand::from).collect(), func.inputs(inst).to_vec()];
            let [defs, inputs] = sides.map(|operands: Vec<Operand>| {
                let carriers = |operand: Operand| match operand.as_reg() {
                    Some(reg) => legalizer.registers_of(func, environment, reg).into_iter().map(Into::into).collect(),
                    None => vec![operand],
                };
                operands.into_iter().flat_map(carriers).collect::<Vec<Operand>>()
            });
            func.rewrite(inst, func.opcode(inst), defs.len(), &[defs, inputs].concat());
        }
        Ok(())
    }
}

impl Lowering for Target<'_> {
    /// A lowering into the target's own instructions is left out, and the instruction keeps its generic meaning.
    fn custom(&self, b: &mut Builder, inst: Inst) -> Result<Custom, Unsupported> {
        let mut trial = b.func.clone();
        self.lowering.custom(&mut Builder::before(&mut trial, inst), inst)?;
        if (0..trial.inst_count()).any(|index| trial.opcode(Inst::new(index)).is_target()) {
            return Ok(Custom::Legal);
        }
        self.lowering.custom(b, inst)
    }

    fn long_double(&self) -> Type {
        self.lowering.long_double()
    }
}

struct Nothing;

impl Lowering for Nothing {
    fn custom(&self, _: &mut Builder, _: Inst) -> Result<Custom, Unsupported> {
        Ok(Custom::Declined)
    }
}

impl CallingConvention for Nothing {
    fn abi(&self, _: Convention) -> Option<&Abi> {
        None
    }

    fn start_list(&self, _: &mut Builder, _: Reg, _: SaveArea) {}

    fn next_in_list(&self, _: &mut Builder, _: Reg, _: Type) -> Option<Reg> {
        None
    }
}
