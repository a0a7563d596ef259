//! SUBMODEL and INSTANCE. Each instance becomes a copy of its submodel's statements, so that no
//! later stage needs to know about them.

mod scope;

use std::collections::{BTreeMap, HashSet};

use scope::Scope;

use super::parser::Parsed;
use super::{BlockKeyword, Command, Expression, Form, Keyword, Procedure, Statement, Syntax, Word};
use crate::diagnostic::Diagnostics;
use crate::limits::{MAX_EXPANDED_BYTES, MAX_INSTANCE_DEPTH, MAX_INSTANCES};
use crate::{Code, Diagnostic, Options, Role, Sources, Span};

pub(super) struct Submodel {
    pub(super) name: Word,
    pub(super) parameters: Vec<Word>,
    pub(super) statements: Vec<Statement>,
    pub(super) procedures: Vec<Procedure>,
    /// True if an error in the SUBMODEL statement has been reported.
    has_error: bool,
}

/// Replaces each INSTANCE in `syntax` with its submodel, and removes the definitions.
pub(super) fn expand_instances(
    syntax: &mut Syntax,
    sources: &mut Sources,
    options: &Options,
    diagnostics: &mut Diagnostics<'_>,
) {
    let is_relevant = |statement: &Statement| {
        [Command::Submodel, Command::Endsubmodel, Command::Instance]
            .into_iter()
            .any(|command| statement.is_command(command))
    };
    if !syntax.statements.iter().any(is_relevant) {
        return;
    }
    let (statements, submodels) = extract_submodels(syntax, diagnostics);
    let outer_names = OuterNames::collect(&statements, &syntax.procedures, options);
    let mut expander = Expander {
        submodels: &submodels,
        outer_names: &outer_names,
        enclosing: Vec::new(),
        pending_labels: Vec::new(),
        remaining_bytes: MAX_EXPANDED_BYTES,
        syntax,
        sources,
        diagnostics,
    };
    for statement in statements {
        expander.add_statement(statement);
    }
}

/// Removes and returns the statements outside any submodel, and the submodels by name. Only the
/// procedures outside them stay in `syntax`.
pub(super) fn extract_submodels(
    syntax: &mut Syntax,
    diagnostics: &mut Diagnostics<'_>,
) -> (Vec<Statement>, BTreeMap<String, Submodel>) {
    let (mut outer, mut submodels, mut open) = (Vec::new(), BTreeMap::new(), Vec::new());
    // For each statement: the name of the submodel that is open before it.
    let mut owners: Vec<Option<String>> = Vec::new();
    let mut close = |submodel: Submodel, diagnostics: &mut Diagnostics<'_>| {
        let Word { text, span } = submodel.name.clone();
        if let Some(Submodel { name, .. }) = submodels.insert(text.clone(), submodel) {
            let error = Code::DuplicateLabel
                .to_diagnostic(span, format!("two submodels have the name `{text}`"));
            diagnostics.push(error.with_note(name.span, "the first").with_help("rename one"));
        }
    };
    for statement in std::mem::take(&mut syntax.statements) {
        owners.push(open.last().map(|submodel: &Submodel| submodel.name.text.clone()));
        if let Some(error) = check_position(&statement, open.last()) {
            diagnostics.push(error);
        }
        if statement.is_command(Command::Submodel) {
            open.push(Submodel::from_header(&statement, diagnostics));
        } else if statement.is_command(Command::Endsubmodel) {
            let Some(mut submodel) = open.pop() else { continue };
            submodel.statements.push(statement);
            close(submodel, diagnostics);
        } else {
            open.last_mut().map_or(&mut outer, |submodel| &mut submodel.statements).push(statement);
        }
    }
    for submodel in open {
        let error = Code::Syntax.to_diagnostic(submodel.name.span, "this SUBMODEL has no end");
        diagnostics.push(error.with_help("put `ENDSUBMODEL` after its last statement"));
        close(Submodel { has_error: true, ..submodel }, diagnostics);
    }
    for procedure in std::mem::take(&mut syntax.procedures) {
        let owner = owners.get(procedure.position).and_then(Option::as_ref);
        let owner = owner.and_then(|name| submodels.get_mut(name));
        owner.map_or(&mut syntax.procedures, |owner| &mut owner.procedures).push(procedure);
    }
    (outer, submodels)
}

/// Returns the error for a `statement` that cannot be inside `submodel`, or outside any.
fn check_position(statement: &Statement, submodel: Option<&Submodel>) -> Option<Diagnostic> {
    use Command::{Clear, Conduct, Endsubmodel, Reset, Rmult, Start, Submodel};
    let Some(Keyword::Command(command)) = statement.keyword else { return None };
    let build_error = |message: String| Code::Syntax.to_diagnostic(statement.verb_span, message);
    match (command, submodel) {
        (Endsubmodel, None) => Some(
            build_error("this ENDSUBMODEL ends no submodel".to_owned())
                .with_help("begin one with `Name SUBMODEL (parameters)`"),
        ),
        (Clear | Conduct | Reset | Rmult | Start | Submodel, Some(submodel)) => Some(
            build_error(format!("{} cannot be in a submodel", Keyword::Command(command).as_str()))
                .with_note(submodel.name.span, "this submodel")
                .with_help("move it after the ENDSUBMODEL"),
        ),
        _ => None,
    }
}

