//! Shuffles within 128 bits. A mask names bytes here, whatever the lanes are, and is tried against what each
//! instruction can do, the cheapest first. In a wider register every 128 bits get the same shuffle.

use gisel_mir::{Function, Reg, Type, operands};

use super::saturation::unclamped;
use super::vector::{Vectors, picks};
use crate::feature;
use crate::op::*;

/// For each byte of the result: 0 to 15 in the first source, 16 to 31 in the second, or `None` if it is undefined.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Mask(pub [Option<u8>; 16]);

/// Up to 16 lanes of a [`Mask`].
type Lanes = smallvec::SmallVec<[Option<u8>; 16]>;

impl Mask {
    pub fn from_fn(byte: impl Fn(u8) -> Option<u8>) -> Mask {
        Mask(std::array::from_fn(|index| byte(index as u8)))
    }

    fn at(self, index: u8) -> Option<u8> {
        self.0[usize::from(index)]
    }

    fn map(self, change: impl Fn(u8) -> Option<u8>) -> Mask {
        Mask(self.0.map(|byte| byte.and_then(&change)))
    }

    fn of_lanes(width: u8, lane: impl Fn(u8) -> Option<u8>) -> Mask {
        Mask::from_fn(|index| Some(lane(index / width)? * width + index % width))
    }

    /// Whether `test(position, source)` holds for every defined byte.
    fn all(self, test: impl Fn(u8, u8) -> bool) -> bool {
        (0..16).all(|index| self.at(index).is_none_or(|byte| test(index, byte)))
    }

    /// The same shuffle over lanes of `width` bytes, if it keeps those whole.
    fn lanes(self, width: u8) -> Option<Lanes> {
        let lane = |bytes: &[Option<u8>]| bytes.iter().flatten().next().map(|byte| byte / width);
        let lanes: Lanes = self.0.chunks(width.into()).map(lane).collect();
        self.all(|index, byte| lanes[usize::from(index / width)] == Some(byte / width) && byte % width == index % width)
            .then_some(lanes)
    }
}

/// The immediate that picks four lanes, each modulo 4. An undefined lane stays where it is.
fn immediate(lanes: &[Option<u8>]) -> i64 {
    picks(std::array::from_fn(|index| lanes[index].map_or(index as i64, |lane| i64::from(lane % 4))))
}

pub fn shuffle(v: &mut Vectors, mut first: Reg, mut second: Reg, mut mask: Mask) -> Reg {
    let is_zero = |v: &Vectors, reg| v.b.func.bits_of(reg) == Some(0);
    if first == second {
        mask = mask.map(|byte| Some(byte % 16));
    } else if mask.all(|_, byte| byte >= 16) || is_zero(v, first) && !mask.all(|_, byte| byte < 16) {
        (first, second, mask) = (second, first, mask.map(|byte| Some(byte ^ 16)));
    }
    if mask.all(|_, byte| byte < 16) {
        return permute(v, first, mask);
    }
    let sources = Sources { first, second, mask, second_is_zero: is_zero(v, second) };
    sources.in_one_step(v).or_else(|| sources.swapped().in_one_step(v)).unwrap_or_else(|| sources.in_several_steps(v))
}

/// For 512 bits, where any other shuffle is one instruction with a table.
pub fn by_one_instruction(v: &mut Vectors, first: Reg, second: Reg, mask: Mask) -> Option<Reg> {
    if mask.all(|_, byte| byte < 16) {
        return Some(permute(v, first, mask));
    }
    let sources = Sources { first, second, mask, second_is_zero: v.b.func.bits_of(second) == Some(0) };
    sources.in_one_step(v).or_else(|| sources.swapped().in_one_step(v))
}

#[derive(Clone, Copy)]
struct Sources {
    first: Reg,
    second: Reg,
    mask: Mask,
    /// Then any of its bytes is as good as another.
    second_is_zero: bool,
}

impl Sources {
    fn alone(src: Reg, mask: Mask) -> Sources {
        Sources { first: src, second: src, mask, second_is_zero: false }
    }

    fn swapped(self) -> Sources {
        let mask = self.mask.map(|byte| Some(byte ^ 16));
        Sources { first: self.second, second: self.first, mask, second_is_zero: false }
    }

