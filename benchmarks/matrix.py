#!/usr/bin/env python3
"""Time `embedsim matrix` from a database to `.npy`, beside numpy's product and save.

The database holds the first structures of FOLDER. Times are wall time, the best of several runs.
Ours is the whole process; numpy's leaves out starting Python and loading the vectors.
"""

import argparse
import subprocess
import tempfile
import timeit
from functools import partial
from pathlib import Path

import numpy as np

BUILT_BINARY = Path(__file__).resolve().parent.parent / "target" / "release" / "embedsim"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("structures", type=Path, metavar="FOLDER")
    parser.add_argument("--entries", type=int, default=10_000)
    parser.add_argument("--embedsim", type=Path, default=BUILT_BINARY)
    arguments = parser.parse_args()
    files = sorted(arguments.structures.resolve().iterdir())[: arguments.entries]

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def embedsim(*words: str) -> None:
            subprocess.run([arguments.embedsim.resolve(), *words], cwd=folder, check=True)

        (folder / "list.txt").write_text("\n".join(map(str, files)))
        embedsim("index", "list.txt", "-o", "db")
        embedsim("embed", "db", "-o", "vectors.npy")
        order = np.argsort((folder / "vectors.names.txt").read_text().splitlines())
        vectors = np.load(folder / "vectors.npy")[order]
        # A copy, so that numpy runs its general product and not the one for symmetric results.
        columns = vectors.T.copy()
        jobs = {
            "ours.npy": lambda: embedsim("matrix", "db", "-o", "ours.npy"),
            "numpy.npy": lambda: np.save(folder / "numpy.npy", vectors @ columns),
        }
        ours, theirs = (
            min(timeit.repeat(job, partial((folder / file).unlink, True), repeat=5, number=1))
            for file, job in jobs.items()
        )
        difference = np.abs(np.load(folder / "ours.npy") - np.load(folder / "numpy.npy")).max()
    print(f"embedsim {ours:.3f} s, numpy {theirs:.3f} s: {ours / theirs:.2f} times as long")
    print(f"largest difference {difference:.1e}")


if __name__ == "__main__":
    main()
