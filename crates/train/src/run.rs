//! The training loop.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use embedsim_core::{MODEL_FILE, Observer, built_in, choose_model};
use embedsim_database::AtomicFile;
use embedsim_encoder::Weights;

use crate::data::{Corpus, Hierarchy, LabelTable, LanguageFeatures};
use crate::export::Exporter;
use crate::learning::{Problem, Progress, State, learning_rate, update};
use crate::losses::{COLLAPSED_INFORMATION, INFORMATION, Teacher};
use crate::recipe::Schedule;

use crate::{Error, Recipe, Result};

/// Steps between lines of the log.
const REPORT_STEPS: u64 = 100;

/// Where a run stands when [`train`] returns.
#[derive(Debug)]
pub struct Outcome {
    /// The model file.
    pub model: PathBuf,
    /// Whether the schedule is complete. If not, the same call goes on from here.
    pub is_finished: bool,
    /// How far it has come.
    pub progress: Progress,
}

/// Trains into `folder`, going on from its checkpoint if it has one, until the recipe's schedule
/// is complete or `pause_after` has passed.
pub fn train(
    recipe: &Recipe,
    folder: &Path,
    pause_after: Option<Duration>,
    observer: &dyn Observer,
) -> Result<Outcome> {
    let started = Instant::now();
    let read_table = |path: &PathBuf| LabelTable::read(&recipe.locate(path));
    let table = recipe.data.labels.as_ref().map(read_table).transpose()?;
    let start_from =
        recipe.start_from.as_ref().map(|path| starting_weights(recipe, path)).transpose()?;

    let corpus =
        Corpus::read(&recipe.locate(&recipe.data.structures), recipe.batch.shortest, observer)?;
    let names: Vec<_> = corpus.names().collect();
    let hierarchy = table
        .as_ref()
        .map(|table| Hierarchy::for_training(&names, table, &recipe.data.levels))
        .transpose()?;
    let exporter = Exporter::new(recipe, &corpus, hierarchy.as_ref(), folder, observer)?;
    let language = recipe.losses.language.as_ref().map(|settings| {
        let cache = settings
            .cache
            .as_ref()
            .map_or_else(|| folder.join("language.cache"), |path| recipe.locate(path));
        LanguageFeatures::new(&settings.model, &corpus, &cache, &recipe.device, observer)
    });
    let language = language.transpose()?;

    let problem = Problem::new(recipe, &corpus, hierarchy.as_ref(), language.as_ref());
    let mut run = Run::open(&problem, folder, start_from.as_ref(), observer)?;
    run.log(&describe(&corpus, hierarchy.as_ref()))?;
    table.iter().flat_map(|table| table.left_out(&names)).try_for_each(|line| run.log(&line))?;
    let share_done = |progress| share_done(&recipe.schedule, progress, corpus.len());
    let validation_steps = recipe.validation.as_ref().and_then(|settings| settings.steps);
    // However short the time, each call takes a step, so that repeating it always ends.
    let first_step = run.state.progress.steps;
    loop {
        let progress = run.state.progress;
        let is_late = progress.steps > first_step
            && pause_after.is_some_and(|limit| started.elapsed() >= limit);
        let is_finished = share_done(progress) >= 1.0;
        if is_finished || is_late {
            run.report(share_done(progress))?;
            return Ok(Outcome { model: run.save_model(&exporter)?, is_finished, progress });
        }
        observer.poll();
        run.step(share_done(progress))?;

        let progress = run.state.progress;
        let is_due =
            |interval: u64| progress.steps.is_multiple_of(interval) && share_done(progress) < 1.0;
        if is_due(REPORT_STEPS) {
            run.report(share_done(progress))?;
        }
        if validation_steps.is_some_and(is_due) {
            run.save_model(&exporter)?;
        } else if is_due(recipe.schedule.checkpoint_steps) {
            run.save_checkpoint()?;
        }
    }
}

/// The share of the schedule that is done: of whichever of its limits is nearest.
fn share_done(schedule: &Schedule, progress: Progress, entries: usize) -> f64 {
    let limits = [
        (progress.steps as f64, schedule.steps.map(|steps| steps as f64)),
        (progress.entries as f64 / entries as f64, schedule.epochs),
        (progress.seconds / 60.0, schedule.minutes),
    ];
    limits
        .into_iter()
        .filter_map(|(done, limit)| Some((done / limit?).min(1.0)))
        .fold(0.0, f64::max)
}

/// A checkpoint's are as training left them, and include those of the loss terms.
fn starting_weights(recipe: &Recipe, path: &Path) -> Result<Weights> {
    let place = if built_in(path).is_some() { path.into() } else { recipe.locate(path) };
    let (sizes, weights) = if path.ends_with(Run::CHECKPOINT) {
        State::weights_of(&place)?
    } else {
        let model = choose_model(&place)?;
        (model.info.architecture, model.weights().clone())
    };
    if sizes != recipe.model {
        return Err(Error::file(path, format!("its sizes are not the recipe's: {sizes:?}")));
    }
    Ok(weights)
}

