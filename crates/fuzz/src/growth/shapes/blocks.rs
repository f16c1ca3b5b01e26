//! Functions of many blocks.

use std::io::{Result, Write};

use super::HEADER;

/// A chain of conditional calls.
pub fn many_blocks(out: &mut dyn Write, size: usize) -> Result<()> {
    writeln!(out, "{HEADER}")?;
    for i in 0..size {
        let next = i + 1;
        writeln!(out, "%c{i} = icmp ult i64 %v{i}, {next}\nbr i1 %c{i}, label %t{i}, label %b{next}")?;
        writeln!(out, "t{i}:\n%r{i} = call i64 @g(i64 %v{i})\nstore i64 %r{i}, ptr %p\nbr label %b{next}")?;
        writeln!(out, "b{next}:\n%v{next} = phi i64 [%v{i}, %b{i}], [%r{i}, %t{i}]")?;
    }
    writeln!(out, "ret i64 %v{size}\n}}")
}

/// Each loop holds the next.
pub fn deep_loops(out: &mut dyn Write, size: usize) -> Result<()> {
    writeln!(out, "{HEADER}\nbr label %b1")?;
    for i in 1..=size {
        writeln!(out, "b{i}:\n%i{i} = phi i64 [0, %b{}], [%n{i}, %l{i}]", i - 1)?;
        writeln!(out, "%p{i} = getelementptr i64, ptr %p, i64 %i{i}\nstore i64 %v0, ptr %p{i}\nbr label %b{}", i + 1)?;
    }
    writeln!(out, "b{}:\nbr label %l{size}", size + 1)?;
    for i in (1..=size).rev() {
        writeln!(out, "l{i}:\n%n{i} = add i64 %i{i}, 1\n%c{i} = icmp ult i64 %n{i}, %v0")?;
        writeln!(out, "br i1 %c{i}, label %b{i}, label %l{}", i - 1)?;
    }
    writeln!(out, "l0:\nret i64 %n1\n}}")
}

/// Dense runs of cases between sparse ones, which all meet in one phi.
pub fn huge_switch(out: &mut dyn Write, size: usize) -> Result<()> {
    writeln!(out, "{HEADER}\nswitch i64 %v0, label %end [")?;
    (0..size).try_for_each(|i| writeln!(out, "i64 {}, label %c{i}", if i % 64 < 32 { i } else { i * 1000 + size }))?;
    writeln!(out, "]")?;
    (0..size).try_for_each(|i| writeln!(out, "c{i}:\n%r{i} = call i64 @g(i64 {i})\nbr label %end"))?;
    write!(out, "end:\n%r = phi i64 [0, %b0]")?;
    (0..size).try_for_each(|i| write!(out, ", [%r{i}, %c{i}]"))?;
    writeln!(out, "\nstore i64 %r, ptr %p\nret i64 %r\n}}")
}

/// A loop that rotates many values, and a phi with as many predecessors.
pub fn wide_phis(out: &mut dyn Write, size: usize) -> Result<()> {
    writeln!(out, "{HEADER}\nbr label %loop\nloop:")?;
    (0..size).try_for_each(|i| writeln!(out, "%h{i} = phi i64 [{i}, %b0], [%n{}, %loop]", (i + 1) % size))?;
    (0..size).try_for_each(|i| writeln!(out, "%n{i} = add i64 %h{i}, %v0"))?;
    writeln!(out, "%again = icmp ne i64 %n0, 0\nbr i1 %again, label %loop, label %t0")?;
    for i in 0..size {
        writeln!(out, "t{i}:\n%l{i} = load volatile i64, ptr %p\n%c{i} = icmp ult i64 %l{i}, %v0")?;
        writeln!(out, "br i1 %c{i}, label %end, label %t{}", i + 1)?;
    }
    write!(out, "t{size}:\nbr label %end\nend:\n%r = phi i64 [%n1, %t{size}]")?;
    (0..size).try_for_each(|i| write!(out, ", [%l{i}, %t{i}]"))?;
    writeln!(out, "\nret i64 %r\n}}")
}

