//! A model with its names resolved and its constants folded.
//!
//! Expressions, and the entity references inside them, are in arenas. Each statement owns a
//! contiguous range of both, so an analysis can enumerate what a statement reads without a
//! traversal.

mod action;
mod call_graph;
mod command;
mod effects;
mod expression;

use std::ops::{Index, Range};

pub use action::{
    Action, Assignment, Criterion, Lvalue, Order, PreemptionOperands, Selection, Target, Timeout,
};
pub(crate) use call_graph::find_reachable_bodies;
pub use command::{
    BodyKind, Command, Function, FunctionArgument, Instruction, Local, Procedure, TableSource,
};
pub use expression::{Expr, Rates, StreamCall};
use gpss_runtime::{ArrayId, Block, Body, Kind, KindSet, Name, Verb, Width};

use crate::Span;

macro_rules! arena_indices {
    ($($(#[$doc:meta])* $id:ident => $field:ident: $item:ty;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub usize);

        impl Index<$id> for Model {
            type Output = $item;

            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0]
            }
        }
    )*};
}

arena_indices! {
    /// The index of an expression. Its operands have lower indices.
    ExprId => exprs: Expr;
    /// The index of an entity reference.
    RefId => references: Reference;
    /// The index of a site that draws random numbers.
    DrawId => draws: RefId;
}

/// A reference to an entity.
#[derive(Clone, Debug)]
pub struct Reference {
    /// The entity's kind.
    pub kind: Kind,
    /// The expression for the entity's number.
    pub number: ExprId,
    /// The entity's name, if the number is a bare name.
    pub name: Option<Name>,
    /// True if the reference is the label of the command that defines the entity.
    pub is_definition: bool,
    /// The source location.
    pub span: Span,
}

/// The binding of a name.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Binding {
    /// The name is never assigned, so it gets a system number when it is first evaluated.
    #[default]
    System,
    /// A block's label.
    Label(Block),
    /// The name has this value whenever it is read.
    Constant(f64),
    /// Commands or procedures assign the name.
    Variable,
}

/// An entry of the name table.
#[derive(Clone, Debug)]
pub struct NameInfo {
    /// The name in upper case.
    pub text: String,
    /// The name's binding.
    pub binding: Binding,
    /// True if a procedure, a block or INTEGRATE can change it, so that its value differs between replications.
    /// It then labels no entity.
    pub is_varying: bool,
    /// The location of the definition, or else of the first use.
    pub span: Span,
}

/// The arena ranges of one statement or body.
#[derive(Clone, Debug, Default)]
pub struct ArenaRanges {
    pub(crate) exprs: Range<usize>,
    pub(crate) references: Range<usize>,
}

impl ArenaRanges {
    /// Iterates over the expressions in the range.
    pub fn iter_exprs(&self) -> impl Iterator<Item = ExprId> + use<> {
        self.exprs.clone().map(ExprId)
    }

    /// Iterates over the references in the range.
    pub fn iter_references(&self) -> impl Iterator<Item = RefId> + use<> {
        self.references.clone().map(RefId)
    }
}

/// A block statement.
#[derive(Clone, Debug)]
pub struct BlockStatement {
    /// The block's verb.
    pub verb: Verb,
    /// The block's label.
    pub label: Option<Name>,
    /// The lowered operation.
    pub action: Action,
    /// The TIMEOUT clause.
    pub timeout: Option<Timeout>,
    /// The arena ranges of the operands.
    pub ranges: ArenaRanges,
    /// The span from the verb to the last operand.
    pub span: Span,
}

impl BlockStatement {
    /// Returns every block that the operands or the TIMEOUT clause name.
    pub fn list_targets(&self) -> Vec<Target> {
        self.action
            .list_targets()
            .into_iter()
            .chain(self.timeout.map(|timeout| timeout.exit))
            .collect()
    }

    /// Returns true if the block can be the target of an EXECUTE.
    pub fn can_be_executed(&self) -> bool {
        !matches!(self.verb, Verb::Execute | Verb::Generate)
    }
}

