"""Writes the structures of other libraries as mmCIF, each with its library's own writer."""

from collections.abc import Callable
from typing import Any

Writer = Callable[[str], object]


def adapt(structure: Any) -> tuple[str, Writer] | None:
    """The name that the structure has, and a function that writes it to a path.

    None if it is not of a known library. No library is imported unless it is in use already.
    """
    for kind in type(structure).__mro__:
        match kind.__module__.partition(".")[0], kind.__name__:
            case "gemmi", "Structure":
                return structure.name, lambda path: _write_gemmi(structure, path)
            case "gemmi", "Model" | "Chain" | "ResidueSpan":
                return "", lambda path: _write_gemmi(structure, path)
            case "Bio", "Structure" | "Model" | "Chain":
                top = structure
                while top.get_parent() is not None:
                    top = top.get_parent()
                name = str(top.id) if top.level == "S" else ""
                if name and structure.level == "C":
                    name = f"{name}_{structure.id}"
                return name, lambda path: _write_biopython(structure, path)
            case "biotite", "AtomArray" | "AtomArrayStack":
                return "", lambda path: _write_biotite(structure, path)
    return None


def _write_gemmi(part: Any, path: str) -> None:
    import gemmi

    if isinstance(part, gemmi.ResidueSpan):
        residues, part = list(part), gemmi.Chain("A")
        part.append_residues(residues)
    if isinstance(part, gemmi.Chain):
        chain, part = part, gemmi.Model(1)
        part.add_chain(chain)
    if isinstance(part, gemmi.Model):
        structure = gemmi.Structure()
        structure.add_model(part)
    else:
        structure = part.clone()
    for model in structure:
        _name_chains_after_segments(model)
    structure.setup_entities()
    structure.make_mmcif_document().write_file(path)


def _name_chains_after_segments(model: Any) -> None:
    """mmCIF has no segids, which are all that tells apart the chains of a simulation."""
    import gemmi

    residues = [residue for chain in model if not chain.name for residue in chain]
    chains = {residue.segment: gemmi.Chain(residue.segment) for residue in residues}
    if len(chains) < 2:
        return
    for residue in residues:
        # gemmi numbers the molecules again, now by their new chains.
        chains[residue.segment].add_residue(residue).subchain = ""
    model.remove_chain("")
    for chain in chains.values():
        model.add_chain(chain)


def _write_biopython(entity: Any, path: str) -> None:
    from Bio.PDB.mmcifio import MMCIFIO

    writer = MMCIFIO()
    writer.set_structure(entity)
    writer.save(path)


def _write_biotite(atoms: Any, path: str) -> None:
    from biotite.structure.io import pdbx

    file = pdbx.CIFFile()
    pdbx.set_structure(file, atoms)
    # Biotite does not know where molecules end, and would count a free amino acid as a residue.
    file.block["atom_site"]["label_entity_id"] = ["?"] * file.block["atom_site"].row_count
    file.write(path)
