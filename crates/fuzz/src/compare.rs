//! Runs programs compiled by gisel at each level and by llc, many to an executable, and compares what they print.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use crate::configuration::Shared;
use crate::findings::{Campaign, Findings, Verdict};
use crate::target::Target;
use crate::tools::{Compiler, Printed, Rejection, Tools, parse_printed};

/// llc's code has this long to run, and gisel's many times as long, so that noise cannot make a finding.
const REFERENCE_MILLISECONDS: u32 = 100;
const SUBJECT_MILLISECONDS: u32 = 3000;

/// A module that enters one function in the driver's table, under `name`.
#[derive(Hash)]
pub struct Case {
    pub name: String,
    pub module: Vec<u8>,
}

/// A kind of program.
pub struct Source {
    pub make: fn(&Tools, &Shared, u64) -> Result<Case>,
    pub cases_per_program: u64,
    /// More than one only for text, which can be joined.
    pub cases_per_module: usize,
    /// Whether a case means the same on every target that compiles it.
    pub is_portable: bool,
}

pub fn run(campaign: &Campaign, source: &Source) -> Result<bool> {
    let (mut tools, mut findings) = (campaign.tools.clone(), Findings::default());
    for (batch, seeds) in campaign.batches(source.cases_per_program) {
        let shared = Shared::of_batch(batch, &tools.target);
        tools.linking = shared.linking;
        let tools = &tools;
        let cases = seeds.map(|seed| (source.make)(tools, &shared, seed)).collect::<Result<Vec<_>>>()?;
        match campaign.prepare {
            true => drop(reference(tools, source, "-O0", &cases.iter().collect::<Vec<_>>())?),
            false => judge(campaign, tools, source, cases.iter().collect(), &mut findings)?,
        }
    }
    Ok(campaign.prepare || findings.conclude(Verdict::Skipped))
}

fn judge(
    campaign: &Campaign,
    tools: &Tools,
    source: &Source,
    mut cases: Vec<&Case>,
    findings: &mut Findings,
) -> Result<()> {
    let (expected, total) = (reference(tools, source, "-O0", &cases)?, cases.len());
    cases.retain(|case| expected.contains_key(&case.name));
    for level in campaign.levels() {
        (cases.len()..total).for_each(|_| findings.count(Verdict::Skipped));
        let subject = Build::of(tools, Compiler::Gisel(level), &cases, source.cases_per_module)?;
        let printed = subject.run(SUBJECT_MILLISECONDS).unwrap_or_else(|error| {
            // llc's objects linked and ran, so every case is suspect.
            println!("{error}");
            Printed::new()
        });
        let mut suspects = Vec::new();
        for &case in &cases {
            match subject.rejections.get(&case.name) {
                Some(rejection) => {
                    let verdict = if rejection.is_refusal { Verdict::Refused } else { Verdict::Crashed };
                    let detail = format!("{level} {}", rejection.summary());
                    findings.report(tools, verdict, &case.name, &case.module, &detail)?;
                }
                None if printed.get(&case.name) == expected.get(&case.name) => findings.count(Verdict::Passed),
                None => suspects.push(case),
            }
        }
        // llc has faults too, and seldom the same at both levels, with other features and on every target.
        let mut opinions = vec![reference(tools, source, "-O2", &suspects)?];
        if source.is_portable {
            let plain: Vec<Case> = suspects.iter().map(|case| without_features(case)).collect();
            opinions.push(reference(tools, source, "-O0", &plain.iter().collect::<Vec<_>>())?);
        }
        for target in Target::all()?.into_iter().filter(|target| source.is_portable && target.name != tools.target.name)
        {
            // A program that does not link or start there clears no suspect.
            let opinion = reference(&tools.for_target(target), source, "-O0", &suspects);
            opinions.extend(opinion.inspect_err(|error| println!("{error}")));
        }
        for Case { name, module } in suspects {
            let mut others = opinions.iter().filter_map(|opinion| opinion.get(name));
            if others.any(|other| Some(other) == printed.get(name)) {
                findings.report(tools, Verdict::Disputed, name, module, &format!("{level} {}", tools.linking))?;
                continue;
            }
            let got = printed.get(name).and_then(|printed| printed.lines().next()).unwrap_or("nothing");
            findings.report(
                tools,
                Verdict::Wrong,
                name,
                module,
                &format!("{level} {} printed {got}", tools.linking),
            )?;
        }
    }
    Ok(())
}