/// A local is read on each early way out, and then stored in a long chain of blocks.
pub fn side_exits(out: &mut dyn Write, size: usize) -> Result<()> {
    writeln!(out, "{HEADER}\n%s = alloca i64\nstore i64 0, ptr %s")?;
    for i in 0..size {
        writeln!(out, "%c{i} = icmp ne i64 %v0, {i}\nbr i1 %c{i}, label %b{next}, label %x{i}", next = i + 1)?;
        writeln!(out, "x{i}:\n%l{i} = load i64, ptr %s\nret i64 %l{i}\nb{}:", i + 1)?;
    }
    (0..size).try_for_each(|i| writeln!(out, "store i64 {i}, ptr %s\nbr label %d{i}\nd{i}:"))?;
    writeln!(out, "ret i64 0\n}}")
}

/// Each result of a call is tested, and then lives across all the later blocks.
pub fn live_across_blocks(out: &mut dyn Write, size: usize) -> Result<()> {
    writeln!(out, "{HEADER}")?;
    for i in 0..size {
        let next = i + 1;
        writeln!(out, "%r{i} = call i64 @g(i64 {i})\n%c{i} = icmp eq i64 %r{i}, 0")?;
        writeln!(out, "br i1 %c{i}, label %t{i}, label %b{next}")?;
        writeln!(out, "t{i}:\ncall i64 @g(i64 %v0)\nbr label %b{next}\nb{next}:")?;
    }
    (0..size).try_for_each(|i| writeln!(out, "store volatile i64 %r{i}, ptr %p"))?;
    writeln!(out, "ret i64 0\n}}")
}

/// One branch on many tests, which `operators` join in turn.
pub fn conditions(out: &mut dyn Write, size: usize, operators: &[&str]) -> Result<()> {
    writeln!(out, "{HEADER}\n%a0 = icmp ne i64 %v0, 0")?;
    for i in 0..size {
        writeln!(out, "%l{i} = load volatile i32, ptr %p\n%c{i} = icmp ne i32 %l{i}, {i}")?;
        writeln!(out, "%a{} = {} i1 %a{i}, %c{i}", i + 1, operators[i / 3 % operators.len()])?;
    }
    writeln!(out, "br i1 %a{size}, label %yes, label %no\nyes:\nret i64 1\nno:\nret i64 7\n}}")
}

/// Each block goes on, or back to the one that `back` names. With `has_two_entries`, the last is entered too.
pub fn ladder(out: &mut dyn Write, size: usize, back: fn(usize) -> usize, has_two_entries: bool) -> Result<()> {
    let other = if has_two_entries { size - 1 } else { size };
    writeln!(out, "{HEADER}\n%c = icmp ne i64 %v0, 0\nbr i1 %c, label %s0, label %s{other}")?;
    for i in 0..size {
        writeln!(out, "s{i}:\nstore volatile i64 %v0, ptr %p\n%x{i} = load volatile i1, ptr %p")?;
        writeln!(out, "br i1 %x{i}, label %s{}, label %s{}", i + 1, back(i))?;
    }
    writeln!(out, "s{size}:\nret i64 0\n}}")
}

/// Each condition is tested inside the one before, and its value is used when the inner ones are done.
pub fn nested_ifs(out: &mut dyn Write, size: usize) -> Result<()> {
    writeln!(out, "{HEADER}")?;
    for i in 0..size {
        writeln!(out, "%r{i} = call i64 @g(i64 {i})\n%c{i} = icmp ne i64 %r{i}, 0")?;
        writeln!(out, "br i1 %c{i}, label %b{next}, label %j{i}\nb{next}:", next = i + 1)?;
    }
    writeln!(out, "br label %j{size}\nj{size}:\n%s{size} = call i64 @g(i64 %v0)")?;
    for i in (0..size).rev() {
        writeln!(out, "br label %j{i}\nj{i}:\n%m{i} = phi i64 [%v0, %b{i}], [%s{next}, %j{next}]", next = i + 1)?;
        writeln!(out, "%s{i} = xor i64 %m{i}, %r{i}")?;
    }
    writeln!(out, "ret i64 %s0\n}}")
}

