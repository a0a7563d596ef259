//! Goodness-of-fit tests of every library distribution, and of random functions, under both
//! generators.
//!
//! Each comparison has the significance level [`SIGNIFICANCE_LEVEL`]. The seeds are fixed, so the
//! outcome is deterministic; with other seeds, correct samplers would fail one of the hundred
//! comparisons with a probability of about 1%.

use std::sync::LazyLock;

use gpss::results::Table;
use gpss::{Console, Generator, gpss};
use gpss_runtime::Distribution;
use statrs::distribution::{self, ContinuousCDF, DiscreteCDF};

const SIGNIFICANCE_LEVEL: f64 = 1e-4;
const SEED: u64 = 1;

gpss! {
    /// Its START fills a row of `Draws` for each of [`list_cases`]. A later one fills the tail tables.
    ///
    /// The counting samplers change method above 24 under `seeded`, and above 700 under
    /// `gpss_world`. Gamma changes at shapes 1 and 1e10.
    model Samples {
Draws   MATRIX     ,49,20000
        INITIAL    Draws,UNSPECIFIED
Ramp    FUNCTION   RN1,C4
        0,0/0.5,1/0.6,4/1,6
Steps   FUNCTION   RN1,D5
        0.05,1/0.45,2/0.55,3/0.9,4/1,5
ExpTail TABLE      (Exponential(1,0,1)),5,1,8
AbsTail TABLE      (Abs(Normal(1,0,1))),3,0.2,9

        GENERATE   ,,,20000
        SAVEVALUE  Pass+,1
        MSAVEVALUE Draws,1,X$Pass,(Beta(1,2,7,2.5,4))
        MSAVEVALUE Draws,2,X$Pass,(Beta(1,0,1,0.5,0.7))
        MSAVEVALUE Draws,3,X$Pass,(Binomial(1,1,0.3))
        MSAVEVALUE Draws,4,X$Pass,(Binomial(1,24,0.4))
        MSAVEVALUE Draws,5,X$Pass,(Binomial(1,25,0.4))
        MSAVEVALUE Draws,6,X$Pass,(DUniform(1,-3,4))
        MSAVEVALUE Draws,7,X$Pass,(DUniform(1,1,3000000))
        MSAVEVALUE Draws,8,X$Pass,(Exponential(1,1,3))
        MSAVEVALUE Draws,9,X$Pass,(ExtValA(1,1,2))
        MSAVEVALUE Draws,10,X$Pass,(ExtValB(1,1,2))
        MSAVEVALUE Draws,11,X$Pass,(Gamma(1,0,2,0.2))
        MSAVEVALUE Draws,12,X$Pass,(Gamma(1,1,2,0.99))
        MSAVEVALUE Draws,13,X$Pass,(Gamma(1,1,2,1))
        MSAVEVALUE Draws,14,X$Pass,(Gamma(1,1,2,1.01))
        MSAVEVALUE Draws,15,X$Pass,(Gamma(1,1,2,30))
        MSAVEVALUE Draws,16,X$Pass,(Gamma(1,0,1,9000000000))
        MSAVEVALUE Draws,17,X$Pass,(Gamma(1,0,1,20000000000))
        MSAVEVALUE Draws,18,X$Pass,(Geometric(1,0.2))
        MSAVEVALUE Draws,19,X$Pass,(InvGauss(1,1,2,3))
        MSAVEVALUE Draws,20,X$Pass,(InvWeibull(1,1,2,3))
        MSAVEVALUE Draws,21,X$Pass,(Laplace(1,1,2))
        MSAVEVALUE Draws,22,X$Pass,(Logistic(1,1,2))
        MSAVEVALUE Draws,23,X$Pass,(LogLaplace(1,1,2,3))
        MSAVEVALUE Draws,24,X$Pass,(LogLogis(1,1,2,3))
        MSAVEVALUE Draws,25,X$Pass,(LogNormal(1,1,-0.5,0.8))
        MSAVEVALUE Draws,26,X$Pass,(NegBinom(1,1,0.3))
        MSAVEVALUE Draws,27,X$Pass,(NegBinom(1,24,0.6))
        MSAVEVALUE Draws,28,X$Pass,(NegBinom(1,25,0.6))
        MSAVEVALUE Draws,29,X$Pass,(Normal(1,5,2))
        MSAVEVALUE Draws,30,X$Pass,(Pareto(1,2,3))
        MSAVEVALUE Draws,31,X$Pass,(Pearson5(1,1,2,3))
        MSAVEVALUE Draws,32,X$Pass,(Pearson6(1,1,2,3,4))
        MSAVEVALUE Draws,33,X$Pass,(Poisson(1,0.3))
        MSAVEVALUE Draws,34,X$Pass,(Poisson(1,24))
        MSAVEVALUE Draws,35,X$Pass,(Poisson(1,25))
        MSAVEVALUE Draws,36,X$Pass,(Triangular(1,1,9,3))
        MSAVEVALUE Draws,37,X$Pass,(Uniform(1,-2,6))
        MSAVEVALUE Draws,38,X$Pass,(Weibull(1,1,2,1.5))
        MSAVEVALUE Draws,39,X$Pass,FN$Ramp
        MSAVEVALUE Draws,40,X$Pass,FN$Steps
        TEST LE    X$Pass,2000,Done // each of the rest can take hundreds of uniform draws
        MSAVEVALUE Draws,41,X$Pass,(Binomial(1,700,0.1))
        MSAVEVALUE Draws,42,X$Pass,(Binomial(1,701,0.1))
        MSAVEVALUE Draws,43,X$Pass,(Binomial(1,1000000000,0.25))
        MSAVEVALUE Draws,44,X$Pass,(NegBinom(1,700,0.8))
        MSAVEVALUE Draws,45,X$Pass,(NegBinom(1,701,0.8))
        MSAVEVALUE Draws,46,X$Pass,(NegBinom(1,1000000000,0.5))
        MSAVEVALUE Draws,47,X$Pass,(Poisson(1,700))
        MSAVEVALUE Draws,48,X$Pass,(Poisson(1,701))
        MSAVEVALUE Draws,49,X$Pass,(Poisson(1,1000000000))
Done    TERMINATE  1

        GENERATE   1
        TABULATE   ExpTail
        TABULATE   AbsTail
        TERMINATE  1

        START      20000
    }
}

