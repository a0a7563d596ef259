//! The 24 distributions of the PLUS library. The methods are those of Law and Kelton, *Simulation
//! Modeling and Analysis*, which match GPSS World's reports. A generator that need not reproduce
//! GPSS World uses faster methods for some.

use core::hint::select_unpredictable;

use libm::{exp, floor, log, pow, sqrt};

use super::{VariateSource, logarithm};
use crate::language::{ErrorKind, Fault, check_finite, truncate};

macro_rules! distributions {
    ($($name:ident($($argument:ident),*) if $valid:expr, $rule:literal;)*) => {
        /// A distribution of the PLUS library.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Distribution {
$(#[doc = concat!("The distribution `", stringify!($name), "(stream", $(", ", stringify!($argument),)* ")`, which requires ", $rule, ".")] $name,)*
        }

        impl Distribution {
            /// Every distribution, in alphabetical order.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// Returns the identifier of the variant, for generated code.
            pub const fn get_identifier(self) -> &'static str {
                [$(stringify!($name)),*][self as usize]
            }

            /// Returns the names of the arguments after the stream.
            pub const fn get_argument_names(self) -> &'static [&'static str] {
                match self {
                    $(Self::$name => &[$(stringify!($argument)),*],)*
                }
            }

            /// Fails if `arguments`, which exclude the stream, violate the distribution's
            /// preconditions.
            #[inline(always)]
            #[allow(unused_variables)]
            pub fn check_arguments(self, arguments: &[f64]) -> Result<(), Fault> {
                match self {
                    $(Self::$name => match *arguments {
                        [$($argument),*] if $valid => Ok(()),
                        _ => Err(ErrorKind::BadArgument.with_message(concat!(
                            stringify!($name), "(stream", $(", ", stringify!($argument),)* ") needs ", $rule
                        ))),
                    },)*
                }
            }
        }
    };
}

distributions! {
    Beta(min, max, shape1, shape2) if min < max && shape1.min(shape2) > 0.0, "min below max, and shapes above 0";
    Binomial(trials, probability) if trials >= 1.0 && (0.0..=1.0).contains(&probability), "1 or more trials, and a probability from 0 to 1";
    DUniform(min, max) if min <= max && min.abs().max(max.abs()) < 2_147_483_648.0, "min no more than max, both within ±2147483647";
    Exponential(locate, scale) if scale > 0.0, "a scale above 0";
    ExtValA(locate, scale) if scale > 0.0, "a scale above 0";
    ExtValB(locate, scale) if scale > 0.0, "a scale above 0";
    Gamma(locate, scale, shape) if scale.min(shape) > 0.0, "a scale and shape above 0";
    Geometric(probability) if probability > 0.0 && probability <= 1.0, "a probability above 0 and at most 1";
    InvGauss(locate, scale, shape) if scale.min(shape) > 0.0, "a scale and shape above 0";
    InvWeibull(locate, scale, shape) if scale.min(shape) > 0.0, "a scale and shape above 0";
    Laplace(locate, scale) if scale > 0.0, "a scale above 0";
    Logistic(locate, scale) if scale > 0.0, "a scale above 0";
    LogLaplace(locate, scale, shape) if scale.min(shape) > 0.0, "a scale and shape above 0";
    LogLogis(locate, scale, shape) if scale.min(shape) > 0.0, "a scale and shape above 0";
    LogNormal(locate, scale, shape) if shape > 0.0, "a shape above 0";
    NegBinom(successes, probability) if successes >= 1.0 && probability > 0.0 && probability <= 1.0, "1 or more successes, and a probability above 0 and at most 1";
    Normal(mean, deviation) if deviation > 0.0, "a deviation above 0";
    Pareto(locate, scale) if locate.min(scale) > 0.0, "a locate and scale above 0";
    Pearson5(locate, scale, shape) if scale.min(shape) > 0.0, "a scale and shape above 0";
    Pearson6(locate, scale, shape1, shape2) if scale.min(shape1).min(shape2) > 0.0, "a scale and shapes above 0";
    Poisson(mean) if mean > 0.0, "a mean above 0";
    Triangular(min, max, mode) if min < mode && mode < max, "min < mode < max, with the mode last";
    Uniform(min, max) if min < max, "min below max";
    Weibull(locate, scale, shape) if scale.min(shape) > 0.0, "a scale and shape above 0";
}

