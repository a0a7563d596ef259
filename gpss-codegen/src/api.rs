//! The public API of a model: its struct and methods.

mod forwarders;
mod inputs;
mod interface;
mod results;
mod transactions;

use proc_macro2::{Group, Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use self::forwarders::{FORWARDER_NAMES, emit_forwarders};
pub use self::interface::{ArrayType, Member, Signature, TypedParameter};
pub(crate) use self::interface::{emit_host_trait, get_host_method_name};
use self::results::{emit_result_accessors, iter_accessor_names};
use gpss_compiler::Plan;
use gpss_compiler::model::Model;

/// The maximum size of an `inline` model. An unoptimised build copies the model several times
/// before it reaches a variable, and a main thread may have only 1 MiB of stack.
const MAX_INLINE_KIB: usize = 128;

/// The Rust declaration that encloses a model's text.
#[derive(Clone, Debug)]
pub struct Item {
    /// The struct's attributes, including its documentation.
    pub attributes: TokenStream,
    /// The struct's visibility.
    pub visibility: TokenStream,
    /// The struct's name.
    pub name: Ident,
    /// The host type, if one is declared.
    pub host: Option<TokenStream>,
    /// The model's inputs, then the members that are declared for the host.
    pub members: Vec<Member>,
    /// The Rust expressions in the model's text, in the order of `Model::rust_values`.
    pub constants: Vec<Group>,
    /// The `capacity`, if it is an expression that only rustc can evaluate.
    pub capacity: Option<TokenStream>,
}

impl Item {
    pub(crate) fn get_module_name(&self) -> Ident {
        format_ident!("__gpss_{}", self.name, span = proc_macro2::Span::call_site())
    }

    fn get_default_host(&self) -> TokenStream {
        self.host.clone().unwrap_or_else(|| quote!(::gpss::Console))
    }

    /// Returns the generator and host type parameters, which must not shadow the model or host
    /// type.
    fn get_type_parameters(&self) -> [Ident; 2] {
        ["G", "H"].map(|letter| {
            if self.name == letter
                || self.host.as_ref().is_some_and(|host| host.to_string() == letter)
            {
                format_ident!("{letter}2")
            } else {
                format_ident!("{letter}")
            }
        })
    }
}

/// The other method names that every model reserves.
const OTHER_METHODS: [&str; 12] = [
    "try_seeded",
    "iter_transactions",
    "find_transaction",
    "new",
    "seeded",
    "gpss_world",
    "host",
    "host_mut",
    "clone",
    "input",
    "set_input",
    "restart_with",
];

pub(crate) fn emit_size_assertion(item: &Item) -> TokenStream {
    let (name, host, max_bytes) = (&item.name, item.get_default_host(), MAX_INLINE_KIB << 10);
    let message = format!(
        "this `inline` model is larger than {MAX_INLINE_KIB} KiB, the limit for a model on the stack: lower `capacity`, or remove `inline` to allocate it on the heap"
    );
    let conditions = [quote!(Seeded), quote!(GpssWorld)].map(|generator| {
        quote!(::core::mem::size_of::<#name<::gpss::#generator>>() - ::core::mem::size_of::<#host>() <= #max_bytes)
    });
    quote_spanned!(name.span()=> const _: () = ::core::assert!(#(#conditions)&&*, #message);)
}

/// `plan` is `None` for a model with errors.
pub(crate) fn emit_api(
    model: &Model,
    plan: Option<&Plan>,
    unparsed_names: &[String],
    item: &Item,
) -> TokenStream {
    let Item { attributes, visibility, name, .. } = item;
    let (module, [g, h], title) =
        (item.get_module_name(), item.get_type_parameters(), name.to_string());
    let reserved_names =
        (FORWARDER_NAMES.iter().copied()).chain(OTHER_METHODS).chain(iter_accessor_names(model));
    let (member_methods, host_bindings) =
        (interface::emit_member_methods(item, reserved_names), interface::emit_host_bindings(item));
    let ((definitions, accessors), forwarders) =
        (emit_result_accessors(model, unparsed_names, item), emit_forwarders());
    let (parameters_struct, transaction_methods) =
        transactions::emit_transaction_api(model, plan, unparsed_names, item);
    let declarations = inputs::emit_declarations(item);
    let (generics, host) =
        (quote!(<#g: ::gpss::Generator, #h: #module::Host>), item.get_default_host());
    let (parameter, argument) = match item.host {
        Some(_) => (quote!(host: #host), quote!(host)),
        None => (quote!(), quote!(#host)),
    };
    quote! {
        #attributes
        #[derive(::core::clone::Clone)]
        #visibility struct #name<#g: ::gpss::Generator = ::gpss::Seeded, #h: #module::Host = #host> {
            engine: ::gpss::__private::Engine<#module::GeneratedProgram<#g, #h>>,
        }

        #definitions
        #parameters_struct
        #declarations
        #host_bindings

        #[allow(dead_code)]
        impl #name<::gpss::Seeded, #host> {
            /// Creates the model at time 0, with the default generator initialised from `seed`.
            #[must_use]
            pub fn seeded(seed: u64, #parameter) -> Self {
                Self::new(::gpss::Seeded::new(seed), #argument)
            }

            /// Like `seeded`, but does not fall back to allocating during a run.
            ///
            /// # Errors
            ///
            /// Fails if the memory for the model's `capacity` cannot be reserved.
            pub fn try_seeded(seed: u64, #parameter) -> ::core::result::Result<Self, ::gpss::Error> {
                ::gpss::__private::try_reserve_model(|| Self::new(::gpss::Seeded::new(seed), #argument))
            }
        }

        #[allow(dead_code)]
        impl #name<::gpss::GpssWorld, #host> {
            /// Creates the model at time 0, with GPSS World's random number generator.
            #[must_use]
            pub fn gpss_world(#parameter) -> Self {
                Self::new(<::gpss::GpssWorld as ::core::default::Default>::default(), #argument)
            }
        }

        #[allow(dead_code)]
        impl #generics #name<#g, #h> {
            /// Creates the model at time 0, with the given `generator` and `host`.
            #[must_use]
            pub fn new(generator: #g, host: #h) -> Self {
                Self { engine: ::gpss::__private::Engine::new(#module::GeneratedProgram(::core::marker::PhantomData), generator, host) }
            }

            /// Returns a reference to the host.
            pub fn host(&self) -> &#h {
                &self.engine.sim.host
            }

            /// Returns a mutable reference to the host. Conditions that call its functions are then
            /// tested again.
            pub fn host_mut(&mut self) -> &mut #h {
                self.engine.sim.record_host_action();
                &mut self.engine.sim.host
            }

            #member_methods
            #forwarders
            #transaction_methods
            #accessors
        }

        impl #generics ::gpss::__private::SealedModel for #name<#g, #h> {}

        impl #generics ::gpss::Model for #name<#g, #h> {
            fn get_engine(&self) -> &dyn ::gpss::__private::DynEngine {
                &self.engine
            }

            fn get_engine_mut(&mut self) -> &mut dyn ::gpss::__private::DynEngine {
                &mut self.engine
            }

            fn get_typed_engine(&self) -> &::gpss::__private::Engine<impl ::gpss::__private::Program> {
                &self.engine
            }

            fn get_typed_engine_mut(&mut self) -> &mut ::gpss::__private::Engine<impl ::gpss::__private::Program> {
                &mut self.engine
            }
        }

        impl<#g, #h: #module::Host> ::gpss::__private::SealedReplicable for #name<::gpss::Seeded<#g>, #h> where ::gpss::Seeded<#g>: ::gpss::Generator {}

        impl<#g, #h: #module::Host> ::gpss::Replicable for #name<::gpss::Seeded<#g>, #h> where ::gpss::Seeded<#g>: ::gpss::Generator {
            const HOST_HAS_STATE: bool = ::core::mem::size_of::<#h>() > 0;
        }

        impl #generics ::core::fmt::Debug for #name<#g, #h> {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.debug_struct(#title).field("clock", &::gpss::Model::clock(self)).finish_non_exhaustive()
            }
        }
    }
}
