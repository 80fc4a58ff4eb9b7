//! A clustering that new entries are to join.

use std::collections::HashMap;
use std::path::Path;

use embedsim_core::{Observer, Result};
use embedsim_structure::{Cause, Error, printable, read_rows};
use rayon::prelude::*;

use crate::judge::{Judge, Link};

/// The rows of a table of representatives and members, ours or Foldseek's.
pub struct Earlier {
    file: String,
    rows: Vec<Row>,
}

struct Row {
    line: usize,
    representative: String,
    member: String,
}

impl Earlier {
    /// Reads the first two columns, in the order that a header may give. Fails if they put an entry
    /// in two clusters.
    pub fn read(path: &Path) -> Result<Self> {
        let mut earlier = Self { file: path.to_string_lossy().into(), rows: Vec::new() };
        for (line, cells) in read_rows(path)? {
            let mut cells = cells.into_iter();
            let (Some(representative), Some(member)) = (cells.next(), cells.next()) else {
                return Err(earlier.fault(line, "expected a representative and a member").into());
            };
            earlier.rows.push(Row { line, representative, member });
        }
        let header = &earlier.rows[0];
        if header.representative.eq_ignore_ascii_case("member")
            && header.member.eq_ignore_ascii_case("representative")
        {
            earlier
                .rows
                .iter_mut()
                .for_each(|row| std::mem::swap(&mut row.representative, &mut row.member));
        }
        let mut homes = HashMap::new();
        for row in &earlier.rows {
            for name in [&row.representative, &row.member] {
                let first: &Row = homes.entry(name).or_insert(row);
                if first.representative != row.representative {
                    let problem = format!("{name} is in another cluster on line {}", first.line);
                    return Err(earlier.fault(row.line, &problem).into());
                }
            }
        }
        Ok(earlier)
    }

    /// Links the members that meet the criteria, and returns the representatives in order.
    pub(crate) fn restore(
        &self,
        judge: &Judge,
        links: &mut [Option<Link>],
        observer: &dyn Observer,
    ) -> Result<Vec<usize>> {
        let pairs = self.find_entries(&judge.entries.names, observer)?;
        let mut representatives: Vec<_> = pairs.iter().filter_map(|pair| pair[0]).collect();
        representatives.sort_unstable();
        representatives.dedup();

        let members = pairs.iter().filter(|pair| pair[0] != pair[1]);
        let members: Vec<_> = members.filter_map(|pair| pair[0].zip(pair[1])).collect();
        observer.begin("checking earlier members", members.len());
        let checked = members.par_iter().map(|&(representative, member)| {
            judge.link(representative, member).inspect(|_| observer.advance(1))
        });
        let mut failed = 0;
        for (&(_, member), link) in members.iter().zip(checked.collect::<Result<Vec<_>>>()?) {
            failed += usize::from(link.is_none());
            links[member] = link;
        }
        if failed > 0 {
            observer.notice(&format_args!(
                "{}: {failed} of {} members miss the thresholds against their representatives, \
                 and are clustered anew",
                self.file,
                members.len()
            ));
        }
        Ok(representatives)
    }

    /// Each row's two entries, as far as they are among the inputs. Those that are not are reported.
    fn find_entries(
        &self,
        names: &[&str],
        observer: &dyn Observer,
    ) -> Result<Vec<[Option<usize>; 2]>> {
        // Tables escape control characters, and put a quote before a formula or a comment.
        let known: HashMap<_, usize> = names.iter().map(|name| printable(name)).zip(0..).collect();
        let find = |name: &str| known.get(name).or_else(|| known.get(name.strip_prefix('\'')?));
        let is_header = |row: &Row| {
            let uses = self.rows.iter().filter(|other| other.representative == row.representative);
            row.representative != row.member
                && find(&row.representative).or(find(&row.member)).is_none()
                && uses.count() == 1
        };
        let rows = &self.rows[usize::from(is_header(&self.rows[0]))..];
        let mut missing: Vec<_> = rows
            .iter()
            .flat_map(|row| [(&row.representative, row.line), (&row.member, row.line)])
            .filter(|(name, _)| find(name).is_none())
            .collect();
        if let Some(&(name, line)) = missing.first() {
            let is_any_found = missing.len() < 2 * rows.len();
            missing.sort_unstable();
            missing.dedup_by_key(|(name, _)| *name);
            let is_longer_form = |other: &&&str| {
                other.strip_suffix(name.as_str()).is_some_and(|start| start.ends_with(['_', '/']))
            };
            let advice = match names.iter().filter(is_longer_form).min() {
                Some(longer) => format!(
                    "it may now be named like {}, since inputs that share a name get their folder \
                     or database put before it. Names stay as they are in a database that `db add` \
                     extends, so cluster that, or rename the entry in the table",
                    printable(longer)
                ),
                None => "give the entries of the earlier clustering as well as the new ones".into(),
            };
            let problem = format!(
                "{name} is not among the inputs ({} missing in all); {advice}",
                missing.len()
            );
            if !is_any_found {
                return Err(self.fault(line, &problem).into());
            }
            observer.failure(&self.fault(line, &problem));
        }
        let entries =
            |row: &Row| [&row.representative, &row.member].map(|name| find(name).copied());
        Ok(rows.iter().map(entries).collect())
    }

    fn fault(&self, line: usize, problem: &str) -> Error {
        Error { file: self.file.clone(), line: Some(line), cause: Cause::Malformed(problem.into()) }
    }
}
