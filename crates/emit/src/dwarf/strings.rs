//! `.debug_str`, which all units share.

use std::borrow::Cow;

use gisel_mir::Align;
use gisel_mir::debug::Node;
use object::elf::SectionFlags;

use super::data::Data;
use super::node_map::NodeMap;
use crate::Object;
use crate::object::{Base, Content, PieceId, Place, SectionId};

gisel_mir::index_types! {
    pub struct StringId;
}

struct Known<'a> {
    text: Cow<'a, [u8]>,
    /// Where it is in the section, once something refers to it there.
    place: Option<(PieceId, u32)>,
    /// In the table of offsets.
    number: Option<u32>,
}

#[derive(Default)]
pub struct Strings<'a> {
    list: Vec<Known<'a>>,
    by_node: NodeMap,
    /// With the empty piece that `bytes` will follow.
    section: Option<(SectionId, PieceId)>,
    bytes: Vec<u8>,
    /// A linker moves strings apart, so assembly text needs a label for each, and not an offset from the first.
    pub are_pieces: bool,
}

impl<'a> Strings<'a> {
    /// `node` is a string.
    #[inline]
    pub fn of_node(&mut self, node: Node<'a>) -> StringId {
        self.by_node.get(node.id).map(StringId).unwrap_or_else(|| {
            let id = self.add(node.text().into());
            self.by_node.insert(node.id, id.0);
            id
        })
    }

    pub fn add(&mut self, text: Cow<'a, [u8]>) -> StringId {
        self.list.push(Known { text, place: None, number: None });
        StringId::new(self.list.len() - 1)
    }

    pub fn text(&self, id: StringId) -> &[u8] {
        &self.list[id.index()].text
    }

    /// The string's number in the table of offsets. It gets `next` if it has none.
    #[inline]
    pub fn number(&mut self, id: StringId, next: u32) -> u32 {
        *self.list[id.index()].number.get_or_insert(next)
    }

    /// Appends the string's offset in the section.
    pub fn refer(&mut self, id: StringId, object: &mut Object<'a>, out: &mut Data) {
        let Known { text, place, .. } = &mut self.list[id.index()];
        let (piece, offset) = *place.get_or_insert_with(|| {
            let (section, origin) = *self.section.get_or_insert_with(|| {
                let section = object.string_section(".debug_str".into(), SectionFlags(0), 1);
                (section, add_piece(object, section, Vec::new().into(), 0))
            });
            if self.are_pieces {
                return (add_piece(object, section, text.clone(), text.len() + 1), 0);
            }
            let offset = self.bytes.len() as u32;
            self.bytes.extend_from_slice(text);
            self.bytes.push(0);
            (origin, offset)
        });
        out.refer_past(Place::Piece(piece), offset.into(), Base::Zero, 4);
    }

    pub fn finish(self, object: &mut Object<'a>) {
        if let Some((section, _)) = self.section {
            object.add_data(section, Align::ONE, self.bytes.into(), Vec::new());
        }
    }
}

fn add_piece<'a>(object: &mut Object<'a>, section: SectionId, bytes: Cow<'a, [u8]>, size: usize) -> PieceId {
    object.add_piece(section, None, (size as u64, Align::ONE), Content::Data { bytes, references: Vec::new() })
}
