//! Modules that use each other, and what debuggers and profilers see of them.

use std::sync::{Arc, Mutex, mpsc};

use gisel::{Compiler, Definition, Error, ErrorKind, Loaded, OptLevel, Options, Symbols};

use crate::{Folder, assert_has};

fn try_load(modules: &[&str], symbols: &Symbols) -> Result<Loaded, Error> {
    let modules: Vec<_> = modules.iter().map(|ir| ir.as_bytes()).collect();
    // SAFETY: the constructors and destructors here only call `note`.
    unsafe { Compiler::new(Options::new().optimize_ir(true)).load_all(&modules, symbols) }
}

fn load(ir: &str, symbols: &Symbols) -> Loaded {
    try_load(&[ir], symbols).unwrap()
}

fn call(module: &Loaded, name: &str) -> i32 {
    // SAFETY: each function that the tests call has this type.
    unsafe { module.function::<extern "C" fn() -> i32>(name).unwrap()() }
}

/// `name` gives one more than `callee`, and `NAME.callee` holds the callee's address.
fn successor(name: &str, callee: &str) -> String {
    format!(
        "declare i32 @{callee}()\n@{name}.callee = constant ptr @{callee}
        define i32 @{name}() {{\n %x = call i32 @{callee}()\n %y = add i32 %x, 1\n ret i32 %y\n}}\n"
    )
}

const ZERO: &str = "define i32 @zero() {\n ret i32 0\n}\n";

fn counter(name: &str, variable: &str) -> String {
    format!(
        "@count = {variable}
        define i32 @{name}() {{\n %x = load i32, ptr @count\n %y = add i32 %x, 1\n store i32 %y, ptr @count\n ret i32 %y\n}}"
    )
}

/// A constructor that passes `number` to `note`, and a destructor that passes its negation.
fn noting(number: i32) -> String {
    let list = |name, function| {
        format!(
            "@llvm.{name} = appending global [1 x {{ i32, ptr, ptr }}] [{{ i32, ptr, ptr }} {{ i32 1, ptr {function}, ptr null }}]\n"
        )
    };
    let body =
        |name, number| format!("define internal void {name}() {{\n call void @note(i32 {number})\n ret void\n}}\n");
    [list("global_ctors", "@begin"), list("global_dtors", "@end"), body("@begin", number), body("@end", -number)]
        .concat()
        + "declare void @note(i32)\n"
}

fn constant(linkage: &str, name: &str, value: i32) -> String {
    format!("define {linkage} i32 @{name}() {{\n ret i32 {value}\n}}\n")
}

