//! Runs clang's jobs as its driver would: a failure stops only the jobs that need its output.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use super::back_end::BackEnd;
use super::jobs::Job;
use super::jobserver::Jobserver;
use crate::cli::messages;

pub struct Runner<'a> {
    /// What the user wrote.
    pub arguments: &'a [OsString],
    pub is_verbose: bool,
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
            if self.run(job).inspect_err(|error| messages::line(format_args!("gisel: error: {error}"))) != Ok(true) {
                succeeded = false;
                missing.extend(output.filter(|path| path != "-").inspect(|path| remove_stale(path.as_ref())));
            }
        }
        succeeded
    }

    /// Gives whether the job succeeded. A program that fails has said why.
    fn run(&self, mut job: Job) -> Result<bool, String> {
        match BackEnd::split_from(&mut job, self.arguments, self.bitcode)? {
            None => Ok(self.execute(&job, Stdio::inherit())?.0),
            Some(back_end) if self.front_end(job)? => back_end.run(self.bitcode, &self.jobserver).map(|()| true),
            Some(_) => Ok(false),
        }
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
        job.replace("-emit-llvm-bc", "-emit-llvm");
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

/// So that a script cannot go on with the last build's output. Devices and links stay.
fn remove_stale(output: &Path) {
    if fs::symlink_metadata(output).is_ok_and(|found| found.is_file()) {
        _ = fs::remove_file(output);
    }
}
