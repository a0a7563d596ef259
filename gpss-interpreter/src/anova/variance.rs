//! Partitions the variance of a design among its effects.

use super::design::{Cell, Design, Factors, is_superset, iter_factors};
use super::least_squares::Solver;

/// A sum of squares below this fraction of the total is rounding error.
const NEGLIGIBLE_FRACTION: f64 = 1e-22;

/// A sum of squares, and its degrees of freedom.
#[derive(Clone, Copy)]
pub(super) struct Variation {
    pub(super) sum_of_squares: f64,
    pub(super) degrees_of_freedom: usize,
}

impl Variation {
    pub(super) fn get_mean_square(self) -> f64 {
        self.sum_of_squares / self.degrees_of_freedom as f64
    }
}

pub(super) struct Effect {
    pub(super) factors: Factors,
    /// The sum of squares that it adds to a model of all the effects that do not contain it.
    pub(super) variation: Variation,
    /// Its degrees of freedom in a design with no empty cell.
    pub(super) full_degrees_of_freedom: usize,
}

pub(super) struct Analysis {
    pub(super) effects: Vec<Effect>,
    pub(super) error: Variation,
    pub(super) total: Variation,
    /// For each cell, its mean minus the value that all the effects together predict.
    pub(super) lack_of_fit: Vec<f64>,
}

/// Returns the sum over the observations of the square of their cell's `deviations`.
fn sum_weighted_squares(design: &Design, deviations: impl Iterator<Item = f64>) -> f64 {
    design
        .iter_cells()
        .zip(deviations)
        .map(|(cell, deviation)| cell.get_weight() * deviation * deviation)
        .sum()
}

/// Returns the effects of up to `order` factors that vary, each after its parts.
fn list_effects(design: &Design, level_counts: &[usize], order: u32) -> Vec<Effect> {
    let candidates = (1..=design.get_all_factors()).filter(|factors| factors.count_ones() <= order);
    let effects = candidates.map(|factors| {
        let degrees_of_freedom =
            iter_factors(factors).map(|factor| level_counts[factor].saturating_sub(1)).product();
        Effect {
            factors,
            variation: Variation { sum_of_squares: 0.0, degrees_of_freedom },
            full_degrees_of_freedom: degrees_of_freedom,
        }
    });
    let mut effects: Vec<_> = effects.filter(|effect| effect.full_degrees_of_freedom > 0).collect();
    effects.sort_by_key(|effect| effect.factors.count_ones());
    effects
}

/// Returns true if marginal means estimate the effects: there is one, or the design is balanced.
fn is_orthogonal(design: &Design, level_counts: &[usize], effect_count: usize) -> bool {
    let counts = || design.iter_cells().map(|cell| cell.values.len());
    effect_count <= 1
        || counts().len() == level_counts.iter().product::<usize>()
            && counts().min() == counts().max()
}

/// Analyses the effects of up to `order` factors, or returns the limit that the design exceeds.
pub(super) fn analyze_variance(design: &Design, order: u32) -> Result<Analysis, &'static str> {
    let level_counts = design.count_observed_levels();
    let mut effects = list_effects(design, &level_counts, order);
    let mut residuals: Vec<f64> = design.iter_cells().map(Cell::get_mean).collect();
    design.sweep_means(0, &mut residuals);
    let between_cells = sum_weighted_squares(design, residuals.iter().copied());
    let rank = if is_orthogonal(design, &level_counts, effects.len()) {
        for effect in &mut effects {
            effect.variation.sum_of_squares = design.sweep_means(effect.factors, &mut residuals);
        }
        1 + effects.iter().map(|effect| effect.full_degrees_of_freedom).sum::<usize>()
    } else {
        let factors: Vec<Factors> = effects.iter().map(|effect| effect.factors).collect();
        let solver = Solver::new(design, &factors, residuals)?;
        let full = solver.fit(|_| true);
        for Effect { factors: tested, variation, .. } in &mut effects {
            let is_maximal =
                factors.iter().all(|&other| other == *tested || !is_superset(other, *tested));
            let partial = (!is_maximal)
                .then(|| solver.fit(|other| other == *tested || !is_superset(other, *tested)));
            let fit_with = partial.as_ref().unwrap_or(&full);
            let fit_without = solver.fit(|other| !is_superset(other, *tested));
            let changes = fit_with.residuals.iter().zip(&fit_without.residuals).map(|(a, b)| a - b);
            variation.sum_of_squares = sum_weighted_squares(design, changes);
            variation.degrees_of_freedom = fit_with.rank.saturating_sub(fit_without.rank);
        }
        residuals = full.residuals;
        full.rank
    };
    let sum_deviations = |cell: Cell<'_>| {
        let mean = cell.get_mean();
        cell.values.iter().map(|value| (value - mean).powi(2)).sum::<f64>()
    };
    let within_cells: f64 = design.iter_cells().map(sum_deviations).sum();
    let count = design.get_values().len();
    let total = Variation {
        sum_of_squares: within_cells + between_cells,
        degrees_of_freedom: count.saturating_sub(1),
    };
    let mut error = Variation {
        sum_of_squares: within_cells + sum_weighted_squares(design, residuals.iter().copied()),
        degrees_of_freedom: count.saturating_sub(rank),
    };
    for variation in effects.iter_mut().map(|effect| &mut effect.variation).chain([&mut error]) {
        if variation.sum_of_squares < NEGLIGIBLE_FRACTION * total.sum_of_squares {
            variation.sum_of_squares = 0.0;
        }
    }
    Ok(Analysis { effects, error, total, lack_of_fit: residuals })
}
