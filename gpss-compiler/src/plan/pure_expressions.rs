//! Recognises expressions that have no side effect, and compares them by their structure.

use gpss_runtime::{ArrayId, Binary, BlockSna, Body, Kind, Name, Sna, SystemSna, Unary};

use crate::model::{BodyKind, Expr, ExprId, FunctionArgument, Model, RefId, Target};

/// A larger expression, with its variables and functions, is not examined. That also excludes
/// recursion.
const MAX_NODE_COUNT: usize = 256;

/// One node of an expression, in prefix order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Number(u64),
    Name(Name),
    UserVariable(Name),
    Input(usize),
    InputElement(usize, bool),
    ArrayMember(ArrayId),
    Unary(Unary),
    Binary(Binary),
    UnlessZero,
    System(SystemSna),
    Sna(Sna),
    BlockSna(BlockSna),
    /// A parameter, a savevalue, or a matrix with this number of indices.
    Cell(Kind, usize),
    Formula(Body, bool),
}

impl Node {
    /// Returns true if the node's own value is an attribute of the active transaction.
    pub(super) fn reads_transaction(self) -> bool {
        use SystemSna::*;
        matches!(
            self,
            Self::Cell(Kind::Parameter, _)
                | Self::System(A1 | M1 | Pr | Xn1)
                | Self::BlockSna(BlockSna::Mb)
        )
    }

    /// Returns true if the node's own value can change while its transaction waits.
    pub(super) fn reads_shared_state(self) -> bool {
        use SystemSna::*;
        match self {
            Self::Number(_) | Self::Unary(_) | Self::Binary(_) | Self::UnlessZero => false,
            Self::Formula(..) | Self::Cell(Kind::Parameter, _) | Self::System(A1 | Pr | Xn1) => {
                false
            }
            Self::Name(_)
            | Self::UserVariable(_)
            | Self::Input(_)
            | Self::InputElement(..)
            | Self::ArrayMember(_)
            | Self::System(_)
            | Self::Sna(_)
            | Self::BlockSna(_)
            | Self::Cell(..) => true,
        }
    }
}

/// Collects the nodes of expressions. Each method returns `None` unless its argument is pure.
pub(super) struct Flattener<'a> {
    model: &'a Model,
    known_bodies: &'a [Option<Body>],
    pub(super) nodes: Vec<Node>,
}

impl<'a> Flattener<'a> {
    pub(super) fn new(model: &'a Model, known_bodies: &'a [Option<Body>]) -> Self {
        Self { model, known_bodies, nodes: Vec::new() }
    }

    /// Adds the number of the entity that `id` refers to.
    pub(super) fn add_reference(&mut self, id: RefId) -> Option<()> {
        let number = self.model[id].number;
        match self.model[number] {
            // A name that is never assigned is a constant.
            Expr::Name(name) if self.model.get_identity(id).is_some() => {
                self.add_node(Node::Number(u64::MAX - u64::from(name.0)), &[])
            }
            _ => self.add_expression(number),
        }
    }

    fn add_node(&mut self, node: Node, operands: &[ExprId]) -> Option<()> {
        self.nodes.push(node);
        (self.nodes.len() <= MAX_NODE_COUNT).then_some(())?;
        operands.iter().try_for_each(|&operand| self.add_expression(operand))
    }

    fn add_read(&mut self, node: Node, entity: RefId, indices: &[ExprId]) -> Option<()> {
        self.add_node(node, indices)?;
        self.add_reference(entity)
    }

    pub(super) fn add_expression(&mut self, id: ExprId) -> Option<()> {
        match self.model[id] {
            Expr::Number(number) => self.add_node(Node::Number(number.to_bits()), &[]),
            Expr::Name(name) => self.add_node(Node::Name(name), &[]),
            Expr::UserVariable(name) => self.add_node(Node::UserVariable(name), &[]),
            Expr::Input(index) => self.add_node(Node::Input(index), &[]),
            Expr::InputElement(input, index) => {
                self.add_node(Node::InputElement(input, index.is_some()), index.as_slice())
            }
            Expr::ArrayMember(array, index) => self.add_node(Node::ArrayMember(array), &[index]),
            Expr::Unary(operator, inner) => self.add_node(Node::Unary(operator), &[inner]),
            Expr::Binary(operator, left, right) => {
                self.add_node(Node::Binary(operator), &[left, right])
            }
            Expr::UnlessZero(first, second) => self.add_node(Node::UnlessZero, &[first, second]),
            Expr::System(sna) => self.add_node(Node::System(sna), &[]),
            Expr::Sna(sna, entity) => self.add_read(Node::Sna(sna), entity, &[]),
            Expr::BlockSna(sna, Target::Block(block)) => {
                self.add_node(Node::BlockSna(sna), &[])?;
                self.add_node(Node::Number(block.0.into()), &[])
            }
            Expr::Parameter(id) => self.add_read(Node::Cell(Kind::Parameter, 0), id, &[]),
            Expr::Savevalue(id) => self.add_read(Node::Cell(Kind::Savevalue, 0), id, &[]),
            Expr::Element(id, ref indices) => {
                self.add_read(Node::Cell(Kind::Matrix, indices.len()), id, indices)
            }
            Expr::Formula(entity, is_boolean) => {
                let body = self.known_bodies[entity.0]?;
                self.add_node(Node::Formula(body, is_boolean), &[])?;
                self.add_body(body)
            }
            _ => None,
        }
    }

    fn add_body(&mut self, body: Body) -> Option<()> {
        match &self.model[body].kind {
            BodyKind::Expression(expression) => self.add_expression(*expression),
            BodyKind::Function(function) => {
                let FunctionArgument::Value(argument) = function.argument else { return None };
                let ys = if function.stores_ys { &[][..] } else { &function.ys };
                std::iter::once(&argument).chain(ys).try_for_each(|&id| self.add_expression(id))
            }
            BodyKind::Procedure(_) => None,
        }
    }
}
