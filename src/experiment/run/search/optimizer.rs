//! Local search for the minimum cost on a grid, subject to constraints that are expensive to measure.
//!
//! From the best point of the diagonal, marginal analysis (Fox, 1966) lowers the input that saves the
//! most cost per unit of slack, in steps that halve. Exchanges between inputs then refine the result.

use std::collections::BTreeMap;

use crate::experiment::results::{Error, Target};

const DIAGONAL_INTERVALS: usize = 4;
/// The number of exchanges of each kind, cheaper or of equal cost, that one round measures.
const MAX_TRIED_EXCHANGES: usize = 16;
/// The number of consecutive exchanges that may gain slack and save nothing.
const MAX_NEUTRAL_EXCHANGES: usize = 6;
/// The violation of a target that has no valid estimate.
const MAX_VIOLATION: f64 = 1e9;

/// The index of one level of each input.
type Point = Vec<usize>;

/// Returns the slack of each target at a setting. A positive slack meets its target.
pub(super) type Measure<'m> = dyn FnMut(&[f64]) -> Result<Vec<f64>, Error> + 'm;

/// The total violation of the targets or, if that is 0, a barrier that rises as any slack nears 0.
/// Lower is better.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Score {
    violation: f64,
    barrier: f64,
}

impl Score {
    fn is_feasible(self) -> bool {
        self.violation == 0.0
    }
}

/// A change of one level in one input, and its effect on each slack.
struct Move {
    input: usize,
    change: isize,
    effects: Vec<f64>,
}

fn subtract_vectors(minuends: &[f64], subtrahends: &[f64]) -> Vec<f64> {
    minuends.iter().zip(subtrahends).map(|(a, b)| a - b).collect()
}

fn add_vectors(first: &[f64], second: &[f64]) -> Vec<f64> {
    first.iter().zip(second).map(|(a, b)| a + b).collect()
}

pub(super) struct Optimizer<'c> {
    /// The values of each input, from the cheaper end.
    levels: Vec<Vec<f64>>,
    cost: &'c dyn Fn(&[f64]) -> f64,
    /// The magnitude of each target's limit, which makes violations comparable.
    scales: Vec<f64>,
    /// The slack that each target must exceed.
    margins: Vec<f64>,
    measured: BTreeMap<Point, Vec<f64>>,
    /// The result of the previous search.
    minimum: Option<Point>,
}

impl<'c> Optimizer<'c> {
    pub(super) fn new(
        mut levels: Vec<Vec<f64>>,
        targets: &[Target],
        cost: &'c dyn Fn(&[f64]) -> f64,
    ) -> Self {
        for values in &mut levels {
            values.sort_by(f64::total_cmp);
            values.dedup();
        }
        let lowest = Vec::from_iter(levels.iter().map(|values| values[0]));
        for (input, values) in levels.iter_mut().enumerate() {
            let mut raised = lowest.clone();
            raised[input] = values[values.len() - 1];
            if cost(&raised) < cost(&lowest) {
                values.reverse();
            }
        }
        let scales = targets.iter().map(|target| {
            target.get_limits().into_iter().find(|limit| limit.is_normal()).map_or(1.0, f64::abs)
        });
        let margins = vec![0.0; targets.len()];
        Self {
            levels,
            cost,
            scales: scales.collect(),
            margins,
            measured: BTreeMap::new(),
            minimum: None,
        }
    }

    pub(super) fn count_settings(&self) -> usize {
        self.measured.len()
    }

    /// Excludes the last minimum, which had `slacks` on fresh seeds, by each target's violation.
    pub(super) fn widen_margins(&mut self, slacks: &[f64]) {
        let Some(own_slacks) = self.minimum.as_ref().map(|point| &self.measured[point]) else {
            return;
        };
        for ((margin, own), &slack) in self.margins.iter_mut().zip(own_slacks).zip(slacks) {
            if slack <= 0.0 {
                *margin = own - if slack.is_finite() { slack } else { 0.0 };
            }
        }
    }

