//! Random signatures, called both ways between gisel's code and clang's.

#[expect(dead_code, reason = "each test binary uses a part")]
mod support;

use std::fmt::Write;
use std::fs;
use std::process::Command;

use fastrand::Rng;
use support::{link_and_run, llc, output_of};

const SIGNATURES: usize = 1000;

const SCALARS: [&str; 14] = [
    "_Bool",
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "unsigned",
    "long",
    "__int128",
    "float",
    "double",
    "long double",
    "float",
    "double",
];
/// Each with its element and its number of lanes.
const VECTORS: [(&str, usize); 9] = [
    ("int", 4),
    ("float", 4),
    ("double", 2),
    ("signed char", 16),
    ("short", 4),
    ("float", 2),
    ("long", 1),
    ("int", 3),
    ("signed char", 4),
];

/// A C type, with the path and the type of each number in it.
#[derive(Clone)]
struct Shape {
    name: String,
    leaves: Vec<(String, &'static str)>,
}

#[derive(Default)]
struct Program {
    declarations: String,
    callees: String,
    callers: String,
}

impl Program {
    fn shapes(&mut self, rng: &mut Rng) -> Vec<Shape> {
        let mut shapes: Vec<Shape> =
            SCALARS.map(|ty| Shape { name: ty.into(), leaves: vec![(String::new(), ty)] }).into();
        for (index, (ty, lanes)) in VECTORS.into_iter().enumerate() {
            _ = writeln!(self.declarations, "typedef {ty} vector{index} __attribute__((ext_vector_type({lanes})));");
            shapes.push(Shape {
                name: format!("vector{index}"),
                leaves: (0..lanes).map(|lane| (format!("[{lane}]"), ty)).collect(),
            });
        }
        while shapes.len() < 90 {
            let (name, mut fields, mut leaves) = (format!("struct s{}", shapes.len()), String::new(), Vec::new());
            // Fields of one type make the homogeneous aggregates that AArch64 passes in registers.
            let (first, is_uniform) = (rng.usize(..shapes.len()), rng.bool());
            for field in 0..rng.usize(1..=5) {
                let shape = &shapes[if is_uniform { first } else { rng.usize(..SCALARS.len() + VECTORS.len()) }];
                fields += &format!("{} f{field}; ", shape.name);
                leaves.extend(shape.leaves.iter().map(|(path, ty)| (format!(".f{field}{path}"), *ty)));
            }
            if leaves.len() <= 10 {
                _ = writeln!(self.declarations, "{name} {{ {fields}}};");
                shapes.push(Shape { name, leaves });
            }
        }
        shapes
    }

    fn add_signature(&mut self, number: usize, shapes: &[Shape], rng: &mut Rng) {
        let pick =
            |rng: &mut Rng| &shapes[if rng.bool() { rng.usize(..SCALARS.len()) } else { rng.usize(..shapes.len()) }];
        let (result, count) = (pick(rng), rng.usize(1..=12));
        let named = if rng.u8(..4) == 0 { rng.usize(1..=count) } else { usize::MAX };
        let (mut parameters, mut setting, mut checking) = (Vec::new(), String::new(), String::new());
        for index in 0..count {
            let is_promoted = |shape: &Shape| SCALARS[..5].contains(&&*shape.name) || shape.name == "float";
            let shape =
                std::iter::repeat_with(|| pick(rng)).find(|shape| index + 1 < named || !is_promoted(shape)).unwrap();
            let (ty, [set, check]) = (&shape.name, fill(shape, &format!("a{index}"), number, rng));
            if index < named {
                parameters.push(format!("{ty} a{index}"));
            } else {
                checking += &format!("{ty} a{index} = va_arg(list, {ty});\n");
            }
            (setting, checking) = (setting + &format!("{ty} a{index};\n{set}"), checking + &check);
        }
        let mut start = String::new();
        if named != usize::MAX {
            parameters.push("...".into());
            start = format!("va_list list; va_start(list, a{});\n", named - 1);
        }
        let (ty, [set, check]) = (&result.name, fill(result, "result", number, rng));
        let (head, arguments) =
            (format!("{ty} f{number}({})", parameters.join(", ")), (0..count).map(|index| format!("a{index}")));
        _ = writeln!(self.callees, "{head} {{\n{start}{checking}{ty} result;\n{set}return result;\n}}");
        let call = format!("f{number}({})", arguments.collect::<Vec<_>>().join(", "));
        _ = writeln!(
            self.callers,
            "{head};\nstatic void call{number}(void) {{\n{setting}{ty} result = {call};\n{check}}}"
        );
    }
}

/// The statements that give a variable random contents, and those that check them.
fn fill(shape: &Shape, variable: &str, number: usize, rng: &mut Rng) -> [String; 2] {
    let (mut set, mut differences) = (String::new(), Vec::new());
    for (path, ty) in &shape.leaves {
        let value = format!(
            "({ty})({}{}L)",
            if *ty == "__int128" { "(__int128)0x123456789abcdef * " } else { "" },
            rng.i64(-1 << 62..1 << 62)
        );
        set += &format!("{variable}{path} = {value};\n");
        differences.push(format!("({variable}{path} != {value})"));
    }
    [set, format!("if ({}) fail({number}, \"{variable}\");\n", differences.join(" | "))]
}

fn values_pass_intact(target: &str) {
    let (mut rng, mut program) = (Rng::with_seed(1), Program::default());
    let shapes = program.shapes(&mut rng);
    (0..SIGNATURES).for_each(|number| program.add_signature(number, &shapes, &mut rng));
    let calls: String = (0..SIGNATURES).map(|number| format!("call{number}();\n")).collect();
    program.callers += &format!(
        "int printf(const char *, ...);\nvoid fail(int number, const char *what) {{ printf(\"f%d: %s\\n\", number, what); }}\n\
         int main(void) {{\n{calls}printf(\"done\\n\");\n}}"
    );

    let folder = tempfile::tempdir().unwrap();
    let path = |side: &str, extension: &str| folder.path().join(side).with_extension(extension);
    for (side, text) in [("callers", &program.callers), ("callees", &program.callees)] {
        let prelude = "#include <stdarg.h>\nvoid fail(int, const char *);\n";
        fs::write(path(side, "c"), [prelude, &program.declarations, text].concat()).unwrap();
        let clang = || {
            let mut clang = Command::new("clang-22");
            clang.args([&format!("--target={target}-linux-gnu"), "-w", "-fPIE", "-c"]);
            clang
        };
        output_of(clang().arg("-emit-llvm").arg(path(side, "c")).arg("-o").arg(path(side, "bc"))).unwrap();
        output_of(
            clang()
                .args(["-fno-global-isel", "-mllvm", "-fast-isel=0"])
                .arg(path(side, "bc"))
                .arg("-o")
                .arg(path(side, "o")),
        )
        .unwrap();
    }
    for (ours, theirs) in [("callers", "callees"), ("callees", "callers")] {
        for level in ["-O0", "-O2"] {
            let (object, other) = (path("ours", "o"), path(theirs, "o"));
            output_of(
                llc(target, level)
                    .args(["-filetype=obj", "-relocation-model=pic"])
                    .arg(path(ours, "bc"))
                    .arg("-o")
                    .arg(&object),
            )
            .unwrap();
            let printed = link_and_run(target, "gcc", &[object.as_ref(), other.as_ref()], folder.path());
            assert_eq!(printed.as_deref(), Ok("done\n"), "with gisel's {ours} at {level}");
        }
    }
}

#[test]
fn x86_64() {
    values_pass_intact("x86_64");
}

#[test]
fn aarch64() {
    values_pass_intact("aarch64");
}
