//! Every row of each target's table of intrinsics. `llc` also checks that the row's name and types are LLVM's.

use std::fmt::Write;

use fastrand::Rng;
use gisel_mir::Type;
use gisel_mir::intrinsic::{Intrinsic, Parameter};

use crate::compare::{self, ALL_EXCEPTIONS, Case};
use crate::host::has_avx512;
use crate::values::{chosen_seed, spell};

const ROWS: usize = 48;
/// How many values of a constant argument are tried, without a seed and with one.
const CONSTANTS: [usize; 2] = [4, 256];
/// Pointers point this far into the memory, and results lie below.
const POINTED_AT: usize = 128;
/// An integer that need not be constant may take another instruction when it is.
const COUNTS: [i64; 4] = [1, 15, 64, 256];

const SSE: &str = "+sse4.2,+crc32,+aes,+pclmul,+sha,+bmi,+bmi2,+rdrnd,+rdseed,+xsave,+mmx";
const AVX: &str = "+avx2,+fma,+f16c,+vaes,+vpclmulqdq";
const AVX512: &str = "+avx512vl,+avx512bw,+avx512dq,+avx512cd,+avx512vbmi,+avx512vbmi2,+avx512vnni,+avx512ifma,\
                      +avx512bitalg,+gfni";
const SYSTEM: &str = "+fxsr,+xsaveopt,+xsavec,+xsaves,+clflushopt,+clwb,+cldemote,+rtm,+serialize,+waitpkg,+rdpid,+pku,\
                      +fsgsbase,+shstk,+movdiri,+movdir64b,+mwaitx,+clzero,+rdpru,+wbnoinvd,+tsxldtrk,+uintr,+enqcmd,\
                      +invpcid,+ptwrite,+raoint";
/// The start of a name, and the feature that it needs beyond the usual ones, with the kernel's flag for that.
const RARE: [(&str, &str, &str); 12] = [
    ("sse4a", "sse4a", "sse4a"),
    ("tbm", "bmi", "bmi1"),
    ("fma4", "fma", "fma"),
    ("avx2.vpdpb", "avxvnniint8", "avx_vnni_int8"),
    ("avx2.vpdpw", "avxvnniint16", "avx_vnni_int16"),
    ("vsha512", "sha512", "sha512"),
    ("vsm3", "sm3", "sm3"),
    ("vsm4", "sm4", "sm4"),
    ("vbcstne", "avxneconvert", "avx_ne_convert"),
    ("vcvtne", "avxneconvert", "avx_ne_convert"),
    ("avx512bf16", "avx512bf16", "avx512_bf16"),
    ("avx512.vp2intersect", "avx512vp2intersect", "avx512_vp2intersect"),
];
/// The same for the 128-bit and 256-bit intrinsics of AVX-512 that also have a form under VEX.
const UNDER_VEX: [(&str, &str, &str); 2] =
    [("avx512.vpdp", "avxvnni", "avx_vnni"), ("avx512.vpmadd52", "avxifma", "avx_ifma")];
const AARCH64: &str = "+v8.6a,+fullfp16,+aes,+sha2,+sha3,+bf16,+i8mm,+sm4,+fp16fml";

fn type_of(parameter: Parameter) -> String {
    spell(parameter.ty(), parameter.spelling.starts_with('v'))
}

/// The values to give the last argument, or the one that must be constant. `None` leaves it variable.
fn constants<A: Copy>(row: &Intrinsic<A>, rng: &mut Rng) -> Vec<Option<i64>> {
    let Some(ranges) = row.parameters().find_map(Parameter::constants) else {
        let takes_count = row.parameters().last().is_some_and(|last| last.spelling == "i32");
        return [None].into_iter().chain(COUNTS.map(Some).into_iter().filter(|_| takes_count)).collect();
    };
    let mut values: Vec<i64> = ranges.flatten().collect();
    let wanted = CONSTANTS[usize::from(chosen_seed().is_some())];
    // The first and the last stay.
    while values.len() > wanted {
        values.remove(rng.usize(1..values.len() - 1));
    }
    values.into_iter().map(Some).collect()
}

