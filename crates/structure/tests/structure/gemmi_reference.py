"""Prints the `residues` or the `atoms` of each file's first model, as gemmi reads them."""

import sys

import gemmi


def read(path):
    # Old entries have line numbers where gemmi expects elements and charges.
    structure = gemmi.read_structure(path) if path.endswith(".cif") else gemmi.read_pdb(path, 72)
    structure.merge_chain_parts()
    structure.setup_entities()
    return structure[0]


def position(atom):
    return " ".join(f"{value + 0.0:.3f}" for value in atom.pos.tolist())


def residues(path):
    for chain in read(path):
        for residue in chain.get_polymer().first_conformer():
            alpha = residue.find_atom("CA", "*", gemmi.Element("C"))
            if alpha:
                letter = gemmi.find_tabulated_residue(residue.name).one_letter_code.upper()
                place = f"{path} {chain.name or '_'} {residue.seqid}"
                print(place, letter.strip() or "X", position(alpha), f"{alpha.b_iso:.2f}")


def atoms(path):
    for site in read(path).all():
        atom = site.atom
        print(site, site.residue.het_flag, position(atom), f"{atom.occ:.2f} {atom.b_iso:.2f}")


for file in sys.argv[2:]:
    {"residues": residues, "atoms": atoms}[sys.argv[1]](file)
