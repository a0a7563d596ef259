//! Groups the names in a model's text by what they denote.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::diagnostic::Diagnostics;
use crate::syntax::submodels::{
    OuterNames, Ownership, Submodel, extract_submodels, find_submodel_name,
};
use crate::syntax::{
    BlockKeyword, Class, Expression, Form, Keyword, Plus, Procedure, Statement, Syntax, Word,
    parse_file,
};
use crate::{File, Options, Sources, Span};

/// How a name is defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    /// By its first use, as a facility or a transaction's parameter is.
    Implicit,
    /// As the label of a block, or of a statement of PLUS.
    Label,
    /// By a command with this verb.
    Command(&'static str),
    /// As a PLUS procedure.
    Procedure,
    /// As an argument or a temporary of a procedure, or a parameter of a submodel.
    Local,
}

/// One name in one scope.
#[derive(Clone, Debug)]
pub struct Symbol {
    /// The name in upper case.
    pub name: String,
    /// How it is defined.
    pub kind: SymbolKind,
    /// The submodel or procedure that it belongs to, if any.
    pub scope: Option<Span>,
    /// Its first definition, or else its first use.
    pub definition: Span,
    /// Each occurrence, in order.
    pub occurrences: Vec<Span>,
}

/// The symbols of a model and of its included files.
#[derive(Debug)]
pub struct Outline {
    /// The files that the spans refer to.
    pub sources: Sources,
    /// The symbols, in order of definition.
    pub symbols: Vec<Symbol>,
    /// The extent of each procedure.
    pub procedures: Vec<Span>,
    /// The names that follow a submodel's parameter, as in `Stage.Line`, and so may be of any submodel.
    pub unresolved_names: HashSet<String>,
    /// True if a statement could not be parsed, so that an occurrence may be missing.
    pub has_errors: bool,
}

/// The procedure or submodel that a name is in. A submodel's own name has a scope to itself.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Scope {
    Model,
    Submodels,
    Inner(Span),
}

