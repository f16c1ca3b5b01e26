//! Writes the YAML keys before a function's body.

use super::{Printer, list};
use crate::text::spelling;
use crate::{Slot, SlotData, SlotKind, Symbol};

fn is_incoming(slot: &SlotData) -> bool {
    matches!(slot.kind, SlotKind::Incoming(_))
}

impl Printer<'_> {
    /// Slots keep the numbers that they were read with, which carried text may mention.
    pub(super) fn number_slots(&mut self) {
        let mut next = [0u32; 2];
        for (index, slot) in self.func.slots.iter().enumerate() {
            let next = &mut next[usize::from(is_incoming(slot))];
            let number = self.carried.slots.get(&Slot::new(index)).map_or(*next, |carried| carried.0);
            *next = number.saturating_add(1).max(*next);
            self.slot_numbers.push(number);
        }
    }

    pub(super) fn header(&self) -> String {
        let func = self.func;
        let name = self.module.symbols.get(func.symbol.index()).map_or(&b"function"[..], |symbol| &symbol.name);
        let name = spelling::name(name);
        let mut text = key("name", if name.starts_with(['"', '-']) { format!("'{name}'") } else { name });
        if self.is_extended {
            text += &key("gisel", spelling::VERSION.to_string());
            for (name, items) in self.extensions() {
                if !items.is_empty() {
                    text += &key(name, format!("'{}'", list(items)));
                }
            }
            let table = |entries: &Vec<u32>| format!("[ {} ]", list(entries.iter().map(u32::to_string)));
            text += &sequence("jumpTables", func.jump_tables.iter().map(table).collect());
        }
        text += &self.fill(&self.carried.keys, &self.carried.key_operands);
        for (name, incoming) in [("fixedStack", true), ("stack", false)] {
            let slots = (0..func.slots.len()).filter(|&index| is_incoming(&func.slots[index]) == incoming);
            text += &sequence(name, slots.map(|index| self.slot(Slot::new(index))).collect());
        }
        text
    }

    fn extensions(&self) -> [(&'static str, Vec<String>); 8] {
        let func = self.func;
        let mut frame = func.frame;
        let switches = spelling::frame_flags(&mut frame).into_iter().filter(|entry| *entry.1);
        let mut items: Vec<String> = switches.map(|entry| entry.0.into()).collect();
        items.extend((frame.outgoing_size != 0).then(|| format!("outgoing-size {}", frame.outgoing_size)));
        items.extend((frame.popped_bytes != 0).then(|| format!("pops {}", frame.popped_bytes)));
        items.extend((frame.claimed_bytes != 0).then(|| format!("claims {}", frame.claimed_bytes)));
        let outgoing_align = frame.outgoing_align.bytes();
        items.extend((outgoing_align != 1).then(|| format!("outgoing-align {outgoing_align}")));
        items.extend((!frame.written.is_empty()).then(|| format!("written({})", self.reg_set(frame.written))));
        let floats = [("strict", func.strict_floats), ("not-implicit", func.no_implicit_float)];
        let type_info = |info: &Option<Symbol>| info.map_or("null".into(), |symbol| self.symbol(symbol));
        [
            ("signature", self.signature(func.signature)),
            ("returns", func.result_types.iter().map(|&ty| self.type_name(ty)).collect()),
            ("personality", func.personality.iter().map(|&symbol| self.symbol(symbol)).collect()),
            ("typeHash", func.type_hash.iter().map(|hash| format!("{hash:#x}")).collect()),
            ("typeInfos", func.type_infos.iter().map(type_info).collect()),
            ("features", (func.features != 0).then(|| format!("{:#x}", func.features)).into_iter().collect()),
            ("floats", floats.into_iter().filter(|entry| entry.1).map(|entry| entry.0.into()).collect()),
            ("frame", items),
        ]
    }

    fn slot(&self, slot: Slot) -> String {
        if let Some((_, Some(entry))) = self.carried.slots.get(&slot) {
            return entry.clone();
        }
        let SlotData { size, align, kind } = self.func.slots[slot.index()];
        let kind = match (kind, spelling::word_for(&spelling::SLOT_KINDS, kind)) {
            (SlotKind::Incoming(offset), _) => format!(", offset: {offset}"),
            (SlotKind::Spill, _) => ", type: spill-slot".into(),
            (_, Some(word)) if self.is_extended => format!(", kind: {word}"),
            _ => String::new(),
        };
        format!("{{ id: {}, size: {size}, alignment: {}{kind} }}", self.slot_numbers[slot.index()], align.bytes())
    }
}

fn key(name: &str, value: String) -> String {
    format!("{:<16} {value}\n", format!("{name}:"))
}

fn sequence(name: &str, items: Vec<String>) -> String {
    let lines: String = items.iter().map(|item| format!("  - {item}\n")).collect();
    if lines.is_empty() { lines } else { format!("{name}:\n{lines}") }
}
