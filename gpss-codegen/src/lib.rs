//! Generates Rust from a [`Plan`].
//!
//! The output has two parts: `api` generates the model's public struct and methods, and `program`
//! generates the hidden module that implements the runtime's `Program` trait.
//!
//! Applications use the `gpss!` macro; this crate's interface may change in any release.

#![forbid(unsafe_code)]

mod api;
mod program;

pub use api::{ArrayType, Item, Member, Signature, TypedParameter};
use gpss_compiler::Plan;
use gpss_compiler::model::Model;
pub use gpss_runtime::{DEFAULT_TRANSACTIONS, MAX_TRANSACTIONS};
use proc_macro2::TokenStream;
use quote::quote;

/// Generates the struct that `item` declares and the hidden module that executes `plan`.
pub fn emit_model(plan: &Plan, item: &Item) -> TokenStream {
    emit_items(api::emit_api(&plan.model, Some(plan), &[], item), plan, item)
}

/// Generates the public API of `model` over the program of `plan`.
///
/// After a compile error, `model` is the partial model and `plan` a placeholder, so that uses of
/// the API cause no further errors. Each of the `unparsed_names` may name an entity of any kind, so
/// every result struct gets a field for it.
pub fn emit_outline(
    model: &Model,
    unparsed_names: &[String],
    plan: &Plan,
    item: &Item,
) -> TokenStream {
    let item = &Item { capacity: None, ..item.clone() };
    emit_items(api::emit_api(model, None, unparsed_names, item), plan, item)
}

fn emit_items(api: TokenStream, plan: &Plan, item: &Item) -> TokenStream {
    let size_assertion = plan.inline.then(|| api::emit_size_assertion(item));
    let program = program::emit_module(plan, item);
    quote!(#api #size_assertion #program)
}
