//! Targets with little more than the least that the legalizer asks for, so that most of its rewrites are used.

use gisel_legalize::calls::{Abi, Arguments, CallingConvention, Carrier, SaveArea};
use gisel_legalize::switch::SwitchLowering;
use gisel_legalize::{Custom, Environment, Legalizer, Lowering, minimal_legality};
use gisel_mir::{Bank, Builder, Convention, Function, Inst, Legality, Module, PhysReg, Reg, RegSet, Type, Unsupported};

const fn registers(bank: Bank) -> [PhysReg; 32] {
    let (mut all, mut number) = ([PhysReg(0); 32], 0);
    while number < all.len() {
        all[number] = PhysReg::new(bank, number as u8);
        number += 1;
    }
    all
}

fn in_registers(carriers: &[Carrier]) -> Arguments {
    let mut arguments = Arguments::default();
    for carrier in carriers {
        let (bank, all) = (carrier.piece.bank(), registers(carrier.piece.bank()));
        arguments.take(bank, &arguments.free(bank, &all)[..carrier.count as usize]);
    }
    arguments
}

const ABI: Abi = Abi {
    general_arguments: &registers(Bank::General),
    float_arguments: &registers(Bank::Float),
    place_arguments: |carriers, _| in_registers(carriers),
    place_results: |carriers| Some(in_registers(carriers).places),
    returned_address: None,
    float_count: None,
    unnamed_extra: None,
    one_lane_piece: |_| None,
    pads_integer_vectors: true,
    scratch: RegSet::run(PhysReg(0), PhysReg(63)),
    clobbers: RegSet::run(PhysReg(0), PhysReg(63)),
    tail_callee: PhysReg(30),
    exception: [PhysReg(0), PhysReg(1)],
    list_bytes: 8,
    is_positional: false,
    extends_arguments: true,
    popped_bytes: None,
};

pub struct Toy(pub Legality);

impl Toy {
    /// With no vector registers, and with 128-bit ones.
    pub fn both() -> [Toy; 2] {
        [false, true].map(|has_vectors| Toy(minimal_legality(has_vectors)))
    }

    pub fn legalize(&self, func: &mut Function) -> Result<(), Unsupported> {
        let environment = Environment {
            module: &Module::default(),
            attributes: &Default::default(),
            legality: &self.0,
            lowering: self,
            convention: self,
            optimize: true,
            sibling_calls: false,
            has_float_registers: true,
            implicit_vectors: true,
            probe_interval: None,
        };
        SwitchLowering::default().run(func, true, true);
        Legalizer::default().run(func, environment)
    }
}

impl Lowering for Toy {
    fn custom(&self, _: &mut Builder, _: Inst) -> Result<Custom, Unsupported> {
        Ok(Custom::Declined)
    }
}

impl CallingConvention for Toy {
    fn abi(&self, convention: Convention) -> Option<&Abi> {
        (convention == Convention::C).then_some(&ABI)
    }

    fn start_list(&self, _: &mut Builder, _: Reg, _: SaveArea) {}

    fn next_in_list(&self, _: &mut Builder, _: Reg, _: Type) -> Option<Reg> {
        None
    }
}