/// Returns the submodel's name, its span and the arguments, if `statement` is an INSTANCE.
pub(super) fn find_submodel_name(statement: &Statement) -> Option<(&str, Span, &[Expression])> {
    let operand =
        statement.operands.first().filter(|_| statement.is_command(Command::Instance))?.as_ref()?;
    match &operand.form {
        Form::Name(text) => Some((text, operand.span, &[])),
        Form::Call(name, arguments) => Some((&name.text, name.span, arguments)),
        _ => None,
    }
}

impl Submodel {
    fn from_header(header: &Statement, diagnostics: &mut Diagnostics<'_>) -> Self {
        let (error_count, mut parameters) = (diagnostics.get_error_count(), Vec::new());
        let name = header.label.clone().unwrap_or_else(|| {
            diagnostics.push(header.build_missing_label_error(Keyword::Command(Command::Submodel)));
            Word { text: String::new(), span: header.verb_span }
        });
        let mut seen = HashSet::new();
        for operand in header.operands.iter().flatten() {
            match operand.as_name().filter(|text| !text.contains('.') && seen.insert(*text)) {
                Some(text) => parameters.push(Word { text: text.to_owned(), span: operand.span }),
                None => diagnostics.push(
                    Code::BadOperand
                        .to_diagnostic(operand.span, "this cannot be a parameter of the submodel")
                        .with_help("each parameter is a different name, and not an SNA"),
                ),
            }
        }
        let has_error = header.has_error || diagnostics.get_error_count() > error_count;
        Self { name, parameters, statements: Vec::new(), procedures: Vec::new(), has_error }
    }
}

/// The names that are defined outside any submodel, and so are visible in each.
#[derive(Default)]
pub(super) struct OuterNames {
    definitions: HashSet<String>,
    /// The labels of blocks and instances, and the names that PLUS assigns. An entity of the same name
    /// in a submodel hides one.
    labels: HashSet<String>,
}

impl OuterNames {
    pub(super) fn collect(
        statements: &[Statement],
        procedures: &[Procedure],
        options: &Options,
    ) -> Self {
        let mut names = Self::default();
        for statement in statements {
            let is_definition =
                statement.is_any_command() && !statement.is_command(Command::Instance);
            let set = if is_definition { &mut names.definitions } else { &mut names.labels };
            set.extend(statement.label.as_ref().map(|label| label.text.clone()));
            if statement.is_command(Command::Initial)
                && let Some(Some(Expression { form: Form::Sna(_, entity, _), .. })) =
                    statement.operands.first()
            {
                names.definitions.extend(entity.as_name().map(str::to_owned));
            }
        }

        names.labels.extend(
            procedures.iter().flat_map(Procedure::list_assigned_globals).map(|word| word.text),
        );
        let declared = (options.interface.values.iter())
            .filter(|value| !matches!(value.role, Role::Entry | Role::Parameter));
        names.definitions.extend(declared.map(|value| value.name.to_uppercase()));
        names
    }
}

/// Decides which of the names in a submodel belong to each instance.
pub(super) struct Ownership<'a> {
    outer_names: &'a OuterNames,
    own_labels: HashSet<&'a str>,
    own_entities: HashSet<&'a str>,
}

impl<'a> Ownership<'a> {
    pub(super) fn new(submodel: &'a Submodel, outer_names: &'a OuterNames) -> Self {
        let statements = submodel.statements.iter();
        let own_labels =
            statements.clone().filter_map(|own| Some(own.label.as_ref()?.text.as_str())).collect();
        Self {
            outer_names,
            own_labels,
            own_entities: statements.filter_map(Statement::get_created_entity).collect(),
        }
    }

    /// Returns true if `name`, which is not a parameter, is shared with the rest of the model.
    pub(super) fn is_shared(&self, name: &str) -> bool {
        let OuterNames { definitions, labels } = self.outer_names;
        (definitions.contains(name) || labels.contains(name) && !self.own_entities.contains(name))
            && !self.own_labels.contains(name)
    }
}

impl Statement {
    /// Returns the name of the entity that the block creates when it is first used, if any.
    fn get_created_entity(&self) -> Option<&str> {
        use BlockKeyword::{Join, Link, Logic, Preempt, Queue, Savevalue, Seize};
        let Keyword::Block(Join | Link | Logic | Preempt | Queue | Savevalue | Seize) =
            self.keyword?
        else {
            return None;
        };
        self.get_operand(0)?.as_name()
    }
}

