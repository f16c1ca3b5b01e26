//! The bitstream container: nested blocks of records, which abbreviations pack into few bits.
//!
//! An abbreviation is compiled once into masks, and every record is decoded into one buffer that the caller reuses.

use std::num::NonZero;

use crate::error::{Error, Place, Result};

const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const UNABBREVIATED: u64 = 3;
const FIRST_ABBREVIATION: usize = 4;
const SET_BLOCK_ID: u32 = 1;
const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// How a number is written. A literal has no bits, and a fixed-width field no `more` bit.
#[derive(Clone, Copy, PartialEq)]
struct Encoding {
    literal: u64,
    mask: u32,
    /// The bit that says that another chunk follows.
    more: u32,
    width: u32,
    /// For a number of two or three chunks, the `more` bits of those, and where their other bits go in the number.
    more_bits: u32,
    digits: [u32; 3],
}

impl Encoding {
    const fn fixed(width: u32) -> Encoding {
        Encoding { literal: 0, mask: ((1u64 << width) - 1) as u32, more: 0, width, more_bits: 0, digits: [0; 3] }
    }

    const fn variable(width: u32) -> Encoding {
        let mut encoding = Encoding { more: ((1u64 << width) >> 1) as u32, ..Encoding::fixed(width) };
        if let 2..=10 = width {
            let (more, digit) = (encoding.more, encoding.more - 1);
            encoding.more_bits = more << width | more << (2 * width);
            encoding.digits = [digit, digit << (width - 1), digit << (2 * (width - 1))];
        }
        encoding
    }
}

#[derive(Clone, Copy)]
enum Tail {
    None,
    Array(Encoding),
    Characters,
    Blob,
}

pub struct Abbreviation {
    code: Encoding,
    fields: Box<[Encoding]>,
    tail: Tail,
}

/// The abbreviations that every block of a kind starts with.
#[derive(Default)]
pub struct BlockInfo {
    abbreviations: [Vec<Abbreviation>; 32],
}

#[derive(Clone, Copy)]
struct Bits<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl Bits<'_> {
    /// At least the next 57 bits. Those past the end are zeros, which end any number and any block.
    #[inline(always)]
    fn peek(&self) -> u64 {
        let start = self.position / 8;
        let word = match self.bytes.get(start..start + 8) {
            Some(word) => u64::from_le_bytes(word.try_into().unwrap_or_default()),
            None => last_word(self.bytes, start),
        };
        word >> (self.position % 8)
    }

    #[inline(always)]
    fn read(&mut self, encoding: &Encoding) -> u64 {
        let word = self.peek();
        let mut chunk = word as u32 & encoding.mask;
        if chunk & encoding.more == 0 {
            self.position += encoding.width as usize;
            return u64::from(chunk) | encoding.literal;
        }
        let ends = !word as u32 & encoding.more_bits;
        if ends != 0 {
            self.position += ends.trailing_zeros() as usize + 1;
            let (chunks, [first, second, third]) = (word as u32 & (ends ^ (ends - 1)), encoding.digits);
            return u64::from(chunks & first | chunks >> 1 & second | chunks >> 2 & third);
        }
        self.position += encoding.width as usize;
        let (mut value, mut shift) = (u64::from(chunk ^ encoding.more), 0u32);
        while chunk & encoding.more != 0 {
            chunk = self.peek() as u32 & encoding.mask;
            self.position += encoding.width as usize;
            shift = shift.wrapping_add(encoding.width - 1);
            value |= u64::from(chunk & !encoding.more).wrapping_shl(shift);
        }
        value
    }

    #[inline(always)]
    fn fixed(&mut self, width: u32) -> u64 {
        self.read(&Encoding::fixed(width))
    }

    #[inline(always)]
    fn variable(&mut self, width: u32) -> u64 {
        self.read(&Encoding::variable(width))
    }

    /// As [`Self::variable`] for six bits.
    #[inline(always)]
    fn wide_operand(&mut self) -> u64 {
        let value;
        (value, self.position) = match short_operand(self.peek()) {
            Some((value, width)) => (value, self.position + width),
            None => self.long_operand(),
        };
        value
    }

    #[inline(always)]
    fn wide_pair(&mut self) -> [u64; 2] {
        let word = self.peek();
        if let Some((first, width)) = short_operand(word)
            && let Some((second, further)) = short_operand(word >> width)
        {
            self.position += width + further;
            return [first, second];
        }
        let (first, position) = self.long_operand();
        let second;
        (second, self.position) = Bits { position, ..*self }.long_operand();
        [first, second]
    }

    /// With the position after it.
    #[inline(never)]
    fn long_operand(mut self) -> (u64, usize) {
        (self.variable(6), self.position)
    }

    fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }
}

