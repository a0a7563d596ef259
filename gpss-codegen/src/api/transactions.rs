//! The methods that return live transactions, and the struct of their parameters.

use std::collections::BTreeMap;

use gpss_compiler::Plan;
use gpss_compiler::model::{Identity, Model, RefId};
use gpss_compiler::plan::Address;
use gpss_runtime::{Kind, ModelMetadata, Name, StoreId};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};

use super::interface::strip_raw_prefix;
use super::results::assign_field_names;
use super::{Item, Signature};

const SCALAR_TYPES: &str = "bool u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64";

/// Returns a reference to each parameter that has a name or a constant number, by its label.
fn find_parameters(model: &Model) -> BTreeMap<String, RefId> {
    let references =
        (0..model.references.len()).map(RefId).filter(|&id| model[id].kind == Kind::Parameter);
    let labelled = references.filter_map(|id| match (model[id].name, model.get_identity(id)) {
        (Some(name), _) => Some((model[name].text.clone(), id)),
        (None, Some(Identity::Number(number))) => {
            let label = model.format_entity_number(Kind::Parameter, number.into());
            Some((if label.starts_with('P') { label } else { format!("P{label}") }, id))
        }
        _ => None,
    });
    // The first reference wins, since a later one may be in code that never runs.
    labelled.rev().collect()
}

fn may_hold_text(plan: &Plan, parameter: RefId) -> bool {
    let text_count = plan.get_capacities()[StoreId::ParameterTexts];
    match plan.get_address(parameter) {
        Address::Known(slot) | Address::Fixed(_, slot) => slot.index() < text_count,
        Address::Lookup => text_count > 0,
    }
}

/// Returns the type of the parameter `label`, if every entry that has it declares the same primitive one.
fn find_declared_type<'a>(item: &'a Item, label: &str) -> Option<&'a TokenStream> {
    let parameters = item.members.iter().flat_map(|member| match &member.signature {
        Signature::Entry { parameters } => parameters.as_slice(),
        _ => &[],
    });
    let mut types = parameters
        .filter(|parameter| strip_raw_prefix(&parameter.name).to_uppercase() == label)
        .map(|parameter| &parameter.rust_type);
    let declared = types.next()?;
    let name = declared.to_string();
    (SCALAR_TYPES.split(' ').any(|scalar| scalar == name)
        && types.all(|other| other.to_string() == name))
    .then_some(declared)
}

/// Emits the struct of a transaction's parameters, and the methods that return transactions.
pub(super) fn emit_transaction_api(
    model: &Model,
    plan: Option<&Plan>,
    unparsed_names: &[String],
    item: &Item,
) -> (TokenStream, TokenStream) {
    let Item { visibility, name: model_name, .. } = item;
    let (name, parameters) = (
        format_ident!("{model_name}TransactionParameters", span = Span::call_site()),
        find_parameters(model),
    );
    let known = parameters.iter().map(|(label, &id)| (label.as_str(), Some(id)));
    let members =
        assign_field_names(known.chain(unparsed_names.iter().map(|word| (word.as_str(), None))));
    let slots = members.iter().map(|&(_, _, id)| {
        match id.map_or((None, None), |id| (model[id].name, model.get_identity(id))) {
            (None, Some(Identity::Number(number))) => quote!(::core::option::Option::None, #number),
            (name, _) => {
                let Name(name) = name.unwrap_or_default();
                quote!(::core::option::Option::Some(::gpss::__private::Name(#name)), 0)
            }
        }
    });
    let (definitions, values): (Vec<_>, Vec<_>) = (members.iter().enumerate())
        .map(|(index, (label, field, id))| {
            let (doc, value) = (format!("`{label}`"), quote!(read(slots[#index])));
            let (rust_type, value) = match (plan.zip(*id), find_declared_type(item, label)) {
                (Some((plan, id)), _) if may_hold_text(plan, id) => (quote!(::gpss::Value), value),
                (_, declared) => {
                    let scalar = declared.cloned().unwrap_or_else(|| quote!(f64));
                    let value = quote!(#value.number().ok().and_then(<#scalar as ::gpss::Scalar>::from_number));
                    (quote!(::core::option::Option<#scalar>), value)
                }
            };
            (quote!(#[doc = #doc] pub #field: #rust_type), quote!(#field: #value))
        })
        .unzip();
    let (doc, count) = (
        format!(
            "The parameters of a transaction of `{model_name}`. One that has no value is `None`."
        ),
        members.len(),
    );
    let definition = quote! {
        #[doc = #doc]
        #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug, ::core::cmp::PartialEq)]
        #[non_exhaustive]
        #[allow(dead_code, clippy::derive_partial_eq_without_eq)]
        #visibility struct #name { #(#definitions,)* }

        #[allow(dead_code, unused_variables)]
        impl #name {
            fn create_reader(report: ::gpss::Report<'_>) -> impl ::core::ops::Fn(::gpss::__private::ParameterReader<'_>) -> Self + use<> {
                let slots: [::core::option::Option<::gpss::__private::Slot>; #count] = [#(report.find_parameter(#slots)),*];
                move |read| Self { #(#values,)* }
            }
        }
    };
    let methods = quote! {
        /// Iterates over the live transactions, including those that have not arrived, in no
        /// particular order.
        pub fn iter_transactions(&self) -> impl ::core::iter::Iterator<Item = ::gpss::results::Transaction<#name>> {
            self.engine.sim.iter_transactions(#name::create_reader(::gpss::Model::report(self)))
        }

        /// Returns the live transaction `number`, or `None` if it has ended or does not exist yet.
        #[must_use]
        pub fn find_transaction(&self, number: u64) -> ::core::option::Option<::gpss::results::Transaction<#name>> {
            self.engine.sim.get_transaction_view(number, #name::create_reader(::gpss::Model::report(self)))
        }
    };
    (definition, methods)
}
