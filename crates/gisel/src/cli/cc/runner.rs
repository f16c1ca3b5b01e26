//! Runs clang's jobs as its driver would: a failure stops only the jobs that need its output.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use super::back_end::BackEnd;
use super::direct::Attempt;
use super::jobs::Job;
use super::jobserver::Jobserver;
use super::{link, optimizer};
use crate::cli::{files, messages};

pub struct Runner<'a> {
    /// What the user wrote.
    pub arguments: &'a [OsString],
    pub is_verbose: bool,
    pub asks_optimizer: bool,
    pub jobserver: Jobserver,
    /// Where the front end leaves each module.
    pub bitcode: &'a Path,
}

impl Runner<'_> {
    /// Gives whether all succeeded.
    pub fn run_all(&self, jobs: Vec<Job>) -> bool {
        let (mut succeeded, mut missing) = (true, Vec::new());
        for job in jobs {
            let output = job.value("-o").map(OsString::from);
            if job.0.iter().any(|word| missing.contains(word)) {
                missing.extend(output);
                continue;
            }
            if !conclude(self.run(job), output.as_deref()) {
                succeeded = false;
                missing.extend(output.filter(|path| path != "-"));
            }
        }
        succeeded
    }

    /// Runs the back end of a job whose front end has run. Gives whether both succeeded.
    pub fn finish(&self, Attempt { mut job, succeeded, said }: Attempt) -> bool {
        let output = job.value("-o").map(OsString::from);
        let outcome = BackEnd::split_from(&mut job, self.asks_optimizer, self.bitcode).and_then(|back_end| {
            messages::print(said);
            back_end.filter(|_| succeeded).map_or(Ok(false), |back_end| self.back_end(&job, back_end))
        });
        conclude(outcome, output.as_deref())
    }

    /// Gives whether the job succeeded. A program that fails has said why.
    fn run(&self, mut job: Job) -> Result<bool, String> {
        match BackEnd::split_from(&mut job, self.asks_optimizer, self.bitcode)? {
            None => {
                if !job.has("-cc1") && !job.has("-cc1as") {
                    link::compile_bitcode(&mut job, self.arguments, self.bitcode, &self.jobserver)?;
                }
                Ok(self.execute(&job, Stdio::inherit())?.0)
            }
            Some(back_end) if self.front_end(job.clone())? => self.back_end(&job, back_end),
            Some(_) => Ok(false),
        }
    }

    fn back_end(&self, front_end: &Job, mut back_end: BackEnd) -> Result<bool, String> {
        let mut module = files::read(self.bitcode)?;
        if back_end.options.optimize_ir && optimizer::has_coroutines(&module) {
            if !self.execute(&optimizer::llvm_passes(front_end, self.bitcode), Stdio::inherit())?.0 {
                return Ok(false);
            }
            (module, back_end.options.optimize_ir) = (files::read(self.bitcode)?, false);
        }
        back_end.run(&module, &self.jobserver).map(|()| true)
    }

    /// To write bitcode, clang reads the assembly at the top of the module, and without the flags that apply to it.
    /// It does not when it writes text, which is slower.
    fn front_end(&self, mut job: Job) -> Result<bool, String> {
        let can_be_read_twice = job.0.last().is_some_and(|source| Path::new(source).is_file());
        if can_be_read_twice {
            let (succeeded, said) = self.execute(&job, Stdio::piped())?;
            if succeeded || !said.contains("<inline asm>") {
                messages::print(said);
                return Ok(succeeded);
            }
        }
        job.replace("-emit-llvm-bc".as_ref(), "-emit-llvm".as_ref());
        Ok(self.execute(&job, Stdio::inherit())?.0)
    }

    /// Gives whether it succeeded, and what it wrote to `errors` if that is a pipe.
    fn execute(&self, job: &Job, errors: Stdio) -> Result<(bool, String), String> {
        let program = job.0[0].display();
        if self.is_verbose {
            // CMake reads the linker's command from this line, and wants only the program in quotes.
            let arguments: Vec<_> = job.0[1..].iter().map(|word| word.to_string_lossy()).collect();
            messages::line(format_args!(" \"{program}\" {}", arguments.join(" ")));
        }
        let child = Command::new(&job.0[0]).args(&job.0[1..]).stderr(errors).spawn();
        let done = child.and_then(|child| child.wait_with_output());
        let done = done.map_err(|error| format!("cannot run {program}: {error}"))?;
        let said = String::from_utf8_lossy(&done.stderr).into_owned();
        if done.status.code().is_none() {
            messages::print(said);
            return Err(format!("{program} ended with {}", done.status));
        }
        Ok((done.status.success(), said))
    }
}

/// Reports a job's failure. Gives whether it succeeded.
fn conclude(outcome: Result<bool, String>, output: Option<&OsStr>) -> bool {
    let succeeded = outcome.inspect_err(|error| messages::line(format_args!("gisel: error: {error}"))) == Ok(true);
    if let Some(output) = output.filter(|&path| !succeeded && path != "-") {
        remove_stale(output.as_ref());
    }
    succeeded
}

/// So that a script cannot go on with the last build's output. Devices and links stay.
fn remove_stale(output: &Path) {
    if fs::symlink_metadata(output).is_ok_and(|found| found.is_file()) {
        _ = fs::remove_file(output);
    }
}
