//! Each opcode's meaning, beside what LLVM computes for the same operation.
//!
//! A program cannot see poison, so where LLVM's reference promises it, the program computes that condition as well.

use std::fmt::Write as _;
use std::io::Write as _;
use std::process::{Command, Stdio};

use gisel_mir::interpret::Random;
use gisel_mir::op::*;
use gisel_mir::semantics::{Bv, Context, Lane, Operation, Outcome, Word, evaluate};
use gisel_mir::{Flags, FloatPredicate, IntPredicate, Opcode, Type};

const SAMPLES: usize = 96;

struct Case {
    operation: Operation,
    flags: Flags,
    /// The value of the input that is a predicate or an immediate.
    literal: u128,
    /// Lines that end in `;`. From `%a`, `%b` and `%c` of type `$T` they make `%r` of type `$R`, perhaps a second
    /// result `%s`, and perhaps `%p`, which is true for poison. `%za` and `%sa` are `%a` extended to type `$W`.
    ir: String,
}

fn case(opcode: Opcode, results: &[Type], inputs: &[Type], ir: impl Into<String>) -> Case {
    let at = |types: &[Type], index: usize| types.get(index).copied().unwrap_or(Type::NONE);
    let (results, inputs) = ([0, 1].map(|index| at(results, index)), [0, 1, 2].map(|index| at(inputs, index)));
    Case { operation: Operation { opcode, results, inputs }, flags: Flags::empty(), literal: 0, ir: ir.into() }
}

/// LLVM's name for the operation.
fn stem(opcode: Opcode) -> String {
    opcode.desc().name[2..].to_lowercase()
}

fn call(name: &str, arity: usize) -> String {
    format!("%r = call $R @llvm.{name}({});", ["$T %a", "$T %b", "$T %c"][..arity].join(", "))
}

fn plain(opcode: Opcode) -> String {
    format!("%r = {} $T %a, %b;", stem(opcode))
}

fn cast(opcode: Opcode) -> String {
    format!("%r = {} $T %a to $R;", stem(opcode))
}

/// Compares `%r`, as an unsigned (`z`) or signed (`s`) number, with the exact result `%w`.
fn differs(sign: char, into: &str) -> String {
    format!("%x = {sign}ext $R %r to $W; {into} = icmp ne $W %x, %w;")
}

