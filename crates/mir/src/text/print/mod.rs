//! Writes a function's blocks. Interned values have no instruction, so each gets one at the top of the entry block.

mod header;
mod operand;

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::carried::{Carried, HOLE};
use super::{Types, float, spelling};
use crate::op::*;
use crate::{
    Align, Anchor, Block, Builder, Constant, Constraint, Function, Inst, MemFlags, Module, Operand, Position, Props,
    Reg, Type, sign_extend,
};

pub(super) fn document(func: &Function, module: &Module, carried: &Carried, types: Types) -> String {
    let func = as_read_back(func);
    let printer = Printer::renumbering(&func, module, carried, types);
    format!("---\n{}body:             |\n{}...\n", printer.header(), printer.body("  "))
}

pub(super) fn body(func: &Function, module: &Module, types: Types) -> String {
    Printer::renumbering(&as_read_back(func), module, &Carried::default(), types).body("")
}

fn all_insts(func: &Function) -> impl Iterator<Item = Inst> {
    func.blocks().flat_map(|block| func.insts(block))
}

/// Whether the function needs more than LLVM's syntax.
fn uses_extensions(func: &Function) -> bool {
    let is_extended = |operand: &Operand| match *operand {
        Operand::Reg(reg, constraint) => {
            let anchor = func.address_of(reg).map(|(anchor, _)| anchor);
            let is_own_anchor = anchor.is_some_and(|anchor| !matches!(anchor, Anchor::Symbol(_) | Anchor::Slot(_)));
            reg.is_physical() || constraint != Constraint::Any || is_own_anchor
        }
        _ => false,
    };
    func.strict_floats
        || func.no_implicit_float
        || all_insts(func).any(|inst| {
            let opcode = func.opcode(inst);
            spelling::is_extension(opcode)
                || matches!(opcode, G_BRINDIRECT | G_BRJT)
                || func.operands(inst).iter().any(is_extended)
        })
}

/// Gives `func` the form in which its text would be read: vectors of constants are constants, and for LLVM, which
/// has no offsets from slots, those are additions.
fn as_read_back(func: &Function) -> Cow<'_, Function> {
    let mut result = Cow::Borrowed(func);
    let is_for_llvm = !uses_extensions(func);
    let (mut expanded, mut start) = (FxHashSet::default(), None);
    for inst in all_insts(func) {
        if func.opcode(inst) == G_BUILD_VECTOR && func.uses(inst).all(|lane| func.is_constant(lane)) {
            let result = result.to_mut();
            if let Some(vector) = result.const_vector(&func.uses(inst).collect::<Vec<_>>()) {
                result.replace_uses(func.reg(inst, 0), vector);
                start = start.filter(|&at| at != Position::Before(inst));
                result.erase(inst);
            }
        }
        for address in func.uses(inst).filter(|_| is_for_llvm) {
            let Some((slot @ Anchor::Slot(_), offset)) = func.address_of(address) else { continue };
            if offset != 0 && expanded.insert(address) {
                let result = result.to_mut();
                let base = result.intern(func.ty(address), Constant::Address(slot, 0));
                let offset = result.const_int(Type::I64, offset.into());
                let at = *start.get_or_insert(result.start_of(func.entry()));
                let sum = Builder::new(result, at).ptr_add(base, offset);
                result.replace_uses(address, sum);
            }
        }
    }
    result
}

/// An interned value, in the type that the text gives it.
type ConstantKey = (Type, Constant);

pub(super) struct Printer<'a> {
    func: &'a Function,
    module: &'a Module,
    carried: &'a Carried,
    types: Types,
    is_extended: bool,
    /// Each is empty if the numbers in memory are shown.
    reg_numbers: Vec<u32>,
    block_numbers: Vec<u32>,
    slot_numbers: Vec<u32>,
    /// In order of first use, with lanes before their vector.
    constants: Vec<ConstantKey>,
    constant_numbers: FxHashMap<ConstantKey, u32>,
    floats: FxHashSet<ConstantKey>,
}

impl<'a> Printer<'a> {
    /// For single instructions: constants are spelt out where they are used.
    pub(super) fn inline(func: &'a Function, module: &'a Module, carried: &'a Carried) -> Self {
        Printer {
            func,
            module,
            carried,
            types: Types::Exact,
            is_extended: true,
            reg_numbers: Vec::new(),
            block_numbers: Vec::new(),
            slot_numbers: Vec::new(),
            constants: Vec::new(),
            constant_numbers: FxHashMap::default(),
            floats: FxHashSet::default(),
        }
    }

    pub(super) fn as_stored(func: &'a Function, module: &'a Module, carried: &'a Carried) -> Self {
        Self::inline(func, module, carried).with_constants(false)
    }