impl Distribution {
    /// Draws one variate from `source`. Fails if `arguments`, which exclude the stream, are invalid
    /// or the variate is not finite.
    #[inline(always)]
    pub fn sample<S: VariateSource>(self, source: &mut S, arguments: &[f64]) -> Result<f64, Fault> {
        self.check_arguments(arguments)?;
        let get_argument = |index: usize| arguments.get(index).copied().unwrap_or_default();
        let (a, b) = (get_argument(0), get_argument(1));
        let variate = match self {
            Self::Exponential if a == 0.0 => b * source.sample_exponential(),
            Self::Exponential => a + b * source.sample_exponential(),
            Self::Uniform => a + (b - a) * source.sample_unit(),
            Self::Normal => a + b * source.sample_normal(),
            Self::DUniform if S::FOLLOWS_GPSS_WORLD => {
                truncate(a) + floor((truncate(b) - truncate(a) + 1.0) * source.sample_unit())
            }
            Self::DUniform => {
                (a as i64 + i64::from(source.sample_below((b as i64 - a as i64 + 1) as u32))) as f64
            }
            _ => {
                return check_finite(
                    self.sample_uncommon(source, [a, b, get_argument(2), get_argument(3)]),
                );
            }
        };
        // With constant arguments, the compiler removes this check.
        if a.abs() + b.abs() < 1e300 { Ok(variate) } else { check_finite(variate) }
    }

    #[inline(always)]
    fn sample_uncommon<S: VariateSource>(self, source: &mut S, [a, b, c, d]: [f64; 4]) -> f64 {
        match self {
            Self::Beta => a + (b - a) * sample_beta(source, c, d),
            Self::Binomial => sample_binomial(source, floor(a), b),
            Self::ExtValA => a + b * log(-log(source.sample_positive_unit())),
            Self::ExtValB => a - b * log(-log(source.sample_positive_unit())),
            Self::Gamma => a + b * sample_gamma(source, c),
            Self::Geometric => sample_geometric(source, a),
            Self::InvGauss => a + sample_inverse_gaussian(source, b, c),
            Self::InvWeibull => a + pow(-log(source.sample_positive_unit()), -1.0 / b) / c,
            Self::Laplace => a + b * sample_laplace(source),
            Self::Logistic => a + b * log(sample_odds(source)),
            Self::LogLaplace => a + b * exp(sample_laplace(source) / c),
            Self::LogLogis => a + b * pow(sample_odds(source), 1.0 / c),
            Self::LogNormal => a + exp(b + c * source.sample_normal()),
            Self::NegBinom => sample_negative_binomial(source, floor(a), b),
            Self::Pareto => a * exp(source.sample_exponential() / b),
            Self::Pearson5 => a + b / sample_gamma(source, c),
            Self::Pearson6 => a + b * (sample_gamma(source, c) / sample_gamma(source, d)),
            Self::Poisson => sample_poisson(source, a),
            Self::Triangular => a + (b - a) * sample_triangular(source, (c - a) / (b - a)),
            Self::Weibull if S::FOLLOWS_GPSS_WORLD => {
                a + b * pow(source.sample_exponential(), 1.0 / c)
            }
            Self::Weibull => a + b * exp(log(source.sample_exponential()) / c),
            Self::Exponential | Self::Uniform | Self::Normal | Self::DUniform => f64::NAN,
        }
    }
}

fn sample_odds(source: &mut impl VariateSource) -> f64 {
    let unit = source.sample_positive_unit();
    unit / (1.0 - unit)
}

fn sample_laplace(source: &mut impl VariateSource) -> f64 {
    let unit = source.sample_positive_unit();
    if unit < 0.5 { log(2.0 * unit) } else { -log(2.0 * (1.0 - unit)) }
}

fn sample_triangular(source: &mut impl VariateSource, mode: f64) -> f64 {
    let unit = source.sample_unit();
    // The side is random, and only a selection between integers compiles without a branch.
    let select_side = |rising: f64, falling: f64| {
        f64::from_bits(select_unpredictable(unit <= mode, rising.to_bits(), falling.to_bits()))
    };
    let root = sqrt(select_side(mode * unit, (1.0 - mode) * (1.0 - unit)));
    select_side(root, 1.0 - root)
}

/// Michael, Schucany and Haas (1976), rearranged to avoid cancellation.
fn sample_inverse_gaussian(source: &mut impl VariateSource, mean: f64, shape: f64) -> f64 {
    let normal = source.sample_normal();
    let w = mean * normal * normal / (2.0 * shape);
    let ratio = 1.0 + w + sqrt(w * (2.0 + w));
    if source.sample_unit() * (1.0 + ratio) <= ratio { mean / ratio } else { mean * ratio }
}

fn sample_beta(source: &mut impl VariateSource, shape1: f64, shape2: f64) -> f64 {
    let (first, second) = (sample_gamma(source, shape1), sample_gamma(source, shape2));
    if first + second == f64::INFINITY {
        1.0 / (1.0 + second / first)
    } else if first + second > 0.0 {
        first / (first + second)
    } else {
        // Both underflowed: with such small shapes, all probability mass is at 0 and 1.
        crate::language::bool_to_f64(source.sample_unit() * (shape1 + shape2) < shape1)
    }
}

