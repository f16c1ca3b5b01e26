//! Reads operands.

use super::Parser;
use super::body::weight;
use super::cursor::{Cursor, Parsed};
use super::mention::{is_at_reg, reg_mention};
use crate::module::BlockLabel;
use crate::op::*;
use crate::text::carried::HOLE;
use crate::text::spelling;
use crate::{
    Align, Anchor, CallData, Clause, Constraint, Convention, FloatPredicate, InlineAsm, InlineAsmData, IntPredicate,
    JumpTable, Label, LandingPad, LandingPadData, MemAccess, MemFlags, Opcode, Operand, Ordering, Param, PhysReg, Reg,
    RegSet, Signature,
};

/// An operand, and whether the text gave it a constraint.
type Written = (Operand, bool);

impl<'a> Parser<'a, '_> {
    pub(super) fn operand(&mut self, text: &mut Cursor<'a>, opcode: Opcode) -> Parsed<Written> {
        if is_at_reg(*text) || text.at("$") || text.peek_word() == "killed" {
            return self.reg_operand(text, opcode);
        }
        let operand = match text.peek_word() {
            _ if text.at("%bb.") => Operand::Block(self.block(text)?, weight(text)?),
            _ if text.at("(") => self.access(text)?.into(),
            _ if text.rest.starts_with(|first: char| first == '-' || first.is_ascii_digit()) => {
                Operand::Imm(text.number()?)
            }
            "" | "label" | "pool" | "target-flags" if self.is_extended => {
                let modifier = if text.eat_word("target-flags") { text.parenthesized(Cursor::number)? } else { 0 };
                let (anchor, offset) = self.address(text)?;
                Operand::Address { modifier, anchor, offset }
            }
            _ => self.named_operand(text)?,
        };
        Ok((operand, false))
    }

    /// `word(...)`.
    fn named_operand(&mut self, text: &mut Cursor<'a>) -> Parsed<Operand> {
        let start = *text;
        let unknown_predicate = || start.fault("unknown predicate");
        Ok(match text.word() {
            "intpred" => {
                text.parenthesized(|text| IntPredicate::from_name(text.word()).ok_or_else(unknown_predicate))?.into()
            }
            "floatpred" => {
                text.parenthesized(|text| FloatPredicate::from_name(text.word()).ok_or_else(unknown_predicate))?.into()
            }
            "shufflemask" => {
                let lanes = text.list(|text| if text.eat_word("undef") { Ok(-1) } else { text.number() })?;
                Operand::Mask(self.func.new_mask(&lanes))
            }
            "intrinsic" => {
                let name = text.parenthesized(|text| text.expect("@").and_then(|()| text.text(Cursor::name)))?;
                Operand::Name(self.func.intern_name(name))
            }
            "clobbers" => Operand::clobbers(self.reg_set(text)?),
            "call" => {
                let mut call = CallData::default();
                text.list(|text| self.call_item(text, &mut call))?;
                Operand::Call(self.func.new_call(call))
            }
            "asm" => {
                self.func.inline_asms.push(text.parenthesized(asm)?);
                Operand::Asm(InlineAsm::new(self.func.inline_asms.len() - 1))
            }
            _ => return Err(start.unknown("expected an operand")),
        })
    }

    pub(super) fn reg_operand(&mut self, text: &mut Cursor<'a>, opcode: Opcode) -> Parsed<Written> {
        text.eat_from(&[("killed", ()), ("dead", ())]);
        let start = *text;
        let reg = if is_at_reg(*text) {
            let mention = reg_mention(text)?;
            let info = self.reg_info(&mention)?;
            // A copy is how LLVM moves a value into a class, so it must not be propagated.
            let is_foreign = info.ty.is_none() && opcode != G_PHI || info.class.is_some() && opcode == COPY;
            if is_foreign || !mention.subregister.is_empty() {
                return Err(start.unknown("gisel has no such type, and no register classes"));
            }
            self.virtual_reg(&mention)?
        } else if self.is_extended {
            self.physical(text)?.reg()
        } else {
            return Err(start.unknown("expected a virtual register"));
        };
        if !text.eat("{") {
            return Ok((reg.into(), false));
        }
        let constraint = match text.eat_word("early") {
            true if text.at("}") => Constraint::Early,
            true => Constraint::FixedEarly(self.physical(text)?),
            false if text.eat_word("any") => Constraint::Any,
            false if text.eat_word("tied") => Constraint::Tied(text.number()?),
            false => Constraint::Fixed(self.physical(text)?),
        };
        text.expect("}")?;
        Ok((Operand::Reg(reg, constraint), true))
    }

    fn physical(&self, text: &mut Cursor<'a>) -> Parsed<PhysReg> {
        let start = *text;
        text.expect("$")?;
        let name = text.word();
        let named = self.func.isa.register_names.iter().position(|known| known.eq_ignore_ascii_case(name));
        let number = match name {
            "" => None,
            "noreg" => Some(Reg::NONE.index()),
            _ => named.or_else(|| name.strip_prefix("physreg")?.parse().ok()),
        };
        let number = number.filter(|&number| number < Reg::FIRST_VIRTUAL as usize);
        number.map(|number| PhysReg(number as u8)).ok_or_else(|| start.fault(format!("unknown register ${name}")))
    }

    pub(super) fn reg_set(&self, text: &mut Cursor<'a>) -> Parsed<RegSet> {
        Ok(text.list(|text| self.physical(text))?.into_iter().collect())
    }

    pub(super) fn address(&mut self, text: &mut Cursor<'a>) -> Parsed<(Anchor, i32)> {
        let start = *text;
        let is_fixed = text.eat("%fixed-stack.");
        let anchor = if is_fixed || text.eat("%stack.") {
            let slot = self.slots.get(&(is_fixed, text.number()?));
            text.take_while(spelling::is_name_byte);
            Anchor::Slot(*slot.ok_or_else(|| start.fault("the slot is never defined"))?)
        } else if text.at("@") && !text.rest[1..].starts_with(|first: char| first.is_ascii_digit()) {
            Anchor::Symbol(self.scope.symbol(text)?)
        } else if !self.is_extended {
            return Err(start.unknown("expected a symbol or a slot"));
        } else {
            self.extended_anchor(text)?
        };
        let offset = match text.eat("+") {
            true => text.number()?,
            false if text.eat("-") => text.number::<i64>()?.saturating_neg(),
            false => 0,
        };
        Ok((anchor, offset.try_into().map_err(|_| start.unknown("the offset does not fit 32 bits"))?))
    }

    fn extended_anchor(&mut self, text: &mut Cursor<'a>) -> Parsed<Anchor> {
        Ok(if text.eat("&") {
            Anchor::External(self.func.intern_name(text.text(Cursor::name)?))
        } else if text.eat("%jump-table.") {
            Anchor::JumpTable(JumpTable(text.number()?))
        } else if text.eat_word("pool") {
            Anchor::Pool(self.func.pool_entry(&text.parenthesized(Cursor::hex)?))
        } else if text.at("label") {
            let label = self.scope.label(text)?;
            Anchor::Label(Label::new(index_in(&mut self.func.labels, label)))
        } else {
            return Err(text.fault("expected an operand"));
        })
    }

    pub(super) fn access(&mut self, text: &mut Cursor<'a>) -> Parsed<MemAccess> {
        let mut access = MemAccess::default();
        text.expect("(")?;
        while let Some(flag) = text.eat_from(&spelling::MEM_FLAGS) {
            access.flags |= flag;
        }
        if !(text.eat_word("load") | text.eat_word("store")) {
            return Err(text.unknown("expected 'load' or 'store'"));
        }
        if text.eat("syncscope(\"singlethread\")") {
            access.flags |= MemFlags::SINGLE_THREAD;
        }
        let orderings = Ordering::ALL.map(|ordering| (ordering.name(), ordering));
        access.ordering = text.eat_from(&orderings).unwrap_or_default();
        access.failure_ordering = text.eat_from(&orderings).unwrap_or_default();
        let size = *text;
        access.bits = match text.peek_word() {
            "syncscope" => return Err(text.unknown("unknown scope")),
            _ if text.eat_word("unknown-size") => 0,
            _ if text.at("(") => text.parenthesized(Cursor::ty)?.bits(),
            _ => text.number::<u32>()?.checked_mul(8).ok_or_else(|| size.fault("the access is too large"))?,
        };
        access.align = Align::of(access.bytes().into());

        let place = text.item().rest;
        let mut note = format!("{}{place}{HOLE}", if place.is_empty() { "" } else { " " });
        while text.eat(",") {
            match text.eat_word("align") {
                true => access.align = text.align()?,
                false => note += &format!(", {}", text.item().rest),
            }
        }
        text.expect(")")?;
        if note.len() > HOLE.len_utf8() {
            access.note = self.func.add_text(note).0 + 1;
        }
        Ok(access)
    }

    pub(super) fn signature_item(&mut self, text: &mut Cursor<'a>, mut signature: Signature) -> Parsed<Signature> {
        match text.eat_from(&spelling::CONVENTIONS) {
            Some(convention) => signature.convention = convention,
            None if text.eat_word("cc") => signature.convention = Convention::Other(text.number()?),
            None if text.eat_word("variadic") => signature.is_variadic = true,
            None if text.eat_word("params") => signature.params = self.func.new_params(&text.list(param)?),
            None if text.eat_word("results") => signature.results = self.func.new_params(&text.list(param)?),
            None => return Err(text.fault("expected a fact about the call")),
        }
        Ok(signature)
    }

    fn call_item(&mut self, text: &mut Cursor<'a>, call: &mut CallData) -> Parsed<()> {
        if let Some(tail) = text.eat_from(&spelling::TAIL_CALLS) {
            call.tail = tail;
        } else if text.eat_word("unwind") {
            let mut pad = LandingPadData::default();
            text.list(|text| {
                match text.one_of(&[("cleanup", None), ("catch", Some(false)), ("filter", Some(true))], "a clause")? {
                    None => pad.is_cleanup = true,
                    Some(false) => pad.clauses.push(Clause::Catch(text.number()?)),
                    Some(true) => pad.clauses.push(Clause::Filter(text.list(Cursor::number)?)),
                }
                Ok(())
            })?;
            call.landing_pad = Some(LandingPad::new(index_in(&mut self.func.landing_pads, pad)));
        } else if text.eat_word("pops") {
            call.popped_bytes = text.number()?;
        } else if !text.eat_switch(spelling::call_flags(call)) {
            call.signature = self.signature_item(text, call.signature)?;
        }
        Ok(())
    }
}

