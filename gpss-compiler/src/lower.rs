//! Lowers statements to a [`Model`].

mod arena;
mod arrays;
mod arrivals;
mod assignment;
mod block;
mod call;
mod classic;
mod command;
mod data_stream;
mod expression;
mod function;
mod group;
mod interactive;
mod interface;
mod library;
mod names;
mod operands;
mod procedure;
mod routing;
mod timeout;

pub(crate) use arrays::build_member_value_error;

use std::collections::{HashMap, HashSet};

use gpss_runtime::{ArrayId, Block, Body, Name};

use crate::diagnostic::Diagnostics;
use crate::model::{
    Action, ArenaRanges, BlockStatement, BodyDefinition, BodyKind, Identity, Local, Model,
    NameInfo, Rates, RefId, Session, SessionKind, Target,
};
use crate::syntax::{BlockKeyword, Command, Expression, Keyword, Statement, Syntax};
use crate::{Code, Diagnostic, DialectPolicy, Options, Role, Span};

/// The maximum number of blocks in a model.
const MAX_BLOCKS: usize = 60_000;

type Lowered<T> = Result<T, Box<Diagnostic>>;

/// Returns, for each of the references, the entities that it can denote, or `None` if that set is
/// unbounded. Default storages need this result of the later analysis stage, so the caller
/// supplies it.
pub(crate) type IdentityResolver = fn(&Model, &[RefId]) -> Vec<Option<Vec<Identity>>>;