struct Collector<'a> {
    sources: &'a Sources,
    submodels: &'a BTreeMap<String, Submodel>,
    /// The submodel that each instance is of.
    instances: HashMap<(Scope, &'a str), &'a Submodel>,
    procedure_names: HashSet<(Scope, &'a str)>,
    submodel: Option<(&'a Submodel, Ownership<'a>)>,
    /// The procedure being visited, and its locals.
    procedure: Option<(Span, HashSet<&'a str>)>,
    symbols: HashMap<(Scope, String), Symbol>,
    unresolved_names: HashSet<String>,
}

fn get_scope(submodel: &Submodel) -> Scope {
    Scope::Inner(
        submodel
            .name
            .span
            .extend_to(submodel.statements.last().map_or(submodel.name.span, |last| last.span)),
    )
}

/// Returns true if the bare `name` is a keyword in an operand with `role`.
fn is_keyword(name: &str, role: &str) -> bool {
    let keywords = match role {
        "SNA class" | "type and size" => return true,
        "mode" => "ALL|BOTH|FN|P|PICK|SBR|SIM",
        "order" => "FIFO|LIFO",
        "limit" => "ALL",
        "parameter" => "BACK",
        "value" => "UNSPECIFIED",
        "BU" => "BU|BUFFER",
        _ => role,
    };
    keywords.split('|').any(|keyword| keyword == name)
}

impl<'a> Collector<'a> {
    fn add_occurrence(&mut self, scope: Scope, name: &str, span: Span, kind: SymbolKind) {
        // The parser generates some names of a classic model.
        if self.sources.get_text(span).to_uppercase() != name
            || name.starts_with(|first: char| first.is_ascii_digit())
        {
            return;
        }
        let extent = if let Scope::Inner(extent) = scope { Some(extent) } else { None };
        let create_symbol = || Symbol {
            name: name.to_owned(),
            kind,
            scope: extent,
            definition: span,
            occurrences: Vec::new(),
        };
        let symbol = self.symbols.entry((scope, name.to_owned())).or_insert_with(create_symbol);
        if (kind == SymbolKind::Implicit, span)
            < (symbol.kind == SymbolKind::Implicit, symbol.definition)
        {
            (symbol.kind, symbol.definition) = (kind, span);
        }
        symbol.occurrences.push(span);
    }

    fn get_own_scope(&self) -> Scope {
        self.submodel.as_ref().map_or(Scope::Model, |(submodel, _)| get_scope(submodel))
    }

    fn is_submodel_parameter(&self, name: &str) -> bool {
        self.submodel.as_ref().is_some_and(|(submodel, _)| {
            submodel.parameters.iter().any(|parameter| parameter.text == name)
        })
    }

    /// Adds a use of the qualified name `text`, which is of a transaction's parameter if `is_parameter`.
    fn visit_name(&mut self, text: &'a str, span: Span, is_parameter: bool) {
        let head = text.split('.').next().unwrap_or(text);
        let mut scope = Some(match (&self.procedure, &self.submodel) {
            (Some((extent, locals)), _) if locals.contains(text) => Scope::Inner(*extent),
            (_, Some((_, ownership)))
                if !self.is_submodel_parameter(head)
                    && (is_parameter || ownership.is_shared(head)) =>
            {
                Scope::Model
            }
            _ => self.get_own_scope(),
        });
        let mut start = span.start;
        for (name, written) in text.split('.').zip(self.sources.get_text(span).split('.')) {
            match scope {
                Some(scope) => self.add_occurrence(
                    scope,
                    name,
                    Span::new(start, start + written.len()),
                    SymbolKind::Implicit,
                ),
                None => _ = self.unresolved_names.insert(name.to_owned()),
            }
            scope = scope
                .and_then(|scope| self.instances.get(&(scope, name)))
                .map(|submodel| get_scope(submodel));
            start += written.len() + 1;
        }
    }

    fn visit_callee(&mut self, Word { text, span }: &'a Word) {
        let mut scopes = [self.get_own_scope(), Scope::Model].into_iter();
        match scopes.find(|&scope| self.procedure_names.contains(&(scope, text))) {
            _ if text.contains('.') || self.is_submodel_parameter(text) => {
                self.visit_name(text, *span, false)
            }
            Some(scope) => self.add_occurrence(scope, text, *span, SymbolKind::Implicit),
            None => {}
        }
    }

    fn visit_expression(&mut self, expression: &'a Expression, is_parameter: bool) {
        let parts = match &expression.form {
            Form::Name(text) => return self.visit_name(text, expression.span, is_parameter),
            Form::Typed(_, inner) => return self.visit_expression(inner, is_parameter),
            Form::Unary(_, inner) | Form::Group(inner) => {
                return self.visit_expression(inner, false);
            }
            Form::Binary(_, left, right) => {
                return [left, right]
                    .into_iter()
                    .for_each(|side| self.visit_expression(side, false));
            }
            Form::Sna(class, number, indices) => {
                self.visit_expression(number, matches!(class, Class::Parameter | Class::TimeSince));
                indices
            }
            Form::Call(name, arguments) => {
                self.visit_callee(name);
                arguments
            }
            Form::Element(name, indices) => {
                self.visit_name(&name.text, name.span, false);
                indices
            }
            Form::Number { .. }
            | Form::Text(_)
            | Form::System(_)
            | Form::Input(_)
            | Form::RustValue(..)
            | Form::Here => return,
        };
        parts.iter().for_each(|part| self.visit_expression(part, false));
    }

    fn visit_statement(&mut self, statement: &'a Statement) {
        // With no verb, the first word may be one that is being typed.
        if let (Some(Word { text, span }), Some(keyword)) = (&statement.label, statement.keyword) {
            let kind = if keyword.needs_label() {
                SymbolKind::Command(keyword.as_str())
            } else {
                SymbolKind::Label
            };
            self.add_occurrence(self.get_own_scope(), text, *span, kind);
        }
        let roles = statement.keyword.map_or(&[][..], |keyword| keyword.get_signature().operands);
        let is_transfer = statement.keyword == Some(Keyword::Block(BlockKeyword::Transfer));
        let mode = statement
            .operands
            .first()
            .filter(|_| is_transfer)
            .and_then(|mode| mode.as_ref()?.as_name());
        for (index, operand) in statement.operands.iter().enumerate() {
            let (Some(operand), role) =
                (operand, roles.get(index).map_or("", |expected| expected.role))
            else {
                continue;
            };
            let is_parameter = role.ends_with("parameter")
                || role.ends_with("attribute")
                || matches!((mode, index), (Some("P"), 1) | (Some("SBR"), 2));
            match (&operand.form, find_submodel_name(statement)) {
                (_, Some((name, span, arguments))) => {
                    self.add_occurrence(Scope::Submodels, name, span, SymbolKind::Implicit);
                    arguments.iter().for_each(|argument| self.visit_expression(argument, false));
                }
                _ if role == "unused" => {}
                // Only UNLINK, whose operand D that is, has the keyword BACK.
                (Form::Name(name), _)
                    if is_keyword(name, role) && (name != "BACK" || index == 3) => {}
                _ => self.visit_expression(operand, is_parameter),
            }
        }
        let pairs = statement.points.iter().chain(statement.timeout.as_deref());
        pairs
            .flat_map(|(first, second)| [first, second])
            .for_each(|expression| self.visit_expression(expression, false));
    }

    fn visit_procedure(&mut self, procedure: &'a Procedure) {
        let (scope, locals) = (Scope::Inner(procedure.span), procedure.list_locals());
        self.add_occurrence(
            self.get_own_scope(),
            &procedure.name.text,
            procedure.name.span,
            SymbolKind::Procedure,
        );
        self.procedure =
            Some((procedure.span, locals.iter().map(|(name, _)| name.text.as_str()).collect()));
        let mut expressions = Vec::from_iter(locals.iter().flat_map(|&(_, sizes)| sizes));
        locals.iter().for_each(|(name, _)| {
            self.add_occurrence(scope, &name.text, name.span, SymbolKind::Local)
        });
        procedure.body.iter().for_each(|body| {
            body.visit_statements(&mut |statement| match statement {
                Plus::Assign(target, value) => expressions.extend([target, value]),
                Plus::Call(expression) | Plus::If(expression, ..) | Plus::While(expression, _) => {
                    expressions.push(expression)
                }
                Plus::Return(value) => expressions.extend(value),
                Plus::Label(label) => {
                    self.add_occurrence(scope, &label.text, label.span, SymbolKind::Label)
                }
                Plus::Goto(label) => {
                    self.add_occurrence(scope, &label.text, label.span, SymbolKind::Implicit)
                }
                Plus::Sequence(_) | Plus::Temporary(_) => {}
            })
        });
        expressions.into_iter().for_each(|expression| self.visit_expression(expression, false));
        self.procedure = None;
    }

    /// Records the instances and procedures of `scope`, which any statement may refer to.
    fn declare_names(
        &mut self,
        scope: Scope,
        statements: &'a [Statement],
        procedures: &'a [Procedure],
    ) {
        self.procedure_names
            .extend(procedures.iter().map(|procedure| (scope, procedure.name.text.as_str())));
        self.instances.extend(statements.iter().filter_map(|statement| {
            let submodel = self.submodels.get(find_submodel_name(statement)?.0)?;
            Some(((scope, statement.label.as_ref()?.text.as_str()), submodel))
        }));
    }
}

impl Outline {
    /// Finds the symbols of the model `file`. Its files have the spans that they have in a compilation.
    pub fn new(file: File, options: &Options) -> Self {
        let (mut sources, mut syntax, mut diagnostics) =
            (Sources::new(file), Syntax::default(), Diagnostics::new(options));
        parse_file(0, &mut syntax, &mut sources, options, &mut diagnostics);
        let procedures = syntax.procedures.iter().map(|procedure| procedure.span).collect();
        let (statements, submodels) = extract_submodels(&mut syntax, &mut diagnostics);
        let outer_names = OuterNames::collect(&statements, &syntax.procedures, options);
        let mut collector = Collector {
            sources: &sources,
            submodels: &submodels,
            instances: HashMap::new(),
            procedure_names: HashSet::new(),
            submodel: None,
            procedure: None,
            symbols: HashMap::new(),
            unresolved_names: HashSet::new(),
        };
        let inner_parts = submodels
            .values()
            .map(|submodel| (Some(submodel), &submodel.statements, &submodel.procedures));
        let parts = [(None, &statements, &syntax.procedures)].into_iter().chain(inner_parts);
        for (submodel, statements, procedures) in parts.clone() {
            collector.declare_names(
                submodel.map_or(Scope::Model, get_scope),
                statements,
                procedures,
            );
        }
        for (submodel, statements, procedures) in parts {
            collector.submodel =
                submodel.map(|submodel| (submodel, Ownership::new(submodel, &outer_names)));
            if let Some(submodel @ Submodel { name, parameters, .. }) = submodel {
                collector.add_occurrence(
                    Scope::Submodels,
                    &name.text,
                    name.span,
                    SymbolKind::Command("SUBMODEL"),
                );
                parameters.iter().for_each(|word| {
                    collector.add_occurrence(
                        get_scope(submodel),
                        &word.text,
                        word.span,
                        SymbolKind::Local,
                    )
                });
            }
            statements.iter().for_each(|statement| collector.visit_statement(statement));
            procedures.iter().for_each(|procedure| collector.visit_procedure(procedure));
        }
        let Collector { symbols, unresolved_names, .. } = collector;
        let mut symbols = Vec::from_iter(symbols.into_values());
        symbols.sort_by_key(|symbol| symbol.definition);
        for Symbol { occurrences, .. } in &mut symbols {
            occurrences.sort();
            occurrences.dedup();
        }
        Self {
            sources,
            symbols,
            procedures,
            unresolved_names,
            has_errors: diagnostics.has_errors(),
        }
    }

    /// Returns the symbol that has an occurrence at `position` or directly before it, and that occurrence.
    pub fn find_symbol(&self, position: usize) -> Option<(&Symbol, Span)> {
        let mut occurrences = self
            .symbols
            .iter()
            .flat_map(|symbol| symbol.occurrences.iter().map(move |&span| (symbol, span)));
        occurrences.find(|(_, span)| (span.start..=span.end).contains(&position))
    }
}
