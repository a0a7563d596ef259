//! Parses a model's inputs, `(name: Type = default, ..)`, and its `host Type { .. }` section.

use gpss_codegen::{ArrayType, Member, Signature, TypedParameter};
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::ParseStream;
use syn::{Attribute, Ident, Token, Type, token};

mod keyword {
    syn::custom_keyword!(host);
    syn::custom_keyword!(entry);
    syn::custom_keyword!(savevalue);
    syn::custom_keyword!(switch);
}

fn parse_attributes(input: ParseStream<'_>) -> syn::Result<TokenStream> {
    Attribute::parse_outer(input).map(|attributes| quote!(#(#attributes)*))
}

fn parse_typed_name(input: ParseStream<'_>) -> syn::Result<TypedParameter> {
    let name = input.parse()?;
    input.parse::<Token![:]>()?;
    Ok(TypedParameter { name, rust_type: input.parse::<Type>()?.into_token_stream() })
}

/// Parses a parenthesized, comma-separated list with `parse_item`. An absent list is empty.
fn parse_list<T>(
    input: ParseStream<'_>,
    parse_item: fn(ParseStream<'_>) -> syn::Result<T>,
) -> syn::Result<Vec<T>> {
    if !input.peek(token::Paren) {
        return Ok(Vec::new());
    }
    let content;
    syn::parenthesized!(content in input);
    Ok(content.parse_terminated(parse_item, Token![,])?.into_iter().collect())
}

/// Takes the tokens of an expression, which rustc parses. It ends at a comma for which `is_end` is
/// true, given the input after it. Another comma may separate generic arguments.
pub(crate) fn parse_expression(
    input: ParseStream<'_>,
    is_end: fn(ParseStream<'_>) -> bool,
) -> syn::Result<TokenStream> {
    let mut tokens = TokenStream::new();
    let is_at_end = || {
        let rest = input.fork();
        rest.is_empty() || rest.parse::<Token![,]>().is_ok() && (rest.is_empty() || is_end(&rest))
    };
    while !is_at_end() {
        tokens.extend([input.parse::<TokenTree>()?]);
    }
    if tokens.is_empty() { Err(input.error("expected an expression")) } else { Ok(tokens) }
}

pub(crate) fn parse_inputs(input: ParseStream<'_>) -> syn::Result<Vec<Member>> {
    parse_list(input, parse_input)
}

fn parse_input(input: ParseStream<'_>) -> syn::Result<Member> {
    let (options, attributes): (Vec<_>, Vec<_>) = Attribute::parse_outer(input)?
        .into_iter()
        .partition(|attribute| attribute.path().is_ident("gpss"));
    let mut max_len = None;
    for attribute in options {
        attribute.parse_nested_meta(|meta| match meta.path.is_ident("max_len") {
            true => parse_expression(meta.value()?, |_| true).map(|len| max_len = Some(len)),
            false => Err(meta.error("expected `max_len`")),
        })?;
    }
    let (name, _, parsed_type): (Ident, Token![:], Type) =
        (input.parse()?, input.parse()?, input.parse()?);
    let (array, rust_type) =
        (find_array_type(&parsed_type, max_len)?, parsed_type.into_token_stream());
    input.parse::<Token![=]>().map_err(|_| {
        syn::Error::new(
            name.span(),
            format!("an input needs a default, as in `{name}: {rust_type} = ..`"),
        )
    })?;
    let is_next_input = |rest: ParseStream<'_>| {
        rest.peek(Token![#]) || rest.peek2(Token![:]) && !rest.peek2(Token![::])
    };
    let default = parse_expression(input, is_next_input)?;
    Ok(Member {
        attributes: quote!(#(#attributes)*),
        name,
        signature: Signature::Input { rust_type, default, array },
    })
}

/// Returns the elements of an input of `rust_type`, if that is an array or a reference to a slice.
fn find_array_type(
    rust_type: &Type,
    max_len: Option<TokenStream>,
) -> syn::Result<Option<ArrayType>> {
    let (element, max_len, is_slice) = match (rust_type, max_len) {
        (Type::Group(group), max_len) => return find_array_type(&group.elem, max_len),
        (Type::Array(array), None) => (&array.elem, array.len.to_token_stream(), false),
        (Type::Reference(reference), max_len) if let Type::Slice(slice) = &*reference.elem => {
            let message = "a slice needs a maximum length: put `#[gpss(max_len = ..)]` before the input's name";
            (&slice.elem, max_len.ok_or_else(|| syn::Error::new_spanned(rust_type, message))?, true)
        }
        (_, Some(max_len)) => {
            return Err(syn::Error::new_spanned(
                max_len,
                "`max_len` is for a slice, such as `&[f64]`",
            ));
        }
        (_, None) => return Ok(None),
    };
    Ok(Some(ArrayType { element: element.to_token_stream(), max_len, is_slice }))
}

/// Parses the optional `host` section. Returns the host's type, if it is named, and the members.
pub(crate) fn parse_host(
    input: ParseStream<'_>,
) -> syn::Result<(Option<TokenStream>, Vec<Member>)> {
    if input.parse::<Option<keyword::host>>()?.is_none() {
        return Ok(Default::default());
    }
    let rust_type = (!input.peek(token::Brace)).then(|| input.parse::<Type>()).transpose()?;
    let content;
    syn::braced!(content in input);
    let mut members = Vec::new();
    while !content.is_empty() {
        members.push(parse_member(&content, rust_type.is_some())?);
    }
    Ok((rust_type.map(ToTokens::into_token_stream), members))
}

fn parse_member(input: ParseStream<'_>, has_host_type: bool) -> syn::Result<Member> {
    let (attributes, lookahead) = (parse_attributes(input)?, input.lookahead1());
    // Skips the keyword that `lookahead` matched.
    let parse_name =
        || <Ident as syn::ext::IdentExt>::parse_any(input).and_then(|_| input.parse::<Ident>());
    let (name, signature) = if lookahead.peek(keyword::entry) {
        (parse_name()?, Signature::Entry { parameters: parse_list(input, parse_typed_name)? })
    } else if lookahead.peek(keyword::savevalue) {
        (parse_name()?, Signature::Savevalue)
    } else if lookahead.peek(keyword::switch) {
        (parse_name()?, Signature::Switch)
    } else if lookahead.peek(Token![fn]) {
        (parse_name()?, parse_function_signature(input, has_host_type)?)
    } else {
        return Err(lookahead.error());
    };
    if input.peek(token::Brace) {
        return Err(
            input.error("only the signature goes here: write the function as ordinary Rust")
        );
    }
    input.parse::<Token![;]>()?;
    Ok(Member { attributes, name, signature })
}

fn parse_function_signature(input: ParseStream<'_>, has_host_type: bool) -> syn::Result<Signature> {
    let content;
    syn::parenthesized!(content in input);
    let mut is_mutable = None;
    if content.parse::<Option<Token![&]>>()?.is_some() {
        is_mutable = Some(content.parse::<Option<Token![mut]>>()?.is_some());
        let receiver = content.parse::<Token![self]>()?;
        if !has_host_type {
            return Err(syn::Error::new(
                receiver.span,
                "`self` needs a type: write `host YourType { .. }`",
            ));
        }
        content.parse::<Option<Token![,]>>()?;
    }
    let parameters = content.parse_terminated(parse_typed_name, Token![,])?.into_iter().collect();
    let result = match input.parse::<Option<Token![->]>>()? {
        Some(_) => input.parse::<Type>()?.into_token_stream(),
        None => quote!(()),
    };
    Ok(Signature::Function { is_mutable, parameters, result })
}
