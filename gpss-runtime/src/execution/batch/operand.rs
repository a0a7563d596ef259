//! Evaluates an operand for up to [`CHUNK_LEN`] rows at once, with the same functions as the
//! blocks use. Any fault rejects the batch, and the event loop then reports it.

use core::cell::Cell;

use super::columns::{Attributes, Column, Numbers, copy_cells, fill_cells};
use super::window::View;
use super::{BatchResult, Rejected, require};
use crate::interface::{AttributeId, BindingState, Node, NodeId, Operand, Variate};
use crate::language::{
    Binary, Region, Relation, Slot, bool_to_f64, check_finite, to_thousandths, to_zero_based_index,
};
use crate::random::{
    self, DefaultStream, Distribution, FunctionKind, Point, VariateSource, scale_to_spread,
};
use crate::state::{CHUNK_LEN, SiteCopy, compute_element_offset};

/// One of the states to which the sites of an operand can be rewound.
#[derive(Clone, Copy)]
pub(super) enum Checkpoint {
    /// Before the last refill of a sampler's buffer.
    Refill,
    /// Before the last run of arrivals of a source.
    Arrivals,
    /// Before the prediction of a feedback loop.
    Prediction,
}

pub(super) struct Evaluator<'a> {
    pub(super) nodes: &'a [Node],
    pub(super) view: &'a View<'a>,
    pub(super) attributes: Attributes<'a>,
    pub(super) registers: Numbers<'a>,
    pub(super) sites: &'a mut [SiteCopy],
}

/// The value of a node if it is the same for all rows, or `None` if the node has written a value
/// for each row.
type Uniform = Option<f64>;

/// Sets each of `output` to the result of `compute` for its index.
#[inline(always)]
fn compute_each<E>(
    output: Numbers<'_>,
    mut compute: impl FnMut(usize) -> Result<f64, E>,
) -> BatchResult<Uniform> {
    // Without an early exit, the loop can be vectorised.
    let mut is_valid = true;
    for (index, cell) in output.iter().enumerate() {
        let result = compute(index).ok();
        is_valid &= result.is_some();
        cell.set(result.unwrap_or_default());
    }
    require(is_valid).map(|()| None)
}

#[inline(always)]
fn reject_nan(number: f64) -> BatchResult<f64> {
    if number.is_nan() { Err(Rejected) } else { Ok(number) }
}

impl<'a> Evaluator<'a> {
    /// Writes the value of `operand` for each of `rows` to `output`. `rows` may be empty if the
    /// operand depends on neither the attributes nor the time.
    pub(super) fn evaluate(
        &mut self,
        operand: Operand,
        rows: Column<'_>,
        output: Numbers<'_>,
    ) -> BatchResult {
        self.evaluate_to_cells(operand.root, rows, output, self.registers)
    }

    pub(super) fn save_sites(&mut self, operand: Operand, checkpoint: Checkpoint) {
        for site in &mut self.sites[operand.sites.to_range()] {
            site.checkpoints[checkpoint as usize] = site.stream.clone();
        }
    }

    pub(super) fn rewind_sites(&mut self, operand: Operand, checkpoint: Checkpoint) {
        for site in &mut self.sites[operand.sites.to_range()] {
            site.stream = site.checkpoints[checkpoint as usize].clone();
        }
    }

    /// Returns the value of `node` if it is the same for all rows and valid.
    pub(super) fn evaluate_invariant(&self, node: NodeId) -> Option<f64> {
        self.evaluate_scalar(node, None)
    }

