//! A table of entry names and labels, as people save it.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use embedsim_structure::without_format;

use super::hierarchy::Labels;
use super::label_columns::{Columns, Label};
use crate::{Error, Result};

/// What people and programs write in place of a missing value.
const MISSING: [&str; 9] = ["na", "n/a", "#n/a", "null", "none", "nan", "unknown", "-", "?"];

/// Labels by entry name.
pub struct LabelTable {
    pub path: PathBuf,
    rows: Rows,
    /// The rows that give a structure file, by the name that it would give an entry.
    by_file: Rows,
}

/// Each name's rows: their lines and labels.
type Rows = HashMap<String, Vec<(u64, Label)>>;

impl LabelTable {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).map_err(|error| Error::file(path, error))?;
        Self::parse(&encoding_rs::UTF_8.decode(&bytes).0, path)
    }

    /// Rows are judged only when their name is asked for, so titles, headers and totals do no harm.
    fn parse(text: &str, path: &Path) -> Result<Self> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let lines_with =
            |delimiter: char| text.lines().filter(|line| line.trim().contains(delimiter)).count();
        let most = text.lines().filter(|line| !line.trim().is_empty()).count().div_ceil(2);
        let delimiter = ['\t', ';', ',', '|']
            .into_iter()
            .find(|&delimiter| lines_with(delimiter) >= most)
            .unwrap_or(' ');
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(delimiter as u8)
            .has_headers(false)
            .flexible(true)
            .trim(csv::Trim::All)
            .from_reader(text.as_bytes());

        let (mut records, is_spaced) = (Vec::new(), delimiter == ' ');
        for record in reader.records() {
            let record = record.map_err(|error| Error::file(path, error))?;
            let line = record.position().map_or(0, csv::Position::line);

            let cells = record.iter().filter(|cell| !(is_spaced && cell.is_empty()));
            let cells: Vec<_> = cells.map(|cell| cell.trim_matches('"').to_owned()).collect();
            records.push((line, cells));
        }
        let columns = Columns::of(records.iter().map(|(_, cells)| cells.as_slice()));
        let (mut rows, mut by_file) = (Rows::new(), Rows::new());
        // A note may have several lines, but an open quote would swallow the rows after it.
        let has_open_quote = text.matches('"').count() % 2 == 1;
        for (line, cells) in &records {
            let is_fault = |(at, cell): (usize, &String)| {
                cell.contains('\n') && (has_open_quote || !columns.ignores(at))
            };
            if cells.iter().enumerate().any(is_fault) {
                let cause = format!("line {line}: a quoted cell runs past the end of the line");
                return Err(Error::file(path, cause));
            }
            if let Some((name, label)) = columns.read(cells, is_spaced) {
                let file = name.rsplit(['/', '\\']).next().unwrap_or(&name);
                if without_format(file) != file {
                    by_file
                        .entry(without_format(file).to_owned())
                        .or_default()
                        .push((*line, label.clone()));
                }
                rows.entry(name).or_default().push((*line, label));
            }
        }
        Ok(Self { path: path.to_owned(), rows, by_file })
    }

    /// The labels of these entries, each deep enough for `depths`. It is an error if none has one.
    pub fn labels(&self, names: &[&str], depths: &[usize]) -> Result<Labels<'_>> {
        // With no depths given, one stray short label must not flatten the rest.
        let deepest = || {
            names
                .iter()
                .flat_map(|name| self.domains(name, 1))
                .flatten()
                .map(|fields| fields.len())
                .max()
        };
        let least = depths.last().copied().or_else(deepest).unwrap_or(1);
        let labels =
            names.iter().map(|name| self.domains(name, least)).collect::<Result<Labels>>()?;
        if labels.iter().all(Vec::is_empty) {
            let cause = format!(
                "no row starts with the name of an entry, such as `{}`, and then its label; a header \
                 can call other columns `name` and `label`",
                names[0]
            );
            return Err(Error::file(&self.path, cause));
        }
        Ok(labels)
    }

    /// Why some of these entries cannot be trained on: a count and an example of each reason.
    pub fn left_out(&self, names: &[&str]) -> Vec<String> {
        let mut reasons: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for name in names {
            let (reason, example) = match (self.rows_of(name), self.domains(name, 1).as_deref()) {
                (None, _) => ("no row in the label table", format!("`{name}`")),
                (_, Ok([])) => ("an empty or unknown label", format!("`{name}`")),
                (Some([(line, _), ..]), Ok([first, second, ..])) => (
                    "several labels, since commas separate them",
                    format!("`{}` and `{}` on line {line}", first.join("."), second.join(".")),
                ),
                _ => continue,
            };
            reasons.entry(reason).or_default().push(example);
        }
        let line = |(reason, examples): (_, Vec<_>)| {
            format!("left out: {} with {reason}, such as {}", examples.len(), examples[0])
        };
        reasons.into_iter().map(line).collect()
    }

    fn rows_of(&self, name: &str) -> Option<&[(u64, Label)]> {
        self.rows.get(name).or(self.by_file.get(name)).map(Vec::as_slice)
    }

    /// The dot-separated fields of each of an entry's domains. A label lists them with commas, and
    /// each may end in `:` and its residues.
    fn domains(&self, name: &str, least: usize) -> Result<Vec<Vec<&str>>> {
        let Some([(line, label), others @ ..]) = self.rows_of(name) else {
            return Ok(Vec::new());
        };
        let fault = |cause: String| Err(Error::file(&self.path, format!("line {line}: {cause}")));
        if let Some((other_line, _)) = others.iter().find(|(_, other)| other != label) {
            return fault(format!("`{name}` has another label on line {other_line}"));
        }
        let label = match label {
            Ok(Some(label)) if !MISSING.contains(&label.to_lowercase().as_str()) => label,
            Ok(_) => return Ok(Vec::new()),
            Err(cause) => return fault(cause.clone()),
        };
        let codes = label
            .split(',')
            .map(|domain| domain.split_once(':').map_or(domain, |(code, _)| code).trim());
        // In `E. coli`, the dot divides no levels.
        let domains: Vec<Vec<_>> = codes
            .map(|code| if code.contains(". ") { vec![code] } else { code.split('.').collect() })
            .collect();
        match domains.iter().find(|fields| fields.len() < least) {
            Some(fields) => fault(format!(
                "`{}` has {} dot-separated fields, and the levels need {least}; see `data.levels`",
                fields.join("."),
                fields.len()
            )),
            None => Ok(domains),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn label_of_b(text: &str) -> Result<Option<String>> {
        Ok(LabelTable::parse(text, Path::new("t"))?
            .domains("b", 2)?
            .last()
            .map(|fields| fields.join(".")))
    }

    #[test]
    fn reads_tables_as_people_save_them() {
        let tables = [
            "a\tx.1\nb\ty.2\n",
            "\u{feff}b,y.2\r\na,x.1",
            "My labels, 2026\n\nname;label\n\"a\";\"x.1\";\n\"b\";\"y.2\";\n;;\n",
            "a   x.1\r b   y.2 \r",
            "b\ty.2\nb\ty.2\n",
            "b\tx.1:1-80,y.2:81-200\n",
            "id\tnote\tLabel\tsize\na\told\tx.1\t9\nb\t\ty.2\t9\n",
            ",label,name\n0,x.1,a\n1,y.2,b\n",
            "file,label\nmine/b.pdb.gz,y.2\n",
            "name,label,note\na,x.1,\"two\nlines\"\nb,y.2,\n",
            "Labels of mine\n#id  size label\nb    90   y.2\n",
        ];
        for table in tables {
            assert_eq!(label_of_b(table).unwrap().as_deref(), Some("y.2"), "{table:?}");
        }
        assert_eq!(label_of_b("a,x.1\nb,NA\n").unwrap(), None);
    }

    #[test]
    fn a_fuzzed_table_gives_a_label_of_its_own_or_an_error() {
        let seeds = ["a\tx.1\nb\tx.1:1-8,y.2\n", "size,Label,name\r\n9,\"y.2\",b\r\n"];
        embedsim_fuzz::fuzz(&seeds.map(Vec::from), 2_000, |_, bytes| {
            let text = String::from_utf8_lossy(bytes);
            let Ok(Some(label)) = label_of_b(&text) else { return false };
            assert!(text.replace('"', "").contains(&label.replace('"', "")), "{label}");
            true
        });
    }

    #[test]
    fn each_reason_for_leaving_out_is_counted() {
        let text = "a\tE. coli\nb\tUnknown\nc\talpha,beta\nD\tx\ne\t?\n";
        let table = LabelTable::parse(text, Path::new("t")).unwrap();
        assert_eq!(table.domains("a", 1).unwrap(), [["E. coli"]]);
        assert_eq!(
            table.left_out(&["a", "b", "c", "d", "e"]),
            [
                "left out: 2 with an empty or unknown label, such as `b`",
                "left out: 1 with no row in the label table, such as `d`",
                "left out: 1 with several labels, since commas separate them, such as `alpha` and `beta` on line 3",
            ]
        );
    }

    #[test]
    fn names_the_line_of_a_fault() {
        let faults = [
            ("a,x.1\nb,y.2\nb,y.3\n", "line 2: `b` has another label on line 3"),
            ("a,x.1\nb,y\n", "line 2: `y` has 1 dot-separated"),
            ("b,y.2,z\n", "line 1: expected a name and a label"),
            ("id,size,kind\nb,90,y.2\n", "call one `label` in a header"),
            ("name,label\nb,x.1,y.2\n", "line 2: found 3 columns, but the header has 2"),
            ("name label size\nb 1.5\n", "line 2: found 2 columns, but the header has 3"),
            ("a,\"x.1\nb,y.2\n", "line 1: a quoted cell"),
            ("name,label,note\na,x.1,\"open\nb,y.2,\n", "line 2: a quoted cell"),
        ];
        for (table, message) in faults {
            assert!(label_of_b(table).unwrap_err().to_string().contains(message), "{table:?}");
        }
    }
}
