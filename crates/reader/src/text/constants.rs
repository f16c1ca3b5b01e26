//! Constants. They take the forms that they have in bitcode, so that both give the same registers.

use std::sync::Arc;

use gisel_mir::module::BlockLabel;
use gisel_mir::op::*;
use gisel_mir::{Flags, InlineAsmData, Opcode};
use smallvec::SmallVec;

use super::lexer::{GLOBAL, Kind, LOCAL};
use super::{Parser, Scope, keywords, numbers};
use crate::constants::{Const, ConstId, ConstKind, Operator, Predicate};
use crate::error::Result;
use crate::header::utf8;
use crate::types::{TypeId, TypeKind};

impl<S: Scope> Parser<'_, '_, S> {
    pub(super) fn typed_constant(&mut self) -> Result<ConstId> {
        let ty = self.ty()?;
        self.constant(ty)
    }

    /// A symbol's type is checked where the constant is used, since it may not be known yet.
    pub(super) fn constant(&mut self, ty: TypeId) -> Result<ConstId> {
        if self.lexer.token.kind == GLOBAL {
            return Ok(ConstId(self.defined(GLOBAL, "a symbol", &self.text.symbols)?.0));
        }
        let kind = self.constant_kind(ty)?;
        Ok(self.scope.push_constant(Const { ty, kind }))
    }

    pub(super) fn constant_kind(&mut self, ty: TypeId) -> Result<ConstKind> {
        self.located(|parser| parser.nested("constants", |parser| parser.unlocated_constant(ty)))
    }

    fn unlocated_constant(&mut self, ty: TypeId) -> Result<ConstKind> {
        let token = self.lexer.token;
        let scalar = if let TypeKind::Scalar(scalar) = self.scope.types()[ty].kind { Some(scalar) } else { None };
        let kind = match (token.kind, token.text) {
            (Kind::Number, [b'0', b'x', b'M', ..]) if scalar.is_none() => Some(ConstKind::Refused("`ppc_fp128`")),
            (Kind::Number, _) => scalar.and_then(|scalar| {
                let words = match scalar.float_format() {
                    _ if scalar.is_int() => numbers::integer(token.text, scalar.bits())?,
                    format => {
                        numbers::float(token.text, format?).map(|bits| [bits as u64, (bits >> 64) as u64])?.into()
                    }
                };
                Some(ConstKind::integer(&words, scalar.bits()))
            }),
            (Kind::Word, b"true") => (ty == TypeId::I1).then_some(ConstKind::Bits([1, 0])),
            (Kind::Word, b"false") => (ty == TypeId::I1).then_some(ConstKind::Zero),
            (Kind::Word, b"null") => scalar.is_none_or(|scalar| scalar.is_pointer()).then_some(ConstKind::Zero),
            (Kind::Word, b"zeroinitializer" | b"none") => Some(ConstKind::Zero),
            (Kind::Word, b"undef" | b"poison") => Some(ConstKind::Undef),
            (Kind::Word, _) => return self.keyword_constant(ty),
            (Kind::Punctuation(b'[' | b'{' | b'<'), _) => return self.aggregate(ty),
            _ => None,
        };
        let kind = kind.ok_or_else(|| self.expected_value(ty))?;
        self.lexer.advance();
        Ok(kind)
    }

    #[cold]
    fn expected_value(&mut self, ty: TypeId) -> crate::Error {
        self.lexer.expected(format_args!("a value of type {}", self.scope.types().show(ty)))
    }

