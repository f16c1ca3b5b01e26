//! Asks clang's driver which commands it would run. It alone knows which flags take values and what they imply.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;

/// A program and its arguments.
#[derive(Debug, Clone, PartialEq)]
pub struct Job(pub Vec<OsString>);

/// What `clang -###` prints.
#[derive(Debug, Default, PartialEq)]
pub struct Listing {
    pub jobs: Vec<Job>,
    /// The other lines: the version, and the driver's warnings and errors.
    pub remarks: Vec<Vec<u8>>,
}

impl Listing {
    /// A job is a line of words, each a space and then text in quotes, with a backslash before a special character.
    pub fn parse(mut text: &[u8]) -> Listing {
        let mut listing = Listing::default();
        while !text.is_empty() {
            let words: Vec<_> = std::iter::from_fn(|| take_word(&mut text)).collect();
            let (line, rest) =
                text.split_at(text.iter().position(|&byte| byte == b'\n').map_or(text.len(), |end| end + 1));
            match words.is_empty() {
                true => listing.remarks.push(line.to_vec()),
                false => listing.jobs.push(Job(words)),
            }
            text = rest;
        }
        listing
    }
}

fn take_word(text: &mut &[u8]) -> Option<OsString> {
    let (mut bytes, mut word) = (text.strip_prefix(b" \"")?.iter(), Vec::new());
    loop {
        match bytes.next()? {
            b'"' => break,
            b'\\' => word.push(*bytes.next()?),
            &byte => word.push(byte),
        }
    }
    *text = bytes.as_slice();
    Some(OsString::from_vec(word))
}

impl Job {
    pub fn has(&self, flag: &str) -> bool {
        self.0.iter().any(|word| word == flag)
    }

    /// The word after the last `flag`.
    pub fn value(&self, flag: &'static str) -> Option<&OsStr> {
        self.values(flag).last()
    }

    /// The word after each `flag`.
    pub fn values(&self, flag: &'static str) -> impl Iterator<Item = &OsStr> {
        self.0.windows(2).filter(move |pair| pair[0] == flag).map(|pair| &*pair[1])
    }

    pub fn replace(&mut self, old: &OsStr, new: &OsStr) {
        self.0.iter_mut().filter(|word| *word == old).for_each(|word| *word = new.into());
    }

    /// Clang records its own command line on request. This takes out of that what the user did not write.
    pub fn forget_flags(&mut self, added: &[&str]) {
        for index in 1..self.0.len() {
            if self.0[index - 1] == "-dwarf-debug-flags" || self.0[index - 1] == "-record-command-line" {
                let line = self.0[index].to_string_lossy();
                self.0[index] =
                    line.split(' ').filter(|word| !added.contains(word)).collect::<Vec<_>>().join(" ").into();
            }
        }
    }

    pub fn words(&self) -> impl DoubleEndedIterator<Item = &str> + Clone {
        self.0.iter().filter_map(|word| word.to_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_keep_quotes_and_line_breaks() {
        let listing =
            Listing::parse(b"clang version\n (in-process)\n \"cc\" \"-DA=\\\"\\$\\\\\\\"\" \"a\nb\"\n \"ld\"");
        let job = |words: &[&str]| Job(words.iter().map(OsString::from).collect());
        assert_eq!(listing.jobs, [job(&["cc", "-DA=\"$\\\"", "a\nb"]), job(&["ld"])]);
        assert_eq!(listing.remarks, [&b"clang version\n"[..], b" (in-process)\n"]);
    }
}
