//! Weighted least squares on the cell means of a design that is not balanced.
//!
//! The effect with the most parameters is absorbed: its group means are subtracted, so that only
//! the other effects need normal equations.

use std::collections::HashMap;

use super::design::{Design, Factors, is_superset, iter_factors};

const MAX_PARAMETERS: usize = 1000;
const MAX_CELLS_TIMES_EFFECTS: usize = 4_000_000;
const TOO_MANY_PARAMETERS: &str = "ANOVA of an unbalanced design is limited to 1000 parameters besides those of its largest effect: lower the order of interaction, or fill every cell equally";
const TOO_MANY_CELLS: &str = "ANOVA of an unbalanced design is limited to 4000000 for its number of cells times its number of effects: lower the order of interaction, or fill every cell equally";
/// A column is a combination of earlier ones if less than this fraction of it is independent.
const RANK_TOLERANCE: f64 = 1e-9;

/// The indicator columns of one effect.
struct Term {
    effect: Factors,
    /// The number of combinations of its levels that have observations.
    group_count: usize,
    /// The number of those with no factor at its reference level, which have a column each.
    column_count: usize,
    /// For each cell, its column.
    columns: Vec<Option<u32>>,
}

impl Term {
    fn new(design: &Design, effect: Factors) -> Self {
        let reference = design.iter_cells().next().map_or(0, |cell| cell.index);
        let (mut groups, mut column_count) = (HashMap::new(), 0);
        let columns = design.iter_cells().map(|cell| {
            *groups.entry(design.get_combination(cell.index, effect)).or_insert_with(|| {
                let differs = |factor| {
                    design.get_level(cell.index, factor) != design.get_level(reference, factor)
                };
                iter_factors(effect).all(differs).then(|| {
                    column_count += 1;
                    column_count as u32 - 1
                })
            })
        });
        let columns = columns.collect();
        Self { effect, group_count: groups.len(), column_count, columns }
    }
}

/// The terms of one model, without those that the absorbed effect spans.
struct Columns<'a> {
    absorbed: &'a Term,
    /// Each term, and the index of its first column.
    terms: Vec<(&'a Term, usize)>,
    count: usize,
}

impl Columns<'_> {
    /// Returns, in ascending order, the columns that are 1 for the cell at `position`.
    fn iter_row(&self, position: usize) -> impl Iterator<Item = usize> {
        self.terms.iter().filter_map(move |(term, first)| {
            term.columns[position].map(|column| first + column as usize)
        })
    }
}

pub(super) struct Fit {
    /// For each cell, its mean minus the fitted value.
    pub(super) residuals: Vec<f64>,
    /// The number of parameters that can be estimated.
    pub(super) rank: usize,
}

pub(super) struct Solver<'a> {
    design: &'a Design,
    /// The grand mean, then each effect.
    terms: Vec<Term>,
    means: Vec<f64>,
}

