//! Pages that start out writable, and are never writable and executable at once.

use std::ops::Range;

use memmap2::{MmapOptions, MmapRaw};

use crate::{Error, ErrorKind};

#[derive(Debug)]
pub struct Memory {
    map: MmapRaw,
    /// The bytes skipped to reach the alignment.
    start: usize,
}

pub fn page_size() -> usize {
    // SAFETY: it only reads a value that the kernel passed to the process.
    unsafe { libc::getauxval(libc::AT_PAGESZ) as usize }
}

fn failure(error: std::io::Error) -> Error {
    Error::new(ErrorKind::Link, format!("cannot map memory: {error}"))
}

impl Memory {
    /// Zeroed bytes. `align` is at least a page.
    pub fn new(size: usize, align: usize) -> Result<Memory, Error> {
        let length = size.max(1).saturating_add(align - page_size());
        let map = MmapRaw::from(MmapOptions::new().len(length).map_anon().map_err(failure)?);
        Ok(Memory { start: map.as_ptr().align_offset(align), map })
    }

    pub fn at(&self, offset: usize) -> *mut u8 {
        self.map.as_mut_ptr().wrapping_add(self.start).wrapping_add(offset)
    }

    /// For use before any part is protected.
    pub fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the range is the rest of the mapping, which `self` owns.
        unsafe { std::slice::from_raw_parts_mut(self.at(0), self.map.len() - self.start) }
    }

    pub fn make_executable(&mut self, pages: Range<usize>) -> Result<(), Error> {
        if cfg!(not(target_arch = "x86_64")) {
            unsafe extern "C" {
                fn __clear_cache(start: *mut u8, end: *mut u8);
            }
            // SAFETY: the range is within the mapping.
            unsafe { __clear_cache(self.at(pages.start), self.at(pages.end)) };
        }
        self.protect(pages, libc::PROT_READ | libc::PROT_EXEC)
    }

    pub fn make_read_only(&mut self, pages: Range<usize>) -> Result<(), Error> {
        self.protect(pages, libc::PROT_READ)
    }

    fn protect(&mut self, pages: Range<usize>, protection: libc::c_int) -> Result<(), Error> {
        // SAFETY: the pages are within the mapping, and no reference to them is alive.
        match pages.is_empty() || unsafe { libc::mprotect(self.at(pages.start).cast(), pages.len(), protection) } == 0 {
            true => Ok(()),
            false => Err(failure(std::io::Error::last_os_error())),
        }
    }
}
