//! Writes types and operands.

use super::{Printer, list};
use crate::op::*;
use crate::text::carried::HOLE;
use crate::text::{Types, float, spelling};
use crate::{
    Anchor, Block, CallData, Clause, Constant, Constraint, Convention, InlineAsmData, Inst, MemAccess, MemFlags, Name,
    Operand, Ordering, Param, PhysReg, Props, Reg, RegSet, Signature, SlotKind, Symbol, Traits, Type, sign_extend,
};

impl Printer<'_> {
    /// The type that a reader of the text will find.
    pub(super) fn written_type(&self, ty: Type) -> Type {
        let keeps_floats = self.is_extended || self.types == Types::Exact || ty.element() == Type::BF16;
        if ty.is_float() && !keeps_floats { ty.as_int() } else { ty }
    }

    pub(super) fn type_name(&self, ty: Type) -> String {
        let name = self.written_type(ty).to_string();
        if self.types == Types::Exact { name } else { name.replace('i', "s") }
    }

    pub(super) fn block_number(&self, block: Block) -> u32 {
        self.block_numbers.get(block.index()).copied().unwrap_or(block.0)
    }

    pub(in crate::text) fn reg(&self, reg: Reg) -> String {
        match (reg.physical(), self.func.constant(reg)) {
            (Some(physical), _) => self.physical(physical),
            (_, Some(Constant::Address(anchor, offset))) if self.constants.is_empty() => self.address(anchor, offset),
            (_, Some(_)) if self.constants.is_empty() => format!("{} {}", self.func.ty(reg), self.literal(reg)),
            (_, Some(constant)) => format!("%{}", self.constant_number((self.func.ty(reg), constant))),
            _ => format!("%{}", self.reg_numbers.get(reg.index()).unwrap_or(&reg.0)),
        }
    }

    /// A constant that is no address, without its type. A splat shows one lane.
    fn literal(&self, reg: Reg) -> String {
        let ty = self.func.ty(reg);
        match (self.func.constant(reg), ty.float_format().filter(|_| ty.is_float())) {
            (Some(Constant::Bits(bits)), Some(format)) => float::literal(format, bits),
            (Some(Constant::Bits(bits)), None) if ty.lane_bits() == 1 => (bits == 1).to_string(),
            (Some(Constant::Bits(bits)), None) => sign_extend(bits, ty.lane_bits()).to_string(),
            (Some(Constant::Lanes(lanes)), _) => {
                format!("<{}>", list(self.func.lanes(lanes).iter().map(|&lane| self.literal(lane))))
            }
            _ => "undef".into(),
        }
    }

    fn physical(&self, reg: PhysReg) -> String {
        match self.func.isa.register_names.get(reg.index()) {
            _ if reg.reg() == Reg::NONE => "$noreg".into(),
            Some(name) if !name.is_empty() => format!("${}", name.to_lowercase()),
            _ => format!("$physreg{}", reg.0),
        }
    }

    pub(super) fn reg_set(&self, set: RegSet) -> String {
        list(set.iter().map(|reg| self.physical(reg)))
    }

    pub(super) fn symbol(&self, symbol: Symbol) -> String {
        match self.module.symbols.get(symbol.index()) {
            Some(data) => format!("@{}", spelling::name(&data.name)),
            None => format!("{}{}", spelling::NUMBERED_SYMBOL, symbol.0),
        }
    }

    pub(super) fn address(&self, anchor: Anchor, offset: i32) -> String {
        let func = self.func;
        let base = match anchor {
            Anchor::Symbol(symbol) => self.symbol(symbol),
            Anchor::External(name) => format!("&{}", spelling::name(func.name(name).as_bytes())),
            Anchor::Slot(slot) => {
                let kind = func.slots.get(slot.index()).map(|slot| slot.kind);
                let area = if matches!(kind, Some(SlotKind::Incoming(_))) { "fixed-stack" } else { "stack" };
                format!("%{area}.{}", self.slot_numbers.get(slot.index()).unwrap_or(&slot.0))
            }
            Anchor::Label(label) => {
                let target = func.labels.get(label.index());
                let target = target.map(|label| format!("{}, {}", self.symbol(label.function), label.block));
                format!("label({})", target.unwrap_or_default())
            }
            Anchor::Pool(entry) => {
                format!("pool({})", spelling::hex(func.pool().get(entry.index()).map_or(&[], |entry| &entry.bytes)))
            }
            Anchor::JumpTable(table) => format!("%jump-table.{}", table.0),
        };
        match offset {
            0 => base,
            1.. => format!("{base} + {offset}"),
            _ => format!("{base} - {}", offset.unsigned_abs()),
        }
    }

    pub(super) fn operand(&self, inst: Inst, index: usize) -> String {
        let func = self.func;
        match func.operand(inst, index) {
            Operand::Reg(reg, constraint) => {
                let mut text = self.reg(reg);
                if index < func.def_count(inst) && !reg.is_physical() {
                    let plain = || format!(":_({})", self.type_name(func.ty(reg)));
                    text += &self.carried.regs.get(&reg).cloned().unwrap_or_else(plain);
                }
                let implied = func.desc(func.opcode(inst)).constraints.get(index).copied().unwrap_or(Constraint::Any);
                if constraint == implied { text } else { format!("{text}{{{}}}", self.constraint(constraint)) }
            }
            Operand::Imm(value) => value.to_string(),
            // Several cases may share a block, so the list of successors cannot hold their weights.
            Operand::Block(block, weight @ 1..) if func.opcode(inst) == G_SWITCH => {
                format!("%bb.{}({weight})", self.block_number(block))
            }
            Operand::Block(block, _) => format!("%bb.{}", self.block_number(block)),
            Operand::Address { modifier: 0, anchor, offset } => self.address(anchor, offset),
            Operand::Address { modifier, anchor, offset } => {
                format!("target-flags({modifier}) {}", self.address(anchor, offset))
            }
            Operand::IntPredicate(predicate) => format!("intpred({})", predicate.name()),
            Operand::FloatPredicate(predicate) => format!("floatpred({})", predicate.name()),
            Operand::Mem(access) => self.access(inst, index, access),
            Operand::Mask(mask) => {
                let lane = |&lane: &i32| if lane < 0 { "undef".into() } else { lane.to_string() };
                format!("shufflemask({})", list(func.mask(mask).iter().map(lane)))
            }
            Operand::Call(site) => {
                format!("call({})", func.calls.get(site.index()).map(|&call| self.call(call)).unwrap_or_default())
            }
            Operand::Asm(asm) => {
                format!("asm({})", func.inline_asms.get(asm.index()).map(|asm| self.asm(asm)).unwrap_or_default())
            }
            Operand::Name(name) => format!("intrinsic(@{})", spelling::name(func.name(name).as_bytes())),
            Operand::Clobbers(set) => format!("clobbers({})", self.reg_set(set.get())),
        }
    }

    fn constraint(&self, constraint: Constraint) -> String {
        match constraint {
            Constraint::Any => "any".into(),
            Constraint::Fixed(place) => self.physical(place),
            Constraint::Tied(index) => format!("tied {index}"),
            Constraint::Early => "early".into(),
            Constraint::FixedEarly(place) => format!("early {}", self.physical(place)),
        }
    }

    fn access(&self, inst: Inst, index: usize, access: MemAccess) -> String {
        let func = self.func;
        let opcode = func.opcode(inst);
        let set_flags = spelling::MEM_FLAGS.iter().filter(|entry| access.flags.contains(entry.1));
        let mut words: Vec<&str> = set_flags.map(|entry| entry.0).collect();
        words.push(match (opcode, func.is(inst, Props::LOADS), func.is(inst, Props::STORES)) {
            (G_MEMCPY | G_MEMCPY_INLINE | G_MEMMOVE, ..) if index + 1 < func.operands(inst).len() => "load",
            (G_MEMCPY | G_MEMCPY_INLINE | G_MEMMOVE, ..) | (_, false, true) => "store",
            (_, true, true) => "load store",
            _ => "load",
        });
        words.extend(access.flags.contains(MemFlags::SINGLE_THREAD).then_some("syncscope(\"singlethread\")"));
        let orderings = [access.ordering, access.failure_ordering].into_iter();
        words.extend(orderings.take_while(|&ordering| ordering != Ordering::NotAtomic).map(Ordering::name));

        let carries_value = func.is(inst, Props::GENERIC)
            && func.is(inst, Props::LOADS | Props::STORES)
            && !opcode.is(Traits::WRITES_BLOCK);
        let value = func.operands(inst).get(usize::from(opcode == G_INDEXED_STORE)).and_then(Operand::as_reg);
        let size = match value.filter(|_| carries_value).map(|reg| func.ty(reg)) {
            _ if access.bits == 0 => "unknown-size".into(),
            Some(ty) if ty.bits() == access.bits => format!("({})", self.type_name(ty)),
            Some(ty) if ty.is_vector() && access.bits.is_multiple_of(ty.lanes()) => {
                format!("({})", self.type_name(ty.with_int_lanes(access.bits / ty.lanes())))
            }
            _ => format!("({})", self.type_name(Type::int(access.bits))),
        };
        let is_natural = access.align.bytes() == access.bytes().into();
        let align = if is_natural { String::new() } else { format!(", align {}", access.align.bytes()) };
        let note = access.note.checked_sub(1).map_or("", |name| func.name(Name(name)));
        let (place, remarks) = note.split_once(HOLE).unwrap_or_default();
        format!("({} {size}{place}{align}{remarks})", words.join(" "))
    }

    pub(super) fn signature(&self, signature: Signature) -> Vec<String> {
        let mut items = Vec::new();
        items.extend(spelling::word_for(&spelling::CONVENTIONS, signature.convention).map(String::from));
        if let Convention::Other(number) = signature.convention {
            items.push(format!("cc {number}"));
        }
        items.extend(signature.is_variadic.then(|| "variadic".into()));
        for (name, params) in [("params", signature.params), ("results", signature.results)] {
            if params.len > 0 {
                let params = (0..params.len as usize).map(|index| param(self.func.param(params, index)));
                items.push(format!("{name}({})", list(params)));
            }
        }
        items
    }

    fn call(&self, mut call: CallData) -> String {
        let mut items = self.signature(call.signature);
        items.extend(spelling::word_for(&spelling::TAIL_CALLS, call.tail).map(String::from));
        items.extend(spelling::call_flags(&mut call).iter().filter(|entry| *entry.1).map(|entry| entry.0.into()));
        items.extend((call.popped_bytes != 0).then(|| format!("pops {}", call.popped_bytes)));
        if let Some(pad) = call.landing_pad.and_then(|pad| self.func.landing_pads.get(pad.index())) {
            let clauses = pad.clauses.iter().map(|clause| match clause {
                Clause::Catch(id) => format!("catch {id}"),
                Clause::Filter(ids) => format!("filter({})", list(ids.iter().map(u32::to_string))),
            });
            items
                .push(format!("unwind({})", list(pad.is_cleanup.then(|| "cleanup".into()).into_iter().chain(clauses))));
        }
        list(items)
    }

    fn asm(&self, asm: &InlineAsmData) -> String {
        let mut items = vec![spelling::quoted(asm.template.as_bytes()), spelling::quoted(asm.constraints.as_bytes())];
        items.extend(asm.intel_syntax.then(|| "inteldialect".into()));
        items.extend(asm.aligns_stack.then(|| "alignstack".into()));
        if !asm.element_types.is_empty() {
            let types = asm.element_types.iter().map(|ty| self.type_name(ty.unwrap_or(Type::NONE)));
            items.push(format!("elements({})", list(types)));
        }
        list(items)
    }
}

fn param(param: Param) -> String {
    let set_flags = spelling::PARAM_FLAGS.iter().filter(|entry| param.flags.contains(entry.1));
    let mut words: Vec<String> = set_flags.map(|entry| entry.0.into()).collect();
    words.extend((param.size != 0).then(|| format!("size {}", param.size)));
    words.extend((param.offset != 0).then(|| format!("offset {}", param.offset)));
    words.extend(param.stack_align.map(|align| format!("align {}", align.bytes())));
    if words.is_empty() { "_".into() } else { words.join(" ") }
}
