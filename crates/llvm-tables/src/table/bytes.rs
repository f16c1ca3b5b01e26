//! Writes the bytes of a table as C++, and counts them so that jumps know where to go.
//!
//! The largest tables run to tens of megabytes, so this appends to a buffer and stays clear of `fmt`.

use gisel_rules::target::text;
use gisel_tablegen::Record;

use crate::rule::Place;

/// Room for the digits of an offset, which is written before it is known.
const LABEL_WIDTH: usize = 9;

pub struct Bytes<'o> {
    text: &'o mut Vec<u8>,
    offset: u32,
    depth: usize,
}

/// Where in the text a jump's target is still to be written.
#[must_use]
pub struct Label(usize);

/// The pieces of an instruction's or register's C++ name.
pub fn qualified(record: Record<'_>) -> [&str; 3] {
    [text(record, "Namespace"), "::", record.name()]
}

impl<'o> Bytes<'o> {
    pub fn new(text: &'o mut Vec<u8>) -> Self {
        Bytes { text, offset: 0, depth: 0 }
    }

    pub fn offset(&self) -> u32 {
        self.offset
    }

    fn push(&mut self, text: &str) {
        self.text.extend_from_slice(text.as_bytes());
    }

    /// Text that stands for no bytes.
    pub fn comment(&mut self, pieces: &[&str]) -> &mut Self {
        self.push(" ");
        pieces.iter().for_each(|piece| self.push(piece));
        self
    }

    pub fn indent(&mut self) -> &mut Self {
        self.depth += 1;
        self
    }

    pub fn outdent(&mut self) -> &mut Self {
        self.depth -= 1;
        self
    }

    pub fn line(&mut self) -> &mut Self {
        self.push("\n");
        self.text.resize(self.text.len() + 1 + self.depth, b' ');
        self
    }

    /// Starts an instruction of the table.
    pub fn op(&mut self, name: &str) -> &mut Self {
        self.line().name(1, &[name])
    }

    /// A C++ expression, given in pieces, that takes up `size` bytes.
    pub fn name(&mut self, size: u8, pieces: &[&str]) -> &mut Self {
        if size > 1 {
            self.push(" GIMT_Encode");
            self.text.extend_from_slice(&[b'0' + size, b'(']);
        } else {
            self.push(" ");
        }
        pieces.iter().for_each(|piece| self.push(piece));
        self.push(if size > 1 { ")," } else { "," });
        self.offset += u32::from(size);
        self
    }

    pub fn record(&mut self, record: Record) -> &mut Self {
        self.name(2, &qualified(record))
    }

    pub fn int(&mut self, size: u8, value: i64) -> &mut Self {
        let mut digits = itoa::Buffer::new();
        match (size, value < 0) {
            (1, true) => self.name(1, &[digits.format(value as u8)]),
            (8, true) => self.name(8, &[digits.format(value as u64), "u"]),
            _ => self.name(size, &[digits.format(value)]),
        }
    }

    /// A number in as many bytes as it needs, seven bits in each.
    pub fn uleb(&mut self, mut value: u32) -> &mut Self {
        if value < 10 {
            self.text.extend_from_slice(&[b' ', b'0' + value as u8, b',']);
            self.offset += 1;
            return self;
        }
        if value < 0x80 {
            return self.int(1, value.into());
        }
        while value != 0 {
            let byte = value & 0x7f | if value > 0x7f { 0x80 } else { 0 };
            self.name(1, &[&format!("{byte:#04X}")]);
            value >>= 7;
        }
        self
    }

    pub fn at(&mut self, place: Place) -> &mut Self {
        self.uleb(place.insn).uleb(place.operand)
    }

    /// A jump to a place that is yet to be written.
    pub fn label(&mut self) -> Label {
        self.name(4, &[&"                "[..LABEL_WIDTH]]);
        Label(self.text.len() - "),".len())
    }

    /// Makes a jump come here.
    pub fn place(&mut self, Label(end): Label) -> &mut Self {
        let mut digits = itoa::Buffer::new();
        let digits = digits.format(self.offset).as_bytes();
        self.text[end - digits.len()..end].copy_from_slice(digits);
        self
    }
}
