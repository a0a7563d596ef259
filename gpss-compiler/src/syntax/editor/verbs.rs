//! The verbs and SNA classes of a dialect.

use super::highlight::PLUS_KEYWORDS;
use crate::Dialect;
use crate::syntax::lexer::{Kind, Lexer};
use crate::syntax::operator::{
    RELATIONS, list_filter_operators, list_gate_operators, list_search_operators,
};
use crate::syntax::signature::{Availability, OperatorKind};
use crate::syntax::{Class, Keyword, is_sna};

/// The syntax of one verb.
#[derive(Clone, Debug)]
pub struct Usage {
    /// The verb.
    pub verb: &'static str,
    /// True if the statement defines the name in its label.
    pub requires_label: bool,
    /// The operators that can stand between the verb and the operands.
    pub operators: Vec<&'static str>,
    /// True if one of the operators must.
    pub requires_operator: bool,
    /// The role of each operand, and true if it is optional.
    pub operands: Vec<(&'static str, bool)>,
}

impl Usage {
    fn new(keyword: Keyword) -> Self {
        let (verb, signature) = (keyword.as_str(), keyword.get_signature());

        let operators = match signature.operator {
            None => Vec::new(),
            Some(OperatorKind::Relation) => RELATIONS.map(|(operator, _)| operator).into(),
            Some(OperatorKind::Condition) if verb == "GATE" => list_gate_operators(),
            Some(OperatorKind::Condition) => list_search_operators(),
            Some(OperatorKind::Logic) => vec!["S", "R", "I"],
            Some(OperatorKind::Filter) => list_filter_operators(),
        };
        Self {
            verb,
            requires_label: signature.requires_label,
            operators,
            requires_operator: !matches!(signature.operator, None | Some(OperatorKind::Filter)),
            operands: signature
                .operands
                .iter()
                .map(|operand| (operand.role, operand.is_optional))
                .collect(),
        }
    }
}

/// Returns the usage of each verb of `dialect`.
pub fn list_usages(dialect: Dialect) -> Vec<Usage> {
    let policy = dialect.get_policy();
    let is_available = |keyword: &Keyword| match keyword.get_signature() {
        signature if signature.availability == Availability::H => policy.has_h_extensions,
        signature if policy.has_card_syntax => signature.is_in_classic(),
        signature => signature.is_in_world(),
    };
    Keyword::iter_all().filter(is_available).map(Usage::new).collect()
}

/// Returns the mnemonic of each class of SNA that every dialect has, with the kind of entity that it
/// reads, which is `None` for a block.
pub fn list_sna_classes() -> Vec<(&'static str, Option<gpss_runtime::Kind>)> {
    let mut classes = Vec::from_iter(
        Class::get_mnemonics().iter().map(|(&mnemonic, class)| (mnemonic, class.get_kind())),
    );
    classes.sort();
    classes
}

/// Returns true if `text` can be a name anywhere in a model of `dialect`.
pub fn is_valid_name(text: &str, dialect: Dialect) -> bool {
    /// The words that have a meaning of their own in an operand.
    const OPERAND_KEYWORDS: &str =
        "ALL AND BACK BOTH DIV FIFO FN LIFO MAX MIN NOT OR P PICK SBR SIM TIMEOUT UNSPECIFIED";
    let policy = dialect.get_policy();
    let token = Lexer::new(text, 0, policy.has_card_syntax).next_token();
    let Kind::Word(word) = token.kind else { return false };
    (token.span.start, token.span.end) == (0, text.len())
        && !word.contains('.')
        && !OPERAND_KEYWORDS.split(' ').chain(PLUS_KEYWORDS).any(|keyword| keyword == word)
        && !list_usages(dialect).iter().any(|usage| usage.verb == word)
        && !is_sna(&word, policy)
}
