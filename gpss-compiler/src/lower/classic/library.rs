//! The built-in functions of GPSS/H that GPSS World lacks or names differently.

use gpss_runtime::{Binary, Distribution, Unary};

use crate::Span;
use crate::lower::{Lowered, Lowerer};
use crate::model::Expr;
use crate::syntax::build_arity_error;
use crate::syntax::{Expression, Word};

#[derive(Clone, Copy)]
enum BuiltIn {
    Unary(Unary),
    /// `FLT`: converts an integer to a real.
    ToReal,
    Uniform,
    Exponential,
    Normal,
    Triangular,
}

impl BuiltIn {
    fn from_name(name: &str) -> Option<Self> {
        Some(match name {
            "SQRT" => Self::Unary(Unary::Sqr),
            "ASIN" => Self::Unary(Unary::Asin),
            "ACOS" => Self::Unary(Unary::Acos),
            "ATAN" => Self::Unary(Unary::Atn),
            "FIX" => Self::Unary(Unary::Int),
            "FLT" => Self::ToReal,
            "FRN" => Self::Uniform,
            "RVEXPO" => Self::Exponential,
            "RVNORM" => Self::Normal,
            "RVTRI" => Self::Triangular,
            _ => return None,
        })
    }

    fn get_parameter_names(self) -> &'static [&'static str] {
        match self {
            Self::Unary(_) | Self::ToReal => &["value"],
            Self::Uniform => &["stream"],
            Self::Exponential => &["stream", "mean"],
            Self::Normal => &["stream", "mean", "deviation"],
            Self::Triangular => &["stream", "min", "mode", "max"],
        }
    }
}

impl Lowerer<'_, '_> {
    /// Returns `None` if `name` is not a built-in function in the model's dialect.
    pub(in crate::lower) fn lower_classic_call(
        &mut self,
        name: &Word,
        arguments: &[Expression],
        span: Span,
    ) -> Option<Lowered<Expr>> {
        let function =
            BuiltIn::from_name(&name.text).filter(|_| self.policy.has_classic_library)?;
        let parameters = function.get_parameter_names();
        if arguments.len() != parameters.len() {
            let error = build_arity_error(name, parameters.len(), arguments.len(), span);
            let help = format!("it is written `{}({})`", name.text, parameters.join(","));
            return Some(Err(error.with_help(help).into()));
        }
        let values = self.lower_values(arguments);
        let [zero, one] = [0.0, 1.0].map(|constant| self.push_number(constant, span));
        let mut sample = |distribution, arguments| {
            Expr::Sample(distribution, self.push_draw(values[0]), arguments)
        };
        Some(Ok(match function {
            BuiltIn::Unary(operator) => Expr::Unary(operator, values[0]),
            BuiltIn::ToReal => Expr::Binary(Binary::Multiply, values[0], one),
            BuiltIn::Uniform => sample(Distribution::Uniform, vec![zero, one]),
            BuiltIn::Exponential => sample(Distribution::Exponential, vec![zero, values[1]]),
            BuiltIn::Normal => sample(Distribution::Normal, vec![values[1], values[2]]),
            BuiltIn::Triangular => {
                sample(Distribution::Triangular, vec![values[1], values[3], values[2]])
            }
        }))
    }
}