    /// Returns the value of `node` for `item`, which is a time and a row. Returns `None` if it is
    /// invalid, if it draws, or if it needs an `item` that is not given.
    pub(super) fn evaluate_scalar(&self, node: NodeId, item: Option<(f64, u32)>) -> Option<f64> {
        let (view, evaluate) = (self.view, |node| self.evaluate_scalar(node, item));
        let read_attribute =
            |attribute| item.map(|(_, row)| self.attributes.get(attribute)[row as usize].get());
        let value = match self.nodes[node.index()] {
            Node::Number(number) => number,
            Node::Input(index) => view.inputs[index as usize].value,
            Node::Name(name) => {
                let state = view.names[name.index()];
                (state.binding == BindingState::Assigned).then_some(state.value)?
            }
            Node::Savevalue(slot) => view.savevalues[slot.index()].value,
            Node::Switch(slot) => bool_to_f64(view.switches[slot.index()].is_set),
            Node::Capacity(slot) => view.storages[slot.index()].capacity as f64,
            Node::PeriodStart => view.clock.period_start,
            Node::EntryCount(block) => view.block_counts[block.index()].entry_count as f64,
            Node::InputElement(input, index) => {
                view.inputs[input as usize].get_element(view.input_elements, evaluate(index)?)?
            }
            Node::Unary(operator, inner) => operator.apply(evaluate(inner)?).ok()?,
            Node::Binary(operator, left, right) => {
                let left = evaluate(left)?;
                operator.apply(left, evaluate(right)?).ok()?
            }
            Node::Element(slot, row, column) => {
                let indices = [evaluate(row)?, evaluate(column)?];
                read_element(view, slot, indices).ok()?
            }
            Node::Lookup(kind, points, argument) => {
                let argument = evaluate(argument)?;
                evaluate_function(kind, &view.points[points.to_range()], argument).ok()?
            }
            Node::Time => item?.0,
            Node::Elapsed(attribute) => item?.0 - read_attribute(attribute)?,
            Node::Attribute(attribute) => read_attribute(attribute)?,
            Node::AttributeOrZero(attribute) => {
                reject_nan(read_attribute(attribute)?).unwrap_or(0.0)
            }
            Node::Draw(..) => return None,
        };
        reject_nan(value).ok()
    }

    /// Writes the value of `node` for each row to `output`. `spare` holds intermediate values.
    fn evaluate_to_cells(
        &mut self,
        node: NodeId,
        rows: Column<'_>,
        output: Numbers<'_>,
        spare: Numbers<'_>,
    ) -> BatchResult {
        if let Some(value) = self.evaluate_node(node, rows, output, spare)? {
            fill_cells(output, value);
        }
        Ok(())
    }

