//! Calls that need a certain way of linking to go wrong, and those that are refused.

mod support;

use std::fs;
use std::path::Path;
use std::process::Command;

use support::{TARGETS, link_and_run, llc, output_of};

/// The assembly text of `module`, or the error.
fn compile(target: &str, module: &str) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("module.ll");
    fs::write(&source, module).unwrap();
    output_of(llc(target, "-O2").arg(source).args(["-o", "-"]))
}

/// Compiles `module` as if for a library, and links it with `flag`.
fn link(target: &str, module: &str, flag: &str, folder: &Path) -> Result<String, String> {
    let [source, object] = ["module.ll", "module.o"].map(|name| folder.join(name));
    fs::write(&source, module).unwrap();
    output_of(llc(target, "-O2").args(["-filetype=obj", "-relocation-model=pic"]).arg(source).arg("-o").arg(&object))?;
    if flag != "-shared" {
        return link_and_run(target, "gcc", &[object.as_ref(), flag.as_ref()], folder);
    }
    let library = folder.join("library.so");
    output_of(Command::new(format!("{target}-linux-gnu-gcc")).arg(flag).arg(object).arg("-o").arg(&library))?;
    link_and_run(target, "gcc", &[library.as_ref()], folder)
}

#[test]
fn thread_local_of_a_library_is_found_after_the_prologue() {
    let module = "
        @enabled = thread_local global i32 0
        declare i32 @getpid()
        define i32 @main() {
          %enabled = load i32, ptr @enabled
          %skips = icmp eq i32 %enabled, 0
          br i1 %skips, label %early, label %late
        early:
          ret i32 0
        late:
          %id = call i32 @getpid()
          %status = or i32 %id, 1
          ret i32 %status
        }";
    for target in TARGETS {
        link(target, module, "-shared", tempfile::tempdir().unwrap().path()).unwrap();
    }
}

#[test]
fn call_of_a_missing_weak_function_returns_on_aarch64() {
    let module = "
        declare extern_weak void @hook()
        declare void @_exit(i32)
        define void @run_hook() noinline {
          tail call void @hook()
          ret void
        }
        define void @next() {
          call void @_exit(i32 1)
          unreachable
        }
        define i32 @main() {
          call void @run_hook()
          ret i32 0
        }";
    link("aarch64", module, "-static", tempfile::tempdir().unwrap().path()).unwrap();
}

#[test]
fn conventions_are_refused_by_name() {
    for convention in ["swifttailcc", "swiftcc", "x86_regcallcc", "cc200"] {
        let error = compile("x86_64", &format!("define {convention} void @f() {{ ret void }}")).unwrap_err();
        assert!(error.contains("unsupported") && error.contains(convention), "{error}");
    }
}

