//! Completion of verbs, operators, names, SNAs and procedures.

use gpss_compiler::editor::{Field, Symbol, SymbolKind, TokenClass, list_sna_classes, list_usages};
use gpss_runtime::Kind;
use lsp_types::{CompletionItem, CompletionItemKind};

use crate::analysis::Document;
use crate::manual::{Entry, PROCEDURES, SNA_CLASSES, VERBS, to_documentation};
use crate::navigation::describe_symbol;

/// What a name in some position should denote.
#[derive(Clone, Copy)]
enum Expected {
    Block,
    Entity(Kind),
    Anything,
}

impl Expected {
    fn from_role(role: &str) -> Self {
        let is_block =
            ["exit", "destination", "block"].into_iter().any(|suffix| role.ends_with(suffix));
        match Kind::ALL
            .iter()
            .find(|kind| kind.get_noun().ends_with(role) || role.ends_with(kind.get_noun()))
        {
            _ if is_block => Self::Block,
            // Groups are of two kinds, and the others of these roles are numbers or user variables.
            Some(Kind::Group | Kind::NumericGroup | Kind::Stream | Kind::Variable) | None => {
                Self::Anything
            }
            Some(_) if role == "value" => Self::Anything,
            Some(&kind) => Self::Entity(kind),
        }
    }
}

fn build_item(label: &str, kind: CompletionItemKind, entry: Option<&Entry>) -> CompletionItem {
    CompletionItem {
        label: label.to_owned(),
        kind: Some(kind),
        documentation: to_documentation(entry),
        ..CompletionItem::default()
    }
}

/// Returns the model's names that are in scope at `position`, and are `expected` there.
fn list_names(document: &Document, position: usize, expected: Expected) -> Vec<CompletionItem> {
    let (analysis, outline, word) =
        (&document.analysis, document.analysis.get_outline(), document.find_word(position));
    let is_listed = |symbol: &&Symbol| {
        let is_expected = match expected {
            Expected::Block => matches!(
                symbol.kind,
                SymbolKind::Label | SymbolKind::Command("INSTANCE") | SymbolKind::Local
            ),
            Expected::Entity(kind) => {
                symbol.kind == SymbolKind::Local
                    || analysis.list_entity_kinds(symbol).contains(&kind)
            }
            Expected::Anything => true,
        };
        is_expected
            && symbol.occurrences != [word]
            && symbol.scope.is_none_or(|scope| (scope.start..=scope.end).contains(&position))
    };
    let build_name_item = |symbol: &Symbol| CompletionItem {
        detail: Some(describe_symbol(analysis, symbol)),
        ..build_item(
            outline.sources.get_text(symbol.definition),
            CompletionItemKind::Variable,
            None,
        )
    };
    outline.symbols.iter().filter(is_listed).map(build_name_item).collect()
}

pub(crate) fn list_completions(document: &Document, position: usize) -> Vec<CompletionItem> {
    let cursor = document.inspect_cursor(position);
    if document.find_token(position).is_some_and(|(class, span)| {
        matches!(class, TokenClass::Comment | TokenClass::Text) && span.start < position
    }) {
        return Vec::new();
    }
    let sna_classes = list_sna_classes();
    let expected = match (cursor.field, &cursor.usage) {
        (Field::Verb, _) => {
            let usages = list_usages(document.analysis.get_dialect()).into_iter();
            return usages
                .map(|usage| {
                    build_item(usage.verb, CompletionItemKind::Keyword, VERBS.get(usage.verb))
                })
                .collect();
        }
        (Field::Operator, Some(usage)) => {
            return usage
                .operators
                .iter()
                .map(|operator| build_item(operator, CompletionItemKind::Operator, None))
                .collect();
        }
        _ if let Some(class) = &cursor.sna_class => {
            let kind =
                sna_classes.iter().find(|(mnemonic, _)| mnemonic == class).map(|&(_, kind)| kind);
            return list_names(
                document,
                position,
                kind.map_or(Expected::Anything, |kind| {
                    kind.map_or(Expected::Block, Expected::Entity)
                }),
            );
        }
        (Field::Operand(index), Some(usage)) if cursor.call.is_none() => usage
            .operands
            .get(index)
            .map_or(Expected::Anything, |&(role, _)| Expected::from_role(role)),
        _ => Expected::Anything,
    };
    let mut items = list_names(document, position, expected);
    if let Expected::Anything = expected {
        let to_label = |class: &String| {
            if sna_classes
                .iter()
                .any(|(mnemonic, kind)| mnemonic == class && *kind != Some(Kind::Stream))
            {
                format!("{class}$")
            } else {
                class.clone()
            }
        };
        items.extend(SNA_CLASSES.iter().map(|(class, entry)| {
            build_item(&to_label(class), CompletionItemKind::Property, Some(entry))
        }));
        items.extend(PROCEDURES.values().map(|entry| {
            build_item(
                entry.syntax.split('(').next().unwrap_or_default(),
                CompletionItemKind::Function,
                Some(entry),
            )
        }));
    }
    items
}