/// Returns the call that fills each row of `Draws`, and its expected distribution.
fn list_cases() -> Vec<(&'static str, Cdf)> {
    vec![
        ("Beta(1,2,7,2.5,4)", create_scaled_cdf(create_beta(2.5, 4.0), 2.0, 5.0)),
        ("Beta(1,0,1,0.5,0.7)", create_scaled_cdf(create_beta(0.5, 0.7), 0.0, 1.0)),
        ("Binomial(1,1,0.3)", create_binomial_cdf(1, 0.3)),
        ("Binomial(1,24,0.4)", create_binomial_cdf(24, 0.4)),
        ("Binomial(1,25,0.4)", create_binomial_cdf(25, 0.4)),
        ("DUniform(1,-3,4)", create_discrete_uniform_cdf(-3, 4)),
        ("DUniform(1,1,3000000)", create_discrete_uniform_cdf(1, 3_000_000)),
        ("Exponential(1,1,3)", create_scaled_cdf(distribution::Exp::new(1.0).unwrap(), 1.0, 3.0)),
        ("ExtValA(1,1,2)", create_continuous_cdf(|x| 1.0 - create_gumbel().cdf((1.0 - x) / 2.0))),
        ("ExtValB(1,1,2)", create_scaled_cdf(create_gumbel(), 1.0, 2.0)),
        ("Gamma(1,0,2,0.2)", create_scaled_cdf(create_gamma(0.2), 0.0, 2.0)),
        ("Gamma(1,1,2,0.99)", create_scaled_cdf(create_gamma(0.99), 1.0, 2.0)),
        ("Gamma(1,1,2,1)", create_scaled_cdf(create_gamma(1.0), 1.0, 2.0)),
        ("Gamma(1,1,2,1.01)", create_scaled_cdf(create_gamma(1.01), 1.0, 2.0)),
        ("Gamma(1,1,2,30)", create_scaled_cdf(create_gamma(30.0), 1.0, 2.0)),
        ("Gamma(1,0,1,9000000000)", create_scaled_cdf(create_normal(), 9e9, 9e9_f64.sqrt())),
        ("Gamma(1,0,1,20000000000)", create_scaled_cdf(create_normal(), 2e10, 2e10_f64.sqrt())),
        ("Geometric(1,0.2)", create_count_cdf(distribution::Geometric::new(0.2).unwrap(), -1)),
        (
            "InvGauss(1,1,2,3)",
            create_continuous_cdf(|x| evaluate_inverse_gaussian_cdf(x - 1.0, 2.0, 3.0)),
        ),
        ("InvWeibull(1,1,2,3)", create_continuous_cdf(|x| (-(3.0 * (x - 1.0)).powf(-2.0)).exp())),
        ("Laplace(1,1,2)", create_scaled_cdf(create_laplace(), 1.0, 2.0)),
        ("Logistic(1,1,2)", create_continuous_cdf(|x| 1.0 / (1.0 + ((1.0 - x) / 2.0).exp()))),
        (
            "LogLaplace(1,1,2,3)",
            create_continuous_cdf(|x| create_laplace().cdf(3.0 * ((x - 1.0) / 2.0).ln())),
        ),
        (
            "LogLogis(1,1,2,3)",
            create_continuous_cdf(|x| 1.0 / (1.0 + ((x - 1.0) / 2.0).powf(-3.0))),
        ),
        (
            "LogNormal(1,1,-0.5,0.8)",
            create_scaled_cdf(distribution::LogNormal::new(-0.5, 0.8).unwrap(), 1.0, 1.0),
        ),
        ("NegBinom(1,1,0.3)", create_negative_binomial_cdf(1.0, 0.3)),
        ("NegBinom(1,24,0.6)", create_negative_binomial_cdf(24.0, 0.6)),
        ("NegBinom(1,25,0.6)", create_negative_binomial_cdf(25.0, 0.6)),
        ("Normal(1,5,2)", create_scaled_cdf(create_normal(), 5.0, 2.0)),
        (
            "Pareto(1,2,3)",
            create_scaled_cdf(distribution::Pareto::new(2.0, 3.0).unwrap(), 0.0, 1.0),
        ),
        (
            "Pearson5(1,1,2,3)",
            create_scaled_cdf(distribution::InverseGamma::new(3.0, 1.0).unwrap(), 1.0, 2.0),
        ),
        (
            "Pearson6(1,1,2,3,4)",
            create_continuous_cdf(|x| create_beta(3.0, 4.0).cdf((x - 1.0) / (x + 1.0))),
        ),
        ("Poisson(1,0.3)", create_poisson_cdf(0.3)),
        ("Poisson(1,24)", create_poisson_cdf(24.0)),
        ("Poisson(1,25)", create_poisson_cdf(25.0)),
        (
            "Triangular(1,1,9,3)",
            create_scaled_cdf(distribution::Triangular::new(1.0, 9.0, 3.0).unwrap(), 0.0, 1.0),
        ),
        (
            "Uniform(1,-2,6)",
            create_scaled_cdf(distribution::Uniform::new(-2.0, 6.0).unwrap(), 0.0, 1.0),
        ),
        (
            "Weibull(1,1,2,1.5)",
            create_scaled_cdf(distribution::Weibull::new(1.5, 1.0).unwrap(), 1.0, 2.0),
        ),
        ("FN$Ramp", create_continuous_cdf(evaluate_ramp_cdf)),
        ("FN$Steps", Cdf::Discrete(Box::new(evaluate_steps_cdf))),
        ("Binomial(1,700,0.1)", create_binomial_cdf(700, 0.1)),
        ("Binomial(1,701,0.1)", create_binomial_cdf(701, 0.1)),
        ("Binomial(1,1000000000,0.25)", approximate_count_cdf(2.5e8, 1.875e8)),
        ("NegBinom(1,700,0.8)", create_negative_binomial_cdf(700.0, 0.8)),
        ("NegBinom(1,701,0.8)", create_negative_binomial_cdf(701.0, 0.8)),
        ("NegBinom(1,1000000000,0.5)", approximate_count_cdf(1e9, 2e9)),
        ("Poisson(1,700)", create_poisson_cdf(700.0)),
        ("Poisson(1,701)", create_poisson_cdf(701.0)),
        ("Poisson(1,1000000000)", approximate_count_cdf(1e9, 1e9)),
    ]
}

