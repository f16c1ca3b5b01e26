//! Calls, invokes and inline assembly. Arguments keep their IR types; call lowering decides where they go.

use gisel_mir::debug::Node;
use gisel_mir::op::*;
use gisel_mir::{
    Block, CallData, CallHints, CallPromises, Convention, Flags, InlineAsm, InlineAsmData, Operand, Param, ParamFlags,
    ParamList, Signature, Symbol, TailCall, Type,
};

use super::{Intrinsic, Translator, Value};
use crate::attributes::{AttributeList, Facts, ParamAttributes};
use crate::constants::ConstKind;
use crate::error::Result;
use crate::requests::{BUNDLES, CALL_ATTRIBUTES, admit};
use crate::types::{Leaf, TypeId, TypeKind};

#[derive(Clone, Copy)]
pub enum MetadataArgument<'a> {
    Node(Node<'a>),
    Value(Value),
}

pub struct Call<'a> {
    pub callee: Value,
    /// Text may call an intrinsic that it does not declare. This is its name, and `callee` then means nothing.
    pub undeclared: Option<&'a [u8]>,
    pub result_type: TypeId,
    /// All but those of type `metadata`.
    pub arguments: &'a [Value],
    pub metadata: &'a [MetadataArgument<'a>],
    /// For a variadic callee, how many arguments are not in the `...` part.
    pub fixed_count: Option<usize>,
    pub attributes: &'a AttributeList,
    pub convention: Convention,
    pub tail: TailCall,
    pub is_never_tail: bool,
    pub flags: Flags,
    /// The tag of one of its operand bundles.
    pub bundle: Option<&'a [u8]>,
    /// For an invoke, the normal successor and the landing pad.
    pub successors: Option<(Block, Block)>,
    /// For `callbr`, the block that follows and then those of its labels.
    pub exits: &'a [Block],
}

impl ParamAttributes {
    /// What a call site says, with what it leaves to the callee's declaration.
    fn or(self, declared: ParamAttributes) -> ParamAttributes {
        ParamAttributes {
            flags: self.flags | declared.flags,
            pointee: self.pointee.or(declared.pointee),
            refused: self.refused.or(declared.refused),
            ..self
        }
    }
}

/// The function that stands in for a trap.
fn trap_handler<'a>(intrinsic: &[u8], call: &Call<'a>) -> Option<&'a str> {
    let is_trap = || matches!(intrinsic, b"llvm.trap" | b"llvm.debugtrap" | b"llvm.ubsantrap");
    if !call.attributes.facts.contains(Facts::HAS_REQUEST) || !is_trap() {
        return None;
    }
    call.attributes.function.as_ref()?.string("trap-func-name").filter(|name| !name.is_empty())
}

