//! Long vectors under each kind of operation.

use std::io::{Result, Write};

use super::HEADER;

/// Loads `%a` and `%b`, runs `body`, and stores `%r`. Those are `<N x i16>`, which `body` may write as `V`.
pub fn with(out: &mut dyn Write, size: usize, body: &str) -> Result<()> {
    let text = format!("%a = load V, ptr %p\n%b = load volatile V, ptr %p\n{body}\nstore V %r, ptr %p");
    writeln!(out, "{HEADER}\n{}\nret i64 0\n}}", text.replace('V', "<N x i16>").replace('N', &size.to_string()))
}

pub const DIVIDE: &str = "%r = sdiv V %a, %b";

pub const ARITHMETIC: &str = "%s = mul V %a, %b\n%t = shl V %s, %b\n%u = call V @llvm.ctpop(V %t)\n\
    %r = call V @llvm.sadd.sat(V %u, V %a)";

pub const CONDITIONS: &str = "%c = icmp slt V %a, %b\n%bits = bitcast <N x i1> %c to iN\n%sum = add iN %bits, 1\n\
    %d = bitcast iN %sum to <N x i1>\n%r = select <N x i1> %d, V %a, V %b";

pub const CONVERSIONS: &str = "%w = zext V %a to <N x i64>\n%f = uitofp <N x i64> %w to <N x double>\n\
    %h = sitofp V %b to <N x double>\n%m = frem <N x double> %f, %h\n%r = fptosi <N x double> %m to V";

pub const REDUCTIONS: &str = "%sum = call i16 @llvm.vector.reduce.add(V %a)\n%f = sitofp V %b to <N x float>\n\
    %ordered = call float @llvm.vector.reduce.fadd(float 0.0, <N x float> %f)\nstore volatile float %ordered, ptr %p\n\
    %r = insertelement V %a, i16 %sum, i64 %v0";

pub const MASKED_ACCESSES: &str = "%c = icmp slt V %a, %b\n%at = getelementptr i16, ptr %p, V %a\n\
    %l = call V @llvm.masked.load(ptr %p, <N x i1> %c, V %b)\n\
    %r = call V @llvm.masked.gather(<N x ptr> %at, <N x i1> %c, V %l)";

/// The lanes come from all over both sources.
pub fn shuffle(out: &mut dyn Write, size: usize) -> Result<()> {
    let lanes: Vec<String> = (0..size).map(|i| format!("i32 {}", i * 7919 % (2 * size))).collect();
    with(out, size, &format!("%r = shufflevector V %a, V %b, <N x i32> <{}>", lanes.join(", ")))
}

/// Each lane is taken out of one vector and put into another.
pub fn lane_by_lane(out: &mut dyn Write, size: usize) -> Result<()> {
    let mut body = String::from("%w0 = freeze V %b\n");
    for i in 0..size {
        body += &format!("%e{i} = extractelement V %a, i64 {i}\n%x{i} = mul i16 %e{i}, {}\n", i % 100 + 3);
        body += &format!("%w{} = insertelement V %w{i}, i16 %x{i}, i64 {}\n", i + 1, size - 1 - i);
    }
    with(out, size, &format!("{body}%r = freeze V %w{size}"))
}
