#!/usr/bin/env python3
"""Build the benchmark programs from source: C and C++ a file at a time beside clang, and Rust beside cargo.

  build_speedup  the peer's processor time for the build, over gisel's
  run_ratio      the run time of gisel's program, over that of the peer's

A Rust program is built with cargo's own defaults for the profile. Its processor seconds are printed too: of a cold
build, of the best build after a one-line edit, and of a run.

The last line printed is the geometric mean, as `name=value` pairs.
"""

import argparse
import shlex
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

from corpus import Program, load_programs

from bench import best_in_turn, show, timed


def build(program: Program, compiler: str, executable: Path) -> float:
    """Give the processor seconds of compiling."""
    sources, flags = program.sources_and_flags()
    objects = [f"{executable}-{index}.o" for index in range(len(sources))]
    commands = ([*shlex.split(compiler), *flags, str(source), "-o", obj] for source, obj in zip(sources, objects))
    seconds = sum(timed(command).cpu for command in commands)
    subprocess.check_call(["g++", *objects, "-o", str(executable), "-lm", "-Wl,--no-warnings"])
    return seconds


def compare(program: Program, compiler: str, peer: str, rounds: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "ours"), Path(folder, "theirs")
        our_seconds, their_seconds = build(program, compiler, ours), build(program, peer, theirs)
        if subprocess.check_output([ours], timeout=600) != subprocess.check_output([theirs]):
            raise SystemExit(f"{program.name}: the two builds print different things")
        our_run, their_run = best_in_turn([str(ours)], [str(theirs)], rounds)
    return {"build_speedup": their_seconds / our_seconds, "run_ratio": our_run.cpu / their_run.cpu}


def cargo_seconds(program: Program, cargo: str, profile: str, folder: Path, rounds: int) -> tuple[float, float, str]:
    """Give the processor seconds of a cold build and of one after an edit, and the program's path."""
    package = shutil.copytree(program.drivers / program.cargo, folder)
    manifest, source = ["--manifest-path", str(package / "Cargo.toml")], package / "src/main.rs"
    subprocess.check_call(["cargo", "fetch", "-q", *manifest])
    defaults = ["env", "CARGO_PROFILE_RELEASE_LTO=false", "CARGO_PROFILE_RELEASE_CODEGEN_UNITS=16"]
    command = [*defaults, *shlex.split(cargo), "build", "-q", "--profile", profile, *manifest]
    cold, edits, text = timed(command).cpu, [], source.read_text()
    for number in range(rounds):
        source.write_text(text.replace("fn main() {", f"fn main() {{ std::hint::black_box({number});"))
        edits.append(timed(command).cpu)
    built = next(path for path in package.glob(f"target/**/{program.cargo}") if path.is_file())
    return cold, min(edits), str(built)


def compare_with_cargo(program: Program, cargo: str, profile: str, rounds: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        our_cold, our_edit, ours = cargo_seconds(program, cargo, profile, Path(folder, "ours"), rounds)
        their_cold, their_edit, theirs = cargo_seconds(program, "cargo", profile, Path(folder, "theirs"), rounds)
        if subprocess.check_output([ours], timeout=600) != subprocess.check_output([theirs]):
            raise SystemExit(f"{program.name}: the two builds print different things")
        our_run, their_run = best_in_turn([ours], [theirs], rounds)
    print(f"{'gisel':10} {show({'cold': our_cold, 'edit': our_edit, 'run': our_run.cpu})}")
    print(f"{'cargo':10} {show({'cold': their_cold, 'edit': their_edit, 'run': their_run.cpu})}")
    return {"build_speedup": their_cold / our_cold, "run_ratio": our_run.cpu / their_run.cpu}


def main() -> None:
    programs = load_programs(Path(__file__).with_name("programs.toml"))
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("programs", nargs="+", choices=list(programs))
    parser.add_argument("--compiler", default="target/release/gisel cc -O1")
    parser.add_argument("--peer", default="clang-22 -O2")
    parser.add_argument("--cargo", default="target/release/gisel cargo")
    parser.add_argument("--profile", default="release", choices=["release", "dev"], help="for Rust")
    parser.add_argument("--rounds", type=int, default=5, help="of running; each side is built once")
    args = parser.parse_intermixed_args()

    rows = []
    for name in args.programs:
        if programs[name].cargo:
            rows.append(compare_with_cargo(programs[name], args.cargo, args.profile, args.rounds))
        else:
            rows.append(compare(programs[name], args.compiler, args.peer, args.rounds))
        print(f"{name:10} {show(rows[-1])}", flush=True)
    print(show({key: statistics.geometric_mean(row[key] for row in rows) for key in rows[0]}))


if __name__ == "__main__":
    main()
