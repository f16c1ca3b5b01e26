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