/// The number in chunks of six bits that `word` starts with, and its width, if it has at most four chunks. The sizes of
/// operands are hard to predict, so it does not branch on them.
#[inline(always)]
fn short_operand(word: u64) -> Option<(u64, usize)> {
    const MORE_BITS: u32 = 0x82_0820;
    let ends = NonZero::new(!word as u32 & MORE_BITS)?;
    let chunks = word as u32 & (ends.get() ^ (ends.get() - 1));
    let pairs = chunks & 0x1_f01f | chunks >> 1 & 0x3e_03e0;
    let value = pairs & 0x3ff | pairs >> 2 & 0xf_fc00;
    Some((value.into(), ends.trailing_zeros() as usize + 1))
}

/// Gives the position after them. On its own, the loop has all that it needs in registers.
#[inline(never)]
fn wide_operands(mut bits: Bits, operands: &mut [u64]) -> usize {
    let (pairs, odd) = operands.as_chunks_mut::<2>();
    for pair in pairs {
        *pair = bits.wide_pair();
    }
    odd.iter_mut().for_each(|operand| *operand = bits.wide_operand());
    bits.position
}

#[cold]
fn last_word(bytes: &[u8], start: usize) -> u64 {
    crate::constants::little_endian(bytes.get(start..).unwrap_or_default()) as u64
}

/// Where a block is. Positions count bits.
#[derive(Clone, Copy)]
pub struct Block {
    pub id: u32,
    width: u32,
    start: usize,
    end: usize,
}

impl Block {
    /// The stream itself, after its magic number.
    pub fn outermost(bytes: &[u8]) -> Block {
        Block { id: u32::MAX, width: 2, start: 32, end: bytes.len() * 8 }
    }

    pub fn bits(self) -> usize {
        self.end - self.start
    }
}

#[derive(Clone, Copy)]
pub enum Entry {
    End,
    /// The reader has moved past it.
    Block(Block),
    /// Holds the record's code.
    Record(u32),
}

/// The operands of the record that was read last.
#[derive(Default)]
pub struct Record {
    /// It only grows.
    buffer: Vec<u64>,
    len: usize,
    blob: std::ops::Range<usize>,
}

impl Record {
    /// Keeps the first `start` operands and makes room for `count` more.
    #[inline(always)]
    fn room(&mut self, start: usize, count: usize) -> &mut [u64] {
        self.len = start + count;
        if self.buffer.len() < self.len {
            self.grow();
        }
        &mut self.buffer[start..start + count]
    }

    #[cold]
    fn grow(&mut self) {
        self.buffer.resize(self.len, 0);
    }

    pub fn blob<'a>(&self, bytes: &'a [u8]) -> &'a [u8] {
        bytes.get(self.blob.clone()).unwrap_or_default()
    }
}

impl std::ops::Deref for Record {
    type Target = [u64];
    #[inline(always)]
    fn deref(&self) -> &[u64] {
        &self.buffer[..self.len]
    }
}

/// Operands that each hold a byte.
pub fn text(operands: &[u64]) -> Vec<u8> {
    operands.iter().map(|&byte| byte as u8).collect()
}

/// Undoes the rotation that puts a number's sign in its lowest bit.
#[inline]
pub fn signed(operand: u64) -> i64 {
    match (operand >> 1) as i64 {
        magnitude if operand & 1 == 0 => magnitude,
        0 => i64::MIN,
        magnitude => -magnitude,
    }
}

