//! Streams that are full or closed, outputs that are not plain files, and too little memory.

use crate::{Folder, assert_has};

fn folder() -> Folder {
    Folder::with(&[("f.ll", "define void @f() { ret void }"), ("a.td", "def a;")])
}

#[test]
fn a_broken_standard_error_leaves_the_status_alone() {
    let folder = folder();
    for broken in ["2>/dev/full", "2>&-"] {
        folder.succeeds(&format!("gisel llc -print-after-all -time-passes f.ll {broken}"));
        for command in ["llc", "run", "tblgen", "prove", "explain", "coverage", "llc --no-such-flag"] {
            folder.fails(&format!("gisel {command} missing.ll {broken}"));
        }
    }
}

#[test]
fn a_broken_standard_output_is_an_error() {
    let folder = folder();
    for broken in [">/dev/full", ">&-"] {
        for command in ["llc f.ll -o -", "tblgen a.td", "explain f.ll", "coverage f.ll", "--version", "llc --help"] {
            assert_has(&folder.fails(&format!("gisel {command} {broken}")), "cannot write the output");
        }
    }
    assert_has(&folder.fails("gisel llc <&-"), "cannot read");
}

#[test]
fn an_open_file_is_written_where_it_stands() {
    let folder = folder();
    folder.succeeds("gisel llc f.ll; (echo before; cat f.s; echo after) >expected; ln -s /dev/stdout link");
    for name in ["/dev/stdout", "/dev/stderr", "/dev/fd/7", "/proc/self/fd/7", "link"] {
        let commands = format!("(echo before; gisel llc f.ll -o {name} 2>&1 7>&1; echo after)");
        for into in [">log", ">>log", "| cat >log"] {
            folder.succeeds(&format!("rm -f log; {commands} {into}; cmp log expected"));
        }
    }
}

#[test]
fn links_and_pipes_are_written_through() {
    let folder = folder();
    folder.succeeds("gisel llc f.ll; mkdir inner; ln -s inner/second first; ln -s ../target.s inner/second");
    folder.succeeds("gisel llc f.ll -o first; test -L first; test -L inner/second; cmp target.s f.s");
    folder.succeeds("mkfifo pipe; gisel llc f.ll -o pipe & cmp pipe f.s; wait $!; test -p pipe");
    assert_has(&folder.fails("ln -s loop loop; gisel llc f.ll -o loop"), "symbolic links");
    assert_has(&folder.fails("ln -s nowhere/f.s lost; gisel llc f.ll -o lost"), "No such file");
    folder.succeeds("test -L loop; test -L lost");
}

#[test]
fn a_file_in_a_read_only_folder_is_written_in_place() {
    // Root is bound by a folder's mode only without this capability.
    let bound = "$(test $UID != 0 || echo setpriv --bounding-set=-dac_override)";
    folder().succeeds(&format!(
        "gisel llc f.ll; mkdir fixed; echo old >fixed/f.s; chmod a-w fixed
         {bound} gisel llc f.ll -o fixed/f.s; chmod u+w fixed; cmp f.s fixed/f.s"
    ));
}

/// An object goes to a file section by section, and to a stream in one piece.
fn folder_with_large_object() -> Folder {
    let function = |n| format!("define ptr @function_{n}() {{ call ptr @function_0() ret ptr @function_{n} }}\n");
    Folder::with(&[("large.ll", &(0..6000).map(function).collect::<String>())])
}

const LARGE_OBJECT: &str = "gisel llc -O0 -filetype=obj -function-sections large.ll";

#[test]
fn a_large_object_is_the_same_in_a_file_and_in_a_stream() {
    let folder = folder_with_large_object();
    folder.succeeds(&format!("{LARGE_OBJECT} -o file.o; {LARGE_OBJECT} -o - | cmp - file.o; ld -r file.o -o again.o"));
    assert!(folder.read("file.o").len() > 1 << 20);
}

#[test]
fn an_object_that_does_not_fit_leaves_the_old_file() {
    let folder = folder_with_large_object();
    let line = format!("echo old >file.o; trap '' XFSZ; ulimit -f 300; {LARGE_OBJECT} -o file.o");
    assert_has(&folder.fails(&line), "cannot write file.o: File too large");
    assert_eq!((folder.read("file.o"), folder.names()), (b"old\n".into(), vec!["file.o".into(), "large.ll".into()]));
}

#[test]
fn many_large_sources_take_no_more_memory_than_one() {
    let folder = Folder::with(&[("a.c", &format!("char text[] = \"{}\";", "x-".repeat(100_000)))]);
    folder.succeeds(&format!("ulimit -d 65536; gisel cc -O0 -c {}", "a.c ".repeat(50)));
}

#[test]
fn running_out_of_memory_is_an_error() {
    let folder = folder();
    for command in ["llc -o out", "explain", "run"] {
        assert_has(&folder.fails(&format!("ulimit -v 100000; gisel {command} /dev/zero")), "out of memory");
    }
    for command in ["prove", "explain --rule add_zero f.ll", "tblgen a.td"] {
        assert_has(&folder.fails(&format!("ulimit -v 100000; gisel {command}")), "cannot start a thread");
    }
    assert_eq!(folder.names(), ["a.td", "f.ll"]);
}