impl super::Scope {
    pub(super) fn label(&mut self, text: &mut Cursor<'_>) -> Parsed<BlockLabel> {
        text.expect("label")?;
        text.parenthesized(|text| {
            let function = self.symbol(text)?;
            text.expect(",")?;
            Ok(BlockLabel { function, block: text.number()? })
        })
    }
}

/// Adds `item` unless an equal one is there.
fn index_in<T: PartialEq>(items: &mut Vec<T>, item: T) -> usize {
    items.iter().rposition(|known| *known == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}

fn param(text: &mut Cursor<'_>) -> Parsed<Param> {
    let mut param = Param::default();
    loop {
        match text.eat_from(&spelling::PARAM_FLAGS) {
            Some(flag) => param.flags |= flag,
            None if text.eat_word("size") => param.size = text.number()?,
            None if text.eat_word("offset") => param.offset = text.number()?,
            None if text.eat_word("align") => param.stack_align = Some(text.align()?),
            None if text.eat_word("_") => {}
            None => return Ok(param),
        }
    }
}

fn asm(text: &mut Cursor<'_>) -> Parsed<InlineAsmData> {
    let mut asm = InlineAsmData { template: text.text(Cursor::string)?, ..InlineAsmData::default() };
    text.expect(",")?;
    asm.constraints = text.text(Cursor::string)?;
    while text.eat(",") {
        if !text.eat_switch([("inteldialect", &mut asm.intel_syntax), ("alignstack", &mut asm.aligns_stack)]) {
            text.expect("elements")?;
            asm.element_types = text.list(|text| if text.eat_word("none") { Ok(None) } else { text.ty().map(Some) })?;
        }
    }
    Ok(asm)
}
