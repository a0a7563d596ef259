//! Periodic samples of the queues and tables of one replication. Pausing changes no result.

use gpss_runtime::results::{Label, SamplingView, StatisticPosition};
use gpss_runtime::{Kind, Slot};

use crate::Report;
use crate::experiment::results::{Section, WINDOW};
use crate::experiment::statistics::trend::WINDOW_COUNT;

const SAMPLED_KINDS: [(Kind, Section); 3] = [
    (Kind::Queue, Section::Queues),
    (Kind::UserChain, Section::UserChains),
    (Kind::Table, Section::Tables),
];

/// The cumulative numerator and denominator of a mean, at each sample.
type CumulativeSums = Vec<[f64; 2]>;

#[derive(Default)]
pub(super) struct Sampler {
    /// The time of each sample, since the start of the measured period.
    times: Vec<f64>,
    /// Indexed by position in `SAMPLED_KINDS`, then by slot.
    sums: [Vec<CumulativeSums>; 3],
    population: CumulativeSums,
    last_population: Option<f64>,
    reset_count: u32,
}

impl Sampler {
    /// Discards all samples, and starts a period at the last reset of the model's statistics.
    pub(super) fn start_period(&mut self, view: SamplingView<'_>) {
        self.times.clear();
        self.times.push(0.0);
        self.sums.iter_mut().flatten().for_each(Vec::clear);
        self.population.clear();
        self.population.push([0.0; 2]);
        (self.reset_count, self.last_population) = (view.get_reset_count(), None);
    }

    /// Records one sample. Returns true if the model has reset its statistics since the previous
    /// one.
    pub(super) fn record_sample(&mut self, view: SamplingView<'_>) -> bool {
        let is_new_period = view.get_reset_count() != self.reset_count;
        if is_new_period {
            self.start_period(view);
        }
        let (time, times) = (view.get_elapsed_time(), &self.times);
        view.visit_sums(|kind, slot, current| {
            let sums_by_slot =
                &mut self.sums[SAMPLED_KINDS.iter().position(|entry| entry.0 == kind).unwrap_or(0)];
            sums_by_slot.resize_with(sums_by_slot.len().max(slot.index() + 1), Vec::new);
            let sums = &mut sums_by_slot[slot.index()];
            let get_initial_sum = |&time: &f64| [0.0, if kind == Kind::Table { 0.0 } else { time }];
            times[sums.len()..].iter().for_each(|time| sums.push(get_initial_sum(time)));
            sums.push(current);
        });
        let (count, [area, previous_time]) =
            (view.count_transactions() as f64, self.population[times.len() - 1]);
        let mean =
            self.last_population.replace(count).map_or(count, |last| f64::midpoint(last, count));
        self.population.push([area + mean * (time - previous_time), time]);
        self.times.push(time);
        is_new_period
    }

    /// Calls `visit` with the mean of each series in each window.
    pub(super) fn visit_windows<'a>(
        &self,
        report: Report<'a>,
        visit: &mut dyn FnMut(StatisticPosition<'a>, f64),
    ) {
        let length = self.times.last().copied().unwrap_or(0.0);
        // The end of each window: the index of the preceding sample, and the fraction of the
        // interval to the next.
        let ends: [(usize, f64); WINDOW_COUNT] = std::array::from_fn(|window| {
            let time = length * ((window + 1) as f64 / WINDOW_COUNT as f64);
            let sample = self
                .times
                .partition_point(|&sample_time| sample_time <= time)
                .clamp(1, self.times.len() - 1)
                - 1;
            let (from, to) = (self.times[sample], self.times[sample + 1]);
            (sample, if to > from { (time - from) / (to - from) } else { 1.0 })
        });
        let mut visit_series = |section: Section, entity, sums: &CumulativeSums| {
            let (mut previous, mut mean) = ([0.0; 2], 0.0);
            for (index, (sample, fraction)) in (1..).zip(ends) {
                let current = [0, 1].map(|part| {
                    sums[sample][part] + fraction * (sums[sample + 1][part] - sums[sample][part])
                });
                // A table with no entry in a window keeps its last mean.
                mean = if current[1] > previous[1] {
                    (current[0] - previous[0]) / (current[1] - previous[1])
                } else {
                    mean
                };
                previous = current;
                visit(
                    StatisticPosition {
                        section: section.as_str(),
                        entity,
                        statistic: WINDOW,
                        index,
                    },
                    mean,
                );
            }
        };
        for ((kind, section), sums_by_slot) in SAMPLED_KINDS.into_iter().zip(&self.sums) {
            for (slot, sums) in
                (0..).map(Slot).zip(sums_by_slot).filter(|(_, sums)| sums.len() == self.times.len())
            {
                visit_series(section, report.get_slot_label(kind, slot), sums);
            }
        }
        visit_series(Section::Population, Label::Name(""), &self.population);
    }
}
