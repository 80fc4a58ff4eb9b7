#!/usr/bin/env python3
"""Measure `embedsim site`, and print Markdown tables.

ENTRIES is a folder of whole wwPDB entries, each a .pdb.gz whose name starts with its id in lower
case. LABELS has a name and a SCOPe label on each line. Times are user plus system seconds.
"""

import argparse
import csv
import gzip
import io
import itertools
import math
import random
import re
import resource
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import gemmi

BUILT_BINARY = Path(__file__).resolve().parent.parent / "target" / "release" / "embedsim"
THESEUS = Path("/usr/share/doc/theseus/examples")
TRIAD = "A57,A102,A195"
EVALUES = (0.1, 1, 10)
# Folds within each of these are alike, so a hit between them is not false.
ALIKE_FOLDS = (
    {"b.66", "b.67", "b.68", "b.69", "b.70"},
    {"c.2", "c.3", "c.4", "c.5", "c.27", "c.28", "c.30", "c.31"},
)

Row = dict[str, str]


@dataclass(frozen=True)
class Motif:
    """A site, the superfamily that has it, and a sequence pattern for it."""

    name: str
    entry: str
    residues: str
    superfamily: str
    pattern: str


MOTIFS = (
    Motif("P-loop", "4dst", "A10-17", "c.37.1", "[AG].{4}GK[ST]"),
    Motif("Hydrolase triad", "1ju3", "A117,A259,A287", "c.69.1", "G.S.G"),
    Motif(
        "EF hand",
        "1cll",
        "A20-31",
        "a.39.1",
        "D[^W][DNS][^ILVFYW][DENSTG][DNQGHRK][^GP][LIVMC][DENQSTAGC]..[DE][LIVMFYW]",
    ),
    Motif(
        "C2H2 zinc finger",
        "1g2f",
        "F207,F212,F225,F229",
        "g.37.1",
        "C.{2,4}C...[LIVMFYWC].{8}H.{3,5}H",
    ),
    Motif("Trypsin triad", "1bju", TRIAD, "b.47.1", "G[DE]SG[GS]"),
    Motif("Subtilisin triad", "1cse", "E32,E64,E221", "c.41.1", "GTS.[SA].P"),
)


def run(*command: str | Path) -> str:
    """The output of a command that must succeed."""
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(f"{done.stderr}{command[0]} failed with status {done.returncode}")
    return done.stdout


def rows(*command: str | Path) -> list[Row]:
    """The table that a command prints."""
    return list(csv.DictReader(io.StringIO(run(*command)), delimiter="\t"))


def seconds(*command: str | Path) -> float:
    """The processor time that a command takes."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(*command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def table(header: str, lines: Iterable[Iterable[object]]) -> None:
    """Print a Markdown table whose column names are parted by bars."""
    print(f"| {header} |\n|---{'|--:' * header.count('|')}|")
    for line in lines:
        print("|", " | ".join(map(str, line)), "|", flush=True)
    print()


def entry(folder: Path, code: str) -> Path:
    """The file of a wwPDB entry."""
    for path in folder.glob(f"{code}*"):
        return path
    raise SystemExit(f"{folder} has no file for the entry {code}")


def read_labels(path: Path) -> dict[str, str]:
    """Each name's label."""
    return {name: label for name, label, *_ in map(str.split, path.read_text().splitlines())}


def motifs(options: argparse.Namespace) -> None:
    """Precision and recall by superfamily, beside a sequence pattern's."""
    labels = read_labels(options.labels)
    chains = rows(options.embedsim, "inspect", options.database)

    def line(motif: Motif) -> list[object]:
        members = {
            c["name"] for c in chains if labels[c["name"]].startswith(f"{motif.superfamily}.")
        }

        def rates(names: list[str]) -> tuple[float, float]:
            found = len(members.intersection(names))
            return found / max(len(names), 1), found / len(members)

        query = entry(options.entries, motif.entry)
        site = ("site", query, options.database, "--residues", motif.residues, "-e", "1000")
        hits = rows(options.embedsim, *site)
        names = [hit["target"] for hit in hits]
        pattern = rates([c["name"] for c in chains if re.search(motif.pattern, c["sequence"])])
        curve = [rates(names[:count]) for count in range(1, len(names) + 1)]
        at_pattern = max((recall for share, recall in curve if share >= pattern[0]), default=0)
        cuts = [rates([h["target"] for h in hits if float(h["evalue"]) <= e]) for e in (1, 10)]
        pairs = [f"{share:.2f} / {recall:.2f}" for share, recall in (*cuts, pattern)]
        return [f"{motif.name}, {motif.superfamily}", len(members), *pairs, f"{at_pattern:.2f}"]

    header = "Motif | Members | E ≤ 1 | E ≤ 10 | Pattern | Recall at the pattern's precision"
    table(header, map(line, MOTIFS))