    fn aggregate(&mut self, ty: TypeId) -> Result<ConstKind> {
        let (opening, closing, element): (&[u8], &[u8], _) = match self.scope.types()[ty].kind {
            TypeKind::Array { element, .. } => (b"[", b"]", Some(element)),
            TypeKind::Vector { element, .. } => (b"<", b">", Some(element)),
            TypeKind::Struct { packed: false, .. } => (b"{", b"}", None),
            TypeKind::Struct { packed: true, .. } => (b"<{", b"}>", None),
            TypeKind::Valueless(_) if self.lexer.is(b'<') => {
                return self.lexer.skip_brackets(b"<>").map(|()| ConstKind::Refused("a vector of this type"));
            }
            _ => return Err(self.expected_value(ty)),
        };
        opening.iter().try_for_each(|&bracket| self.lexer.expect(bracket))?;
        let (first_constant, mut members) = (self.scope.constants().0.len(), Vec::new());
        self.list(closing[0], |parser| {
            let member = parser.located(|parser| {
                let found = parser.ty()?;
                let types = parser.scope.types();
                let wanted = element.map_or_else(|| types.member(ty, members.len() as u64).map(|it| it.ty), Ok)?;
                types.expect(found, wanted).map(|()| found)
            })?;
            parser.constant(member).map(|id| members.push(id))
        })?;
        closing[1..].iter().try_for_each(|&bracket| self.lexer.expect(bracket))?;
        let (types, count) = (self.scope.types(), members.len());
        ensure!(types.member_count(ty) == Some(count as u64), "{} cannot hold {count} members", types.show(ty));
        let packed = element.and_then(|element| self.pack_numbers(element, first_constant, count));
        Ok(packed.unwrap_or_else(|| ConstKind::Aggregate(members.into())))
    }

    /// Replaces the constants from `first` on with their bytes, if they are `count` plain numbers.
    fn pack_numbers(&mut self, element: TypeId, first: usize, count: usize) -> Option<ConstKind> {
        let TypeKind::Scalar(scalar) = self.scope.types()[element].kind else { return None };
        let constants = self.scope.constants().0;
        if constants.len() - first != count || scalar.is_pointer() || !matches!(scalar.bits(), 8 | 16 | 32 | 64) {
            return None;
        }
        let mut bytes = Vec::with_capacity(count * scalar.bytes() as usize);
        for constant in &constants[first..] {
            let value = match constant.kind {
                ConstKind::Zero => 0,
                ConstKind::Bits([low, _]) => low,
                _ => return None,
            };
            bytes.extend_from_slice(&value.to_le_bytes()[..scalar.bytes() as usize]);
        }
        constants.truncate(first);
        Some(if bytes.iter().all(|&byte| byte == 0) { ConstKind::Zero } else { ConstKind::Bytes(bytes.into()) })
    }

    fn keyword_constant(&mut self, ty: TypeId) -> Result<ConstKind> {
        let before = self.lexer;
        let operator = match self.lexer.advance().word() {
            "c" => {
                let (bytes, types) = (self.lexer.string()?, self.scope.types());
                let found = types.array(TypeId::I8, bytes.len() as u64)?;
                return types.expect(found, ty).map(|()| ConstKind::Bytes(bytes.into()));
            }
            "splat" => return self.in_parentheses(|parser| parser.splat(ty)),
            "blockaddress" if ty == TypeId::PTR => return self.in_parentheses(Self::block_address),
            "dso_local_equivalent" => {
                return Ok(ConstKind::expression(Operator::LocalEquivalent, [self.constant(ty)?]));
            }
            "no_cfi" => {
                return Ok(ConstKind::expression(Operator::Cast(G_BITCAST), [self.constant(ty)?]));
            }
            "ptrauth" => return self.lexer.skip_brackets(b"()").map(|()| ConstKind::Refused("a `ptrauth` constant")),
            "asm" => return self.inline_asm(),
            "getelementptr" => return self.constant_element_pointer(),
            "icmp" => Operator::Compare(self.predicate(G_ICMP)?),
            "fcmp" => Operator::Compare(self.predicate(G_FCMP)?),
            "fneg" => Operator::Negate,
            "select" => Operator::Select,
            "extractelement" => Operator::ExtractElement,
            "insertelement" => Operator::InsertElement,
            "shufflevector" => Operator::Shuffle,
            word => match (keywords::binary(word), keywords::cast(word)) {
                (Some(opcode), _) => self.flags(opcode).map(|_| Operator::Binary(opcode))?,
                (_, Some(opcode)) => return self.in_parentheses(|parser| parser.constant_cast(opcode, ty)),
                _ => {
                    self.lexer = before;
                    return Err(self.expected_value(ty));
                }
            },
        };
        self.lexer.expect(b'(')?;
        self.constant_operands(operator)
    }