    /// Returns the best setting that it finds, and true if that meets the targets.
    pub(super) fn find_minimum(
        &mut self,
        measure: &mut Measure<'_>,
    ) -> Result<(Vec<f64>, bool), Error> {
        let (mut point, mut step) = self.find_start(measure)?;
        self.restore_feasibility(&mut point, measure)?;
        let is_feasible = self.measure_score(&point, measure)?.is_feasible();
        while is_feasible && step > 0 {
            self.lower_inputs(&mut point, step, measure)?;
            step /= 2;
        }
        if is_feasible {
            self.apply_exchanges(&mut point, measure)?;
        }
        let values = self.get_values(&point);
        self.minimum = Some(point);
        Ok((values, is_feasible))
    }

    fn get_values(&self, point: &Point) -> Vec<f64> {
        self.levels.iter().zip(point).map(|(values, &level)| values[level]).collect()
    }

    /// Returns the cost that a change from `from` to `to` saves, with no rounding error near 0.
    fn compute_saving(&self, from: &Point, to: &Point) -> f64 {
        let [before, after] = [from, to].map(|point| (self.cost)(&self.get_values(point)));
        if (before - after).abs() > 1e-12 * before.abs() { before - after } else { 0.0 }
    }

    fn get_largest_step(&self) -> usize {
        1 << self.levels.iter().map(|values| values.len() / 4).fold(1, usize::max).ilog2()
    }

    /// Returns `point` with `input` moved by `change` levels, or to the end of its range.
    fn shift_input(&self, point: &Point, input: usize, change: isize) -> Point {
        let mut shifted = point.clone();
        shifted[input] =
            point[input].saturating_add_signed(change).min(self.levels[input].len() - 1);
        shifted
    }

    /// Returns the slack of each target at `point`, less its margin.
    fn measure_slacks(
        &mut self,
        point: &Point,
        measure: &mut Measure<'_>,
    ) -> Result<Vec<f64>, Error> {
        if !self.measured.contains_key(point) {
            self.measured.insert(point.clone(), measure(&self.get_values(point))?);
        }
        Ok(subtract_vectors(&self.measured[point], &self.margins))
    }

    fn compute_score(&self, slacks: &[f64]) -> Score {
        let violations = slacks.iter().zip(&self.scales).map(|(&slack, scale)| match slack > 0.0 {
            true => 0.0,
            false if (slack / scale).is_nan() => MAX_VIOLATION,
            false => (-slack / scale).clamp(f64::MIN_POSITIVE, MAX_VIOLATION),
        });
        let violation: f64 = violations.sum();
        let barrier = if violation == 0.0 {
            -slacks.iter().map(|&slack| slack.ln()).sum::<f64>()
        } else {
            0.0
        };
        Score { violation, barrier }
    }

    fn measure_score(&mut self, point: &Point, measure: &mut Measure<'_>) -> Result<Score, Error> {
        self.measure_slacks(point, measure).map(|slacks| self.compute_score(&slacks))
    }

    /// Returns the point to search from, and the first step.
    fn find_start(&mut self, measure: &mut Measure<'_>) -> Result<(Point, usize), Error> {
        if let Some(minimum) = &self.minimum {
            let feasible = self.measured.iter().filter(|(_, slacks)| {
                self.compute_score(&subtract_vectors(slacks, &self.margins)).is_feasible()
            });
            let savings = feasible.map(|(point, _)| (self.compute_saving(minimum, point), point));
            let cheapest = savings.max_by(|a, b| a.0.total_cmp(&b.0));
            return Ok((cheapest.map_or(minimum, |(_, point)| point).clone(), 1));
        }
        let mut best: Option<(Score, Point)> = None;
        for position in (0..=DIAGONAL_INTERVALS).rev() {
            let point = Point::from_iter(
                self.levels.iter().map(|values| (values.len() - 1) * position / DIAGONAL_INTERVALS),
            );
            let score = self.measure_score(&point, measure)?;
            // Of equally invalid points, the one with the highest levels is most likely near a valid one.
            if best
                .as_ref()
                .is_none_or(|best| score < best.0 || score == best.0 && score.is_feasible())
            {
                best = Some((score, point));
            }
        }
        Ok((best.map(|(_, point)| point).unwrap_or_default(), self.get_largest_step()))
    }

