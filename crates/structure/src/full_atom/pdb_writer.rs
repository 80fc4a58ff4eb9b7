//! Writes the PDB format, and refuses what its columns cannot hold.

use std::io::Write;

use super::{Atom, ChainLabel, Residue, Structure, WriteError};

pub fn write(structure: &Structure, out: &mut Vec<u8>) -> Result<(), WriteError> {
    const MAX_SERIAL: usize = 99_999;
    let polymers = structure.molecules().filter(|molecule| !molecule.polymer.is_empty());
    if structure.atom_count() + polymers.count() > MAX_SERIAL {
        return Err(WriteError::DoesNotFitPdb(format!(
            "a model of {} atoms",
            structure.atom_count()
        )));
    }
    write_title(&structure.title, out)?;
    for (label, residue, parent) in structure.modified_residues() {
        let (name, place) = (residue_name(label, residue)?, residue_place(label, residue)?);
        writeln!(out, "MODRES      {name}{} {} {parent:>3}", &place[..1], &place[1..])?;
    }
    let mut serial = 0;
    for molecule in structure.molecules() {
        let segid = fitted("segment id", &molecule.label.segid, 4)?;
        for (index, residue) in molecule.polymer.iter().chain(molecule.ligands).enumerate() {
            let columns =
                residue_name(molecule.label, residue)? + &residue_place(molecule.label, residue)?;
            for atom in &residue.atoms {
                serial += 1;
                write!(out, "{:<6}{serial:>5} {}", residue.record(), atom_name(atom)?)?;
                write!(out, "{}{columns}   ", atom.alternate_location.map_or(' ', char::from))?;
                write_values(atom, segid, out)?;
            }
            if index + 1 == molecule.polymer.len() {
                serial += 1;
                writeln!(out, "TER   {serial:>5}      {columns}")?;
            }
        }
    }
    Ok(writeln!(out, "END")?)
}

fn fitted<'a>(what: &str, text: &'a str, width: usize) -> Result<&'a str, WriteError> {
    if text.len() > width || !text.is_ascii() {
        return Err(WriteError::DoesNotFitPdb(format!("{what} {text}")));
    }
    Ok(text)
}

fn write_title(title: &str, out: &mut Vec<u8>) -> Result<(), WriteError> {
    const WIDTH: usize = 69;
    const MAX_LINES: usize = 99;
    let mut lines: Vec<String> = Vec::new();
    for word in title.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < WIDTH => line.extend([" ", word]),
            _ => lines.push(word.to_owned()),
        }
    }
    for (number, line) in (1..=MAX_LINES).zip(lines) {
        match number {
            1 => writeln!(out, "TITLE     {line}")?,
            _ => writeln!(out, "TITLE   {number:>2} {line}")?,
        }
    }
    Ok(())
}

/// Empty for a chain that goes by its segid.
fn chain_id(label: &ChainLabel) -> &str {
    if label.segid.is_empty() { label.written_id() } else { "" }
}

/// Columns 18 to 21. A fourth letter beside a chain id would be read as part of that id.
fn residue_name(label: &ChainLabel, residue: &Residue) -> Result<String, WriteError> {
    let width = if chain_id(label).is_empty() { 4 } else { 3 };
    Ok(format!("{:<4}", format!("{:>3}", fitted("residue name", &residue.name, width)?)))
}

/// Columns 22 to 27: the chain, the number and the insertion code.
fn residue_place(label: &ChainLabel, residue: &Residue) -> Result<String, WriteError> {
    let chain = fitted("chain id", chain_id(label), 1)?;
    let number = residue.id.number.to_string();
    let number = fitted("residue number", &number, 4)?;
    Ok(format!("{chain:1}{number:>4}{}", residue.id.insertion.map_or(' ', char::from)))
}

/// Columns 13 to 16, where a one-letter element stands second.
fn atom_name(atom: &Atom) -> Result<String, WriteError> {
    let name = fitted("atom name", &atom.name, 4)?;
    let is_indented =
        name.len() < 4 && atom.element.len() < 2 && !name.starts_with(|c: char| c.is_ascii_digit());
    Ok(if is_indented { format!(" {name:<3}") } else { format!("{name:<4}") })
}

/// Columns 31 to 80.
fn write_values(atom: &Atom, segid: &str, out: &mut Vec<u8>) -> Result<(), WriteError> {
    for coordinate in atom.position {
        write!(out, "{:>8}", fitted("coordinate", &format!("{coordinate:.3}"), 8)?)?;
    }
    for (what, value) in [("occupancy", atom.occupancy), ("B-factor", atom.b_factor)] {
        let decimals = if (-99.99..=999.99).contains(&value) { 2 } else { 0 };
        write!(out, "{:>6}", fitted(what, &format!("{value:.decimals$}"), 6)?)?;
    }
    let charge = match atom.charge {
        0 => String::new(),
        charge => format!("{}{}", charge.unsigned_abs(), if charge > 0 { '+' } else { '-' }),
    };
    let (element, charge) = (fitted("element", &atom.element, 2)?, fitted("charge", &charge, 2)?);
    Ok(writeln!(out, "      {segid:<4}{element:>2}{charge:>2}")?)
}
