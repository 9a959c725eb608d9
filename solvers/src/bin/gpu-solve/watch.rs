//! Shows a long run's progress on a terminal, and notices Ctrl-C.

use std::fmt::Display;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use gpu_runtime::{Backend, current_backend, installation};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use signal_hook::consts::SIGINT;
use signal_hook::flag;

const STEPS: u64 = 1000;

/// A run that is shorter than this shows nothing.
const QUIET: Duration = Duration::from_millis(300);

pub struct Watch {
    bar: ProgressBar,
    interrupted: Arc<AtomicBool>,
}

impl Watch {
    /// From now on a first Ctrl-C only asks to stop. A second ends the process.
    pub fn start() -> io::Result<Watch> {
        if current_backend() == Ok(Backend::Gpu) {
            // NVRTC takes Ctrl-C over during its first compilation, so that must not come in the middle of the work.
            installation();
        }
        let interrupted = Arc::default();
        flag::register_conditional_default(SIGINT, Arc::clone(&interrupted))?;
        flag::register(SIGINT, Arc::clone(&interrupted))?;
        let style = ProgressStyle::with_template("{elapsed:>3} {bar:20} {wide_msg}").expect("the template is valid");
        Ok(Watch { bar: ProgressBar::new(STEPS).with_style(style).with_finish(ProgressFinish::AndClear), interrupted })
    }

    /// `done` is from 0 to 1.
    pub fn show(&self, done: f64, message: impl Display) {
        if !self.bar.is_hidden() && self.bar.elapsed() > QUIET {
            self.bar.set_position((done * STEPS as f64) as u64);
            self.bar.set_message(message.to_string());
        }
    }

    pub fn hide(&self) {
        self.bar.finish_and_clear();
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }
}
