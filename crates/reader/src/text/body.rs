//! A function's body: its names, blocks and metadata. Instructions are parsed in [`super::instructions`].

use gisel_mir::Block;
use gisel_mir::debug::{Location, Metadata, Node};
use rustc_hash::FxHashMap;

use super::lexer::{HASH, Kind, LOCAL, METADATA, Name};
use super::metadata::Reference;
use super::outline::{BodyText, Labels, number_after};
use super::records::Record;
use super::{Parser, Scope, Text};
use crate::constants::Const;
use crate::error::Result;
use crate::translate::{Attachment, Translator, Value};
use crate::types::{TypeId, Types};
use crate::{Body, Input};

struct Local {
    /// A forward reference until it is defined.
    value: Value,
    /// Where it was first used, while it is not defined.
    awaited_at: Option<usize>,
}

pub(super) struct BodyScope<'a> {
    pub translator: Translator<'a>,
    /// The nodes that the current instruction has written in place.
    pub inline: Metadata,
    labels: Labels<'a>,
    numbers: FxHashMap<Name<'a>, u32>,
    locals: Vec<Local>,
    /// The number that the next unnamed value or block gets.
    next_number: u32,
    /// They wait for the instruction that they stand before.
    pub records: Vec<Record>,
    instruction_starts: Vec<usize>,
}

impl Scope for BodyScope<'_> {
    const IS_MODULE: bool = false;

    fn types(&mut self) -> &mut Types {
        &mut self.translator.scratch.types
    }

    fn constants(&mut self) -> (&mut Vec<Const>, usize) {
        (&mut self.translator.scratch.constants, self.translator.header.constants.len())
    }

    fn metadata(&mut self) -> &mut Metadata {
        &mut self.inline
    }
}

pub(super) type BodyParser<'a> = Parser<'a, 'a, BodyScope<'a>>;

pub(super) fn node<'n>(reference: Reference, module: &'n gisel_mir::Module, inline: &'n Metadata) -> Node<'n> {
    match reference {
        Reference::Numbered(id) => module.debug.metadata.node(id),
        Reference::Inline(id) => inline.node(id),
    }
}

pub fn read_body<'a>(input: &'a Input, text: &'a Text, body: &Body, mut translator: Translator<'a>) -> Result<()> {
    let source = &text.bodies[&body.symbol];
    let mut labels = source.find_labels(text.bytes)?;
    if !labels.guessed.is_empty() {
        // Only parsing tells how many values have no name, and so the numbers of the blocks that have no label.
        let guesses: Vec<_> = labels.guessed.iter().filter_map(|name| labels.blocks.remove_entry(name)).collect();
        let BodyParser { lexer, scope, .. } = parse_body(text, source, labels, translator)?;
        (labels, translator) = (scope.labels, scope.translator.restart(input, body));
        labels.guessed.clear();
        let were_right = guesses.iter().all(|(name, block)| labels.blocks.get(name) == Some(block));
        if !were_right && text.takes_block_addresses() {
            return Err(lexer.locate(error!("unsupported: `blockaddress` with blocks and values that have no names")));
        }
    }
    let BodyParser { lexer, scope, .. } = parse_body(text, source, labels, translator)?;
    let BodyScope { translator, locals, numbers, instruction_starts, .. } = scope;
    let awaited = numbers.iter().filter_map(|(name, &number)| Some((locals[number as usize].awaited_at?, name)));
    if let Some((offset, name)) = awaited.min_by_key(|&(offset, _)| offset) {
        return Err(lexer.locate_at(error!("%{name} is not defined"), offset));
    }
    translator.finish(&|number| Some(locals[number as usize].value)).map_err(|error| {
        let start = error.instruction().and_then(|number| instruction_starts.get(number));
        lexer.locate_at(error, start.copied().unwrap_or(lexer.token.start))
    })
}

fn parse_body<'a>(
    text: &'a Text,
    source: &'a BodyText,
    labels: Labels<'a>,
    translator: Translator<'a>,
) -> Result<BodyParser<'a>> {
    let scope = BodyScope {
        translator,
        inline: Metadata::default(),
        labels,
        numbers: FxHashMap::default(),
        locals: Vec::new(),
        next_number: 0,
        records: Vec::new(),
        instruction_starts: Vec::new(),
    };
    let mut parser = Parser { lexer: source.lexer(text.bytes), text, scope, depth: 0 };
    parser.located(|parser| parser.blocks(source))?;
    Ok(parser)
}

impl<'a> BodyParser<'a> {
    /// Stops at the closing brace.
    fn blocks(&mut self, body: &BodyText<'a>) -> Result<()> {
        let mut arguments = Vec::new();
        self.scope.translator.arguments(|argument| arguments.push(argument))?;
        let translator = &mut self.scope.translator;
        for &(attachment, node) in &body.attachments {
            translator.attach_to_function(attachment, translator.module.debug.metadata.node(node))?;
        }
        body.params.iter().zip(arguments).try_for_each(|(name, value)| self.define(name.clone(), value))?;
        (1..self.scope.labels.count).for_each(|_| _ = self.scope.translator.new_block());
        for position in 0.. {
            self.located(|parser| parser.start_block(Block(position)))?;
            while self.scope.translator.is_open() {
                let start = self.lexer.token.start;
                self.located(Self::statement).map_err(|error| error.in_source(self.source_line(start)))?;
            }
            while self.lexer.eat_word("uselistorder") {
                match self.lexer.token.word() {
                    "label" => _ = self.label()?,
                    _ => _ = self.typed_value()?,
                }
                self.lexer.expect(b',')?;
                self.lexer.skip_brackets(b"{}")?;
            }
            if self.lexer.is(b'}') {
                break;
            }
        }
        Ok(())
    }

