//! The names and arities of the library procedures.

use std::collections::HashMap;
use std::sync::LazyLock;

use gpss_runtime::{Distribution, Query, StringProcedure, Unary};

use crate::model::StreamCall;

pub(super) const EXPERIMENT_HELP: &str = "run the experiment with `gpss run`, or drive it from Rust with `clear`, `reseed`, `start` and `reset`";

#[derive(Clone, Copy)]
pub(super) enum Library {
    Math(Unary),
    Strings(StringProcedure),
    Distribution(Distribution),
    Query(Query),
    QueryParameter,
    Mean,
    Quantile,
    ShareAtMost,
    NextArrival,
    Empirical,
    Stream(StreamCall),
    DoCommand,
    Anova,
    /// A procedure that a compiled model cannot call, with help text that suggests an alternative.
    Unsupported(&'static str),
}

const FOREIGN: Library =
    Library::Unsupported("write it as a PLUS procedure, or declare a host function");

/// The library procedures other than the distributions, spelled as in GPSS World's manual.
const PROCEDURES: &[(&str, Library)] = &[
    ("Abs", Library::Math(Unary::Abs)),
    ("Atn", Library::Math(Unary::Atn)),
    ("Cos", Library::Math(Unary::Cos)),
    ("Exp", Library::Math(Unary::Exp)),
    ("Int", Library::Math(Unary::Int)),
    ("Log", Library::Math(Unary::Log)),
    ("Sin", Library::Math(Unary::Sin)),
    ("Sqr", Library::Math(Unary::Sqr)),
    ("Tan", Library::Math(Unary::Tan)),
    ("Align", Library::Strings(StringProcedure::Align)),
    ("Catenate", Library::Strings(StringProcedure::Catenate)),
    ("Copies", Library::Strings(StringProcedure::Copies)),
    ("DataType", Library::Strings(StringProcedure::DataType)),
    ("Find", Library::Strings(StringProcedure::Find)),
    ("Left", Library::Strings(StringProcedure::Left)),
    ("Length", Library::Strings(StringProcedure::Length)),
    ("Lowercase", Library::Strings(StringProcedure::Lowercase)),
    ("Place", Library::Strings(StringProcedure::Place)),
    ("PolyCatenate", Library::Strings(StringProcedure::PolyCatenate)),
    ("Right", Library::Strings(StringProcedure::Right)),
    ("String", Library::Strings(StringProcedure::String)),
    ("StringCompare", Library::Strings(StringProcedure::StringCompare)),
    ("Substring", Library::Strings(StringProcedure::Substring)),
    ("Trim", Library::Strings(StringProcedure::Trim)),
    ("Uppercase", Library::Strings(StringProcedure::Uppercase)),
    ("Value", Library::Strings(StringProcedure::Value)),
    ("Word", Library::Strings(StringProcedure::Word)),
    ("QueryXNExist", Library::Query(Query::Exist)),
    ("QueryXNAssemblySet", Library::Query(Query::AssemblySet)),
    ("QueryXNPriority", Library::Query(Query::Priority)),
    ("QueryXNM1", Library::Query(Query::M1)),
    ("QueryXNParameter", Library::QueryParameter),
    ("Mean", Library::Mean),
    ("Quantile", Library::Quantile),
    ("ShareAtMost", Library::ShareAtMost),
    ("NextArrival", Library::NextArrival),
    ("Empirical", Library::Empirical),
    ("Open", Library::Stream(StreamCall::Open)),
    ("Read", Library::Stream(StreamCall::Read)),
    ("Write", Library::Stream(StreamCall::Write { insert: true })),
    ("Seek", Library::Stream(StreamCall::Seek)),
    ("Close", Library::Stream(StreamCall::Close)),
    ("Call", FOREIGN),
    ("Call_Integer", FOREIGN),
    ("Call_Real", FOREIGN),
    ("Call_String", FOREIGN),
    ("DoCommand", Library::DoCommand),
    ("ANOVA", Library::Anova),
    ("Exit", Library::Unsupported("end the run with TERMINATE")),
];

/// Every library procedure, by its name in upper case.
pub(super) static LIBRARY: LazyLock<HashMap<String, Library>> = LazyLock::new(|| {
    let distributions = Distribution::ALL.iter().map(|&distribution| {
        (get_distribution_name(distribution), Library::Distribution(distribution))
    });
    let procedures = PROCEDURES.iter().copied().chain(distributions);
    procedures.map(|(name, procedure)| (name.to_uppercase(), procedure)).collect()
});

/// Returns the name of `distribution` as GPSS World's manual spells it.
pub(super) const fn get_distribution_name(distribution: Distribution) -> &'static str {
    match distribution {
        Distribution::Beta => "Beta",
        Distribution::Binomial => "Binomial",
        Distribution::DUniform => "DUniform",
        Distribution::Exponential => "Exponential",
        Distribution::ExtValA => "ExtValA",
        Distribution::ExtValB => "ExtValB",
        Distribution::Gamma => "Gamma",
        Distribution::Geometric => "Geometric",
        Distribution::InvGauss => "InvGauss",
        Distribution::InvWeibull => "InvWeibull",
        Distribution::Laplace => "Laplace",
        Distribution::Logistic => "Logistic",
        Distribution::LogLaplace => "LogLaplace",
        Distribution::LogLogis => "LogLogis",
        Distribution::LogNormal => "LogNormal",
        Distribution::NegBinom => "NegBinom",
        Distribution::Normal => "Normal",
        Distribution::Pareto => "Pareto",
        Distribution::Pearson5 => "Pearson5",
        Distribution::Pearson6 => "Pearson6",
        Distribution::Poisson => "Poisson",
        Distribution::Triangular => "Triangular",
        Distribution::Uniform => "Uniform",
        Distribution::Weibull => "Weibull",
    }
}

impl Library {
    pub(super) fn get_arity(self) -> Option<usize> {
        match self {
            Self::Math(_)
            | Self::Query(_)
            | Self::Mean
            | Self::Stream(StreamCall::Read | StreamCall::Close) => Some(1),
            Self::QueryParameter
            | Self::Stream(_)
            | Self::Quantile
            | Self::ShareAtMost
            | Self::Empirical => Some(2),
            Self::Strings(procedure) => procedure.get_arity(),
            Self::Distribution(distribution) => Some(distribution.get_argument_names().len() + 1),
            Self::DoCommand => Some(1),
            Self::Anova => Some(3),
            Self::NextArrival | Self::Unsupported(_) => None,
        }
    }
}
