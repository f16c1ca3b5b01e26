//! `gisel cargo` on a workspace that has every kind of crate.

#[path = "../support/folder.rs"]
#[allow(dead_code, reason = "each test binary uses a part")]
mod folder;
#[path = "../support/mod.rs"]
#[allow(dead_code, reason = "each test binary uses a part")]
mod support;

use folder::{Folder, assert_has};

const PRINTS: &str = "built 42 6 caught\n";

/// Prints the objects and programs among its arguments that gisel has not made.
const NOT_BY_GISEL: &str = "not_by_gisel() { for file; do grep -qa 'gisel [0-9]' \"$file\" || echo $file; done; }";

fn workspace() -> Folder {
    let folder = Folder::with(&[]);
    let mut copy = folder.shell("cp -R \"$SOURCE\"/. .");
    support::output_of(copy.env("SOURCE", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cargo/workspace"))).unwrap();
    folder
}

/// Gives both streams. The settings of the cargo that runs this test stay out.
#[track_caller]
fn run(folder: &Folder, line: &str) -> String {
    let outer = "CARGO_TARGET_DIR CARGO_BUILD_BUILD_DIR CARGO_INCREMENTAL CARGO_TERM_COLOR RUSTFLAGS GISEL_OPTIMIZER";
    folder.succeeds(&format!("unset {outer}; {NOT_BY_GISEL}; exec 2>&1; {line}"))
}

#[test]
fn every_kind_of_crate_works() {
    for (profile, output) in [("dev", "debug"), ("release", "release")] {
        let folder = workspace();
        assert_eq!(run(&folder, &format!("gisel cargo run -q --profile {profile}")), PRINTS);
        let said = run(&folder, &format!("gisel cargo test --workspace --profile {profile}"));
        assert_eq!(said.matches("test result: ok. 1 passed").count(), 2, "{said}");
        let from_c = format!(
            "gisel cargo build -q --workspace --profile {profile}
            out=target/gisel/{output}
            not_by_gisel $out/{{app,libsums.rlib,libsums.a,libsums.so,libshared.so,deps/libmacros-*.so}}
            cc caller.c $out/libsums.a -o static; ./static
            cc caller.c -L$out -lsums -o dynamic; LD_LIBRARY_PATH=$out ./dynamic
            ls target"
        );
        assert_eq!(run(&folder, &from_c), "10\n10\nCACHEDIR.TAG\ngisel\n");
    }
}

#[test]
fn profiles_and_flags_are_honoured() {
    let folder = workspace();
    let release = |settings: &str| run(&folder, &format!("{settings} gisel cargo run -q --release || echo $?"));
    assert_eq!(release("CARGO_PROFILE_RELEASE_LTO=fat"), PRINTS);
    assert_eq!(release("CARGO_PROFILE_RELEASE_LTO=thin"), PRINTS);
    assert!(release("CARGO_PROFILE_RELEASE_PANIC=abort").ends_with("134\n"));
    assert_eq!(release("RUSTFLAGS='--cfg loud -Ctarget-cpu=native'"), PRINTS.to_uppercase());
    let at_fixed_address = "gisel cargo rustc -q --release -p app -- -Crelocation-model=static";
    assert_eq!(run(&folder, &format!("{at_fixed_address}; target/gisel/release/app")), PRINTS);

    // Only LLVM's optimiser vectorises.
    let adds_vectors = |settings: &str| {
        let build = format!("{settings} gisel cargo build -q --release -p sums");
        let code = run(&folder, &format!("{build}; objdump --disassemble=sum target/gisel/release/libsums.so"));
        code.contains("paddd") || code.contains(".4s")
    };
    assert_eq!([adds_vectors("GISEL_OPTIMIZER=llvm"), adds_vectors("")], [true, false]);
    assert_has(&folder.fails("GISEL_OPTIMIZER=gcc gisel cargo build"), "must be gisel or llvm");
    assert_has(&run(&folder, "! gisel cargo rustc -q -p app -- --emit=asm"), "--emit=asm is not supported");
}

#[test]
fn only_what_has_changed_is_compiled_again() {
    let folder = workspace();
    let compiled = |line: &str| run(&folder, line).matches("Compiling").count();
    assert_eq!(compiled("gisel cargo build"), 3);
    assert_eq!(compiled("cargo build"), 3);
    assert_eq!(compiled("gisel cargo build; cargo build"), 0);

    let objects = || run(&folder, "stat -c '%n %y' target/gisel/debug/incremental/gisel-app-*/*");
    let before = objects();
    assert_eq!(run(&folder, "sed -i s/caught/CAUGHT/ app/src/main.rs; gisel cargo run -q"), "built 42 6 CAUGHT\n");
    let after = objects();
    let kept = after.lines().filter(|object| before.contains(object)).count();
    assert!(before.lines().count() == after.lines().count() && kept > after.lines().count() / 2, "{before}\n{after}");

    // A copy is the same gisel, and one with another byte is not.
    assert_eq!(compiled("cp \"$(command -v gisel)\" other; ./other cargo build"), 0);
    assert_eq!(compiled("echo >>other; ./other cargo build"), 3);
}

#[test]
fn a_killed_build_is_not_trusted() {
    // The user's own wrapper ends gisel when rustc has just written a library of bitcode.
    let wrapper = "#!/bin/sh\n\"$@\" || exit\ncase \"$*\" in *'--crate-name sums'*) kill -9 $PPID; esac";
    let folder = workspace();
    std::fs::write(folder.path("wrapper"), wrapper).unwrap();
    assert_has(&run(&folder, "chmod +x wrapper; ! RUSTC_WRAPPER=$PWD/wrapper gisel cargo build"), "SIGKILL");
    let again = "gisel cargo run -q; not_by_gisel target/gisel/debug/deps/libsums*.rlib";
    assert_eq!(run(&folder, again), PRINTS);
}

#[test]
fn cargos_folders_are_followed() {
    let folder = workspace();
    let line = "cd app/src; gisel cargo build -q -p sums --target-dir ../../asked; cd ../..
        CARGO_BUILD_BUILD_DIR=between gisel cargo --config 'build.target-dir=\"set\"' build -q -p sums
        ls -d asked/gisel/debug/libsums.a set/gisel/debug/libsums.a between/*/debug";
    assert_eq!(run(&folder, line), "asked/gisel/debug/libsums.a\nbetween/gisel/debug\nset/gisel/debug/libsums.a\n");
    let empty = Folder::with(&[]);
    let line = "gisel cargo new -q --vcs none new; gisel cargo install -q --path new --root . >/dev/null 2>&1
        bin/new; not_by_gisel bin/new; ls new/target";
    assert_eq!(run(&empty, line), "Hello, world!\nCACHEDIR.TAG\ngisel\n");
}

/// A package whose program prints its arguments.
fn package(settings: &str) -> Folder {
    let program = r#"fn main() { println!("{:?}", std::env::args().skip(1).collect::<Vec<_>>()) }"#;
    let folder = Folder::with(&[("main.rs", program), ("config.toml", settings)]);
    run(&folder, "cargo init -q --vcs none --name app; mkdir .cargo; mv config.toml .cargo");
    folder
}

#[test]
fn the_programs_arguments_reach_it() {
    let folder = package("[alias]\nxtask = 'run -q --'\nspaced = ['xtask', 'a b']\nagain = 'again'");
    let theirs = "dist --target-dir out --config=app.yaml --manifest-path none -Zx --help";
    let printed = format!("{:?}\n", theirs.split(' ').collect::<Vec<_>>());
    for command in ["run -q", "-q r --bin app", "xtask"] {
        assert_eq!(run(&folder, &format!("gisel cargo {command} {theirs}")), printed);
    }
    assert_eq!(
        run(&folder, "gisel cargo spaced c; ls target; test ! -e out"),
        "[\"a b\", \"c\"]\nCACHEDIR.TAG\ngisel\n"
    );
    assert_has(&run(&folder, "! gisel cargo again"), "unresolvable recursive definition");

    std::fs::write(folder.path("cargo-tool"), "#!/bin/sh\necho \"$@\"; \"$CARGO\" build -q --release").unwrap();
    let line = "chmod +x cargo-tool; PATH=$PATH:$PWD gisel cargo tool -xpy --config=app.yaml --target-dir out 2>said
        not_by_gisel target/gisel/release/app; grep -c 'gets --target-dir as typed' said";
    assert_eq!(run(&folder, line), "tool -xpy --config=app.yaml --target-dir out\n1\n");
}

#[test]
fn plain_cargos_files_are_neither_used_nor_removed() {
    let aliases = r#"[alias]
        own = "build --target-dir own"
        own-clean = "clean --target-dir=own"
        apart = ["build", "--config", "build.build-dir = 'apart'"]
        apart-clean = ["--config", "build.build-dir = 'apart'", "clean"]"#;
    let folder = package(aliases);
    for (build, clean, flags, target) in [
        ("build", "clean", "--config 'build.build-dir=\"between\"'", "target"),
        ("build", "clean", "--config 'build.build-dir=\"target\"'", "target"),
        ("--config 'build.build-dir=\"first\"' build", "--config 'build.build-dir=\"first\"' clean", "", "target"),
        ("own", "own-clean", "", "own"),
        ("apart", "apart-clean", "", "target"),
    ] {
        let line = format!(
            "cargo {build} -q {flags}; before=$(find . -type f -printf '%p %T@\\n' | sort)
            gisel cargo {build} -q {flags}; not_by_gisel {target}/{{gisel/,}}debug/app
            gisel cargo {clean} -q {flags}; diff <(echo \"$before\") <(find . -type f -printf '%p %T@\\n' | sort)"
        );
        assert_eq!(run(&folder, &line), format!("{target}/debug/app\n"));
    }
}

#[test]
fn nothing_is_built_where_it_would_be_lost() {
    let folder = package("");
    let line = "export RUSTC_BOOTSTRAP=1
        cargo new -q --vcs none tool; sed -i '/^.dependencies/a tool = { path = \"tool\", artifact = \"bin\" }' Cargo.toml
        gisel cargo build -q -Zbindeps; not_by_gisel target/gisel/debug/app
        mkdir {a}; mv main.rs Cargo.* tool {a}; gisel cargo -Zunstable-options -Zbindeps -C {a} build -q
        not_by_gisel {a}/target/gisel/debug/app";
    assert_eq!(run(&folder, line), "");
    let said = folder.fails("cd {a}; gisel cargo build");
    assert_has(&said, "requires `-Z bindeps`");
    assert_has(&said, "cannot tell where to build");
}

#[test]
fn a_cargo_that_the_package_starts_is_plain_cargo() {
    let starts_cargo = r#"fn main() {
        let mut cargo = std::process::Command::new(env!("CARGO"));
        assert!(cargo.args(["build", "-q"]).current_dir("../inner").status().unwrap().success());
    }"#;
    let folder = Folder::with(&[("main.rs", starts_cargo)]);
    let line = "for name in inner outer; do cargo new -q --vcs none $name; done; cd outer
        cp ../main.rs build.rs; cp ../main.rs src
        timeout 300 gisel cargo build -q; not_by_gisel {../inner/target/debug/inner,target/gisel/debug/outer}
        rm -r ../inner/target; gisel cargo run -q; ls ../inner/target/debug/inner
        cd ../inner; cargo build 2>&1 | grep -c Compiling || true";
    assert_eq!(run(&folder, line), "../inner/target/debug/inner\n../inner/target/debug/inner\n0\n");
}

#[test]
fn gisel_compiles_doctests() {
    let library = r#"//! ```
//! let mut grep = std::process::Command::new("grep");
//! assert!(grep.args(["-qa", "gisel [0-9]"]).arg(std::env::current_exe().unwrap()).status().unwrap().success());
//! ```"#;
    let folder = Folder::with(&[("lib.rs", library)]);
    let line = "cargo init -q --vcs none --lib --name checked; gisel cargo test --doc; ! cargo test --doc";
    let said = run(&folder, line);
    assert_has(&said, "test result: ok. 1 passed");
    assert_has(&said, "test result: FAILED. 0 passed");
}

#[test]
fn what_a_killed_link_leaves_is_removed() {
    let folder = package("");
    let linker = "#!/bin/sh\nif [ -e kill ]; then kill -9 $PPID; else exec cc \"$@\"; fi";
    std::fs::write(folder.path("my-cc"), linker).unwrap();
    let line = "chmod +x my-cc; export RUSTFLAGS=-Clinker=./my-cc
        folders() { find target/gisel/debug/deps -mindepth 1 -maxdepth 1 -type d | wc -l; }
        touch kill; gisel cargo build 2>/dev/null || folders; rm kill; gisel cargo build -q; folders";
    assert_eq!(run(&folder, line), "1\n0\n");
}

#[test]
fn debuggers_and_backtraces_see_the_source() {
    let folder = workspace();
    let line = "gisel cargo build -q
        gdb -batch -nx -ex 'break app::give_up' -ex run -ex 'print attempt' target/gisel/debug/app
        ! RUST_BACKTRACE=1 target/gisel/debug/app fail";
    let said = run(&folder, line);
    assert_has(&said, "$1 = app::Attempt {count: 6, reason: \"tired\"}");
    assert_has(&said, "app::give_up\n             at ./app/src/main.rs:");
}

/// The toolchain may have no standard library for the target, so the program does without one.
#[test]
fn aarch64_is_a_target_and_others_are_refused() {
    let folder = workspace();
    let line = "cd bare; export RUSTC_BOOTSTRAP=1 CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
        gisel cargo build -q --release --target aarch64-unknown-linux-gnu
        program=target/gisel/aarch64-unknown-linux-gnu/release/bare
        not_by_gisel $program
        qemu-aarch64 -L /usr/aarch64-linux-gnu $program a b || echo $?";
    assert_eq!(run(&folder, line), "3\n");
    let said = run(&folder, "cd bare; ! gisel cargo build -q --target riscv64gc-unknown-linux-gnu");
    assert_has(&said, "unsupported target triple 'riscv64gc-unknown-linux-gnu'");
}
