//! The versions of DWARF, and the flags that add, split and compress debug sections.

use crate::assert_in_order;
use crate::folder::{Folder, assert_has};
use crate::support::TARGETS;

const SOURCE: &str = include_str!("../debugged/sections.cpp");

/// Compiles and checks the program, and gives what `inspect` prints and then what gdb does.
fn build_and_debug(flags: &str, inspect: &str) -> String {
    let folder = Folder::with(&[("a.cpp", SOURCE)]);
    assert_eq!(folder.succeeds(&format!("gisel cc -O2 -g {flags} -c a.cpp 2>&1")), "");
    let report =
        folder.succeeds("shopt -s nullglob; for file in a.o *.dwo; do llvm-dwarfdump-22 --verify $file 2>&1; done");
    assert!(!report.contains("warning") || flags.contains("-save-temps"), "{report}");
    let printed = folder.succeeds(&format!(
        "{inspect}; gcc a.o -o a
         gdb -nx -batch -ex 'break consume' -ex run -ex backtrace -ex up -ex 'info locals' -ex 'print own' \
             -ex 'print LIMIT' -ex 'print outer::Pair::count' a 2>&1"
    ));
    assert_in_order(&printed, &["consume (value=", "86", "twice", "a.cpp:24", "work", "doubled = 86", "= 5", "= 1"]);
    printed
}

#[test]
fn each_version_is_written_as_asked() {
    for version in 2..=5 {
        let printed = build_and_debug(&format!("-gdwarf-{version}"), "llvm-dwarfdump-22 -debug-info -debug-line a.o");
        assert_in_order(&printed, &[&format!("version = 0x000{version}"), &format!("version: {version}")]);
    }
}

#[test]
fn an_assembler_makes_the_same_of_text() {
    for flags in ["-gdwarf-4 -save-temps", "-gdwarf-5 -save-temps -gsplit-dwarf -gdwarf-aranges -fforce-dwarf-frame"] {
        assert_has(&build_and_debug(flags, "true"), "depth@entry=42");
    }
}

#[test]
fn split_units_leave_a_skeleton() {
    for version in ["-gdwarf-4", "-gdwarf-5"] {
        let inspect = "llvm-dwarfdump-22 a.o | grep -c DW_TAG_ | sed 's/$/ entry/'; llvm-dwp-22 a.dwo -o packed";
        let printed = build_and_debug(&format!("{version} -gsplit-dwarf -fdebug-macro"), inspect);
        assert!(printed.starts_with("1 entry"), "{printed}");
        assert_in_order(&printed, &["depth@entry=42", "$2 = 42"]);
    }
    assert_has(&build_and_debug("-gsplit-dwarf=single", "test ! -e a.dwo; readelf -SW a.o"), ".debug_info.dwo");
}

#[test]
fn units_of_a_linked_module_describe_a_class_once() {
    let folder = Folder::with(&[
        ("box.h", "struct Box { typedef long Side; Side side; Side area(); Side twice(); };"),
        ("a.cpp", "Box::Side Box::area() { return side * side; }"),
        ("b.cpp", "Box::Side Box::twice() { return 2 * area(); } int main() { return Box{6}.twice(); }"),
    ]);
    for (version, kind, assembler) in [(2, "obj", ""), (4, "obj", ""), (5, "obj", ""), (5, "asm", "-x assembler")] {
        let printed = folder.succeeds(&format!(
            "clang-22 -gdwarf-{version} -include box.h -c -emit-llvm a.cpp b.cpp; llvm-link-22 a.bc b.bc -o all.bc
             gisel llc -O0 -filetype={kind} -relocation-model=pic all.bc -o all.o; gcc {assembler} all.o -o all
             test {kind} = asm || llvm-dwarfdump-22 -quiet -verify all
             llvm-dwarfdump-22 all | grep -c DW_TAG_structure_type
             gdb -nx -batch -ex 'break Box::twice' -ex run -ex 'print *this' -ex 'print area()' all 2>&1
             lldb-22 --batch --no-lldbinit -o 'b twice' -o run -o 'frame variable *this' all"
        ));
        assert!(printed.starts_with("1\n"), "{printed}");
        assert_in_order(&printed, &["Box::twice (this=", "{side = 6}", "$2 = 36", "(Box) *this", "side = 6"]);
    }
}

