//! The verbs of the classic dialects.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::syntax::{Command, Keyword};

/// The meaning of a card's verb.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Card {
    Known(Keyword),
    /// LOGIC and its operator in one word.
    Logic,
    /// An unsupported verb, with the help text that suggests an alternative.
    Unsupported(&'static str),
}

static CARDS: LazyLock<HashMap<&str, Card>> = LazyLock::new(|| {
    use Command as C;
    let known = Keyword::iter_all()
        .filter(|keyword| keyword.get_signature().is_in_classic())
        .map(|keyword| (keyword.as_str(), Card::Known(keyword)));
    let command = |command| Card::Known(Keyword::Command(command));
    let others = [
        ("SYN", command(C::Equ)),
        ("VCHAR", command(C::Char)),
        ("UNLIST LIST PAGE NOXREF", command(C::Reallocate)),
        ("LOGICS LOGICR LOGICI", Card::Logic),
        (
            "BGETLIST GETSTRING BGETSTRING",
            Card::Unsupported(
                "read the values with GETLIST before the START, or set them as inputs",
            ),
        ),
        (
            "HELP HELPA HELPB HELPC CALL BCALL EXTERNAL",
            Card::Unsupported("declare a host function, and call it in an operand"),
        ),
        (
            "BRMULT BRESET BCLEAR BFILEDEF",
            Card::Unsupported("use the command of that name between two STARTs"),
        ),
        ("JOB", Card::Unsupported("put each model in a file of its own")),
        ("CHANGE ORG", Card::Unsupported("write each block once, in its final position")),
        ("PICTURE", Card::Unsupported("put the picture's lines after each PUTPIC")),
    ];
    known
        .chain(
            others
                .into_iter()
                .flat_map(|(words, card)| words.split(' ').map(move |word| (word, card))),
        )
        .collect()
});

pub(super) fn iter_verbs() -> impl Iterator<Item = &'static str> {
    CARDS.keys().copied()
}

impl Card {
    pub(super) fn from_word(word: &str) -> Option<Self> {
        CARDS.get(word).copied()
    }

    pub(super) fn has_operands(self) -> bool {
        let Self::Known(keyword) = self else { return true };
        !keyword.get_signature().operands.is_empty() || keyword == Keyword::Command(Command::Reset)
    }
}