/// A cumulative distribution function.
enum Cdf {
    Continuous(Box<dyn Fn(f64) -> f64>),
    /// Its support is a set of integers.
    Discrete(Box<dyn Fn(f64) -> f64>),
}

fn create_continuous_cdf(cdf: impl Fn(f64) -> f64 + 'static) -> Cdf {
    Cdf::Continuous(Box::new(cdf))
}

fn create_scaled_cdf(
    expected: impl ContinuousCDF<f64, f64> + 'static,
    location: f64,
    scale: f64,
) -> Cdf {
    create_continuous_cdf(move |x| expected.cdf((x - location) / scale))
}

fn create_count_cdf(expected: impl DiscreteCDF<u64, f64> + 'static, shift: i32) -> Cdf {
    Cdf::Discrete(Box::new(move |x| match x - f64::from(shift) {
        ..0.0 => 0.0,
        count => expected.cdf(count as u64),
    }))
}

/// For counts so large that the normal CDF is within 1e-4 of theirs, and statrs's sums are slow.
fn approximate_count_cdf(mean: f64, variance: f64) -> Cdf {
    Cdf::Discrete(Box::new(move |x| create_normal().cdf((x + 0.5 - mean) / variance.sqrt())))
}

fn create_discrete_uniform_cdf(min: i64, max: i64) -> Cdf {
    let expected = distribution::DiscreteUniform::new(min, max).unwrap();
    Cdf::Discrete(Box::new(move |x| expected.cdf(x as i64)))
}