/// A command statement.
#[derive(Clone, Debug)]
pub struct CommandStatement {
    /// The lowered operation.
    pub command: Command,
    /// The arena ranges of the operands that are evaluated when the command runs.
    pub ranges: ArenaRanges,
    /// The source location.
    pub span: Span,
}

/// Code that is evaluated on demand: an expression, function or procedure.
#[derive(Clone, Debug)]
pub struct BodyDefinition {
    /// The lowered code.
    pub kind: BodyKind,
    /// The arena ranges of the body's expressions.
    pub ranges: ArenaRanges,
    /// The location of the definition.
    pub span: Span,
}

/// An array of entities.
#[derive(Clone, Copy, Debug)]
pub struct EntityArray {
    /// The array's name, whose value is its size.
    pub name: Name,
    /// The kinds of entity that the model uses its members as.
    pub kinds: KindSet,
}

/// The facts about a model to which commands can be added while it runs.
#[derive(Clone, Copy, Debug)]
pub struct Session {
    /// The source of the commands.
    pub kind: SessionKind,
    /// The number of draw sites before any command is added.
    pub draw_count: usize,
}

/// The source of the commands of a [`Session`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SessionKind {
    /// DoCommand, which may define or change anything. So the plan assumes nothing.
    Experiment,
    /// The debugger. The plan is as specialised as that of a plain run, and is recomputed after each
    /// command. A command that would move an entity to another slot is refused.
    Debugger,
}

/// A lowered model.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// The rules of the model's dialect.
    pub policy: crate::DialectPolicy,
    /// The name table, indexed by [`Name`].
    pub names: Vec<NameInfo>,
    /// The blocks, starting with block 1.
    pub blocks: Vec<BlockStatement>,
    /// The model's own commands in execution order, then the host's, then those from DoCommand.
    pub commands: Vec<CommandStatement>,
    /// The number of the model's own commands.
    pub own_command_count: usize,
    /// The values and functions that the host provides.
    pub interface: crate::Interface,
    /// The bodies, indexed by [`Body`].
    pub bodies: Vec<BodyDefinition>,
    /// The expression arena, indexed by [`ExprId`].
    pub exprs: Vec<Expr>,
    /// The source location of each expression.
    pub spans: Vec<Span>,
    /// Each expression that reads a name, in order. The read of a constant is folded to a number.
    pub name_reads: Vec<(ExprId, Name)>,
    /// The number of trailing VARIABLE commands that define an experiment's metrics.
    pub metric_count: usize,
    /// The reference arena, indexed by [`RefId`].
    pub references: Vec<Reference>,
    /// The random stream of each draw site.
    pub draws: Vec<RefId>,
    /// The arrays of entities, indexed by [`ArrayId`].
    pub arrays: Vec<EntityArray>,
    /// The position of each Rust expression. They are the last values of the `interface`.
    pub rust_values: Vec<usize>,
    /// The name of each procedure, in order of definition.
    pub procedure_names: Vec<Name>,
    /// The names under INTEGRATE, indexed by slot.
    pub integrals: Vec<Name>,
    /// Present if commands can be added to the running model.
    pub session: Option<Session>,
}

impl Index<Block> for Model {
    type Output = BlockStatement;

    #[inline]
    fn index(&self, block: Block) -> &BlockStatement {
        &self.blocks[block.index() - 1]
    }
}

impl Index<Name> for Model {
    type Output = NameInfo;

    fn index(&self, name: Name) -> &NameInfo {
        &self.names[name.index()]
    }
}

impl Index<ArrayId> for Model {
    type Output = EntityArray;

    fn index(&self, array: ArrayId) -> &EntityArray {
        &self.arrays[array.index()]
    }
}

impl Index<Body> for Model {
    type Output = BodyDefinition;

    #[inline]
    fn index(&self, body: Body) -> &BodyDefinition {
        &self.bodies[body.index()]
    }
}

/// The entity that a reference denotes, when that is known at compile time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Identity {
    /// The entity with this number.
    Number(u32),
    /// The entity whose number is this name's system number.
    Name(Name),
}