/// The numbers in a blob, each in chunks of six bits.
pub fn packed_lengths(bytes: &[u8]) -> impl Iterator<Item = u64> {
    let mut bits = Bits { bytes, position: 0 };
    std::iter::from_fn(move || (bits.position < bytes.len() * 8).then(|| bits.variable(6)))
}

/// The abbreviation for source positions. Half of the records of a function with debug information have it.
#[derive(Clone, Copy)]
pub struct PositionForm<'a> {
    pub id: u64,
    /// What follows the line, the column, the scope and the call.
    rest: &'a [Encoding],
}

/// The abbreviation for loads or for stores, which are half of all unoptimised instructions. It has a pointer, a type
/// or a value, an alignment and a flag.
#[derive(Clone, Copy)]
pub struct AccessForm {
    pub id: u64,
    /// Of a load's type.
    type_width: u32,
}

impl Default for AccessForm {
    /// No record has it.
    fn default() -> AccessForm {
        AccessForm { id: u64::MAX, type_width: 0 }
    }
}

pub struct BlockReader<'a> {
    bits: Bits<'a>,
    id: Encoding,
    end: usize,
    inherited: &'a [Abbreviation],
    own: Vec<Abbreviation>,
}

impl<'a> BlockReader<'a> {
    pub fn new(bytes: &'a [u8], block: Block, info: Option<&'a BlockInfo>) -> Self {
        let inherited = info.and_then(|info| info.abbreviations.get(block.id as usize)).map_or(&[][..], |list| list);
        let bits = Bits { bytes, position: block.start };
        BlockReader { bits, id: Encoding::fixed(block.width), end: block.end, inherited, own: Vec::new() }
    }

    pub fn byte_offset(&self) -> usize {
        self.bits.position.min(self.end) / 8
    }

    #[cold]
    pub fn locate(&self, error: Error) -> Error {
        error.at(|| Place::Byte(self.byte_offset()))
    }

    pub fn is_at_end(&self) -> bool {
        self.bits.position >= self.end
    }

    #[inline(always)]
    pub fn next(&mut self, record: &mut Record) -> Result<Entry> {
        loop {
            // A copy stays in registers.
            let mut bits = self.bits;
            let id = bits.peek() & u64::from(self.id.mask);
            bits.position += self.id.width as usize;
            let code = match id {
                UNABBREVIATED => {
                    let [code, count] = bits.wide_pair();
                    let count = self.fitting(count, bits, 6)?;
                    bits.position = wide_operands(bits, record.room(0, count));
                    code
                }
                id @ (END_BLOCK | ENTER_BLOCK | DEFINE_ABBREVIATION) => {
                    self.bits = bits;
                    match self.structure(id)? {
                        Some(entry) => return Ok(entry),
                        None => continue,
                    }
                }
                id => self.abbreviated(id as usize - FIRST_ABBREVIATION, &mut bits, record)?,
            };
            self.bits.position = bits.position;
            ensure!(bits.position <= self.end, "a record runs past the end of its block");
            return Ok(Entry::Record(code as u32));
        }
    }

    /// The number and the fields of the first abbreviation without a list that the block inherits for this code.
    fn plain_abbreviation(&self, code: u32) -> Option<(u64, &'a [Encoding])> {
        self.inherited.iter().zip(FIRST_ABBREVIATION as u64..).find_map(|(abbreviation, id)| {
            let has_code = abbreviation.code.width == 0 && abbreviation.code.literal == u64::from(code);
            (has_code && matches!(abbreviation.tail, Tail::None)).then_some((id, &*abbreviation.fields))
        })
    }

