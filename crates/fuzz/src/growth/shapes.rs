//! Modules that are large in one way each.

use std::io::{Result, Write};

pub struct Shape {
    pub name: &'static str,
    /// The smaller of the two sizes. It is large enough that starting the compiler is a small part of the cost.
    pub size: usize,
    pub write: fn(&mut dyn Write, usize) -> Result<()>,
}

pub const SHAPES: [Shape; 18] = [
    Shape { name: "long-block", size: 5000, write: long_block },
    Shape { name: "many-blocks", size: 2000, write: many_blocks },
    Shape { name: "deep-loops", size: 500, write: deep_loops },
    Shape { name: "huge-switch", size: 3000, write: huge_switch },
    Shape { name: "live-values", size: 2000, write: live_values },
    Shape { name: "crowded-block", size: 3000, write: crowded_block },
    Shape { name: "wide-phis", size: 2000, write: wide_phis },
    Shape { name: "functions", size: 3000, write: functions },
    Shape { name: "globals", size: 5000, write: globals },
    Shape { name: "initialiser", size: 20000, write: initialiser },
    Shape { name: "call-chain", size: 1500, write: |out, size| calls_in_a_row(out, size, "@g") },
    Shape { name: "call-cycle", size: 1500, write: |out, size| calls_in_a_row(out, size, "@f0") },
    Shape { name: "small-callee", size: 1000, write: small_callee },
    Shape { name: "many-locals", size: 1500, write: many_locals },
    Shape { name: "copied-locals", size: 1500, write: copied_locals },
    Shape { name: "store-chain", size: 3000, write: store_chain },
    Shape { name: "many-invokes", size: 500, write: many_invokes },
    Shape { name: "side-exits", size: 1500, write: side_exits },
];

const HEADER: &str = "declare i64 @g(i64)\ndefine i64 @f(ptr %p, i64 %v0) {\nb0:";

fn long_block(out: &mut dyn Write, size: usize) -> Result<()> {
    writeln!(out, "{HEADER}")?;
    for i in 0..size {
        let (next, operation) = (i + 1, ["add", "xor", "mul", "sub"][i % 4]);
        writeln!(out, "%p{i} = getelementptr i64, ptr %p, i64 {}\n%l{i} = load i64, ptr %p{i}", i * 7 % 1000)?;
        writeln!(out, "%t{i} = {operation} i64 %v{i}, %l{i}\n%v{next} = add i64 %t{i}, %v{}", i.saturating_sub(5))?;
        writeln!(out, "store i64 %v{next}, ptr %p{}", i.saturating_sub(3))?;
    }
    writeln!(out, "ret i64 %v{size}\n}}")
}

