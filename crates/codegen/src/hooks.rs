//! What attributes ask for at a function's entry and exits: calls of a profiler, and registers that are cleared.

use gisel_mir::op::*;
use gisel_mir::{
    Anchor, Bank, Builder, CallData, Function, Inst, Operand, Position, RegSet, TailCall, Type, Unsupported, operands,
    unsupported,
};

use crate::Context;

/// Runs after inlining, so that only the functions that are left call the profiler.
pub fn call_profiler(func: &mut Function, cx: Context) -> Result<(), Unsupported> {
    if cx.attributes.naked {
        return Ok(());
    }
    if let Some(name) = cx.attributes.hook("instrument-function-entry-inlined") {
        let start = func.start_of(func.entry());
        call(&mut Builder::new(func, start), name)?;
    }
    if let Some(name) = cx.attributes.hook("instrument-function-exit-inlined") {
        let leaves = |&inst: &Inst| {
            func.opcode(inst) == G_RETURN || func.call_data(inst).is_some_and(|call| call.tail == TailCall::Required)
        };
        let exits: Vec<Inst> = func.blocks().filter_map(|block| func.insts(block).find(leaves)).collect();
        for exit in exits {
            call(&mut Builder::new(func, Position::Before(exit)), name)?;
        }
    }
    Ok(())
}

fn call(b: &mut Builder, name: &str) -> Result<(), Unsupported> {
    let name = name.trim_start_matches('\u{1}');
    let mut inputs = vec![Operand::reg(b.func.external(name.to_owned()))];
    match name {
        "__cyg_profile_func_enter_bare" => {}
        // On x86-64 these find the return address themselves, and ignore the argument.
        "mcount" | "_mcount" | "__mcount" => inputs.push(b.value(G_RETURN_ADDRESS, Type::PTR, operands![0i64]).into()),
        "__cyg_profile_func_enter" | "__cyg_profile_func_exit" => {
            inputs.push(b.func.const_address(Anchor::Symbol(b.func.symbol), 0).into());
            inputs.push(b.value(G_RETURN_ADDRESS, Type::PTR, operands![0i64]).into());
        }
        _ => return Err(unsupported!("the profiler's function {name:?}")),
    }
    inputs.push(Operand::Call(b.func.new_call(CallData { no_unwind: true, ..CallData::default() })));
    b.inst(G_CALL, &[], &inputs);
    Ok(())
}

/// Which registers `zero-call-used-regs` wants cleared before a return.
#[derive(Clone, Copy)]
pub struct Zeroing {
    only_used: bool,
    pub only_general: bool,
    pub only_arguments: bool,
}

impl Zeroing {
    #[inline]
    pub fn of(cx: Context) -> Option<Zeroing> {
        let choice = cx.attributes.hook("zero-call-used-regs").filter(|&choice| choice != "skip")?;
        let has = |word| choice.split('-').any(|part| part == word);
        let only_general = has("gpr") || cx.options.only_general_registers;
        Some(Zeroing { only_used: has("used"), only_general, only_arguments: has("arg") })
    }

    /// `free` are the registers that the function need not preserve, and `arguments` those in which C passes any.
    pub fn registers(self, func: &Function, exit: Inst, free: RegSet, arguments: RegSet) -> RegSet {
        let results: RegSet = func.uses(exit).filter_map(|reg| reg.physical()).collect();
        let mut chosen = free - results;
        if self.only_used {
            let mut used = RegSet::EMPTY;
            for inst in func.blocks().flat_map(|block| func.insts(block)) {
                let named = func.defs(inst).chain(func.uses(inst)).filter_map(|reg| reg.physical());
                used |= named.chain(func.desc(func.opcode(inst)).implicit_defs.iter().copied()).collect();
                if func.opcode(inst) == INLINE_ASM {
                    used |= func.clobbers(inst);
                }
            }
            chosen = chosen & used;
        }
        if self.only_arguments {
            chosen = chosen & arguments;
        }
        chosen.iter().filter(|reg| !self.only_general || reg.bank() == Bank::General).collect()
    }
}
