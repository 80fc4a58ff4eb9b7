//! Writes mmCIF.

use std::borrow::Cow;
use std::io::{self, Write};

use super::{ChainLabel, Residue, Structure};

/// What mmCIF calls an instance of an entity: a polymer, one ligand, or a run of waters.
struct Instance<'a> {
    label: &'a ChainLabel,
    kind: &'static str,
    residues: &'a [Residue],
}

const POLYMER: &str = "polymer";

pub fn write(structure: &Structure, out: &mut impl Write) -> io::Result<()> {
    let block = structure.name.replace(|c: char| !c.is_ascii_graphic(), "_");
    writeln!(out, "data_{}", if block.is_empty() { "structure" } else { &block })?;
    writeln!(out, "_entry.id {}", quoted(&block))?;
    if !structure.title.is_empty() {
        writeln!(out, "_struct.entry_id {}", quoted(&block))?;
        writeln!(out, "_struct.title {}", quoted(&structure.title))?;
    }
    let instances = instances(structure);
    if instances.is_empty() {
        return Ok(());
    }
    write_heading("entity", "id type", out)?;
    for (entity, instance) in (1..).zip(&instances) {
        writeln!(out, "{entity} {}", instance.kind)?;
    }
    write_modified_residues(structure, out)?;
    write_atoms(&instances, out)
}

fn instances(structure: &Structure) -> Vec<Instance<'_>> {
    let mut instances = Vec::new();
    for molecule in structure.molecules() {
        let label = molecule.label;
        if !molecule.polymer.is_empty() {
            instances.push(Instance { label, kind: POLYMER, residues: molecule.polymer });
        }
        for residues in molecule.ligands.chunk_by(|a, b| a.is_water() && b.is_water()) {
            let kind = if residues[0].is_water() { "water" } else { "non-polymer" };
            instances.push(Instance { label, kind, residues });
        }
    }
    instances
}

fn write_heading(category: &str, items: &str, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "#\nloop_")?;
    items.split(' ').try_for_each(|item| writeln!(out, "_{category}.{item}"))
}

fn write_modified_residues(structure: &Structure, out: &mut impl Write) -> io::Result<()> {
    for (id, (label, residue, parent)) in (1..).zip(structure.modified_residues()) {
        if id == 1 {
            let items = "id auth_asym_id auth_seq_id PDB_ins_code auth_comp_id label_comp_id \
                         parent_comp_id";
            write_heading("pdbx_struct_mod_residue", items, out)?;
        }
        let (chain, name) = (quoted(label.written_id()), quoted(&residue.name));
        let (number, insertion) = (residue.id.number, flag(residue.id.insertion, "?"));
        writeln!(out, "{id} {chain} {number} {insertion} {name} {name} {}", quoted(parent))?;
    }
    Ok(())
}

fn write_atoms(instances: &[Instance], out: &mut impl Write) -> io::Result<()> {
    let items = "group_PDB id type_symbol label_atom_id label_alt_id label_comp_id label_asym_id \
                 label_entity_id label_seq_id pdbx_PDB_ins_code Cartn_x Cartn_y Cartn_z occupancy \
                 B_iso_or_equiv pdbx_formal_charge auth_seq_id auth_asym_id pdbx_PDB_model_num";
    write_heading("atom_site", items, out)?;
    let mut serial = 0;
    for (entity, instance) in (1..).zip(instances) {
        let (label_chain, chain) = (letters(entity), quoted(instance.label.written_id()));
        // Residue types that share a position share its number.
        for (position, conformers) in (1..).zip(instance.residues.chunk_by(|a, b| a.id == b.id)) {
            let position =
                if instance.kind == POLYMER { format!("{position}") } else { ".".into() };
            for residue in conformers {
                let (record, name) = (residue.record(), quoted(&residue.name));
                let (number, insertion) = (residue.id.number, flag(residue.id.insertion, "?"));
                for atom in &residue.atoms {
                    serial += 1;
                    let [x, y, z] = atom.position;
                    writeln!(
                        out,
                        "{record} {serial} {} {} {} {name} {label_chain} {entity} {position} \
                         {insertion} {x:.3} {y:.3} {z:.3} {} {} {} {number} {chain} 1",
                        quoted(&atom.element),
                        quoted(&atom.name),
                        flag(atom.alternate_location, "."),
                        atom.occupancy,
                        atom.b_factor,
                        atom.charge,
                    )?;
                }
            }
        }
    }
    writeln!(out, "#")
}

/// `A` to `Z` for 1 to 26, then `AA`, `BA` and so on, as the wwPDB labels instances.
fn letters(mut number: usize) -> String {
    let mut text = String::new();
    while number > 0 {
        text.push(char::from(b'A' + ((number - 1) % 26) as u8));
        number = (number - 1) / 26;
    }
    text
}

fn flag(code: Option<u8>, absent: &str) -> String {
    code.map_or(absent.to_owned(), |code| quoted(&char::from(code).to_string()).into_owned())
}

/// `text`, which has no line ends, as one CIF value.
fn quoted(text: &str) -> Cow<'_, str> {
    if !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') {
        text.into()
    } else if !text.contains('"') {
        format!("\"{text}\"").into()
    } else if !text.contains('\'') {
        format!("'{text}'").into()
    } else {
        format!("\n;{text}\n;\n").into()
    }
}
