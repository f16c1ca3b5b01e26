//! The language-specific data area that C++'s and Rust's personality routines read: which call unwinds to which
//! landing pad, and for which exception types.

use gisel_mir::{Clause, Function, LandingPad, LandingPadData, Symbol};
use rustc_hash::FxHashMap;

use crate::CodeLabel;
use crate::unwind::{INDIRECT_RELATIVE, push_signed, push_unsigned};

const OMITTED: u8 = 0xff;
/// `DW_EH_PE_udata4`. With fields of a fixed size, the table's layout does not depend on the code's.
const FOUR_BYTES: u8 = 0x03;

#[derive(Debug, Clone, Copy)]
pub struct Invoke {
    pub start: CodeLabel,
    pub end: CodeLabel,
    pub pad: CodeLabel,
    pub clauses: LandingPad,
}

/// A four-byte field that is filled in once the table has its place.
#[derive(Debug, Clone, Copy)]
pub enum Field {
    /// From the first label to the second.
    Distance(CodeLabel, CodeLabel),
    /// From the field to a pointer to this type.
    TypeInfo(Symbol),
}

#[derive(Debug, Clone, Default)]
pub struct ExceptionTable {
    pub bytes: Vec<u8>,
    pub fields: Vec<(usize, Field)>,
}

impl ExceptionTable {
    pub fn new(func: &Function, invokes: &[Invoke]) -> ExceptionTable {
        let mut actions = Actions::default();
        let site_count = 2 * invokes.len() + 1;
        let with_room = |more| ExceptionTable {
            bytes: Vec::with_capacity(13 * site_count + more),
            fields: Vec::with_capacity(5 * invokes.len() + 1),
        };
        let mut sites = with_room(0);
        // An exception from a call that the table leaves out ends the program, so the gaps get entries too.
        let mut covered = CodeLabel::START;
        for invoke in invokes {
            sites.add_site(covered, invoke.start, CodeLabel::START, 0);
            let action = actions.first_of(&func.landing_pads[invoke.clauses.index()]);
            sites.add_site(invoke.start, invoke.end, invoke.pad, action);
            covered = invoke.end;
        }
        sites.add_site(covered, CodeLabel::END, CodeLabel::START, 0);

        let mut site_header = vec![FOUR_BYTES];
        push_unsigned(&mut site_header, sites.bytes.len() as u64);
        let mut table = with_room(8 + actions.records.len());
        table.bytes.push(OMITTED);
        if actions.records.is_empty() {
            table.bytes.push(OMITTED);
        } else {
            table.bytes.push(INDIRECT_RELATIVE);
            let to_types_end =
                site_header.len() + sites.bytes.len() + actions.records.len() + 4 * func.type_infos.len();
            push_unsigned(&mut table.bytes, to_types_end as u64);
        }
        table.bytes.extend(site_header);
        table.fields.extend(sites.fields.iter().map(|&(offset, field)| (offset + table.bytes.len(), field)));
        table.bytes.extend(sites.bytes);
        if !actions.records.is_empty() {
            table.bytes.extend(actions.records);
            func.type_infos.iter().rev().for_each(|info| table.add_field(info.map(Field::TypeInfo)));
            table.bytes.extend(actions.filters);
        }
        table
    }

    fn add_field(&mut self, field: Option<Field>) {
        self.fields.extend(field.map(|field| (self.bytes.len(), field)));
        self.bytes.extend([0; 4]);
    }

    /// A `pad` at the function's start means none.
    fn add_site(&mut self, start: CodeLabel, end: CodeLabel, pad: CodeLabel, action: usize) {
        for (from, to) in [(CodeLabel::START, start), (start, end), (CodeLabel::START, pad)] {
            self.add_field((from != to).then_some(Field::Distance(from, to)));
        }
        push_unsigned(&mut self.bytes, action as u64);
    }
}

/// The chains of type tests, one for each distinct list of clauses.
#[derive(Default)]
struct Actions<'a> {
    records: Vec<u8>,
    filters: Vec<u8>,
    known: FxHashMap<&'a LandingPadData, usize>,
}

impl<'a> Actions<'a> {
    /// One more than the offset of the pad's chain, or zero if it only cleans up.
    fn first_of(&mut self, pad: &'a LandingPadData) -> usize {
        if pad.clauses.is_empty() {
            return 0;
        }
        *self.known.entry(pad).or_insert_with(|| {
            let first = self.records.len() + 1;
            let tests = pad.clauses.iter().map(|clause| match clause {
                Clause::Catch(id) => i64::from(*id),
                Clause::Filter(ids) => {
                    let offset = self.filters.len() as i64;
                    ids.iter().chain([&0]).for_each(|&id| push_unsigned(&mut self.filters, id.into()));
                    -1 - offset
                }
            });
            for test in tests.chain(pad.is_cleanup.then_some(0)) {
                push_signed(&mut self.records, test);
                // The distance to the next record, which follows at once.
                self.records.push(1);
            }
            self.records.pop();
            self.records.push(0);
            first
        })
    }
}
