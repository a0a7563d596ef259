//! STARTMACRO and MACRO. Each expansion is a source file, so diagnostics show the expanded text.

use super::ClassicContext;
use crate::source::MAX_SOURCE_BYTES;
use crate::syntax::parser::Parsed;
use crate::syntax::{Form, Statement};
use crate::{Code, File, Sources};

/// The arguments are `#A` to `#J`.
const MAX_ARGUMENTS: usize = 10;
const MAX_DEPTH: usize = 20;
const MAX_CALLS: usize = 30_000;

#[derive(Clone, Debug)]
pub(super) struct Macro {
    body: String,
    first_line: usize,
}

fn list_text_operands(statement: &Statement) -> Vec<&str> {
    let operands = statement.operands.iter().flatten();
    operands
        .filter_map(
            |operand| if let Form::Text(text) = &operand.form { Some(text.as_str()) } else { None },
        )
        .collect()
}

impl ClassicContext {
    pub(in crate::syntax) fn define_macro(&mut self, statement: &Statement, sources: &Sources) {
        let first_line = sources.get_line(statement.span).number as usize + 1;
        let name = statement.label.as_ref().map(|label| label.text.clone());
        self.macros.insert(
            name.unwrap_or_default(),
            Macro { body: list_text_operands(statement).concat(), first_line },
        );
    }

    pub(in crate::syntax) fn expand_macro(
        &self,
        call: &Statement,
        depth: usize,
        sources: &Sources,
    ) -> Parsed<File> {
        let (name, arguments) =
            (call.label.as_ref().map_or("", |label| &label.text), list_text_operands(call));
        let Some(Macro { body, first_line }) = self.macros.get(name) else {
            let error = Code::UnknownProcedure.to_diagnostic(
                call.span,
                format!("macro `{name}` is not defined before this call"),
            );
            return Err(error
                .with_help("define it with `Name STARTMACRO`")
                .with_suggestion(name, self.macros.keys().map(String::as_str))
                .into());
        };
        if arguments.len() > MAX_ARGUMENTS {
            let error = Code::ArgumentCount
                .to_diagnostic(call.span, format!("a macro takes up to {MAX_ARGUMENTS} arguments"));
            return Err(error.with_help("they are `#A` to `#J`").into());
        }
        let mut pieces = body.split('#');
        let first = pieces.next().unwrap_or_default();
        let pieces = pieces.flat_map(|piece| {
            // In lower case, `#c` may be the start of a word in a picture, as in `#calls`.
            let index = match piece.as_bytes() {
                [letter @ b'A'..=b'Z', ..] => Some(usize::from(letter - b'A')),
                [_, b'a'..=b'z', ..] => None,
                [letter @ b'a'..=b'z', ..] => Some(usize::from(letter - b'a')),
                _ => None,
            };
            match index {
                Some(index @ ..MAX_ARGUMENTS) => {
                    [arguments.get(index).copied().unwrap_or_default(), &piece[1..]]
                }
                _ => ["#", piece],
            }
        });
        let bytes = sources.len() + first.len() + pieces.clone().map(str::len).sum::<usize>();
        if depth >= MAX_DEPTH || sources.get_files().len() > MAX_CALLS || bytes > MAX_SOURCE_BYTES {
            let message = format!(
                "macros may be nested {MAX_DEPTH} deep and called {MAX_CALLS} times, and expand to {} MiB",
                MAX_SOURCE_BYTES >> 20
            );
            return Err(Code::TooLarge
                .to_diagnostic(call.span, message)
                .with_help("a macro must not call itself")
                .into());
        }
        let caller = &sources.get_files()[sources.find_file_index(call.span)];
        let title = format!("{name} as called on line {}", sources.get_line(call.span).number);
        let mut file = File::from_text(
            title,
            &String::from_iter([first].into_iter().chain(pieces)),
            &caller.base_directory,
        );
        file.first_line = *first_line;
        Ok(file)
    }
}
