//! Functions in one line: `l = load.i8(p); return(zext.i32(l), add.nsw(x, 1))`.
//!
//! - An instruction is its opcode without `G_`. After dots come its result types, flags, predicate, and for memory
//!   `volatile`, `atomic`, the bits (`m8`) and the alignment (`a4`). A result has the type of the inputs by default.
//! - A name that nothing defines is an argument. Its first letter gives its type, unless a suffix does.
//! - A constant is a number, `undef`, or `?` for a random one. It has its suffix's type, or that of its neighbours.
//! - `#8` is an immediate, `[0 -1 ?]` a shuffle mask, `slot` a new stack slot, and `@1` a block, which `@1;` starts.

use std::collections::HashMap;

use gisel_mir::interpret::Random;
use gisel_mir::op::*;
use gisel_mir::semantics::convert_float;
use gisel_mir::{
    Align, Block, CallData, Flags, FloatFormat, FloatPredicate, Function, IntPredicate, MemAccess, MemFlags, Opcode,
    Operand, Ordering, Position, Props, Reg, Traits, Type, verify,
};

pub fn function(text: &str, random: &mut Random) -> Function {
    let mut func = Function::default();
    let blocks = vec![func.new_block()];
    let mut reader = Reader { func, block: blocks[0], blocks, names: HashMap::new(), arguments: Vec::new(), random };
    for statement in text.split(';').map(str::trim).filter(|statement| !statement.is_empty()) {
        match statement.split_once('=') {
            _ if statement.starts_with('@') => reader.block = reader.block(statement),
            Some((names, value)) => {
                let values = reader.values(value.trim(), Type::I32);
                reader.names.extend(names.split(',').map(str::trim).zip(values));
            }
            None => drop(reader.values(statement, Type::I32)),
        }
    }
    let Reader { mut func, arguments, .. } = reader;
    func.insert(func.start_of(func.entry()), G_ARGUMENTS, &arguments, &[]);
    if let Err(fault) = verify::verify(&func, verify::Stage::Generic) {
        panic!("{fault}, in {text}");
    }
    func
}

struct Reader<'a> {
    func: Function,
    block: Block,
    blocks: Vec<Block>,
    names: HashMap<&'a str, Reg>,
    arguments: Vec<Reg>,
    random: &'a mut Random,
}

fn named_type(word: &str) -> Option<Type> {
    if let Some(vector) = word.strip_prefix('v') {
        let (lanes, element) = vector.split_at(vector.find(char::is_alphabetic)?);
        return Some(named_type(element)?.with_lanes(lanes.parse().ok()?));
    }
    let others = [("p0", Type::PTR), ("f16", Type::F16), ("f32", Type::F32), ("f64", Type::F64)];
    let other = others.into_iter().find(|other| other.0 == word).map(|other| other.1);
    other.or_else(|| Some(Type::int(word.strip_prefix('i')?.parse().ok()?)))
}

fn argument_type(name: &str) -> Type {
    match &name[..1] {
        "c" | "d" => Type::I1,
        "h" | "k" => Type::I8,
        "a" | "b" => Type::I64,
        "p" | "q" => Type::PTR,
        "f" | "g" => Type::F32,
        "v" | "w" => Type::I32.with_lanes(4),
        _ => Type::I32,
    }
}

/// Splits at the commas that no parenthesis encloses.
fn split_list(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && depth == 0
    };
    text.split(is_separator).map(str::trim).filter(|part| !part.is_empty()).collect()
}

fn is_constant(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit() || "-?".contains(first)) || text.starts_with("undef")
}

impl<'a> Reader<'a> {
    fn block(&mut self, name: &str) -> Block {
        let number: usize = name[1..].parse().unwrap();
        while self.blocks.len() <= number {
            self.blocks.push(self.func.new_block());
        }
        self.blocks[number]
    }