/// A body that is lowered once every constant is known.
enum Deferred<'a> {
    Expression(&'a Expression),
    /// An expression in which every name must have an assigned value.
    Term(&'a Expression),
    /// A VARIABLE, or an FVARIABLE if `is_real` is true.
    Variable {
        expression: &'a Expression,
        is_real: bool,
    },
    Function(function::DeferredFunction<'a>),
    Procedure(&'a crate::syntax::Procedure),
}

struct Lowerer<'a, 'd> {
    model: Model,
    diagnostics: &'a mut Diagnostics<'d>,
    names: HashMap<String, Name>,
    /// The number of statements that assign each name.
    assignments: HashMap<Name, usize>,
    /// The constant of each name that only one EQU assigns, even if it may be read before that.
    sole_values: HashMap<Name, f64>,
    /// The names that a command has evaluated. A later EQU cannot make one a constant.
    evaluated: HashSet<Name>,
    /// True if a command has evaluated a body, which may have read any name, or if an experiment
    /// may set any name.
    has_called: bool,
    /// The names that a dynamic statement assigns, which are therefore not constants.
    reassigned: HashSet<&'a str>,
    is_interpreted: bool,
    /// The index of each host function, by name.
    functions: HashMap<&'a str, usize>,
    procedures: HashMap<&'a str, (Body, &'a crate::syntax::Procedure)>,
    table_names: HashSet<&'a str>,
    /// The names that `NextArrival` reads rates from.
    rate_names: HashSet<&'a str>,
    /// The rates of each FUNCTION among those, or `None` if its definition is unsuitable.
    rate_functions: HashMap<String, Option<Rates>>,
    arrays: HashMap<Name, ArrayId>,
    /// The index of each array input, by name.
    array_inputs: HashMap<&'a str, usize>,
    /// The index of the value of each Rust expression, by position.
    rust_values: HashMap<usize, usize>,
    deferred: Vec<(Body, Deferred<'a>)>,
    /// Errors that are reported only if the body that contains them is reachable.
    deferred_errors: Vec<(Body, Diagnostic)>,
    /// The procedure being lowered, and its locals.
    scope: Option<(Body, Vec<Local>)>,
    block_count: usize,
    /// The number of points in the FUNCTIONs lowered so far.
    point_count: u32,
    policy: DialectPolicy,
    classic: classic::Context<'a>,
}

/// What DoCommand or the debugger has added to a running model.
#[derive(Clone, Copy, Default)]
pub(crate) struct Additions<'a> {
    pub(crate) statements: &'a [&'a Statement],
    /// The names of the running model, which keep their indices.
    pub(crate) running_names: &'a [NameInfo],
}

/// Resolves names and folds constants. An erroneous construct is reported, and lowered as
/// `Invalid`.
///
/// The `additions` are lowered last, so that a further one changes no index that a running model uses.
pub(crate) fn lower_model(
    syntax: &Syntax,
    additions: Additions<'_>,
    options: &Options,
    resolve: IdentityResolver,
    diagnostics: &mut Diagnostics<'_>,
) -> Model {
    // The entities that a classic name denotes are known only after a pass over the entire model.
    let numbers = options.get_policy().numbers_names_at_compile_time.then(|| {
        let unnumbered = lower_with_numbers(
            syntax,
            Additions::default(),
            options,
            &[],
            resolve,
            &mut Diagnostics::new(options),
        );
        classic::number_symbols(&unnumbered, &syntax.classic_context, resolve)
    });
    lower_with_numbers(
        syntax,
        additions,
        options,
        &numbers.unwrap_or_default(),
        resolve,
        diagnostics,
    )
}

fn lower_with_numbers(
    syntax: &Syntax,
    additions: Additions<'_>,
    options: &Options,
    numbered: &[NameInfo],
    resolve: IdentityResolver,
    diagnostics: &mut Diagnostics<'_>,
) -> Model {
    let has_experiment = options.is_interpreted()
        && syntax.statements.iter().any(|statement| statement.is_command(Command::Conduct));
    let mut lowerer = Lowerer {
        model: Model {
            interface: options.interface.clone(),
            policy: options.get_policy(),
            metric_count: options.overrides.metrics.len() + options.overrides.series.len(),
            ..Model::default()
        },
        diagnostics,
        names: HashMap::new(),
        assignments: HashMap::new(),
        evaluated: HashSet::new(),
        sole_values: HashMap::new(),
        has_called: has_experiment,
        reassigned: (additions
            .statements
            .iter()
            .filter(|statement| statement.is_command(Command::Equ)))
        .filter_map(|statement| Some(statement.label.as_ref()?.text.as_str()))
        .collect(),
        is_interpreted: options.is_interpreted(),
        functions: syntax
            .declared
            .iter()
            .skip(options.interface.values.len())
            .map(|name| name.text.as_str())
            .zip(0..)
            .collect(),
        procedures: HashMap::new(),
        rate_names: HashSet::new(),
        rate_functions: HashMap::new(),
        arrays: HashMap::new(),
        array_inputs: (syntax.declared.iter().zip(&options.interface.values).zip(0..))
            .filter(|((_, value), _)| value.role == Role::Array)
            .map(|((name, _), index)| (name.text.as_str(), index))
            .collect(),
        rust_values: HashMap::new(),
        table_names: call::find_table_names(&syntax.statements),
        deferred: Vec::new(),
        deferred_errors: Vec::new(),
        scope: None,
        block_count: 0,
        point_count: 0,
        policy: options.get_policy(),
        classic: classic::Context::new(syntax, options.get_policy()),
    };
    let (blocks, commands): (Vec<_>, Vec<_>) =
        syntax.statements.iter().partition(|statement| !statement.is_any_command());
    if let Some(excess) = blocks.get(MAX_BLOCKS) {
        let error = Code::TooLarge.to_diagnostic(
            excess.span,
            format!("a model may have {MAX_BLOCKS} blocks, and this block exceeds that limit"),
        );
        lowerer.diagnostics.push(
            error.with_help(
                "blocks that differ only in their operands can be shared, with parameters",
            ),
        );
        return lowerer.model;
    }
    for NameInfo { text, binding, span, .. } in numbered {
        let name = lowerer.intern_name(text, *span);
        lowerer.model.names[name.index()].binding = *binding;
    }
    lowerer.declare_labels(&blocks);
    lowerer.declare_procedures(&syntax.procedures);
    lowerer.rate_names = lowerer.find_rate_names(&blocks);
    lowerer.declare_variables(&commands);
    lowerer.declare_arrays(&commands);
    lowerer.lower_commands(&commands);
    lowerer.lower_blocks(&blocks);
    lowerer.lower_bodies();
    lowerer.finish_classic(resolve);
    lowerer.model.own_command_count = lowerer.model.commands.len();
    lowerer.lower_interface(&options.interface.values, &syntax.declared);
    lowerer.intern_procedure_names(&syntax.procedures);
    if has_experiment || options.is_debugged {
        let kind = if has_experiment { SessionKind::Experiment } else { SessionKind::Debugger };
        lowerer.model.session = Some(Session { kind, draw_count: lowerer.model.draws.len() });
        lowerer.has_called = true;
        for NameInfo { text, span, .. } in additions.running_names {
            lowerer.intern_name(text, *span);
        }
        lowerer.declare_variables(additions.statements);
        for statement in additions.statements {
            lowerer.lower_commands(&[statement]);
            lowerer.lower_bodies();
        }
    }
    lowerer.model
}

impl<'a> Lowerer<'a, '_> {
    fn report_error<T>(&mut self, result: Lowered<T>) -> Option<T> {
        result.map_err(|error| self.diagnostics.push(*error)).ok()
    }

    fn lower_blocks(&mut self, blocks: &[&'a Statement]) {
        let mut case_count = 0;
        for (number, &statement) in (1..).zip(blocks) {
            let verb = if let Some(Keyword::Block(verb)) = statement.keyword {
                verb
            } else {
                BlockKeyword::Buffer
            };
            self.classic.current_block = Block(number);
            let ((action, timeout), ranges) = self.track_ranges(|lowerer| {
                let action = if statement.has_error {
                    Ok(Action::Invalid)
                } else {
                    lowerer.lower_block(Block(number), verb, statement)
                };
                let lowered = action.and_then(|action| {
                    lowerer.lower_timeout(statement, &action).map(|timeout| (action, timeout))
                });
                lowerer.report_error(lowered).unwrap_or((Action::Invalid, None))
            });
            let label =
                statement.label.as_ref().and_then(|label| self.names.get(&label.text).copied());
            // A computed EXECUTE expands to one case per block.
            case_count +=
                usize::from(matches!(action, Action::Execute(Target::Computed(_)))) * blocks.len();
            let action = if case_count > MAX_BLOCKS && matches!(action, Action::Execute(_)) {
                let error = Code::TooLarge.to_diagnostic(
                    statement.span,
                    "the model has too many EXECUTEs of computed blocks for its size",
                );
                self.diagnostics.push(error.with_help("use `TRANSFER SBR` to share blocks"));
                Action::Invalid
            } else {
                action
            };
            self.model.blocks.push(BlockStatement {
                verb: verb.to_verb(),
                label,
                action,
                timeout,
                ranges,
                span: statement.verb_span.extend_to(statement.span),
            });
        }
    }

    fn defer_body(&mut self, body: Deferred<'a>, span: Span) -> Body {
        let id = Body(self.model.bodies.len() as u32);
        self.model.bodies.push(BodyDefinition {
            kind: BodyKind::Procedure(Default::default()),
            ranges: ArenaRanges::default(),
            span,
        });
        self.deferred.push((id, body));
        id
    }

    fn lower_bodies(&mut self) {
        for (id, body) in std::mem::take(&mut self.deferred) {
            let (kind, ranges) = self.track_ranges(|lowerer| match body {
                Deferred::Expression(expression) => {
                    BodyKind::Expression(lowerer.lower_value(expression))
                }
                Deferred::Term(expression) => BodyKind::Expression(lowerer.lower_term(expression)),
                Deferred::Variable { expression, is_real } => {
                    BodyKind::Expression(lowerer.lower_variable_body(expression, is_real))
                }
                Deferred::Function(function) => {
                    BodyKind::Function(lowerer.lower_function_body(function))
                }
                Deferred::Procedure(procedure) => {
                    BodyKind::Procedure(lowerer.lower_procedure(id, procedure))
                }
            });
            let definition = &mut self.model.bodies[id.index()];
            (definition.kind, definition.ranges) = (kind, ranges);
        }
        let reachable = crate::model::find_reachable_bodies(&self.model);
        for (_, error) in std::mem::take(&mut self.deferred_errors)
            .into_iter()
            .filter(|(body, _)| reachable[body.index()])
        {
            self.diagnostics.push(error);
        }
    }
}
