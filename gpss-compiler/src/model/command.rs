//! Commands, and the bodies that they define.

use gpss_runtime::{ArrayId, Block, Body, FunctionKind, Region, Slot};

use super::{Action, Assignment, DrawId, ExprId, RefId};

/// The operation of a command.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the variants and fields are GPSS's verbs and operands")]
pub enum Command {
    /// EQU and INITIAL.
    Assign(Assignment),
    Storage {
        storage: RefId,
        capacity: ExprId,
    },
    /// Creates the members of `array`, other than storages.
    Array {
        array: ArrayId,
        len: ExprId,
    },
    /// `shape` is the first limit, the class width and the number of classes.
    Table {
        table: RefId,
        source: TableSource,
        shape: [ExprId; 3],
    },
    /// Switches a table to rate mode with `period`, or else to difference mode.
    TableMode {
        table: RefId,
        period: Option<ExprId>,
    },
    Matrix {
        matrix: RefId,
        sizes: Vec<ExprId>,
    },
    Function {
        function: RefId,
        body: Body,
    },
    Variable {
        variable: RefId,
        body: Body,
        boolean: bool,
    },
    Integrate {
        integral: Slot,
        derivative: Body,
        thresholds: [Option<(Body, Block)>; 2],
    },
    /// Stream numbers and their seeds, where `None` is an empty operand in GPSS World's dialect.
    Rmult(Vec<(u32, Option<ExprId>)>),
    Show(ExprId),
    /// The call of an experiment, which only the interpreter has.
    Conduct(ExprId),
    /// PUTPIC.
    Evaluate(ExprId),
    /// A block that changes an entity and has no exit, which only the interpreter has.
    Execute(Action),
    /// Jumps to the command with index `to`, unless the condition `unless` is present and true.
    Goto {
        to: usize,
        unless: Option<ExprId>,
    },
    Start {
        count: ExprId,
        print: bool,
    },
    Report,
    Reset,
    Clear {
        zero_data: bool,
    },
    /// Creates a transaction for the host, which enters `block` at `time`.
    Inject {
        block: Block,
        time: ExprId,
        parameters: Vec<(RefId, ExprId)>,
    },
}

impl Command {
    /// Returns true if the command can move transactions.
    pub fn is_run_command(&self) -> bool {
        match self {
            Self::Start { .. } | Self::Conduct(_) => true,
            Self::Assign(_)
            | Self::Storage { .. }
            | Self::Table { .. }
            | Self::Array { .. }
            | Self::TableMode { .. }
            | Self::Matrix { .. }
            | Self::Function { .. }
            | Self::Variable { .. }
            | Self::Integrate { .. }
            | Self::Rmult(_)
            | Self::Show(_)
            | Self::Evaluate(_)
            | Self::Execute(_)
            | Self::Goto { .. }
            | Self::Report
            | Self::Reset
            | Self::Clear { .. }
            | Self::Inject { .. } => false,
        }
    }

    /// For a table or matrix, returns its number of classes or elements, with an inner `None` if
    /// that is not constant.
    pub fn count_cells(&self, model: &super::Model) -> Option<Option<f64>> {
        let sizes = match self {
            Self::Table { shape, .. } => &shape[2..],
            Self::Matrix { sizes, .. } => sizes,
            Self::Assign(_)
            | Self::Storage { .. }
            | Self::Array { .. }
            | Self::TableMode { .. }
            | Self::Function { .. }
            | Self::Variable { .. }
            | Self::Integrate { .. }
            | Self::Rmult(_)
            | Self::Show(_)
            | Self::Conduct(_)
            | Self::Evaluate(_)
            | Self::Execute(_)
            | Self::Goto { .. }
            | Self::Start { .. }
            | Self::Report
            | Self::Reset
            | Self::Clear { .. }
            | Self::Inject { .. } => return None,
        };
        Some(
            sizes
                .iter()
                .map(|&size| model.get_constant(size).map(|size| size.max(0.0).trunc()))
                .product(),
        )
    }

