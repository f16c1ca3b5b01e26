//! The errors and warnings that the input itself asks for, and the line of source that a message names.

use gisel_combine::Rule;
use gisel_mir::debug::{Field, Loc, Location};
use gisel_mir::op::{G_CALL, G_INVOKE};
use gisel_mir::{Bank, Function, Module, PhysReg, RegSet, Unsupported, unsupported};

use crate::{Error, ErrorKind, Warning};

/// An instruction's line, or else its function's.
pub fn source_line(module: &Module, func: &Function, loc: Loc) -> Option<String> {
    let (metadata, scope) = (&module.debug.metadata, func.debug.subprogram);
    let start = Location { line: metadata.node(scope).number(Field::Line) as u32, scope, ..Location::default() };
    func.debug.location(loc).into_iter().chain([start]).find_map(|location| metadata.source_line(location))
}

pub fn has_forbidden_callees(module: &Module) -> bool {
    let is_forbidden = |(name, _): &(String, String)| name.starts_with("dontcall-");
    module.symbols.iter().filter_map(|data| data.attributes.as_ref()).any(|set| set.strings.iter().any(is_forbidden))
}

/// Reports each call of a function with C's `error` or `warning` attribute.
pub fn forbidden_calls(module: &Module, func: &Function, warnings: &mut Vec<Warning>) -> Result<(), Error> {
    let insts = func.blocks().flat_map(|block| func.insts(block));
    for call in insts.filter(|&inst| matches!(func.opcode(inst), G_CALL | G_INVOKE)) {
        let Some(callee) = func.callee(call) else { continue };
        let (name, line) = (module[func.symbol].display_name(), || source_line(module, func, func.loc(call)));
        let message = |kind, text| {
            let callee = module[callee].display_name();
            format!("call to '{}' declared with '{kind}' attribute: {text}", callee.escape_debug())
        };
        if let Some(text) = module[callee].attribute("dontcall-error") {
            return Err(Error::new(ErrorKind::Input, message("error", text)).in_function(name).at(line()));
        }
        if let Some(text) = module[callee].attribute("dontcall-warn") {
            warnings
                .push(Warning::new(message("warning", text)).in_group("attribute-warning").in_function(name, line()));
        }
    }
    Ok(())
}

pub fn endless_rule(module: &Module, func: &Function, rule: &Rule) -> Warning {
    let Rule { name, file, line, .. } = rule;
    Warning::new(format_args!("the rule '{name}' at {file}:{line} never settles, and was stopped"))
        .in_function(module[func.symbol].display_name(), None)
}

pub fn frame_size(module: &Module, func: &Function, size: u32) -> Option<Warning> {
    let limit: u64 = module[func.symbol].attribute("warn-stack-size")?.parse().ok()?;
    (u64::from(size) > limit).then(|| {
        Warning::new(format_args!("stack frame size ({size}) exceeds limit ({limit})"))
            .in_group("frame-larger-than")
            .in_function(module[func.symbol].display_name(), source_line(module, func, Loc::NONE))
    })
}

/// Refuses allocated code that names a vector register, or that would have to save one.
pub fn vector_registers(func: &Function, callee_saved: RegSet) -> Result<(), Unsupported> {
    let is_vector = |reg: PhysReg| reg.bank() == Bank::Float;
    let refusal = || unsupported!("a float or a vector, where the target features allow only general registers");
    for inst in func.blocks().flat_map(|block| func.insts(block)) {
        if func.defs(inst).chain(func.uses(inst)).filter_map(|reg| reg.physical()).any(is_vector) {
            return Err(refusal().at(func.loc(inst)));
        }
    }
    if (func.frame.written & callee_saved).iter().any(is_vector) { Err(refusal()) } else { Ok(()) }
}