fn resolving(answers: &[(&'static str, String)]) -> Symbols {
    let (answers, mut symbols) = (answers.to_vec(), Symbols::new());
    symbols.resolve_with(move |name| {
        answers.iter().find(|answer| answer.0.as_bytes() == name).map(|answer| Definition::Ir(answer.1.clone().into()))
    });
    symbols
}

#[test]
fn the_resolver_is_asked_once_for_what_is_needed() {
    let (asked, mut symbols) = (Arc::new(Mutex::new(Vec::new())), Symbols::new());
    let log = asked.clone();
    symbols.resolve_with(move |name| {
        log.lock().unwrap().push(String::from_utf8_lossy(name).into_owned());
        // `rand` hides the C library's, refers back to its caller, and is of no use to its own module.
        let rand = successor("rand", "zero").replace("define", "define linkonce_odr")
            + "declare i32 @abs(i32)\n@b = global ptr @abs";
        (name == b"rand").then(|| Definition::Ir(rand.into()))
    });
    let first = successor("two", "rand") + ZERO + "declare void @unused()\ndeclare i32 @abs(i32)\n@a = global ptr @abs";
    let loaded = load(&first, &symbols);
    assert_eq!([call(&loaded, "two"), call(&loaded, "rand")], [2, 1]);
    asked.lock().unwrap().sort();
    assert_eq!(*asked.lock().unwrap(), ["abs", "rand"]);
}

#[test]
fn errors_name_their_module() {
    let answering = |ir: &'static str| {
        let mut symbols = Symbols::new();
        symbols.resolve_with(move |_| Some(Definition::Ir(ir.into())));
        try_load(&[&successor("one", "zero")], &symbols).unwrap_err().to_string()
    };
    assert_has(&answering(""), "the module that the resolver gave for 'zero' does not define it");
    assert_has(&answering("define"), "(in the module for 'zero')");
    let twice = try_load(&[ZERO, ZERO], &Symbols::new()).unwrap_err();
    assert_eq!((twice.kind(), &*twice.to_string()), (ErrorKind::Link, "two modules define 'zero' (in module 1)"));
}

#[test]
fn a_callee_starts_first_and_lives_as_long_as_its_callers() {
    static NOTES: Mutex<Vec<i32>> = Mutex::new(Vec::new());
    extern "C" fn note(number: i32) {
        NOTES.lock().unwrap().push(number);
    }
    let mut symbols = Symbols::new();
    symbols.define("note", note as *const _).resolve_with(move |_| Some(Definition::Ir((noting(1) + ZERO).into())));
    let callee = load(&(noting(2) + &successor("one", "zero")), &symbols);
    let caller = load(&(noting(3) + &successor("two", "one")), symbols.add(&callee));
    symbols.remove(&callee);
    drop(callee);
    assert_eq!((call(&caller, "two"), NOTES.lock().unwrap().clone()), (2, vec![1, 2, 3]));
    drop(caller);
    assert_eq!(*NOTES.lock().unwrap(), [1, 2, 3, -3, -2, -1]);
}

#[test]
fn a_module_starts_after_those_that_it_uses() {
    static NOTES: Mutex<Vec<i32>> = Mutex::new(Vec::new());
    extern "C" fn note(number: i32) {
        NOTES.lock().unwrap().push(number);
    }
    let (zero, one) = (noting(1) + ZERO, noting(2) + &successor("one", "zero"));
    let mut symbols = resolving(&[("zero", zero.clone()), ("one", one.clone())]);
    symbols.define("note", note as *const _);
    for both in [successor("a", "zero") + &successor("b", "one"), successor("a", "one") + &successor("b", "zero")] {
        let user = noting(3) + &both;
        for modules in [&[&*user][..], &[&user, &one, &zero]] {
            drop(try_load(modules, &symbols).unwrap());
            assert_eq!(std::mem::take(&mut *NOTES.lock().unwrap()), [1, 2, 3, -3, -2, -1]);
        }
    }
}

#[test]
fn an_added_module_stays_until_it_is_removed() {
    static NOTES: Mutex<Vec<i32>> = Mutex::new(Vec::new());
    extern "C" fn note(number: i32) {
        NOTES.lock().unwrap().push(number);
    }
    let mut symbols = Symbols::new();
    symbols.define("note", note as *const _);
    for ir in [noting(1) + ZERO, noting(2), ZERO.into()] {
        symbols.add(&load(&ir, &symbols));
    }
    assert_eq!(*NOTES.lock().unwrap(), [1, 2]);

    // The last module's variable is the first one's, so it does not keep the one between them.
    let shared = "@shared = weak global i32 0\n";
    let first = load(shared, &symbols);
    let between = load(&(noting(3) + shared), symbols.add(&first));
    let last = load(shared, symbols.add(&between));
    symbols.remove(&between);
    drop(between);
    assert_eq!((last.address("shared"), &NOTES.lock().unwrap()[..]), (first.address("shared"), &[1, 2, 3, -3][..]));
    drop(symbols);
    assert_eq!(NOTES.lock().unwrap().len(), 6);
}

#[test]
fn removing_a_module_brings_back_the_names_that_it_hid() {
    let mut symbols = Symbols::new();
    let [ten, twenty] = [10, 20].map(|value| load(&constant("", "base", value), &symbols));
    let next = |symbols: &Symbols| call(&load(&successor("next", "base"), symbols), "next");
    assert_eq!(next(symbols.add(&ten).add(&twenty)), 21);
    assert_eq!(next(symbols.add(&ten)), 11);
    assert_eq!(next(symbols.remove(&ten).remove(&ten)), 21);
    assert!(try_load(&[&successor("next", "base")], symbols.remove(&twenty)).is_err());

    let counting = counter("count.up", "linkonce_odr global i32 0");
    let first = load(&counting, &symbols);
    let second = load(&counting, symbols.add(&first));
    let third = load(&counting, symbols.add(&second).remove(&second));
    assert_eq!([&first, &second, &third].map(|module| call(module, "count.up")), [1, 2, 3]);
}

#[test]
fn a_name_means_the_same_throughout_a_load() {
    let mut symbols = resolving(&[("zero", constant("", "rand", 4) + &constant("", "base", 4) + ZERO)]);
    symbols.add(&load(&constant("", "base", 8), &Symbols::new()));
    for name in ["rand", "base"] {
        let (user, asker) = (successor("five", name), successor("one", "zero"));
        let (before, after) = (user.clone() + &asker, asker.clone() + &user);
        for modules in [&[&*before][..], &[&after], &[&user, &asker]] {
            assert_eq!(call(&try_load(modules, &symbols).unwrap(), "five"), 5, "{modules:?}");
        }
    }
}

#[test]
fn a_strong_definition_replaces_a_weak_one_wherever_it_comes() {
    let caller = successor("next", "base").replace("declare i32 @base()", "");
    let strong = constant("", "base", 20) + ZERO;
    let alias = constant("internal", "own", 10) + "@base = weak alias i32 (), ptr @own\n";
    for weak in [constant("weak", "base", 10), constant("linkonce", "base", 10), alias] {
        let weak = weak + &caller;
        let asking = weak.clone() + &successor("one", "zero");
        let symbols = resolving(&[("zero", strong.clone())]);
        for modules in [&[&*weak, &strong][..], &[&strong, &weak], &[&asking]] {
            let loaded = try_load(modules, &symbols).unwrap();
            assert_eq!([call(&loaded, "base"), call(&loaded, "next")], [20, 21], "{modules:?}");
        }
        assert_has(&try_load(&[&weak, &strong, &strong], &symbols).unwrap_err().to_string(), "two modules define");
    }

    // The second module gives up its variable for the first one's, whose only user is then replaced.
    let first = counter("base", "linkonce_odr global i32 7").replace("define", "define weak");
    let second = counter("second", "linkonce_odr global i32 7");
    assert_eq!(call(&try_load(&[&first, &second, &strong], &Symbols::new()).unwrap(), "second"), 8);
}

#[test]
fn the_largest_common_variable_counts() {
    let [weak, small, large] = ["weak global i8 1", "common global i16 0", "common global i64 0"]
        .map(|variable| format!("@shared = {variable}"));
    for modules in [[&*weak, &small, &large], [&large, &small, &weak], [&small, &large, &weak]] {
        let loaded = try_load(&modules, &Symbols::new()).unwrap();
        assert_eq!(loaded.symbols().map(|symbol| symbol.size).collect::<Vec<_>>(), [8]);
    }
}

#[test]
fn what_is_inline_in_cpp_exists_once() {
    let header = r#"inline int made;
        inline thread_local int value = 5 + made++;
        inline int jump(int to) { static void *places[] = {&&a, &&b}; goto *places[to]; a: return 100; b: return 200; }
        #ifdef __x86_64__
        __attribute__((target_clones("avx2", "default")))
        #endif
        inline int twice(int x) { return 2 * x; }
        extern "C" int NAME() { return twice(++value) + jump(made); }"#;
    let folder = Folder::with(&[("in.cpp", header)]);
    for level in ["-O0", "-O2"] {
        let [first, second] = ["first", "second"].map(|name| {
            folder.succeeds(&format!("clang-22 -std=c++17 {level} -DNAME={name} -S -emit-llvm in.cpp -o -"))
        });
        let together = try_load(&[&first, &second], &Symbols::new()).unwrap();
        assert_eq!([call(&together, "second"), call(&together, "first")], [212, 214]);
        let earlier = load(&first, &Symbols::new());
        let later = load(&second, Symbols::new().add(&earlier));
        assert_eq!([call(&later, "second"), call(&earlier, "first")], [212, 214]);
    }
}

#[test]
fn a_long_chain_of_callees_unloads_on_a_small_stack() {
    let (mut compiler, mut symbols) = (Compiler::new(Options::new().opt_level(OptLevel::O0)), Symbols::new());
    let mut last = load("@link0 = global ptr null", &symbols);
    for index in 0..2000 {
        let ir = format!("@link{index} = external global ptr\n@link{} = global ptr @link{index}", index + 1);
        // SAFETY: the module has no code.
        let next = unsafe { compiler.load(ir.as_bytes(), symbols.add(&last)) }.unwrap();
        symbols.remove(&std::mem::replace(&mut last, next));
    }
    std::thread::Builder::new().stack_size(64 << 10).spawn(|| drop(last)).unwrap().join().unwrap();
}

#[test]
fn weak_and_thread_local_variables_exist_once() {
    for (first, second) in [
        ("linkonce_odr global i32 10", "linkonce_odr global i32 10"),
        ("global i32 10", "weak global i32 0"),
        ("weak global i32 0", "global i32 10"),
        ("weak thread_local global i32 0", "thread_local global i32 10"),
        ("thread_local global i32 10", "external thread_local global i32"),
        ("linkonce_odr thread_local global i32 10", "linkonce_odr thread_local global i32 10"),
    ] {
        let (first, second) = (counter("first", first), counter("second", second));
        let together = try_load(&[&first, &second], &Symbols::new()).unwrap();
        assert_eq!([call(&together, "first"), call(&together, "second")], [11, 12], "{second}");
        // What is loaded already cannot be replaced.
        if first.contains("= weak") {
            continue;
        }
        let earlier = load(&first, &Symbols::new());
        let later = load(&second, Symbols::new().add(&earlier));
        assert_eq!([call(&later, "second"), call(&earlier, "first")], [11, 12], "{second}");
    }
}

#[test]
fn a_new_module_does_not_inherit_an_unloaded_ones_thread_locals() {
    let ((send, modules), (reply, counts)) = (mpsc::channel::<Loaded>(), mpsc::channel());
    let thread = std::thread::spawn(move || {
        for module in modules {
            let count = call(&module, "next");
            drop(module);
            reply.send(count).unwrap();
        }
    });
    for start in 0..20 {
        let module = load(&counter("next", &format!("thread_local global i32 {}", 10 * start)), &Symbols::new());
        send.send(module.clone()).unwrap();
        assert_eq!([counts.recv().unwrap(), call(&module, "next")], [10 * start + 1; 2]);
    }
    drop(send);
    thread.join().unwrap();
}

#[test]
fn symbols_have_sizes() {
    let ir = format!(
        "{ZERO}@all = global [5 x i16] zeroinitializer\n@part = alias i16, ptr @all\n@own = thread_local global i8 0"
    );
    let loaded = load(&ir, &Symbols::new());
    let listed: Vec<_> = loaded.symbols().map(|symbol| (symbol.name, symbol.size, symbol.is_function)).collect();
    let code_size = if cfg!(target_arch = "x86_64") { 3 } else { 8 };
    assert_eq!(listed, [(&b"all"[..], 10, false), (b"part", 2, false), (b"zero", code_size, true)]);
    assert!(loaded.symbols().all(|symbol| loaded.address(symbol.name) == Some(symbol.address)));
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_hosts_processor_is_used() {
    // Fused, the product is not rounded before the sum, which then is not zero.
    let main = "@x = global float 0x3FF0000020000000
        define i32 @main() {\n %x = load float, ptr @x
          %rest = call float @llvm.fmuladd.f32(float %x, float %x, float 0xBFF0000040000000)
          %is_fused = fcmp one float %rest, 0.0\n %status = zext i1 %is_fused to i32\n ret i32 %status\n}";
    let folder = Folder::with(&[("main.ll", main)]);
    let said = folder.succeeds("set +e; gisel run main.ll; echo $?; gisel run -mcpu=x86-64 main.ll; echo $?");
    let has_fma = std::arch::is_x86_feature_detected!("fma");
    assert_eq!(said, format!("{}\n0\n", u8::from(has_fma)));
    assert_eq!(folder.succeeds("gisel llc -mcpu=native main.ll -o -").contains("vfmadd"), has_fma);
    assert_has(&folder.fails("gisel llc -mcpu=native -mtriple=aarch64 main.ll"), "the processor is 'native'");
}

#[test]
fn gdb_sees_functions_lines_and_variables() {
    let source =
        "int depth = 4;\nint deep(int *place, int step) {\n  int sum = depth + step;\n  return *place + sum;\n}
        int main(void) { return deep(0, 3) + 1; }";
    let folder = Folder::with(&[("in.c", source)]);
    let debug = |flags: &str, commands: &str| {
        let gdb = format!("gdb -batch -nx -ex run -ex backtrace {commands} --args gisel run -O0 in.bc");
        folder.succeeds(&format!("clang-22 {flags} -c -emit-llvm in.c; {gdb}"))
    };
    let said = debug("-g", "-ex 'print sum' -ex 'print depth'");
    for part in ["deep (place=0x0, step=3) at in.c:4", "in main () at in.c:6", "$1 = 7", "$2 = 4"] {
        assert_has(&said, part);
    }
    assert_has(&debug("", ""), "in deep ()");
}

#[test]
fn perf_gets_a_map_only_when_it_is_wanted() {
    let source = "#include <stdio.h>\nstatic void hot(void) {}\nint main(void) { hot(); printf(\"%lx \", (long)hot); }";
    let folder = Folder::with(&[("in.c", source)]);
    folder.succeeds("clang-22 -c -emit-llvm in.c");
    let run = |settings: &str| {
        let map = "/tmp/perf-$!.map";
        folder.succeeds(&format!("{settings} gisel run in.bc & wait; grep -s hot {map} || true; rm -f {map}"))
    };
    for settings in ["GISEL_JIT_PERF=1", "PERF_BUILDID_DIR=."] {
        let said = run(settings);
        let words: Vec<_> = said.split_whitespace().collect();
        assert!(matches!(words[..], [address, start, _, "hot"] if address == start), "{said}");
    }
    assert!(!run("").contains("hot"));
}
