//! Translates expressions to the nodes of a network. Variables and functions are inlined.

use std::collections::BTreeSet;

use gpss_runtime::network::{
    AttributeId, ColumnId, Dependence, Node, NodeId, Operand, Quantity, SiteIndex, Variate,
};
use gpss_runtime::{Binary, Block, BlockSna, Body, Kind, Region, Relation, Slot, Sna, SystemSna};

use super::builder::Builder;
use super::graph::{Entity, resolve_entity};
use super::probes::Subject;
use super::{Obstacle, Reason};
use crate::model::{Binding, BodyKind, DrawId, Expr, ExprId, FunctionArgument, RefId, Target};
use crate::plan::Address;

/// The maximum number of expressions in one operand. It bounds the inlining of variables.
const MAX_EXPRESSIONS: usize = 256;

/// The maximum number of changing states that one operand reads. Each needs an attribute.
const MAX_PROBES: usize = 8;

/// An operand, with what it reads.
pub(super) struct Translation {
    pub(super) operand: Operand,
    pub(super) attributes: BTreeSet<AttributeId>,
    /// The queue, facility or storage whose content it reads as [`Node::Time`].
    pub(super) tested: Option<Entity>,
    /// The state that each of its probes reads, and the attribute that receives it.
    pub(super) subjects: Vec<(Subject, AttributeId)>,
}

/// The translation of one operand of `block`.
pub(super) struct Translator<'a, 'p> {
    builder: &'a mut Builder<'p>,
    block: Block,
    first_node: usize,
    first_site: usize,
    expression_count: usize,
    dependence: Dependence,
    attributes: BTreeSet<AttributeId>,
    tested: Option<Entity>,
    /// `None` if the operand cannot have probes.
    subjects: Option<Vec<(Subject, AttributeId)>>,
}

impl<'p> Builder<'p> {
    /// Returns the operand of `block` whose root `build` adds.
    pub(super) fn translate(
        &mut self,
        block: Block,
        build: impl FnOnce(&mut Translator<'_, 'p>) -> Result<NodeId, Obstacle>,
    ) -> Result<Translation, Obstacle> {
        let mut translator = Translator {
            block,
            first_node: self.tables.nodes.len(),
            first_site: self.tables.sites.len(),
            expression_count: 0,
            dependence: Dependence::None,
            attributes: BTreeSet::new(),
            tested: None,
            subjects: None,
            builder: self,
        };
        let root = build(&mut translator)?;
        let Translator { first_site, dependence, attributes, tested, subjects, .. } = translator;
        let sites =
            Region { start: first_site as u32, len: (self.tables.sites.len() - first_site) as u32 };
        let register_count =
            count_registers(&self.tables.nodes, root).max(self.tables.summary.register_count);
        self.tables.summary.register_count = register_count;
        Ok(Translation {
            operand: Operand { root, sites, dependence },
            attributes,
            tested,
            subjects: subjects.unwrap_or_default(),
        })
    }

    /// Like [`Self::translate`], for an operand that may not read the content of an entity.
    pub(super) fn translate_value(
        &mut self,
        block: Block,
        build: impl FnOnce(&mut Translator<'_, 'p>) -> Result<NodeId, Obstacle>,
    ) -> Result<Operand, Obstacle> {
        let translation = self.translate(block, build)?;
        Reason::ChangingState
            .unless(translation.tested.is_none(), block)
            .map(|()| translation.operand)
    }

    /// Returns the slot of `reference`, and records that `block` creates the entity if necessary.
    pub(super) fn resolve_slot(
        &mut self,
        reference: RefId,
        block: Block,
    ) -> Result<Slot, Obstacle> {
        if let Address::Fixed(ordinal, _) = self.plan.get_address(reference) {
            self.creations.entry(block).or_default().push(ordinal);
        }
        resolve_entity(self.plan, reference, block).map(|(_, slot)| slot)
    }
}

