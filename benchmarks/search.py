#!/usr/bin/env python3
"""Time embedsim beside Foldseek, in one run, and print a Markdown table.

DATA_DIR holds one folder of structure files for each set. Times are wall time from the start of a
process to its exit, with the inputs in the page cache. Memory is the peak resident size of the
largest process, mapped files included; it never reads below this script's own, about 20 MB.
Foldseek runs `createdb`, then `easy-search` from query files against that database, with default
settings and no `createindex`.
"""

import argparse
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

MODES = {"global": ("--mode", "global"), "aligned": ("--format", "m8")}
STEPS = ("index", *MODES, "one")
BUILT_BINARY = Path(__file__).resolve().parent.parent / "target" / "release" / "embedsim"
MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Cost:
    """What running a command took."""

    seconds: float
    megabytes: float


def measure(*arguments: str | Path) -> Cost:
    """Run a command to its end. If it fails, show its output and stop."""
    command = [str(argument) for argument in arguments]
    print(shlex.join(command), file=sys.stderr)
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            log.seek(0)
            sys.exit(f"{log.read()}{command[0]} failed with status {process.returncode}")
    return Cost(seconds, usage.ru_maxrss * MAXRSS_BYTES / 1e6)


def median(run: Callable[[], Cost], repeats: int) -> Cost:
    """The median time and the highest memory of several runs."""
    costs = [run() for _ in range(repeats)]
    seconds = statistics.median(cost.seconds for cost in costs)
    return Cost(seconds, max(cost.megabytes for cost in costs))


@dataclass(frozen=True)
class Embedsim:
    """Our commands, with their files in `folder`."""

    program: str
    threads: str
    folder: Path

    def index(self, targets: Path) -> Cost:
        return self.run("index", targets, "-o", self.folder / "embedsim.db")

    def search(self, queries: Path, *options: str) -> Cost:
        database, output = self.folder / "embedsim.db", self.folder / "embedsim.tsv"
        return self.run("search", queries, database, *options, "-o", output)

    def run(self, *arguments: str | Path) -> Cost:
        return measure(self.program, "--threads", self.threads, *arguments)


@dataclass(frozen=True)
class Foldseek:
    """Foldseek's commands, with their files in `folder`."""

    threads: str
    folder: Path

    def index(self, targets: Path) -> Cost:
        return self.run("createdb", targets, self.folder / "foldseek")

    def search(self, queries: Path) -> Cost:
        database, output = self.folder / "foldseek", self.folder / "foldseek.m8"
        # A new scratch folder each time, or Foldseek would resume from the last run's files.
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            return self.run("easy-search", queries, database, output, scratch)

    def run(self, *arguments: str | Path) -> Cost:
        return measure("foldseek", *arguments, "--threads", self.threads)


def files_in(folder: Path) -> list[Path]:
    """The files under a folder, from the smallest to the largest."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return sorted(files, key=lambda path: (path.stat().st_size, path))


def run_steps(
    options: argparse.Namespace, ours: Embedsim, peer: Foldseek | None
) -> Iterator[tuple[str, Cost, Cost | None]]:
    """Each chosen job, with our cost and Foldseek's."""
    targets, queries = options.data / options.targets, options.data / options.queries
    query_files = files_in(queries)
    for path in files_in(targets) + query_files:
        path.read_bytes()  # so that the first program does not pay for the disk

    indexing = ours.index(targets), peer.index(targets) if peer else None
    if "index" in options.steps:
        yield f"Index `{options.targets}`", *indexing

    modes = {step: flags for step, flags in MODES.items() if step in options.steps}
    peer_search = peer.search(queries) if peer and modes else None
    for step, flags in modes.items():
        yield f"Search `{options.queries}`, {step}", ours.search(queries, *flags), peer_search

    if "one" in options.steps:
        query, repeats = query_files[len(query_files) // 2], options.repeats
        peer_search = median(lambda: peer.search(query), repeats) if peer else None
        for step, flags in MODES.items():
            cost = median(partial(ours.search, query, *flags), repeats)
            yield f"One query (`{query.name}`), {step}", cost, peer_search


def table(rows: list[tuple[str, Cost, Cost | None]]) -> str:
    """The results as Markdown. A speed-up is Foldseek's time over ours."""
    lines = [
        "| Job | embedsim | Foldseek | Speed-up | embedsim memory | Foldseek memory |",
        "|---|--:|--:|--:|--:|--:|",
    ]
    for job, ours, peer in rows:
        cells = [
            job,
            f"{ours.seconds:.3f} s",
            f"{peer.seconds:.3f} s" if peer else "-",
            f"{peer.seconds / ours.seconds:.2f}x" if peer else "-",
            f"{ours.megabytes:.0f} MB",
            f"{peer.megabytes:.0f} MB" if peer else "-",
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def parse_options() -> argparse.Namespace:
    """The command line, checked before any long work starts."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("data", type=Path, metavar="DATA_DIR")
    parser.add_argument("--targets", default="scope-db", help="the set to index")
    parser.add_argument("--queries", default="scope-unseen", help="the set to search with")
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS, help="what to time")
    parser.add_argument("--repeats", type=int, default=5, help="runs of the median-sized query")
    parser.add_argument("--threads", type=int, default=2, help="for both programs")
    parser.add_argument("--embedsim", default=str(BUILT_BINARY), help="our program")
    parser.add_argument("--no-foldseek", action="store_true", help="time embedsim alone")
    options = parser.parse_args()

    if min(options.repeats, options.threads) < 1:
        parser.error("--repeats and --threads must be at least 1")
    for folder in (options.data / options.targets, options.data / options.queries):
        if not files_in(folder):
            parser.error(f"no files in {folder}")
    if not shutil.which(options.embedsim):
        parser.error(f"{options.embedsim} not found; run `cargo build --release`")
    if not options.no_foldseek and not shutil.which("foldseek"):
        parser.error("foldseek is not on the PATH; add it, or pass --no-foldseek")
    return options


def main() -> None:
    options = parse_options()
    with tempfile.TemporaryDirectory() as folder:
        ours = Embedsim(options.embedsim, str(options.threads), Path(folder))
        peer = None if options.no_foldseek else Foldseek(ours.threads, ours.folder)
        print(table(list(run_steps(options, ours, peer))))


if __name__ == "__main__":
    main()
