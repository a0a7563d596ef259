//! The signature of each statement: its operands, operator, label and dialects.

use super::{BlockKeyword, Command, Keyword};

/// One operand of a [`Signature`].
#[derive(Clone, Copy)]
pub(crate) struct Operand {
    /// The operand's description in diagnostics.
    pub(crate) role: &'static str,
    pub(crate) is_optional: bool,
}

/// The dialects that have a keyword.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Availability {
    All,
    World,
    /// GPSS V and GPSS/H.
    Classic,
    H,
    /// No dialect: only the parser's rewriting of a classic statement produces the keyword.
    Internal,
}

/// The kind of operator that stands between a verb and its operands.
#[derive(Clone, Copy)]
pub(crate) enum OperatorKind {
    /// A required relational operator, such as `GE`.
    Relation,
    /// A required conditional operator, such as `SNF`.
    Condition,
    /// A required `S`, `R` or `I`.
    Logic,
    /// An optional relational operator, `MIN` or `MAX`.
    Filter,
}

/// The syntax of one kind of statement.
#[derive(Clone, Copy)]
pub(crate) struct Signature {
    pub(crate) operands: &'static [Operand],
    pub(crate) operator: Option<OperatorKind>,
    pub(crate) availability: Availability,
    /// The statement defines the name or entity in its label.
    pub(crate) requires_label: bool,
    /// Operand A may be followed by `+` or `-`.
    pub(crate) allows_update: bool,
    /// In GPSS World, the only operand is an expression that may contain blanks.
    pub(crate) is_free_form: bool,
}

/// Builds a [`Signature`] from operand roles. A role in brackets is optional.
macro_rules! operands {
    (@operand [$role:literal]) => { Operand { role: $role, is_optional: true } };
    (@operand $role:literal) => { Operand { role: $role, is_optional: false } };
    ($($operand:tt),*) => { Signature::new(&[$(operands!(@operand $operand)),*]) };
}

impl Signature {
    const fn new(operands: &'static [Operand]) -> Self {
        Self {
            operands,
            operator: None,
            availability: Availability::All,
            requires_label: false,
            allows_update: false,
            is_free_form: false,
        }
    }

    const fn with_availability(self, availability: Availability) -> Self {
        Self { availability, ..self }
    }

    const fn with_operator(self, operator: OperatorKind) -> Self {
        Self { operator: Some(operator), ..self }
    }

    const fn with_label(self) -> Self {
        Self { requires_label: true, ..self }
    }

    const fn with_update(self) -> Self {
        Self { allows_update: true, ..self }
    }

    const fn with_free_form(self) -> Self {
        Self { is_free_form: true, ..self }
    }

    /// Returns true if GPSS World has the statement.
    pub(crate) const fn is_in_world(self) -> bool {
        matches!(self.availability, Availability::All | Availability::World)
    }

    /// Returns true if GPSS V or GPSS/H has the statement.
    pub(crate) const fn is_in_classic(self) -> bool {
        matches!(self.availability, Availability::All | Availability::Classic | Availability::H)
    }
}

impl Keyword {
    pub(crate) const fn get_signature(self) -> Signature {
        match self {
            Self::Block(block) => block.get_signature(),
            Self::Command(command) => command.get_signature(),
        }
    }

    pub(crate) const fn needs_label(self) -> bool {
        self.get_signature().requires_label
    }

    /// Formats the signature as a help line, with optional operands in brackets.
    pub(crate) fn format_usage(self) -> String {
        let signature = self.get_signature();
        let label = if signature.requires_label { "Name " } else { "" };
        let operator = match signature.operator {
            Some(OperatorKind::Relation) => " relation",
            Some(OperatorKind::Condition) => " condition",
            Some(OperatorKind::Logic) => " S|R|I",
            Some(OperatorKind::Filter) | None => "",
        };
        let operands =
            Vec::from_iter(signature.operands.iter().map(|&Operand { role, is_optional }| {
                if is_optional { format!("[{role}]") } else { role.to_owned() }
            }));
        let statement = format!("{label}{}{operator} {}", self.as_str(), operands.join(","));
        format!("it is written `{}`", statement.trim_end())
    }
}

