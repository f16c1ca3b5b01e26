//! Assembly text in functions and at the top of a module.
//!
//! [`lower`] reads a statement's constraints and gives each operand a register, memory or a constant. After allocation
//! [`InlineAssembler`] fills the operands into the template and assembles it, straight into the function's code. The
//! [`gisel_asm`] crate knows labels, expressions, macros and directives; a target's [`Dialect`] knows its instructions.

mod binding;
mod constraints;
mod lower;
mod template;

use std::path::PathBuf;

use gisel_asm::{Argument, Dialect, Program};
use gisel_emit::assembled::{self, DeclaredTypes};
use gisel_emit::{Assembler, Code};
use gisel_mir::{Function, Inst, Module, Operand, PhysReg, Reg, RegSet, Unsupported, unsupported};

use crate::frame::{FrameLayout, SlotPlace};
use crate::{Context, Target};
pub use constraints::{Constraints, IntegerConstant, Meaning};
pub use lower::{address_symbols_directly, lower};
use template::Expansion;

/// The frame of the function that holds a statement.
pub struct Surroundings<'a> {
    pub layout: &'a FrameLayout,
    /// Gives the register that a place is addressed from, and its offset from that.
    pub locate: &'a dyn Fn(SlotPlace) -> (PhysReg, i32),
    /// The frame and base pointers, if it has them.
    pub pointers: RegSet,
}

/// Assembles the statements of one function, which share their labels and macros.
pub struct InlineAssembler {
    dialect: &'static dyn Dialect,
    program: Option<Box<Program>>,
    statement_count: u32,
}

impl InlineAssembler {
    pub fn new(dialect: &'static dyn Dialect) -> Self {
        InlineAssembler { dialect, program: None, statement_count: 0 }
    }

    /// Writes an `INLINE_ASM`.
    pub fn emit(
        &mut self,
        cx: Context,
        func: &Function,
        inst: Inst,
        frame: &Surroundings,
        out: &mut Assembler,
    ) -> Result<(), Unsupported> {
        let Some(&Operand::Asm(asm)) = func.operands(inst).last() else { return Err(refusal("it has no text".into())) };
        let asm = &func.inline_asms[asm.index()];
        let is_empty = asm.template.is_empty() && !asm.constraints.contains(binding::EXIT);
        // An input is put in its register even where there is no text to change anything.
        let mut written: RegSet = func.uses(inst).filter_map(Reg::physical).collect();
        if !is_empty {
            written |= func.clobbers(inst) | func.defs(inst).filter_map(Reg::physical).collect();
        }
        if let Some(reg) = (written & frame.pointers).first() {
            let name = self.dialect.print(Argument::Register { reg, bits: 64 }, "", false).unwrap_or_default();
            return Err(refusal(format!("it overwrites {name}, which this function's frame needs")));
        }
        if is_empty {
            return Ok(());
        }
        let program = match &mut self.program {
            Some(program) => program,
            empty => empty.insert(Box::new(
                Program::for_function(self.dialect, &cx.module.assembly, cx.include_folders).map_err(refusal)?,
            )),
        };
        self.statement_count += 1;
        let unique = u64::from(func.symbol.0) * 1_000_000 + u64::from(self.statement_count);
        let expansion = Expansion { dialect: self.dialect, module: cx.module, func, inst, asm, unique, frame };
        let text = expansion.text(program).map_err(refusal)?;
        program.set_base_offset((frame.locate)(SlotPlace::Incoming(0)).1 as u64);
        program.read_statement(&text).map_err(refusal)?;

        // Assembly output gets the text as it was written. Its bytes still decide which branches reach.
        out.print(format_args!("{text}{}", program.closing_text()));
        let listing = out.listing.take();
        program.write_function_part(out);
        out.listing = listing;
        Ok(())
    }

    /// Settles what depends on the layout, once `out` has finished `code`.
    pub fn finish(self, cx: Context, out: &Assembler, code: &mut Code) -> Result<(), Unsupported> {
        let Some(program) = self.program else { return Ok(()) };
        let assembled = program.finish(Some((out, code))).map_err(refusal)?;
        code.assembled = (!cx.options.listing).then(|| Box::new(assembled));
        Ok(())
    }
}

/// Assembles the text at the top of a module, and adds to the module what all its assembly defines. For a listing the
/// text is only checked.
pub fn link(
    target: &dyn Target,
    module: &mut Module,
    functions: &mut Vec<Code>,
    include_folders: &[PathBuf],
    is_listed: bool,
) -> Result<DeclaredTypes, Unsupported> {
    let dialect = target.dialect();
    let mut top_level = None;
    if !module.assembly.is_empty() {
        let refuse = |fault| unsupported!("module-level assembly: {fault}");
        let program = Program::of_module(dialect, &module.assembly, include_folders).map_err(refuse)?;
        module.assembly += &program.closing_text();
        top_level = Some(program.finish(None).map_err(refuse)?).filter(|_| !is_listed);
    }
    assembled::link(module, functions, top_level, dialect.format(), dialect.branches())
}

fn refusal(fault: String) -> Unsupported {
    unsupported!("inline assembly: {fault}")
}
