//! `include`, and the preprocessor: `#define`, `#ifdef`, `#ifndef`, `#else` and `#endif`.

use super::{Cursor, IS_NAME_BYTE, Lexer, starts_name};
use crate::eval::{Evaluator, Outcome};
use crate::limits;
use crate::source::Loc;
use std::path::{Path, PathBuf};

/// An `#ifdef` whose `#endif` has not come.
pub(super) struct Conditional {
    loc: Loc,
    is_taken: bool,
    has_else: bool,
}

impl Cursor {
    /// The directive that starts at the cursor. Any other `#` is the paste operator.
    pub(super) fn directive(&self) -> Option<&'static str> {
        ["#define", "#ifdef", "#ifndef", "#else", "#endif"].into_iter().find(|word| {
            self.rest().starts_with(word)
                && matches!(
                    [self.peek(word.len()), self.peek(word.len() + 1)],
                    [0 | b' ' | b'\t' | b'\r' | b'\n', _] | [b'/', b'/' | b'*']
                )
        })
    }

    /// Skips block comments, and the bytes in `blanks`.
    fn skip_blanks(&mut self, blanks: &[u8], eval: &mut Evaluator) -> Outcome {
        loop {
            self.offset += self.count_while(|byte| blanks.contains(&byte));
            if !self.rest().starts_with("/*") {
                return Ok(());
            }
            self.skip_block_comment(eval)?;
        }
    }

    fn macro_name(&mut self, directive: &str, eval: &mut Evaluator) -> Outcome<String> {
        self.take_while(|byte| byte == b' ' || byte == b'\t');
        if !starts_name(self.peek(0)) {
            return eval.fail_at(self.loc(), format!("expected a macro's name after {directive}"));
        }
        Ok(self.take_name().to_owned())
    }
}

impl Lexer<'_> {
    /// Starts reading a file. The lexer returns to the present one, if any, at its end.
    pub fn enter_file(
        &mut self,
        (name, text): (String, String),
        on_disk: bool,
        from: Option<Loc>,
        eval: &mut Evaluator,
    ) -> Outcome {
        let sources = &mut eval.store.sources;
        let amounts = [
            (self.includers.len(), limits::INCLUDE_DEPTH),
            (sources.files.len(), limits::FILES),
            (sources.end() + text.len(), limits::SOURCE_BYTES),
        ];
        if let Some(&(_, limit)) = amounts.iter().find(|(amount, limit)| *amount > limit.most) {
            return eval.exceed(limit);
        }
        let file = sources.add(name, text, on_disk);
        let cursor = Cursor { text: file.text.clone(), base: file.base, ..Cursor::default() };
        let includer = std::mem::replace(&mut self.file, cursor);
        self.includers.extend(from.map(|_| includer));
        eval.update_budget();
        Ok(())
    }

    /// Returns to the including file, if there is one.
    #[cold]
    pub(super) fn leave_file(&mut self, eval: &mut Evaluator) -> Outcome<bool> {
        if let Some(open) = self.file.conditionals.last() {
            return eval.fail_at(open.loc, "this conditional has no #endif in its file");
        }
        Ok(self.includers.pop().map(|includer| self.file = includer).is_some())
    }

    #[cold]
    pub(super) fn include(&mut self, eval: &mut Evaluator) -> Outcome {
        self.file.skip_blanks(b" \t\r\n", eval)?;
        while self.file.rest().starts_with("//") {
            self.file.skip_to_line_end();
            self.file.skip_blanks(b" \t\r\n", eval)?;
        }
        let loc = self.file.loc();
        if self.file.peek(0) != b'"' {
            return eval.fail_at(loc, "expected a file's name in quotes after 'include'");
        }
        let name = self.file.string(eval)?;
        let name = eval.text(name).to_owned();
        let dirs = std::iter::once(Path::new("")).chain(self.loader.include_dirs.iter().map(PathBuf::as_path));
        let dirs = dirs.filter(|_| !self.loader.ignores_disk);
        let (file, on_disk) = if let Some(path) = dirs.map(|dir| dir.join(&name)).find(|path| path.is_file()) {
            match std::fs::read_to_string(&path) {
                Ok(text) => ((path.display().to_string(), text), true),
                Err(error) => return eval.fail_at(loc, format!("cannot read '{}': {error}", path.display())),
            }
        } else if let Some(embedded) = self.loader.embedded.iter().find(|embedded| embedded.0 == name) {
            (embedded.clone(), false)
        } else {
            return eval.fail_at(loc, format!("cannot find '{name}' on the include path"));
        };
        self.enter_file(file, on_disk, Some(loc), eval).map_err(|_| eval.blame(loc))
    }

    /// Fails on a `-D` that no `#ifdef` could name.
    pub fn check_macros(&self, eval: &mut Evaluator) -> Outcome {
        let is_name = |name: &str| {
            name.bytes().next().is_some_and(starts_name) && name.bytes().all(|byte| IS_NAME_BYTE[usize::from(byte)])
        };
        match self.loader.macros.iter().find(|name| !is_name(name)) {
            Some(name) => eval.fail(format!("'{name}' is not a valid name for a macro")),
            None => Ok(()),
        }
    }

    /// Carries out the directive at the cursor, and skips whatever it turns off.
    #[cold]
    pub(super) fn preprocess(&mut self, eval: &mut Evaluator) -> Outcome {
        // How many conditionals were open when skipping began.
        let mut skipping_from = None;
        loop {
            if let Some(directive) = self.file.directive() {
                self.run_directive(directive, skipping_from.is_none(), eval)?;
            }
            let open = &self.file.conditionals;
            let depth = *skipping_from.get_or_insert(open.len());
            if self.file.is_at_end() || depth == 0 || open.get(depth - 1).is_none_or(|outermost| outermost.is_taken) {
                return Ok(());
            }
            self.file.skip_to_line_end();
            self.file.skip_blanks(b" \t\r\n", eval)?;
        }
    }

    fn run_directive(&mut self, directive: &str, is_live: bool, eval: &mut Evaluator) -> Outcome {
        let file = &mut self.file;
        let loc = file.loc();
        file.offset += directive.len();
        match (directive, file.conditionals.last_mut()) {
            ("#define", _) if !is_live => return Ok(()),
            ("#define", _) => _ = self.macros.insert(file.macro_name(directive, eval)?),
            ("#ifdef" | "#ifndef", _) => {
                let is_taken = self.macros.contains(&file.macro_name(directive, eval)?) == (directive == "#ifdef");
                file.conditionals.push(Conditional { loc, is_taken, has_else: false });
            }
            (_, None) => return eval.fail_at(loc, format!("{directive} has no #ifdef or #ifndef before it")),
            ("#else", Some(open)) if open.has_else => return eval.fail_at(loc, "this conditional has had its #else"),
            ("#else", Some(open)) => (open.is_taken, open.has_else) = (!open.is_taken, true),
            _ => _ = file.conditionals.pop(),
        }
        file.skip_blanks(b" \t", eval)?;
        if file.is_at_end() || file.rest().starts_with(['\r', '\n']) || file.rest().starts_with("//") {
            return Ok(());
        }
        eval.fail_at(file.loc(), format!("only a comment may follow {directive} on its line"))
    }
}
