//! Compressed debug sections.

use object::elf::{ELFCOMPRESS_ZLIB, ELFCOMPRESS_ZSTD};
use ruzstd::encoding::CompressionLevel;

use crate::Compression;

/// What a compressed section is aligned to.
pub const HEADER_ALIGN: u64 = 8;
/// zlib's default takes longer than compiling does.
const ZLIB_LEVEL: u8 = 2;

/// The section's new contents, if they are shorter.
pub fn compress(contents: &[u8], align: u64, compression: Compression) -> Option<Vec<u8>> {
    let (kind, packed) = match compression {
        Compression::Zlib => (ELFCOMPRESS_ZLIB, miniz_oxide::deflate::compress_to_vec_zlib(contents, ZLIB_LEVEL)),
        Compression::Zstd => (ELFCOMPRESS_ZSTD, ruzstd::encoding::compress_to_vec(contents, CompressionLevel::Fastest)),
    };
    let header = [u64::from(kind.0), contents.len() as u64, align].map(u64::to_le_bytes);
    Some([header.as_flattened(), &packed].concat()).filter(|section| section.len() < contents.len())
}
