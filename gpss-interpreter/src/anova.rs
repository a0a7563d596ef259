//! The ANOVA procedure, with Type II sums of squares.

mod design;
mod least_squares;
mod tables;
mod variance;

use design::Design;
use gpss_runtime::{ErrorKind, ExecResult, Host, MAX_DIMENSIONS, Simulation, Slot, Value};

use crate::code::Context;
use crate::layout::InterpreterLayout;

/// Reads the elements that are not UNSPECIFIED. `replicates` is the dimension, from 1, that is
/// not a factor, or 0.
fn read_design<S: InterpreterLayout>(
    sim: &mut Simulation<S>,
    matrix: Slot,
    replicates: usize,
) -> ExecResult<Design> {
    let mut sizes: Vec<u32> = sim.iter_dimensions(matrix).collect();
    let (dimension_count, replicate_dimension) = (sizes.len(), replicates.checked_sub(1));
    let replicate_count = replicate_dimension.map_or(1, |dimension| sizes.remove(dimension));
    let mut design = Design::new(sizes);
    for cell_index in 0..design.count_combinations(design.get_all_factors()) {
        let mut indices = [0.0; MAX_DIMENSIONS];
        let factors =
            (0..dimension_count).filter(|&dimension| Some(dimension) != replicate_dimension);
        for (dimension, level) in factors.zip(design.iter_levels(cell_index)) {
            indices[dimension] = f64::from(level + 1);
        }
        for replicate in 1..=replicate_count {
            if let Some(dimension) = replicate_dimension {
                indices[dimension] = replicate.into();
            }
            let value = sim.read_element_value(matrix, &indices[..dimension_count])?;
            if value != Value::Unspecified {
                design.push_observation(cell_index, sim.check(value.coerce_to_number())?);
            }
        }
    }
    Ok(design)
}

/// Writes the tables to the journal, and returns the standard error, or 0 if there is none.
pub(crate) fn run_anova<S: InterpreterLayout>(
    sim: &mut Simulation<S>,
    _: &Context<'_, S>,
    matrix: Slot,
    replicates: f64,
    order: f64,
    resolve_table: impl FnOnce(&mut Simulation<S>) -> ExecResult<Option<Slot>>,
) -> ExecResult<f64> {
    if !(0.0..=sim.iter_dimensions(matrix).count() as f64).contains(&replicates)
        || !(0.0..=3.0).contains(&order)
    {
        return Err(sim.fail(ErrorKind::BadArgument.with_message(
            "ANOVA needs one of the matrix's dimensions or 0, and an order of interaction up to 3",
        )));
    }
    let design = read_design(sim, matrix, replicates as usize)?;
    let analysis = variance::analyze_variance(&design, (order as u32).max(1));
    let analysis =
        sim.check(analysis.map_err(|message| ErrorKind::BadArgument.with_message(message)))?;
    if analysis.error.degrees_of_freedom == 0 || !analysis.total.sum_of_squares.is_finite() {
        sim.host.journal(format_args!(
            "ANOVA: these results leave nothing from which to estimate the error"
        ));
        return Ok(0.0);
    }
    for line in tables::format_tables(&design, &analysis) {
        sim.host.journal(format_args!("{line}"));
    }
    if let Some(table) = resolve_table(sim)? {
        for (cell, lack_of_fit) in design.iter_cells().zip(&analysis.lack_of_fit) {
            let mean = cell.get_mean();
            for value in cell.values {
                sim.tabulate(table, value - mean + lack_of_fit, 1.0)?;
            }
        }
    }
    Ok(analysis.error.get_mean_square().sqrt())
}
