//! Parses source text into statements.

mod classic;
mod delimiters;
mod dynamic;
#[cfg(feature = "editor")]
pub mod editor;
mod expansion;
mod expression;
mod fingerprint;
mod include;
mod keyword;
mod lexer;
mod operator;
mod overrides;
mod parser;
mod points;
mod procedure;
mod signature;
mod sna;
mod statement;
mod submodels;
mod tree;

pub(crate) use classic::{ClassicContext, DialectEvidence, is_classic_sna};
pub(crate) use dynamic::{DynamicText, parse_dynamic_text};
use expansion::parse_file;
pub(crate) use fingerprint::hash_statements;
pub(crate) use keyword::{BlockKeyword, Command, Keyword};
pub(crate) use operator::{list_gate_operators, list_search_operators, parse_condition};
pub(crate) use overrides::{Override, OverrideSource};
pub(crate) use sna::{Class, is_sna};
pub use statement::is_verb;
pub(crate) use tree::{
    Expression, Form, Plus, Procedure, Statement, Syntax, Word, build_arity_error, get_last_segment,
};

use crate::diagnostic::Diagnostics;
use crate::{Options, Sources};

/// Parses the model, adding the files that it includes to `sources`.
pub(crate) fn parse(
    sources: &mut Sources,
    options: &Options,
    diagnostics: &mut Diagnostics<'_>,
) -> Syntax {
    let mut syntax = Syntax::default();
    parse_file(0, &mut syntax, sources, options, diagnostics);
    submodels::expand_instances(&mut syntax, sources, options, diagnostics);
    syntax.statements = syntax.statements.into_iter().flat_map(desugar_array).collect();
    if options.get_policy().has_card_syntax {
        classic::desugar_data_lists(&mut syntax, sources, options, diagnostics);
        syntax.statements = classic::desugar_redefinitions(syntax.statements, sources, diagnostics);
    }
    let mut syntax = overrides::apply_overrides(syntax, sources, options, diagnostics);
    if options.get_policy().has_card_syntax {
        syntax.statements = classic::desugar_control_flow(syntax.statements, sources, diagnostics);
    }
    syntax
}

/// Puts an EQU before an ARRAY, so that its size is the value of its name and can be overridden.
fn desugar_array(statement: Statement) -> impl Iterator<Item = Statement> {
    let is_array = statement.is_command(Command::Array)
        && statement.label.is_some()
        && matches!(statement.operands[..], [Some(_)]);
    let keyword = Some(Keyword::Command(Command::Equ));
    is_array.then(|| Statement { keyword, ..statement.clone() }).into_iter().chain([statement])
}
