//! The typed interface between a model and its host. This code is outside the hidden module, so
//! that the user's types and functions are in scope.

use std::collections::HashSet;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::Item;
use super::inputs::{emit_array_source, emit_number};
use gpss_compiler::{HostFunction, HostValue, Interface, Role};

/// A name and its Rust type.
#[derive(Clone, Debug)]
pub struct TypedParameter {
    /// The parameter's name.
    pub name: Ident,
    /// The parameter's declared type.
    pub rust_type: TokenStream,
}

/// The type of an input that is an array or a slice.
#[derive(Clone, Debug)]
pub struct ArrayType {
    /// The type of an element.
    pub element: TokenStream,
    /// The length of an array, or the maximum length of a slice.
    pub max_len: TokenStream,
    /// True for a slice.
    pub is_slice: bool,
}

/// The kind of a [`Member`], with its types.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the variants and fields are the macro's own words")]
pub enum Signature {
    Input {
        rust_type: TokenStream,
        default: TokenStream,
        array: Option<ArrayType>,
    },
    Savevalue,
    Switch,
    Entry {
        parameters: Vec<TypedParameter>,
    },
    /// `is_mutable` is `None` if it takes no `self`.
    Function {
        is_mutable: Option<bool>,
        parameters: Vec<TypedParameter>,
        result: TokenStream,
    },
}

/// An input, or a declaration for the host.
#[derive(Clone, Debug)]
pub struct Member {
    /// The member's attributes, including its documentation.
    pub attributes: TokenStream,
    /// The member's name.
    pub name: Ident,
    /// The member's kind and types.
    pub signature: Signature,
}

pub(super) fn strip_raw_prefix(name: &Ident) -> String {
    name.to_string().trim_start_matches("r#").to_owned()
}

impl Member {
    /// Returns the name and role of each value that the host supplies for this member.
    fn list_values(&self) -> Vec<(&Ident, Role)> {
        match &self.signature {
            Signature::Input { array: None, .. } => vec![(&self.name, Role::Input)],
            Signature::Input { array: Some(_), .. } => vec![(&self.name, Role::Array)],
            Signature::Savevalue => vec![(&self.name, Role::Savevalue)],
            Signature::Switch => vec![(&self.name, Role::Switch)],
            Signature::Entry { parameters } => {
                let parameters =
                    parameters.iter().map(|parameter| (&parameter.name, Role::Parameter));
                [(&self.name, Role::Entry)].into_iter().chain(parameters).collect()
            }
            Signature::Function { .. } => Vec::new(),
        }
    }
}

impl Item {
    fn iter_functions(
        &self,
    ) -> impl Iterator<Item = (&Ident, Option<bool>, &[TypedParameter], &TokenStream)> {
        self.members.iter().filter_map(|member| match &member.signature {
            Signature::Function { is_mutable, parameters, result } => {
                Some((&member.name, *is_mutable, parameters.as_slice(), result))
            }
            _ => None,
        })
    }

    /// Returns the compiler's description of the members, and the span of each of its entries.
    pub fn to_interface(&self) -> (Interface, Vec<Span>) {
        let values = || self.members.iter().flat_map(Member::list_values);
        let functions =
            self.iter_functions().map(|(name, is_mutable, parameters, _)| HostFunction {
                name: strip_raw_prefix(name),
                arity: parameters.len(),
                changes_host: is_mutable == Some(true),
            });
        let interface = Interface {
            source: "the declaration".to_owned(),
            values: values()
                .map(|(name, role)| HostValue { name: strip_raw_prefix(name), role })
                .collect(),
            functions: functions.collect(),
        };
        let names =
            values().map(|(name, ..)| name).chain(self.iter_functions().map(|(name, ..)| name));
        (interface, names.map(Ident::span).collect())
    }
}

/// Returns the name of the trait method that calls the host function with index `function`.
pub(crate) fn get_host_method_name(function: usize) -> Ident {
    format_ident!("__gpss_call_{function}")
}