    fn constant_operands(&mut self, operator: Operator) -> Result<ConstKind> {
        let mut operands = SmallVec::<[_; 4]>::new();
        self.list(b')', |parser| {
            parser.lexer.eat_word("inrange");
            parser.typed_constant().map(|id| operands.push(id))
        })?;
        Ok(ConstKind::expression(operator, operands))
    }

    fn constant_cast(&mut self, opcode: Opcode, wanted: TypeId) -> Result<ConstKind> {
        let source = self.typed_constant()?;
        self.lexer.expect_word("to")?;
        let ty = self.ty()?;
        self.scope.types().expect(ty, wanted).map(|()| ConstKind::expression(Operator::Cast(opcode), [source]))
    }

    pub(super) fn element_pointer_flags(&mut self) -> Result<()> {
        self.flags(G_PTR_ADD)?;
        if self.lexer.eat_word("inrange") { self.lexer.skip_brackets(b"()") } else { Ok(()) }
    }

    fn constant_element_pointer(&mut self) -> Result<ConstKind> {
        self.element_pointer_flags()?;
        self.lexer.expect(b'(')?;
        let source = self.ty()?;
        self.lexer.expect(b',')?;
        self.constant_operands(Operator::ElementPointer(source))
    }

    fn splat(&mut self, ty: TypeId) -> Result<ConstKind> {
        let TypeKind::Vector { element, lanes } = self.scope.types()[ty].kind else {
            self.scope.types().sized(ty)?;
            bail!("a splat must be a vector")
        };
        let found = self.ty()?;
        self.scope.types().expect(found, element)?;
        let lane = self.constant(element)?;
        let (constants, first) = self.scope.constants();
        match lane.index().checked_sub(first).map(|index| &constants[index].kind) {
            Some(plain @ (ConstKind::Zero | ConstKind::Undef | ConstKind::Bits(_))) => Ok(plain.clone()),
            _ => Ok(ConstKind::Aggregate(vec![lane; lanes as usize].into())),
        }
    }

    fn block_address(&mut self) -> Result<ConstKind> {
        let function = *self.defined(GLOBAL, "a function", &self.text.symbols)?;
        let Some(body) = self.text.bodies.get(&function) else {
            bail!("blockaddress names a function that is not defined")
        };
        self.lexer.expect(b',')?;
        let block = self.defined(LOCAL, "a label", &body.shared_labels(self.text.bytes)?.blocks)?;
        Ok(ConstKind::Label(BlockLabel { function, block: block.0 }))
    }

    fn inline_asm(&mut self) -> Result<ConstKind> {
        let [_, aligns_stack, intel_syntax, _] =
            ["sideeffect", "alignstack", "inteldialect", "unwind"].map(|word| self.lexer.eat_word(word));
        let template = utf8(&self.lexer.string()?, "assembly")?.to_owned();
        self.lexer.expect(b',')?;
        let constraints = utf8(&self.lexer.string()?, "assembly")?.to_owned();
        let asm = InlineAsmData { template, constraints, intel_syntax, aligns_stack, element_types: Vec::new() };
        Ok(ConstKind::Asm(Arc::new(asm)))
    }

    pub(super) fn flags(&mut self, opcode: Opcode) -> Result<Flags> {
        let mut flags = Flags::empty();
        while let Some(flag) = keywords::flag(self.lexer.token.word()) {
            let word = self.lexer.token.word();
            if !keywords::allowed_flags(opcode).contains(flag) {
                return Err(self.lexer.locate(error!("this operation cannot be `{word}`")));
            }
            flags |= flag;
            self.lexer.advance();
        }
        Ok(flags)
    }

    pub(super) fn predicate(&mut self, opcode: Opcode) -> Result<Predicate> {
        self.lexer.expect_with("a predicate", |word| match opcode {
            G_ICMP => gisel_mir::IntPredicate::from_name(word).map(Predicate::Int),
            _ => gisel_mir::FloatPredicate::from_name(word).map(Predicate::Float),
        })
    }
}
