//! From `.td` text to combine rules, and to the Rust of a made-up target.
#![cfg(feature = "read")]

mod combines;
mod targets;
