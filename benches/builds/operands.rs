//! Random operands, which are never negative and cannot fail.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

pub(crate) const PARAMETERS: u32 = 6;
pub(crate) const SAVEVALUES: u32 = 6;

/// The entities that the operands refer to.
pub(crate) const DEFINITIONS: &str = "\
Size FUNCTION RN1,D4
.2,1/.5,2/.9,3/1,5
Curve FUNCTION RN2,C3
0,.5/.7,2/1,6
Grid MATRIX ,4,4
";

pub(crate) struct OperandGenerator(Xoshiro256PlusPlus);

impl OperandGenerator {
    pub(crate) fn from_seed(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// Returns an integer from 1 to `max`.
    pub(crate) fn draw_integer(&mut self, max: u32) -> u32 {
        self.0.random_range(1..=max)
    }

    pub(crate) fn draw_choice(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.0.random_range(0..choices.len())]
    }

    pub(crate) fn draw_parameter(&mut self) -> u32 {
        self.draw_integer(PARAMETERS)
    }

    pub(crate) fn draw_savevalue(&mut self) -> String {
        format!("Total{}", self.draw_integer(SAVEVALUES))
    }

    pub(crate) fn draw_element(&mut self) -> String {
        format!("{},{}", self.draw_integer(4), self.draw_integer(4))
    }

    /// Returns an expression for an integer below 100, so that stored values stay small.
    pub(crate) fn draw_value(&mut self) -> String {
        let depth = self.draw_integer(3) - 1;
        format!("({}@{})", self.draw_expression(depth), 10 + self.draw_integer(90))
    }

    /// Returns the operands of an ADVANCE.
    pub(crate) fn draw_delay(&mut self) -> String {
        let (stream, mean) = (self.draw_integer(4), 2 + self.draw_integer(12));
        match self.draw_integer(7) {
            1 => mean.to_string(),
            2 => format!("{mean},{}", self.draw_integer(mean - 1)),
            3 => format!("{mean},FN$Curve"),
            4 => format!("(Exponential({stream},0,{mean}))"),
            5 => format!("(Triangular({stream},1,{},{mean}))", mean + self.draw_integer(9)),
            6 => format!("(Uniform({stream},1,{mean})+P{}/20)", self.draw_parameter()),
            _ => format!("(1+{}/{mean})", self.draw_value()),
        }
    }

    fn draw_expression(&mut self, depth: u32) -> String {
        if depth == 0 {
            return self.draw_attribute();
        }
        let (left, right) = (self.draw_expression(depth - 1), self.draw_attribute());
        match self.draw_integer(4) {
            1 => format!("({left}+{right})"),
            2 => format!("({left}#{}+{right})", 1 + self.draw_integer(8)),
            3 => format!("({left}/({right}+{}))", self.draw_integer(9)),
            _ => format!("ABS({left}-{right})"),
        }
    }

    fn draw_attribute(&mut self) -> String {
        match self.draw_integer(6) {
            1 | 2 => format!("P{}", self.draw_parameter()),
            3 => format!("X${}", self.draw_savevalue()),
            4 => format!("MX$Grid({})", self.draw_element()),
            5 => format!("RN{}", self.draw_integer(4)),
            _ => self.draw_choice(&["M1", "AC1", "XN1", "FN$Size", "Q$Inside"]).into(),
        }
    }
}
