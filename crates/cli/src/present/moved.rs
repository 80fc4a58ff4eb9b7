//! The file of `--superpose`.

use std::path::Path;

use anyhow::{Context as _, Result};
use embedsim_align::TmScore;
use embedsim_core::Observer;
use embedsim_database::AtomicFile;
use embedsim_structure::{Chain, OutputFormat, Structure};

use super::Row;
use crate::context::Context;

pub struct Moved {
    file: AtomicFile,
    format: OutputFormat,
    best: Option<Choice>,
}

struct Choice {
    fit: TmScore,
    names: [String; 2],
    chains: Vec<Chain>,
}

impl Moved {
    pub fn open(path: &Path) -> Result<Self> {
        let format = OutputFormat::from_path(path)
            .with_context(|| format!("{}: the name must end in .pdb or .cif", path.display()))?;
        Ok(Self { file: AtomicFile::create(path)?, format, best: None })
    }

    /// The first pair with the highest `qtmscore` decides the move.
    pub fn offer(&mut self, pair: &impl Row) -> embedsim_core::Result<()> {
        if let Some(fit) = pair.tm_by_query()?
            && self.best.as_ref().is_none_or(|best| fit.score > best.fit.score)
        {
            let names = pair.names()?.map(String::from);
            self.best = Some(Choice { fit, names, chains: pair.target_chains()? });
        }
        Ok(())
    }

    pub fn write(mut self, context: &Context) -> Result<()> {
        let Choice { fit, names: [query, target], chains } =
            self.best.context("there is nothing aligned to superpose")?;
        // A database entry's atoms come from its file, which no check of the inputs has seen.
        context.outputs.refuse_replacing(chains.iter().map(|chain| Path::new(&chain.file)))?;
        let observer = context.console;
        let mut models = chains.chunk_by(|one, next| one.model == next.model);
        let mut structure = all_atoms(models.next().expect("a target has a chain"), observer);
        for copy in models {
            structure.append(all_atoms(copy, observer), &format!("-{}", copy[0].model));
        }
        structure.transform(|point| fit.transform.apply(point));
        structure.write(self.format, &mut self.file)?;
        observer.notice(&format_args!("moved {} so that {target} lies on {query}", chains[0].file));
        Ok(self.file.commit()?)
    }
}

/// The model that the chains are from. A database outlives the files that it was made from.
fn all_atoms(chains: &[Chain], observer: &dyn Observer) -> Structure {
    Structure::read_for(chains).unwrap_or_else(|error| {
        let names: Vec<_> = chains.iter().map(|chain| &*chain.name).collect();
        observer.notice(&format_args!(
            "{error}; only the C-alphas of {} are written",
            names.join(", ")
        ));
        let mut traces = Structure::from_trace(&chains[0]);
        chains[1..].iter().for_each(|chain| traces.append(Structure::from_trace(chain), ""));
        traces
    })
}
