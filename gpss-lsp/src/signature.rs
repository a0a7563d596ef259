//! Signature help.

use gpss_compiler::editor::{Field, TokenClass, Usage};
use lsp_types::{
    self as lsp, ActiveParameter, ParameterInformation, ParameterInformationLabel, SignatureHelp,
};

use crate::analysis::Document;
use crate::manual::{Entry, PROCEDURES, VERBS, to_documentation};

/// A signature, as the text around its parameters.
pub(crate) struct Signature {
    prefix: String,
    parameters: Vec<String>,
    suffix: &'static str,
}

impl Signature {
    pub(crate) fn from_usage(usage: &Usage) -> Self {
        let operator = match (usage.operators.is_empty(), usage.requires_operator) {
            (true, _) => "",
            (_, true) => "operator ",
            (_, false) => "[operator] ",
        };
        let parameters = usage.operands.iter().map(|&(role, is_optional)| {
            if is_optional { format!("[{role}]") } else { role.to_owned() }
        });
        Self {
            prefix: format!(
                "{}{} {operator}",
                if usage.requires_label { "Name " } else { "" },
                usage.verb
            ),
            parameters: parameters.collect(),
            suffix: "",
        }
    }

    /// Parses a call such as `Uniform(s,min,max)`.
    fn from_call(call: &str) -> Option<Self> {
        let (name, rest) = call.split_once('(')?;
        let parameters =
            rest.split(')').next()?.split(',').map(|parameter| parameter.trim().to_owned());
        Some(Self {
            prefix: format!("{}(", name.trim()),
            parameters: parameters.collect(),
            suffix: ")",
        })
    }

    pub(crate) fn format_label(&self) -> String {
        format!("{}{}{}", self.prefix, self.parameters.join(","), self.suffix).trim_end().to_owned()
    }

    fn into_help(self, active_index: usize, entry: Option<&Entry>) -> SignatureHelp {
        let count_units = |text: &str| text.encode_utf16().count() as u32;
        let parameters =
            self.parameters.iter().scan(count_units(&self.prefix), |start, parameter| {
                let range = (*start, *start + count_units(parameter));
                *start = range.1 + 1;
                Some(ParameterInformation {
                    label: ParameterInformationLabel::Tuple(range),
                    documentation: None,
                })
            });
        let signature = lsp::SignatureInformation {
            label: self.format_label(),
            documentation: to_documentation(entry),
            parameters: Some(parameters.collect()),
            active_parameter: None,
        };
        SignatureHelp {
            signatures: vec![signature],
            active_signature: Some(0),
            active_parameter: Some(ActiveParameter::Int(active_index as u32)),
        }
    }
}

pub(crate) fn build_signature_help(document: &Document, position: usize) -> Option<SignatureHelp> {
    let (cursor, outline) = (document.inspect_cursor(position), document.analysis.get_outline());
    if document
        .find_token(position)
        .is_some_and(|(class, span)| class == TokenClass::Comment && span.start < position)
    {
        return None;
    }
    let call_help = cursor.call.and_then(|(name, index)| {
        use gpss_compiler::editor::SymbolKind::{Command, Procedure};
        match outline.symbols.iter().find(|symbol| {
            symbol.name == name && matches!(symbol.kind, Procedure | Command("SUBMODEL"))
        }) {
            Some(symbol) => {
                let line = outline.sources.get_line_text(symbol.definition);
                Some(
                    Signature::from_call(&format!(
                        "{}({}",
                        outline.sources.get_text(symbol.definition),
                        line.split_once('(')?.1
                    ))?
                    .into_help(index, None),
                )
            }
            None => Some(
                Signature::from_call(PROCEDURES.get(&name)?.syntax)?
                    .into_help(index, PROCEDURES.get(&name)),
            ),
        }
    });
    call_help.or_else(|| {
        let (usage, index) =
            (cursor.usage?, if let Field::Operand(index) = cursor.field { index } else { 0 });
        Some(Signature::from_usage(&usage).into_help(index, VERBS.get(usage.verb)))
    })
}
