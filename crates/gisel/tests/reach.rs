//! Branches and frame offsets that outgrow their instructions.

mod support;

use std::fs;

use support::{TARGETS, link_and_run, llc, output_of};

/// Gives the size of the smallest object.
fn runs_everywhere(module: &str) -> u64 {
    let folder = tempfile::tempdir().unwrap();
    let [source, object] = ["far.ll", "far.o"].map(|name| folder.path().join(name));
    fs::write(&source, module).unwrap();
    let builds = TARGETS.into_iter().flat_map(|target| ["-O0", "-O2"].map(|level| (target, level)));
    let size_of = |(target, level)| {
        output_of(
            llc(target, level).args(["-filetype=obj", "-relocation-model=pic"]).arg(&source).arg("-o").arg(&object),
        )
        .unwrap();
        link_and_run(target, "gcc", &[object.as_ref()], folder.path()).unwrap();
        fs::metadata(&object).unwrap().len()
    };
    builds.map(size_of).min().unwrap()
}

#[test]
fn branches_cross_two_mebibytes_of_code() {
    const STORES: u64 = 165_000;
    let value = |index: u64| (index + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15) as i64;
    let stores: String =
        (0..STORES).map(|index| format!("  store volatile i64 {}, ptr %cell\n", value(index))).collect();
    // Of six trips, each kind of branch skips the long block on one.
    let module = format!(
        "define i32 @far(ptr %cell) noinline {{
         entry:
           br label %head
         head:
           %trip = phi i32 [0, %entry], [%next, %latch]
           %runs = phi i32 [0, %entry], [%counted, %latch]
           %first = icmp eq i32 %trip, 0
           br i1 %first, label %latch, label %bit
         bit:
           %four = and i32 %trip, 4
           %late = icmp ne i32 %four, 0
           br i1 %late, label %latch, label %compare
         compare:
           %second = icmp ult i32 %trip, 2
           br i1 %second, label %latch, label %long
         long:
         {stores}
           %more = add i32 %runs, 1
           br label %latch
         latch:
           %counted = phi i32 [%runs, %head], [%runs, %bit], [%runs, %compare], [%more, %long]
           %next = add i32 %trip, 1
           %again = icmp ult i32 %next, 5
           br i1 %again, label %head, label %exit
         exit:
           ret i32 %counted
         }}
         define i32 @main() {{
           %cell = alloca i64
           %runs = call i32 @far(ptr %cell)
           %last = load i64, ptr %cell
           %wrong = icmp ne i64 %last, {}
           %extra = sub i32 %runs, 2
           %status = select i1 %wrong, i32 1, i32 %extra
           ret i32 %status
         }}",
        value(STORES - 1)
    );
    assert!(runs_everywhere(&module) > 2 << 20);
}