#[test]
fn calls_that_a_convention_cannot_make_are_refused() {
    let large = "[12 x i64] zeroinitializer";
    for (module, reason) in [
        (format!("define void @f(ptr %g) {{ call ghccc void %g({large}) ret void }}"), "on the stack"),
        (r#"define void @f(ptr %g) "frame-pointer"="all" { call ghccc void %g() ret void }"#.into(), "needs rbp"),
        ("define preserve_nonecc void @f(...) { ret void }".into(), "variable arguments"),
    ] {
        let error = compile("x86_64", &module).unwrap_err();
        assert!(error.contains("unsupported") && error.contains(reason), "{error}");
    }
}

/// A callee that stores its arguments and passes them to a twin with a tail call, and a caller that checks them all.
fn both_sides(target: &str, convention: &str, types: &[&str]) -> [String; 2] {
    let list = |name: &str| {
        types.iter().enumerate().map(|(index, ty)| format!("{ty} %{name}{index}")).collect::<Vec<_>>().join(", ")
    };
    let each = |line: &dyn Fn(usize, &str, String) -> String| -> String {
        let place = |index: usize, global| format!("getelementptr (i8, ptr {global}, i64 {})", 32 * index);
        let line = |(index, ty): (usize, &&str)| line(index, ty, place(index, "GLOBAL"));
        types.iter().enumerate().map(line).collect()
    };
    let stores = |name: &str, global: &str| {
        each(&|index, ty, place| format!("store {ty} %{name}{index}, ptr {}\n", place.replace("GLOBAL", global)))
    };
    let loads = each(&|index, ty, place| format!("%a{index} = load {ty}, ptr {}\n", place.replace("GLOBAL", "@given")));
    let (arguments, bytes) = (list("a"), 32 * types.len());
    let storage = |name| format!("@{name} = global [{bytes} x i8] zeroinitializer, align 32");
    let given: String = (0..bytes).map(|index| format!("\\{:02X}", 0x81 + index * 7 % 61)).collect();
    // In such a function, llc neither saves the link register nor makes tail calls.
    let must_be_leaf = (target, convention) == ("aarch64", "ghccc");
    let (entry, call) = if must_be_leaf { ("twin", "") } else { ("callee", "call i32 @getpid()") };
    let callee = format!(
        "{}
         define {convention} i64 @twin({arguments}) noinline {{ {} {call} ret i64 7 }}
         define {convention} i64 @callee({arguments}) {{ %r = tail call {convention} i64 @twin({arguments}) ret i64 %r }}
         declare i32 @getpid()",
        storage("received"),
        stores("a", "@received"),
    );
    let caller = format!(
        "@given = global [{bytes} x i8] c\"{given}\", align 32
         @received = external global i8
         {}
         declare {convention} i64 @{entry}({arguments})
         declare i32 @memcmp(ptr, ptr, i64)
         define i32 @main() {{
           {loads}
           %first = call {convention} i64 @{entry}({arguments})
           %second = call {convention} i64 @{entry}({arguments})
           {}
           %order = call i32 @memcmp(ptr @received, ptr @expected, i64 {bytes})
           %sum = add i64 %first, %second
           %differs = icmp ne i32 %order, 0
           %is_lost = icmp ne i64 %sum, 14
           %fails = or i1 %differs, %is_lost
           %status = zext i1 %fails to i32
           ret i32 %status
         }}",
        storage("expected"),
        stores("a", "@expected"),
    );
    [callee, caller]
}

#[test]
fn other_conventions_agree_with_llc() {
    let mixed = ["i8", "double", "i64", "<4 x i32>", "i16", "float", "i32", "ptr"];
    let many = [&mixed[..], &["i64"; 22], &["double"; 7], &["i8"]].concat();
    let wide = ["fp128", "i32", "i128", "<8 x float>", "x86_fp80", "half", "<2 x i32>"];
    let both = |convention| TARGETS.map(|target| [(target, convention, &mixed[..]), (target, convention, &many[..])]);
    let only_x86 =
        [("win64cc", &mixed[..]), ("win64cc", &many), ("win64cc", &wide), ("ghccc", &mixed), ("ghccc", &["i64"; 10])];
    let cases = ["tailcc", "preserve_nonecc"].into_iter().flat_map(both).flatten();
    let cases = cases.chain([
        ("aarch64", "ghccc", &mixed[..]),
        ("x86_64", "x86_stdcallcc", &many),
        ("x86_64", "x86_fastcallcc", &many),
    ]);
    let cases = cases.chain([("x86_64", "x86_thiscallcc", &many[..])]);
    let folder = tempfile::tempdir().unwrap();
    for (target, convention, types) in cases.chain(only_x86.map(|(convention, types)| ("x86_64", convention, types))) {
        let object = |side: usize, level: Option<&str>| {
            let [source, object] = ["ll", "o"].map(|end| folder.path().join(format!("{side}{level:?}.{end}")));
            fs::write(&source, &both_sides(target, convention, types)[side]).unwrap();
            let mut command = level.map_or_else(|| Command::new("llc-22"), |level| llc(target, level));
            command.args([&format!("-mtriple={target}-linux-gnu"), "-relocation-model=pic", "-filetype=obj"]);
            output_of(command.arg(source).arg("-o").arg(&object)).unwrap();
            object
        };
        let theirs = [object(0, None), object(1, None)];
        for (level, side) in [("-O0", 0), ("-O0", 1), ("-O2", 0), ("-O2", 1)] {
            let own = object(side, Some(level));
            let outcome = link_and_run(target, "gcc", &[own.as_ref(), theirs[1 - side].as_ref()], folder.path());
            assert!(outcome.is_ok(), "{target} {convention} {level} side {side} of {types:?}: {outcome:?}");
        }
    }
}

#[test]
fn required_tail_call_passes_on_only_what_came_in_preserved_registers() {
    let forwarding = |argument| {
        let module = format!(
            "define preserve_mostcc void @f(ptr %callee, i32 zeroext %x) {{
               musttail call preserve_mostcc void %callee(ptr %callee, i32 zeroext {argument})
               ret void
             }}"
        );
        compile("x86_64", &module)
    };
    assert!(forwarding("%x").unwrap().contains("jmp"));
    assert!(forwarding("1").unwrap_err().contains("preserve_mostcc preserves"));
}

