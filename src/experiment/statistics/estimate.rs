//! Means with Student's t confidence intervals.

use std::cell::Cell;
use std::fmt;

use statrs::distribution::{ContinuousCDF, StudentsT};

/// A half-width of at most this fraction of the mean is due only to rounding.
const ROUNDING_TOLERANCE: f64 = 1e-12;

/// The mean of a statistic over replications, with its Student's t confidence interval.
///
/// # Examples
///
/// ```
/// gpss::gpss! { model Arrivals = "GENERATE 10,5 \n TERMINATE 1"; }
///
/// let experiment = gpss::Experiment::new(|| Arrivals::seeded(0)).count(100).confidence(0.99);
/// let duration = experiment.run()?.estimate("clock.end_time")?;
/// assert_eq!((duration.count, duration.missing), (30, 0));
/// assert!(duration.contains(1_000.0));
/// println!("{duration}, or {:.0} to {:.0}", duration.low(), duration.high());
/// # Ok::<(), gpss::experiment::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Estimate {
    /// The point estimate. NaN if `count` is 0.
    pub mean: f64,
    /// The distance from `mean` to each end of the interval. Infinite if `count` is below 2. If all
    /// values are equal, it bounds the effect of an event that was too rare to be observed.
    pub half_width: f64,
    /// The number of replications that produced a value.
    pub count: usize,
    /// The number of replications with no value: they failed, or the statistic is an average over
    /// no entries.
    pub missing: usize,
    /// False if the measured quantity keeps growing after the warm-up, so that `mean` depends on
    /// the run length.
    pub is_steady: bool,
    /// True if there are two or more values and they are equal up to rounding.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) is_constant: bool,
}

/// The target width of a confidence interval, for
/// [`Experiment::until_precise`](crate::Experiment::until_precise).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Precision {
    /// The maximum half-width, in the units of the statistic.
    Absolute(f64),
    /// The maximum half-width as a fraction of the absolute mean: `0.02` is 2%.
    Relative(f64),
}

impl Precision {
    /// Returns the ratio of the half-width of `estimate` to the target, or 0 if the target is met.
    pub(crate) fn compute_width_ratio(self, estimate: &Estimate) -> f64 {
        let max_half_width = match self {
            Self::Absolute(half_width) => half_width,
            Self::Relative(fraction) => fraction * estimate.mean.abs(),
        };
        if estimate.half_width <= max_half_width {
            0.0
        } else {
            (estimate.half_width / max_half_width.max(0.0)).min(f64::MAX)
        }
    }
}

/// Returns the mean and the sample variance of `values`.
pub(crate) fn compute_moments(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    // Summing offsets from the first value keeps the mean of equal values exact.
    let (count, first) = (values.clone().count() as f64, values.clone().next().unwrap_or(f64::NAN));
    let mean = first + values.clone().map(|value| value - first).sum::<f64>() / count;
    (mean, values.map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0))
}

/// Computes estimates at one confidence level.
pub(crate) struct Estimator {
    confidence: f64,
    /// The most recent sample size and its t quantile, which is expensive to compute.
    cached_quantile: Cell<(usize, f64)>,
}

impl Estimator {
    pub(crate) fn new(confidence: f64) -> Self {
        Self { confidence, cached_quantile: Cell::new((0, f64::INFINITY)) }
    }

    fn get_t_quantile(&self, count: usize) -> f64 {
        if self.cached_quantile.get().0 != count {
            let distribution = StudentsT::new(0.0, 1.0, count as f64 - 1.0);
            self.cached_quantile.set((
                count,
                distribution.map_or(f64::INFINITY, |distribution| {
                    distribution.inverse_cdf(f64::midpoint(self.confidence, 1.0))
                }),
            ));
        }
        self.cached_quantile.get().1
    }

    /// Estimates the mean from one value per replication. NaN marks a missing value.
    pub(crate) fn estimate_mean(
        &self,
        values: impl Iterator<Item = f64>,
        is_steady: bool,
    ) -> Estimate {
        let (present, missing): (Vec<f64>, Vec<f64>) = values.partition(|value| !value.is_nan());
        let ((mean, variance), count) = (compute_moments(present.iter().copied()), present.len());
        let half_width = if count < 2 {
            f64::INFINITY
        } else {
            self.get_t_quantile(count) * (variance / count as f64).sqrt()
        };
        let is_constant = half_width <= mean.abs() * ROUNDING_TOLERANCE;
        Estimate { mean, half_width, count, missing: missing.len(), is_steady, is_constant }
    }
}

impl Estimate {
    pub(crate) fn widen_if_constant(self, compute_bound: impl FnOnce() -> f64) -> Self {
        match self.is_constant {
            true => Self { half_width: self.half_width.max(compute_bound()), ..self },
            false => self,
        }
    }

    /// Returns the lower end of the interval, `mean - half_width`.
    pub fn low(&self) -> f64 {
        self.mean - self.half_width
    }

    /// Returns the upper end of the interval, `mean + half_width`.
    pub fn high(&self) -> f64 {
        self.mean + self.half_width
    }

    /// Returns true if `value` is in the closed interval.
    pub fn contains(&self, value: f64) -> bool {
        (self.low()..=self.high()).contains(&value)
    }

    /// Returns true if `Display` appends a caveat: no interval, missing values or no steady state.
    #[cfg(feature = "html")]
    pub(crate) fn has_caveat(&self) -> bool {
        !self.is_steady || self.count > 0 && (self.half_width.is_infinite() || self.missing > 0)
    }
}

/// Formats as `5.98 ± 0.31`, to two significant digits of the half-width unless the format has a
/// precision. A caveat, such as `(no steady state)`, follows in parentheses.
impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { mean, half_width, count, missing, .. } = *self;
        let count_decimals = |magnitude: f64, digits: f64| {
            f.precision()
                .unwrap_or((digits - 1.0 - magnitude.log10().floor()).clamp(0.0, 12.0) as usize)
        };
        match (count, count_decimals(half_width, 2.0)) {
            (0, _) => f.write_str("no value")?,
            _ if half_width.is_infinite() => write!(
                f,
                "{mean:.*} (no interval)",
                count_decimals(if mean == 0.0 { 1e-3 } else { mean.abs() }, 4.0)
            )?,
            _ if half_width == 0.0 => write!(f, "{} ± 0", crate::Value::Number(mean))?,
            _ if half_width <= mean.abs() * ROUNDING_TOLERANCE => {
                // The values differ only by rounding, which is left out of the mean too.
                let rounded = format!("{mean:.12e}").parse().unwrap_or(mean);
                write!(f, "{} ± 0", crate::Value::Number(rounded))?
            }
            (_, decimals) if self.is_constant => {
                write!(f, "{} ± {half_width:.decimals$}", crate::Value::Number(mean))?
            }
            (_, decimals) => write!(f, "{mean:.decimals$} ± {half_width:.decimals$}")?,
        }
        if missing > 0 && count > 0 {
            write!(f, " (of only {count} in {})", count + missing)?;
        }
        if self.is_steady { Ok(()) } else { f.write_str(" (no steady state)") }
    }
}
