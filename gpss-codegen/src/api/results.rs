//! The result structs, which have a field for each named entity.

use std::collections::{BTreeMap, HashMap, HashSet};

use gpss_runtime::{ArrayId, Block, Kind, Name};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::Item;
use gpss_compiler::model::{Binding, Model};

/// The Rust names for the results of one kind of entity.
#[derive(Clone, Copy)]
struct ResultNames {
    /// The model's accessor method.
    method: &'static str,
    /// The generated struct's name, after the model's name.
    struct_suffix: &'static str,
    /// The type of each field, in `gpss::results`.
    view: &'static str,
}

const BLOCK_NAMES: ResultNames =
    ResultNames { method: "blocks", struct_suffix: "Blocks", view: "Block" };

#[rustfmt::skip]
const KINDS: [(Kind, ResultNames); 10] = [
    (Kind::Facility, ResultNames { method: "facilities", struct_suffix: "Facilities", view: "Facility" }),
    (Kind::Queue, ResultNames { method: "queues", struct_suffix: "Queues", view: "Queue" }),
    (Kind::Storage, ResultNames { method: "storages", struct_suffix: "Storages", view: "Storage" }),
    (Kind::Table, ResultNames { method: "tables", struct_suffix: "Tables", view: "Table" }),
    (Kind::UserChain, ResultNames { method: "user_chains", struct_suffix: "UserChains", view: "UserChain" }),
    (Kind::Group, ResultNames { method: "groups", struct_suffix: "Groups", view: "Group" }),
    (Kind::NumericGroup, ResultNames { method: "numeric_groups", struct_suffix: "NumericGroups", view: "NumericGroup" }),
    (Kind::Switch, ResultNames { method: "switches", struct_suffix: "Switches", view: "Switch" }),
    (Kind::Savevalue, ResultNames { method: "savevalues", struct_suffix: "Savevalues", view: "Savevalue" }),
    (Kind::Matrix, ResultNames { method: "matrices", struct_suffix: "Matrices", view: "Matrix" }),
];

/// Iterates over the names of the result accessors that `model` has.
pub(super) fn iter_accessor_names(model: &Model) -> impl Iterator<Item = &'static str> {
    let is_named = |kind| !list_entities(model, kind).is_empty();
    KINDS
        .into_iter()
        .filter(move |&(kind, _)| is_named(kind))
        .map(|(_, names)| names.method)
        .chain([BLOCK_NAMES.method])
}

const KEYWORDS: &str = "_ abstract as async await become box break const continue crate do dyn else enum extern false final fn for gen if impl in let \
    loop macro match mod move mut override priv pub ref return self static struct super trait true try type typeof unsafe unsized use virtual where while yield";

/// Converts each name to a lowercase identifier, with the suffix `_` after a keyword or a
/// duplicate. A name that is not a valid identifier is omitted.
pub(super) fn assign_field_names<'a, T>(
    names: impl IntoIterator<Item = (&'a str, T)>,
) -> Vec<(&'a str, Ident, T)> {
    let mut reserved_names: HashSet<String> =
        KEYWORDS.split_whitespace().map(str::to_owned).collect();
    let is_identifier = |name: &str| {
        !name.starts_with(char::is_numeric)
            && name.chars().all(|character| {
                character == '_' || character.is_alphabetic() || character.is_ascii_digit()
            })
    };
    let field = |(name, value): (&'a str, _)| {
        let mut text = name.to_lowercase();
        while !reserved_names.insert(text.clone()) {
            text.push('_');
        }
        (name, format_ident!("{text}"), value)
    };
    names.into_iter().filter(|(name, _)| is_identifier(name)).map(field).collect()
}

/// What a field of a result struct is a view of.
#[derive(Clone, Copy)]
enum Member {
    Entity(Name),
    Array(ArrayId),
    Block(Block),
}

/// Returns the entities of `kind` that have names, and its arrays.
fn list_entities(model: &Model, kind: Kind) -> BTreeMap<Name, Member> {
    let references = model.references.iter().filter(|reference| reference.kind == kind);
    let named =
        references.filter_map(|reference| Some((reference.name?, Member::Entity(reference.name?))));
    let arrays =
        (0..).map(ArrayId).zip(&model.arrays).filter(|(_, array)| array.kinds.contains(kind));
    named.chain(arrays.map(|(id, array)| (array.name, Member::Array(id)))).collect()
}

/// Emits the structs for the results of one kind.
struct StructEmitter<'a> {
    item: &'a Item,
    names: ResultNames,
    definitions: TokenStream,
    struct_names: HashSet<String>,
}

