//! Names and strings are interned, so that comparing two is comparing two numbers.

use crate::table::{Index, hash};

/// An interned name. Get one from [`Records::symbol`](crate::Records::symbol) to skip hashing in a hot loop.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Symbol(pub(crate) u32);

impl Symbol {
    pub(crate) const EMPTY: Symbol = Symbol(0);
    pub(crate) const NAME: Symbol = Symbol(1);
    /// Stands for every name that the input never mentions.
    pub(crate) const UNKNOWN: Symbol = Symbol(u32::MAX);
}

pub(crate) struct Symbols {
    text: String,
    /// Symbol `n` is `text[bounds[n]..bounds[n + 1]]`.
    bounds: Vec<u32>,
    index: Index,
}

impl Default for Symbols {
    fn default() -> Self {
        let mut symbols = Symbols { text: String::new(), bounds: vec![0], index: Index::default() };
        symbols.intern("");
        symbols.intern("NAME");
        symbols
    }
}

impl Symbols {
    #[inline]
    fn range(&self, symbol: u32) -> std::ops::Range<usize> {
        self.bounds[symbol as usize] as usize..self.bounds[symbol as usize + 1] as usize
    }

    #[inline]
    pub fn text(&self, symbol: Symbol) -> &str {
        &self.text[self.range(symbol.0)]
    }

    pub fn find(&self, text: &str) -> Symbol {
        let is_match = |symbol| &self.text.as_bytes()[self.range(symbol)] == text.as_bytes();
        self.index.find(hash(text.as_bytes()), is_match).map_or(Symbol::UNKNOWN, Symbol)
    }

    pub fn intern(&mut self, text: &str) -> Symbol {
        let is_match = |symbol| &self.text.as_bytes()[self.range(symbol)] == text.as_bytes();
        Symbol(self.index.find(hash(text.as_bytes()), is_match).unwrap_or_else(|vacancy| {
            let symbol = self.bounds.len() as u32 - 1;
            self.text.push_str(text);
            self.bounds.push(self.text.len() as u32);
            self.index.insert(vacancy, symbol);
            symbol
        }))
    }

    #[inline]
    pub fn len_of(&self, symbol: Symbol) -> usize {
        self.range(symbol.0).len()
    }
}

/// A map from symbols to small values, as a plain array.
#[derive(Default)]
pub(crate) struct SymbolMap<T>(Vec<T>);

impl<T: Copy + Default> SymbolMap<T> {
    #[inline]
    pub fn get(&self, symbol: Symbol) -> T {
        self.0.get(symbol.0 as usize).copied().unwrap_or_default()
    }

    #[inline]
    pub fn entry(&mut self, symbol: Symbol) -> &mut T {
        let index = symbol.0 as usize;
        if index >= self.0.len() {
            self.0.resize(index + 1024, T::default());
        }
        &mut self.0[index]
    }
}