#[test]
fn linked_modules_are_split_into_one_unit() {
    let other = "int total = 9; __attribute__((noinline)) int add(int step) { return total += step; }";
    let folder = Folder::with(&[("a.c", "int add(int); int main(int n) { return add(n + 3) - 13; }"), ("b.c", other)]);
    for version in [4, 5] {
        let printed = folder.succeeds(&format!(
            "clang-22 -O2 -gdwarf-{version} -w -c -emit-llvm a.c b.c; llvm-link-22 a.bc b.bc -o all.bc
             gisel llc -O2 -filetype=obj -relocation-model=pic -split-dwarf-file=all.dwo -split-dwarf-output=all.dwo all.bc
             llvm-dwarfdump-22 -quiet -verify all.o all.dwo; llvm-dwarfdump-22 all.o | grep -c DW_TAG_; gcc all.o -o all
             gdb -nx -batch -ex 'break add' -ex run -ex backtrace -ex 'print total' all 2>&1"
        ));
        assert!(printed.starts_with("1\n"), "{printed}");
        assert_in_order(&printed, &["add (step=", "4) at ", "b.c:1", "main", "a.c:1", "$1 = 9"]);
    }
}

#[test]
fn sections_are_compressed() {
    for (method, name) in [("zlib", "ZLIB"), ("zstd", "ZSTD")] {
        assert_has(&build_and_debug(&format!("-gz={method} -fdebug-macro"), "readelf -tW a.o"), name);
    }
}

#[test]
fn macros_expand() {
    for version in ["-gdwarf-4", "-gdwarf-5"] {
        assert_has(&build_and_debug(&format!("{version} -fdebug-macro"), "true"), "$2 = 42");
    }
}

#[test]
fn name_tables_lead_to_entries() {
    let names = ["\"outer::(anonymous namespace)::hidden\"", "\"work\"", "\"outer::Pair\""];
    assert_in_order(
        &build_and_debug("-gdwarf-4 -gpubnames", "llvm-dwarfdump-22 -debug-pubnames -debug-pubtypes a.o"),
        &names,
    );
    let printed = build_and_debug("-ggnu-pubnames", "llvm-dwarfdump-22 -debug-gnu-pubnames -debug-gnu-pubtypes a.o");
    assert_in_order(&printed, &["STATIC   VARIABLE", "EXTERNAL FUNCTION \"work\"", "TYPE     \"outer::Pair\""]);
    let printed = build_and_debug("-gdwarf-5 -gpubnames", "readelf -SW a.o; llvm-dwarfdump-22 --find=twice a.o");
    assert_in_order(&printed, &[".debug_names", "DW_TAG_inlined_subroutine"]);
}

#[test]
fn addresses_and_frames_have_tables() {
    let inspect = "llvm-dwarfdump-22 -debug-aranges a.o; objcopy -R .eh_frame a.o; llvm-dwarfdump-22 -debug-frame a.o";
    let printed = build_and_debug("-gdwarf-aranges -fforce-dwarf-frame", inspect);
    assert_in_order(
        &printed,
        &["Address Range Header", "[0x0000000000000000, ", ".debug_frame contents", "FDE", "in main"],
    );
}

#[test]
fn debug_information_changes_no_optimised_code() {
    let folder = Folder::with(&[("a.cpp", SOURCE), ("b.c", &crate::generate::program(7).source)]);
    for (target, source) in TARGETS.into_iter().flat_map(|target| ["a.cpp", "b.c"].map(|source| (target, source))) {
        for (front_end, back_end) in [("-O2", ""), ("-O0", ""), ("-Og -Xclang -disable-llvm-passes", "--optimize-ir")] {
            folder.succeeds(&format!(
                "clang-22 --target={target}-linux-gnu {front_end} -g -w -c -emit-llvm {source} -o with.bc
                 opt-22 -strip-debug with.bc -o without.bc; llvm-dis-22 with.bc -o text.ll
                 for input in with.bc without.bc text.ll; do
                     gisel llc -O2 {back_end} -verify-machineinstrs -filetype=obj $input -o ${{input%.*}}.o
                     llvm-objcopy-22 -O binary -j .text ${{input%.*}}.o ${{input%.*}}.text
                 done
                 llvm-dwarfdump-22 --verify with.o; test -s with.text; cmp with.text without.text; cmp with.o text.o"
            ));
        }
    }
}
