//! Code for a made-up machine: its branches, its ELF files and its images in memory.

mod branches;
mod elf;
mod image;
mod machine;
