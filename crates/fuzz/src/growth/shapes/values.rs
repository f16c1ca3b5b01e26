//! Functions of many values and locals.

use std::io::{Result, Write};

use super::HEADER;

pub fn long_block(out: &mut dyn Write, size: usize) -> Result<()> {
    writeln!(out, "{HEADER}")?;
    for i in 0..size {
        let (next, operation) = (i + 1, ["add", "xor", "mul", "sub"][i % 4]);
        writeln!(out, "%p{i} = getelementptr i64, ptr %p, i64 {}\n%l{i} = load i64, ptr %p{i}", i * 7 % 1000)?;
        writeln!(out, "%t{i} = {operation} i64 %v{i}, %l{i}\n%v{next} = add i64 %t{i}, %v{}", i.saturating_sub(5))?;
        writeln!(out, "store i64 %v{next}, ptr %p{}", i.saturating_sub(3))?;
    }
    writeln!(out, "ret i64 %v{size}\n}}")
}

/// Each result of a call lives across all the later calls.
pub fn live_values(out: &mut dyn Write, size: usize) -> Result<()> {
    writeln!(out, "{HEADER}")?;
    (0..size).try_for_each(|i| writeln!(out, "%r{i} = call i64 @g(i64 {i})"))?;
    for i in 0..size {
        writeln!(out, "%t{i} = xor i64 %v{i}, %r{i}\n%v{} = call i64 @g(i64 %t{i})", i + 1)?;
    }
    writeln!(out, "ret i64 %v{size}\n}}")
}

/// Every value is live at once, with no call or branch to cut it at.
pub fn crowded_block(out: &mut dyn Write, size: usize) -> Result<()> {
    writeln!(out, "{HEADER}")?;
    (0..size).try_for_each(|i| writeln!(out, "%l{i} = load volatile i64, ptr %p"))?;
    (0..size).try_for_each(|i| writeln!(out, "store volatile i64 %l{i}, ptr %p"))?;
    writeln!(out, "ret i64 %v0\n}}")
}

/// Each is set at the start, perhaps changed in a branch of its own, and read a few branches later.
pub fn many_locals(out: &mut dyn Write, size: usize) -> Result<()> {
    writeln!(out, "{HEADER}")?;
    (0..size).try_for_each(|i| writeln!(out, "%s{i} = alloca i64\nstore i64 {i}, ptr %s{i}"))?;
    for i in 0..size {
        writeln!(out, "%l{i} = load i64, ptr %s{}\n%c{i} = icmp ult i64 %l{i}, %v0", i.saturating_sub(3))?;
        writeln!(out, "br i1 %c{i}, label %t{i}, label %b{}\nt{i}:\n%r{i} = call i64 @g(i64 %l{i})", i + 1)?;
        writeln!(out, "store i64 %r{i}, ptr %s{i}\nbr label %b{next}\nb{next}:", next = i + 1)?;
    }
    writeln!(out, "ret i64 0\n}}")
}

/// A structure is moved from each local to the next, and changed a little on the way.
pub fn copied_locals(out: &mut dyn Write, size: usize) -> Result<()> {
    let copy = "call void @llvm.memcpy.p0.p0.i64";
    writeln!(out, "{HEADER}")?;
    (0..=size).try_for_each(|i| writeln!(out, "%s{i} = alloca [5 x i64]"))?;
    writeln!(out, "{copy}(ptr %s0, ptr %p, i64 40, i1 false)")?;
    for i in 0..size {
        writeln!(out, "%f{i} = getelementptr i64, ptr %s{i}, i64 {}\n%l{i} = load i64, ptr %f{i}", i % 5)?;
        writeln!(out, "%r{i} = call i64 @g(i64 %l{i})\nstore i64 %r{i}, ptr %f{i}")?;
        writeln!(out, "{copy}(ptr %s{}, ptr %s{i}, i64 40, i1 false)", i + 1)?;
    }
    writeln!(out, "{copy}(ptr %p, ptr %s{size}, i64 40, i1 false)\nret i64 0\n}}")
}

/// Stores to different places, which the loads after them all have to look past.
pub fn store_chain(out: &mut dyn Write, size: usize) -> Result<()> {
    writeln!(out, "{HEADER}")?;
    (0..size)
        .try_for_each(|i| writeln!(out, "%p{i} = getelementptr i64, ptr %p, i64 {i}\nstore i64 %v0, ptr %p{i}"))?;
    (0..size).try_for_each(|i| writeln!(out, "%l{i} = load i64, ptr %p{i}\n%v{} = mul i64 %v{i}, %l{i}", i + 1))?;
    writeln!(out, "ret i64 %v{size}\n}}")
}

/// Each select takes the one before.
pub fn select_chain(out: &mut dyn Write, size: usize) -> Result<()> {
    writeln!(out, "{HEADER}\n%c = icmp ne i64 %v0, 0")?;
    for i in 0..size {
        writeln!(out, "%l{i} = load volatile i64, ptr %p\n%x{i} = add i64 %v{i}, %l{i}")?;
        writeln!(out, "%v{} = select i1 %c, i64 %x{i}, i64 %l{i}", i + 1)?;
    }
    writeln!(out, "ret i64 %v{size}\n}}")
}

/// Sums, shifts and compares of an integer of `size` bits.
pub fn wide_integer(out: &mut dyn Write, size: usize) -> Result<()> {
    writeln!(out, "{HEADER}\n%a = load i{size}, ptr %p\n%b = load volatile i{size}, ptr %p")?;
    writeln!(out, "%n = zext i64 %v0 to i{size}\n%s = add i{size} %a, %b\n%t = shl i{size} %s, %n")?;
    writeln!(out, "%c = icmp slt i{size} %t, %a\n%r = select i1 %c, i{size} %t, i{size} %b")?;
    writeln!(out, "store i{size} %r, ptr %p\nret i64 0\n}}")
}