fn case<A: Copy>(prefix: &str, row: &Intrinsic<A>, constant: Option<i64>, features: &str, rng: &mut Rng) -> Case {
    let parameters: Vec<Parameter> = row.parameters().collect();
    let place = parameters.iter().position(|parameter| parameter.constants().is_some());
    let place = place.or(parameters.len().checked_sub(1));
    let mut case = Case {
        title: format!("{} {} with {constant:?} and {features}", row.name, row.signature),
        attributes: format!("\"target-features\"=\"{features}\""),
        // Either operand may come first, and the first NaN is the one that is passed on.
        any_nan: row.results().next().map(Parameter::ty).filter(|_| {
            ["vfm", "vfnm", "512.add", "512.mul", ".add.s", ".mul.s"].iter().any(|name| row.name.contains(name))
        }),
        // `llc` computes the lanes that these mask off too, and negates by an instruction of its own.
        exceptions: if row.name.contains("mask") && row.name.contains(".vf") { 0 } else { ALL_EXCEPTIONS },
        ..Case::default()
    };
    let mut arguments = Vec::new();
    for (index, &parameter) in parameters.iter().enumerate() {
        let (ty, spelling) = (parameter.ty(), type_of(parameter));
        let mut choices: Vec<i64> = parameter.constants().into_iter().flatten().flatten().collect();
        // There is no prefetch of instructions for writing, so its last argument stays at data.
        if row.name == "prefetch" && index + 1 == parameters.len() {
            choices.retain(|&is_data| is_data == 1);
        }
        let other_constant = rng.choice(choices);
        arguments.push(match constant.filter(|_| Some(index) == place).or(other_constant) {
            Some(value) if ty.is_vector() => format!("{spelling} splat (i{} {value})", ty.lane_bits()),
            Some(value) => format!("{spelling} {value}"),
            None if ty == Type::PTR => {
                case.bytes = POINTED_AT + 64;
                _ = writeln!(case.body, "  %pointer{index} = getelementptr i8, ptr %memory, i64 {POINTED_AT}");
                format!("ptr %pointer{index}")
            }
            None if ty.lane_bits() == 1 => {
                let bits = case.operand(Type::I64, "i64");
                _ = writeln!(case.body, "  %all{index} = bitcast {bits} to <64 x i1>");
                let lanes: Vec<String> = (0..ty.lanes()).map(|lane| format!("i32 {lane}")).collect();
                let picked = format!("<{} x i32> <{}>", ty.lanes(), lanes.join(", "));
                _ = writeln!(
                    case.body,
                    "  %mask{index} = shufflevector <64 x i1> %all{index}, <64 x i1> poison, {picked}"
                );
                format!("{spelling} %mask{index}")
            }
            None if (row.name.contains("gather") || row.name.contains("scatter")) && index == 2 => {
                let indices = case.operand(ty, &spelling);
                _ = writeln!(case.body, "  %near = srem {indices}, splat (i{} 8)", ty.lane_bits());
                format!("{spelling} %near")
            }
            None => case.operand(ty, &spelling),
        });
    }

    let results: Vec<String> = row.results().map(type_of).collect();
    let result = match &results[..] {
        [] => "void".into(),
        [only] => only.clone(),
        several => format!("{{ {} }}", several.join(", ")),
    };
    // `llc` corrects the suffixes of an overloaded name. They only have to tell the declarations apart.
    let suffixes = row.results().chain(row.parameters()).map(|parameter| parameter.spelling.replace("ptr", "p0"));
    let name = match is_overloaded(prefix, row.name) {
        true => format!("{prefix}{}.{}", row.name, suffixes.collect::<Vec<_>>().join(".")),
        false if row.name == "avx512.vfmadd" => format!("{prefix}{}.{}", row.name, parameters[0].spelling),
        false => format!("{prefix}{}", row.name),
    };
    let types: Vec<String> = parameters.into_iter().map(type_of).collect();
    case.declaration = format!("declare {result} @{name}({})", types.join(", "));
    let call = format!("call {result} @{name}({})", arguments.join(", "));
    _ = match results.is_empty() {
        true => writeln!(case.body, "  {call}"),
        // The other bits of a stored mask's last byte are undefined.
        false if result.ends_with("x i1>") => {
            let bytes = result.replace("i1>", "i8>");
            case.bytes = 64;
            writeln!(
                case.body,
                "  %bits = {call}\n  %result = zext {result} %bits to {bytes}\n  store {bytes} %result, ptr %memory"
            )
        }
        false => writeln!(case.body, "  %result = {call}\n  store {result} %result, ptr %memory"),
    };
    let result_bytes = row.results().map(|result| result.ty().bytes().max(8) as usize).sum();
    case.bytes = case.bytes.max(result_bytes);
    // `llc` leaves the bits above a signed reduction to chance, and front ends cut them off.
    if ["neon.saddv", "neon.smaxv", "neon.sminv", "neon.saddlv"].contains(&row.name) {
        case.bytes = (case.operands[0].element().bytes() as usize) << usize::from(row.name == "neon.saddlv");
    }
    // gisel takes BMI's instruction for TBM's, which no recent processor has.
    if let Some(bits) = row.name.strip_prefix("tbm.bextri.u") {
        case.reference = Some(case.body.replace(row.name, &format!("bmi.bextr.{bits}")));
    }
    // gisel stores a vector of `bfloat` lane by lane.
    case.main_instruction = row.name.starts_with("vcvtneps2bf16").then_some("{vex} vcvtneps2bf16");
    // `llc` multiplies by the addend of these if it can fold its load.
    if row.name.starts_with("avx512.maskz.vfmadd.s") {
        case.body = case.body.replace("= load ", "= load volatile ");
    }
    // It does not extend this sign either.
    if row.name == "neon.vcvtfp2fxs" && case.operands[0] == Type::F16 {
        case.bytes = 2;
    }
    case
}

