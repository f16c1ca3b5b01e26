//! Reads the YAML keys of a function.

use super::cursor::{Cursor, Parsed};
use super::{Parser, yaml};
use crate::text::{MirFunction, spelling};
use crate::{Align, SlotData, SlotKind};

impl<'a> Parser<'a, '_> {
    pub(super) fn document(mut self, text: Cursor<'a>) -> Parsed<MirFunction> {
        let keys = yaml::keys(text)?;
        let value = |name: &str| keys.iter().find(|key| key.name == name).map(|key| key.value);
        let mut name = yaml::scalar(value("name").ok_or_else(|| text.fault("the function has no name"))?)?;
        let bytes = if name.at("\"") { name.clone().string()? } else { name.rest.into() };
        self.define(&bytes, name)?;
        if let Some(version) = value("gisel").map(yaml::scalar).transpose()? {
            if version.clone().number::<u32>()? != spelling::VERSION {
                return Err(version.fault("a later release of gisel wrote this function"));
            }
            self.is_extended = true;
        }

        let mut unknown = Vec::new();
        for key in &keys {
            match key.name {
                "name" | "gisel" | "body" => {}
                "registers" => yaml::sequence(key.value)?.into_iter().try_for_each(|item| self.register(item))?,
                "stack" | "fixedStack" => {
                    yaml::sequence(key.value)?.into_iter().try_for_each(|item| self.slot(item, key.name != "stack"))?;
                }
                "jumpTables" => {
                    for mut table in yaml::sequence(key.value)? {
                        table.expect("[")?;
                        self.func.jump_tables.push(table.items(Cursor::number)?);
                        table.expect("]")?;
                    }
                }
                "signature" | "returns" | "personality" | "typeHash" | "typeInfos" | "features" | "floats"
                | "frame" => {
                    self.is_extended = true;
                    let mut items = yaml::scalar(key.value)?;
                    items.items(|item| self.extension(key.name, item))?;
                    items.finish()?;
                }
                _ => unknown.push(key.whole),
            }
        }

        let mut body = value("body").unwrap_or(Cursor { rest: "", ..text });
        if let Some(mut first) = body.line().filter(|first| !first.before("#").rest.is_empty()) {
            first.expect("|")?;
        }
        self.body(body)?;
        for mut key in unknown {
            while let Some(line) = key.line() {
                if !line.before("#").rest.is_empty() {
                    self.carry_line(Cursor { rest: line.rest.trim_end(), ..line })?;
                }
            }
        }
        Ok(self.finish())
    }

    fn carry_line(&mut self, line: Cursor<'a>) -> Parsed<()> {
        let mut operands = std::mem::take(&mut self.carried.key_operands);
        let template = self.template(line, 0, &mut operands)?;
        self.carried.keys += &template;
        self.carried.keys.push('\n');
        self.carried.key_operands = operands;
        Ok(())
    }

    /// The printer gives each register's class where the register is defined.
    fn register(&mut self, item: Cursor<'a>) -> Parsed<()> {
        let fields = yaml::fields(item)?;
        let field = |name| fields.iter().find(|field| field.0 == name).map(|field| field.1.rest);
        let id = field("id").ok_or_else(|| item.fault("the register has no id"))?;
        self.regs.entry(id).or_default().class = field("class").filter(|&class| class != "_");
        Ok(())
    }

    fn slot(&mut self, item: Cursor<'a>, is_fixed: bool) -> Parsed<()> {
        let kind = if is_fixed { SlotKind::Incoming(0) } else { SlotKind::Local };
        let (mut id, mut slot, mut says_more) = (None, SlotData { size: 0, align: Align::ONE, kind }, false);
        for (name, mut value) in yaml::fields(item)? {
            match name {
                "id" => id = Some(value.number()?),
                "size" => slot.size = value.number()?,
                "alignment" if value.rest != "0" => slot.align = value.align()?,
                "offset" if is_fixed && !value.at("-") => slot.kind = SlotKind::Incoming(value.number()?),
                "type" if !is_fixed && value.rest == "spill-slot" => slot.kind = SlotKind::Spill,
                "kind" if !is_fixed => slot.kind = value.one_of(&spelling::SLOT_KINDS, "a kind of slot")?,
                _ => says_more = true,
            }
        }
        let id = id.ok_or_else(|| item.fault("the slot has no id"))?;
        let slot = self.func.new_slot(slot.size, slot.align, slot.kind);
        self.carried.slots.insert(slot, (id, says_more.then(|| item.rest.replace('\r', ""))));
        match self.slots.insert((is_fixed, id), slot) {
            Some(_) => Err(item.fault(format!("slot {id} is defined twice"))),
            None => Ok(()),
        }
    }

    /// One item of a key that gisel adds to the format.
    fn extension(&mut self, key: &str, text: &mut Cursor<'a>) -> Parsed<()> {
        match key {
            "signature" => self.func.signature = self.signature_item(text, self.func.signature)?,
            "returns" => self.func.result_types.push(text.ty()?),
            "personality" => self.func.personality = Some(self.scope.symbol(text)?),
            "typeInfos" if text.eat_word("null") => self.func.type_infos.push(None),
            "typeInfos" => self.func.type_infos.push(Some(self.scope.symbol(text)?)),
            "typeHash" => self.func.type_hash = Some(text.number()?),
            "features" => self.func.features = text.number()?,
            "floats" if text.eat_word("strict") => self.func.strict_floats = true,
            "floats" if text.eat_word("not-implicit") => self.func.no_implicit_float = true,
            _ if text.eat_switch(spelling::frame_flags(&mut self.func.frame)) => {}
            _ if text.eat_word("outgoing-size") => self.func.frame.outgoing_size = text.number()?,
            _ if text.eat_word("pops") => self.func.frame.popped_bytes = text.number()?,
            _ if text.eat_word("claims") => self.func.frame.claimed_bytes = text.number()?,
            _ if text.eat_word("outgoing-align") => self.func.frame.outgoing_align = text.align()?,
            _ if text.eat_word("written") => self.func.frame.written = self.reg_set(text)?,
            _ => return Err(text.fault("expected a fact about the frame")),
        }
        Ok(())
    }
}
