//! Many functions, calls and landing pads.

use std::io::{Result, Write};

use super::HEADER;

pub fn functions(out: &mut dyn Write, size: usize) -> Result<()> {
    writeln!(out, "declare i64 @f0(i64)")?;
    for i in 1..=size {
        writeln!(out, "define i64 @f{i}(i64 %x) {{\n%y = call i64 @f{}(i64 %x)", i / 2)?;
        writeln!(out, "%z = mul i64 %y, {i}\n%r = xor i64 %z, %x\nret i64 %r\n}}")?;
    }
    Ok(())
}

/// Each internal function calls the next, and the last calls `end`.
pub fn calls_in_a_row(out: &mut dyn Write, size: usize, end: &str) -> Result<()> {
    writeln!(out, "{HEADER}\n%r = call i64 @f0(i64 %v0)\nret i64 %r\n}}")?;
    for i in 0..size {
        let callee = if i + 1 < size { format!("@f{}", i + 1) } else { end.into() };
        writeln!(
            out,
            "define internal i64 @f{i}(i64 %x) {{\n%a = call i64 @g(i64 %x)\n%y = call i64 {callee}(i64 %a)"
        )?;
        writeln!(out, "%z = mul i64 %y, {i}\n%r = xor i64 %z, %x\nret i64 %r\n}}")?;
    }
    Ok(())
}

const BRANCHING_CALLEE: &str = "define internal i64 @small(i64 %x) {\n%c = icmp ult i64 %x, 99\n\
    br i1 %c, label %call, label %end\ncall:\n%y = call i64 @g(i64 %x)\nret i64 %y\nend:\nret i64 %x\n}";

/// It is called all along one block, and from each case of a switch.
pub fn small_callee(out: &mut dyn Write, size: usize) -> Result<()> {
    writeln!(out, "{BRANCHING_CALLEE}\n{HEADER}")?;
    (0..size).try_for_each(|i| writeln!(out, "%v{} = call i64 @small(i64 %v{i})", i + 1))?;
    writeln!(out, "switch i64 %v{size}, label %end [")?;
    (0..size).try_for_each(|i| writeln!(out, "i64 {i}, label %c{i}"))?;
    writeln!(out, "]")?;
    (0..size).try_for_each(|i| {
        writeln!(out, "c{i}:\n%a{i} = add i64 %v0, {i}\n%r{i} = call i64 @small(i64 %a{i})\nbr label %end")
    })?;
    write!(out, "end:\n%r = phi i64 [0, %b0]")?;
    (0..size).try_for_each(|i| write!(out, ", [%r{i}, %c{i}]"))?;
    writeln!(out, "\nret i64 %r\n}}")
}

/// Invokes of a small callee, which share a landing pad.
pub fn many_invokes(out: &mut dyn Write, size: usize) -> Result<()> {
    writeln!(out, "{BRANCHING_CALLEE}\n{}", HEADER.replace(") {", ") personality ptr @g {"))?;
    (0..size).try_for_each(|i| {
        writeln!(
            out,
            "%v{next} = invoke i64 @small(i64 %v{i}) to label %b{next} unwind label %pad\nb{next}:",
            next = i + 1
        )
    })?;
    write!(out, "ret i64 %v{size}\npad:\n%n = phi i64 [0, %b0]")?;
    (1..size).try_for_each(|i| write!(out, ", [{i}, %b{i}]"))?;
    writeln!(out, "\n%e = landingpad {{ ptr, i32 }} cleanup\nstore i64 %n, ptr %p\nresume {{ ptr, i32 }} %e\n}}")
}

/// As C++ has it for many locals with destructors: each landing pad runs those of all the locals before it.
pub fn cleanup_chain(out: &mut dyn Write, size: usize) -> Result<()> {
    writeln!(out, "{}", HEADER.replace(") {", ") personality ptr @g {"))?;
    for i in 0..size {
        let next = i + 1;
        writeln!(out, "%v{next} = invoke i64 @g(i64 {i}) to label %b{next} unwind label %l{i}")?;
        writeln!(out, "l{i}:\n%e{i} = landingpad {{ ptr, i32 }} cleanup\nbr label %c{i}")?;
        let later = if next < size { format!(", [%p{next}, %c{next}]") } else { String::new() };
        writeln!(out, "c{i}:\n%p{i} = phi {{ ptr, i32 }} [%e{i}, %l{i}]{later}")?;
        match i {
            0 => writeln!(out, "resume {{ ptr, i32 }} %p0")?,
            _ => writeln!(out, "call i64 @g(i64 %v{i})\nbr label %c{}", i - 1)?,
        }
        writeln!(out, "b{next}:")?;
    }
    writeln!(out, "ret i64 0\n}}")
}

/// Each landing pad catches a type of its own.
pub fn many_catches(out: &mut dyn Write, size: usize) -> Result<()> {
    (0..size).try_for_each(|i| writeln!(out, "@type{i} = external constant ptr"))?;
    writeln!(out, "{}", HEADER.replace(") {", ") personality ptr @g {"))?;
    for i in 0..size {
        writeln!(out, "invoke i64 @g(i64 {i}) to label %b{next} unwind label %l{i}", next = i + 1)?;
        writeln!(out, "l{i}:\nlandingpad {{ ptr, i32 }} catch ptr @type{i}\nret i64 {i}\nb{}:", i + 1)?;
    }
    writeln!(out, "ret i64 0\n}}")
}

/// A function passes all its parameters on, in the opposite order.
pub fn many_arguments(out: &mut dyn Write, size: usize) -> Result<()> {
    write!(out, "declare i64 @g(...)\ndefine i64 @f(i64 %v0")?;
    (1..size).try_for_each(|i| write!(out, ", i64 %v{i}"))?;
    write!(out, ") {{\n%r = call i64 (...) @g(i64 0")?;
    (0..size).rev().try_for_each(|i| write!(out, ", i64 %v{i}"))?;
    writeln!(out, ")\nret i64 %r\n}}")
}
