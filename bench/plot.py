#!/usr/bin/env python3
"""Plot compile time against run time for gisel and llc at both levels, as SVG on standard output.

Each point is a geometric mean over the programs, relative to `llc -O2`.
"""

import argparse
import math
import os
import statistics
import sys
import tempfile
from pathlib import Path

from corpus import Program, load_programs

from bench import LLC, Case, timed

WIDTH, HEIGHT, MARGIN = 640, 400, 60
COLOURS = {"gisel": "#c2410c", "llc": "#475569"}

# Compile time and run time.
Point = tuple[float, float]
# A compiler's name and a level.
Setting = tuple[str, str]


def least_in_turn(commands: list[list[str]], rounds: int) -> list[float]:
    """Take the commands in turn, so that a drift in the machine's speed hits them all."""
    times = [[timed(command).cpu for command in commands] for _ in range(rounds)]
    return [min(column) for column in zip(*times)]


def measure(program: Program, compilers: dict[Setting, str], rounds: int) -> dict[Setting, Point]:
    with tempfile.TemporaryDirectory() as folder:
        cases = {
            Path(folder, f"{name}-{level}.o"): Case(program, os.uname().machine, level, compiler, Path(folder))
            for (name, level), compiler in compilers.items()
        }
        compiling = least_in_turn([case.compile_command(case.compiler, obj) for obj, case in cases.items()], rounds)
        running = least_in_turn([case.link(obj) for obj, case in cases.items()], rounds)
        return dict(zip(compilers, zip(compiling, running)))


def draw(points: dict[Setting, Point]) -> str:
    decades = math.ceil(-math.log10(min(point[0] for point in points.values())))
    slowest = math.ceil(max(point[1] for point in points.values()))

    def place(compiling: float, running: float) -> Point:
        across = 1 + math.log10(compiling) / decades
        return MARGIN + across * (WIDTH - 2 * MARGIN), HEIGHT - MARGIN - running / slowest * (HEIGHT - 2 * MARGIN)

    def text(x: float, y: float, words: str, style: str = "") -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{words}</text>'

    parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>']
    for decade in range(decades + 1):
        x, y = place(10.0**-decade, 0)
        parts += [f'<path d="M{x:.0f} {MARGIN}V{y:.0f}" stroke="#ddd"/>', text(x, y + 18, f"{10.0**-decade:g}")]
    for running in range(slowest + 1):
        x, y = place(1, running)
        parts += [f'<path d="M{MARGIN} {y:.0f}H{x:.0f}" stroke="#ddd"/>', text(MARGIN - 14, y + 4, str(running))]
    for (name, level), point in points.items():
        (x, y), fill = place(*point), f'fill="{COLOURS[name]}"'
        parts += [f'<circle cx="{x:.0f}" cy="{y:.0f}" r="6" {fill}/>', text(x, y - 12, f"{name} -{level}", fill)]
    parts.append(text(WIDTH / 2, HEIGHT - 16, "Compile time (llc -O2 = 1, log scale)"))
    parts.append(text(-HEIGHT / 2, 22, "Run time (llc -O2 = 1)", 'transform="rotate(-90)"'))
    frame = f'xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}"'
    return "\n".join([f'<svg {frame} font-family="sans-serif" font-size="13" text-anchor="middle">', *parts, "</svg>"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("programs", nargs="+")
    parser.add_argument("--compiler", default="target/release/gisel llc")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()

    known = load_programs(Path(__file__).with_name("programs.toml"))
    commands = {"gisel": args.compiler, "llc": LLC}
    compilers = {(name, level): command for name, command in commands.items() for level in ("O0", "O2")}
    rows = [measure(known[each], compilers, args.rounds) for each in args.programs]
    means: dict[Setting, Point] = {}
    for setting in compilers:
        compiling, running = zip(*(row[setting] for row in rows))
        means[setting] = statistics.geometric_mean(compiling), statistics.geometric_mean(running)
    unit = means["llc", "O2"]
    points = {key: (point[0] / unit[0], point[1] / unit[1]) for key, point in means.items()}
    for (name, level), point in points.items():
        print(f"{name} -{level} compile={point[0]:.4f} run={point[1]:.2f}", file=sys.stderr)
    print(draw(points))


if __name__ == "__main__":
    main()
