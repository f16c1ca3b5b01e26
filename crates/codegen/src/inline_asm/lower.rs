//! Turns `G_INLINE_ASM` into `INLINE_ASM`: chooses a place for each operand, and moves the values there and back.

use gisel_mir::op::*;
use gisel_mir::sort::sort_by_key;
use gisel_mir::{
    Align, Anchor, Bank, Builder, Constraint, Function, InlineAsm, InlineAsmData, Inst, MemAccess, Operand, PhysReg,
    Reg, RegSet, Type, Unsupported, operands,
};

use super::binding::Binding;
use super::constraints::{self, Code, Entry, Role};
use super::{Constraints, IntegerConstant, Meaning, refusal};
use crate::Context;
use gisel_legalize::Custom;

/// Keeps the index of every operand within what [`Constraint::Tied`] holds.
const MOST_OPERANDS: usize = 60;

/// An output or an input.
struct Port<'a> {
    entry: &'a Entry<'a>,
    /// The result or argument. If the entry is indirect, that is an address.
    reg: Reg,
    /// The type of the value. One in memory may have none.
    ty: Option<Type>,
    /// For an output, the input that is tied to it.
    partner: Option<usize>,
    /// `None` for a tied input, and for an unused result in a register that the target does not have.
    meaning: Option<Meaning>,
    binding: Binding,
    /// The indices of its register operands, and the registers that they are fixed in.
    registers: Vec<(usize, Option<PhysReg>)>,
    /// Where it is, if in memory.
    address: Option<Reg>,
}

struct Lowering<'a, 'b, 'f> {
    b: &'b mut Builder<'f>,
    target: &'b dyn Constraints,
    ports: Vec<Port<'a>>,
    operands: Vec<Operand>,
    clobbers: RegSet,
    /// The registers that some operand is fixed in.
    named: RegSet,
}

/// Builds the replacement of a `G_INLINE_ASM`.
pub fn lower(target: &dyn Constraints, b: &mut Builder, inst: Inst) -> Result<Custom, Unsupported> {
    let Some(&Operand::Asm(id)) = b.func.operands(inst).last() else { return Err(refusal("it has no text".into())) };
    let asm = b.func.inline_asms[id.index()].clone();
    let entries = constraints::parse(&asm.constraints).map_err(refusal)?;
    let (ports, exit) = ports(b.func, inst, &asm, &entries).map_err(refusal)?;
    // The text may push and call.
    b.func.frame.has_calls |= asm.aligns_stack;
    let lowering = Lowering { b, target, ports, operands: Vec::new(), clobbers: RegSet::EMPTY, named: RegSet::EMPTY };
    lowering.run(&asm, &entries, exit).map_err(refusal)?;
    Ok(Custom::Replaced)
}

/// Lets memory operands name the symbols that are near the code, which saves a register for each.
pub fn address_symbols_directly(cx: Context, func: &mut Function) {
    for inst in (0..if func.inline_asms.is_empty() { 0 } else { func.inst_count() }).map(Inst::new) {
        if !func.is_erased(inst)
            && func.opcode(inst) == INLINE_ASM
            && let Some(&Operand::Asm(id)) = func.operands(inst).last()
        {
            for binding in Binding::list(&func.inline_asms[id.index()].constraints).unwrap_or_default() {
                if let Binding::Memory(index) = binding
                    && let Some(base) = func.operands(inst).get(index).and_then(|operand| operand.as_reg())
                    && let Some((anchor @ Anchor::Symbol(symbol), offset)) = func.address_of(base)
                    && cx.is_near(symbol)
                {
                    func.set_operand(inst, index, Operand::address(anchor, offset));
                }
            }
        }
    }
}