    /// Whether the shuffle gives `byte(position)` at each position.
    fn is(self, byte: impl Fn(u8) -> u8) -> bool {
        self.mask.all(|index, wanted| {
            let found = byte(index);
            found == wanted
                || self.second_is_zero && found >= 16 && wanted >= 16
                || self.first == self.second && found % 16 == wanted
        })
    }

    fn interleave(self, v: &mut Vectors) -> Option<Reg> {
        let (doubles, quads) = match v.ty.is_float() {
            true => ([UNPCKLPS, UNPCKHPS], [UNPCKLPD, UNPCKHPD]),
            false => ([PUNPCKLDQ, PUNPCKHDQ], [PUNPCKLQDQ, PUNPCKHQDQ]),
        };
        let forms = [(8, quads), (4, doubles), (2, [PUNPCKLWD, PUNPCKHWD]), (1, [PUNPCKLBW, PUNPCKHBW])];
        let mut candidates = forms.into_iter().flat_map(|(width, [low, high])| [(width, 0, low), (width, 8, high)]);
        let (_, _, opcode) = candidates.find(|&(width, start, _)| {
            self.is(|index| index / width % 2 * 16 + start + index / (2 * width) * width + index % width)
        })?;
        Some(v.binary(opcode, self.first, self.second))
    }

    /// Moves the bytes within lanes, and fills up with zeros.
    fn shift(self, v: &mut Vectors) -> Option<Reg> {
        const ZERO: u8 = 16;
        let forms = [(16, PSRLDQ, PSLLDQ), (8, PSRLQi, PSLLQi), (4, PSRLDi, PSLLDi), (2, PSRLWi, PSLLWi)];
        let (position, source) =
            (0..16).find_map(|index| Some((index, self.mask.at(index).filter(|&byte| byte < 16)?)))?;
        let distance = position.abs_diff(source);
        let (width, down, up) = forms.into_iter().find(|&(width, ..)| {
            self.mask.all(|index, wanted| {
                let from = (index % width + source).checked_sub(position).filter(|&from| from < width);
                from.map_or(wanted >= ZERO, |from| wanted == index / width * width + from)
            })
        })?;
        let count = i64::from(distance) * if width == 16 { 1 } else { 8 };
        Some(v.with_imm(if source > position { down } else { up }, self.first, count))
    }

    /// Takes the even or the odd lanes of both sources.
    fn pack(self, v: &mut Vectors) -> Option<Reg> {
        let (width, odd) = [(1, 0), (1, 1), (2, 0), (2, 1)]
            .into_iter()
            .find(|&(width, odd)| self.is(|index| (index / width * 2 + odd) * width + index % width))?;
        let mut narrowed = |src| match (width, odd) {
            (_, 0) if fits_lower_halves(v.b.func, src, width) => src,
            (1, 0) => unclamped(v.b.func, src, 16, (0, 0xFF)).unwrap_or_else(|| v.and_splat(src, 16, 0xFF)),
            (1, _) => v.with_imm(PSRLWi, src, 8),
            _ => {
                let upper = if odd == 0 { v.with_imm(PSLLDi, src, 16) } else { src };
                v.with_imm(PSRADi, upper, 16)
            }
        };
        let low = narrowed(self.first);
        let high = if self.first == self.second { low } else { narrowed(self.second) };
        Some(v.binary(if width == 1 { PACKUSWB } else { PACKSSDW }, low, high))
    }

    fn in_one_step(self, v: &mut Vectors) -> Option<Reg> {
        let Sources { first, second, mask, .. } = self;
        if self.second_is_zero && v.ty.bits() == 128 && self.is(|index| if index < 8 { index } else { 16 }) {
            return Some(v.op(MOVQ, operands![first]));
        }
        if let Some(result) = self.interleave(v).or_else(|| self.second_is_zero.then(|| self.shift(v))?) {
            return Some(result);
        }
        if v.ty.bits() == 128 && self.is(|index| if index < 4 { index + 16 } else { index }) {
            return Some(v.binary(MOVSS, first, second));
        }
        if let Some(lanes) = mask.lanes(4).filter(|_| mask.all(|index, byte| index / 8 == byte / 16)) {
            return Some(v.op(SHUFPS, operands![first, second, immediate(&lanes)]));
        }
        let distance = (1..16).find(|distance| self.is(|index| index + distance)).filter(|_| v.has(feature::SSSE3))?;
        Some(v.op(PALIGNR, operands![second, first, i64::from(distance)]))
    }

