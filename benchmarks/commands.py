#!/usr/bin/env python3
"""Time every command on small, large and odd inputs, and print a Markdown table of wall seconds.

Each job runs as the program, as the program with AVX2 alone, as a Python call (without the import),
and as the usual tool where there is one: `foldseek` or `TMalign`, from the PATH. Searches are
against all of TARGETS, already indexed. `compare` is against the input's own first chain.
"""

import argparse
import itertools
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import gemmi
import numpy as np
from enlarge import read_trace
from sensitivity import BUILT_BINARY

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
TRYPSIN = EXAMPLES / "proteases" / "1A0J_A.pdb.gz"
TITLES = {
    "one": "1 file",
    "hundred": "100",
    "many": "10,000",
    "peptide": "10 residues",
    "long": "5,000 residues",
    "atoms": "A million atoms",
}
WAYS = ("program", "avx2", "python", "peer")
CALL = """
import time, embedsim
embedsim.Table
start = time.perf_counter()
embedsim.{call}
print(time.perf_counter() - start)
"""
# Quicker jobs are run again until they have had this long, and their best time counts.
ENOUGH_SECONDS = 0.5


@dataclass(frozen=True)
class Job:
    """In each form, `{x}` stands for the input and `{first}` for its first chain."""

    title: str
    line: str
    call: str
    peer: str = ""
    left_out: tuple[str, ...] = ()


JOBS = [
    Job("inspect", "inspect {x} -o out.tsv", "inspect('{x}')"),
    Job("embed", "embed {x} -o out.npy", "embed('{x}')"),
    Job("index", "index {x} -o {x}.db", "index('{x}', '{x}.db')", "foldseek createdb {x} tmp/db"),
    Job("db verify", "db verify {x}.db", "db.verify('{x}.db')"),
    Job("db merge", "db merge {x}.db -o out.db", "db.merge('{x}.db', 'out.db')"),
    Job(
        "search",
        "search {x} targets.db --format m8 -o out.tsv",
        "search('{x}', 'targets.db')",
        "foldseek easy-search {x} targets out.tsv tmp",
    ),
    Job(
        "compare",
        "compare {x} {first} -o out.tsv",
        "compare('{x}', '{first}')",
        "TMalign {first} {first}",
    ),
    Job("matrix", "matrix {x} -o out.npy", "matrix('{x}')"),
    Job(
        "matrix --metric tmscore",
        "matrix {x} --metric tmscore -o out.npy",
        "matrix('{x}', metric='tmscore')",
        left_out=("many", "atoms"),
    ),
    Job("classify", "classify {x} -o out.tsv", "classify('{x}')"),
    Job(
        "site",
        f"site {TRYPSIN.name} {{x}} --residues A57,A102,A195 -o out.tsv",
        f"site('{TRYPSIN.name}', '{{x}}', residues='A57,A102,A195')",
    ),
    Job("cluster", "cluster {x} -o out", "cluster('{x}')", "foldseek easy-cluster {x} out tmp"),
]