/// Returns the number of intermediate values that the evaluation of `node` needs at once.
fn count_registers(nodes: &[Node], node: NodeId) -> u32 {
    // A draw keeps its output free while it evaluates its arguments.
    let first_register = u32::from(matches!(nodes[node.index()], Node::Draw(..)));
    (first_register..)
        .zip(iter_children(nodes[node.index()]))
        .map(|(used, child)| used + count_registers(nodes, child))
        .max()
        .unwrap_or(0)
}

/// Returns the attribute that `node` itself reads.
pub(super) fn get_attribute(node: Node) -> Option<AttributeId> {
    match node {
        Node::Elapsed(id) | Node::Attribute(id) | Node::AttributeOrZero(id) => Some(id),
        _ => None,
    }
}

/// Iterates over the nodes that `node` reads, in order of evaluation.
pub(super) fn iter_children(node: Node) -> impl Iterator<Item = NodeId> {
    let children = match node {
        Node::Unary(_, inner) | Node::InputElement(_, inner) | Node::Lookup(_, _, inner) => {
            [Some(inner), None, None, None]
        }
        Node::Binary(_, left, right) | Node::Element(_, left, right) => {
            [Some(left), Some(right), None, None]
        }
        Node::Draw(_, _, arguments) => arguments,
        _ => [None; 4],
    };
    children.into_iter().flatten()
}

impl Translator<'_, '_> {
    pub(super) fn add_node(&mut self, node: Node) -> NodeId {
        if let Some(attribute) = get_attribute(node) {
            self.attributes.insert(attribute);
            let is_elapsed = matches!(node, Node::Elapsed(_));
            self.dependence = self.dependence.max(if is_elapsed {
                Dependence::Time
            } else {
                Dependence::Attributes
            });
        }
        let nodes = &mut self.builder.tables.nodes;
        nodes.push(node);
        NodeId(nodes.len() as u32 - 1)
    }

    /// Lets the operand read a changing state.
    pub(super) fn allow_probes(&mut self) -> &mut Self {
        self.subjects = Some(Vec::new());
        self
    }

    /// Returns the node that reads `subject`.
    fn create_probe(&mut self, subject: Subject) -> Result<Node, Obstacle> {
        let subjects = self.subjects.as_mut().filter(|subjects| subjects.len() < MAX_PROBES);
        let subjects = subjects.ok_or(Reason::ChangingState.at(self.block))?;
        if subjects.len() == self.builder.deferred.attributes.len() {
            let attribute = self.builder.add_attribute();
            self.builder.deferred.attributes.push(attribute);
        }
        let attribute = self.builder.deferred.attributes[subjects.len()];
        subjects.push((subject, attribute));
        Ok(Node::Attribute(attribute))
    }

    /// If the operand has probes, replaces each read of an attribute of the rows of `column` by another
    /// probe, since later blocks may have changed the attribute by the time that it is evaluated.
    pub(super) fn capture_attributes(&mut self, column: ColumnId) -> Result<(), Obstacle> {
        if self.subjects.as_ref().is_none_or(Vec::is_empty) {
            return Ok(());
        }
        for index in self.first_node..self.builder.tables.nodes.len() {
            let node = self.builder.tables.nodes[index];
            if get_attribute(node).is_some_and(|id| !self.builder.deferred.attributes.contains(&id))
            {
                let values = self.builder.add_evaluation(self.block, column, |translator| {
                    Ok(translator.add_node(node))
                })?;
                self.builder.tables.nodes[index] = self.create_probe(Subject::Captured(values))?;
            }
        }
        Ok(())
    }

    /// Adds a savevalue with which the blocks of the network only count.
    fn add_savevalue(&mut self, reference: RefId) -> Result<NodeId, Obstacle> {
        let slot = self.builder.resolve_slot(reference, self.block)?;
        let mut sum = self.add_node(Node::Savevalue(slot));
        for (block, writer) in
            self.builder.writers.get(&(Kind::Savevalue, slot)).cloned().unwrap_or_default()
        {
            let amount = self
                .builder
                .find_counted_amount(writer)
                .ok_or(Reason::ChangingState.at(self.block))?;
            let entries = self.create_probe(Subject::Block(block))?;
            let change = self.add_binary(Binary::Multiply, entries, Node::Number(amount));
            sum = self.add_node(Node::Binary(Binary::Add, sum, change));
        }
        Ok(sum)
    }

