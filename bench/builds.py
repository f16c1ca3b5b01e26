#!/usr/bin/env python3
"""Build the C and C++ benchmark programs from source, a file at a time, with `gisel cc` and with clang.

  build_speedup  clang's processor time for the build, over gisel's
  run_ratio      the run time of gisel's program, over that of clang's

The last line printed is the geometric mean, as `name=value` pairs.
"""

import argparse
import shlex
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


def main() -> None:
    programs = load_programs(Path(__file__).with_name("programs.toml"))
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("programs", nargs="+", choices=[name for name in programs if not programs[name].cargo])
    parser.add_argument("--compiler", default="target/release/gisel cc -O1")
    parser.add_argument("--peer", default="clang-22 -O2")
    parser.add_argument("--rounds", type=int, default=5, help="of running; each side is built once")
    args = parser.parse_intermixed_args()

    rows = []
    for name in args.programs:
        rows.append(compare(programs[name], args.compiler, args.peer, args.rounds))
        print(f"{name:10} {show(rows[-1])}", flush=True)
    print(show({key: statistics.geometric_mean(row[key] for row in rows) for key in rows[0]}))


if __name__ == "__main__":
    main()
