//! A table of pairs, formatted on all cores and written in order.

use std::path::PathBuf;

use embedsim_core::{Observer, Result};
use embedsim_report::{Rows, TableFormat};
use rayon::prelude::*;

use super::Columns;
use super::columns::Value;
use super::row::{ColumnValue, Row};
use crate::context::Context;
use crate::output::{Output, Table};

#[derive(clap::Args)]
pub struct TableArgs {
    /// The table's file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Columns, separated by commas, with Foldseek's names; a wrong name lists them all
    #[arg(long, value_name = "NAMES")]
    columns: Option<String>,
    /// The table's layout [default: aligned on a terminal, otherwise tsv]
    #[arg(long)]
    format: Option<Format>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// Tab-separated, with a header
    Tsv,
    /// Foldseek's default table: tab-separated, with no header
    M8,
    /// For `search`: no table, but the hits' sequences stacked on their query
    A3m,
}

impl TableArgs {
    pub fn output(&self) -> Option<&PathBuf> {
        self.output.as_ref()
    }

    pub fn is_a3m(&self) -> bool {
        self.format == Some(Format::A3m)
    }

    /// The output, if it is to be A3M.
    pub fn open_a3m(&self, context: &Context) -> anyhow::Result<Option<Output>> {
        let is_a3m = self.is_a3m();
        anyhow::ensure!(!is_a3m || self.columns.is_none(), "--format a3m has no --columns");
        Ok(is_a3m.then(|| context.output(self.output.as_deref())).transpose()?)
    }
}

/// Rows, and why any of them has no alignment.
pub struct Formatted {
    rows: Rows,
    reasons: Vec<String>,
}

impl<V: ColumnValue> Columns<V> {
    /// Adds a row for each pair to `rows`, which `Context::rows` started.
    pub fn format(&self, pairs: &[impl Row<Value = V>], rows: Rows) -> Result<Formatted> {
        let mut formatted = Formatted { rows, reasons: Vec::new() };
        for pair in pairs {
            formatted.rows.push(self.cells(pair)?);
            if let Some(reason) = pair.unaligned() {
                formatted.reasons.push(format!("{}: {reason}", pair.names()?.join(" and ")));
            }
        }
        Ok(formatted)
    }
}

pub struct PairTable<V = Value> {
    pub columns: Columns<V>,
    pub is_terminal: bool,
    no_rows: Rows,
    writer: Table,
}

impl<V: ColumnValue> PairTable<V> {
    pub fn open(
        args: &TableArgs,
        default_columns: &str,
        context: &Context,
    ) -> anyhow::Result<Self> {
        let (default_columns, format) = match args.format {
            Some(Format::M8) => (V::M8, Some(TableFormat::TsvWithoutHeader)),
            Some(Format::Tsv) => (default_columns, Some(TableFormat::Tsv)),
            Some(Format::A3m) => anyhow::bail!("--format a3m is for `embedsim search`"),
            None => (default_columns, None),
        };
        let columns = Columns::parse(args.columns.as_deref().unwrap_or(default_columns))?;
        Ok(Self::new(context.output(args.output.as_deref())?, columns, format))
    }

    /// With no `format`, it suits the output.
    pub fn new(output: Output, columns: Columns<V>, format: Option<TableFormat>) -> Self {
        let format = format.unwrap_or(output.table_format());
        Self {
            is_terminal: format == TableFormat::Aligned,
            no_rows: if output.is_memory() { Rows::typed() } else { Rows::text() },
            writer: output.into_table_as(format, &columns.names),
            columns,
        }
    }

    pub fn write(&mut self, formatted: Formatted, observer: &dyn Observer) -> Result<()> {
        formatted.reasons.iter().for_each(|reason| observer.notice(reason));
        Ok(self.writer.write_rows(&formatted.rows)?)
    }

    /// Writes the rows that each item leads to, and then hands them on.
    pub fn write_all<T: Send, R: Row<Value = V>>(
        &mut self,
        items: impl Iterator<Item = T>,
        rows_of: impl Fn(T) -> Result<Vec<R>> + Sync,
        observer: &dyn Observer,
        mut then: impl FnMut(Vec<R>) -> Result<()>,
    ) -> Result<()> {
        let mut items = items.peekable();
        while items.peek().is_some() {
            let batch: Vec<_> = items.by_ref().take(R::BATCH).collect();
            let made = batch.into_par_iter().map(|item| {
                let rows = rows_of(item)?;
                let formatted = self.columns.format(&rows, self.no_rows.clone())?;
                observer.advance(1);
                Ok((formatted, rows))
            });
            for made in made.collect::<Vec<Result<_>>>() {
                let (formatted, rows) = made?;
                self.write(formatted, observer)?;
                then(rows)?;
            }
        }
        Ok(())
    }

    pub fn finish(self) -> std::io::Result<()> {
        self.writer.finish()?.commit()
    }
}
