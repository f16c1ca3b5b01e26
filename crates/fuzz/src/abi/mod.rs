//! Random signatures, with the caller and the callee compiled by different compilers.

mod buffers;
mod c;
mod c_types;
mod ir;
mod ir_body;
mod ir_types;

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use fastrand::Rng;

use crate::compare::{Build, Case};
use crate::configuration::Image;
use crate::findings::{Campaign, Findings, Verdict};
use crate::tools::{Compiler, LEVELS, Printed, Tools};
use buffers::Buffers;

/// The signatures of a batch share a module on each side, and a feature level.
const BATCH: u64 = 200;
const MILLISECONDS: u32 = 3000;
const SIDES: [&str; 2] = ["caller", "callee"];

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Language {
    /// Any IR signature, beside llc-22
    Ir,
    /// C signatures through clang-22, beside GCC
    C,
}

#[derive(Args)]
pub struct Arguments {
    #[arg(long, value_enum, default_value = "ir")]
    language: Language,
    #[command(flatten)]
    campaign: Campaign,
}

/// The code on each of the [`SIDES`] of a call. The caller is `{name}_caller`, and takes nothing.
struct Crossing {
    sides: [Case; 2],
    buffers: Buffers,
}

impl Crossing {
    fn new(name: &str, texts: [String; 2], buffers: Buffers) -> Crossing {
        Crossing { sides: texts.map(|text| Case { name: name.into(), module: text.into_bytes() }), buffers }
    }

    /// The entry in the driver's table, which runs the caller and checks the output.
    fn harness(&self) -> Case {
        let name = self.sides[0].name.clone();
        let (label, Buffers { input, expected }) = (format!("{name}\0").into_bytes(), &self.buffers);
        let mut text = String::new();
        for (part, bytes) in [("name", &label), ("input", input), ("expected", expected)] {
            let _ = write!(text, "@{name}.{part} = private constant [{} x i8] c\"", bytes.len());
            bytes.iter().for_each(|byte| _ = write!(text, "\\{byte:02X}"));
            text += "\"\n";
        }
        let _ = write!(
            text,
            "declare void @abi_check(ptr, ptr, i64, ptr, i64)\ndeclare void @{name}_caller()\n\
             define internal void @{name}() {{\n  call void @abi_check(ptr @{name}_caller, ptr @{name}.input, i64 {}, \
             ptr @{name}.expected, i64 {})\n  ret void\n}}\n\
             @{name}.entry = global {{ ptr, ptr, i64 }} {{ ptr @{name}.name, ptr @{name}, i64 1 }}, \
             section \"cases\", align 8\n",
            input.len(),
            expected.len()
        );
        Case { name, module: text.into_bytes() }
    }
}

pub fn run(Arguments { language, campaign }: &Arguments) -> Result<bool> {
    let (mut tools, mut findings) = (campaign.tools.clone(), Findings::default());
    // Only a static program starts although a compiler has rejected one side of a case.
    tools.linking.image = Image::Static;
    tools.assembles = true;
    for (batch, seeds) in campaign.batches(BATCH) {
        let level = tools.target.pick_level(&mut Rng::with_seed(!batch));
        let make = if *language == Language::Ir { ir::make } else { c::make };
        let crossings: Vec<_> = seeds.map(|seed| make(&tools.target, &level, seed)).collect();
        Batch::new(&tools, &crossings)?.judge(*language, &mut findings)?;
    }
    Ok(findings.conclude(Verdict::Skipped))
}

struct Batch<'a> {
    tools: &'a Tools,
    crossings: &'a [Crossing],
    harness: Build<'a>,
    runtime: PathBuf,
}

fn is_intact(printed: &Printed, name: &str) -> bool {
    printed.get(name).is_some_and(|printed| printed.starts_with("intact") && !printed.contains("signal"))
}

impl<'a> Batch<'a> {
    fn new(tools: &'a Tools, crossings: &'a [Crossing]) -> Result<Self> {
        let entries: Vec<_> = crossings.iter().map(Crossing::harness).collect();
        let harness = Build::of(tools, Compiler::Llc("-O0"), &entries.iter().collect::<Vec<_>>(), entries.len())?;
        Ok(Batch { tools, crossings, harness, runtime: tools.support_object(include_str!("runtime.c"))? })
    }

