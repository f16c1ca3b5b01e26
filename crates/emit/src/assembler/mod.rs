//! Collects one function's machine code.
//!
//! A target appends the bytes of ordinary instructions. Branches and alignments take no room at first, because their
//! sizes depend on each other; [`Assembler::finish`] settles them. For assembly output the target also prints each
//! instruction, so that both outputs agree on which branches are out of range.

mod relax;

use std::fmt::Write;

use gisel_mir::debug::{Loc, NodeId, StackVariable};
use gisel_mir::machine::Step;
use gisel_mir::sort::sort;
use gisel_mir::{Align, Anchor, Block, Function, Inst, LandingPad, Name, Operand, Symbol, analysis, op};
use object::elf::RelocationType;

use crate::Format;
use crate::code::{Code, CodeLabel, CodeRelocation, RareParts, Referent};
use crate::code_debug::{CodeDebug, FramePlace};
use crate::exceptions::{ExceptionTable, Invoke};
use crate::locations::Milestone;
use crate::names::LabelName;
use crate::unwind::{self, Cfi};
pub use relax::Branches;
use relax::{Filling, Flexible, Mark};

/// Marks a branch of inline assembly, which the listing has as text already.
const UNLISTED: u32 = u32::MAX;

/// Twice the longest instruction, so that whole words can be written at any position in one.
pub type Room = [u8; 32];

#[derive(Default)]
pub struct Assembler {
    pub bytes: Vec<u8>,
    /// Present when assembly text is wanted. Each line ends with a newline.
    pub listing: Option<String>,
    /// Present when the code is to be verified.
    pub steps: Option<Vec<Step>>,
    /// The stack that the function has added to its arguments. Changes to the frame count from below that.
    pub claimed_bytes: u64,
    /// The return address is signed with key B.
    pub has_key_b: bool,
    patch_site: u8,
    function: u32,
    unwinds: bool,
    flexible: Vec<Flexible>,
    labels: Vec<Mark>,
    relocations: Vec<CodeRelocation>,
    frame_changes: Vec<(Mark, Cfi)>,
    invokes: Vec<Invoke>,
    rows: Vec<(CodeLabel, Loc)>,
    /// The last label that was made for debug information.
    recent: Option<(Mark, CodeLabel)>,
    variables: Vec<(StackVariable, FramePlace)>,
    /// These three serve a function whose variables are followed.
    milestones: Vec<(CodeLabel, Milestone)>,
    open_call: Option<Inst>,
    pub slot_places: Vec<FramePlace>,
}

impl Assembler {
    /// Starts on `func`. Without `unwinds` it gets no unwind table.
    pub fn begin(&mut self, func: &Function, unwinds: bool, with_listing: bool) {
        self.bytes.clear();
        self.listing = with_listing.then(String::new);
        self.function = func.symbol.0;
        (self.unwinds, self.claimed_bytes, self.has_key_b) = (unwinds, 0, false);
        self.flexible.clear();
        analysis::refill(&mut self.labels, CodeLabel::of(Block::new(func.block_count())).index(), Mark::default());
        self.relocations.clear();
        self.frame_changes.clear();
        self.invokes.clear();
        self.rows.clear();
        self.recent = None;
        self.variables.clear();
        self.milestones.clear();
        self.open_call = None;
    }

    #[inline]
    fn mark(&self) -> Mark {
        Mark { fixed_bytes: self.bytes.len() as u32, flexible_count: self.flexible.len() as u32 }
    }

    /// Adds a line to the listing, if there is one.
    #[inline]
    pub fn print(&mut self, line: std::fmt::Arguments) {
        if let Some(listing) = &mut self.listing {
            let _ = writeln!(listing, "{line}");
        }
    }

    #[inline]
    pub fn record(&mut self, step: Step) {
        if let Some(steps) = &mut self.steps {
            steps.push(step);
        }
    }

    pub fn label_name(&self, label: CodeLabel) -> LabelName {
        LabelName(Symbol(self.function), label)
    }

    /// A label that is still to be bound. Each block has one from the start: [`CodeLabel::of`].
    pub fn new_label(&mut self) -> CodeLabel {
        self.labels.push(Mark::default());
        CodeLabel::new(self.labels.len() - 1)
    }

    #[inline]
    pub fn bind(&mut self, label: CodeLabel) {
        self.labels[label.index()] = self.mark();
        self.list_label(label);
    }

    #[inline]
    fn list_label(&mut self, label: CodeLabel) {
        if self.listing.is_some() {
            let name = self.label_name(label);
            self.print(format_args!("{name}:"));
        }
    }

    /// A new label, bound here.
    #[inline]
    pub fn here(&mut self) -> CodeLabel {
        let label = CodeLabel::new(self.labels.len());
        self.labels.push(self.mark());
        self.list_label(label);
        label
    }

    /// A branch, or any other instruction that holds the distance to `target`. `kind` is the target's own, for its
    /// [`Branches`], which also prints it.
    #[inline]
    pub fn branch(&mut self, kind: u32, target: CodeLabel) {
        self.add_flexible(Filling::Branch { kind, target });
    }

