//! Facilities and storages whose offered load reaches their capacity.
//!
//! Every rate is a lower bound: a branch with an unknown probability contributes no flow, and a
//! delay with an unknown mean contributes no time.

use std::collections::{BTreeMap, BTreeSet};

use gpss_runtime::{Binary, Block, Distribution, FunctionKind, Kind, Unary};

use super::Checker;
use super::resources::BalancedResource;
use crate::Code;
use crate::analysis::EdgeKind;
use crate::model::{Action, BodyKind, Command, Expr, ExprId, Function, FunctionArgument, Target};

/// A loop is iterated until its flow is below this fraction of the total, or for [`MAX_PASSES`].
const MIN_RATE_FRACTION: f64 = 1e-12;
const MAX_PASSES: usize = 200;
const MAX_WARNINGS: usize = 10;

type Rates = BTreeMap<Block, f64>;

impl Checker<'_, '_> {
    fn compute_mean(&self, id: ExprId, depth: usize) -> Option<f64> {
        let mean = |id| self.compute_mean(id, depth + 1);
        match (&self.model[id], self.find_unique_body(id)) {
            _ if depth > 12 => None,
            (_, Some(&BodyKind::Expression(inner))) | (&Expr::Spread(_, inner, _), _) => {
                mean(inner)
            }
            (_, Some(BodyKind::Function(function))) => self.compute_function_mean(function, depth),
            (&Expr::Number(number), _) => Some(number),
            (
                &Expr::Binary(
                    operator @ (Binary::Add | Binary::Subtract | Binary::Multiply),
                    left,
                    right,
                ),
                _,
            ) => operator.apply(mean(left)?, mean(right)?).ok(),
            (&Expr::Unary(Unary::Floor, spread), _)
                if matches!(self.model[spread], Expr::Spread(..)) =>
            {
                Some(mean(spread)? - 0.5)
            }
            (&Expr::Binary(Binary::Divide | Binary::RealRatio, left, right), _) => {
                Binary::Divide.apply(mean(left)?, self.model.get_constant(right)?).ok()
            }
            (&Expr::Unary(Unary::Abs, inner), _) => self.compute_folded_normal_mean(inner),
            (Expr::Sample(distribution, _, arguments), _) => match (
                distribution,
                arguments.iter().map(|&id| mean(id)).collect::<Option<Vec<_>>>()?.as_slice(),
            ) {
                (Distribution::Exponential, [locate, scale]) => Some(locate + scale),
                (Distribution::Uniform | Distribution::DUniform, [min, max]) => {
                    Some(f64::midpoint(*min, *max))
                }
                (Distribution::Normal | Distribution::Poisson, [mean, ..]) => Some(*mean),
                (Distribution::Triangular, corners) => Some(corners.iter().sum::<f64>() / 3.0),
                (Distribution::Gamma, [locate, scale, shape]) => Some(locate + scale * shape),
                (Distribution::Weibull, [locate, scale, shape]) => {
                    Some(locate + scale * libm::tgamma(1.0 + 1.0 / shape))
                }
                (Distribution::LogNormal, [locate, scale, shape]) => {
                    Some(locate + libm::exp(scale + shape * shape / 2.0))
                }
                _ => None,
            },
            _ => None,
        }
    }

    fn compute_folded_normal_mean(&self, inner: ExprId) -> Option<f64> {
        use std::f64::consts::{FRAC_2_PI, SQRT_2};
        let Expr::Sample(Distribution::Normal, _, arguments) = &self.model[inner] else {
            return None;
        };
        let (mean, deviation) =
            (self.model.get_constant(arguments[0])?, self.model.get_constant(arguments[1])?);
        let z = mean / deviation;
        Some(deviation * FRAC_2_PI.sqrt() * libm::exp(-z * z / 2.0) + mean * libm::erf(z / SQRT_2))
    }

    fn compute_function_mean(&self, function: &Function, depth: usize) -> Option<f64> {
        let FunctionArgument::Random(_) = function.argument else { return None };
        let (mut sum, mut previous) = (0.0, (0.0, 0.0));
        for (&x, &y) in function.xs.iter().zip(&function.ys) {
            let (x, y) = (self.model.get_constant(x)?, self.compute_mean(y, depth + 6)?);
            sum += (x - previous.0)
                * if function.kind == FunctionKind::Continuous {
                    f64::midpoint(y, previous.1)
                } else {
                    y
                };
            previous = (x, y);
        }
        Some(sum + (1.0 - previous.0) * previous.1)
    }