/// A key under which references to the same entity compare equal. See [`Model::get_reference_key`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ReferenceKey {
    /// A constant or a name selects the entity.
    Constant(Identity),
    /// The value of this parameter selects the entity.
    InParameter(Identity),
    /// The value of this parameter is the entity's index in this array.
    InArray(ArrayId, Identity),
}

impl Model {
    /// Returns true if the model conducts an experiment, whose DoCommand calls may change anything.
    pub fn has_experiment(&self) -> bool {
        self.session.is_some_and(|session| session.kind == SessionKind::Experiment)
    }

    /// Iterates over the blocks, with their numbers.
    pub fn iter_blocks(&self) -> impl DoubleEndedIterator<Item = (Block, &BlockStatement)> {
        self.blocks
            .iter()
            .enumerate()
            .map(|(index, statement)| (Block(index as u16 + 1), statement))
    }

    /// Iterates over the bodies, with their indices.
    pub fn iter_bodies(&self) -> impl Iterator<Item = (Body, &BodyDefinition)> {
        (0..).map(Body).zip(&self.bodies)
    }

    /// Returns the body of each of an experiment's metrics, in order.
    pub fn get_metric_bodies(&self) -> Vec<Body> {
        let mut bodies = Vec::from_iter(self.commands[..self.own_command_count].iter().filter_map(
            |statement| {
                if let Command::Variable { body, .. } = statement.command {
                    Some(body)
                } else {
                    None
                }
            },
        ));
        bodies.split_off(bodies.len().saturating_sub(self.metric_count))
    }

    /// Iterates over the [`name_reads`](Self::name_reads) in `ranges`.
    pub(crate) fn iter_name_reads(
        &self,
        ranges: &ArenaRanges,
    ) -> impl Iterator<Item = (ExprId, Name)> {
        let [start, end] = [ranges.exprs.start, ranges.exprs.end]
            .map(|bound| self.name_reads.partition_point(|&(id, _)| id.0 < bound));
        self.name_reads[start..end.max(start)].iter().copied()
    }

    /// Returns the block with `number`, if there is one.
    pub fn find_block(&self, number: f64) -> Option<Block> {
        (number >= 1.0 && number < self.blocks.len() as f64 + 1.0).then_some(Block(number as u16))
    }

    /// Returns the value of expression `id`, if it is a constant.
    pub fn get_constant(&self, id: ExprId) -> Option<f64> {
        if let Expr::Number(number) = self[id] { Some(number) } else { None }
    }

    /// Returns the operand of a fractional TRANSFER as a fraction, if it is a constant.
    pub fn get_constant_probability(
        &self,
        probability: ExprId,
        is_per_thousand: bool,
    ) -> Option<f64> {
        self.get_constant(probability).map(|probability| {
            if is_per_thousand || probability > 1.0 { probability / 1000.0 } else { probability }
        })
    }

    /// Returns the source location of expression `id`.
    pub fn get_span(&self, id: ExprId) -> Span {
        self.spans[id.0]
    }

    /// Returns the entity that reference `id` always denotes, if there is one.
    pub fn get_identity(&self, id: RefId) -> Option<Identity> {
        match self[self[id].number] {
            Expr::Number(number) => {
                gpss_runtime::to_entity_number("", number).ok().map(Identity::Number)
            }
            Expr::Name(name) if self[name].binding == Binding::System => Some(Identity::Name(name)),
            _ => None,
        }
    }

    /// Formats reference `id` for a diagnostic: its kind, then its name or number if it has one.
    pub fn describe_reference(&self, id: RefId) -> String {
        let (noun, label) = (self[id].kind.get_noun(), |id: RefId| {
            self[id].name.map(|name| self[name].text.clone()).or(self
                .get_constant(self[id].number)
                .map(|number| self.format_entity_number(self[id].kind, number)))
        });
        match (label(id), &self[self[id].number]) {
            (Some(label), _) => format!("{noun} `{label}`"),
            (None, &Expr::Parameter(parameter)) => label(parameter)
                .map_or(format!("a {noun}"), |label| format!("the {noun} in parameter `{label}`")),
            (None, &Expr::ArrayMember(array, _)) => {
                format!("a {noun} of the array `{}`", self[self[array].name].text)
            }
            _ => format!("a {noun}"),
        }
    }