    /// Pads to `align` with `fill` or with instructions that do nothing, unless that takes more than `most` bytes.
    pub fn align(&mut self, align: Align, most: u32, fill: Option<u8>) {
        self.print(format_args!("\t.p2align {},,{most}", align.0));
        self.add_flexible(Filling::Padding { align, most, fill });
    }

    #[inline]
    fn add_flexible(&mut self, filling: Filling) {
        let listed_at = self.listing.as_ref().map_or(UNLISTED, |listing| listing.len() as u32);
        self.flexible.push(Flexible::new(self.bytes.len() as u32, listed_at, filling));
    }

    /// Gives where the next instruction starts, and the bytes to write it in. The caller cuts off what it leaves.
    #[inline(always)]
    pub fn make_room(&mut self) -> (usize, &mut Room) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(&Room::default());
        (start, self.bytes.last_chunk_mut().expect("it was just added"))
    }

    /// Relocates the field that the next bytes start.
    #[inline]
    pub fn relocate(&mut self, kind: RelocationType, anchor: Anchor, addend: i32) {
        self.relocate_at(self.bytes.len(), kind, anchor, addend);
    }

    /// Relocates a field of the last instruction.
    ///
    /// # Panics
    /// If `anchor` is a slot, which the frame resolves and not the linker.
    #[inline]
    pub fn relocate_at(&mut self, offset: usize, kind: RelocationType, anchor: Anchor, addend: i32) {
        let target = match anchor {
            Anchor::Symbol(symbol) => Referent::Symbol(symbol),
            Anchor::External(name) => Referent::External(name.0),
            Anchor::Label(label) => Referent::BlockLabel(label.0),
            Anchor::Pool(entry) => Referent::Pool(entry.0),
            Anchor::JumpTable(table) => Referent::JumpTable(table.0),
            Anchor::Slot(_) => panic!("a slot has no relocation"),
        };
        self.relocations.push(CodeRelocation { offset: offset as u32, kind, target, addend });
    }

    /// Says how the instruction just before has changed the frame.
    #[inline]
    pub fn cfi(&mut self, change: Cfi) {
        self.add_cfi(match change {
            Cfi::Base(reg, offset) => Cfi::Base(reg, offset + self.claimed_bytes),
            Cfi::BaseOffset(offset) => Cfi::BaseOffset(offset + self.claimed_bytes),
            Cfi::Saved(reg, below) => Cfi::Saved(reg, below + self.claimed_bytes),
            other => other,
        });
    }

    #[inline]
    fn add_cfi(&mut self, change: Cfi) {
        if self.unwinds {
            self.frame_changes.push((self.mark(), change));
            self.print(format_args!("\t{change}"));
        }
    }

    /// Says that the `nop`s of a patchable entry start here, after no more than the mark for indirect branches.
    pub fn mark_patch_site(&mut self) {
        self.patch_site = self.bytes.len() as u8;
    }

    pub fn cfi_count(&self) -> usize {
        self.frame_changes.len()
    }

    /// Says again what the changes with these numbers said.
    pub fn repeat_cfi(&mut self, changes: std::ops::Range<usize>) {
        changes.for_each(|index| self.add_cfi(self.frame_changes[index].1));
    }

    /// Says that the call from `start` to here unwinds to the block `pad`.
    pub fn invoke(&mut self, start: CodeLabel, pad: Block, clauses: LandingPad) {
        let end = self.here();
        self.invokes.push(Invoke { start, end, pad: CodeLabel::of(pad), clauses });
    }

    /// Says where in the source the next instructions come from.
    #[inline]
    pub fn source_position(&mut self, loc: Loc) {
        if loc != Loc::NONE && self.rows.last().is_none_or(|row| row.1 != loc) {
            let label = self.recent_label();
            self.rows.push((label, loc));
        }
    }

    /// Says what the next bytes are.
    #[inline(always)]
    pub fn pass(&mut self, milestone: Milestone) {
        let label = self.recent_label();
        self.pass_at(label, milestone);
    }

    /// Like [`Self::pass`], with a label that is bound already.
    #[inline]
    pub fn pass_at(&mut self, label: CodeLabel, milestone: Milestone) {
        if let Some(call) = self.open_call.take() {
            self.milestones.push((label, Milestone::After(call)));
        }
        self.milestones.push((label, milestone));
    }

    /// A label that is bound here, and new only if it has to be.
    #[inline]
    fn recent_label(&mut self) -> CodeLabel {
        let (mark, label) = match self.recent {
            Some(recent @ (mark, _)) if mark == self.mark() => recent,
            _ => (self.mark(), self.here()),
        };
        self.recent = Some((mark, label));
        label
    }

    /// Says that the next bytes are a call. It ends at the next milestone, or at [`Self::end_call`].
    pub fn begin_call(&mut self, call: Inst) {
        self.open_call = Some(call);
    }

    #[inline]
    pub fn end_call(&mut self) {
        if let Some(call) = self.open_call.take() {
            self.pass(Milestone::After(call));
        }
    }

    /// Each source position holds from its label to the next one's.
    pub fn rows(&self) -> &[(CodeLabel, Loc)] {
        &self.rows
    }

    pub fn milestones(&self) -> &[(CodeLabel, Milestone)] {
        &self.milestones
    }

    /// Says where the slot of a source variable is.
    pub fn place_variable(&mut self, variable: &StackVariable, place: FramePlace) {
        self.variables.push((variable.clone(), place));
    }

    /// Settles the branches. The function starts at a multiple of `align`, or of any alignment within it.
    pub fn finish(
        &mut self,
        func: &Function,
        mut align: Align,
        format: &Format,
        branches: &(impl Branches + ?Sized),
    ) -> Code {
        self.bind(CodeLabel::END);
        relax::settle(&mut self.flexible, &self.labels, branches);
        for item in &self.flexible {
            if let Filling::Padding { align: inner, .. } = item.filling {
                align = align.max(inner);
            }
        }
        let changes = self.frame_changes.iter().map(|&(mark, change)| (mark.offset(&self.flexible), change));
        let exceptions = func.personality.map(|_| Box::new(ExceptionTable::new(func, &self.invokes)));
        let mut labelled_blocks: Vec<_> =
            func.blocks().filter_map(|block| Some((func.info(block).label?, CodeLabel::of(block)))).collect();
        sort(&mut labelled_blocks);
        let mut rare = RareParts {
            externals: Vec::new(),
            block_labels: func.labels.clone(),
            labelled_blocks,
            pool: func.pool().to_vec(),
            jump_tables: jump_tables(func),
            type_hash: func.type_hash,
            listing: self.listing.take().map_or_else(String::new, |listing| self.list_branches(&listing, branches)),
        };
        for relocation in &mut self.relocations {
            if let Referent::External(index) = &mut relocation.target {
                *index = intern(&mut rare.externals, func.name(Name(*index)));
            }
        }
        let mut needs_labels = !rare.labelled_blocks.is_empty() || !rare.jump_tables.is_empty();
        needs_labels |= !self.invokes.is_empty() || func.debug.subprogram != NodeId::NULL;
        let labels = if needs_labels { &self.labels[..] } else { &[] };
        let mut code = Code {
            symbol: func.symbol,
            align,
            bytes: relax::join(&self.bytes, &self.flexible, &self.labels, &mut self.relocations, branches),
            relocations: self.relocations.clone(),
            labels: labels.iter().map(|mark| mark.offset(&self.flexible)).collect(),
            rare: (rare != *RareParts::NONE).then(|| Box::new(rare)),
            unwind: self.unwinds.then(|| unwind::encode(changes, format)),
            personality: func.personality,
            has_key_b: self.has_key_b,
            patch_site: std::mem::take(&mut self.patch_site),
            makes_trampolines: func.frame.makes_trampolines,
            exceptions,
            debug: None,
            assembled: None,
            section_class: None,
        };
        if func.debug.subprogram != NodeId::NULL {
            code.debug = Some(Box::new(CodeDebug {
                subprogram: func.debug.subprogram,
                variables: self.variables.drain(..).collect(),
                inlined_calls: func.debug.inlined_calls.clone(),
                locations: Default::default(),
                #[cfg(feature = "files")]
                outline: Default::default(),
            }));
        }
        code
    }

    /// Where a label is in the code that [`Self::finish`] has just given.
    #[inline]
    pub fn offset_of(&self, label: CodeLabel) -> u32 {
        self.labels[label.index()].offset(&self.flexible)
    }

    fn list_branches(&self, listing: &str, branches: &(impl Branches + ?Sized)) -> String {
        let (mut text, mut copied) = (String::with_capacity(listing.len() + 24 * self.flexible.len()), 0);
        for item in self.flexible.iter().filter(|item| item.listed_at != UNLISTED) {
            if let Filling::Branch { kind, target } = item.filling {
                text.push_str(&listing[copied..item.listed_at as usize]);
                copied = item.listed_at as usize;
                branches.print(kind, item.size, self.label_name(target), &mut text);
            }
        }
        text + &listing[copied..]
    }
}

fn intern(names: &mut Vec<Box<str>>, name: &str) -> u32 {
    let index = names.iter().position(|known| **known == *name).unwrap_or_else(|| {
        names.push(name.into());
        names.len() - 1
    });
    index as u32
}

/// A table whose branch has been removed stays empty.
fn jump_tables(func: &Function) -> Vec<Vec<CodeLabel>> {
    let mut tables = vec![Vec::new(); func.jump_tables.len()];
    if tables.is_empty() {
        return tables;
    }
    for inst in func.blocks().filter_map(|block| func.last(block)).filter(|&inst| func.opcode(inst) == op::G_BRJT) {
        if let [_, Operand::Address { anchor: Anchor::JumpTable(table), .. }, targets @ ..] = func.operands(inst) {
            let blocks = func.jump_tables[table.index()].iter().filter_map(|&nth| targets[nth as usize].as_block());
            tables[table.index()] = blocks.map(CodeLabel::of).collect();
        }
    }
    tables
}
