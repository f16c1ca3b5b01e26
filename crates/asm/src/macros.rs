//! Runs statements, with what repeats or skips them: macros, loops and conditions.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::text::{self, first_word};
use super::{Outcome, Program, Value};

const MOST_DEPTH: u32 = 40;
/// Bounds the time that a text can take: each statement costs its length.
const MOST_WORK: u64 = 1 << 26;

struct Macro {
    /// Each name with its default.
    parameters: Vec<(String, String)>,
    required: Vec<usize>,
    /// The last parameter takes all remaining arguments.
    is_variadic: bool,
    body: Vec<String>,
}

#[derive(Default)]
pub(super) struct State {
    defined: FxHashMap<String, Rc<Macro>>,
    expansion_count: u32,
    depth: u32,
    work: u64,
    /// `.exitm` was met, and the innermost macro or loop has not been left yet.
    is_leaving: bool,
}

/// The label that a statement starts with, and the rest.
fn leading_label(statement: &str) -> Option<(String, &str)> {
    let (name, rest) = text::leading_name(statement)?;
    Some((name, rest.strip_prefix(':')?.trim_start()))
}

/// The first word after any labels, in lower case, and the rest.
fn head(mut statement: &str) -> (String, &str) {
    while let Some((_, rest)) = leading_label(statement) {
        statement = rest;
    }
    let (word, rest) = first_word(statement);
    (word.to_ascii_lowercase(), rest)
}

/// The directive that ends a block that `name` starts.
fn closer(name: &str) -> Option<&'static str> {
    match name {
        ".macro" => Some(".endm"),
        ".rept" | ".rep" | ".irp" | ".irpc" => Some(".endr"),
        _ => name.starts_with(".if").then_some(".endif"),
    }
}

/// The places of the `.else` and `.elseif` of the block that has just begun, and last of its end.
fn block_marks(statements: &[String], end: &str) -> Outcome<Vec<usize>> {
    let (mut marks, mut depth) = (Vec::new(), 0);
    for (index, statement) in statements.iter().enumerate() {
        let name = head(statement).0.replace(".endmacro", ".endm");
        if depth == 0 && (name == end || end == ".endif" && matches!(&*name, ".else" | ".elseif")) {
            marks.push(index);
            if name == end {
                return Ok(marks);
            }
        }
        depth += i32::from(closer(&name) == Some(end)) - i32::from(name == end);
    }
    Err(format!("its {end} is missing"))
}

/// Arguments are parted by commas, or by spaces that are not next to an operator.
fn arguments(text: &str) -> Vec<String> {
    let mut all = Vec::new();
    for operand in text::operands(text) {
        all.push(String::new());
        for word in text::split_before(operand, &[' ', '\t']).into_iter().map(str::trim).filter(|word| !word.is_empty())
        {
            const JOINING: [char; 11] = ['+', '-', '*', '/', '<', '>', '|', '&', '^', '=', ':'];
            match all.last_mut() {
                Some(last) if last.is_empty() || last.ends_with(JOINING) || word.starts_with(JOINING) => *last += word,
                _ => all.push(word.into()),
            }
        }
    }
    all
}

fn unquoted(text: &str) -> &str {
    text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(text)
}

impl Program {
    pub(super) fn read(&mut self, text: &str) -> Outcome {
        let statements = text::statements(text, self.dialect.comment());
        self.run(&statements).map_err(|fault| format!("{fault}, in `{}`", self.statement))
    }

    fn run(&mut self, mut statements: &[String]) -> Outcome {
        self.macros.depth += 1;
        self.spend(1)?;
        while let [statement, rest @ ..] = statements
            && !self.macros.is_leaving
        {
            self.spend(statement.len() + 16)?;
            self.statement.clone_from(statement);
            statements = rest;
            let statement = self.define_labels(statement)?;
            let (name, operands) = head(statement);
            if let Some(end) = closer(&name) {
                let marks = block_marks(rest, end)?;
                let length = marks[marks.len() - 1];
                self.spend(length)?;
                self.block(&name, operands, rest, &marks)?;
                statements = &rest[length + 1..];
            } else if !statement.is_empty() {
                self.plain_statement(statement, &name, operands)?;
            }
        }
        self.macros.depth -= 1;
        Ok(())
    }