    fn renumbering(func: &'a Function, module: &'a Module, carried: &'a Carried, types: Types) -> Self {
        let mut printer = Printer { types, is_extended: uses_extensions(func), ..Self::inline(func, module, carried) }
            .with_constants(true);
        printer.reg_numbers = vec![u32::MAX; func.reg_count()];
        let mut next = printer.constants.len() as u32;
        let defined = all_insts(func).flat_map(|inst| func.defs(inst));
        for reg in defined.chain(all_insts(func).flat_map(|inst| func.uses(inst))) {
            if !reg.is_physical() && !func.is_constant(reg) && printer.reg_numbers[reg.index()] == u32::MAX {
                printer.reg_numbers[reg.index()] = next;
                next += 1;
            }
        }
        printer.block_numbers = vec![u32::MAX; func.block_count()];
        func.blocks().zip(0..).for_each(|(block, number)| printer.block_numbers[block.index()] = number);
        printer.number_slots();
        printer
    }

    fn with_constants(mut self, renumbers: bool) -> Self {
        let func = self.func;
        for inst in all_insts(func) {
            for key in func.uses(inst).filter_map(|reg| Some((func.ty(reg), func.constant(reg)?))) {
                self.add_constant(key, func.is(inst, Props::FLOAT_USES));
            }
        }
        if !renumbers {
            // A splat's lane may have no register, so it keeps a number that no register has.
            self.constant_numbers.values_mut().for_each(|number| *number += func.reg_count() as u32);
            for reg in (0..func.reg_count()).map(Reg::new) {
                self.constant_numbers.extend(func.constant(reg).map(|constant| ((func.ty(reg), constant), reg.0)));
            }
        }
        self
    }

    fn add_constant(&mut self, (ty, constant): ConstantKey, is_float: bool) {
        let key = (self.written_type(ty), constant);
        let is_new = !self.constant_numbers.contains_key(&key);
        let is_newly_float = (is_float && !self.is_extended || ty.is_float()) && self.floats.insert(key);
        if is_new || is_newly_float {
            self.lanes((ty, constant)).into_iter().for_each(|lane| self.add_constant(lane, is_float));
        }
        if is_new {
            self.constant_numbers.insert(key, self.constants.len() as u32);
            self.constants.push(key);
        }
    }

    /// The operands of the `G_BUILD_VECTOR` that makes a constant, if one does.
    fn lanes(&self, (ty, constant): ConstantKey) -> Vec<ConstantKey> {
        match constant {
            Constant::Lanes(list) => self
                .func
                .lanes(list)
                .iter()
                .filter_map(|&lane| Some((ty.element(), self.func.constant(lane)?)))
                .collect(),
            Constant::Bits(_) if ty.is_vector() => vec![(ty.element(), constant); ty.lanes() as usize],
            _ => Vec::new(),
        }
    }

    fn constant_number(&self, (ty, constant): ConstantKey) -> u32 {
        self.constant_numbers[&(self.written_type(ty), constant)]
    }

    fn constant_definition(&self, key @ (ty, constant): ConstantKey) -> String {
        let lanes = self.lanes(key).into_iter().map(|lane| format!("%{}", self.constant_number(lane)));
        let value = match constant {
            Constant::Undef => "G_IMPLICIT_DEF".into(),
            Constant::Bits(bits) if !ty.is_vector() => {
                let is_float = self.floats.contains(&key) || self.carried.floats.contains(&(ty, bits));
                match ty.float_format().filter(|_| is_float) {
                    Some(format) => format!("G_FCONSTANT {}", float::print(format, bits)),
                    None if ty.bits() == 1 => format!("G_CONSTANT i1 {}", bits == 1),
                    None => format!("G_CONSTANT i{} {}", ty.bits(), sign_extend(bits, ty.bits())),
                }
            }
            Constant::Bits(_) | Constant::Lanes(_) => format!("G_BUILD_VECTOR {}", list(lanes)),
            Constant::Address(anchor, offset) => {
                let opcode = match anchor {
                    Anchor::Symbol(_) | Anchor::External(_) => "G_GLOBAL_VALUE",
                    Anchor::Slot(_) => "G_FRAME_INDEX",
                    Anchor::Label(_) => "G_BLOCK_ADDR",
                    Anchor::Pool(_) => "G_CONSTANT_POOL",
                    Anchor::JumpTable(_) => "G_JUMP_TABLE",
                };
                format!("{opcode} {}", self.address(anchor, offset))
            }
        };
        format!("%{}:_({}) = {value}", self.constant_number(key), self.type_name(ty))
    }

