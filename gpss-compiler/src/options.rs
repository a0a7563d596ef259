//! The compilation settings that come from outside the model's text.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::{Code, Dialect, DialectPolicy, Encoding};

/// The start of the name of a metric's variable. No model can spell it, and no report lists it.
pub(crate) const METRIC_PREFIX: &str = "#METRIC";

/// The settings of one compilation.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The model's name, for the report.
    pub title: String,
    /// The dialect. `None` selects GPSS World, and rejects a model with evidence of another
    /// dialect.
    pub dialect: Option<Dialect>,
    /// Downgrades to warnings the errors that GPSS World reports only at run time.
    pub lenient: bool,
    /// Reads a blank between operands as a delimiter, as GPSS World does.
    pub world_delimiters: bool,
    /// The diagnostics to suppress.
    pub allow: Vec<Code>,
    /// Warnings to treat as errors.
    pub deny: Vec<Code>,
    /// The maximum number of live transactions.
    pub capacity: Option<u32>,
    /// The maximum number of entities of one kind, where their numbers are computed.
    pub entities: Option<u16>,
    /// The maximum number of steps at one clock instant.
    pub instant_steps: Option<u64>,
    /// Stores all state inside the model's struct, with no heap allocation.
    pub inline: bool,
    /// Tracks the position and the holdings of each transaction, so that any can be cancelled in
    /// logarithmic time. The default is true for a heap model with an entry and no GENERATE.
    pub cancellable: Option<bool>,
    /// Keeps a sketch of every queue and table, so that the host can read their quantiles.
    pub quantiles: bool,
    /// Lets the debugger add commands to the running model, and pause it at any block.
    pub is_debugged: bool,
    /// The back end that will run the plan.
    pub backend: Backend,
    /// The encoding of included files.
    pub encoding: Encoding,
    /// The sandbox root: INCLUDE can read only this directory and its descendants.
    pub sandbox_root: Option<PathBuf>,
    /// The text that INCLUDE reads instead of each of these canonical paths.
    pub unsaved_files: BTreeMap<PathBuf, Arc<str>>,
    /// Changes to the model's statements.
    pub overrides: Overrides,
    /// The values and functions that the host provides.
    pub interface: Interface,
}

/// The values and functions that the host provides. Their names form a synthetic source file, one
/// per line with the values first, so that diagnostics can point at them.
#[derive(Clone, Debug, Default)]
pub struct Interface {
    /// The name of the synthetic source file in diagnostics.
    pub source: String,
    /// The values that the host can set.
    pub values: Vec<HostValue>,
    /// The host functions that the model can call.
    pub functions: Vec<HostFunction>,
}

/// A value that the host can set.
#[derive(Clone, Debug)]
pub struct HostValue {
    /// The name, as the host spells it.
    pub name: String,
    /// The value's role in the model.
    pub role: Role,
}

/// The role of a [`HostValue`] in the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// The operand of the name's first STORAGE, or else of its first EQU.
    Input,
    /// An input with several numbers, which the model reads as `Name[index]`.
    Array,
    /// A Rust expression in the model's text. Lowering adds these after the declared values.
    Constant,
    /// A savevalue.
    Savevalue,
    /// A logic switch.
    Switch,
    /// The label at which an injected transaction enters. The value is the entry time.
    Entry,
    /// A parameter of the transaction that the preceding [`Role::Entry`] injects.
    Parameter,
}

/// A host function that the model can call.
#[derive(Clone, Debug)]
pub struct HostFunction {
    /// The name, as the host spells it.
    pub name: String,
    /// The number of arguments.
    pub arity: usize,
    /// True if a call can mutate the host, and so change the result of another call.
    pub changes_host: bool,
}

/// The back end that runs a plan.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Backend {
    /// Generated code.
    #[default]
    Macro,
    /// The interpreter, which needs capacity for every feature.
    Interpreter,
    /// The interpreter with every optimization disabled, as the reference for tests.
    Reference,
}

impl Options {
    pub(crate) fn get_policy(&self) -> DialectPolicy {
        DialectPolicy {
            blank_is_delimiter: self.world_delimiters,
            ..self.dialect.unwrap_or_default().get_policy()
        }
    }

    pub(crate) fn is_interpreted(&self) -> bool {
        self.backend != Backend::Macro
    }
}

/// The command line's overrides of a model. Each is a synthetic source file named after its flag,
/// so that diagnostics can point at it.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// Names, each with the text that replaces the operand of its first STORAGE, or else EQU.
    pub settings: Vec<(String, String)>,
    /// The name and the elements of each array input of an interpreted model, in the order of the
    /// [`Interface`].
    pub arrays: Vec<(String, Vec<f64>)>,
    /// The override of the model's START commands.
    pub starts: StartOverride,
    /// Pairs of a source name and the text of statements to append to the model.
    pub appended: Vec<(String, String)>,
    /// The name and expression of each of an experiment's metrics.
    pub metrics: Vec<(String, String)>,
    /// The expression of each time series. They are compiled as further metrics.
    pub series: Vec<String>,
    /// The points that replace those of FUNCTIONs.
    pub functions: Vec<FunctionData>,
}

/// The points of a FUNCTION, from a data file.
#[derive(Clone, Debug)]
pub struct FunctionData {
    /// The name of the FUNCTION.
    pub name: String,
    /// The name of the file in diagnostics.
    pub source: String,
    /// The points. With no x values, they keep the function's, or else count from 1.
    pub rows: Vec<DataRow>,
}

/// The numbers in one line of a data file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DataRow {
    /// The line number, from 1.
    pub line: usize,
    /// The x value, if the file supplies them.
    pub x: Option<f64>,
    /// The y value, or the element of an array.
    pub y: f64,
}

/// An override of a model's START commands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StartOverride {
    /// Keeps the model's START commands.
    #[default]
    Unchanged,
    /// One START with this count replaces the commands from the first START through the last.
    Count(u64),
    /// Removes the commands from the first START on, so that the caller drives the run. Holds the
    /// name of the flag that requested this.
    Removed(&'static str),
}