    fn build(&self, compiler: Compiler) -> Result<[Build<'a>; 2]> {
        let side = |side: usize| {
            let cases: Vec<_> = self.crossings.iter().map(|crossing| &crossing.sides[side]).collect();
            Build::of(self.tools, compiler, &cases, cases.len())
        };
        Ok([side(0)?, side(1)?])
    }

    fn run(&self, one_side: &Build, other_side: &Build) -> Result<Printed> {
        let objects = [&self.harness.objects, &one_side.objects, &other_side.objects].into_iter().flatten();
        let objects: Vec<_> = objects.chain([&self.runtime]).cloned().collect();
        self.tools.run(&objects, &self.tools.scratch()?.path().join("program"), MILLISECONDS)
    }

    /// gisel must agree with the peer wherever LLVM does, and with itself wherever the two sides' IR does.
    fn judge(&self, language: Language, findings: &mut Findings) -> Result<()> {
        let llvm = self.build(Compiler::PlainLlc)?;
        let llvm_alone = self.run(&llvm[0], &llvm[1])?;
        let (peer, baselines) = match language {
            Language::Ir => (llvm, vec![llvm_alone.clone()]),
            // Where they disagree, a stray copy of a value often lets one of the two directions pass.
            Language::C => {
                let gcc = self.build(Compiler::Gcc)?;
                let baselines = vec![self.run(&llvm[0], &gcc[1])?, self.run(&gcc[0], &llvm[1])?];
                (gcc, baselines)
            }
        };
        let own = [self.build(Compiler::Gisel(LEVELS[0]))?, self.build(Compiler::Gisel(LEVELS[1]))?];
        let mut trials = vec![("on both sides".to_owned(), self.run(&own[1][0], &own[0][1])?)];
        for (level, own) in LEVELS.iter().zip(&own) {
            for (side, role) in SIDES.iter().enumerate() {
                trials.push((format!("{level} as {role}"), self.run(&own[side], &peer[1 - side])?));
            }
        }
        for crossing in self.crossings {
            let name = &crossing.sides[0].name;
            let rejection = own.iter().flatten().find_map(|build| build.rejections.get(name));
            let has_reference = baselines.iter().all(|baseline| is_intact(baseline, name));
            // clang can give a variadic callee IR that looks for an argument in another place than its caller's.
            let has_fitting_ir = language == Language::Ir || is_intact(&llvm_alone, name);
            let binding = if has_reference { &trials[..] } else { &trials[..usize::from(has_fitting_ir)] };
            let failure = binding.iter().find(|(_, printed)| !is_intact(printed, name));
            if let Some(rejection) = rejection {
                let verdict = if rejection.is_refusal { Verdict::Refused } else { Verdict::Crashed };
                self.report(findings, verdict, crossing, language, &rejection.summary())?;
            } else if failure.is_some() && self.crossings.len() > 1 {
                // A neighbour on which the other compilers disagree may have overwritten anything.
                Batch::new(self.tools, std::slice::from_ref(crossing))?.judge(language, findings)?;
            } else if let Some((trial, printed)) = failure {
                let got = printed.get(name).and_then(|printed| printed.lines().next()).unwrap_or("nothing");
                self.report(findings, Verdict::Wrong, crossing, language, &format!("{trial}: {got}"))?;
            } else {
                findings.count(if has_reference { Verdict::Passed } else { Verdict::Skipped });
            }
        }
        Ok(())
    }

    fn report(
        &self,
        findings: &mut Findings,
        verdict: Verdict,
        crossing: &Crossing,
        language: Language,
        detail: &str,
    ) -> Result<()> {
        let extension = if language == Language::Ir { "ll" } else { "c" };
        let [caller, callee] = &crossing.sides;
        let file = |side: usize| format!("{}-{}.{extension}", caller.name, SIDES[side]);
        std::fs::write(self.tools.folder(&self.tools.target.name)?.join(file(1)), &callee.module)?;
        findings.report(self.tools, verdict, &file(0), &caller.module, detail)
    }
}