    pub(super) fn body(&self, indent: &str) -> String {
        let func = self.func;
        let mut text = String::new();
        for block in func.blocks() {
            let is_entry = block == func.entry();
            text += &format!("{}{indent}{}:\n", if is_entry { "" } else { "\n" }, self.block_title(block));
            let live_ins = self.carried.blocks.get(&block).into_iter().flat_map(|carried| &carried.live_ins);
            let constants = self.constants.iter().filter(|_| is_entry).map(|&key| self.constant_definition(key));
            let lines = (self.successors(block).into_iter())
                .chain(live_ins.map(|registers| format!("liveins: {registers}")))
                .chain(constants)
                .chain(func.insts(block).map(|inst| self.inst(inst)));
            for line in lines.filter(|line| !line.is_empty()) {
                text += &format!("{indent}  {line}\n");
            }
        }
        text
    }

    fn block_title(&self, block: Block) -> String {
        let info = self.func.info(block);
        let carried = self.carried.blocks.get(&block).cloned().unwrap_or_default();
        let mut attributes = carried.attributes;
        attributes.extend(info.is_landing_pad.then(|| "landing-pad".into()));
        attributes.extend((info.align != Align::ONE).then(|| format!("align {}", info.align.bytes())));
        attributes.extend(spelling::word_for(&spelling::FRAME_STATES, info.frame).map(String::from));
        attributes.extend(info.label.map(|label| format!("label {label}")));
        let title = format!("bb.{}{}", self.block_number(block), carried.name);
        if attributes.is_empty() { title } else { format!("{title} ({})", attributes.join(", ")) }
    }

    /// Left out where a reader would guess right without it.
    fn successors(&self, block: Block) -> Option<String> {
        let func = self.func;
        let (mut order, mut weights) = (Vec::new(), FxHashMap::<Block, u32>::default());
        for (to, weight) in func.edges(block) {
            order.extend((!weights.contains_key(&to)).then_some(to));
            let total = weights.entry(to).or_default();
            *total = total.saturating_add(weight);
        }
        let is_weighted = weights.values().any(|&weight| weight != 0);
        let has_opaque_end = func.insts_backward(block).any(|inst| func.opcode(inst) == OPAQUE_TERMINATOR);
        if !is_weighted && (!has_opaque_end || order.is_empty() && func.next_block(block).is_none()) {
            return None;
        }
        let weight = |to| if is_weighted { format!("({:#010x})", weights[&to]) } else { String::new() };
        let targets = order.into_iter().map(|to| format!("%bb.{}{}", self.block_number(to), weight(to)));
        Some(format!("successors: {}", list(targets)).trim_end().into())
    }

    pub(super) fn inst(&self, inst: Inst) -> String {
        let func = self.func;
        let (opcode, operands) = (func.opcode(inst), func.operands(inst));
        if let Some(&Operand::Name(template)) = operands.last().filter(|_| spelling::is_opaque(opcode)) {
            let text = self.fill(func.name(template), operands);
            return if self.is_extended && !text.is_empty() { format!("opaque {text}") } else { text };
        }
        let def_count = func.def_count(inst);
        let access_count = operands.iter().rev().take_while(|operand| matches!(operand, Operand::Mem(_))).count();
        let first_access = (operands.len() - access_count).max(def_count);
        let mut words = Vec::new();
        if def_count > 0 {
            words.extend([list((0..def_count).map(|index| self.operand(inst, index))), "=".into()]);
        }
        words.extend(func.flags(inst).iter_names().map(|(name, _)| name.to_lowercase()));
        let is_untyped = |reg| self.carried.regs.get(&reg).is_some_and(|suffix| !suffix.contains('('));
        let is_selected_phi = opcode == G_PHI && func.defs(inst).any(is_untyped);
        words.push(if is_selected_phi { "PHI" } else { func.desc(opcode).name }.into());
        if let (G_FENCE, Some(access)) = (opcode, func.mem(inst)) {
            let is_system_wide = !access.flags.contains(MemFlags::SINGLE_THREAD);
            words.push(format!(
                "{}, {}",
                spelling::FENCE_ORDERINGS[access.ordering as usize],
                u8::from(is_system_wide)
            ));
            return words.join(" ");
        }
        let tail = spelling::has_tail_immediate(opcode).then(|| "0".into());
        words.push(list((def_count..first_access).map(|index| self.operand(inst, index)).chain(tail)));
        if access_count > 0 {
            // LLVM lists the destination of a copy first.
            words.extend([
                "::".into(),
                list((first_access..operands.len()).rev().map(|index| self.operand(inst, index))),
            ]);
        }
        words.retain(|word| !word.is_empty());
        words.join(" ")
    }

    fn fill(&self, template: &str, operands: &[Operand]) -> String {
        let fill_hole = |index: &str| match index.parse().ok().and_then(|index: usize| operands.get(index)) {
            Some(&Operand::Reg(reg, _)) => self.reg(reg),
            Some(&Operand::Block(block, _)) => format!("%bb.{}", self.block_number(block)),
            _ => String::new(),
        };
        let pieces = template.split(HOLE).enumerate();
        pieces.map(|(index, piece)| if index % 2 == 0 { piece.into() } else { fill_hole(piece) }).collect()
    }
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}
