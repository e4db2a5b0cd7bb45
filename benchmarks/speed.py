"""Times every command as a whole process, beside its peers: `python benchmarks/speed.py`.

Needs Linux, mawk and `pip install ".[peers]"`. Prints Markdown. This process imports nothing
large, because a child's peak memory starts from its parent's.
"""

import argparse
import os
import shlex
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path


def python(code: str) -> str:
    return f"python -c {shlex.quote(code)}"


def mawk(name: str, fields: int = 1, separator: str = " ") -> str:
    row = r"\t".join(["%.17g"] * fields) + r"\n"
    results = ", ".join(f"1/(1+exp(-${n + 1}))" for n in range(fields))
    return f"mawk -F'{separator}' '{{printf \"{row}\", {results}}}' {name}"


def npy_to_npy(imports: str, expression: str) -> str:
    load = "x = np.load('large.npy')"
    return python(f"import numpy as np, {imports}; {load}; np.save('peer.npy', {expression})")


def torch_check(load: str) -> str:
    return python(
        f"import numpy as np, torch; x, y = torch.from_numpy({load}).double().T; t = x.tanh(); "
        "print(((y - t).abs().numpy() / np.spacing(t.abs().float().numpy())).max())"
    )


SCIPY = ("SciPy", python("import scipy.special as s; print(s.expit(2.0))"))
TORCH = ("PyTorch", python("import torch; print(torch.tensor(2.0).double().sigmoid().item())"))
MAWK = ("mawk", mawk("large.txt"))
POLARS = (
    "Polars",
    python(
        "import polars as pl, sys; pl.scan_csv('large.txt', has_header=False)"
        ".select(1 / (1 + (-pl.nth(0)).exp())).sink_csv(sys.stdout.buffer, include_header=False)"
    ),
)
SCIPY_NPY = ("SciPy", npy_to_npy("scipy.special as s", "s.expit(x)"))
PYPLOT = (
    "pyplot",
    python(
        "import numpy as np, matplotlib.pyplot as p; x = np.linspace(-5, 5, 1000); "
        "p.plot(x, 1 / (1 + np.exp(-x)), label='sigmoid'); p.legend(); p.savefig('peer.png')"
    ),
)
FORMATS = ("csv", "json", "markdown", "table")


def torch_npy(name: str) -> tuple[str, str]:
    return "PyTorch", npy_to_npy(
        "torch", f"torch.nn.functional.{name}(torch.from_numpy(x)).numpy()"
    )