    /// Returns the parameter whose value is the number of the entity `id`, or its index in an array.
    pub fn find_selector(&self, id: RefId) -> Option<RefId> {
        let number = self[id].number;
        let selector = if let Expr::ArrayMember(_, index) = self[number] { index } else { number };
        if let Expr::Parameter(parameter) = self[selector] { Some(parameter) } else { None }
    }

    /// Returns the array, if any, of which the entity `number` is always a member.
    pub fn find_member_array(&self, number: ExprId) -> Option<ArrayId> {
        match self[number] {
            Expr::ArrayMember(array, _) => Some(array),
            _ => self.find_member(self.get_constant(number)?).map(|(array, _)| array),
        }
    }

    /// Returns the array of which reference `id` is certain to denote a member.
    pub(crate) fn find_constant_member_array(&self, id: RefId) -> Option<ArrayId> {
        let (array, index) = self.find_member(self.get_constant(self[id].number)?)?;
        let len = self[self[array].name].binding;
        matches!(len, Binding::Constant(len) if (1.0..=len).contains(&index.into()))
            .then_some(array)
    }

    fn find_member(&self, number: f64) -> Option<(ArrayId, u32)> {
        ArrayId::from_member_number(number as u32)
            .filter(|&(array, index)| index > 0 && array.index() < self.arrays.len())
    }

    /// Returns the label of the entity of `kind` with the constant `number`.
    pub fn format_entity_number(&self, kind: Kind, number: f64) -> String {
        match self.find_member(number) {
            Some((array, index)) => format!("{}[{index}]", self[self[array].name].text),
            None if self.policy.has_typed_entities && number >= 1.0 => {
                Width::get_label(kind, number as u32).to_string()
            }
            None => number.to_string(),
        }
    }

    /// Returns the key of reference `id`. References with equal keys denote the same entity while
    /// no parameter changes.
    pub fn get_reference_key(&self, id: RefId) -> Option<ReferenceKey> {
        match self[self[id].number] {
            Expr::Parameter(parameter) => {
                self.get_identity(parameter).map(ReferenceKey::InParameter)
            }
            Expr::ArrayMember(array, _) => {
                Some(ReferenceKey::InArray(array, self.get_identity(self.find_selector(id)?)?))
            }
            _ => self.get_identity(id).map(ReferenceKey::Constant),
        }
    }

    /// Iterates over the blocks at which the host can inject a transaction, with the parameters
    /// that it sets.
    pub fn iter_entries(&self) -> impl Iterator<Item = (Block, &[(RefId, ExprId)])> {
        self.commands.iter().filter_map(|statement| match statement.command {
            Command::Inject { block, ref parameters, .. } => Some((block, parameters.as_slice())),
            _ => None,
        })
    }

    /// Returns true if `block` is a GENERATE whose interval is `NextArrival`.
    pub fn has_varying_rate(&self, block: Block) -> bool {
        matches!(self[block].action, Action::Generate { interval, .. } if matches!(self[interval], Expr::NextArrival(..)))
    }

    /// Returns true if INTEGRATE or the host can create transactions, which have priority 0 and no
    /// count limit.
    pub fn has_other_arrivals(&self) -> bool {
        !self.integrals.is_empty() || self.iter_entries().next().is_some()
    }

    /// Returns the number of commands before the first GOTO.
    pub fn count_commands_before_goto(&self) -> usize {
        self.commands
            .iter()
            .take_while(|statement| !matches!(statement.command, Command::Goto { .. }))
            .count()
    }

    /// Returns the number of commands before the first START.
    pub fn count_setup_commands(&self) -> usize {
        self.commands[..self.own_command_count]
            .iter()
            .take_while(|statement| !statement.command.is_run_command())
            .count()
    }
}
