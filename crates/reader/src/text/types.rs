//! Types. A typed pointer such as `i8*` is read as `ptr`.

use gisel_mir::Type;
use smallvec::SmallVec;

use super::lexer::{Kind, LOCAL, Lexer, Token, decimal};
use super::{Parser, Scope};
use crate::error::Result;
use crate::types::{FLOAT_NAMES, TypeId};

impl<S: Scope> Parser<'_, '_, S> {
    pub(super) fn ty(&mut self) -> Result<TypeId> {
        self.located(|parser| parser.nested("types", Self::type_with_suffixes))
    }

    fn type_with_suffixes(&mut self) -> Result<TypeId> {
        let mut ty = self.base_type()?;
        loop {
            ty = match self.lexer.token.kind {
                Kind::Punctuation(b'(') => self.function_type(ty)?,
                Kind::Punctuation(b'*') => self.typed_pointer()?,
                Kind::Word if self.lexer.token.text == b"addrspace" => self.typed_pointer()?,
                _ => return Ok(ty),
            };
        }
    }

    fn typed_pointer(&mut self) -> Result<TypeId> {
        let pointer = self.pointer_in_address_space()?;
        self.lexer.expect(b'*').map(|()| pointer)
    }

    /// The pointer type for an optional `addrspace(N)`.
    pub(super) fn pointer_in_address_space(&mut self) -> Result<TypeId> {
        if !self.lexer.eat_word("addrspace") {
            return Ok(TypeId::PTR);
        }
        // The data layout names the spaces of allocas, globals and programs, which are all zero on these targets.
        let space = self.in_parentheses(|parser| match parser.lexer.token {
            Token { kind: Kind::String, text: b"A" | b"G" | b"P", .. } => parser.lexer.string().map(|_| 0),
            _ => parser.lexer.unsigned(),
        })?;
        self.scope.types().pointer(space)
    }

    fn function_type(&mut self, result: TypeId) -> Result<TypeId> {
        let (mut params, mut is_variadic) = (SmallVec::<[_; 8]>::new(), false);
        self.lexer.advance();
        self.list(b')', |parser| {
            is_variadic = parser.ellipsis()?;
            if !is_variadic {
                params.push(parser.ty()?);
            }
            Ok(())
        })?;
        Ok(self.scope.types().function(result, &params, is_variadic))
    }

    /// Takes the `...` that may end a list of parameters.
    pub(super) fn ellipsis(&mut self) -> Result<bool> {
        let found = self.lexer.skip_if(self.lexer.token.kind == Kind::Ellipsis);
        if found && !self.lexer.is(b')') { Err(self.lexer.expected("`)`")) } else { Ok(found) }
    }

    fn base_type(&mut self) -> Result<TypeId> {
        if self.lexer.token.kind == LOCAL {
            return self.named_type();
        }
        if self.lexer.eat(b'{') {
            return self.structure(false);
        }
        if self.lexer.eat(b'[') {
            let (len, element) = self.sequence(b']')?;
            return self.scope.types().array(element, len);
        }
        if self.lexer.eat(b'<') {
            return self.vector_or_packed();
        }
        if self.lexer.eat_word("ptr") {
            return self.pointer_in_address_space();
        }
        if self.lexer.eat_word("target") {
            self.lexer.skip_brackets(b"()")?;
            return Ok(self.scope.types().valueless("target(...)"));
        }
        let types = self.scope.types();
        self.lexer.expect_with("a type", |word| {
            Some(Ok(match word {
                "i1" => TypeId::I1,
                "i8" => TypeId::I8,
                "i32" => TypeId::I32,
                "i64" => TypeId::I64,
                "void" => TypeId::VOID,
                "label" => TypeId::LABEL,
                "metadata" => TypeId::METADATA,
                // As LLVM reads it since release 20.
                "x86_mmx" => return Some(types.vector(TypeId::I64, 1)),
                // A byte type is compiled as the integer of its width.
                _ if word.starts_with(['i', 'b']) && word != "bfloat" => {
                    return decimal(&word.as_bytes()[1..]).map(|bits| types.integer(bits));
                }
                _ => match FLOAT_NAMES.iter().find(|(_, name)| *name == word) {
                    Some(&(format, _)) => types.scalar(Type::float(format)),
                    None => {
                        const VALUELESS: [&str; 4] = ["opaque", "token", "ppc_fp128", "x86_amx"];
                        types.valueless(VALUELESS.into_iter().find(|&name| name == word)?)
                    }
                },
            }))
        })?
    }

    fn named_type(&mut self) -> Result<TypeId> {
        // A structure may point to itself, so what a typed pointer points to is not looked at.
        if self.lexer.skip_if(self.lexer.peek() == b'*') {
            return Ok(TypeId::VOID);
        }
        let (start, known) = self.defined(LOCAL, "a type", &self.text.types)?;
        if let Some(&ty) = known.get() {
            return Ok(ty);
        }
        let here = std::mem::replace(&mut self.lexer, Lexer::new(self.text.bytes, *start));
        let ty = self.type_definition()?;
        self.lexer = here;
        Ok(*known.get_or_init(|| ty))
    }

    /// `%name = type TYPE`.
    pub(super) fn type_definition(&mut self) -> Result<TypeId> {
        self.lexer.advance();
        self.lexer.expect(b'=')?;
        self.lexer.expect_word("type")?;
        match self.lexer.token.kind {
            LOCAL => self.ty(),
            // The step through a name is not a level of nesting.
            _ => self.located(Self::type_with_suffixes),
        }
    }

    fn structure(&mut self, packed: bool) -> Result<TypeId> {
        let mut fields = SmallVec::<[_; 8]>::new();
        self.list(b'}', |parser| parser.ty().map(|field| fields.push(field)))?;
        self.scope.types().structure(&fields, packed)
    }

    fn vector_or_packed(&mut self) -> Result<TypeId> {
        if self.lexer.eat(b'{') {
            let packed = self.structure(true)?;
            return self.lexer.expect(b'>').map(|()| packed);
        }
        let is_scalable = self.lexer.eat_word("vscale") && self.lexer.eat_word("x");
        let (lanes, element) = self.sequence(b'>')?;
        let types = self.scope.types();
        if is_scalable { Ok(types.valueless("<vscale x ...>")) } else { types.vector(element, lanes) }
    }

    /// `N x TYPE` and the closing bracket.
    fn sequence(&mut self, closing: u8) -> Result<(u64, TypeId)> {
        let count = self.lexer.unsigned()?;
        self.lexer.expect_word("x")?;
        let element = self.ty()?;
        self.lexer.expect(closing).map(|()| (count, element))
    }
}
