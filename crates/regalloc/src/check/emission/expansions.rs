//! Gives each recorded step to its instruction, and holds the steps to the effects that the instruction declares.

use gisel_mir::machine::{Step, Sum};
use gisel_mir::{Constraint, Function, Inst, InstrDesc, Operand, PhysReg, Props};
use smallvec::SmallVec;

use super::addresses::Addresses;
use super::{Contract, named_slot, register_name};
use crate::RegisterFile;
use crate::check::fault;

pub(super) struct Expansions {
    /// By block, the steps before its first instruction.
    pub entries: Vec<Vec<Step>>,
    pub insts: Vec<Vec<Step>>,
}

/// A load or store that was made ahead of its instruction.
struct EarlyAccess {
    owner: Inst,
    step: Step,
    /// What is known relative to its base register.
    addresses: Addresses,
}

fn access_of(step: Step) -> Option<(Option<Sum>, i64)> {
    match step {
        Step::Load { at, bytes, .. } | Step::Store { at, bytes, .. } => Some((at, bytes.into())),
        _ => None,
    }
}

fn writes_into(writer: Step, other: Step) -> bool {
    writer.written().is_some_and(|reg| other.reads().contains(&reg) || other.written() == Some(reg))
}

impl EarlyAccess {
    /// `partner` happens at the same time, so the access cannot have seen what that writes.
    fn new(owner: Inst, step: Step, partner: &[Step]) -> Option<EarlyAccess> {
        if partner.iter().any(|&other| writes_into(other, step)) {
            return None;
        }
        Some(EarlyAccess { owner, step, addresses: Addresses::starting_at(access_of(step)?.0?.base?) })
    }

    /// Whether the access could as well come after `later`. Memory that never changes is in nothing's way.
    fn passes(&mut self, later: Step, is_constant: bool) -> bool {
        let has_store = [self.step, later].iter().any(|step| matches!(step, Step::Store { .. }));
        let may_overlap = has_store && !is_constant && access_of(later).is_some() && self.is_apart(later) != Some(true);
        self.addresses.apply(later);
        !(writes_into(self.step, later) || writes_into(later, self.step) || may_overlap || later == Step::Call)
    }

    fn is_apart(&self, later: Step) -> Option<bool> {
        let ((own, own_bytes), (other, other_bytes)) = (access_of(self.step)?, access_of(later)?);
        let (own, other) = (self.addresses.sum(own?)?, self.addresses.sum(other?)?);
        Some(own.origin == other.origin && (own.plus(own_bytes) <= other || other.plus(other_bytes) <= own))
    }
}

impl Expansions {
    pub fn new(func: &Function, steps: &[Step]) -> Result<Expansions, String> {
        let (mut entries, mut insts) = (vec![Vec::new(); func.block_count()], vec![Vec::new(); func.inst_count()]);
        let (mut block, mut current) = (func.entry(), None);
        let (mut next_owner, mut early) = (None, Vec::<EarlyAccess>::new());
        for &step in steps {
            match (step, current) {
                (Step::Block(next), _) => (block, current) = (next, None),
                (Step::Inst(inst), _) => {
                    current = Some(inst);
                    insts[inst.index()].extend(early.extract_if(.., |access| access.owner == inst).map(|it| it.step));
                }
                (Step::Early(owner), _) => next_owner = Some(owner),
                (_, None) => entries[block.index()].push(step),
                (_, Some(inst)) => {
                    let is_constant = func.is(inst, Props::REMATERIALIZABLE);
                    for access in &mut early {
                        if func.is(inst, Props::SIDE_EFFECTS | Props::TERMINATOR) || !access.passes(step, is_constant) {
                            return Err(fault(
                                func,
                                access.owner,
                                "is paired across an instruction that it depends on",
                            ));
                        }
                    }
                    match next_owner.take() {
                        Some(owner) => {
                            let access = EarlyAccess::new(owner, step, &insts[inst.index()]);
                            early.push(
                                access.ok_or_else(|| fault(func, owner, "depends on the other half of its pair"))?,
                            );
                        }
                        None => insts[inst.index()].push(step),
                    }
                }
            }
        }
        Ok(Expansions { entries, insts })
    }

    pub fn check(&self, func: &Function, file: &RegisterFile, contract: &Contract) -> Result<(), String> {
        // What an epilogue does is followed value by value.
        for inst in func.blocks().flat_map(|block| func.insts(block)).filter(|&inst| !func.is(inst, Props::RETURNS)) {
            let declared = Declared { func, inst, desc: func.desc(func.opcode(inst)), file, contract };
            declared.check(&self.insts[inst.index()]).map_err(|problem| fault(func, inst, problem))?;
        }
        Ok(())
    }
}

struct Declared<'a> {
    func: &'a Function,
    inst: Inst,
    desc: &'a InstrDesc,
    file: &'a RegisterFile,
    contract: &'a Contract,
}

impl Declared<'_> {
    fn check(&self, steps: &[Step]) -> Result<(), String> {
        let (func, inst) = (self.func, self.inst);
        let undeclared = |what: &str| Err(format!("{what}, which its description does not say"));
        let mut written: SmallVec<[PhysReg; 8]> = SmallVec::new();
        for &step in steps {
            if let Some(reg) = step.reads().into_iter().find(|reg| !written.contains(reg) && !self.may_read(*reg)) {
                return undeclared(&format!("reads {}", register_name(func, reg)));
            }
            if let Some(reg) = step.written().filter(|&reg| !self.may_write(reg)) {
                return undeclared(&format!("writes {}", register_name(func, reg)));
            }
            written.extend(step.written());
            let (permissions, what) = match step {
                Step::Load { .. } => (Props::LOADS | Props::SIDE_EFFECTS | Props::REMATERIALIZABLE, "loads"),
                Step::Store { .. } => (Props::STORES | Props::SIDE_EFFECTS, "stores"),
                Step::Call => (Props::NEEDS_FRAME, "calls"),
                _ => continue,
            };
            if !func.is(inst, permissions) {
                return undeclared(what);
            }
        }
        // A callee writes the results of its call, and an early result may be only a temporary.
        let is_missed = |result: &Operand| match *result {
            Operand::Reg(_, Constraint::Early) => false,
            Operand::Reg(reg, _) => !written.iter().any(|written| written.reg() == reg),
            _ => false,
        };
        let writes_results = func.opcode(inst).is_target() && !steps.contains(&Step::Call);
        if writes_results && func.operands(inst)[..func.def_count(inst)].iter().any(is_missed) {
            return Err("does not write its result".into());
        }
        Ok(())
    }

    fn may_read(&self, reg: PhysReg) -> bool {
        let (func, inst) = (self.func, self.inst);
        if reg == PhysReg::FLAGS {
            return func.is(inst, Props::READS_FLAGS);
        }
        func.uses(inst).any(|used| used == reg.reg())
            || self.desc.implicit_uses.contains(&reg)
            || !self.file.allocatable.contains(reg) && named_slot(func, inst).is_some()
    }

    fn may_write(&self, reg: PhysReg) -> bool {
        let (func, inst) = (self.func, self.inst);
        if reg == PhysReg::FLAGS {
            // A constant may be made in a shorter way where the flags are dead. Their demands tell whether they are.
            return func.is(inst, Props::WRITES_FLAGS | Props::REMATERIALIZABLE);
        }
        func.defs(inst).any(|result| result == reg.reg())
            || self.desc.implicit_defs.contains(&reg)
            || (func.clobbers(inst) | self.contract.scratch).contains(reg)
            || func.is(inst, Props::CALL) && self.contract.link_register == Some(reg)
    }
}
