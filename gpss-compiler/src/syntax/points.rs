//! The lines of points that follow a FUNCTION.

use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::{Expression, Statement};

impl Parser<'_, '_> {
    /// Parses the points after a FUNCTION: each following line that does not look like a statement.
    pub(super) fn parse_points(&mut self, statement: &mut Statement) {
        while self.find_line() && self.is_at_point() {
            let line = self.parse_point_line(statement);
            self.recover_from_error(line, statement);
        }
    }

    fn is_at_point(&self) -> bool {
        let next = self.peek_next();
        match self.token.kind {
            Kind::Symbol(",") => self.policy.has_card_syntax,
            Kind::Number { .. } | Kind::RustValue => {
                matches!(next.kind, Kind::Symbol("," | "/") | Kind::Number { .. })
            }
            Kind::Word(_) => next.kind == Kind::Symbol(",") && !self.is_at_verb(),
            _ => self.is_at("-") || self.is_at("+") || self.is_at("/"),
        }
    }

    fn parse_point_line(&mut self, statement: &mut Statement) -> Parsed<()> {
        self.try_consume("/");
        while !self.is_at_line_end() {
            // A classic list function may leave its x values out.
            let x = match self.policy.has_card_syntax && self.is_at(",") {
                true => {
                    Expression::from_integer((statement.points.len() + 1) as f64, self.token.span)
                }
                false => self.parse_coordinate()?,
            };
            self.expect_symbol(",")?;
            statement.points.push((x, self.parse_coordinate()?));
            let has_more =
                !(self.policy.has_card_syntax && self.token.spaced) && self.try_consume("/");
            if self.policy.has_card_syntax && self.token.spaced {
                return self.skip_comment();
            }
            if !has_more && !self.is_at_line_end() {
                return Err(self
                    .build_unexpected_error("`/` or the end of the line")
                    .with_help("a point is `x,y`, and decimals have a point: `0.5,2/1,3`")
                    .into());
            }
        }
        Ok(())
    }
}
