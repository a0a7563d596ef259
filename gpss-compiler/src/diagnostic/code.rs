//! Diagnostic codes and their categories.

use super::find_nearest;

/// The category of a [`Code`], which determines its default severity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    /// The model cannot be compiled.
    Fatal,
    /// The statement can never succeed, but GPSS World reports that only at run time. It is an
    /// error unless the model is `lenient`, or the failure occurs on only some paths.
    RuntimeError,
    /// A probable defect that depends on the path, timing or random draws. It is a warning.
    Lint,
}

macro_rules! codes {
    ($($category:ident { $($code:ident $name:literal,)* })*) => {
        /// The stable name of a diagnostic.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Code {
            $($(#[doc = concat!("`", $name, "`")] $code,)*)*
        }

        impl Code {
            /// All codes, in the order of the manual.
            pub const ALL: &[Self] = &[$($(Self::$code,)*)*];

            /// Returns the name, as written in `allow(..)`.
            pub const fn name(self) -> &'static str {
                match self {
                    $($(Self::$code => $name,)*)*
                }
            }

            /// Returns the code's category.
            pub const fn get_category(self) -> Category {
                match self {
                    $($(Self::$code)|* => Category::$category,)*
                }
            }
        }
    };
}

codes! {
    Fatal {
        UnreadableFile "unreadable_file",
        BadEncoding "bad_encoding",
        WrongDialect "wrong_dialect",
        BadCharacter "bad_character",
        Syntax "syntax",
        UnknownVerb "unknown_verb",
        TextAfterOperands "text_after_operands",
        StarForMultiply "star_for_multiply",
        MissingOperand "missing_operand",
        ExtraOperand "extra_operand",
        BadOperand "bad_operand",
        BadOperator "bad_operator",
        BadLabel "bad_label",
        DuplicateLabel "duplicate_label",
        BadFunction "bad_function",
        UnknownProcedure "unknown_procedure",
        ArgumentCount "argument_count",
        NotCompilable "not_compilable",
        TooLarge "too_large",
    }
    RuntimeError {
        UndefinedLabel "undefined_label",
        UndefinedEntity "undefined_entity",
        UnassignedName "unassigned_name",
        NameAsValue "name_as_value",
        EntersGenerate "enters_generate",
        FallsOffEnd "falls_off_end",
        BadConstant "bad_constant",
        MissingComma "missing_comma",
        ExtraPoints "extra_points",
        BeyondCapacity "beyond_capacity",
        UnassignedParameter "unassigned_parameter",
        NotHeld "not_held",
        SeizedTwice "seized_twice",
        TerminatesOwner "terminates_owner",
    }
    Lint {
        IgnoredStatement "ignored_statement",
        AmbiguousPrecedence "ambiguous_precedence",
        AmbiguousDelimiter "ambiguous_delimiter",
        LookAlike "look_alike",
        SnaAsName "sna_as_name",
        WrongEntityKind "wrong_entity_kind",
        EarlyDepart "early_depart",
        NeverChanged "never_changed",
        UnreachableBlock "unreachable_block",
        SwappedTransfer "swapped_transfer",
        Leak "leak",
        Deadlock "deadlock",
        StuckAfterFunavail "stuck_after_funavail",
        PriorityInversion "priority_inversion",
        ZeroTimeCycle "zero_time_cycle",
        EndlessRun "endless_run",
        EarlyEnd "early_end",
        NegativeDelay "negative_delay",
        Overload "overload",
    }
}

impl Code {
    /// Returns true if it concerns only models that must run in GPSS World, so that only `deny`
    /// turns it on.
    pub const fn is_allowed_by_default(self) -> bool {
        matches!(self, Self::StuckAfterFunavail)
    }

    pub(super) fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.name() == name)
    }

    /// Formats the error for a `name` that matches no code.
    pub(super) fn format_unknown_name(name: &str) -> String {
        let nearest = find_nearest(name, Self::ALL.iter().map(|code| code.name()));
        format!(
            "no diagnostic is called `{name}`{}",
            nearest.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
        )
    }
}

impl std::str::FromStr for Code {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::from_name(name).ok_or_else(|| Self::format_unknown_name(name))
    }
}