    fn start_block(&mut self, block: Block) -> Result<()> {
        let label = (self.lexer.token.kind == Kind::Label).then(|| self.lexer.advance().name());
        let (label, scope) = (label.filter(Name::is_given), &mut self.scope);
        if label.is_none() {
            let implied = *scope.labels.blocks.entry(Name::Number(scope.next_number)).or_insert(block);
            ensure!(implied == block, "this block needs a label");
        }
        scope.next_number = number_after(label.as_ref(), scope.next_number);
        if block.0 == 0 {
            return Ok(());
        }
        // A block without a terminator was not counted. Its end reports that.
        let block = if block.0 < scope.labels.count { block } else { scope.translator.new_block() };
        scope.translator.enter(block)
    }

    fn statement(&mut self) -> Result<()> {
        if self.lexer.token.kind == HASH {
            return self.debug_record();
        }
        self.scope.instruction_starts.push(self.lexer.token.start);
        let name = (self.lexer.token.kind == LOCAL).then(|| self.lexer.advance().name());
        if name.is_some() {
            self.lexer.expect(b'=')?;
        }
        let result = self.instruction()?;
        self.scope.translator.end_instruction();
        match name {
            Some(name) if result.ty() == TypeId::VOID => bail!("%{name} names an instruction that has no result"),
            None if result.ty() == TypeId::VOID => {}
            name => self.define(name, result)?,
        }
        while self.lexer.eat(b',') {
            self.attachment()?;
        }
        let BodyScope { translator, inline, records, .. } = &mut self.scope;
        if !records.is_empty() {
            records.drain(..).for_each(|record| record.report(translator, inline));
        }
        inline.clear();
        Ok(())
    }

    fn attachment(&mut self) -> Result<()> {
        let (kind, reference) = (self.lexer.take(METADATA, "a metadata attachment")?.text, self.metadata()?);
        let BodyScope { translator, inline, .. } = &mut self.scope;
        let Some(attachment) = Attachment::named(&String::from_utf8_lossy(kind))? else { return Ok(()) };
        translator.attach(translator.instruction_count() - 1, attachment, node(reference, translator.module, inline))
    }

    /// Where in the source the instruction that starts at `start` is, if its line of text says so.
    #[cold]
    fn source_line(&mut self, start: usize) -> Option<String> {
        let end = memchr::memchr(b'\n', &self.text.bytes[start..]).map_or(self.text.bytes.len(), |len| start + len);
        self.lexer.seek(start + memchr::memmem::rfind(&self.text.bytes[start..end], b"!dbg ")?);
        self.lexer.advance();
        let (reference, module) = (self.metadata().ok()?, self.scope.translator.module);
        module.debug.metadata.source_line(Location::from(node(reference, module, &self.scope.inline)))
    }

    fn define(&mut self, name: Option<Name<'a>>, value: Value) -> Result<()> {
        let scope = &mut self.scope;
        let (name, implied) = (name.filter(Name::is_given), Name::Number(scope.next_number));
        scope.next_number = number_after(name.as_ref(), scope.next_number);
        let name = name.unwrap_or(implied);
        let number = *scope.numbers.entry(name.clone()).or_insert(scope.locals.len() as u32);
        let defined = Local { value, awaited_at: None };
        let Some(local) = scope.locals.get_mut(number as usize) else {
            scope.locals.push(defined);
            return Ok(());
        };
        let Some(offset) = local.awaited_at else { bail!("%{name} is defined twice") };
        let checked = scope.translator.types().expect(value.ty(), local.value.ty());
        *local = defined;
        checked.map_err(|error| self.lexer.locate_at(error, offset))
    }

    pub(super) fn typed_value(&mut self) -> Result<Value> {
        let ty = self.ty()?;
        self.value(ty)
    }

    pub(super) fn value(&mut self, ty: TypeId) -> Result<Value> {
        let start = self.lexer.token.start;
        let value = self.unchecked_value(ty)?;
        let checked = self.scope.types().expect(value.ty(), ty);
        checked.map(|()| value).map_err(|error| self.lexer.locate_at(error, start))
    }

    /// A value that is of type `ty` unless its definition says otherwise.
    pub(super) fn unchecked_value(&mut self, ty: TypeId) -> Result<Value> {
        if self.lexer.token.kind != LOCAL {
            let id = self.constant(ty)?;
            return Ok(Value::constant(self.scope.translator.pool().get(id)?.ty, id));
        }
        let (token, BodyScope { numbers, locals, .. }) = (self.lexer.advance(), &mut self.scope);
        let number = *numbers.entry(token.name()).or_insert_with(|| {
            let number = locals.len() as u32;
            locals.push(Local { value: Value::forward(ty, number), awaited_at: Some(token.start) });
            number
        });
        Ok(locals[number as usize].value)
    }

    /// `label %name`.
    pub(super) fn label(&mut self) -> Result<Block> {
        self.lexer.expect_word("label")?;
        self.block()
    }

    pub(super) fn block(&mut self) -> Result<Block> {
        let token = self.lexer.take(LOCAL, "a label")?;
        let problem = match self.scope.labels.blocks.get(&token.name()) {
            Some(&block) if block.0 < self.scope.labels.count => return Ok(block),
            Some(_) => "does not end in a terminator",
            None if !self.scope.labels.guessed.is_empty() => return Ok(Block(self.scope.labels.count - 1)),
            None => "is not defined",
        };
        Err(self.lexer.locate_at(error!("the block %{} {problem}", token.name()), token.start))
    }
}