impl BlockKeyword {
    const fn get_signature(self) -> Signature {
        use Availability::{Classic, H, World};
        use OperatorKind::{Condition, Filter, Logic, Relation};
        match self {
            Self::Adopt => operands!["assembly set"].with_availability(World),
            Self::Advance => operands![["mean"], ["spread"]],
            Self::Alter => operands![
                "group",
                ["limit"],
                "attribute",
                "value",
                ["tested attribute"],
                ["reference"],
                ["exit"]
            ]
            .with_operator(Filter),
            Self::Assemble | Self::Gather => operands!["count"],
            Self::Assign => operands!["parameter", "value", ["function"]].with_update(),
            Self::Bstorage => operands!["storage", "capacity"],
            Self::Buffer | Self::Trace | Self::Untrace => operands![],
            Self::Close => operands![["parameter"], ["stream"], ["exit"]].with_availability(World),
            Self::Count => operands!["parameter", "first", "last", ["reference"], ["SNA class"]]
                .with_operator(Condition),
            Self::Depart | Self::Queue => operands!["queue", ["units"]],
            Self::Displace => operands!["transaction", "destination", ["parameter"], ["exit"]]
                .with_availability(World),
            Self::Enter | Self::Leave => operands!["storage", ["units"]],
            Self::Examine => operands!["group", ["number"], "exit"],
            Self::Execute | Self::Match => operands!["block"],
            Self::Favail | Self::Release | Self::Return | Self::Seize => operands!["facility"],
            Self::Funavail => operands![
                "facility",
                ["CO|RE"],
                ["owner's exit"],
                ["parameter"],
                ["CO|RE"],
                ["preempted's exit"],
                ["CO|RE"],
                ["waiters' exit"]
            ],
            Self::Gate => operands!["entity", ["exit"]].with_operator(Condition),
            Self::Generate => operands![["mean"], ["spread"], ["offset"], ["limit"], ["priority"]],
            Self::Index => operands!["parameter", "value"],
            Self::Integration => operands!["variable", ["ON|OFF"]].with_availability(World),
            Self::Join => operands!["group", ["number"]],
            Self::Link => operands!["chain", "order", ["exit"]],
            Self::Logic => operands!["switch"].with_operator(Logic),
            Self::Loop => operands!["parameter", ["destination"]],
            Self::Mark => operands![["parameter"]],
            Self::Msavevalue => operands!["matrix", "row", "column", "value"].with_update(),
            Self::Open => operands!["file name", ["stream"], ["exit"]].with_availability(World),
            Self::Plus => operands!["expression", ["parameter"]].with_availability(World),
            Self::Preempt => {
                operands!["facility", ["PR"], ["victim's exit"], ["parameter"], ["RE"]]
            }
            Self::Priority => operands!["priority", ["BU"]],
            Self::Read => operands!["parameter", ["stream"], ["exit"]].with_availability(World),
            Self::Remove => {
                operands!["group", ["limit"], ["number"], ["attribute"], ["reference"], ["exit"]]
                    .with_operator(Filter)
            }
            Self::Savail | Self::Sunavail => operands!["storage"],
            Self::Savevalue => operands!["savevalue", "value"].with_update(),
            Self::Scan => operands![
                "group",
                ["tested attribute"],
                ["reference"],
                "attribute",
                "parameter",
                ["exit"]
            ]
            .with_operator(Filter),
            Self::Seek => operands!["position", ["stream"]].with_availability(World),
            Self::Select => {
                operands!["parameter", "first", "last", ["reference"], ["SNA class"], ["exit"]]
                    .with_operator(Condition)
            }
            Self::Split => operands!["copies", ["destination"], ["serial parameter"]],
            Self::Tabulate => operands!["table", ["weight"]],
            Self::Terminate => operands![["count"]],
            Self::Test => operands!["value", "reference", ["exit"]].with_operator(Relation),
            Self::Transfer => {
                operands![["mode"], ["destination"], ["second destination"], ["step"]]
            }
            Self::Unlink => {
                operands!["chain", "destination", ["limit"], ["parameter"], ["reference"], ["exit"]]
                    .with_operator(Filter)
            }
            Self::Write => {
                operands!["text", ["stream"], ["exit"], ["ON|OFF"]].with_availability(World)
            }
            Self::Blet => operands!["target=value"].with_availability(H),
            Self::Bputpic => {
                operands![["FILE=name"], ["LINES=count"], ["(values)"]].with_availability(H)
            }
            Self::Bputstring => operands![["FILE=name"], "(text)"].with_availability(H),
            Self::Print => operands![].with_availability(Classic),
        }
    }
}

