//! Bitcode. Function blocks carry their length, so reading a module only notes where each one is.

mod attributes;
mod body;
mod codes;
mod constants;
mod instructions;
mod metadata;
mod module;
mod stream;
mod types;

use gisel_mir::Module;

use crate::Body;
use crate::error::{Place, Result};
use crate::header::Header;
pub use body::{Buffers, read_body};
pub use codes::flags;
use codes::{block, function, identification};
use metadata::Numbering;
use stream::{AccessForm, Block, BlockInfo, BlockReader, Entry, Record};
use types::TypeTable;

const MAGIC: &[u8] = b"BC\xc0\xde";
const WRAPPER_MAGIC: &[u8] = b"\xde\xc0\x17\x0b";
const OLDEST_RELEASE: u32 = 15;
const NEWEST_RELEASE: u32 = 23;

pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || bytes.starts_with(WRAPPER_MAGIC)
}

/// What decoding a body needs from the module's bitcode.
#[derive(Default)]
pub struct Bitcode<'a> {
    bytes: &'a [u8],
    producer: String,
    info: BlockInfo,
    types: TypeTable,
    bundle_tags: Vec<Vec<u8>>,
    /// The module's values.
    values: Vec<crate::translate::Value>,
    /// Indexed by [`Body::index`].
    bodies: Vec<(Block, Numbering)>,
    /// Those of loads and of stores in a body.
    access_forms: (AccessForm, AccessForm),
}

impl<'a> Bitcode<'a> {
    pub fn read(bytes: &'a [u8], header: &mut Header, module: &mut Module) -> Result<(Bitcode<'a>, Vec<Body>)> {
        let mut bitcode = Bitcode { bytes: unwrap(bytes)?, ..Bitcode::default() };
        let bodies = bitcode.find_module().and_then(|(block, names)| bitcode.read_module(block, names, header, module));
        let bodies = bodies.map_err(|error| bitcode.blame_producer(error))?;
        if let Some(&(body, _)) = bitcode.bodies.first() {
            let reader = bitcode.open(body);
            bitcode.access_forms =
                (reader.access_form::<true>(function::LOAD), reader.access_form::<false>(function::STORE));
        }
        Ok((bitcode, bodies))
    }

    fn open(&self, block: Block) -> BlockReader<'_> {
        BlockReader::new(self.bytes, block, Some(&self.info))
    }

    /// The module's block and the table that holds its names.
    fn find_module(&mut self) -> Result<(Block, &'a [u8])> {
        let bytes = self.bytes;
        let mut reader = BlockReader::new(bytes, Block::outermost(bytes), None);
        let (mut module, mut record) = (None, Record::default());
        loop {
            let truncated = || error!("the file is truncated").at(|| Place::Byte(bytes.len()));
            if reader.is_at_end() {
                return Err(truncated());
            }
            let Ok(Entry::Block(found)) = reader.next(&mut record) else {
                return Err(reader.locate(error!("the file is truncated or damaged: expected a whole block")));
            };
            let contents = BlockReader::new(bytes, found, None);
            match (found.id, module) {
                (block::IDENTIFICATION, None) => contents.for_each(|code, record| self.identify(code, record))?,
                (block::MODULE, None) => module = Some(found),
                (block::MODULE, Some(_)) => return Err(reader.locate(error!("unsupported: a file of several modules"))),
                (block::STRING_TABLE, Some(module)) => {
                    let mut names = &[][..];
                    contents.for_each(|_, record| {
                        names = record.blob(bytes);
                        Ok(())
                    })?;
                    return Ok((module, names));
                }
                _ => {}
            }
        }
    }

    fn identify(&mut self, code: u32, record: &Record) -> Result<()> {
        match (code, &record[..]) {
            (identification::PRODUCER, name) => self.producer = stream::text(name).escape_ascii().to_string(),
            (identification::EPOCH, [epoch]) if *epoch != 0 => {
                bail!("unsupported: a later epoch of the bitcode format")
            }
            _ => {}
        }
        Ok(())
    }

    /// Other releases are read as far as they are understood. When that fails, the release is the likely cause.
    #[cold]
    fn blame_producer(&self, error: crate::Error) -> crate::Error {
        let release = self.producer.strip_prefix("LLVM").and_then(|version| version.split('.').next()?.parse().ok());
        match release {
            None | Some(OLDEST_RELEASE..=NEWEST_RELEASE) => error,
            Some(release) => error.noting(format_args!(
                "LLVM {release} wrote this file, and gisel reads LLVM {OLDEST_RELEASE} to {NEWEST_RELEASE}"
            )),
        }
    }
}

/// The stream within the header that some platforms put around it.
fn unwrap(bytes: &[u8]) -> Result<&[u8]> {
    if bytes.starts_with(MAGIC) {
        return Ok(bytes);
    }
    let word = |at: usize| Some(crate::constants::little_endian(bytes.get(at..at + 4)?) as usize);
    let stream = word(8).zip(word(12)).and_then(|(start, len)| bytes.get(start..start + len));
    let damaged = || error!("the file is truncated or its wrapper is damaged").at(|| Place::Byte(8));
    stream.filter(|stream| stream.starts_with(MAGIC)).ok_or_else(damaged)
}