fn is_overloaded(prefix: &str, name: &str) -> bool {
    const OF_ONE_TYPE: [&str; 8] = [
        "neon.bfmlalb",
        "neon.bfmlalt",
        "neon.bfmmla",
        "sisd.fcvtxn",
        "neon.pmull64",
        "neon.sqdmulls.scalar",
        "neon.vcvtfp2hf",
        "neon.vcvthf2fp",
    ];
    let groups = ["frint", "sdiv", "udiv", "neon.", "sisd.", "crypto.eor3", "crypto.bcax"];
    if prefix == "llvm.x86." {
        return ["compress", "expand", "itofp.round"].iter().any(|end| name.ends_with(end));
    }
    groups.iter().any(|group| name.starts_with(group)) && !OF_ONE_TYPE.contains(&name)
}

/// `features` gives each list of features to try a row with.
fn check<A: Copy>(
    [target, prefix]: [&str; 2],
    table: &[Intrinsic<A>],
    features: impl Fn(&Intrinsic<A>) -> Vec<String>,
    can_run: impl Fn(&str) -> bool,
) {
    let (mut modules, mut rng) = (Vec::<[Vec<Case>; 2]>::new(), Rng::with_seed(chosen_seed().unwrap_or(0)));
    for rows in table.chunk_by(|first, second| first.name == second.name) {
        // `llc` upgrades other names to the newest signature, which has the narrowest lanes.
        let mut rows: Vec<_> = rows.iter().collect();
        rows.sort_by_key(|row| row.parameters().last().map(|last| last.ty().lane_bits()));
        for (nth, row) in rows.into_iter().enumerate() {
            // No module can declare one name with the signatures of two releases.
            let module = if is_overloaded(prefix, row.name) || row.name == "avx512.vfmadd" { 0 } else { nth };
            modules.resize_with(modules.len().max(module + 1), Default::default);
            for features in features(row) {
                let cases = constants(row, &mut rng).into_iter().map(|it| case(prefix, row, it, &features, &mut rng));
                modules[module][usize::from(can_run(row.name))].extend(cases);
            }
        }
    }
    println!("{target}: {} rows", table.len());
    for [to_read, to_run] in modules {
        if !to_run.is_empty() {
            compare::by_running(target, &to_run, ROWS, 1);
        }
        if !to_read.is_empty() {
            compare::by_instructions(target, &to_read);
        }
    }
}