impl StructEmitter<'_> {
    /// Returns the type and the value of the field for `member`.
    fn emit_view(&self, member: Member) -> (TokenStream, TokenStream) {
        let view = format_ident!("{}", self.names.view);
        let view = quote!(::gpss::results::#view);
        match member {
            Member::Entity(Name(name)) => {
                (quote!(#view<'a>), quote!(#view::named(report, ::gpss::__private::Name(#name))))
            }
            Member::Block(Block(number)) => {
                (quote!(#view<'a>), quote!(#view::new(report, #number)))
            }
            Member::Array(ArrayId(array)) => (
                quote!(::gpss::results::Array<'a, #view<'a>>),
                quote!(#view::from_array(report, ::gpss::__private::ArrayId(#array))),
            ),
        }
    }

    /// Returns an unused name for the struct of the instance `path`, which is empty for the model.
    fn create_struct_name(&mut self, path: &str) -> Ident {
        let capitalize = |word: &str| {
            let mut characters = word.chars();
            String::from_iter(
                characters.next().into_iter().chain(characters.flat_map(char::to_lowercase)),
            )
        };
        let model = super::interface::strip_raw_prefix(&self.item.name);
        let mut name = format!(
            "{model}{}{}",
            String::from_iter(path.split(['.', '_']).map(capitalize)),
            self.names.struct_suffix
        );
        if !self.struct_names.insert(name.clone()) {
            name += &self.struct_names.len().to_string();
            self.struct_names.insert(name.clone());
        }
        format_ident!("{name}")
    }

    /// Defines the struct of the instance `path`, whose `members` have names relative to it. Returns
    /// its name and its value.
    fn emit_struct(&mut self, path: &str, members: Vec<(&str, Member)>) -> (Ident, TokenStream) {
        let (mut groups, mut indices) = (Vec::<(&str, Vec<_>)>::new(), HashMap::new());
        let is_instance: HashSet<_> =
            members.iter().filter_map(|(text, _)| Some(text.split_once('.')?.0)).collect();
        for (text, member) in members {
            // The first block of an instance has the instance's name.
            let (head, tail) = text.split_once('.').unwrap_or((text, "ENTRY"));
            let index = if is_instance.contains(head) {
                *indices.entry(head).or_insert(groups.len())
            } else {
                groups.len()
            };
            groups.extend((index == groups.len()).then(|| (head, Vec::new())));
            groups[index].1.push((tail, member));
        }
        let (mut definitions, mut values) = (Vec::new(), Vec::new());
        for (text, field, members) in assign_field_names(groups) {
            let (doc, (rust_type, value)) = (
                format!("`{path}{text}`"),
                match is_instance.contains(text) {
                    true => {
                        let (name, value) = self.emit_struct(&format!("{path}{text}."), members);
                        (quote!(#name<'a>), value)
                    }
                    false => self.emit_view(members[0].1),
                },
            );
            definitions.push(quote!(#[doc = #doc] pub #field: #rust_type));
            values.push(quote!(#field: #value));
        }
        let (name, visibility, doc) =
            (self.create_struct_name(path), &self.item.visibility, self.describe_struct(path));
        // An instance may have only names that are not identifiers.
        let marker = values.is_empty().then(|| quote!(_report: ::gpss::Report<'a>));
        values.extend(marker.as_ref().map(|_| quote!(_report: report)));
        self.definitions.extend(quote! {
            #[doc = #doc]
            #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug)]
            #[non_exhaustive]
            #[allow(dead_code)]
            #visibility struct #name<'a> { #(#definitions,)* #marker }
        });
        let value = quote!(#name { #(#values,)* });
        (name, value)
    }

    fn describe_struct(&self, path: &str) -> String {
        let owner =
            path.strip_suffix('.').map_or_else(|| self.item.name.to_string(), str::to_owned);
        format!("The {} of `{owner}` that have names.", self.names.method.replace('_', " "))
    }
}

/// Emits the structs with a field for each of `members`, and the accessor method that returns them.
fn emit_results(
    item: &Item,
    names: ResultNames,
    members: Vec<(&str, Member)>,
) -> (TokenStream, TokenStream) {
    if members.is_empty() {
        return Default::default();
    }
    let mut emitter =
        StructEmitter { item, names, definitions: quote!(), struct_names: HashSet::new() };
    let ((name, value), doc, method) = (
        emitter.emit_struct("", members),
        emitter.describe_struct(""),
        format_ident!("{}", names.method),
    );
    let method = quote! {
        #[doc = #doc]
        #[must_use]
        pub fn #method(&self) -> #name<'_> {
            let report = ::gpss::Model::report(self);
            #value
        }
    };
    (emitter.definitions, method)
}

/// Emits all result structs, and their accessor methods.
pub(super) fn emit_result_accessors(
    model: &Model,
    unparsed_names: &[String],
    item: &Item,
) -> (TokenStream, TokenStream) {
    let list_members = |known: BTreeMap<Name, Member>, any: Member| {
        let known = known.into_iter().map(|(name, member)| (model[name].text.as_str(), member));
        Vec::from_iter(known.chain(unparsed_names.iter().map(|word| (word.as_str(), any))))
    };
    let entities = KINDS.map(|(kind, names)| {
        emit_results(item, names, list_members(list_entities(model, kind), Member::Entity(Name(0))))
    });
    let labels = (0..).map(Name).zip(&model.names).filter_map(|(name, info)| {
        if let Binding::Label(block) = info.binding {
            Some((name, Member::Block(block)))
        } else {
            None
        }
    });
    let blocks =
        emit_results(item, BLOCK_NAMES, list_members(labels.collect(), Member::Block(Block(1))));
    entities.into_iter().chain([blocks]).unzip()
}
