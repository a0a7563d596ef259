//! The commands of `gpss debug`. The caller supplies the lines of input, and an [`Output`].

#![forbid(unsafe_code)]

mod command;
mod explanation;
mod history;
mod listing;
mod output;
mod session;
mod timeline;
mod trace;
mod triggers;

use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::Arc;

use gpss::__private::Files;
use gpss::{Generator, GpssWorld, Seeded};
use gpss_compiler::Plan;
pub use gpss_interpreter::stepping::Monitor;
use gpss_interpreter::{Full, Profile, Standard};
pub use output::{Failure, Output};
use session::{DynSession, Session};
pub use trace::TraceFormat;

/// The random generator of a run.
#[derive(Clone, Copy, Debug)]
pub enum Mode {
    /// The default generator, with this seed.
    Seeded(u64),
    /// The reproduction of GPSS World.
    GpssWorld,
}

/// Creates the session with the faster of two profiles that supports `plan`. The fastest has no
/// FUNAVAIL, which a command may use.
fn create_session<G: Generator>(
    plan: Arc<Plan>,
    generator: G,
    files: Files,
    output: Rc<dyn Output>,
) -> Result<Box<dyn DynSession>, String> {
    Ok(match Standard::supports(&plan) {
        true => Box::new(Session::<(G, Standard)>::new(plan, generator, files, output)?),
        false => Box::new(Session::<(G, Full)>::new(plan, generator, files, output)?),
    })
}

/// A model under the debugger.
pub struct Debugger(Box<dyn DynSession>);

impl Debugger {
    /// Creates the model, and executes the commands before its first START. `plan` must have been
    /// compiled with `is_debugged`.
    ///
    /// # Errors
    ///
    /// Returns a message if the model has a CONDUCT, or if one of those commands fails.
    pub fn new(
        plan: Arc<Plan>,
        mode: Mode,
        files: Files,
        output: Rc<dyn Output>,
    ) -> Result<Self, String> {
        if plan.model.has_experiment() {
            return Err("an experiment cannot be paused: remove the CONDUCT, and type its commands at the prompt".to_owned());
        }
        match mode {
            Mode::Seeded(seed) => create_session(plan, Seeded::new(seed), files, output).map(Self),
            Mode::GpssWorld => create_session(plan, GpssWorld::default(), files, output).map(Self),
        }
    }

    /// Executes one `line` of input. Returns `Break` if it is EXIT.
    pub fn execute_line(&mut self, line: &str) -> ControlFlow<()> {
        self.0.execute_line(line)
    }

    /// Returns the commands and the model's names, in upper case, for completion.
    pub fn list_words(&self) -> Vec<String> {
        let plan = self.0.get_metadata();
        let names = plan.get_names().iter().map(|&name| plan.get_name(name));
        command::KEYWORDS.split(' ').chain(names).map(str::to_owned).collect()
    }
}
