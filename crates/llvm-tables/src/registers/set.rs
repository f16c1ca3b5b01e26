//! A set of registers. Inference compares every pair of some hundreds of these, and most pairs are disjoint.

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct RegisterSet {
    /// Bit `n % 64` is set if word `n` is not empty.
    summary: u64,
    words: Box<[u64]>,
}

impl RegisterSet {
    pub fn new(universe: usize, members: impl IntoIterator<Item = usize>) -> Self {
        let mut words = vec![0; universe.div_ceil(64)];
        members.into_iter().for_each(|member| words[member / 64] |= 1 << (member % 64));
        Self::from_words(words.into())
    }

    fn from_words(words: Box<[u64]>) -> Self {
        let used = words.iter().enumerate().filter(|(_, word)| **word != 0);
        RegisterSet { summary: used.fold(0, |summary, (index, _)| summary | 1 << (index % 64)), words }
    }

    pub fn contains(&self, register: usize) -> bool {
        self.words[register / 64] >> (register % 64) & 1 != 0
    }

    pub fn len(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.words.iter().enumerate().flat_map(|(index, &word)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| index * 64 + rest.trailing_zeros() as usize)
        })
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.summary & other.summary != 0 && self.words.iter().zip(&other.words).any(|(a, b)| a & b != 0)
    }

    pub fn includes(&self, other: &Self) -> bool {
        other.summary & !self.summary == 0 && self.words.iter().zip(&other.words).all(|(a, b)| b & !a == 0)
    }

    pub fn intersection(&self, other: &Self) -> Self {
        Self::from_words(self.words.iter().zip(&other.words).map(|(a, b)| a & b).collect())
    }
}
