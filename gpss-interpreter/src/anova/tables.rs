//! The text of an analysis of variance.

use statrs::distribution::{ContinuousCDF, FisherSnedecor, StudentsT};

use super::design::{Design, iter_factors};
use super::variance::{Analysis, Effect, Variation};

/// Drops rounding error, which would otherwise decide how a tie such as 0.0625 is printed.
fn round_to_14_digits(number: f64) -> f64 {
    format!("{number:.13e}").parse().unwrap_or(number)
}

fn format_row(name: &str, variation: Variation) -> String {
    format!(
        "{name:<8}{:>16.3}{:>9}",
        round_to_14_digits(variation.sum_of_squares),
        variation.degrees_of_freedom
    )
}

fn format_row_with_mean(name: &str, variation: Variation) -> String {
    let mean_square = round_to_14_digits(variation.get_mean_square());
    format!("{}{mean_square:>16.3}", format_row(name, variation))
}

fn format_effect(effect: &Effect, error: Variation) -> String {
    let name: String =
        iter_factors(effect.factors).map(|factor| char::from(b'A' + factor as u8)).collect();
    let Effect { variation, full_degrees_of_freedom, .. } = *effect;
    if variation.degrees_of_freedom == 0 {
        return format!("{name:<8}cannot be estimated: empty cells confound it with other effects");
    }
    let ratio = round_to_14_digits(variation.get_mean_square() / error.get_mean_square());
    let critical =
        FisherSnedecor::new(variation.degrees_of_freedom as f64, error.degrees_of_freedom as f64)
            .map_or(f64::NAN, |distribution| distribution.inverse_cdf(0.95));
    let row = format!("{}{ratio:>12.3}{critical:>12.2}", format_row_with_mean(&name, variation));
    match full_degrees_of_freedom.saturating_sub(variation.degrees_of_freedom) {
        0 => row,
        lost => format!(
            "{row}   empty cells take {lost} of {full_degrees_of_freedom} degrees of freedom"
        ),
    }
}

/// Returns the lines of the variance table, an empty line, and those of the table of cells.
pub(super) fn format_tables(design: &Design, analysis: &Analysis) -> impl Iterator<Item = String> {
    let error = analysis.error;
    let variance_heading = format!(
        "{:<8}{:>16}{:>9}{:>16}{:>12}{:>12}",
        "Source", "Sum of squares", "Freedom", "Mean square", "F", "F at 5%"
    );
    let cell_heading = format!(
        "{:<12}{:>6}{:>14}{:>14}{:>14}   95% interval",
        "Levels", "Count", "Mean", "Least", "Greatest"
    );
    let quantile = StudentsT::new(0.0, 1.0, error.degrees_of_freedom as f64)
        .map_or(f64::NAN, |distribution| distribution.inverse_cdf(0.975));
    let cells = design.iter_cells().map(move |cell| {
        let levels: Vec<_> =
            design.iter_levels(cell.index).map(|level| (level + 1).to_string()).collect();
        let (levels, count, mean) = (levels.join(" "), cell.values.len(), cell.get_mean());
        let min = cell.values.iter().copied().fold(f64::MAX, f64::min);
        let max = cell.values.iter().copied().fold(f64::MIN, f64::max);
        let half_width = quantile * (error.get_mean_square() / cell.get_weight()).sqrt();
        let (low, high) = (mean - half_width, mean + half_width);
        format!("{levels:<12}{count:>6}{mean:>14.3}{min:>14.3}{max:>14.3}   {low:.3} to {high:.3}")
    });
    let sums = [format_row_with_mean("Error", error), format_row("Total", analysis.total)];
    std::iter::once(variance_heading)
        .chain(analysis.effects.iter().map(move |effect| format_effect(effect, error)))
        .chain(sums)
        .chain([String::new(), cell_heading])
        .chain(cells)
}
