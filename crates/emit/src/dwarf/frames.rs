//! `.debug_frame`: the unwind table again, for tools that do not read `.eh_frame`.

use gisel_mir::Align;
use object::elf::{SHT_PROGBITS, SectionFlags};

use super::ADDRESS_SIZE;
use super::data::{Data, Span};
use crate::object::SectionClass;
use crate::{Object, unwind};

fn end_entry(out: &mut Data, start: usize) {
    out.bytes.resize(out.bytes.len().next_multiple_of(ADDRESS_SIZE.into()), 0);
    out.patch_length(start);
}

pub fn add(object: &mut Object) {
    let (mut common, mut entries) = (Data::default(), Data::default());
    // The length, the mark of a common entry, its version, and no augmentation.
    common.bytes.extend([0, 0, 0, 0, 0xff, 0xff, 0xff, 0xff, 1, 0]);
    unwind::common_factors(&mut common.bytes, object.format);
    unwind::common_instructions(&mut common.bytes, object.format);
    end_entry(&mut common, 0);
    let section = object.shared_section(SectionClass(".debug_frame", SHT_PROGBITS, SectionFlags(0)));
    let common = object.add_data(section, Align::of(ADDRESS_SIZE.into()), common.bytes.into(), Vec::new());
    for (code, instructions) in object.codes().filter_map(|code| Some((code, code.unwind.as_ref()?))) {
        let start = entries.bytes.len();
        entries.fixed(0, 4);
        entries.section_offset(common);
        entries.address(Span::whole(code).start_place());
        entries.fixed(code.bytes.len() as u64, ADDRESS_SIZE);
        entries.bytes.extend(instructions);
        end_entry(&mut entries, start);
    }
    object.add_data(section, Align::ONE, entries.bytes.into(), entries.references);
}
