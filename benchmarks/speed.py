"""Times every command as a whole process, beside its peers: `python benchmarks/speed.py`.

Needs Linux, mawk and `pip install ".[peers]"`. Prints Markdown. This process imports nothing
large, because a child's peak memory starts from its parent's.
"""

import argparse
import os
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

from cases import CASES


def run(command: str) -> tuple[float, float]:
    """Seconds and peak megabytes of the largest process, with the output drained from a pipe."""
    began = time.perf_counter()
    process = subprocess.Popen(
        ["sh", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0
    )
    buffer = bytearray(1 << 20)
    while process.stdout.readinto(buffer):
        pass
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    if status:
        raise SystemExit(f"failed: {command}")
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def side_by_side(commands: list[str], runs: int) -> list[tuple[float, float]]:
    """Medians of alternating runs, after one to warm up."""
    rounds = [[run(command) for command in commands] for _ in range(runs + 1)][1:]
    return [
        (statistics.median(seconds for seconds, _ in each), max(memory for _, memory in each))
        for each in zip(*rounds, strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--scale", default="1", help="multiplies the size of the input files")
    parser.add_argument("--seed", default="2027")
    parser.add_argument("--only", default="", help="run the commands or sections with this text")
    options = parser.parse_args()
    os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    maker = Path(__file__).resolve().with_name("make_inputs.py")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        subprocess.run([sys.executable, maker, options.scale, options.seed], check=True)
        for section, cases in CASES.items():
            runs = options.runs * (5 if section == "One answer" else 1)  # short runs vary more
            print(f"\n### {section}\n")
            print("| command | seconds | MB | speed against the peer |\n|---|--:|--:|---|")
            for command, *peers in (case for case in cases if options.only in section + case[0]):
                (seconds, memory), *others = side_by_side([command, *(p for _, p in peers)], runs)
                ratios = ", ".join(
                    f"{theirs / seconds:.2f}x {name} ({their_memory:.0f} MB)"
                    for (name, _), (theirs, their_memory) in zip(peers, others, strict=True)
                )
                label = command.replace("|", r"\|").replace(
                    "actcli ", "", command.startswith("actcli")
                )
                print(f"| `{label}` | {seconds:.2f} | {memory:.0f} | {ratios} |", flush=True)


if __name__ == "__main__":
    main()
