//! Calls and invokes.

use gisel_mir::TailCall;
use gisel_mir::op::G_CALL;
use smallvec::SmallVec;

use super::body::BodyParser;
use super::lexer::GLOBAL;
use super::records::MetadataOperands;
use crate::attributes::AttributeList;
use crate::error::Result;
use crate::translate::{Call, Value};
use crate::types::{TypeId, TypeKind};

#[derive(Default)]
struct Arguments {
    types: SmallVec<[TypeId; 8]>,
    values: SmallVec<[Value; 8]>,
    metadata: MetadataOperands,
    attributes: AttributeList,
}

impl BodyParser<'_> {
    /// The rest of the instruction that starts with `keyword`.
    pub(super) fn call(&mut self, keyword: &str) -> Result<Value> {
        if keyword.ends_with("tail") {
            self.lexer.expect_word("call")?;
        }
        let (flags, convention, mut arguments) = (self.flags(G_CALL)?, self.convention()?, Arguments::default());
        arguments.attributes.result = self.param_attributes()?;
        let (pointer, ty) = (self.pointer_in_address_space()?, self.ty()?);
        let name = self.lexer.token.name();
        let is_undeclared = self.lexer.token.kind == GLOBAL
            && name.text().starts_with(b"llvm.")
            && !self.text.symbols.contains_key(&name);
        let callee = if self.lexer.skip_if(is_undeclared) { Value::VOID } else { self.unchecked_value(pointer)? };
        self.lexer.expect(b'(')?;
        self.list(b')', |parser| parser.argument(&mut arguments))?;
        self.global_attributes(&mut arguments.attributes)?;
        let mut bundle = None;
        if self.lexer.is(b'[') {
            let mut inside = self.lexer;
            inside.advance();
            bundle = Some(inside.string()?);
            self.lexer.skip_brackets(b"[]")?;
        }
        let mut successor = |word| self.lexer.expect_word(word).and_then(|()| self.label());
        let successors = if keyword == "invoke" { Some((successor("to")?, successor("unwind")?)) } else { None };

        let mut exits = Vec::new();
        if keyword == "callbr" {
            exits.push(successor("to")?);
            self.lexer.expect(b'[')?;
            self.list(b']', |parser| parser.label().map(|label| exits.push(label)))?;
        }

        let (translator, inline) = (&mut self.scope.translator, &self.scope.inline);
        let (result_type, fixed_count) = match &translator.types()[ty].kind {
            TypeKind::Function(function) => {
                let (given, wanted) = (arguments.types.len(), function.params.len());
                let fits = given == wanted || given > wanted && function.is_variadic;
                ensure!(fits, "a call has {given} arguments, and its type has {wanted}");
                let mut pairs = arguments.types.iter().zip(function.params.iter());
                pairs.try_for_each(|(&given, &wanted)| translator.types().expect(given, wanted))?;
                (function.result, function.is_variadic.then_some(wanted))
            }
            _ => (ty, None),
        };
        let module = translator.module;
        translator.call(&Call {
            callee,
            undeclared: is_undeclared.then(|| name.text()),
            result_type,
            arguments: &arguments.values,
            metadata: &arguments
                .metadata
                .iter()
                .map(|operand| operand.resolve(module, inline))
                .collect::<SmallVec<[_; 3]>>(),
            fixed_count,
            attributes: &arguments.attributes,
            convention,
            tail: match keyword {
                "tail" => TailCall::Allowed,
                "musttail" => TailCall::Required,
                _ => TailCall::No,
            },
            is_never_tail: keyword == "notail",
            flags,
            bundle: bundle.as_deref(),
            successors,
            exits: &exits,
        })
    }

    fn argument(&mut self, arguments: &mut Arguments) -> Result<()> {
        // A `musttail` call passes the caller's variable arguments on with this.
        if self.ellipsis()? {
            return Ok(());
        }
        let ty = self.ty()?;
        if ty != TypeId::METADATA {
            arguments.attributes.set_param(arguments.types.len() as u32, self.param_attributes()?);
            arguments.values.push(self.value(ty)?);
        } else {
            self.metadata_operand(&mut arguments.metadata)?;
        }
        arguments.types.push(ty);
        Ok(())
    }
}
