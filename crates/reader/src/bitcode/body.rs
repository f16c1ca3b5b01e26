//! A function block: its values, blocks, constants and metadata. Instructions are decoded in [`super::instructions`].

use gisel_mir::Block as MirBlock;
use gisel_mir::debug::{Kind, Location, Node};

use super::Bitcode;
use super::codes::function::*;
use super::codes::{attachment, block, too_short, unknown};
use super::metadata::Numbering;
use super::stream::{Block, BlockReader, Entry, PositionForm, Record};
use crate::Body;
use crate::constants::{Const, ConstId, ConstKind};
use crate::error::Result;
use crate::translate::{Attachment, MetadataArgument, RecordKind, Translator, Value};
use crate::types::TypeId;

pub type MetadataArguments<'a> = smallvec::SmallVec<[MetadataArgument<'a>; 6]>;

/// What a worker keeps between functions.
#[derive(Default)]
pub struct Buffers {
    record: Record,
    lists: Lists,
}

#[derive(Default)]
pub struct Lists {
    /// Every value by its number: the module's, then the function's.
    pub values: Vec<Value>,
    pub operands: Vec<Value>,
    pub pairs: Vec<(Value, MirBlock)>,
}

pub(super) struct BodyDecoder<'a> {
    pub bitcode: &'a Bitcode<'a>,
    pub translator: Translator<'a>,
    pub lists: &'a mut Lists,
    /// The tag of an operand bundle that has been read for the next call.
    pub bundle: Option<&'a [u8]>,
    numbering: Numbering,
    block_position: u64,
    location: Location,
}

/// `buffers` must be new, or last have been used for the same module.
pub fn read_body<'a>(
    bitcode: &'a Bitcode,
    body: &Body,
    buffers: &'a mut Buffers,
    translator: Translator<'a>,
) -> Result<()> {
    let Buffers { record, lists } = buffers;
    if lists.values.len() < bitcode.values.len() {
        lists.values.clone_from(&bitcode.values);
    }
    lists.values.truncate(bitcode.values.len());
    let (block, numbering) = bitcode.bodies[body.index];
    let location = Location::default();
    let mut decoder = BodyDecoder { bitcode, translator, lists, bundle: None, numbering, block_position: 0, location };
    let mut entries = bitcode.open(block);
    let result = decoder.read(&mut entries, record, block.bits()).and_then(|()| {
        let values = &decoder.lists.values;
        decoder.translator.finish(&|number| values.get(number as usize).copied())
    });
    result.map_err(|error| bitcode.blame_producer(entries.locate(error)))
}

#[inline]
fn is_instruction(code: u32) -> bool {
    !matches!(code, BLOCK_COUNT | LOCATION | LOCATION_AGAIN | BUNDLE | BLOCK_ADDRESS_USERS..=LAST_DEBUG_RECORD)
}

impl<'a> BodyDecoder<'a> {
    fn read(&mut self, entries: &mut BlockReader, record: &mut Record, bits: usize) -> Result<()> {
        self.translator.arguments(|argument| self.lists.values.push(argument))?;
        let position_form =
            if self.translator.module.debug.units.is_empty() { None } else { entries.position_form(LOCATION) };
        let (load_form, store_form) = self.bitcode.access_forms;
        loop {
            let id = entries.next_id();
            let result = if id == load_form.id
                && let Some(operands) = entries.next_access::<true>(load_form)
            {
                self.open_block()?;
                self.instruction(LOAD, &operands)
            } else if id == store_form.id
                && let Some(operands) = entries.next_access::<false>(store_form)
            {
                self.open_block()?;
                self.instruction(STORE, &operands)
            } else {
                match entries.next(record)? {
                    Entry::Record(code) if is_instruction(code) => {
                        self.open_block()?;
                        self.instruction(code, record)
                    }
                    Entry::Record(code) => {
                        self.read_other(code, record, bits)?;
                        continue;
                    }
                    Entry::Block(nested) => {
                        self.read_nested(nested, record)?;
                        continue;
                    }
                    Entry::End => return Ok(()),
                }
            };
            let result = match result {
                Ok(result) => result,
                Err(error) => return Err(entries.locate(error).in_source(self.source_line(entries, record))),
            };
            self.translator.end_instruction();
            if result.ty() != TypeId::VOID {
                self.lists.values.push(result);
            }
            if let Some(form) = position_form {
                match entries.next_id() {
                    id if id == form.id => self.read_position(entries, form)?,
                    _ if entries.skip_empty_record(LOCATION_AGAIN) => self.translator.locate(self.location)?,
                    _ => {}
                }
            }
        }
    }

    #[inline(always)]
    fn open_block(&mut self) -> Result<()> {
        if self.translator.is_open() { Ok(()) } else { self.enter_next_block() }
    }

    #[inline(never)]
    fn enter_next_block(&mut self) -> Result<()> {
        self.block_position += 1;
        self.translator.enter(self.translator.block_at(self.block_position)?)
    }

    #[inline(never)]
    fn read_position(&mut self, entries: &mut BlockReader, form: PositionForm) -> Result<()> {
        entries.next_position(form).map_or(Ok(()), |position| self.locate(position))
    }

    #[inline(always)]
    fn locate(&mut self, [line, column, scope, inlined_at]: [u64; 4]) -> Result<()> {
        let (scope, inlined_at) = (self.numbering.optional(scope), self.numbering.optional(inlined_at));
        self.location = Location { line: line as u32, column: column as u32, scope, inlined_at };
        self.translator.locate(self.location)
    }

