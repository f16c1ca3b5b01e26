//! Writes a function for each `Matcher` and `Builder`, which tries its cases.

use gisel_tablegen::{Record, Result};

use super::{formulas, names, put};
use crate::formula::{Input, fault};
use crate::meaning::Slot;
use crate::selection::{Rule, Selection, parts_of};
use crate::target::text;

fn type_of(slot: Slot) -> &'static str {
    match slot {
        Slot::Register { .. } => "Reg",
        Slot::Number => "i64",
        Slot::Either | Slot::Block => "Operand",
    }
}

/// The type of the parts, and the start of the function up to its body.
pub fn begin(owner: Record, out: &mut String) -> Result<()> {
    let (parts, matcher) = (parts_of(owner)?, names::matcher(owner));
    let fields: Vec<_> = parts.iter().map(|part| format!("pub r#{}: {}", part.name, type_of(part.slot))).collect();
    let operands: Vec<_> = parts.iter().map(|part| format!("self.r#{}.into()", part.name)).collect();
    put!(out, "#[derive(Clone, Copy)]\npub struct Parts_{owner} {{ {} }}", fields.join(", "));
    put!(out, "impl Parts_{owner} {{ #[inline] fn operands(self) -> [Operand; {}] {{", parts.len());
    put!(out, "[{}] }} }}", operands.join(", "));
    if owner.is_a("Builder") {
        let [part] = parts[..] else { return Err(owner.error("a builder has one part")) };
        put!(out, "pub fn build_{owner}(s: &mut Selector, reg: Reg) -> i64 {{");
        put!(out, "let depth = {}u8.saturating_sub(s.enter_builder(reg));", owner.int("Depth")?.clamp(1, 255));
        put!(out, "let parts = {matcher}(s, reg, depth).expect(\"its last case matches everything\");");
        put!(out, "s.leave_builder();\nparts.r#{} }}", part.name);
    }
    put!(out, "pub fn {matcher}(s: &mut Selector, subject: Reg, depth: u8) -> Option<Parts_{owner}> {{");
    Ok(())
}

/// The statements for a case that has matched. `used` builds its instructions, or notes its use.
pub fn accept(selection: &Selection, owner: Record, rule: &Rule, used: &str) -> Result<String> {
    let (case, parts) = (rule.pattern.record, parts_of(owner)?);
    let structure = |values: &[String]| {
        let fields: Vec<_> =
            parts.iter().zip(values).map(|(part, value)| format!("r#{}: {value}", part.name)).collect();
        format!("Parts_{owner} {{ {} }}", fields.join(", "))
    };
    if !text(case, "PartsCode").is_empty() {
        let code = names::with_names(text(case, "PartsCode"), &rule.found, &rule.root);
        let values: Vec<_> = (0..parts.len()).map(|index| format!("found.{index}")).collect();
        return Ok(format!("if let Some(found) = ({code}) {{ {used} return Some({}); }}", structure(&values)));
    }
    let formula = selection.parts_formula(case, &rule.found)?;
    let input = |input: &Input| {
        let is_this = |root: &&_| *formula.circuit.gate(**root) == crate::formula::Gate::Input(input.clone());
        let value = names::input(&rule.found, input);
        // Each use of an undefined value may read other bits.
        let is_repeated = matches!(input, Input::Register(_)) && formula.roots.iter().filter(is_this).count() > 1;
        if is_repeated { format!("s.pinned({value})") } else { value }
    };
    let result = |roots: &[String]| {
        let convert = |(&wire, name)| {
            if formula.circuit.is_register(wire) { format!("{name}.into()") } else { format!("({name} as i64).into()") }
        };
        structure(&formula.roots.iter().zip(roots).map(convert).collect::<Vec<_>>())
    };
    let block = formulas::block(&formula.circuit, &formula.roots, input, result);
    Ok(format!("{used} return Some({});", block.map_err(|problem| fault(case, "the parts", problem))?))
}