    /// Adds the result of `operator` on the nodes `left` and `right`.
    pub(super) fn add_binary(&mut self, operator: Binary, left: Node, right: Node) -> NodeId {
        let (left, right) = (self.add_node(left), self.add_node(right));
        self.add_node(Node::Binary(operator, left, right))
    }

    pub(super) fn add_expression(&mut self, id: ExprId) -> Result<NodeId, Obstacle> {
        let (model, block) = (&self.builder.plan.model, self.block);
        self.expression_count += 1;
        Reason::Operand.unless(self.expression_count <= MAX_EXPRESSIONS, block)?;
        let node = match model[id] {
            Expr::Number(number) => Node::Number(number),
            Expr::Input(index) | Expr::InputElement(index, None) => Node::Input(index as u32),
            Expr::InputElement(input, Some(index)) => {
                Node::InputElement(input as u32, self.add_expression(index)?)
            }
            Expr::Name(name) | Expr::UserVariable(name)
                if model[name].binding != Binding::System =>
            {
                Node::Name(name)
            }
            Expr::Unary(operator, inner) => Node::Unary(operator, self.add_expression(inner)?),
            Expr::Binary(operator, left, right) => {
                Node::Binary(operator, self.add_expression(left)?, self.add_expression(right)?)
            }
            Expr::System(sna) => return self.add_system_sna(sna),
            Expr::Sna(sna, entity) => {
                let slot = self.builder.resolve_slot(entity, block)?;
                return self.add_entity_sna(sna, slot);
            }
            Expr::BlockSna(BlockSna::N, Target::Block(subject)) => {
                let new_entries = self.create_probe(Subject::Block(subject))?;
                return Ok(self.add_binary(Binary::Add, Node::EntryCount(subject), new_entries));
            }
            Expr::BlockSna(..) => return Err(Reason::ChangingState.at(block)),
            Expr::Parameter(parameter) => Node::Attribute(AttributeId::from_parameter(
                self.builder.resolve_slot(parameter, block)?,
            )),
            Expr::Savevalue(savevalue) => return self.add_savevalue(savevalue),
            Expr::Element(matrix, ref indices) if (1..=2).contains(&indices.len()) => {
                let (slot, row) = (self.resolve_matrix(matrix)?, self.add_expression(indices[0])?);
                let column = match indices.get(1) {
                    Some(&column) => self.add_expression(column)?,
                    None => self.add_node(Node::Number(1.0)),
                };
                Node::Element(slot, row, column)
            }
            Expr::Formula(entity, is_boolean) => {
                let result = self.add_definition(entity)?;
                if !is_boolean {
                    return Ok(result);
                }
                Node::Binary(
                    Binary::Compare(Relation::NotEqual),
                    result,
                    self.add_node(Node::Number(0.0)),
                )
            }
            Expr::Random(draw) => self.create_draw(Variate::RandomNumber, draw, &[])?,
            Expr::Spread(draw, mean, half_width) => {
                self.create_draw(Variate::Spread, draw, &[mean, half_width])?
            }
            Expr::Sample(distribution, draw, ref arguments) => {
                self.create_draw(Variate::Distribution(distribution), draw, arguments)?
            }
            Expr::Bernoulli(draw, chance, is_thousandths) => {
                self.create_draw(Variate::Transfer(is_thousandths), draw, &[chance])?
            }
            _ => return Err(Reason::Operand.at(block)),
        };
        Ok(self.add_node(node))
    }

    /// Returns the slot of a matrix, which no block of the network may change.
    fn resolve_matrix(&mut self, reference: RefId) -> Result<Slot, Obstacle> {
        let slot = self.builder.resolve_slot(reference, self.block)?;
        let is_written = self.builder.writers.contains_key(&(Kind::Matrix, slot));
        Reason::ChangingState.unless(!is_written, self.block).map(|()| slot)
    }

