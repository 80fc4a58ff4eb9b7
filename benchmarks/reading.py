"""Time embedsim against gemmi at reading a folder of structure files, each on one thread.

    python benchmarks/reading.py FOLDER [--embedsim PATH] [--repeats N]

Both times are CPU seconds, user plus system, and the best of the repeats. gemmi's covers
`read_structure` alone; embedsim's covers its whole process, the table of chains included.
"""

import argparse
import resource
import subprocess
import sys
import time
from pathlib import Path

import gemmi

STRUCTURE_SUFFIXES = {".pdb", ".ent", ".cif", ".mmcif"}


def is_read_by_gemmi(path: Path) -> bool:
    return Path(path.name.removesuffix(".gz")).suffix in STRUCTURE_SUFFIXES


def time_gemmi(files: list[Path]) -> float:
    start = time.process_time()
    for file in files:
        try:
            gemmi.read_structure(str(file))
        except (RuntimeError, ValueError) as error:
            sys.exit(f"gemmi cannot read {file}: {error}")
    return time.process_time() - start


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_embedsim(program: str, folder: Path) -> float:
    start = children_seconds()
    command = [program, "inspect", str(folder), "--threads", "1"]
    run = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
    if run.returncode != 0:
        sys.exit(f"embedsim failed:\n{run.stderr.decode(errors='replace')}")
    return children_seconds() - start


def main() -> None:
    parser = argparse.ArgumentParser(description="Time embedsim against gemmi at reading files.")
    parser.add_argument("folder", type=Path, help="PDB and mmCIF files, plain or gzipped")
    parser.add_argument("--embedsim", default="embedsim", help="the program to time")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()

    files = sorted(path for path in args.folder.rglob("*") if is_read_by_gemmi(path))
    if not files:
        sys.exit(f"{args.folder} holds no PDB or mmCIF files")
    megabytes = sum(file.stat().st_size for file in files) / 1e6
    theirs = min(time_gemmi(files) for _ in range(args.repeats))
    ours = min(time_embedsim(args.embedsim, args.folder) for _ in range(args.repeats))
    print("files\tmegabytes\tgemmi_s\tembedsim_s\tspeed_up")
    print(f"{len(files)}\t{megabytes:.1f}\t{theirs:.3f}\t{ours:.3f}\t{theirs / ours:.1f}")


if __name__ == "__main__":
    main()