    /// Lowers the violation at `point` by a compass search, until it is 0 or no move lowers it.
    fn restore_feasibility(
        &mut self,
        point: &mut Point,
        measure: &mut Measure<'_>,
    ) -> Result<(), Error> {
        let (mut score, mut step) =
            (self.measure_score(point, measure)?, self.get_largest_step() as isize);
        while step > 0 {
            let previous = score;
            for (input, change) in
                (0..point.len()).flat_map(|input| [(input, step), (input, -step)])
            {
                if score.is_feasible() {
                    return Ok(());
                }
                let candidate = self.shift_input(point, input, change);
                let candidate_score = self.measure_score(&candidate, measure)?;
                if candidate_score < score {
                    (*point, score) = (candidate, candidate_score);
                }
            }
            step /= if score == previous { 2 } else { 1 };
        }
        Ok(())
    }

    /// Lowers inputs by `step` levels while `point` stays feasible. The effect of a move is measured
    /// again only when its last measurement makes it the best (Minoux, 1978).
    fn lower_inputs(
        &mut self,
        point: &mut Point,
        step: usize,
        measure: &mut Measure<'_>,
    ) -> Result<(), Error> {
        // A long step must leave most of the slack to the shorter ones, which save more cost with it.
        let retained_fraction = if step > 1 { 1.0 - 0.5 / point.len() as f64 } else { 0.0 };
        let mut effects = vec![vec![0.0; self.margins.len()]; point.len()];
        let mut is_current = vec![false; point.len()];
        loop {
            let slacks = self.measure_slacks(point, measure)?;
            let barrier = self.compute_score(&slacks).barrier;
            let candidates = (0..point.len()).filter_map(|input| {
                let candidate = self.shift_input(point, input, -(step as isize));
                let (saving, predicted) =
                    (self.compute_saving(point, &candidate), add_vectors(&slacks, &effects[input]));
                let is_allowed =
                    predicted.iter().zip(&slacks).all(|(new, old)| *new > retained_fraction * old);
                let ratio = (self.compute_score(&predicted).barrier - barrier) / saving;
                (saving > 0.0 && is_allowed).then_some((ratio, input, candidate))
            });
            let Some((_, input, candidate)) = candidates.min_by(|a, b| a.0.total_cmp(&b.0)) else {
                return Ok(());
            };
            let candidate_slacks = self.measure_slacks(&candidate, measure)?;
            if !self.compute_score(&candidate_slacks).is_feasible() {
                effects[input].fill(f64::NEG_INFINITY);
            } else if std::mem::replace(&mut is_current[input], true) {
                *point = candidate;
                is_current.fill(false);
            } else {
                effects[input] = subtract_vectors(&candidate_slacks, &slacks);
            }
        }
    }