impl Translator<'_> {
    pub fn call(&mut self, call: &Call) -> Result<Value> {
        let callee = call.callee.as_constant();
        let global = callee.and_then(|id| self.header.globals.get(id.index()));
        let intrinsic = match (call.undeclared, callee, global) {
            (Some(name), ..) => Some((Intrinsic::named(name), name, Facts::empty())),
            (_, Some(id), Some(global)) => global.intrinsic.map(|intrinsic| {
                (intrinsic, &*self.module[Symbol(id.0)].name, self.header.attributes_of(Symbol(id.0)).facts)
            }),
            _ => None,
        };
        let is_asm = |id| Result::Ok(matches!(self.pool().get(id)?.kind, ConstKind::Asm(_)));
        ensure!(
            call.exits.is_empty() || callee.filter(|_| global.is_none()).map_or(Ok(false), is_asm)?,
            "unsupported: `callbr` of anything but inline assembly"
        );
        let only_hints = matches!(intrinsic, Some((Intrinsic::Ignored, ..)));
        if let Some(tag) = call.bundle.filter(|_| !only_hints) {
            admit(&BUNDLES, &String::from_utf8_lossy(tag), "")?;
        }
        self.func.frame.has_unique_calls |= call.attributes.facts.contains(Facts::UNIQUE);
        let result = if let Some((intrinsic, name, facts)) = intrinsic {
            ensure!(call.successors.is_none() || only_hints, "unsupported: invoking @{}", name.escape_ascii());
            match trap_handler(name, call) {
                Some(handler) => self.call_trap_handler(handler, call)?,
                None => self.intrinsic(intrinsic, name, facts, call)?,
            }
        } else if let Some(id) = callee.filter(|_| global.is_none())
            && let ConstKind::Asm(asm) = &self.pool().get(id)?.kind
        {
            self.inline_asm(InlineAsmData::clone(asm), call)?
        } else {
            let declared = &self.header.attribute_lists[global.map_or(0, |global| global.attributes as usize)];
            self.ordinary_call(call, declared, global.map(|global| global.value_type))?
        };
        if let Some((normal, _)) = call.successors {
            self.jump(normal)?;
        }
        Ok(result)
    }

    fn call_trap_handler(&mut self, handler: &str, call: &Call) -> Result<Value> {
        ensure!(call.result_type == TypeId::VOID && !handler.contains('\0'), "a trap cannot call this function");
        let callee = self.func.external(handler.to_owned());
        let mut inputs = vec![Operand::reg(callee)];
        for &kind in call.arguments {
            let kind = self.immediate(kind)?;
            inputs.push(self.func.const_int(Type::I32, kind as i64).into());
        }
        inputs.push(Operand::Call(self.func.new_call(CallData { no_unwind: true, ..CallData::default() })));
        self.build().inst(G_CALL, &[], &inputs);
        Ok(Value::VOID)
    }

    fn ordinary_call(&mut self, call: &Call, declared: &AttributeList, declared_type: Option<TypeId>) -> Result<Value> {
        ensure!(call.metadata.is_empty(), "only intrinsics take metadata");
        let callee = self.address(call.callee)?;
        let result = self.begin_operands(call.result_type)?;
        let def_count = self.scratch.operands.len();
        self.scratch.operands.push(callee.into());

        let says_something = call.attributes.changes_passing || declared.changes_passing;
        let facts = call.attributes.facts | declared.facts;
        if facts.contains(Facts::HAS_REQUEST) {
            let strings = call.attributes.strings().iter().chain(declared.strings());
            for (name, value) in strings.filter(|(name, value)| CALL_ATTRIBUTES.find(name, value).is_some()) {
                admit(&CALL_ATTRIBUTES, name, value)?;
            }
        }
        self.func.frame.has_unique_calls |= facts.contains(Facts::UNIQUE);
        // A call through another prototype than the callee's owes nothing to the callee's parameters.
        let whole_declaration = declared_type.map(|ty| (declared, ty));
        let declared = match declared_type {
            Some(ty) if (says_something || declared.result != ParamAttributes::default()) && self.fits(call, ty) => {
                declared
            }
            _ => &self.header.attribute_lists[0],
        };
        let results = self.result_passing(call.result_type, call.attributes.result.or(declared.result))?;
        self.scratch.params.clear();
        for (index, &argument) in call.arguments.iter().enumerate() {
            let is_variadic = call.fixed_count.is_some_and(|count| index >= count);
            if says_something || is_variadic || !matches!(self.types()[argument.ty()].kind, TypeKind::Scalar(_)) {
                let attributes = call.attributes.param(index).or(declared.param(index));
                let position = self.scratch.operands.len() - def_count - 1;
                self.describe_passing(position, argument.ty(), attributes, is_variadic)?;
            }
            self.push_operands(argument)?;
        }
        let params = self.func.new_params(&self.scratch.params);
        let promises = if self.func.is_open { self.promises(call, whole_declaration) } else { CallPromises::default() };

        let landing_pad = call.successors.map(|(_, unwind)| {
            self.edge(unwind, true);
            self.scratch.flow.invokers.push(self.block);
            self.scratch.operands.push(unwind.into());
            self.landing_pad_of(unwind)
        });
        self.func.frame.calls_returns_twice |= facts.contains(Facts::RETURNS_TWICE);
        let site = self.func.new_call(CallData {
            signature: Signature {
                convention: call.convention,
                is_variadic: call.fixed_count.is_some(),
                params,
                results,
            },
            tail: call.tail,
            no_return: facts.contains(Facts::NO_RETURN),
            no_unwind: facts.contains(Facts::NO_UNWIND),
            cold: facts.contains(Facts::COLD),
            untracked: facts.contains(Facts::UNTRACKED),
            popped_bytes: 0,
            landing_pad,
            promises,
        });
        self.scratch.operands.push(Operand::Call(site));
        self.emit_operands(if landing_pad.is_some() { G_INVOKE } else { G_CALL }, def_count);
        Ok(result)
    }

    /// What the call says of itself, and what it and the callee's declaration say of its pointers.
    fn promises(&self, call: &Call, declaration: Option<(&AttributeList, TypeId)>) -> CallPromises {
        let declared = declaration.filter(|&(_, ty)| self.fits(call, ty));
        let declared = declared.map_or(&self.header.attribute_lists[0], |(attributes, _)| attributes);
        let hints = call.attributes.function.as_ref().map(|function| function.hints).unwrap_or_default();
        let mut promises = CallPromises { hints, ..CallPromises::default() };
        let allocates = call.attributes.result.pointer.is_exclusive || declared.result.pointer.is_exclusive;
        promises.hints.set(CallHints::ALLOCATES, allocates && call.result_type == TypeId::PTR);
        promises.hints.set(CallHints::NEVER_TAIL, call.is_never_tail);
        let mut position = 0;
        for (index, argument) in call.arguments.iter().enumerate() {
            for attributes in [call.attributes.param(index), declared.param(index)] {
                let is_copied = attributes.flags.contains(ParamFlags::BY_VALUE);
                if is_copied || attributes.pointer.is_unkept {
                    promises.unkept.set(position, true);
                }
                if is_copied || attributes.pointer.is_unwritten {
                    promises.unwritten.set(position, true);
                }
            }
            position += self.types()[argument.ty()].leaves as usize;
        }
        promises
    }

    fn fits(&self, call: &Call, declared: TypeId) -> bool {
        let TypeKind::Function(declared) = &self.types()[declared].kind else { return false };
        let fixed = call.arguments.iter().take(call.fixed_count.unwrap_or(usize::MAX));
        declared.result == call.result_type && fixed.map(|argument| argument.ty()).eq(declared.params.iter().copied())
    }

    /// Starts the scratch operands with new registers for a result.
    #[inline]
    pub(super) fn begin_operands(&mut self, result_type: TypeId) -> Result<Value> {
        self.scratch.operands.clear();
        if result_type == TypeId::VOID {
            return Ok(Value::VOID);
        }
        let result = self.fresh(result_type)?;
        self.push_operands(result)?;
        Ok(result)
    }

    #[inline]
    pub(super) fn result_passing(&mut self, ty: TypeId, attributes: ParamAttributes) -> Result<ParamList> {
        let is_scalar = ty == TypeId::VOID || matches!(self.types()[ty].kind, TypeKind::Scalar(_));
        if is_scalar && attributes.flags.is_empty() {
            return Ok(ParamList::default());
        }
        self.scratch.params.clear();
        self.describe_passing(0, ty, attributes, false)?;
        for (param, leaf) in self.scratch.params.iter_mut().zip(&self.scratch.leaves) {
            param.offset = leaf.offset as u32;
        }
        Ok(self.func.new_params(&self.scratch.params))
    }

    /// Lists how the leaves of a value are passed, from `position` on. The list ends at the last that is not plain.
    pub(super) fn describe_passing(
        &mut self,
        position: usize,
        ty: TypeId,
        attributes: ParamAttributes,
        is_variadic: bool,
    ) -> Result<()> {
        if let Some(name) = attributes.refused {
            bail!("unsupported: the attribute `{name}`");
        }
        let mut whole = Param { flags: attributes.flags, stack_align: attributes.stack_align, ..Param::default() };
        whole.flags.set(ParamFlags::VARIADIC, is_variadic);
        if whole.flags.intersects(ParamFlags::BY_VALUE | ParamFlags::STRUCT_RETURN) {
            ensure!(self.mir(ty).is_pointer() && !self.mir(ty).is_vector(), "`byval` and `sret` need a pointer");
        }
        if let Some(pointee) = attributes.pointee.filter(|_| whole.flags.contains(ParamFlags::BY_VALUE)) {
            let pointee = self.types().sized(pointee)?;
            ensure!(pointee.size < 1 << 30, "unsupported: passing {} bytes by value", pointee.size);
            whole.size = pointee.size as u32;
            whole.stack_align = attributes.stack_align.or(attributes.align).or(Some(pointee.align));
        }
        if whole == Param::default() && matches!(self.types()[ty].kind, TypeKind::Scalar(_)) {
            return Ok(());
        }
        self.flatten(ty)?;
        let scratch = &mut *self.scratch;
        let types = &scratch.types;
        let is_one_lane = |leaf: &Leaf| matches!(types[leaf.ty].kind, TypeKind::Vector { lanes: 1, .. });
        // A pointer is passed as the integer of its size.
        let kind = |leaf: &Leaf| {
            let mir = types[leaf.ty].mir;
            (if mir.is_pointer() { mir.as_int() } else { mir }, is_one_lane(leaf))
        };
        let is_array = matches!(types[ty].kind, TypeKind::Array { .. });
        let is_uniform = scratch.leaves.windows(2).all(|pair| kind(&pair[0]) == kind(&pair[1]));
        whole.flags.set(ParamFlags::IN_ARRAY, is_array && is_uniform);
        whole.flags.set(ParamFlags::MEMBER, !types[ty].is_leaf());
        for (index, leaf) in scratch.leaves.iter().enumerate() {
            let mut param = whole;
            param.flags.set(ParamFlags::ONE_LANE, is_one_lane(leaf));
            param.flags.set(ParamFlags::CONTINUES, index > 0);
            if param != Param::default() {
                scratch.params.resize(position + index, Param::default());
                scratch.params.push(param);
            }
        }
        Ok(())
    }

    fn inline_asm(&mut self, mut asm: InlineAsmData, call: &Call) -> Result<Value> {
        ensure!(call.successors.is_none(), "unsupported: inline assembly that may unwind");
        let result = self.begin_operands(call.result_type)?;
        // `asm goto` gives the number of the label that it took, and a switch goes there.
        let exit = (call.exits.len() > 1).then(|| self.func.new_reg(Type::I32));
        self.scratch.operands.extend(exit.map(Operand::reg));
        let def_count = self.scratch.operands.len();
        for (index, &argument) in call.arguments.iter().enumerate() {
            let pointee = call.attributes.param(index).pointee.map(|ty| self.mir(ty));
            asm.element_types.push(pointee.filter(|&ty| ty != Type::NONE));
            let reg = self.reg(argument)?;
            self.scratch.operands.push(reg.into());
        }
        self.scratch.operands.push(Operand::Asm(InlineAsm::new(self.func.inline_asms.len())));
        self.func.inline_asms.push(asm);
        self.emit_operands(G_INLINE_ASM, def_count);
        match (exit, call.exits) {
            (Some(exit), [following, labels @ ..]) => {
                let number = |number| Value::reg(TypeId::I32, self.func.const_int(Type::I32, number));
                let cases: Vec<_> = (1..).map(number).zip(labels.iter().copied()).collect();
                self.switch(Value::reg(TypeId::I32, exit), *following, &cases)?;
            }
            (_, &[following]) => _ = self.jump(following)?,
            _ => {}
        }
        Ok(result)
    }
}
