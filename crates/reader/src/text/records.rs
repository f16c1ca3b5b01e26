//! Debug records, and the metadata operands of calls.

use gisel_mir::Module;
use gisel_mir::debug::Metadata;
use smallvec::SmallVec;

use super::body::{BodyParser, node};
use super::lexer::METADATA;
use super::metadata::Reference;
use crate::error::Result;
use crate::translate::{MetadataArgument, RecordKind, Translator, Value};

#[derive(Clone, Copy)]
pub enum MetadataOperand {
    Node(Reference),
    Value(Value),
}

pub type MetadataOperands = SmallVec<[MetadataOperand; 4]>;

impl MetadataOperand {
    pub fn resolve<'n>(self, module: &'n Module, inline: &'n Metadata) -> MetadataArgument<'n> {
        match self {
            MetadataOperand::Node(reference) => MetadataArgument::Node(node(reference, module, inline)),
            MetadataOperand::Value(value) => MetadataArgument::Value(value),
        }
    }
}

pub struct Record {
    kind: RecordKind,
    /// The last is the location.
    operands: MetadataOperands,
}

impl Record {
    pub fn report(&self, translator: &mut Translator, inline: &Metadata) {
        let resolved = self.operands.iter().map(|operand| operand.resolve(translator.module, inline));
        if let [arguments @ .., MetadataArgument::Node(location)] = &resolved.collect::<SmallVec<[_; 8]>>()[..] {
            translator.record(self.kind, arguments, Some(*location));
        }
    }
}

impl BodyParser<'_> {
    pub(super) fn debug_record(&mut self) -> Result<()> {
        let name = self.lexer.token.text;
        if !self.lexer.skip_if(name.starts_with(b"dbg_")) {
            return Err(self.lexer.expected("an instruction"));
        }
        let kind = match name {
            b"dbg_declare" => Some(RecordKind::Declare),
            b"dbg_value" => Some(RecordKind::Value),
            b"dbg_assign" => Some(RecordKind::Assign),
            _ => None,
        };
        let Some(kind) = kind.filter(|&kind| self.scope.translator.reads(kind)) else {
            return self.lexer.skip_brackets(b"()");
        };
        let mut operands = MetadataOperands::new();
        self.lexer.expect(b'(')?;
        self.list(b')', |parser| parser.metadata_operand(&mut operands))?;
        self.scope.records.push(Record { kind, operands });
        Ok(())
    }

    /// A list of values is spread out.
    pub(super) fn metadata_operand(&mut self, operands: &mut MetadataOperands) -> Result<()> {
        let token = self.lexer.token;
        if self.lexer.skip_if(token.kind == METADATA && token.text == b"DIArgList") {
            self.lexer.expect(b'(')?;
            return self.list(b')', |parser| parser.typed_value().map(|it| operands.push(MetadataOperand::Value(it))));
        }
        if token.kind != METADATA && !self.lexer.is(b'!') {
            operands.push(MetadataOperand::Value(self.typed_value()?));
            return Ok(());
        }
        let reference = self.metadata()?;
        // A variable must be one of the module's nodes, which outlive the instruction.
        let is_inline_variable = matches!(reference, Reference::Inline(_)) && token.text == b"DILocalVariable";
        operands.extend((!is_inline_variable).then_some(MetadataOperand::Node(reference)));
        Ok(())
    }
}