    /// Returns each successor of `block`, with the expected number of transactions that it receives
    /// per entry.
    fn get_branch_fractions(&self, block: Block) -> Vec<(Block, f64)> {
        let (model, edges) = (self.model, self.analysis.flow.get_edges(block));
        let fixed = |target| match target {
            Target::Next => Some(block.next()),
            Target::Block(to) => Some(to),
            Target::Computed(_) => None,
        };
        let fractions = match model[block].action {
            Action::Branch { condition, if_true, if_false } => {
                self.get_transfer_probability(condition).map_or(Vec::new(), |probability| {
                    vec![(fixed(if_true), probability), (fixed(if_false), 1.0 - probability)]
                })
            }
            Action::Split { copies, destination, .. } => vec![
                (Some(block.next()), 1.0),
                (fixed(destination), model.get_constant(copies).unwrap_or(0.0).trunc()),
            ],
            Action::Assemble(size) => vec![(
                Some(block.next()),
                model.get_constant(size).map_or(0.0, |size| 1.0 / size.max(1.0)),
            )],
            Action::Loop { .. } => vec![(Some(block.next()), 1.0)],
            Action::Wait(_) | Action::Link { .. } | Action::Match(_) | Action::Gather(_) => {
                Vec::new()
            }
            _ => edges
                .iter()
                .filter(|edge| edges.len() == 1 && edge.kind != EdgeKind::Attempt)
                .map(|edge| (edge.to, 1.0))
                .collect(),
        };
        fractions
            .into_iter()
            .filter_map(|(to, fraction)| {
                Some((to.filter(|to| to.index() <= model.blocks.len())?, fraction))
            })
            .collect()
    }

    /// Returns the probability of `condition`, if it belongs to a fractional TRANSFER with a
    /// constant operand.
    pub(super) fn get_transfer_probability(&self, condition: ExprId) -> Option<f64> {
        let Expr::Bernoulli(_, probability, is_per_thousand) = self.model[condition] else {
            return None;
        };
        self.model
            .get_constant_probability(probability, is_per_thousand)
            .filter(|probability| (0.0..=1.0).contains(probability))
    }

    /// Returns the entry rate of each block, given the `offered` rates and the fraction that each
    /// block passes on.
    fn propagate_rates(
        &self,
        mut offered: Rates,
        get_pass_fraction: impl Fn(Block) -> f64,
    ) -> Rates {
        let (mut rates, total) = (Rates::new(), offered.values().sum::<f64>());
        for _ in 0..MAX_PASSES {
            let mut next_pass = Rates::new();
            while let Some((block, rate)) = offered.pop_first() {
                *rates.entry(block).or_default() += rate;
                for (to, fraction) in self
                    .get_branch_fractions(block)
                    .into_iter()
                    .map(|(to, fraction)| (to, rate * fraction * get_pass_fraction(block)))
                    .filter(|&(_, rate)| rate > total * MIN_RATE_FRACTION)
                {
                    *if to > block { &mut offered } else { &mut next_pass }
                        .entry(to)
                        .or_default() += fraction;
                }
            }
            offered = next_pass;
        }
        rates
    }

    /// Returns each defined capacity of the storage `entity` if all are constants and no BSTORAGE
    /// changes it, or 1 for a facility.
    pub(super) fn get_capacities(&self, entity: crate::model::RefId) -> Option<Vec<f64>> {
        if self.model[entity].kind == Kind::Facility {
            return Some(vec![1.0]);
        }
        let is_resized = |block: &crate::model::BlockStatement| match block.action {
            Action::SetCapacity { storage, .. } => {
                self.analysis.values.may_alias(self.model, storage, entity)
            }
            _ => false,
        };
        if self.has_bstorage && self.model.blocks.iter().any(is_resized) {
            return None;
        }
        let capacity = |command: usize| {
            if let Command::Storage { capacity, .. } = self.model.commands[command].command {
                self.model.get_constant(capacity).map(f64::trunc)
            } else {
                None
            }
        };
        self.analysis.definitions.iter_candidates(self.model, entity).map(capacity).collect()
    }