/// One small loop after another.
pub fn many_loops(out: &mut dyn Write, size: usize) -> Result<()> {
    writeln!(out, "{HEADER}")?;
    for i in 0..size {
        let next = i + 1;
        writeln!(out, "br label %l{i}\nl{i}:\n%i{i} = phi i64 [0, %b{i}], [%n{i}, %l{i}]")?;
        writeln!(out, "%s{i} = phi i64 [%v{i}, %b{i}], [%v{next}, %l{i}]")?;
        writeln!(out, "%p{i} = getelementptr i64, ptr %p, i64 %i{i}\n%x{i} = load i64, ptr %p{i}")?;
        writeln!(out, "%y{i} = mul i64 %x{i}, {}\n%v{next} = xor i64 %s{i}, %y{i}", (1 << 40) + i)?;
        writeln!(out, "%n{i} = add i64 %i{i}, 1\n%c{i} = icmp ult i64 %n{i}, %v0")?;
        writeln!(out, "br i1 %c{i}, label %l{i}, label %b{next}\nb{next}:")?;
    }
    writeln!(out, "ret i64 %v{size}\n}}")
}

/// Each loop holds the next, and has a way out of them all.
pub fn deep_breaks(out: &mut dyn Write, size: usize) -> Result<()> {
    writeln!(out, "{HEADER}\nbr label %b1")?;
    for i in 1..=size {
        writeln!(out, "b{i}:\n%x{i} = load volatile i1, ptr %p\nbr i1 %x{i}, label %b{}, label %out{i}", i + 1)?;
        writeln!(out, "out{i}:\nret i64 {i}")?;
    }
    writeln!(out, "b{}:\nbr label %l{size}", size + 1)?;
    for i in (1..=size).rev() {
        writeln!(out, "l{i}:\n%y{i} = load volatile i1, ptr %p\nbr i1 %y{i}, label %b{i}, label %l{}", i - 1)?;
    }
    writeln!(out, "l0:\nret i64 0\n}}")
}

/// Each case of a switch falls into the next.
pub fn falling_cases(out: &mut dyn Write, size: usize) -> Result<()> {
    writeln!(out, "{HEADER}\nswitch i64 %v0, label %c0 [")?;
    (1..size).try_for_each(|i| writeln!(out, "i64 {i}, label %c{i}"))?;
    writeln!(out, "]\nc0:\n%r0 = call i64 @g(i64 0)")?;
    for i in 1..size {
        writeln!(out, "br label %c{i}\nc{i}:\n%m{i} = phi i64 [{i}, %b0], [%r{last}, %c{last}]", last = i - 1)?;
        writeln!(out, "%r{i} = call i64 @g(i64 %m{i})")?;
    }
    writeln!(out, "ret i64 %r{}\n}}", size - 1)
}

/// A loop around an indirect branch, with a handler for each label.
pub fn interpreter(out: &mut dyn Write, size: usize) -> Result<()> {
    write!(out, "@labels = constant [{} x ptr] [ptr blockaddress(@f, %end)", size + 1)?;
    (0..size).try_for_each(|i| write!(out, ", ptr blockaddress(@f, %h{i})"))?;
    write!(out, "]\n{HEADER}\nbr label %next\nnext:\n%a = phi i64 [%v0, %b0]")?;
    (0..size).try_for_each(|i| write!(out, ", [%a{i}, %h{i}]"))?;
    writeln!(out, "\n%code = load volatile i64, ptr %p\n%at = getelementptr ptr, ptr @labels, i64 %code")?;
    write!(out, "%to = load ptr, ptr %at\nindirectbr ptr %to, [label %end")?;
    (0..size).try_for_each(|i| write!(out, ", label %h{i}"))?;
    writeln!(out, "]")?;
    for i in 0..size {
        writeln!(out, "h{i}:\n%x{i} = add i64 %a, {i}\n%a{i} = call i64 @g(i64 %x{i})\nbr label %next")?;
    }
    writeln!(out, "end:\nret i64 %a\n}}")
}