    /// Evaluates `left` to `output` and `right` to the start of `spare`, and returns the latter.
    fn evaluate_pair<'s>(
        &mut self,
        [left, right]: [NodeId; 2],
        rows: Column<'_>,
        output: Numbers<'_>,
        spare: Numbers<'s>,
    ) -> BatchResult<Numbers<'s>> {
        self.evaluate_to_cells(left, rows, output, spare)?;
        let values = &spare[..output.len()];
        self.evaluate_to_cells(right, rows, values, &spare[CHUNK_LEN..]).map(|()| values)
    }

    fn evaluate_node(
        &mut self,
        node: NodeId,
        rows: Column<'_>,
        output: Numbers<'_>,
        spare: Numbers<'_>,
    ) -> BatchResult<Uniform> {
        if let Some(value) = self.evaluate_invariant(node) {
            return Ok(Some(value));
        }
        let (view, len) = (self.view, output.len());
        let read_attribute = |attribute: AttributeId| {
            let (values, rows) = (self.attributes.get(attribute), &rows.rows[..len]);
            move |index: usize| values[rows[index].get() as usize].get()
        };
        match self.nodes[node.index()] {
            Node::Time => {
                copy_cells(rows.times, output);
                Ok(None)
            }
            Node::Elapsed(attribute) => {
                let (read, times) = (read_attribute(attribute), &rows.times[..len]);
                compute_each::<Rejected>(output, |index| Ok(times[index].get() - read(index)))
            }
            Node::Attribute(attribute) => {
                let read = read_attribute(attribute);
                compute_each(output, |index| reject_nan(read(index)))
            }
            Node::AttributeOrZero(attribute) => {
                let read = read_attribute(attribute);
                compute_each(output, |index| reject_nan(read(index)).or(Ok::<_, Rejected>(0.0)))
            }
            Node::Element(slot, row, column) => {
                let columns = self.evaluate_pair([row, column], rows, output, spare)?;
                compute_each(output, |index| {
                    read_element(view, slot, [output[index].get(), columns[index].get()])
                })
            }
            Node::InputElement(input, indices) => {
                self.evaluate_to_cells(indices, rows, output, spare)?;
                let input = view.inputs[input as usize];
                compute_each(output, |index| {
                    input.get_element(view.input_elements, output[index].get()).ok_or(Rejected)
                })
            }
            Node::Unary(operator, inner) => {
                self.evaluate_to_cells(inner, rows, output, spare)?;
                compute_each(output, |index| operator.apply(output[index].get()))
            }
            Node::Binary(operator, left, right) => {
                let right = self.evaluate_pair([left, right], rows, output, spare)?;
                apply_binary(operator, output, right)
            }
            Node::Lookup(kind, points, argument) => {
                self.evaluate_to_cells(argument, rows, output, spare)?;
                let points = &view.points[points.to_range()];
                compute_each(output, |index| evaluate_function(kind, points, output[index].get()))
            }
            Node::Draw(variate, site, argument_nodes) => {
                let (mut constants, mut columns) = ([0.0; 4], [None; 4]);
                let (mut count, mut spare) = (0, spare);
                for node in argument_nodes.into_iter().flatten() {
                    let values = &spare[..len];
                    spare = &spare[CHUNK_LEN..];
                    match self.evaluate_node(node, rows, values, spare)? {
                        Some(constant) => constants[count] = constant,
                        None => columns[count] = Some(values),
                    }
                    count += 1;
                }
                let stream = &mut self.sites[site.index()].stream;
                let arguments = Arguments { constants, columns, count };
                draw_variates(variate, stream, &arguments, view.points, output)
            }
            // An invariant leaf reaches this point only if it has no numeric value.
            Node::Number(_)
            | Node::Input(_)
            | Node::Name(_)
            | Node::Savevalue(_)
            | Node::Switch(_)
            | Node::Capacity(_)
            | Node::EntryCount(_)
            | Node::PeriodStart => Err(Rejected),
        }
    }
}

fn read_element(view: &View<'_>, slot: Slot, indices: [f64; 2]) -> BatchResult<f64> {
    let matrix = &view.matrices[slot.index()];
    let offset = compute_element_offset(&matrix.sizes, &indices).map_err(|_| Rejected)?;
    reject_nan(view.elements[matrix.elements.start as usize + offset])
}

#[inline(always)]
fn evaluate_function(kind: FunctionKind, points: &[Point], argument: f64) -> BatchResult<f64> {
    match kind {
        FunctionKind::Continuous => check_finite(random::interpolate(points, argument)).ok(),
        FunctionKind::Discrete => Some(points[random::find_step_index(points, argument)].y),
        FunctionKind::List => {
            to_zero_based_index(argument, points.len() as u32).map(|index| points[index].y)
        }
    }
    .ok_or(Rejected)
}

/// Replaces each of `left` with the result of `operator` on it and the corresponding `right`.
fn apply_binary(operator: Binary, left: Numbers<'_>, right: Numbers<'_>) -> BatchResult<Uniform> {
    let right = &right[..left.len()];
    macro_rules! specialize {
        ($($operator:expr),*) => {
            match operator {
                $(_ if operator == $operator => compute_each(left, |index| {
                    $operator.apply(left[index].get(), right[index].get())
                }),)*
                _ => compute_each(left, |index| {
                    operator.apply(left[index].get(), right[index].get())
                }),
            }
        };
    }
    specialize!(Binary::Add, Binary::Subtract, Binary::Multiply, Binary::Compare(Relation::Equal))
}

/// The first `count` arguments of a draw. Each is a constant unless it has a column of values.
struct Arguments<'a> {
    constants: [f64; 4],
    columns: [Option<Numbers<'a>>; 4],
    count: usize,
}

