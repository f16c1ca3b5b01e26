//! The result of loading: every class and def, found by name or by class.

use crate::diagnostic::Diagnostic;
use crate::record::{Record, RecordId};
use crate::store::Store;
use crate::symbol::Symbol;
use std::cmp::Ordering;

/// All classes and defs of one input. It never changes, and threads can share it.
pub struct Records {
    pub(crate) store: Store,
    /// In the order of definition.
    defs: Vec<RecordId>,
    messages: Vec<Diagnostic>,
}

/// Names a field, class or def: a `&str`, or a [`Symbol`], which saves hashing the text.
pub trait Name: Copy {
    fn symbol(self, records: &Records) -> Symbol;

    /// The name as a message shows it.
    fn describe(self, records: &Records) -> String;
}

impl Name for &str {
    #[inline]
    fn symbol(self, records: &Records) -> Symbol {
        records.symbol(self)
    }

    fn describe(self, _: &Records) -> String {
        self.to_owned()
    }
}

impl Name for Symbol {
    #[inline]
    fn symbol(self, _: &Records) -> Symbol {
        self
    }

    fn describe(self, records: &Records) -> String {
        records.text(self).to_owned()
    }
}

impl Records {
    pub(crate) fn new(store: Store, messages: Vec<Diagnostic>) -> Self {
        let all = (0..store.records.len() as u32).map(RecordId);
        let mut defs: Vec<RecordId> = all.filter(|&id| store.defs.get(store.record(id).name) == Some(id)).collect();
        defs.sort_by_key(|&id| store.record(id).serial);
        Records { store, defs, messages }
    }

    /// The symbol for `name`. If the input never mentions it, this is a symbol that names nothing.
    pub fn symbol(&self, name: &str) -> Symbol {
        self.store.symbols.find(name)
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        if symbol == Symbol::UNKNOWN { "<unknown name>" } else { self.store.symbols.text(symbol) }
    }

    #[inline]
    pub fn get(&self, id: RecordId) -> Record<'_> {
        Record { records: self, id }
    }

    /// One more than the largest [`RecordId::index`], for sizing side tables.
    pub fn id_count(&self) -> usize {
        self.store.records.len()
    }

    pub fn def(&self, name: impl Name) -> Option<Record<'_>> {
        self.store.defs.get(name.symbol(self)).map(|id| self.get(id))
    }

    pub fn class(&self, name: impl Name) -> Option<Record<'_>> {
        self.store.classes.get(name.symbol(self)).map(|id| self.get(id))
    }

    /// All defs in the order of definition, which is the order of LLVM's `Record::getID`.
    pub fn defs(&self) -> impl DoubleEndedIterator<Item = Record<'_>> + ExactSizeIterator + Clone {
        self.defs.iter().map(|&id| self.get(id))
    }

    /// All classes in the order of declaration.
    pub fn classes(&self) -> impl Iterator<Item = Record<'_>> + Clone {
        (0..self.id_count() as u32).map(|id| self.get(RecordId(id))).filter(|record| record.is_class())
    }

    /// The defs that derive from `class`, in the order of definition. None if there is no such class.
    pub fn defs_of(&self, class: impl Name) -> Vec<Record<'_>> {
        let Some(class) = self.class(class) else { return Vec::new() };
        let derives: Vec<bool> = self.store.shapes.iter().map(|shape| shape.classes.contains(&class.id)).collect();
        self.defs().filter(|def| derives[self.store.record(def.id).shape.0 as usize]).collect()
    }

    /// The same defs ordered by [`compare_numeric`] of their names, as LLVM's `getAllDerivedDefinitions` has them.
    pub fn sorted_defs_of(&self, class: impl Name) -> Vec<Record<'_>> {
        let mut defs: Vec<_> = self.defs_of(class).into_iter().map(|def| (def.name(), def)).collect();
        defs.sort_by(|a, b| compare_numeric(a.0, b.0));
        defs.into_iter().map(|(_, def)| def).collect()
    }

    /// The files read from disk, each once, in the order of first reading. A loaded file is the first.
    pub fn files(&self) -> Vec<&str> {
        let mut seen = std::collections::HashSet::new();
        let on_disk = self.store.sources.files.iter().filter(|file| file.on_disk);
        on_disk.map(|file| file.name.as_str()).filter(|&name| seen.insert(name)).collect()
    }

    /// Warnings, and the notes that `dump` statements made. A command prints them to standard error.
    pub fn messages(&self) -> &[Diagnostic] {
        &self.messages
    }
}

impl std::fmt::Debug for Records {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "Records({} defs)", self.defs.len())
    }
}

/// Compares names so that a longer run of digits is the greater: `R2` comes before `R10`.
pub fn compare_numeric(a: &str, b: &str) -> Ordering {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    let common = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let digits = |text: &[u8]| text[common..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (a_digits, b_digits) = (digits(a), digits(b));
    let in_number = a_digits > 0 && b_digits > 0 || a[..common].last().is_some_and(u8::is_ascii_digit);
    let by_length = if in_number { a_digits.cmp(&b_digits) } else { Ordering::Equal };
    by_length.then(a.get(common).cmp(&b.get(common)))
}
