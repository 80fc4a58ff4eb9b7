#!/usr/bin/env python3
"""Search by sequence alone, with embedsim, plain ESM-2 and MMseqs2, and print a Markdown table.

    cargo build --release --example features

DATA_DIR holds one folder of structure files for each set. The queries' sequences are written as
FASTA. embedsim searches the targets' structures with them, and the others the targets' sequences.
"""

import argparse
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from sensitivity import BUILT_BINARY, read_queries, sensitivities

LANGUAGE_MODEL = "facebook/esm2_t12_35M_UR50D"
# Far more hits than rank above a query's first false one, so that no cut-off limits a score.
MAX_HITS = "2000"
MAX_EVALUE = "10000"
SEARCHES = {"aligned": ("-e", MAX_EVALUE), "global": ("--mode", "global")}


def run(*arguments: str | Path) -> str:
    """Run a command, and return its standard output. If it fails, stop."""
    command = [str(argument) for argument in arguments]
    print(shlex.join(command), file=sys.stderr)
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed with status {done.returncode}")
    return done.stdout


def write_fasta(embedsim: str, structures: Path, fasta: Path) -> None:
    """Write the sequences of a folder's chains, and say how many have none."""
    table = run(embedsim, "inspect", structures, "--columns", "name,sequence")
    rows = [line.split("\t") for line in table.splitlines()[1:]]
    records = [f">{name}\n{sequence}\n" for name, sequence in rows if sequence.strip("X")]
    fasta.write_text("".join(records))
    print(f"{fasta}: {len(records)} of {len(rows)} chains have a sequence", file=sys.stderr)


def write_cosines(program: Path, cache: Path, sides: list[Path], hits: Path) -> None:
    """Rank by the cosine of mean features: as they are, or standardised over the targets."""
    names, means = [], []
    for fasta in sides:
        lines = fasta.read_text().splitlines()
        names.append([header[1:] for header in lines[::2]])
        text = "\n".join(lines[1::2]).encode()
        values = subprocess.check_output([program, LANGUAGE_MODEL, cache], input=text)
        means.append(np.frombuffer(values, "<f4").reshape(len(names[-1]), -1))
    if hits.stem == "esm-standardised":
        means = [(side - means[1].mean(axis=0)) / means[1].std(axis=0) for side in means]
    queries, targets = (side / np.linalg.norm(side, axis=1, keepdims=True) for side in means)
    with hits.open("w") as table:
        for query, cosines in zip(names[0], queries @ targets.T, strict=True):
            for target in np.argsort(-cosines)[: int(MAX_HITS)]:
                print(query, names[1][target], cosines[target], sep="\t", file=table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_DIR")
    parser.add_argument("--queries", default="scope-published", help="a folder of DATA_DIR")
    parser.add_argument("--targets", default="scope-db", help="a folder of DATA_DIR")
    parser.add_argument("--output", type=Path, default=Path("sequence-hits"), help="a folder")
    parser.add_argument("--embedsim", default=str(BUILT_BINARY), help="the program")
    parser.add_argument("--model", default="default", help="embedsim's model")
    parser.add_argument("--features", type=Path, default=BUILT_BINARY.parent / "examples/features")
    tools = [*SEARCHES, "esm", "esm-standardised", "mmseqs"]
    parser.add_argument("--only", nargs="+", choices=tools, default=tools)
    args = parser.parse_args()

    args.output.mkdir(parents=True, exist_ok=True)
    queries, targets = args.output / f"{args.queries}.fasta", args.data / args.targets
    write_fasta(args.embedsim, args.data / args.queries, queries)
    with tempfile.TemporaryDirectory() as scratch:
        embedsim, database = (args.embedsim, "--model", args.model), Path(scratch, "targets.db")
        for name in (name for name in SEARCHES if name in args.only):
            if not database.exists():
                run(*embedsim, "index", targets, "-o", database)
            table = ("--format", "m8", "--columns", "query,target,score")
            options = (*SEARCHES[name], "--max-hits", MAX_HITS, *table)
            run(*embedsim, "search", queries, database, *options, "-o", args.output / f"{name}.tsv")
        sequences = Path(scratch, "targets.fasta")
        write_fasta(args.embedsim, targets, sequences)
        for name in (name for name in args.only if name.startswith("esm")):
            cache, hits = args.output / "means.features", args.output / f"{name}.tsv"
            write_cosines(args.features, cache, [queries, sequences], hits)
        if "mmseqs" in args.only:
            files = (queries, sequences, args.output / "mmseqs.tsv", Path(scratch, "mmseqs"))
            limits = ("-s", "7.5", "-e", MAX_EVALUE, "--max-seqs", MAX_HITS)
            run("mmseqs", "easy-search", *files, *limits, "--format-output", "query,target,bits")

    print("| Search | Family | Superfamily | Fold | At one error |\n|---|--:|--:|--:|--:|")
    for name in args.only:
        found = list(read_queries(args.data, args.queries, args.output / f"{name}.tsv"))
        print("| " + " | ".join([name, *sensitivities(found, args.queries)]) + " |")


if __name__ == "__main__":
    main()
