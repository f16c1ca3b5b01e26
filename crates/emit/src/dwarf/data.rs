//! The bytes of a debug section, with the fields that refer to other places.

use gisel_mir::Align;
use object::elf::{SHT_PROGBITS, SectionFlags};

use super::ADDRESS_SIZE;
use crate::object::{Base, Place, Reference, SectionClass};
use crate::unwind::{push_signed, push_unsigned};
use crate::{Code, CodeLabel, CodePoint, Object};

#[derive(Default)]
pub struct Data {
    pub bytes: Vec<u8>,
    pub references: Vec<Reference>,
}

/// A run of one function's code.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    pub code: &'a Code,
    pub start: CodePoint,
    pub end: CodePoint,
}

impl<'a> Span<'a> {
    pub fn whole(code: &'a Code) -> Self {
        Span { code, start: CodeLabel::START.into(), end: CodeLabel::END.into() }
    }

    #[inline]
    pub fn offsets(self) -> std::ops::Range<u32> {
        self.code.offset_at(self.start)..self.code.offset_at(self.end)
    }

    pub fn start_place(self) -> Place {
        Place::Code(self.code.symbol, self.start.label())
    }

    pub fn end_place(self) -> Place {
        Place::Code(self.code.symbol, self.end.label())
    }
}

impl Data {
    #[inline]
    pub fn unsigned(&mut self, value: u64) {
        push_unsigned(&mut self.bytes, value);
    }

    pub fn signed(&mut self, value: i64) {
        push_signed(&mut self.bytes, value);
    }

    #[inline(always)]
    pub fn fixed(&mut self, value: u64, size: u8) {
        self.bytes.extend_from_slice(&value.to_le_bytes()[..size.into()]);
    }

    pub fn refer(&mut self, target: Place, base: Base, size: u8) {
        self.refer_past(target, 0, base, size);
    }

    #[inline]
    pub fn refer_past(&mut self, target: Place, addend: i64, base: Base, size: u8) {
        self.references.push(Reference { offset: self.bytes.len() as u64, size, target, base, addend });
        self.fixed(0, size);
    }

    pub fn address(&mut self, target: Place) {
        self.refer(target, Base::Zero, ADDRESS_SIZE);
    }

    /// The offset of a piece in its debug section.
    pub fn section_offset(&mut self, piece: Place) {
        self.refer(piece, Base::Zero, 4);
    }

    #[inline]
    pub fn length(&mut self, span: Span, size: u8, is_for_assembler: bool) {
        if is_for_assembler {
            let addend = i64::from(span.end.beyond()) - i64::from(span.start.beyond());
            self.refer_past(span.end_place(), addend, Base::Place(span.start_place()), size);
        } else {
            self.fixed(span.offsets().len() as u64, size);
        }
    }

    /// Appends `bytes`, which lay at offset `from` when `references` were made.
    pub fn append(&mut self, bytes: &[u8], from: usize, references: &[Reference]) {
        let shift = (self.bytes.len() as u64).wrapping_sub(from as u64);
        let moved = |reference: &Reference| Reference { offset: reference.offset.wrapping_add(shift), ..*reference };
        self.references.extend(references.iter().map(moved));
        self.bytes.extend_from_slice(bytes);
    }

    #[inline]
    pub fn patch(&mut self, at: usize, value: u32) {
        self.bytes[at..at + 4].copy_from_slice(&value.to_le_bytes());
    }

    /// Fills in the byte at `at` with the number of bytes that follow it, which may take more.
    #[inline]
    pub fn patch_short_length(&mut self, at: usize) {
        match self.bytes.len() - at - 1 {
            length @ ..0x80 => self.bytes[at] = length as u8,
            length => self.make_room_for_length(at, length),
        }
    }

    #[cold]
    fn make_room_for_length(&mut self, at: usize, length: usize) {
        let mut field = Vec::new();
        push_unsigned(&mut field, length as u64);
        let later = self.references.iter_mut().rev().take_while(|reference| reference.offset > at as u64);
        later.for_each(|reference| reference.offset += field.len() as u64 - 1);
        self.bytes.splice(at..=at, field);
    }

    /// Fills in the four bytes at `at` with the number of bytes that follow them.
    pub fn patch_length(&mut self, at: usize) {
        self.patch(at, (self.bytes.len() - at - 4) as u32);
    }

    pub fn place_in(self, section: &'static str, object: &mut Object) -> Place {
        let section = object.shared_section(SectionClass(section, SHT_PROGBITS, SectionFlags(0)));
        object.add_data(section, Align::ONE, self.bytes.into(), self.references)
    }
}
