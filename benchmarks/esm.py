"""Compare embedsim's ESM-2 with `transformers`, in single precision on one CPU thread.

    cargo build --release --example features
    python benchmarks/esm.py compare MODEL SEQUENCES [--program PATH] [--repeats N]
    python benchmarks/esm.py fixture > crates/esm/src/tests/transformers.json

SEQUENCES has one sequence a line, none over 1,022 residues. Times are CPU seconds, user plus
system, and the best of the repeats. embedsim's covers its whole process, loading included. That of
`transformers` covers the network alone, one sequence at a time and in batches of similar length.
"""

# mypy: disable-error-code="import-not-found"

import argparse
import json
import os
import resource
import subprocess
import time
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoTokenizer, EsmModel

Features = NDArray[np.float32]  # [residues, width]

BATCH_SIZES = (1, 4)
FIXTURE_MODEL = "facebook/esm2_t6_8M_UR50D"
# Ubiquitin, then the five rare letters.
FIXTURE_SEQUENCE = (
    "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGGXBUZOCW"
)


class Reference:
    """The model as `transformers` runs it."""

    def __init__(self, name: str) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.model = EsmModel.from_pretrained(name, add_pooling_layer=False, dtype=torch.float32)

    def run(self, sequences: list[str], batch_size: int) -> tuple[list[Features], float]:
        """Each sequence's features, and the seconds that the network took."""
        features, seconds = [], 0.0
        for first in range(0, len(sequences), batch_size):
            batch = sequences[first : first + batch_size]
            tokens = self.tokenizer(batch, padding=True, return_tensors="pt")
            start = time.process_time()
            with torch.inference_mode():
                states = self.model(**tokens).last_hidden_state.numpy()
            seconds += time.process_time() - start
            features += [states[row, 1 : len(text) + 1] for row, text in enumerate(batch)]
        return features, seconds


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_embedsim(program: str, model: str, sequences: list[str]) -> tuple[bytes, float]:
    """The features, and the seconds that the whole process took."""
    environment = os.environ | {"RAYON_NUM_THREADS": "1", "CANDLE_NUM_THREADS": "1"}
    lines = "".join(f"{sequence}\n" for sequence in sequences).encode()
    start = children_seconds()
    output = subprocess.check_output([program, model], input=lines, env=environment)
    return output, children_seconds() - start


def lowest_cosine(first: Features, second: Features) -> float:
    left, right = first.astype(float), second.astype(float)
    lengths = np.linalg.norm(left, axis=1) * np.linalg.norm(right, axis=1)
    return float(((left * right).sum(axis=1) / lengths).min())


def means(features: list[Features]) -> Features:
    return np.stack([rows.mean(axis=0) for rows in features])


def compare(model: str, sequences: list[str], program: str, repeats: int) -> None:
    sequences = sorted(sequences, key=len)
    reference = Reference(model)
    reference.run(sequences[:1], 1)  # warms it up
    loading, ours = [], []
    theirs: dict[int, list[float]] = {size: [] for size in BATCH_SIZES}
    for _ in range(repeats):
        loading.append(run_embedsim(program, model, [])[1])
        output, seconds = run_embedsim(program, model, sequences)
        ours.append(seconds)
        for size in BATCH_SIZES:
            expected, seconds = reference.run(sequences, size)
            theirs[size].append(seconds)

    wanted = np.concatenate(expected)
    found = np.frombuffer(output, "<f4").reshape(wanted.shape)
    by_sequence = np.split(found, np.cumsum([len(sequence) for sequence in sequences])[:-1])
    print(f"{model}: {len(sequences)} sequences, {len(found)} residues")
    print(f"lowest cosine of a residue  {lowest_cosine(found, wanted):.10f}")
    print(f"lowest cosine of a mean     {lowest_cosine(means(by_sequence), means(expected)):.10f}")
    print(f"largest difference          {np.abs(found - wanted).max():.1e}")
    print(f"embedsim, with loading      {min(ours):.2f} s")
    print(f"embedsim, loading alone     {min(loading):.2f} s")
    for size, times in theirs.items():
        print(f"transformers, batches of {size}  {min(times):.2f} s")


def print_fixture() -> None:
    (features,), _ = Reference(FIXTURE_MODEL).run([FIXTURE_SEQUENCE], 1)
    rows = {"first": features[0], "last": features[-1], "mean": features.mean(axis=0)}
    rounded = {name: row.astype(float).round(5).tolist() for name, row in rows.items()}
    print(json.dumps({"model": FIXTURE_MODEL, "sequence": FIXTURE_SEQUENCE, **rounded}))


def main() -> None:
    parser = argparse.ArgumentParser(description="Compare embedsim's ESM-2 with transformers.")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("fixture", help="print the values that the crate's test expects")
    comparison = commands.add_parser("compare", help="measure agreement and speed")
    comparison.add_argument("model", help="a Hugging Face name or a folder")
    comparison.add_argument("sequences", type=Path)
    comparison.add_argument("--program", default="target/release/examples/features")
    comparison.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()

    torch.set_num_threads(1)
    if arguments.command == "fixture":
        print_fixture()
    else:
        sequences = arguments.sequences.read_text().split()
        compare(arguments.model, sequences, arguments.program, arguments.repeats)


if __name__ == "__main__":
    main()
