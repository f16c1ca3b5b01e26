//! Where an object's bytes go: into memory, or through a buffer into a file.

use std::fs::File;
use std::io::{self, Seek, Write};

use gisel_mir::{Unsupported, unsupported};

/// A buffer this small stays in the processor's cache.
const FULL: usize = 128 << 10;

pub struct Output<'a> {
    /// What the file does not have yet.
    pub bytes: Vec<u8>,
    file: Option<&'a File>,
    written: u64,
    /// The first failure. Nothing is written after it.
    outcome: io::Result<()>,
}

impl<'a> Output<'a> {
    pub fn new(room: u64, file: Option<&'a File>) -> Result<Self, Unsupported> {
        let mut bytes = Vec::new();
        bytes
            .try_reserve((room as usize).saturating_add(file.map_or(0, |_| 2 * FULL)))
            .map_err(|_| unsupported!("an object of {room} bytes, which does not fit in memory"))?;
        Ok(Output { bytes, file, written: 0, outcome: Ok(()) })
    }

    pub fn position(&self) -> u64 {
        self.written + self.bytes.len() as u64
    }

    /// Where to append. What was appended before may have left.
    #[inline]
    pub fn next(&mut self) -> &mut Vec<u8> {
        if self.bytes.len() >= FULL && self.file.is_some() {
            self.flush(&[]);
        }
        &mut self.bytes
    }

    /// Gives the new position.
    pub fn align(&mut self, align: u64) -> u64 {
        // An offset in the file need not be aligned as strictly as the address will be.
        let padding = (self.position().wrapping_neg() & (align.clamp(1, 64) - 1)) as usize;
        let bytes = self.next();
        bytes.resize(bytes.len() + padding, 0);
        self.position()
    }

    pub fn append(&mut self, table: &[u8]) {
        match self.file {
            Some(_) if table.len() >= FULL => self.flush(table),
            _ => self.bytes.extend_from_slice(table),
        }
    }

    fn flush(&mut self, more: &[u8]) {
        if let Some(mut file) = self.file.filter(|_| self.outcome.is_ok()) {
            self.outcome = file.write_all(&self.bytes).and_then(|()| file.write_all(more));
        }
        self.written = self.position() + more.len() as u64;
        self.bytes.clear();
    }

    /// Puts `start` over the first bytes. Gives all of them, unless they are in the file.
    pub fn finish(mut self, start: &[u8]) -> io::Result<Vec<u8>> {
        let Some(mut file) = self.file else {
            self.bytes[..start.len()].copy_from_slice(start);
            return Ok(self.bytes);
        };
        self.flush(&[]);
        self.outcome?;
        file.rewind()?;
        file.write_all(start).map(|()| Vec::new())
    }
}
