//! Runs a GPSS model from its plan. It compiles the same operation lists as the code generator, to
//! closures.
//!
//! By default every runtime feature is enabled. With a plan for [`Backend::Reference`], the
//! interpreter is therefore the reference against which the compiler's optimizations are tested.
//!
//! ```
//! use gpss::{GpssWorld, Model};
//! use gpss_interpreter::Interpreter;
//!
//! let text = "GENERATE 10 \n TERMINATE 1 \n START 3";
//! let mut model = Interpreter::from_text("Ticks", text, GpssWorld::default())?;
//! model.run()?;
//! assert_eq!(model.clock(), 30.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod anova;
mod block;
mod closure;
mod code;
mod experiment;
mod expression;
mod frames;
mod intrinsic;
mod layout;
mod operand;
mod program;
mod routine;
mod specialization;
pub mod stepping;

use std::sync::Arc;

use gpss::{Console, Generator, Host, Model, Seeded};
use gpss_compiler::{Backend, File, Options, Plan, Severity, compile};
use gpss_runtime::{Body, DynEngine, Engine, Fault, Program};
use layout::HeapLayout;
pub use layout::{Basic, Bounded, Full, Profile, Standard};
use program::PlanProgram;

/// A model that runs from its plan.
///
/// The runtime features that the profile `P` lacks are compiled out. [`with_profile!`] selects one.
pub struct Interpreter<G: Generator = Seeded, H: Host + 'static = Console, P: Profile = Full> {
    engine: Engine<PlanProgram<HeapLayout<G, H, P>>>,
}

impl<G: Generator, H: Host + 'static> Interpreter<G, H> {
    /// Creates the model at time 0. `plan` must not have been compiled for [`Backend::Macro`].
    pub fn new(plan: Arc<Plan>, generator: G, host: H) -> Self {
        Self { engine: Engine::new(PlanProgram::new(plan), generator, host) }
    }

    /// Returns the host that the model was created with.
    pub fn host(&self) -> &H {
        &self.engine.sim.host
    }
}

impl<G: Generator, H: Host + 'static, P: Profile> Interpreter<G, H, P> {
    /// Creates the model like [`new`](Self::new). `files` sets the directories that its data
    /// streams can access.
    ///
    /// # Panics
    ///
    /// If the profile `P` does not support `plan`.
    pub fn with_files(
        plan: Arc<Plan>,
        generator: G,
        host: H,
        files: gpss::__private::Files,
    ) -> Self {
        assert!(P::supports(&plan), "`plan` needs a feature that the profile lacks");
        let program = PlanProgram::new(plan);
        Self { engine: Engine::with_data_streams(program, generator, host, files) }
    }

    /// Like [`with_files`](Self::with_files), but discards what the setup commands write. This suits a
    /// model that will be restarted, or loaded from a snapshot.
    pub fn without_setup_writes(
        plan: Arc<Plan>,
        generator: G,
        host: H,
        files: gpss::__private::Files,
    ) -> Self {
        let mut scratch_files = files.clone();
        scratch_files.defer_writes();
        let mut model = Self::with_files(plan, generator, host, scratch_files);
        model.engine.sim.data_streams = files;
        model
    }

    /// Iterates over the live transactions, without their parameters.
    pub fn iter_transactions(&self) -> impl Iterator<Item = gpss::results::Transaction<()>> {
        self.engine.sim.iter_transactions(|_| ())
    }

    /// Evaluates `variable` in the current state. Returns `None` if it reads a statistic of no
    /// observations.
    ///
    /// # Errors
    ///
    /// Returns the fault of an evaluation that fails.
    pub fn evaluate_variable(&mut self, variable: Body) -> Result<Option<f64>, Fault> {
        let sim = &mut self.engine.sim;
        sim.take_empty_read();
        let value = self.engine.program.evaluate(sim, variable);
        if sim.take_empty_read() { Ok(None) } else { value.map(Some).map_err(|_| sim.get_fault()) }
    }
}

impl<G: Generator> Interpreter<G> {
    /// Compiles `text` in lenient mode for [`Backend::Reference`], and creates the model at time 0.
    /// `title` names it in reports and diagnostics.
    ///
    /// # Errors
    ///
    /// Returns the compile errors, rendered with their source lines.
    pub fn from_text(title: &str, text: &str, generator: G) -> Result<Self, String> {
        let options = Options {
            title: title.to_owned(),
            lenient: true,
            backend: Backend::Reference,
            ..Options::default()
        };
        let compilation = compile(File::from_text(title, text, ""), &options);
        let errors = compilation
            .diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.severity == Severity::Error);
        let plan = compilation.plan.map_err(|_| {
            errors
                .map(|error| error.render(&compilation.sources, true, false) + "\n")
                .collect::<String>()
        })?;
        Ok(Self::new(Arc::new(plan), generator, Console))
    }
}

impl<G: Generator, H: Host + Clone + 'static, P: Profile> Clone for Interpreter<G, H, P> {
    fn clone(&self) -> Self {
        Self { engine: self.engine.clone() }
    }
}

impl<G: Generator, H: Host + 'static, P: Profile> std::fmt::Debug for Interpreter<G, H, P> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Interpreter").field(&self.report()).finish()
    }
}

impl<G: Generator, H: Host + 'static, P: Profile> gpss_runtime::SealedModel
    for Interpreter<G, H, P>
{
}

impl<G: Generator, H: Host + 'static, P: Profile> Model for Interpreter<G, H, P> {
    fn get_engine(&self) -> &dyn DynEngine {
        &self.engine
    }

    fn get_engine_mut(&mut self) -> &mut dyn DynEngine {
        &mut self.engine
    }

    fn get_typed_engine(&self) -> &Engine<impl Program> {
        &self.engine
    }

    fn get_typed_engine_mut(&mut self) -> &mut Engine<impl Program> {
        &mut self.engine
    }
}

impl<H: Host + 'static, P: Profile> gpss_runtime::SealedReplicable for Interpreter<Seeded, H, P> {}

impl<H: Host + 'static, P: Profile> gpss::Replicable for Interpreter<Seeded, H, P> {
    const HOST_HAS_STATE: bool = size_of::<H>() > 0;
}