    /// Returns the entity that the command defines, and its body if it has one.
    pub fn get_definition(&self) -> Option<(RefId, Option<Body>)> {
        match *self {
            Self::Function { function: entity, body }
            | Self::Variable { variable: entity, body, .. }
            | Self::Table { table: entity, source: TableSource::Argument(body), .. } => {
                Some((entity, Some(body)))
            }
            Self::Storage { storage: entity, .. }
            | Self::Table { table: entity, .. }
            | Self::Matrix { matrix: entity, .. } => Some((entity, None)),
            Self::Assign(_)
            | Self::Array { .. }
            | Self::TableMode { .. }
            | Self::Integrate { .. }
            | Self::Rmult(_)
            | Self::Show(_)
            | Self::Conduct(_)
            | Self::Evaluate(_)
            | Self::Execute(_)
            | Self::Goto { .. }
            | Self::Start { .. }
            | Self::Report
            | Self::Reset
            | Self::Clear { .. }
            | Self::Inject { .. } => None,
        }
    }
}

/// The source of a table's observations.
#[derive(Clone, Copy, Debug)]
pub enum TableSource {
    /// No block: only a procedure adds observations.
    None,
    /// TABULATE, with this argument.
    Argument(Body),
    /// DEPART from this queue.
    Queue(RefId),
}

/// The code of a body.
#[derive(Clone, Debug)]
pub enum BodyKind {
    /// A variable, table argument, derivative or threshold.
    Expression(ExprId),
    /// A FUNCTION.
    Function(Function),
    /// A PLUS procedure or experiment.
    Procedure(Procedure),
}

/// The definition of a FUNCTION.
#[derive(Clone, Debug)]
pub struct Function {
    /// The lookup mode.
    pub kind: FunctionKind,
    /// The argument that selects a point.
    pub argument: FunctionArgument,
    /// The range of the points in the point store.
    pub region: Region,
    /// The x values, which the command evaluates.
    pub xs: Vec<ExprId>,
    /// The y values.
    pub ys: Vec<ExprId>,
    /// True if the command evaluates and stores the y values. Otherwise each lookup evaluates one.
    pub stores_ys: bool,
}

impl Function {
    /// Returns the last expression of the argument. The expressions after it are the y values.
    pub fn get_argument_end(&self, model: &super::Model) -> ExprId {
        match self.argument {
            FunctionArgument::Random(draw) => model[model[draw]].number,
            FunctionArgument::Value(argument) => argument,
        }
    }
}

/// Operand A of a FUNCTION.
#[derive(Clone, Copy, Debug)]
pub enum FunctionArgument {
    /// `RN`: the x values are cumulative probabilities.
    Random(DrawId),
    /// Any other operand.
    Value(ExprId),
}

/// A PLUS procedure, as a flat list of instructions.
#[derive(Clone, Debug, Default)]
pub struct Procedure {
    /// The number of locals that are arguments.
    pub arity: usize,
    /// The arguments, then the temporaries.
    pub locals: Vec<Local>,
    /// The instructions. The last is a return.
    pub instructions: Vec<Instruction>,
}

/// An argument or temporary.
#[derive(Clone, Debug)]
pub struct Local {
    /// The name in upper case.
    pub name: String,
    /// The dimensions of a matrix. Empty for a scalar.
    pub sizes: Vec<u32>,
}

impl Local {
    /// Returns the number of values that the local holds.
    pub fn count_cells(&self) -> usize {
        self.sizes.iter().fold(1, |cells, &size| cells.saturating_mul(size as usize))
    }
}

/// One instruction of a procedure.
#[derive(Clone, Debug)]
pub enum Instruction {
    /// An assignment.
    Assign(Assignment),
    /// A call whose result is discarded.
    Evaluate(ExprId),
    /// Jumps, unless there is a condition and it is true.
    Jump {
        /// The index of the destination instruction.
        to: usize,
        /// The condition that prevents the jump.
        unless: Option<ExprId>,
    },
    /// Returns this value to the caller.
    Return(ExprId),
}