fn needs_avx512(name: &str) -> bool {
    name.starts_with("avx512") || name.starts_with("vgf2") || name.ends_with(".512")
}

fn has_flag(flag: &str) -> bool {
    std::fs::read_to_string("/proc/cpuinfo").unwrap().split_whitespace().any(|word| word == flag)
}

fn rare(name: &str) -> Option<(&'static str, &'static str)> {
    RARE.iter().find(|row| name.starts_with(row.0)).map(|row| (row.1, row.2))
}

/// Whether the processor has the instruction. Those that x86-64-v3 has are taken for granted.
fn x86_has(name: &str) -> bool {
    match name {
        _ if rare(name).is_some_and(|(_, flag)| !has_flag(flag)) => false,
        _ if name.starts_with("sha") => has_flag("sha_ni"),
        _ if name.starts_with("aesni.") && name.ends_with(".256") => has_flag("vaes"),
        "pclmulqdq.256" => has_flag("vpclmulqdq"),
        _ => !needs_avx512(name) || has_avx512(),
    }
}

#[test]
fn x86_64_intrinsics_agree_with_llc() {
    // What runs without showing anything is also among these.
    const UNSEEN: [&str; 11] = [
        "rdrand",
        "rdseed",
        "rdtsc",
        "xgetbv",
        "sse.ldmxcsr",
        "sse.sfence",
        "sse2.lfence",
        "sse2.mfence",
        "sse2.pause",
        "sse2.clflush",
        "avx.vzero",
    ];
    let is_system = |name: &str| {
        let starts = "x fx cl rdp wr rdfs rdgs rdssp incssp serialize wb tpause um sse3.m flags directstore aa aor axor \
                      enq int invpcid mmx.emms mo mwait ptwrite rstor save send set stui testui";
        starts.split(' ').any(|start| name.starts_with(start))
    };
    let features = |row: &Intrinsic<_>| {
        if is_system(row.name) {
            return vec![format!("{SSE},{SYSTEM}")];
        }
        if let Some((feature, _)) = rare(row.name) {
            let base = if needs_avx512(row.name) { AVX512 } else { AVX };
            return vec![format!("{base},+{feature}")];
        }
        if needs_avx512(row.name) {
            let without_vex = row.name.starts_with("vgf2") && row.name.ends_with(".128");
            return [format!("{AVX},{AVX512}")].into_iter().chain(without_vex.then(|| "+gfni".into())).collect();
        }
        let needs_avx =
            ["avx", "fma", "vcvt"].iter().any(|start| row.name.starts_with(start)) || row.name.ends_with(".256");
        [format!("{SSE},{AVX}")].into_iter().chain((!needs_avx).then(|| SSE.into())).collect()
    };
    let can_run = |name: &str| !UNSEEN.iter().any(|start| name.starts_with(start)) && !is_system(name) && x86_has(name);
    check(["x86_64", "llvm.x86."], gisel_x86_64::tables::INTRINSICS, features, can_run);
}

#[test]
fn x86_64_intrinsics_agree_with_llc_under_vex() {
    for (start, feature, flag) in UNDER_VEX {
        let is_short = |row: &Intrinsic<_>| row.name.starts_with(start) && !row.name.ends_with(".512");
        let features = |row: &Intrinsic<_>| is_short(row).then(|| format!("+{feature}")).into_iter().collect();
        check(["x86_64", "llvm.x86."], gisel_x86_64::tables::INTRINSICS, features, |_| has_flag(flag));
    }
}

#[test]
fn aarch64_intrinsics_agree_with_llc() {
    const UNSEEN: [&str; 12] =
        ["prefetch", "break", "hlt", "clrex", "dmb", "dsb", "hint", "isb", "set.", "stxp", "stlxp", "get."];
    let can_run = |name: &str| !UNSEEN.iter().any(|start| name.starts_with(start));
    check(["aarch64", "llvm.aarch64."], gisel_aarch64::tables::INTRINSICS, |_| vec![AARCH64.into()], can_run);
}