    /// Each byte stays in its place.
    fn blend(self, v: &mut Vectors) -> Reg {
        let from_second = |index: usize| self.mask.0[index % 16].is_some_and(|byte| byte >= 16);
        if let Some(words) = self.mask.lanes(2).filter(|_| v.has(feature::SSE41)) {
            let chosen = (0..8).filter(|&word| words[word].is_some_and(|lane| lane >= 8)).map(|word| 1 << word);
            return v.op(PBLENDW, operands![self.first, self.second, chosen.sum::<i64>()]);
        }
        let keep = v.constant(8, |index| if from_second(index) { 0 } else { -1 });
        if self.second_is_zero { v.binary(PAND, self.first, keep) } else { v.merge(keep, self.first, self.second) }
    }

    fn in_several_steps(self, v: &mut Vectors) -> Reg {
        let Sources { first, second, mask, second_is_zero } = self;
        if let Some(result) = self.pack(v) {
            return result;
        }
        let part = |base: u8| mask.map(|byte| byte.checked_sub(base).filter(|&byte| byte < 16));
        let in_place = mask.all(|index, byte| byte % 16 == index);
        let is_blend = in_place && v.has(feature::SSE41);
        if let Some(lanes) = mask.lanes(4).filter(|_| !is_blend && !second_is_zero) {
            return self.gather_doublewords(v, &lanes).unwrap_or_else(|| self.three_and_one(v, &lanes));
        }
        if !in_place && v.has(feature::SSSE3) && mask.lanes(4).is_none() {
            let low = select_bytes(v, first, part(0));
            let high = (!second_is_zero).then(|| select_bytes(v, second, part(16)));
            return high.map_or(low, |high| v.binary(POR, low, high));
        }
        let first = permute(v, first, part(0));
        let second = if second_is_zero { second } else { permute(v, second, part(16)) };
        let mask = Mask::from_fn(|index| Some(mask.at(index)? & 16 | index));
        Sources { first, second, mask, second_is_zero }.blend(v)
    }

    /// With at most two lanes from each source, one `shufps` collects them and a second step orders them.
    fn gather_doublewords(self, v: &mut Vectors, lanes: &[Option<u8>]) -> Option<Reg> {
        let (gathered, places) = gather(lanes.iter().map(|&lane| lane.map(|lane| (lane / 4, lane))))?;
        let both = v.op(SHUFPS, operands![self.first, self.second, immediate(&gathered)]);
        Some(v.with_imm(PSHUFD, both, immediate(&places)))
    }

    /// The one lane from the other source first joins the lane that will share its half.
    fn three_and_one(self, v: &mut Vectors, lanes: &[Option<u8>]) -> Reg {
        let is_from_second = lanes.iter().flatten().filter(|&&lane| lane >= 4).count() == 1;
        let (most, other) = if is_from_second { (self.first, self.second) } else { (self.second, self.first) };
        let place = lanes.iter().position(|lane| lane.is_some_and(|lane| (lane >= 4) == is_from_second)).unwrap_or(0);
        let pair = v.op(SHUFPS, operands![other, most, immediate(&[lanes[place], None, lanes[place ^ 1], None])]);
        let mut picked: Lanes = lanes.into();
        (picked[place], picked[place ^ 1]) = (Some(0), Some(2));
        let [low, high] = if place < 2 { [pair, most] } else { [most, pair] };
        v.op(SHUFPS, operands![low, high, immediate(&picked)])
    }
}

/// Whether a shift has left each lane so small that packing it into `width` bytes does not saturate.
fn fits_lower_halves(func: &Function, value: Reg, width: u8) -> bool {
    let value = func.def_with(value, G_BITCAST).map_or(value, |cast| func.reg(cast, 1));
    func.def(value).is_some_and(|def| match (func.opcode(def), width) {
        (PSRLWi | VPSRLWiY, 1) => func.imm(def, 2) >= 8,
        (PSRLDi | VPSRLDiY, 2) => func.imm(def, 2) > 16,
        (PSRADi | VPSRADiY, 2) => func.imm(def, 2) >= 16,
        _ => false,
    })
}

