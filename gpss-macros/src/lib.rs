//! The `gpss!` macro. Use it through the `gpss` crate, which documents it.

#![forbid(unsafe_code)]

mod input;
mod interface;
mod line_breaks;
mod origin;
mod template;
mod tokens;

use std::collections::BTreeSet;

use gpss_codegen::Item;
use gpss_compiler::model::Model;
use gpss_compiler::{Compilation, Diagnostic, File, Options, Severity, compile};
use input::Declaration;
use origin::Origin;
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

/// The maximum number of words, from lines with errors, that become fields of an outline.
const MAX_UNPARSED_WORDS: usize = 200;

/// Compiles GPSS models into Rust types.
#[proc_macro]
pub fn gpss(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    match syn::parse::Parser::parse(input::parse_declarations, input) {
        Ok(declarations) => declarations.into_iter().map(expand_declaration).collect(),
        Err(error) => error.into_compile_error(),
    }
    .into()
}

fn expand_declaration(declaration: Declaration) -> TokenStream {
    let Declaration { item, mut options, source, cfg_attributes, option_errors: mut errors } =
        declaration;
    let interface_spans;
    (options.interface, interface_spans) = item.to_interface();
    let model = match Origin::read_source(source, &options) {
        Ok((file, origin)) => {
            expand_compilation(item, compile(file, &options), &origin, &interface_spans)
        }
        Err(error) => {
            errors.push(error);
            emit_outline(&item, &Model::default(), &[])
        }
    };
    let errors = errors.into_iter().map(syn::Error::into_compile_error);
    let expansion = quote!(#(#errors)* #model);
    // An attribute applies to one item, so the items are wrapped in a single macro call.
    if cfg_attributes.is_empty() {
        expansion
    } else {
        quote!(#(#cfg_attributes)* ::gpss::__private::items! { #expansion })
    }
}

fn expand_compilation(
    mut item: Item,
    compilation: Compilation,
    origin: &Origin,
    interface_spans: &[Span],
) -> TokenStream {
    let Compilation { sources, diagnostics, plan } = compilation;
    item.constants = origin.list_rust_values(
        &plan.as_ref().map_or_else(|model| &**model, |plan| &plan.model).rust_values,
    );
    let item = &item;
    if matches!(origin, Origin::NoPositions) {
        return expand_without_positions(
            item,
            &plan.map_or_else(|model| *model, |plan| plan.model),
        );
    }
    let (errors, warnings): (Vec<_>, Vec<_>) =
        diagnostics.iter().partition(|diagnostic| diagnostic.severity == Severity::Error);
    let model = match plan {
        Ok(plan) => gpss_codegen::emit_model(&plan, item),
        Err(model) => {
            let words = errors.iter().flat_map(|error| {
                sources
                    .get_line_text(error.span)
                    .split(|character: char| !character.is_alphanumeric() && character != '_')
            });
            let words: BTreeSet<String> = words
                .filter(|word| !word.is_empty())
                .take(MAX_UNPARSED_WORDS)
                .map(str::to_uppercase)
                .collect();
            emit_outline(item, &model, &Vec::from_iter(words))
        }
    };
    let warnings = warnings.into_iter().map(|diagnostic| {
        emit_warning(diagnostic, origin.locate_diagnostic(diagnostic, &sources, interface_spans))
    });
    let errors = errors.into_iter().map(|diagnostic| {
        origin.locate_diagnostic(diagnostic, &sources, interface_spans).into_error()
    });
    // `include_bytes!` makes Cargo rebuild the crate when the file changes.
    let paths = sources.get_files().iter().filter_map(|file| file.path.as_ref()?.to_str());
    quote!(#(const _: &[u8] = ::core::include_bytes!(#paths);)* #(#errors)* #(#warnings)* #model)
}

/// Emits a use of a deprecated constant, which is the only way for a macro to warn on stable Rust.
fn emit_warning(diagnostic: &Diagnostic, spanned: origin::SpannedMessage) -> TokenStream {
    let (name, note) =
        (format_ident!("{}", diagnostic.code.name(), span = spanned.first_span), spanned.message);
    let usage = quote_spanned!(spanned.first_span=> #name);
    quote! {
        const _: () = {
            #[deprecated(note = #note)]
            #[allow(non_upper_case_globals)]
            const #name: () = ();
            #usage
        };
    }
}

/// Emits the methods and fields of a `model` that failed to compile, so that code which uses it gets
/// no follow-on errors. `unparsed_words` may name entities that are missing from `model`.
fn emit_outline(item: &Item, model: &Model, unparsed_words: &[String]) -> TokenStream {
    let empty_model =
        compile(File::from_text("", "", ""), &Options { inline: true, ..Options::default() });
    empty_model
        .plan
        .map(|plan| gpss_codegen::emit_outline(model, unparsed_words, &plan, item))
        .unwrap_or_default()
}

/// Emits the outline of `model` for rust-analyzer, whose tokens have no positions. Diagnostics are
/// omitted, since `cargo check` reports them.
fn expand_without_positions(item: &Item, model: &Model) -> TokenStream {
    let outline = emit_outline(item, model, &[]);
    quote! {
        #outline
        #[allow(unexpected_cfgs)]
        const _: () = {
            #[cfg(not(rust_analyzer))]
            ::core::compile_error!("these tokens have no source positions, so the model's line breaks are unknown; pass the model as a string literal");
        };
    }
}