    pub fn position_form(&self, code: u32) -> Option<PositionForm<'a>> {
        let (id, fields) = self.plain_abbreviation(code)?;
        Some(PositionForm { id, rest: fields.strip_prefix(&[6, 8, 6, 6].map(Encoding::variable))? })
    }

    pub fn access_form<const IS_LOAD: bool>(&self, code: u32) -> AccessForm {
        let Some((id, &[pointer, second, align, flag])) = self.plain_abbreviation(code) else {
            return AccessForm::default();
        };
        let usual = if IS_LOAD { Encoding::fixed(second.width.min(20)) } else { Encoding::variable(6) };
        let is_usual =
            [pointer, second, align, flag] == [Encoding::variable(6), usual, Encoding::variable(4), Encoding::fixed(1)];
        if is_usual { AccessForm { id, type_width: second.width } } else { AccessForm::default() }
    }

    /// The number of the next entry's abbreviation.
    #[inline(always)]
    pub fn next_id(&self) -> u64 {
        self.bits.peek() & u64::from(self.id.mask)
    }

    /// Reads the next record if it has this code, no abbreviation and no operands.
    #[inline(always)]
    pub fn skip_empty_record(&mut self, code: u32) -> bool {
        debug_assert!((32..1 << 10).contains(&code), "it takes two chunks");
        const WIDTH: u32 = 3 * 6;
        let expected = UNABBREVIATED | u64::from(code & 31 | 32 | code >> 5 << 6) << self.id.width;
        let end = self.bits.position + (self.id.width + WIDTH) as usize;
        let is_next = self.bits.peek() & ((1 << (self.id.width + WIDTH)) - 1) == expected && end <= self.end;
        if is_next {
            self.bits.position = end;
        }
        is_next
    }

    /// A faster [`Self::next`] for a record that has this form. It leaves one with large numbers unread.
    #[inline(always)]
    pub fn next_access<const IS_LOAD: bool>(&mut self, form: AccessForm) -> Option<[u64; 4]> {
        let start = self.bits.position + self.id.width as usize;
        let word = Bits { position: start, ..self.bits }.peek();
        let (pointer, first_width) = short_operand(word)?;
        let word = word >> first_width;
        let (second, second_width) = match IS_LOAD {
            true => (word & ((1 << form.type_width) - 1), form.type_width as usize),
            false => short_operand(word)?,
        };
        let (word, end) = (word >> second_width, start + first_width + second_width + 5);
        if word & 8 != 0 || end > self.end {
            return None;
        }
        self.bits.position = end;
        Some([pointer, second, word & 7, word >> 4 & 1])
    }

    /// A faster [`Self::next`] for a record that has this form. It leaves a damaged one unread.
    #[inline(always)]
    pub fn next_position(&mut self, form: PositionForm) -> Option<[u64; 4]> {
        let mut bits = self.bits;
        bits.position += self.id.width as usize;
        let (line, column, [scope, call]) = (bits.wide_operand(), bits.variable(8), bits.wide_pair());
        for encoding in form.rest {
            bits.read(encoding);
        }
        if bits.position > self.end {
            return None;
        }
        self.bits.position = bits.position;
        Some([line, column, scope, call])
    }

    /// Gives each record of the block to `receive`, and skips nested blocks.
    pub fn for_each(mut self, mut receive: impl FnMut(u32, &Record) -> Result<()>) -> Result<()> {
        let mut record = Record::default();
        self.for_each_in(&mut record, &mut receive)
    }

    /// The same with the caller's buffer.
    pub fn for_each_in(
        &mut self,
        record: &mut Record,
        receive: &mut dyn FnMut(u32, &Record) -> Result<()>,
    ) -> Result<()> {
        loop {
            match self.next(record).map_err(|error| self.locate(error))? {
                Entry::End => return Ok(()),
                Entry::Block(_) => {}
                Entry::Record(code) => receive(code, record).map_err(|error| self.locate(error))?,
            }
        }
    }

    /// Reads the length of a list whose elements take at least `width` bits each.
    #[inline(always)]
    fn count(&self, bits: &mut Bits, width: u32) -> Result<usize> {
        let count = bits.variable(6);
        self.fitting(count, *bits, width)
    }

    #[inline(always)]
    fn fitting(&self, count: u64, bits: Bits, width: u32) -> Result<usize> {
        let fits = count >> 32 == 0 && bits.position as u64 + count * u64::from(width) <= self.end as u64;
        ensure!(fits, "a record runs past the end of its block");
        Ok(count as usize)
    }

    #[inline(always)]
    fn abbreviated(&self, index: usize, bits: &mut Bits, record: &mut Record) -> Result<u64> {
        let abbreviation = self.inherited.get(index).or_else(|| self.own.get(index - self.inherited.len()));
        let Some(Abbreviation { code, fields, tail }) = abbreviation else { bail!("an abbreviation is not defined") };
        let code = if code.width == 0 { code.literal } else { bits.read(code) };
        for (operand, encoding) in record.room(0, fields.len()).iter_mut().zip(fields) {
            *operand = bits.read(encoding);
        }
        match *tail {
            Tail::None => {}
            Tail::Array(element) => {
                let count = self.count(bits, element.width)?;
                for operand in record.room(fields.len(), count) {
                    *operand = bits.read(&element);
                }
            }
            Tail::Characters => {
                let count = self.count(bits, 6)?;
                for operand in record.room(fields.len(), count) {
                    *operand = CHAR6[bits.fixed(6) as usize].into();
                }
            }
            Tail::Blob => {
                let count = self.count(bits, 8)?;
                bits.align();
                record.blob = bits.position / 8..bits.position / 8 + count;
                bits.position += count * 8;
                bits.align();
            }
        }
        Ok(code)
    }

    #[inline(never)]
    fn structure(&mut self, id: u64) -> Result<Option<Entry>> {
        match id {
            END_BLOCK => {
                self.bits.align();
                ensure!(self.bits.position == self.end, "a block does not end where its header says");
                Ok(Some(Entry::End))
            }
            ENTER_BLOCK => {
                let (id, width) = (self.bits.variable(8), self.bits.variable(4));
                self.bits.align();
                let words = self.bits.fixed(32) as usize;
                let (start, end) = (self.bits.position, self.bits.position + words * 32);
                ensure!(end <= self.bits.bytes.len() * 8, "the file is truncated: a block runs past its end");
                ensure!(end <= self.end && (2..=32).contains(&width), "a block's header is damaged");
                self.bits.position = end;
                Ok(Some(Entry::Block(Block { id: id as u32, width: width as u32, start, end })))
            }
            _ => {
                let abbreviation = self.abbreviation()?;
                self.own.push(abbreviation);
                Ok(None)
            }
        }
    }

    fn abbreviation(&mut self) -> Result<Abbreviation> {
        let count = self.bits.variable(5);
        ensure!(count <= 256, "an abbreviation is damaged");
        let (mut fields, mut tail, mut is_element) = (Vec::new(), Tail::None, false);
        for index in 0..count {
            let kind = if self.bits.fixed(1) == 1 { 0 } else { self.bits.fixed(3) + 1 };
            let encoding = match (kind, count - index, is_element) {
                (0, ..) => Encoding { literal: self.bits.variable(8), ..Encoding::fixed(0) },
                (2 | 3, ..) => match self.bits.variable(5) {
                    width @ ..=32 if kind == 2 => Encoding::fixed(width as u32),
                    width @ (0 | 2..=32) => Encoding::variable(width as u32),
                    _ => bail!("an abbreviation is damaged"),
                },
                (4, 2, _) => {
                    is_element = true;
                    continue;
                }
                (5, 1, true) | (6, 1, false) => {
                    tail = if is_element { Tail::Characters } else { Tail::Blob };
                    break;
                }
                _ => bail!("an abbreviation is damaged"),
            };
            if is_element {
                ensure!(encoding.width > 0, "an abbreviation is damaged");
                tail = Tail::Array(encoding);
            } else {
                fields.push(encoding);
            }
        }
        let Some((&code, fields)) = fields.split_first() else { bail!("an abbreviation is damaged") };
        Ok(Abbreviation { code, fields: fields.into(), tail })
    }
}

impl BlockInfo {
    pub fn read(&mut self, bytes: &[u8], block: Block) -> Result<()> {
        let (mut reader, mut record) = (BlockReader::new(bytes, block, None), Record::default());
        let mut described = None;
        loop {
            let entry = reader.next(&mut record).map_err(|error| reader.locate(error))?;
            // The abbreviations that came before this entry are for the kind of block that was named last.
            let defined = std::mem::take(&mut reader.own);
            if let Some(list) = described.and_then(|id: u64| self.abbreviations.get_mut(id as usize)) {
                list.extend(defined);
            }
            match entry {
                Entry::End => return Ok(()),
                Entry::Record(SET_BLOCK_ID) => described = record.first().copied(),
                _ => {}
            }
        }
    }
}
