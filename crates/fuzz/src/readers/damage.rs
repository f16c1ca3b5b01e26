//! Ways to damage a file. Most leave it nearly right, so that the damage gets past the first checks.

use std::ops::Range;

use fastrand::Rng;

const NUMBERS: [&str; 10] =
    ["0", "1", "-1", "3", "65", "255", "65536", "2147483648", "4294967295", "18446744073709551616"];

pub fn apply(original: &[u8], is_text: bool, rng: &mut Rng) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..[1, 1, 2, 4][rng.usize(..4)] {
        if bytes.is_empty() {
            break;
        }
        let at = rng.usize(..bytes.len());
        match rng.u8(..if is_text { 32 } else { 8 }) {
            0 => bytes.truncate(at),
            1 => bytes[at] = rng.u8(..),
            2..8 => bytes[at] ^= 1 << rng.u8(..8),
            choice => change_text(&mut bytes, at, choice, rng),
        }
    }
    bytes
}

/// The bytes around `at` for which `belongs` holds.
fn around(bytes: &[u8], at: usize, belongs: impl Fn(&u8) -> bool) -> Range<usize> {
    let start = bytes[..at].iter().rposition(|byte| !belongs(byte)).map_or(0, |before| before + 1);
    start..at + bytes[at..].iter().take_while(|byte| belongs(byte)).count()
}

fn change_text(bytes: &mut Vec<u8>, at: usize, choice: u8, rng: &mut Rng) {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.%$@!".contains(byte);
    let word = |at| around(bytes, at, is_word);
    let line = |at| around(bytes, at, |&byte| byte != b'\n');
    let nearby = (at + rng.usize(..600)).saturating_sub(300).min(bytes.len() - 1);
    let (range, replacement) = match choice {
        8..10 => (word(at), Vec::new()),
        10..13 => (line(at), Vec::new()),
        13..16 => (line(at), bytes[line(nearby)].to_vec()),
        16..21 => {
            let digit = at + bytes[at..].iter().position(u8::is_ascii_digit).unwrap_or(0);
            (around(bytes, digit, u8::is_ascii_digit), NUMBERS[rng.usize(..NUMBERS.len())].into())
        }
        _ => {
            // Another word that starts alike is usually of the same kind.
            let first = bytes.get(word(at).start);
            let mut others =
                (nearby..bytes.len()).take(2000).map(word).filter(|other| bytes[other.clone()] != bytes[word(at)]);
            (word(at), bytes[others.find(|other| bytes.get(other.start) == first).unwrap_or(word(nearby))].to_vec())
        }
    };
    bytes.splice(range, replacement);
}
