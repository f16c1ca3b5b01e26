//! TableGen can recurse and multiply without bound. These limits, all far above what LLVM's largest targets use,
//! turn an overflow of stack, memory or patience into an error that names the limit.

#[derive(Clone, Copy)]
pub(crate) struct Limit {
    pub most: usize,
    what: &'static str,
}

impl Limit {
    pub fn message(self) -> String {
        format!("the limit of {} {} is exceeded", self.most, self.what)
    }
}

pub(crate) const INCLUDE_DEPTH: Limit = Limit { most: 200, what: "nested includes" };
pub(crate) const FILES: Limit = Limit { most: 20_000, what: "included files" };
pub(crate) const SOURCE_BYTES: Limit = Limit { most: 1 << 30, what: "bytes of source" };
pub(crate) const SYNTAX_DEPTH: Limit = Limit { most: 2_000, what: "levels of nested syntax" };
pub(crate) const VALUE_DEPTH: Limit = Limit { most: 2_000, what: "levels of nesting in a value" };
pub(crate) const VALUE_SIZE: Limit = Limit { most: 1 << 24, what: "parts in a value" };
pub(crate) const STRING_BYTES: Limit = Limit { most: 1 << 24, what: "bytes in a string" };
pub(crate) const BITS_WIDTH: Limit = Limit { most: 1 << 16, what: "bits in a value" };
pub(crate) const FIELDS: Limit = Limit { most: 30_000, what: "fields in a record" };
pub(crate) const RECURSION: Limit = Limit { most: 20_000, what: "levels of recursion" };

/// The stack of the thread that loads. It holds `RECURSION` levels in an unoptimised build.
pub(crate) const STACK_BYTES: usize = 256 << 20;

/// The work that an input may cause. It grows with the input, so that a short runaway file is refused quickly.
/// LLVM's targets take from 2 to 11 steps for each byte.
pub(crate) fn steps(source_bytes: usize) -> Limit {
    let most = source_bytes.saturating_mul(200).saturating_add(50_000_000).min(2_000_000_000);
    Limit { most, what: "evaluation steps for an input of this size" }
}
