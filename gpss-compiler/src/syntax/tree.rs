//! The syntax tree.

use gpss_runtime::{Binary, SystemSna, Unary, Update, Width};

use super::{Class, ClassicContext, Command, Keyword, Override};
use crate::{Code, Diagnostic, Span};

/// A name or keyword, in upper case.
#[derive(Clone, Debug)]
pub(crate) struct Word {
    pub(crate) text: String,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Expression {
    pub(crate) form: Form,
    pub(crate) span: Span,
    pub(super) depth: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    /// `is_integer` is true if the literal has only digits.
    Number {
        value: f64,
        is_integer: bool,
    },
    Text(String),
    Name(String),
    System(SystemSna),
    /// The class, the expression for the entity's number, and for `MX` the indices.
    Sna(Class, Box<Expression>, Vec<Expression>),
    Call(Word, Vec<Expression>),
    Element(Word, Vec<Expression>),
    Unary(Unary, Box<Expression>),
    Binary(Binary, Box<Expression>, Box<Expression>),
    Group(Box<Expression>),
    /// One of the values of the [`Interface`](crate::Interface).
    Input(usize),
    /// A Rust expression: the position of its opening brace, and its text.
    RustValue(usize, String),
    /// The number of a classic entity with an explicit type.
    Typed(Width, Box<Expression>),
    /// The classic `*`: the number of the current block.
    Here,
}

/// Returns `name` without the instances that qualify it.
pub(crate) fn get_last_segment(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(_, last)| last)
}

impl Expression {
    pub(crate) fn new_leaf(form: Form, span: Span) -> Self {
        Self { form, span, depth: 0 }
    }

    pub(super) fn from_integer(value: f64, span: Span) -> Self {
        Self::new_leaf(Form::Number { value, is_integer: true }, span)
    }

    pub(crate) fn as_name(&self) -> Option<&str> {
        if let Form::Name(name) = &self.form { Some(name) } else { None }
    }

    /// Returns the name as it was written, for an operand that may be a keyword.
    pub(crate) fn as_keyword(&self) -> Option<&str> {
        self.as_name().map(get_last_segment)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Statement {
    pub(crate) label: Option<Word>,
    /// Further labels of a block: those of the instances that begin or end there.
    pub(crate) aliases: Vec<Word>,
    /// `None` if the verb is unknown.
    pub(crate) keyword: Option<Keyword>,
    pub(crate) verb_span: Span,
    pub(crate) span: Span,
    pub(crate) operator: Option<Word>,
    pub(crate) operands: Vec<Option<Expression>>,
    /// The `+` or `-` after operand A.
    pub(crate) update: Option<(Update, Span)>,
    pub(crate) points: Vec<(Expression, Expression)>,
    /// The delay and the exit of a TIMEOUT clause.
    pub(crate) timeout: Option<Box<(Expression, Expression)>>,
    /// True if an error in the statement has been reported. It still defines its label and takes a
    /// block number.
    pub(crate) has_error: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Procedure {
    pub(crate) name: Word,
    pub(crate) is_experiment: bool,
    /// From the keyword to the last token.
    #[cfg_attr(not(feature = "editor"), expect(dead_code, reason = "only an editor reads it"))]
    pub(super) span: Span,
    /// The number of statements before it.
    pub(super) position: usize,
    pub(crate) parameters: Vec<Word>,
    /// `None` if an error in the procedure has been reported.
    pub(crate) body: Option<Plus>,
}

/// A statement of PLUS.
#[derive(Clone, Debug)]
pub(crate) enum Plus {
    Sequence(Vec<Plus>),
    /// Names, each with its dimensions if it is a matrix.
    Temporary(Vec<(Word, Vec<Expression>)>),
    Assign(Expression, Expression),
    Call(Expression),
    If(Expression, Box<Plus>, Option<Box<Plus>>),
    While(Expression, Box<Plus>),
    Label(Word),
    Goto(Word),
    Return(Option<Expression>),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Syntax {
    pub(crate) statements: Vec<Statement>,
    pub(crate) procedures: Vec<Procedure>,
    /// The names of the [`Interface`](crate::Interface): its values, then its functions.
    pub(crate) declared: Vec<Word>,
    pub(crate) overrides: Vec<Override>,
    pub(crate) classic_context: ClassicContext,
}

impl Statement {
    /// Creates an empty statement at `span`.
    pub(super) fn new(span: Span) -> Self {
        Self {
            label: None,
            aliases: Vec::new(),
            keyword: None,
            verb_span: span,
            span,
            operator: None,
            operands: Vec::new(),
            update: None,
            points: Vec::new(),
            timeout: None,
            has_error: false,
        }
    }

    pub(crate) fn get_operand(&self, index: usize) -> Option<&Expression> {
        self.operands.get(index)?.as_ref()
    }

    pub(crate) fn is_any_command(&self) -> bool {
        matches!(self.keyword, Some(Keyword::Command(_)))
    }

    pub(crate) fn is_command(&self, command: Command) -> bool {
        self.keyword == Some(Keyword::Command(command))
    }

    pub(crate) fn build_missing_label_error(&self, keyword: Keyword) -> Diagnostic {
        Code::BadLabel
            .to_diagnostic(self.verb_span, format!("{} requires a label", keyword.as_str()))
            .with_help(keyword.format_usage())
    }
}

impl Plus {
    pub(crate) fn visit_statements<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        match self {
            Self::Sequence(statements) => {
                statements.iter().for_each(|statement| statement.visit_statements(visit))
            }
            Self::If(_, then, otherwise) => [Some(then), otherwise.as_ref()]
                .into_iter()
                .flatten()
                .for_each(|branch| branch.visit_statements(visit)),
            Self::While(_, body) => body.visit_statements(visit),
            Self::Temporary(_)
            | Self::Assign(..)
            | Self::Call(_)
            | Self::Label(_)
            | Self::Goto(_)
            | Self::Return(_) => {}
        }
    }
}

impl Procedure {
    /// Returns the arguments, then the temporaries, each with its dimensions if it is a matrix.
    pub(crate) fn list_locals(&self) -> Vec<(&Word, &[Expression])> {
        let mut locals: Vec<(&Word, &[Expression])> =
            self.parameters.iter().map(|name| (name, &[][..])).collect();
        self.body.iter().for_each(|body| {
            body.visit_statements(&mut |statement| {
                if let Plus::Temporary(names) = statement {
                    locals.extend(names.iter().map(|(name, sizes)| (name, sizes.as_slice())));
                }
            });
        });
        locals
    }

    /// Returns each target of an assignment that is a name, and is not a local.
    pub(crate) fn list_assigned_globals(&self) -> Vec<Word> {
        let locals = std::collections::HashSet::<&str>::from_iter(
            self.list_locals().into_iter().map(|(local, _)| &*local.text),
        );
        let mut globals = Vec::new();
        self.body.iter().for_each(|body| {
            body.visit_statements(&mut |statement| {
                if let Plus::Assign(Expression { form: Form::Name(text), span, .. }, _) = statement
                    && !locals.contains(&**text)
                {
                    globals.push(Word { text: text.clone(), span: *span });
                }
            });
        });
        globals
    }
}

pub(crate) fn build_arity_error(
    name: &Word,
    expected: usize,
    actual: usize,
    span: Span,
) -> Diagnostic {
    let plural = if expected == 1 { "" } else { "s" };
    Code::ArgumentCount.to_diagnostic(
        span,
        format!("{} takes {expected} argument{plural}, not {actual}", name.text),
    )
}
