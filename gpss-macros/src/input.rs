//! Parses the macro's input: `#[gpss(..)] pub model Name { .. }`, `= "..";` or `from "..";`.

use gpss_codegen::{DEFAULT_TRANSACTIONS, Item, MAX_TRANSACTIONS};
use gpss_compiler::{Category, Code, Options};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::meta::ParseNestedMeta;
use syn::parse::ParseStream;
use syn::{Attribute, Ident, LitInt, LitStr, Token, Visibility};

use crate::interface;

mod keyword {
    syn::custom_keyword!(model);
    syn::custom_keyword!(from);
}

/// The three ways to supply a model's GPSS source.
pub(crate) enum ModelSource {
    /// The tokens, and the span of the braces that enclose them.
    Tokens(TokenStream, Span),
    String(LitStr),
    File(LitStr),
}

pub(crate) struct Declaration {
    pub(crate) item: Item,
    pub(crate) options: Options,
    /// Errors in `#[gpss(..)]`. They do not prevent the model from being compiled.
    pub(crate) option_errors: Vec<syn::Error>,
    pub(crate) source: ModelSource,
    pub(crate) cfg_attributes: Vec<Attribute>,
}

pub(crate) fn parse_declarations(input: ParseStream<'_>) -> syn::Result<Vec<Declaration>> {
    let mut declarations = vec![parse_declaration(input)?];
    while !input.is_empty() {
        declarations.push(parse_declaration(input)?);
    }
    Ok(declarations)
}

fn parse_declaration(input: ParseStream<'_>) -> syn::Result<Declaration> {
    let (gpss_attributes, attributes): (Vec<_>, Vec<_>) = Attribute::parse_outer(input)?
        .into_iter()
        .partition(|attribute| attribute.path().is_ident("gpss"));
    let (cfg_attributes, attributes): (Vec<_>, Vec<_>) =
        attributes.into_iter().partition(|attribute| attribute.path().is_ident("cfg"));
    let visibility: Visibility = input.parse()?;
    input.parse::<keyword::model>().map_err(|error| syn::Error::new(error.span(), "expected `model Name { .. }`, `model Name = r#\"..\"#;` or `model Name from \"file.gps\";`"))?;
    let name: Ident = input.parse()?;
    let (mut members, source) = (interface::parse_inputs(input)?, parse_source(input)?);
    let (host, host_members) = interface::parse_host(input)?;
    members.extend(host_members);
    let mut options =
        Options { title: syn::ext::IdentExt::unraw(&name).to_string(), ..Options::default() };
    let mut capacity = None;
    let option_errors = gpss_attributes
        .iter()
        .filter_map(|attribute| {
            attribute
                .parse_nested_meta(|meta| parse_option(&meta, &mut options, &mut capacity))
                .err()
        })
        .collect();
    let default_doc = (!attributes.iter().any(|attribute| attribute.path().is_ident("doc")))
        .then(|| quote!(#[doc = "A GPSS model."]));
    Ok(Declaration {
        item: Item {
            attributes: quote!(#default_doc #(#attributes)*),
            visibility: visibility.into_token_stream(),
            name,
            host,
            members,
            constants: Vec::new(),
            capacity,
        },
        options,
        option_errors,
        source,
        cfg_attributes,
    })
}

fn parse_source(input: ParseStream<'_>) -> syn::Result<ModelSource> {
    let lookahead = input.lookahead1();
    if lookahead.peek(syn::token::Brace) {
        let content;
        let braces = syn::braced!(content in input);
        return Ok(ModelSource::Tokens(content.parse()?, braces.span.join()));
    }
    let source = if lookahead.peek(Token![=]) {
        input.parse::<Token![=]>()?;
        ModelSource::String(input.parse()?)
    } else if lookahead.peek(keyword::from) {
        input.parse::<keyword::from>()?;
        ModelSource::File(input.parse()?)
    } else {
        return Err(lookahead.error());
    };
    input.parse::<Option<Token![;]>>().map(|_| source)
}

const MAX_ENTITIES: u64 = 65_000;

/// Sets `capacity` if that option is an expression other than a literal.
fn parse_option(
    meta: &ParseNestedMeta<'_>,
    options: &mut Options,
    capacity: &mut Option<TokenStream>,
) -> syn::Result<()> {
    let is_literal = || {
        let value = meta.input.fork();
        value.parse::<Token![=]>().and_then(|_| value.parse::<syn::Lit>()).is_ok()
            && (value.is_empty() || value.peek(Token![,]))
    };
    let parse_count = |max: u64| {
        let literal: LitInt = meta.value()?.parse()?;
        literal.base10_parse().ok().filter(|count| (1..=max).contains(count)).ok_or_else(|| {
            syn::Error::new(literal.span(), format!("expected a number from 1 to {max}"))
        })
    };
    match meta.path.get_ident().map(Ident::to_string).as_deref() {
        Some("lenient") => options.lenient = true,
        Some("inline") => options.inline = true,
        Some("world_delimiters") => options.world_delimiters = true,
        Some("quantiles") => options.quantiles = true,
        Some("cancellable") if meta.input.peek(Token![=]) => {
            options.cancellable = Some(meta.value()?.parse::<syn::LitBool>()?.value)
        }
        Some("cancellable") => options.cancellable = Some(true),
        Some("capacity") if is_literal() => {
            options.capacity = Some(parse_count(MAX_TRANSACTIONS as u64)? as u32)
        }
        Some("capacity") => {
            *capacity = Some(interface::parse_expression(meta.value()?, |_| true)?);
            // The plan for this number has every store that any other needs.
            options.capacity = Some(DEFAULT_TRANSACTIONS as u32);
        }
        Some("entities") => options.entities = Some(parse_count(MAX_ENTITIES)? as u16),
        Some("instant_steps") => options.instant_steps = Some(parse_count(u64::MAX)?),
        Some("dialect") => options.dialect = Some(parse_string_value(meta)?),
        Some("encoding") => options.encoding = parse_string_value(meta)?,
        Some("allow") => meta.parse_nested_meta(|name| {
            parse_code(&name, true).map(|code| options.allow.push(code))
        })?,
        Some("deny") => meta.parse_nested_meta(|name| {
            parse_code(&name, false).map(|code| options.deny.push(code))
        })?,
        _ => {
            return Err(meta.error(
                "expected `dialect`, `lenient`, `inline`, `cancellable`, `quantiles`, `capacity`, \
                 `entities`, `instant_steps`, `encoding`, `world_delimiters`, `allow` or `deny`",
            ));
        }
    }
    Ok(())
}

fn parse_string_value<T: std::str::FromStr<Err = String>>(
    meta: &ParseNestedMeta<'_>,
) -> syn::Result<T> {
    let literal: LitStr = meta.value()?.parse()?;
    literal.value().parse().map_err(|message| syn::Error::new(literal.span(), message))
}

/// Parses a diagnostic code in `allow(..)` if `is_allow_list`, and otherwise in `deny(..)`.
fn parse_code(meta: &ParseNestedMeta<'_>, is_allow_list: bool) -> syn::Result<Code> {
    let code: Code =
        meta.path.require_ident()?.to_string().parse().map_err(|message| meta.error(message))?;
    if is_allow_list && code.get_category() == Category::Fatal {
        return Err(meta
            .error(format!("`{}` is a fatal error, so `allow` cannot suppress it", code.name())));
    }
    Ok(code)
}
