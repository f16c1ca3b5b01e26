//! Fills a statement's operands into its template.

use std::fmt::Write;

use gisel_emit::assembled::Referred;
use gisel_emit::names::AnchorName;
use gisel_mir::{Anchor, Function, InlineAsmData, Inst, Module, Operand, PhysReg};

use super::Surroundings;
use super::binding::Binding;
use gisel_asm::{Argument, Dialect, Program};

const MALFORMED: &str = "its operands are malformed";

pub(super) struct Expansion<'a> {
    pub dialect: &'a dyn Dialect,
    pub module: &'a Module,
    pub func: &'a Function,
    pub inst: Inst,
    pub asm: &'a InlineAsmData,
    /// No other statement in the module has this number.
    pub unique: u64,
    pub frame: &'a Surroundings<'a>,
}

impl Expansion<'_> {
    /// `program` learns what the names of symbolic operands stand for.
    pub fn text(&self, program: &mut Program) -> Result<String, String> {
        let bindings = Binding::list(&self.asm.constraints).ok_or(MALFORMED)?;
        let mut text = self.fill(&bindings, program)?;
        if let Some((enter, leave)) = self.dialect.other_syntax().filter(|_| self.asm.intel_syntax) {
            text = format!("\t{enter}\n{text}\n\t{leave}");
        }
        if let Some(&Binding::Exit(index)) = bindings.last() {
            let labels = bindings.iter().filter(|binding| matches!(binding, Binding::Label(_))).count();
            self.add_exits(&mut text, self.register(index)?, labels);
        }
        Ok(text)
    }

    fn fill(&self, bindings: &[Binding], program: &mut Program) -> Result<String, String> {
        let malformed = || format!("the template \"{}\" is malformed", self.asm.template.escape_debug());
        let (mut text, mut rest) = (String::from("\t"), self.asm.template.as_str());
        // Inside `$( ... $| ... $)`, which of the alternatives this is.
        let mut variant = None;
        loop {
            let is_wanted = variant.is_none_or(|variant| variant == usize::from(self.asm.intel_syntax));
            let (plain, escape) = rest.split_once('$').map_or((rest, None), |(plain, rest)| (plain, Some(rest)));
            text += if is_wanted { plain } else { "" };
            let Some(escape) = escape else { return variant.map_or(Ok(text), |_| Err(malformed())) };
            let (name, after) = match escape.strip_prefix('{') {
                Some(inner) => inner.split_once('}').ok_or_else(malformed)?,
                None => {
                    let digits = escape.bytes().take_while(u8::is_ascii_digit).count();
                    escape.split_at_checked(digits.max(1)).ok_or_else(malformed)?
                }
            };
            rest = after;
            match (name, variant) {
                ("(", None) => variant = Some(0),
                ("|", Some(passed)) => variant = Some(passed + 1),
                (")", Some(_)) => variant = None,
                _ if !is_wanted => {}
                ("$" | "|", _) => text += name,
                (")", _) => text += "}",
                (":uid", _) => _ = write!(text, "{}", self.unique),
                (":comment", _) => text += self.dialect.comment(),
                (":private", _) => text += ".L",
                _ => {
                    let (number, modifier) = name.split_once(':').unwrap_or((name, ""));
                    let binding = bindings.get(number.parse::<usize>().map_err(|_| malformed())?);
                    let printed = self.print(*binding.ok_or(format!("it has no operand {number}"))?, modifier, program);
                    text += &printed?.ok_or_else(|| format!("operand {number} cannot be written as '${{{name}}}'"))?;
                }
            }
        }
    }

    fn operand(&self, index: usize) -> Result<Operand, String> {
        self.func.operands(self.inst).get(index).copied().ok_or_else(|| MALFORMED.into())
    }

    fn register(&self, index: usize) -> Result<PhysReg, String> {
        self.operand(index)?.as_reg().and_then(|reg| reg.physical()).ok_or_else(|| MALFORMED.into())
    }

    fn print(&self, binding: Binding, modifier: &str, program: &mut Program) -> Result<Option<String>, String> {
        let name;
        let argument = match binding {
            Binding::Register { index, bits } => Argument::Register { reg: self.register(index)?, bits },
            Binding::Memory(index) => {
                let beyond = self.operand(index + 1)?.as_imm().ok_or(MALFORMED)? as i32;
                match self.operand(index)? {
                    Operand::Address { anchor: Anchor::Slot(slot), offset, .. } => {
                        let (base, start) = (self.frame.locate)(self.frame.layout.place(slot));
                        Argument::Memory { base, offset: start.wrapping_add(offset).wrapping_add(beyond) }
                    }
                    Operand::Address { anchor, offset, .. } => {
                        name = self.spell(anchor, offset.wrapping_add(beyond), program)?;
                        Argument::Global(&name)
                    }
                    _ => Argument::Memory { base: self.register(index)?, offset: beyond },
                }
            }
            Binding::Constant(index) => match self.operand(index)? {
                Operand::Imm(value) => Argument::Immediate(value),
                Operand::Address { anchor, offset, .. } => {
                    name = self.spell(anchor, offset, program)?;
                    Argument::Symbol(&name)
                }
                _ => return Ok(None),
            },
            Binding::Stack(depth) => Argument::Stack(depth),
            Binding::Label(number) => {
                name = self.exit_label(number);
                Argument::Label(&name)
            }
            Binding::Exit(_) | Binding::Hidden => return Ok(None),
        };
        Ok(self.dialect.print(argument, modifier, self.asm.intel_syntax))
    }

    fn spell(&self, anchor: Anchor, offset: i32, program: &mut Program) -> Result<String, String> {
        let referred = match anchor {
            Anchor::Symbol(symbol) => Referred::Symbol(symbol),
            Anchor::External(name) => Referred::Name(self.func.name(name).into()),
            Anchor::Label(label) => Referred::Block(self.func.labels[label.index()]),
            _ => return Err(MALFORMED.into()),
        };
        let plain = AnchorName { module: self.module, func: self.func, anchor }.to_string();
        program.introduce(&plain, referred)?;
        Ok(if offset == 0 { plain } else { format!("{plain}{offset:+}") })
    }

    fn exit_label(&self, number: usize) -> String {
        format!(".Lgoto{}_{number}", self.unique)
    }

    /// `asm goto` jumps to one of these stubs, which says in `result` where to go on. So no other pass meets an
    /// instruction that both defines values and branches.
    fn add_exits(&self, text: &mut String, result: PhysReg, labels: usize) {
        let end = self.exit_label(0);
        for number in 0..=labels {
            if number > 0 {
                _ = write!(text, "\n\t{} {end}\n{}:", self.dialect.jump(), self.exit_label(number));
            }
            _ = write!(text, "\n\t{}", self.dialect.load_number(result, number));
        }
        _ = write!(text, "\n{end}:");
    }
}
