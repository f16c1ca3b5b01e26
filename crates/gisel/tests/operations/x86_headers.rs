//! A use of every function and macro of clang's `x86intrin.h`, but for the extensions that the manual lists as refused.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use crate::support::{llc, output_of};

/// Parts of the names of their headers.
const REFUSED: [&str; 11] =
    ["amx", "avx10", "fp16", "xop", "lwp", "keylocker", "usermsr", "cmpccxadd", "movrs", "sm4evex", "prfchi"];
const EXTENSIONS: &str = "-march=diamondrapids -mno-apxf -mavx512vp2intersect -msse4a -mfma4 -mtbm -mmwaitx -mclzero -mrdpru \
                          -mraoint -mrtm -mhreset";

/// It converts to a value of any type. As an integer it is the constant `N`, which a macro may need.
const PRELUDE: &str = "#include <x86intrin.h>
extern char memory[];
template <int N> struct Any {
  template <class T> constexpr operator T() const {
    if constexpr (__is_integral(T) || __is_enum(T)) return T(N); else return *(volatile T *)memory;
  }
};
template <class F> void keep(F use) {
  if constexpr (__is_void(decltype(use()))) use(); else *(volatile decltype(use()) *)memory = use();
}
";

fn clang() -> Command {
    let mut command = Command::new("clang++-22");
    command.args(["--target=x86_64-linux-gnu", "-std=c++17", "-w"]).args(EXTENSIONS.split_whitespace());
    command
}

/// The preprocessed text of each header that has intrinsics.
fn headers(text: &str) -> impl Iterator<Item = &str> {
    let is_wanted = |name: &&str| name.ends_with("intrin.h") && !REFUSED.iter().any(|part| name.contains(part));
    text.split("\n# ").filter(move |part| part.split('"').nth(1).is_some_and(|name| is_wanted(&name)))
}

fn function_name(definition: &str) -> Option<&str> {
    let (head, _) = definition.split_once('{')?;
    let mut depth = 0;
    let parameters = head.rfind(|letter| {
        depth += i32::from(letter == ')') - i32::from(letter == '(');
        letter == '(' && depth == 0
    })?;
    head[..parameters].trim_end().rsplit([' ', '\n', '*']).next()
}

/// A macro's name, and how many parameters it has.
fn macro_of(line: &str) -> Option<(&str, usize)> {
    let (name, rest) = line.strip_prefix("#define ")?.split_once('(')?;
    let is_intrinsic = name.starts_with('_') && name.contains(char::is_lowercase) && !name.contains(' ');
    let parameters = rest.split_once(')')?.0.split(',').filter(|parameter| !parameter.is_empty());
    is_intrinsic.then(|| (name, parameters.count()))
}

/// The last argument is `last`, and the others are 1. The last `literals` of them are plain numbers.
fn use_of_macro((name, count): (&str, usize), (last, literals): (u8, usize)) -> String {
    let argument = |nth: usize| {
        let value = if nth == count { last } else { 1 };
        if nth + literals > count { value.to_string() } else { format!("Any<{value}>()") }
    };
    let arguments: Vec<_> = (1..=count).map(argument).collect();
    format!("void use{name}() {{ keep([] {{ return {name}({}); }}); }}\n", arguments.join(", "))
}

#[test]
fn every_function_of_the_x86_headers_compiles() {
    let folder = tempfile::tempdir().unwrap();
    let [source, bitcode] = ["all.cpp", "all.bc"].map(|name| folder.path().join(name));
    fs::write(&source, PRELUDE).unwrap();
    let text = output_of(clang().args(["-E", "-dD"]).arg(&source)).unwrap();
    let wanted: String = headers(&text).flat_map(|part| part.lines().skip(1)).flat_map(|line| [line, "\n"]).collect();
    let functions: BTreeSet<&str> = wanted.split("\nstatic __inline").skip(1).filter_map(function_name).collect();
    let mut macros: Vec<_> = wanted.lines().filter_map(macro_of).collect::<BTreeSet<_>>().into_iter().collect();
    let undefined: Vec<&str> = text.lines().filter_map(|line| line.strip_prefix("#undef ")).collect();
    macros.retain(|(name, _)| !undefined.contains(name));
    assert!(functions.len() > 3800 && macros.len() > 1200, "{} and {}", functions.len(), macros.len());

    // Taking the address of an inline function makes clang emit it.
    let mut uses: String = functions.iter().map(|name| format!("void *keep{name} = (void *){name};\n")).collect();
    // Which constants a macro takes is found by trying: a lane or a scale, and then a rounding.
    for last in [(1, 0), (8, 0), (0, 0), (1, 1), (1, 2), (8, 3)] {
        fs::write(&source, macros.iter().fold(PRELUDE.to_owned(), |text, &it| text + &use_of_macro(it, last))).unwrap();
        let errors = clang().args(["-fsyntax-only", "-ferror-limit=0"]).arg(&source).output().unwrap().stderr;
        let errors = String::from_utf8(errors).unwrap();
        // clang does not check every rounding.
        let is_taken = |&mut (name, _): &mut (&str, usize)| {
            !(errors.contains(&format!("return {name}(")) || name.contains("msub_round") && last.0 == 1)
        };
        uses.extend(macros.extract_if(.., is_taken).map(|it| use_of_macro(it, last)));
    }
    assert!(macros.is_empty(), "{macros:?}");

    fs::write(&source, format!("{PRELUDE}{uses}")).unwrap();
    output_of(clang().args(["-O1", "-c", "-emit-llvm"]).arg(&source).arg("-o").arg(&bitcode)).unwrap();
    for level in ["-O0", "-O2"] {
        output_of(llc("x86_64", level).args(["-filetype=null"]).arg(&bitcode)).unwrap();
    }
}
