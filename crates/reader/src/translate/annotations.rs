//! Metadata on instructions: hints and debug information. It comes after the instruction, in bitcode long after.

use gisel_mir::debug::{Kind, Loc, Location, Node};
use gisel_mir::op::*;
use gisel_mir::{Block, Flags, Inst, MemFlags, Operand};
use smallvec::SmallVec;

use super::Translator;
use crate::error::Result;
use crate::requests::{ATTACHMENTS, admit};

/// Real weights are scaled to add up to about this power of two, which tells them from guesses.
const WEIGHT_TOTAL_BITS: u32 = 20;
const MISSING_INSTRUCTION: &str = "metadata is attached to an instruction that does not exist";

/// The kinds of metadata that the back end reads.
#[derive(Clone, Copy)]
pub enum Attachment {
    Debug,
    Profile,
    InvariantLoad,
    NonTemporal,
    Unpredictable,
    TypeHash,
    Associated,
    Excluded,
    Absolute,
    AccessType,
    Assignment,
}

impl Attachment {
    /// Gives nothing for a hint.
    pub fn named(name: &str) -> Result<Option<Attachment>> {
        Ok(Some(match name {
            "dbg" => Attachment::Debug,
            "DIAssignID" => Attachment::Assignment,
            "prof" => Attachment::Profile,
            "invariant.load" => Attachment::InvariantLoad,
            "nontemporal" => Attachment::NonTemporal,
            "unpredictable" => Attachment::Unpredictable,
            "tbaa" => Attachment::AccessType,
            "func_sanitize" => Attachment::TypeHash,
            "associated" => Attachment::Associated,
            "exclude" => Attachment::Excluded,
            "absolute_symbol" => Attachment::Absolute,
            _ => return admit(&ATTACHMENTS, name, "").map(|()| None),
        }))
    }
}

impl Translator<'_> {
    /// The number of IR instructions read so far.
    pub fn instruction_count(&self) -> usize {
        self.scratch.starts.len() - 1
    }

    fn insts_of(&self, instruction: usize) -> Result<impl Iterator<Item = Inst> + use<>> {
        let Some(&[start, end, ..]) = self.scratch.starts.get(instruction..) else { bail!("{MISSING_INSTRUCTION}") };
        Ok((start..end).map(Inst))
    }

    pub fn attach(&mut self, instruction: usize, attachment: Attachment, node: Node) -> Result<()> {
        let insts = self.insts_of(instruction)?;
        let flag = match attachment {
            Attachment::Profile => {
                self.weigh(insts, node);
                return Ok(());
            }
            Attachment::Unpredictable => {
                for inst in insts {
                    if matches!(self.func.opcode(inst), G_SELECT | G_BRCOND | G_SWITCH) {
                        self.func.set_flags(inst, self.func.flags(inst) | Flags::UNPREDICTABLE);
                    }
                }
                return Ok(());
            }
            Attachment::AccessType if self.func.is_open => {
                // The parts of an aggregate lie at other offsets than the tag says.
                let mut accesses = insts.filter(|&inst| matches!(self.func.opcode(inst), G_LOAD | G_STORE));
                if let (Some(access), None) = (accesses.next(), accesses.next()) {
                    self.func.set_tag(access, node.id);
                }
                return Ok(());
            }
            Attachment::Assignment => {
                self.scratch.records.stores.push((node.id, instruction));
                return Ok(());
            }
            Attachment::InvariantLoad => MemFlags::INVARIANT,
            Attachment::NonTemporal => MemFlags::NON_TEMPORAL,
            Attachment::Debug => return self.locate(Location::from(node)),
            Attachment::TypeHash
            | Attachment::Associated
            | Attachment::Excluded
            | Attachment::Absolute
            | Attachment::AccessType => {
                return Ok(());
            }
        };
        for inst in insts {
            let opcode = self.func.opcode(inst);
            if (opcode == G_LOAD || opcode == G_STORE && flag == MemFlags::NON_TEMPORAL)
                && let Some(Operand::Mem(access)) = self.func.operands_mut(inst).last_mut()
            {
                access.flags |= flag;
            }
        }
        Ok(())
    }

    /// Gives a branch or switch its weights. IR lists them in the order of MIR's block operands.
    fn weigh(&mut self, insts: impl Iterator<Item = Inst>, node: Node) {
        if node.elements().next().is_none_or(|kind| kind.text() != b"branch_weights") {
            return;
        }
        let weights = node.elements().filter_map(Node::unsigned).map(|weight| weight.min(u64::MAX.into()));
        let total: u128 = weights.clone().sum();
        let mut edges = SmallVec::<[(Inst, usize, Block); 4]>::new();
        for inst in insts {
            if self.func.opcode(inst) == G_INVOKE {
                return;
            }
            let blocks = self.func.operands(inst).iter().enumerate();
            edges.extend(blocks.filter_map(|(index, operand)| Some((inst, index, operand.as_block()?))));
        }
        if total == 0 || edges.len() < 2 || edges.len() != weights.clone().count() {
            return;
        }
        for ((inst, index, block), weight) in edges.into_iter().zip(weights) {
            let scaled = ((weight << WEIGHT_TOTAL_BITS) / total) as u32;
            self.func.operands_mut(inst)[index] = Operand::Block(block, scaled.max(1));
        }
    }

    pub fn attach_to_function(&mut self, attachment: Attachment, node: Node) -> Result<()> {
        match attachment {
            Attachment::Debug if node.kind() == Kind::Subprogram => self.func.debug.subprogram = node.id,
            Attachment::TypeHash => {
                let mut words = node.elements().map(|word| Some(word.unsigned()? as u32));
                let (Some(Some(signature)), Some(Some(hash))) = (words.next(), words.next()) else {
                    bail!("unsupported: `!func_sanitize` that is not two numbers")
                };
                self.func.type_hash = Some(u64::from(hash) << 32 | u64::from(signature));
            }
            Attachment::Associated | Attachment::Excluded => {
                bail!("unsupported: `!associated` or `!exclude` on a function")
            }
            _ => {}
        }
        Ok(())
    }

    /// Places the last instruction in the source.
    #[inline(always)]
    pub fn locate(&mut self, location: Location) -> Result<()> {
        let [.., start, end] = self.scratch.starts[..] else { bail!("{MISSING_INSTRUCTION}") };
        let locations = &mut self.func.debug.locations;
        if start < end && locations.last() != Some(&location) {
            locations.push(location);
        }
        let loc = Loc::new(locations.len());
        (start..end).for_each(|inst| self.func.set_loc(Inst(inst), loc));
        self.scratch.records.locate(location.inlined_at);
        Ok(())
    }
}