fn create_binomial_cdf(trials: u64, probability: f64) -> Cdf {
    create_count_cdf(distribution::Binomial::new(probability, trials).unwrap(), 0)
}

fn create_negative_binomial_cdf(successes: f64, probability: f64) -> Cdf {
    create_count_cdf(distribution::NegativeBinomial::new(successes, probability).unwrap(), 0)
}

fn create_poisson_cdf(mean: f64) -> Cdf {
    create_count_cdf(distribution::Poisson::new(mean).unwrap(), 0)
}

fn create_beta(shape1: f64, shape2: f64) -> distribution::Beta {
    distribution::Beta::new(shape1, shape2).unwrap()
}

fn create_gamma(shape: f64) -> distribution::Gamma {
    distribution::Gamma::new(shape, 1.0).unwrap()
}

fn create_gumbel() -> distribution::Gumbel {
    distribution::Gumbel::new(0.0, 1.0).unwrap()
}

fn create_laplace() -> distribution::Laplace {
    distribution::Laplace::new(0.0, 1.0).unwrap()
}

fn create_normal() -> distribution::Normal {
    distribution::Normal::standard()
}

fn evaluate_inverse_gaussian_cdf(x: f64, mean: f64, shape: f64) -> f64 {
    let root = (shape / x).sqrt();
    create_normal().cdf(root * (x / mean - 1.0))
        + (2.0 * shape / mean).exp() * create_normal().cdf(-root * (x / mean + 1.0))
}

fn evaluate_ramp_cdf(x: f64) -> f64 {
    let fraction = |low: f64, high: f64| ((x - low) / (high - low)).clamp(0.0, 1.0);
    0.5 * fraction(0.0, 1.0) + 0.1 * fraction(1.0, 4.0) + 0.4 * fraction(4.0, 6.0)
}

fn evaluate_steps_cdf(x: f64) -> f64 {
    [0.0, 0.05, 0.45, 0.55, 0.9, 1.0][x.clamp(0.0, 5.0) as usize]
}

/// Returns the Kolmogorov-Smirnov distance of a sorted `sample` from `expected`, divided by the
/// critical distance.
///
/// The critical distance is the Dvoretzky-Kiefer-Wolfowitz bound, which also holds for discrete
/// distributions.
fn compute_ks_ratio(sample: &[f64], expected: &Cdf) -> f64 {
    let size = sample.len() as f64;
    let (mut cumulative_count, mut distance) = (0.0, 0.0_f64);
    for equals in sample.chunk_by(|a, b| a == b) {
        let x = equals[0];
        let (below, up_to) = match expected {
            Cdf::Continuous(cdf) => [cdf(x); 2].into(),
            Cdf::Discrete(_) if x.fract() != 0.0 => return f64::INFINITY,
            Cdf::Discrete(cdf) => (cdf(x - 1.0), cdf(x)),
        };
        if below.is_nan() || up_to.is_nan() {
            return f64::INFINITY;
        }
        distance = distance.max((cumulative_count / size - below).abs());
        cumulative_count += equals.len() as f64;
        distance = distance.max((cumulative_count / size - up_to).abs());
    }
    distance / ((2.0 / SIGNIFICANCE_LEVEL).ln() / (2.0 * size)).sqrt()
}