    /// Returns the mean number of units in use if every request were satisfied.
    fn compute_offered_load(&self, resource: &BalancedResource<'_>, rates: &Rates) -> f64 {
        let acquire_rates = resource.acquire_sites.iter().filter_map(|site| {
            Some((
                site.block.next(),
                rates.get(&site.block).filter(|_| self.model[site.block].timeout.is_none())?
                    * site.units.map_or(Some(1.0), |units| self.compute_mean(units, 0))?,
            ))
        });
        let keeps_resource = |block: Block| {
            resource.hold_region.contains(&block)
                && !resource.release_blocks.contains(&block)
                && !matches!(self.model[block].action, Action::Split { .. })
        };
        let held_rates = self.propagate_rates(
            acquire_rates.filter(|(block, _)| resource.hold_region.contains(block)).collect(),
            |block| f64::from(keeps_resource(block)),
        );
        let delay = |block: Block| {
            if let Action::Advance(delay) = self.model[block].action {
                self.compute_mean(delay, 0)
            } else {
                None
            }
        };
        held_rates
            .into_iter()
            .filter(|(block, _)| resource.hold_region.contains(block))
            .filter_map(|(block, rate)| Some(rate * delay(block)?))
            .sum()
    }

    pub(super) fn check_overloads(&mut self, resources: &[BalancedResource<'_>]) {
        let model = self.model;
        // A redirected transaction holds its resources for less than the mean delay.
        if !self.analysis.flow.redirects.is_empty() {
            return;
        }
        let arrivals =
            self.list_reachable_blocks().into_iter().filter_map(
                |(block, statement)| match statement.action {
                    Action::Generate {
                        interval, limit: None, defers_next_arrival: false, ..
                    } => Some((
                        block,
                        1.0 / self.compute_mean(interval, 0).filter(|&mean| mean > 0.0)?,
                    )),
                    _ => None,
                },
            );
        let (arrivals, mut throttles): (Rates, Rates) = (arrivals.collect(), Rates::new());
        let mut resources: Vec<&BalancedResource<'_>> = resources.iter().collect();
        resources.sort_by_key(|resource| resource.acquire_sites.first().map(|site| site.block));
        let mut rates = self.propagate_rates(arrivals.clone(), |_| 1.0);
        let is_random = |block: Block| {
            let range_list = self.analysis.collect_block_ranges(model, &model[block]);
            range_list
                .iter()
                .flat_map(|ranges| ranges.iter_references())
                .any(|id| model[id].kind == Kind::Stream)
        };
        let random_blocks =
            BTreeSet::from_iter(rates.keys().copied().filter(|&block| is_random(block)));
        let has_random_flow =
            random_blocks.iter().any(|&block| !matches!(model[block].action, Action::Advance(_)));
        let is_deterministic = |resource: &BalancedResource<'_>| {
            !has_random_flow && random_blocks.is_disjoint(&resource.hold_region)
        };
        for resource in resources {
            let Some((site, [capacity])) = resource.acquire_sites.first().and_then(|site| {
                Some((site, <[f64; 1]>::try_from(self.get_capacities(site.entity)?).ok()?))
            }) else {
                continue;
            };
            let demand = self.compute_offered_load(resource, &rates);
            // With no randomness, a load of exactly 1 is stable.
            let margin = if is_deterministic(resource) { 1e-9 } else { -1e-9 };
            if demand >= capacity * (1.0 + margin)
                && capacity >= 1.0
                && throttles.len() < MAX_WARNINGS
            {
                let message = format!(
                    "{} is offered a load of {:.2}, so its waiting time has no steady state",
                    model.describe_reference(site.entity),
                    demand / capacity
                );
                let help = format!(
                    "the capacity is {capacity} and the mean demand is {demand:.2} units; the minimum stable capacity is {}",
                    (demand + 1e-9).floor() + 1.0
                );
                self.diagnostics.push(
                    Code::Overload.to_diagnostic(model[site.entity].span, message).with_help(help),
                );
                // Downstream blocks receive at most the resource's throughput.
                throttles.extend(
                    resource.acquire_sites.iter().map(|site| (site.block, capacity / demand)),
                );
                rates = self.propagate_rates(arrivals.clone(), |block| {
                    throttles.get(&block).copied().unwrap_or(1.0)
                });
            }
        }
    }
}