fn integer_cases(ty: Type) -> Vec<Case> {
    let (width, mut all) = (ty.bits(), Vec::new());
    let binary = |opcode, ir: String| case(opcode, &[ty], &[ty, ty], ir);
    let flagged = |opcode, flags, ir: String| Case { flags, ..binary(opcode, plain(opcode) + &ir) };
    all.extend(
        [G_ADD, G_SUB, G_MUL, G_AND, G_OR, G_XOR, G_UDIV, G_SDIV, G_UREM, G_SREM].map(|op| binary(op, plain(op))),
    );
    all.extend([G_SMIN, G_SMAX, G_UMIN, G_UMAX].map(|opcode| binary(opcode, call(&stem(opcode), 2))));
    let saturating = |opcode| call(&stem(opcode).replace("sat", ".sat"), 2);
    all.extend([G_UADDSAT, G_SADDSAT, G_USUBSAT, G_SSUBSAT].map(|opcode| binary(opcode, saturating(opcode))));
    let too_far = |into: &str| format!("{into} = icmp uge $W %zb, {width};");
    all.extend([G_SHL, G_LSHR, G_ASHR].map(|opcode| binary(opcode, plain(opcode) + &too_far("%p"))));
    all.extend([G_USHLSAT, G_SSHLSAT].map(|opcode| binary(opcode, saturating(opcode) + &too_far("%p"))));
    let or_too_far = format!("{} %p = select i1 %far, i1 true, i1 %lost;", too_far("%far"));
    for (sign, flags, [high, difference, divide, both]) in [
        ('z', Flags::NUW, [G_UMULH, G_ABDU, G_UDIV, G_UDIVREM]),
        ('s', Flags::NSW, [G_SMULH, G_ABDS, G_SDIV, G_SDIVREM]),
    ] {
        let (exact, letter) = (|name: &str| format!("%w = {name} $W %{sign}a, %{sign}b;"), &stem(divide)[..1]);
        all.extend(
            [G_ADD, G_SUB, G_MUL].map(|opcode| flagged(opcode, flags, exact(&stem(opcode)) + &differs(sign, "%p"))),
        );
        all.push(flagged(G_SHL, flags, format!("%w = shl $W %{sign}a, %zb; {} {or_too_far}", differs(sign, "%lost"))));
        all.push(binary(high, format!("{} %h = lshr $W %w, {width}; %r = trunc $W %h to $T;", exact("mul"))));
        let magnitude = "%m = call $W @llvm.abs($W %w, i1 false); %r = trunc $W %m to $T;";
        all.push(binary(difference, exact("sub") + magnitude));
        all.push(flagged(divide, Flags::EXACT, "%back = mul $T %r, %b; %p = icmp ne $T %back, %a;".into()));
        all.push(case(both, &[ty, ty], &[ty, ty], format!("{} %s = {letter}rem $T %a, %b;", plain(divide))));
        for name in ["add", "sub", "mul"] {
            let opcode = |suffix| Opcode::from_name(&format!("G_{letter}{name}{suffix}").to_uppercase());
            let checked = format!(
                "%o = call {{$T, i1}} @llvm.{letter}{name}.with.overflow($T %a, $T %b);
                 %r = extractvalue {{$T, i1}} %o, 0; %s = extractvalue {{$T, i1}} %o, 1;"
            );
            // Signed products of 128 bits need a library function that not every system has.
            let widened = format!("{} %r = trunc $W %w to $T; {}", exact(name), differs(sign, "%s"));
            all.extend(
                opcode('o').map(|op| case(op, &[ty, Type::I1], &[ty, ty], if width > 64 { widened } else { checked })),
            );
            let carried = format!(
                "%v = {name} $W %{sign}a, %{sign}b; %w = {name} $W %v, %zc; %r = trunc $W %w to $T; {}",
                differs(sign, "%s")
            );
            all.extend(opcode('e').map(|opcode| case(opcode, &[ty, Type::I1], &[ty, ty, Type::I1], carried)));
        }
        all.push(case(
            if sign == 's' { G_SCMP } else { G_UCMP },
            &[Type::I8],
            &[ty, ty],
            call(&format!("{letter}cmp"), 2),
        ));
        if width > 3 {
            let ir = format!("{} %x = {sign}ext $R %r to $T; %p = icmp ne $T %x, %a;", cast(G_TRUNC));
            all.push(Case { flags, ..case(G_TRUNC, &[Type::int(3)], &[ty], ir) });
        }
        let field = format!(
            "%end = add $W %zb, %zc; %past = icmp ugt $W %end, {width}; %off = icmp uge $W %zb, {width};
             %out = or i1 %past, %off; %none = icmp eq $T %c, 0; %bad = and i1 %none, {}; %p = or i1 %out, %bad;
             %up = sub $W 256, %end; %top = shl $W %za, %up; %down = sub $W 256, %zc; %f = {} $W %top, %down;
             %t = trunc $W %f to $T; %r = select i1 %none, $T 0, $T %t;",
            sign == 's',
            if sign == 's' { "ashr" } else { "lshr" }
        );
        all.push(case(if sign == 's' { G_SBFX } else { G_UBFX }, &[ty], &[ty, ty, ty], field));
    }
    let loses_bits = format!("%back = shl $T %r, %b; %lost = icmp ne $T %back, %a; {or_too_far}");
    all.extend([G_LSHR, G_ASHR].map(|opcode| flagged(opcode, Flags::EXACT, loses_bits.clone())));
    all.push(flagged(G_OR, Flags::DISJOINT, "%both = and $T %a, %b; %p = icmp ne $T %both, 0;".into()));
    for (rotate, funnel) in [(G_ROTL, G_FSHL), (G_ROTR, G_FSHR)] {
        all.push(binary(rotate, format!("%r = call $T @llvm.{}($T %a, $T %a, $T %b);", stem(funnel))));
        all.push(case(funnel, &[ty], &[ty, ty, ty], call(&stem(funnel), 3)));
    }
    let unary = |opcode, ir: String| case(opcode, &[ty], &[ty], ir);
    let defined = |opcode| format!("%r = call $T @llvm.{}($T %a, i1 false);", stem(opcode));
    all.extend([G_ABS, G_CTLZ, G_CTTZ].map(|opcode| unary(opcode, defined(opcode))));
    for (opcode, total) in [(G_CTLZ_ZERO_UNDEF, G_CTLZ), (G_CTTZ_ZERO_UNDEF, G_CTTZ)] {
        all.push(unary(opcode, defined(total) + "%p = icmp eq $T %a, 0;"));
    }
    all.extend([G_CTPOP, G_BITREVERSE].map(|opcode| unary(opcode, call(&stem(opcode), 1))));
    all.extend((width % 16 == 0).then(|| unary(G_BSWAP, call("bswap", 1))));
    all.push(case(G_SELECT, &[ty], &[Type::I1, ty, ty], "%r = select i1 %a, $R %b, $R %c;"));
    if width < 128 {
        all.extend([G_ZEXT, G_SEXT].map(|opcode| case(opcode, &[Type::I128], &[ty], cast(opcode))));
        all.push(Case {
            flags: Flags::NNEG,
            ..case(G_ZEXT, &[Type::I128], &[ty], cast(G_ZEXT) + "%p = icmp slt $T %a, 0;")
        });
    }
    if width > 3 {
        let ir = "%low = trunc $T %a to i3; %r = sext i3 %low to $T;";
        all.push(Case { literal: 3, ..case(G_SEXT_INREG, &[ty], &[ty, Operation::IMMEDIATE], ir) });
    }
    for predicate in IntPredicate::ALL {
        let mut compare = case(G_ICMP, &[Type::I1], &[Operation::PREDICATE, ty, ty], "");
        (compare.literal, compare.ir) = (predicate as u128, format!("%r = icmp {} $T %a, %b;", predicate.name()));
        if predicate == IntPredicate::Ugt {
            compare.flags = Flags::SAMESIGN;
            compare.ir += "%signs = xor $T %a, %b; %p = icmp slt $T %signs, 0;";
        }
        all.push(compare);
    }
    all
}

