#!/usr/bin/env python3
"""Measure `embedsim classify` with a table that leaves the queries out; print a Markdown table.

DATA_DIR holds one folder of structure files for each set, and scope-labels.tsv. The table is
made from scope-db without the entries of the query sets, and calibrated on scope-validation.
A query whose superfamily is still in the table is right if its largest domain is given that
superfamily. One whose superfamily is missing is wrong if any of its domains is given one.
"""

import argparse
import csv
import json
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BARS = (0.0, 0.5, 0.9)
RECIPE = """
start_from = {model}
data = {{ structures = "scope-validation", labels = "scope-labels.tsv" }}
model = {{ {sizes} }}
schedule.steps = 0
[losses.labels]
[classify]
structures = "scope-db"
labels = "scope-labels.tsv"
queries = "scope-validation"
leave_out = {sets}
"""

Row = dict[str, str]


def run(*arguments: str | Path) -> list[Row]:
    """Run a command, and read the table that it prints."""
    text = subprocess.run(arguments, check=True, stdout=subprocess.PIPE, text=True).stdout
    return list(csv.DictReader(text.splitlines(), delimiter="\t"))


def sizes(model: Path) -> str:
    """The network's sizes, from the model's header, as TOML keys."""
    with model.open("rb") as file:
        layout = json.loads(file.read(int.from_bytes(file.read(8), "little")))
    header = json.loads(json.loads(layout["__metadata__"]["embedsim"])["header"])
    return ", ".join(f"{key} = {value}" for key, value in header["architecture"].items())


def named(domain: Row, bar: float) -> str | None:
    """The superfamily that a domain is given with at least this confidence."""
    is_named = domain["superfamily"] != "NA" and float(domain["confidence"]) >= bar
    return domain["superfamily"] if is_named else None


def print_row(title: str, outcomes: Sequence[Sequence[bool]]) -> None:
    """Print the share of queries that count at each bar, if there are any queries."""
    if outcomes:
        shares = (f"{sum(column) / len(outcomes):.1%}" for column in zip(*outcomes, strict=True))
        print(f"| {title} | {len(outcomes)} | {' | '.join(shares)} |")


def report(name: str, rows: list[Row], truth: dict[str, str], covered: set[str]) -> None:
    """Print the rows of one set."""
    queries: dict[str, list[Row]] = {}
    for row in rows:
        queries.setdefault(row["name"], []).append(row)
    right, wrong = [], []
    for query, domains in queries.items():
        if truth[query] in covered:
            largest = max(domains, key=lambda domain: int(domain["residues"]))
            right.append([named(largest, bar) == truth[query] for bar in BARS])
        else:
            wrong.append([any(named(domain, bar) for domain in domains) for bar in BARS])
    print_row(f"`{name}`, superfamily in the table: right", right)
    print_row(f"`{name}`, superfamily missing: given a wrong one", wrong)


def main() -> None:
    """Make the table, classify each set and print the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_DIR")
    parser.add_argument("--embedsim", default=ROOT / "target/release/embedsim")
    parser.add_argument(
        "--model", type=Path, default=ROOT / "crates/core/models/default.safetensors"
    )
    parser.add_argument("--sets", nargs="+", default=["scope-published", "scope-unseen"])
    args = parser.parse_args()

    lines = (args.data / "scope-labels.tsv").read_text().splitlines()
    truth = {name: label.rsplit(".", 1)[0] for name, label in map(str.split, lines)}
    with tempfile.TemporaryDirectory() as temporary:
        recipe, folder = Path(temporary, "held-out.toml"), Path(temporary, "run")
        start = json.dumps(str(args.model.resolve()))
        recipe.write_text(
            RECIPE.format(model=start, sizes=sizes(args.model), sets=json.dumps(args.sets))
        )
        run(args.embedsim, "train", recipe, "--data", args.data, "-o", folder)
        model = folder / "model.safetensors"
        results = {
            name: run(args.embedsim, "classify", args.data / name, "--model", model)
            for name in args.sets
        }

    left_out = {row["name"] for rows in results.values() for row in rows}
    references = run(args.embedsim, "inspect", args.data / "scope-db", "--columns", "name")
    covered = {truth[row["name"]] for row in references if row["name"] not in left_out}
    bars = " | ".join(f"Confidence {bar} or more" if bar else "Any confidence" for bar in BARS)
    print(f"| Queries | Count | {bars} |\n|---|{'--:|' * (len(BARS) + 1)}")
    for name, rows in results.items():
        report(name, rows, truth, covered)


if __name__ == "__main__":
    main()