    fn spend(&mut self, work: usize) -> Outcome {
        self.macros.work += work as u64;
        match self.macros.depth > MOST_DEPTH || self.macros.work > MOST_WORK {
            true => Err("macros and loops nest too deeply or repeat too often".into()),
            false => Ok(()),
        }
    }

    fn define_labels<'s>(&mut self, mut statement: &'s str) -> Outcome<&'s str> {
        while let Some((label, rest)) = leading_label(statement) {
            self.define_label(&label)?;
            statement = rest;
        }
        Ok(statement)
    }

    fn plain_statement(&mut self, statement: &str, name: &str, operands: &str) -> Outcome {
        if let Some((target, rest)) = text::leading_name(statement)
            && let Some(value) = rest.strip_prefix('=')
        {
            return self.assign(&target, value);
        }
        match (name, self.macros.defined.get(name).cloned()) {
            (_, Some(definition)) => self.expand(&definition, operands),
            (".exitm", _) => {
                self.macros.is_leaving = self.macros.depth > 1;
                Ok(())
            }
            (".purgem", _) => match self.macros.defined.remove(&operands.to_ascii_lowercase()) {
                Some(_) => Ok(()),
                None => Err(format!("there is no macro '{operands}'")),
            },
            // A word in braces, such as `{vex}`, says how to encode the instruction after it.
            ("", _) => match operands.find('}').filter(|_| operands.starts_with('{')) {
                Some(end) => self.dialect.instruction(self, &operands[..=end], operands[end + 1..].trim_start()),
                None => Err("this is not an instruction".into()),
            },
            _ if name.starts_with('.') => self.directive(name, operands),
            _ => self.dialect.instruction(self, name, operands),
        }
    }

    fn block(&mut self, name: &str, operands: &str, statements: &[String], marks: &[usize]) -> Outcome {
        let body = &statements[..marks[0]];
        match name {
            ".macro" => self.define_macro(operands, body),
            ".rept" | ".rep" => {
                let count = self.constant(operands)?;
                self.run_loop(0..count, |program, _| program.run(body))
            }
            ".irp" | ".irpc" => {
                let (parameter, rest) = first_word(operands);
                let rest = rest.trim_start_matches(',').trim();
                let mut values = arguments(rest);
                if name == ".irpc" {
                    values = unquoted(rest).chars().map(String::from).collect();
                }
                values.resize(values.len().max(1), String::new());
                self.run_loop(values.into_iter(), |program, value| program.run_with(body, &[(parameter.into(), value)]))
            }
            _ => {
                let (mut start, mut holds) = (0, self.condition(name, operands)?);
                for &mark in marks {
                    if holds {
                        return self.run(&statements[start..mark]);
                    }
                    let (name, operands) = head(&statements[mark]);
                    (start, holds) = (mark + 1, name != ".elseif" || self.condition(".if", operands)?);
                }
                Ok(())
            }
        }
    }

    fn run_loop<T>(
        &mut self,
        values: impl Iterator<Item = T>,
        mut run: impl FnMut(&mut Self, T) -> Outcome,
    ) -> Outcome {
        for value in values {
            run(self, value)?;
            if std::mem::take(&mut self.macros.is_leaving) {
                break;
            }
        }
        Ok(())
    }

    pub(super) fn condition(&mut self, name: &str, operands: &str) -> Outcome<bool> {
        Ok(match name {
            ".if" | ".ifne" => self.constant(operands)? != 0,
            ".ifeq" => self.constant(operands)? == 0,
            ".ifgt" => self.constant(operands)? > 0,
            ".ifge" => self.constant(operands)? >= 0,
            ".iflt" => self.constant(operands)? < 0,
            ".ifle" => self.constant(operands)? <= 0,
            ".ifb" | ".ifnb" => operands.is_empty() == (name == ".ifb"),
            ".ifdef" | ".ifndef" | ".ifnotdef" => {
                let id = self.name(&text::whole_name(operands)?);
                matches!(self.names[id.index()].value, Value::Label(_) | Value::Equals(_)) == (name == ".ifdef")
            }
            ".ifc" | ".ifnc" | ".ifeqs" | ".ifnes" => {
                let [first, second] = text::operands(operands)[..] else { return Err("it takes two strings".into()) };
                (first == second) == matches!(name, ".ifc" | ".ifeqs")
            }
            _ => return Err(format!("unknown directive '{name}'")),
        })
    }

    fn define_macro(&mut self, header: &str, body: &[String]) -> Outcome {
        let (name, rest) = first_word(header);
        let written = arguments(rest.trim_start_matches(','));
        let parameters = written.iter().map(|parameter| {
            let default = parameter.split_once('=').map_or("", |(_, default)| unquoted(default));
            (first_word(parameter).0.to_owned(), default.to_owned())
        });
        let is_variadic = written.last().is_some_and(|last| last.contains(":vararg"));
        let required = (0..written.len()).filter(|&index| written[index].contains(":req")).collect();
        let definition = Macro { parameters: parameters.collect(), required, is_variadic, body: body.into() };
        match self.macros.defined.insert(name.to_ascii_lowercase(), Rc::new(definition)) {
            Some(_) => Err(format!("the macro '{name}' is defined already")),
            None => Ok(()),
        }
    }

    fn expand(&mut self, definition: &Macro, operands: &str) -> Outcome {
        let (mut values, mut given) = (definition.parameters.clone(), arguments(operands));
        if definition.is_variadic && given.len() > values.len() {
            // The last parameter takes the text as it was written.
            given.truncate(values.len() - 1);
            let mut rest = operands;
            for argument in &given {
                let last = rest
                    .char_indices()
                    .filter(|(_, c)| !c.is_whitespace())
                    .take(argument.split_whitespace().flat_map(str::chars).count())
                    .last();
                rest = rest[last.map_or(0, |(at, c)| at + c.len_utf8())..].trim_start();
                rest = rest.strip_prefix(',').unwrap_or(rest).trim_start();
            }
            given.push(rest.into());
        }
        for (position, argument) in given.iter().enumerate().filter(|(_, argument)| !argument.is_empty()) {
            let named = argument
                .split_once('=')
                .and_then(|(name, value)| Some((values.iter().position(|parameter| parameter.0 == name)?, value)));
            let (index, value) = named.unwrap_or((position, argument));
            values.get_mut(index).ok_or("the macro has too many arguments")?.1 = unquoted(value).into();
        }
        if let Some((name, _)) =
            definition.required.iter().map(|&index| &values[index]).find(|value| value.1.is_empty())
        {
            return Err(format!("the macro needs a value for '{name}'"));
        }
        values.push(("@".into(), self.macros.expansion_count.to_string()));
        self.macros.expansion_count += 1;
        self.run_with(&definition.body, &values)?;
        self.macros.is_leaving = false;
        Ok(())
    }

    /// Runs `body` with each `\name` replaced.
    fn run_with(&mut self, body: &[String], values: &[(String, String)]) -> Outcome {
        let mut text = String::new();
        for statement in body {
            let mut rest = statement.as_str();
            while let Some((plain, escape)) = rest.split_once('\\') {
                let name = if escape.starts_with('@') { "@" } else { first_word(escape).0 };
                let (value, after) = match values.iter().find(|value| value.0 == name) {
                    Some((_, value)) => (value.as_str(), &escape[name.len()..]),
                    None => escape.strip_prefix("()").map_or(("\\", escape), |after| ("", after)),
                };
                self.spend(value.len())?;
                text.extend([plain, value]);
                rest = after;
            }
            text.extend([rest, "\n"]);
        }
        self.spend(text.len())?;
        self.run(&text::statements(&text, self.dialect.comment()))
    }
}