/// Returns the p-value of Pearson's chi-square test of `table` against `survival_function`.
fn compute_p_value(table: Table<'_>, survival_function: impl Fn(f64) -> f64) -> f64 {
    let terms = table.classes().map(|class| {
        let expected = table.count() as f64
            * (survival_function(class.low.max(0.0)) - survival_function(class.high));
        assert!(expected > 5.0, "too few draws for {class:?}");
        (class.frequency as f64 - expected).powi(2) / expected
    });
    distribution::ChiSquared::new(table.classes().len() as f64 - 1.0).unwrap().sf(terms.sum())
}

/// Runs `model`, and returns the rows of `Draws`, each sorted.
fn draw_samples<G: Generator>(mut model: Samples<G, Console>) -> Vec<Vec<f64>> {
    model.run().unwrap();
    let draws = model.matrices().draws;
    let mut elements = draws.elements();
    let row = |_| {
        let row = elements.by_ref().take(draws.columns() as usize);
        let mut row: Vec<f64> = row.filter_map(|value| value.number().ok()).collect();
        assert!(row.len() >= 2000);
        row.sort_unstable_by(f64::total_cmp);
        row
    };
    (0..draws.rows()).map(row).collect()
}

static SEEDED_SAMPLES: LazyLock<Vec<Vec<f64>>> =
    LazyLock::new(|| draw_samples(Samples::seeded(SEED)));

fn assert_all_fit(rows: &[Vec<f64>]) {
    let cases = list_cases();
    assert_eq!(rows.len(), cases.len());
    let ratios = cases
        .iter()
        .zip(rows)
        .map(|((call, expected), row)| (call, compute_ks_ratio(row, expected)));
    let rejected: Vec<_> = ratios.filter(|&(_, ratio)| ratio > 1.0).collect();
    assert!(rejected.is_empty(), "past the critical distance, by these factors: {rejected:?}");
}

#[test]
fn every_distribution_has_a_case() {
    let cases = list_cases();
    assert_eq!(Distribution::ALL.len(), 24);
    for distribution in Distribution::ALL {
        let start = format!("{distribution:?}(");
        assert!(cases.iter().any(|(call, _)| call.starts_with(&start)), "{distribution:?}");
    }
}

#[test]
fn gpss_world_samples_fit_their_distributions() {
    assert_all_fit(&draw_samples(Samples::gpss_world()));
}

#[test]
fn seeded_samples_fit_their_distributions() {
    assert_all_fit(&SEEDED_SAMPLES);
}

/// The ziggurats draw their tails by another method, too seldom for a distance to show it.
#[test]
fn seeded_tails_fit_their_distributions() {
    let mut model = Samples::seeded(SEED);
    model.run().unwrap();
    model.start(1_000_000).unwrap();
    let tables = model.tables();
    assert!(compute_p_value(tables.exptail, |x| (-x).exp()) > SIGNIFICANCE_LEVEL);
    assert!(compute_p_value(tables.abstail, |x| 2.0 * create_normal().sf(x)) > SIGNIFICANCE_LEVEL);
    // Distributions that are 2% too wide must be rejected.
    assert!(compute_p_value(tables.exptail, |x| (-x / 1.02).exp()) < SIGNIFICANCE_LEVEL);
    assert!(
        compute_p_value(tables.abstail, |x| 2.0 * create_normal().sf(x / 1.02))
            < SIGNIFICANCE_LEVEL
    );
}

#[test]
fn perturbed_distribution_is_rejected() {
    let cases = list_cases();
    for (call, perturbed) in [
        ("Exponential(1,1,3)", create_scaled_cdf(distribution::Exp::new(1.0).unwrap(), 1.0, 3.2)),
        ("Normal(1,5,2)", create_scaled_cdf(create_normal(), 5.15, 2.0)),
        ("Gamma(1,1,2,30)", create_scaled_cdf(create_gamma(30.5), 1.0, 2.0)),
        ("Poisson(1,25)", create_poisson_cdf(25.4)),
        ("Binomial(1,25,0.4)", create_binomial_cdf(24, 0.4)),
    ] {
        let row = cases.iter().position(|&(known, _)| known == call).unwrap();
        assert!(compute_ks_ratio(&SEEDED_SAMPLES[row], &perturbed) > 1.0, "{call}");
    }
}
