//! Reads a model's source, and maps its diagnostics to Rust spans.

use std::fmt::Write;
use std::path::PathBuf;

use gpss_compiler::{Diagnostic, File, FileOrigin, Options, Sources};
use proc_macro2::{Group, Span, TokenStream};
use quote::{ToTokens, quote_spanned};

use crate::input::ModelSource;
use crate::tokens::{self, TokenMap};

/// What a position in the model's source maps to in the macro's input.
pub(crate) enum Origin {
    Tokens(TokenMap),
    /// A string literal or a file name. rustc cannot point inside either.
    Literal(Span),
    /// Tokens without positions.
    NoPositions,
}

/// A message, with the spans of the first and last token that it refers to.
pub(crate) struct SpannedMessage {
    pub(crate) message: String,
    pub(crate) first_span: Span,
    last_span: Span,
}

impl SpannedMessage {
    pub(crate) fn into_error(self) -> TokenStream {
        let boundary_tokens =
            [self.first_span, self.last_span].map(|span| quote_spanned!(span=> _));
        syn::Error::new_spanned(TokenStream::from_iter(boundary_tokens), self.message)
            .into_compile_error()
    }
}

impl Origin {
    /// Returns the text of `source`, and the origin that maps positions in it.
    pub(crate) fn read_source(source: ModelSource, options: &Options) -> syn::Result<(File, Self)> {
        // The only base directory that is the same for rustc, rust-analyzer and doctests.
        let base_directory =
            std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).unwrap_or_default();
        let create_embedded_file = |text: &str, start: Span| {
            let mut file = File::from_text(start.file(), text, &base_directory);
            file.first_line = start.start().line.max(1);
            file
        };
        match source {
            ModelSource::String(literal) => {
                // Padding replaces the Rust before the string on its first line, so that columns match.
                let padding_width = literal.span().start().column
                    + literal.to_token_stream().to_string().find('"').map_or(0, |quote| quote + 1);
                Ok((
                    create_embedded_file(
                        &format!("{:padding_width$}{}", "", literal.value()),
                        literal.span(),
                    ),
                    Self::Literal(literal.span()),
                ))
            }
            ModelSource::Tokens(tokens, braces) => {
                let (mut file, origin) = match tokens::reconstruct_text(tokens, braces)? {
                    (text, Some(mut map)) => {
                        let mut file = create_embedded_file(&text, map.get_first_span());
                        file.line_numbers = std::mem::take(&mut map.line_numbers);
                        file.rust_values =
                            map.rust_values.iter().map(|(range, _)| range.clone()).collect();
                        (file, Self::Tokens(map))
                    }
                    (text, None) => {
                        (create_embedded_file(&text, Span::call_site()), Self::NoPositions)
                    }
                };
                file.is_from_tokens = true;
                Ok((file, origin))
            }
            ModelSource::File(literal) => {
                let (name, path) = (literal.value(), base_directory.join(literal.value()));
                let file = std::path::absolute(path).and_then(|path| File::read(&name, &path, options.encoding)).map_err(|error| {
                    syn::Error::new(literal.span(), format!("cannot read `{name}`: {error} [unreadable_file]\nhelp: the path is relative to the directory that contains Cargo.toml"))
                })?;
                Ok((file, Self::Literal(literal.span())))
            }
        }
    }

    /// Returns the Rust expression that begins at each of `positions`.
    pub(crate) fn list_rust_values(&self, positions: &[usize]) -> Vec<Group> {
        let Self::Tokens(TokenMap { rust_values, .. }) = self else { return Vec::new() };
        let find_index =
            |position| rust_values.binary_search_by_key(position, |(range, _)| range.start).ok();
        positions.iter().filter_map(find_index).map(|index| rust_values[index].1.clone()).collect()
    }

    /// Returns the message and spans of `diagnostic`. `interface_spans` has the span of the name on
    /// each line of the model's interface.
    pub(crate) fn locate_diagnostic(
        &self,
        diagnostic: &Diagnostic,
        sources: &Sources,
        interface_spans: &[Span],
    ) -> SpannedMessage {
        let with_snippet = |span| SpannedMessage {
            message: diagnostic.render(sources, false, false),
            first_span: span,
            last_span: span,
        };
        let without_snippet = |(first_span, last_span)| SpannedMessage {
            message: format_message(diagnostic, sources),
            first_span,
            last_span,
        };
        let file_origin = sources.get_files()[sources.find_file_index(diagnostic.span)].origin;
        // The interface is the only text that the macro passes in `Options`.
        if file_origin == FileOrigin::Options {
            let name = interface_spans[sources.get_line(diagnostic.span).number as usize - 1];
            return without_snippet((name, name));
        }
        match self {
            Self::Tokens(map) if file_origin == FileOrigin::Model => {
                without_snippet(map.get_boundary_spans(diagnostic.span))
            }
            Self::Tokens(map) => with_snippet(map.get_first_span()),
            Self::Literal(span) => with_snippet(*span),
            Self::NoPositions => with_snippet(Span::call_site()),
        }
    }
}

/// Formats `diagnostic` without a source snippet, for a span at which rustc prints one.
fn format_message(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let mut message = format!("{} [{}]", diagnostic.message, diagnostic.code.name());
    for (span, note) in &diagnostic.notes {
        _ = write!(
            message,
            "\nnote: {note}: line {}, `{}`",
            sources.get_line(*span).number,
            sources.get_text(*span).split_whitespace().collect::<Vec<_>>().join(" ")
        );
    }
    message.extend(diagnostic.help.iter().map(|help| format!("\nhelp: {help}")));
    message
}
