//! What the fuzzers know of a target: the file `fuzz.txt` in its crate, with a `key: value` on each line.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use fastrand::Rng;

use crate::configuration::perhaps_one_of;

const CRATES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
const FILE: &str = "fuzz.txt";

#[derive(Debug, Clone)]
pub struct Target {
    pub name: String,
    /// `long-double`: the IR type of C's `long double`.
    pub long_double: String,
    /// `conventions`: those beside `ccc` and `fastcc` that preserve what they do.
    pub conventions: Vec<String>,
    /// `positional-conventions`: those among them that pass wide values as the addresses of copies, and have another
    /// `va_list`.
    pub positional_conventions: Vec<String>,
    /// `preserving-conventions`: those whose callees preserve more.
    pub preserving_conventions: Vec<String>,
    /// Each `level`: a set of features beyond the default. A `level with FLAG` counts only if the host's
    /// `/proc/cpuinfo` has that flag.
    levels: Vec<Request>,
    /// The one that every case has, if the command line names one.
    only_level: Option<Request>,
    /// Each `protection`: a way to protect branches.
    pub protections: Vec<Request>,
}

/// One thing to ask of a compiler, written `C flag | function attributes | module flag`. The default asks nothing.
#[derive(Debug, Clone, Default, Hash)]
pub struct Request {
    pub flag: String,
    pub attributes: String,
    pub module_flag: String,
}

impl Request {
    fn parse(text: &str) -> Request {
        let mut fields = text.split('|').map(str::trim);
        let [flag, attributes, module_flag] = [(); 3].map(|()| fields.next().unwrap_or_default().to_owned());
        Request { flag, attributes, module_flag }
    }
}

impl Target {
    /// The flag of one of its levels may follow the name, as in `x86_64 -mavx`.
    pub fn named(name: &str) -> Result<Target> {
        if let Some((name, flag)) = name.split_once(' ') {
            let target = Target::named(name)?;
            let level = target.levels.iter().find(|level| level.flag == flag).cloned();
            let level = level.with_context(|| format!("{name} has no level {flag} on this processor"))?;
            return Ok(Target { only_level: Some(level), ..target });
        }
        let path = Path::new(CRATES).join(name).join(FILE);
        let text = fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let values = |key| text.lines().filter_map(move |line| line.strip_prefix(key)?.strip_prefix(": "));
        let words = |key| values(key).flat_map(str::split_whitespace).map(str::to_owned).collect();
        let host = fs::read_to_string("/proc/cpuinfo")?;
        let host_levels = text.lines().filter_map(|line| {
            let (flag, level) = line.strip_prefix("level with ")?.split_once(": ")?;
            host.split_whitespace().any(|word| word == flag).then_some(level)
        });
        Ok(Target {
            name: name.into(),
            long_double: values("long-double").next().unwrap_or_default().into(),
            conventions: words("conventions"),
            positional_conventions: words("positional-conventions"),
            preserving_conventions: words("preserving-conventions"),
            levels: values("level").chain(host_levels).map(Request::parse).collect(),
            only_level: None,
            protections: values("protection").map(Request::parse).collect(),
        })
    }

    pub fn all() -> Result<Vec<Target>> {
        let crates = fs::read_dir(CRATES)?.flatten().filter(|entry| entry.path().join(FILE).exists());
        crates.map(|entry| Target::named(&entry.file_name().to_string_lossy())).collect()
    }

    pub fn pick_level(&self, rng: &mut Rng) -> Request {
        self.only_level.clone().unwrap_or_else(|| perhaps_one_of(rng, &self.levels))
    }

    pub fn triple(&self) -> String {
        format!("{}-linux-gnu", self.name)
    }
}