/// A chain of conditional calls.
fn many_blocks(out: &mut dyn Write, size: usize) -> Result<()> {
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
fn deep_loops(out: &mut dyn Write, size: usize) -> Result<()> {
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
fn huge_switch(out: &mut dyn Write, size: usize) -> Result<()> {
    writeln!(out, "{HEADER}\nswitch i64 %v0, label %end [")?;
    (0..size).try_for_each(|i| writeln!(out, "i64 {}, label %c{i}", if i % 64 < 32 { i } else { i * 1000 + size }))?;
    writeln!(out, "]")?;
    (0..size).try_for_each(|i| writeln!(out, "c{i}:\n%r{i} = call i64 @g(i64 {i})\nbr label %end"))?;
    write!(out, "end:\n%r = phi i64 [0, %b0]")?;
    (0..size).try_for_each(|i| write!(out, ", [%r{i}, %c{i}]"))?;
    writeln!(out, "\nstore i64 %r, ptr %p\nret i64 %r\n}}")
}

/// Each result of a call lives across all the later calls.
fn live_values(out: &mut dyn Write, size: usize) -> Result<()> {
    writeln!(out, "{HEADER}")?;
    (0..size).try_for_each(|i| writeln!(out, "%r{i} = call i64 @g(i64 {i})"))?;
    for i in 0..size {
        writeln!(out, "%t{i} = xor i64 %v{i}, %r{i}\n%v{} = call i64 @g(i64 %t{i})", i + 1)?;
    }
    writeln!(out, "ret i64 %v{size}\n}}")
}

/// Every value is live at once, with no call or branch to cut it at.
fn crowded_block(out: &mut dyn Write, size: usize) -> Result<()> {
    writeln!(out, "{HEADER}")?;
    (0..size).try_for_each(|i| writeln!(out, "%l{i} = load volatile i64, ptr %p"))?;
    (0..size).try_for_each(|i| writeln!(out, "store volatile i64 %l{i}, ptr %p"))?;
    writeln!(out, "ret i64 %v0\n}}")
}

/// A loop that rotates many values, and a phi with as many predecessors.
fn wide_phis(out: &mut dyn Write, size: usize) -> Result<()> {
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

fn functions(out: &mut dyn Write, size: usize) -> Result<()> {
    writeln!(out, "declare i64 @f0(i64)")?;
    for i in 1..=size {
        writeln!(out, "define i64 @f{i}(i64 %x) {{\n%y = call i64 @f{}(i64 %x)", i / 2)?;
        writeln!(out, "%z = mul i64 %y, {i}\n%r = xor i64 %z, %x\nret i64 %r\n}}")?;
    }
    Ok(())
}

/// Variables that point at each other, and a function that writes each.
fn globals(out: &mut dyn Write, size: usize) -> Result<()> {
    (0..size).try_for_each(|i| writeln!(out, "@g{i} = global {{ i64, ptr }} {{ i64 {i}, ptr @g{} }}", i / 2))?;
    writeln!(out, "{HEADER}")?;
    (0..size).try_for_each(|i| writeln!(out, "store i64 %v0, ptr @g{i}"))?;
    writeln!(out, "ret i64 0\n}}")
}

fn initialiser(out: &mut dyn Write, size: usize) -> Result<()> {
    write!(out, "%row = type {{ i32, ptr }}\n@table = global [{} x %row] [%row zeroinitializer", size + 1)?;
    for i in 0..size {
        write!(out, ", %row {{ i32 {i}, ptr getelementptr (%row, ptr @table, i64 {}) }}", i / 2)?;
    }
    writeln!(out, "]")
}

/// Each internal function calls the next, and the last calls `end`.
fn calls_in_a_row(out: &mut dyn Write, size: usize, end: &str) -> Result<()> {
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
fn small_callee(out: &mut dyn Write, size: usize) -> Result<()> {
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

/// Each is set at the start, perhaps changed in a branch of its own, and read a few branches later.
fn many_locals(out: &mut dyn Write, size: usize) -> Result<()> {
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
fn copied_locals(out: &mut dyn Write, size: usize) -> Result<()> {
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
fn store_chain(out: &mut dyn Write, size: usize) -> Result<()> {
    writeln!(out, "{HEADER}")?;
    (0..size)
        .try_for_each(|i| writeln!(out, "%p{i} = getelementptr i64, ptr %p, i64 {i}\nstore i64 %v0, ptr %p{i}"))?;
    (0..size).try_for_each(|i| writeln!(out, "%l{i} = load i64, ptr %p{i}\n%v{} = mul i64 %v{i}, %l{i}", i + 1))?;
    writeln!(out, "ret i64 %v{size}\n}}")
}

/// Invokes of a small callee, which share a landing pad.
fn many_invokes(out: &mut dyn Write, size: usize) -> Result<()> {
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

/// A local is read on each early way out, and then stored in a long chain of blocks.
fn side_exits(out: &mut dyn Write, size: usize) -> Result<()> {
    writeln!(out, "{HEADER}\n%s = alloca i64\nstore i64 0, ptr %s")?;
    for i in 0..size {
        writeln!(out, "%c{i} = icmp ne i64 %v0, {i}\nbr i1 %c{i}, label %b{next}, label %x{i}", next = i + 1)?;
        writeln!(out, "x{i}:\n%l{i} = load i64, ptr %s\nret i64 %l{i}\nb{}:", i + 1)?;
    }
    (0..size).try_for_each(|i| writeln!(out, "store i64 {i}, ptr %s\nbr label %d{i}\nd{i}:"))?;
    writeln!(out, "ret i64 0\n}}")
}