    /// Adds the body of the variable, function or table `entity`.
    pub(super) fn add_definition(&mut self, entity: RefId) -> Result<NodeId, Obstacle> {
        let plan = self.builder.plan;
        self.builder.resolve_slot(entity, self.block)?;
        let body: Body = plan.get_known_body(entity).ok_or(Reason::Operand.at(self.block))?;
        let node = match &plan.model[body].kind {
            BodyKind::Expression(expression) => return self.add_expression(*expression),
            BodyKind::Function(function) if function.stores_ys => match function.argument {
                FunctionArgument::Random(draw) => {
                    self.create_draw(Variate::Function(function.kind, function.region), draw, &[])?
                }
                FunctionArgument::Value(argument) => {
                    Node::Lookup(function.kind, function.region, self.add_expression(argument)?)
                }
            },
            BodyKind::Function(_) | BodyKind::Procedure(_) => {
                return Err(Reason::Operand.at(self.block));
            }
        };
        Ok(self.add_node(node))
    }

    fn add_system_sna(&mut self, sna: SystemSna) -> Result<NodeId, Obstacle> {
        if matches!(sna, SystemSna::Ac1 | SystemSna::C1) {
            self.dependence = Dependence::Time;
        }
        Ok(match sna {
            SystemSna::Ac1 => self.add_node(Node::Time),
            SystemSna::C1 => self.add_binary(Binary::Subtract, Node::Time, Node::PeriodStart),
            SystemSna::M1 => self.add_node(Node::Elapsed(AttributeId::MARK)),
            SystemSna::Pr if self.builder.tables.summary.stores_priorities => {
                self.add_node(Node::Attribute(AttributeId::PRIORITY))
            }
            SystemSna::Pr => self.add_node(Node::Number(0.0)),
            SystemSna::Tg1 => return Err(Reason::ChangingState.at(self.block)),
            SystemSna::A1 | SystemSna::Xn1 | SystemSna::Z1 => {
                return Err(Reason::Operand.at(self.block));
            }
        })
    }

    /// Adds `sna` of the entity in `slot`.
    pub(super) fn add_entity_sna(&mut self, sna: Sna, slot: Slot) -> Result<NodeId, Obstacle> {
        use Sna::*;
        let (entity, capacity) = ((sna.get_entity_kind(), slot), Node::Capacity(slot));
        let node = match sna {
            Ls => Node::Switch(slot),
            Q | F | S | R | Se | Sf if self.subjects.is_some() => {
                self.create_probe(Subject::Entity(entity, Quantity::Content(entity.0, slot)))?
            }
            Q | F | S | R | Se | Sf => {
                Reason::StateTest
                    .unless(*self.tested.get_or_insert(entity) == entity, self.block)?;
                Node::Time
            }
            Tb | Tc | Td | WeightedMean => self.create_probe(Subject::Table(slot, sna))?,
            Qa | Qc | Qm | Qt | Qx | Qz | MeanWait | Fc | Fr | Ft | Sa | Sc | Sm | Sr | St => {
                self.create_probe(Subject::Entity(entity, Quantity::Statistic(sna, slot)))?
            }
            _ => return Err(Reason::ChangingState.at(self.block)),
        };
        Ok(match sna {
            R => self.add_binary(Binary::Subtract, capacity, node),
            Se => self.add_binary(Binary::Compare(Relation::Equal), node, Node::Number(0.0)),
            Sf => self.add_binary(Binary::Compare(Relation::GreaterOrEqual), node, capacity),
            _ => self.add_node(node),
        })
    }

    fn create_draw(
        &mut self,
        variate: Variate,
        draw: DrawId,
        arguments: &[ExprId],
    ) -> Result<Node, Obstacle> {
        let site = self.builder.plan.get_draw_site(draw).ok_or(Reason::Operand.at(self.block))?;
        Reason::SharedSite.unless(self.builder.used_sites.insert(site), self.block)?;
        let index = SiteIndex(self.builder.tables.sites.len() as u32);
        self.builder.tables.sites.push(site);
        let mut nodes = [None; 4];
        for (node, &argument) in nodes.iter_mut().zip(arguments) {
            *node = Some(self.add_expression(argument)?);
        }
        Ok(Node::Draw(variate, index, nodes))
    }
}
