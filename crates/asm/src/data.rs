//! The directives that add numbers, strings and padding.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;

use gisel_emit::elf_constants::SHF_EXECINSTR;
use gisel_mir::Align;

use super::{Field, Item, Outcome, Program, text};

const MOST_BYTES: u64 = 1 << 28;

/// Whether `value` can be read back from `bytes` bytes, as signed or as unsigned.
pub fn fits(value: i64, bytes: u8) -> bool {
    bytes >= 8 || (-1..=1).contains(&(value >> (8 * bytes - 1)))
}

impl Program {
    pub(super) fn data_directive(&mut self, name: &str, operands: &[&str]) -> Option<Outcome> {
        let optional = |index: usize| operands.get(index).copied().filter(|text| !text.is_empty());
        let fill = optional(1).unwrap_or("0");
        Some(match (name, operands) {
            (".byte" | ".dc.b", _) => self.add_numbers(operands, 1),
            (".short" | ".hword" | ".2byte" | ".value", _) => self.add_numbers(operands, 2),
            (".long" | ".int" | ".4byte", _) => self.add_numbers(operands, 4),
            (".quad" | ".8byte" | ".dc.a", _) => self.add_numbers(operands, 8),
            (".octa", _) => {
                self.add_each(operands, |_, text| wide_number(text).map(|value| value.to_le_bytes().into()))
            }
            (".float" | ".single", _) => {
                self.add_each(operands, |_, text| Ok(float::<f32>(text)?.to_le_bytes().into()))
            }
            (".double", _) => self.add_each(operands, |_, text| Ok(float::<f64>(text)?.to_le_bytes().into())),
            (".ascii", _) => self.add_each(operands, |_, text| text::string(text)),
            (".asciz" | ".string", _) => self.add_each(operands, |_, text| Ok([text::string(text)?, vec![0]].concat())),
            (".uleb128" | ".sleb128", _) => self.add_each(operands, |program, text| {
                let (value, mut bytes) = (program.constant(text)?, Vec::new());
                let _ = match name {
                    ".uleb128" => leb128::write::unsigned(&mut bytes, value as u64),
                    _ => leb128::write::signed(&mut bytes, value),
                };
                Ok(bytes)
            }),
            (".zero" | ".skip" | ".space", [count] | [count, _]) => self.fill(count, "1", fill),
            (".fill", [count, ..]) => self.fill(count, optional(1).unwrap_or("1"), optional(2).unwrap_or("0")),
            (".incbin", [file, ..]) => self.add_file(file, fill, optional(2)),
            (".org", [place] | [place, _]) => self.advance_to(place, fill),
            (".p2align" | ".balign", [amount, ..]) => self.align(name == ".p2align", amount, optional(1), optional(2)),
            _ => return None,
        })
    }

    fn add_each(&mut self, operands: &[&str], bytes: impl Fn(&mut Program, &str) -> Outcome<Vec<u8>>) -> Outcome {
        operands.iter().try_for_each(|text| bytes(self, text).map(|bytes| self.add_bytes(&bytes)))
    }

    pub fn add_numbers(&mut self, operands: &[&str], size: u8) -> Outcome {
        self.add_each(operands, |program, text| {
            let value = program.parse(text, false)?;
            match (value.constant, &value.modifier) {
                (_, Some(modifier)) => return Err(format!("'@{modifier}' is not supported in data")),
                (Some(number), _) if !fits(number, size) => return Err(format!("{number} does not fit")),
                (Some(_), _) => {}
                (None, _) => program.add_fixup(0, Field::Number(size, None), &value, 0),
            }
            Ok(value.constant.unwrap_or(0).to_le_bytes()[..size.into()].into())
        })
    }