#[inline(always)]
fn draw_variate(
    variate: Variate,
    mut stream: &mut DefaultStream,
    arguments: &[f64],
    points: &[Point],
) -> Option<f64> {
    match variate {
        Variate::RandomNumber => Some(random::sample_random_number(&mut stream)),
        Variate::Spread => Some(scale_to_spread(stream.sample_unit(), arguments[0], arguments[1])),
        Variate::Distribution(distribution) => distribution.sample(&mut stream, arguments).ok(),
        Variate::Transfer(is_thousandths) => {
            let thousandths = to_thousandths(arguments[0], is_thousandths).ok()?;
            Some(bool_to_f64(stream.sample_bernoulli(thousandths)))
        }
        Variate::Function(FunctionKind::Continuous, _) => {
            check_finite(random::draw_interpolated(points, &mut stream)).ok()
        }
        Variate::Function(..) => Some(points[random::draw_column(points, &mut stream)].y),
    }
}

#[inline(never)]
fn draw_any_variate(
    variate: Variate,
    stream: &mut DefaultStream,
    arguments: &[f64],
    points: &[Point],
) -> Option<f64> {
    draw_variate(variate, stream, arguments, points)
}

/// Draws a `variate` from `site_stream` for each of `output`.
fn draw_variates(
    variate: Variate,
    site_stream: &mut DefaultStream,
    arguments: &Arguments<'_>,
    points: &[Point],
    output: &[Cell<f64>],
) -> BatchResult<Uniform> {
    let region =
        if let Variate::Function(_, region) = variate { region } else { Region::default() };
    let points = &points[region.to_range()];
    let has_columns = arguments.columns.iter().any(Option::is_some);
    // Each common variate has its own loop, in which the stream stays in registers.
    macro_rules! draw_each {
        ($variate:expr, |$index:pat_param| $arguments:expr) => {{
            let mut stream = site_stream.clone();
            let result = compute_each(output, |$index| {
                draw_variate($variate, &mut stream, &$arguments, points).ok_or(Rejected)
            });
            *site_stream = stream;
            result
        }};
    }
    let [first, second, third, _] = arguments.constants;
    let get_argument = |argument: usize, index: usize| {
        arguments.columns[argument]
            .map_or(arguments.constants[argument], |values| values[index].get())
    };
    match variate {
        Variate::Distribution(Distribution::Exponential) => {
            draw_each!(Variate::Distribution(Distribution::Exponential), |index| [
                get_argument(0, index),
                get_argument(1, index)
            ])
        }
        Variate::Spread if has_columns => {
            draw_each!(Variate::Spread, |index| [get_argument(0, index), get_argument(1, index)])
        }
        Variate::Spread => draw_each!(Variate::Spread, |_| [first, second]),
        Variate::Transfer(is_thousandths) if !has_columns => {
            let thousandths = to_thousandths(first, is_thousandths).map_err(|_| Rejected)?;
            draw_each!(Variate::Transfer(true), |_| [thousandths])
        }
        Variate::Distribution(Distribution::Uniform) if !has_columns => {
            draw_each!(Variate::Distribution(Distribution::Uniform), |_| [first, second])
        }
        Variate::Distribution(Distribution::Normal) if !has_columns => {
            draw_each!(Variate::Distribution(Distribution::Normal), |_| [first, second])
        }
        Variate::Distribution(Distribution::Triangular) if !has_columns => {
            draw_each!(Variate::Distribution(Distribution::Triangular), |_| [first, second, third])
        }
        Variate::Function(FunctionKind::Continuous, _) => {
            draw_each!(Variate::Function(FunctionKind::Continuous, region), |_| [])
        }
        Variate::Function(..) => {
            draw_each!(Variate::Function(FunctionKind::Discrete, region), |_| [])
        }
        Variate::RandomNumber | Variate::Distribution(_) | Variate::Transfer(_) => {
            compute_each(output, |index| {
                let values: [f64; 4] =
                    core::array::from_fn(|argument| get_argument(argument, index));
                draw_any_variate(variate, site_stream, &values[..arguments.count], points)
                    .ok_or(Rejected)
            })
        }
    }
}