fn float_cases(ty: Type) -> Vec<Case> {
    let mut all = Vec::new();
    let same = |opcode, arity, ir: String| case(opcode, &[ty], &vec![ty; arity], ir);
    all.extend([G_FADD, G_FSUB, G_FMUL, G_FDIV].map(|opcode| same(opcode, 2, plain(opcode))));
    all.extend([same(G_FNEG, 1, "%r = fneg $T %a;".into()), same(G_FABS, 1, call("fabs", 1))]);
    all.push(same(G_FCOPYSIGN, 2, call("copysign", 2)));
    all.push(same(G_FMAD, 3, "%m = fmul $T %a, %b; %r = fadd $T %m, %c;".into()));
    for (flags, classes) in [(Flags::NNAN, 0x3), (Flags::NINF, 0x204)] {
        let tests = ["a", "b", "r"].map(|it| format!("%is_{it} = call i1 @llvm.is.fpclass($T %{it}, i32 {classes});"));
        let ir = format!("{} {} %in = or i1 %is_a, %is_b; %p = or i1 %in, %is_r;", plain(G_FMUL), tests.concat());
        all.push(Case { flags, ..same(G_FMUL, 2, ir) });
    }
    for predicate in FloatPredicate::ALL {
        let ir = format!("%r = fcmp {} $T %a, %b;", predicate.name());
        all.push(Case { literal: predicate as u128, ..case(G_FCMP, &[Type::I1], &[Operation::PREDICATE, ty, ty], ir) });
    }
    for literal in [0x155, 0x0f3, 0x21c] {
        let ir = format!("%r = call i1 @llvm.is.fpclass($T %a, i32 {literal});");
        all.push(Case { literal, ..case(G_IS_FPCLASS, &[Type::I1], &[ty, Operation::IMMEDIATE], ir) });
    }
    if ty != Type::F64 {
        let (narrow, wide) = if ty.bits() < 64 { (ty, Type::F64) } else { (Type::F64, ty) };
        all.extend([
            case(G_FPEXT, &[wide], &[narrow], cast(G_FPEXT)),
            case(G_FPTRUNC, &[narrow], &[wide], cast(G_FPTRUNC)),
        ]);
    }
    for int in [Type::I8, Type::I64] {
        all.extend([G_SITOFP, G_UITOFP].map(|opcode| case(opcode, &[ty], &[int], cast(opcode))));
        all.extend(
            [G_FPTOSI_SAT, G_FPTOUI_SAT].map(|op| case(op, &[int], &[ty], call(&stem(op).replace('_', "."), 1))),
        );
        for (opcode, sign) in [(G_FPTOSI, 's'), (G_FPTOUI, 'z')] {
            let ir = format!(
                "{} %exact = call i128 @llvm.fptosi.sat($T %a); %low = trunc i128 %exact to $R;
                 %back = {sign}ext $R %low to i128; %out = icmp ne i128 %back, %exact; %nan = fcmp uno $T %a, %a;
                 %inf = call i1 @llvm.is.fpclass($T %a, i32 516); %odd = or i1 %nan, %inf; %p = or i1 %odd, %out;",
                cast(opcode)
            );
            all.extend((ty.bits() <= 64).then(|| case(opcode, &[int], &[ty], ir)));
        }
    }
    if ty.bits() > 64 {
        return all;
    }
    all.push(same(G_FREM, 2, plain(G_FREM)));
    for opcode in [G_FMINNUM, G_FMAXNUM, G_FMINIMUM, G_FMAXIMUM, G_FMINIMUMNUM, G_FMAXIMUMNUM] {
        all.push(same(opcode, 2, call(&stem(opcode)[1..], 2)));
    }
    for opcode in [G_FSQRT, G_FCEIL, G_FFLOOR, G_FRINT, G_FNEARBYINT, G_FCANONICALIZE] {
        all.push(same(opcode, 1, call(&stem(opcode)[1..], 1)));
    }
    for opcode in [G_INTRINSIC_TRUNC, G_INTRINSIC_ROUND, G_INTRINSIC_ROUNDEVEN] {
        all.push(same(opcode, 1, call(&stem(opcode).replace("intrinsic_", ""), 1)));
    }
    // LLVM rounds a fused `half` twice on some processors.
    all.extend([G_FMA, G_FMULADD].into_iter().filter(|_| ty != Type::F16).map(|op| same(op, 3, call(&stem(op), 3))));
    all
}

