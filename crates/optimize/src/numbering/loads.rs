//! What memory is known to hold.

use gisel_mir::debug::NodeId;
use gisel_mir::op::*;
use gisel_mir::{Builder, Function, Inst, MemAccess, Operand, Reg, Type, operands};

use super::Walk;
use super::scoped::Chain;
use crate::bits;
use crate::edit::{is_plain, replace};
use crate::memory::versions::Version;
use crate::memory::{Place, constants};

/// How many copies a read is followed back through.
const MOST_COPIES: usize = 3;

#[derive(Clone, Copy)]
pub struct Content {
    value: Reg,
    version: Version,
    tag: NodeId,
    is_stored: bool,
}

/// Whether it is plain, and transfers its whole value.
fn is_simple(func: &Function, inst: Inst) -> bool {
    func.mem(inst).is_some_and(|access| access.is_plain() && access.bits == func.ty(func.reg(inst, 0)).bits())
}

fn can_become(from: Type, to: Type) -> bool {
    from == to || bits::is_regular(from) && bits::is_regular(to)
}

impl Walk<'_, '_> {
    fn content(&mut self, func: &Function, place: &Place, now: Version) -> Option<Content> {
        let tables = &mut *self.tables;
        let chain = tables.content_chains.get_mut(&(place.base, place.offset, place.size))?;
        let chain = tables.contents.trim(chain, self.block, self.dominators);
        let content = *tables.contents.iter(chain).next()?;
        tables.versions.is_unchanged(func, self.cfg, self.memory, place, [content.version, now]).then_some(content)
    }

    fn remember(&mut self, place: &Place, content: Content) {
        let chain = self.tables.content_chains.entry((place.base, place.offset, place.size)).or_insert(Chain::EMPTY);
        self.tables.contents.push(chain, self.block, self.dominators, content);
    }

    pub(super) fn visit_load(&mut self, func: &mut Function, load: Inst, now: Version) {
        if !is_simple(func, load) {
            return;
        }
        let (mut place, mut value) = (self.memory.accessed(func, load), None);
        for _ in 0..=MOST_COPIES {
            let address = func.reg(load, 1);
            value = self.known_value(func, load, &place, now);
            if value.is_some() || func.reg(load, 1) == address {
                break;
            }
            place = self.memory.accessed(func, load);
        }
        let content =
            Content { value: value.unwrap_or(func.reg(load, 0)), version: now, tag: func.tag(load), is_stored: false };
        self.remember(&place, content);
        value.into_iter().for_each(|value| replace(func, load, value));
    }

    /// Without a value, it may have made `load` read from where the bytes were copied from.
    fn known_value(&mut self, func: &mut Function, load: Inst, place: &Place, now: Version) -> Option<Reg> {
        let ty = func.ty(func.reg(load, 0));
        if let Some(constant) = constants::read(func, self.memory.view, place, ty) {
            self.has_learnt = true;
            return Some(constant);
        }
        if let Some(content) = self.content(func, place, now).filter(|content| can_become(func.ty(content.value), ty)) {
            self.has_learnt |= content.is_stored;
            return Some(bits::reinterpret(&mut Builder::before(func, load), content.value, ty));
        }
        let (write, written, before) = self.tables.versions.last_write(func, self.memory, place, now)?;
        let offset = written.offset_of(place).filter(|_| !func.is_erased(write) && bits::is_regular(ty))?;
        let value = match func.opcode(write) {
            G_LIFETIME_START => Some(func.undef(ty)),
            G_MEMSET => Some(bits::repeated(func, func.bits_of(func.reg(write, 1))?, ty)),
            G_STORE if is_simple(func, write) && bits::is_regular(func.ty(func.reg(write, 0))) => {
                let whole = func.reg(write, 0);
                Some(bits::extract(&mut Builder::before(func, load), whole, offset as u32, ty))
            }
            G_MEMCPY | G_MEMMOVE => {
                let (address, access) = self.source_of(func, write, load, offset, place.size, [before, now])?;
                func.set_inputs(load, operands![address, MemAccess { bits: ty.bits(), ..access }]);
                func.set_tag(load, NodeId::NULL);
                None
            }
            _ => return None,
        };
        self.has_learnt = true;
        value
    }

    /// Where `reader` can find the `size` bytes that `copy` put `offset` bytes into its destination.
    fn source_of(
        &mut self,
        func: &mut Function,
        copy: Inst,
        reader: Inst,
        offset: u64,
        size: u64,
        versions: [Version; 2],
    ) -> Option<(Reg, MemAccess)> {
        let (whole, Operand::Mem(read)) = (self.memory.block_at(func, copy, 1), func.operand(copy, 3)) else {
            return None;
        };
        let part = Place { offset: whole.offset.wrapping_add(offset as i64), size, ..whole };
        let from = Some(func.reg(copy, 1)).filter(|&from| func.ty(from) == Type::PTR)?;
        self.tables
            .versions
            .is_unchanged(func, self.cfg, self.memory, &part, versions)
            .then(|| (Builder::before(func, reader).offset(from, offset as i64), read.part(offset as i64, 0)))
    }

    pub(super) fn visit_store(&mut self, func: &mut Function, store: Inst, before: Version, after: Version) {
        if !is_simple(func, store) {
            return;
        }
        let (place, value, tag) = (self.memory.accessed(func, store), func.reg(store, 0), func.tag(store));
        // A store under another type changes which later accesses can see the bytes.
        let is_there = self
            .content(func, &place.untyped(), before)
            .is_some_and(|content| (content.value, content.tag) == (value, tag));
        self.remember(&place, Content { value, version: after, tag, is_stored: true });
        if is_there {
            func.erase(store);
        }
    }

    /// A copy of a copy reads from the first source, and a copy of filled bytes fills.
    pub(super) fn visit_copy(&mut self, func: &mut Function, copy: Inst, now: Version) {
        if !is_plain(func, copy) {
            return;
        }
        if func.reg(copy, 0) == func.reg(copy, 1) || func.bits_of(func.reg(copy, 2)) == Some(0) {
            return func.erase(copy);
        }
        let read = self.memory.block_at(func, copy, 1);
        let Some((write, written, before)) = self.tables.versions.last_write(func, self.memory, &read, now) else {
            return;
        };
        let Some(offset) = written.offset_of(&read).filter(|_| !func.is_erased(write)) else { return };
        let ([to, _, size], access) = (func.regs(copy), func.operand(copy, 4));
        match func.opcode(write) {
            G_LIFETIME_START => func.erase(copy),
            G_MEMSET => func.rewrite(copy, G_MEMSET, 0, operands![to, func.reg(write, 1), size, access]),
            G_MEMCPY | G_MEMMOVE => {
                // The new source must not overlap the destination, which the old one did not.
                let (source, destination) = (self.memory.block_at(func, write, 1), self.memory.block_at(func, copy, 0));
                if self.memory.may_overlap(&source, &destination) && !source.is_constant {
                    return;
                }
                let Some((from, read)) = self.source_of(func, write, copy, offset, read.size, [before, now]) else {
                    return;
                };
                func.set_inputs(copy, operands![to, from, size, read, access]);
            }
            _ => return,
        }
        self.has_learnt = true;
    }
}