    /// Where in the source the instruction just read is. The next record says so.
    #[cold]
    fn source_line(&self, entries: &mut BlockReader, record: &mut Record) -> Option<String> {
        let location = match (entries.next(record).ok()?, &record[..]) {
            (Entry::Record(LOCATION), &[line, _, scope, ..]) => {
                Location { line: line as u32, scope: self.numbering.optional(scope), ..Location::default() }
            }
            (Entry::Record(LOCATION_AGAIN), _) => self.location,
            _ => return None,
        };
        self.translator.module.debug.metadata.source_line(location)
    }

    /// A record that is not an instruction.
    #[inline(never)]
    fn read_other(&mut self, code: u32, operands: &[u64], bits: usize) -> Result<()> {
        match (code, operands) {
            (BLOCK_COUNT, &[count]) => {
                // The shortest terminator takes two bits.
                let is_first = self.translator.block_count() == 1;
                ensure!(is_first && count <= bits as u64 / 2, "a function's block count is damaged");
                (1..count).for_each(|_| _ = self.translator.new_block());
            }
            (LOCATION, &[line, column, scope, inlined_at, ..]) => self.locate([line, column, scope, inlined_at])?,
            (LOCATION_AGAIN, _) => self.translator.locate(self.location)?,
            (BUNDLE, &[tag, ..]) => {
                let name = self.bitcode.bundle_tags.get(tag as usize).ok_or_else(|| unknown("operand bundle", tag))?;
                self.bundle = Some(name);
            }
            (DEBUG_DECLARE | DEBUG_VALUE, &[location, variable, expression, values]) => {
                let kind = if code == DEBUG_DECLARE { RecordKind::Declare } else { RecordKind::Value };
                self.debug_record(kind, location, &[values, variable, expression]);
            }
            (SIMPLE_DEBUG_VALUE, &[location, variable, expression, distance]) => {
                let value = self.lists.values.get(self.lists.values.len().wrapping_sub(distance as usize));
                self.translator.record_value(
                    value.copied(),
                    self.node(variable),
                    self.node(expression),
                    self.node(location),
                );
            }
            (DEBUG_ASSIGN, &[location, variable, expression, values, id, path, address]) => {
                self.debug_record(RecordKind::Assign, location, &[values, variable, expression, id, address, path]);
            }
            (BLOCK_ADDRESS_USERS | DEBUG_VALUE..=LAST_DEBUG_RECORD, _) => {}
            _ => return Err(too_short()),
        }
        Ok(())
    }

    #[inline]
    fn node(&self, number: u64) -> Node<'a> {
        self.translator.module.debug.metadata.node(self.numbering.node(number))
    }

    fn debug_record(&mut self, kind: RecordKind, location: u64, nodes: &[u64]) {
        if self.translator.reads(kind) {
            let mut arguments = MetadataArguments::new();
            nodes.iter().for_each(|&number| self.push_metadata(number, &mut arguments));
            self.translator.record(kind, &arguments, Some(self.node(location)));
        }
    }

    /// A list of values is spread out.
    pub fn push_metadata(&self, number: u64, arguments: &mut MetadataArguments<'a>) {
        let argument = |node: Node<'a>| {
            let value = match node.kind() {
                Kind::Local | Kind::Constant => self.lists.values.get(node.index() as usize),
                _ => None,
            };
            value.map_or(MetadataArgument::Node(node), |&value| MetadataArgument::Value(value))
        };
        match self.node(number) {
            list if list.kind() == Kind::ArgumentList => arguments.extend(list.elements().map(argument)),
            node => arguments.push(argument(node)),
        }
    }

    #[inline(never)]
    fn read_nested(&mut self, nested: Block, record: &mut Record) -> Result<()> {
        match nested.id {
            block::CONSTANTS => {
                // A constant's number is its value's, so arguments hold places among the constants.
                let (shared, values) = (self.bitcode.values.len(), &mut self.lists.values);
                let (symbol_count, scratch) = (self.translator.module.symbols.len(), &mut *self.translator.scratch);
                let gap = Const { ty: TypeId::VOID, kind: ConstKind::Refused("a variable in a constant") };
                scratch.constants.resize(values.len() - shared, gap);
                self.bitcode.read_constants(nested, record, &scratch.types, symbol_count, &mut scratch.constants)?;
                ensure!(scratch.constants.len() < Value::LIMIT as usize / 2, "unsupported: this many constants");
                let new = scratch.constants.iter().zip(shared..).skip(values.len() - shared);
                values.extend(new.map(|(constant, id)| Value::constant(constant.ty, ConstId::new(id))));
                Ok(())
            }
            block::ATTACHMENTS => self.bitcode.open(nested).for_each_in(record, &mut |_, record| self.attach(record)),
            _ => Ok(()),
        }
    }

    /// Pairs of a kind and a node, after the number of an instruction unless they are the function's.
    fn attach(&mut self, operands: &[u64]) -> Result<()> {
        let (instruction, pairs) = operands.split_at(operands.len() % 2);
        for pair in pairs.chunks_exact(2) {
            let Some(kind) = attachment(pair[0])? else { continue };
            if matches!(kind, Attachment::AccessType) && !self.translator.header.is_open {
                continue;
            }
            match *instruction {
                [number] => self.translator.attach(number as usize, kind, self.node(pair[1]))?,
                _ => self.translator.attach_to_function(kind, self.node(pair[1]))?,
            }
        }
        Ok(())
    }
}