def write_trace(path: Path, sources: list[Path], residues: int) -> None:
    """One chain of so many residues: the sources, each set down beside the last."""
    lines: list[str] = []
    for place, trace in enumerate(map(read_trace, sources)):
        corner = 50 * np.array([place % 4, place // 4 % 4, place // 16])
        points = trace.points - trace.points.mean(axis=0) + corner
        for name, (x, y, z) in zip(trace.residues, points, strict=True):
            number = len(lines) + 1
            start = f"ATOM  {number:5}  CA  {name.decode()} A{number:4}"
            lines.append(f"{start}    {x:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00           C\n")
    path.write_text("".join(lines[:residues]))


def write_million_atoms(path: Path) -> None:
    """The full-atom examples, again and again, on a grid."""
    # Old files have other things than charges in their last columns.
    files = sorted(EXAMPLES.glob("*/*.gz"))
    sources = [gemmi.read_pdb(str(file), max_line_length=72)[0][0] for file in files]
    model, atoms = gemmi.Model(1), 0
    for place, source in enumerate(itertools.cycle(sources)):
        chain = model.add_chain(source)
        chain.name = f"C{place}"
        corner = gemmi.Position(100 * (place % 9), 100 * (place // 9 % 9), 100 * (place // 81))
        for atom in itertools.chain.from_iterable(chain):
            atom.pos += corner
        if (atoms := atoms + chain.count_atom_sites()) >= 1_000_000:
            break
    structure = gemmi.Structure()
    structure.add_model(model)
    structure.setup_entities()
    structure.make_mmcif_document().write_file(str(path))


def write_inputs(targets: Path, folder: Path) -> dict[str, tuple[str, str]]:
    """Each input, and its first chain."""
    files = sorted(targets.iterdir())
    random.Random(0).shuffle(files)
    for name, count in [("hundred", 100), ("many", 10_000)]:
        (folder / f"{name}.tsv").write_text("".join(f"{file}\n" for file in files[:count]))
    shutil.copy(sorted(files, key=os.path.getsize)[len(files) // 2], folder / "one.pdb")
    shutil.copy(TRYPSIN, folder)
    write_trace(folder / "peptide.pdb", files[:1], 10)
    write_trace(folder / "long.pdb", files[:100], 5000)
    write_million_atoms(folder / "atoms.cif")
    alone = {name: (f"{name}.pdb", f"{name}.pdb") for name in ("one", "peptide", "long")}
    lists = {name: (f"{name}.tsv", str(files[0])) for name in ("hundred", "many")}
    return alone | lists | {"atoms": ("atoms.cif", "atoms.cif:C0")}


def seconds(words: list[str], way: str, folder: Path, limit: float) -> str:
    environment = os.environ | ({"EMBEDSIM_SIMD": "avx2"} if way == "avx2" else {})
    times: list[float] = []
    first_start = time.perf_counter()
    while time.perf_counter() - first_start < ENOUGH_SECONDS:
        shutil.rmtree(folder / "tmp", ignore_errors=True)  # or Foldseek would resume
        (folder / "tmp").mkdir()
        start = time.perf_counter()
        command = ["timeout", str(limit), *words]
        run = subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=False)
        if run.returncode != 0:
            print(*words, run.stderr.decode()[-500:], file=sys.stderr)
            return f">{limit:g}" if run.returncode == 124 else "fails"
        times.append(float(run.stdout) if way == "python" else time.perf_counter() - start)
    return f"{min(times):.2g}" if min(times) < 10 else f"{min(times):.0f}"


def command(job: Job, way: str, name: str, paths: tuple[str, str], program: str) -> list[str]:
    """Empty if that way does not do this job."""
    line, call, peer = (
        form.format(x=paths[0], first=paths[1]) for form in (job.line, job.call, job.peer)
    )
    if name in job.left_out or (way == "peer" and "TMalign" in peer and paths[0] != paths[1]):
        return []
    ways = {"python": [sys.executable, "-c", CALL.format(call=call)], "peer": peer.split()}
    return ways.get(way, [program, *line.split()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", type=Path, metavar="TARGETS", help="10,000 or more PDB files")
    parser.add_argument("--inputs", nargs="+", choices=TITLES, default=list(TITLES))
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS)
    parser.add_argument("--limit", type=float, default=120, help="seconds for one run")
    parser.add_argument("--embedsim", type=Path, default=BUILT_BINARY)
    arguments = parser.parse_args()
    program, targets = str(arguments.embedsim.resolve()), arguments.targets.resolve()

    print("| Job | Way | " + " | ".join(TITLES[name] for name in arguments.inputs) + " |")
    print("|---|---|" + "--:|" * len(arguments.inputs))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        inputs = write_inputs(targets, folder)
        subprocess.run([program, "index", targets, "-o", folder / "targets.db"], check=True)
        if "peer" in arguments.ways:
            createdb = ["foldseek", "createdb", str(targets), str(folder / "targets"), "-v", "1"]
            subprocess.run(createdb, check=True)
        for job, way in itertools.product(JOBS, arguments.ways):
            commands = [command(job, way, name, inputs[name], program) for name in arguments.inputs]
            if any(commands):
                cells = [seconds(c, way, folder, arguments.limit) if c else "" for c in commands]
                label = job.peer.split()[0] if way == "peer" else way
                print("| " + " | ".join([f"`{job.title}`", label, *cells]) + " |", flush=True)


if __name__ == "__main__":
    main()