impl<'a> Solver<'a> {
    /// Prepares to fit subsets of `effects` to the cells' `means`, or returns the limit exceeded.
    pub(super) fn new(
        design: &'a Design,
        effects: &[Factors],
        means: Vec<f64>,
    ) -> Result<Self, &'static str> {
        if means.len() * effects.len() > MAX_CELLS_TIMES_EFFECTS {
            return Err(TOO_MANY_CELLS);
        }
        let terms = [0].iter().chain(effects).map(|&effect| Term::new(design, effect)).collect();
        let solver = Self { design, terms, means };
        let parameter_count = solver.select_columns(|_| true).count;
        if parameter_count > MAX_PARAMETERS { Err(TOO_MANY_PARAMETERS) } else { Ok(solver) }
    }

    fn select_columns(&self, is_included: impl Fn(Factors) -> bool) -> Columns<'_> {
        let included = || self.terms.iter().filter(|term| is_included(term.effect));
        let count_spanned = |superset: &&Term| -> usize {
            let parts = included().filter(|subset| is_superset(superset.effect, subset.effect));
            parts.map(|subset| subset.column_count).sum()
        };
        let absorbed = included().max_by_key(count_spanned).unwrap_or(&self.terms[0]);
        let (mut terms, mut count) = (Vec::new(), 0);
        for term in included().filter(|term| !is_superset(absorbed.effect, term.effect)) {
            terms.push((term, count));
            count += term.column_count;
        }
        Columns { absorbed, terms, count }
    }

    /// Returns the lower triangle of the normal matrix after absorption, by rows, and its diagonal
    /// before absorption.
    fn build_normal_matrix(&self, columns: &Columns<'_>) -> (Vec<Vec<f64>>, Vec<f64>) {
        let mut matrix: Vec<_> = (1..=columns.count).map(|length| vec![0.0; length]).collect();
        let mut cells: Vec<_> = (self.design.iter_cells().enumerate())
            .map(|(position, cell)| {
                let group = self.design.get_combination(cell.index, columns.absorbed.effect);
                (group, position, cell.get_weight())
            })
            .collect();
        cells.sort_by_key(|&(group, ..)| group);
        let (mut diagonal, mut group_sums) = (vec![0.0; columns.count], vec![0.0; columns.count]);
        let (mut row, mut group_columns) = (Vec::new(), Vec::new());
        for group in cells.chunk_by(|a, b| a.0 == b.0) {
            for &(_, position, weight) in group {
                row.clear();
                row.extend(columns.iter_row(position));
                for (index, &column) in row.iter().enumerate() {
                    group_columns.extend((group_sums[column] == 0.0).then_some(column));
                    group_sums[column] += weight;
                    diagonal[column] += weight;
                    row[..=index].iter().for_each(|&other| matrix[column][other] += weight);
                }
            }
            let group_weight: f64 = group.iter().map(|&(.., weight)| weight).sum();
            group_columns.sort_unstable();
            for (index, &column) in group_columns.iter().enumerate() {
                let fraction = group_sums[column] / group_weight;
                for &other in &group_columns[..=index] {
                    matrix[column][other] -= fraction * group_sums[other];
                }
            }
            group_columns.drain(..).for_each(|column| group_sums[column] = 0.0);
        }
        (matrix, diagonal)
    }

    /// Fits the grand mean and the included effects, which must include the parts of each.
    pub(super) fn fit(&self, is_included: impl Fn(Factors) -> bool) -> Fit {
        let columns = self.select_columns(is_included);
        let (matrix, diagonal) = self.build_normal_matrix(&columns);
        let factor = Cholesky::new(matrix, &diagonal);
        let mut residuals = self.means.clone();
        self.design.sweep_means(columns.absorbed.effect, &mut residuals);
        let mut coefficients = vec![0.0; columns.count];
        for (position, cell) in self.design.iter_cells().enumerate() {
            let product = cell.get_weight() * residuals[position];
            columns.iter_row(position).for_each(|column| coefficients[column] += product);
        }
        factor.solve(&mut coefficients);
        for (position, residual) in residuals.iter_mut().enumerate() {
            *residual -= columns.iter_row(position).map(|column| coefficients[column]).sum::<f64>();
        }
        self.design.sweep_means(columns.absorbed.effect, &mut residuals);
        Fit { residuals, rank: columns.absorbed.group_count + factor.get_rank() }
    }
}

/// The Cholesky factor of a positive semidefinite matrix, by rows. A column that depends on earlier
/// ones has 0 on the diagonal and below it.
struct Cholesky(Vec<Vec<f64>>);

fn compute_dot_product(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

/// Solves the triangular system of `rows` in place, with 0 for each dependent unknown.
fn substitute_forward(rows: &[Vec<f64>], vector: &mut [f64]) {
    for (index, row) in rows.iter().enumerate() {
        let remainder = vector[index] - compute_dot_product(&row[..index], vector);
        vector[index] = if row[index] == 0.0 { 0.0 } else { remainder / row[index] };
    }
}

impl Cholesky {
    /// A column is dependent if its pivot is at most `RANK_TOLERANCE` times its entry in `scales`.
    fn new(mut rows: Vec<Vec<f64>>, scales: &[f64]) -> Self {
        for (index, scale) in scales.iter().enumerate() {
            let (earlier_rows, rest) = rows.split_at_mut(index);
            let row = &mut rest[0];
            substitute_forward(earlier_rows, row);
            let pivot = row[index] - compute_dot_product(&row[..index], row);
            row[index] = if pivot > RANK_TOLERANCE * scale { pivot.sqrt() } else { 0.0 };
        }
        Self(rows)
    }

    fn get_rank(&self) -> usize {
        self.0.iter().filter(|row| row.last() != Some(&0.0)).count()
    }

    fn solve(&self, vector: &mut [f64]) {
        substitute_forward(&self.0, vector);
        for (index, row) in
            self.0.iter().enumerate().rev().filter(|(index, row)| row[*index] != 0.0)
        {
            vector[index] /= row[index];
            for earlier in 0..index {
                vector[earlier] -= row[earlier] * vector[index];
            }
        }
    }
}
