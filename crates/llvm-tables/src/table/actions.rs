//! The bytes of each action.

use gisel_rules::target::text;

use super::Writer;
use super::checks::intrinsic_name;
use crate::rule::{Access, Action, Render, TypeRef};

impl<'a> Writer<'_, 'a> {
    pub(super) fn action(&mut self, action: &Action<'a>) {
        let (out, table) = (&mut self.out, self.table);
        match *action {
            Action::Build { new: 0, opcode } => out.op("GIR_BuildRootMI").record(opcode),
            Action::Build { new, opcode } => out.op("GIR_BuildMI").uleb(new).record(opcode),
            Action::Mutate { opcode } => out.op("GIR_MutateOpcode").uleb(0).uleb(0).record(opcode),
            Action::Add { new, operand } => {
                self.operand(new, operand);
                &mut self.out
            }
            Action::MarkImplicitDefDead { new, index } => out.op("GIR_SetImplicitDefDead").uleb(new).uleb(index),
            Action::MergeMemoryOperands { new, count } => (0..count)
                .fold(out.op("GIR_MergeMemOperands").uleb(new).int(1, count.into()), |out, insn| out.uleb(insn)),
            Action::CopyFlags { new, from } => out.op("GIR_CopyMIFlags").uleb(new).uleb(from),
            Action::ChangeFlags { new, set, flags } => {
                out.op(if set { "GIR_SetMIFlags" } else { "GIR_UnsetMIFlags" }).uleb(new).name(4, &[table.text(flags)])
            }
            Action::MakeTemporary { temporary, ty } => {
                out.op("GIR_MakeTempReg").uleb(temporary);
                self.type_ref(ty);
                &mut self.out
            }
            Action::BuildConstant { temporary, value } => out.op("GIR_BuildConstant").uleb(temporary).int(8, value),
            Action::ConstrainToClass { new, operand, class } => {
                out.op("GIR_ConstrainOperandRC").uleb(new).uleb(operand).name(2, &[table.text(class)])
            }
            Action::ConstrainToDefinition { new: 0 } => out.op("GIR_RootConstrainSelectedInstOperands"),
            Action::ConstrainToDefinition { new } => out.op("GIR_ConstrainSelectedInstOperands").uleb(new),
            Action::Replace { old, with } => out.op("GIR_ReplaceReg").at(old).at(with),
            Action::ReplaceWithTemporary { old, temporary } => {
                out.op("GIR_ReplaceRegWithTempReg").at(old).uleb(temporary)
            }
            Action::CountCoverage { rule } => out.op("GIR_Coverage").int(4, rule.into()),
            Action::Done => out.op("GIR_Done"),
            Action::EraseRootAndDone => out.op("GIR_EraseRootFromParent_Done"),
            Action::RunCodeAndDone(code) => out
                .op("GIR_DoneWithCustomAction")
                .name(2, &["GICXXCustomAction_GICombiner", itoa::Buffer::new().format(code)]),
        };
    }

    fn type_ref(&mut self, ty: TypeRef) {
        match ty {
            TypeRef::Known(ty) => self.out.name(1, &[&self.table.types[self.table.type_number(ty)].1]),
            TypeRef::Recorded(slot) => self.out.int(1, -1 - i64::from(slot)),
        };
    }

    fn operand(&mut self, new: u32, operand: Render<'a>) {
        let out = &mut self.out;
        match operand {
            Render::Copy(from) if new == 0 && from.insn == 0 => out.op("GIR_RootToRootCopy").uleb(from.operand),
            Render::Copy(from) => out.op("GIR_Copy").uleb(new).at(from),
            Render::CopyRemaining(from) => out.op("GIR_CopyRemaining").uleb(new).at(from),
            Render::CopyOrZero { from, zero } => out.op("GIR_CopyOrAddZeroReg").uleb(new).at(from).record(zero),
            Render::CopySubRegister { from, index } => out.op("GIR_CopySubReg").uleb(new).at(from).int(2, index.into()),
            Render::ConstantOf { insn } => out.op("GIR_CopyConstantAsSImm").uleb(new).uleb(insn),
            Render::FloatConstantOf { insn } => out.op("GIR_CopyFConstantAsFPImm").uleb(new).uleb(insn),
            Render::Register(register, access) => {
                out.op("GIR_AddRegister").uleb(new);
                match register.name() {
                    "zero_reg" => out.name(2, &[self.table.register_namespace, "::NoRegister"]),
                    _ => out.record(register),
                };
                out.name(2, &[state(access)])
            }
            Render::ImplicitDeadDef(register) => {
                out.op("GIR_AddImplicitDef").uleb(new).record(register).name(2, &["RegState::Dead"])
            }
            Render::ImplicitUse(register) => out.op("GIR_AddImplicitUse").uleb(new).record(register),
            Render::Temporary(temporary, Access::Use) => out.op("GIR_AddSimpleTempRegister").uleb(new).uleb(temporary),
            Render::Temporary(temporary, access) => {
                out.op("GIR_AddTempRegister").uleb(new).uleb(temporary).name(2, &[state(access)])
            }
            Render::TemporarySubRegister { temporary, index } => {
                out.op("GIR_AddTempSubRegister").uleb(new).uleb(temporary).int(2, 0);
                if text(index, "Namespace").is_empty() { out.name(2, &[index.name()]) } else { out.record(index) }
            }
            Render::Immediate(value) if i8::try_from(value).is_ok() => out.op("GIR_AddImm8").uleb(new).int(1, value),
            Render::Immediate(value) => out.op("GIR_AddImm").uleb(new).int(8, value),
            Render::TypedImmediate(ty, value) => {
                out.op("GIR_AddCImm").uleb(new);
                self.type_ref(ty);
                self.out.int(8, value)
            }
            Render::Intrinsic(intrinsic) => out.op("GIR_AddIntrinsicID").uleb(new).name(2, &intrinsic_name(intrinsic)),
            Render::Complex { renderer } => out.op("GIR_ComplexRenderer").uleb(new).int(2, renderer.into()),
            Render::ComplexPart { renderer, part, sub_register: None } => {
                out.op("GIR_ComplexSubOperandRenderer").uleb(new).int(2, renderer.into()).uleb(part)
            }
            Render::ComplexPart { renderer, part, sub_register: Some(index) } => out
                .op("GIR_ComplexSubOperandSubRegRenderer")
                .uleb(new)
                .int(2, renderer.into())
                .uleb(part)
                .int(2, index.into()),
            Render::Custom { insn, renderer } => {
                out.op("GIR_CustomRenderer").uleb(new).uleb(insn).name(2, &["GICR_", text(renderer, "RendererFn")])
            }
            Render::CustomOperand { from, renderer } => {
                out.op("GIR_CustomOperandRenderer").uleb(new).at(from).name(2, &["GICR_", text(renderer, "RendererFn")])
            }
        };
    }
}

fn state(access: Access) -> &'static str {
    match access {
        Access::Use => "0",
        Access::Def => "RegState::Define",
        Access::DeadDef => "RegState::Define | RegState::Dead",
    }
}