impl Command {
    const fn get_signature(self) -> Signature {
        use Availability::{Classic, H, Internal, World};
        match self {
            Self::Bvariable | Self::Equ | Self::Fvariable | Self::Variable => {
                operands!["expression"].with_label().with_free_form()
            }
            Self::Array => operands!["size"].with_availability(World).with_label().with_free_form(),
            Self::Endsubmodel => operands![].with_availability(World),
            Self::Instance => operands!["Submodel(arguments)"]
                .with_availability(World)
                .with_label()
                .with_free_form(),
            Self::Submodel => operands![["(parameters)"]].with_availability(World).with_label(),
            Self::Clear => operands![["ON|OFF"]],
            Self::Conduct => operands!["call"].with_availability(World).with_free_form(),
            Self::Continue | Self::Halt => operands![].with_availability(World),
            Self::End | Self::Reset | Self::Simulate => operands![],
            Self::Exit => operands![["code"]].with_availability(World),
            Self::Function => operands!["argument", "type and size"].with_label(),
            Self::Include => operands!["\"file\""],
            Self::Initial => operands!["target", ["value"]],
            Self::Integrate => {
                operands!["derivative", ["threshold"], ["block"], ["threshold"], ["block"]]
                    .with_availability(World)
                    .with_label()
            }
            Self::Matrix => {
                operands![["unused"], "rows", "columns", ["size"], ["size"], ["size"], ["size"]]
                    .with_label()
            }
            Self::Qtable => operands!["queue", "first limit", "width", "classes"].with_label(),
            Self::Report => operands![["unused"], ["NOW"]].with_availability(World),
            Self::Rmult => {
                operands![["seed"], ["seed"], ["seed"], ["seed"], ["seed"], ["seed"], ["seed"]]
            }
            Self::Show => operands!["expression"].with_free_form(),
            Self::Start => operands!["count", ["NP"], ["unused"], ["chains"]],
            Self::Step => operands!["count"].with_availability(World),
            Self::Stop => {
                operands![["transaction"], ["block"], ["ON|OFF"]].with_availability(World)
            }
            Self::Storage => operands!["capacity"].with_label(),
            Self::Table => operands![["argument"], "first limit", "width", "classes"].with_label(),
            Self::Char | Self::Integer | Self::Real => operands!["&name,.."].with_availability(H),
            Self::Do => operands!["&index=first", "last", ["step"]].with_availability(H),
            Self::Else | Self::Enddo | Self::Endif | Self::Here => operands![].with_availability(H),
            Self::Elseif | Self::If => operands!["condition"].with_availability(H),
            Self::Filedef => operands!["'file'"].with_availability(H),
            Self::Getlist => {
                operands!["FILE=name", ["END=label"], "(targets)"].with_availability(H)
            }
            Self::Goto => operands!["label"].with_availability(H),
            Self::Let => operands!["&name=value"].with_availability(H),
            Self::Macro => operands![["arguments"]].with_availability(Classic),
            Self::Opercol => operands!["column"].with_availability(H),
            Self::Putpic => {
                operands![["FILE=name"], ["LINES=count"], ["(values)"]].with_availability(H)
            }
            Self::Putstring => operands![["FILE=name"], "(text)"].with_availability(H),
            Self::Reallocate | Self::Startmacro => operands![].with_availability(Classic),
            Self::TableMode => operands![].with_availability(Internal),
        }
    }
}