fn name(ty: Type) -> String {
    let float = ty.float_format().filter(|_| ty.is_float());
    float.map_or(ty.to_string(), |format| {
        ["half", "bfloat", "float", "double", "x86_fp80", "fp128"][format as usize].into()
    })
}

/// Makes every choice with the same bits.
struct Choosing(Flags, u128);

impl Context<Word> for Choosing {
    fn choose(&mut self, width: u32) -> Bv<Word> {
        Bv(Word::new(width, self.1))
    }

    fn has_flag(&mut self, flags: Flags) -> Option<Bv<Word>> {
        self.0.intersects(flags).then(|| Bv(Word::new(1, 1)))
    }
}

impl Case {
    fn is_literal(&self, index: usize) -> bool {
        let opcode = self.operation.opcode;
        index == 0 && matches!(opcode, G_ICMP | G_FCMP) || index == 1 && matches!(opcode, G_SEXT_INREG | G_IS_FPCLASS)
    }

    fn inputs(&self) -> impl Iterator<Item = (usize, Type)> {
        self.operation.inputs.into_iter().take_while(|&ty| ty != Type::NONE).enumerate()
    }

    fn run(&self, sample: &[u128], choice: u128) -> Outcome<Word> {
        let lane = |(index, ty): (usize, Type)| Lane {
            bits: Bv(Word::new(ty.bits(), sample[index])),
            poison: Bv(Word::new(1, 0)),
        };
        let lanes: Vec<_> = self.inputs().map(lane).collect();
        evaluate(&self.operation, &lanes, &mut Choosing(self.flags, choice)).expect("it has a meaning")
    }

    /// Inputs on which the operation is defined.
    fn samples(&self) -> Vec<[u128; 3]> {
        let mut random = Random::new((self.operation.opcode, self.operation.inputs, self.flags));
        let sample = |_| {
            let mut sample = [0; 3];
            for (index, ty) in self.inputs() {
                sample[index] = match ty.float_format().filter(|_| ty.is_float()) {
                    _ if self.is_literal(index) => self.literal,
                    _ if index > 0 && self.operation.inputs[index - 1] == ty && random.one_in(8) => sample[index - 1],
                    Some(format) => random.float(format),
                    None => random.integer(ty.bits()),
                };
            }
            sample
        };
        (0..SAMPLES).map(sample).filter(|sample| self.run(sample, 0).undefined.0.bits() == 0).collect()
    }

    /// A function that reads three inputs of 128 bits, and writes two results and whether they are poison.
    fn function(&self, number: usize) -> String {
        let registers: Vec<_> = self.inputs().filter(|input| !self.is_literal(input.0)).collect();
        let mut text = format!("define void @case{number}(ptr %inputs, ptr %outputs) {{\n");
        for (&(index, ty), it) in registers.iter().zip(["a", "b", "c"]) {
            let (bits, ty) = (ty.bits(), name(ty));
            let _ = writeln!(
                text,
                "%at_{it} = getelementptr i128, ptr %inputs, i32 {index}; %bits_{it} = load i{bits}, ptr %at_{it};
                 %{it} = bitcast i{bits} %bits_{it} to {ty}; %z{it} = zext i{bits} %bits_{it} to $W;
                 %s{it} = sext i{bits} %bits_{it} to $W;"
            );
        }
        text += &self.ir;
        let [first, second] = self.operation.results;
        for (index, (ty, it)) in [(first, "r"), (second, "s"), (Type::I1, "p")].into_iter().enumerate() {
            if self.ir.contains(&format!("%{it} = ")) {
                let (bits, ty) = (ty.bits(), name(ty));
                let _ = writeln!(
                    text,
                    "%bits_{it} = bitcast {ty} %{it} to i{bits}; %to_{it} = getelementptr i128, ptr %outputs, i32 {index};
                     store i{bits} %bits_{it}, ptr %to_{it};"
                );
            }
        }
        let text = text.replace("$T", &name(registers[0].1)).replace("$R", &name(first)).replace("$W", "i256");
        text.replace(';', "\n") + "ret void\n}\n"
    }