struct Expander<'a, 'd> {
    submodels: &'a BTreeMap<String, Submodel>,
    outer_names: &'a OuterNames,
    /// The names of the submodels that are being expanded, the outermost first.
    enclosing: Vec<&'a str>,
    /// The labels of instances and of their ends, which denote the next block.
    pending_labels: Vec<Word>,
    /// The size that the copies may still have. It is 0 once a limit has been reported.
    remaining_bytes: usize,
    syntax: &'a mut Syntax,
    sources: &'a mut Sources,
    diagnostics: &'a mut Diagnostics<'d>,
}

impl<'a> Expander<'a, '_> {
    fn add_statement(&mut self, mut statement: Statement) {
        if statement.is_command(Command::Instance) {
            if let Err(error) = self.expand_instance(&statement) {
                self.diagnostics.push(*error);
            } else if !statement.has_error {
                return;
            }
            // An invalid block in its position prevents further errors about the flow.
            (statement.keyword, statement.has_error) = (None, true);
        }
        if statement.is_command(Command::Endsubmodel) {
            return self.pending_labels.extend(statement.label);
        }
        if !statement.is_any_command() {
            statement.aliases = std::mem::take(&mut self.pending_labels);
            statement.label = statement.label.or_else(|| statement.aliases.pop());
        }
        self.syntax.statements.push(statement);
    }

    /// Returns the submodel that the INSTANCE `statement` names, and its arguments.
    fn resolve_call<'s>(
        &self,
        statement: &'s Statement,
    ) -> Parsed<(&'a Submodel, &'s [Expression])> {
        let Some((name, span, arguments)) = find_submodel_name(statement) else {
            let error = Code::BadOperand
                .to_diagnostic(statement.span, "INSTANCE needs the name of a submodel");
            return Err(error.with_help(Keyword::Command(Command::Instance).format_usage()).into());
        };
        let name = super::get_last_segment(name);
        let submodel = self.submodels.get(name).ok_or_else(|| {
            let names = self.diagnostics.limit_suggestions(self.submodels.keys());
            Code::BadOperand
                .to_diagnostic(span, format!("there is no submodel `{name}`"))
                .with_help(format!("define it: `{name} SUBMODEL`, its statements, `ENDSUBMODEL`"))
                .with_suggestion(name, names.map(String::as_str))
        })?;
        let (expected, actual) = (submodel.parameters.len(), arguments.len());
        let error = if self.enclosing.contains(&name) {
            let path = self.enclosing.join("` contains `");
            Code::BadOperand
                .to_diagnostic(
                    span,
                    format!("submodels cannot be recursive: `{path}` contains `{name}`"),
                )
                .with_help("repeat blocks with LOOP or TRANSFER instead")
        } else if expected != actual && !submodel.has_error {
            let name = Word { text: name.to_owned(), span };
            super::build_arity_error(&name, expected, actual, statement.span)
                .with_help("pass one argument for each parameter of the submodel")
        } else {
            return Ok((submodel, arguments));
        };
        Err(error.with_note(submodel.name.span, "it is defined here").into())
    }

    fn expand_instance(&mut self, statement: &Statement) -> Parsed<()> {
        if statement.has_error {
            return Ok(());
        }
        let name = (statement.label.as_ref()).ok_or_else(|| {
            statement.build_missing_label_error(Keyword::Command(Command::Instance))
        })?;
        let (submodel, arguments) = self.resolve_call(statement)?;
        if submodel.has_error || self.remaining_bytes == 0 {
            let invalid = Statement { keyword: None, has_error: true, ..statement.clone() };
            self.add_statement(invalid);
            return Ok(());
        }
        let instance = self.sources.add_instance(name.text.clone(), statement.span);
        if instance as usize > MAX_INSTANCES || self.enclosing.len() >= MAX_INSTANCE_DEPTH {
            self.remaining_bytes = 0;
            return Err(build_size_error(statement.span));
        }
        let mut scope = Scope::new(submodel, (instance, name), arguments, self.outer_names);
        let (statements, procedures) = scope.copy_submodel(&mut self.remaining_bytes)?;
        self.syntax.procedures.extend(procedures);
        self.pending_labels.push(name.clone());
        self.enclosing.push(&submodel.name.text);
        statements.into_iter().for_each(|statement| self.add_statement(statement));
        self.enclosing.pop();
        Ok(())
    }
}

fn build_size_error(span: Span) -> Box<Diagnostic> {
    Code::TooLarge
        .to_diagnostic(span, "the instances of submodels are too many or too large")
        .with_help(format!(
            "a model may have {MAX_INSTANCES} instances, nested {MAX_INSTANCE_DEPTH} deep, \
             with about {} MiB of text in all",
            MAX_EXPANDED_BYTES >> 20
        ))
        .into()
}
