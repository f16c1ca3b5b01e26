//! Talks to z3 through its standard streams.

use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use crate::Error;
use crate::term::{Bits, Model, Op, smt};

/// Why a question has no answer.
pub enum Unanswered {
    /// The time ran out, or the solver cannot decide such a formula.
    Stalled,
    Failed(Error),
}

pub type Answer<T> = Result<T, Unanswered>;

pub struct Solver {
    program: PathBuf,
    process: Option<Process>,
    deadline: Instant,
}

struct Process {
    child: Child,
    lines: Receiver<String>,
}

impl Process {
    fn start(program: &Path) -> io::Result<Process> {
        // The option gives `fp.to_ieee_bv` a value for NaN, so that floats reduce to bits alone.
        let arguments = ["-in", "rewriter.hi_fp_unspecified=true"];
        let mut child = Command::new(program).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (output, (sender, lines)) = (child.stdout.take().expect("it is piped"), mpsc::channel());
        let process = Process { child, lines };
        std::thread::Builder::new().spawn(move || {
            BufReader::new(output).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        })?;
        Ok(process)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Solver {
    pub fn new(program: &Path) -> Result<Solver, Error> {
        let mut solver = Solver { program: program.into(), process: None, deadline: Instant::now() };
        solver.process()?;
        Ok(solver)
    }

    /// The time that all further questions share.
    pub fn allow(&mut self, time: Duration) {
        self.deadline = Instant::now() + time;
    }

    /// Values that make `formula` true, if there are any.
    pub fn solve(&mut self, formula: Bits) -> Answer<Option<Model>> {
        if let Some(bits) = formula.0.as_constant() {
            return Ok((bits != 0).then(Model::default));
        }
        let assertion = smt::assertion(formula).ok_or(Unanswered::Stalled)?;
        // The limit here only ends a solver that outlives this process.
        let limit = self.deadline.saturating_duration_since(Instant::now()).as_millis().min(1 << 30) + 1000;
        let check = format!("(check-sat-using (try-for {} {limit}))", tactic(formula));
        self.send(&format!("(push){assertion}{check}\n"))?;
        let answer = match self.line()?.as_str() {
            "unsat" => Ok(None),
            "sat" => Ok(Some(self.model(formula)?)),
            "unknown" => Err(Unanswered::Stalled),
            other => return Err(self.failure(other)),
        };
        self.send("(pop)")?;
        answer
    }

    fn model(&mut self, formula: Bits) -> Answer<Model> {
        let (mut model, variables) = (Model::default(), formula.0.variables());
        let questions = variables.iter().map(|variable| format!("(eval {} :completion true)\n", smt::name(variable.0)));
        self.send(&questions.collect::<String>())?;
        for variable in variables {
            let line = self.line()?;
            let bits = match line.split_at_checked(2) {
                Some(("#x", digits)) => u128::from_str_radix(digits, 16).ok(),
                Some(("#b", digits)) => u128::from_str_radix(digits, 2).ok(),
                _ => line.parse::<bool>().ok().map(u128::from),
            };
            model.set(variable, bits.ok_or_else(|| self.failure(&line))?);
        }
        Ok(model)
    }

    fn process(&mut self) -> Result<&mut Process, Error> {
        let process = self.process.take().map_or_else(|| Process::start(&self.program), Ok).map_err(|error| {
            Error(format!("cannot run {}: {error}; install z3, such as with `apt install z3`", self.program.display()))
        })?;
        Ok(self.process.insert(process))
    }

    fn send(&mut self, text: &str) -> Answer<()> {
        let input = self.process().map_err(Unanswered::Failed)?.child.stdin.as_mut().expect("it is piped");
        input.write_all(text.as_bytes()).map_err(|error| self.failure(&error.to_string()))
    }

    fn line(&mut self) -> Answer<String> {
        let left = self.deadline.saturating_duration_since(Instant::now());
        match self.process().map_err(Unanswered::Failed)?.lines.recv_timeout(left) {
            Ok(line) => Ok(line),
            Err(RecvTimeoutError::Disconnected) => Err(self.failure("it ended without an answer")),
            Err(RecvTimeoutError::Timeout) => {
                // z3 overruns its own limits while it expands wide operations.
                self.process = None;
                Err(Unanswered::Stalled)
            }
        }
    }

    fn failure(&mut self, what: &str) -> Unanswered {
        self.process = None;
        Unanswered::Failed(Error(format!("{} failed: {what}", self.program.display())))
    }
}

/// `smt` starts in a quarter of the time that `sat` does, and `sat` is the better searcher.
fn tactic(formula: Bits) -> &'static str {
    let parts = formula.0.parts();
    let input_bits: u32 = formula.0.variables().iter().map(|variable| variable.width()).sum();
    match () {
        _ if parts.iter().any(|part| matches!(part.op(), Op::Float(..))) => {
            "(then simplify fpa2bv simplify propagate-values bit-blast sat)"
        }
        _ if input_bits <= 16 => "(then simplify bit-blast smt)",
        _ => "(then simplify propagate-values solve-eqs (using-params simplify :som true) bit-blast sat)",
    }
}
