"""Compare embedsim's TM-scores and speed with TMalign's, on pairs of SCOPe domains."""

import argparse
import csv
import io
import itertools
import random
import re
import resource
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Pair = tuple[Path, Path]
Floats = NDArray[np.float64]

COLUMNS = "query,target,qtmscore,ttmscore,qstart,tstart,cigar,u,t"
MATRIX_DOMAINS = 100
MATRIX_SAMPLE = 500  # of its 4,950 pairs, to time TMalign on


def choose_pairs(data: Path, domains: Sequence[Path], count: int, rng: random.Random) -> list[Pair]:
    """Distinct pairs. Odd ones are random; even ones share a fold or, in turn, a superfamily."""
    labels = dict(line.split() for line in (data / "scope-labels.tsv").read_text().splitlines())

    def group(domain: Path, depth: int) -> tuple[str, ...]:
        return tuple(labels[domain.stem].split(".")[:depth])

    depths = (2, 0, 3, 0)
    members = defaultdict(list)
    for domain, depth in itertools.product(domains, set(depths)):
        members[group(domain, depth)].append(domain)
    pairs: dict[Pair, None] = {}
    while len(pairs) < count:
        query = rng.choice(domains)
        target = rng.choice(members[group(query, depths[len(pairs) % len(depths)])])
        if query != target:
            pairs[query, target] = None
    return list(pairs)


def run(*command: str | Path) -> tuple[str, float]:
    """A command's output, and the user and system seconds that it took."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return output, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def run_tmalign(pairs: Sequence[Pair]) -> tuple[Floats, float]:
    """The scores [pairs, 2] by query and by target length, and the seconds for one pair."""
    outputs, seconds = zip(*(run("TMalign", *pair) for pair in pairs), strict=True)
    scores = [re.findall(r"^TM-score= (\S+)", output, re.MULTILINE) for output in outputs]
    return np.array(scores, dtype=float), sum(seconds) / len(pairs)


def read_trace(path: Path) -> Floats:
    lines = [line for line in path.read_text().splitlines() if line.startswith("ATOM")]
    return np.array([(line[30:38], line[38:46], line[46:54]) for line in lines], dtype=float)


def recompute(pair: Pair, row: dict[str, str]) -> float:
    """The TM-score by query length, from the reported alignment and transform alone."""
    query, target = map(read_trace, pair)
    rotation = np.array(row["u"].split(","), dtype=float).reshape(3, 3)
    moved = target @ rotation.T + np.array(row["t"].split(","), dtype=float)
    d0 = 1.24 * (len(query) - 15) ** (1 / 3) - 1.8 if len(query) > 21 else 0.5
    i, j, total = int(row["qstart"]) - 1, int(row["tstart"]) - 1, 0.0
    for digits, kind in re.findall(r"(\d+)([MID])", row["cigar"]):
        length = int(digits)
        if kind == "M":
            squares = ((query[i : i + length] - moved[j : j + length]) ** 2).sum(axis=1)
            total += (1 / (1 + squares / d0**2)).sum()
        i += length * (kind != "D")
        j += length * (kind != "I")
    return total / len(query)


def report(measure: str, value: str, target: str = "", is_met: bool = True) -> bool:
    print(measure, value, target, "" if is_met else "MISSED", sep="\t")
    return is_met


def report_speed(command: str, ours: float, theirs: float) -> bool:
    times = f"{theirs / ours:.1f}x ({ours * 1000:.2f} ms against {theirs * 1000:.1f} ms a pair)"
    return report(f"speed of {command}", times, "at least 10x", theirs >= 10 * ours)


def check_compare(embedsim: str, pairs: Sequence[Pair], scratch: Path) -> list[bool]:
    listing = scratch / "pairs.tsv"
    listing.write_text("".join(f"{query}\t{target}\n" for query, target in pairs))
    table, seconds = run(
        embedsim, "compare", "--pairs", listing, "--columns", COLUMNS, "--threads", "1"
    )
    reader = csv.DictReader(io.StringIO(table), delimiter="\t")
    by_names = {(row["query"], row["target"]): row for row in reader}
    rows = [by_names[query.stem, target.stem] for query, target in pairs]
    ours = np.array([(row["qtmscore"], row["ttmscore"]) for row in rows], dtype=float)
    theirs, their_seconds = run_tmalign(pairs)

    differences = ours - theirs
    for name, part in (("related", differences[0::2]), ("random", differences[1::2])):
        report(f"{name}: mean absolute, signed", f"{abs(part).mean():.4f}, {part.mean():+.4f}")
    mean = abs(differences).mean()
    alike = (theirs > 0.5).any(axis=1).sum()
    kept = alike - ((theirs > 0.5) & (differences < -0.02)).any(axis=1).sum()
    error = abs(np.array(list(map(recompute, pairs, rows))) - ours[:, 0]).max()
    return [
        report("mean absolute difference", f"{mean:.4f}", "at most .01", mean <= 0.01),
        report("above .5, at most .02 lower", f"{kept} of {alike}", "99%", kept >= 0.99 * alike),
        report("largest error on recomputing", f"{error:.5f}", "at most .001", error <= 0.001),
        report_speed("compare", seconds / len(pairs), their_seconds),
    ]


def check_matrix(embedsim: str, domains: Sequence[Path], rng: random.Random, scratch: Path) -> bool:
    chosen = rng.sample(domains, MATRIX_DOMAINS)
    pairs = list(itertools.combinations(chosen, 2))
    options = ("--metric", "tmscore", "--threads", "1", "-o")
    _, seconds = run(embedsim, "matrix", *chosen, *options, scratch / "matrix.tsv")
    _, their_seconds = run_tmalign(rng.sample(pairs, MATRIX_SAMPLE))
    return report_speed("matrix", seconds / len(pairs), their_seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds scope-db/ and scope-labels.tsv")
    parser.add_argument("--embedsim", default="embedsim", help="the program to measure")
    parser.add_argument("--pairs", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng = random.Random(arguments.seed)
    domains = sorted((arguments.data / "scope-db").glob("*.pdb"))
    pairs = choose_pairs(arguments.data, domains, arguments.pairs, rng)
    report("measure", "value", "target")
    with tempfile.TemporaryDirectory() as scratch:
        results = check_compare(arguments.embedsim, pairs, Path(scratch))
        results.append(check_matrix(arguments.embedsim, domains, rng, Path(scratch)))
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