    fn values(&mut self, text: &'a str, context: Type) -> Vec<Reg> {
        if let Some((head, inputs)) = text.split_once('(') {
            return self.instruction(head, &split_list(inputs.strip_suffix(')').expect(text)));
        }
        let typed = text.rsplit_once('.').and_then(|(word, suffix)| Some((word, Some(named_type(suffix)?))));
        let (word, ty) = typed.unwrap_or((text, None));
        vec![match word {
            "slot" => self.func.new_temporary(256, Align::of(16)),
            _ if is_constant(word) => self.constant(word, ty.unwrap_or(context)),
            _ => *self.names.entry(word).or_insert_with(|| {
                self.arguments.push(self.func.new_reg(ty.unwrap_or(argument_type(word))));
                self.arguments[self.arguments.len() - 1]
            }),
        }]
    }

    fn constant(&mut self, word: &str, ty: Type) -> Reg {
        let bits = match (word, ty.float_format().filter(|_| ty.is_float())) {
            ("undef", _) => return self.func.undef(ty),
            ("?", Some(format)) => self.random.float(format),
            ("?", None) => self.random.integer(ty.lane_bits()),
            (_, Some(format)) => {
                convert_float(FloatFormat::Double, format, word.parse::<f64>().unwrap().to_bits().into())
            }
            _ => word.strip_prefix("0x").map_or(word.parse(), |hex| i128::from_str_radix(hex, 16)).expect(word) as u128,
        };
        self.func.const_bits(ty, bits)
    }

    fn operand(&mut self, text: &'a str, context: Type) -> Operand {
        match text.split_at(1) {
            ("#", number) => Operand::Imm(number.parse().unwrap()),
            ("@", _) => self.block(text).into(),
            ("[", lanes) => {
                let mut lane =
                    |word: &str| word.parse().unwrap_or_else(|_| self.random.below(2 * context.lanes() + 1) as i32 - 1);
                let mask: Vec<i32> = lanes.trim_end_matches(']').split(' ').map(&mut lane).collect();
                Operand::Mask(self.func.new_mask(&mask))
            }
            _ => self.values(text, context)[0].into(),
        }
    }