/// Pairs constraints with results and arguments. `asm goto` has one more result, for the label that it took.
fn ports<'a>(
    func: &Function,
    inst: Inst,
    asm: &InlineAsmData,
    entries: &'a [Entry<'a>],
) -> Result<(Vec<Port<'a>>, Option<Reg>), String> {
    let mismatch = || format!("its operands do not fit the constraints \"{}\"", asm.constraints);
    let (mut results, mut arguments) = (func.defs(inst), func.uses(inst).enumerate());
    let mut ports: Vec<Port> = Vec::new();
    for entry in entries.iter().filter(|entry| matches!(entry.role, Role::Output | Role::Input)) {
        let (reg, ty) = if entry.role == Role::Output && !entry.is_indirect {
            results.next().map(|reg| (reg, Some(func.ty(reg)))).ok_or_else(mismatch)?
        } else {
            let (index, reg) = arguments.next().ok_or_else(mismatch)?;
            (reg, if entry.is_indirect { asm.element_types.get(index).copied().flatten() } else { Some(func.ty(reg)) })
        };
        if let Some(tie) = entry.tie {
            let index = ports.len();
            let output = ports.get_mut(tie).filter(|port| port.entry.role == Role::Output && port.partner.is_none());
            output.filter(|_| entry.role == Role::Input).ok_or_else(mismatch)?.partner = Some(index);
        }
        if entry.is_indirect && !func.ty(reg).is_pointer() {
            return Err(mismatch());
        }
        let (binding, registers) = (Binding::Hidden, Vec::new());
        ports.push(Port { entry, reg, ty, partner: None, meaning: None, binding, registers, address: None });
    }
    let jumps = entries.iter().any(|entry| entry.role == Role::Label);
    let exit =
        jumps.then(|| results.next().filter(|&reg| func.ty(reg) == Type::I32).ok_or_else(mismatch)).transpose()?;
    if results.next().is_some() || arguments.next().is_some() {
        return Err(mismatch());
    }
    if ports.len() > MOST_OPERANDS {
        return Err(format!("it has more than {MOST_OPERANDS} operands"));
    }
    Ok((ports, exit))
}