fn describe(corpus: &Corpus, hierarchy: Option<&Hierarchy>) -> String {
    let Some(hierarchy) = hierarchy else { return format!("{} chains", corpus.len()) };
    let groups = hierarchy
        .levels
        .iter()
        .map(|level| format!("{} groups at depth {}", level.names.len(), level.depth));
    format!("{} chains in {}", corpus.len(), groups.collect::<Vec<_>>().join(", "))
}

/// A run and its folder.
struct Run<'a> {
    problem: &'a Problem<'a>,
    state: State,

    folder: &'a Path,
    /// Locked, so that two runs never share a folder.
    log: File,
    observer: &'a dyn Observer,
    /// Where the last report left off, and each term's losses since.
    reported: Progress,
    losses: BTreeMap<&'static str, Vec<f32>>,
}

impl<'a> Run<'a> {
    const CHECKPOINT: &'static str = "checkpoint.safetensors";

    fn open(
        problem: &'a Problem,
        folder: &'a Path,
        start_from: Option<&Weights>,

        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let log = std::fs::create_dir_all(folder)
            .and_then(|()| File::options().create(true).append(true).open(folder.join("log.txt")));
        let log = log.map_err(|error| Error::file(folder, error))?;
        log.try_lock().map_err(|error| {
            Error::file(folder, format!("is another run training here? ({error})"))
        })?;
        let checkpoint = folder.join(Self::CHECKPOINT);
        let state = if checkpoint.exists() {
            State::resume(problem, &checkpoint)?
        } else if folder.join(MODEL_FILE).exists() {
            return Err(Error::file(
                folder,
                "it holds a model but no checkpoint to resume; train into another folder",
            ));
        } else {
            State::new(problem, start_from)?
        };
        let mut run = Self {
            problem,
            reported: state.progress,
            state,

            folder,
            log,
            observer,
            losses: BTreeMap::new(),
        };
        if run.reported.steps > 0 {
            run.log(&format!("resuming after step {}", run.reported.steps))?;
        }
        Ok(run)
    }

    fn step(&mut self, share_done: f64) -> Result<()> {
        let (started, settings) = (Instant::now(), &self.problem.recipe.optimiser);
        let gradients = self.problem.gradients(&self.state)?;
        let rate = learning_rate(settings, self.state.progress.steps, share_done);
        update(&mut self.state, &gradients.of_weights, settings, rate)?;
        if let Some(settings) = &self.problem.recipe.losses.distillation {
            let State { teacher, weights, .. } = &mut self.state;
            Teacher::follow(
                teacher,
                weights,
                &gradients.observed.teacher_logits,
                settings,
                share_done,
            );
        }

        let progress = &mut self.state.progress;

        progress.entries += gradients.entries;
        progress.residues += gradients.residues;
        progress.seconds += started.elapsed().as_secs_f64();
        for (name, value) in gradients.observed.readings {
            self.losses.entry(name).or_default().push(value);
        }
        Ok(())
    }

    /// Logs the mean losses and the speed since the last report.
    fn report(&mut self, share_done: f64) -> Result<()> {
        let (now, before) =
            (self.state.progress, std::mem::replace(&mut self.reported, self.state.progress));
        if now.steps == before.steps {
            return Ok(());
        }
        let mut line =
            format!("step {} ({:.0}%, {:.0} s)", now.steps, 100.0 * share_done, now.seconds);
        let mut is_collapsed = false;
        for (name, values) in std::mem::take(&mut self.losses) {
            let mean = values.iter().sum::<f32>() / values.len() as f32;
            is_collapsed |= name == INFORMATION && mean < COLLAPSED_INFORMATION;
            _ = write!(line, "  {name} {mean:.3}");
        }
        let speed = (now.residues - before.residues) as f64 / (now.seconds - before.seconds);
        self.log(&format!("{line}  {speed:.0} residues/s"))?;
        if is_collapsed {
            self.log("collapse: the teacher gives every chain the same labels, so distillation teaches nothing")?;
        }
        Ok(())
    }

    fn save_checkpoint(&self) -> Result<()> {
        self.state.save(self.problem, &self.folder.join(Self::CHECKPOINT))
    }

    /// Writes the checkpoint and a model with all that is fitted to it, and returns the model's path.
    fn save_model(&mut self, exporter: &Exporter) -> Result<PathBuf> {
        self.save_checkpoint()?;
        let (model, lines) = exporter.export(&self.state, self.observer)?;
        for line in lines {
            self.log(&format!("step {}  {line}", model.info.steps))?;
        }
        let path = self.folder.join(MODEL_FILE);
        let mut file = AtomicFile::create(&path)?;
        file.write_all(&model.to_bytes())?;
        file.commit_synced()?;
        Ok(path)
    }

    fn log(&mut self, line: &str) -> Result<()> {
        self.observer.notice(&line);
        Ok(writeln!(self.log, "{line}")?)
    }
}
