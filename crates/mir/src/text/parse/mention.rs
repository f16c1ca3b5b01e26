//! Finds the virtual registers and blocks that a line names, without understanding the rest of it.

use super::cursor::{Cursor, Parsed};
use super::{Parser, RegInfo};
use crate::text::carried::HOLE;
use crate::text::spelling::is_name_byte;
use crate::{Block, Operand, Reg, Type};

/// After `%`, these start something that is neither a register nor a block.
const OTHER_PREFIXES: [&str; 7] = ["stack.", "fixed-stack.", "const.", "jump-table.", "ir.", "ir-block.", "subreg."];

/// `%name.subregister:class(type)`, of which only the name is required.
pub(super) struct RegMention<'a> {
    pub at: Cursor<'a>,
    pub name: &'a str,
    pub subregister: &'a str,
    pub class: Option<&'a str>,
    pub ty: Option<Cursor<'a>>,
}

pub(super) fn is_at_reg(mut text: Cursor<'_>) -> bool {
    text.eat("%") && !text.at("bb.") && !OTHER_PREFIXES.iter().any(|prefix| text.at(prefix))
}

pub(super) fn reg_mention<'a>(text: &mut Cursor<'a>) -> Parsed<RegMention<'a>> {
    text.skip_space();
    let at = *text;
    text.expect("%")?;
    let name = text.take_while(|byte| is_name_byte(byte) && byte != b'.');
    if name.is_empty() {
        return Err(at.fault("expected a register's name"));
    }
    let subregister = text.take_while(is_name_byte);
    let mut ahead = *text;
    let class = (ahead.at(":") && !ahead.at("::") && text.eat(":")).then(|| text.word());
    ahead = *text;
    let has_type = ahead.eat("(") && !ahead.at("tied-def");
    let ty = has_type.then(|| text.parenthesized(|text| Ok(text.item()))).transpose()?;
    Ok(RegMention { at, name, subregister, class, ty })
}

/// Takes the text before the next register or block, or all of it if there is none.
pub(super) fn skip_to_mention<'a>(text: &mut Cursor<'a>) -> Cursor<'a> {
    let mut ahead = *text;
    while let Some(percent) = ahead.find_unquoted("%") {
        ahead.take(percent);
        if is_at_reg(ahead) || ahead.at("%bb.") {
            return text.take(ahead.offset - text.offset);
        }
        ahead.take(1);
    }
    text.take(text.rest.len())
}

impl<'a> Parser<'a, '_> {
    /// Records the classes and types that `line` gives. Its results lie before the offset `results_end`.
    pub(super) fn declare_regs(&mut self, mut line: Cursor<'a>, results_end: usize) -> Parsed<()> {
        loop {
            let skipped = skip_to_mention(&mut line);
            if line.is_done() {
                return Ok(());
            }
            if line.eat("%bb.") {
                continue;
            }
            let mention = reg_mention(&mut line)?;
            let info = self.regs.entry(mention.name).or_default();
            info.definitions += u32::from(is_result(skipped, &mention, results_end));
            info.class = mention.class.filter(|&class| class != "_").or(info.class);
            let Some(mut text) = mention.ty else { continue };
            info.type_text = Some(text.rest);
            match text.ty().and_then(|ty| text.finish().map(|()| ty)) {
                Ok(ty) if info.ty.replace(ty).is_some_and(|earlier| earlier != ty) => {
                    return Err(mention.at.fault(format!("%{} had another type before", mention.name)));
                }
                Err(fault) if !fault.is_unknown => return Err(fault),
                _ => {}
            }
        }
    }

    pub(super) fn reg_info(&self, mention: &RegMention<'a>) -> Parsed<&RegInfo<'a>> {
        let info = self.regs.get(mention.name).filter(|info| info.definitions > 0 || info.is_unset);
        match info.ok_or_else(|| mention.at.fault(format!("%{} is never defined", mention.name)))? {
            RegInfo { definitions: 2.., .. } => Err(mention.at.fault(format!("%{} is defined twice", mention.name))),
            RegInfo { class: None, type_text: None, .. } => {
                Err(mention.at.fault(format!("%{} has no type", mention.name)))
            }
            info => Ok(info),
        }
    }

    pub(super) fn virtual_reg(&mut self, mention: &RegMention<'a>) -> Parsed<Reg> {
        if let Some(reg) = self.reg_info(mention)?.reg {
            return Ok(reg);
        }
        let info = self.regs.entry(mention.name).or_default();
        if let Some(ty) = info.ty.filter(|_| info.is_unset) {
            return Ok(self.func.undef(ty));
        }
        let reg = *info.reg.insert(self.func.new_reg(info.ty.unwrap_or(Type::NONE)));
        if info.class.is_some() || info.ty.is_none() {
            let ty = info.type_text.map(|ty| format!("({ty})")).unwrap_or_default();
            self.carried.regs.insert(reg, format!(":{}{ty}", info.class.unwrap_or("_")));
        }
        Ok(reg)
    }

    /// `%bb.3`, with the name that may follow.
    pub(super) fn block(&self, text: &mut Cursor<'a>) -> Parsed<Block> {
        let start = *text;
        text.expect("%bb.")?;
        let number = text.number()?;
        text.take_while(is_name_byte);
        self.blocks.get(&number).copied().ok_or_else(|| start.fault(format!("bb.{number} is never defined")))
    }

    /// Makes a template of `line`. Its registers and blocks are added to `operands`, the results first.
    pub(super) fn template(
        &mut self,
        mut line: Cursor<'a>,
        results_end: usize,
        operands: &mut Vec<Operand>,
    ) -> Parsed<String> {
        let mut next_result = operands.len();
        operands.resize(next_result + result_count(line, results_end)?, Operand::Imm(0));
        let mut template = String::new();
        loop {
            let skipped = skip_to_mention(&mut line);
            template += skipped.rest;
            if line.is_done() {
                return Ok(template);
            }
            let mut index = operands.len();
            let mut suffix = String::new();
            if line.at("%bb.") {
                operands.push(self.block(&mut line)?.into());
            } else {
                let mention = reg_mention(&mut line)?;
                let reg = self.virtual_reg(&mention)?;
                suffix = mention.at.rest[1 + mention.name.len()..line.offset - mention.at.offset].into();
                if is_result(skipped, &mention, results_end) {
                    let info = self.reg_info(&mention)?;
                    let plain = || format!(":_({})", info.type_text.unwrap_or_default());
                    suffix =
                        mention.subregister.to_owned() + &self.carried.regs.get(&reg).cloned().unwrap_or_else(plain);
                    (index, next_result) = (next_result, next_result + 1);
                    operands[index] = reg.into();
                } else {
                    operands.push(reg.into());
                }
            }
            template += &format!("{HOLE}{index}{HOLE}{suffix}");
        }
    }
}

/// `skipped` is the text between the mention and the one before it.
fn is_result(skipped: Cursor<'_>, mention: &RegMention<'_>, results_end: usize) -> bool {
    let flags = skipped.rest.rsplit(',').next().unwrap_or_default();
    mention.at.offset < results_end || flags.split_whitespace().any(|word| matches!(word, "def" | "implicit-def"))
}

/// The number of virtual registers that `line` defines.
pub(super) fn result_count(mut line: Cursor<'_>, results_end: usize) -> Parsed<usize> {
    let mut count = 0;
    loop {
        let skipped = skip_to_mention(&mut line);
        if line.is_done() {
            return Ok(count);
        }
        if !line.eat("%bb.") {
            count += usize::from(is_result(skipped, &reg_mention(&mut line)?, results_end));
        }
    }
}
