"""Structures in memory give the results of their files."""

import gzip
import tempfile
from pathlib import Path

import gemmi
import numpy as np
import pandas
import pytest
from Bio.PDB import PDBParser
from biotite.structure.io.pdb import PDBFile
from conftest import CYTOCHROME, ELASTASE, TRYPSIN

import embedsim

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:biotite")


def objects(path):
    structure = gemmi.read_structure(path)
    structure.setup_entities()
    yield from [structure, structure[0], structure[0][0], structure[0][0].get_polymer()]
    with gzip.open(path, "rt") as file:
        structure = PDBParser(QUIET=True).get_structure("x", file)
    yield from [structure, structure[0], next(structure.get_chains())]
    with gzip.open(path, "rt") as file:
        file = PDBFile.read(file)
    yield from [file.get_structure(), file.get_structure(model=1)]
    yield from embedsim.read(path)


@pytest.mark.parametrize("path", [TRYPSIN, CYTOCHROME, "examples/dehydrogenases/1a5z_A.pdb.gz"])
def test_objects_of_other_libraries_are_read_as_their_file_is(path):
    [expected] = embedsim.read(path)
    for structure in objects(path):
        [chain] = embedsim.read(structure)
        assert chain.sequence == expected.sequence, structure
        assert chain.residue_ids == expected.residue_ids, structure
        np.testing.assert_array_equal(chain.coordinates, expected.coordinates)


def test_modified_residues_are_kept():
    lines = gzip.decompress(Path(TRYPSIN).read_bytes()).decode().splitlines(keepends=True)
    changed = [
        "HETATM" + x[6:17] + "MSE" + x[20:] if x[:4] + x[17:20] == "ATOMMET" else x for x in lines
    ]
    assert changed != lines
    Path("mse.pdb.gz").write_bytes(gzip.compress("".join(changed).encode()))
    [expected] = embedsim.read(TRYPSIN)
    for structure in objects("mse.pdb.gz"):
        assert embedsim.read(structure)[0].sequence == expected.sequence, structure


def test_read_agrees_with_gemmi():
    [chain] = embedsim.read(TRYPSIN)
    structure = gemmi.read_structure(TRYPSIN)
    structure.setup_entities()
    residues = list(structure[0][0].get_polymer())
    assert (chain.name, chain.id, chain.file) == ("1A0J_A", "A", TRYPSIN)
    assert chain.residue_ids == [str(residue.seqid) for residue in residues]
    assert chain.sequence == gemmi.one_letter_code([residue.name for residue in residues])
    atoms = [residue["CA"][0] for residue in residues]
    np.testing.assert_allclose(chain.coordinates, [atom.pos.tolist() for atom in atoms], atol=1e-4)
    np.testing.assert_allclose(chain.b_factors, [atom.b_iso for atom in atoms])


def test_an_object_keeps_all_its_atoms():
    structure = gemmi.read_structure("examples/proteases/1OS8_A.pdb.gz")
    embedsim.compare(TRYPSIN, structure, superpose="moved.cif")
    assert (
        gemmi.read_structure("moved.cif")[0].count_atom_sites() == structure[0].count_atom_sites()
    )


def test_arrays_in_any_form():
    points = embedsim.read(TRYPSIN)[0].coordinates
    turned = points[:, [1, 2, 0]].astype(">f8") + 10
    for form in [turned, np.asfortranarray(turned), turned.tolist(), list(turned)]:
        [row] = embedsim.compare(points, form)
        assert (row["query"], row["target"], row["cigar"]) == ("query", "target", "223M")
        assert row["rmsd"] < 0.01