fn sample_gamma<S: VariateSource>(source: &mut S, shape: f64) -> f64 {
    /// From this shape up, rounding error dominates the acceptance tests of both methods, and the
    /// distribution is normal to the printed precision.
    const MIN_NORMAL_SHAPE: f64 = 1e10;
    match shape {
        1.0 => source.sample_exponential(),
        ..1.0 => sample_small_shape_gamma(source, shape),
        ..MIN_NORMAL_SHAPE if S::FOLLOWS_GPSS_WORLD => sample_cheng_gamma(source, shape),
        ..MIN_NORMAL_SHAPE => sample_marsaglia_tsang_gamma(source, shape),
        _ => shape + sqrt(shape) * source.sample_normal(),
    }
}

/// Ahrens and Dieter's algorithm GS (1974).
fn sample_small_shape_gamma(source: &mut impl VariateSource, shape: f64) -> f64 {
    let b = 1.0 + shape / core::f64::consts::E;
    loop {
        let p = b * source.sample_positive_unit();
        let y = if p <= 1.0 { pow(p, 1.0 / shape) } else { -log((b - p) / shape) };
        if source.sample_unit() <= if p <= 1.0 { exp(-y) } else { pow(y, shape - 1.0) } {
            return y;
        }
    }
}

/// Cheng's algorithm GB (1977).
fn sample_cheng_gamma(source: &mut impl VariateSource, shape: f64) -> f64 {
    const LN_4: f64 = 2.0 * core::f64::consts::LN_2;
    const ONE_PLUS_LN_4_5: f64 = 2.504_077_396_776_274;
    let a = 1.0 / sqrt(2.0 * shape - 1.0);
    loop {
        let (first, second) = (source.sample_positive_unit(), source.sample_positive_unit());
        let v = a * logarithm::log(first / (1.0 - first));
        let (y, z) = (shape * exp(v), first * first * second);
        let w = shape - LN_4 + (shape + 1.0 / a) * v - y;
        if w + ONE_PLUS_LN_4_5 - 4.5 * z >= 0.0 || w >= logarithm::log(z) {
            return y;
        }
    }
}

/// Marsaglia and Tsang's method (2000), which seldom needs a logarithm.
fn sample_marsaglia_tsang_gamma(source: &mut impl VariateSource, shape: f64) -> f64 {
    let d = shape - 1.0 / 3.0;
    let c = 1.0 / sqrt(9.0 * d);
    loop {
        let (normal, unit) = (source.sample_normal(), source.sample_unit());
        let (root, square) = (1.0 + c * normal, normal * normal);
        let v = root * root * root;
        if v > 0.0
            && (unit < 1.0 - 0.0331 * square * square
                || log(unit) < square / 2.0 + d * (1.0 - v + log(v)))
        {
            return d * v;
        }
    }
}

fn sample_geometric(source: &mut impl VariateSource, probability: f64) -> f64 {
    truncate(source.sample_exponential() / -libm::log1p(-probability))
}

/// A large `mean` is first reduced as in Knuth, *Seminumerical Algorithms*, 3.4.1.
fn sample_poisson<S: VariateSource>(source: &mut S, mut mean: f64) -> f64 {
    let mut count = 0.0;
    while mean > S::MAX_DIRECT_COUNT && mean.is_finite() {
        let events = floor(mean * 0.875);
        let time = sample_gamma(source, events);
        if time >= mean {
            return count + sample_binomial(source, events - 1.0, mean / time);
        }
        (count, mean) = (count + events, mean - time);
    }
    if !mean.is_finite() {
        return mean;
    }
    let (limit, mut product) = (exp(-mean), source.sample_unit());
    let mut factors = 0.0;
    while product >= limit {
        product *= source.sample_unit();
        factors += 1.0;
    }
    count + factors
}

/// A large number of `trials` is first halved at the median, as in Knuth.
fn sample_binomial<S: VariateSource>(source: &mut S, mut trials: f64, mut probability: f64) -> f64 {
    let mut count = 0.0;
    while trials > S::MAX_DIRECT_COUNT {
        let lower = floor(trials / 2.0) + 1.0;
        let median = sample_beta(source, lower, trials + 1.0 - lower);
        if median >= probability {
            (trials, probability) = (lower - 1.0, probability / median);
        } else {
            (count, trials, probability) =
                (count + lower, trials - lower, (probability - median) / (1.0 - median));
        }
    }
    count + (0..trials as u32).filter(|_| source.sample_unit() <= probability).count() as f64
}

fn sample_negative_binomial<S: VariateSource>(
    source: &mut S,
    successes: f64,
    probability: f64,
) -> f64 {
    if successes <= S::MAX_DIRECT_COUNT {
        return (0..successes as u32).map(|_| sample_geometric(source, probability)).sum();
    }
    let mean = sample_gamma(source, successes) * (1.0 - probability) / probability;
    sample_poisson(source, mean)
}
