//! Large aggregates, and many globals.

use std::io::{Result, Write};

use super::HEADER;

/// Variables that point at each other, and a function that writes each.
pub fn globals(out: &mut dyn Write, size: usize) -> Result<()> {
    (0..size).try_for_each(|i| writeln!(out, "@g{i} = global {{ i64, ptr }} {{ i64 {i}, ptr @g{} }}", i / 2))?;
    writeln!(out, "{HEADER}")?;
    (0..size).try_for_each(|i| writeln!(out, "store i64 %v0, ptr @g{i}"))?;
    writeln!(out, "ret i64 0\n}}")
}

pub fn initialiser(out: &mut dyn Write, size: usize) -> Result<()> {
    write!(out, "%row = type {{ i32, ptr }}\n@table = global [{} x %row] [%row zeroinitializer", size + 1)?;
    for i in 0..size {
        write!(out, ", %row {{ i32 {i}, ptr getelementptr (%row, ptr @table, i64 {}) }}", i / 2)?;
    }
    writeln!(out, "]")
}

/// Each alias names the one before.
pub fn alias_chain(out: &mut dyn Write, size: usize) -> Result<()> {
    writeln!(out, "@a0 = global i32 0")?;
    (0..size).try_for_each(|i| writeln!(out, "@a{} = alias i32, ptr @a{i}", i + 1))
}

/// An array value is filled element by element.
pub fn insertions(out: &mut dyn Write, size: usize) -> Result<()> {
    let array = format!("[{size} x i64]");
    writeln!(out, "{HEADER}\n%a1 = insertvalue {array} poison, i64 %v0, 0")?;
    (1..size).try_for_each(|i| writeln!(out, "%a{} = insertvalue {array} %a{i}, i64 %v0, {i}", i + 1))?;
    writeln!(out, "store {array} %a{size}, ptr %p\nret i64 0\n}}")
}

/// Each element of an array value is read.
pub fn extractions(out: &mut dyn Write, size: usize) -> Result<()> {
    let array = format!("[{size} x i64]");
    writeln!(out, "{HEADER}\n%a = load {array}, ptr %p")?;
    for i in 0..size {
        writeln!(out, "%e{i} = extractvalue {array} %a, {i}\n%v{} = mul i64 %v{i}, %e{i}", i + 1)?;
    }
    writeln!(out, "ret i64 %v{size}\n}}")
}

/// An array value is passed, returned, selected and carried round a loop.
pub fn passed_array(out: &mut dyn Write, size: usize) -> Result<()> {
    let array = format!("[{size} x i64]");
    writeln!(out, "declare {array} @h({array})\n{HEADER}\n%a = load {array}, ptr %p\nbr label %loop")?;
    writeln!(out, "loop:\n%m = phi {array} [%a, %b0], [%s, %loop]\n%r = call {array} @h({array} %m)")?;
    writeln!(out, "%c = load volatile i1, ptr %p\n%s = select i1 %c, {array} %r, {array} %m")?;
    writeln!(out, "%again = load volatile i1, ptr %p\nbr i1 %again, label %loop, label %end")?;
    writeln!(out, "end:\nstore {array} %s, ptr %p\nret i64 0\n}}")
}