#[test]
fn vectors_are_in_zmm_where_llc_passes_them_there() {
    let processors = [
        r#""target-cpu"="x86-64-v3""#,
        r#""target-cpu"="x86-64-v4""#,
        r#""target-cpu"="x86-64-v4" "min-legal-vector-width"="256""#,
        r#""target-cpu"="x86-64-v4" "min-legal-vector-width"="512""#,
        r#""target-cpu"="x86-64-v4" "min-legal-vector-width"="0" "prefer-vector-width"="512""#,
        r#""target-cpu"="x86-64-v4" "min-legal-vector-width"="0" "tune-cpu"="generic""#,
        r#""target-cpu"="znver4" "min-legal-vector-width"="0""#,
        r#""target-cpu"="znver4" "min-legal-vector-width"="0" "prefer-vector-width"="256""#,
        r#""target-features"="+avx512f" "min-legal-vector-width"="0" "prefer-vector-width"="256""#,
    ];
    let types = ["<8 x float>", "<16 x float>", "<12 x i32>", "<16 x i24>", "<32 x half>", "<32 x i1>", "<64 x i1>"];
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("module.ll");
    for attributes in processors {
        let mut functions = Vec::new();
        for ty in types {
            let body = format!("{attributes} {{ store {ty} %value, ptr %to\n ret void }}\n");
            functions.push(format!("define void @f{}({ty} %value, ptr %to) {body}", functions.len()));
            functions.push(format!("define void @f{}({ty} %value, ptr %to, ...) {body}", functions.len()));
            let body = format!("{attributes} {{ ret {ty} zeroinitializer }}\n");
            functions.push(format!("define {ty} @f{}() {body}", functions.len()));
        }
        fs::write(&source, functions.concat()).unwrap();
        let mut reference = Command::new("llc-22");
        reference.args(["-mtriple=x86_64-linux-gnu", "-stop-after=finalize-isel", "-o", "-"]);
        let selected = output_of(reference.arg(&source)).unwrap();
        let bodies: Vec<_> = selected.split("\nname:").skip(1).collect();
        assert_eq!(bodies.len(), functions.len());
        for (function, body) in functions.iter().zip(bodies) {
            let assembly = compile("x86_64", function).unwrap();
            assert!(!body.contains("$zmm") || assembly.contains("%zmm0") || assembly.contains("vxorps"), "{function}");
            let may_use_zmm = body.contains("vr512") || function.contains("...") || function.contains("x i1>");
            assert!(may_use_zmm || !assembly.contains("%zmm"), "{function}");
        }
    }
}
