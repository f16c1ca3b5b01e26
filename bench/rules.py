#!/usr/bin/env python3
"""Compare the selection rules that two TableGen programs import from one target.

In the unoptimised match table, two rules are the same when their checks and actions are, in order;
comments, jump offsets and rule numbers do not count. The optimised table, which is the one timed, must
hold the same actions. Rule order and the C++ around the table are not compared.

  rules.py --reference llvm-tblgen-22 -- -I Target/BPF -I include Target/BPF/BPF.td
"""

import argparse
import re
import shlex
import subprocess
import sys
from collections import Counter

from bench import best_in_turn


def unsigned(table: str) -> str:
    """Spell negative numbers as LLVM 22 does, so that LLVM 21's tables compare too."""
    table = re.sub(r"uint8_t\((-\d+)\)", lambda number: str(int(number[1]) % 2**8), table)
    return re.sub(r"(?<=GIMT_Encode8\()-\d+(?=\))", lambda number: f"{int(number[0]) % 2**64}u", table)


def match_table(command: list[str]) -> str:
    text = re.sub(r"/\*.*?\*/|//[^\n]*|\s", "", subprocess.check_output(command, text=True))
    table = re.search(r"MatchTable0\[\]=\{(.*?)GIM_Reject,?\};", text)
    return unsigned(table[1]) if table else ""


def imported_rules(command: list[str]) -> Counter[str]:
    table = match_table([*command, "-optimize-match-table=false"])
    return Counter(re.split(r"GIM_Try,GIMT_Encode4\(\d+\),", table)[1:])


def optimised_actions(command: list[str]) -> Counter[str]:
    return Counter(re.findall(r"GIR_.*?_Done,", match_table(command)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tblgen", default="target/release/gisel tblgen")
    parser.add_argument("--reference", default="llvm-tblgen-22")
    parser.add_argument("arguments", nargs="+")
    args = parser.parse_args()

    commands = [[*shlex.split(tool), "-gen-global-isel", *args.arguments] for tool in (args.tblgen, args.reference)]
    our_cost, their_cost = best_in_turn(commands[0], commands[1], rounds=2)
    ours, theirs = map(imported_rules, commands)
    our_actions, their_actions = map(optimised_actions, commands)
    for label, rules in (("missing", theirs - ours), ("extra", ours - theirs)):
        for rule in list(rules)[:3]:
            print(f"{label}: {rule}")
    print(
        f"same={(ours & theirs).total()} missing={(theirs - ours).total()} extra={(ours - theirs).total()}",
        f"optimised_missing={(their_actions - our_actions).total()}",
        f"wall_speedup={their_cost.wall / our_cost.wall:.2f} memory_ratio={our_cost.peak_kib / their_cost.peak_kib:.2f}",
    )
    return ours != theirs or our_actions != their_actions or not theirs


if __name__ == "__main__":
    sys.exit(main())
