#!/usr/bin/env python3
"""Measure both aligners against HOMSTRAD's curated alignments.

DATA_DIR holds `homstrad-first`, `homstrad-last` and `homstrad-labels.tsv`, whose lines give each
pair's names and gapped sequences in turn. Recall is the share of the curated residue pairs that are
found, and precision the share of those found that are curated; each is a mean over the families.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path
from statistics import mean

BUILT_BINARY = Path(__file__).resolve().parent.parent / "target" / "release" / "embedsim"


def paired(first: str, second: str, starts: tuple[int, int] = (1, 1)) -> set[tuple[int, int]]:
    """The positions that two gapped sequences put in one column."""
    pairs = set()
    one, other = starts
    for letters in zip(first, second, strict=True):
        if "-" not in letters:
            pairs.add((one, other))
        one += letters[0] != "-"
        other += letters[1] != "-"
    return pairs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_DIR")
    parser.add_argument("--embedsim", type=Path, default=BUILT_BINARY)
    arguments = parser.parse_args()
    data = arguments.data.resolve()
    rows = [line.split("\t") for line in (data / "homstrad-labels.tsv").read_text().splitlines()]
    families = list(zip(rows[::2], rows[1::2], strict=True))
    curated = [paired(first[1], last[1]) for first, last in families]

    with tempfile.NamedTemporaryFile("w") as listing:
        for (first, _), (last, _) in families:
            print(
                data / f"homstrad-first/{first}.pdb",
                data / f"homstrad-last/{last}.pdb",
                sep="\t",
                file=listing,
            )
        listing.flush()
        for method in ("embedding", "tm"):
            command = [
                arguments.embedsim,
                "compare",
                "--pairs",
                listing.name,
                "--alignment",
                method,
            ]
            command += ["--format", "m8", "--columns", "qaln,taln,qstart,tstart"]
            lines = subprocess.check_output(command, text=True).splitlines()
            found = [paired(q, t, (int(i), int(j))) for q, t, i, j in map(str.split, lines)]
            both = list(zip(found, curated, strict=True))
            recall = mean(len(ours & theirs) / len(theirs) for ours, theirs in both)
            precision = mean(len(ours & theirs) / len(ours) for ours, theirs in both)
            print(f"--alignment {method}: recall {recall:.3f}, precision {precision:.3f}")


if __name__ == "__main__":
    main()