/// The same case for the target's first processor. llc ignores an attribute that it does not know.
fn without_features(case: &Case) -> Case {
    let text = String::from_utf8_lossy(&case.module).replace("\"target-", "\"no-target-");
    Case { name: case.name.clone(), module: text.into_bytes() }
}

/// What the cases print when llc compiles them. Those that do not compile or do not finish are left out.
fn reference(tools: &Tools, source: &Source, level: &'static str, cases: &[&Case]) -> Result<Printed> {
    if cases.is_empty() {
        return Ok(Printed::new());
    }
    let file = tools.cached((level, tools.linking, cases, include_str!("driver.c")), |file| {
        let printed =
            Build::of(tools, Compiler::Llc(level), cases, source.cases_per_module)?.run(REFERENCE_MILLISECONDS)?;
        let finished = printed.iter().filter(|(_, printed)| !printed.contains("signal"));
        Ok(fs::write(file, finished.map(|(name, printed)| format!("@{name}\n{printed}")).collect::<String>())?)
    })?;
    Ok(parse_printed(&fs::read_to_string(file)?))
}

/// The objects of the cases that a compiler accepts, and its reasons for rejecting the others.
pub struct Build<'a> {
    tools: &'a Tools,
    compiler: Compiler,
    folder: tempfile::TempDir,
    pub objects: Vec<PathBuf>,
    pub rejections: HashMap<String, Rejection>,
}

impl<'a> Build<'a> {
    pub fn of(tools: &'a Tools, compiler: Compiler, cases: &[&Case], per_module: usize) -> Result<Self> {
        let mut build =
            Build { tools, compiler, folder: tools.scratch()?, objects: Vec::new(), rejections: HashMap::new() };
        cases.chunks(per_module).try_for_each(|cases| build.add(cases))?;
        Ok(build)
    }

    /// Compiles the cases as one module, or if that fails in smaller groups.
    fn add(&mut self, cases: &[&Case]) -> Result<()> {
        if cases.is_empty() {
            return Ok(());
        }
        // The paths show in a crash report, where a case's name must mean that it is at fault.
        let [module, object] = ["module", &self.objects.len().to_string()].map(|name| self.folder.path().join(name));
        fs::write(&module, join(cases))?;
        match (self.tools.compile(self.compiler, &module, &object)?, cases) {
            (Ok(()), _) => self.objects.push(object),
            (Err(rejection), [only]) => drop(self.rejections.insert(only.name.clone(), rejection)),
            (Err(rejection), _) => {
                let named = cases.iter().position(|case| rejection.message.contains(&case.name));
                let (start, end) = named.map_or((cases.len() / 2, cases.len() / 2), |index| (index, index + 1));
                [&cases[..start], &cases[start..end], &cases[end..]].into_iter().try_for_each(|part| self.add(part))?;
            }
        }
        Ok(())
    }

    pub fn run(&self, milliseconds: u32) -> Result<Printed> {
        self.tools.run(&self.objects, &self.folder.path().join("program"), milliseconds)
    }
}

/// One module, which has each declaration, variable and node of metadata once.
fn join(cases: &[&Case]) -> Vec<u8> {
    if let [only] = cases {
        return only.module.clone();
    }
    let mut declared = HashSet::new();
    let lines = cases.iter().flat_map(|case| case.module.split_inclusive(|&byte| byte == b'\n'));
    let may_repeat = |line: &[u8]| [&b"declare"[..], b"!", b"@"].iter().any(|start| line.starts_with(start));
    lines.filter(|line| !may_repeat(line) || declared.insert(*line)).collect::<Vec<_>>().concat()
}