    fn add_file(&mut self, name: &str, skip: &str, count: Option<&str>) -> Outcome {
        let name = String::from_utf8(text::string(name)?).map_err(|_| "the file's name is not UTF-8")?;
        let skip = u64::try_from(self.constant(skip)?).map_err(|_| "the bytes to skip are negative")?;
        let count = count.map(|count| self.constant(count)).transpose()?;
        let count = count.map_or(Ok(u64::MAX), u64::try_from).map_err(|_| "the count is negative")?;
        let included = self.include_folders.iter().map(|folder| folder.join(&name));
        let Some(path) = [PathBuf::from(&name)].into_iter().chain(included).find(|path| path.is_file()) else {
            return Err(format!("there is no file '{name}'"));
        };
        let mut bytes = Vec::new();
        let read = File::open(&path).and_then(|mut file| {
            file.seek(SeekFrom::Start(skip))?;
            file.take(count.min(MOST_BYTES + 1)).read_to_end(&mut bytes)
        });
        read.map_err(|error| format!("cannot read '{name}': {error}"))?;
        self.repeat(&bytes, 1)
    }

    fn fill(&mut self, count: &str, size: &str, value: &str) -> Outcome {
        let (count, size, value) = (self.constant(count)?, self.constant(size)?, self.constant(value)?);
        let pattern = u64::from(value as u32).to_le_bytes();
        self.repeat(&pattern[..size.clamp(0, 8) as usize], count.max(0) as u64)
    }

    fn repeat(&mut self, pattern: &[u8], count: u64) -> Outcome {
        if count.saturating_mul(pattern.len() as u64).saturating_add(self.byte_count) > MOST_BYTES {
            return Err(format!("the text makes more than {MOST_BYTES} bytes"));
        }
        self.add_bytes(&pattern.repeat(count as usize));
        Ok(())
    }

    pub(super) fn advance_to(&mut self, place: &str, fill: &str) -> Outcome {
        let end = self.stream().end;
        let gap = match self.constant(place) {
            Ok(offset) if end.run == 0 => offset.wrapping_sub(end.offset as i64),
            _ => self.constant(&format!("({place}) - ."))?,
        };
        let fill = self.constant(fill)? as u8;
        self.repeat(&[fill], gap.try_into().map_err(|_| "it moves backward")?)
    }

    /// `amount` counts bytes, unless it `is_exponent`.
    pub fn align(&mut self, is_exponent: bool, amount: &str, fill: Option<&str>, most: Option<&str>) -> Outcome {
        let amount = self.constant(amount)?;
        let bytes =
            if is_exponent { 1u64.unbounded_shl(amount.try_into().unwrap_or(64)) } else { amount.max(1) as u64 };
        if !bytes.is_power_of_two() || bytes > 1 << 24 {
            return Err("the alignment must be a power of two, up to 16 MiB".into());
        }
        let fill = fill.map(|fill| self.constant(fill)).transpose()?;
        let most = most.map(|most| self.constant(most)).transpose()?.filter(|&most| most > 0);
        let most = most.map_or(bytes, |most| bytes.min(most as u64));
        self.require_alignment(Align::of(bytes));
        let stream = self.stream();
        let is_code = stream.section.as_ref().is_none_or(|section| section.flags.contains(SHF_EXECINSTR));
        if stream.end.run > 0 {
            stream.items.push(Item::Padding(Align::of(bytes), most as u32, fill.map(|fill| fill as u8)));
            stream.start_run();
            return Ok(());
        }
        let gap = Some(stream.end.offset.wrapping_neg() % bytes).filter(|&gap| gap <= most).unwrap_or(0);
        if is_code && fill.is_none() {
            let unit = u64::from(self.dialect.format().instruction_unit);
            let mut padding = vec![0; (gap % unit) as usize];
            self.dialect.branches().pad((gap - gap % unit) as u32, &mut padding);
            return self.repeat(&padding, 1);
        }
        self.repeat(&[fill.unwrap_or(0) as u8], gap)
    }
}

fn float<T: std::str::FromStr>(text: &str) -> Outcome<T> {
    text.parse().map_err(|_| format!("'{text}' is not a decimal number"))
}

fn wide_number(text: &str) -> Outcome<u128> {
    let (digits, radix) = text.strip_prefix("0x").map_or((text, 10), |digits| (digits, 16));
    u128::from_str_radix(digits, radix).map_err(|_| format!("'{text}' is not a number"))
}
