#!/usr/bin/env python3
"""Plot sensitivity against time for embedsim, Foldseek and Reseek, and print the same as a table.

It needs matplotlib, and `foldseek` and `reseek` on the PATH. Each search reads query files and a
database that is already built. Hits and times are kept in WORK_DIR; a search whose files are there
is not run again.
"""

import argparse
import math
from pathlib import Path

from matplotlib import pyplot
from search import measure
from sensitivity import BUILT_BINARY, read_queries, sensitivities

INDEXING = {
    "embedsim": "index {targets} -o {database} --threads {threads}",
    "Foldseek": "createdb {targets} {database} --threads {threads}",
    "Reseek": "-convert {targets} -bca {database} -threads {threads}",
}
SEARCHING = {
    "embedsim": "search {queries} {database} -o {hits} --threads {threads} --format m8",
    "Foldseek": "easy-search {queries} {database} {hits} {hits}.tmp --threads {threads}",
    "Reseek": "-search {queries} -db {database} -output {hits} -threads {threads}",
}
COLUMNS = {
    "embedsim": "--columns query,target,score",
    "Foldseek": "--format-output query,target,bits",
    "Reseek": "-columns query+target+pvalue",
}
SETTINGS = {
    "embedsim": ["--mode global", "", "--exhaustive"],
    "Foldseek": ["-s 5.5", "-s 7.5", ""],
    "Reseek": ["-fast", "-sensitive"],
}
COLOURS = {"embedsim": "#0b66c3", "Foldseek": "#d1600f", "Reseek": "#5b6470"}


def rank_by_pvalue(hits: Path) -> None:
    """Rewrites Reseek's table with our names, and a score that rises as the P-value falls."""
    rows = [line.split("\t") for line in hits.read_text().splitlines()]
    with hits.open("w") as table:
        for *names, pvalue in rows:
            score = -math.log(max(float(pvalue), 1e-300))
            print(*(name.removesuffix("_A") for name in names), score, sep="\t", file=table)


def search(tool: str, setting: str, arguments: argparse.Namespace) -> tuple[float, Path]:
    """The seconds that it took, and its hits."""
    hits = arguments.work / f"{tool}{setting.replace(' ', '')}.tsv"
    time = hits.with_suffix(".seconds")
    if not time.exists():
        program = arguments.embedsim if tool == "embedsim" else tool.lower()
        values = {
            "queries": arguments.data / arguments.queries,
            "targets": arguments.data / f"{arguments.queries.split('-')[0]}-db",
            "database": arguments.work / (tool + (".bca" if tool == "Reseek" else ".db")),
            "threads": arguments.threads,
            "hits": hits,
        }

        def run(line: str) -> float:
            return measure(program, *(word.format(**values) for word in line.split())).seconds

        if not values["database"].exists():
            run(INDEXING[tool])
        seconds = run(f"{SEARCHING[tool]} {COLUMNS[tool]} {setting}")
        if tool == "Reseek":
            rank_by_pvalue(hits)
        time.write_text(str(seconds))
    return float(time.read_text()), hits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_DIR")
    parser.add_argument("work", type=Path, metavar="WORK_DIR")
    parser.add_argument("--queries", default="scope-unseen")
    parser.add_argument("--tools", nargs="+", choices=SETTINGS, default=list(SETTINGS))
    parser.add_argument("--threads", default="2")
    parser.add_argument("--embedsim", type=Path, default=BUILT_BINARY)
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)

    print("| Search | Seconds | Family | Superfamily | Fold | At one error |")
    print("|---|--:|--:|--:|--:|--:|")
    figure, panels = pyplot.subplots(1, 2, figsize=(9, 3.6), layout="constrained")
    for tool in arguments.tools:
        points = []
        for setting in SETTINGS[tool]:
            seconds, hits = search(tool, setting, arguments)
            queries = list(read_queries(arguments.data, arguments.queries, hits))
            found = sensitivities(queries, arguments.queries)
            title = f"{tool} `{setting}`" if setting else tool
            print("| " + " | ".join([title, f"{seconds:.3g}", *found]) + " |", flush=True)
            points.append((seconds, float(found[1]), float(found[2])))
        times, *levels = zip(*points, strict=True)
        for panel, shares in zip(panels, levels, strict=True):
            panel.plot(times, shares, "o-", color=COLOURS[tool], label=tool)
            for setting, point in zip(SETTINGS[tool], zip(times, shares, strict=True), strict=True):
                # The lines rise to the right, so below and to the right of a point is clear.
                style = {"textcoords": "offset points", "fontsize": 8, "color": COLOURS[tool]}
                offset = (-8, 6) if setting == SETTINGS[tool][-1] else (3, -10)
                panel.annotate(setting or "default", point, offset, **style)
    for panel, level in zip(panels, ["Same superfamily", "Same fold"], strict=True):
        panel.set(title=level, xscale="log", xlabel="Seconds")
        panel.xaxis.set_major_formatter("{x:g}")
        panel.margins(0.12)
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("Share found before the first false hit")
    panels[1].legend(frameon=False, loc="center right")
    figure.savefig(arguments.work / "tradeoff.png", dpi=130)


if __name__ == "__main__":
    main()
