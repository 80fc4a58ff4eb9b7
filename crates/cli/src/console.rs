//! Progress, notices and failures on standard error.

use std::fmt::Display;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use embedsim_core::Observer;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// A stage that is done sooner shows no bar.
const PATIENCE: Duration = Duration::from_millis(500);

pub struct Console {
    bar: ProgressBar,
    has_failed: AtomicBool,
}

impl Console {
    pub fn new() -> Self {
        let style =
            ProgressStyle::with_template("{msg} {wide_bar} {human_pos}/{human_len}, {eta} left")
                .expect("a valid template");
        Self { bar: ProgressBar::hidden().with_style(style), has_failed: AtomicBool::new(false) }
    }

    /// Whether any input was reported as unusable.
    pub fn has_failed(&self) -> bool {
        self.has_failed.load(Relaxed)
    }

    /// Takes the bar off the screen, and keeps it off for the rest of the stage.
    pub fn hide_bar(&self) {
        self.bar.finish_and_clear();
        self.bar.set_draw_target(ProgressDrawTarget::hidden());
    }

    fn say(&self, line: std::fmt::Arguments) {
        // If standard error is closed there is nobody left to tell.
        self.bar.suspend(|| _ = writeln!(std::io::stderr(), "{line}"));
    }
}

impl Observer for Console {
    fn begin(&self, stage: &'static str, total: usize) {
        self.hide_bar();
        self.bar.reset();
        self.bar.set_length(total as u64);
        self.bar.set_message(stage);
    }

    fn advance(&self, units: usize) {
        self.bar.inc(units as u64);
        if Some(self.bar.position()) >= self.bar.length() {
            self.hide_bar();
        } else if self.bar.is_hidden() && self.bar.elapsed() > PATIENCE {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
    }

    fn notice(&self, message: &dyn Display) {
        self.say(format_args!("{message}"));
    }

    fn failure(&self, error: &dyn Display) {
        self.has_failed.store(true, Relaxed);
        self.say(format_args!("error: {error}"));
    }
}
