//! The GPSS dialects, and the named rules in which they differ.

/// A GPSS dialect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// GPSS World.
    #[default]
    World,
    /// GPSS V and GPSS/360.
    V,
    /// GPSS/H.
    H,
}

impl Dialect {
    /// Returns the rules of this dialect. The stages test a rule, never the dialect itself.
    pub fn get_policy(self) -> DialectPolicy {
        match self {
            Self::World => DialectPolicy::WORLD,
            Self::V => DialectPolicy::V,
            Self::H => DialectPolicy::H,
        }
    }
}

impl std::str::FromStr for Dialect {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name.to_lowercase().as_str() {
            "world" => Ok(Self::World),
            "v" => Ok(Self::V),
            "h" => Ok(Self::H),
            _ => Err("expected `world`, `v` or `h`".to_owned()),
        }
    }
}

/// Which intermediate values of an expression are truncated to integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    /// No value is truncated.
    Real,
    /// Every SNA and every quotient is truncated.
    Integer,
    /// Only the quotient of two integer operands is truncated.
    Mixed,
}

/// Every rule in which the dialects differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DialectPolicy {
    /// Statements are cards: a blank ends the operands, `_` continues them, strings take single
    /// quotes, and ampervariables, macros, DO and IF are recognized.
    pub has_card_syntax: bool,
    /// In free-form syntax a blank delimits operands, so `10, 3` is `10,,3` and `2 Copy` is `2,Copy`.
    pub blank_is_delimiter: bool,
    /// The extensions that GPSS/H makes to GPSS V are accepted.
    pub has_h_extensions: bool,
    /// `*` multiplies, `<>` and `||` are operators, and `@` has the precedence of `*`.
    pub has_conventional_operators: bool,
    /// SNAs have the forms of GPSS V and GPSS/H, such as `PH1` and `Q(LINE)`.
    pub has_classic_snas: bool,
    /// The built-in functions of GPSS/H, such as `RVEXPO` and `FIX`, are defined.
    pub has_classic_library: bool,
    /// Parameters, savevalues and matrices have a width, stored in the high bits of their numbers.
    pub has_typed_entities: bool,
    /// Names are numbered at compile time, separately for each entity kind.
    pub numbers_names_at_compile_time: bool,
    /// A parameter reads as 0 before it is assigned. Otherwise the read is an error.
    pub parameters_start_at_zero: bool,
    /// The rules that apply at run time.
    pub rules: gpss_runtime::Rules,
    /// A storage that no STORAGE command defines has the default capacity.
    pub has_default_storages: bool,
    /// The arithmetic of block and command operands.
    pub operand_arithmetic: Arithmetic,
    /// A VARIABLE uses [`Arithmetic::Integer`], and truncates its result.
    pub has_integer_variables: bool,
    /// Division by zero yields 0. Otherwise it is an error.
    pub zero_divisor_yields_zero: bool,
    /// Times are integers, and no transaction arrives before time 1.
    pub has_integer_clock: bool,
    /// A priority must be in the range that GPSS V allows.
    pub has_bounded_priorities: bool,
    /// A computed TRANSFER probability of integer type is in parts per thousand.
    pub integer_probability_is_per_thousand: bool,
    /// GENERATE must have a mean interval (operand A) or a limit (operand D).
    pub generate_requires_interval_or_limit: bool,
    /// A GENERATE offset (operand C) of 0 means time 0. Otherwise it means no offset.
    pub generate_honors_zero_offset: bool,
    /// The number of random streams that RMULT can seed.
    pub rmult_stream_count: usize,
    /// An empty RMULT operand is dropped. Otherwise the runtime's mode decides its effect.
    pub rmult_drops_empty_operands: bool,
}

impl DialectPolicy {
    const WORLD: Self = Self {
        has_card_syntax: false,
        blank_is_delimiter: false,
        has_h_extensions: false,
        has_conventional_operators: false,
        has_classic_snas: false,
        has_classic_library: false,
        has_typed_entities: false,
        numbers_names_at_compile_time: false,
        parameters_start_at_zero: false,
        rules: gpss_runtime::Rules::WORLD,
        has_default_storages: false,
        operand_arithmetic: Arithmetic::Real,
        has_integer_variables: false,
        zero_divisor_yields_zero: false,
        has_integer_clock: false,
        has_bounded_priorities: false,
        integer_probability_is_per_thousand: false,
        generate_requires_interval_or_limit: true,
        generate_honors_zero_offset: false,
        rmult_stream_count: 7,
        rmult_drops_empty_operands: false,
    };

    const V: Self = Self {
        has_card_syntax: true,
        blank_is_delimiter: false,
        has_h_extensions: false,
        has_conventional_operators: true,
        has_classic_snas: true,
        has_classic_library: true,
        has_typed_entities: true,
        numbers_names_at_compile_time: true,
        parameters_start_at_zero: true,
        rules: gpss_runtime::Rules::CLASSIC,
        has_default_storages: true,
        operand_arithmetic: Arithmetic::Integer,
        has_integer_variables: true,
        zero_divisor_yields_zero: true,
        has_integer_clock: true,
        has_bounded_priorities: true,
        integer_probability_is_per_thousand: true,
        generate_requires_interval_or_limit: false,
        generate_honors_zero_offset: false,
        rmult_stream_count: 8,
        rmult_drops_empty_operands: true,
    };

    const H: Self = Self {
        has_h_extensions: true,
        operand_arithmetic: Arithmetic::Mixed,
        has_integer_clock: false,
        has_bounded_priorities: false,
        generate_honors_zero_offset: true,
        ..Self::V
    };
}

impl Default for DialectPolicy {
    fn default() -> Self {
        Dialect::default().get_policy()
    }
}