    fn accepts(&self, sample: &[u128], found: &[u128]) -> bool {
        [0, u128::MAX].into_iter().map(|choice| self.run(sample, choice).results).any(|results| {
            let agrees = |index: usize| {
                let (ty, ours) = (self.operation.results[index], results[index].bits);
                let theirs = Bv(Word::new(ty.bits(), found[index]));
                let moves_bits = matches!(self.operation.opcode, G_FNEG | G_FABS | G_FCOPYSIGN);
                let format = ty.float_format().filter(|_| ty.is_float() && !moves_bits);
                let are_nans = |format| (ours.is_nan(format) & theirs.is_nan(format)).0.bits() == 1;
                ty == Type::NONE || ours == theirs || format.is_some_and(are_nans)
            };
            results[0].poison.0.bits() == found[2] & 1 && (found[2] & 1 == 1 || agrees(0) && agrees(1))
        })
    }
}

const DRIVER: &str = "
declare i64 @write(i32, ptr, i64)
define void @run(ptr %case, ptr %samples, i32 %count) {
  %outputs = alloca [3 x i128]
  br label %loop
loop:
  %index = phi i32 [0, %0], [%next, %loop]
  %inputs = getelementptr [3 x i128], ptr %samples, i32 %index
  store [3 x i128] zeroinitializer, ptr %outputs
  call void %case(ptr %inputs, ptr %outputs)
  call i64 @write(i32 1, ptr %outputs, i64 48)
  %next = add i32 %index, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}
";

fn compare_with_lli(cases: &[Case]) {
    let samples: Vec<_> = cases.iter().map(Case::samples).collect();
    let (mut module, mut main) = (DRIVER.to_owned(), String::new());
    for (number, (case, samples)) in cases.iter().zip(&samples).enumerate() {
        let words: Vec<String> = samples.iter().flatten().map(|&word| format!("i128 {}", word as i128)).collect();
        let _ = writeln!(module, "@samples{number} = constant [{} x i128] [{}]", words.len(), words.join(", "));
        let _ = writeln!(main, "call void @run(ptr @case{number}, ptr @samples{number}, i32 {})", samples.len());
        module += &case.function(number);
    }
    let mut lli = Command::new("lli-22").arg("-O0").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    write!(lli.stdin.take().unwrap(), "{module}define i32 @main() {{\n{main}ret i32 0\n}}").unwrap();
    let output = lli.wait_with_output().unwrap();
    assert!(output.status.success());

    let words: Vec<u128> =
        output.stdout.chunks(16).map(|bytes| u128::from_le_bytes(bytes.try_into().unwrap())).collect();
    assert_eq!(words.len(), 3 * samples.iter().map(Vec::len).sum::<usize>());
    let (mut outputs, mut faults) = (words.chunks(3), String::new());
    for (case, samples) in cases.iter().zip(&samples) {
        let runs: Vec<_> = samples.iter().zip(&mut outputs).collect();
        if let Some((sample, found)) = runs.into_iter().find(|(sample, found)| !case.accepts(*sample, found)) {
            let _ = writeln!(faults, "{:?} {:?} on {sample:x?}: lli gives {found:x?}", case.operation, case.flags);
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn integer_opcodes_agree_with_lli() {
    compare_with_lli(&[1, 7, 33, 64, 128].map(Type::int).into_iter().flat_map(integer_cases).collect::<Vec<_>>());
}

#[test]
fn float_opcodes_agree_with_lli() {
    // `lli` has this format only on a host whose `long double` it is.
    let macros = std::process::Command::new("cc").args(["-dM", "-E", "-xc", "/dev/null"]).output().unwrap().stdout;
    let x87 = String::from_utf8_lossy(&macros).contains("__LDBL_MANT_DIG__ 64").then_some(Type::F80);
    let types = [Type::F16, Type::F32, Type::F64, Type::F128].into_iter().chain(x87);
    compare_with_lli(&types.flat_map(float_cases).collect::<Vec<_>>());
}