/// Emits the hidden module's `Host` trait.
pub(crate) fn emit_host_trait(item: &Item) -> TokenStream {
    let methods = item.iter_functions().enumerate().map(|(index, (_, _, parameters, _))| {
        let (method, arity) = (get_host_method_name(index), parameters.len());
        quote!(fn #method(&mut self, arguments: [f64; #arity]) -> ::core::result::Result<f64, Fault>;)
    });
    match item.iter_functions().next() {
        Some(_) => quote!(pub trait Host: ::gpss::Host { #(#methods)* }),
        None => quote!(
            pub use ::gpss::Host;
        ),
    }
}

/// Emits the calls of the host's functions, which must be in the user's scope.
pub(super) fn emit_host_bindings(item: &Item) -> Option<TokenStream> {
    let (module, [_, h]) = (item.get_module_name(), item.get_type_parameters());
    let calls = item.iter_functions().enumerate().map(|(index, (name, is_mutable, parameters, result))| {
        let (method, arity, text) = (get_host_method_name(index), parameters.len(), strip_raw_prefix(name));
        let arguments = parameters.iter().enumerate().map(|(position, TypedParameter { name, rust_type })| {
            let range_message = format!("the argument `{}` of `{text}` must fit in `{rust_type}`", strip_raw_prefix(name));
            let argument = format_ident!("__argument_{position}", span = locate_at(rust_type));
            (quote!(let #argument = ::gpss::__private::convert_host_argument::<#rust_type>(__arguments[#position], #range_message)?;), argument)
        });
        let (bindings, arguments): (Vec<_>, Vec<_>) = arguments.unzip();
        // A type error in the signature is then reported at the parameter's type, or else at the name.
        let span = Span::call_site().located_at(name.span());
        let (owner, receiver) = match is_mutable {
            None => (quote!(), quote!()),
            Some(false) => (quote_spanned!(span=> Self::), quote_spanned!(span=> &*self,)),
            Some(true) => (quote_spanned!(span=> Self::), quote_spanned!(span=> self,)),
        };
        let call = quote_spanned!(span=> let __result: #result = #owner #name(#receiver #(#arguments),*););
        quote! {
            #[inline]
            fn #method(&mut self, __arguments: [f64; #arity]) -> ::core::result::Result<f64, ::gpss::__private::Fault> {
                #(#bindings)*
                #call
                <#result as ::gpss::__private::HostReturn>::into_number(__result, #text)
            }
        }
    });
    item.iter_functions().next().map(|_| match &item.host {
        Some(host) => quote!(impl #module::Host for #host { #(#calls)* }),
        None => quote!(impl<#h: ::gpss::Host> #module::Host for #h { #(#calls)* }),
    })
}

/// Returns a span at the first of `tokens`, for generated code whose errors are about them.
pub(super) fn locate_at(tokens: &TokenStream) -> Span {
    let first = tokens.clone().into_iter().next();
    first.map_or_else(Span::call_site, |first| Span::call_site().located_at(first.span()))
}

/// Emits the setters and entry methods. A name that is in `reserved_names` gets the suffix `_`.
pub(super) fn emit_member_methods<'a>(
    item: &Item,
    reserved_names: impl Iterator<Item = &'a str>,
) -> TokenStream {
    let mut reserved_names: HashSet<String> = reserved_names.map(str::to_owned).collect();
    let mut index = 0;
    let methods = item.members.iter().map(|member| {
        let first_index = index;
        index += member.list_values().len();
        let name = |pattern: &str| {
            let mut text = pattern.replace("{}", &strip_raw_prefix(&member.name));
            while !reserved_names.insert(text.clone()) {
                text.push('_');
            }
            if text == strip_raw_prefix(&member.name) {
                member.name.clone()
            } else {
                Ident::new(&text, member.name.span())
            }
        };
        emit_methods_for_member(member, first_index, name)
    });
    methods.collect()
}

fn emit_methods_for_member(
    member: &Member,
    first_index: usize,
    mut name: impl FnMut(&str) -> Ident,
) -> TokenStream {
    let (Member { attributes, signature, .. }, text) = (member, strip_raw_prefix(&member.name));
    let emit_docs = |summary: String, errors: &str| quote!(#[doc = #summary] #[doc = ""] #attributes #[doc = ""] #[doc = #errors]);
    let errors_section = "# Errors\n\nFails if a value is rejected or the model has already failed. The model is then unchanged.";
    let emit_values = |rust_type: &TokenStream, array: Option<&ArrayType>| match array {
        Some(array) => {
            let source = emit_array_source(&quote!(value), array);
            quote!(::gpss::__private::HostValues::Array(#source))
        }
        None => {
            let number = emit_number(&quote!(value), rust_type);
            quote!(::gpss::__private::HostValues::Numbers(&[#number]))
        }
    };
    let setter = |setter: Ident, noun: &str, rust_type: &TokenStream, array| {
        let values = emit_values(rust_type, array);
        let doc = emit_docs(
            format!("Sets the {noun} `{text}` to `value` at the current simulated time."),
            errors_section,
        );
        quote! {
            #doc
            pub fn #setter(&mut self, value: #rust_type) -> ::core::result::Result<(), ::gpss::Error> {
                ::gpss::__private::DynEngine::apply_host_action(&mut self.engine, #first_index, #values).map(|_| ())
            }
        }
    };
    match signature {
        Signature::Input { rust_type, array, .. } => {
            let (builder, setter) =
                (name("{}"), setter(name("set_{}"), "input", rust_type, array.as_ref()));
            let values = emit_values(rust_type, array.as_ref());
            let doc = emit_docs(
                format!("Restarts the model at time 0, with the input `{text}` set to `value`."),
                "If `value` is invalid, the next run fails.",
            );
            quote! {
                #doc
                #[must_use]
                pub fn #builder(mut self, value: #rust_type) -> Self {
                    ::gpss::__private::DynEngine::restart_with(&mut self.engine, #first_index, #values);
                    self
                }

                #setter
            }
        }
        Signature::Savevalue => setter(name("set_{}"), "savevalue", &quote!(f64), None),
        Signature::Switch => setter(name("set_{}"), "logic switch", &quote!(bool), None),
        Signature::Entry { parameters } => {
            let (now, later) = (name("{}"), name("{}_at"));
            let (names, types): (Vec<_>, Vec<_>) =
                parameters.iter().map(|parameter| (&parameter.name, &parameter.rust_type)).unzip();
            let time = Ident::new("time", Span::mixed_site());
            let numbers = parameters
                .iter()
                .map(|TypedParameter { name, rust_type }| emit_number(&quote!(#name), rust_type));
            let doc = |when| {
                emit_docs(
                    format!(
                        "Creates a transaction that enters the block `{text}` {when}, and returns its number."
                    ),
                    errors_section,
                )
            };
            let (doc_now, doc_later) = (doc("when the run resumes"), doc("at `time`"));
            quote! {
                #doc_now
                pub fn #now(&mut self #(, #names: #types)*) -> ::core::result::Result<u64, ::gpss::Error> {
                    self.#later(self.clock() #(, #names)*)
                }

                #doc_later
                pub fn #later(&mut self, #time: f64 #(, #names: #types)*) -> ::core::result::Result<u64, ::gpss::Error> {
                    ::gpss::__private::DynEngine::apply_host_action(
                        &mut self.engine,
                        #first_index,
                        ::gpss::__private::HostValues::Numbers(&[#time #(, #numbers)*])
                    )
                }
            }
        }
        Signature::Function { .. } => quote!(),
    }
}