def test_names_and_order():
    chains = embedsim.read("examples")
    arrays = [chain.coordinates for chain in chains]
    assert embedsim.matrix(arrays).names == [f"chain{n:02}" for n in range(12)]
    assert embedsim.embed(iter(chains[::-1])).names == [chain.name for chain in chains[::-1]]
    named = {"-x": arrays[0], "a b:c.gz": chains[1], "../up": arrays[2], "é": arrays[3]}
    assert embedsim.embed(named).names == ["-x", "a b:c.gz", ".._up", "é"]
    assert len(set(embedsim.embed([chains[0], chains[0]]).names)) == 2
    assert embedsim.embed(pandas.Series([TRYPSIN, ELASTASE])).names == ["1A0J_A", "1HNE_E"]


def test_a_sequence_alone():
    Path("x.fasta").write_text(">first\nMKVLAAGIVG\n")
    [chain] = embedsim.read("x.fasta")
    assert (chain.name, chain.sequence, chain.coordinates) == ("first", "MKVLAAGIVG", None)
    assert embedsim.inspect(chain)["sequence"].tolist() == ["MKVLAAGIVG"]
    with pytest.raises(embedsim.Error, match="^first: FASTA has no coordinates"):
        embedsim.index(chain, "x.db")


def test_a_path_is_never_taken_for_a_flag():
    Path("--threads").write_bytes(Path(TRYPSIN).read_bytes())
    assert embedsim.embed("--threads").names == ["--threads"]


POINTS = np.arange(30.0).reshape(10, 3)


@pytest.mark.parametrize(
    ("given", "kind", "words"),
    [
        (None, TypeError, "NoneType is not an input"),
        (b"x.pdb", TypeError, "bytes is not an input"),
        ([[TRYPSIN]], TypeError, "list is not an input"),
        ({"name": TRYPSIN}, TypeError, "names its own chains"),
        ([], ValueError, "no inputs"),
        (np.zeros((10, 4, 3)), ValueError, r"not \(10, 4, 3\)"),
        (np.where(POINTS == 7, np.nan, POINTS), ValueError, "row 2 .* not finite"),
        (POINTS * 1e6, embedsim.InputError, "^chain.*coordinate"),
        (POINTS[:2], embedsim.InputError, "^chain: no protein"),
        (POINTS[:0], embedsim.InputError, "^chain: "),
        (embedsim.Chain(POINTS, "AA"), ValueError, "sequence has 2 residues"),
        (embedsim.Chain(POINTS, b_factors=[1]), ValueError, "b_factors has 1"),
        (embedsim.Chain(POINTS, residue_ids=["é"] * 10), ValueError, "not a residue number"),
        (embedsim.Chain(POINTS, residue_ids=[1, 2, 3, 4, 5] * 2), ValueError, "twice"),
        (gemmi.Structure(), embedsim.InputError, "^chain: "),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(given, kind, words, folder, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    with pytest.raises(kind, match=words):
        embedsim.embed(given)
    assert [path.name for path in folder.iterdir()] == ["examples"]


def test_segids_part_the_chains_of_an_object_as_they_do_those_of_a_file():
    lines = gzip.decompress(Path(CYTOCHROME).read_bytes()).decode().splitlines()
    atoms = [x[:21] + " " + x[22:72].ljust(50) for x in lines if x.startswith("ATOM")]
    Path("md.pdb").write_text("".join(f"{x}{name}\n" for name in ["PROA", "PROB"] for x in atoms))
    for given in ["md.pdb", gemmi.read_structure("md.pdb")]:
        assert [chain.id for chain in embedsim.read(given)] == ["PROA", "PROB"]


def test_a_free_amino_acid_is_no_residue_of_an_object():
    lines = gzip.decompress(Path(TRYPSIN).read_bytes()).decode().splitlines()
    atoms = [x for x in lines if x.startswith("ATOM")]
    free = [f"HETATM{x[6:22]} 500{x[26:]}" for x in atoms if x[22:27] == " 100 "]
    assert free
    Path("free.pdb.gz").write_bytes(gzip.compress("\n".join([*atoms, "TER", *free]).encode()))
    for structure in objects("free.pdb.gz"):
        assert len(embedsim.read(structure)[0]) == 223, structure
