#!/usr/bin/env python3
"""Time a 20-instruction function from bitcode to callable, in gisel's library and in LLVM's ORC JIT."""

import argparse
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

BENCH = Path(__file__).resolve().parent


def measure(program: Path, module: Path, level: str, loads: int) -> tuple[float, str]:
    """The median time of a load in microseconds, and what the function gave."""
    time, result = subprocess.check_output([program, module, level, str(loads)], text=True).split()
    return float(time), result


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--loads", type=int, default=300)
    args = parser.parse_args()

    subprocess.check_call(["cargo", "build", "-q", "--release", "-p", "gisel", "--example", "latency"], cwd=BENCH)
    gisel = BENCH.parent / "target/release/examples/latency"
    with tempfile.TemporaryDirectory() as folder:
        module, orc = Path(folder, "subject.bc"), Path(folder, "orc")
        subprocess.check_call(["llvm-as-22", BENCH / "drivers/subject.ll", "-o", module])
        flags = subprocess.check_output(["llvm-config-22", "--cflags", "--ldflags", "--libs"], text=True)
        subprocess.check_call(["cc", "-O2", str(BENCH / "drivers/orc.c"), *shlex.split(flags), "-o", str(orc)])
        for level in ("O0", "O2"):
            pairs = [[measure(who, module, level, args.loads) for who in (gisel, orc)] for _ in range(args.rounds)]
            (ours, our_result), (theirs, their_result) = (min(side) for side in zip(*pairs))
            if our_result != their_result:
                print(f"{level} FAILED: the function gave {our_result}, and ORC's gave {their_result}")
                return 1
            print(f"{level} gisel_us={ours:.1f} orc_us={theirs:.1f} speedup={theirs / ours:.1f}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