/// Gives each wanted lane one of the two places of its half (0 or 1). The results are the lane in each of the four
/// places, and the place of each wanted lane.
fn gather(wanted: impl Iterator<Item = Option<(u8, u8)>>) -> Option<([Option<u8>; 4], Lanes)> {
    let mut gathered = [None; 4];
    let mut place = |(half, lane): (u8, u8)| {
        let place =
            (2 * half..2 * half + 2).find(|&place| gathered[usize::from(place)].is_none_or(|old| old == lane))?;
        gathered[usize::from(place)] = Some(lane);
        Some(place)
    };
    let places = wanted.map(|lane| lane.map_or(Some(None), |lane| place(lane).map(Some))).collect::<Option<_>>()?;
    Some((gathered, places))
}

/// `pshufb`, with zeros for the undefined bytes.
fn select_bytes(v: &mut Vectors, src: Reg, mask: Mask) -> Reg {
    let control = v.constant(8, |index| mask.0[index % 16].map_or(-128, i64::from));
    v.binary(PSHUFB, src, control)
}

/// A shuffle of one source.
fn permute(v: &mut Vectors, src: Reg, mask: Mask) -> Reg {
    let alone = Sources::alone(src, mask);
    if mask.all(|index, byte| index == byte) {
        return src;
    }
    if let Some(lanes) = mask.lanes(4) {
        return v.with_imm(if v.has_integers() { PSHUFD } else { VPERMILPSi }, src, immediate(&lanes));
    }
    if let Some(result) = alone.interleave(v).or_else(|| alone.shift(v)) {
        return result;
    }
    let words = mask.lanes(2);
    let stays = |half| mask.all(|index, byte| if index / 8 == half { index == byte } else { byte / 8 != half });
    if let Some(words) = words.as_ref().filter(|_| stays(0) || stays(1)) {
        return within_halves(v, src, words);
    }
    if v.has(feature::SSSE3) {
        return select_bytes(v, src, mask);
    }
    match words {
        Some(words) => {
            permute_words(v, src, &words).or_else(|| alone.pack(v)).unwrap_or_else(|| word_by_word(v, src, &words))
        }
        None => alone.pack(v).unwrap_or_else(|| permute_bytes(v, src, mask)),
    }
}

/// Each word comes from its own half.
fn within_halves(v: &mut Vectors, src: Reg, words: &[Option<u8>]) -> Reg {
    [(PSHUFLW, &words[..4]), (PSHUFHW, &words[4..])].into_iter().fold(src, |value, (opcode, words)| {
        if immediate(words) == picks([0, 1, 2, 3]) { value } else { v.with_imm(opcode, value, immediate(words)) }
    })
}

/// Brings the doublewords that each half needs into that half, if they are at most two.
fn permute_words(v: &mut Vectors, src: Reg, words: &[Option<u8>]) -> Option<Reg> {
    let wanted = words.iter().zip(0..).map(|(word, index)| word.map(|word| (index / 4, word / 2)));
    let (gathered, places) = gather(wanted)?;
    let is_in_place = immediate(&gathered) == picks([0, 1, 2, 3]);
    let src = if is_in_place { src } else { v.with_imm(PSHUFD, src, immediate(&gathered)) };
    let words: Lanes = words.iter().zip(places).map(|(&word, place)| Some(place? * 2 + word? % 2)).collect();
    Some(within_halves(v, src, &words))
}

fn word_by_word(v: &mut Vectors, src: Reg, words: &[Option<u8>]) -> Reg {
    let moved = words.iter().zip(0..).filter_map(|(&word, index)| Some((word.filter(|&word| word != index)?, index)));
    moved.fold(src, |result, (from, to)| {
        let word = v.b.value(PEXTRW, Type::I32, operands![src, i64::from(from)]);
        v.op(PINSRW, operands![result, word, i64::from(to)])
    })
}

/// Without `pshufb`, bytes are widened to words, which can be moved.
fn permute_bytes(v: &mut Vectors, src: Reg, mask: Mask) -> Reg {
    let pair = |word: u8| mask.at(2 * word).or(mask.at(2 * word + 1));
    if mask.all(|index, byte| byte < 8 && pair(index / 2) == Some(byte)) {
        let doubled = v.binary(PUNPCKLBW, src, src);
        return permute(v, doubled, Mask::of_lanes(2, pair));
    }
    let zeros = v.splat(8, 0);
    let (low, high) = (v.binary(PUNPCKLBW, src, zeros), v.binary(PUNPCKHBW, src, zeros));
    let first = shuffle(v, low, high, Mask::of_lanes(2, |word| mask.at(word)));
    let second = shuffle(v, low, high, Mask::of_lanes(2, |word| mask.at(word + 8)));
    v.binary(PACKUSWB, first, second)
}