    /// Applies exchanges that save cost, or that gain slack at the same cost, until none does.
    fn apply_exchanges(
        &mut self,
        point: &mut Point,
        measure: &mut Measure<'_>,
    ) -> Result<(), Error> {
        let mut neutral_count = 0;
        'rounds: loop {
            let score = self.measure_score(point, measure)?;
            let [cheaper, mut neutral] = self.rank_exchanges(point, measure)?;
            neutral.retain(|&(predicted, _)| {
                predicted < score && neutral_count < MAX_NEUTRAL_EXCHANGES
            });
            for (saves_cost, exchanges) in [(true, cheaper), (false, neutral)] {
                for (_, candidate) in exchanges {
                    let candidate_score = self.measure_score(&candidate, measure)?;
                    if candidate_score.is_feasible() && (saves_cost || candidate_score < score) {
                        (*point, neutral_count) =
                            (candidate, if saves_cost { 0 } else { neutral_count + 1 });
                        continue 'rounds;
                    }
                }
            }
            return Ok(());
        }
    }

    /// Returns the most promising combinations of a few moves from `point`: those that save cost, and
    /// those that keep it. Each has the score that the sum of its moves' effects predicts.
    fn rank_exchanges(
        &mut self,
        point: &Point,
        measure: &mut Measure<'_>,
    ) -> Result<[Vec<(Score, Point)>; 2], Error> {
        let (slacks, mut moves) = (self.measure_slacks(point, measure)?, Vec::new());
        for (input, change) in (0..point.len()).flat_map(|input| [(input, -1), (input, 1)]) {
            let neighbour = self.shift_input(point, input, change);
            if neighbour != *point {
                moves.push(Move {
                    input,
                    change,
                    effects: subtract_vectors(&self.measure_slacks(&neighbour, measure)?, &slacks),
                });
            }
        }
        let max_move_count = match point.len() {
            ..=8 => 5,
            9..=32 => 3,
            _ => 2,
        };
        let mut ranked = [Vec::new(), Vec::new()];
        let mut pending = vec![(point.clone(), slacks, 0, 0)];
        while let Some((partial, predicted, first_move, move_count)) = pending.pop() {
            for (index, Move { input, change, effects }) in
                moves.iter().enumerate().skip(first_move)
            {
                let candidate = self.shift_input(&partial, *input, *change);
                if candidate[*input].abs_diff(point[*input])
                    <= partial[*input].abs_diff(point[*input])
                {
                    continue;
                }
                let (predicted, saving) =
                    (add_vectors(&predicted, effects), self.compute_saving(point, &candidate));
                if saving >= 0.0 {
                    let (best, score) =
                        (&mut ranked[usize::from(saving == 0.0)], self.compute_score(&predicted));
                    let rank = best.partition_point(|&(other, _): &(Score, Point)| other <= score);
                    if !best.iter().any(|(_, other)| *other == candidate) {
                        best.insert(rank, (score, candidate.clone()));
                        best.truncate(MAX_TRIED_EXCHANGES);
                    }
                }
                if move_count + 1 < max_move_count {
                    pending.push((candidate, predicted, index, move_count + 1));
                }
            }
        }
        Ok(ranked)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the cost that the optimizer finds, and the minimum over the grid of 1 to 12.
    fn compare_with_grid(
        targets: &[Target],
        prices: [f64; 4],
        get_slacks: impl Fn(&[f64]) -> Vec<f64>,
    ) -> [f64; 2] {
        let cost =
            |values: &[f64]| values.iter().zip(prices).map(|(value, price)| value * price).sum();
        let mut optimizer =
            Optimizer::new(vec![Vec::from_iter((1..=12).map(f64::from)); 4], targets, &cost);
        let (values, is_feasible) =
            optimizer.find_minimum(&mut |values| Ok(get_slacks(values))).unwrap();
        assert!(is_feasible && get_slacks(&values).iter().all(|&slack| slack > 0.0));
        assert!(optimizer.count_settings() < 500);
        let grid = (0..12u32.pow(4))
            .map(|index| [0, 1, 2, 3].map(|digit| f64::from(index / 12u32.pow(digit) % 12 + 1)));
        let feasible = grid.filter(|values| get_slacks(values).iter().all(|&slack| slack > 0.0));
        [cost(&values), feasible.map(|values| cost(&values)).fold(f64::INFINITY, f64::min)]
    }

    #[test]
    fn finds_the_minimum_of_the_grid_for_convex_targets() {
        let targets = [Target::new("first", ..1.0), Target::new("second", ..1.0)];
        for seed in 0..40u64 {
            let draw =
                |index: u64| (gpss_runtime::hash_seed_parts([seed, index, 0]) % 100) as f64 / 25.0;
            let prices = [0, 1, 2, 3]
                .map(|input| if seed % 2 == 0 { 1.0 } else { 1.0 + draw(input).floor() });
            let [found, expected] = compare_with_grid(&targets, prices, |values| {
                let sum_delays = |offset: u64| {
                    (0..)
                        .zip(values)
                        .map(|(input, value)| (0.5 + draw(offset + input)).powi(2) / value.powi(2))
                        .sum::<f64>()
                };
                vec![1.0 - sum_delays(4), 1.0 - sum_delays(8)]
            });
            assert_eq!(found, expected, "seed {seed}");
        }
    }

    #[test]
    fn finds_a_feasible_region_off_the_diagonal() {
        let [found, expected] =
            compare_with_grid(&[Target::new("distance", ..1.5)], [1.0, -1.0, 1.0, 1.0], |values| {
                vec![
                    1.5 - values
                        .iter()
                        .zip([2.0, 11.0, 9.0, 3.0])
                        .map(|(a, b)| (a - b).abs())
                        .sum::<f64>(),
                ]
            });
        assert_eq!(found, expected);
    }
}