impl Lowering<'_, '_, '_> {
    fn run(mut self, asm: &InlineAsmData, entries: &[Entry], exit: Option<Reg>) -> Result<(), String> {
        let clobbered = entries.iter().filter(|entry| entry.role == Role::Clobber);
        let clobbered: Vec<_> = clobbered.flat_map(|entry| entry.meanings(self.target, None, Bank::General)).collect();
        for meaning in &clobbered {
            match *meaning {
                Meaning::OneOf(regs) if self.has_registers(regs) => self.clobbers |= regs,
                Meaning::Clobber(reg) => self.clobbers.insert(reg),
                _ => {}
            }
        }
        self.choose_places()?;
        self.add_results()?;
        let exit = exit.map(|exit| {
            self.operands.push(exit.into());
            self.operands.len() - 1
        });
        let def_count = self.operands.len();
        self.add_inputs()?;
        let pushed = self.push_inputs()?;

        let mut labels = 0;
        let mut ports = self.ports.iter();
        let bindings = entries.iter().filter_map(|entry| match entry.role {
            Role::Output | Role::Input => ports.next().map(|port| port.binding),
            Role::Label => {
                labels += 1;
                Some(Binding::Label(labels))
            }
            Role::Clobber => None,
        });
        let bindings: Vec<_> = bindings.chain(exit.map(Binding::Exit)).map(|binding| binding.to_string()).collect();
        let lowered = InlineAsmData { constraints: bindings.join(","), element_types: Vec::new(), ..asm.clone() };
        let id = InlineAsm::new(self.b.func.inline_asms.len());
        self.b.func.inline_asms.push(lowered);
        self.operands.extend([Operand::clobbers(self.clobbers - self.named), Operand::Asm(id)]);
        self.b.func.insert_operands(self.b.at, INLINE_ASM, def_count, &self.operands);

        let is_consumed = |&depth: &u8| clobbered.contains(&Meaning::Stack(Some(depth)));
        self.take_results(pushed.iter().filter(|depth| !is_consumed(depth)).count())
    }

    /// A constant is best, then a register, as long as some are left, and then memory.
    fn choose_places(&mut self) -> Result<(), String> {
        let mut spare = self.target.general_register_count() as i64;
        spare -= i64::from(self.clobbers.iter().filter(|reg| reg.bank() == Bank::General).count() as u32);
        let options: Vec<_> = self.ports.iter().map(|port| self.options(port)).collect();
        let is_general = |meaning: &Meaning| bank_of(*meaning) == Some(Bank::General);
        spare -= options.iter().filter(|options| !options.is_empty() && options.iter().all(is_general)).count() as i64;
        for (port, options) in self.ports.iter_mut().zip(options).filter(|(port, _)| port.entry.tie.is_none()) {
            let rank = |meaning: &Meaning| match meaning {
                Meaning::Immediate(_) => 0,
                Meaning::Symbol if port.entry.takes_anything() => 0,
                Meaning::Memory | Meaning::Address => 3,
                Meaning::Symbol => 5,
                _ if is_general(meaning) && spare <= 0 => 4,
                _ if bank_of(*meaning) == port.ty.map(Type::bank) => 1,
                _ => 2,
            };
            port.meaning = options.iter().copied().min_by_key(rank);
            match port.meaning {
                Some(Meaning::OneOf(regs)) if regs.len() == 1 => self.named |= regs,
                Some(Meaning::Pair(low, high)) => self.named |= RegSet::of(&[low, high]),
                Some(meaning) => spare -= i64::from(is_general(&meaning) && !options.iter().all(is_general)),
                None if is_unused_register(self.b.func, port) => {}
                None => {
                    let ty = port.ty.map_or("an aggregate".into(), |ty| format!("this {ty} operand"));
                    return Err(format!("the constraint '{}' is unknown, or {ty} does not fit it", port.entry.text));
                }
            }
        }
        Ok(())
    }

    fn options(&self, port: &Port) -> Vec<Meaning> {
        let is_value = port.entry.role == Role::Input && !port.entry.is_indirect;
        let source = uncast(self.b.func, port.reg);
        let constant = integer_constant(self.b.func, source).filter(|_| is_value);
        let mut options = port.entry.meanings(self.target, constant, port.ty.map_or(Bank::General, Type::bank));
        let partner_type = port.partner.and_then(|partner| self.ports[partner].ty);
        options.retain(|&meaning| match (meaning, port.ty) {
            (Meaning::Memory, _) => true,
            (_, None) | (Meaning::Clobber(_), _) => false,
            (Meaning::OneOf(regs), _) if !self.has_registers(regs) => false,
            (Meaning::Symbol, _) => is_value && symbol_operand(self.b.func, source).is_some(),
            (Meaning::Address | Meaning::StackPointer(_), Some(ty)) => ty.bits() == 64 && !port.entry.is_indirect,
            (Meaning::Flag(_), Some(ty)) => port.entry.role == Role::Output && ty.is_int() && !ty.is_vector(),
            (Meaning::Stack(_), Some(ty)) => matches!(ty, Type::F32 | Type::F64 | Type::F80),
            (_, Some(ty)) => bank_of(meaning)
                .is_none_or(|bank| [ty].into_iter().chain(partner_type).all(|ty| self.carrier(bank, ty).is_some())),
        });
        options
    }

    fn has_registers(&self, regs: RegSet) -> bool {
        regs.iter().all(|reg| self.target.has_register(self.b.func.features, reg))
    }

    /// The type of the registers of `bank` that hold a value of `ty`, and how many it takes.
    fn carrier(&self, bank: Bank, ty: Type) -> Option<(Type, usize)> {
        Some(match (bank, ty.bits()) {
            _ if ty == Type::F80 || ty.is_pointer() && ty.is_vector() => return None,
            (Bank::General, ..=32) => (Type::I32, 1),
            (Bank::General, ..=64) => (Type::I64, 1),
            (Bank::General, ..=128) => (Type::I64, 2),
            (Bank::Mask, ..=64) if self.has_registers(RegSet::single(PhysReg::new(bank, 1))) => (Type::MASK, 1),
            (Bank::Float, ..=32) => (Type::F32, 1),
            (Bank::Float, ..=64) => (Type::F64, 1),
            (Bank::Float, bits @ (128 | 256 | 512)) if bits <= self.target.widest_vector_bits(self.b.func.features) => {
                (Type::I64.with_lanes(bits / 64), 1)
            }
            _ => return None,
        })
    }

    /// The type and count of a port's registers, which are wide enough for its partner too.
    fn shape(&self, port: &Port) -> Option<(Type, usize)> {
        let bank = bank_of(port.meaning?)?;
        let types = port.ty.into_iter().chain(port.partner.and_then(|partner| self.ports[partner].ty));
        self.carrier(bank, types.max_by_key(|ty| ty.bits())?)
    }

    /// The allocator knows only banks and single registers, so a small class is settled here.
    fn fixed_register(&mut self, index: usize, part: usize) -> Result<Option<PhysReg>, String> {
        let port = &self.ports[index];
        let reg = match port.meaning {
            Some(Meaning::Pair(low, high)) => Some([low, high][part]),
            Some(Meaning::OneOf(regs)) if regs.len() == 1 => regs.first().filter(|_| part == 0),
            Some(Meaning::OneOf(regs)) => (regs - self.named - self.clobbers).first(),
            _ => return Ok(None),
        };
        let reg = reg.ok_or_else(|| format!("too few registers are left for the constraint '{}'", port.entry.text))?;
        self.named.insert(reg);
        Ok(Some(reg))
    }

    fn add_results(&mut self) -> Result<(), String> {
        let mut written = RegSet::EMPTY;
        for index in 0..self.ports.len() {
            let port = &self.ports[index];
            let Some((ty, count)) = self.shape(port).filter(|_| port.entry.role == Role::Output) else { continue };
            let is_early = port.entry.is_early;
            for part in 0..count {
                let fixed = self.fixed_register(index, part)?;
                let constraint = match fixed {
                    Some(reg) if written.contains(reg) => return Err("two outputs name one register".into()),
                    Some(reg) if is_early || self.clobbers.contains(reg) => Constraint::FixedEarly(reg),
                    Some(reg) => Constraint::Fixed(reg),
                    None if is_early => Constraint::Early,
                    None => Constraint::Any,
                };
                written |= fixed.map_or(RegSet::EMPTY, RegSet::single);
                self.ports[index].registers.push((self.operands.len(), fixed));
                self.operands.push(Operand::Reg(self.b.func.new_reg(ty), constraint));
            }
        }
        // No operand may be among the clobbers, so an input that is overwritten gets a result that nothing reads.
        for reg in ((self.clobbers & self.named) - written).iter() {
            let ty = match reg.bank() {
                Bank::General => Type::I64,
                Bank::Float => Type::F64,
                Bank::Mask => Type::MASK,
            };
            self.operands.push(Operand::Reg(self.b.func.new_reg(ty), Constraint::FixedEarly(reg)));
        }
        Ok(())
    }

    fn add_inputs(&mut self) -> Result<(), String> {
        let mut read = RegSet::EMPTY;
        for index in 0..self.ports.len() {
            let Port { entry, reg, ty, partner, meaning, .. } = self.ports[index];
            let Some(meaning) = meaning else { continue };
            let input = if entry.role == Role::Input { Some(index) } else { partner };
            let next = self.operands.len();
            let binding = match meaning {
                Meaning::Immediate(value) => {
                    self.operands.push(Operand::Imm(value));
                    Binding::Constant(next)
                }
                Meaning::Symbol => {
                    self.operands.extend(symbol_operand(self.b.func, uncast(self.b.func, reg)));
                    Binding::Constant(next)
                }
                Meaning::Memory | Meaning::Address => {
                    self.add_memory(index, input)?;
                    Binding::Memory(next)
                }
                Meaning::StackPointer(reg) => {
                    self.operands.push(reg.into());
                    Binding::Register { index: next, bits: 64 }
                }
                Meaning::Flag(_) | Meaning::Stack(_) | Meaning::Clobber(_) => continue,
                Meaning::Bank(_) | Meaning::OneOf(_) | Meaning::Pair(..) => {
                    if let Some(input) = input {
                        self.add_register_input(index, input, &mut read)?;
                    }
                    Binding::Register { index: self.ports[index].registers[0].0, bits: ty.map_or(64, Type::bits) }
                }
            };
            self.ports[index].binding = binding;
            if let Some(partner) = partner.map(|partner| &mut self.ports[partner]) {
                partner.binding = match binding {
                    Binding::Register { index, .. } => {
                        Binding::Register { index, bits: partner.ty.map_or(64, Type::bits) }
                    }
                    other => other,
                };
            }
        }
        Ok(())
    }

    /// Puts the value of the port `input` in the registers of the port `owner`, which may be the same.
    fn add_register_input(&mut self, owner: usize, input: usize, read: &mut RegSet) -> Result<(), String> {
        let (ty, count) = self.shape(&self.ports[owner]).ok_or("an aggregate cannot be in a register")?;
        let value = self.value_of(input)?;
        let whole = if count == 1 { ty } else { Type::I128 };
        let value = convert(self.b, value, if whole == Type::MASK { Type::I64 } else { whole });
        let parts = match count {
            1 if ty == Type::MASK => vec![self.target.to_mask(self.b, value)],
            1 => vec![value],
            _ => self.b.values(G_UNMERGE_VALUES, [ty; 2], operands![value]).into(),
        };
        for (part, value) in parts.into_iter().enumerate() {
            let next = self.operands.len();
            if owner == input {
                let fixed = self.fixed_register(owner, part)?;
                self.ports[owner].registers.push((next, fixed));
            }
            let (at, fixed) = self.ports[owner].registers[part];
            self.operands.push(fixed.map_or(value.into(), |reg| Operand::fixed(value, reg)));
            match (fixed, &mut self.operands[at]) {
                (Some(reg), _) if read.contains(reg) => return Err("two inputs name one register".into()),
                (Some(reg), _) => read.insert(reg),
                (None, Operand::Reg(_, constraint)) if at != next => *constraint = Constraint::Tied(next as u8),
                _ => {}
            }
        }
        Ok(())
    }

    /// A value that is not in memory yet gets a slot.
    fn add_memory(&mut self, index: usize, input: Option<usize>) -> Result<(), String> {
        let Port { entry, reg, meaning, partner, .. } = self.ports[index];
        if entry.is_indirect && self.b.ty(reg) != Type::PTR {
            return Err("a memory operand is in another address space".into());
        }
        let is_placed = entry.is_indirect || meaning == Some(Meaning::Address);
        let address = if is_placed {
            convert(self.b, reg, Type::PTR)
        } else {
            let partner_bytes = partner.and_then(|partner| self.ports[partner].ty).map_or(0, Type::bytes);
            let size = u64::from(self.b.ty(reg).bytes().max(partner_bytes).next_power_of_two());
            self.b.func.new_temporary(size, Align::of(size.min(64)))
        };
        if let Some(input) = input.filter(|&input| input != index || !is_placed) {
            let value = self.value_of(input)?;
            self.b.store(value, address, MemAccess::new(self.b.ty(value), Align::ONE));
        }
        self.ports[index].address = Some(address);
        let func = &*self.b.func;
        let sum = func.def_with(address, G_PTR_ADD).and_then(|sum| {
            let offset = func.signed_of(func.reg(sum, 2)).filter(|offset| offset.unsigned_abs() < 1 << 24)?;
            Some((func.reg(sum, 1), offset))
        });
        let (base, offset) = sum.filter(|_| self.target.has_memory_offsets()).unwrap_or((address, 0));
        let base = match func.address_of(base) {
            Some((slot @ Anchor::Slot(_), start)) if self.target.has_memory_offsets() => Operand::address(slot, start),
            _ => base.into(),
        };
        self.operands.extend([base, Operand::Imm(offset)]);
        Ok(())
    }

    fn value_of(&mut self, index: usize) -> Result<Reg, String> {
        let port = &self.ports[index];
        let ty = port.ty.ok_or("an aggregate cannot be tied to an output")?;
        Ok(if port.entry.is_indirect { self.b.load(ty, port.reg, MemAccess::new(ty, Align::ONE)) } else { port.reg })
    }

    /// Gives the depths of the inputs that no output takes the place of.
    fn push_inputs(&mut self) -> Result<Vec<u8>, String> {
        let mut inputs = Vec::new();
        for (index, port) in self.ports.iter_mut().enumerate() {
            if let Some(Meaning::Stack(depth)) = port.meaning {
                port.binding = Binding::Stack(depth.unwrap_or(0).into());
                inputs.extend(
                    if port.entry.role == Role::Input { Some(index) } else { port.partner }.map(|at| (depth, at)),
                );
            }
        }
        sort_by_key(&mut inputs, |&(depth, _)| depth.unwrap_or(u8::MAX));
        let mut kept = Vec::new();
        for (depth, &(wanted, index)) in inputs.iter().enumerate().rev() {
            if wanted.is_some_and(|wanted| usize::from(wanted) != depth) {
                return Err("its inputs must fill the float stack from the top".into());
            }
            let value = self.value_of(index)?;
            self.target.push(self.b, value);
            self.ports[index].binding = Binding::Stack(depth);
            kept.extend(self.ports[index].entry.tie.is_none().then_some(depth as u8));
        }
        Ok(kept)
    }

    /// `left_on_stack` inputs lie under the outputs on the float stack.
    fn take_results(self, left_on_stack: usize) -> Result<(), String> {
        let mut outputs: Vec<_> = self.ports.iter().filter(|port| port.entry.role == Role::Output).collect();
        // Nothing may come between the statement and the reading of its flags.
        sort_by_key(&mut outputs, |port| match port.meaning {
            Some(Meaning::Flag(_)) => 0,
            Some(Meaning::Stack(depth)) => 1 + depth.unwrap_or(7),
            _ => u8::MAX,
        });
        let (b, mut depth, mut values) = (self.b, 0, Vec::new());
        for port in outputs {
            let Some(ty) = port.ty else { continue };
            let parts: Vec<_> = port.registers.iter().filter_map(|&(at, _)| self.operands[at].as_reg()).collect();
            let value = match (port.meaning, port.address) {
                (_, Some(_)) if port.entry.is_indirect => continue,
                (_, Some(address)) => b.load(ty, address, MemAccess::new(ty, Align::ONE)),
                (Some(Meaning::Flag(condition)), _) => self.target.read_flag(b, condition),
                (Some(Meaning::Stack(wanted)), _) if wanted.is_none_or(|wanted| wanted == depth) => {
                    depth += 1;
                    self.target.pop(b, ty)
                }
                (Some(Meaning::Stack(_)), _) => return Err("its outputs must fill the float stack from the top".into()),
                (Some(Meaning::StackPointer(_)), _) => b.value(G_STACKSAVE, Type::PTR, &[]),
                _ if parts.is_empty() => b.func.undef(ty),
                _ if b.ty(parts[0]) == Type::MASK => self.target.bits_of_mask(b, parts[0]),
                _ if parts.len() == 1 => parts[0],
                _ => b.value_of_regs(G_MERGE_VALUES, Type::I128, &parts),
            };
            values.push((port, ty, value));
        }
        (0..left_on_stack).for_each(|_| self.target.discard(b));
        for (port, ty, value) in values {
            let value = convert(b, value, ty);
            match port.entry.is_indirect {
                true => b.store(value, port.reg, MemAccess::new(ty, Align::ONE)),
                false => b.inst(COPY, &[port.reg], operands![value]),
            };
        }
        Ok(())
    }
}

