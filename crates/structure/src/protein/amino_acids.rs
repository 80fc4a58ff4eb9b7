//! What is known of residues by their names.

/// The one-letter code of an amino acid, or of the standard one that it derives from.
///
/// Each letter lists the standard name, the D form, modified forms, then force-field names.
pub fn letter(name: &[u8]) -> Option<u8> {
    Some(match name {
        b"ALA" | b"DAL" | b"ABA" | b"AIB" | b"ALC" | b"DAB" | b"MAA" | b"MDO" | b"ORN" => b'A',
        b"ASX" => b'B',
        b"CYS" | b"DCY" | b"CAF" | b"CAS" | b"CME" | b"CSD" | b"CSO" | b"CSS" | b"CSX" | b"OCS"
        | b"SCH" | b"SCY" | b"SMC" | b"SNC" | b"YCM" | b"CYM" | b"CYX" | b"CYS1" | b"CYS2"
        | b"CYSH" => b'C',
        b"ASP" | b"DAS" | b"0TD" | b"BFD" | b"IAS" | b"PHD" | b"ASH" | b"ASPH" | b"ASPP" => b'D',
        b"GLU" | b"DGL" | b"B3E" | b"CGU" | b"FGA" | b"PCA" | b"GLH" | b"GLUH" | b"GLUP" => b'E',
        b"PHE" | b"DPN" | b"MEA" | b"PHI" | b"PHL" => b'F',
        b"GLY" | b"CR2" | b"GHP" | b"GL3" | b"SAR" => b'G',
        b"HIS" | b"DHI" | b"CR8" | b"HIC" | b"MHS" | b"NEP" | b"HID" | b"HIE" | b"HIP" | b"HSD"
        | b"HSE" | b"HSP" | b"HISA" | b"HISB" | b"HISD" | b"HISE" | b"HISH" => b'H',
        b"ILE" | b"DIL" => b'I',
        b"LYS" | b"DLY" | b"ALY" | b"KCX" | b"KPI" | b"LLP" | b"M3L" | b"MLY" | b"MLZ" | b"LYN"
        | b"LYSH" | b"LYSN" => b'K',
        b"LEU" | b"DLE" | b"MK8" | b"MLE" | b"NLE" => b'L',
        b"MET" | b"MED" | b"CXM" | b"FME" | b"MHO" | b"MSE" | b"NRQ" | b"SME" => b'M',
        b"ASN" | b"DSG" | b"MEN" | b"SNN" => b'N',
        b"PYL" => b'O',
        b"PRO" | b"DPR" | b"HYP" => b'P',
        b"GLN" | b"DGN" | b"CRQ" | b"MEQ" => b'Q',
        b"ARG" | b"DAR" | b"AGM" | b"CIR" | b"ARGN" => b'R',
        b"SER" | b"DSN" | b"CSH" | b"DHA" | b"GYS" | b"OAS" | b"SAC" | b"SEP" => b'S',
        b"THR" | b"DTH" | b"BMT" | b"CRF" | b"CRO" | b"TPO" => b'T',
        b"SEC" => b'U',
        b"VAL" | b"DVA" | b"FVA" | b"MVA" => b'V',
        b"TRP" | b"DTR" | b"0AF" | b"TOX" | b"TRQ" | b"TRY" => b'W',
        b"UNK" => b'X',
        b"TYR" | b"DTY" | b"OMY" | b"PTR" | b"TPQ" | b"TYS" => b'Y',
        b"GLX" => b'Z',
        _ => return None,
    })
}

/// Whether a residue is a cap or an ion, whose atom named CA is no C-alpha.
pub fn is_cap_or_calcium(name: &[u8]) -> bool {
    matches!(name, b"ACE" | b"NMA" | b"NME" | b"CA" | b"CA2" | b"CAL")
}

/// The three-letter name of the residue with one-letter code `letter`.
pub fn name(letter: u8) -> &'static str {
    const NAMES: [&str; 26] = [
        "ALA", "ASX", "CYS", "ASP", "GLU", "PHE", "GLY", "HIS", "ILE", "UNK", "LYS", "LEU", "MET",
        "ASN", "PYL", "PRO", "GLN", "ARG", "SER", "THR", "SEC", "VAL", "TRP", "UNK", "TYR", "GLX",
    ];
    NAMES.get(usize::from(letter.wrapping_sub(b'A'))).unwrap_or(&"UNK")
}

/// Which end of its residue's functional group an atom is: the group lies midway between the two.
/// A group of one atom has it at both ends.
#[inline]
pub fn functional_group_ends(letter: u8, atom: &[u8]) -> [bool; 2] {
    match (letter, atom) {
        (b'A' | b'V', b"CB")
        | (b'B' | b'D' | b'N' | b'L' | b'P', b"CG")
        | (b'C', b"SG")
        | (b'E' | b'Q' | b'Z', b"CD")
        | (b'I', b"CG1")
        | (b'K' | b'O', b"NZ")
        | (b'M', b"SD")
        | (b'M' | b'U', b"SE")
        | (b'R', b"CZ")
        | (b'S', b"OG")
        | (b'T', b"OG1")
        | (b'Y', b"OH") => [true, true],
        (b'F', b"CG") | (b'H', b"ND1") | (b'W', b"CD2") => [true, false],
        (b'F', b"CZ") | (b'H', b"NE2") | (b'W', b"CE2") => [false, true],
        _ => [false, false],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_letters_agree() {
        for code in (b'A'..=b'Z').filter(|&code| code != b'J') {
            assert_eq!(letter(name(code).as_bytes()), Some(code));
        }
        assert_eq!(name(b'-'), "UNK");
    }
}