    /// Reads the operands that need no context first. Gives them all, and the type of the one that stands for them.
    fn inputs(&mut self, opcode: Opcode, texts: &[&'a str], written: Option<Type>) -> (Vec<Operand>, Type) {
        let needs_context =
            |text: &str| text.starts_with('[') || is_constant(text) && text.rsplit('.').find_map(named_type).is_none();
        let known: Vec<_> =
            texts.iter().map(|text| (!needs_context(text)).then(|| self.operand(text, Type::NONE))).collect();
        let mut regs = known.iter().skip(usize::from(opcode == G_SELECT)).flatten().filter_map(Operand::as_reg);
        let main = regs.next().map(|reg| self.func.ty(reg)).or(written).unwrap_or(Type::I32);
        let context = |index| match (opcode, index) {
            (G_SELECT | G_BRCOND, 0) | (G_UADDE | G_SADDE | G_USUBE | G_SSUBE, 2) => Type::I1,
            (G_MEMSET | G_MEMSET_INLINE, 1) => Type::I8,
            (G_INSERT_VECTOR_ELT, 1) => main.element(),
            (G_FPOWI, 1) | (G_STORE, 0) => Type::I32,
            (G_INSERT_VECTOR_ELT | G_EXTRACT_VECTOR_ELT | G_PTR_ADD | G_MEMCPY | G_MEMCPY_INLINE | G_MEMMOVE, 1..)
            | (G_MEMSET | G_MEMSET_INLINE, _) => Type::I64,
            _ => main,
        };
        let all = known.iter().zip(texts).enumerate();
        (all.map(|(index, (known, text))| known.unwrap_or_else(|| self.operand(text, context(index)))).collect(), main)
    }

    fn instruction(&mut self, head: &str, texts: &[&'a str]) -> Vec<Reg> {
        let words: Vec<&str> = head.split('.').collect();
        let name = words[0].to_uppercase();
        let opcode = Opcode::from_name(&format!("G_{name}")).or(Opcode::from_name(&name)).expect(head);
        let mut types: Vec<Type> = words.iter().filter_map(|word| named_type(word)).collect();
        let (mut inputs, main) = self.inputs(opcode, texts, types.first().copied());
        let props = opcode.desc().props;
        if types.is_empty() {
            types = match opcode {
                _ if props.intersects(Props::STORES | Props::SIDE_EFFECTS | Props::TERMINATOR) => vec![],
                G_LOAD | G_SEXTLOAD | G_ZEXTLOAD => vec![Type::I32],
                G_ICMP | G_FCMP => vec![main.with_int_lanes(1)],
                _ if opcode.is(Traits::REPORTS_OVERFLOW) => vec![main, main.with_int_lanes(1)],
                G_EXTRACT_VECTOR_ELT => vec![main.element()],
                G_BUILD_VECTOR | G_CONCAT_VECTORS => vec![main.with_lanes(main.lanes() * texts.len() as u32)],
                G_MERGE_VALUES => vec![Type::int(main.bits() * texts.len() as u32)],
                G_SHUFFLE_VECTOR => vec![main.with_lanes(texts[2].split(' ').count() as u32)],
                _ => vec![main],
            };
        }
        match opcode {
            G_ICMP => inputs.insert(0, IntPredicate::from_name(words[1]).expect(head).into()),
            G_FCMP => inputs.insert(0, FloatPredicate::from_name(words[1]).expect(head).into()),
            G_CALL => inputs.push(Operand::Call(self.func.new_call(CallData::default()))),
            G_RETURN => {
                self.func.result_types = inputs.iter().filter_map(Operand::as_reg).map(|it| self.func.ty(it)).collect()
            }
            G_MEMCPY | G_MEMCPY_INLINE | G_MEMMOVE => inputs.extend([Operand::Mem(access(&words, 0)); 2]),
            G_MEMSET | G_MEMSET_INLINE => inputs.push(access(&words, 0).into()),
            G_STORE => inputs.push(access(&words, self.func.ty(inputs[0].as_reg().unwrap()).bits()).into()),
            G_LOAD | G_SEXTLOAD | G_ZEXTLOAD => inputs.push(access(&words, types[0].bits()).into()),
            _ => {}
        }
        let results: Vec<Reg> = types.into_iter().map(|ty| self.func.new_reg(ty)).collect();
        let inst = self.func.insert(Position::End(self.block), opcode, &results, &inputs);
        self.func
            .set_flags(inst, words[1..].iter().filter_map(|word| Flags::from_name(&word.to_uppercase())).collect());
        results
    }
}

fn access(words: &[&str], bits: u32) -> MemAccess {
    let number = |letter| words.iter().find_map(|word| word.strip_prefix(letter)?.parse::<u32>().ok());
    MemAccess {
        bits: number('m').unwrap_or(bits),
        align: Align::of(number('a').unwrap_or(1).into()),
        flags: if words.contains(&"volatile") { MemFlags::VOLATILE } else { MemFlags::empty() },
        ordering: if words.contains(&"atomic") { Ordering::SeqCst } else { Ordering::NotAtomic },
        ..MemAccess::default()
    }
}

/// The entries of a table: `key: text`, where an indented line continues the text and `//` starts a comment.
pub fn entries(table: &str) -> Vec<(&str, String)> {
    let mut entries: Vec<(&str, String)> = Vec::new();
    for line in table.lines().filter(|line| !line.is_empty() && !line.starts_with("//")) {
        match line.split_once(':') {
            Some((key, text)) if !line.starts_with(' ') => entries.push((key, text.to_owned())),
            _ => entries.last_mut().unwrap().1 += line,
        }
    }
    entries
}

/// The first `{a|b}` of `text` that holds no other, and its alternatives.
pub fn first_choice(text: &str, [open, close]: [char; 2]) -> Option<(&str, Vec<&str>)> {
    let end = text.find(close)?;
    let start = text[..end].rfind(open)?;
    Some((&text[start..=end], text[start + 1..end].split('|').collect()))
}