fn bank_of(meaning: Meaning) -> Option<Bank> {
    match meaning {
        Meaning::Bank(bank) => Some(bank),
        Meaning::OneOf(regs) => regs.first().map(PhysReg::bank),
        Meaning::Pair(low, _) => Some(low.bank()),
        _ => None,
    }
}

/// Front ends write some clobbers as results, also of registers that the processor lacks.
fn is_unused_register(func: &Function, port: &Port) -> bool {
    let is_plain_result = port.entry.role == Role::Output && !port.entry.is_indirect && port.partner.is_none();
    is_plain_result && matches!(port.entry.codes[..], [Code::Braced(_)]) && func.use_count(port.reg) == 0
}

/// Keeps the low bits, and fills any others with zeros.
fn convert(b: &mut Builder, value: Reg, to: Type) -> Reg {
    let from = b.ty(value);
    let is_plain = !from.is_pointer() && !to.is_pointer();
    if from == to || from.bits() == to.bits() && is_plain {
        return b.cast(G_BITCAST, to, value);
    }
    let bits = b.cast(if from.is_pointer() { G_PTRTOINT } else { G_BITCAST }, Type::int(from.bits()), value);
    let bits = b.resize(G_ZEXT, Type::int(to.bits()), bits);
    b.cast(if to.is_pointer() { G_INTTOPTR } else { G_BITCAST }, to, bits)
}

fn uncast(func: &Function, mut reg: Reg) -> Reg {
    let is_cast = |&def: &Inst| {
        matches!(func.opcode(def), COPY | G_PTRTOINT | G_INTTOPTR | G_BITCAST)
            && func.ty(func.reg(def, 0)).bits() == func.ty(func.reg(def, 1)).bits()
    };
    while let Some(cast) = func.def(reg).filter(is_cast) {
        reg = func.reg(cast, 1);
    }
    reg
}

fn integer_constant(func: &Function, reg: Reg) -> Option<IntegerConstant> {
    let (ty, bits) = (func.ty(reg), func.bits_of(reg)?);
    let signed = if ty == Type::I1 { bits as i64 } else { func.signed_of(reg)? };
    (!ty.is_vector() || bits == 0).then_some(IntegerConstant { signed, unsigned: bits as u64 })
}

fn symbol_operand(func: &Function, reg: Reg) -> Option<Operand> {
    match func.address_of(reg) {
        Some((Anchor::Slot(_), _)) => None,
        Some((anchor, offset)) => Some(Operand::address(anchor, offset)),
        None => func.def_with(reg, G_TLS_ADDRESS).map(|def| func.operand(def, 1)),
    }
}
