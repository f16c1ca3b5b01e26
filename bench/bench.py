#!/usr/bin/env python3
"""Compare an llc-compatible compiler with LLVM 22's llc on real programs.

  check      every program, compiled by COMPILER, prints what llc's build prints
  speed      compile time and peak memory, against llc at the same -O level
  quality    run time and text size of the generated code, against llc at the same -O level
  locations  how much of the code has its variables' locations, and the size of the debug sections,
             against llc; for --level O2g

At the level `O0` the input is unoptimised IR, and at `O2` it is IR after `clang -O2`. `O0g` and `O2g` add `-g`, and `v3`
is `O2` for x86-64-v3. `raw` is what `clang -O2` gives to its optimiser: COMPILER gets --optimize-ir, and the peer is
LLVM's optimiser and back end together.
The last line printed is the geometric mean, as `name=value` pairs.
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from corpus import LEVELS, Program, load_programs

# Without the IR verifier, as clang runs the back end: the harder baseline.
LLC = "llc-22 -disable-verify"
OPTIMIZER_AND_LLC = "clang-22 -O2 -fPIE -c -w -Xclang -disable-llvm-verifier"


@dataclass
class Cost:
    wall: float
    cpu: float
    peak_kib: int


def timed(command: list[str]) -> Cost:
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)


def best_in_turn(ours: list[str], theirs: list[str], rounds: int) -> tuple[Cost, Cost]:
    """Alternate the two commands, so that a drift in the machine's speed hits both."""
    pairs = [(timed(ours), timed(theirs)) for _ in range(rounds)]
    best_ours, best_theirs = (min(side, key=lambda cost: cost.wall) for side in zip(*pairs))
    return best_ours, best_theirs


@dataclass
class Case:
    program: Program
    target: str
    level: str
    compiler: str
    folder: Path

    def compile_command(self, compiler: str, output: Path) -> list[str]:
        module = self.program.module(self.target, self.level)
        flags = [f"-O{LEVELS[self.level].number}", "-filetype=obj", "-relocation-model=pic"]
        if self.level == "raw" and compiler == LLC:
            compiler, flags = OPTIMIZER_AND_LLC, [f"--target={self.target}-linux-gnu"]
        elif self.level == "raw":
            flags.append("--optimize-ir")
        return [*shlex.split(compiler), *flags, str(module), "-o", str(output)]

    def objects(self) -> tuple[Path, Path]:
        ours = self.folder / "ours.o"
        theirs = self.program.module(self.target, self.level).with_suffix(".llc.o")
        timed(self.compile_command(self.compiler, ours))
        if not theirs.exists():
            timed(self.compile_command(LLC, theirs))
        return ours, theirs

    def link(self, obj: Path) -> list[str]:
        exe = str(self.folder / obj.stem)
        native = self.target == os.uname().machine
        link = [f"{self.target}-linux-gnu-g++", str(obj), "-o", exe, *self.program.archives(), "-lm"]
        subprocess.check_call([*link, "-Wl,--no-warnings"] + ([] if native else ["-static"]))
        return [exe] if native else [f"qemu-{self.target}", exe]

    def checked_commands(self, objects: tuple[Path, Path]) -> list[list[str]]:
        commands = [self.link(obj) for obj in objects]
        ours, theirs = (subprocess.check_output(command, timeout=600) for command in commands)
        if ours != theirs:
            raise subprocess.SubprocessError(f"printed {ours!r}, llc's build printed {theirs!r}")
        return commands


def size_of(obj: Path, prefix: str) -> int:
    rows = subprocess.check_output(["llvm-size-22", "-A", obj], text=True).splitlines()
    return sum(int(row.split()[1]) for row in rows if row.startswith(prefix))


def text_size(obj: Path) -> int:
    return size_of(obj, ".text")


def check(case: Case, _rounds: int) -> dict[str, float]:
    case.checked_commands(case.objects())
    return {}


def speed(case: Case, rounds: int) -> dict[str, float]:
    check(case, rounds)
    commands = [case.compile_command(who, case.folder / "out.o") for who in (case.compiler, LLC)]
    ours, theirs = best_in_turn(commands[0], commands[1], rounds)
    return {
        "cpu_speedup": theirs.cpu / ours.cpu,
        "wall_speedup": theirs.wall / ours.wall,
        "memory_ratio": ours.peak_kib / theirs.peak_kib,
    }


def quality(case: Case, rounds: int) -> dict[str, float]:
    objects = case.objects()
    commands = case.checked_commands(objects)
    ours, theirs = best_in_turn(commands[0], commands[1], rounds)
    return {"run_ratio": ours.cpu / theirs.cpu, "size_ratio": text_size(objects[0]) / text_size(objects[1])}


def located_bytes(program: str) -> int:
    """The sum, over the variables, of the bytes of code in which a debugger can find each."""
    counts = json.loads(subprocess.check_output(["llvm-dwarfdump-22", "--statistics", program]))
    return int(counts["sum_all_variables(#bytes in parent scope covered by DW_AT_location)"])


def locations(case: Case, _rounds: int) -> dict[str, float]:
    objects = case.objects()
    programs = [command[-1] for command in case.checked_commands(objects)]
    ours, theirs = (located_bytes(program) / text_size(obj) for program, obj in zip(programs, objects))
    our_size, their_size = (size_of(obj, ".debug_") for obj in objects)
    return {"location_ratio": ours / theirs, "debug_size_ratio": our_size / their_size}


def show(figures: dict[str, float]) -> str:
    return " ".join(f"{name}={value:.2f}" for name, value in figures.items())


def main() -> int:
    measures = {"check": check, "speed": speed, "quality": quality, "locations": locations}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("programs", nargs="*", help="default: all")
    parser.add_argument("--compiler", default="target/release/gisel llc")
    parser.add_argument("--level", choices=LEVELS, default="O2")
    parser.add_argument("--target", choices=["x86_64", "aarch64"], default=os.uname().machine)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--manifest", type=Path, default=Path(__file__).with_name("programs.toml"))
    args = parser.parse_intermixed_args()

    programs = load_programs(args.manifest)
    names = args.programs or [name for name, program in programs.items() if program.builds_for(args.target)]
    rows = []
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            case = Case(programs[name], args.target, args.level, args.compiler, Path(folder))
            try:
                rows.append(measures[args.measure](case, args.rounds))
                print(f"{name:10} ok {show(rows[-1])}", flush=True)
            except (subprocess.SubprocessError, OSError) as error:
                print(f"{name:10} FAILED {error}", flush=True)
    means = {key: statistics.geometric_mean(row[key] for row in rows) for key in (rows[0] if rows else ())}
    print(f"passed={len(rows)}/{len(names)} {show(means)}")
    return len(rows) != len(names)


if __name__ == "__main__":
    sys.exit(main())