def first_model(path: Path) -> gemmi.Model:
    """That of a PDB file, whose last columns hold line numbers if it is old."""
    return gemmi.read_pdb(str(path), max_line_length=72)[0]


def has_intact_triad(path: Path) -> bool:
    """Whether some His has hydrogen bonds under 3.5 Å from NE2 to a Ser and ND1 to an Asp."""
    residues = [residue for chain in first_model(path) for residue in chain]

    def atoms(name: str, *wanted: str) -> list[gemmi.Position]:
        return [a.pos for r in residues if r.name == name for a in r if a.name in wanted]

    def bonds(residue: gemmi.Residue, name: str, others: list[gemmi.Position]) -> bool:
        return any(a.pos.dist(other) < 3.5 for a in residue if a.name == name for other in others)

    serines, aspartates = atoms("SER", "OG"), atoms("ASP", "OD1", "OD2")
    histidines = (residue for residue in residues if residue.name == "HIS")
    return any(bonds(r, "NE2", serines) and bonds(r, "ND1", aspartates) for r in histidines)


def triads(options: argparse.Namespace) -> None:
    """Trypsin's triad against trypsins and dehydrogenases with all their atoms."""
    trypsins, decoys = (sorted((THESEUS / kind).glob("*.pdb.gz")) for kind in ("trypsins", "ldh"))
    others = [entry(options.entries, code) for code in ("1cse", "1ju3")]
    wanted = ([path for path in trypsins if has_intact_triad(path)], trypsins, others)

    def line(tool: str, files: list[str], times: list[float]) -> list[object]:
        wrong = {path.stem for path in decoys}
        names = (Path(file).name for file in files)
        ahead = set(itertools.takewhile(lambda name: name not in wrong, names))
        found = (f"{sum(p.stem in ahead for p in paths)} of {len(paths)}" for paths in wanted)
        return [tool, *found, *(f"{time:.2f} s" for time in times)]

    with tempfile.TemporaryDirectory() as scratch:
        folder, index = Path(scratch, "files"), Path(scratch, "index")
        folder.mkdir()
        # Folddisco stops at the short lines of these files unless they are unpacked.
        own = entry(options.entries, "1bju")
        query = Path(scratch, own.stem)
        query.write_bytes(gzip.decompress(own.read_bytes()))
        for path in trypsins + decoys + others:
            (folder / path.stem).write_bytes(gzip.decompress(path.read_bytes()))
        site = (options.embedsim, "site", query, index, "--residues", TRIAD, "--columns", "tset")
        times = [seconds(options.embedsim, "index", folder, "-o", index), seconds(*site)]
        lines = [line("embedsim", [hit["tset"] for hit in rows(*site)], times)]
        if options.folddisco:
            index = Path(scratch, "folddisco")
            ask = (options.folddisco, "query", "-p", query, "-q", TRIAD, "-i", index, "--header")
            times = [seconds(options.folddisco, "index", "-p", folder, "-i", index), seconds(*ask)]
            lines.append(line("Folddisco", [hit["tid"] for hit in rows(*ask)], times))
            hits = sorted(rows(*ask), key=lambda h: (-int(h["node_count"]), float(h["rmsd"])))
            lines.append(line("Folddisco, by count and RMSD", [h["tid"] for h in hits], times))
    table("Tool | Intact triads | All trypsins | Other folds | Index | Query", lines)


def random_site(path: Path, size: int, draw: random.Random) -> str | None:
    """Some of the twice as many residues that are nearest a random one, if the chain has enough."""
    chain = first_model(path)[0]
    alphas = [
        (r, atom.pos) for r in chain if r.het_flag == "A" and (atom := r.find_atom("CA", "*"))
    ]
    if len(alphas) < max(2 * size, 50) or any(residue.name == "UNK" for residue, _ in alphas):
        return None
    centre = draw.choice(alphas)[1]
    near = sorted(alphas, key=lambda alpha: alpha[1].dist(centre))[: 2 * size + 6]
    name = chain.name or "_"
    return ",".join(f"{name}:{residue.seqid}" for residue, _ in draw.sample(near, size))