# section: [(command, peers)]
CASES = {
    "One answer": [
        ("actcli eval sigmoid 2", [SCIPY, TORCH]),
        ("actcli grad mish 2 --order 2", [SCIPY]),
        ("actcli eval gelu 2 --dtype bfloat16", [SCIPY]),
        ("cat small.txt | actcli eval sigmoid", [SCIPY]),
        ("actcli eval sigmoid -i small.txt", [SCIPY]),
        ("actcli eval sigmoid -i small.npy", [SCIPY]),
        *((f"actcli eval sigmoid 2 -f {name}", [SCIPY]) for name in FORMATS),
        ("actcli softmax 1.2 -0.5 2.3 0.2", [SCIPY]),
        ("actcli table", [SCIPY]),
        ("actcli list", [SCIPY]),
        ("actcli info gelu", [SCIPY]),
        ("actcli diff gelu gelu_tanh", [SCIPY]),
        ("actcli depth relu", [SCIPY]),
        ("actcli completions bash", [SCIPY]),
    ],
    "Text, 5 million values": [
        ("actcli eval sigmoid -i large.txt", [MAWK, POLARS]),
        ("cat large.txt | actcli eval sigmoid", [MAWK]),
        ("actcli grad gelu -i large.txt", [MAWK]),
        ("actcli eval sigmoid -i columns.csv", [("mawk", mawk("columns.csv", 4, ","))]),
        ("actcli eval sigmoid -i integers.txt", [("mawk", mawk("integers.txt"))]),
        ("actcli eval sigmoid -i commas.csv", [MAWK]),
        ("actcli eval sigmoid -i gaps.txt", [MAWK]),
        ("actcli eval sigmoid -i labelled.csv -c logit", [MAWK]),
        ("actcli eval sigmoid -i large.json", [MAWK]),
        *((f"actcli eval sigmoid -i large.txt -f {name}", [MAWK]) for name in (*FORMATS, "npy")),
        ("actcli eval sigmoid -i large.txt --digits 6", [MAWK]),
        ("actcli softmax -i columns.csv", [MAWK]),
        ("actcli table sigmoid --points 5000000", [MAWK]),
    ],
    ".npy to .npy, 20 million values": [
        ("actcli eval sigmoid -i large.npy -o out.npy", [SCIPY_NPY]),
        ("cat large.npy | actcli eval sigmoid -o out.npy", [SCIPY_NPY]),
        ("actcli eval mish -i large.npy -o out.npy", [torch_npy("mish")]),
        ("actcli eval gelu -i large.npy -o out.npy", [torch_npy("gelu")]),
    ],
    "Kernels, a million pairs; softmax, 256,000 logits": [
        ("actcli check tanh -i pairs.npy", [("PyTorch", torch_check("np.load('pairs.npy')"))]),
        (
            "actcli check tanh -i pairs.csv --dtype float32",
            [("PyTorch", torch_check("np.loadtxt('pairs.csv', 'f4', delimiter=',')"))],
        ),
        ("actcli identify -i pairs.npy", [TORCH]),
        ("actcli softmax -i logits.txt --top-p 0.9 -f table", [TORCH]),
    ],
    "Pictures": [
        ("actcli plot sigmoid -o out.png", [PYPLOT]),
        ("actcli plot sigmoid -o out.svg", [PYPLOT]),
        ("actcli plot sigmoid -o out.pdf", [PYPLOT]),
        ("actcli plot sigmoid --terminal", [PYPLOT]),
    ],
}


def run(command: str) -> tuple[float, float]:
    """Seconds and peak megabytes of the largest process, with the output drained from a pipe."""
    began = time.perf_counter()
    process = subprocess.Popen(["sh", "-c", command], stdout=subprocess.PIPE, bufsize=0)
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


def slowest_functions(runs: int) -> None:
    listed = subprocess.run(["actcli", "list"], capture_output=True, text=True, check=True).stdout
    names = [line.split("\t")[0] for line in listed.splitlines()[1:]]
    print("\n### All functions\n\n| command | fastest | median | slowest |\n|---|--:|--:|--:|")
    for form in (
        "eval FN 2",
        *(f"{c} -i large.npy -o out.npy" for c in ("eval FN", "grad FN", "grad FN --order 2")),
    ):
        count = runs if form == "eval FN 2" else 1
        times = sorted(
            (side_by_side([f"actcli {form.replace('FN', name)}"], count)[0][0], name)
            for name in names
        )
        shown = (times[0], times[len(times) // 2], times[-1])
        print(f"| `{form}` | " + " | ".join(f"{s:.2f} s ({name})" for s, name in shown) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--scale", default="1", help="multiplies the size of the input files")
    parser.add_argument("--seed", default="2027")
    parser.add_argument("--only", default="", help="run the commands that hold this text")
    options = parser.parse_args()
    os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    maker = Path(__file__).resolve().with_name("make_inputs.py")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        subprocess.run([sys.executable, maker, options.scale, options.seed], check=True)
        for section, cases in CASES.items():
            print(f"\n### {section}\n")
            print("| command | seconds | MB | speed against the peer |\n|---|--:|--:|---|")
            for command, peers in (case for case in cases if options.only in case[0]):
                (seconds, memory), *others = side_by_side(
                    [command, *(p for _, p in peers)], options.runs
                )
                ratios = ", ".join(
                    f"{theirs / seconds:.2f}x {name} ({their_memory:.0f} MB)"
                    for (name, _), (theirs, their_memory) in zip(peers, others, strict=True)
                )
                label = command.replace("|", r"\|").replace(
                    "actcli ", "", command.startswith("actcli")
                )
                print(f"| `{label}` | {seconds:.2f} | {memory:.0f} | {ratios} |", flush=True)
        if not options.only:
            slowest_functions(options.runs)


if __name__ == "__main__":
    main()