def calibration(options: argparse.Namespace) -> None:
    """False hits of random sites. Without labels, a hit is false if `search` does not find it."""
    embedsim = (options.embedsim, "--model", options.model)
    labels = read_labels(options.labels) if options.labels else {}
    files, draw = sorted(options.queries.glob("*.pdb*")), random.Random(options.seed)

    def folds(name: str) -> set[str]:
        fold = ".".join(labels[name].split(".")[:2])
        return next((alike for alike in ALIKE_FOLDS if fold in alike), {fold})

    def judge(path: Path) -> Callable[[Row], bool]:
        if labels:
            return lambda hit: folds(hit["query"]) != folds(hit["target"])
        related = {hit["target"] for hit in rows(*embedsim, "search", path, options.database)}
        return lambda hit: hit["target"] not in related

    def line(size: int) -> list[object]:
        counts: list[list[int]] = []
        while len(counts) < options.sites:
            path = draw.choice(files)
            if residues := random_site(path, size, draw):
                hits = rows(*embedsim, "site", path, options.database, "--residues", residues)
                false = [float(hit["evalue"]) for hit in filter(judge(path), hits)]
                counts.append([sum(evalue <= limit for evalue in false) for limit in EVALUES])
        means = [f"{statistics.mean(column):.2f}" for column in zip(*counts, strict=True)]
        at_ten = sorted(count[-1] for count in counts)
        spread = " / ".join(str(at_ten[math.ceil(p * len(at_ten)) - 1]) for p in (0.1, 0.5, 0.9))
        return [size, *means, spread]

    header = (
        "Residues | E ≤ 0.1 | E ≤ 1 | E ≤ 10 | At E ≤ 10: lowest tenth / median / highest tenth"
    )
    table(header, map(line, options.sizes))


def speed(options: argparse.Namespace) -> None:
    """One site against a database, beside one Foldseek query."""
    jobs = {
        "Triad, 3 residues": ("1bju", "--residues", TRIAD),
        "P-loop, 8 residues": ("4dst", "--residues", "A10-17"),
        "NAD site, 31 residues": ("1het", "--ligand", "NAD:A402", "--radius", "4.3"),
    }
    with tempfile.TemporaryDirectory() as scratch:
        commands: dict[str, tuple[str | Path, ...]] = {
            name: (options.embedsim, "site", entry(options.entries, code), options.database, *site)
            for name, (code, *site) in jobs.items()
        }
        if options.foldseek:
            program, database = options.foldseek
            query, hits = entry(options.entries, "1bju"), Path(scratch, "hits")
            commands["Foldseek, 1bju"] = (program, "easy-search", query, database, hits, scratch)
        medians = {n: statistics.median(seconds(*c) for _ in range(3)) for n, c in commands.items()}
    table("Query | Processor time", ((name, f"{time:.2f} s") for name, time in medians.items()))


def main() -> None:
    """Run the benchmark that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--embedsim", default=BUILT_BINARY)
    commands = parser.add_subparsers(required=True)

    def command(job: Callable[[argparse.Namespace], None], *paths: str) -> argparse.ArgumentParser:
        added = commands.add_parser(job.__name__, help=job.__doc__)
        added.set_defaults(job=job)
        for name in paths:
            added.add_argument(name, type=Path, metavar=name.upper())
        return added

    command(motifs, "entries", "database", "labels")
    command(triads, "entries").add_argument("--folddisco", metavar="PROGRAM")
    timed = command(speed, "entries", "database")
    timed.add_argument("--foldseek", nargs=2, metavar=("PROGRAM", "DATABASE"))
    drawn = command(calibration, "queries", "database")
    drawn.add_argument("--labels", type=Path)
    drawn.add_argument("--model", default="default")
    drawn.add_argument("--sizes", type=int, nargs="+", default=[3, 5, 10, 30])
    drawn.add_argument("--sites", type=int, default=30, help="of each size")
    drawn.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    options.job(options)


if __name__ == "__main__":
    main()
